//! Claims about what can still happen, decided on sets.

use netwright_model::formula::{Fairness, Predicate, Way};
use netwright_model::id::TransitionId;
use netwright_model::net::Marking;

use super::forest::{EMPTY, Node};
use super::loops::Round;
use super::saturate::ANYWHERE;
use super::{Motion, Space};
use crate::Counterexample;
use crate::ctl::Sets;
use crate::explicit::walker::Walker;
use crate::question::Temporal;
use crate::race::{MILLISECOND, Step};

/// How many markings are tried as ones that most others lead back to.
const HOMES: usize = 4;
const WORK_FOR_A_RUN: u64 = 50 * MILLISECOND;

type Found = Step<Option<Counterexample>>;

/// All that a marking leads to, and all that leads to it.
struct Home {
    ahead: Node,
    behind: Node,
}

fn lasso(mut trace: Vec<TransitionId>, round: Option<Round>) -> Counterexample {
    let repeats_from = round.is_some().then_some(trace.len());
    trace.extend(round.into_iter().flat_map(|round| round.firings));
    Counterexample { trace, repeats_from, way: None }
}

impl Space<'_, '_> {
    pub(super) fn counterexample(&mut self, claim: Temporal, ways_kept: &mut usize) -> Found {
        let start = self.net.initial_marking();
        match claim {
            Temporal::Ctl(formula) => {
                let satisfying = self.evaluate(formula)?;
                Ok((!self.diagrams.contains(satisfying, &start)).then(Counterexample::default))
            }
            Temporal::Reversible => {
                let home = self.home(&start)?;
                let lost = self.complement(home.behind)?;
                self.way_into(lost, None)
            }
            Temporal::Live => self.dying_transition(),
            Temporal::AlwaysPossible(ways) => self.closed_way(ways),
            Temporal::NoLoopWithin(predicate) => {
                let anything = Fairness { may_rest: Predicate::FALSE, debts: Vec::new(), turns: Vec::new() };
                let inside = self.satisfying(predicate)?;
                let Some(round) = self.fair_loop(inside, &anything)? else { return Ok(None) };
                let entry = self.diagrams.only(&round.start)?;
                let (trace, _) = self.known_path(&start, entry, self.reachable)?;
                Ok(Some(lasso(trace, Some(round))))
            }
            Temporal::LeadsTo(ways, fairness) => {
                let mut ends = self.ends(fairness)?;
                for (at, way) in ways.iter().enumerate().skip(*ways_kept) {
                    self.tidy(&mut [&mut ends])?;
                    if let Some(found) = self.escape(way, ends, fairness)? {
                        return Ok(Some(Counterexample { way: Some(at), ..found }));
                    }
                    *ways_kept += 1;
                }
                Ok(None)
            }
        }
    }

    fn way_into(&mut self, set: Node, way: Option<usize>) -> Found {
        if set == EMPTY {
            return Ok(None);
        }
        let (trace, _) = self.known_path(&self.net.initial_marking(), set, self.reachable)?;
        Ok(Some(Counterexample { trace, repeats_from: None, way }))
    }

    fn home(&mut self, marking: &Marking) -> Step<Home> {
        let only = self.diagrams.only(marking)?;
        let is_start = *marking == self.net.initial_marking();
        Ok(Home {
            ahead: if is_start { self.reachable } else { self.closure(Motion::Forward, only, ANYWHERE)? },
            behind: self.closure(Motion::Backward, only, self.reachable)?,
        })
    }

    /// A marking that is well past one of the set, where a run is likely to stay.
    fn deep_marking(&mut self, set: Node) -> Step<Marking> {
        let mut walker = Walker::new(self.net);
        walker.restart(&self.diagrams.pick(set), self.meter)?;
        walker.go_on_for(20 * self.all.len());
        let ends = self.meter.spent() + WORK_FOR_A_RUN;
        while self.meter.spent() < ends && walker.step(self.meter)? {}
        Ok(walker.marking)
    }

    /// Every run can get to a set that it cannot leave and in which all markings lead to each other.
    /// The net is live if each of those enables every transition.
    fn dying_transition(&mut self) -> Found {
        let (all, mut left) = (self.all.clone(), self.reachable);
        let mut marking = self.net.initial_marking();
        while left != EMPTY {
            self.tidy(&mut [&mut left])?;
            let home = self.home(&marking)?;
            if let Some(at) = self.enabled_in(&all, home.ahead)?.iter().position(|is_enabled| !is_enabled) {
                let enabling = self.enabling(&[TransitionId::from(at)], self.reachable)?;
                let hopeful = self.some_until(self.reachable, enabling)?;
                let lost = self.complement(hopeful)?;
                return self.way_into(lost, Some(at));
            }
            left = self.diagrams.forest.difference(left, home.behind)?;
            if left != EMPTY {
                marking = self.deep_marking(left)?;
            }
        }
        Ok(None)
    }

