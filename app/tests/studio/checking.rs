use egui::{Key, Modifiers};
use netwright_model::design::Design;
use netwright_verifier::{Engine, Limits};

use crate::window::Desk;

#[test]
fn each_remedy_that_is_offered_mends_its_check() {
    let desk = Desk::new();
    let cases: [(&str, &str, &[&str]); 3] = [
        ("never-stuck", "violated", &["Defer question in BackingUp", "Mark as idle: Asking"]),
        (
            "safe",
            "violated",
            &[
                "Give link Reader → Porter 2 slots",
                "When full, drop the new message in link Reader → Porter",
                "When full, replace the oldest message in link Reader → Porter",
            ],
        ),
        ("messages-handled", "warning", &["Ignore admit in Open"]),
    ];
    for (check, standing, remedies) in cases {
        let mut window = desk.open_sample(&format!("faulty/{check}.ron"));
        for remedy in remedies {
            window.accept(&format!("{check}: {standing}"));
            window.wait_for("Each has been verified");
            window.click(remedy);
            window.wait_for(&format!("{check}: holds"));
            window.press(Modifiers::COMMAND, Key::Z);
        }
    }
}

#[test]
fn no_remedy_is_offered_that_would_break_another_check() {
    let desk = Desk::new();
    let path = desk.copy_sample("faulty/never-stuck.ron");
    let (mut design, typed) = Design::open(&path).unwrap();
    // This is so only while a question can be lost.
    let claim = "possible Decision.Asking and Database.Ready".into();
    design.properties.push(netwright_model::design::Property { name: "waits".into(), claim });
    design.save(&path, &typed).unwrap();
    let mut window = desk.open(Some(&path));
    window.wait_for("waits: holds");
    window.click("never-stuck: violated");
    window.wait_for("Each has been verified");
    assert!(window.shows("no way out: Database discards question in BackingUp"));
    assert!(window.shows("Mark as idle") && !window.shows("Defer question"));
}

#[test]
fn a_property_is_built_from_a_template_and_completed() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    window.click("Add property");
    window.enter("calm");
    window.choose("Template", "Something never happens");
    window.write("ala");
    window.press(Modifiers::NONE, Key::Tab);
    window.wait_for("calm: violated");
    window.choose("Template", "Something can happen");
    window.wait_for("calm: holds");
    assert_eq!(window.design().properties.last().unwrap().claim, "possible Door.Alarm");
}

#[test]
fn a_long_check_shows_its_progress_and_can_be_cancelled() {
    let desk = Desk::new();
    let path = desk.copy_sample("turnstiles.ron");
    let (mut design, typed) = Design::open(&path).unwrap();
    design.agents.iter_mut().filter(|agent| agent.instances > 1).for_each(|agent| agent.instances = 14);
    design.save(&path, &typed).unwrap();
    let mut window = desk.open_within(Some(&path), Limits { engine: Engine::Explicit, ..Limits::default() });
    window.wait_for("MB of memory");
    window.wait_for("never-stuck: unknown");
    assert!(window.harness.state().is_checking(), "the checks are listed while the search goes on");
    window.click("Cancel the check");
    window.wait_for("Check with no time limit");
    assert!(window.shows("never-stuck: unknown"));

    // An edit need not wait for the check of the design as it was.
    window.click("Check with no time limit");
    window.click("Turnstile");
    window.click("Instances");
    window.enter("2");
    window.wait_for("never-stuck: holds");
}
