//! The picture of a Petri net, whole or in part.

use std::collections::BTreeMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Bend, Net, Tokens};

use super::arrange::{Arrangement, Edge, Flow, Node, arrange};
use super::geometry::rim;
use super::label::wrap;
use super::settle::{Body, Tie, settle};
use super::{Figure, Font, Ink, Item, Scene, Shape, Subject, point, position};

const PLACE: Vec2 = vec2(32.0, 32.0);
const TRANSITION: Vec2 = vec2(14.0, 32.0);
const NAME_COLUMNS: usize = 22;
/// A net with more nodes and arcs than this is laid out in layers.
const MOST_TO_SETTLE: usize = 60;

/// The arcs between one place and one transition, each named by its position among those drawn.
pub(super) struct Join {
    pub place: usize,
    pub transition: usize,
    pub takes: Tokens,
    pub gives: Tokens,
}

/// Some tools write no positions, and some write the same one for every node.
pub fn is_placed(net: &Net) -> bool {
    let stored = net.places.iter().map(|it| it.at).chain(net.transitions.iter().map(|it| it.at));
    let stored: Option<Vec<_>> = stored.map(position).collect();
    stored.is_some_and(|all| all.len() < 3 || all.windows(2).any(|pair| pair[0] != pair[1]))
}

fn subjects(net: &Net) -> Vec<Subject> {
    let transitions = (0..net.transitions.len()).map(|at| Subject::Transition(at.into()));
    (0..net.places.len()).map(|at| Subject::Place(at.into())).chain(transitions).collect()
}

fn joins(net: &Net) -> Vec<Join> {
    let of_transition = |(transition, (id, _))| {
        weights(net, id).map(move |(place, (takes, gives))| Join {
            place: place.index(),
            transition,
            takes,
            gives,
        })
    };
    (net.places.len()..).zip(with_ids(&net.transitions)).flat_map(of_transition).collect()
}

/// The net with its own positions if it has them, and otherwise laid out.
pub fn placed(mut net: Net) -> Net {
    if is_placed(&net) {
        return net;
    }
    let node = |&subject: &Subject| {
        let name = name_lines(&net, subject);
        let width = name.iter().map(|line| Font::Caption.width(line)).fold(PLACE.x, f32::max);
        // The name hangs below, but arcs aim at the centre, so as much room is kept above.
        let height = PLACE.y + 1.6 * name.len() as f32 * Font::Caption.line_height();
        Node { size: vec2(width, height), stored: None }
    };
    let (subjects, joins) = (subjects(&net), joins(&net));
    let nodes: Vec<_> = subjects.iter().map(node).collect();
    let layout = match nodes.len() + joins.len() > MOST_TO_SETTLE {
        true => arrange(&nodes, &joins.iter().map(Join::edge).collect::<Vec<_>>(), Flow::Right),
        false => settled(&net, &subjects, &nodes, &joins),
    };
    net.transitions.iter_mut().for_each(|transition| transition.bends.clear());
    for (join, mut waypoints) in joins.iter().zip(layout.waypoints) {
        if join.takes == 0 {
            waypoints.reverse();
        }
        let bends = waypoints.into_iter().map(|at| Bend { place: join.place.into(), at: point(at) });
        net.transitions[join.transition - net.places.len()].bends.extend(bends);
    }
    let positions =
        net.places.iter_mut().map(|it| &mut it.at).chain(net.transitions.iter_mut().map(|it| &mut it.at));
    positions.zip(layout.centres).for_each(|(at, centre)| *at = Some(point(centre)));
    net
}

/// The whole net, at its own positions if it has them.
pub fn net(net: &Net) -> Scene {
    let net = &placed(net.clone());
    let stored = net.places.iter().map(|it| it.at).chain(net.transitions.iter().map(|it| it.at));
    let centres: Vec<_> = stored.map(|at| position(at).unwrap_or_default()).collect();
    let arcs = joins(net).into_iter().map(|join| {
        let (place, id) = (join.place.into(), (join.transition - net.places.len()).into());
        let bends = net.transition(id).bends_from(place).filter_map(|at| position(Some(at)));
        let item = join.item_from_place(&centres, bends.collect());
        Item { subject: Some(Subject::Arc(place, id)), figure: Figure::Wire, ..item }
    });
    let nodes = subjects(net).into_iter().zip(&centres).map(|(it, &at)| node_item(net, it, at));
    Scene { items: arcs.chain(nodes).collect() }
}

/// With straight arcs, which keep clear of the names.
fn settled(net: &Net, subjects: &[Subject], nodes: &[Node], joins: &[Join]) -> Arrangement {
    let items: Vec<_> = subjects.iter().map(|&subject| node_item(net, subject, Pos2::ZERO)).collect();
    let name = |item: &Item| item.bounds().with_min_y(item.rect.bottom() + 6.0);
    let bodies: Vec<_> =
        nodes.iter().zip(&items).map(|(&node, item)| Body { node, parts: vec![name(item)] }).collect();
    let tie = |edge: Edge| Tie { edge, ends: [items[edge.from].rect, items[edge.to].rect] };
    let ties: Vec<_> = joins.iter().map(Join::edge).map(tie).collect();
    let first = net.places.iter().position(|place| place.initial > 0);
    Arrangement { centres: settle(&bodies, &ties, first), waypoints: vec![Vec::new(); joins.len()] }
}

