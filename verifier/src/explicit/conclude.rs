//! The formulas that only the whole reachability graph can decide.

use netwright_model::formula::{Fairness, Predicate, Way};

use super::fair::Loops;
use super::graph::{Components, Graph};
use super::store::{State, Store};
use crate::Counterexample;
use crate::ctl::Sets;
use crate::question::Temporal;
use crate::race::{Meter, Step};

pub struct Whole<'a, 'm> {
    pub store: &'a Store<'a>,
    pub graph: &'a Graph,
    pub meter: &'a Meter<'m>,
}

type Found = Step<Option<Counterexample>>;

impl Whole<'_, '_> {
    pub fn counterexample(&mut self, claim: Temporal) -> Found {
        match claim {
            Temporal::AlwaysPossible(ways) => {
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
            Temporal::Live => {
                let count = self.store.net.transitions.len();
                let enabled = |first: usize, state| {
                    let bits = self.graph.edges(state).iter().map(|edge| edge.by.index().wrapping_sub(first));
                    bits.filter(|&bit| bit < 64).fold(0, |all, bit| all | 1 << bit)
                };
                self.closed_way(count, |first, _| u64::MAX >> 64_usize.saturating_sub(count - first), enabled)
            }
            Temporal::Reversible => {
                let found = self.closed_way(1, |_, _| 1, |_, state| u64::from(state == 0))?;
                Ok(found.map(|found| Counterexample { way: None, ..found }))
            }
            Temporal::NoLoopWithin(predicate) => {
                let anything = Fairness { may_rest: Predicate::FALSE, debts: Vec::new(), turns: Vec::new() };
                let loops = Loops::find(self, &anything, self.marks(predicate)?)?;
                let Some(start) = self.graph.states().find(|&state| loops.contains(state)) else {
                    return Ok(None);
                };
                let mut trace = self.store.trace_to(start);
                let repeats_from = Some(trace.len());
                trace.extend(loops.through(start)?);
                Ok(Some(Counterexample { trace, repeats_from, way: None }))
            }
            Temporal::LeadsTo(ways, fairness) => {
                let mut escapes = ways.iter().enumerate().map(|(at, way)| self.escape(at, way, fairness));
                escapes.find_map(Result::transpose).transpose()
            }
            Temporal::Ctl(formula) => Ok((!self.evaluate(formula)?[0]).then(Counterexample::default)),
        }
    }

    fn marks(&self, predicate: &Predicate) -> Step<Vec<bool>> {
        self.graph.mark(|state| self.store.satisfies(state, predicate), self.meter)
    }

    /// The states from which one that `is_goal` can be reached without leaving those `inside`.
    fn reaching(&self, inside: &[bool], is_goal: impl Fn(State, &Components) -> bool) -> Step<Vec<bool>> {
        let components = self.graph.components(|state| inside[state as usize], self.meter)?;
        let reaches =
            self.graph.gather(&components, |state| is_goal(state, &components).into(), self.meter)?;
        self.graph.mark(|state| reaches(state) != 0, self.meter)
    }

    /// `starts` and `goals` give a bit for each of the 64 ways from a first one on.
    fn closed_way(
        &self,
        ways: usize,
        starts: impl Fn(usize, State) -> u64,
        goals: impl Fn(usize, State) -> u64,
    ) -> Found {
        let components = self.graph.components(|_| true, self.meter)?;
        let mut dead_ends = Vec::new();
        for first in (0..ways).step_by(64) {
            let reachable = self.graph.gather(&components, |state| goals(first, state), self.meter)?;
            for state in self.graph.states() {
                self.meter.spend(200)?;
                let closed = starts(first, state) & !reachable(state);
                if closed != 0 {
                    dead_ends.push((state, first + closed.trailing_zeros() as usize));
                    break;
                }
            }
        }
        Ok(dead_ends.into_iter().min().map(|(state, way)| Counterexample {
            trace: self.store.trace_to(state),
            repeats_from: None,
            way: Some(way),
        }))
    }

    /// A fair run that passes the way's start and from there on avoids its goal.
    fn escape(&self, at: usize, way: &Way, fairness: &Fairness) -> Found {
        let waiting = self.marks(&way.to.clone().negated())?;
        let loops = Loops::find(self, fairness, waiting.clone())?;
        let may_end = |state| {
            self.graph.edges(state).is_empty()
                || self.store.satisfies(state, &fairness.may_rest)
                    && !fairness.debts.iter().any(|debt| self.store.satisfies(state, &debt.owed))
        };
        let is_trap = |state| loops.contains(state) || may_end(state);
        let waits = |state: State| waiting[state as usize];
        let doomed = self.reaching(&waiting, |state, _| is_trap(state))?;
        let is_start = |&state: &State| doomed[state as usize] && self.store.satisfies(state, &way.from);
        let Some(mut state) = self.graph.states().find(is_start) else { return Ok(None) };
        let mut trace = self.store.trace_to(state);
        if !is_trap(state) {
            for edge in self.graph.path(state, waits, |edge| is_trap(edge.to), self.meter)? {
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

impl Sets for Whole<'_, '_> {
    type Set = Vec<bool>;

    fn satisfying(&mut self, predicate: &Predicate) -> Step<Self::Set> {
        self.marks(predicate)
    }

    fn complement(&mut self, set: Self::Set) -> Step<Self::Set> {
        Ok(set.into_iter().map(|is_in| !is_in).collect())
    }

    fn both(&mut self, one: Self::Set, other: Self::Set) -> Step<Self::Set> {
        Ok(one.into_iter().zip(other).map(|(one, other)| one && other).collect())
    }

    fn some_next(&mut self, set: Self::Set) -> Step<Self::Set> {
        self.graph.mark(|state| self.graph.edges(state).iter().any(|edge| set[edge.to as usize]), self.meter)
    }

    fn some_until(&mut self, before: Self::Set, goal: Self::Set) -> Step<Self::Set> {
        let inside: Vec<_> = before.into_iter().zip(&goal).map(|(before, &goal)| before || goal).collect();
        self.reaching(&inside, |state, _| goal[state as usize])
    }

    fn some_always(&mut self, set: Self::Set) -> Step<Self::Set> {
        self.reaching(&set, |state, components| {
            let edges = self.graph.edges(state);
            edges.is_empty() || edges.iter().any(|edge| components.together(state, edge.to))
        })
    }
}
