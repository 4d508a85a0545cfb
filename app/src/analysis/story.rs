//! A counterexample as numbered steps that a person can follow.

use netwright_model::design::Element;
use netwright_model::id::{InstanceId, TransitionId};
use netwright_model::net::{Marking, Net};
use netwright_model::program::{NoteKind, Program};
use netwright_verifier::Counterexample;

#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub steps: Vec<StoryStep>,
    /// The steps from this one on can be repeated for ever.
    pub repeats_from: Option<usize>,
    /// After the last step. A marking for each step would outweigh the search that found them.
    pub end: Marking,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoryStep {
    /// What began the step.
    pub title: String,
    /// What followed, in order.
    pub details: Vec<String>,
    pub caveats: Vec<Caveat>,
    /// The drawn transition that was taken, or else what the step is about.
    pub element: Option<Element>,
    pub instance: Option<InstanceId>,
    pub transitions: Vec<TransitionId>,
}

/// Why a step that the net allows might not happen in the building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    OpenChoice,
    Timer,
}

impl Caveat {
    pub fn of(kind: NoteKind) -> Option<Self> {
        match kind {
            NoteKind::OpenChoice => Some(Self::OpenChoice),
            NoteKind::Timer => Some(Self::Timer),
            _ => None,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::OpenChoice => "open choice: real data may rule this out",
            Self::Timer => "timer race: real durations may rule this out",
        }
    }
}

impl StoryStep {
    /// The verifier has replayed the trace, so each of its transitions fires.
    pub fn advance(&self, marking: &mut Marking, net: &Net) {
        let _ = self.transitions.iter().try_for_each(|&id| marking.fire(net.transition(id)));
    }
}

impl Story {
    pub fn of_program(program: &Program, found: &Counterexample) -> Self {
        Self::going_on(program, program.net.initial_marking(), found)
    }

    /// For a trace that begins at this marking.
    pub fn going_on(program: &Program, marking: Marking, found: &Counterexample) -> Self {
        let mut story = Self { steps: Vec::new(), repeats_from: None, end: marking };
        let mut silent = Vec::new();
        for step in program.steps(&found.trace) {
            silent.extend(&found.trace[step.transitions.clone()]);
            // Pure bookkeeping is told with the step that follows it.
            let Some((cause, rest)) = step.notes.split_first() else { continue };
            let transitions = std::mem::take(&mut silent);
            if found.repeats_from.is_some_and(|at| at < step.transitions.end) {
                story.repeats_from.get_or_insert(story.steps.len());
            }
            let mut caveats: Vec<_> = step.notes.iter().filter_map(|note| Caveat::of(note.kind)).collect();
            caveats.dedup();
            let telling = rest.iter().find(|note| matches!(note.kind, NoteKind::Arrow | NoteKind::Discard));
            story.steps.push(StoryStep {
                title: cause.text.clone(),
                details: rest.iter().map(|note| note.text.clone()).collect(),
                caveats,
                instance: step.instance,
                element: Some(telling.unwrap_or(cause).element).filter(|element| *element != Element::Design),
                transitions,
            });
        }
        if let Some(last) = story.steps.last_mut() {
            last.transitions.extend(silent);
        }
        story.steps.iter().for_each(|step| step.advance(&mut story.end, &program.net));
        story
    }

    pub fn of_net(net: &Net, found: &Counterexample) -> Self {
        let end = net.replay(&found.trace).unwrap_or_else(|_| net.initial_marking());
        let names = super::names::of_transitions(net);
        let step = |&id: &TransitionId| StoryStep {
            title: names[id.index()].clone(),
            details: Vec::new(),
            caveats: Vec::new(),
            element: None,
            instance: None,
            transitions: vec![id],
        };
        Self { steps: found.trace.iter().map(step).collect(), repeats_from: found.repeats_from, end }
    }
}
