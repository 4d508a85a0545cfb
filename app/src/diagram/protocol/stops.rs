//! One role as a list: its states in the order that it goes through them, each with a brief row for
//! every transition.

use std::collections::{HashMap, HashSet};

use egui::emath::{Align, Rect, Vec2, pos2, vec2};
use netwright_model::design::{Agent, Element, Holder};
use netwright_model::id::{AgentId, ArrowId, StateId, with_ids};

use crate::diagram::label::{Block, shortened};
use crate::diagram::machine::{named, siblings};
use crate::diagram::talk::sent_by;
use crate::diagram::{Figure, Font, Ink, Item, Shape, Text};

const TITLE: f32 = 26.0;
const PADDING: f32 = 9.0;
const ROW_GAP: f32 = 2.0;
/// The room before the name of an initial state, for its dot.
const DOT: f32 = 13.0;

/// A state, or the frame of a machine or a plan.
pub struct Stop<'a> {
    pub element: Element,
    pub name: &'a str,
    caption: &'static str,
    rows: Vec<Row>,
    is_initial: bool,
    is_final: bool,
    pub depth: usize,
    /// The position in the list of the first stop that is not inside this one.
    pub end: usize,
    /// The stop above, and a transition that leads from it to this one.
    pub reached_by: Option<(usize, Element)>,
}

struct Row {
    element: Element,
    block: Block,
    target: String,
}

struct Listing<'a> {
    id: AgentId,
    agent: &'a Agent,
    /// How many characters a row should keep to.
    columns: usize,
    members: HashMap<Holder, Vec<StateId>>,
    leaving: HashMap<&'a str, Vec<ArrowId>>,
    /// For each state, those beside it that it leads to, from itself or from inside.
    onward: HashMap<StateId, Vec<(StateId, ArrowId)>>,
    stops: Vec<Stop<'a>>,
}

pub fn stops(id: AgentId, agent: &Agent, columns: usize) -> Vec<Stop<'_>> {
    let (nesting, named) = (agent.nesting(), named(agent));
    let (members, leaving, onward) = Default::default();
    let mut listing = Listing { id, agent, columns, members, leaving, onward, stops: Vec::new() };
    for (state, _) in with_ids(&agent.states) {
        listing.members.entry(nesting.holder(state)).or_default().push(state);
    }
    for (at, arrow) in with_ids(&agent.transitions) {
        listing.leaving.entry(&arrow.from).or_default().push(at);
        let ends = named.get(&*arrow.from).zip(arrow.to.as_deref().and_then(|to| named.get(to)));
        if let Some([from, to]) = ends.and_then(|(&from, &to)| siblings(&nesting, from, to)) {
            listing.onward.entry(from).or_default().push((to, at));
        }
    }
    listing.contents(Holder::Main, 0);
    for (holder, name) in agent.bodies() {
        let caption = if matches!(holder, Holder::Plan(_)) { "plan" } else { "machine" };
        listing.add(holder, Stop { caption, ..Stop::new(holder.element(id), name, 0) });
    }
    listing.stops
}

impl<'a> Listing<'a> {
    fn add(&mut self, holder: Holder, stop: Stop<'a>) {
        let (at, depth) = (self.stops.len(), stop.depth);
        self.stops.push(stop);
        self.contents(holder, depth + 1);
        self.stops[at].end = self.stops.len();
    }

