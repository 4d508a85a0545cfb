//! Reading markings and firing sequences back in terms of the drawing.

use std::ops::Range;

use super::{AgentMap, Fault, Firing, Note, Program, Start, VariableId};
use crate::design::Element;
use crate::id::{InstanceId, StateId, TransitionId, with_ids};
use crate::net::Marking;
use crate::value::Value;

/// The transitions of a firing sequence that make up one step of one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Step<'a> {
    pub transitions: Range<usize>,
    pub instance: Option<InstanceId>,
    pub notes: Vec<&'a Note>,
}

impl AgentMap {
    pub fn active_states(&self, marking: &Marking) -> impl Iterator<Item = (StateId, &str)> {
        with_ids(&self.states)
            .filter(|(_, state)| marking.is_marked(state.place))
            .map(|(id, state)| (id, state.name.as_str()))
    }
}

impl Program {
    pub fn firing(&self, id: TransitionId) -> &Firing {
        &self.firings[id.index()]
    }

    pub fn notes_of(&self, id: TransitionId) -> impl Iterator<Item = &Note> {
        self.firing(id)
            .notes
            .iter()
            .map(|note| &self.notes[note.index()])
            .filter(|note| !note.text.is_empty())
    }

    /// Missing if the variable holds no token, as in the middle of an assignment.
    pub fn value(&self, variable: VariableId, marking: &Marking) -> Value {
        let values = &self.variables[variable.index()].values;
        values
            .iter()
            .find(|(_, place)| marking.is_marked(*place))
            .map(|(value, _)| value.clone())
            .unwrap_or_default()
    }

    /// The states to light up: those that are active in any instance.
    pub fn active_states(&self, marking: &Marking) -> Vec<Element> {
        let mut active: Vec<_> = self
            .agents
            .iter()
            .flat_map(|map| map.active_states(marking).map(|(id, _)| Element::State(map.agent, id)))
            .collect();
        active.sort();
        active.dedup();
        active
    }

    pub fn fault(&self, marking: &Marking) -> Option<&Fault> {
        self.faults.iter().find(|fault| marking.is_marked(fault.place))
    }

    pub fn steps(&self, sequence: &[TransitionId]) -> Vec<Step<'_>> {
        let mut steps: Vec<Step> = Vec::new();
        for (at, &id) in sequence.iter().enumerate() {
            let firing = self.firing(id);
            if steps.is_empty() || matches!(firing.start, Start::Input(_) | Start::Work(_) | Start::Rest(_)) {
                steps.push(Step { transitions: at..at, instance: firing.instance, notes: Vec::new() });
            }
            if let Some(step) = steps.last_mut() {
                step.transitions.end = at + 1;
                step.notes.extend(self.notes_of(id));
            }
        }
        steps
    }
}
