//! The simulated days over which a design's behaviours are compared. None of this is part of the program.

use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Evaluation {
    pub days: u32,
    /// How often the world moves.
    pub tick: String,
    pub world: Vec<WorldVariable>,
    /// The days take these in turn.
    #[serde(skip_serializing_if = "is_default")]
    pub cases: Vec<Case>,
    pub feeds: Vec<Feed>,
    pub task: Task,
    /// From 0 to 1, at each tick. A tick at which it is missing does not count.
    #[serde(skip_serializing_if = "is_default")]
    pub quality: String,
    /// The cost of an hour, beside the behaviours' own.
    #[serde(skip_serializing_if = "is_default")]
    pub load: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldVariable {
    pub name: String,
    /// Its value at midnight, which gives its type.
    pub start: String,
    /// Its value after each tick; unchanged if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: String,
}

/// A kind of day.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// Assignments to the world's variables, between semicolons, which replace their `start`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sets: String,
}

/// What the world tells the design at each tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    /// A sensor, a button or a reader, `device.offline`, or `operator.input`.
    pub to: String,
    pub value: String,
}

/// What counts as a task, for the success rate and the response time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Task {
    /// One begins at each tick at which this is true.
    pub begins: String,
    /// It ends as soon as this is true.
    pub ends: String,
    /// Whether it has then succeeded; always if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub succeeds: String,
    pub deadline: String,
    /// What each message adds to its time, since the simulator delivers them at once; nothing if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub per_message: String,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            days: 100,
            tick: "1min".to_owned(),
            world: Vec::new(),
            cases: Vec::new(),
            feeds: Vec::new(),
            task: Task::default(),
            quality: String::new(),
            load: String::new(),
        }
    }
}

impl Default for Task {
    fn default() -> Self {
        Self {
            begins: String::new(),
            ends: String::new(),
            succeeds: String::new(),
            deadline: "5min".to_owned(),
            per_message: String::new(),
        }
    }
}
