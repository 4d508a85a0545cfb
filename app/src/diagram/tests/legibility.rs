//! What a reader would mind, looked for in every diagram of every design that ships.

use std::collections::HashSet;
use std::path::Path;

use egui::emath::{Pos2, Rect, Vec2, vec2};
use netwright_model::design::{Agent, Arrow, Design, Element, Link, Message, State};
use netwright_model::id::{StateId, with_ids};
use netwright_model::program::PlaceKind;

use crate::diagram::geometry::{crosses, passes};
use crate::diagram::*;
use crate::studio::canvas::Camera;

/// What a window of 1280 by 720 leaves for a diagram.
const CANVAS: Vec2 = vec2(727.0, 573.0);
/// Any smaller, and code is less than 8.4 points high.
const LEAST_ZOOM: f32 = 0.7;
const MOST_ROLES_IN_VIEW: usize = 4;

fn designs(folders: &[&str]) -> Vec<Design> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = folders.iter().flat_map(|it| netwright_model::ron_file::files_in(&root.join(it)).unwrap());
    let files = files.filter(|path| !path.to_string_lossy().ends_with(".site.ron"));
    files.map(|path| Design::open(&path).unwrap().0).collect()
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(at, first)| items[..at].iter().map(move |second| (first, second)))
}

fn lines(scene: &Scene) -> Vec<(&Item, &[Pos2])> {
    let mut lines = Vec::new();
    for item in &scene.items {
        if let Some(Shape::Line { points, .. }) = item.shapes.first() {
            lines.push((item, &points[..]));
        }
    }
    lines
}

fn texts(scene: &Scene) -> Vec<(&Item, &str, Rect)> {
    let mut texts = Vec::new();
    for (item, shape) in scene.items.iter().flat_map(|item| item.shapes.iter().map(move |it| (item, it))) {
        if let Shape::Text(Text { text, .. }) = shape {
            texts.extend((!text.is_empty()).then(|| (item, &**text, shape.bounds().shrink(1.0))));
        }
    }
    texts
}

/// Words on words, boxes on boxes, words across a rim, and lines through what is not theirs.
fn overlaps(scene: &Scene) -> Vec<String> {
    let (texts, mut found) = (texts(scene), Vec::new());
    let boxes: Vec<_> = (scene.items.iter())
        .filter(|it| matches!(it.figure, Figure::Node | Figure::Frame { .. } | Figure::Label { .. }))
        .collect();
    found.extend(
        pairs(&texts).filter(|(a, b)| a.2.intersects(b.2)).map(|(a, b)| format!("{} on {}", a.1, b.1)),
    );
    let holds = |a: &Item, b: &Item| matches!(a.figure, Figure::Frame { .. }) && a.rect.contains_rect(b.rect);
    let clashes = pairs(&boxes).filter(|(a, b)| a.rect.intersects(b.rect) && !holds(a, b) && !holds(b, a));
    found.extend(clashes.map(|(a, b)| format!("{:?} on {:?}", a.subject, b.subject)));
    for (_, text, rect) in &texts {
        let cuts = |it: &&&Item| it.rect.intersects(*rect) && !it.rect.contains_rect(*rect);
        found.extend(boxes.iter().filter(cuts).map(|it| format!("{text} across {:?}", it.subject)));
    }
    for (wire, line) in lines(scene) {
        let is_foreign = |item: &Item| item.subject.is_some() && item.subject != wire.subject;
        let solid = boxes.iter().filter(|it| !matches!(it.figure, Figure::Frame { .. }));
        let solid = solid.map(|it| (*it, it.rect.shrink(4.0))).chain(texts.iter().map(|it| (it.0, it.2)));
        let struck = solid.filter(|(item, rect)| is_foreign(item) && passes(line, *rect));
        found.extend(struck.map(|(item, _)| format!("{:?} through {:?}", wire.subject, item.subject)));
    }
    found
}

fn crossings(scene: &Scene) -> usize {
    // Arcs that share a node run together near it, which is no crossing.
    let ends = |line: &[Pos2]| [line[0], line[line.len() - 1]];
    let is_joined = |a, b| ends(a).iter().any(|end| ends(b).contains(end));
    let lines: Vec<_> = lines(scene).into_iter().map(|(_, line)| (Rect::from_points(line), line)).collect();
    pairs(&lines).filter(|(a, b)| a.0.intersects(b.0) && !is_joined(a.1, b.1) && crosses(a.1, b.1)).count()
}

