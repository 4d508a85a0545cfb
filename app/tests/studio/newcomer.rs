//! What someone does who has read nothing: labels first, and declarations when they are asked for.

use egui::{Event, Key, Modifiers, MouseWheelUnit, TouchPhase, vec2};
use netwright_model::design::{Design, Element, Performative, StateKind, WhenFull};
use netwright_runtime::control::Condition;

use crate::window::Desk;

#[test]
fn whatever_a_label_lacks_is_added_by_a_button_until_the_design_runs() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Gate", -160.0, 0.0);
    window.add("Bell", 160.0, 0.0);
    window.click("Gate");
    window.add("Shut", 0.0, -150.0);
    window.add("Open", 0.0, 100.0);
    window.transition("Gate", "Shut", "Open", "coin / send opened to Bell; bolt.unlock");
    for repair in
        ["Add operator's input `coin`", "Add message `opened`", "Add link Gate → Bell", "Add lock `bolt`"]
    {
        window.accept(repair);
    }
    window.wait_for("choose its safe state");
    window.click_at(window.named(|name| name.contains(": choose its safe state")).center());
    window.choose("Safe state", "locked");
    window.transition("Gate", "Open", "Shut", "after 1h / bolt.lock");
    window.click("Bell");
    window.add("All quiet", 0.0, 0.0);
    window.transition("Bell", "All_quiet", "All_quiet", "opnened / log \"Ding\"");
    let misspelt = window.design().clone();
    window.accept("Change it to `opened`");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(*window.design(), misspelt);
    window.press(Modifiers::COMMAND, Key::Y);
    window.wait_for("Verified");
    window.key(Key::F5);
    window.wait_for("Deployed");
    window.click("coin");
    window.wait_for("Bell: Ding");

    let mut window = desk.open_within(None, Default::default());
    window.wait_for("is running on emulated hardware");
    window.click("Stop");
    window.wait_until("the end of the run", |window| !window.shows("Stop"));
    assert_eq!(desk.node.status().unwrap().unwrap().condition, Condition::Stopped);
}

#[test]
fn a_plan_grows_by_drags_into_the_open_and_its_end_moves_on() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Heating", 0.0, 0.0);
    window.click("Add goal");
    window.enter("warm");
    window.click("Add plan");
    window.enter("Heat");
    window.click("Open its states");
    let rim = window.rect("state State1 of Heating").right_center();
    window.drag(rim, rim + vec2(200.0, 0.0));
    window.enter("Done");
    window.enter("after 1s");
    let agent = &window.design().agents[0];
    let states: Vec<_> = agent.states.iter().map(|it| (&*it.name, &*it.within, it.kind)).collect();
    assert_eq!(states, [("State1", "Heat", StateKind::Ordinary), ("Done", "Heat", StateKind::Final)]);
    assert_eq!(
        (agent.transitions[0].to.as_deref(), &*agent.transitions[0].label),
        (Some("Done"), "after 1s")
    );
    window.wait_for("Verified");

    window.press(Modifiers::COMMAND, Key::S);
    window.enter(&desk.path("Workshop.ron").to_string_lossy());
    assert_eq!(Design::open(&desk.path("Workshop.ron")).unwrap().0.name, "Workshop");
    window.wait_for("Saved");
}

#[test]
fn a_diagram_that_has_grown_meanwhile_is_seen_whole_again() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Left", -290.0, 0.0);
    window.add("Right", 290.0, 0.0);
    window.click("Left");
    for name in ["north", "east", "south", "west"] {
        window.click("Add device");
        window.enter(name);
        window.click("‹ Left");
    }
    window.click("Back to the system");
    let devices = window.all_named(|name| name.starts_with("device ") && name.ends_with(" of Left"));
    assert!(devices.len() == 4 && devices.iter().all(|it| window.rect("Canvas").contains_rect(*it)));
}

#[test]
fn links_messages_resources_and_orders_are_edited_under_details() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Peer", 0.0, 0.0);
    window.click("Instances");
    window.enter("2");
    window.connect("agent Peer", "agent Peer");
    window.click("Slots");
    window.enter("3");
    window.choose("When full", "Replace: the oldest is lost");
    for (kind, name, field, text) in [
        ("resource", "printer", "Capacity", "2"),
        ("constant", "twice", "Value", "2 * once"),
        ("constant", "once", "Value", "4"),
        ("message", "call", "Fields", "urgent: bool"),
    ] {
        window.click(&format!("Add {kind}"));
        window.enter(name);
        window.click(field);
        window.enter(text);
    }
    window.choose("Performative", "cfp");
    window.click("once");
    window.wait_for("`once` is not known here");
    window.click("Put constant 2 earlier");
    window.wait_until("the constants to be right", |window| window.shows("1 problem"));
    for (agent, goal) in [("Peer", "first"), ("‹ Peer", "second")] {
        window.click(agent);
        window.click("Add goal");
        window.enter(goal);
    }
    window.click("Note");
    window.type_over("Comes first");
    window.click("‹ Peer");
    window.click("Try goal 2 earlier");

    let design = window.design();
    let (link, message) = (&design.links[0], &design.messages[0]);
    assert_eq!((&link.to, link.slots, link.when_full), (&link.from, 3, WhenFull::Replace));
    assert_eq!((message.performative, &*message.fields), (Performative::Cfp, "urgent: bool"));
    assert_eq!((design.resources[0].capacity, &*design.constants[0].name), (2, "once"));
    assert_eq!(design.agents[0].goals[0].name, "second");
    assert_eq!(design.notes[&Element::Goal(0.into(), 0.into())], "Comes first");
}

#[test]
fn the_view_is_panned_zoomed_and_fitted_and_only_the_layout_command_moves_boxes() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    let (design, fitted) = (window.design().clone(), window.rect("agent Door"));
    window.harness.hover_at(fitted.center());
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    window.harness.event(Event::MouseWheel { unit, delta: vec2(0.0, -5.0), phase, modifiers });
    window.wait_until("the view to move", |window| window.rect("agent Door").top() < fitted.top() - 4.0);
    window.key(Key::Equals);
    assert!(window.rect("agent Door").width() > fitted.width() * 1.2);
    window.key(Key::F);
    assert_eq!((window.rect("agent Door"), window.design()), (fitted, &design));

    window.drag(fitted.center(), fitted.center() + vec2(33.0, -47.0));
    let (moved, at) = (window.design().clone(), window.design().agents[3].at.unwrap());
    assert!(at.0 % 10.0 == 0.0 && at.1 % 10.0 == 0.0 && moved != design, "{at:?} is on the grid");
    window.press(Modifiers::COMMAND, Key::L);
    assert_ne!(*window.design(), moved);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(*window.design(), moved);
}
