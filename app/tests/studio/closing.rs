//! What must not be cut short or go unread when the designer moves on, or closes the window.

use std::fs;

use egui::{Key, Modifiers, ViewportCommand};
use egui_kittest::kittest::Queryable;

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;
const UNTOLD: &str = "A revoked tag may still work";
const SITE: &str = r#"Site(version: 1, host: "cupboard",
    lists: [(name: "staff", tags: [(id: "1F00644BB6"), (id: "0500207B32")])])"#;

fn hardware(desk: &Desk, site: &str) -> Window {
    fs::write(desk.path("door.site.ron"), site).unwrap();
    let mut window = desk.open_sample("door.ron");
    window.click("Hardware screen");
    window.wait_for("Device for lock");
    window
}

#[test]
fn a_revocation_that_missed_a_node_is_warned_of_until_that_is_put_right() {
    let desk = Desk::without_ssh();
    let mut window = hardware(&desk, SITE);
    window.choose("Tag 1F00644BB6", "Revoke");
    window.wait_for(UNTOLD);
    window.choose("Tag 0500207B32", "Save the tag");
    window.wait_for("1 unchanged");
    window.press(CTRL, Key::S);
    window.press(CTRL, Key::N);
    assert!(window.shows(UNTOLD) && window.design().agents.is_empty());

    let site = desk.path("door.site.ron");
    fs::write(&site, fs::read_to_string(&site).unwrap().replace(r#"host: "cupboard","#, "")).unwrap();
    window.press(CTRL, Key::O);
    window.enter(desk.path("door.ron").to_str().unwrap());
    window.click("Hardware screen");
    window.wait_for("Device for lock");
    window.choose("Tag 1F00644BB6", "Save the tag");
    window.wait_until("the warning to go", |it| !it.shows(UNTOLD));
}

#[test]
fn the_window_waits_for_a_revocation_and_stays_if_it_missed_a_node() {
    let desk = Desk::without_ssh();
    let mut window = hardware(&desk, SITE);
    let other_editor = netwright_runtime::os::lock_folder(&desk.path("")).unwrap();
    window.choose("Tag 1F00644BB6", "Revoke");
    assert!(!window.ask_to_close());
    window.wait_for("Finishing first…");
    drop(other_editor);
    window.wait_until("the warning", |it| {
        assert!(!it.has_ordered(&ViewportCommand::Close));
        it.shows(UNTOLD) && !it.shows("Finishing first…")
    });
    window.click("Dismiss the warning");
    assert!(!window.shows(UNTOLD) && window.ask_to_close());
}

#[test]
fn the_window_closes_only_once_the_node_has_stopped() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.key(Key::F5);
    window.wait_for("Deployed");
    window.harness.get_by_label("Stop").click_accesskit();
    window.harness.step();
    assert!(!window.ask_to_close());
    window.wait_until("the window to close", |it| it.has_ordered(&ViewportCommand::Close));
    assert_eq!(desk.node.status().unwrap().unwrap().pid, None);
}

#[test]
fn a_run_on_emulators_is_not_called_deployed_if_the_site_has_a_gateway() {
    let desk = Desk::without_ssh();
    let mut window = hardware(&desk, SITE);
    window.key(Key::F5);
    window.wait_until("the run", |it| it.shows("Only emulated here") || it.shows("Deployed"));
    assert!(!window.shows("Deployed"));
    window.click("Stop");
    window.wait_for("Nothing runs here");
}

#[test]
fn text_that_is_being_typed_is_kept_by_a_shortcut_and_by_closing() {
    let desk = Desk::new();
    let mut window = hardware(&desk, "Site(version: 1)");
    let has = |words| fs::read_to_string(desk.path("door.site.ron")).unwrap().contains(words);
    window.click("Coordinator's port");
    window.type_over("/dev/first");
    window.press(CTRL, Key::S);
    window.wait_until("the port", |_| has("/dev/first"));
    window.click("Calendar");
    window.click("Time zone");
    window.type_over("Asia/Tokyo");
    assert!(!window.ask_to_close());
    window.wait_until("the window to close", |it| it.has_ordered(&ViewportCommand::Close));
    assert!(has("Asia/Tokyo"));
}

#[test]
fn text_that_was_typed_for_one_site_is_not_offered_to_another() {
    let desk = Desk::new();
    let mut window = hardware(&desk, "Site(version: 1)");
    window.click("Coordinator's port");
    window.type_over("stick");
    window.press(CTRL, Key::O);
    window.enter(desk.copy_sample("airlock.ron").to_str().unwrap());
    window.click("Hardware screen");
    window.wait_for("Coordinator's port");
    assert!(window.harness.query_all_by_value("stick").next().is_none());
}
