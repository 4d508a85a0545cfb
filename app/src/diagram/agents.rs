//! The states of all agents in one picture.

use egui::emath::{Align, Rect, Vec2, vec2};
use netwright_model::design::{Agent, Design, Element};
use netwright_model::id::{AgentId, with_ids};

use super::arrange::{Node, pack};
use super::{Figure, Font, Ink, Item, Scene, Shape, Text, machine};

pub(super) const HEADER: f32 = 32.0;
const MARGIN: f32 = 14.0;

/// Each agent in a frame.
pub fn agents(design: &Design) -> Vec<Scene> {
    let framed = |(id, agent): (AgentId, &Agent)| {
        let mut scene = machine(id, agent);
        let least = vec2(Font::Title.width(&title(agent)).max(160.0), 80.0);
        let contents = Some(scene.bounds()).filter(Rect::is_finite).unwrap_or(Rect::ZERO);
        let mut rect = contents.expand2((least - contents.size()).max(Vec2::ZERO) / 2.0).expand(MARGIN);
        rect.min.y -= HEADER - MARGIN / 2.0;
        scene.items.insert(0, frame(id, agent, rect));
        scene
    };
    with_ids(&design.agents).map(framed).collect()
}

/// Several pictures, packed to fill a screen.
pub fn together(parts: &[Scene]) -> Scene {
    let nodes: Vec<_> = parts.iter().map(|part| Node { size: part.bounds().size(), stored: None }).collect();
    let mut all = Scene::default();
    for (mut part, centre) in parts.iter().cloned().zip(pack(&nodes)) {
        part.translate(centre - part.bounds().center());
        all.items.append(&mut part.items);
    }
    all
}

pub(super) fn title(agent: &Agent) -> String {
    match agent.instances {
        1 => agent.name.clone(),
        instances => format!("{} × {instances}", agent.name),
    }
}

pub(super) fn frame(id: AgentId, agent: &Agent, rect: Rect) -> Item {
    let at = rect.min + vec2(MARGIN, HEADER / 2.0 + 1.0);
    let shapes = vec![
        Shape::Box { rect, radius: 10.0, fill: None, stroke: Some(Ink::Outline) },
        Shape::Text(Text::new(at, Align::Min, &title(agent), Font::Title, Ink::Text)),
    ];
    Item::of(Element::Agent(id), Figure::Frame { header: HEADER }, rect, shapes)
}
