//! Keeps the picture of a large machine up with a drag, by redrawing only what has moved.

use std::collections::{BTreeSet, HashMap};

use egui::emath::{Rect, Vec2};
use netwright_model::design::{Agent, Element, Holder};
use netwright_model::id::{AgentId, ArrowId, StateId};

use super::label::{Block, COLUMNS};
use super::machine::{arrows, named, request};
use super::route::{Ground, route};
use super::{Figure, Item, Scene, position};

/// How far round the arrows that are redrawn other things are looked out for.
const NEIGHBOURHOOD: f32 = 200.0;
/// With more pairs than this of an arrow to redraw and a box near it, each arrow goes straight.
const MOST_TO_WEIGH: usize = 500;

/// Makes the picture of `drawn` one of `agent`, which differs from it only in positions, and gives
/// `drawn` those. A frame keeps its size, and no other arrow makes way, until [`machine`](super::machine)
/// draws it anew.
pub fn carry(scene: &mut Scene, id: AgentId, drawn: &mut Agent, agent: &Agent) {
    let mut shifts = vec![Vec2::ZERO; agent.states.len()];
    for (shift, (old, new)) in shifts.iter_mut().zip(drawn.states.iter_mut().zip(&agent.states)) {
        *shift = position(new.at).zip(position(old.at)).map_or(Vec2::ZERO, |(new, old)| new - old);
        old.at = new.at;
    }
    let named = named(agent);
    let ends = |arrow: ArrowId| {
        let arrow = agent.transitions.get(arrow.index())?;
        let from = *named.get(&*arrow.from)?;
        Some([from, arrow.to.as_deref().and_then(|to| named.get(to).copied()).unwrap_or(from)])
    };
    // An arrow whose ends move as one goes with them.
    let (mut carried, mut bent) = (vec![Vec2::ZERO; agent.transitions.len()], BTreeSet::new());
    for (at, (old, new)) in drawn.transitions.iter_mut().zip(&agent.transitions).enumerate() {
        let [from, to] = ends(at.into()).map_or([Vec2::ZERO; 2], |ends| ends.map(|it| shifts[it.index()]));
        carried[at] = from;
        if from != to || (old.bend, &old.via) != (new.bend, &new.via) {
            (old.bend, old.via) = (new.bend, new.via.clone());
            bent.insert(ArrowId::from(at));
        }
    }
    let bodies = body_shifts(id, agent, &shifts);
    let shift = |item: &Item| match item.element() {
        Some(Element::State(_, state)) => shifts.get(state.index()).copied(),
        Some(Element::Arrow(_, arrow)) => carried.get(arrow.index()).copied(),
        Some(body) => bodies.get(&body).copied(),
        None => None,
    };
    let corners: Vec<_> = (scene.items.iter().filter(|item| is_box(item)))
        .filter_map(|item| Some((item.rect.min, shift(item).filter(|by| *by != Vec2::ZERO)?)))
        .collect();
    for item in &mut scene.items {
        // What shows no element is the mark at the corner of an initial state.
        let marked = || corners.iter().find(|(corner, _)| item.rect.contains(*corner)).map(|(_, by)| *by);
        if let Some(by) = shift(item).or_else(marked).filter(|by| *by != Vec2::ZERO) {
            item.translate(by);
        }
    }
    redraw(scene, id, agent, bent.into_iter().filter_map(|arrow| Some((arrow, ends(arrow)?))).collect());
}

/// For the frame of each machine and plan whose states all move as one.
fn body_shifts(id: AgentId, agent: &Agent, shifts: &[Vec2]) -> HashMap<Element, Vec2> {
    let bodies: Vec<Holder> = agent.bodies().map(|(body, _)| body).collect();
    if bodies.is_empty() {
        return HashMap::new();
    }
    let nesting = agent.nesting();
    let shift = |body| {
        let mut all = nesting.directly_in(body).map(|state| shifts[state.index()]);
        all.next().filter(|first| all.all(|other| other == *first))
    };
    bodies.into_iter().filter_map(|body| Some((body.element(id), shift(body)?))).collect()
}

fn is_box(item: &Item) -> bool {
    matches!(item.figure, Figure::Node | Figure::Frame { .. })
}

fn redraw(scene: &mut Scene, id: AgentId, agent: &Agent, bent: Vec<(ArrowId, [StateId; 2])>) {
    let mut rects = vec![Rect::ZERO; agent.states.len()];
    let mut is_bent = vec![false; agent.transitions.len()];
    bent.iter().for_each(|(arrow, _)| is_bent[arrow.index()] = true);
    let is_stale = |item: &Item| {
        item.figure != Figure::Row
            && matches!(item.element(), Some(Element::Arrow(_, it)) if is_bent.get(it.index()) == Some(&true))
    };
    for item in &scene.items {
        if let Some(Element::State(_, state)) = item.element() {
            rects.get_mut(state.index()).into_iter().for_each(|rect| *rect = item.rect);
        }
    }
    let states = Vec::from_iter(bent.iter().flat_map(|(_, ends)| *ends).collect::<BTreeSet<_>>());
    let mut boxes: Vec<_> = states.iter().map(|state| rects[state.index()]).collect();
    let near = boxes.iter().fold(Rect::NOTHING, |all, rect| all.union(*rect)).expand(NEIGHBOURHOOD);
    let is_in_the_way = |item: &&Item| {
        item.rect.intersects(near)
            && (item.figure == Figure::Node || matches!(item.figure, Figure::Label { .. }) && !is_stale(item))
    };
    let (mut requests, mut labels) = (Vec::new(), Vec::new());
    for (at, ends) in &bent {
        let (arrow, ends) =
            (&agent.transitions[at.index()], ends.map(|end| states.partition_point(|&it| it < end)));
        let label = Block::label(&arrow.label, COLUMNS);
        requests.push(request(ends, arrow, &label));
        labels.push((Some(Element::Arrow(id, *at)), label));
    }
    boxes.extend(scene.items.iter().filter(is_in_the_way).map(|item| item.rect));
    let is_hasty = bent.len() * boxes.len() > MOST_TO_WEIGH;
    let drawn = arrows(route(&Ground { boxes: &boxes, lines: &[], is_hasty }, &requests), labels);
    let key = |item: &Item| (item.subject, item.figure == Figure::Wire);
    let mut drawn: HashMap<_, _> = drawn.into_iter().map(|item| (key(&item), item)).collect();
    for item in scene.items.iter_mut().filter(|item| is_stale(item)) {
        drawn.remove(&key(item)).into_iter().for_each(|new| *item = new);
    }
}
