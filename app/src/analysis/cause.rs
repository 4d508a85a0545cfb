//! The lost message behind a finding.

use netwright_model::id::TransitionId;
use netwright_model::program::{Note, NoteKind, Program, Start, Topic};

/// A node that has not settled after this many transitions is in a busy loop.
const LONGEST_SETTLING: usize = 2000;

/// What is discarded or dropped after the last input of a run. The shortest run to a stuck state may end
/// as soon as the loss is certain, so the run is first taken on until the node settles.
pub fn last_loss<'a>(program: &'a Program, trace: &[TransitionId]) -> Option<&'a Note> {
    let (net, mut run) = (&program.net, trace.to_vec());
    let mut marking = net.replay(trace).ok()?;
    for _ in 0..LONGEST_SETTLING {
        let Some(next) =
            net.enabled(&marking).find(|&id| !matches!(program.firing(id).start, Start::Input(_)))
        else {
            break;
        };
        marking.fire(net.transition(next)).ok()?;
        run.push(next);
    }
    let since_input =
        run.iter().rposition(|&id| matches!(program.firing(id).start, Start::Input(_))).unwrap_or(0);
    let mut notes = run[since_input..].iter().flat_map(|&id| program.notes_of(id));
    notes.find(|note| matches!(note.kind, NoteKind::Discard | NoteKind::Dropped))
}

/// The name of the message, if this is a note that one was discarded.
pub fn discarded(note: &Note) -> Option<&str> {
    if let Some(Topic::Message(name)) = &note.topic { Some(name) } else { None }
}
