//! The picture of a design's agents, with their links, devices and resources.

use std::collections::BTreeMap;

use egui::emath::{Rect, Vec2, vec2};
use netwright_model::design::{Agent, Design, Element, Link, Point, WhenFull};
use netwright_model::id::{AgentId, with_ids};
use netwright_model::words::counted;

use super::arrange::{Edge, Node};
use super::geometry::rim;
use super::label::Block;
use super::machine::arrows;
use super::parts::words;
use super::route::{Ground, Request, route};
use super::settle::{Body, Tie, settle};
use super::talk::{clauses, sendings};
use super::{Figure, Font, Ink, Item, Scene, Shape, position};

/// Words to show under names instead of the usual ones, such as an agent's active state.
pub type Captions = BTreeMap<Element, String>;

/// A box with a name and a caption.
struct Card<'a> {
    element: Element,
    name: &'a str,
    caption: String,
    size: Vec2,
    at: Option<Point>,
    /// Whether it stands for several instances.
    is_stack: bool,
}

pub fn system(design: &Design, captions: &Captions) -> Scene {
    let (cards, ties) = cards(design);
    let agent = |name: &str| design.agents.iter().position(|agent| agent.name == name);
    let (mut requests, mut labels) = (Vec::new(), Vec::new());
    let sendings = sendings(design);
    let mut join = |from, to, element: Option<Element>, block: Block, bend, via: &[Point]| {
        requests.push(Request::new(from, to, block.size + vec2(8.0, 4.0)).placed(bend, via));
        labels.push((element, block));
    };
    for (id, link) in with_ids(&design.links) {
        if let (Some(from), Some(to)) = (agent(&link.from), agent(&link.to)) {
            let carried =
                sendings.iter().filter(|it| it.from.agent() == Some(from.into()) && it.to == to.into());
            let words = traffic(carried.map(|it| it.message), link);
            join(from, to, Some(Element::Link(id)), words, link.bend, &link.via);
        }
    }
    for (from, owner) in design.agents.iter().enumerate() {
        for belief in owner.beliefs.iter().filter(|belief| belief.shared) {
            // An index, or a quantifier's variable, may stand between the two names.
            let reads = |words: &[&str]| {
                words.iter().skip_while(|it| **it != owner.name).any(|it| *it == belief.name)
            };
            for reader in users(design, reads).filter(|&reader| reader != from) {
                join(
                    from,
                    reader,
                    None,
                    Block::plain(&format!("shares {}", belief.name), Ink::Faint),
                    None,
                    &[],
                );
            }
        }
    }
    let first_resource = cards.len() - design.resources.len();
    for (to, resource) in (first_resource..).zip(&design.resources) {
        for user in users(design, |words| words.windows(2).any(|it| it == ["acquire", &resource.name])) {
            join(user, to, None, Block::plain("acquires", Ink::Faint), None, &[]);
        }
    }
    let body =
        |card: &Card| Body { node: Node { size: card.size, stored: position(card.at) }, parts: Vec::new() };
    let bodies: Vec<_> = cards.iter().map(body).collect();
    let tie_edges = ties.iter().map(|&(from, to)| Edge { from, to, label: Vec2::ZERO });
    let edges = requests.iter().map(Edge::from).chain(tie_edges).map(|edge| Tie::plain(edge, &bodies));
    let centres = settle(&bodies, &edges.collect::<Vec<_>>(), (!design.agents.is_empty()).then_some(0));
    let boxes: Vec<_> =
        cards.iter().zip(centres).map(|(card, at)| Rect::from_center_size(at, card.size)).collect();
    let outlines: Vec<_> = cards.iter().zip(&boxes).map(|(card, &it)| it.union(card.back(it))).collect();

    let tie = |&(from, to): &(usize, usize)| {
        [rim(boxes[from], boxes[to].center()), rim(boxes[to], boxes[from].center())]
    };
    let ties: Vec<_> = ties.iter().map(tie).collect();
    let lines: Vec<_> = ties.iter().map(|ends| &ends[..]).collect();
    let dashed = |ends: &[_; 2]| {
        Item::decoration(vec![Shape::Line { points: ends.to_vec(), ink: Ink::Outline, dashed: true }])
    };
    let mut items: Vec<_> = ties.iter().map(dashed).collect();
    items.extend(arrows(route(&Ground::new(&outlines, &lines), &requests), labels));
    items.extend(cards.iter().zip(boxes).map(|(card, rect)| card.item(rect, captions.get(&card.element))));
    Scene { items }
}

