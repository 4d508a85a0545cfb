//! A split site with one node on this machine and one behind a real sshd. `.ci/run` runs these.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use netwright_model::site::Site;
use netwright_runtime::control::Status;

use crate::mosquitto::Mosquitto;
use crate::page::{Ward, free_address};
use crate::remote::Remote;
use crate::rig::*;
use crate::sshd::{Cable, Sshd};

const SITE: &str = "wings.site.ron";

struct Wings {
    remote: Remote,
    _mosquitto: Mosquitto,
}

impl Wings {
    fn new() -> Self {
        let (mut remote, mosquitto) = (Remote::behind(Sshd::with_node(NODE)), Mosquitto::start());
        remote.rig.client = remote.rig.client.on(None);
        let text = format!(
            r#"Site(version: 1, tables: [(name: "rooms", columns: ["id"], rows: [])],
                nodes: [(name: "east", agents: ["Source"]), (name: "west", agents: ["Sink"], host: "cupboard")],
                persons: [(name: "one", is: ["porter"])], roles: [(name: "reader", device: Em4100(port: {:?}))])"#,
            remote.rig.reader.path()
        );
        let mut site: Site = netwright_model::ron_file::parse(&text).unwrap();
        site.broker = Some(mosquitto.broker.clone());
        fs::write(remote.rig.path(SITE), netwright_model::ron_file::to_text(&site, "").unwrap()).unwrap();
        fs::write(remote.rig.path("wings.ron"), include_str!("../designs/wings.ron")).unwrap();
        Self { remote, _mosquitto: mosquitto }
    }

    fn deploy(&self) -> &Remote {
        self.remote.run("deploy wings.ron").ends(0, &["Wings is running on the nodes east and west"]);
        &self.remote
    }
}

impl Drop for Wings {
    fn drop(&mut self) {
        for name in ["east", "north"] {
            let _ = self.remote.rig.client.member(name, None).unwrap().stop();
        }
    }
}

