//! A place/transition net, and its firing rule.

use serde::{Deserialize, Serialize};

use crate::design::Point;
use crate::id::{PlaceId, TransitionId, with_ids};

pub type Tokens = u64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Net {
    pub name: String,
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Unique among the net's places and transitions, as in PNML.
    pub id: String,
    pub name: String,
    pub initial: Tokens,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
}

/// `inputs` and `outputs` each name a place at most once, in the order of the places.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub id: String,
    pub name: String,
    pub inputs: Vec<Arc>,
    pub outputs: Vec<Arc>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    /// Those for one place are in order from the place to the transition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bends: Vec<Bend>,
}

/// A point that the arcs between a transition and this place are drawn through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bend {
    pub place: PlaceId,
    pub at: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Arc {
    pub place: PlaceId,
    pub weight: Tokens,
}

/// The tokens in each place of a net.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marking(pub Vec<Tokens>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FiringError {
    #[error("the transition is not enabled")]
    NotEnabled,
    #[error("a place would hold more tokens than can be counted")]
    Overflow,
}

impl Net {
    pub fn initial_marking(&self) -> Marking {
        Marking(self.places.iter().map(|place| place.initial).collect())
    }

    pub fn place(&self, id: PlaceId) -> &Place {
        &self.places[id.index()]
    }

    pub fn transition(&self, id: TransitionId) -> &Transition {
        &self.transitions[id.index()]
    }

    pub fn enabled<'a>(&'a self, marking: &'a Marking) -> impl Iterator<Item = TransitionId> + 'a {
        with_ids(&self.transitions).filter_map(|(id, transition)| marking.enables(transition).then_some(id))
    }

    /// The marking that a firing sequence leads to from the initial one.
    pub fn replay(&self, sequence: &[TransitionId]) -> Result<Marking, FiringError> {
        let mut marking = self.initial_marking();
        for &id in sequence {
            marking.fire(self.transition(id))?;
        }
        Ok(marking)
    }
}

fn name_or_id<'a>(name: &'a str, id: &'a str) -> &'a str {
    if name.is_empty() { id } else { name }
}

impl Place {
    pub fn shown_name(&self) -> &str {
        name_or_id(&self.name, &self.id)
    }
}

impl Transition {
    pub fn shown_name(&self) -> &str {
        name_or_id(&self.name, &self.id)
    }

    pub fn bends_from(&self, place: PlaceId) -> impl DoubleEndedIterator<Item = Point> {
        self.bends.iter().filter(move |bend| bend.place == place).map(|bend| bend.at)
    }
}

impl Marking {
    pub fn tokens(&self, place: PlaceId) -> Tokens {
        self.0[place.index()]
    }

    pub fn is_marked(&self, place: PlaceId) -> bool {
        self.tokens(place) > 0
    }

    pub fn enables(&self, transition: &Transition) -> bool {
        transition.inputs.iter().all(|arc| self.tokens(arc.place) >= arc.weight)
    }

    /// After an overflow the marking is only partly updated, and of no further use.
    pub fn fire(&mut self, transition: &Transition) -> Result<(), FiringError> {
        if !self.enables(transition) {
            return Err(FiringError::NotEnabled);
        }
        for arc in &transition.inputs {
            self.0[arc.place.index()] -= arc.weight;
        }
        for arc in &transition.outputs {
            let tokens = &mut self.0[arc.place.index()];
            *tokens = tokens.checked_add(arc.weight).ok_or(FiringError::Overflow)?;
        }
        Ok(())
    }
}
