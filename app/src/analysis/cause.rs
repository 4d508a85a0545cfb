//! The lost message behind a finding.

use netwright_model::design::{Design, Element};
use netwright_model::id::TransitionId;
use netwright_model::program::{NoteKind, Program, Start};

/// A node that has not settled after this many transitions is in a busy loop.
const LONGEST_SETTLING: usize = 2000;

/// A message that no state wanted.
pub struct Discard {
    pub state: Element,
    pub message: String,
    /// As in "Database discards question in Busy".
    pub words: String,
}

/// What is discarded after the last input of a run. The shortest run to a stuck state ends as soon as the loss is certain,
/// so the run is first taken on until the node settles.
pub fn last_discard(design: &Design, program: &Program, trace: &[TransitionId]) -> Option<Discard> {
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
    let note = notes.find(|note| note.kind == NoteKind::Discard)?;
    let mut words = note.text.split(' ').skip_while(|word| *word != "discards");
    let message = words.find(|word| design.messages.iter().any(|it| it.name == *word))?;
    Some(Discard { state: note.element, message: message.to_owned(), words: note.text.clone() })
}
