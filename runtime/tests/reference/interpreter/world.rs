//! All that is true of a running design between two steps.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::value::Val;
use crate::designs::tree::{Region, Who};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub minds: BTreeMap<Who, Rc<Mind>>,
    pub is_day: bool,
    /// Present when open data has real values. Without it, whatever depends on them goes every way.
    pub real: Option<Real>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Real {
    /// In milliseconds.
    pub now: u64,
    pub staff: Vec<Val>,
    pub log: Vec<String>,
    /// The timers that have fired in the course of a restart.
    pub missed: BTreeSet<(Who, Timer)>,
    /// How many commands of each it has cut short.
    pub cut_short: BTreeMap<Who, usize>,
}

/// One instance of an agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mind {
    /// The innermost active state of each machine and running plan.
    pub leaves: BTreeMap<Region, usize>,
    pub beliefs: Vec<Val>,
    pub copies: BTreeMap<(Who, usize), Val>,
    pub levels: Vec<bool>,
    pub commanded: &'static str,
    pub reported: Option<&'static str>,
    pub contact: Option<&'static str>,
    pub is_offline: bool,
    /// By device.
    pub readings: BTreeMap<&'static str, Val>,
    /// With real data: the level that the dimmer is commanded to, if it is to one.
    pub level: Option<Val>,
    /// Never holds an empty queue.
    pub inbox: BTreeMap<Who, Vec<Letter>>,
    /// With their deadlines, which are 0 without real data.
    pub timers: BTreeMap<Timer, u64>,
    /// The answers to the open question, and what it shows.
    pub question: Option<(&'static [&'static str], Val)>,
    /// Who waits for a result, and in which state. `None` until the issuing step has ended.
    pub waits: BTreeMap<(Awaited, Region), Option<usize>>,
    pub stages: Vec<Stage>,
    /// One for each unit of a resource, with the plan that holds it, if one does. Sorted.
    pub held: Vec<(usize, Option<usize>)>,
    pub facts: BTreeSet<Fact>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Letter {
    pub message: usize,
    pub fields: Vec<Val>,
    pub is_reply: bool,
    /// Whether it is, or answers, the newest request between its two ends.
    pub is_current: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timer {
    /// A state and a number of seconds.
    After(usize, u64),
    Question,
    /// These two are a goal's.
    Settle(usize),
    Retry(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Awaited {
    Command,
    Answer,
    Goal(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Idle,
    Choosing,
    Running(usize),
    /// Its plan has failed with a subgoal, and has yet to be stopped.
    Failing(usize),
    /// Its plan has ended, well or not, and has been stopped.
    Ended(bool),
    Settling,
    Resting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    /// An operator's input that has not been taken yet.
    Operator(usize),
    /// The owner has set a shared belief since it was copied.
    Stale(Who, usize),
    /// A command has not ended.
    Pending,
    /// The last request taken from this instance is its newest.
    TookNewest(Who),
    /// A goal, and the plan that wants it, if it is a plan that does.
    Wanted(usize, Option<usize>),
    Tried(usize),
    /// A goal's result, which a poster has yet to be told.
    Result(usize, Region, bool),
    /// The timer was overdue when the clock was last read, and has not been started again.
    Due(Timer),
    /// The pending command is from before the restart.
    Orphan,
    /// The pending command was not issued during the outage.
    Fresh,
    /// With real data: the latest order to the dimmer had a level that was missing or out of range.
    Void,
}

impl Stage {
    pub fn is_pursued(self) -> bool {
        !matches!(self, Self::Idle | Self::Resting)
    }
}

impl Region {
    pub fn plan(self) -> Option<usize> {
        match self {
            Self::Plan(plan) => Some(plan),
            Self::Machine(_) => None,
        }
    }
}

impl World {
    pub fn mind_mut(&mut self, who: Who) -> &mut Mind {
        Rc::make_mut(self.minds.get_mut(&who).unwrap())
    }
}