fn zoom(scene: &Scene) -> f32 {
    (CANVAS / scene.bounds().size()).min_elem()
}

fn diagrams(design: &Design) -> Vec<(String, Scene)> {
    let mut all = vec![("system".to_owned(), system(design, &Captions::new()))];
    all.push(("protocol".to_owned(), protocol(design)));
    for (id, agent) in with_ids(&design.agents) {
        let (scene, nesting) = (machine(id, agent), agent.nesting());
        for state in (0..agent.states.len()).map(StateId::from) {
            let rect = |element| scene.find(element).map(|item| item.rect);
            let around = rect(nesting.holder(state).element(id)).unwrap_or(Rect::EVERYTHING);
            assert!(around.contains_rect(rect(Element::State(id, state)).unwrap()));
        }
        assert!(
            with_ids(&agent.transitions).all(|(arrow, _)| scene.find(Element::Arrow(id, arrow)).is_some())
        );
        all.push((format!("states of {}", agent.name), scene));
        all.extend((!agent.goals.is_empty()).then(|| (format!("goals of {}", agent.name), goals(id, agent))));
    }
    all.into_iter().map(|(name, scene)| (format!("{}, {name}", design.name), scene)).collect()
}

/// Of all their diagrams.
fn flaws(designs: &[Design], most_crossings: usize) -> Vec<String> {
    let mut found = Vec::new();
    for (name, scene) in designs.iter().flat_map(diagrams) {
        // The columns of many roles cannot share a window, so the studio must open them large enough to read.
        let roles = scene.items.iter().filter(|it| matches!(it.figure, Figure::Frame { .. })).count();
        let mut camera = Camera::default();
        if name.ends_with(", protocol") && roles > MOST_ROLES_IN_VIEW {
            camera.start_at_left(scene.bounds(), CANVAS);
        }
        let (crossings, zoom) = (crossings(&scene), camera.fixed_zoom().unwrap_or_else(|| zoom(&scene)));
        found.extend(overlaps(&scene).iter().map(|overlap| format!("{name}: {overlap}")));
        found.extend((crossings > most_crossings).then(|| format!("{name}: {crossings} crossings")));
        found.extend((zoom < LEAST_ZOOM).then(|| format!("{name}: drawn at {zoom}")));
    }
    found
}

#[test]
fn no_sample_has_an_overlap_a_crossing_or_words_too_small_to_read() {
    let flaws = flaws(&designs(&["samples", "samples/faulty", "assets/protocols"]), 0);
    assert!(flaws.is_empty(), "{flaws:#?}");
}

#[test]
fn the_samples_are_as_clear_when_laid_out_automatically() {
    let flaws =
        flaws(&designs(&["samples", "assets/protocols"]).iter().map(Design::bare).collect::<Vec<_>>(), 1);
    assert!(flaws.is_empty(), "{flaws:#?}");
}

#[test]
fn a_tangled_machine_is_laid_out_compactly_and_keeps_its_look_once_its_positions_are_stored() {
    let mut agent = designs(&["app/tests/designs"]).remove(0).agents.remove(0);
    let scene = machine(0.into(), &agent);
    assert!(agent.states.len() > 30 && overlaps(&scene).is_empty(), "{:#?}", overlaps(&scene));
    assert!(crossings(&scene) <= 5 && zoom(&scene) > 0.3, "{} at {}", crossings(&scene), zoom(&scene));
    for (id, state) in agent.states.iter_mut().enumerate() {
        state.at = scene.find(Element::State(0.into(), id.into())).map(|it| point(it.rect.center()));
    }
    for (before, after) in scene.items.iter().zip(machine(0.into(), &agent).items) {
        assert!(before.rect.center().distance(after.rect.center()) < 2.0, "{:?} jumps", before.subject);
    }
}

