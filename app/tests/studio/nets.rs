use egui::{Key, Modifiers, vec2};

use crate::window::{Desk, Window};

#[test]
fn a_plain_net_is_drawn_checked_played_saved_and_reopened() {
    let desk = Desk::new();
    let mut window = desk.open_within(None, Default::default());
    window.click("New Petri net");
    window.double_click(window.on_canvas(vec2(-200.0, 0.0)));
    window.click("Tokens at the start");
    window.enter("1");
    window.drag(window.rect("place P1, selected").right_center(), window.on_canvas(vec2(0.0, -100.0)));
    window.drag(window.rect("transition T1, selected").right_center(), window.on_canvas(vec2(200.0, 0.0)));
    window.wait_for("deadlock-free: violated");
    window.connect("place P2, selected", "place P1");
    window.wait_for("live: holds");
    window.press(Modifiers::COMMAND, Key::S);
    window.enter(desk.path("ring").to_str().unwrap());
    assert_eq!(
        Some(&netwright_model::pnml::open(&desk.path("ring.pnml")).unwrap()),
        window.harness.state().net()
    );

    window.press(Modifiers::NONE, Key::F6);
    window.click("transition T1, enabled");
    assert!(window.shows("place P2, marked") && window.shows("transition T2, enabled"));
    window.click("Design screen");
    window.click("place P1, selected");
    window.press(Modifiers::NONE, Key::Delete);
    window.wait_for("deadlock-free: ");
    let net = window.harness.state().net().unwrap();
    assert_eq!(
        (net.places.len(), net.transitions[0].inputs.len(), net.transitions[0].outputs[0].place.index()),
        (1, 0, 0)
    );
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.shows("Saved"));
}

#[test]
fn a_plain_nets_arc_is_bent_and_the_bend_is_saved_moved_and_removed() {
    let desk = Desk::new();
    let mut window = desk.open_within(None, Default::default());
    window.click("New Petri net");
    window.double_click(window.on_canvas(vec2(-200.0, 100.0)));
    window.double_click(window.on_canvas(vec2(-200.0, -100.0)));
    window.drag(window.rect("place P2, selected").right_center(), window.on_canvas(vec2(200.0, -100.0)));
    let middle = window.rect("place P2").center().lerp(window.rect("transition T1, selected").center(), 0.5);
    window.drag(middle, middle + vec2(0.0, 80.0));
    let net = |window: &Window| window.harness.state().net().unwrap().clone();
    let bent = net(&window);
    let [bend] = bent.transitions[0].bends[..] else { panic!("{bent:?}") };
    assert!(bend.place.index() == 1 && bend.at.1 > bent.places[1].at.unwrap().1 + 40.0);
    assert_eq!(netwright_model::pnml::parse(&netwright_model::pnml::to_text(&bent)).unwrap(), bent);

    window.double_click(middle + vec2(0.0, 80.0));
    assert_eq!(net(&window).transitions[0].bends, []);
    window.press(Modifiers::COMMAND, Key::Z);
    window.click("place P1");
    window.key(Key::Delete);
    window.press(Modifiers::COMMAND, Key::A);
    window.key(Key::ArrowDown);
    let moved = net(&window);
    let by = moved.places[0].at.unwrap().1 - bent.places[1].at.unwrap().1;
    let [after] = moved.transitions[0].bends[..] else { panic!("{moved:?}") };
    assert_eq!((after.place.index(), after.at.1 - bend.at.1, by > 0.0), (0, by, true));
}

#[test]
fn another_tools_pnml_file_is_replaced_only_after_a_question() {
    let desk = Desk::new();
    let mut window = desk.open_sample("nets/smart-house-1.pnml");
    window.press(Modifiers::COMMAND, Key::S);
    assert!(window.shows("was written by another tool"));
}

#[test]
fn the_generated_net_and_the_drawing_share_their_selection() {
    let desk = Desk::new();
    let mut window = desk.open_sample("faulty/never-stuck.ron");
    window.click("Decision");
    window.click("state Asking of Decision");
    window.click("Petri net");
    window.wait_for("Asking, selected");
    let waiting = window.named(|name| name.starts_with("place") && name.ends_with("Waiting"));
    window.click_at(waiting.center());
    assert!(window.shows("Transitions from Waiting") && !window.shows("Asking, selected"));

    window.click("Play screen");
    window.choose("Playing", "The token game");
    window.click("Petri net");
    for step in ["Step 1 of 1", "Step 2 of 2"] {
        window.click_at(window.named(|name| name.starts_with("Fire ")).center());
        assert!(window.shows(step));
    }
}

