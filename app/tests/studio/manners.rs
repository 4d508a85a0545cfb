use std::fs;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers, Theme, vec2};

use crate::window::Desk;

const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn the_start_page_offers_samples_and_what_was_open_before() {
    let desk = Desk::new();
    let mut window = desk.open_sample("faulty/safe.ron");
    window.wait_until("the settings", |_| desk.path("studio/settings.json").exists());
    let mut window = desk.open_within(None, Default::default());
    window.click("Open safe.ron");
    window.wait_for("safe: violated");
    for sample in [
        "Door",
        "Gatekeeper",
        "Airlock",
        "Turnstiles",
        "Night watch",
        "Lockers",
        "Smart house",
        "Reservoir",
        "The smart house's net",
    ] {
        window.command("start page");
        window.click(&format!("Open {sample}"));
        window.wait_for("safe: holds");
    }
    for beside in ["door.site.ron", "door.scenarios/staff-card.ron"] {
        assert!(desk.path("studio/samples").join(beside).exists(), "{beside}");
    }
}

#[test]
fn a_moved_panel_is_where_it_was_left_and_can_be_reset() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    let usual = window.rect("Matrices");
    window.drag(usual.center(), window.rect("Checks").right_center() + vec2(20.0, 0.0));
    let moved = window.rect("Matrices");
    assert!(moved.top() > usual.bottom() + 100.0, "{moved:?}");
    eframe::App::on_exit(window.harness.state_mut(), None);
    let mut window = desk.open_sample("door.ron");
    assert!(window.rect("Matrices").center().distance(moved.center()) < 2.0);
    window.command("reset the panels");
    assert_eq!(window.rect("Matrices"), usual);
    let theme = window.harness.ctx.theme();
    window.command("light and dark");
    assert_eq!(window.harness.ctx.theme(), Theme::from_dark_mode(theme == Theme::Light));
}

#[test]
fn unsaved_work_outlives_a_crash_but_is_not_offered_while_its_window_is_open() {
    let desk = Desk::new();
    let path = desk.copy_sample("door.ron");
    let mut window = desk.open(Some(&path));
    window.click("Add list");
    window.enter("guests");
    let copies = || {
        fs::read_dir(desk.path("studio/unsaved"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| fs::read_to_string(it.path()).unwrap_or_default())
    };
    window.wait_until("a copy", |_| copies().any(|text| text.contains("guests")));
    assert!(!desk.open_within(None, Default::default()).shows("Recover"));
    let drawn = window.design().clone();
    drop(window);

    let mut window = desk.open_within(None, Default::default());
    window.click("Recover");
    assert_eq!(*window.design(), drawn);
    window.press(CTRL, Key::S);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("guests") && text.contains("// Unlocking gives up"));
    drop(window);
    assert_eq!(copies().count(), 0);
}

#[test]
fn a_change_on_disk_is_noticed_and_reloading_can_be_undone() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    let path = desk.path("door.ron");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("after 25s", "after 100s")).unwrap();
    window.wait_for("has changed on disk");
    window.click("Reload from disk");
    let has_change = |design: &netwright_model::design::Design| {
        design.agents[3].transitions.iter().any(|it| it.label.contains("100s"))
    };
    assert!(has_change(window.design()) && window.shows("Saved") && !window.shows("has changed on disk"));
    window.press(CTRL, Key::Z);
    assert!(!has_change(window.design()));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_file_is_opened_after_the_question_about_unsaved_work() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Draft", 0.0, 0.0);
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(desk.copy_sample("door.ron"))));
    window.settle();
    window.click("Discard changes");
    assert_eq!(window.design().name, "Door");
}

#[test]
fn the_site_and_the_scenarios_follow_renamings_and_their_undoing() {
    let desk = Desk::new();
    let site = desk.copy_sample("door.site.ron");
    let (original, mut window) = (fs::read_to_string(&site).unwrap(), desk.open_sample("door.ron"));
    let scenario = desk.path("door.scenarios/one.ron");
    let steps = r#"Scenario(version: 1, steps: [Silence("lock"), Expect("Door.Locked and lock.commanded == locked")])"#;
    fs::create_dir(scenario.parent().unwrap()).unwrap();
    fs::write(&scenario, steps).unwrap();
    for (words, name) in [("device lock", "bolt"), ("list staff", "crew"), ("state Locked of", "Shut")] {
        window.rename(words, name);
    }
    window.press(CTRL, Key::S);
    assert_eq!(
        fs::read_to_string(&site).unwrap(),
        original.replace("\"lock\"", "\"bolt\"").replace("\"staff\"", "\"crew\"")
    );
    let renamed = r#"[Silence("bolt"), Expect("Door.Shut and bolt.commanded == locked")]"#;
    assert!(fs::read_to_string(&scenario).unwrap().contains(renamed));
    (0..3).for_each(|_| window.press(CTRL, Key::Z));
    window.press(CTRL, Key::S);
    assert_eq!([site, scenario].map(|it| fs::read_to_string(it).unwrap()), [original, steps.to_owned()]);
}

#[test]
fn at_twice_the_scale_boxes_are_drawn_where_the_pointer_is_and_have_notes_and_a_menu() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.harness.set_pixels_per_point(2.0);
    window.settle();
    window.add("Left", -150.0, 0.0);
    window.add("Right", 150.0, 0.0);
    assert_eq!(window.harness.ctx.pixels_per_point(), 2.0);
    assert!(window.rect("agent Right").center().distance(window.on_canvas(vec2(150.0, 0.0))) < 10.0);
    window.click("Note");
    window.write("By the stairs");
    window.connect("agent Left", "agent Right");
    assert!(window.design().links.len() == 1 && !window.shows("By the stairs"));
    let pos = window.rect("agent Right").center();
    window.harness.hover_at(pos);
    window.wait_for("By the stairs");
    for pressed in [true, false] {
        let (button, modifiers) = (egui::PointerButton::Secondary, Modifiers::NONE);
        window.harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
    }
    window.accept("Duplicate");
    assert_eq!(window.design().agents[2].name, "Right2");
}
