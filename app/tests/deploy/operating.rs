//! What an operator sees and does from the command line.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use netwright_model::device::DeviceState;

use crate::rig::*;

#[test]
fn status_describes_the_run_and_the_node_is_private_and_alone() {
    let rig = Rig::deployed("1h");
    rig.run("status").ends(0, &["Door is running", "commanded locked, reported locked", "reported closed"]);
    let json: serde_json::Value = serde_json::from_str(&rig.run("status --json").ends(0, &[]).text).unwrap();
    assert_eq!((&json["condition"], &json["verdicts"][0]["verdict"]), (&"running".into(), &"holds".into()));
    assert_eq!(json["lists"], serde_json::json!([]), "a real site's cards are not listed");
    rig.run("status --node other").ends(2, &["`other`"]);
    rig.run("act contact open").ends(2, &["no emulated devices"]);
    rig.run("node").ends(2, &["already running"]);

    let mode = |name| rig.in_home(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("."), mode("socket")), (0o700, 0o600));
}

#[test]
fn an_operator_sends_inputs_and_answers_questions_under_the_sites_schedules() {
    let rig = Rig::new();
    for file in ["gatekeeper.ron", "gatekeeper.site.ron"] {
        fs::copy(sample(file), rig.path(file)).unwrap();
    }
    rig.edit("gatekeeper.site.ron", "Mon-Fri 08:00-18:00", "Mon-Sun, Holiday 00:00-24:00");
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030405").ends(0, &[]);
    let number = rig.await_status(|status| !status.questions.is_empty()).questions[0].number;
    rig.run("status").ends(0, &["asks porter: Admit the holder of 0102030405 (yes, no)", "fire, all_clear"]);
    rig.run(&format!("answer {number} maybe")).ends(2, &["its answers are yes, no"]);
    rig.run(&format!("answer {number} yes")).ends(0, &["answers yes to: Admit the holder of 0102030405"]);
    rig.await_log("told to be unlocked");
    rig.run(&format!("answer {number} yes")).ends(2, &["is not open"]);
    rig.run("send fier").ends(2, &["did you mean `fire`"]);
    rig.run("send fire").ends(0, &[]);
    rig.run("status").ends(0, &["Latest alerts", "Fire: the gate is released"]);

    rig.run("stop").ends(0, &[]);
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030407").ends(0, &[]);
    rig.await_status(|status| !status.questions.is_empty());
    rig.run(&format!("answer {number} yes")).ends(2, &["is not open"]);

    rig.run("send fire").ends(0, &[]);
    rig.run("send all_clear").ends(0, &[]);
    rig.edit("gatekeeper.site.ron", "\"Mon-Sun, Holiday 00:00-24:00\"", "");
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030406").ends(0, &[]);
    rig.await_log("Refused 0102030406");
}

#[test]
fn the_reasoning_samples_run_and_what_was_learned_outlasts_a_kill() {
    let rig = Rig::new();
    for file in ["reservoir.ron", "smart-house.ron"] {
        fs::copy(sample(file), rig.path(file)).unwrap();
    }
    rig.run("deploy reservoir.ron --emulate").ends(0, &[]);
    for act in ["gauge[3] measure 12.5", "water[3] measure 9"] {
        rig.run(&format!("act {act}")).ends(0, &[]);
    }
    rig.await_status(|status| {
        status.role("water[3]").is_some_and(|it| it.readings.iter().any(|(_, degrees)| degrees.get() == 9.0))
    });
    rig.run("send domestic").ends(0, &[]);
    rig.await_log("Reservoir[3] (capacity now 0.55, cooperation 0.55) did its task");
    rig.signal_node("KILL");
    rig.run("deploy reservoir.ron --emulate").ends(0, &[]);
    assert!(belief(&rig.status(), "Information", "records").unwrap().contains("Reservoir[3]: 0.55"));

    rig.edit("smart-house.ron", "after 2min [fine]", "after 200ms [fine]");
    rig.run("deploy smart-house.ron --emulate").ends(0, &[]);
    rig.run("act thermal measure 2").ends(0, &[]);
    rig.run("act pressure measure 60").ends(0, &[]);
    rig.await_log("activity is working");
    rig.await_status(|status| status.role("ceiling").unwrap().reported == Some(DeviceState::On));
}
