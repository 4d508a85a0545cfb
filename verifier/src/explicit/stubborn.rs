//! Stubborn sets: transitions that may as well fire first on a shortest way to a goal.
//!
//! The set starts with transitions of which every such way must fire one. With an enabled member it
//! holds all that this could disable, and with a disabled one all that fill one place it waits for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net, Tokens};

use super::search::{MARKINGS_BETWEEN_REVIEWS, MARKINGS_WHEN_UNBOUNDED};
use super::store::{State, Store};
use super::walk::shorten;
use crate::matrix::Columns;
use crate::predicates::distance;
use crate::question::{Answer, Goal};
use crate::race::{Meter, Step};

/// How many enabled transitions are tried as the start of a set, when looking for a dead marking.
const SEEDS: usize = 4;

#[derive(Clone, Copy)]
enum Role {
    Readers,
    Raisers,
    Lowerers,
}

struct Stubborn<'a> {
    net: &'a Net,
    columns: Columns,
    /// Absent when the goal is a dead marking.
    goal: Option<Predicate>,
    /// Marks are this number, so that a new one wipes them all.
    round: u64,
    in_set: Vec<u64>,
    place_done: Vec<[u64; 3]>,
    unseen: Vec<TransitionId>,
    work: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Shortest,
    /// Goes on in turn from the oldest marking, and from the one that looks nearest to the goal. The
    /// second alone could be lost for ever in an unbounded part.
    Guided,
}

#[derive(Default)]
struct Queue {
    is_taken: Vec<bool>,
    taken: State,
    oldest: State,
    nearest: BinaryHeap<(Reverse<u32>, State)>,
}

impl Queue {
    fn take(&mut self) -> Option<State> {
        self.taken += 1;
        loop {
            let nearest = self.taken.is_multiple_of(2).then(|| self.nearest.pop()).flatten();
            let state = nearest.map_or(self.oldest, |(_, state)| state);
            self.oldest += State::from(nearest.is_none());
            if !std::mem::replace(self.is_taken.get_mut(state as usize)?, true) {
                return Some(state);
            }
        }
    }
}

/// A search that fires only what may lead to the goal.
pub fn find(net: &Net, goal: Goal, route: Route, meter: &Meter) -> Step<Option<Answer>> {
    meter.spend(300 * (net.places.len() + net.transitions.len()))?;
    let (mut stubborn, mut store, mut enabled) = (Stubborn::new(net, goal), Store::new(net), Vec::new());
    let mut queue = Queue { is_taken: vec![false], ..Queue::default() };
    while let Some(state) = queue.take() {
        if queue.taken.is_multiple_of(MARKINGS_BETWEEN_REVIEWS) {
            store.bytes_elsewhere = size_of_val(queue.nearest.as_slice()) + queue.is_taken.len();
            meter.hold(store.bytes())?;
            if meter.is_unbounded() && queue.taken as usize >= MARKINGS_WHEN_UNBOUNDED {
                return Ok(None);
            }
        }
        store.packing.list_enabled(store.get(state), &mut enabled);
        let tokens = |place| store.tokens(state, place);
        let distance = stubborn.goal.as_ref().map_or(enabled.len() as u32, |it| distance(it, true, &tokens));
        if distance == 0 {
            let trace = store.trace_to(state);
            let is_goal = |marking: &Marking| goal.is_met(net, marking);
            return shorten(net, &net.initial_marking(), &trace, is_goal, |_| true, meter)
                .map(|trace| Some(Answer::trace(trace)));
        }
        let (work, known) = (stubborn.narrow(&tokens, &mut enabled), store.len() as State);
        for &id in &enabled {
            store.successor(state, id, meter)?;
        }
        queue.is_taken.resize(store.len(), false);
        if route == Route::Guided {
            // A marking ranks by its parent, which saves judging those that are never visited.
            queue.nearest.extend((known..store.len() as State).map(|new| (Reverse(distance), new)));
        }
        meter.spend(work + store.packing.work + 50 + enabled.len() * (60 + 4 * store.packing.words))?;
    }
    Ok(Some(Answer::NoneExists))
}