    /// Depth first from the initial state, so that most transitions lead to the next in the list.
    fn contents(&mut self, holder: Holder, depth: usize) {
        let (agent, members) = (self.agent, self.members.remove(&holder).unwrap_or_default());
        let initial = members
            .iter()
            .copied()
            .find(|it| Some(&*agent.states[it.index()].name) == agent.initial_of(holder));
        let mut waiting: Vec<_> = members.into_iter().rev().chain(initial).collect();
        let (mut seen, mut above, mut ways) = (HashSet::new(), 0, Vec::<(StateId, ArrowId)>::new());
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            let (state, at) = (&agent.states[id.index()], self.stops.len());
            let way = ways.iter().find(|(to, _)| *to == id);
            let stop = Stop {
                rows: self.rows(id),
                is_initial: Some(id) == initial,
                is_final: state.kind.is_end(),
                reached_by: way.map(|&(_, arrow)| (above, Element::Arrow(self.id, arrow))),
                ..Stop::new(Element::State(self.id, id), &state.name, depth)
            };
            self.add(Holder::State(id), stop);
            (above, ways) = (at, self.onward.remove(&id).unwrap_or_default());
            waiting.extend(ways.iter().rev().map(|(to, _)| *to));
        }
    }

    fn rows(&mut self, id: StateId) -> Vec<Row> {
        let (state, mut rows) = (&self.agent.states[id.index()], Vec::new());
        let own = [
            ("entry /", sent_by(&state.entry)),
            ("exit /", sent_by(&state.exit)),
            ("defer", state.defer.join(", ")),
            ("ignore", state.ignore.join(", ")),
        ];
        for (keyword, names) in own.into_iter().filter(|(_, names)| !names.is_empty()) {
            let ink = if keyword.ends_with('/') { Ink::Message } else { Ink::Faint };
            let block =
                Block::lines(&[&[(keyword, Ink::Faint), (&shortened(&names, self.columns - 6), ink)]]);
            rows.push(Row { element: Element::State(self.id, id), block, target: String::new() });
        }
        for at in self.leaving.remove(&*state.name).unwrap_or_default() {
            let arrow = &self.agent.transitions[at.index()];
            let target = arrow.to.as_ref().map(|to| format!("→ {to}")).unwrap_or_default();
            let room = self.columns.saturating_sub(target.chars().count());
            let block = Block::brief(&arrow.label, &sent_by(&arrow.label), room);
            rows.push(Row { element: Element::Arrow(self.id, at), block, target });
        }
        rows
    }
}

impl<'a> Stop<'a> {
    fn new(element: Element, name: &'a str, depth: usize) -> Self {
        let (is_initial, is_final, rows) = (false, false, Vec::new());
        Self { element, name, caption: "", rows, is_initial, is_final, depth, end: 0, reached_by: None }
    }

    /// Itself, and the transitions that it has rows for.
    pub fn shown(&self) -> impl Iterator<Item = Element> {
        [self.element].into_iter().chain(self.rows.iter().map(|row| row.element))
    }

    /// Whether it is a machine or a plan.
    fn is_body(&self) -> bool {
        !matches!(self.element, Element::State(..))
    }

    /// Of its name and its rows.
    pub fn size(&self) -> Vec2 {
        let title = DOT + Font::Title.width(self.name) + Font::Caption.width(self.caption) + PADDING;
        let rows = self.rows.iter().fold(vec2(title, TITLE), |all, row| {
            let width = row.block.size.x + Font::Caption.width(&row.target) + 8.0;
            vec2(all.x.max(width), all.y + row.block.size.y + ROW_GAP)
        });
        (rows + vec2(2.0 * PADDING, 3.0)).ceil()
    }

    /// Its box, and then its rows.
    pub fn items(&self, rect: Rect, holds_others: bool) -> Vec<Item> {
        let radius = if self.is_body() { 3.0 } else { 8.0 };
        let (figure, fill) = match holds_others || self.is_body() {
            true => (Figure::Frame { header: self.size().y }, Ink::Panel),
            false => (Figure::Node, Ink::Surface),
        };
        let right = |y, text, ink| {
            Shape::Text(Text::new(pos2(rect.right() - PADDING, y), Align::Max, text, Font::Caption, ink))
        };
        let mut at = rect.min + vec2(PADDING, TITLE / 2.0 + 1.5);
        let mut shapes = vec![Shape::Box { rect, radius, fill: Some(fill), stroke: Some(Ink::Outline) }];
        shapes.extend(self.is_final.then(|| Shape::inner_rim(rect, radius)));
        if self.is_initial {
            shapes.push(Shape::dot(at + vec2(4.0, 0.0), 4.0, Ink::Text));
            at.x += DOT;
        }
        shapes.push(Shape::Text(Text::new(at, Align::Min, self.name, Font::Title, Ink::Text)));
        shapes.push(right(at.y, self.caption, Ink::Faint));
        let mut items = vec![Item::of(self.element, figure, rect, shapes)];
        let mut corner = rect.min + vec2(PADDING, TITLE);
        for Row { element, block, target } in &self.rows {
            let level = corner.y + Font::Code.line_height() / 2.0;
            let shapes = block.shapes(corner).chain([right(level, target, Ink::Text)]);
            if *element == self.element {
                items[0].shapes.extend(shapes);
            } else {
                let row = Rect::from_min_size(corner, vec2(rect.width() - 2.0 * PADDING, block.size.y));
                items.push(Item::of(*element, Figure::Row, row.expand2(vec2(3.0, 0.5)), shapes.collect()));
            }
            corner.y += block.size.y + ROW_GAP;
        }
        items
    }
}
