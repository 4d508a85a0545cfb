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
        let (status, report) = verify(&path, &[&limit[..], &["--check", "deadlock-free"]].concat());
        assert_eq!((status, with_verdict(&report, "unknown")), (3, vec!["deadlock-free"]));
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
        (sample("door.ron"), &["--timeout", "nan"], "seconds"),
    ] {
        let ran = run("verify", &file, options);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(says), "{}", ran.stderr);
    }
}
