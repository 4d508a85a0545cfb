//! A site that is split over several nodes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{BadBroker, Broker, Site, SiteProblem};
use crate::design::is_default;
use crate::program::{NodeId, Program};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub name: String,
    /// Each is one instance, as in `Door[2]`, or all of an agent's.
    pub agents: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub coordinator: Option<PathBuf>,
}

impl Node {
    pub const MOST: usize = 100;
    pub const LONGEST_NAME: usize = 32;

    /// A name is part of a path, of a topic and of a command line.
    pub fn is_name(name: &str) -> bool {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain && (1..=Self::LONGEST_NAME).contains(&name.len()) && !name.starts_with('-')
    }

    pub fn holds(&self, agent: &str, instance: &str) -> bool {
        self.agents.iter().any(|name| [agent, instance].contains(&name.trim()))
    }
}

impl Site {
    pub fn broker_problem(&self) -> Option<SiteProblem> {
        self.broker.as_ref().map_or(Err(BadBroker::Missing), Broker::check).err().map(SiteProblem::Broker)
    }

    /// Of a split program, those of each node's share.
    pub fn role_problems(&self, program: &Program) -> Option<Vec<SiteProblem>> {
        let Some(placement) = program.placement.as_ref().filter(|it| it.share.is_none()) else {
            return self.locations(program).err();
        };
        let shares = (0..placement.nodes.len()).filter_map(|node| program.share(NodeId::from(node)));
        let mut problems: Vec<_> =
            shares.filter_map(|it| self.for_share(&it).locations(&it).err()).flatten().collect();
        problems.extend(self.coordinator.as_ref().map(|_| SiteProblem::SharedCoordinator));
        problems.dedup();
        Some(problems).filter(|problems| !problems.is_empty())
    }

    /// What the node that runs this share of a program needs of the site. Another node's devices may
    /// have the same ports as its own.
    pub fn for_share(&self, share: &Program) -> Self {
        let mut site = self.clone();
        let Some(node) = self.nodes.iter().find(|node| Some(&node.name[..]) == share.node_name()) else {
            return site;
        };
        site.coordinator.clone_from(&node.coordinator);
        site.roles.retain(|binding| share.roles.iter().any(|role| role.name == binding.name));
        let used: Vec<PathBuf> = site.ports_in_use().map(|(_, port)| port.to_owned()).collect();
        site.ports.retain(|settings| used.contains(&settings.path));
        site
    }
}
