//! The formulas that only the whole reachability graph can decide.

use netwright_model::formula::{Fairness, Formula, Predicate, Way};

use crate::fair::Loops;
use crate::graph::Graph;
use crate::store::{State, Store};
use crate::{Counterexample, Undecided};

pub fn needs_graph(formula: &Formula) -> bool {
    use Formula::*;
    matches!(formula, AlwaysPossible(_) | LeadsTo(..) | NoLoopWithin(_) | Live | Reversible)
}

pub struct Whole<'a> {
    pub store: &'a Store<'a>,
    pub graph: &'a Graph,
    pub check_limits: &'a dyn Fn() -> Result<(), Undecided>,
}

type Found = Result<Option<Counterexample>, Undecided>;

impl Whole<'_> {
    pub fn counterexample(&self, formula: &Formula) -> Found {
        match formula {
            Formula::AlwaysPossible(ways) => {
                let bits = |first: usize, state: State, side: fn(&Way) -> &Predicate| {
                    let batch = ways[first..].iter().take(64).rev();
                    batch.fold(0, |bits, way| bits << 1 | u64::from(self.store.satisfies(state, side(way))))
                };
                self.closed_way(
                    ways.len(),
                    |first, state| bits(first, state, |way| &way.from),
                    |first, state| bits(first, state, |way| &way.to),
                )
            }
            Formula::Live => {
                let count = self.store.net.transitions.len();
                let enabled = |first: usize, state| {
                    let bits = self.graph.edges(state).iter().map(|edge| edge.by.index().wrapping_sub(first));
                    bits.filter(|&bit| bit < 64).fold(0, |all, bit| all | 1 << bit)
                };
                self.closed_way(count, |first, _| u64::MAX >> 64_usize.saturating_sub(count - first), enabled)
            }
            Formula::Reversible => {
                let found = self.closed_way(1, |_, _| 1, |_, state| u64::from(state == 0))?;
                Ok(found.map(|found| Counterexample { way: None, ..found }))
            }
            Formula::NoLoopWithin(predicate) => {
                let anything = Fairness { may_rest: Predicate::FALSE, debts: Vec::new(), turns: Vec::new() };
                let loops = Loops::find(self, &anything, self.marks(predicate))?;
                let Some(start) = self.graph.states().find(|&state| loops.contains(state)) else {
                    return Ok(None);
                };
                let mut trace = self.store.trace_to(start);
                let repeats_from = Some(trace.len());
                trace.extend(loops.through(start)?);
                Ok(Some(Counterexample { trace, repeats_from, way: None }))
            }
            Formula::LeadsTo(ways, fairness) => {
                let mut escapes = ways.iter().enumerate().map(|(at, way)| self.escape(at, way, fairness));
                escapes.find_map(Result::transpose).transpose()
            }
            _ => Ok(None),
        }
    }

    fn marks(&self, predicate: &Predicate) -> Vec<bool> {
        self.graph.states().map(|state| self.store.satisfies(state, predicate)).collect()
    }

    /// `starts` and `goals` give a bit for each of the 64 ways from a first one on.
    fn closed_way(
        &self,
        ways: usize,
        starts: impl Fn(usize, State) -> u64,
        goals: impl Fn(usize, State) -> u64,
    ) -> Found {
        let components = self.graph.components(|_| true);
        let mut dead_ends = Vec::new();
        for first in (0..ways).step_by(64) {
            (self.check_limits)()?;
            let found = self.graph.first_dead_end(&components, |it| starts(first, it), |it| goals(first, it));
            dead_ends.extend(found.map(|(state, bit)| (state, first + bit)));
        }
        Ok(dead_ends.into_iter().min().map(|(state, way)| Counterexample {
            trace: self.store.trace_to(state),
            repeats_from: None,
            way: Some(way),
        }))
    }

    /// A fair run that passes the way's start and from there on avoids its goal.
    fn escape(&self, at: usize, way: &Way, fairness: &Fairness) -> Found {
        let waiting = self.marks(&way.to.clone().negated());
        let loops = Loops::find(self, fairness, waiting.clone())?;
        let may_end = |state| {
            self.graph.edges(state).is_empty()
                || self.store.satisfies(state, &fairness.may_rest)
                    && !fairness.debts.iter().any(|debt| self.store.satisfies(state, &debt.owed))
        };
        let is_trap = |state| loops.contains(state) || may_end(state);
        let waits = |state: State| waiting[state as usize];
        let components = self.graph.components(waits);
        let traps = self.graph.gather(&components, |state| is_trap(state).into());
        let is_start = |&state: &State| traps(state) != 0 && self.store.satisfies(state, &way.from);
        let Some(mut state) = self.graph.states().find(is_start) else { return Ok(None) };
        let mut trace = self.store.trace_to(state);
        if !is_trap(state) {
            let path = self.graph.path(state, waits, |edge| is_trap(edge.to));
            for edge in path.ok_or(Undecided::TraceDidNotReplay)? {
                trace.push(edge.by);
                state = edge.to;
            }
        }
        let repeats_from = (!may_end(state)).then_some(trace.len());
        if repeats_from.is_some() {
            trace.extend(loops.through(state)?);
        }
        Ok(Some(Counterexample { trace, repeats_from, way: Some(at) }))
    }
}
