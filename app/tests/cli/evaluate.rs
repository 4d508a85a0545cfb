//! `netwright evaluate`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{altered, run, sample};

/// A bell is rung on the hour, and answered after a minute or after ten.
const BELL: &str = r#"Design(version: 1, messages: [(name: "go")], inputs: ["ring"],
    agents: [
        (name: "Hall", behaviours: [(name: "loud", per_message: 0.5)], initial: "S", states: [(name: "S")],
            transitions: [(from: "S", label: "operator.ring / send go to Porter")]),
        (name: "Porter", initial: "Free", states: [(name: "Free"), (name: "Busy", ignore: ["go"])],
            behaviours: [
                (name: "brisk", under: ["haste"], power: 2.0, tasks: ["hurry"]),
                (name: "slow", under: ["thrift"], power: 0.5),
                (name: "deaf"),
                (name: "greedy", power: 9.0),
            ],
            transitions: [
                (from: "Free", to: "Busy", label: "go"),
                (from: "Busy", to: "Free", label: "after 1min [brisk]"),
                (from: "Busy", to: "Free", label: "after 10min [slow]"),
            ]),
    ],
    links: [(from: "Hall", to: "Porter")],
    policies: [
        (name: "haste", priority: ResponseTime, power_limit: 3.0),
        (name: "thrift", priority: EnergyEfficiency, power_limit: 3.0),
    ],
    evaluation: (days: 4, tick: "30min",
        world: [(name: "until", start: "24")],
        cases: [(name: "Long"), (name: "Short", sets: "until = 12")],
        feeds: [(to: "operator.ring", value: "hour % 1 == 0 and hour < until")],
        task: (begins: "hour % 1 == 0 and hour < until", ends: "Porter.Free", deadline: "11min", per_message: "6s"),
        quality: "if(hour < 6, 1, if(hour < 12, 0))",
        load: "1",
    ),
)"#;

fn evaluate(file: &Path, options: &[&str]) -> (i32, Value) {
    let ran = run("evaluate", file, &[&["--json"], options].concat());
    (ran.status, serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr)))
}

fn bell(old: &str, new: &str) -> (i32, Value) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bell.ron"), BELL.replace(old, new)).unwrap();
    evaluate(&folder.path().join("bell.ron"), &[])
}

fn means(figures: &Value) -> [f64; 5] {
    ["success_rate", "quality", "response_seconds", "messages", "cost"].map(|it| mean(figures, it))
}

fn ranked(policy: &Value) -> Vec<&str> {
    policy["ranking"].as_array().unwrap().iter().map(|it| it["candidate"].as_str().unwrap()).collect()
}

