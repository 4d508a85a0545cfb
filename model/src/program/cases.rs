//! The reasoners that work on the site's tables, for the engine.

use serde::{Deserialize, Serialize};

use crate::design::{CaseMemory, Feature};
use crate::id::TableId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assigner {
    pub tasks: TableId,
    pub workers: TableId,
    pub features: Vec<Feature>,
    pub memory: CaseMemory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub tasks: TableId,
    pub users: Option<TableId>,
    pub resources: Option<TableId>,
    pub pace: f64,
    pub effort: u32,
    pub retention: f64,
    pub memory: CaseMemory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locator {
    pub places: TableId,
    /// Each with its table's name.
    pub people: Vec<(String, TableId)>,
}

/// The columns that these reasoners read.
pub mod column {
    pub const TYPE: &str = "type";
    pub const DESCRIPTION: &str = "description";
    pub const PRIORITY: &str = "priority";
    pub const USER: &str = "user";
    pub const MIN_TIME: &str = "min_time";
    pub const MAX_TIME: &str = "max_time";
    pub const RESOURCES: &str = "resources";
    pub const EARLIEST: &str = "earliest";
    pub const LATEST: &str = "latest";
    pub const WORKER: &str = "worker";

    pub const NAME: &str = "name";
    pub const MINUTES: &str = "minutes";
    pub const ON_DUTY: &str = "on_duty";
    pub const UNITS: &str = "units";
    pub const POSITION: &str = "position";
    pub const BAND: &str = "band";
}

/// The fields that labels can read.
pub mod field {
    pub const DUE: &str = "due";
    pub const OF: &str = "of";
    pub const LEFT: &str = "left";
    pub const URGENT: &str = "urgent";

    pub const NEXT: &str = "next";
    pub const TASKS: &str = "tasks";
    pub const AGENDA: &str = "agenda";
    pub const BOOKINGS: &str = "bookings";
    pub const OVERDUE: &str = "overdue";

    pub const AT: &str = "at";
    pub const NEAREST: &str = "nearest";
}
