//! Picks enabled transitions, and moves the tokens.

use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::program::{Input, Start};

use super::run::Run;
use super::tables::{Selector, Shown, Tables};

/// A verified program always settles. This stops one that was deployed with that left undecided.
const MOST_STEPS_TO_SETTLE: u32 = 10_000_000;
const BUG: &str = "A step cannot go on, which is a bug in Netwright";

impl Run {
    /// Takes an input. One that enables nothing, such as a report of the state that is already
    /// believed, changes nothing.
    pub fn take(&mut self, tables: &Tables, input: Input) {
        for (node, selector) in tables.inputs.get(&input).into_iter().flatten().enumerate() {
            if node > 0 {
                self.settle(tables);
            }
            if let Some(first) = self.select(tables, selector).filter(|_| self.fault.is_none()) {
                self.step(tables, first);
            }
        }
        if !self.is_stepping {
            self.settle(tables);
        }
    }

    pub fn can_take(&self, tables: &Tables, input: &Input) -> bool {
        tables.inputs.get(input).into_iter().flatten().any(|it| self.select(tables, it).is_some())
    }

    pub fn settle(&mut self, tables: &Tables) {
        for _ in 0..MOST_STEPS_TO_SETTLE {
            if self.fault.is_some() || !self.do_some_work(tables) {
                return;
            }
        }
        self.fail("The agents do not settle");
    }

    /// False if there is none left.
    fn do_some_work(&mut self, tables: &Tables) -> bool {
        let Some(entry) = self.agenda.next() else {
            let contest = self.agenda.contests.pop();
            contest.into_iter().for_each(|contest| self.end_contest(tables, contest));
            return contest.is_some();
        };
        let (cue, role) = (entry.cue(), &tables.places[entry.cue().index()]);
        if !self.marking.is_marked(cue) {
            self.agenda.unlist(cue, false);
        } else if let Some(first) = self.select(tables, &role.next) {
            self.agenda.unlist(cue, true);
            self.step(tables, first);
            if self.marking.is_marked(cue) {
                self.agenda.list(cue);
            }
        } else {
            match role.blockers.iter().find(|&&place| !self.marking.is_marked(place)) {
                Some(&blocker) => self.agenda.block(entry, blocker),
                None => self.fail(BUG),
            }
        }
        if let Some(place) = entry.woken_by.filter(|&place| self.marking.is_marked(place)) {
            self.agenda.wake(place);
        }
        true
    }

    /// No work is ready, so one of the contest's two ends is enabled. The second reads a place of
    /// every rival, and is known to be enabled without that if the first is not.
    fn end_contest(&mut self, tables: &Tables, contest: PlaceId) {
        if let [others @ .., last] = tables.places[contest.index()].next.candidates(&self.values)
            && self.marking.is_marked(contest)
        {
            self.fire(
                tables,
                others.iter().copied().find(|&id| self.is_enabled(tables, id)).unwrap_or(*last),
            );
        }
    }

    fn is_enabled(&self, tables: &Tables, id: TransitionId) -> bool {
        tables.transitions[id.index()].needs.iter().all(|arc| self.marking.tokens(arc.place) >= arc.weight)
    }

    pub fn select(&self, tables: &Tables, selector: &Selector) -> Option<TransitionId> {
        selector.candidates(&self.values).iter().copied().find(|&id| self.is_enabled(tables, id))
    }

    pub fn step(&mut self, tables: &Tables, first: TransitionId) {
        let at = self.fire(tables, first);
        self.continue_from(tables, at);
    }

    /// Follows the control token until it is back at rest.
    pub fn continue_from(&mut self, tables: &Tables, mut at: PlaceId) {
        // A chain visits no place twice.
        for _ in 0..tables.places.len() {
            if at == tables.program.ready {
                return;
            }
            match self.next_in_chain(tables, at) {
                Some(next) => at = self.fire(tables, next),
                None => break,
            }
        }
        self.fail(tables.program.fault(&self.marking).map_or(BUG, |fault| &fault.reason));
    }

    fn next_in_chain(&mut self, tables: &Tables, at: PlaceId) -> Option<TransitionId> {
        let mut answer = None;
        tables.places[at.index()].next.candidates(&self.values).iter().copied().find(|&id| {
            let chosen = match tables.program.firing(id).start {
                Start::Chosen(choice, outcome) => {
                    let choice = &tables.program.choices[choice.index()];
                    outcome
                        == *answer.get_or_insert_with(|| choice.outcomes.of(&self.eval(tables, &choice.expr)))
                }
                _ => true,
            };
            chosen && self.is_enabled(tables, id)
        })
    }

    /// Fires an enabled transition, and gives the place that the control token reaches.
    pub fn fire(&mut self, tables: &Tables, id: TransitionId) -> PlaceId {
        let transition = &tables.transitions[id.index()];
        tables.program.firing(id).work.iter().for_each(|work| self.work(tables, work));
        for arc in &transition.takes {
            let tokens = &mut self.marking.0[arc.place.index()];
            *tokens = tokens.saturating_sub(arc.weight);
        }
        for gift in &transition.gives {
            let tokens = &mut self.marking.0[gift.arc.place.index()];
            *tokens = tokens.saturating_add(gift.arc.weight);
            if let Some((variable, at)) = gift.value {
                self.values[variable.index()] = at;
            }
            if gift.stirs {
                self.stir(tables, gift.arc.place);
            }
        }
        self.fired.iter_mut().for_each(|fired| fired.push(id));
        transition.to
    }

    pub fn stir(&mut self, tables: &Tables, place: PlaceId) {
        let role = &tables.places[place.index()];
        match role.shows {
            Some(Shown::Work) => self.agenda.list(place),
            Some(Shown::Contest) => self.agenda.contests.push(place),
            None => {}
        }
        if role.blocks {
            self.agenda.wake(place);
        }
    }
}
