//! What is handed to a node: a program, what was proved about it, and where it is to run.

use std::sync::Arc;

use netwright_model::{
    program::{Check, Digest, Program, Role, Severity, reasoner::Method},
    site::{Site, SiteProblem},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    pub program: Arc<Program>,
    /// The digest of the program that the verdicts are about.
    pub digest: Digest,
    pub verdicts: Vec<CheckVerdict>,
    pub site: Site,
    /// Whether emulators fill all the roles, whatever the site says.
    pub emulated: bool,
    /// The designer's word that it may start although a new device does not answer.
    pub allow_silent: bool,
    /// The text of the design's file, on which the node's record is replayed.
    pub drawing: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckVerdict {
    pub id: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    /// Only a check whose violation is a warning gets this far.
    Violated,
    /// The designer chose to deploy although this limit was reached.
    Unknown {
        limit: String,
    },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadBundle {
    #[error("the program is not the one that was verified: its digest differs")]
    Digest,
    #[error("the check `{0}` has no verdict that allows deployment")]
    Unverified(String),
    #[error("`{0}` is a knowledge graph, and this node was built without them")]
    NeedsGraphs(String),
    #[error("the site does not fit the design:{}", bullets(.0))]
    Site(Vec<SiteProblem>),
}

/// One indented line for each item.
pub fn bullets(items: &[impl std::fmt::Display]) -> String {
    items.iter().map(|item| format!("\n  - {item}")).collect()
}

/// Every way in which a site fails to supply a program. Emulators need only its lists, tables and schedules.
pub fn site_problems(site: &Site, program: &Program, emulated: bool) -> Vec<SiteProblem> {
    let roles = if emulated { None } else { site.locations(program).err() };
    roles
        .into_iter()
        .chain(site.lists_for(program).err())
        .chain(site.tables_for(program).err())
        .chain(site.calendar_for(program).err())
        .flatten()
        .collect()
}

impl Bundle {
    pub fn emulates(&self, role: &Role) -> bool {
        self.emulated || self.site.emulates(&role.name)
    }

    pub fn emulated_roles(&self) -> Vec<&Role> {
        self.program.roles.iter().filter(|role| self.emulates(role)).collect()
    }

    pub fn is_all_real(&self) -> bool {
        !self.emulated && self.emulated_roles().is_empty()
    }

    pub fn check(&self) -> Result<(), BadBundle> {
        if self.program.digest() != self.digest {
            return Err(BadBundle::Digest);
        }
        let graph = self.program.knowledge().find(|(_, it)| matches!(it.method, Method::Graph(_)));
        if let Some((_, graph)) = graph.filter(|_| !cfg!(feature = "graph")) {
            return Err(BadBundle::NeedsGraphs(self.program.title_of(graph)));
        }
        let has_verdict = |check: &Check| {
            let allows = |verdict: &Verdict| {
                *verdict != Verdict::Violated || check.kind.severity() == Severity::Warning
            };
            self.verdicts.iter().any(|it| it.id == check.id && allows(&it.verdict))
        };
        if let Some(check) = self.program.checks.iter().find(|check| !has_verdict(check)) {
            return Err(BadBundle::Unverified(check.id.clone()));
        }
        let problems = site_problems(&self.site, &self.program, self.emulated);
        if problems.is_empty() { Ok(()) } else { Err(BadBundle::Site(problems)) }
    }
}
