use serde_json::Value;

use crate::{altered, run, sample};

fn simulate(steps: &str, options: &[&str]) -> crate::Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    std::fs::write(&path, format!("Scenario(version: 1, steps: [{steps}])")).unwrap();
    run("simulate", &sample("door.ron"), &[&["--scenario", path.to_str().unwrap()], options].concat())
}

#[test]
fn an_expectation_that_is_not_met_fails_with_its_step_and_what_led_to_it() {
    let card = r#"Show("entrance", "1f:00:64:4b:b6")"#;
    for (expectation, says) in [
        (r#"Expect("Door.Alarm")"#, "`Door.Alarm` is not true"),
        (
            r#"Within("50ms", "lock.reported == unlocked")"#,
            "at 0.050 s: `lock.reported == unlocked` did not come true within 50ms",
        ),
        (
            r#"For("6s", "lock.commanded == unlocked")"#,
            "at 5.100 s: `lock.commanded == unlocked` did not stay true for 6s",
        ),
        (r#"Logged("Refused")"#, "nothing with `Refused` has been logged"),
    ] {
        let ran = simulate(&format!("{card}, {expectation}"), &[]);
        assert!(
            ran.status == 1 && ran.stdout.contains("FAILED  mine: step 2") && ran.stdout.contains(says),
            "{}",
            ran.stdout
        );
        assert!(ran.stdout.contains("Door goes from Locked to Admitted"), "{}", ran.stdout);
    }
    let report: Value = serde_json::from_str(
        &simulate(r#"Expect("true"), Expect("false")"#, &["--json", "--seed", "7"]).stdout,
    )
    .unwrap();
    let ran = &report["scenarios"][0];
    assert!(
        ran["passed"] == false
            && ran["seed"] == 7
            && ran["expectations_met"] == 1
            && ran["failure"]["step"] == 2
    );
}

#[test]
fn a_scenario_that_does_not_fit_the_design_is_bad_input() {
    for (steps, says) in [
        (
            r#"Wait("1s"), Expect("Door.Alram")"#,
            "step 2: `Alram` is not a state, goal or belief of Door; did you mean `Alarm`?",
        ),
        (r#"Silence("lokc")"#, "did you mean `lock`"),
        (r#"Report("contact", Locked)"#, "it is a contact"),
        (r#"Wait("5")"#, "`5` is not a duration"),
        (r#"Wiat("5s")"#, "did you mean `Wait`"),
    ] {
        let ran = simulate(steps, &[]);
        assert!(ran.status == 2 && ran.stderr.contains(says), "{}", ran.stderr);
    }
    let ran = run("simulate", &sample("faulty/safe.ron"), &[]);
    assert!(ran.status == 2 && ran.stderr.contains("no scenarios"), "{}", ran.stderr);
}

#[test]
fn a_changed_design_fails_the_scenario_that_it_breaks() {
    let folder = tempfile::tempdir().unwrap();
    let design = altered(&folder, "door.ron", " and lock.commanded == unlocked]", "]");
    let (site, scenario) = (sample("door.site.ron"), sample("door.scenarios/power-cut.ron"));
    let ran = run(
        "simulate",
        &design,
        &["--site", site.to_str().unwrap(), "--scenario", scenario.to_str().unwrap()],
    );
    assert!(ran.status == 1 && ran.stdout.contains("0 of 1 scenario passed"), "{}", ran.stdout);
    assert!(
        run("simulate", &sample("door.ron"), &["--scenario", "power-cut"])
            .stdout
            .contains("1 of 1 scenario passed")
    );
}
