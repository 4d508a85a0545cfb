use std::fs;

use egui::{Key, Modifiers};
use netwright_model::design::Design;

use crate::window::Desk;

const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn a_half_drawn_design_is_saved_and_reopened() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("First", -150.0, 0.0);
    window.add("Second", 150.0, 40.0);
    window.connect("agent First", "agent Second");
    let drawn = Design { name: "half".to_owned(), ..window.design().clone() };
    window.press(CTRL, Key::S);
    window.enter(desk.path("half").to_str().unwrap());
    assert!(window.shows("Saved"));

    window.choose("File", "New design");
    assert!(window.design().agents.is_empty());
    window.press(CTRL, Key::O);
    window.enter(desk.path("missing.ron").to_str().unwrap());
    assert!(window.shows("missing.ron: "));
    window.enter(desk.path("half.ron").to_str().unwrap());
    assert_eq!(*window.design(), drawn);
}

#[test]
fn unsaved_work_is_not_lost_without_a_question() {
    let desk = Desk::new();
    let path = desk.copy_sample("door.ron");
    let mut window = desk.open(Some(&path));
    window.click("Add list");
    window.enter("guests");
    window.press(CTRL, Key::N);
    window.click("Cancel");
    assert_eq!(window.design().lists, ["staff", "guests"]);

    assert!(!window.ask_to_close());
    window.settle();
    assert!(window.shows("Save the changes?"));
    window.click("Save");
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains("guests") && text.contains("// Unlocking gives up"), "{text}");
}

#[test]
fn no_file_is_replaced_without_a_question() {
    let desk = Desk::new();
    let (own, other) = (desk.copy_sample("door.ron"), desk.copy_sample("faulty/safe.ron"));
    let others_text = fs::read_to_string(&other).unwrap();
    let mut window = desk.open(Some(&own));
    window.press(CTRL | Modifiers::SHIFT, Key::S);
    window.enter(other.to_str().unwrap());
    assert!(window.shows("already exists"));
    window.click("Cancel");
    assert_eq!(fs::read_to_string(&other).unwrap(), others_text);

    let commented = format!("// Added meanwhile.\n{}", fs::read_to_string(&own).unwrap());
    fs::write(&own, &commented).unwrap();
    window.press(CTRL, Key::S);
    assert!(window.shows("was changed by another program"));
    assert_eq!(fs::read_to_string(&own).unwrap(), commented);
    window.click("Replace");
    assert_ne!(fs::read_to_string(&own).unwrap(), commented);
}

#[test]
fn a_pnml_net_opens_with_its_verdicts_and_its_report() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("nets/smart-house-2.pnml")));
    window.wait_for("safe: violated");
    window.click("safe: violated");
    assert!(window.shows("It has 2 steps"));
    if window.shows("Cancel the check") {
        window.click("Cancel the check");
    }
    window.wait_until("the end", |window| !window.harness.state().is_checking());
    window.press(CTRL, Key::E);
    window.press(Modifiers::NONE, Key::Enter);
    window.wait_for("Exported to");
    assert!(fs::read_to_string(desk.path("smart-house-2.html")).unwrap().contains("<svg"));
}

#[test]
fn a_small_reachability_graph_is_shown_whole() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("nets/smart-house-1.pnml")));
    window.click("Reachability");
    window.wait_for("All 4 markings, 5 edges");
}

#[test]
fn a_diagram_a_chart_and_a_matrix_are_exported() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("faulty/never-stuck.ron")));
    window.wait_until("the verdicts", |it| {
        it.shows("never-stuck: violated") && !it.harness.state().is_checking()
    });
    for (title, name, start) in [
        ("The states of Database", "states.png", &b"\x89PNG"[..]),
        ("The run that breaks never-stuck", "chart.svg", b"<svg"),
        ("The matrix OUT", "out.csv", "\u{feff}OUT,p0".as_bytes()),
    ] {
        window.choose("File", "Export a diagram or a matrix…");
        assert!(!window.shows("The run that breaks safe"));
        window.click(title);
        window.enter("no-such-folder/file.docx");
        assert!(window.shows("its name must end in"));
        window.enter(desk.path(name).to_str().unwrap());
        window.wait_for(&format!("Exported to {}", desk.path(name).display()));
        assert!(fs::read(desk.path(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn a_timed_net_is_said_to_be_checked_untimed() {
    let desk = Desk::new();
    let net = "<pnml><net><transition id='t'><timed><value>true</value></timed></transition></net></pnml>";
    fs::write(desk.path("timed.pnml"), net).unwrap();
    desk.open(Some(&desk.path("timed.pnml"))).wait_for("checked as its untimed net");
}

#[test]
fn reopening_the_open_file_after_saving_it_shows_what_was_saved() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.click("Add list");
    window.enter("guests");
    window.command("Start page");
    window.click("Open door.ron");
    window.click("Save");
    assert_eq!(window.design().lists, ["staff", "guests"]);
}

#[test]
fn a_design_with_nan_for_a_number_is_neither_opened_nor_pasted() {
    let desk = Desk::new();
    let text = r#"Design(version: 1, policies: [(name: "thrifty", power_limit: NaN)])"#;
    fs::write(desk.path("nan.ron"), text).unwrap();
    let mut window = desk.open(None);
    window.paste(text);
    assert!(window.design().policies.is_empty());
    window.press(CTRL, Key::O);
    window.enter(desk.path("nan.ron").to_str().unwrap());
    assert!(window.shows("`NaN` in place of a number") && window.design().policies.is_empty());
}
