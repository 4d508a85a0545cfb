//! Breadth-first search of every reachable marking, so that the first violation found is a nearest one.

use std::time::Instant;

use netwright_model::formula::Formula;
use netwright_model::id::TransitionId;
use netwright_model::net::Net;

use crate::conclude::{Whole, needs_graph};
use crate::graph::{Edge, Graph};
use crate::store::{State, Store};
use crate::{Counterexample, Counts, Evidence, Limits, Outcome, StateSpace, Undecided, Verdict};

/// How far the search goes on, looking for violations, in a net that it can never finish.
const MARKINGS_WHEN_UNBOUNDED: usize = 1_000_000;
/// Roughly how many words are handled between two looks at the limits.
const WORK_BETWEEN_LOOKS: usize = 20_000;

struct Search<'a> {
    formulas: &'a [Formula],
    verdicts: Vec<Option<Verdict>>,
    /// For each formula, the positions in its list that no marking has met yet.
    unreached: Vec<Vec<usize>>,
    fired: Vec<bool>,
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
    let positions = |formula: &Formula| match formula {
        Formula::Possible(list) => (0..list.len()).collect(),
        Formula::Fires(list) => (0..list.len()).collect(),
        _ => Vec::new(),
    };
    let mut search = Search {
        formulas,
        verdicts: vec![None; formulas.len()],
        unreached: formulas.iter().map(positions).collect(),
        fired: vec![false; net.transitions.len()],
        count_states,
        limits,
        started: Instant::now(),
        store: Store::new(net),
        graph: formulas.iter().any(needs_graph).then(Graph::new),
        counts: Counts::default(),
        pump: None,
    };
    let ended = search.explore();
    let verdict = |(at, decided): (usize, &Option<Verdict>)| match (decided, &ended) {
        (Some(verdict), _) => verdict.clone(),
        (None, Ok(())) => search.conclude(at).unwrap_or_else(Verdict::Unknown),
        (None, Err(reason)) => Verdict::Unknown(*reason),
    };
    let state_space = match (&search.pump, &ended) {
        (Some(_), _) => Ok(StateSpace::Infinite),
        (None, Ok(())) => Ok(StateSpace::Finite(search.counts.clone())),
        (None, Err(reason)) => Err(*reason),
    };
    Outcome {
        verdicts: search.verdicts.iter().enumerate().map(verdict).collect(),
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
            self.judge(state, most > 1, &enabled);
            for &transition in &enabled {
                let next = self.store.successor(state, transition)?;
                self.graph.iter_mut().for_each(|graph| graph.add_edge(Edge { to: next, by: transition }));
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

    fn way_to(&self, state: State) -> Counterexample {
        Counterexample { trace: self.store.trace_to(state), ..Counterexample::default() }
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
    fn judge(&mut self, state: State, is_unsafe: bool, enabled: &[TransitionId]) {
        let mut news = state == 0;
        for id in enabled {
            news |= !std::mem::replace(&mut self.fired[id.index()], true);
        }
        let violated = |found| Verdict::Violated(Evidence::Trace(found));
        for (at, formula) in self.formulas.iter().enumerate() {
            self.verdicts[at] = Some(match formula {
                _ if self.verdicts[at].is_some() => continue,
                Formula::Never(predicate) if self.store.satisfies(state, predicate) => {
                    violated(self.way_to(state))
                }
                Formula::Safe if is_unsafe => violated(self.way_to(state)),
                Formula::DeadlockFree if enabled.is_empty() => violated(self.way_to(state)),
                Formula::NeverFires(banned) if news => {
                    let Some(&last) = banned.iter().find(|id| self.fired[id.index()]) else { continue };
                    let mut found = self.way_to(state);
                    found.trace.push(last);
                    violated(found)
                }
                Formula::Possible(predicates) => {
                    self.unreached[at].retain(|&it| !self.store.satisfies(state, &predicates[it]));
                    if !self.unreached[at].is_empty() {
                        continue;
                    }
                    Verdict::Holds
                }
                Formula::Fires(groups) if news => {
                    self.unreached[at].retain(|&it| !groups[it].iter().any(|id| self.fired[id.index()]));
                    if !self.unreached[at].is_empty() {
                        continue;
                    }
                    Verdict::Holds
                }
                Formula::Bounded => match &self.pump {
                    Some(pump) => violated(pump.clone()),
                    None => continue,
                },
                _ => continue,
            });
        }
    }

    /// The verdict on a formula that is still open after every marking has been seen.
    fn conclude(&self, at: usize) -> Result<Verdict, Undecided> {
        if !self.unreached[at].is_empty() {
            return Ok(Verdict::Violated(Evidence::Unreached(self.unreached[at].clone())));
        }
        let Some(graph) = &self.graph else { return Ok(Verdict::Holds) };
        let whole = Whole { store: &self.store, graph, check_limits: &|| self.check_limits() };
        let found = whole.counterexample(&self.formulas[at])?;
        Ok(found.map_or(Verdict::Holds, |found| Verdict::Violated(Evidence::Trace(found))))
    }
}
