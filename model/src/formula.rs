//! Questions about a net, in terms of its places and transitions alone.

use serde::{Deserialize, Serialize};

use crate::id::{PlaceId, TransitionId};
use crate::net::{Tokens, Transition};

/// A condition on one marking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predicate {
    AtLeast(PlaceId, Tokens),
    /// The places' tokens, each times its factor, add up to the number or more.
    SumAtLeast(Vec<(PlaceId, i32)>, i64),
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
    /// The initial marking satisfies it.
    Ctl(Ctl),
    /// Not a claim but a question: the most tokens that these places ever hold together.
    Bound(Vec<PlaceId>),
}

/// Computation tree logic. A run is endless, or ends in a marking that enables nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ctl {
    Now(Predicate),
    Not(Box<Ctl>),
    All(Vec<Ctl>),
    Any(Vec<Ctl>),
    /// Some firing leads to a marking that satisfies it.
    SomeNext(Box<Ctl>),
    /// In some run the first holds until the second does, which it does in the end.
    SomeUntil(Box<[Ctl; 2]>),
    /// The same of every run.
    EveryUntil(Box<[Ctl; 2]>),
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

impl Predicate {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn marked(place: PlaceId) -> Self {
        Self::AtLeast(place, 1)
    }

    pub fn enables(transition: &Transition) -> Self {
        Self::All(transition.inputs.iter().map(|arc| Self::AtLeast(arc.place, arc.weight)).collect())
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(self, other: Self) -> Self {
        Self::All(vec![self, other])
    }

    pub fn holds(&self, tokens: &impl Fn(PlaceId) -> Tokens) -> bool {
        match self {
            Self::AtLeast(place, least) => tokens(*place) >= *least,
            Self::SumAtLeast(terms, least) => {
                let term = |&(place, factor): &(PlaceId, i32)| i128::from(tokens(place)) * i128::from(factor);
                terms.iter().map(term).sum::<i128>() >= i128::from(*least)
            }
            Self::Not(inner) => !inner.holds(tokens),
            Self::All(parts) => parts.iter().all(|part| part.holds(tokens)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(tokens)),
        }
    }
}
