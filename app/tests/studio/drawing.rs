use egui::{Key, Modifiers, vec2};
use netwright_model::design::{Design, StateKind};
use netwright_model::device::{DeviceKind, DeviceState};

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn a_design_is_drawn_from_nothing_broken_mended_and_deployed() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Asker", -160.0, 0.0);
    window.add("Server", 160.0, 0.0);
    window.connect("agent Asker", "agent Server");
    window.connect("agent Server", "agent Asker");
    for message in ["question", "answer"] {
        window.click("Add message");
        window.enter(message);
    }
    window.double_click(window.rect("agent Asker").center());
    window.click("Add device");
    window.enter("entrance");
    window.add("Waiting", 0.0, -150.0);
    window.add("Asking", 0.0, 100.0);
    window.transition("Asker", "Waiting", "Asking", "entrance.arrived / send question to Server");
    window.transition("Asker", "Asking", "Waiting", "anwser");
    window.wait_for("did you mean `answer`?");
    window.double_click(window.rect("transition Asking → Waiting of Asker").center());
    window.enter("answer");

    window.click("Server");
    window.add("Ready", 0.0, -100.0);
    window.transition("Server", "Ready", "Ready", "question / send answer to Asker");
    window.wait_for("Verified");

    // While it is busy the server discards the question.
    window.add("Busy", 0.0, 150.0);
    window.transition("Server", "Ready", "Busy", "after 1h");
    window.transition("Server", "Busy", "Ready", "after 10s");
    window.wait_for("never-stuck: violated");
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Not deployed. never-stuck is violated");
    assert_eq!(desk.node.status().unwrap(), None);

    window.click("never-stuck: violated");
    assert!(window.shows("state Asking of Asker, active"));
    window.click("Details");
    window.transition("Asker", "Asking", "Waiting", "after 2s");
    window.wait_for("Verified");
    window.click("Deploy");
    window.accept("Use emulated hardware");
    window.wait_for("state Waiting of Asker, active");
    assert_eq!(desk.node.status().unwrap().unwrap().agent("Server").unwrap().state.as_deref(), Some("Ready"));
}

#[test]
fn each_gesture_is_one_step_of_undo_and_redo() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    let gestures: [fn(&mut Window); 10] = [
        |window| window.add("Lamp", 0.0, 0.0),
        |window| {
            window.click("Lamp");
            window.add("Off", 0.0, -150.0);
        },
        |window| window.add("On", 0.0, 100.0),
        |window| window.transition("Lamp", "Off", "On", "after 1s"),
        |window| window.drag(window.rect("state On of Lamp").center(), window.on_canvas(vec2(120.0, 140.0))),
        |window| {
            window.drag(
                window.rect("transition Off → On of Lamp").center(),
                window.on_canvas(vec2(-150.0, 0.0)),
            )
        },
        |window| {
            window.click("Label");
            window.enter("after 2s / log \"on\"");
        },
        |window| {
            window.click("state On of Lamp");
            window.press(Modifiers::NONE, Key::F2);
            window.enter("Lit");
        },
        |window| window.choose("Kind", "Final: has finished"),
        |window| window.press(Modifiers::NONE, Key::Delete),
    ];
    let mut designs = vec![window.design().clone()];
    for (number, gesture) in gestures.into_iter().enumerate() {
        gesture(&mut window);
        assert_ne!(designs.last(), Some(window.design()), "gesture {number} did nothing");
        designs.push(window.design().clone());
    }
    let before_deleting = &designs[9].agents[0];
    assert_eq!(before_deleting.states[1].kind, StateKind::Final);
    assert_eq!(before_deleting.transitions[0].to.as_deref(), Some("Lit"));
    assert!(before_deleting.transitions[0].bend.is_some() && designs[10].agents[0].transitions.is_empty());

    for design in designs.iter().rev().skip(1) {
        window.press(CTRL, Key::Z);
        assert_eq!(window.design(), design);
    }
    for design in &designs[1..] {
        window.press(CTRL | Modifiers::SHIFT, Key::Z);
        assert_eq!(window.design(), design);
    }
}