#[test]
fn figures_are_those_worked_out_by_hand() {
    let (status, report) = bell("", "");
    let names: Vec<_> = report["candidates"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!((status, json!(names)), (0, json!(["brisk", "slow", "deaf"])));
    let [brisk, slow, deaf] = [0, 1, 2].map(|at| &report["candidates"][at]);
    assert_eq!(means(&brisk["measured"]["figures"]), [1.0, 0.5, 66.0, 18.0, 24.0 * 3.0 + 9.0]);
    assert_eq!(means(&slow["measured"]["cases"][1]["figures"]), [1.0, 0.5, 606.0, 12.0, 24.0 * 1.5 + 6.0]);
    assert_eq!(brisk["measured"]["by_hour"]["messages"][13]["mean"], 0.5);
    assert_eq!((&deaf["conflicts"][0]["check"], &deaf["measured"]), (&json!("never-stuck"), &Value::Null));
    let [haste, thrift] = [0, 1].map(|at| &report["policies"][at]);
    assert_eq!((ranked(haste), ranked(thrift)), (vec!["brisk", "slow"], vec!["slow", "brisk"]));
    assert_eq!(haste["discarded"], json!(["deaf"]));
    assert!((haste["ranking"][0]["score"]["mean"].as_f64().unwrap() - 0.9 / 81.0).abs() < 1e-12);
}

#[test]
fn a_report_has_the_rankings_and_charts_unless_asked_not_to() {
    let folder = tempfile::tempdir().unwrap();
    let (file, out) = (folder.path().join("bell.ron"), folder.path().join("out.html"));
    std::fs::write(&file, BELL.replace("\"Short\"", "\"<Short>\"")).unwrap();
    let report = |options: &[&str]| {
        run("report", &file, &[&["-o", out.to_str().unwrap()], options].concat());
        std::fs::read_to_string(&out).unwrap()
    };
    let page = report(&["--days", "6"]);
    for words in [
        "the same 6 days",
        "1. brisk",
        "Porter can be left in Busy",
        "Case: &lt;Short&gt;",
        "Hour of the day",
        "Days, %",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(report(&["--days", "1"]).contains("The design was not evaluated"));
    std::fs::write(folder.path().join("bell.site.ron"), r#"Site(version: 1, time_zone: "secret")"#).unwrap();
    let page = report(&[]);
    assert!(
        page.contains("Its site does not fit") && !page.contains("bell.site") && !page.contains("secret")
    );
    assert!(!report(&["--no-evaluation"]).contains("Policies and behaviours"));
}

#[test]
fn a_load_counts_for_as_long_as_it_is_on_within_a_tick() {
    let (_, report) = bell("load: \"1\"", "load: \"if(Porter.Busy, 60, 0)\"");
    let costs = [0, 1].map(|at| mean(&report["candidates"][at]["measured"]["cases"][0]["figures"], "cost"));
    assert_eq!(
        costs.map(|cost| (cost * 1e6).round() / 1e6),
        [24.0 * (2.0 + 0.5 + 1.0), 24.0 * (0.5 + 0.5 + 10.0)]
    );
}

#[test]
fn what_a_design_does_changes_no_draw() {
    let (_, report) = bell("if(hour < 6, 1, if(hour < 12, 0))", "if(Porter.brisk, 0 * random, 0) + random");
    let [brisk, slow] = [0, 1].map(|at| mean(&report["candidates"][at]["measured"]["figures"], "quality"));
    assert!(brisk == slow && (0.4..0.6).contains(&brisk), "{brisk} and {slow}");
}

#[test]
fn a_task_past_its_deadline_fails_and_counts_with_the_deadline() {
    let (_, report) = bell("11min", "10min");
    assert_eq!(means(&report["candidates"][1]["measured"]["figures"])[..3], [0.0, 0.5, 600.0]);
}

#[test]
fn a_policy_that_nothing_sound_fits_is_an_error() {
    let (status, report) = bell("EnergyEfficiency, power_limit: 3.0", "EnergyEfficiency, power_limit: 0.1");
    assert_eq!((status, ranked(&report["policies"][1])), (1, vec![]));
    assert_eq!(report["policies"][1]["misfit"], "it draws 0.50, over the limit of 0.1");
}

#[test]
fn a_seed_repeats_exactly_on_any_number_of_cores() {
    let on = |threads: &str, seed: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_netwright"));
        command.arg("evaluate").arg(sample("reservoir.ron")).args(["--json", "--days", "6", "--seed", seed]);
        let output = command.env("RAYON_NUM_THREADS", threads).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["candidates"].take()
    };
    let first = on("1", "7");
    assert_eq!(first, on("3", "7"));
    assert_ne!(first, on("3", "8"));
    for case in 0..3 {
        let messages = |at: usize| mean(&first[at]["measured"]["cases"][case]["figures"], "messages");
        assert!(messages(0) < messages(1), "the improved protocol sends more in case {case}");
    }
}

fn mean(figures: &Value, name: &str) -> f64 {
    figures[name]["mean"].as_f64().unwrap()
}

#[test]
fn the_smart_houses_candidates_with_conflicts_are_discarded() {
    let folder = tempfile::tempdir().unwrap();
    // With the sensors' periods, this keeps a debug build's days short.
    let text = std::fs::read_to_string(altered(&folder, "smart-house.ron", "tick: \"1min\"", "tick: \"1h\""))
        .unwrap();
    let file = folder.path().join("smart-house.ron");
    std::fs::write(
        &file,
        text.replace("after 1min", "after 30min")
            .replace("after 2min", "after 40min")
            .replace("after 10min", "after 1h"),
    )
    .unwrap();
    let ran = run("evaluate", &file, &["--days", "8"]);
    let discarded = ran.stdout.split("Discarded for conflicts").nth(1).unwrap().split("\n\n").next().unwrap();
    assert_eq!(
        (ran.status, discarded.matches("asleep").count(), discarded.matches("alone").count()),
        (0, 5, 0)
    );
    assert!(discarded.contains("Decision can be left in Asking with no way out."), "{discarded}");
    assert!(ran.stdout.contains("The design adopts fast + bypassed + serving, which is"), "{}", ran.stdout);
}

#[test]
fn what_cannot_be_evaluated_says_why() {
    for (file, options, says) in [
        ("door.ron", &[][..], "it has no evaluation yet"),
        ("nets/smart-house-1.pnml", &[], "only a design"),
        ("reservoir.ron", &["--days", "1"], "from 6 to 10000 days"),
    ] {
        let ran = run("evaluate", &sample(file), options);
        assert!(ran.status == 2 && ran.stderr.contains(says), "{}", ran.stderr);
    }
}

#[test]
fn a_candidate_that_holds_only_on_one_node_has_a_conflict_on_a_site_that_splits_it() {
    let folder = tempfile::tempdir().unwrap();
    let nodes = r#"[(name: "hall", agents: ["Hall"]), (name: "lodge", agents: ["Porter"])]"#;
    std::fs::write(folder.path().join("bell.ron"), BELL).unwrap();
    std::fs::write(folder.path().join("bell.site.ron"), format!("Site(version: 1, nodes: {nodes})")).unwrap();
    let (status, report) = evaluate(&folder.path().join("bell.ron"), &[]);
    assert_eq!((status, &report["candidates"][0]["conflicts"][0]["check"]), (1, &json!("safe")), "{report}");
}

#[test]
fn a_candidate_that_earns_more_than_it_costs_ranks_first() {
    for load in ["-1.5", "-9"] {
        let (_, report) = bell("load: \"1\"", &format!("load: \"{load}\""));
        let thrift = &report["policies"][1];
        assert_eq!((ranked(thrift), &thrift["ranking"][0]["score"]), (vec!["slow", "brisk"], &Value::Null));
    }
}

#[test]
fn a_json_report_says_why_it_has_no_evaluation() {
    let folder = tempfile::tempdir().unwrap();
    let design = folder.path().join("bell.ron");
    std::fs::write(&design, BELL.replace("load: \"1\"", "load: \"wattage\"")).unwrap();
    let report: Value = serde_json::from_str(&crate::outputs::written("report", &design, "json").1).unwrap();
    assert!(report["evaluation_problem"].as_str().unwrap().contains("wattage"));
}
