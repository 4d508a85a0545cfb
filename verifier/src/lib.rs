//! Nets and formulas in, verdicts and traces out. Nothing is guessed: markings are compared whole,
//! counters never wrap, arithmetic is exact, and a trace is replayed on the net before it is reported.

mod ctl;
mod evidence;
mod explicit;
pub mod invariants;
mod limits;
pub mod matrix;
mod pages;
mod plan;
mod predicates;
mod question;
mod race;
mod reduction;
mod structural;
mod symbolic;

use netwright_model::formula::Formula;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Net, Tokens};
pub use num_bigint::BigUint;

pub use limits::{Engine, Limits, Progress, Undecided};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Holds,
    Violated(Evidence),
    Unknown(Undecided),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Trace(Counterexample),
    /// All the positions in a `Possible` or `Fires` list that no run gets to. Empty for a `Ctl`
    /// formula, which no one run can refute.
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
    pub states: BigUint,
    /// Pairs of a marking and a transition enabled in it.
    pub edges: BigUint,
    pub max_tokens_place: Tokens,
    pub max_tokens_marking: u128,
}

/// The answer to a `Formula::Bound`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Tokens(u128),
    Infinite,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// One for each formula.
    pub verdicts: Vec<Verdict>,
    /// One for each formula; present for a `Formula::Bound` that was decided.
    pub bounds: Vec<Option<Bound>>,
    /// Present if it was asked for.
    pub state_space: Option<Result<StateSpace, Undecided>>,
    /// How many different markings were visited one by one.
    pub markings_visited: u64,
    /// The methods whose answers these are.
    pub methods: Vec<Engine>,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub net: &'a Net,
    pub formulas: &'a [Formula],
    pub count_states: bool,
    /// A hint for decision diagrams, which changes no verdict: groups of places that together have
    /// few markings, the most widely shared first, and related ones side by side. May be empty.
    pub levels: &'a [Vec<PlaceId>],
}

/// Runs a [`Job`] that has no hint.
pub fn verify(net: &Net, formulas: &[Formula], count_states: bool, limits: &Limits) -> Outcome {
    Job { net, formulas, count_states, levels: &[] }.run(limits)
}

impl Job<'_> {
    pub fn run(self, limits: &Limits) -> Outcome {
        self.run_showing(limits, None)
    }

    /// During a long run, `show` is now and then given all that has been decided.
    pub fn run_showing(self, limits: &Limits, show: Option<&(dyn Fn(Outcome) + Sync)>) -> Outcome {
        let questions = question::split(self);
        let show = |results| _ = show.map(|show| show(self.outcome(results)));
        let race = race::Race::new(&questions, limits, &show);
        plan::run(self, &race);
        self.outcome(race.results())
    }

    fn outcome(self, results: race::Results) -> Outcome {
        let mut outcome = question::assemble(self, results);
        for (verdict, formula) in outcome.verdicts.iter_mut().zip(self.formulas) {
            if matches!(verdict, Verdict::Violated(Evidence::Trace(found)) if !evidence::confirms(self.net, formula, found))
            {
                *verdict = Verdict::Unknown(Undecided::TraceDidNotReplay);
            }
        }
        outcome
    }
}
