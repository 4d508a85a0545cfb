//! New names on their way into the site.

use std::fs;

use egui::{Key, Modifiers};
use netwright_model::design::Design;
use netwright_model::ron_file::parse;
use netwright_model::scenario::Scenario;
use netwright_model::site::{Site, TagList};

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

const DESIGN: &str = r#"Design(version: 1, lists: ["staff", "guests"], agents: [(name: "Gate", initial: "S",
    states: [(name: "S", kind: Idle)], devices: [(name: "reader", kind: TagReader)],
    transitions: [(from: "S", label: "reader.arrived(card) [card in staff] / log \"in\"")])])"#;
const SITE: &str = r#"Site(version: 1, roles: [(name: "reader", device: Emulated)], lists: [
    (name: "staff", tags: [(id: "00000001")]), (name: "guests", tags: [(id: "00000002")]), (name: "crew", tags: [(id: "00000003")])])"#;

fn gate(desk: &Desk) -> Window {
    fs::write(desk.path("gate.ron"), DESIGN).unwrap();
    fs::write(desk.path("gate.site.ron"), SITE).unwrap();
    desk.open(Some(&desk.path("gate.ron")))
}

fn cards(lists: &[TagList], name: &str) -> Vec<String> {
    lists.iter().filter(|it| it.name == name).flat_map(|it| &it.tags).map(|it| it.id.to_string()).collect()
}

#[test]
fn two_lists_whose_names_were_swapped_are_deployed_with_their_own_cards() {
    let desk = Desk::new();
    let mut window = gate(&desk);
    for (words, name) in [("list staff", "spare"), ("list guests", "staff"), ("list spare", "guests")] {
        window.rename(words, name);
    }
    window.key(Key::F5);
    window.wait_until("an answer", |it| it.shows("Save first?") || it.shows("Deployed"));
    assert_eq!(desk.node.status().unwrap(), None);
    window.click("Save and deploy");
    window.wait_for("Deployed");
    assert_eq!(cards(&desk.node.status().unwrap().unwrap().lists, "guests"), ["00000001"]);

    window.rename("state S", "Shut");
    window.key(Key::F5);
    window.wait_for("Replace what is running?");
}

#[test]
fn no_file_takes_a_new_name_until_the_site_can() {
    let desk = Desk::new();
    let (mut window, path) = (gate(&desk), desk.path("gate.site.ron"));
    let files = || ["gate.ron", "gate.site.ron"].map(|it| fs::read_to_string(desk.path(it)).unwrap());
    window.rename("list staff", "crew");
    window.rename("list guests", "callers");
    window.press(CTRL, Key::N);
    window.click("Save");
    assert!(window.shows("has both `staff` and `crew`") && window.shows("Not saved"));
    assert_eq!(window.design().lists, ["crew", "callers"]);

    window.key(Key::F5);
    window.accept("Save and deploy");
    assert!(window.shows("Not saved or deployed") && !window.shows("Asking the node"));
    assert_eq!(desk.node.status().unwrap(), None);
    assert_eq!(files(), [DESIGN, SITE]);

    eframe::App::on_exit(window.harness.state_mut(), None);
    drop(window);
    let mut window = desk.open_within(None, Default::default());
    window.click("Recover");
    fs::write(&path, &SITE[..30]).unwrap();
    window.press(CTRL, Key::S);
    assert!(window.shows("cannot take the new names") && files()[0] == DESIGN);
    fs::write(&path, SITE.replace("crew", "former")).unwrap();
    window.click("Hardware screen");
    window.wait_for("Saving gives it the new ones");
    window.press(CTRL, Key::S);
    let lists = Site::open(&path).unwrap().lists;
    assert_eq!([cards(&lists, "crew"), cards(&lists, "callers")], [["00000001"], ["00000002"]]);
    window.wait_for("Each change is saved at once");
    assert!(!window.shows("Not saved"));
}