/// The agents first and the resources last, in order, and which cards are joined by a dashed line.
fn cards(design: &Design) -> (Vec<Card<'_>>, Vec<(usize, usize)>) {
    let mut cards = Vec::new();
    for (id, agent) in with_ids(&design.agents) {
        // Wide enough for any state's name, so that the box keeps its size while the design runs.
        let widest = agent.states.iter().map(|state| Font::Caption.width(&state.name)).fold(104.0, f32::max);
        let caption = match (agent.instances, agent.goals.len()) {
            (1, 0) => counted(agent.states.len(), "state"),
            (1, goals) => counted(goals, "goal"),
            (instances, _) => counted(instances, "instance"),
        };
        let card = Card::new(Element::Agent(id), &agent.name, caption, vec2(widest + 28.0, 64.0), agent.at);
        cards.push(Card { is_stack: agent.instances > 1, ..card });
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
        let caption = format!("capacity {}", resource.capacity);
        cards.push(Card::new(Element::Resource(id), &resource.name, caption, vec2(108.0, 46.0), resource.at));
    }
    (cards, ties)
}

impl<'a> Card<'a> {
    fn new(element: Element, name: &'a str, caption: String, least: Vec2, at: Option<Point>) -> Self {
        let width = Font::Title.width(name).max(Font::Caption.width(&caption)) + 32.0;
        Self { element, name, caption, size: least.max(vec2(width, 0.0)).ceil(), at, is_stack: false }
    }

    /// The box that shows behind a stack's own.
    fn back(&self, rect: Rect) -> Rect {
        if self.is_stack { rect.translate(vec2(5.0, -5.0)) } else { rect }
    }

    fn item(&self, rect: Rect, live: Option<&String>) -> Item {
        let radius = match self.element {
            Element::Device(..) => rect.height() / 2.0,
            Element::Resource(_) => 0.0,
            _ => 8.0,
        };
        let (caption, ink) = live.map_or((&self.caption, Ink::Faint), |live| (live, Ink::Good));
        let mut shapes = vec![
            Shape::node(rect, radius),
            Shape::centred(rect.center() - vec2(0.0, 8.0), self.name, Font::Title, Ink::Text),
            Shape::centred(rect.center() + vec2(0.0, 10.0), caption, Font::Caption, ink),
        ];
        if self.is_stack {
            shapes.insert(0, Shape::node(self.back(rect), radius));
        }
        Item::of(self.element, Figure::Node, rect, shapes)
    }
}

/// The positions of the agents that have a clause or a condition whose words fit.
fn users(design: &Design, fit: impl Fn(&[&str]) -> bool) -> impl Iterator<Item = usize> {
    let uses = move |id, agent: &Agent| {
        let conditions = agent
            .goals
            .iter()
            .flat_map(|it| [&it.condition, &it.drop])
            .chain(agent.plans.iter().map(|it| &it.context));
        let mut texts =
            clauses(id, agent).map(|(_, words)| words).chain(conditions.map(|it| words(it).collect()));
        texts.any(|words| fit(&words))
    };
    with_ids(&design.agents)
        .filter(move |&(id, agent)| uses(id, agent))
        .map(|(id, _): (AgentId, _)| id.index())
}

/// The messages on a link, and how it differs from the usual one.
fn traffic<'a>(messages: impl Iterator<Item = &'a str>, link: &Link) -> Block {
    let mut names = Vec::new();
    messages.for_each(|name| names.extend((!names.contains(&name)).then_some(name)));
    let slots = (link.slots != 1).then(|| counted(link.slots, "slot"));
    let when_full = match link.when_full {
        WhenFull::Forbid => None,
        WhenFull::Drop => Some("drop"),
        WhenFull::Replace => Some("replace"),
    };
    let settings: Vec<_> = slots.as_deref().into_iter().chain(when_full).collect();
    Block::annotated(&names.join(", "), &settings.join(", "))
}
