//! Knowledge graphs and situation recognisers, for the engine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::design::Pattern;
use crate::expr::Expr;
use crate::value::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub prefixes: BTreeMap<String, String>,
    /// All instances' Turtle, and then this one's.
    pub documents: Vec<String>,
    pub observations: Vec<Observation>,
    pub queries: Vec<Query>,
    pub keep: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub name: String,
    pub class: Option<String>,
    pub property: Option<String>,
    pub of: Sort,
    pub result: Sort,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub name: String,
    pub takes: Vec<(String, Sort)>,
    pub gives: Answer,
    pub sparql: String,
}

/// How a value and an RDF term stand for each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sort {
    Bool,
    Number,
    Text,
    Tag,
    Iri,
    /// An enumeration's members or an agent's instances, as strings.
    Among(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// Whether there is any solution.
    Truth,
    First(Row),
    All(Row),
}

/// What is taken from one solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Row {
    Single(String, Sort),
    Record(Vec<(String, Sort)>),
}

/// A kind of event is a position in `names`: those that are told, then each rule's, then each
/// situation's beginning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recogniser {
    pub names: Vec<String>,
    pub relations: Vec<BTreeMap<String, Vec<String>>>,
    /// Each after all that can lead to its steps.
    pub rules: Vec<Rule>,
    pub situations: Vec<Situation>,
    pub lateness: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub makes: usize,
    pub pattern: Pattern,
    pub steps: Vec<Step>,
    pub within: u64,
    /// Positions among the situations, each with whether it must hold.
    pub context: Vec<(usize, bool)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub kind: usize,
    pub join: Join,
    /// Whatever it reads is the event's value.
    pub with: Expr<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Join {
    Key,
    Relation(usize),
    Anywhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Situation {
    pub begins: usize,
    pub starts: Vec<usize>,
    pub ends: Vec<usize>,
    pub lasts: Option<u64>,
}

impl Graph {
    pub const MOST_TRIPLES: usize = 100_000;
    /// Every query may use this variable, for the time on the observations' clock.
    pub const NOW: &str = "now";
}

impl Recogniser {
    pub const MOST_NAMES: usize = 1000;
    pub const MOST_STEPS: usize = 16;
    pub const MOST_COUNT: u32 = 1000;
}

impl Pattern {
    pub fn allows(self, steps: usize) -> bool {
        match self {
            Self::Sequence | Self::All => (1..=Recogniser::MOST_STEPS).contains(&steps),
            Self::Count(count) => steps == 1 && (1..=Recogniser::MOST_COUNT).contains(&count),
            Self::Absence => steps == 2,
        }
    }
}
