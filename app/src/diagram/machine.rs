//! The picture of one agent's states: its main machine, and a frame for each other machine and plan.
//!
//! Only innermost states have positions. Whatever holds states is drawn round them.

use std::collections::HashMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};
use netwright_model::design::{Agent, Arrow, Element, Holder, Nesting};
use netwright_model::id::{AgentId, ArrowId, StateId, with_ids};

use super::arrange::{Edge, Node, pack};
use super::label::{Block, COLUMNS};
use super::route::{Ground, Request, Route, route};
use super::settle::{Body, Tie, settle};
use super::state::{Head, start_mark};
use super::{Figure, Ink, Item, Scene, Shape, position};

const LABEL_MARGIN: Vec2 = vec2(5.0, 3.0);

struct Chart<'a> {
    id: AgentId,
    agent: &'a Agent,
    members: HashMap<Holder, Vec<StateId>>,
    rows: HashMap<StateId, Vec<(Element, &'a str)>>,
    /// By the innermost holder of both ends; under `None` if they are in different machines.
    wires: HashMap<Option<Holder>, Vec<Wire<'a>>>,
}

struct Wire<'a> {
    element: Element,
    arrow: &'a Arrow,
    label: Block,
    ends: [StateId; 2],
    /// The states round its ends that lie side by side.
    siblings: [StateId; 2],
}

/// Some states with what joins them, which move as one.
#[derive(Default)]
struct Group {
    scene: Scene,
    bounds: Option<Rect>,
    /// Whether the designer has placed any of it.
    is_placed: bool,
}

/// A transition whose source is no state is left out; one whose target is none is listed in its source.
pub fn machine(id: AgentId, agent: &Agent) -> Scene {
    let mut chart = Chart::new(id, agent);
    let mut groups = Vec::from_iter(Some(chart.contents(Holder::Main)).filter(|it| it.bounds.is_some()));
    for (holder, _) in agent.bodies() {
        let contents = chart.contents(holder);
        groups.push(contents.framed(&Head::of_body(id, agent, holder)));
    }
    let centres = pack(&groups.iter().map(Group::node).collect::<Vec<_>>());
    let mut all = Group::join(groups, centres);
    all.draw(chart.id, chart.wires.remove(&None).unwrap_or_default());
    all.scene.items.sort_by_key(|item| match item.figure {
        Figure::Frame { .. } => 0,
        Figure::Wire => 1,
        Figure::Label { .. } => 2,
        _ => 3,
    });
    all.scene
}

impl<'a> Chart<'a> {
    fn new(id: AgentId, agent: &'a Agent) -> Self {
        let nesting = agent.nesting();
        let mut chart =
            Self { id, agent, members: HashMap::new(), rows: HashMap::new(), wires: HashMap::new() };
        for (state, _) in with_ids(&agent.states) {
            chart.members.entry(nesting.holder(state)).or_default().push(state);
        }
        let named = named(agent);
        for (arrow_id, arrow) in with_ids::<ArrowId, _>(&agent.transitions) {
            let Some(&from) = named.get(arrow.from.as_str()) else { continue };
            let element = Element::Arrow(id, arrow_id);
            match arrow.to.as_deref().and_then(|to| named.get(to)) {
                Some(&to) => {
                    let siblings = siblings(&nesting, from, to);
                    let (ends, holder) = ([from, to], siblings.map(|[it, _]| nesting.holder(it)));
                    let label = Block::label(&arrow.label, COLUMNS);
                    let wire = Wire { element, arrow, label, ends, siblings: siblings.unwrap_or(ends) };
                    chart.wires.entry(holder).or_default().push(wire);
                }
                None => chart.rows.entry(from).or_default().push((element, &arrow.label)),
            }
        }
        chart
    }

