//! Questions about a net, in terms of its places and transitions alone.

use serde::{Deserialize, Serialize};

use crate::id::{PlaceId, TransitionId};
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
    /// Each predicate is satisfied by some reachable marking.
    Possible(Vec<Predicate>),
    /// From every reachable marking that satisfies a way's `from`, one that satisfies its `to` can
    /// be reached.
    AlwaysPossible(Vec<Way>),
    /// In every fair run, each marking that satisfies a way's `from` satisfies its `to`, or is
    /// followed by one that does.
    LeadsTo(Vec<Way>, Fairness),
    /// No run goes on for ever through markings that all satisfy the predicate.
    NoLoopWithin(Predicate),
    /// None of these transitions can ever fire.
    NeverFires(Vec<TransitionId>),
    /// In each group, some transition can fire in some run.
    Fires(Vec<Vec<TransitionId>>),
    /// No place ever holds two tokens.
    Safe,
    Bounded,
    /// Every reachable marking enables a transition.
    DeadlockFree,
    /// From every reachable marking, every transition can still get to fire.
    Live,
    /// The initial marking can be reached from every reachable one.
    Reversible,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub from: Predicate,
    pub to: Predicate,
}

/// Which runs count. A run may end where nothing is enabled, or where `may_rest` holds and nothing
/// is owed. An endless run must honour every debt and every turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fairness {
    pub may_rest: Predicate,
    pub debts: Vec<Debt>,
    /// If some transition of a group is enabled again and again, one of them fires again and again.
    pub turns: Vec<Vec<TransitionId>>,
}

/// Again and again, either `owed` is false or one of `paid_by` fires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Debt {
    pub owed: Predicate,
    pub paid_by: Vec<TransitionId>,
}

impl Formula {
    pub fn predicates_mut(&mut self) -> Vec<&mut Predicate> {
        match self {
            Self::Never(predicate) | Self::NoLoopWithin(predicate) => vec![predicate],
            Self::Possible(predicates) => predicates.iter_mut().collect(),
            Self::AlwaysPossible(ways) => {
                ways.iter_mut().flat_map(|way| [&mut way.from, &mut way.to]).collect()
            }
            Self::LeadsTo(ways, fairness) => (ways.iter_mut().flat_map(|way| [&mut way.from, &mut way.to]))
                .chain(fairness.debts.iter_mut().map(|debt| &mut debt.owed))
                .chain([&mut fairness.may_rest])
                .collect(),
            _ => Vec::new(),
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
