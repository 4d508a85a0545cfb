//! Fair loops. A walk tries to meet every demand and return; a demand that it cannot meet shrinks
//! the set in which loops may lie. So the many demands that do not matter cost nothing.

use netwright_model::formula::{Debt, Fairness};
use netwright_model::id::TransitionId;
use netwright_model::net::Marking;

use super::forest::{EMPTY, Node};
use super::{Motion, Space};
use crate::matrix::Columns;
use crate::predicates;
use crate::race::Step;

/// After this many walks have failed, every demand is tried on the set.
const WALKS_BETWEEN_PASSES: usize = 8;

/// Part of a set that holds all its fair loops, and the transitions that those may fire.
#[derive(Clone, PartialEq)]
struct Core {
    set: Node,
    transitions: Vec<TransitionId>,
}

#[derive(Clone, Copy)]
enum Demand<'f> {
    Debt(&'f Debt),
    Turn(&'f [TransitionId]),
}

/// A walk that is to become a loop.
pub struct Round {
    pub start: Marking,
    here: Marking,
    pub firings: Vec<TransitionId>,
}

enum Ending<'f> {
    Closed,
    NoWayBack,
    Unmet(Demand<'f>),
}

fn demands(fairness: &Fairness) -> impl Iterator<Item = Demand<'_>> {
    fairness.debts.iter().map(Demand::Debt).chain(fairness.turns.iter().map(|turn| Demand::Turn(turn)))
}

impl Core {
    fn among(&self, group: &[TransitionId]) -> Vec<TransitionId> {
        group.iter().copied().filter(|id| self.transitions.binary_search(id).is_ok()).collect()
    }
}

impl Space<'_, '_> {
    /// Each walk that fails either shrinks the core or ends where it cannot return, so this ends.
    pub(super) fn fair_loop(&mut self, set: Node, fairness: &Fairness) -> Step<Option<Round>> {
        let mut core = Core { set, transitions: self.all.clone() };
        let (mut trimmed, mut here) = (None, self.net.initial_marking());
        for walks in 1_usize.. {
            if trimmed.as_ref() != Some(&core) {
                self.trim(&mut core, fairness)?;
                trimmed = Some(core.clone());
            }
            if core.set == EMPTY {
                break;
            }
            if !self.diagrams.contains(core.set, &here) {
                here = self.diagrams.pick(core.set);
            }
            let mut round = Round { start: here.clone(), here, firings: Vec::new() };
            match self.go_round(&mut round, &core, fairness)? {
                Ending::Closed => return Ok(Some(round)),
                Ending::NoWayBack => {}
                Ending::Unmet(demand) => self.prune(&mut core, demand)?,
            }
            if walks.is_multiple_of(WALKS_BETWEEN_PASSES) {
                demands(fairness).try_for_each(|demand| self.prune(&mut core, demand))?;
            }
            here = round.here;
        }
        Ok(None)
    }

    /// Drops markings from which the demand cannot be met.
    fn prune(&mut self, core: &mut Core, demand: Demand) -> Step {
        let demanding = match demand {
            Demand::Debt(debt) => self.diagrams.select(core.set, &debt.owed)?,
            Demand::Turn(turn) => self.enabling(turn, core.set)?,
        };
        if demanding != EMPTY {
            let meeting = self.meeting(core, demand)?;
            let relation = self.relation(Motion::Backward, true, &core.transitions)?;
            let hopeful = self.diagrams.closure(relation, meeting, core.set)?;
            let starved = self.diagrams.forest.difference(demanding, hopeful)?;
            core.set = self.diagrams.forest.difference(core.set, starved)?;
        }
        Ok(())
    }

    /// Where a debt is not owed, or one firing within the core meets the demand.
    fn meeting(&mut self, core: &Core, demand: Demand) -> Step<Node> {
        let (free, group) = match demand {
            Demand::Debt(debt) => {
                (self.diagrams.select(core.set, &debt.owed.clone().negated())?, &debt.paid_by[..])
            }
            Demand::Turn(turn) => (EMPTY, turn),
        };
        let firing = self.step(Motion::Backward, &core.among(group), core.set, core.set)?;
        self.diagrams.forest.union(free, firing)
    }

    /// Drops markings and transitions until each marking has a successor.
    fn trim(&mut self, core: &mut Core, fairness: &Fairness) -> Step {
        for round in 1_u64.. {
            if round.is_power_of_two() {
                self.narrow(core, fairness)?;
            }
            let going_on = self.step(Motion::Backward, &core.transitions, core.set, core.set)?;
            if std::mem::replace(&mut core.set, going_on) == going_on {
                break;
            }
        }
        Ok(())
    }

    /// What can be dropped without following any run: transitions on no cycle, and then markings
    /// with a demand that the others neither meet nor lift.
    fn narrow(&mut self, core: &mut Core, fairness: &Fairness) -> Step {
        while core.set != EMPTY {
            self.keep_cyclic(core.set, &mut core.transitions)?;
            let (before, count) = (core.set, core.transitions.len());
            let mut enabled = self.enabled_in(&core.transitions, core.set)?.into_iter();
            core.transitions.retain(|_| enabled.next() == Some(true));
            if core.transitions.is_empty() {
                core.set = EMPTY;
            }
            let Columns { raisers, lowerers, .. } = self.columns.get_or_init(|| Columns::new(self.net));
            for debt in
                fairness.debts.iter().filter(|debt| core.among(&debt.paid_by).is_empty()).collect::<Vec<_>>()
            {
                let mut may_lapse = false;
                predicates::for_each_place(&debt.owed, &mut |place| {
                    may_lapse |=
                        [raisers, lowerers].iter().any(|side| !core.among(&side[place.index()]).is_empty());
                });
                if !may_lapse {
                    core.set = self.diagrams.select(core.set, &debt.owed.clone().negated())?;
                }
            }
            let untaken = fairness.turns.iter().filter(|turn| core.among(turn).is_empty());
            let offering = self.enabling(&untaken.flatten().copied().collect::<Vec<_>>(), core.set)?;
            core.set = self.diagrams.forest.difference(core.set, offering)?;
            if (before, count) == (core.set, core.transitions.len()) {
                break;
            }
        }
        Ok(())
    }

    fn go_round<'f>(&mut self, round: &mut Round, core: &Core, fairness: &'f Fairness) -> Step<Ending<'f>> {
        let start = self.diagrams.only(&round.start)?;
        loop {
            let fires = |group: &[TransitionId]| group.iter().any(|id| round.firings.contains(id));
            let markings = round.markings(self)?;
            let enables = |&id: &TransitionId| markings.iter().any(|it| it.enables(self.net.transition(id)));
            let unmet = demands(fairness).find(|demand| match demand {
                Demand::Debt(Debt { owed, paid_by }) => {
                    markings.iter().all(|it| owed.holds(&|place| it.tokens(place))) && !fires(paid_by)
                }
                Demand::Turn(turn) => turn.iter().any(enables) && !fires(turn),
            });
            let (goal, group) = match unmet {
                Some(demand @ Demand::Debt(debt)) => (self.meeting(core, demand)?, &debt.paid_by[..]),
                Some(demand @ Demand::Turn(turn)) => (self.meeting(core, demand)?, turn),
                None if round.firings.is_empty() => (core.set, &core.transitions[..]),
                None if round.here == round.start => return Ok(Ending::Closed),
                None => (start, &[][..]),
            };
            let Some((firings, here)) = self.path(&round.here, goal, core.set)? else {
                return Ok(unmet.map_or(Ending::NoWayBack, Ending::Unmet));
            };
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
