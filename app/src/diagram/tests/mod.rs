mod legibility;

use egui::emath::{Rect, pos2};
use netwright_model::design::{Agent, Arrow, Design, Element, Point, State};
use netwright_model::id::{AgentId, ArrowId, PlaceId, StateId};
use netwright_model::net::{Arc, Net, Place, Transition};

use super::*;

const AGENT: AgentId = AgentId(0);

fn agent(states: &[(&str, Option<Point>)], arrows: &[(&str, Option<&str>, &str)]) -> Agent {
    let state = |&(name, at): &(&str, _)| State { name: name.into(), at, ..State::default() };
    let arrow = |&(from, to, label): &(&str, Option<&str>, &str)| Arrow {
        from: from.into(),
        to: to.map(Into::into),
        label: label.into(),
        ..Arrow::default()
    };
    Agent {
        initial: states[0].0.into(),
        states: states.iter().map(state).collect(),
        transitions: arrows.iter().map(arrow).collect(),
        ..Agent::default()
    }
}

fn assert_nothing_overlaps(scene: &Scene, expected: usize) {
    let solid = |item: &&Item| matches!(item.figure, Figure::Node | Figure::Label { .. });
    let rects: Vec<Rect> = scene.items.iter().filter(solid).map(|item| item.rect).collect();
    assert_eq!(rects.len(), expected);
    for (index, rect) in rects.iter().enumerate() {
        assert!(!rects[..index].iter().any(|other| other.intersects(*rect)), "{rect:?} overlaps");
    }
}

#[test]
fn a_shared_belief_has_its_arrow_however_its_owner_is_named() {
    for (condition, arrows) in [("some s in Saw: s.busy", 1), ("Saw[2].busy", 1), ("busy", 0)] {
        let text = format!(
            r#"Design(version: 1, agents: [(name: "Saw", instances: 2, beliefs: [(name: "busy", type: "bool", shared: true)]),
                (name: "Fan", states: [(name: "Off")], transitions: [(from: "Off", label: "when {condition}")])])"#
        );
        let scene = system(&Design::parse(&text).unwrap().0, &Captions::new());
        let shapes = scene.items.iter().flat_map(|item| &item.shapes);
        let labels = shapes.filter(|it| matches!(it, Shape::Text(words) if words.text == "shares busy"));
        assert_eq!(labels.count(), arrows, "{condition}");
    }
}

#[test]
fn loops_and_parallel_and_opposite_arrows_keep_their_labels_apart() {
    let long = "lock.failed [tries < 2] / tries = tries + 1; lock.unlock";
    let arrows = [("A", "B"), ("A", "B"), ("B", "A"), ("A", "A"), ("A", "A"), ("A", "A"), ("B", "B")]
        .map(|(from, to)| (from, Some(to), long));
    let origin = Some(Point(0.0, 0.0));
    for (a, b) in
        [(None, None), (origin, Some(Point(220.0, 0.0))), (origin, Some(Point(0.0, 160.0))), (origin, None)]
    {
        assert_nothing_overlaps(&machine(AGENT, &agent(&[("A", a), ("B", b)], &arrows)), 9);
    }
}

#[test]
fn stored_positions_and_bends_are_kept() {
    let states = [("A", Some(Point(10.0, 20.0))), ("B", Some(Point(310.0, 20.0))), ("C", None)];
    let mut agent = agent(&states, &[("A", Some("B"), "go")]);
    agent.transitions[0].bend = Some(Point(0.0, -90.0));
    let scene = machine(AGENT, &agent);
    assert_eq!(scene.find(Element::State(AGENT, StateId(0))).unwrap().rect.center(), pos2(10.0, 20.0));
    assert_eq!(scene.find(Element::Arrow(AGENT, ArrowId(0))).unwrap().rect.center(), pos2(160.0, -70.0));
}

#[test]
fn an_internal_transition_is_listed_inside_its_state() {
    let scene =
        machine(AGENT, &agent(&[("A", None)], &[("A", None, "ping / log \"a / b; c\"; send pong to Other")]));
    let row = scene.find(Element::Arrow(AGENT, ArrowId(0))).unwrap();
    assert!(scene.find(Element::State(AGENT, StateId(0))).unwrap().rect.contains_rect(row.bounds()));
    let lines: Vec<_> =
        row.shapes.iter().map(|shape| if let Shape::Text(text) = shape { &*text.text } else { "" }).collect();
    assert_eq!(lines, ["ping", "/ log \"a / b; c\";", "send pong to Other"]);
}

