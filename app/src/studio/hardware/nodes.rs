//! The nodes that a site splits a design over, and which agents each runs.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use netwright_model::design::Design;
use netwright_model::site::{Node, Site};

use crate::site_file::Change;
use crate::studio::widgets::{self, Sign, hint, section};
use crate::studio::{field, theme};

pub fn instances(design: &Design) -> Vec<String> {
    let names = |agent: &netwright_model::design::Agent| match agent.instances {
        1 => vec![agent.name.clone()],
        count => (1..=count.min(1000)).map(|number| format!("{}[{number}]", agent.name)).collect(),
    };
    design.agents.iter().flat_map(names).collect()
}

pub fn show(ui: &mut Ui, site: &Site, instances: &[String]) -> Vec<Change> {
    let (nodes, mut changes) = (&site.nodes, Vec::new());
    if nodes.is_empty() {
        hint(ui, "One node runs all the agents. Name two or more to split them over several gateways.");
    }
    for (at, node) in nodes.iter().enumerate() {
        ui.horizontal(|ui| {
            ui.label(RichText::new(&node.name).font(theme::strong(13.0)));
            let action = format!("Remove the node {}", node.name);
            if widgets::from_right(ui, |ui| widgets::icon_button(ui, icon::TRASH, &action, true)) {
                changes = removal(nodes, at);
            }
        });
        hint(ui, &node.host.as_ref().map_or("on this computer".to_owned(), |host| format!("on {host}")));
    }
    let read = |text: &str| match nodes.iter().any(|node| node.name == text) {
        true => Err("The site has that already."),
        false => {
            Node::is_name(text).then(|| text.to_owned()).ok_or("Use up to 32 letters, digits and dashes.")
        }
    };
    if let Some(name) = field::value(ui, "New node", "a new node's name", "", read) {
        changes = addition(site, name, instances);
    }
    if nodes.is_empty() {
        return changes;
    }
    hint(ui, "Give each its gateway under Ports.");
    section(ui, "Agents");
    egui::Grid::new("homes").num_columns(2).show(ui, |ui| {
        for instance in instances {
            ui.label(instance);
            let home = nodes.iter().position(|node| node.holds(instance));
            let combo = egui::ComboBox::from_id_salt(instance)
                .selected_text(home.map_or("nowhere", |at| &nodes[at].name));
            let shown = combo.show_ui(ui, |ui| {
                for (at, node) in nodes.iter().enumerate() {
                    if ui.selectable_label(home == Some(at), &node.name).clicked() {
                        changes = vec![Change::Nodes(moved(nodes, instances, instance, at))];
                    }
                }
            });
            widgets::name(&shown.response, &format!("Node for {instance}"));
            ui.end_row();
        }
    });
    site.broker_problem().into_iter().for_each(|problem| drop(Sign::Bad.line(ui, &super::advice(&problem))));
    changes
}

/// The first node takes over all that the one node had.
fn addition(site: &Site, name: String, instances: &[String]) -> Vec<Change> {
    if !site.nodes.is_empty() {
        return vec![Change::Nodes([&site.nodes[..], &[Node { name, ..Node::default() }]].concat())];
    }
    let Site { host, coordinator, .. } = site.clone();
    let first = Node { name, agents: instances.to_vec(), host, coordinator, page: site.page.clone() };
    vec![Change::Nodes(vec![first]), Change::Host(None), Change::Coordinator(None)]
}

/// Its agents go to the first of the others.
fn removal(nodes: &[Node], at: usize) -> Vec<Change> {
    let mut others = nodes.to_vec();
    let gone = others.remove(at);
    match others.first_mut() {
        Some(first) => first.agents.extend(gone.agents),
        None => {
            return vec![
                Change::Nodes(others),
                Change::Host(gone.host),
                Change::Coordinator(gone.coordinator),
            ];
        }
    }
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

/// The host and the coordinator of a split site are those of the node that is shown.
pub fn on_node(nodes: &[Node], name: &str, change: Change) -> Change {
    let mut nodes = nodes.to_vec();
    match (nodes.iter_mut().find(|node| node.name == name), change) {
        (Some(node), Change::Host(host)) => node.host = host,
        (Some(node), Change::Coordinator(port)) => node.coordinator = port,
        (Some(node), Change::Page(page)) => node.page = page,
        (_, other) => return other,
    }
    Change::Nodes(nodes)
}
