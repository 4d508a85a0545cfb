//! Each sample proves what it says.

use std::path::PathBuf;

use serde_json::json;

use crate::{altered, errors, run, sample, verify, with_verdict};

fn designs(folder: &str) -> Vec<PathBuf> {
    let paths = sample(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| {
            path.to_str().is_some_and(|name| name.ends_with(".ron") && !name.ends_with(".site.ron"))
        })
        .collect()
}

#[test]
fn every_sample_and_protocol_passes_every_check() {
    let all = [designs(""), designs("../assets/protocols")].concat();
    assert_eq!(all.len(), 17);
    for design in all {
        let (status, report) = verify(&design, &[]);
        assert_eq!(
            (status, with_verdict(&report, "holds").len()),
            (0, report["checks"].as_array().unwrap().len()),
            "{design:?}"
        );
    }
}

#[test]
fn every_samples_scenarios_pass_in_any_order_of_steps() {
    for design in designs("") {
        for options in [&[][..], &["--seed", "1"], &["--seed", "2"]] {
            let ran = run("simulate", &design, options);
            assert!(
                ran.status == 0 && ran.stdout.matches("  passed").count() >= 2,
                "{design:?}: {}{}",
                ran.stdout,
                ran.stderr
            );
        }
    }
}

#[test]
fn a_planted_fault_violates_the_never_and_the_possible_of_each_other_sample() {
    let folder = tempfile::tempdir().unwrap();
    for (file, old, new, property) in [
        ("gatekeeper.ron", "entry: \"bolt.lock\"", "entry: \"bolt.unlock\"", "open-for-a-reason"),
        (
            "gatekeeper.ron",
            "context: \"office_hours\"",
            "context: \"office_hours and burning\"",
            "guests-get-in",
        ),
        ("airlock.ron", "outer.lock; inner.lock", "inner.lock", "one-at-a-time"),
        ("airlock.ron", "request(index)", "request(1)", "inner-opens"),
        ("turnstiles.ron", ", exit: \"barrier.lock\"", "", "shut-unless-open"),
        ("turnstiles.ron", "[card in staff]", "[card in staff and sender == Turnstile[1]]", "both-open"),
        ("night-watch.ron", "broadcast cancel to Room", "send cancel to Room[1]", "not-by-day"),
        ("night-watch.ron", ", entry: \"reply opened to Watch\"", "", "guard-is-asked"),
        ("lockers.ron", "send reject to sender", "send accept to sender", "one-winner"),
        ("lockers.ron", "call / reply bid", "call [index < 3] / reply bid", "all-in-use"),
        (
            "smart-house.ron",
            "when Interface.short and",
            "when Ready and Interface.short and",
            "spares-the-store",
        ),
        ("smart-house.ron", "lamp_on / lamp.on", "lamp_on / lamp.off", "lights-the-desk"),
        ("reservoir.ron", "send accept to winner", "broadcast accept to Reservoir", "one-winner"),
        ("reservoir.ron", "label: \"accept\"", "label: \"accept [index < 3]\"", "any-can-supply"),
        ("neighbourhood.ron", "/ caller = sender", "/ log sender", "knows-who-calls"),
        (
            "neighbourhood.ron",
            "broadcast help(calls) to Home",
            "send help(calls) to Home[if(index == 1, 2, 1)]",
            "neighbours-help",
        ),
        ("situations.ron", ", exit: \"siren.off\"", "", "siren-has-a-reason"),
        ("situations.ron", "context: \"watch.burst\"", "context: \"false\"", "both-at-once"),
        ("care-home.ron", "broadcast fire to Door", "send fire to Door[1]", "fire-unlocks-every-exit"),
        ("care-home.ron", "safe: Unlocked", "safe: Locked", "fire-unlocks-every-exit"),
        ("care-home.ron", "[lock.commanded == unlocked]", "[lock.commanded == locked]", "locked-otherwise"),
        ("care-home.ron", "[turn < handsets]", "[turn < 7]", "everyone-can-work"),
    ] {
        let (status, report) = verify(&altered(&folder, file, old, new), &["--check", property]);
        assert_eq!((status, errors(&report)), (1, vec![property]));
    }
}

#[test]
fn a_planted_fault_violates_each_of_the_doors_properties() {
    let folder = tempfile::tempdir().unwrap();
    for (old, new, property) in [
        ("no / log", "no / send admit to Door; log", "staff-only"),
        ("was_staff = false; send no", "was_staff = false; send yes", "staff-only"),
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
