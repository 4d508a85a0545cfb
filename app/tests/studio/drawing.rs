use egui::{Key, Modifiers, vec2};
use netwright_model::design::{Design, StateKind};
use netwright_model::device::{DeviceKind, DeviceState};

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

fn transition(window: &mut Window, agent: &str, from: &str, to: &str, label: &str) {
    window.connect(&format!("state {from} of {agent}"), &format!("state {to} of {agent}"));
    window.enter(label);
}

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
    transition(&mut window, "Asker", "Waiting", "Asking", "entrance.arrived / send question to Server");
    transition(&mut window, "Asker", "Asking", "Waiting", "anwser");
    window.wait_for("did you mean `answer`?");
    window.double_click(window.rect("transition Asking → Waiting of Asker").center());
    window.enter("answer");

    window.click("Server");
    window.add("Ready", 0.0, -100.0);
    transition(&mut window, "Server", "Ready", "Ready", "question / send answer to Asker");
    window.wait_for("Verified");

    // While it is busy the server discards the question.
    window.add("Busy", 0.0, 150.0);
    transition(&mut window, "Server", "Ready", "Busy", "after 1h");
    transition(&mut window, "Server", "Busy", "Ready", "after 10s");
    window.wait_for("never-stuck: violated");
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Not deployed. never-stuck is violated");
    assert_eq!(desk.node.status().unwrap(), None);

    window.click("never-stuck: violated");
    assert!(window.shows("state Asking of Asker, active"));
    while !window.shows("Step 1 of") {
        window.click("‹ Back");
    }
    window.click("Asker");
    assert!(window.shows("state Waiting of Asker, active"));

    window.click("Details");
    transition(&mut window, "Asker", "Asking", "Waiting", "after 2s");
    window.wait_for("Verified");
    window.choose("Deploy", "Deploy on emulated hardware");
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
        |window| transition(window, "Lamp", "Off", "On", "after 1s"),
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
    let moved = window.rect("agent Database, active").center();
    window.drag(moved, moved + vec2(0.0, 150.0));
    assert!(window.rect("agent Decision").center().distance(other.center()) < 1.0);
    assert!(window.shows("Not saved") && window.shows("Step "), "the trace is still open");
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
    }
    window.harness.remove_cursor();
    window.wait_until("rest", |window| !window.harness.ctx.has_requested_repaint());
}