#[test]
fn a_nets_arcs_seldom_cross_and_its_names_keep_apart_and_differ() {
    for design in designs(&["samples"]) {
        let compiled = netwright_model::compile(&design).unwrap();
        let scene = program(&compiled, false);
        let mut rects: Vec<_> =
            scene.items.iter().filter(|it| it.figure == Figure::Node).map(Item::bounds).collect();
        rects.sort_by(|a, b| a.top().total_cmp(&b.top()));
        for (at, rect) in rects.iter().enumerate() {
            let mut level = rects[at + 1..].iter().take_while(|it| it.top() <= rect.bottom());
            assert!(!level.any(|other| other.intersects(*rect)), "{} at {rect:?}", design.name);
        }
        let transitions = scene.items.iter().filter(|it| matches!(it.subject, Some(Subject::Transition(_))));
        assert!(crossings(&scene) <= transitions.count(), "{}", design.name);
        let mut names = HashSet::new();
        // Each drawn element at fault has a place of its own, though their words may be the same.
        let places =
            compiled.net.places.iter().zip(&compiled.places).filter(|(_, it)| it.kind != PlaceKind::Fault);
        let repeated: Vec<_> = places.map(|(place, _)| &place.name).filter(|it| !names.insert(*it)).collect();
        assert!(repeated.is_empty(), "{}: {repeated:?}", design.name);
    }
}

#[test]
fn a_small_net_without_positions_has_no_crossing() {
    for name in ["smart-house-1", "smart-house-2"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../samples/nets/{name}.pnml"));
        let scene = net(&netwright_model::pnml::open(&path).unwrap());
        assert_eq!(crossings(&scene), 0, "{name}");
    }
}

/// Any state may lie in an earlier one, and send any message to any role.
fn random_protocol(rng: &mut fastrand::Rng) -> Design {
    let roles = rng.usize(2..5);
    let mut design = Design::default();
    design.messages.extend((0..6).map(|at| Message { name: format!("m{at}"), ..Message::default() }));
    for role in 0..roles {
        let (count, mut agent) = (rng.usize(1..7), Agent { name: format!("R{role}"), ..Agent::default() });
        for at in 0..count {
            let within =
                if at > 0 && rng.u8(..4) == 0 { format!("S{}", rng.usize(..at)) } else { String::new() };
            agent.states.push(State { name: format!("S{at}"), within, ..State::default() });
        }
        for _ in 0..rng.usize(..8) {
            let [from, to] = [(); 2].map(|()| format!("S{}", rng.usize(..count)));
            let label = format!("m{} / send m{} to R{}", rng.u8(..6), rng.u8(..6), rng.usize(..roles));
            agent.transitions.push(Arrow { from, to: Some(to), label, ..Arrow::default() });
        }
        design.links.extend((0..roles).map(|to| Link::new(agent.name.clone(), format!("R{to}"))));
        design.agents.push(agent);
    }
    design
}

#[test]
fn in_any_protocol_each_message_is_drawn_and_none_crosses_another_or_a_state() {
    for seed in 0..200 {
        let design = random_protocol(&mut fastrand::Rng::with_seed(seed));
        let scene = protocol(&design);
        assert!(overlaps(&scene).is_empty(), "seed {seed}: {:#?}", overlaps(&scene));
        let mut messages = lines(&scene);
        messages.retain(|(item, _)| matches!(item.element(), Some(Element::Message(_))));
        let touch = |a: &[Pos2], b: &[Pos2]| {
            Rect::from_points(a).expand2(vec2(-1.0, 8.0)).intersects(Rect::from_points(b))
        };
        assert!(!pairs(&messages).any(|(a, b)| touch(a.1, b.1)), "seed {seed}");
        for sending in talk::sendings(&design).iter().filter(|it| it.from.agent() != Some(it.to)) {
            let ends_in = |element| {
                let rect = scene.find(element).unwrap().rect;
                let is_it =
                    |item: &Item| item.element().and_then(|it| design.name_of(it)) == Some(sending.message);
                messages.iter().any(|(item, line)| is_it(item) && rect.expand(0.1).contains(line[1]))
            };
            let state = |taker: &Element| {
                let (Element::Arrow(id, arrow), agent) = (taker, &design.agents[sending.to.index()]) else {
                    return *taker;
                };
                Element::State(*id, machine::named(agent)[&*agent.transitions[arrow.index()].from])
            };
            assert!(
                ends_in(Element::Agent(sending.to)) && sending.takers.iter().map(state).all(ends_in),
                "seed {seed}"
            );
        }
    }
}
