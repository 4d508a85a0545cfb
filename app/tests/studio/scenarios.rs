use egui::{Key, Modifiers};
use netwright_model::scenario::{Lasting, Scenario, Step};

use crate::window::{Desk, Window};

fn door(desk: &Desk) -> Window {
    desk.copy_sample("door.site.ron");
    desk.open_sample("door.ron")
}

fn expect(window: &mut Window, kind: &str, text: &str) {
    window.click(&format!("Expect {kind}"));
    window.click("Expectation");
    window.enter(text);
}

#[test]
fn expectations_are_added_judged_removed_and_saved() {
    let desk = Desk::new();
    let mut window = door(&desk);
    window.command("Scenarios");
    window.accept("staff 1");
    expect(&mut window, "now", "lock.reportd == unlocked");
    assert!(window.shows("reported") && !window.shows("2. "));
    expect(&mut window, "now", "lock.reported == unlocked");
    assert!(window.shows(r#"2. Expect("lock.reported == unlocked"): failed"#));
    window.click("Remove step 2");
    expect(&mut window, "within", "lock.reported == unlocked");
    assert!(window.shows(r#"2. Within("1s", "lock.reported == unlocked"): met"#));
    window.click(r#"1. ShowOneOf("entrance", "staff", 1)"#);
    expect(&mut window, "now", "lock.commanded == unlocked");
    window.click("Save as a scenario…");
    window.enter("opens");
    window.wait_for("opens: passed");
    let steps = Scenario::open(&desk.path("door.scenarios/opens.ron")).unwrap().steps;
    let expected = [
        Step::Expect("lock.commanded == unlocked".to_owned()),
        Step::Within(Lasting(1000), "lock.reported == unlocked".to_owned()),
    ];
    assert_eq!(steps[1..], expected);

    window.command("Save as…");
    window.enter("copy");
    assert!(window.shows("The site and the scenarios stay with") && !desk.path("copy.site.ron").exists());
}

#[test]
fn a_scenario_that_was_written_with_made_up_cards_passes_with_the_sites() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.command("Scenarios");
    window.accept("staff 1");
    expect(&mut window, "within", "Door.Unlocked");
    window.click("Save as a scenario…");
    window.enter("opens");
    window.wait_for("opens: passed");
    let site = |second: &str| {
        let tags = format!(r#"[(id: "1F00644BB6", revoked: true), {second}]"#);
        let text = format!(r#"Site(version: 1, lists: [(name: "staff", tags: {tags})])"#);
        std::fs::write(desk.path("door.site.ron"), text).unwrap();
    };
    site("");
    window.wait_for("opens: not run");
    window.wait_for(r#"1. ShowOneOf("entrance", "staff", 1): failed"#);
    site(r#"(id: "0500207B32")"#);
    window.wait_for("opens: passed");
    window.wait_for(r#"2. Within("1s", "Door.Unlocked"): met"#);
}

#[test]
fn neither_an_unsaved_expectation_nor_a_change_to_the_file_is_lost() {
    let desk = Desk::new();
    let mut window = door(&desk);
    window.command("Scenarios");
    window.wait_for("Expect next");
    expect(&mut window, "now", "Door.Locked");
    window.key(Key::F6);
    window.wait_for("Each thing that you do");
    window.press(Modifiers::COMMAND, Key::N);
    window.click("Show them");
    window.click("run 1");
    window.wait_for(r#"1. Expect("Door.Locked"): met"#);
    window.click("Save as a scenario…");
    window.enter("shut");
    window.wait_for("shut: passed");

    let rewrite = |condition: &str| {
        let text = format!(r#"Scenario(version: 1, steps: [Expect("{condition}")])"#);
        std::fs::write(desk.path("door.scenarios/shut.ron"), text).unwrap();
    };
    rewrite("Reader.Listening");
    window.wait_for(r#"1. Expect("Reader.Listening"): met"#);
    expect(&mut window, "now", "Door.Locked");
    rewrite("Door.Alarm");
    window.wait_for("shut: failed");
    window.click("Save as a scenario…");
    window.key(Key::Enter);
    assert!(window.shows("has changed since it was opened") && window.shows(r#"2. Expect("Door.Locked")"#));
}

#[test]
fn an_unsaved_expectation_outlasts_a_crash() {
    let desk = Desk::new();
    let mut window = door(&desk);
    window.command("Scenarios");
    window.wait_for("Expect next");
    expect(&mut window, "within", "Door.Locked");
    window.wait_for(r#"1. Within("1s", "Door.Locked"): met"#);
    eframe::App::on_exit(window.harness.state_mut(), None);
    drop(window);
    let mut window = desk.open_within(None, Default::default());
    window.click("Recover");
    window.accept("run 1");
    window.wait_for(r#"1. Within("1s", "Door.Locked"): met"#);
}

#[test]
fn a_first_reading_may_be_zero() {
    let desk = Desk::new();
    let text = r#"Design(version: 1, agents: [(name: "Room", initial: "Mild", states: [(name: "Mild")],
        devices: [(name: "outside", kind: Temperature)])])"#;
    std::fs::write(desk.path("room.ron"), text).unwrap();
    let mut window = desk.open(Some(&desk.path("room.ron")));
    window.command("Scenarios");
    window.accept("outside.temperature");
    window.enter("0");
    assert!(window.shows(r#"1. Measure("outside", Temperature, 0"#) && !window.shows("2. "));
}

#[test]
fn an_edit_runs_the_scenarios_again_and_keeps_the_run_in_hand() {
    let (desk, path) = (Desk::new(), "door.scenarios/opens.ron");
    // The clock stops when the lock has opened, so it is still open at the third step.
    let text = r#"// Kept.
        Scenario(version: 1, steps: [Show("entrance", "1F00644BB6"), Within("1h", "Door.Unlocked"),
            For("3s", "Door.Unlocked")])"#;
    std::fs::create_dir(desk.path("door.scenarios")).unwrap();
    std::fs::write(desk.path(path), text).unwrap();
    let mut window = door(&desk);
    window.accept("scenarios: The scenario passes.");
    window.accept("opens: passed");
    assert!(window.shows(r#"3. For("3s", "Door.Unlocked"): met"#));

    window.press(Modifiers::COMMAND, Key::F);
    window.enter("after 5s / lock");
    window.click("Label");
    window.enter("after 1s / lock.lock");
    window.accept("scenarios: The scenario fails.");
    window.wait_for(r#"3. For("3s", "Door.Unlocked"): failed"#);

    window.click("Remove step 3");
    window.click("Save as a scenario…");
    window.key(Key::Enter);
    window.click("Replace");
    window.wait_for("opens: passed");
    assert!(std::fs::read_to_string(desk.path(path)).unwrap().starts_with("// Kept."));
}

#[test]
fn simulating_on_from_an_earlier_step_keeps_the_run_with_its_unsaved_expectation() {
    let desk = Desk::new();
    let mut window = door(&desk);
    window.command("Scenarios");
    window.accept("staff 1");
    expect(&mut window, "within", "Door.Unlocked");
    window.click_at(window.rect("Timeline").left_center() + egui::vec2(2.0, 0.0));
    window.click("Simulate on from here");
    assert!(!window.shows("Door.Unlocked"));
    window.click("run 1");
    window.wait_for(r#"2. Within("1s", "Door.Unlocked"): met"#);
}

#[test]
fn a_change_to_a_constant_that_only_a_scenario_names_runs_it_again() {
    let desk = Desk::new();
    let design = r#"Design(version: 1, constants: [(name: "most", value: "1")],
        agents: [(name: "A", initial: "S", states: [(name: "S", kind: Idle)])])"#;
    std::fs::write(desk.path("a.ron"), design).unwrap();
    std::fs::create_dir(desk.path("a.scenarios")).unwrap();
    std::fs::write(desk.path("a.scenarios/one.ron"), r#"Scenario(version: 1, steps: [Expect("most == 1")])"#)
        .unwrap();
    let mut window = desk.open(Some(&desk.path("a.ron")));
    window.wait_for("The scenario passes");
    window.find("constant most");
    window.fill("Value", "2");
    window.wait_for("The scenario fails");
}
