//! Who takes an event, and how states are left and entered.

use super::world::{Awaited, Fact, Timer};
use super::{Debt, Fault, Part, Step};
use crate::designs::tree::*;

impl Step<'_> {
    pub(super) fn is_active(&self, state: usize) -> bool {
        self.active(Some(self.agent().states[state].region)).contains(&state)
    }

    /// In the order in which events are offered.
    pub(super) fn active(&self, only: Option<Region>) -> Vec<usize> {
        let leaves = self.mind().leaves.iter().filter(|(region, _)| only.is_none_or(|only| only == **region));
        leaves.flat_map(|(_, &leaf)| self.agent().outwards(leaf)).collect()
    }

    pub(super) fn has_arrow(&self, states: &[usize], is_for: impl Fn(Trigger) -> bool) -> bool {
        self.agent().arrows.iter().any(|arrow| states.contains(&arrow.from) && is_for(arrow.trigger))
    }

    pub(super) fn winner_in(&mut self, states: &[usize], is_for: impl Fn(Trigger) -> bool) -> Option<usize> {
        for &state in states {
            for (at, arrow) in self.agent().arrows.iter().enumerate() {
                if arrow.from == state && is_for(arrow.trigger) && self.allows(&arrow.guard) {
                    return Some(at);
                }
            }
        }
        None
    }

    pub(super) fn winner(&mut self, only: Option<Region>, is_for: impl Fn(Trigger) -> bool) -> Option<usize> {
        self.winner_in(&self.active(only), is_for)
    }

    pub(super) fn offer(
        &mut self,
        only: Option<Region>,
        is_for: impl Fn(Trigger) -> bool,
    ) -> Result<(), Fault> {
        self.winner(only, is_for).map_or(Ok(()), |arrow| self.follow(arrow))
    }

    pub(super) fn follow(&mut self, at: usize) -> Result<(), Fault> {
        let agent = self.agent();
        let arrow = &agent.arrows[at];
        let region = agent.states[arrow.from].region;
        self.reach(Part::Arrow, at);
        self.note(construct(arrow.trigger));
        if matches!(region, Region::Machine(1..)) {
            self.note("second machine");
        }
        let Some(to) = arrow.to else {
            self.note("internal transition");
            return self.act(region, &arrow.actions);
        };
        let (around_from, around_to) = (agent.outwards(arrow.from), agent.outwards(to));
        let stays = around_from[1..].iter().copied().find(|state| around_to[1..].contains(state));
        self.leave(region, stays)?;
        self.act(region, &arrow.actions)?;
        self.enter(stays, to)
    }

    /// Leaves the region's states from the innermost outwards, up to one that stays.
    pub(super) fn leave(&mut self, region: Region, stays: Option<usize>) -> Result<(), Fault> {
        let agent = self.agent();
        for state in self.active(Some(region)).into_iter().take_while(|&state| Some(state) != stays) {
            self.end_waits(|_, waiting_in| waiting_in == Some(state));
            after_durations(agent, state).for_each(|seconds| self.cancel(Timer::After(state, seconds)));
            if agent.states[state].parent.is_some() && !agent.states[state].exit.is_empty() {
                self.note("nested exit action");
            }
            self.act(region, &agent.states[state].exit)?;
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, stays: Option<usize>, target: usize) -> Result<(), Fault> {
        let agent = self.agent();
        let outer: Vec<usize> =
            agent.outwards(target).into_iter().take_while(|&it| Some(it) != stays).collect();
        let inner = std::iter::successors(agent.states[target].initial, |&it| agent.states[it].initial);
        for at in outer.into_iter().rev().chain(inner) {
            let state = &agent.states[at];
            self.reach(Part::State, at);
            self.mind_mut().leaves.insert(state.region, at);
            after_durations(agent, at).for_each(|seconds| self.arm(Timer::After(at, seconds), seconds));
            if state.parent.is_some() && !state.entry.is_empty() {
                self.note("nested entry action");
            }
            self.act(state.region, &state.entry)?;
        }
        Ok(())
    }

    pub(super) fn arm(&mut self, timer: Timer, seconds: u64) {
        self.cancel(timer);
        let deadline = self.world.real.as_ref().map_or(0, |real| real.now + seconds * 1000);
        self.mind_mut().timers.insert(timer, deadline);
    }

    pub(super) fn cancel(&mut self, timer: Timer) {
        if self.mind_mut().timers.remove(&timer).is_some() {
            self.mind_mut().facts.remove(&Fact::Due(timer));
            self.paid.push(Debt::Timer(self.who, timer));
        }
    }

    pub(super) fn withdraw_question(&mut self) {
        self.mind_mut().question = None;
        self.cancel(Timer::Question);
    }

    pub(super) fn end_waits(&mut self, ends: impl Fn((Awaited, Region), Option<usize>) -> bool) {
        for (key, _) in self.mind().waits.clone().into_iter().filter(|&(key, state)| ends(key, state)) {
            self.mind_mut().waits.remove(&key);
            match key {
                (Awaited::Command, _) => {}
                (Awaited::Answer, _) => {
                    self.note("withdrawn question");
                    self.withdraw_question();
                }
                (Awaited::Goal(goal), region) => self
                    .mind_mut()
                    .facts
                    .retain(|it| !matches!(*it, Fact::Result(of, to, _) if (of, to) == (goal, region))),
            }
        }
    }

    /// The results of what this step issued go to the innermost states in which it ends.
    pub(super) fn bind_waits(&mut self) {
        if self.mind().waits.values().any(Option::is_none) {
            let mind = self.mind_mut();
            for ((_, region), state) in &mut mind.waits {
                *state = Some(mind.leaves[region]);
            }
        }
    }
}

fn after_durations(agent: &Agent, state: usize) -> impl Iterator<Item = u64> {
    agent.arrows.iter().filter_map(move |arrow| match arrow.trigger {
        Trigger::After(seconds) if arrow.from == state => Some(seconds),
        _ => None,
    })
}

fn construct(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Message(_, None) => "message",
        Trigger::Message(_, Some(_)) => "message from",
        Trigger::Late(_) => "late reply",
        Trigger::Arrived => "tag",
        Trigger::Pressed(None) => "any press",
        Trigger::Pressed(Some(_)) => "press",
        Trigger::Ended(true) => "command done",
        Trigger::Ended(false) => "command failed",
        Trigger::Answer("timeout") => "question timeout",
        Trigger::Answer(_) => "answer",
        Trigger::Goal(_, true) => "goal done",
        Trigger::Goal(_, false) => "goal failed",
        Trigger::Operator(_) => "operator",
        Trigger::After(PAUSE) => "constant duration",
        Trigger::After(_) => "timer",
        Trigger::When => "when",
        Trigger::Acquire(_) => "acquire",
    }
}
