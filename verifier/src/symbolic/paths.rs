//! A firing sequence from one marking into a set.

use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Transition};

use super::forest::{EMPTY, Node};
use super::{Motion, Space};
use crate::Undecided;
use crate::explicit::walk::shorten;
use crate::explicit::walker::Walker;
use crate::race::{MILLISECOND, Step};

/// Firings, and the marking in which they end.
type Path = (Vec<TransitionId>, Marking);

impl Space<'_, '_> {
    /// For a goal that is known to be in reach `within`.
    pub(super) fn known_path(&mut self, start: &Marking, goal: Node, within: Node) -> Step<Path> {
        self.path(start, goal, within)?.ok_or_else(|| self.meter.give_up(Undecided::TraceDidNotReplay))
    }

    /// A breadth-first search, whose path is a shortest one, takes turns with saturation, which
    /// gets deeper. The start and the goal lie `within`, and so does the path.
    pub(super) fn path(&mut self, start: &Marking, goal: Node, within: Node) -> Step<Option<Path>> {
        let (meter, mut rings) = (self.meter, vec![self.diagrams.only(start)?]);
        let mut budget = 50 * MILLISECOND;
        let trace = loop {
            if let Some(trace) = meter.within(budget, || self.search(&mut rings, goal, within))? {
                break trace;
            }
            if let Some(trace) = meter.within(4 * budget, || self.by_saturation(start, goal, within))? {
                let is_inside = |it: &Marking| within == self.reachable || self.diagrams.contains(within, it);
                let is_goal = |it: &Marking| self.diagrams.contains(goal, it);
                break trace
                    .map(|it| shorten(self.net, start, &it, is_goal, is_inside, meter))
                    .transpose()?;
            }
            budget = budget.saturating_mul(2).min(u64::MAX / 4);
        };
        let mut end = start.clone();
        trace.iter().flatten().try_for_each(|&id| self.advance(&mut end, id))?;
        Ok(trace.map(|trace| (trace, end)))
    }

    pub(super) fn advance(&self, marking: &mut Marking, id: TransitionId) -> Step {
        marking.fire(self.net.transition(id)).map_err(|_| self.meter.give_up(Undecided::TraceDidNotReplay))
    }

    fn by_saturation(
        &mut self,
        start: &Marking,
        goal: Node,
        within: Node,
    ) -> Step<Option<Vec<TransitionId>>> {
        let relation = self.relation(Motion::Backward, true, &self.all.clone())?;
        let hopeful = self.diagrams.closure(relation, goal, within)?;
        let levels = &mut self.diagrams.levels;
        let locals: Vec<_> = (0..=levels.top()).map(|level| levels.local(level, start)).collect();
        if !self.diagrams.has(hopeful, &locals) {
            return Ok(None);
        }
        let (net, meter, mut walker) = (self.net, self.meter, Walker::new(self.net));
        walker.restart(start, meter)?;
        self.diagrams.retrace(relation, (goal, within), locals, &mut |diagrams, locals| {
            let next = diagrams.marking(locals);
            let leads_there = |&id: &TransitionId| {
                let mut marking = walker.marking.clone();
                marking.fire(net.transition(id)).is_ok() && marking == next
            };
            let id = walker.enabled().iter().copied().find(leads_there);
            meter.spend(next.0.len() * walker.enabled().len())?;
            meter.hold(diagrams.forest.bytes() + size_of_val(&walker.trace[..]))?;
            walker.fire(id.ok_or_else(|| meter.give_up(Undecided::TraceDidNotReplay))?, meter).map(drop)
        })?;
        Ok(Some(walker.trace))
    }

    /// Each ring holds all that the start reaches in that many firings or fewer.
    fn search(&mut self, rings: &mut Vec<Node>, goal: Node, within: Node) -> Step<Option<Vec<TransitionId>>> {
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
                return Ok(None);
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
        Ok(Some(trace))
    }
}
