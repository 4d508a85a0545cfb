//! The nodes that a site splits a design over, and which agents each runs.

use egui::Ui;
use egui_phosphor::regular as icon;
use netwright_model::design::Design;
use netwright_model::site::{Node, Site};

use super::{Wish, bridge, ports};
use crate::site_file::Change;
use crate::studio::checks::Checks;
use crate::studio::field;
use crate::studio::widgets::{self, Sign, hint, section};

const NAME_WIDTH: f32 = 130.0;
const PROBLEMS_SHOWN: usize = 5;

pub fn instances(design: &Design) -> Vec<String> {
    let names = |agent: &netwright_model::design::Agent| match agent.instances {
        1 => vec![agent.name.clone()],
        count => (1..=count.min(1000)).map(|number| format!("{}[{number}]", agent.name)).collect(),
    };
    design.agents.iter().flat_map(names).collect()
}

pub fn show(ui: &mut Ui, site: &Site, instances: &[String]) -> Vec<Change> {
    let (nodes, mut changes) = (&site.nodes, None);
    hint(
        ui,
        match nodes.len() {
            0 => "One node runs all the agents. Name two or more to split them over several gateways.",
            1 => "Name a second node. One alone needs neither a name nor a broker.",
            _ => "Each node runs its own agents, and a broker carries the messages between them.",
        },
    );
    for at in 0..nodes.len() {
        changes = ui.push_id(at, |ui| row(ui, nodes, at)).inner.or(changes);
    }
    let new = field::value(ui, "New node", "a new node's name", "", |text| free_name(nodes, text));
    changes = new.map(|name| addition(site, name, instances)).or(changes);
    if !nodes.is_empty() {
        section(ui, "Where the agents run");
        changes = homes(ui, nodes, instances).map(|nodes| vec![Change::Nodes(nodes)]).or(changes);
    }
    changes.unwrap_or_default()
}

fn free_name(nodes: &[Node], text: &str) -> Result<String, &'static str> {
    let name = super::new_name(text, |name| nodes.iter().any(|node| node.name == name))?;
    Node::is_name(&name).then_some(name).ok_or("Use up to 32 plain letters, digits and dashes.")
}

fn row(ui: &mut Ui, nodes: &[Node], at: usize) -> Option<Vec<Change>> {
    let (Node { name, host, .. }, mut changed) = (&nodes[at], nodes.to_vec());
    let row = ui.horizontal_top(|ui| {
        let host_width = ui.available_width() - NAME_WIDTH - 2.0 * ui.spacing().item_spacing.x - 32.0;
        ui.vertical(|ui| {
            ui.set_width(NAME_WIDTH);
            let typed = field::value(ui, &format!("Name for {name}"), "", name, |it| free_name(nodes, it));
            typed.into_iter().for_each(|name| changed[at].name = name);
        });
        ui.vertical(|ui| {
            ui.set_width(host_width.max(40.0));
            let typed = ports::gateway(ui, &format!("Gateway for {name}"), host.as_ref());
            typed.into_iter().for_each(|host| changed[at].host = host);
        });
        widgets::icon_button(ui, icon::TRASH, &format!("Remove the node {name}"), true)
    });
    row.inner.then(|| removal(nodes, at)).or((changed != nodes).then(|| vec![Change::Nodes(changed)]))
}

/// Gives the nodes once an instance has moved.
fn homes(ui: &mut Ui, nodes: &[Node], instances: &[String]) -> Option<Vec<Node>> {
    let mut changed = None;
    egui::Grid::new("homes").num_columns(2).min_col_width(NAME_WIDTH).show(ui, |ui| {
        for instance in instances {
            ui.label(instance);
            let home = nodes.iter().position(|node| node.holds(instance));
            let combo = egui::ComboBox::from_id_salt(instance)
                .width(NAME_WIDTH)
                .selected_text(home.map_or("nowhere", |at| &nodes[at].name));
            let shown = combo.show_ui(ui, |ui| {
                for (at, node) in nodes.iter().enumerate() {
                    if ui.selectable_label(home == Some(at), &node.name).clicked() {
                        changed = Some(moved(nodes, instances, instance, at));
                    }
                }
            });
            widgets::name(&shown.response, &format!("Node for {instance}"));
            ui.end_row();
        }
    });
    changed
}

