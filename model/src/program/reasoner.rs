//! What the engine needs in order to reason with a belief.
//!
//! Such a belief is a record: labels read its fields, and [`Call`]s replace it. What it must
//! remember beside those fields is under the key `Missing`, which no label can name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::cases::{Assigner, Locator, Shift};
use super::knowledge::{Graph, Recogniser};
use super::{Digest, TimerId};
use crate::design::{Better, Screening};
use crate::expr::Expr;
use crate::id::InstanceId;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reasoner {
    pub instance: InstanceId,
    /// The belief's.
    pub name: String,
    pub method: Method,
    /// For one that holds more than a value: the engine sets it for whenever the belief may change without a call.
    pub timer: Option<TimerId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Method {
    Network(Network),
    Planner(Planner),
    Tender(Tender),
    Graph(Graph),
    Recogniser(Recogniser),
    Assigner(Assigner),
    Shift(Shift),
    Locator(Locator),
}

/// Each says what its arguments are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    /// Both take a value for each variable, which is missing for one that was not seen.
    Observe,
    Learn,
    /// What the planner's expressions read beside its facts.
    Deliberate,
    Advance,
    /// The kind of task, if there are kinds.
    Screen,
    /// The list of those who are invited.
    Open,
    /// The bidder, and a number for each criterion.
    Bid,
    /// The bidder.
    Refuse,
    /// The weight and the limit of each criterion.
    Award,
    /// These three take the bidder.
    Succeeded,
    SucceededAlone,
    Failed,
    /// A list of bidders.
    Doubt,
    /// Of the observation or event at this position: what was observed and the result, or else the
    /// key, the value and the age in seconds.
    Tell(usize),
    /// The reasoner's timer has run out.
    Review,
    Begin,
    Assign,
    /// A task, and its new worker or else the task that is to come after it.
    Revise,
    /// A worker, and a list of tasks.
    HandBack,
    /// A task, its worker, and whether it went well.
    Retain,
    /// A list of tasks, the shift's minutes, and a table of the others' bookings.
    Plan,
    /// Whether the next task went well.
    Finish,
    /// Its minutes.
    Incident,
    Close,
    Resume,
    /// Nothing for an assigner, and a list of tasks for a shift planner.
    Insist,
    /// A tag and a place.
    Seen,
    /// A table of people, and a place.
    Find,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub variables: Vec<RandomVariable>,
    pub experience: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RandomVariable {
    pub name: String,
    pub values: Vec<Value>,
    /// A node is a variable's position, or that plus the number of variables for its last value.
    pub parents: Vec<usize>,
    /// Row by row, with the last parent's value changing fastest.
    pub chances: Vec<f64>,
}

/// In its expressions, the facts come first and the call's arguments after them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planner {
    pub facts: Vec<Fact>,
    pub moves: Vec<Move>,
    pub aims: Vec<Aim>,
    pub budget: Option<Expr<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub name: String,
    pub values: Vec<Value>,
    pub now: Expr<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub name: Value,
    pub needs: Expr<usize>,
    /// Facts with their new values, set one after another.
    pub does: Vec<(usize, Expr<usize>)>,
    pub cost: Expr<usize>,
    pub energy: Expr<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub name: Value,
    pub wanted: Expr<usize>,
    pub condition: Expr<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tender {
    pub bidders: Vec<Value>,
    pub criteria: Vec<Criterion>,
    pub screening: Screening,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    pub name: String,
    pub better: Better,
    pub has_limit: bool,
}

/// The fields that labels can read.
pub mod field {
    pub const WHY: &str = "why";
    pub const CHANCE: &str = "chance";

    pub const KEYS: &str = "keys";

    pub const NEXT: &str = "next";
    pub const MOVES: &str = "moves";
    pub const AIMS: &str = "aims";
    pub const DROPPED: &str = "dropped";
    pub const COST: &str = "cost";
    pub const ENERGY: &str = "energy";

    pub const INVITED: &str = "invited";
    pub const COMPLETE: &str = "complete";
    pub const WINNER: &str = "winner";
    pub const REJECTED: &str = "rejected";
    pub const DECLINED: &str = "declined";
    pub const SCORE: &str = "score";
    pub const CAPACITY: &str = "capacity";
    pub const COOPERATION: &str = "cooperation";
}

impl Method {
    /// Whether it holds more than its belief's value, and may change without a call.
    pub fn needs_timer(&self) -> bool {
        !matches!(self, Self::Network(_) | Self::Planner(_) | Self::Tender(_))
    }

    /// What was learned is kept for as long as this stays the same.
    pub(crate) fn shape(&self) -> Digest {
        match self {
            Self::Network(network) => Digest::of(
                &network.variables.iter().map(|it| (&it.name, &it.values, &it.parents)).collect::<Vec<_>>(),
            ),
            // What these remember goes by name.
            Self::Graph(_) => Digest::of(&"graph"),
            Self::Recogniser(_) => Digest::of(&"recogniser"),
            Self::Shift(_) => Digest::of(&"shift"),
            Self::Locator(_) => Digest::of(&"locator"),
            Self::Assigner(it) => Digest::of(&it.features.iter().map(|it| &it.column).collect::<Vec<_>>()),
            Self::Planner(planner) => Digest::of(planner),
            Self::Tender(tender) => {
                Digest::of(&tender.criteria.iter().map(|it| &it.name).collect::<Vec<_>>())
            }
        }
    }
}

impl Planner {
    /// The next move when none is left.
    pub const NONE: &str = "none";
    /// The most combinations of the facts' values, times the moves.
    pub const MOST_WORK: usize = 50_000;
    pub const MOST_AIMS: usize = 32;

    /// `None` past [`Self::MOST_WORK`].
    pub fn situations(&self) -> Option<usize> {
        let count = self.facts.iter().try_fold(1usize, |count, fact| count.checked_mul(fact.values.len()))?;
        (count.checked_mul(self.moves.len().max(1))? <= Self::MOST_WORK).then_some(count)
    }
}

impl Network {
    pub const MOST_VARIABLES: usize = 100;
    /// The most entries in all of its cliques.
    pub const MOST_ENTRIES: usize = 50_000;

    /// How many values a node has.
    pub fn size(&self, node: usize) -> usize {
        self.variables[node % self.variables.len()].values.len()
    }

    /// The variables whose last value matters.
    pub fn remembered(&self) -> Vec<usize> {
        let count = self.variables.len();
        let is_parent = |node: usize| self.variables.iter().any(|it| it.parents.contains(&node));
        (0..count).filter(|variable| is_parent(variable + count)).collect()
    }

    /// The nodes of each factor of the joint distribution: each variable after its parents, then the
    /// remembered variables as they were, and then as they are.
    pub fn factors(&self) -> Vec<Vec<usize>> {
        let (count, remembered) = (self.variables.len(), self.remembered());
        let families = self.variables.iter().enumerate().map(|(own, it)| [&it.parents[..], &[own]].concat());
        families.chain([remembered.iter().map(|variable| variable + count).collect(), remembered]).collect()
    }

    /// Sums out one node after another, always the one with the fewest entries in its clique. Each
    /// clique starts with the node that it sums out. `None` past [`Self::MOST_ENTRIES`].
    pub fn cliques(&self) -> Option<Vec<Vec<usize>>> {
        let mut near = BTreeMap::<usize, BTreeSet<usize>>::new();
        for factor in self.factors() {
            factor.iter().for_each(|&node| near.entry(node).or_default().extend(&factor));
        }
        let (mut cliques, mut total) = (Vec::new(), 0usize);
        let entries = |nodes: &BTreeSet<usize>| {
            nodes.iter().fold(1usize, |entries, &node| entries.saturating_mul(self.size(node)))
        };
        while let Some((size, node)) = near.iter().map(|(&node, nodes)| (entries(nodes), node)).min() {
            total = Some(total.saturating_add(size)).filter(|&total| total <= Self::MOST_ENTRIES)?;
            let mut others = near.remove(&node)?;
            others.remove(&node);
            for other in &others {
                let theirs = near.get_mut(other)?;
                theirs.remove(&node);
                theirs.extend(&others);
            }
            cliques.push([node].into_iter().chain(others).collect());
        }
        Some(cliques)
    }
}
