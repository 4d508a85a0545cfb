//! Ways in which work, or what lies beside it, could be lost without a word.

use std::fs;

use egui::{Event, Key, Modifiers};
use netwright_model::design::Design;
use netwright_model::scenario::Scenario;

use crate::window::Desk;

const CTRL: Modifiers = Modifiers::COMMAND;

const COMMENTED: &str = r#"Design(version: 1, lists: [
    "staff",
    // Reception keeps this one.
    "guests",
])
"#;

#[test]
fn undoing_a_saved_deletion_brings_its_comment_back_and_loses_none_that_was_reloaded() {
    let (desk, mut texts) = (Desk::new(), Vec::new());
    let path = desk.path("lists.ron");
    fs::write(&path, COMMENTED).unwrap();
    let mut window = desk.open(Some(&path));
    window.click("guests");
    for (modifiers, key) in [(Modifiers::NONE, Key::Delete), (CTRL, Key::Z), (CTRL, Key::Y)] {
        window.press(modifiers, key);
        window.press(CTRL, Key::S);
        texts.push(fs::read_to_string(&path).unwrap());
    }
    assert!(!texts[0].contains("Reception") && texts[1] == COMMENTED && texts[2] == texts[0], "{texts:?}");

    fs::write(&path, format!("// Added by hand.\n{}", texts[2])).unwrap();
    window.accept("Reload from disk");
    window.press(CTRL, Key::Z);
    window.press(CTRL, Key::S);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("Added by hand") && text.contains("guests"), "{text}");
}

#[test]
fn a_design_whose_file_is_gone_or_was_turned_down_is_unsaved_work() {
    let desk = Desk::new();
    let path = desk.path("lists.ron");
    fs::write(&path, COMMENTED).unwrap();
    let mut window = desk.open(Some(&path));
    fs::remove_file(&path).unwrap();
    window.wait_for("lists.ron is no longer on disk");
    window.press(CTRL, Key::N);
    assert!(window.shows("Save the changes?"));
    window.key(Key::Enter);
    assert_eq!(fs::read_to_string(&path).unwrap(), COMMENTED);

    let mut window = desk.open(Some(&path));
    fs::write(&path, "Design(version: 1)").unwrap();
    window.accept("Keep what is on screen");
    assert!(window.shows("Not saved"));
    window.press(CTRL, Key::N);
    assert!(window.shows("Save the changes?"));
}

#[test]
fn a_renaming_reaches_the_site_after_a_reload_is_undone_and_after_a_crash() {
    let desk = Desk::new();
    let (site, mut window) = (desk.copy_sample("door.site.ron"), desk.open_sample("door.ron"));
    window.rename("list staff", "crew");
    window.command("reload");
    window.press(CTRL, Key::Z);
    window.press(CTRL, Key::S);
    assert!(fs::read_to_string(&site).unwrap().contains("\"crew\""));

    window.rename("device lock", "bolt");
    eframe::App::on_exit(window.harness.state_mut(), None);
    drop(window);
    let mut window = desk.open_within(None, Default::default());
    window.click("Recover");
    window.press(CTRL, Key::S);
    assert!(fs::read_to_string(&site).unwrap().contains("\"bolt\""));
}

#[test]
fn a_scenarios_chosen_steps_answers_and_logged_names_follow_renamings() {
    let desk = Desk::new();
    let (path, scenario) = (desk.path("desk.ron"), desk.path("desk.scenarios/one.ron"));
    let design = r#"Design(version: 1, inputs: ["go"], people: ["porter"], messages: [(name: "go")],
        resources: [(name: "pen")], links: [(from: "Desk", to: "Clerk")], agents: [
        (name: "Desk", initial: "S", beliefs: [(name: "busy", type: "bool", shared: true)], states: [(name: "S")],
            transitions: [(from: "S", label: "operator.go / send go to Clerk; log \"Desk is open\"; log \"At\", self")]),
        (name: "Clerk", initial: "A", beliefs: [(name: "done", type: "bool")],
            goals: [(name: "tidy")], plans: [(name: "Sweep", goal: "tidy", initial: "End")],
            states: [(name: "A"), (name: "B"), (name: "C"), (name: "D"), (name: "End", within: "Sweep", kind: Final)],
            transitions: [(from: "A", to: "B", label: "go"), (from: "B", to: "C", label: "acquire pen / done = true"),
                (from: "C", to: "D", label: "when done and not Desk.busy / post tidy; ask porter \"Now\" within 1h"),
                (from: "D", label: "porter.yes")])])"#;
    let steps = r#"Scenario(version: 1, steps: [Send("go"), Take("Desk takes go"), Take("Clerk takes go from Desk"),
        Take("Clerk acquires pen"), Take("Clerk finds that `done and not Desk.busy`"), Take("Clerk takes up tidy"),
        Take("Clerk chooses a plan for tidy"), Take("Clerk ends the plan Sweep"),
        Logged("Desk is open"), Logged("At Desk"), Answer("Clerk.porter", "yes")])"#;
    fs::create_dir(scenario.parent().unwrap()).unwrap();
    fs::write(&path, design).unwrap();
    fs::write(&scenario, steps).unwrap();
    let passes = || {
        let mut simulate = std::process::Command::new(env!("CARGO_BIN_EXE_netwright"));
        let output = simulate.arg("simulate").arg(&path).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    passes();
    let (before, mut window) = (Scenario::open(&scenario).unwrap(), desk.open(Some(&path)));
    let names =
        ["input go", "message go", "resource pen", "belief done", "belief busy", "goal tidy", "plan Sweep"];
    for (number, words) in names.into_iter().chain(["person porter", "agent Desk", "agent Clerk"]).enumerate()
    {
        window.rename(words, &format!("new{number}"));
    }
    window.press(CTRL, Key::S);
    passes();
    let after = Scenario::open(&scenario).unwrap();
    assert_eq!(before.steps.iter().zip(&after.steps).filter(|(old, new)| old == new).count(), 1, "{after:?}");
}

#[test]
fn a_protocol_of_the_library_keeps_its_comments_when_it_is_edited_and_kept_again() {
    let desk = Desk::new();
    let path = desk.path("protocols/mine.ron");
    fs::create_dir(desk.path("protocols")).unwrap();
    let text = r#"// Agreed in March.
        Design(version: 1, name: "Mine", agents: [(name: "A", initial: "S", states: [(name: "S")])])"#;
    fs::write(&path, text).unwrap();
    let mut window = desk.open_within(None, Default::default());
    window.click("mine");
    window.rename("agent A", "Caller");
    window.wait_for("Verified");
    window.command("protocol library");
    window.click("Save");
    window.click("Replace");
    let kept = fs::read_to_string(path).unwrap();
    assert!(kept.starts_with("// Agreed in March.") && kept.contains("Caller"), "{kept}");
}

#[test]
fn cutting_takes_nothing_that_it_does_not_copy() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.click("Add resource");
    window.enter("spare");
    window.click("Canvas");
    window.press(CTRL, Key::A);
    let cut = Design::parse(&window.clip(Event::Cut)).unwrap().0;
    assert_eq!((cut.agents.len(), cut.resources.len()), (4, 0));
    assert_eq!((window.design().agents.len(), window.design().resources.len()), (0, 1));
}

#[test]
fn a_bare_name_is_saved_in_the_folder_that_was_suggested() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.press(CTRL | Modifiers::SHIFT, Key::S);
    window.write("second");
    window.key(Key::Enter);
    assert_eq!(Design::open(&desk.path("second.ron")).unwrap().0, *window.design());
}