fn has_state(status: &Status, state: &str) -> bool {
    status.agent("Sink").unwrap().state.as_deref() == Some(state)
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn nodes_are_deployed_through_ssh_all_or_none_and_beliefs_and_situations_cross() {
    let wings = Wings::new();
    wings.remote.run("deploy wings.ron --local").ends(2, &["has its own `host`"]);
    let remote = wings.deploy();
    let rig = &remote.rig;
    assert!(remote.sshd.state().join("nodes/west/socket").exists() && !rig.path("nodes/west").exists());
    remote.run("send go").ends(0, &[]);
    rig.await_status(|status| status.nodes[0].waiting == 0 && status.role("reader").unwrap().online);
    rig.present(STAFF_FRAME);
    assert!(has_state(&rig.await_log("a card after 1"), "Calm"));
    remote.run("send go").ends(0, &[]);
    let before = rig.await_status(|status| has_state(status, "Rushed"));
    assert_eq!(rig.client.memories(None).unwrap().held.len(), 1);
    remote.run("record").ends(0, &["Sent 2", "Got 1"]);

    rig.edit("wings.ron", "Got", "Has");
    remote.sshd.set_cable(Cable::Cut);
    remote.run("deploy wings.ron").ends(2, &["no node was changed", "west: cupboard cannot be reached"]);
    remote.run("status").ends(3, &["known to run it", "east  running"]);
    assert!(rig.client.memories(None).is_err());
    // No agent of the node that is out of reach takes it.
    remote.run("send go").ends(0, &[]);
    remote.sshd.set_cable(Cable::Whole);
    poll("the client to reconnect", || rig.status().nodes[1].is_well());
    assert_eq!(rig.await_log("Got 3").digest, before.digest);

    wings.deploy();
    remote.run("rollback --node west").ends(2, &["go back together"]);
    remote.run("records set wings.ron rooms id=7").ends(0, &["has the records now"]);
    remote.run("rollback").ends(0, &["on the nodes"]);
    let after = rig.status();
    assert_eq!(
        (after.digest, after.site_digest),
        (before.digest, Site::open(&rig.path(SITE)).unwrap().digest())
    );
    remote.run("stop").ends(0, &["Stopped"]);
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn a_node_that_was_left_out_does_not_decide_a_rollback_and_a_gateway_that_is_gone_can_be_given_up() {
    let wings = Wings::new();
    let Remote { rig, sshd } = wings.deploy();
    rig.edit(SITE, "\"east\"", "\"north\"");
    wings.remote.run("deploy wings.ron").ends(0, &["nodes north and west"]);
    let before = rig.status().digest;
    rig.edit(SITE, "\"north\"", "\"east\"");
    rig.edit("wings.ron", "Got", "Has");
    wings.deploy();
    let remote = wings.deploy();
    remote.run("rollback").ends(0, &["nodes north and west"]);
    assert_eq!(rig.status().digest, before);

    sshd.set_cable(Cable::Cut);
    remote.run("stop").ends(2, &["west: cupboard cannot be reached"]);
    remote.run("deploy wings.ron --emulate").ends(2, &["`netwright gateway forget cupboard`"]);
    remote.run("gateway forget cupboard").ends(0, &[]);
    remote.run("deploy wings.ron --emulate").ends(0, &[]);
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn a_node_that_could_not_be_stopped_when_it_was_left_out_is_not_forgotten() {
    let wings = Wings::new();
    let Remote { rig, sshd } = wings.deploy();
    sshd.set_cable(Cable::Cut);
    let mut site = Site::open(&rig.path(SITE)).unwrap();
    (site.nodes[1].name, site.nodes[1].host) = ("north".to_owned(), None);
    site.roles[0].device = netwright_model::site::Device::Emulated;
    fs::write(rig.path(SITE), netwright_model::ron_file::to_text(&site, "").unwrap()).unwrap();
    let remote = &wings.remote;
    remote.run("deploy wings.ron").ends(2, &["the design runs, but", "`west` on cupboard", "not stopped"]);
    assert!(remote.run("status").text.contains("it was left out, but may still run"));
    remote.run("stop").ends(2, &["`west` on cupboard", "gateway forget"]);

    sshd.set_cable(Cable::Whole);
    let west = || remote.run("status --node west --host cupboard").text;
    assert!(west().contains("is running"), "{}", west());
    remote.run("deploy wings.ron").ends(0, &[]);
    assert!(west().contains("stopped"), "{}", west());
    assert_eq!(rig.status().nodes.len(), 2);
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn a_revocation_reaches_the_nodes_that_the_site_used_before() {
    let wings = Wings::new();
    wings.remote.run(&format!("people page {SITE} --node east --listen {}", free_address())).ends(0, &[]);
    let remote = wings.deploy();
    let link = || remote.run("people link one --node east").ends(0, &[]).text;
    let first = link();
    remote.run("stop").ends(0, &[]);
    remote.run("deploy wings.ron --emulate").ends(0, &[]);
    remote.run("people revoke one").ends(0, &["on the node `east` is revoked"]);
    remote.run("stop").ends(0, &[]);
    wings.deploy();
    let second = link();

    remote.run("stop").ends(0, &[]);
    remote.rig.edit(SITE, "\"east\"", "\"north\"");
    remote.run("deploy wings.ron").ends(0, &[]);
    remote.run("people revoke one").ends(0, &["on the node `east` is revoked"]);
    assert!(first != second && second != link());
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn a_card_is_enrolled_on_the_gateway_that_has_its_reader() {
    let wings = Wings::new();
    let words = format!("tags enrol {SITE} --group staff");
    wings.remote.run(&words).ends(2, &["which node has `reader`"]);
    let remote = wings.deploy();
    let mut enrol = Process(remote.command(&words).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(enrol.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "Show a card now.");
    remote.rig.present(STAFF_FRAME);
    remote.rig.await_log("is read for enrolment");
    assert!(enrol.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn watching_the_nodes_finds_a_lost_gateway_again_but_never_retries_a_refused_login() {
    let wings = Wings::new();
    let Remote { rig, sshd } = wings.deploy();
    let watch = || rig.client.next_status(None, Duration::from_millis(50)).unwrap().unwrap();
    let cut = || {
        sshd.set_cable(Cable::Cut);
        poll("the loss", || watch().nodes[1].condition.is_none());
        sshd.set_cable(Cable::Whole);
    };
    poll("both nodes", || watch().nodes[1].is_well());
    cut();
    poll("the gateway to be back", || watch().nodes[1].is_well());

    let key = fs::read(sshd.path("key.pub")).unwrap();
    fs::write(sshd.path("key.pub"), "").unwrap();
    cut();
    poll("the refusal", || watch().nodes[1].words().contains("did not let you in"));
    let (attempts, began) = (sshd.connections(), Instant::now());
    poll("the time for another attempt to pass", || {
        assert_eq!((watch().nodes[0].is_well(), sshd.connections()), (true, attempts));
        began.elapsed() > Duration::from_secs(7)
    });
    fs::write(sshd.path("key.pub"), key).unwrap();
    assert!(rig.status().nodes[1].is_well());
}

#[test]
#[ignore = "needs an sshd and Mosquitto"]
fn each_node_has_a_page_and_one_revocation_ends_the_links_on_all() {
    let wings = Wings::new();
    wings.remote.run(&format!("people page {SITE}")).ends(2, &["name one of east, west with --node"]);
    let addresses = ["east", "west"].map(|node| {
        let address = free_address();
        wings.remote.run(&format!("people page {SITE} --node {node} --listen {address}")).ends(0, &[]);
        (node, address)
    });
    let remote = wings.deploy();
    remote.run("send go").ends(0, &[]);
    remote.rig.await_log("Got 1");
    let pages = addresses.map(|(node, address)| {
        let link = remote.run(&format!("people link one --node {node}")).ends(0, &[]).text;
        remote.run("status").ends(0, &[&format!("page at http://{address}/")]);
        (Ward { rig: Rig::new(), address }, link.trim().split_once('#').unwrap().1.to_owned())
    });
    assert_eq!(pages.each_ref().map(|(page, token)| page.texts(token)), [["Sent 1"], ["Got 1"]]);
    remote.run("people revoke one").ends(0, &["is revoked"]);
    assert_eq!(pages.each_ref().map(|(page, token)| page.answer(token, 1, "yes")), [403, 403]);

    remote.run("stop").ends(0, &[]);
    remote.run("deploy wings.ron --emulate").ends(0, &[]);
    remote.run("send go").ends(0, &[]);
    remote.rig.await_log("Got 1");
    let link = remote.run("people link one").ends(0, &[]).text;
    assert_eq!(pages[0].0.texts(link.trim().split_once('#').unwrap().1), ["Got 1", "Sent 1"]);
}