#[test]
fn a_rename_rewrites_labels_and_a_taken_name_is_refused() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("door.ron")));
    window.click("admit");
    window.click("Name");
    // Clicking elsewhere finishes the name, just as Enter does.
    window.type_over("let_in");
    window.click("yes");
    assert!(window.design().agents[3].transitions[0].label.starts_with("let_in"));

    let before = window.design().clone();
    window.click("Name");
    window.enter("no");
    assert!(window.shows("Not renamed"));
    window.click("Name");
    window.type_over("abandoned");
    window.press(Modifiers::NONE, Key::Escape);
    assert_eq!(*window.design(), before);
}

#[test]
fn the_inspector_edits_devices_beliefs_and_the_order_of_transitions() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Gate", 0.0, 0.0);
    window.click("Open its states");
    window.click("Add device");
    window.enter("bolt");
    window.choose("Kind", "lock");
    window.choose("Safe state", "locked");
    window.click("‹ Gate");
    window.click("Add belief");
    window.enter("count");
    window.click("Type");
    window.enter("0..3");
    window.add("Shut", 0.0, 0.0);
    for label in ["after 1s / count = 1", "after 2s / count = 2"] {
        window.click("Add internal transition");
        window.enter(label);
        window.click_at(window.rect("state Shut of Gate").center_top() + vec2(0.0, 20.0));
    }
    window.click("Try transition 2 earlier");
    window.wait_for("Verified");

    let gate = &window.design().agents[0];
    assert_eq!((gate.devices[0].kind, gate.devices[0].safe), (DeviceKind::Lock, Some(DeviceState::Locked)));
    assert_eq!((&*gate.beliefs[0].name, &*gate.beliefs[0].ty), ("count", "0..3"));
    assert_eq!((&*gate.transitions[0].label, &gate.transitions[0].to), ("after 2s / count = 2", &None));
}

#[test]
fn moving_one_box_leaves_the_others_and_the_verdicts_as_they_were() {
    let desk = Desk::new();
    let path = desk.copy_sample("faulty/never-stuck.ron");
    let (mut design, _) = Design::open(&path).unwrap();
    design.agents.iter_mut().for_each(|agent| agent.at = None);
    design.save(&path, &Default::default()).unwrap();
    let mut window = desk.open(Some(&path));
    window.wait_for("never-stuck: violated");
    window.click("never-stuck: violated");
    window.click("Back to the system");
    let other = window.rect("agent Decision");
    let moved = window.rect("agent Database").center();
    window.drag(moved, moved + vec2(0.0, 150.0));
    window.click("Finding");
    assert!(window.shows("Play the counterexample"), "the finding is still open");
    assert!(window.rect("agent Decision").center().distance(other.center()) < 1.0);
    assert!(window.shows("Not saved") && !window.harness.state().is_checking());
}

#[test]
fn an_idle_window_asks_for_no_more_frames() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("door.ron")));
    window.wait_for("Verified");
    for (tab, content) in
        [("Reachability", "M0: "), ("Matrices", "OUT"), ("Petri net", "Canvas"), ("Drawing", "agent Door")]
    {
        window.click(tab);
        window.wait_for(content);
        window.harness.remove_cursor();
        window.wait_until(&format!("rest under {tab}"), |window| !window.harness.ctx.has_requested_repaint());
    }
}

#[test]
fn boxes_are_selected_together_aligned_moved_and_deleted() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    [("A", -200.0, -100.0), ("B", -30.0, -40.0), ("C", 220.0, 30.0), ("D", 0.0, 220.0)]
        .into_iter()
        .for_each(|(name, x, y)| window.add(name, x, y));
    let centres = |window: &Window| -> Vec<_> {
        window.design().agents.iter().map(|it| it.at.map(|at| (at.0, at.1)).unwrap()).collect()
    };
    let before = centres(&window);
    window.drag(window.on_canvas(vec2(-330.0, -200.0)), window.on_canvas(vec2(340.0, 120.0)));
    assert!(window.shows("3 selected"));
    window.click("Align in a row");
    window.click("Space evenly");
    window.drag(window.rect("agent B").center(), window.rect("agent B").center() + vec2(0.0, 60.0));
    let after = centres(&window);
    assert!(after[..3].iter().all(|at| at.1 == after[0].1 && at.1 > before[0].1), "{after:?}");
    assert!((after[1].0 - after[0].0 - (after[2].0 - after[1].0)).abs() <= 1.0 && after[3] == before[3]);
    window.press(Modifiers::NONE, Key::Delete);
    assert_eq!(window.design().agents.len(), 1);
}

