//! The picture of a protocol: each role is a column of its states, and each message a level arrow
//! from a state that sends it to one that takes it. No stored position is used.

mod column;
mod exchanges;
mod stops;

use column::Column;
use egui::emath::{Rangef, Rect, pos2, vec2};
use exchanges::{Exchange, exchanges};
use netwright_model::design::{Design, Element};
use netwright_model::id::with_ids;
use stops::{Stop, stops};

use super::agents::{frame, title};
use super::{Figure, Font, Ink, Item, Scene, Shape};

/// From one message to the next.
const PITCH: f32 = 25.0;
/// Left free at the foot of the roles, to add states in.
const FOOT: f32 = 30.0;
const LEAST_HEIGHT: f32 = 150.0;

pub fn protocol(design: &Design) -> Scene {
    // The more roles share the screen, the briefer their rows.
    let characters = *[30, 30, 38, 25].get(design.agents.len()).unwrap_or(&19);
    let roles: Vec<_> = with_ids(&design.agents).map(|(id, agent)| stops(id, agent, characters)).collect();
    let exchanges = exchanges(design, &roles);
    let mut columns: Vec<Column> = Vec::new();
    for (at, (stops, agent)) in roles.iter().zip(&design.agents).enumerate() {
        let words = exchanges.iter().filter(|it| channel(it) + 1 == at).map(|it| {
            Font::Code.width(it.message).max(Font::Caption.width(&source(design, &roles, it)) + 8.0) + 14.0
        });
        let left = columns.last().map_or(0.0, |last| last.span().max + words.fold(40.0, f32::max).ceil());
        columns.push(Column::new(stops, left, Font::Title.width(&title(agent))));
    }

    let (mut floors, mut messages) = (vec![0.0_f32; roles.len()], Vec::new());
    for exchange in &exchanges {
        let (Exchange { from, to, is_detached, .. }, own) = (*exchange, channel(exchange));
        let crossed = if is_detached { own..own + 1 } else { from.role.min(to.role)..from.role.max(to.role) };
        let mut level =
            floors[crossed.clone()].iter().copied().fold(columns[to.role].reach(to.stop), f32::max);
        if !is_detached {
            level = level.max(columns[from.role].reach(from.stop));
        }
        level = exchange.passed().map(|role| columns[role].gap()).fold(level, f32::max);
        exchange.passed().for_each(|role| columns[role].pass(level));
        floors[crossed].fill(level + PITCH + if is_detached { Font::Caption.line_height() } else { 0.0 });

        let between = Rangef::new(columns[own].span().max, columns[own + 1].span().min);
        let start = match is_detached {
            true => Rangef::new(between.max - 7.0, between.min + 7.0),
            false => columns[from.role].touch(from.stop, level),
        };
        let end = columns[to.role].touch(to.stop, level);
        let ends = if from.role < to.role { [start.max, end.min] } else { [start.min, end.max] };
        messages.extend(message(design, exchange, &source(design, &roles, exchange), ends, between, level));
    }

    let last = roles.len().saturating_sub(1);
    let bottoms = columns.iter_mut().enumerate().map(|(at, column)| column.finish(at == last) + FOOT);
    let bottom = bottoms.chain(floors).fold(LEAST_HEIGHT, f32::max);
    let mut items = Vec::new();
    for ((id, agent), column) in with_ids(&design.agents).zip(&columns) {
        items.push(frame(id, agent, Rect::from_x_y_ranges(column.span(), 0.0..=bottom)));
        items.extend(column.items());
    }
    items.extend(messages);
    Scene { items }
}

/// The role to the left of the space in which a message is named.
fn channel(exchange: &Exchange) -> usize {
    let Exchange { from, to, is_detached, .. } = exchange;
    match (is_detached, from.role < to.role) {
        (false, true) => from.role,
        (false, false) => from.role - 1,
        (true, true) => to.role - 1,
        (true, false) => to.role,
    }
}

/// Where an arrow that does not touch its sender comes from.
fn source(design: &Design, roles: &[Vec<Stop>], exchange: &Exchange) -> String {
    let Exchange { from, to, is_detached, .. } = *exchange;
    match from.stop.filter(|_| is_detached).map(|stop| roles[from.role][stop].name) {
        Some(state) if from.role.abs_diff(to.role) == 1 => format!("from {state}"),
        Some(state) => format!("from {}.{state}", design.agents[from.role].name),
        None => String::new(),
    }
}

fn message(
    design: &Design,
    exchange: &Exchange,
    source: &str,
    ends: [f32; 2],
    between: Rangef,
    level: f32,
) -> [Item; 2] {
    let (points, middle) = (ends.map(|x| pos2(x, level)), pos2(between.center(), level));
    let mut line = Shape::inked_arrow(points.to_vec(), Ink::Message, false);
    line.push(Shape::dot(points[0], 2.8, Ink::Message));
    let name = Shape::centred(middle - vec2(0.0, 9.0), exchange.message, Font::Code, Ink::Message);
    let rect = name.bounds().expand2(vec2(3.0, 0.0));
    let words = vec![name, Shape::centred(middle + vec2(0.0, 10.0), source, Font::Caption, Ink::Faint)];
    match with_ids(&design.messages).find(|(_, it)| it.name == exchange.message) {
        Some((id, _)) => [
            Item::of(Element::Message(id), Figure::Wire, Rect::from_points(&points), line),
            Item::of(Element::Message(id), Figure::Row, rect, words),
        ],
        None => [line, words].map(Item::decoration),
    }
}
