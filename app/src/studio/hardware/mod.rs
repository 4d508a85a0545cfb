//! The hardware screen: ports, the ZigBee network, roles, tags, people, records and the calendar, all kept in the site file.

mod binding;
mod bridge;
mod calendar;
mod dialogs;
mod enrolling;
mod following;
mod network;
mod nodes;
mod people;
mod person_form;
mod person_link;
mod ports;
mod radio;
mod records;
mod roles;
mod store;
mod tag_form;
mod tag_list;
mod topics;
mod undoing;
mod wish;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Ui};
use netwright_model::site::SiteProblem;
use netwright_runtime::control::{Client, Status};

use super::checks::Checks;
use super::command::Request;
use super::dock::Pane;
use super::widgets::{self, page, placeholder};
use crate::records::Keeper;
use bridge::Bridge;
use dialogs::{Dialog, Progress};
use enrolling::SheetImport;
use network::Network;
use people::People;
use person_link::Issuers;
use ports::Ports;
use records::{RecordImport, RecordList};
use roles::Roles;
pub use roles::advice;
pub use store::Loaded;
use store::Store;
use tag_list::TagList;
pub use undoing::Way;
use wish::Wish;

/// How long a closing window waits for the last edit to be saved and for joining to end.
const PARTING: Duration = Duration::from_secs(5);

pub struct Hardware {
    /// On the site's gateway, if it has one.
    node: Client,
    /// The same by the name that is deployed to, which for a split site stands for all its nodes.
    deployed: Client,
    /// Which of a split site's nodes the ports, the network and the roles are of.
    focus: usize,
    instances: Vec<String>,
    pub store: Store,
    ports: Ports,
    network: Network,
    bridge: Bridge,
    tags: TagList,
    records: RecordList,
    people: People,
    dialog: Option<(Dialog, Progress)>,
}

