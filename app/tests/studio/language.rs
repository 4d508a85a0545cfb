use egui::{Key, Modifiers, vec2};
use netwright_model::design::{GoalKind, WhenFull};

use crate::window::Desk;

#[test]
fn a_state_is_nested_by_dropping_moves_with_its_frame_and_comes_out_again() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Door", 0.0, 0.0);
    window.click("Door");
    window.add("Service", -150.0, -100.0);
    window.add("Shut", 150.0, 100.0);
    window.drag(window.rect("state Shut of Door").center(), window.rect("state Service of Door").center());
    let states = &window.design().agents[0].states;
    assert_eq!((&*states[1].within, &*states[0].initial), ("Service", "Shut"));
    let (frame, inner) = (window.rect("state Service of Door"), window.rect("state Shut of Door"));
    assert!(frame.contains_rect(inner));

    let header = frame.center_top() + vec2(0.0, 16.0);
    window.drag(header, header + vec2(100.0, 100.0));
    assert!(window.rect("state Shut of Door").center().distance(inner.center() + vec2(100.0, 100.0)) < 12.0);
    window.drag(window.rect("state Shut of Door").center(), window.on_canvas(vec2(250.0, 220.0)));
    let states = &window.design().agents[0].states;
    assert_eq!((&*states[1].within, &*states[0].initial), ("", ""));
}

#[test]
fn goals_plans_and_the_other_declarations_are_edited_into_a_verified_design() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    for (kind, name) in [("schedule", "day"), ("input", "chill"), ("person", "porter"), ("constant", "pause")]
    {
        window.click(&format!("Add {kind}"));
        window.enter(name);
    }
    window.click("Value");
    window.enter("5s");
    window.click("Add agent");
    window.enter("Room");
    window.click("Room");
    window.click("Add belief");
    window.enter("warm");
    window.click("Shared: other agents may read it");
    window.add("Watching", -200.0, -150.0);
    window.transition("Room", "Watching", "Watching", "operator.chill / warm = false");
    window.click("Show its goals, plans and beliefs");
    window.add("cosy", 150.0, -150.0);
    window.choose("Kind", "Maintain: whenever it lapses");
    window.click("Condition");
    window.type_over("wa");
    window.click("Complete with warm");
    window.press(Modifiers::NONE, Key::Enter);
    window.click("After a plan, waits up to");
    window.enter("pause");
    window.drag(window.rect("goal cosy of Room").center_bottom(), window.on_canvas(vec2(150.0, 120.0)));
    window.enter("Heat");
    window.double_click(window.rect("plan Heat of Room").center());
    window.click("state State1 of Room");
    window.click("On entry");
    window.enter("warm = true");
    window.wait_for("Verified");
    let room = &window.design().agents[0];
    assert_eq!((room.goals[0].kind, &*room.goals[0].condition), (GoalKind::Maintain, "warm"));
    assert_eq!((&*room.plans[0].goal, &*room.states[1].within), ("cosy", "Heat"));
    assert!(room.beliefs[0].shared && window.design().people == ["porter"]);
}

#[test]
fn a_protocol_is_drawn_from_nothing_kept_and_applied() {
    let desk = Desk::new();
    let mut window = desk.open_within(None, Default::default());
    window.click("New protocol");
    for (role, state) in [("Caller", "Calling"), ("Listener", "Listening")] {
        window.click("Add agent");
        window.enter(role);
        window.double_click(window.rect(&format!("agent {role}")).center() + vec2(0.0, 15.0));
        window.enter(state);
    }
    window.connect("state Calling of Caller", "state Listening of Listener");
    window.enter("hello");
    window.wait_for("Verified");
    assert_eq!(window.design().agents[0].states[0].entry, "send hello to Listener");
    window.command("protocol library");
    window.write("greeting");
    window.key(Key::Enter);
    assert!(desk.path("protocols/greeting.ron").exists());

    let mut window = desk.open_sample("faulty/safe.ron");
    let before = window.design().clone();
    window.command("apply a protocol");
    window.choose("Protocol", "greeting");
    window.choose("Who plays Listener", "Porter");
    window.click("Apply");
    let design = window.design();
    assert_eq!((&*design.agents[2].name, design.agents[1].machines.len()), ("Caller", 1));
    assert_eq!((&*design.links[1].to, design.links[1].when_full), ("Porter", WhenFull::Forbid));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(*window.design(), before);
}
