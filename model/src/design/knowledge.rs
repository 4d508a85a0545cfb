//! Knowledge graphs and situation recognisers, as they were drawn. Their triples, queries and rules are
//! no part of a program's digest, so they can change while it runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{PartKind, is_default};

/// An RDF graph that is private to each instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Graph {
    /// What every instance knows. Its prefixes serve all the other texts too.
    pub turtle: String,
    /// What each knows besides, in the order of the instances.
    #[serde(skip_serializing_if = "is_default")]
    pub own: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub observations: Vec<Observation>,
    #[serde(skip_serializing_if = "is_default")]
    pub queries: Vec<Query>,
    /// How long an observation stays once a newer one has replaced it.
    pub keep: String,
}

/// A kind of SOSA observation, which a call of its name adds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub name: String,
    /// Its `rdf:type` beside `sosa:Observation`, if any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub class: String,
    /// Its `sosa:observedProperty`, if any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub property: String,
    /// The types of its feature of interest and of its result.
    pub of: String,
    pub result: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub name: String,
    /// Variables of the query with their types, as in `card: tag`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes: String,
    /// The type of a `SELECT`'s answer. Empty for an `ASK`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gives: String,
    pub sparql: String,
}

/// Correlates events, and recognises situations in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Recogniser {
    /// The names of those that the agent tells it of.
    pub events: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub relations: Vec<Relation>,
    #[serde(skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    pub situations: Vec<Situation>,
    /// How long it waits for events that are told late; not at all if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub lateness: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relation {
    pub name: String,
    /// Each group, such as a zone, with the keys that are in it.
    pub groups: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// That of the synthetic event that it makes, too.
    pub name: String,
    pub pattern: Pattern,
    pub steps: Vec<RuleStep>,
    pub within: String,
    /// Situations that must hold for the same key, and ones that must not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub during: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unless: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    /// Each step later than the one before.
    #[default]
    Sequence,
    /// Every step, in any order.
    All,
    /// Its one step, so many times.
    Count(u32),
    /// The first of its two steps, and then not the second.
    Absence,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleStep {
    /// An event, a rule, or a situation for its beginning.
    pub event: String,
    /// A relation, whose groups then stand for the event's key, or [`Relation::ANYWHERE`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: String,
    /// A condition on the event's `value`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Situation {
    pub name: String,
    /// The events and rules that begin it for their key, and those that end it.
    pub starts: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ends: Vec<String>,
    /// It also ends so long after it was last started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lasts: String,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            turtle: String::new(),
            own: Vec::new(),
            observations: Vec::new(),
            queries: Vec::new(),
            keep: "1d".to_owned(),
        }
    }
}

impl Recogniser {
    /// Carries a part's new name into the rules and the situations.
    pub(super) fn follow(&mut self, kind: PartKind, old: &str, new: &str) {
        let mut references = Vec::new();
        for Rule { steps, during, unless, .. } in &mut self.rules {
            let is_join = kind == PartKind::Relation;
            references.extend(steps.iter_mut().map(|it| if is_join { &mut it.by } else { &mut it.event }));
            references.extend(during.iter_mut().chain(unless).filter(|_| kind == PartKind::Situation));
        }
        let causes = self.situations.iter_mut().flat_map(|it| it.starts.iter_mut().chain(&mut it.ends));
        references.extend(causes.filter(|_| kind != PartKind::Relation));
        references.into_iter().filter(|it| *it == old).for_each(|it| new.clone_into(it));
    }

    /// An instance is a key by its name, so a relation would lose it when its agent is renamed.
    /// `is_text` if a label has the old name in quotes, which the bare name then stands for.
    pub(super) fn rename_instances(&mut self, old: &str, new: &str, is_text: bool) {
        for key in self.relations.iter_mut().flat_map(|it| it.groups.values_mut().flatten()) {
            if key.strip_prefix(old).is_some_and(|rest| rest.starts_with('[') || rest.is_empty() && !is_text)
            {
                key.replace_range(..old.len(), new);
            }
        }
    }
}

impl Relation {
    /// The relation that has one group, of this name, with every key in it.
    pub const ANYWHERE: &str = "anywhere";
}
