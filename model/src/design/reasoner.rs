//! Beliefs that reason, as they were drawn. Their texts are in the label language.

use serde::{Deserialize, Serialize};

use super::{Assigner, Graph, Locator, Recogniser, Shift, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reasoner {
    Network(Network),
    Planner(Planner),
    Tender(Tender),
    Graph(Graph),
    Recogniser(Recogniser),
    Assigner(Assigner),
    Shift(Shift),
    Locator(Locator),
}

/// A discrete Bayesian network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Network {
    pub variables: Vec<RandomVariable>,
    /// How many cases each row counts for, against those that are learned.
    pub experience: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RandomVariable {
    pub name: String,
    /// `bool`, a range such as `0..3`, or `low | high`.
    pub values: String,
    /// Its parents: each a variable's name, or `last` and a name for its value at the observation before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub given: Vec<String>,
    #[serde(default)]
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// A value of each parent, between commas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub given: String,
    /// One for each of the variable's values.
    pub chances: Vec<f64>,
}

/// Finds the cheapest sequence of moves that reaches the feasible aims within a budget of energy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Planner {
    pub facts: Vec<Fact>,
    pub moves: Vec<Move>,
    /// The most wanted first.
    pub aims: Vec<Aim>,
    /// Unlimited if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub budget: String,
}

/// Something that a planner's moves can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    pub name: String,
    /// As [`RandomVariable::values`].
    pub values: String,
    /// Its value when the agent deliberates.
    pub now: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub name: String,
    /// When it can be made; always if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: String,
    /// Assignments to facts, between semicolons.
    pub does: String,
    /// 1 if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cost: String,
    /// 0 if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub energy: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aim {
    pub name: String,
    /// Whether the user has this aim now; always if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wanted: String,
    pub condition: String,
}

/// Screens bidders by their record, and scores their bids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Tender {
    /// The name of the agent whose instances bid.
    pub bidders: String,
    #[serde(skip_serializing_if = "is_default")]
    pub criteria: Vec<Criterion>,
    #[serde(skip_serializing_if = "is_default")]
    pub screening: Screening,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub name: String,
    pub better: Better,
    /// 1 if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: String,
    /// The worst value that a bid may have; any if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Better {
    #[default]
    Higher,
    Lower,
}

/// How a bidder's capacity coefficient and cooperation level, both from 0 to 1, move and count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Screening {
    /// Where both start.
    pub start: f64,
    /// The least capacity of a bidder that is invited at all.
    pub able: f64,
    /// The least cooperation of a bidder that is always invited.
    pub trusted: f64,
    /// How many of the able bidders below that are invited too, in turn.
    pub outsiders: u32,
    pub reward: f64,
    pub penalty: f64,
    /// What a bidder's capacity loses when it makes no usable bid.
    pub doubt: f64,
    /// What the capacity of a bidder that is not able regains at each screening.
    pub recovery: f64,
}

impl Default for Network {
    fn default() -> Self {
        Self { variables: Vec::new(), experience: 10.0 }
    }
}

impl Default for Screening {
    fn default() -> Self {
        Self {
            start: 0.5,
            able: 0.3,
            trusted: 0.5,
            outsiders: 1,
            reward: 0.05,
            penalty: 0.2,
            doubt: 0.1,
            recovery: 0.01,
        }
    }
}

impl RandomVariable {
    /// The variable that an entry of `given` names, and whether it means its last value.
    pub fn parent(given: &str) -> (&str, bool) {
        let given = given.trim();
        given.strip_prefix("last ").map_or((given, false), |name| (name.trim_start(), true))
    }
}

impl Row {
    /// Its parents' values, with the spacing of [`Self::keys`].
    pub fn key(&self) -> String {
        self.given.split(',').map(str::trim).collect::<Vec<_>>().join(", ")
    }

    /// Those of all the rows of a variable whose parents have these values, with the last changing fastest.
    pub fn keys(parents: &[Vec<String>]) -> Vec<String> {
        parents.iter().fold(vec![String::new()], |heads, values| {
            let join = |head: &str, value| {
                if head.is_empty() { String::clone(value) } else { format!("{head}, {value}") }
            };
            heads.iter().flat_map(|head| values.iter().map(move |value| join(head, value))).collect()
        })
    }
}

impl Reasoner {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Network(_) => "Bayesian network",
            Self::Planner(_) => "planner",
            Self::Tender(_) => "tender",
            Self::Graph(_) => "knowledge graph",
            Self::Recogniser(_) => "situation recogniser",
            Self::Assigner(_) => "task assigner",
            Self::Shift(_) => "shift planner",
            Self::Locator(_) => "locator",
        }
    }
}
