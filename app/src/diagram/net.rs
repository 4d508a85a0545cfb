//! The picture of a Petri net, whole or in lanes.

use std::collections::{BTreeMap, BTreeSet};

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Net, Tokens};

use super::arrange::{Edge, Flow, Node, arrange};
use super::label::wrap;
use super::route::rim;
use super::{Figure, Font, Ink, Item, Scene, Shape, Subject, Text, position};

const PLACE: Vec2 = vec2(32.0, 32.0);
const TRANSITION: Vec2 = vec2(14.0, 32.0);
const NAME_COLUMNS: usize = 20;
const LANE_MARGIN: f32 = 20.0;

/// A part of a net that is drawn by itself. A place that several lanes touch appears in each.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lane {
    pub title: String,
    pub places: BTreeSet<PlaceId>,
    pub transitions: Vec<TransitionId>,
}

/// The arcs between one place and one transition.
struct Join {
    place: usize,
    transition: usize,
    takes: Tokens,
    gives: Tokens,
}

pub fn net(net: &Net) -> Scene {
    let places = with_ids(&net.places).map(|(id, _)| id).collect();
    let transitions = with_ids(&net.transitions).map(|(id, _)| id).collect();
    draw(net, &Lane { title: String::new(), places, transitions }, &|_| false)
}

/// Lanes from top to bottom. A place that is in several has a double rim.
pub(super) fn net_in_lanes(net: &Net, lanes: &[Lane]) -> Scene {
    let is_shared = |place| lanes.iter().filter(|lane| lane.places.contains(&place)).nth(1).is_some();
    let mut all = Scene::default();
    let mut top = 0.0;
    for lane in lanes {
        let mut scene = draw(net, lane, &is_shared);
        let bounds = scene.bounds();
        if !bounds.is_finite() {
            continue;
        }
        let inset = vec2(LANE_MARGIN, 2.4 * LANE_MARGIN);
        let size =
            bounds.size().max(vec2(Font::Title.width(&lane.title), 0.0)) + inset + Vec2::splat(LANE_MARGIN);
        let rect = Rect::from_min_size(pos2(0.0, top), size);
        scene.translate(rect.min + inset - bounds.min);
        let (at, text) = (rect.min + Vec2::splat(LANE_MARGIN), lane.title.clone());
        all.items.push(Item::decoration(vec![
            Shape::Box { rect, radius: 10.0, fill: None, stroke: Some(Ink::Rule) },
            Shape::Text(Text {
                at,
                align: Align::Min,
                text,
                font: Font::Title,
                ink: Ink::Text,
                offset: None,
            }),
        ]));
        all.items.append(&mut scene.items);
        top = rect.bottom() + LANE_MARGIN;
    }
    all
}

