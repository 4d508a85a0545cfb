use serde_json::{Value, json};

use crate::{altered, run, sample, verify, with_verdict};

#[test]
fn a_trace_is_told_in_the_designers_words_with_its_timer_race() {
    let ran = run("verify", &sample("faulty/never-stuck.ron"), &[]);
    for line in [
        "Decision can be left in Asking with no way out",
        "Database discards question in BackingUp",
        "timer race",
    ] {
        assert!(ran.stdout.contains(line), "{}", ran.stdout);
    }
}

#[test]
fn a_trace_says_where_it_passes_an_open_choice() {
    let folder = tempfile::tempdir().unwrap();
    let (_, report) = verify(
        &altered(&folder, "door.ron", "no / log", "no / send admit to Door; log"),
        &["--check", "staff-only"],
    );
    let choices: Vec<_> = report["checks"][0]["trace"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["open_choice"] == true)
        .collect();
    assert_eq!(choices.len(), 1);
    assert_eq!(choices[0]["says"][0], "The data decides against `card in staff`");
}

#[test]
fn only_the_checks_asked_for_count() {
    let (status, report) = verify(
        &sample("faulty/safe.ron"),
        &["--check", "in-range", "--threads", "1", "--engine", "explicit"],
    );
    assert_eq!((status, &report["state_space"]), (0, &Value::Null));
    assert_eq!(report["checks"], json!([{"id": "in-range", "verdict": "holds"}]));
}

#[test]
fn a_limit_ends_undecided() {
    let folder = tempfile::tempdir().unwrap();
    let marking = "<initialMarking><text>999999999999</text></initialMarking>";
    let path = folder.path().join("long.pnml");
    let net = format!(
        "<pnml><net><place id='p'>{marking}</place><transition id='t'/><arc source='p' target='t'/></net></pnml>"
    );
    std::fs::write(&path, net).unwrap();
    for (limit, says) in [(["--memory", "1"], "memory limit"), (["--timeout", "0.01"], "time limit")] {
        let (status, report) = verify(
            &path,
            &[&limit[..], &["--check", "state-space,reversible", "--engine", "explicit"]].concat(),
        );
        assert_eq!((status, with_verdict(&report, "unknown")), (3, vec!["reversible"]));
        assert!(report["checks"][0]["explanation"].as_str().unwrap().contains(says));
    }
    let (status, report) = verify(&path, &["--memory", "1", "--check", "state-space"]);
    assert_eq!((status, &report["state_space"]), (3, &Value::Null));
}

#[test]
fn bad_input_and_usage_end_with_status_2_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let slip = altered(&folder, "door.ron", "in staff", "in staf");
    for (file, options, says) in [
        (
            slip,
            &[][..],
            "transition Ready → Ready of Database: `staf` is not known here; did you mean `staff`?",
        ),
        (sample("nowhere.ron"), &[], "nowhere.ron"),
        (sample("door.site.ron"), &[], "Design"),
        (sample("door.ron"), &["--check", "saef"], "did you mean `safe`"),
        (sample("door.ron"), &["--engine", "psychic"], "symbolic"),
        (sample("door.ron"), &["--timeout", "nan"], "seconds"),
    ] {
        let ran = run("verify", &file, options);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(says), "{}", ran.stderr);
    }
}

#[test]
fn invariants_are_listed_for_people_and_for_scripts() {
    let net = sample("nets/smart-house-1.pnml");
    let ran = run("verify", &net, &["--invariants"]);
    assert!(ran.status == 0 && ran.stdout.contains("\n  P0 + P1 = 1\n"), "{}", ran.stdout);
    let (_, report) = verify(&net, &["--invariants"]);
    assert_eq!(
        report["invariants"]["places"]["vectors"][0],
        json!({"weights": {"P0": "1", "P1": "1"}, "total": "1"})
    );
    let cycles = [json!({"T1": "1", "T4": "1"}), json!({"T2": "1", "T3": "1", "T5": "1"})]
        .map(|it| json!({"weights": it}));
    assert_eq!(report["invariants"]["transitions"], json!({"kind": "minimal", "vectors": cycles}));
}

fn with_formulas(formulas: &[&str]) -> crate::Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("formulas.xml");
    let property = |(at, formula)| format!("<property><id>f{at}</id><formula>{formula}</formula></property>");
    let properties: String = formulas.iter().enumerate().map(property).collect();
    std::fs::write(&path, format!("<property-set>{properties}</property-set>")).unwrap();
    run("verify", &sample("nets/smart-house-1.pnml"), &["--json", "--formulas", path.to_str().unwrap()])
}

