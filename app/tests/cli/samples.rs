//! Each sample proves what it says.

use serde_json::json;

use crate::{altered, errors, sample, verify, with_verdict};

#[test]
fn the_door_passes_every_check() {
    let (status, report) = verify(&sample("door.ron"), &[]);
    assert_eq!((status, with_verdict(&report, "holds").len()), (0, 10));
}

#[test]
fn a_planted_fault_violates_each_of_the_doors_properties() {
    let folder = tempfile::tempdir().unwrap();
    for (old, new, property) in [
        ("no / log", "no / send admit to Door; log", "staff-only"),
        ("after 5s / lock.lock", "after 5s", "relocks"),
        ("when contact == open", "when contact == open and tries > 0", "forcing-noticed"),
        ("; send admit to Door", "", "staff-get-in"),
    ] {
        let (status, report) = verify(&altered(&folder, "door.ron", old, new), &[]);
        assert_eq!((status, errors(&report)), (1, vec![property]));
    }
}

#[test]
fn each_faulty_design_fails_its_check_alone_and_passes_once_mended() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("safe", "safe", "to: \"Porter\")", "to: \"Porter\", slots: 2)"),
        ("never-stuck", "never-stuck", "name: \"BackingUp\"", "name: \"BackingUp\", defer: [\"question\"]"),
        ("in-range", "in-range", "entrance.arrived /", "entrance.arrived [inside < 3] /"),
        ("no-busy-loop", "no-busy-loop", "\"busy /", "\"after 1s /"),
        ("always", "locked-when-shut", "\"lock.failed\"", "\"lock.failed / lock.lock\""),
        ("never", "one-at-a-time", "\"outer_reader.arrived\"", "\"outer_reader.arrived [false]\""),
        ("possible", "alarm-can-sound", "knocks > 2", "knocks >= 2"),
        (
            "always-possible",
            "can-open",
            "(name: \"Blocked\", kind: Idle),\n            ],\n            transitions: [",
            "(name: \"Blocked\")], transitions: [(from: \"Blocked\", to: \"Shut\", label: \"after 1h\"),",
        ),
        ("leads-to", "shuts", "to: \"Open\", label: \"reader.arrived / log", "label: \"reader.arrived / log"),
        ("messages-handled", "messages-handled", "(name: \"Open\")", "(name: \"Open\", ignore: [\"admit\"])"),
        ("no-dead-parts", "no-dead-parts", "\"reader.arrived\"", "\"reader.arrived(card) [card in staff]\""),
    ];
    assert_eq!(sample("faulty").read_dir().unwrap().count(), cases.len());
    for (name, check, old, new) in cases {
        let file = format!("faulty/{name}.ron");
        let (status, report) = verify(&sample(&file), &[]);
        if ["messages-handled", "no-dead-parts"].contains(&check) {
            assert_eq!((status, with_verdict(&report, "violated")), (0, vec![check]), "{name}");
        } else {
            assert_eq!((status, errors(&report)), (1, vec![check]), "{name}");
        }
        let (status, mended) = verify(&altered(&folder, &file, old, new), &[]);
        assert!(status == 0 && with_verdict(&mended, "holds").contains(&check), "{name}");
    }
}

#[test]
fn the_first_smart_house_net_is_safe() {
    let (status, report) = verify(&sample("nets/smart-house-1.pnml"), &[]);
    assert_eq!((status, &report["net"]), (0, &json!({"places": 9, "transitions": 5})));
    assert_eq!(
        report["state_space"],
        json!({"states": "4", "edges": "5", "max_tokens_place": "1", "max_tokens_marking": "3"})
    );
    assert_eq!(
        with_verdict(&report, "holds"),
        ["safe", "bounded", "deadlock-free", "no-dead-transitions", "live", "reversible"]
    );
}

#[test]
fn the_second_smart_house_net_is_unbounded() {
    let (status, report) =
        verify(&sample("nets/smart-house-2.pnml"), &["--check", "safe,bounded,state-space"]);
    assert_eq!((status, with_verdict(&report, "violated")), (1, vec!["safe", "bounded"]));
    assert_eq!(report["checks"][0]["trace"], json!([{"transition": "T1"}, {"transition": "T2"}]));
    assert_eq!(report["checks"][0]["explanation"], "P4 can hold 2 tokens.");
    assert_eq!(report["state_space"]["states"], "inf");
}