    fn state(&mut self, id: StateId) -> Group {
        let state = &self.agent.states[id.index()];
        let (rows, is_frame) =
            (self.rows.remove(&id).unwrap_or_default(), self.members.contains_key(&Holder::State(id)));
        let head = Head::of_state(Element::State(self.id, id), state, &rows, is_frame);
        if is_frame {
            return self.contents(Holder::State(id)).framed(&head);
        }
        let at = position(state.at);
        let rect = Rect::from_center_size(at.unwrap_or_default(), head.size());
        Group { scene: Scene { items: head.leaf(rect) }, bounds: Some(rect), is_placed: at.is_some() }
    }

    fn contents(&mut self, holder: Holder) -> Group {
        let members = self.members.remove(&holder).unwrap_or_default();
        let wires = self.wires.remove(&Some(holder)).unwrap_or_default();
        let groups: Vec<_> = members.iter().map(|&state| self.state(state)).collect();
        let initial = self.agent.initial_of(holder);
        let first = members.iter().position(|it| Some(&*self.agent.states[it.index()].name) == initial);
        let mut bodies: Vec<_> = groups.iter().map(Group::body).collect();
        let outline = |body: &Body, centre| Rect::from_center_size(centre, body.node.size);
        if let Some(body) = first.map(|first| &mut bodies[first]) {
            body.parts.push(start_mark(outline(body, Pos2::ZERO)).rect);
        }
        let tie = |wire: &Wire| {
            let [from, to] = wire.siblings.map(|state| members.partition_point(|&it| it < state));
            let ends = [(from, wire.ends[0]), (to, wire.ends[1])]
                .map(|(group, end)| groups[group].place_of(Element::State(self.id, end)));
            Tie { edge: Edge { from, to, label: wire.label.size + 2.0 * LABEL_MARGIN }, ends }
        };
        let centres = settle(&bodies, &wires.iter().map(tie).collect::<Vec<_>>(), first);
        let start = first.map(|first| start_mark(outline(&bodies[first], centres[first])));
        let mut group = Group::join(groups, centres);
        group.extend(start);
        group.draw(self.id, wires);
        group
    }
}

/// Of two states with one name, the first counts.
pub(super) fn named(agent: &Agent) -> HashMap<&str, StateId> {
    with_ids(&agent.states).rev().map(|(id, state)| (state.name.as_str(), id)).collect()
}

/// The states round two others that lie side by side.
pub(super) fn siblings(nesting: &Nesting, from: StateId, to: StateId) -> Option<[StateId; 2]> {
    let beside = |a| nesting.outwards(to).find(|&b| nesting.holder(a) == nesting.holder(b)).map(|b| [a, b]);
    nesting.outwards(from).find_map(beside)
}

impl Group {
    fn node(&self) -> Node {
        let bounds = self.bounds.unwrap_or(Rect::ZERO);
        Node { size: bounds.size(), stored: self.is_placed.then(|| bounds.center()) }
    }

    fn body(&self) -> Body {
        let is_frame = self.scene.items.first().is_some_and(|it| it.figure != Figure::Node);
        let inside = self.scene.items.iter().skip(1).filter(|it| it.figure != Figure::Wire).map(Item::bounds);
        let parts =
            is_frame.then(|| inside.chain(words(&self.scene.items[0])).map(|it| self.centred(it)).collect());
        Body { node: self.node(), parts: parts.unwrap_or_default() }
    }

    fn place_of(&self, state: Element) -> Rect {
        self.centred(
            self.scene.items.iter().find(|it| it.element() == Some(state)).map_or(Rect::ZERO, |it| it.rect),
        )
    }

    fn centred(&self, rect: Rect) -> Rect {
        rect.translate(-self.bounds.unwrap_or(Rect::ZERO).center().to_vec2())
    }

    fn join(groups: Vec<Self>, centres: Vec<Pos2>) -> Self {
        let mut all = Self::default();
        for (mut group, centre) in groups.into_iter().zip(centres) {
            if let Some(bounds) = group.bounds.filter(|_| !group.is_placed) {
                group.scene.translate((centre - bounds.center()).round());
            }
            all.is_placed |= group.is_placed;
            all.extend(group.scene.items);
        }
        all
    }

