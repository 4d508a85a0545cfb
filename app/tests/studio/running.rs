use std::time::Duration;

use egui::{Key, Modifiers};
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::Condition;
use netwright_verifier::Limits;

use crate::window::Desk;

#[test]
fn the_door_is_deployed_worked_found_again_replaced_and_stopped() {
    let desk = Desk::new();
    let path = desk.copy_sample("door.ron");
    desk.copy_sample("door.site.ron");
    let mut window = desk.open(Some(&path));
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Deployed");
    window.click("All agents");
    window.wait_for("state Locked of Door, active");
    window.click("a stranger");
    window.wait_for("Refused card");
    assert!(window.shows("no from Database to Decision") && !window.shows("admit from Decision to Door"));
    assert!(window.shows("Reader: entrance is shown 0BAD"));
    window.click("staff 1");
    window.wait_for("Staff card 1F00644BB6");
    window.wait_for("state Locked of Door, active");
    window.click("Open the door");
    window.wait_for("state Alarm of Door, active");
    assert!(window.shows("Latest alerts") && window.shows("Door: Alarm"));
    let site = desk.path("door.site.ron");
    let text = std::fs::read_to_string(&site).unwrap();
    std::fs::write(&site, text.replace("0500207B32", "0500207B33")).unwrap();
    window.wait_for("Site changed");
    std::fs::write(&site, text).unwrap();
    window.wait_for("Deployed");

    let mut window = desk.open(Some(&path));
    window.click("Door");
    window.wait_for("state Alarm of Door, active");
    window.double_click(window.rect("transition Ajar → Alarm of Door").center());
    window.enter("after 30s");
    window.wait_for("Verified");
    assert!(window.shows("The node runs another design") && !window.shows(", active"));

    let first = desk.node.status().unwrap().unwrap().digest;
    for (answer, is_replaced) in [("Cancel", false), ("Replace", true)] {
        window.press(Modifiers::NONE, Key::F5);
        window.wait_for("every agent will start afresh");
        window.click(answer);
        window.wait_for(if is_replaced { "Deployed" } else { "The node runs another design" });
        assert_eq!(desk.node.status().unwrap().unwrap().digest != first, is_replaced);
    }
    window.click("Stop");
    window.wait_for("Not deployed");
    assert_eq!(desk.node.status().unwrap().unwrap().condition, Condition::Stopped);
}

#[test]
fn an_undecided_design_is_deployed_only_on_the_designers_word() {
    let desk = Desk::new();
    let no_time = Limits { time: Some(Duration::ZERO), ..Limits::default() };
    let mut window = desk.open_within(Some(&desk.copy_sample("door.ron")), no_time);
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Deploy with undecided checks?");
    assert_eq!(desk.node.status().unwrap(), None);
    window.click("Deploy anyway");
    window.wait_for("Deployed");
    let verdicts = desk.node.status().unwrap().unwrap().verdicts;
    assert!(verdicts.iter().any(|check| matches!(check.verdict, Verdict::Unknown { .. })));
}

#[test]
fn the_live_node_takes_an_operators_input_and_an_answer() {
    let desk = Desk::new();
    let path = desk.path("ask.ron");
    let design = r#"Design(version: 1, inputs: ["ring"], people: ["porter"], agents: [(name: "Gate", initial: "Shut",
        states: [(name: "Shut"), (name: "Asking", entry: "ask porter \"Admit them\" within 1h"), (name: "Open", kind: Idle)],
        transitions: [(from: "Shut", to: "Asking", label: "operator.ring"), (from: "Asking", to: "Open", label: "porter.yes"),
            (from: "Asking", to: "Shut", label: "porter.timeout"), (from: "Asking", to: "Shut", label: "porter.no")])])"#;
    std::fs::write(&path, design).unwrap();
    let mut window = desk.open(Some(&path));
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("state Shut of Gate, active");
    window.click("ring");
    window.wait_for("Gate asks porter");
    window.click("yes");
    window.wait_for("state Open of Gate, active");
}
