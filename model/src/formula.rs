//! Questions about a net, in terms of its places alone.

use serde::{Deserialize, Serialize};

use crate::id::PlaceId;
use crate::net::Tokens;

/// A condition on one marking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predicate {
    AtLeast(PlaceId, Tokens),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Formula {
    /// No reachable marking satisfies the predicate.
    Never(Predicate),
    /// Some reachable marking satisfies the predicate.
    Possible(Predicate),
    /// Each of these ways stays open.
    AlwaysPossible(Vec<Way>),
    /// No run goes on for ever through markings that all satisfy the predicate.
    NoLoopWithin(Predicate),
    /// No place ever holds two tokens.
    Safe,
    Bounded,
    /// Every reachable marking enables a transition.
    DeadlockFree,
}

/// From every reachable marking that satisfies `from`, one that satisfies `to` can be reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub from: Predicate,
    pub to: Predicate,
}

impl Formula {
    pub fn predicates_mut(&mut self) -> Vec<&mut Predicate> {
        match self {
            Self::Never(predicate) | Self::Possible(predicate) | Self::NoLoopWithin(predicate) => {
                vec![predicate]
            }
            Self::AlwaysPossible(ways) => {
                ways.iter_mut().flat_map(|way| [&mut way.from, &mut way.to]).collect()
            }
            Self::Safe | Self::Bounded | Self::DeadlockFree => Vec::new(),
        }
    }
}

impl Predicate {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn marked(place: PlaceId) -> Self {
        Self::AtLeast(place, 1)
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(self, other: Self) -> Self {
        Self::All(vec![self, other])
    }

    /// Moves the predicate to another net, in which a place that has no number is always empty.
    pub fn renumber(&mut self, number: &impl Fn(PlaceId) -> Option<PlaceId>) {
        match self {
            Self::AtLeast(place, least) => match number(*place) {
                Some(new) => *place = new,
                None => *self = if *least == 0 { Self::TRUE } else { Self::FALSE },
            },
            Self::Not(inner) => inner.renumber(number),
            Self::All(parts) | Self::Any(parts) => parts.iter_mut().for_each(|part| part.renumber(number)),
        }
    }

    pub fn holds(&self, tokens: &impl Fn(PlaceId) -> Tokens) -> bool {
        match self {
            Self::AtLeast(place, least) => tokens(*place) >= *least,
            Self::Not(inner) => !inner.holds(tokens),
            Self::All(parts) => parts.iter().all(|part| part.holds(tokens)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(tokens)),
        }
    }
}