/// What a transition takes from and gives to each place that it touches.
pub(super) fn weights(net: &Net, id: TransitionId) -> impl Iterator<Item = (PlaceId, (Tokens, Tokens))> {
    let (transition, mut weights) = (net.transition(id), BTreeMap::<PlaceId, (Tokens, Tokens)>::new());
    transition.inputs.iter().for_each(|arc| weights.entry(arc.place).or_default().0 = arc.weight);
    transition.outputs.iter().for_each(|arc| weights.entry(arc.place).or_default().1 = arc.weight);
    weights.into_iter().filter(|(_, weights)| *weights != (0, 0))
}

pub(super) fn node_item(net: &Net, subject: Subject, centre: Pos2) -> Item {
    let (mut shapes, ink) = match subject {
        Subject::Place(id) => {
            let circle = Shape::node(Rect::from_center_size(centre, PLACE), PLACE.x / 2.0);
            (vec![circle, Shape::Tokens { centre, count: net.place(id).initial }], Ink::Text)
        }
        _ => (vec![Shape::patch(Rect::from_center_size(centre, TRANSITION), 2.0, Ink::Wire)], Ink::Trigger),
    };
    let rect = shapes[0].bounds();
    for (row, line) in name_lines(net, subject).into_iter().enumerate() {
        let at = rect.center_bottom() + vec2(0.0, (row as f32 + 0.8) * Font::Caption.line_height());
        let text = Shape::centred(at, line, Font::Caption, ink);
        shapes.extend([Shape::patch(text.bounds(), 0.0, Ink::Canvas), text]);
    }
    Item { subject: Some(subject), figure: Figure::Node, rect, shapes }
}

pub(super) fn name_lines(net: &Net, subject: Subject) -> Vec<&str> {
    let name = match subject {
        Subject::Place(id) => net.place(id).shown_name(),
        Subject::Transition(id) => net.transition(id).shown_name(),
        Subject::Element(_) | Subject::Arc(..) => "",
    };
    wrap(name, 0..name.len(), NAME_COLUMNS).into_iter().map(|line| &name[line]).collect()
}

impl Join {
    fn edge(&self) -> Edge {
        let (from, to) =
            if self.takes > 0 { (self.place, self.transition) } else { (self.transition, self.place) };
        Edge { from, to, label: Vec2::ZERO }
    }

    /// Through points that are in the order of its edge.
    pub fn item(&self, centres: &[Pos2], mut points: Vec<Pos2>) -> Item {
        if self.takes == 0 {
            points.reverse();
        }
        self.item_from_place(centres, points)
    }

    /// One line, with a head at each end that tokens move towards.
    fn item_from_place(&self, centres: &[Pos2], mut points: Vec<Pos2>) -> Item {
        let (place, transition) = (centres[self.place], centres[self.transition]);
        // Some tools store an arc's ends among its bends.
        points.retain(|at| at.distance(place).min(at.distance(transition)) > 0.6 * PLACE.x);
        let leaving = (*points.first().unwrap_or(&transition) - place).normalized();
        let end = rim(Rect::from_center_size(transition, TRANSITION), *points.last().unwrap_or(&place));
        points.insert(0, place + leaving * PLACE.x / 2.0);
        points.push(end);
        let points = rounded(&rounded(&rounded(&points)));
        let last = points.len() - 1;

        let mut shapes = Vec::new();
        shapes.extend((self.takes > 0).then(|| Shape::arrowhead(points[last - 1], points[last])));
        shapes.extend((self.gives > 0).then(|| Shape::arrowhead(points[1], points[0])));
        if self.takes.max(self.gives) > 1 {
            let weight = match (self.takes, self.gives) {
                (takes, gives) if takes == gives || takes.min(gives) == 0 => takes.max(gives).to_string(),
                (takes, gives) => format!("−{takes} +{gives}"),
            };
            let middle = points[last / 2].lerp(points[last.div_ceil(2)], 0.5);
            let text = Shape::centred(middle, &weight, Font::Caption, Ink::Text);
            shapes.extend([Shape::patch(text.bounds().expand(1.0), 4.0, Ink::Canvas), text]);
        }
        shapes.insert(0, Shape::Line { points, ink: Ink::Wire, dashed: false });
        Item::decoration(shapes)
    }
}

/// Cuts each corner of a line, and keeps its ends.
fn rounded(points: &[Pos2]) -> Vec<Pos2> {
    let corners =
        points.windows(3).flat_map(|three| [three[1].lerp(three[0], 0.25), three[1].lerp(three[2], 0.25)]);
    points.first().copied().into_iter().chain(corners).chain(points.last().copied()).collect()
}