#[test]
fn invariants_are_listed_and_the_reachability_graph_grows_on_demand() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("nets/smart-house-2.pnml")));
    window.click("Reachability");
    window.wait_for("The first 4");
    window.click("Explore more");
    window.wait_for("The first 8");
    let mut window = desk.open_sample("nets/smart-house-1.pnml");
    window.click("Matrices");
    window.click("Invariants");
    window.wait_for(" = 1");
}

#[test]
fn a_plain_net_is_drawn_by_keyboard_and_copied_into_another() {
    let desk = Desk::new();
    let new_net = || {
        let mut window = desk.open_within(None, Default::default());
        window.click("New Petri net");
        window
    };
    let mut window = new_net();
    window.key(Key::A);
    window.key(Key::F2);
    window.write("Ready");
    window.key(Key::Enter);
    window.press(Modifiers::SHIFT, Key::A);
    window.key(Key::ArrowDown);
    for _ in 0..2 {
        window.press(Modifiers::SHIFT, Key::N);
        window.key(Key::C);
    }
    window.key(Key::N);
    window.click("Tokens taken");
    window.enter("2");
    let net = window.harness.state().net().unwrap().clone();
    let (place, transition) = (&net.places[0], &net.transitions[0]);
    assert_eq!((&*place.name, transition.inputs[0].weight, transition.outputs.len()), ("Ready", 2, 1));
    assert!(transition.at.unwrap().1 > place.at.unwrap().1);

    window.press(Modifiers::COMMAND, Key::A);
    let text = window.clip(egui::Event::Cut);
    assert!(window.harness.state().net().unwrap().places.is_empty());
    let mut window = new_net();
    window.paste("no net");
    assert!(window.shows("The clipboard holds no part of a net"));
    window.paste(&text);
    window.press(Modifiers::COMMAND, Key::D);
    let twice = window.harness.state().net().unwrap().clone();
    let second = &twice.transitions[1];
    assert_eq!((&*second.name, second.inputs[0].place.index(), second.inputs[0].weight), ("T2", 1, 2));
    assert!(twice.places[1].at.unwrap().0 > twice.transitions[0].at.unwrap().0);
    assert_eq!(netwright_model::pnml::parse(&netwright_model::pnml::to_text(&twice)).unwrap(), twice);
    window.press(Modifiers::COMMAND, Key::F);
    window.enter("t1");
    assert!(window.shows("transition T1, selected") && !window.shows("T2, selected"));
    window.click("Finding");
    window.double_click(window.rect("transition T2").center());
    window.write("Again ");
    assert_eq!(window.harness.state().net().unwrap().transitions[1].name, "Again ");
    window.press(Modifiers::COMMAND, Key::S);
    window.enter(desk.path("twice").to_str().unwrap());
    assert!(window.shows("Saved") && !window.shows("has changed on disk"));
}

#[test]
fn the_matrices_follow_the_counterexample_and_a_generated_net_cannot_be_changed() {
    let desk = Desk::new();
    let mut window = desk.open_sample("faulty/safe.ron");
    let design = window.design().clone();
    window.click("Petri net");
    let count_places = |window: &Window| window.all_named(|name| name.starts_with("place ")).len();
    window.wait_until("the net", |window| count_places(window) > 0);
    assert!(!window.shows("place quiet"));
    window.click_at(window.named(|name| name.starts_with("place ")).center());
    window.key(Key::Delete);
    window.double_click(window.rect("Canvas").left_center() + vec2(4.0, 0.0));
    assert_eq!(*window.design(), design);
    window.click("Show bookkeeping");
    window.wait_for("place quiet");

    window.click("safe: violated");
    window.click("Matrices");
    window.click("M0 + σW");
    window.wait_for("M0: ");
    assert!(window.shows("+ 1 × "));
}