impl Hardware {
    pub fn new(node: Client) -> Self {
        let (store, ports, network, bridge, tags, people, records) = Default::default();
        Self {
            deployed: node.clone(),
            node,
            focus: 0,
            instances: Vec::new(),
            store,
            ports,
            network,
            bridge,
            tags,
            people,
            records,
            dialog: None,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some() && self.can_edit()
    }

    /// Whether there is a site that edits can go to.
    pub fn can_edit(&self) -> bool {
        self.store.path().is_some() && self.store.loaded().is_some()
    }

    pub fn import(&mut self, csv: PathBuf) {
        self.dialog = Some((Dialog::Import(SheetImport::new(csv)), Progress::default()));
    }

    /// Into the table in view.
    pub fn import_records(&mut self, csv: PathBuf) {
        let import = self.keeper().map(|keeper| Dialog::Records(Box::new(RecordImport { keeper, csv })));
        self.dialog = import.map(|dialog| (dialog, Progress::default()));
    }

    fn keeper(&self) -> Option<Keeper> {
        self.records.keeper(self.store.program()?, self.store.path()?, &self.deployed)
    }

    fn issuers(&self, status: Option<&Status>) -> Issuers {
        if status.is_some_and(|it| it.emulated) {
            // One node on this machine runs it all, whatever the site says.
            let shown = self.deployed.on(None);
            return Issuers { all: vec![shown.clone()], deployed: shown.clone(), shown };
        }
        let count = self.store.loaded().map_or(0, |it| it.shares.len()).max(1);
        let all = (0..count).filter_map(|at| Some(self.node_at(at)?.0)).collect();
        Issuers { shown: self.node.clone(), all, deployed: self.deployed.clone() }
    }

    /// True once every port is free for a node.
    pub fn release_ports(&mut self) -> bool {
        self.network.disconnect();
        self.ports.stop_probing();
        !self.network.holds_port() && !self.ports.is_probing()
    }

    /// The process is about to end, and its threads with it.
    pub fn part(&mut self) {
        let (began, ctx) = (Instant::now(), Context::default());
        self.network.disconnect();
        while (self.network.holds_port() || !self.store.is_settled()) && began.elapsed() < PARTING {
            std::thread::sleep(Duration::from_millis(10));
            self.network.follow(&ctx, &self.node);
            self.store.advance(&ctx);
        }
    }

    /// The design's groups.
    fn wanted_groups(&self) -> Vec<String> {
        self.store.program().map(|program| program.lists.clone()).unwrap_or_default()
    }

    /// `status` is that of a node which runs the design on screen.
    pub fn pane(
        &mut self,
        ui: &mut Ui,
        pane: Pane,
        checks: &Checks,
        status: Option<&Status>,
    ) -> Option<Request> {
        let loaded = self.store.loaded().filter(|_| self.can_edit()).cloned()?;
        let is_for_one_node = matches!(pane, Pane::Ports | Pane::Network | Pane::Roles | Pane::People);
        let share = loaded.shares.get(self.focus).filter(|_| is_for_one_node);
        if is_for_one_node && share.is_none() && !loaded.site.nodes.is_empty() {
            placeholder(
                ui,
                "This is shown for each node, once the design and its placement have no problems.",
            );
            return None;
        }
        if share.is_some() {
            let names: Vec<_> = loaded.shares.iter().filter_map(|(share, _)| share.node_name()).collect();
            widgets::toolbar(ui, |ui| nodes::focus(ui, &names, &mut self.focus));
        }
        let (program, loaded) =
            share.map_or((self.store.program(), &loaded), |(share, view)| (Some(share), view));
        let (site, program, mut wish) = (&loaded.site, program.cloned(), None);
        let groups = self.wanted_groups();
        match (pane, &program) {
            (Pane::Ports, _) => {
                page(ui, |ui| wish = self.ports.show(ui, site, &self.node, self.network.held_port()))
            }
            (Pane::Network, _) => page(ui, |ui| {
                wish = self.network.show(ui, site, &self.node);
                wish = self.bridge.show(ui, site, &self.node).or(wish.take());
            }),
            (Pane::Roles, Some(program)) => {
                let status = status.filter(|it| !it.emulated && it.site_digest == loaded.digest);
                let roles = Roles {
                    program,
                    loaded,
                    ports: &self.ports,
                    network: &self.network,
                    bridge: &self.bridge,
                    status,
                };
                page(ui, |ui| wish = roles.show(ui));
            }
            (Pane::Roles, None) => placeholder(ui, "The roles are listed once the design has no problems."),
            (Pane::Records, _) => match program.zip(self.keeper()) {
                Some((program, keeper)) => wish = self.records.show(ui, &program, loaded, &keeper),
                None => placeholder(ui, "Records are listed once the design has a table, and no problems."),
            },
            (Pane::Tags, _) => wish = self.tags.show(ui, loaded, &groups),
            (Pane::Nodes, _) => page(ui, |ui| {
                self.store.change(nodes::show(ui, site, &self.instances));
                wish = nodes::joining(ui, site, checks);
            }),
            (Pane::People, _) => {
                let nodes = self.issuers(status);
                page(ui, |ui| wish = self.people.show(ui, site, status, &nodes))
            }
            (Pane::Groups, _) => page(ui, |ui| self.store.change(tag_list::groups(ui, site, &groups))),
            _ => {
                let schedules = program.as_ref().map_or(&[][..], |it| &it.schedules);
                page(ui, |ui| self.store.change(calendar::show(ui, site, schedules)));
            }
        }
        self.grant(ui.ctx(), wish?)
    }

    /// The client and the site for the node at this position, or for the only one.
    fn node_at(&self, at: usize) -> Option<(Client, &Arc<Loaded>)> {
        let whole = self.store.loaded()?;
        let Some((share, view)) = whole.shares.get(at) else {
            // While the design does not compile, a split site's nodes are not known.
            return whole.site.nodes.is_empty().then(|| (self.deployed.on(whole.site.host.as_ref()), whole));
        };
        Some((self.deployed.member(share.node_name()?, view.site.host.as_ref()).ok()?, view))
    }
}

/// A node outlives the folder that it was deployed from.
fn full_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if path.has_root() { Ok(path) } else { Err(SiteProblem::RelativePort(path).to_string()) }
}

/// Of a group or a schedule. As in a design, a space becomes `_`.
fn new_name(text: &str, is_taken: impl Fn(&str) -> bool) -> Result<String, &'static str> {
    match text.replace(char::is_whitespace, "_") {
        name if name.is_empty() => Err("Type a name."),
        name if is_taken(&name) => Err("The site has that already."),
        name => Ok(name),
    }
}