#[test]
fn awkward_positions_give_finite_pictures() {
    for at in [Point(0.0, 0.0), Point(f32::NAN, 1.0), Point(f32::INFINITY, f32::MAX)] {
        let mut agent =
            agent(&[("A", Some(at)), ("B", Some(at))], &[("A", Some("B"), ""), ("A", Some("A"), "é[")]);
        agent.transitions[1].bend = Some(at);
        let text = svg(&machine(AGENT, &agent), "");
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

#[test]
fn names_stay_text_in_svg() {
    let text = svg(&machine(AGENT, &agent(&[("<script>&\u{1}", None)], &[])), "<script>");
    assert!(text.contains("&lt;script&gt;&amp; </text>") && !text.contains("<script"), "{text}");
}

#[test]
fn small_and_large_nets_are_laid_out_without_overlap() {
    for size in [5_usize, 600] {
        let arc = |place: usize| vec![Arc { place: PlaceId::from(place % size), weight: 1 }];
        let transition = |n| Transition {
            id: format!("t{n}"),
            inputs: arc(n / 2),
            outputs: arc(n + 1),
            ..Default::default()
        };
        let places = (0..size).map(|n| Place { id: format!("p{n}"), ..Place::default() }).collect();
        let scene =
            net(&Net { name: String::new(), places, transitions: (0..size).map(transition).collect() });
        assert_nothing_overlaps(&scene, 2 * size);
    }
}

#[test]
fn a_designs_net_shows_every_state_and_hides_its_bookkeeping_until_asked() {
    let (design, _) = Design::parse(include_str!("../../../../samples/door.ron")).unwrap();
    let compiled = netwright_model::compile(&design).unwrap();
    let [plain, whole] = [false, true].map(|bookkeeping| program(&compiled, bookkeeping));
    let shows = |scene: &Scene, subject| scene.items.iter().any(|item| item.subject == Some(subject));
    let mut states = compiled.agents.iter().flat_map(|agent| &agent.states);
    assert!(states.all(|state| shows(&plain, Subject::Place(state.place))));
    assert!(!shows(&plain, Subject::Place(compiled.quiet)) && shows(&whole, Subject::Place(compiled.quiet)));
    assert!((0..compiled.net.transitions.len()).all(|at| shows(&whole, Subject::Transition(at.into()))));
}

#[test]
fn states_that_lie_in_each_other_and_arrows_to_their_own_frames_are_drawn() {
    let arrows = [("A", Some("B"), "in"), ("B", Some("A"), "out"), ("C", Some("C"), "round")];
    let mut agent = agent(&[("A", None), ("B", None), ("C", None)], &arrows);
    for (state, within) in agent.states.iter_mut().zip(["B", "A", "C"]) {
        state.within = within.into();
    }
    let scene = machine(AGENT, &agent);
    assert_nothing_overlaps(&scene, 5);
    assert!(scene.bounds().is_finite());
}

#[test]
fn a_dragged_state_takes_its_rows_its_mark_and_its_arrows_along() {
    let states =
        [("A", Some(Point(0.0, 0.0))), ("B", Some(Point(400.0, 0.0))), ("C", Some(Point(400.0, 300.0)))];
    let arrows =
        [("A", Some("B"), "go"), ("B", Some("C"), "on"), ("A", None, "stay"), ("A", Some("A"), "again")];
    let mut drawn = agent(&states, &arrows);
    let (mut scene, mut moved) = (machine(AGENT, &drawn), drawn.clone());
    moved.states[0].at = Some(Point(-100.0, 150.0));
    moved.transitions[1].via = vec![Point(120.0, 0.0)];
    carry(&mut scene, AGENT, &mut drawn, &moved);
    assert_eq!(drawn, moved);
    let anew = machine(AGENT, &moved);
    assert_eq!(scene.items.len(), anew.items.len());
    for (patched, anew) in scene.items.iter().zip(&anew.items) {
        let (a, b) = (patched.bounds(), anew.bounds());
        assert!(a.min.distance(b.min) < 0.1 && a.max.distance(b.max) < 0.1, "{patched:?} is not {anew:?}");
    }
}
