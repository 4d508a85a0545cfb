//! Splitting a design over nodes, deploying to them, and watching them together.

use std::fs;

use egui::{Key, Modifiers};
use netwright_model::site::Site;

use crate::mosquitto::Mosquitto;
use crate::mqtt::set_broker;
use crate::sshd::{Cable, HOST, Sshd};
use crate::window::{Desk, Window};

const WINGS: &str = include_str!("../designs/wings.ron");
const SITE: &str = r#"Site(version: 1, tables: [(name: "rooms", columns: ["id"], rows: [])], page: (),
    roles: [(name: "reader", device: Emulated)])"#;

fn site(desk: &Desk) -> Site {
    Site::open(&desk.path("wings.site.ron")).unwrap()
}

/// With the source on `east` and the sink on `west`.
fn split(desk: &Desk, design: &str, site_text: &str) -> Window {
    fs::write(desk.path("wings.ron"), design).unwrap();
    fs::write(desk.path("wings.site.ron"), site_text).unwrap();
    let mut window = desk.open(Some(&desk.path("wings.ron")));
    window.click("Hardware screen");
    window.accept("Nodes");
    for name in ["east", "west"] {
        window.click("New node");
        window.enter(name);
        window.wait_for(&format!("Gateway for {name}"));
    }
    window.choose("Node for Sink", "west");
    window.wait_until("the sink to move", |_| site(desk).nodes[1].agents == ["Sink"]);
    window
}

#[test]
fn a_site_that_cannot_be_read_allows_no_verdict() {
    let desk = Desk::new();
    fs::write(desk.path("wings.ron"), WINGS).unwrap();
    fs::write(desk.path("wings.site.ron"), SITE.replace("page:", "node:")).unwrap();
    let mut window = desk.open(Some(&desk.path("wings.ron")));
    window.wait_for("site says where the agents run, and cannot be read");
    assert!(!window.shows("checks hold"));
}

#[test]
fn nodes_are_named_agents_placed_and_what_comes_of_that_is_shown() {
    let desk = Desk::new();
    let mut window = split(&desk, &WINGS.replace(", when_full: Drop", ""), SITE);
    window.wait_for("safe: This comes from the placement");
    assert!(window.shows("The nodes need an MQTT broker"));
    assert!(site(&desk).page.is_none() && site(&desk).nodes[0].page.is_some());
    window.click("Name for west");
    window.enter("east");
    window.wait_for("The site has that already");
    window.click("Name for west");
    window.enter("north");
    window.wait_for("Gateway for north");

    window.click("Design screen");
    window.rename("agent Sink", "Drain");
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(site(&desk).nodes[1].agents, ["Drain"]);
    window.click("Hardware screen");
    window.wait_for("overflows");
    for name in ["north", "east"] {
        window.accept(&format!("Remove the node {name}"));
        window.wait_until("the node to go", |it| !it.shows(&format!("Gateway for {name}")));
    }
    window.wait_for("Verified");
    assert_eq!(site(&desk), netwright_model::ron_file::parse(SITE).unwrap());
}

#[test]
fn a_placement_that_is_refused_says_why_and_leaves_no_field_that_belongs_to_a_node() {
    let desk = Desk::new();
    let mut window = split(&desk, &WINGS.replace("Drop", "Replace"), SITE);
    window.wait_for("cannot be taken back");
    window.wait_for("once the design and its placement have no problems");
    assert!(window.all_named(|name| name == "Gateway").is_empty());
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn one_deploy_starts_a_local_and_a_remote_node_and_the_live_view_shows_both() {
    let (sshd, mosquitto) = (Sshd::with_node(env!("CARGO_BIN_EXE_netwright-node")), Mosquitto::start());
    let mut desk = Desk::new();
    desk.node = desk.node.clone().connecting_with(sshd.path("bin/ssh"));
    let mut window = split(&desk, WINGS, &SITE.replace("page: (),", ""));
    window.click("Gateway for west");
    window.enter(HOST);
    set_broker(&mut window, &mosquitto.broker);
    window.wait_for("with TLS");
    window.click("Deploy");
    window.wait_for("west: on cupboard, running");
    window.accept("go");
    window.wait_for("Got 1");
    assert!(window.shows("east: running") && window.shows("Calm of Sink, active"));

    sshd.set_cable(Cable::Cut);
    window.wait_for("A node has trouble");
    window.click("go");
    window.wait_for("Sent 2");
    assert!(window.shows("On of Source, active") && !window.shows("of Sink, active"));
    sshd.set_cable(Cable::Whole);
    window.wait_for("Rushed of Sink, active");

    let west = sshd.on_the_spot().member("west", None).unwrap();
    assert!(crate::power::cut_power(west.status().unwrap().unwrap().pid.unwrap()));
    window.wait_for("west: on cupboard, not running");
    assert!(window.shows("On of Source, active") && !window.shows("of Sink, active"));
    window.click("Stop");
    window.wait_for("Not deployed");
}
