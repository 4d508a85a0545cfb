//! A design's evaluation, ready to be run on one of its programs.

use crate::design::Design;
use crate::device::{DeviceEvent, DeviceState, Quantity};
use crate::expr::Expr;
use crate::id::{InputId, RoleId};
use crate::probe::{self, Seen};
use crate::problem::Problem;
use crate::program::Program;
use crate::resolve;

/// In its expressions, a local is one of [`Given::ALL`], or else a variable of the world.
#[derive(Clone, Debug)]
pub struct Experiment<R = Seen> {
    pub days: u32,
    pub tick: u64,
    /// Each variable's start and next value.
    pub world: Vec<(Expr<R>, Expr<R>)>,
    /// Each case's starts, by the position of their variable in `world`.
    pub cases: Vec<Vec<(usize, Expr<R>)>>,
    pub feeds: Vec<(Target, Expr<R>)>,
    pub begins: Expr<R>,
    pub ends: Expr<R>,
    pub succeeds: Expr<R>,
    pub deadline: u64,
    pub per_message: u64,
    pub quality: Option<Expr<R>>,
    pub load: Expr<R>,
    /// When each instance's behaviours are in force, and what they cost.
    pub tariffs: Vec<Tariff<R>>,
}

#[derive(Clone, Debug)]
pub struct Tariff<R = Seen> {
    pub instance: crate::id::InstanceId,
    pub in_force: Expr<R>,
    pub power: f64,
    pub per_message: f64,
}

/// What the simulator tells the world's expressions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    /// From 0 to 24.
    Hour,
    /// The cost of the last tick.
    Spent,
}

/// Each mention of one is a draw of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    /// From 0 to 1.
    Random,
    /// Normal, with mean 0 and deviation 1.
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Reading(RoleId, Quantity),
    /// With its states for false and for true.
    State(RoleId, [DeviceState; 2]),
    Press(RoleId, DeviceEvent),
    Tag(RoleId),
    Offline(RoleId),
    Input(InputId),
}

impl Given {
    pub const ALL: [(&str, Self); 2] = [("hour", Self::Hour), ("spent", Self::Spent)];
}

impl Chance {
    pub const ALL: [(&str, Self); 2] = [("random", Self::Random), ("noise", Self::Noise)];
}

impl Experiment {
    pub const DAY: u64 = 86_400_000;
    pub const MOST_DAYS: u32 = 10_000;

    /// `program` must have been compiled from `design`.
    pub fn of(design: &Design, program: &Program) -> Result<Self, Vec<Problem>> {
        let (resolved, it) = resolve::experiment(design);
        let (it, see) = (it?, |expr: &_| probe::locate(&resolved, program, expr));
        let pairs = |all: &Vec<(usize, _)>| all.iter().map(|(at, value)| (*at, see(value))).collect();
        let tariff = |&Tariff { instance, ref in_force, power, per_message }: &Tariff<_>| Tariff {
            instance,
            in_force: see(in_force),
            power,
            per_message,
        };
        Ok(Self {
            days: it.days,
            tick: it.tick,
            world: it.world.iter().map(|(start, next)| (see(start), see(next))).collect(),
            cases: it.cases.iter().map(pairs).collect(),
            feeds: it.feeds.iter().map(|(target, value)| (*target, see(value))).collect(),
            begins: see(&it.begins),
            ends: see(&it.ends),
            succeeds: see(&it.succeeds),
            deadline: it.deadline,
            per_message: it.per_message,
            quality: it.quality.as_ref().map(see),
            load: see(&it.load),
            tariffs: it.tariffs.iter().map(tariff).collect(),
        })
    }

    /// The mistakes in a design's evaluation. They keep nothing else from working.
    pub fn problems(design: &Design) -> Vec<Problem> {
        design.evaluation.as_ref().and_then(|_| resolve::experiment(design).1.err()).unwrap_or_default()
    }
}
