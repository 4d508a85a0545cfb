//! A deployment to several nodes that breaks off half way.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use netwright_model::site::{Tag, TagList};
use netwright_runtime::bundle::{Bundle, JointId};
use netwright_runtime::control::Operation;
use serde_json::json;

use crate::campus::{Campus, member, number, site_for};
use crate::door::{NODE, bundle};
use crate::wiring::{Wiring, poll};

const DESIGN: &str = r#"Design(version: 1, lists: ["staff"], inputs: ["go"], messages: [(name: "tick")],
    agents: [
        (name: "A", initial: "On", states: [(name: "On")], transitions: [(from: "On", label: "operator.go / send tick to B")]),
        (name: "B", beliefs: [(name: "n", type: "0..99")], initial: "On", states: [(name: "On")],
            transitions: [(from: "On", label: "tick [n < 50] / n = n + STEP")]),
    ],
    links: [(from: "A", to: "B", when_full: Drop)])"#;

const CARD: &str = "0102030405";

fn version(campus: &Campus, step: &str) -> Bundle {
    let mut site = campus.site.clone();
    site.lists.push(TagList { name: "staff".to_owned(), tags: vec![Tag::new(CARD.parse().unwrap())] });
    bundle(&DESIGN.replace("STEP", step), site)
}

fn tell(rig: &Wiring, node: &str, request: serde_json::Value) {
    let socket = UnixStream::connect(member(rig, node).home().folder().join("socket")).unwrap();
    writeln!(&socket, "{request}").unwrap();
    let answer = BufReader::new(&socket).lines().next().unwrap().unwrap();
    assert!(answer.starts_with("{\"Done\""), "{answer}");
}

/// Both nodes run one version, and have kept the next.
fn prepared() -> (Wiring, Campus, Bundle, JointId) {
    let rig = Wiring::new();
    let campus = Campus::start(&rig, Path::new(NODE), site_for(["A", "B"]));
    let (old, new, id) = (version(&campus, "1"), version(&campus, "10"), JointId::random());
    rig.client.deploy(old.clone()).unwrap();
    for (at, node) in ["n1", "n2"].into_iter().enumerate() {
        tell(&rig, node, json!({"Prepare": new.share(at.into(), id, id)}));
    }
    assert_eq!(rig.status().digest, old.digest);
    (rig, campus, new, id)
}

fn all_run(rig: &Wiring, bundle: &Bundle) -> bool {
    ["n1", "n2"].iter().all(|node| member(rig, node).status().unwrap().unwrap().digest == bundle.digest)
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_deployment_cannot_come_between_the_two_halves_of_another() {
    let (rig, campus, new, id) = prepared();
    let refusal = rig.client.deploy(version(&campus, "20")).unwrap_err().to_string();
    assert!(refusal.contains("another deployment is under way"), "{refusal}");
    ["n1", "n2"].into_iter().for_each(|node| tell(&rig, node, json!({"Commit": id})));
    assert!(all_run(&rig, &new));
    rig.client.deploy(version(&campus, "20")).unwrap();
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_deployment_that_fails_does_not_leave_a_node_that_missed_the_last_one_behind() {
    let (rig, mut campus, new, id) = prepared();
    campus.mosquitto.kill();
    tell(&rig, "n1", json!({"Commit": id}));
    assert_eq!(rig.status().digest, new.digest);
    assert!(!all_run(&rig, &new));
    let refusal = rig.client.deploy(version(&campus, "20")).unwrap_err().to_string();
    assert!(refusal.contains("n2: the broker"), "{refusal}");
    assert!(all_run(&rig, &new));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_node_that_misses_the_word_hears_nothing_of_the_new_version_until_it_has_switched_too() {
    let (rig, mut campus, new, id) = prepared();
    // This rewrites the running version, and must leave the next.
    member(&rig, "n2").revoke(&[CARD.parse().unwrap()].into()).unwrap();
    campus.nodes.remove("n2");
    tell(&rig, "n1", json!({"Commit": id}));
    member(&rig, "n1").operate(Operation::Send { input: "go".to_owned() }).unwrap();
    assert!(rig.status().nodes[1].trouble.as_ref().unwrap().contains("does not have the others' run"));
    campus.revive(&rig);
    poll("the message to arrive", || {
        let status = member(&rig, "n2").status().unwrap().unwrap();
        let count = number(&status, "B", "n");
        assert!(status.digest == new.digest || count == Some(0));
        count == Some(10)
    });
    rig.await_status(|status| status.nodes.iter().all(|node| node.is_well()));
}
