//! A firing sequence from one marking into a set.

use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Transition};

use super::forest::{EMPTY, Node};
use super::{Motion, Space};
use crate::Undecided;
use crate::explicit::walk::{Walker, shorten};
use crate::race::{MILLISECOND, Step};

impl Space<'_, '_> {
    /// The caller knows that such a path exists `within`. Gives its end too. A breadth-first search,
    /// whose path is a shortest one, takes turns with random runs, which get deeper.
    pub(super) fn path(
        &mut self,
        start: &Marking,
        goal: Node,
        within: Node,
    ) -> Step<(Vec<TransitionId>, Marking)> {
        let (meter, mut walker) = (self.meter, Walker::new(self.net));
        let mut rings = vec![self.diagrams.only(start)?];
        let mut budget = 100 * MILLISECOND;
        let trace = loop {
            if let Some(trace) = meter.within(budget, || self.search(&mut rings, goal, within))? {
                break trace;
            }
            if let Some(()) = meter.within(budget / 2, || self.wander(&mut walker, start, goal, within))? {
                let inside = |marking: &Marking| self.is_inside(within, marking);
                break shorten(
                    self.net,
                    start,
                    &walker.trace,
                    |it| self.diagrams.contains(goal, it),
                    inside,
                    meter,
                )?;
            }
            budget = budget.saturating_mul(2);
        };
        let mut end = start.clone();
        trace.iter().try_for_each(|&id| self.advance(&mut end, id))?;
        Ok((trace, end))
    }

    pub(super) fn advance(&self, marking: &mut Marking, id: TransitionId) -> Step {
        marking.fire(self.net.transition(id)).map_err(|_| self.meter.give_up(Undecided::TraceDidNotReplay))
    }

    fn is_inside(&self, within: Node, marking: &Marking) -> bool {
        within == self.reachable || self.diagrams.contains(within, marking)
    }

    fn wander(&self, walker: &mut Walker, start: &Marking, goal: Node, within: Node) -> Step {
        loop {
            walker.restart(start, self.meter)?;
            while walker.step(self.meter)? && self.is_inside(within, &walker.marking) {
                self.meter.spend(20 * self.diagrams.levels.top())?;
                if self.diagrams.contains(goal, &walker.marking) {
                    return Ok(());
                }
            }
        }
    }

    /// Each ring holds all that the start reaches in that many firings or fewer.
    fn search(&mut self, rings: &mut Vec<Node>, goal: Node, within: Node) -> Step<Vec<TransitionId>> {
        let all = self.all.clone();
        let met = loop {
            let last = rings[rings.len() - 1];
            let met = self.diagrams.forest.intersection(last, goal)?;
            if met != EMPTY {
                break met;
            }
            let next = self.step(Motion::Forward, &all, last, within)?;
            rings.push(self.diagrams.forest.union(last, next)?);
            if rings.ends_with(&[last, last]) {
                return Err(self.meter.give_up(Undecided::TraceDidNotReplay));
            }
        };
        let (mut marking, mut trace) = (self.diagrams.pick(met), Vec::new());
        for &ring in rings.iter().rev().skip(1) {
            self.meter.spend(10 * all.len())?;
            let undo = |&id: &TransitionId| {
                let Transition { inputs, outputs, .. } = self.net.transition(id);
                outputs.iter().all(|arc| marking.tokens(arc.place) >= arc.weight).then_some(())?;
                let mut before = marking.clone();
                before
                    .fire(&Transition {
                        inputs: outputs.clone(),
                        outputs: inputs.clone(),
                        ..Transition::default()
                    })
                    .ok()?;
                self.diagrams.contains(ring, &before).then_some((id, before))
            };
            let (id, before) =
                all.iter().find_map(undo).ok_or_else(|| self.meter.give_up(Undecided::TraceDidNotReplay))?;
            trace.push(id);
            marking = before;
        }
        trace.reverse();
        Ok(trace)
    }
}