#[test]
fn formulas_from_a_file_are_decided() {
    let t3 = "<is-fireable><transition>T3</transition></is-fireable>";
    let ran = with_formulas(&[
        "<place-bound><place>P0</place><place>P1</place><place>P7</place></place-bound>",
        &format!("<all-paths><globally><negation>{t3}</negation></globally></all-paths>"),
        &format!(
            "<all-paths><globally><exists-path><finally>{t3}</finally></exists-path></globally></all-paths>"
        ),
        &format!("<all-paths><finally>{t3}</finally></all-paths>"),
    ]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, with_verdict(&report, "violated")), (1, vec!["f1", "f3"]));
    assert_eq!(report["checks"][0], json!({"id": "f0", "verdict": "holds", "value": "2"}));
    assert_eq!(report["checks"][1]["trace"], json!([{"transition": "T2"}]));
}

#[test]
fn a_bad_formula_is_refused_with_its_cause() {
    for (formula, says) in [
        ("<place-bound><place>P99</place></place-bound>", "the net has no place `P99`"),
        (
            "<all-paths><finally><globally><true/></globally></finally></all-paths>",
            "<globally> is not supported",
        ),
        ("<negation/>", "must hold exactly 1"),
        ("<true/></formula></property><property><id>f0</id><formula><true/>", "has the id `f0` too"),
        (&format!("{}<true/>{}", "<negation>".repeat(110), "</negation>".repeat(110)), "deep"),
    ] {
        let ran = with_formulas(&[formula]);
        assert!(ran.status == 2 && ran.stderr.contains(says), "{}", ran.stderr);
    }
}

#[test]
fn a_formula_may_not_have_the_id_of_a_check_or_of_one_in_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("formulas.xml");
    let text = "<property-set><property><id>safe</id><formula><true/></formula></property></property-set>";
    std::fs::write(&path, text).unwrap();
    let file = ["--formulas", path.to_str().unwrap()];
    for more in [file, ["--check", "safe"]] {
        let ran = run("verify", &sample("nets/smart-house-2.pnml"), &[file, more].concat());
        assert!(ran.status == 2 && ran.stderr.contains("two checks have the id `safe`"), "{}", ran.stderr);
    }
}

#[test]
fn a_contract_net_of_twenty_bidders_passes_the_standard_checks() {
    let folder = tempfile::tempdir().unwrap();
    let many = altered(&folder, "../assets/protocols/contract-net.ron", "instances: 3", "instances: 20");
    let (_, report) =
        verify(&many, &["--check", "safe,never-stuck,in-range,no-busy-loop,messages-handled,no-dead-parts"]);
    assert_eq!(with_verdict(&report, "holds").len(), 6, "{report}");
}

#[test]
fn a_design_with_too_many_markings_to_visit_is_decided_and_told() {
    let folder = tempfile::tempdir().unwrap();
    let many = altered(&folder, "turnstiles.ron", "instances: 2", "instances: 12");
    let (status, report) = verify(&many, &[]);
    assert_eq!(status, 0, "{report}");
    assert!(report["state_space"]["states"].as_str().unwrap().len() > 15);
    let text = std::fs::read_to_string(&many).unwrap();
    let timeout = text.lines().find(|line| line.contains("after 5s")).unwrap();
    let archived = text.lines().find(|line| line.contains("after 10s")).unwrap();
    std::fs::write(&many, text.replace(timeout, "").replace(archived, "")).unwrap();
    let (status, report) = verify(&many, &[]);
    assert_eq!(
        (status, with_verdict(&report, "violated")),
        (1, vec!["never-stuck", "query-ends"]),
        "{report}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_process_keeps_to_its_memory_limit() {
    let mut verifying = std::process::Command::new(env!("CARGO_BIN_EXE_netwright"));
    verifying.arg("verify").arg(sample("nets/smart-house-2.pnml")).stdout(std::process::Stdio::piped());
    let mut child = verifying
        .args(["--check", "state-space", "--engine", "symbolic", "--memory", "100"])
        .spawn()
        .unwrap();
    let mut peak_kb = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak_kb = peak.map_or(peak_kb, |it| it.trim().parse().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(3));
    assert!(String::from_utf8(ended.stdout).unwrap().contains("memory limit of 100 MB"));
    assert!((30 * 1024..=110 * 1024).contains(&peak_kb), "{peak_kb} kB");
}

#[test]
fn deploy_misses_the_site_file_before_it_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run("deploy", &altered(&folder, "door.ron", "", ""), &["--timeout", "1e-9"]);
    assert!(ran.status == 2 && ran.stderr.contains("there is no site file"), "{}", ran.stdout);
}

#[test]
fn the_help_gives_each_commands_own_default_for_the_host() {
    let help = |command: &str| run("help", std::path::Path::new(command), &[]).stdout;
    assert!(help("deploy").contains("[default: the site's; this machine"));
    assert!(help("status").contains("[default: where the node was last deployed]"));
}
