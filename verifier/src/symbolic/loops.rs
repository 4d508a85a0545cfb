//! Fair loops, found by shrinking a set until every marking left can meet every demand within it.

use netwright_model::formula::{Debt, Fairness};
use netwright_model::id::TransitionId;
use netwright_model::net::Marking;

use super::forest::{EMPTY, Node};
use super::{Motion, Space};
use crate::matrix::Columns;
use crate::race::Step;
use crate::{Counterexample, Undecided};

/// Part of a set that holds all its fair loops, and the transitions that those may fire.
pub struct Core {
    pub set: Node,
    transitions: Vec<TransitionId>,
}

/// A loop gives each place what it takes. So it fires nothing that raises a place which none of the
/// others lowers, or the reverse.
fn drop_one_way(columns: &Columns, transitions: &mut Vec<TransitionId>) {
    let mut is_kept = vec![false; columns.effects.len()];
    transitions.iter().for_each(|id| is_kept[id.index()] = true);
    let mut places: Vec<usize> = (0..columns.raisers.len()).collect();
    while let Some(place) = places.pop() {
        let sides = [&columns.raisers[place], &columns.lowerers[place]];
        if sides.iter().any(|side| !side.iter().any(|id| is_kept[id.index()])) {
            for id in sides.into_iter().flatten().filter(|id| std::mem::take(&mut is_kept[id.index()])) {
                places.extend(columns.effects[id.index()].iter().map(|(place, _)| place.index()));
            }
        }
    }
    transitions.retain(|id| is_kept[id.index()]);
}

impl Core {
    fn among(&self, group: &[TransitionId]) -> Vec<TransitionId> {
        group.iter().copied().filter(|id| self.transitions.binary_search(id).is_ok()).collect()
    }
}

impl Space<'_, '_> {
    /// Its set is empty if there is no fair loop. Otherwise one can be reached from anywhere in it.
    pub(super) fn fair_core(&mut self, set: Node, fairness: &Fairness) -> Step<Core> {
        let (mut core, columns) = (Core { set, transitions: self.all.clone() }, Columns::new(self.net));
        loop {
            self.trim(&mut core, &columns)?;
            let before = core.set;
            for debt in &fairness.debts {
                let settled = self.settling(&core, debt)?;
                core.set = self.leading_to(&core, settled)?;
            }
            for turn in &fairness.turns {
                let offering = self.enabling(turn, core.set)?;
                if offering != EMPTY {
                    let taking = self.firing(&core, turn)?;
                    let hopeful = self.leading_to(&core, taking)?;
                    let starved = self.diagrams.forest.difference(offering, hopeful)?;
                    core.set = self.diagrams.forest.difference(core.set, starved)?;
                }
            }
            if core.set == before {
                return Ok(core);
            }
        }
    }

    /// Drops markings and transitions until each marking has a successor.
    fn trim(&mut self, core: &mut Core, columns: &Columns) -> Step {
        for round in 1_u64.. {
            if round.is_power_of_two() {
                let mut enabled = self.enabled_in(&core.transitions, core.set)?.into_iter();
                core.transitions.retain(|_| enabled.next() == Some(true));
                drop_one_way(columns, &mut core.transitions);
            }
            let going_on = self.step(Motion::Backward, &core.transitions, core.set, core.set)?;
            if std::mem::replace(&mut core.set, going_on) == going_on {
                break;
            }
        }
        Ok(())
    }

    /// Where one of the group fires without leaving the core.
    fn firing(&mut self, core: &Core, group: &[TransitionId]) -> Step<Node> {
        self.step(Motion::Backward, &core.among(group), core.set, core.set)
    }

    fn settling(&mut self, core: &Core, debt: &Debt) -> Step<Node> {
        let free = self.diagrams.select(core.set, &debt.owed.clone().negated())?;
        let paying = self.firing(core, &debt.paid_by)?;
        self.diagrams.forest.union(free, paying)
    }

    fn leading_to(&mut self, core: &Core, set: Node) -> Step<Node> {
        let relation = self.relation(Motion::Backward, true, &core.transitions)?;
        self.diagrams.closure(relation, set, core.set)
    }

    /// Continues a trace that ends in the core with a fair loop. Where a round cannot be closed, it
    /// has gone to a part of the core that it cannot leave, and the next round starts from there.
    pub(super) fn add_loop(&mut self, found: &mut Counterexample, core: &Core, fairness: &Fairness) -> Step {
        let mut here =
            self.net.replay(&found.trace).map_err(|_| self.meter.give_up(Undecided::TraceDidNotReplay))?;
        loop {
            found.repeats_from = Some(found.trace.len());
            let mut round = Round { start: here.clone(), here, firings: Vec::new() };
            let is_closed = self.go_round(&mut round, core, fairness)?;
            found.trace.extend(round.firings);
            if is_closed {
                return Ok(());
            }
            here = round.here;
        }
    }

    fn go_round(&mut self, round: &mut Round, core: &Core, fairness: &Fairness) -> Step<bool> {
        let start = self.diagrams.only(&round.start)?;
        loop {
            let fires = |group: &[TransitionId]| group.iter().any(|id| round.firings.contains(id));
            let markings = round.markings(self)?;
            let is_owed = |debt: &Debt| markings.iter().all(|it| debt.owed.holds(&|place| it.tokens(place)));
            let is_offered = |turn: &[TransitionId]| {
                turn.iter().any(|&id| markings.iter().any(|it| it.enables(self.net.transition(id))))
            };
            let debt = fairness.debts.iter().find(|debt| !fires(&debt.paid_by) && is_owed(debt));
            let turn = fairness.turns.iter().find(|turn| !fires(turn) && is_offered(turn));
            let (goal, group) = match (debt, turn) {
                (Some(debt), _) => (self.settling(core, debt)?, &debt.paid_by[..]),
                (_, Some(turn)) => (self.firing(core, turn)?, &turn[..]),
                _ if round.firings.is_empty() => (core.set, &core.transitions[..]),
                _ if round.here == round.start => return Ok(true),
                _ => (start, &[][..]),
            };
            let hopeful = self.closure(Motion::Backward, goal, core.set)?;
            if !self.diagrams.contains(hopeful, &round.here) {
                return Ok(false);
            }
            let (firings, here) = self.path(&round.here, goal, hopeful)?;
            round.firings.extend(firings);
            round.here = here;
            for &id in group.iter().filter(|&&id| round.here.enables(self.net.transition(id))) {
                let mut next = round.here.clone();
                self.advance(&mut next, id)?;
                if self.diagrams.contains(core.set, &next) {
                    round.firings.push(id);
                    round.here = next;
                    break;
                }
            }
        }
    }
}

/// A walk that is to become a loop.
struct Round {
    start: Marking,
    here: Marking,
    firings: Vec<TransitionId>,
}

impl Round {
    fn markings(&self, space: &Space) -> Step<Vec<Marking>> {
        let size = (self.firings.len() + 1) * (size_of_val(&self.start.0[..]) + 48);
        space.meter.hold(space.diagrams.forest.bytes() + size)?;
        space.meter.spend(size)?;
        let mut marking = self.start.clone();
        let later = self.firings.iter().map(|&id| space.advance(&mut marking, id).map(|()| marking.clone()));
        [Ok(self.start.clone())].into_iter().chain(later).collect()
    }
}
