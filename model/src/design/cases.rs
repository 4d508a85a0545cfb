//! The site's tables of records, and the reasoners that work on them, as they were drawn.

use serde::{Deserialize, Serialize};

use super::is_default;

/// Records that the site supplies. The first column is their key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule: CellRule,
    /// What a spreadsheet may call it instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: String,
    /// What may follow a number, such as `min`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellRule {
    #[default]
    Optional,
    Required,
    /// It may be empty, but no two rows have the same value.
    Unique,
}

/// Gives tasks to workers, by how like tasks went before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Assigner {
    /// These two name tables.
    pub tasks: String,
    pub workers: String,
    pub features: Vec<Feature>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory: CaseMemory,
}

/// A column by which two tasks are compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Feature {
    pub column: String,
    pub weight: f64,
    /// The difference at which two numbers have nothing in common. With 0 they are equal or not.
    #[serde(skip_serializing_if = "is_default")]
    pub span: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CaseMemory {
    /// A case is retrieved if its similarity is at least 1 minus this.
    pub tolerance: f64,
    /// The most cases that are retrieved.
    pub neighbours: u32,
    /// Past so many cases, the oldest are forgotten.
    pub keeps: u32,
}

/// Orders one worker's tasks, starting from the plans of like shifts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Shift {
    /// These three name tables. Only the first is needed.
    pub tasks: String,
    #[serde(skip_serializing_if = "is_default")]
    pub users: String,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: String,
    /// How far a worker walks in a minute, in the units of the users' positions.
    pub pace: f64,
    /// How many orders are tried for one plan.
    pub effort: u32,
    /// A shift is retained if at least this share of its plan was carried out.
    pub retention: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub memory: CaseMemory,
}

/// Knows where each wearer of a tag was last seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Locator {
    /// These name tables.
    pub places: String,
    pub people: Vec<String>,
}

impl Default for Feature {
    fn default() -> Self {
        Self { column: String::new(), weight: 1.0, span: 0.0 }
    }
}

impl CaseMemory {
    pub const MOST_CASES: u32 = 100_000;
    pub const MOST_NEIGHBOURS: u32 = 100;
}

impl Default for CaseMemory {
    fn default() -> Self {
        Self { tolerance: 0.2, neighbours: 20, keeps: 10_000 }
    }
}

impl Assigner {
    pub const MOST_FEATURES: usize = 16;
}

impl Shift {
    pub const MOST_EFFORT: u32 = 20_000;
    pub const MOST_TASKS: usize = 100;
}

impl Default for Shift {
    fn default() -> Self {
        let (tasks, users, resources, memory) = Default::default();
        Self { tasks, users, resources, pace: 50.0, effort: 5000, retention: 0.9, memory }
    }
}

impl super::Reasoner {
    /// The fields that name tables.
    pub(super) fn tables_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Assigner(it) => vec![&mut it.tasks, &mut it.workers],
            Self::Shift(it) => vec![&mut it.tasks, &mut it.users, &mut it.resources],
            Self::Locator(it) => it.people.iter_mut().chain([&mut it.places]).collect(),
            _ => Vec::new(),
        }
    }
}
