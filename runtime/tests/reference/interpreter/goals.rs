//! Deliberation, numbered as in the manual.

use super::world::{Awaited, Fact, Stage, Timer};
use super::{Fault, Part, Step};
use crate::designs::tree::*;

const SETTLE_SECONDS: u64 = 2;
const RETRY_SECONDS: u64 = 30;

#[derive(Clone, Copy)]
pub enum Decision {
    StopPlan(usize),
    Succeed,
    GiveUp,
    SetAside,
    GoOn,
    Tell(Region, bool),
    Choose,
    TakeUp,
}

impl Step<'_> {
    pub(super) fn deliberation(&mut self) -> Option<(usize, Decision)> {
        let goals = &self.agent().goals;
        let mut order: Vec<usize> = (0..goals.len()).collect();
        order.sort_by_key(|&goal| (-goals[goal].priority, goals[goal].cost));
        let rules = [Self::rule_1, Self::rule_2, Self::rule_3, Self::rule_4];
        rules.iter().find_map(|rule| order.iter().find_map(|&goal| Some((goal, rule(self, goal)?))))
    }

    fn rule_1(&mut self, at: usize) -> Option<Decision> {
        let (goal, stage) = (&self.agent().goals[at], self.mind().stages[at]);
        let (is_wanted, is_inhibited, is_satisfied) =
            (self.is_wanted(at), self.is_inhibited(at), self.is_satisfied(at));
        let is_dropped = goal.drop.as_ref().is_some_and(|it| self.holds(it));
        let is_done = match goal.kind {
            GoalKind::Perform => stage == Stage::Ended(true),
            GoalKind::Achieve => is_satisfied,
            GoalKind::Maintain => false,
        };
        if let Stage::Running(plan) = stage {
            let must_stop =
                self.end_of(plan).is_end() || !is_wanted || is_inhibited || is_satisfied || is_dropped;
            must_stop.then_some(Decision::StopPlan(plan))
        } else if let Stage::Failing(plan) = stage {
            Some(Decision::StopPlan(plan))
        } else if is_wanted && is_done {
            Some(Decision::Succeed)
        } else if is_wanted && is_dropped {
            Some(Decision::GiveUp)
        } else if stage != Stage::Idle && (!is_wanted || is_satisfied) || stage.is_pursued() && is_inhibited {
            Some(Decision::SetAside)
        } else {
            matches!(stage, Stage::Ended(_)).then_some(Decision::GoOn)
        }
    }

    fn rule_2(&mut self, goal: usize) -> Option<Decision> {
        self.mind().facts.iter().find_map(|fact| match *fact {
            Fact::Result(of, poster, is_done) if of == goal => Some(Decision::Tell(poster, is_done)),
            _ => None,
        })
    }

    fn rule_3(&mut self, goal: usize) -> Option<Decision> {
        (self.mind().stages[goal] == Stage::Choosing).then_some(Decision::Choose)
    }

    fn rule_4(&mut self, goal: usize) -> Option<Decision> {
        let is_idle = self.mind().stages[goal] == Stage::Idle;
        (is_idle && self.is_wanted(goal) && !self.is_satisfied(goal) && !self.is_inhibited(goal))
            .then_some(Decision::TakeUp)
    }

    fn is_wanted(&self, goal: usize) -> bool {
        self.mind().facts.iter().any(|fact| matches!(*fact, Fact::Wanted(it, _) if it == goal))
    }

    fn is_satisfied(&mut self, goal: usize) -> bool {
        self.agent().goals[goal].condition.as_ref().is_some_and(|it| self.holds(it))
    }

    fn is_inhibited(&self, goal: usize) -> bool {
        let mut others = self.agent().goals.iter().zip(&self.mind().stages);
        others.any(|(other, stage)| stage.is_pursued() && other.inhibits.contains(&goal))
    }

    fn end_of(&self, plan: usize) -> StateKind {
        self.agent().states[self.mind().leaves[&Region::Plan(plan)]].kind
    }

    pub(super) fn carry_out(&mut self, (at, decision): (usize, Decision)) -> Result<(), Fault> {
        let goal = &self.agent().goals[at];
        match decision {
            Decision::StopPlan(plan) => return self.stop_plan(at, plan),
            Decision::Succeed => {
                self.note(if goal.kind == GoalKind::Perform { "performed" } else { "achieved" });
                self.finish(at, true);
            }
            Decision::GiveUp => {
                self.note("drop condition");
                self.finish(at, false);
            }
            Decision::SetAside => {
                self.note(if self.is_inhibited(at) { "inhibited" } else { "set aside" });
                self.start_afresh(at, Stage::Idle);
            }
            Decision::GoOn if goal.kind == GoalKind::Perform => self.mind_mut().stages[at] = Stage::Choosing,
            Decision::GoOn => {
                self.mind_mut().stages[at] = Stage::Settling;
                self.arm(Timer::Settle(at), goal.settle.unwrap_or(SETTLE_SECONDS));
            }
            Decision::Tell(poster, is_done) => {
                self.end_waits(|key, _| key == (Awaited::Goal(at), poster));
                let is_for = |it| it == Trigger::Goal(at, is_done);
                return match poster {
                    Region::Plan(plan) if !is_done && !self.has_arrow(&self.active(Some(poster)), is_for) => {
                        self.note("failure to the parent");
                        let parent = self.agent().plans[plan].goal;
                        self.mind_mut().stages[parent] = Stage::Failing(plan);
                        Ok(())
                    }
                    _ => self.offer(Some(poster), is_for),
                };
            }
            Decision::Choose => return self.choose_plan(at),
            Decision::TakeUp => self.mind_mut().stages[at] = Stage::Choosing,
        }
        Ok(())
    }

    fn choose_plan(&mut self, goal: usize) -> Result<(), Fault> {
        let agent = self.agent();
        for (at, plan) in agent.plans.iter().enumerate().filter(|(_, plan)| plan.goal == goal) {
            if self.mind().facts.contains(&Fact::Tried(at)) {
                self.note("plan already tried");
            } else if self.allows(&plan.context) {
                self.reach(Part::Plan, at);
                self.mind_mut().facts.insert(Fact::Tried(at));
                self.mind_mut().stages[goal] = Stage::Running(at);
                if self.mind().leaves.keys().any(|region| region.plan().is_some()) {
                    self.note("two intentions");
                }
                return self.enter(None, plan.initial);
            } else {
                self.note("context");
            }
        }
        if agent.goals[goal].kind == GoalKind::Maintain {
            self.start_afresh(goal, Stage::Resting);
            self.arm(Timer::Retry(goal), agent.goals[goal].retry.unwrap_or(RETRY_SECONDS));
        } else {
            self.finish(goal, false);
        }
        Ok(())
    }

    fn stop_plan(&mut self, goal: usize, plan: usize) -> Result<(), Fault> {
        let (region, end) = (Region::Plan(plan), self.end_of(plan));
        self.leave(region, None)?;
        self.end_waits(|key, _| key.1 == region);
        if self.mind().held.iter().any(|unit| unit.1 == Some(plan)) {
            self.note("plan's resource");
        }
        let mind = self.mind_mut();
        mind.leaves.remove(&region);
        mind.held.retain(|unit| unit.1 != Some(plan));
        mind.facts.retain(|fact| !matches!(*fact, Fact::Wanted(_, by) if by == Some(plan)));
        let has_ended = end.is_end() || mind.stages[goal] == Stage::Failing(plan);
        mind.stages[goal] = if has_ended { Stage::Ended(end == StateKind::Final) } else { Stage::Choosing };
        Ok(())
    }

    /// The goal stops being wanted, and those who still wait for it are due its result.
    pub(super) fn conclude(&mut self, goal: usize, is_done: bool) {
        let mind = self.mind_mut();
        mind.facts.retain(|fact| !matches!(*fact, Fact::Wanted(it, _) if it == goal));
        for &(_, poster) in mind.waits.keys().filter(|key| key.0 == Awaited::Goal(goal)) {
            if !mind.facts.contains(&Fact::Result(goal, poster, !is_done)) {
                mind.facts.insert(Fact::Result(goal, poster, is_done));
            }
        }
    }

    fn finish(&mut self, goal: usize, is_done: bool) {
        self.conclude(goal, is_done);
        self.start_afresh(goal, Stage::Idle);
    }

    fn start_afresh(&mut self, goal: usize, stage: Stage) {
        let plans = &self.agent().plans;
        self.cancel(Timer::Settle(goal));
        self.cancel(Timer::Retry(goal));
        self.mind_mut().stages[goal] = stage;
        self.mind_mut().facts.retain(|fact| !matches!(*fact, Fact::Tried(plan) if plans[plan].goal == goal));
    }

    /// The goal's timer has run out.
    pub(super) fn end_wait(&mut self, goal: usize) {
        let was_resting = self.mind().stages[goal] == Stage::Resting;
        self.note(if was_resting { "retry" } else { "settle" });
        self.mind_mut().stages[goal] = if was_resting { Stage::Idle } else { Stage::Choosing };
    }
}