/// The broker, and what the checks make of the placement.
pub fn joining(ui: &mut Ui, site: &Site, checks: &Checks) -> Option<Wish> {
    if site.nodes.is_empty() {
        return None;
    }
    section(ui, "Broker");
    match (&site.broker, site.broker_problem()) {
        (None, _) => Sign::Bad.line(ui, "The nodes need an MQTT broker."),
        (_, Some(problem)) => Sign::Bad.line(ui, &super::people::sentence(&problem)),
        (Some(broker), None) if broker.plain => ui.label(format!("{broker}, without TLS")),
        (Some(broker), None) => ui.label(format!("{broker}, with TLS")),
    };
    let wish = bridge::broker_button(ui, site);
    section(ui, "The design as it is placed");
    let (sign, words) = checks.summary();
    sign.line(ui, &words);
    checks.problems().iter().take(PROBLEMS_SHOWN).for_each(|problem| _ = ui.label(problem.sentence()));
    for finding in checks.findings().iter().filter(|it| it.is_from_placement) {
        ui.label(format!("{}: {}", finding.id, finding.explanation));
    }
    wish
}

/// The first node takes over all that the one node had.
fn addition(site: &Site, name: String, instances: &[String]) -> Vec<Change> {
    if !site.nodes.is_empty() {
        return vec![Change::Nodes([&site.nodes[..], &[Node { name, ..Node::default() }]].concat())];
    }
    let mut agents: Vec<_> =
        instances.iter().filter_map(|it| it.split('[').next()).map(str::to_owned).collect();
    agents.dedup();
    let Site { host, coordinator, page, .. } = site.clone();
    let first = Node { name, agents, host, coordinator, page };
    vec![Change::Nodes(vec![first]), Change::Host(None), Change::Coordinator(None), Change::Page(None)]
}

/// Its agents go to the first of the others. What the last node had becomes the site's.
fn removal(nodes: &[Node], at: usize) -> Vec<Change> {
    let mut others = nodes.to_vec();
    let Node { agents, host, coordinator, page, .. } = others.remove(at);
    let Some(first) = others.first_mut() else {
        return vec![
            Change::Nodes(others),
            Change::Host(host),
            Change::Coordinator(coordinator),
            Change::Page(page),
        ];
    };
    first.agents.extend(agents);
    vec![Change::Nodes(others)]
}

/// A name that stands for all of an agent's instances is spelt out where one of them leaves.
fn moved(nodes: &[Node], instances: &[String], instance: &str, to: usize) -> Vec<Node> {
    let mut nodes = nodes.to_vec();
    for node in nodes.iter_mut().filter(|node| node.holds(instance)) {
        let held: Vec<_> = instances.iter().filter(|it| *it != instance && node.holds(it)).cloned().collect();
        node.agents.retain(|name| !Node::stands_for(name, instance));
        let lost: Vec<_> = held.into_iter().filter(|it| !node.holds(it)).collect();
        node.agents.extend(lost);
    }
    nodes[to].agents.push(instance.to_owned());
    nodes
}

/// Says whose ports, network and roles a pane shows.
pub fn focus(ui: &mut Ui, names: &[&str], focus: &mut usize) {
    ui.horizontal(|ui| {
        ui.weak("On the node");
        let combo = egui::ComboBox::from_id_salt("focus")
            .show_index(ui, focus, names.len(), |at| names.get(at).copied().unwrap_or(""));
        widgets::name(&combo, "Node shown");
    });
}
