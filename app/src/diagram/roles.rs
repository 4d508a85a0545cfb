//! The states of all agents in one picture.

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use netwright_model::design::{Design, Element};
use netwright_model::id::{AgentId, with_ids};

use super::arrange::{Node, pack};
use super::talk::sendings;
use super::{Figure, Font, Ink, Item, Scene, Shape, Text, machine};

const HEADER: f32 = 36.0;
const MARGIN: f32 = 24.0;
const GAP: f32 = 70.0;

/// The part of a picture that shows one agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub agent: AgentId,
    pub rect: Rect,
    /// From the positions that the agent stores to those in the picture.
    pub offset: Vec2,
}

/// A protocol: its roles side by side, and a dashed arrow from each send to where it is taken.
/// Lanes keep the offsets that they have in `steady`, so that they stay put during a drag.
pub fn roles(design: &Design, steady: &[Lane]) -> (Scene, Vec<Lane>) {
    let mut parts = parts(design);
    let (mut left, height) = (0.0, parts.iter().map(|(lane, _)| lane.rect.height()).fold(0.0, f32::max));
    for (lane, _) in &mut parts {
        lane.offset = steady.get(lane.agent.index()).map_or(pos2(left, 0.0) - lane.rect.min, |it| it.offset);
        lane.rect.set_height(height);
        left += lane.rect.width() + GAP;
    }
    let (mut scene, lanes) = assemble(design, parts);
    let mut messages = Vec::new();
    for sending in sendings(design) {
        let takers = sending.takers.iter().filter(|it| it.agent() != sending.from.agent());
        let ends = takers.filter_map(|&to| Some((scene.find(sending.from)?.rect, scene.find(to)?.rect)));
        messages.extend(
            ends.map(|(from, to)| Item::decoration(Shape::dashed_arrow(across(from, to), Ink::Message))),
        );
    }
    let behind = scene.items.iter().take_while(|item| matches!(item.figure, Figure::Frame { .. })).count();
    scene.items.splice(behind..behind, messages);
    (scene, lanes)
}

/// All agents, packed to fill a screen.
pub fn agents(design: &Design) -> Scene {
    let mut parts = parts(design);
    let nodes: Vec<_> = parts.iter().map(|(lane, _)| Node { size: lane.rect.size(), stored: None }).collect();
    for ((lane, _), centre) in parts.iter_mut().zip(pack(&nodes)) {
        lane.offset = centre - lane.rect.center();
    }
    assemble(design, parts).0
}

fn parts(design: &Design) -> Vec<(Lane, Scene)> {
    let part = |(agent, drawn): (AgentId, &netwright_model::design::Agent)| {
        let scene = machine(agent, drawn);
        let least = vec2(Font::Title.width(&drawn.name).max(160.0) + 40.0, 120.0);
        let contents = Some(scene.bounds()).filter(Rect::is_finite).unwrap_or(Rect::ZERO);
        let mut rect = contents.expand2((least - contents.size()).max(Vec2::ZERO) / 2.0).expand(MARGIN);
        rect.min.y -= HEADER;
        (Lane { agent, rect, offset: Vec2::ZERO }, scene)
    };
    with_ids(&design.agents).map(part).collect()
}

fn assemble(design: &Design, parts: Vec<(Lane, Scene)>) -> (Scene, Vec<Lane>) {
    let (mut all, mut lanes) = (Scene::default(), Vec::new());
    for (lane, mut scene) in parts {
        let (rect, agent) = (lane.rect.translate(lane.offset), &design.agents[lane.agent.index()]);
        let name = if agent.instances == 1 {
            agent.name.clone()
        } else {
            format!("{} × {}", agent.name, agent.instances)
        };
        let shapes = vec![
            Shape::Box { rect, radius: 10.0, fill: None, stroke: Some(Ink::Outline) },
            Shape::Text(Text::new(rect.min + vec2(16.0, 20.0), Align::Min, &name, Font::Title, Ink::Text)),
        ];
        all.items.push(Item::of(Element::Agent(lane.agent), Figure::Frame { header: HEADER }, rect, shapes));
        scene.translate(lane.offset);
        all.items.append(&mut scene.items);
        lanes.push(Lane { rect, ..lane });
    }
    all.items.sort_by_key(|item| !matches!(item.figure, Figure::Frame { .. }));
    (all, lanes)
}

/// A curve that leaves one box and reaches another level.
fn across(from: Rect, to: Rect) -> Vec<Pos2> {
    let (start, end) = match from.center().x < to.center().x {
        true => (from.right_center(), to.left_center()),
        false => (from.left_center(), to.right_center()),
    };
    let at = |t: f32| pos2(start.lerp(end, t).x, start.lerp(end, t * t * (3.0 - 2.0 * t)).y);
    (0..=24).map(|step| at(step as f32 / 24.0)).collect()
}
