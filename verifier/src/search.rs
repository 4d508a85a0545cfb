//! Breadth-first search of every reachable marking, so that the first violation found is a nearest one.

use std::time::Instant;

use netwright_model::formula::{Formula, Predicate, Way};
use netwright_model::net::Net;

use crate::graph::Graph;
use crate::store::{State, Store};
use crate::{Counterexample, Counts, Limits, Outcome, StateSpace, Undecided, Verdict};

/// How far the search goes on, looking for violations, in a net that it can never finish.
const MARKINGS_WHEN_UNBOUNDED: usize = 1_000_000;
/// Roughly how many words are handled between two looks at the limits.
const WORK_BETWEEN_LOOKS: usize = 20_000;

struct Search<'a> {
    formulas: &'a [Formula],
    verdicts: Vec<Option<Verdict>>,
    count_states: bool,
    limits: &'a Limits,
    started: Instant,
    store: Store<'a>,
    graph: Option<Graph>,
    counts: Counts,
    /// A trace whose end can be repeated to pile up tokens.
    pump: Option<Counterexample>,
}

pub fn run(net: &Net, formulas: &[Formula], count_states: bool, limits: &Limits) -> Outcome {
    let needs_graph =
        formulas.iter().any(|it| matches!(it, Formula::AlwaysPossible(_) | Formula::NoLoopWithin(_)));
    let mut search = Search {
        formulas,
        verdicts: vec![None; formulas.len()],
        count_states,
        limits,
        started: Instant::now(),
        store: Store::new(net),
        graph: needs_graph.then(Graph::new),
        counts: Counts::default(),
        pump: None,
    };
    let ended = search.explore();
    let verdict = |(formula, decided): (&Formula, &Option<Verdict>)| match (decided, &ended) {
        (Some(verdict), _) => verdict.clone(),
        (None, Ok(())) => search.conclude(formula).unwrap_or_else(Verdict::Unknown),
        (None, Err(reason)) => Verdict::Unknown(*reason),
    };
    let state_space = match (&search.pump, &ended) {
        (Some(_), _) => Ok(StateSpace::Infinite),
        (None, Ok(())) => Ok(StateSpace::Finite(search.counts.clone())),
        (None, Err(reason)) => Err(*reason),
    };
    Outcome {
        verdicts: formulas.iter().zip(&search.verdicts).map(verdict).collect(),
        state_space: count_states.then_some(state_space),
        markings_visited: search.counts.states,
    }
}