    fn extend(&mut self, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.bounds = Some(self.bounds.map_or(item.rect, |bounds| bounds.union(item.rect)));
            self.scene.items.push(item);
        }
    }

    fn framed(self, head: &Head) -> Self {
        let mut framed = Self { is_placed: self.is_placed, ..Self::default() };
        framed.extend(head.frame(self.bounds.unwrap_or(Rect::from_min_size(Pos2::ZERO, vec2(120.0, 40.0)))));
        framed.extend(self.scene.items);
        framed
    }

    /// Adds arrows between states of the group, clear of everything in it.
    fn draw(&mut self, agent: AgentId, wires: Vec<Wire>) {
        let solid: Vec<_> =
            self.scene.items.iter().filter(|it| !matches!(it.figure, Figure::Wire | Figure::Row)).collect();
        let index: HashMap<_, _> = solid.iter().enumerate().map(|(at, item)| (item.element(), at)).collect();
        let request = |wire: &Wire| {
            let ends =
                wire.ends.map(|end| index.get(&Some(Element::State(agent, end))).copied().unwrap_or(0));
            request(ends, wire.arrow, &wire.label)
        };
        let frames: Vec<_> =
            solid.iter().filter(|item| matches!(item.figure, Figure::Frame { .. })).collect();
        let in_header = |row: &&Item| {
            let holds = |it: &&&Item| matches!(it.figure, Figure::Frame { header } if it.rect.with_max_y(it.rect.top() + header).contains(row.rect.center()));
            row.figure == Figure::Row && frames.iter().any(holds)
        };
        let headers = frames.iter().flat_map(|it| words(it));
        let rows = self.scene.items.iter().filter(in_header).map(Item::bounds);
        let boxes: Vec<_> = solid.iter().map(|item| item.rect).chain(headers).chain(rows).collect();
        let lines: Vec<_> = self.scene.items.iter().filter_map(Item::line).collect();
        let routes = route(&Ground::new(&boxes, &lines), &wires.iter().map(request).collect::<Vec<_>>());
        self.extend(arrows(routes, wires.into_iter().map(|wire| (Some(wire.element), wire.label)).collect()));
    }
}

pub(super) fn request([from, to]: [usize; 2], arrow: &Arrow, label: &Block) -> Request {
    Request::new(from, to, label.size + 2.0 * LABEL_MARGIN).placed(arrow.bend, &arrow.via)
}

/// An arrow into a frame must cross its rim, but not the words of its header.
fn words(frame: &Item) -> impl Iterator<Item = Rect> {
    frame
        .shapes
        .iter()
        .filter(|it| matches!(it, Shape::Text(text) if !text.text.is_empty()))
        .map(Shape::bounds)
}

/// Every line, and then every label, so that no line is drawn over words. An arrow that is no
/// element, but follows from others, is dashed.
pub(super) fn arrows(routes: Vec<Route>, labels: Vec<(Option<Element>, Block)>) -> Vec<Item> {
    let (mut wires, mut words) = (Vec::new(), Vec::new());
    for (route, (element, block)) in routes.into_iter().zip(labels) {
        let mut shapes: Vec<_> = block.shapes(route.label.center() - block.size / 2.0).collect();
        if !shapes.is_empty() {
            shapes.insert(0, Shape::patch(route.label, 5.0, element.map_or(Ink::Canvas, |_| Ink::Label)));
        }
        match element {
            Some(element) => {
                words.push(Item::of(element, Figure::Label { origin: route.origin }, route.label, shapes));
                wires.push(Item::wire(element, route.points));
            }
            None => {
                words.extend((!shapes.is_empty()).then(|| Item::decoration(shapes)));
                wires.push(Item::decoration(Shape::inked_arrow(route.points, Ink::Wire, true)));
            }
        }
    }
    wires.extend(words);
    wires
}

impl From<&Request> for Edge {
    fn from(request: &Request) -> Self {
        Self { from: request.from, to: request.to, label: request.label }
    }
}