fn draw(net: &Net, lane: &Lane, is_shared: &dyn Fn(PlaceId) -> bool) -> Scene {
    let places = lane.places.iter().map(|&id| {
        let place = net.place(id);
        (Subject::Place(id), name_lines(&place.name, &place.id), position(place.at))
    });
    let transitions = lane.transitions.iter().map(|&id| {
        let transition = net.transition(id);
        (Subject::Transition(id), name_lines(&transition.name, &transition.id), position(transition.at))
    });
    let members: Vec<_> = places.chain(transitions).collect();
    // Some tools write no positions, and some write the same one for every node.
    let is_placed = members.iter().all(|member| member.2.is_some())
        && members.windows(2).any(|pair| pair[0].2 != pair[1].2);
    let node = |(_, name, at): &(_, Vec<&str>, Option<Pos2>)| {
        let width = name.iter().map(|line| Font::Caption.width(line)).fold(PLACE.x, f32::max);
        // The name hangs below, but arcs aim at the centre, so as much room is kept above.
        let height = PLACE.y + 1.6 * name.len() as f32 * Font::Caption.line_height();
        Node { size: vec2(width, height), stored: at.filter(|_| is_placed) }
    };
    let joins = joins(net, lane);
    let edges: Vec<_> = joins.iter().map(Join::edge).collect();
    let arrangement = arrange(&members.iter().map(node).collect::<Vec<_>>(), &edges, Flow::Right);

    let centres = &arrangement.centres;
    let mut items: Vec<_> = joins
        .iter()
        .zip(arrangement.waypoints)
        .map(|(join, waypoints)| join.item(centres, waypoints))
        .collect();
    for ((subject, name, _), &centre) in members.iter().zip(centres) {
        let mut shapes = match *subject {
            Subject::Place(id) => place(centre, net.place(id).initial, is_shared(id)),
            _ => vec![Shape::patch(Rect::from_center_size(centre, TRANSITION), 2.0, Ink::Wire)],
        };
        let rect = shapes[0].bounds();
        for (row, line) in name.iter().enumerate() {
            let at = rect.center_bottom() + vec2(0.0, (row as f32 + 0.7) * Font::Caption.line_height());
            let ink = if matches!(subject, Subject::Place(_)) { Ink::Text } else { Ink::Trigger };
            shapes.push(Shape::centred(at, line, Font::Caption, ink));
        }
        items.push(Item { subject: Some(*subject), figure: Figure::Node, rect, shapes });
    }
    Scene { items }
}

/// A place's or a transition's name, or its id if it has none.
pub fn shown_name<'a>(name: &'a str, id: &'a str) -> &'a str {
    if name.is_empty() { id } else { name }
}

fn name_lines<'a>(name: &'a str, id: &'a str) -> Vec<&'a str> {
    let name = shown_name(name, id);
    wrap(name, 0..name.len(), NAME_COLUMNS).into_iter().map(|line| &name[line]).collect()
}

fn place(centre: Pos2, tokens: Tokens, is_shared: bool) -> Vec<Shape> {
    let rect = Rect::from_center_size(centre, PLACE);
    let mut shapes = vec![Shape::node(rect, PLACE.x / 2.0)];
    shapes.extend(is_shared.then(|| Shape::node(rect.shrink(3.5), PLACE.x / 2.0 - 3.5)));
    shapes.push(Shape::Tokens { centre, count: tokens });
    shapes
}

/// Nodes are numbered with the lane's places first.
fn joins(net: &Net, lane: &Lane) -> Vec<Join> {
    let numbers: BTreeMap<PlaceId, usize> = lane.places.iter().copied().zip(0..).collect();
    let mut joins = Vec::new();
    for (transition, &id) in (numbers.len()..).zip(&lane.transitions) {
        let mut weights: BTreeMap<PlaceId, (Tokens, Tokens)> = BTreeMap::new();
        net.transition(id).inputs.iter().for_each(|arc| weights.entry(arc.place).or_default().0 = arc.weight);
        net.transition(id)
            .outputs
            .iter()
            .for_each(|arc| weights.entry(arc.place).or_default().1 = arc.weight);
        joins.extend(weights.into_iter().filter_map(|(place, (takes, gives))| {
            Some(Join { place: *numbers.get(&place)?, transition, takes, gives })
        }));
    }
    joins
}

impl Join {
    fn edge(&self) -> Edge {
        let (from, to) =
            if self.takes > 0 { (self.place, self.transition) } else { (self.transition, self.place) };
        Edge { from, to, label: Vec2::ZERO }
    }

    /// One line, with a head at each end that tokens move towards.
    fn item(&self, centres: &[Pos2], mut points: Vec<Pos2>) -> Item {
        let (place, transition) = (centres[self.place], centres[self.transition]);
        if self.takes == 0 {
            points.reverse();
        }
        let leaving = (*points.first().unwrap_or(&transition) - place).normalized();
        let end = rim(Rect::from_center_size(transition, TRANSITION), *points.last().unwrap_or(&place));
        points.insert(0, place + leaving * PLACE.x / 2.0);
        points.push(end);
        let points = rounded(&rounded(&points));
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
