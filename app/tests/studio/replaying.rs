use egui::{Key, Modifiers};

use crate::window::{Desk, Window};

const WHY: &str = "A tag is shown at entrance: card 1F00644BB6 (Card 1)";

fn find(window: &mut Window, typed: &str) {
    window.click("Find in the record");
    window.type_over(typed);
    window.key(Key::Enter);
}

#[test]
fn the_record_says_why_the_door_opened_on_the_drawing_of_the_design_that_ran_then() {
    let desk = Desk::new();
    let path = desk.copy_sample("door.ron");
    desk.copy_sample("door.site.ron");
    let mut window = desk.open(Some(&path));
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Deployed");
    window.click("staff 1");
    window.wait_for("Staff card");
    let first = desk.node.status().unwrap().unwrap();
    let opened = first.log.iter().find(|line| line.text == "told to be unlocked").unwrap().unix_millis;

    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("after 25s", "after 30s")).unwrap();
    let mut window = desk.open(Some(&path));
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("every agent will start afresh");
    window.click("Replace");
    window.wait_for("Deployed");
    window.command("Replay the node's record");
    window.wait_for("The node starts");
    find(&mut window, "2001-01-01 03:12");
    window.wait_for("The record begins after that time");
    find(&mut window, &netwright::record::local(opened).strftime("%T").to_string());
    window.wait_for(WHY);
    find(&mut window, "card 1");
    window.wait_for("told to be unlocked, in view");
    assert!(window.shows("Another design ran then") && !window.shows(", active"));

    window.click("Open the design that ran");
    window.wait_for("All agents");
    window.click("All agents");
    window.wait_for("state Unlocking of Door, active");
    assert!(window.shows("admit from Decision to Door") && window.shows("asked = 1F00644BB6"));
    window.press(Modifiers::NONE, Key::PageUp);
    window.wait_for("state Admitted of Door, active");

    window.command("Export the node's record");
    window.enter(desk.path("door.csv").to_str().unwrap());
    window.wait_for("Exported to");
    assert!(std::fs::read_to_string(desk.path("door.csv")).unwrap().contains("#1F00644BB6"));
    window.command("Roll back");
    window.wait_for("every agent will start afresh");
    window.click("Replace");
    window.wait_until("the rollback", |_| desk.node.status().unwrap().unwrap().digest == first.digest);
}

#[test]
fn the_design_that_ran_on_a_split_site_opens_as_it_was_drawn_and_plays_the_record() {
    let desk = Desk::new();
    let path = desk.path("wings.ron");
    let site = r#"Site(version: 1, tables: [(name: "rooms", columns: ["id"], rows: [])],
        nodes: [(name: "east", agents: ["Source"]), (name: "west", agents: ["Sink"])])"#;
    std::fs::write(&path, include_str!("../designs/wings.ron")).unwrap();
    std::fs::write(desk.path("wings.site.ron"), site).unwrap();
    let mut window = desk.open(Some(&path));
    window.wait_for("agent Sink");
    let sink = window.rect("agent Sink").center();
    window.drag(sink, sink + egui::vec2(0.0, 80.0));
    let drawn = window.design().clone();
    assert_ne!(drawn, drawn.bare());
    window.key(Key::F5);
    window.wait_for("Deployed");

    window.click("Design screen");
    window.rename("state Rushed", "Busy");
    window.command("Replay the node's record");
    window.accept("Open the design that ran");
    window.click("Discard changes");
    assert_eq!(*window.design(), drawn);
    window.wait_for("The node east starts");
    window.accept("All agents");
    window.wait_for("state Calm of Sink, active");
}
