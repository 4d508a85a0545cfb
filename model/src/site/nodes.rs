//! A site that is split over several nodes.

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{BadBroker, Broker, Host, Location, PageSettings, Site, SiteProblem};
use crate::design::is_default;
use crate::program::{NodeId, Program};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub name: String,
    /// Each is one instance, as in `Door[2]`, or all of an agent's.
    pub agents: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<Host>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub coordinator: Option<PathBuf>,
    /// For what its own agents ask, tell and assign.
    #[serde(default, skip_serializing_if = "is_default")]
    pub page: Option<PageSettings>,
}

impl Node {
    pub const MOST: usize = 100;
    pub const LONGEST_NAME: usize = 32;

    /// A name is part of a path, of a topic and of a command line.
    pub fn is_name(name: &str) -> bool {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain && (1..=Self::LONGEST_NAME).contains(&name.len()) && !name.starts_with('-')
    }

    pub fn holds(&self, instance: &str) -> bool {
        self.agents.iter().any(|name| Self::stands_for(name, instance))
    }

    pub fn stands_for(name: &str, instance: &str) -> bool {
        [instance, instance.split('[').next().unwrap_or(instance)].contains(&name.trim())
    }
}

/// What one node takes for itself. Each node tries only its own share of a deployment, so none would notice
/// in time that another wants the same.
struct Tenant {
    name: String,
    host: Option<Host>,
    page: Option<SocketAddr>,
    devices: Vec<(String, Location)>,
}

impl Tenant {
    fn of(whole: &Site, share: &Program) -> Result<Self, Vec<SiteProblem>> {
        let site = whole.for_share(share);
        let roles = share.roles.iter().map(|role| role.name.clone()).filter(|role| !site.emulates(role));
        let devices = roles.zip(site.locations(share)?).collect();
        let name = share.node_name().unwrap_or_default().to_owned();
        Ok(Self { name, host: site.host, page: site.page.map(|page| page.listen), devices })
    }

    fn clash(&self, other: &Self) -> Option<SiteProblem> {
        let shared = |port: String| {
            let problem = SiteProblem::SharedPort(self.name.clone(), other.name.clone(), port);
            (self.host == other.host).then_some(problem)
        };
        let overlap = |(own, theirs): &(SocketAddr, SocketAddr)| {
            own == theirs
                || own.port() == theirs.port() && [own, theirs].iter().any(|it| it.ip().is_unspecified())
        };
        let page = self.page.zip(other.page).filter(overlap);
        let mut pairs = self.devices.iter().flat_map(|own| other.devices.iter().map(move |it| (own, it)));
        let device = pairs.find_map(|((role, own), (rival, theirs))| match own.port() {
            Some(port) if theirs.port() == Some(port) => shared(format!("the port {}", port.display())),
            None if own.clashes_with(theirs) => Some(SiteProblem::SharedDevice(role.clone(), rival.clone())),
            _ => None,
        });
        device.or_else(|| shared(format!("a page on port {}", page?.0.port())))
    }
}

impl Site {
    pub fn broker_problem(&self) -> Option<SiteProblem> {
        self.broker.as_ref().map_or(Err(BadBroker::Missing), Broker::check).err().map(SiteProblem::Broker)
    }

    fn places_as(&self, program: &Program) -> bool {
        let is_here = |placed: &Node| {
            let node = self.nodes.iter().find(|node| node.name == placed.name);
            node.is_some_and(|node| placed.agents.iter().all(|instance| node.holds(instance)))
        };
        self.nodes.is_empty() == program.placement.is_none() && program.nodes().iter().all(is_here)
    }

    /// Of a split program, those of each node's share.
    pub fn role_problems(&self, program: &Program) -> Option<Vec<SiteProblem>> {
        if !self.places_as(program) {
            return Some(vec![SiteProblem::OtherPlacement]);
        }
        let Some(placement) = program.placement.as_ref().filter(|it| it.share.is_none()) else {
            return self.locations(program).err();
        };
        let shares = (0..placement.nodes.len()).filter_map(|node| program.share(NodeId::from(node)));
        let (mut problems, mut tenants) = (Vec::new(), Vec::<Tenant>::new());
        for share in shares {
            match Tenant::of(self, &share) {
                Ok(tenant) => {
                    problems.extend(tenants.iter().filter_map(|earlier| earlier.clash(&tenant)));
                    tenants.push(tenant);
                }
                Err(own) => problems.extend(own),
            }
        }
        for (field, is_given) in [
            ("coordinator", self.coordinator.is_some()),
            ("host", self.host.is_some()),
            ("page", self.page.is_some()),
        ] {
            problems.extend(is_given.then_some(SiteProblem::ForEachNode(field)));
        }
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
        (site.host, site.coordinator) = (node.host.clone(), node.coordinator.clone());
        site.page.clone_from(&node.page);
        site.roles.retain(|binding| share.roles.iter().any(|role| role.name == binding.name));
        let used: Vec<PathBuf> = site.ports_in_use().map(|(_, port)| port.to_owned()).collect();
        site.ports.retain(|settings| used.contains(&settings.path));
        site
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::Design;
    use crate::{compile_for, ron_file};

    #[test]
    fn two_nodes_share_no_device_and_on_one_machine_no_port() {
        let design = r#"Design(version: 1, agents: [(name: "Room", instances: 2, initial: "On", states: [(name: "On")],
            devices: [(name: "light", kind: Light)])])"#;
        let design = Design::parse(design).unwrap().0;
        let stick = [1, 2].map(|it| format!(r#"Zigbee(address: "00:00:00:00:00:00:00:0{it}")"#));
        let bridged = |name| format!(r#"Zigbee2Mqtt(name: "{name}")"#);
        let (near, far) = (r#"coordinator: "/dev/a""#, r#"coordinator: "/dev/a", host: "far""#);
        for (nodes, devices, said) in [
            ([near, far], stick.clone(), None),
            ([near, near], stick, Some("cannot both have the port /dev/a")),
            ([near, near], ["a", "b"].map(bridged), None),
            ([near, far], ["a", "a"].map(bridged), Some("`light[1]` and `light[2]` are bound to the same")),
            (["page: ()", r#"page: (), host: "far""#], ["a", "b"].map(bridged), None),
            (["page: ()", "page: ()"], ["a", "b"].map(bridged), Some("a page on port 8470")),
        ] {
            let ([one, two], [first, second]) = (nodes, devices);
            let site: Site = ron_file::parse(&format!(
                r#"Site(version: 1, broker: (host: "broker.example"),
                    nodes: [(name: "a", agents: ["Room[1]"], {one}), (name: "b", agents: ["Room[2]"], {two})],
                    roles: [(name: "light[1]", device: {first}), (name: "light[2]", device: {second})])"#
            ))
            .unwrap();
            let found = site.role_problems(&compile_for(&design, &site.nodes).unwrap()).unwrap_or_default();
            assert_eq!(found.len(), said.iter().len(), "{found:?}");
            assert!(found.iter().zip(said).all(|(it, words)| it.to_string().contains(words)), "{found:?}");
        }
    }
}
