//! A deployment to several nodes that breaks off half way.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use netwright_runtime::bundle::{Bundle, JointId};
use netwright_runtime::control::Operation;
use serde_json::json;

use crate::campus::{Campus, member, number, site_for};
use crate::door::{NODE, bundle};
use crate::wiring::{Wiring, poll};

const DESIGN: &str = r#"Design(version: 1, inputs: ["go"], messages: [(name: "tick")],
    agents: [
        (name: "A", initial: "On", states: [(name: "On")], transitions: [(from: "On", label: "operator.go / send tick to B")]),
        (name: "B", beliefs: [(name: "n", type: "0..99")], initial: "On", states: [(name: "On")],
            transitions: [(from: "On", label: "tick [n < 50] / n = n + STEP")]),
    ],
    links: [(from: "A", to: "B", when_full: Drop)])"#;

#[test]
#[ignore = "needs Mosquitto"]
fn a_node_that_misses_the_word_hears_nothing_of_the_new_version_until_it_has_switched_too() {
    let rig = Wiring::new();
    let mut campus = Campus::start(&rig, Path::new(NODE), site_for(["A", "B"]));
    let version = |step: &str| bundle(&DESIGN.replace("STEP", step), campus.site.clone());
    let (old, new, id): (Bundle, Bundle, _) = (version("1"), version("10"), JointId::random());
    rig.client.deploy(old.clone()).unwrap();
    let tell = |node: &str, request: serde_json::Value| {
        let socket = UnixStream::connect(member(&rig, node).home().folder().join("socket")).unwrap();
        writeln!(&socket, "{request}").unwrap();
        let answer = BufReader::new(&socket).lines().next().unwrap().unwrap();
        assert!(answer.starts_with("{\"Done\""), "{answer}");
    };
    for (at, node) in ["n1", "n2"].into_iter().enumerate() {
        tell(node, json!({"Prepare": new.share(at.into(), id, id)}));
    }
    assert_eq!(rig.status().digest, old.digest);

    campus.nodes.remove("n2");
    tell("n1", json!({"Commit": id}));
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