impl<'a> Stubborn<'a> {
    fn new(net: &'a Net, goal: Goal) -> Self {
        Self {
            net,
            columns: Columns::new(net),
            goal: (!matches!(goal, Goal::Dead)).then(|| goal.predicate(net)),
            round: 0,
            in_set: vec![0; net.transitions.len()],
            place_done: vec![[0; 3]; net.places.len()],
            unseen: Vec::new(),
            work: 0,
        }
    }

    /// Keeps the enabled transitions that are in the set, and says how much work that was.
    fn narrow(&mut self, tokens: &impl Fn(PlaceId) -> Tokens, enabled: &mut Vec<TransitionId>) -> usize {
        if let Some(goal) = self.goal.take() {
            self.round += 1;
            self.add_changers(&goal, goal.holds(tokens), tokens);
            self.goal = Some(goal);
            self.close(tokens, enabled.len());
            enabled.retain(|id| self.in_set[id.index()] == self.round);
        } else {
            let all = enabled.clone();
            for &seed in all.iter().step_by(all.len().div_ceil(SEEDS).max(1)) {
                if enabled.len() == 1 {
                    break;
                }
                self.round += 1;
                // Nothing is dead until the seed has fired or been disabled.
                self.in_set[seed.index()] = self.round;
                self.unseen.push(seed);
                self.net.transition(seed).inputs.iter().for_each(|arc| self.add(arc.place, Role::Lowerers));
                if self.close(tokens, enabled.len()) {
                    enabled.clear();
                    enabled.extend(all.iter().filter(|id| self.in_set[id.index()] == self.round));
                }
            }
        }
        std::mem::take(&mut self.work)
    }

    fn add(&mut self, place: PlaceId, role: Role) {
        if std::mem::replace(&mut self.place_done[place.index()][role as usize], self.round) == self.round {
            return;
        }
        let add = |id: TransitionId| {
            self.work += 3;
            if std::mem::replace(&mut self.in_set[id.index()], self.round) != self.round {
                self.unseen.push(id);
            }
        };
        match role {
            Role::Readers => self.columns.readers[place.index()].iter().map(|reader| reader.0).for_each(add),
            Role::Raisers => self.columns.raisers[place.index()].iter().copied().for_each(add),
            Role::Lowerers => self.columns.lowerers[place.index()].iter().copied().for_each(add),
        }
    }

    /// Adds transitions of which one must fire before the predicate stops being `now`.
    fn add_changers(&mut self, predicate: &Predicate, now: bool, tokens: &impl Fn(PlaceId) -> Tokens) {
        let toward = |falls: bool| if falls { Role::Lowerers } else { Role::Raisers };
        self.work += 15;
        match predicate {
            Predicate::AtLeast(place, _) => self.add(*place, toward(now)),
            Predicate::SumAtLeast(terms, _) => {
                terms.iter().for_each(|&(place, factor)| self.add(place, toward(now == (factor > 0))));
            }
            Predicate::Not(inner) => self.add_changers(inner, !now, tokens),
            Predicate::All(parts) | Predicate::Any(parts) => {
                let any_change_will_do = matches!(predicate, Predicate::All(_)) == now;
                let deciding = parts.iter().filter(|part| any_change_will_do || part.holds(tokens) == now);
                for part in deciding.take(if any_change_will_do { parts.len() } else { 1 }) {
                    self.add_changers(part, now, tokens);
                }
            }
        }
    }

    /// Completes the set, unless it reaches `too_many` enabled transitions first.
    fn close(&mut self, tokens: &impl Fn(PlaceId) -> Tokens, too_many: usize) -> bool {
        let mut enabled = 0;
        while let Some(id) = self.unseen.pop() {
            self.work += 25;
            let lacking = self.net.transition(id).inputs.iter().filter(|arc| tokens(arc.place) < arc.weight);
            let cost = |place: &PlaceId| match self.place_done[place.index()][Role::Raisers as usize]
                == self.round
            {
                true => 0,
                false => self.columns.raisers[place.index()].len(),
            };
            if let Some(place) = lacking.map(|arc| arc.place).min_by_key(cost) {
                self.add(place, Role::Raisers);
                continue;
            }
            enabled += 1;
            if enabled == too_many {
                self.unseen.clear();
                return false;
            }
            for at in 0..self.columns.effects[id.index()].len() {
                if let (place, ..0) = self.columns.effects[id.index()][at] {
                    self.add(place, Role::Readers);
                }
            }
        }
        true
    }
}