impl Search<'_> {
    fn explore(&mut self) -> Result<(), Undecided> {
        let mut enabled = Vec::new();
        let (mut depth, mut depth_ends) = (0_usize, 1);
        let (_, initial_total) = self.store.packing.measure(self.store.get(0));
        let mut work = WORK_BETWEEN_LOOKS;
        for state in 0.. {
            if state as usize == self.store.len() || !self.has_open_questions() {
                break;
            }
            if state as usize == depth_ends {
                (depth, depth_ends) = (depth + 1, self.store.len());
            }
            if work >= WORK_BETWEEN_LOOKS {
                work = 0;
                self.check_limits()?;
            }
            let (most, total) = self.store.packing.measure(self.store.get(state));
            // An endless path has endlessly many such markings, and so, by Dickson's lemma, a pair
            // of which the later covers the earlier. The test on records only finds one sooner.
            let suspect = depth.is_power_of_two() || total > self.counts.max_tokens_marking && depth < 1000;
            if self.pump.is_none() && total > initial_total && suspect {
                self.pump = self.find_pump(state);
                work += depth;
            }
            self.store.packing.list_enabled(self.store.get(state), &mut enabled);
            self.counts = Counts {
                states: self.counts.states + 1,
                edges: self.counts.edges + enabled.len() as u64,
                max_tokens_place: self.counts.max_tokens_place.max(most),
                max_tokens_marking: self.counts.max_tokens_marking.max(total),
            };
            self.judge(state, most > 1, enabled.is_empty());
            for &transition in &enabled {
                let next = self.store.successor(state, transition)?;
                self.graph.iter_mut().for_each(|graph| graph.add_edge(next));
            }
            self.graph.iter_mut().for_each(Graph::finish_state);
            work += (enabled.len() + 1) * self.store.packing.words;
        }
        Ok(())
    }

    fn has_open_questions(&self) -> bool {
        self.count_states && self.pump.is_none() || self.verdicts.iter().any(Option::is_none)
    }

    fn check_limits(&self) -> Result<(), Undecided> {
        if self.pump.is_some() && self.counts.states >= MARKINGS_WHEN_UNBOUNDED as u64 {
            return Err(Undecided::Unbounded(MARKINGS_WHEN_UNBOUNDED));
        }
        self.limits.check(self.started, self.store.bytes() + self.graph.as_ref().map_or(0, Graph::bytes))
    }

    fn satisfies(&self, state: State, predicate: &Predicate) -> bool {
        let words = self.store.get(state);
        predicate.holds(&|place| self.store.packing.tokens(words, place))
    }

    fn way_to(&self, state: State) -> Counterexample {
        Counterexample {
            trace: self.store.transitions_along(&self.store.path_to(state)),
            ..Counterexample::default()
        }
    }

    fn find_pump(&self, state: State) -> Option<Counterexample> {
        let covered =
            |&earlier: &State| self.store.packing.covers(self.store.get(state), self.store.get(earlier));
        let earlier = self.store.ancestors(state).find(covered)?;
        Some(Counterexample {
            repeats_from: Some(self.store.ancestors(earlier).count()),
            ..self.way_to(state)
        })
    }

    /// Decides what one marking can decide.
    fn judge(&mut self, state: State, is_unsafe: bool, is_dead: bool) {
        for (at, formula) in self.formulas.iter().enumerate() {
            self.verdicts[at] = Some(match formula {
                _ if self.verdicts[at].is_some() => continue,
                Formula::Never(predicate) if self.satisfies(state, predicate) => {
                    Verdict::Violated(Some(self.way_to(state)))
                }
                Formula::Safe if is_unsafe => Verdict::Violated(Some(self.way_to(state))),
                Formula::DeadlockFree if is_dead => Verdict::Violated(Some(self.way_to(state))),
                Formula::Possible(predicate) if self.satisfies(state, predicate) => Verdict::Holds,
                Formula::Bounded if self.pump.is_some() => Verdict::Violated(self.pump.clone()),
                _ => continue,
            });
        }
    }

    /// The verdict on a formula that is still open after every marking has been seen.
    fn conclude(&self, formula: &Formula) -> Result<Verdict, Undecided> {
        let counterexample = match (formula, &self.graph) {
            (Formula::Possible(_), _) => return Ok(Verdict::Violated(None)),
            (Formula::AlwaysPossible(ways), Some(graph)) => self.closed_way(graph, ways)?,
            (Formula::NoLoopWithin(predicate), Some(graph)) => {
                let inside: Vec<bool> =
                    (0..self.store.len()).map(|state| self.satisfies(state as State, predicate)).collect();
                graph.first_cycle(|state| inside[state as usize]).map(|cycle| {
                    let mut trace = self.way_to(cycle[0]).trace;
                    let repeats_from = Some(trace.len());
                    trace.extend(self.store.transitions_along(&cycle));
                    Counterexample { trace, repeats_from, way: None }
                })
            }
            _ => None,
        };
        Ok(counterexample.map_or(Verdict::Holds, |found| Verdict::Violated(Some(found))))
    }

    fn closed_way(&self, graph: &Graph, ways: &[Way]) -> Result<Option<Counterexample>, Undecided> {
        let components = graph.components(|_| true);
        let mut dead_ends = Vec::new();
        for (batch, ways) in ways.chunks(64).enumerate() {
            self.check_limits()?;
            let bits = |state: State, side: fn(&Way) -> &Predicate| {
                ways.iter().rev().fold(0, |bits, way| bits << 1 | u64::from(self.satisfies(state, side(way))))
            };
            let found = graph.first_dead_end(
                &components,
                |state| bits(state, |way| &way.from),
                |state| bits(state, |way| &way.to),
            );
            dead_ends.extend(found.map(|(state, bit)| (state, batch * 64 + bit)));
        }
        Ok(dead_ends
            .into_iter()
            .min()
            .map(|(state, way)| Counterexample { way: Some(way), ..self.way_to(state) }))
    }
}
