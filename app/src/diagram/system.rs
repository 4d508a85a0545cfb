//! The picture of a design's agents, with their links, devices and resources.

use std::collections::BTreeMap;

use egui::emath::{Rect, Vec2, vec2};
use netwright_model::design::{Agent, Design, Element, Link, Point};
use netwright_model::id::{AgentId, with_ids};

use super::arrange::{Edge, Flow, Node, arrange};
use super::label::Block;
use super::machine::arrows;
use super::route::{Request, rim, route};
use super::{Figure, Font, Ink, Item, Scene, Shape, position};
use crate::report::counted;

/// Words to show under names instead of the usual ones, such as an agent's active state.
pub type Captions = BTreeMap<Element, String>;

/// A box with a name and a caption.
struct Card<'a> {
    element: Element,
    name: &'a str,
    caption: String,
    size: Vec2,
    at: Option<Point>,
}

pub fn system(design: &Design, captions: &Captions) -> Scene {
    let (cards, ties) = cards(design);
    let agent = |name: &str| design.agents.iter().position(|agent| agent.name == name);
    let (mut requests, mut labels) = (Vec::new(), Vec::new());
    for (id, link) in with_ids(&design.links) {
        if let (Some(from), Some(to)) = (agent(&link.from), agent(&link.to)) {
            let block = Block::plain(&traffic(&design.agents[from], link), Ink::Trigger);
            requests.push(Request { from, to, label: block.size + vec2(8.0, 4.0), bend: None });
            labels.push((Element::Link(id), block));
        }
    }

    let nodes: Vec<_> =
        cards.iter().map(|card| Node { size: card.size, stored: position(card.at) }).collect();
    let tie_edges = ties.iter().map(|&(from, to)| Edge { from, to, label: Vec2::ZERO });
    let edges: Vec<_> = requests.iter().map(Edge::from).chain(tie_edges).collect();
    let centres = arrange(&nodes, &edges, Flow::Right).centres;
    let boxes: Vec<_> =
        cards.iter().zip(centres).map(|(card, at)| Rect::from_center_size(at, card.size)).collect();

    let tie = |&(from, to): &(usize, usize)| {
        let points = vec![rim(boxes[from], boxes[to].center()), rim(boxes[to], boxes[from].center())];
        Item::decoration(vec![Shape::Line { points, ink: Ink::Outline, dashed: true }])
    };
    let mut items: Vec<_> = ties.iter().map(tie).collect();
    items.extend(arrows(route(&boxes, &requests), labels));
    items.extend(cards.iter().zip(boxes).map(|(card, rect)| card.item(rect, captions.get(&card.element))));
    Scene { items }
}

/// The agents first, in order, and which cards are joined by a dashed line.
fn cards(design: &Design) -> (Vec<Card<'_>>, Vec<(usize, usize)>) {
    let mut cards = Vec::new();
    for (id, agent) in with_ids(&design.agents) {
        // Wide enough for any state's name, so that the box keeps its size while the design runs.
        let widest = agent.states.iter().map(|state| Font::Caption.width(&state.name)).fold(104.0, f32::max);
        let caption = counted(agent.states.len() as u64, "state");
        cards.push(Card::new(Element::Agent(id), &agent.name, caption, vec2(widest + 28.0, 64.0), agent.at));
    }
    let mut ties = Vec::new();
    for (owner, agent) in with_ids::<AgentId, _>(&design.agents) {
        for (id, device) in with_ids(&agent.devices) {
            let (agent, card) = (owner.index(), cards.len());
            ties.push(if device.kind.is_actuator() { (agent, card) } else { (card, agent) });
            let (element, caption) = (Element::Device(owner, id), device.kind.noun().to_owned());
            cards.push(Card::new(element, &device.name, caption, vec2(108.0, 46.0), device.at));
        }
    }
    for (id, resource) in with_ids(&design.resources) {
        let acquires = |words: Vec<&str>| words.windows(2).any(|pair| pair == ["acquire", &resource.name]);
        let users = design.agents.iter().enumerate().filter(|(_, agent)| clauses(agent).any(acquires));
        ties.extend(users.map(|(user, _)| (user, cards.len())));
        let caption = format!("capacity {}", resource.capacity);
        cards.push(Card::new(Element::Resource(id), &resource.name, caption, vec2(108.0, 46.0), resource.at));
    }
    (cards, ties)
}

impl<'a> Card<'a> {
    fn new(element: Element, name: &'a str, caption: String, least: Vec2, at: Option<Point>) -> Self {
        let width = Font::Title.width(name).max(Font::Caption.width(&caption)) + 32.0;
        Self { element, name, caption, size: least.max(vec2(width, 0.0)).ceil(), at }
    }

    fn item(&self, rect: Rect, live: Option<&String>) -> Item {
        let radius = match self.element {
            Element::Device(..) => rect.height() / 2.0,
            Element::Resource(_) => 0.0,
            _ => 8.0,
        };
        let (caption, ink) = live.map_or((&self.caption, Ink::Faint), |live| (live, Ink::Good));
        let shapes = vec![
            Shape::node(rect, radius),
            Shape::centred(rect.center() - vec2(0.0, 8.0), self.name, Font::Title, Ink::Text),
            Shape::centred(rect.center() + vec2(0.0, 10.0), caption, Font::Caption, ink),
        ];
        Item::of(self.element, Figure::Node, rect, shapes)
    }
}

/// The words of each trigger and action. Unlike the compiler, a picture must make do with half-typed labels.
fn clauses(agent: &Agent) -> impl Iterator<Item = Vec<&str>> {
    let clauses = agent.transitions.iter().flat_map(|arrow| arrow.label.split(['/', ';']));
    clauses.map(|clause| {
        clause.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
    })
}

/// The messages that the sender puts on a link, and its slots if it has several.
fn traffic(sender: &Agent, link: &Link) -> String {
    let mut names = Vec::new();
    for words in clauses(sender) {
        if let ["send", message, .., "to", receiver] = words[..]
            && receiver == link.to
            && !names.contains(&message)
        {
            names.push(message);
        }
    }
    let slots =
        if link.slots == 1 { String::new() } else { format!(" ({})", counted(link.slots.into(), "slot")) };
    names.join(", ") + &slots
}
