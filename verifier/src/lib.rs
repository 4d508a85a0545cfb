//! Nets and formulas in, verdicts and traces out. Nothing is guessed: markings are compared whole,
//! counters never wrap, and a trace is replayed on the net before it is reported.

mod conclude;
mod evidence;
mod fair;
mod graph;
mod limits;
pub mod matrix;
mod packing;
mod search;
mod store;

use netwright_model::formula::Formula;
use netwright_model::id::TransitionId;
use netwright_model::net::{Net, Tokens};

pub use limits::{Limits, Undecided};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Holds,
    Violated(Evidence),
    Unknown(Undecided),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Trace(Counterexample),
    /// All the positions in a `Possible` or `Fires` list that no run gets to.
    Unreached(Vec<usize>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counterexample {
    /// A firing sequence from the initial marking.
    pub trace: Vec<TransitionId>,
    /// The rest of the trace, from this position, can be repeated for ever.
    pub repeats_from: Option<usize>,
    /// The position of the way that fails, or for `Live` of the transition.
    pub way: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StateSpace {
    Finite(Counts),
    Infinite,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    pub states: u64,
    /// Pairs of a marking and a transition enabled in it.
    pub edges: u64,
    pub max_tokens_place: Tokens,
    pub max_tokens_marking: u128,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// One for each formula.
    pub verdicts: Vec<Verdict>,
    /// Present if it was asked for.
    pub state_space: Option<Result<StateSpace, Undecided>>,
    pub markings_visited: u64,
}

/// Answers all formulas in one breadth-first search, which stops as soon as nothing is left open.
pub fn verify(net: &Net, formulas: &[Formula], count_states: bool, limits: &Limits) -> Outcome {
    let mut outcome = search::run(net, formulas, count_states, limits);
    for (verdict, formula) in outcome.verdicts.iter_mut().zip(formulas) {
        if matches!(verdict, Verdict::Violated(Evidence::Trace(found)) if !evidence::confirms(net, formula, found))
        {
            *verdict = Verdict::Unknown(Undecided::TraceDidNotReplay);
        }
    }
    outcome
}
