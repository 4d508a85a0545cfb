use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use netwright_model::scenario::{Scenario, Step};

use crate::window::Desk;

#[test]
fn a_counterexample_is_played_charted_scrubbed_and_simulated_on() {
    let desk = Desk::new();
    let mut window = desk.open_sample("faulty/never-stuck.ron");
    window.click("never-stuck: violated");
    window.click("Play the counterexample");
    window.wait_for("state Waiting of Decision, active");
    assert!(window.shows("Step 1 of") && window.shows("question from Decision to Database"));
    let timeline = window.rect("Timeline");
    window.drag(timeline.left_center() + vec2(4.0, 0.0), timeline.right_center());
    assert!(
        window.shows("state Asking of Decision, active")
            && window.shows("state BackingUp of Database, active")
    );
    window.click("Simulate on from here");
    window.press(Modifiers::NONE, Key::F8);
    window.wait_for("state Ready of Database, active");
    assert!(window.shows("state Asking of Decision, active") && window.shows("discards question"));
}

#[test]
fn a_run_is_driven_by_hand_taken_back_and_saved_as_a_scenario() {
    let desk = Desk::new();
    desk.copy_sample("door.site.ron");
    let mut window = desk.open_sample("door.ron");
    window.press(Modifiers::NONE, Key::F6);
    window.click("All agents");
    window.click("a stranger");
    assert!(window.shows("no from Database to Decision") && window.shows("asked = 0BAD"));
    window.click("Decision: Waiting");
    let timeline = window.rect("Timeline");
    window.click_at(timeline.left_center() + vec2(2.0, 0.0));
    window.click("Simulate on from here");
    assert!(!window.shows("no from Database"));
    window.click("staff 1");
    window.click("lock.done");
    window.wait_for("state Unlocked of Door, active");
    window.click("Scenarios");
    window.click("Save as a scenario…");
    window.press(Modifiers::NONE, Key::Enter);
    let steps = Scenario::open(&desk.path("door.scenarios/scenario.ron")).unwrap().steps;
    assert!(
        matches!(&steps[..2], [Step::ShowOneOf(_, list, 1), Step::End(_, true)] if list == "staff"),
        "{steps:?}"
    );
    assert!(steps.contains(&Step::Expect("Door.Unlocked".to_owned())));
    window.accept("scenario: passed");
    window.click("Sequence chart");
    assert!(window.shows("Step 1 of") && window.shows("admit from Decision to Door"));
}

#[test]
fn the_agents_steps_are_chosen_one_by_one_and_intentions_are_shown() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("gatekeeper.ron")));
    window.wait_until("its net", |window| !window.shows("Compiling"));
    window.press(Modifiers::NONE, Key::F6);
    window.wait_for(": idle");
    window.click("Let me choose each agent's step");
    window.click("a stranger");
    assert!(window.shows("The agents can"));
    window.press(Modifiers::NONE, Key::F8);
    window.wait_for(": running");
}

#[test]
fn among_many_devices_some_can_be_shown_alone() {
    let desk = Desk::new();
    let text = r#"Design(version: 1, agents: [(name: "Saw", instances: 4, initial: "Off", states: [(name: "Off")],
        devices: [(name: "switch", kind: Button), (name: "guard", kind: Contact)])])"#;
    std::fs::write(desk.path("saws.ron"), text).unwrap();
    let mut window = desk.open(Some(&desk.path("saws.ron")));
    window.wait_for("Verified");
    window.key(Key::F6);
    assert!(window.shows("switch[4].toggle") && window.shows("Make guard[4] open"));
    window.click("Show only guard");
    assert!(!window.shows("switch[4].toggle") && window.shows("Make guard[4] open"));
}

#[test]
fn the_window_goes_on_while_a_long_scenario_is_simulated() {
    let desk = Desk::new();
    desk.copy_sample("door.site.ron");
    std::fs::create_dir(desk.path("door.scenarios")).unwrap();
    let scenario = desk.path("door.scenarios/long.ron");
    std::fs::write(&scenario, "Scenario(version: 1, steps: [])").unwrap();
    let mut window = desk.open_sample("door.ron");
    window.key(Key::F6);
    window.click("Scenarios");
    window.wait_for("long: passed");
    // The lock is tried again every twelve seconds.
    let steps = r#"Silence("lock"), Show("entrance", "1F00644BB6"), Wait("5d")"#;
    std::fs::write(&scenario, format!("Scenario(version: 1, steps: [{steps}])")).unwrap();
    window.harness.get_by_label("long: passed").click();
    window.harness.run_steps(2);
    assert!(window.shows("Simulating…"));
    window.wait_for("Step 1 of");
}

#[test]
fn a_counterexample_keeps_its_own_verdict_while_another_check_is_read() {
    let desk = Desk::new();
    let mut window = desk.open_sample("faulty/never-stuck.ron");
    window.choose("never-stuck: violated", "Play the counterexample");
    window.click("Design screen");
    window.click("safe: holds");
    window.click("Play screen");
    let says = |word| window.harness.query_all_by_label(word).next().is_some();
    assert!(says("never-stuck") && says("violated") && !says("holds"));
}

#[test]
fn no_state_stays_lit_once_the_node_has_ceased_to_run_the_design() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.key(Key::F5);
    window.wait_for("Deployed");
    window.click("All agents");
    window.wait_for("state Locked of Door, active");
    desk.node.stop().unwrap();
    window.wait_for("Not deployed");
    assert!(!window.shows(", active"));
    window.key(Key::F5);
    window.wait_for("state Locked of Door, active");
}
