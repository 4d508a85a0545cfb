//! A real broker, and a process for each node of a split site.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use netwright_model::site::{Node, Site};
use netwright_runtime::control::{Client, Status};

use crate::mosquitto::Mosquitto;
use crate::wiring::{Process, Wiring, poll};

pub struct Campus {
    pub nodes: BTreeMap<String, Process>,
    pub mosquitto: Mosquitto,
    pub site: Site,
    program: PathBuf,
}

impl Campus {
    /// `program` is the node's.
    pub fn start(wiring: &Wiring, program: &Path, mut site: Site) -> Self {
        let mosquitto = Mosquitto::start();
        site.broker = Some(mosquitto.broker.clone());
        let mut campus = Self { nodes: BTreeMap::new(), mosquitto, site, program: program.to_owned() };
        campus.revive(wiring);
        campus
    }

    /// Starts the broker and each node, unless it runs.
    pub fn revive(&mut self, wiring: &Wiring) {
        self.mosquitto.revive();
        self.nodes.retain(|_, node| node.0.try_wait().unwrap().is_none());
        for Node { name, .. } in &self.site.nodes {
            let mut command: Command = wiring.command(&self.program);
            self.nodes
                .entry(name.clone())
                .or_insert_with(|| Process(command.args(["--node", name]).spawn().unwrap()));
            let socket = member(wiring, name).home().folder().join("socket");
            poll("a node to listen", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
        }
    }
}

pub fn member(wiring: &Wiring, name: &str) -> Client {
    wiring.client.member(name, None).unwrap()
}

/// A site with a node for each of these agents, named `n1`, `n2` and so on.
pub fn site_for<T: ToString>(agents: impl IntoIterator<Item = T>) -> Site {
    let node = |(agent, number): (T, u32)| Node {
        name: format!("n{number}"),
        agents: vec![agent.to_string()],
        ..Node::default()
    };
    let mut site = Site::default();
    site.nodes.extend(agents.into_iter().zip(1..).map(node));
    site
}

pub fn number(status: &Status, agent: &str, belief: &str) -> Option<u64> {
    status.agent(agent)?.beliefs.iter().find(|it| it.name == belief)?.value.parse().ok()
}
