//! Gestures that differ from one diagram to another.

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use netwright_model::design::{Agent, Arrow, Design, Point, State};

use crate::window::{Desk, Window};

#[test]
fn a_link_gets_bend_points_which_are_moved_saved_and_removed() {
    let desk = Desk::new();
    let mut window = desk.open_sample("door.ron");
    let line = window.rect("agent Reader").center_bottom() + vec2(0.0, 30.0);
    window.drag(line, line + vec2(130.0, 0.0));
    let bends = window.design().links[0].via.clone();
    assert!(bends.len() == 1 && bends[0].0 > 90.0, "{bends:?}");

    let moved = line + vec2(130.0, 60.0);
    window.drag(line + vec2(130.0, 0.0), moved);
    let after = window.design().links[0].via.clone();
    assert!(after.len() == 1 && after[0].1 > bends[0].1 + 30.0, "{after:?}");
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(Design::open(&desk.path("door.ron")).unwrap().0.links[0].via, after);

    // The line now goes by way of the point, so a click there finds the link.
    window.click("agent Door");
    window.click_at(moved - vec2(4.0, 0.0));
    window.double_click(moved);
    assert!(window.design().links[0].via.is_empty());
}

#[test]
fn a_protocol_is_edited_in_place_and_leaves_stored_positions_alone() {
    let desk = Desk::new();
    let mut window = desk.open_sample("lockers.ron");
    let before = window.design().clone();
    window.click("Show the agents as a protocol");
    window.command("lay out automatically");
    assert_eq!(*window.design(), before);

    let title = |window: &Window, state| window.rect(state).center_top() + vec2(0.0, 14.0);
    window.drag(title(&window, "state Awarded of Kiosk"), title(&window, "state Collecting of Kiosk"));
    window.enter("after 1min");
    let row = window.rect("transition Awarded → Collecting of Kiosk");
    assert!(window.rect("state Awarded of Kiosk").contains_rect(row));
    window.double_click(row.center());
    window.enter("after 2min");
    assert_eq!(window.design().agents[0].transitions.last().unwrap().label, "after 2min");

    window.double_click(window.rect("message bid").center());
    window.enter("offer");
    assert!(window.design().agents[1].transitions[0].label.contains("reply offer("));
    let places =
        |design: &Design| design.agents.iter().flat_map(|it| &it.states).map(|it| it.at).collect::<Vec<_>>();
    assert_eq!(places(window.design()), places(&before));
}

#[test]
fn in_a_large_machine_arrows_follow_a_drag_and_the_frame_follows_the_drop() {
    let name = |at: usize| format!("S{}", at % 24);
    let state = |at| State {
        name: name(at),
        within: if at == 23 { "Frame".into() } else { String::new() },
        at: Some(Point((at % 6 * 240) as f32, (at / 6 * 200) as f32)),
        ..State::default()
    };
    let arrow =
        |at| Arrow { from: name(at), to: Some(name(at + 1)), label: "after 1s".into(), ..Arrow::default() };
    let frame = State { name: "Frame".into(), initial: name(23), ..State::default() };
    let (states, transitions) = ((0..24).map(state).chain([frame]).collect(), (0..23).map(arrow).collect());
    let agent = Agent { name: "Large".into(), initial: name(0), states, transitions, ..Agent::default() };
    let desk = Desk::new();
    Design { agents: vec![agent], ..Design::default() }
        .save(&desk.path("large.ron"), &Default::default())
        .unwrap();
    let mut window = desk.open(Some(&desk.path("large.ron")));
    window.click("Large");

    let names = ["state S23 of Large", "transition S22 → S23 of Large", "state Frame of Large"];
    let centres = |window: &Window| names.map(|name| window.rect(name).center());
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let start = centres(&window)[0];
    window.harness.hover_at(start);
    window.harness.event(button(start, true));
    let [_, early, late] = [-20.0, -10.0, 20.0].map(|down| {
        window.harness.hover_at(start + vec2(0.0, down));
        window.settle();
        centres(&window)
    });
    assert!(late[0].y > early[0].y + 20.0 && late[1].y > early[1].y + 8.0, "{early:?} {late:?}");
    assert_eq!(late[2], early[2], "the whole diagram was drawn anew during the drag");
    window.harness.event(button(start + vec2(0.0, 20.0), false));
    window.settle();
    assert!(centres(&window)[2].y > late[2].y + 20.0 && centres(&window)[0] == late[0]);
}
