//! An agent as it was drawn.

use serde::{Deserialize, Serialize};

use super::{Behaviour, Point, Reasoner, is_default, is_one, one};
use crate::device::{DeviceKind, DeviceState};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub instances: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub devices: Vec<Device>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub beliefs: Vec<Belief>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub behaviours: Vec<Behaviour>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub goals: Vec<Goal>,
    /// In the order in which they are tried.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plans: Vec<Plan>,
    /// The machines beside the main one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub machines: Vec<Machine>,
    /// The name of the state that the main machine starts in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub initial: String,
    /// The states of all machines and plans.
    #[serde(default)]
    pub states: Vec<State>,
    /// In the drawn order, which decides between transitions that have the same trigger.
    #[serde(default)]
    pub transitions: Vec<Arrow>,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: StateKind,
    /// The name of the state, machine or plan around this state. Empty in the main machine.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: String,
    /// The name of the inner state that is entered with this one, if it has inner states.
    #[serde(default, skip_serializing_if = "is_default")]
    pub initial: String,
    /// Actions, between semicolons.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entry: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit: String,
    /// The names of messages that wait in their link while this state is active.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defer: Vec<String>,
    /// The names of messages, or `late`, that are meant to be discarded here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore: Vec<String>,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateKind {
    /// The agent must always keep a way out of it.
    #[default]
    Ordinary,
    /// The agent may rest here for ever.
    Idle,
    /// The machine has finished, or the plan has succeeded.
    Final,
    /// The plan has failed.
    Failed,
}

/// A drawn transition. The word "transition" is kept for the net's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Transition")]
pub struct Arrow {
    pub from: String,
    /// `None` for an internal transition, which neither leaves nor re-enters its state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// `trigger [guard] / actions`
    #[serde(default)]
    pub label: String,
    /// Where the designer dragged the arrow's label, from the midpoint of its two states.
    #[serde(skip)]
    pub bend: Option<Point>,
    /// Bend points, measured likewise. Without any, the arrow curves through its label.
    #[serde(skip)]
    pub via: Vec<Point>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Belief {
    pub name: String,
    /// Tracked: `bool`, `0..3`, `low | high`, agents (`Door | Gate`). Open: `number`, `text`,
    /// `tag`, `list of T`, `table of K to V`, and records, `(name: T, …)`. Empty with a reasoner.
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub ty: String,
    /// If empty: the type's first value, or no value for an open belief.
    #[serde(default, skip_serializing_if = "is_default")]
    pub initial: String,
    /// Whether other agents may read a copy of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: bool,
    /// What works its value out, for a belief that is not assigned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reasoner: Option<Reasoner>,
}

/// A role that the site binds to a real device. Its name is unique in the whole design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub name: String,
    pub kind: DeviceKind,
    /// Where an actuator goes when no program is in charge of it, unless that is its kind's default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub safe: Option<DeviceState>,
    #[serde(skip)]
    pub at: Option<Point>,
}

impl Device {
    pub fn safe_state(&self) -> Option<DeviceState> {
        self.safe.or(self.kind.default_safe())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    pub name: String,
    #[serde(default)]
    pub initial: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub name: String,
    #[serde(default)]
    pub kind: GoalKind,
    /// What an `Achieve` or `Maintain` goal is to make true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub condition: String,
    /// Whether the agent has the goal from the start, without a `post`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub initial: bool,
    /// A condition on which the goal is given up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub drop: String,
    /// Goals are taken up by falling priority, and then by rising cost.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: i32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cost: u32,
    /// The names of the goals that are suspended while this one is pursued.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inhibits: Vec<String>,
    /// How long to wait for the condition after a plan; [`Goal::SETTLE`] if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settle: String,
    /// How long a failed `Maintain` goal rests; [`Goal::RETRY`] if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: String,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GoalKind {
    /// Run a plan once.
    #[default]
    Perform,
    /// Run plans until the condition is believed.
    Achieve,
    /// Run plans again whenever the condition lapses.
    Maintain,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub name: String,
    /// The name of the goal that it serves.
    pub goal: String,
    /// When it applies; always if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: String,
    /// The name of the state that its body starts in.
    #[serde(default)]
    pub initial: String,
    #[serde(skip)]
    pub at: Option<Point>,
}

impl Goal {
    pub const SETTLE: &str = "2s";
    pub const RETRY: &str = "30s";
}

/// The studio compares whole designs in every frame. Most of a state's texts are empty, and on some
/// processors `memcmp` takes 150 ns over an empty string's dangling pointer.
impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        let Self { name, kind, within, initial, entry, exit, defer, ignore, at } = self;
        let texts =
            [(within, &other.within), (initial, &other.initial), (entry, &other.entry), (exit, &other.exit)];
        (name, kind, defer, ignore, at) == (&other.name, &other.kind, &other.defer, &other.ignore, &other.at)
            && texts.into_iter().all(|(own, other)| own.bytes().eq(other.bytes()))
    }
}

impl StateKind {
    pub fn is_end(self) -> bool {
        matches!(self, Self::Final | Self::Failed)
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            name: String::new(),
            about: String::new(),
            instances: 1,
            devices: Vec::new(),
            beliefs: Vec::new(),
            behaviours: Vec::new(),
            goals: Vec::new(),
            plans: Vec::new(),
            machines: Vec::new(),
            initial: String::new(),
            states: Vec::new(),
            transitions: Vec::new(),
            at: None,
        }
    }
}