#[test]
fn a_command_that_ends_the_typing_of_a_refused_name_says_so_and_waits() {
    let desk = Desk::new();
    let mut window = gate(&desk);
    window.wait_for("Verified");
    window.find("list staff");
    window.click("Name");
    window.type_over("guests");
    window.key(Key::F5);
    assert!(window.shows("Not renamed") && !window.shows("Asking the node") && !window.shows("Deployed"));
    assert_eq!(desk.node.status().unwrap(), None);
}

#[test]
fn a_scenario_that_could_not_be_read_takes_the_new_names_at_a_later_save() {
    let desk = Desk::new();
    let (mut window, path) = (gate(&desk), desk.path("gate.scenarios/one.ron"));
    let text = r#"Scenario(version: 1, steps: [ShowOneOf("reader", "staff", 1)])"#;
    fs::create_dir(path.parent().unwrap()).unwrap();
    fs::write(&path, &text[..30]).unwrap();
    window.rename("list staff", "team");
    window.press(CTRL, Key::S);
    assert!(window.shows("one.ron still has the old names"));
    fs::write(&path, text).unwrap();
    window.press(CTRL, Key::S);
    assert_eq!(fs::read_to_string(&path).unwrap(), text.replace("staff", "team"));
}

#[test]
fn a_column_is_renamed_in_labels_features_the_site_and_the_scenarios() {
    let desk = Desk::new();
    let design = r#"Design(version: 1, inputs: ["go"], tables: [
        (name: "jobs", columns: [(name: "id", type: "number"), (name: "floor", type: "number"),
            (name: "min_time", type: "number"), (name: "max_time", type: "number")]),
        (name: "crew", columns: [(name: "id", type: "number"), (name: "minutes", type: "number"), (name: "floor", type: "number")])],
        agents: [(name: "A", initial: "S", states: [(name: "S", kind: Idle)],
            beliefs: [(name: "rota", reasoner: Assigner(tasks: "jobs", workers: "crew", features: [(column: "floor")]))],
            transitions: [(from: "S", label: "operator.go / log jobs[1].floor, only(jobs, (floor: 2))[1].floor, crew[1].floor")])])"#;
    let site = r#"Site(version: 1, tables: [(name: "jobs", columns: ["id", "floor", "min_time", "max_time"], rows: []),
        (name: "crew", columns: ["id", "minutes", "floor"], rows: [])])"#;
    let scenario = r#"Scenario(version: 1, steps: [Put("jobs", {"floor": "2", "id": "1"}), Put("crew", {"floor": "2", "id": "1"})])"#;
    fs::create_dir(desk.path("a.scenarios")).unwrap();
    for (name, text) in [("a.ron", design), ("a.site.ron", site), ("a.scenarios/one.ron", scenario)] {
        fs::write(desk.path(name), text).unwrap();
    }
    let mut window = desk.open(Some(&desk.path("a.ron")));
    window.wait_for("Verified");
    window.find("table jobs");
    window.fill("Name, column 2", "deck");
    window.rename("table jobs", "chores");
    window.press(CTRL, Key::S);
    let renamed = |text: &str| text.replace("floor", "deck").replace("jobs", "chores");
    let design = renamed(design)
        .replace("crew[1].deck", "crew[1].floor")
        .replace(r#""deck", type: "number")])"#, r#""floor", type: "number")])"#);
    assert_eq!(Design::open(&desk.path("a.ron")).unwrap().0.bare(), Design::parse(&design).unwrap().0);
    let in_first_table = |text: &str| text.replacen("floor", "deck", 1).replace("jobs", "chores");
    assert_eq!(Site::open(&desk.path("a.site.ron")).unwrap(), parse(&in_first_table(site)).unwrap());
    assert_eq!(
        Scenario::open(&desk.path("a.scenarios/one.ron")).unwrap(),
        parse(&in_first_table(scenario)).unwrap()
    );
}

#[test]
fn a_site_that_does_not_fit_is_named_as_the_reason_why_nothing_was_deployed() {
    let desk = Desk::new();
    let mut window = gate(&desk);
    fs::write(desk.path("gate.site.ron"), SITE.replace("00000001", "01")).unwrap();
    window.key(Key::F5);
    window.wait_for("Not deployed. Mend this under Hardware");
}
