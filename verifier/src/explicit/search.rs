//! Breadth-first search that remembers how it came to each marking. The first violation that it
//! finds is a nearest one, it notices a net that is unbounded, and it can keep the whole graph.

use netwright_model::net::Net;

use super::conclude::Whole;
use super::graph::{Edge, Graph};
use super::store::{State, Store};
use super::watch::{Tally, Watch};
use crate::question::{Answer, Question};
use crate::race::{Meter, Step};
use crate::{Counterexample, Undecided};

/// How far the search goes on, looking for violations, in a net that it can never finish.
pub const MARKINGS_WHEN_UNBOUNDED: usize = 1_000_000;
pub const MARKINGS_BETWEEN_REVIEWS: State = 256;

struct Search<'a, 'm> {
    meter: &'a Meter<'m>,
    store: Store<'a>,
    graph: Option<Graph>,
    tally: Tally<'m>,
}

/// Visits every marking, and answers every question.
pub fn run(net: &Net, meter: &Meter) -> Step {
    let graph = needs_graph(meter).then(Graph::new);
    let mut search = Search { meter, store: Store::new(net), graph, tally: Tally::new(meter) };
    let ended = search.explore();
    meter.show_markings(search.tally.states);
    ended?;
    search.tally.conclude(meter);
    let Some(graph) = &search.graph else { return Ok(()) };
    for (at, question) in meter.questions() {
        if let Question::Temporal(claim) = question {
            let mut whole = Whole { store: &search.store, graph, meter };
            meter.for_sake_of(&[at], || {
                whole.counterexample(claim).map(|it| meter.answer(at, Answer::of(it)))
            })?;
        }
    }
    Ok(())
}

pub fn needs_graph(meter: &Meter) -> bool {
    meter.questions().any(|(_, question)| matches!(question, Question::Temporal(_)))
}

impl Search<'_, '_> {
    fn explore(&mut self) -> Step {
        let (meter, mut enabled) = (self.meter, Vec::new());
        let (mut depth, mut depth_ends) = (0_usize, 1);
        let (_, initial_total) = self.store.packing.measure(self.store.get(0));
        let (mut watch, mut open) = (Watch::default(), usize::MAX);
        for state in 0..State::MAX {
            if state as usize == self.store.len() {
                break;
            }
            if state as usize == depth_ends {
                (depth, depth_ends) = (depth + 1, self.store.len());
            }
            if state.is_power_of_two() || state % MARKINGS_BETWEEN_REVIEWS == 0 {
                self.review()?;
                if std::mem::replace(&mut open, meter.questions().count()) != open {
                    watch = Watch::new(self.store.net, meter);
                }
            }
            let (most, total) = self.store.packing.measure(self.store.get(state));
            // An endless path has endlessly many such markings, and so, by Dickson's lemma, a pair
            // of which the later covers the earlier. The test on records only finds one sooner.
            let suspect = depth.is_power_of_two() || total > self.tally.max_tokens_marking && depth < 1000;
            if total > initial_total && suspect && !meter.is_unbounded() {
                self.find_pump(state).inspect(|pump| meter.answer_with_pump(self.store.net, pump));
                meter.spend(10 * depth)?;
            }
            self.store.packing.list_enabled(self.store.get(state), &mut enabled);
            let tokens = |place| self.store.tokens(state, place);
            self.tally.add(&tokens, (most, total), enabled.len());
            watch.look(&tokens, most > 1, &enabled, |at| {
                meter.answer_reached(at, || self.store.trace_to(state));
            });
            let work = watch.work + self.store.packing.work;
            for &by in &enabled {
                let to = self.store.successor(state, by, meter)?;
                self.graph.iter_mut().for_each(|graph| graph.add_edge(Edge { to, by }));
            }
            self.graph.iter_mut().for_each(Graph::finish_state);
            meter.spend(work + enabled.len() * (40 + 4 * self.store.packing.words))?;
        }
        Ok(())
    }

    fn review(&mut self) -> Step {
        if self.meter.is_unbounded() && self.tally.states >= MARKINGS_WHEN_UNBOUNDED as u64 {
            return Err(self.meter.give_up(Undecided::Unbounded(MARKINGS_WHEN_UNBOUNDED)));
        }
        self.graph.take_if(|_| self.meter.is_unbounded() || !needs_graph(self.meter));
        self.store.bytes_elsewhere = self.graph.as_ref().map_or(0, Graph::bytes);
        self.meter.show_markings(self.tally.states);
        self.meter.hold(self.store.bytes())
    }

    fn find_pump(&self, state: State) -> Option<Counterexample> {
        let covered =
            |&earlier: &State| self.store.packing.covers(self.store.get(state), self.store.get(earlier));
        let earlier = self.store.ancestors(state).find(covered)?;
        let repeats_from = Some(self.store.ancestors(earlier).count());
        Some(Counterexample { trace: self.store.trace_to(state), repeats_from, way: None })
    }
}
