//! The picture of one agent's state machine.

use std::collections::HashMap;

use egui::emath::{Pos2, Rect, Vec2, pos2, vec2};
use netwright_model::design::{Agent, Element, State, StateKind};
use netwright_model::id::{AgentId, ArrowId, with_ids};

use super::arrange::{Edge, Flow, Node, arrange};
use super::label::Block;
use super::route::{Request, Route, route};
use super::{Figure, Font, Ink, Item, Scene, Shape, position};

const HEADER: f32 = 44.0;
const PADDING: f32 = 12.0;
const ROW_GAP: f32 = 6.0;
const RADIUS: f32 = 12.0;
const LABEL_MARGIN: Vec2 = vec2(5.0, 3.0);

/// A transition whose source is no state is left out; one whose target is none is listed in its source.
pub fn machine(id: AgentId, agent: &Agent) -> Scene {
    let index: HashMap<&str, usize> =
        agent.states.iter().enumerate().rev().map(|(index, state)| (state.name.as_str(), index)).collect();
    let mut rows: Vec<Vec<(Element, Block)>> = agent.states.iter().map(|_| Vec::new()).collect();
    let (mut requests, mut labels) = (Vec::new(), Vec::new());
    for (arrow_id, arrow) in with_ids::<ArrowId, _>(&agent.transitions) {
        let Some(&from) = index.get(arrow.from.as_str()) else { continue };
        let (element, block) = (Element::Arrow(id, arrow_id), Block::label(&arrow.label));
        match arrow.to.as_deref().and_then(|to| index.get(to)) {
            Some(&to) => {
                let bend = position(arrow.bend).map(Pos2::to_vec2);
                requests.push(Request { from, to, label: block.size + 2.0 * LABEL_MARGIN, bend });
                labels.push((element, block));
            }
            None => rows[from].push((element, block)),
        }
    }

    let sizes: Vec<_> = agent.states.iter().zip(&rows).map(|(state, rows)| size(state, rows)).collect();
    let mut boxes = place(agent, &sizes, &requests);
    let start = index.get(agent.initial.as_str()).map(|&initial| start_mark(boxes[initial]));
    boxes.extend(start.as_ref().map(|mark| mark.rect));

    let mut items = arrows(route(&boxes, &requests), labels);
    items.extend(start);
    for (((state_id, state), rows), &rect) in with_ids(&agent.states).zip(&rows).zip(&boxes) {
        items.push(Item::of(
            Element::State(id, state_id),
            Figure::Node,
            rect,
            outline(state, rect, !rows.is_empty()),
        ));
        let mut corner = rect.min + vec2(PADDING, HEADER + ROW_GAP);
        for (element, block) in rows {
            let size = vec2(rect.width() - 2.0 * PADDING, block.size.y);
            let row = Rect::from_min_size(corner, size).expand2(LABEL_MARGIN);
            items.push(Item::of(*element, Figure::Row, row, block.shapes(corner).collect()));
            corner.y += block.size.y + ROW_GAP;
        }
    }
    Scene { items }
}

/// Every line, and then every label, so that no line is drawn over words.
pub(super) fn arrows(routes: Vec<Route>, labels: Vec<(Element, Block)>) -> Vec<Item> {
    let (mut wires, mut words) = (Vec::new(), Vec::new());
    for (route, (element, block)) in routes.into_iter().zip(labels) {
        let mut shapes: Vec<_> = block.shapes(route.label.center() - block.size / 2.0).collect();
        if !shapes.is_empty() {
            shapes.insert(0, Shape::patch(route.label, 5.0, Ink::Label));
        }
        words.push(Item::of(element, Figure::Label { origin: route.origin }, route.label, shapes));
        wires.push(Item::wire(element, route.points));
    }
    wires.extend(words);
    wires
}

fn size(state: &State, rows: &[(Element, Block)]) -> Vec2 {
    let header = vec2((Font::Title.width(&state.name) + 3.0 * PADDING).max(104.0), HEADER);
    let body = rows.iter().fold(Vec2::ZERO, |all, (_, block)| {
        vec2(all.x.max(block.size.x + 2.0 * PADDING), all.y.max(ROW_GAP) + block.size.y + ROW_GAP)
    });
    vec2(header.x.max(body.x), header.y + body.y).ceil()
}

fn place(agent: &Agent, sizes: &[Vec2], requests: &[Request]) -> Vec<Rect> {
    let mut nodes: Vec<_> = agent
        .states
        .iter()
        .zip(sizes)
        .map(|(state, &size)| Node { size, stored: position(state.at) })
        .collect();
    // A loop and its label need room on whichever side they end up.
    for request in requests.iter().filter(|request| request.from == request.to) {
        let room = sizes[request.from] + vec2(2.0 * request.label.x + 40.0, 0.0);
        nodes[request.from].size = nodes[request.from].size.max(room).max(request.label);
    }
    let edges: Vec<_> = requests.iter().map(Edge::from).collect();
    let centres = arrange(&nodes, &edges, Flow::Down).centres;
    centres.into_iter().zip(sizes).map(|(centre, &size)| Rect::from_center_size(centre, size)).collect()
}

fn start_mark(state: Rect) -> Item {
    let tip = state.min + vec2(3.0, 3.0);
    let dot = tip - vec2(22.0, 22.0);
    let mut shapes = Shape::arrow(vec![dot, tip]);
    shapes.push(Shape::dot(dot, 6.0, Ink::Text));
    Item::decoration(shapes)
}

fn outline(state: &State, rect: Rect, has_rows: bool) -> Vec<Shape> {
    let mut title = pos2(rect.center().x, rect.top() + HEADER / 2.0);
    let mut shapes = vec![Shape::node(rect, RADIUS)];
    match state.kind {
        StateKind::Ordinary => {}
        StateKind::Idle => {
            shapes.push(Shape::centred(title + vec2(0.0, 11.0), "idle", Font::Caption, Ink::Faint));
            title.y -= 6.0;
        }
        StateKind::Final | StateKind::Failed => {
            let (rect, radius) = (rect.shrink(4.0), RADIUS - 4.0);
            shapes.push(Shape::Box { rect, radius, fill: None, stroke: Some(Ink::Outline) });
        }
    }
    shapes.push(Shape::centred(title, &state.name, Font::Title, Ink::Text));
    if has_rows {
        let points = [rect.left(), rect.right()].map(|x| pos2(x, rect.top() + HEADER)).to_vec();
        shapes.push(Shape::Line { points, ink: Ink::Outline, dashed: false });
    }
    shapes
}

impl From<&Request> for Edge {
    fn from(request: &Request) -> Self {
        Self { from: request.from, to: request.to, label: request.label }
    }
}
