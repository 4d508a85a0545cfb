//! What is handed to a node: a program, what was proved about it, and where it is to run.

use std::{collections::BTreeSet, sync::Arc};

use netwright_model::{
    program::{Check, Digest, NodeId, Program, Role, Severity, reasoner::Method},
    site::{PageSettings, Records, Site, SiteProblem},
    tag::TagId,
    words::bullets,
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
    /// Present if `program` and `site` are one node's share of a split site's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<Joint>,
}

/// What the nodes of a split site have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The one that was verified.
    pub program: Arc<Program>,
    pub site: Site,
    /// Messages are numbered within a run, so all nodes begin one together.
    pub run: JointId,
    /// If that is not `run`, the node must carry on with it.
    pub deployment: JointId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JointId(u64);

impl JointId {
    pub fn random() -> Self {
        Self(fastrand::u64(..))
    }
}

impl std::fmt::Display for JointId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl From<JointId> for String {
    fn from(id: JointId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for JointId {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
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

/// Every way in which a site fails to supply a program. Emulators need none of its devices.
pub fn site_problems(site: &Site, program: &Program, emulated: bool) -> Vec<SiteProblem> {
    let roles = if emulated { None } else { site.role_problems(program) };
    roles
        .into_iter()
        .chain(
            program
                .placement
                .as_ref()
                .filter(|_| !emulated)
                .and_then(|_| site.broker_problem())
                .map(|it| vec![it]),
        )
        .chain(site.lists_for(program).err())
        .chain(site.tables_for(program).err())
        .chain(site.calendar_for(program).err())
        .flatten()
        .chain(site.people_problems().into_iter().map(SiteProblem::People))
        .collect()
}

impl Bundle {
    /// The program that the digest and the verdicts are about.
    pub fn verified(&self) -> &Arc<Program> {
        self.joint.as_ref().map_or(&self.program, |joint| &joint.program)
    }

    pub fn whole_site(&self) -> &Site {
        self.joint.as_ref().map_or(&self.site, |joint| &joint.site)
    }

    /// A change that needs no deployment is made to both, since a rollback begins with the whole site.
    pub fn sites_mut(&mut self) -> impl Iterator<Item = &mut Site> {
        std::iter::once(&mut self.site).chain(self.joint.as_mut().map(|joint| &mut joint.site))
    }

    pub fn set_records(&mut self, records: &Records) {
        self.sites_mut().for_each(|site| site.set_records(records.clone()));
    }

    /// Says whether that has changed anything.
    pub fn revoke(&mut self, ids: &BTreeSet<TagId>) -> bool {
        self.sites_mut().fold(false, |has_changed, site| site.revoke(ids) | has_changed)
    }

    /// The one node that emulates a whole split site serves the first of its pages.
    pub fn page(&self) -> Option<&PageSettings> {
        let mut nodes = self.site.nodes.iter().filter(|_| self.emulated);
        self.site.page.as_ref().or_else(|| nodes.find_map(|node| node.page.as_ref()))
    }

    /// What [`Self::share`] was called on.
    pub fn into_whole(self) -> Self {
        let Some(Joint { program, site, .. }) = self.joint else { return self };
        Self { program, site, joint: None, ..self }
    }

    /// With emulators for everything, one node runs all of a split program.
    pub fn needs_several_nodes(&self) -> bool {
        !self.emulated && self.program.placement.as_ref().is_some_and(|placement| placement.share.is_none())
    }

    pub fn share(&self, node: NodeId, run: JointId, deployment: JointId) -> Option<Self> {
        let program = Arc::new(self.program.share(node)?);
        let joint = Joint { program: Arc::clone(&self.program), site: self.site.clone(), run, deployment };
        Some(Self { site: self.site.for_share(&program), program, joint: Some(joint), ..self.clone() })
    }

    pub fn joint_run(&self) -> Option<JointId> {
        self.joint.as_ref().map(|joint| joint.run)
    }

    pub fn emulates(&self, role: &Role) -> bool {
        self.emulated || self.whole_site().emulates(&role.name)
    }

    pub fn emulated_roles(&self) -> Vec<&Role> {
        self.program.roles.iter().filter(|role| self.emulates(role)).collect()
    }

    pub fn is_all_real(&self) -> bool {
        !self.emulated && self.emulated_roles().is_empty()
    }

    pub fn check(&self) -> Result<(), BadBundle> {
        let fits = match self.program.placement.as_ref().and_then(|placement| placement.share) {
            Some(node) => self.verified().share(node).is_some_and(|share| share == *self.program),
            None => self.joint.is_none() && !self.needs_several_nodes(),
        };
        if !fits || self.verified().digest() != self.digest {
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