#[test]
fn an_arrow_gets_a_bend_point_and_its_label_moves_apart_from_it() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Lamp", 0.0, 0.0);
    window.click("Lamp");
    window.add("Off", -250.0, 0.0);
    window.add("On", 250.0, 0.0);
    window.transition("Lamp", "Off", "On", "after 1s");
    let (line, label) = (
        window.rect("state Off of Lamp").right_center() + vec2(50.0, 0.0),
        window.rect("transition Off → On of Lamp"),
    );
    window.drag(line, line + vec2(0.0, 120.0));
    let bends = window.design().agents[0].transitions[0].via.clone();
    assert!(bends.len() == 1 && bends[0].1 > 90.0, "{bends:?}");
    assert!(window.rect("transition Off → On of Lamp").center().distance(label.center()) < 1.0);
    window.drag(label.center(), label.center() + vec2(0.0, -80.0));
    assert!(window.rect("transition Off → On of Lamp").center().y < label.center().y - 60.0);
    assert_eq!(window.design().agents[0].transitions[0].via, bends);
    window.command("straighten");
    assert!(window.design().agents[0].transitions[0].via.is_empty());
}

#[test]
fn agents_and_states_are_copied_between_designs_with_what_they_name() {
    let desk = Desk::new();
    let mut source = desk.open_sample("faulty/never-stuck.ron");
    source.click("agent Database");
    source.click("Note");
    source.type_over("Backs up hourly");
    source.click("Canvas");
    source.press(CTRL, Key::A);
    let agents = source.clip(egui::Event::Copy);
    source.click("Database");
    source.press(CTRL, Key::A);
    let states = source.clip(egui::Event::Copy);

    let mut window = desk.open(None);
    window.paste("not a design");
    assert!(window.shows("The clipboard holds no part of a design") && window.design().agents.is_empty());
    window.paste(&agents);
    window.paste(&agents);
    window.wait_for("never-stuck: violated");
    let design = window.design();
    assert_eq!(
        (design.agents.len(), design.links.len(), design.messages.len(), design.notes.len()),
        (4, 4, 2, 2)
    );
    assert_eq!(design.agents[2].transitions[0].label, "entrance2.arrived / send question to Database2");
    window.click("Database");
    window.paste(&states);
    let database = &window.design().agents[1];
    assert_eq!(
        (database.states.len(), &*database.transitions[4].from, &*database.initial),
        (4, "Ready2", "Ready")
    );
}

#[test]
fn a_machine_is_drawn_with_the_keyboard_alone() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.key(Key::A);
    window.enter("Lamp");
    window.key(Key::Enter);
    for name in ["Off", "On"] {
        window.key(Key::A);
        window.enter(name);
    }
    window.key(Key::ArrowRight);
    window.press(Modifiers::SHIFT, Key::N);
    window.key(Key::C);
    window.type_over("aft");
    window.key(Key::Tab);
    window.write("1s");
    window.key(Key::Enter);
    let lamp = &window.design().agents[0];
    let arrow = &lamp.transitions[0];
    assert_eq!((&*arrow.from, arrow.to.as_deref(), &*arrow.label), ("On", Some("Off"), "after 1s"));
    assert!(lamp.states[1].at.unwrap().0 > lamp.states[0].at.unwrap().0);
}

#[test]
fn states_are_pasted_beside_the_others_whatever_words_they_hold() {
    let place = |words: &str| {
        let desk = Desk::new();
        let design = r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S")])],
            layout: {"A": (0, 0), "A.S": (900, 900)})"#;
        std::fs::write(desk.path("a.ron"), design).unwrap();
        let mut window = desk.open(Some(&desk.path("a.ron")));
        window.find("state S");
        window.wait_for("state S of A");
        window.paste(&format!(
            r#"Design(version: 1, name: "Copied states", layout: {{"A.T": (0, 0)}},
                agents: [(name: "A", states: [(name: "T", entry: "log \"{words}\"")])])"#
        ));
        window.design().agents[0].states[1].at
    };
    assert_eq!(place("Copied agents"), place("Anything else"));
}