    /// Most ways are settled together: by markings that meet all the goals at once, or else by a home,
    /// since whatever leads there can reach all that the home can.
    fn closed_way(&mut self, ways: &[Way]) -> Found {
        let all_goals =
            ways.iter().try_fold(self.reachable, |set, way| self.diagrams.select(set, &way.to))?;
        let mut sure = self.some_until(self.reachable, all_goals)?;
        let mut homes: Vec<Home> = Vec::new();
        for (at, way) in ways.iter().enumerate() {
            let sets = homes.iter_mut().flat_map(|home| [&mut home.ahead, &mut home.behind]);
            self.tidy(&mut sets.chain([&mut sure]).collect::<Vec<_>>())?;
            let (unsure, mut hopeful) = (self.complement(sure)?, sure);
            let mut doubtful = self.diagrams.select(unsure, &way.from)?;
            // With few ways, homes cost more than they save.
            for tried in 0..HOMES.min(ways.len() / 2) {
                if doubtful == EMPTY {
                    break;
                }
                if tried == homes.len() {
                    let marking = self.deep_marking(doubtful)?;
                    homes.push(self.home(&marking)?);
                }
                if self.diagrams.select(homes[tried].ahead, &way.to)? != EMPTY {
                    hopeful = self.diagrams.forest.union(hopeful, homes[tried].behind)?;
                    doubtful = self.diagrams.forest.difference(doubtful, homes[tried].behind)?;
                }
            }
            if doubtful != EMPTY {
                let goal = self.satisfying(&way.to)?;
                let goal = self.diagrams.forest.union(goal, hopeful)?;
                let hopeful = self.some_until(self.reachable, goal)?;
                let lost = self.diagrams.forest.difference(doubtful, hopeful)?;
                if lost != EMPTY {
                    return self.way_into(lost, Some(at));
                }
            }
        }
        Ok(None)
    }

    /// Where a fair run may end.
    fn ends(&mut self, fairness: &Fairness) -> Step<Node> {
        let unpaid = fairness.debts.iter().map(|debt| debt.owed.clone().negated());
        let resting = Predicate::All([fairness.may_rest.clone()].into_iter().chain(unpaid).collect());
        let (resting, dead) = (self.satisfying(&resting)?, self.dead(self.reachable)?);
        self.diagrams.forest.union(resting, dead)
    }

    /// A fair run that passes the way's start and from there on avoids its goal.
    fn escape(&mut self, way: &Way, ends: Node, fairness: &Fairness) -> Found {
        let waiting = self.satisfying(&way.to.clone().negated())?;
        let starts = self.diagrams.select(waiting, &way.from)?;
        let waiting = self.closure(Motion::Forward, starts, waiting)?;
        let (mut trap, mut round) = (self.diagrams.forest.intersection(waiting, ends)?, None);
        if trap == EMPTY {
            let Some(found) = self.fair_loop(waiting, fairness)? else { return Ok(None) };
            (trap, round) = (self.diagrams.only(&found.start)?, Some(found));
        }
        let doomed = self.closure(Motion::Backward, trap, waiting)?;
        let starts = self.diagrams.forest.intersection(starts, doomed)?;
        let (mut trace, start) = self.known_path(&self.net.initial_marking(), starts, self.reachable)?;
        trace.extend(self.known_path(&start, trap, doomed)?.0);
        Ok(Some(lasso(trace, round)))
    }
}

impl Sets for Space<'_, '_> {
    type Set = Node;

    fn satisfying(&mut self, predicate: &Predicate) -> Step<Node> {
        self.diagrams.select(self.reachable, predicate)
    }

    fn complement(&mut self, set: Node) -> Step<Node> {
        self.diagrams.forest.difference(self.reachable, set)
    }

    fn both(&mut self, one: Node, other: Node) -> Step<Node> {
        self.diagrams.forest.intersection(one, other)
    }

    fn some_next(&mut self, set: Node) -> Step<Node> {
        self.step(Motion::Backward, &self.all.clone(), set, self.reachable)
    }

    fn some_until(&mut self, before: Node, goal: Node) -> Step<Node> {
        let within = self.diagrams.forest.union(before, goal)?;
        self.closure(Motion::Backward, goal, within)
    }

    fn some_always(&mut self, set: Node) -> Step<Node> {
        let (all, dead, mut left) = (self.all.clone(), self.dead(set)?, set);
        loop {
            let goes_on = self.step(Motion::Backward, &all, left, left)?;
            if std::mem::replace(&mut left, self.diagrams.forest.union(goes_on, dead)?) == left {
                return Ok(left);
            }
        }
    }
}
