//! The picture of a Petri net, whole or in part.

use std::collections::BTreeMap;

use egui::emath::{Pos2, Rect, Vec2, pos2, vec2};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Net, Tokens};

use super::arrange::{Edge, Flow, Node, arrange};
use super::geometry::rim;
use super::label::wrap;
use super::{Figure, Font, Ink, Item, Scene, Shape, Subject, position};

const PLACE: Vec2 = vec2(32.0, 32.0);
const TRANSITION: Vec2 = vec2(14.0, 32.0);
const NAME_COLUMNS: usize = 22;
/// From one column to the next.
const PITCH: f32 = 290.0;
/// The height of a row, but for its name.
const LEAST_ROW: f32 = 52.0;
const ROUNDS: usize = 4;

/// The places on one side of a column of transitions, from the top down.
type Side = Vec<(PlaceId, Vec<Join>)>;

/// The arcs between one place and one transition, each named by its position among those drawn.
struct Join {
    place: usize,
    transition: usize,
    takes: Tokens,
    gives: Tokens,
}

/// Some tools write no positions, and some write the same one for every node.
pub fn is_placed(net: &Net) -> bool {
    let stored = net.places.iter().map(|it| it.at).chain(net.transitions.iter().map(|it| it.at));
    let stored: Option<Vec<_>> = stored.map(position).collect();
    stored.is_some_and(|all| all.len() < 3 || all.windows(2).any(|pair| pair[0] != pair[1]))
}

/// The whole net, at its own positions if it has them.
pub fn net(net: &Net) -> Scene {
    let places = with_ids(&net.places).map(|(id, place)| (Subject::Place(id), place.at));
    let transitions = with_ids(&net.transitions).map(|(id, it)| (Subject::Transition(id), it.at));
    let (subjects, stored): (Vec<_>, Vec<_>) =
        places.chain(transitions).map(|(it, at)| (it, position(at))).unzip();
    let is_placed = is_placed(net);
    let node = |(&subject, at): (&Subject, &Option<Pos2>)| {
        let name = name_lines(net, subject);
        let width = name.iter().map(|line| Font::Caption.width(line)).fold(PLACE.x, f32::max);
        // The name hangs below, but arcs aim at the centre, so as much room is kept above.
        let height = PLACE.y + 1.6 * name.len() as f32 * Font::Caption.line_height();
        Node { size: vec2(width, height), stored: at.filter(|_| is_placed) }
    };
    let mut joins = Vec::new();
    for (transition, (id, _)) in (net.places.len()..).zip(with_ids(&net.transitions)) {
        joins.extend(weights(net, id).map(|(place, (takes, gives))| Join {
            place: place.index(),
            transition,
            takes,
            gives,
        }));
    }
    let nodes: Vec<_> = subjects.iter().zip(&stored).map(node).collect();
    let layout = arrange(&nodes, &joins.iter().map(Join::edge).collect::<Vec<_>>(), Flow::Right);
    let arcs = joins.iter().zip(layout.waypoints).map(|(join, waypoints)| {
        let subject = Subject::Arc(join.place.into(), (join.transition - net.places.len()).into());
        Item { subject: Some(subject), figure: Figure::Wire, ..join.item(&layout.centres, waypoints) }
    });
    Scene {
        items: arcs
            .chain(subjects.iter().zip(&layout.centres).map(|(&it, &at)| node_item(net, it, at)))
            .collect(),
    }
}

/// Some transitions in a column, with the places that they take from on the left and those that
/// they fill on the right. A place that is both is drawn twice, so that no arc runs backwards.
pub(super) fn columns(net: &Net, transitions: &[TransitionId], is_shown: impl Fn(PlaceId) -> bool) -> Scene {
    let (transitions, sides) = untangled(net, transitions, is_shown);
    let mut subjects: Vec<_> = transitions.iter().map(|&id| Subject::Transition(id)).collect();
    let places = |side: &Side| side.iter().map(|(id, _)| Subject::Place(*id)).collect::<Vec<_>>();
    // Each row is as high as its name needs, and each column is spread over the height of the longest.
    let row = |subject: &Subject| {
        LEAST_ROW + name_lines(net, *subject).len().max(2) as f32 * Font::Caption.line_height()
    };
    let length = |column: &[Subject]| column.iter().map(row).sum::<f32>();
    let height = sides.iter().map(|side| length(&places(side))).fold(length(&subjects), f32::max);
    let spread = |x: f32, column: &[Subject]| {
        let (slack, mut top) = ((height - length(column)) / column.len() as f32, 0.0);
        let place = |subject| {
            let centre = pos2(x, top + slack / 2.0).round();
            top += slack + row(subject);
            centre
        };
        column.iter().map(place).collect::<Vec<_>>()
    };
    let (mut centres, mut items) = (spread(0.0, &subjects), Vec::new());
    for (side, x) in sides.iter().zip([-PITCH, PITCH]) {
        for ((id, joins), centre) in side.iter().zip(spread(x, &places(side))) {
            let place = centres.len();
            subjects.push(Subject::Place(*id));
            centres.push(centre);
            // Arcs leave and arrive level, and so pass above the names.
            items.extend(joins.iter().map(|join| {
                let bends = vec![pos2(0.68 * x, centre.y), pos2(0.32 * x, centres[join.transition].y)];
                let along_edge = if join.takes > 0 { bends } else { bends.into_iter().rev().collect() };
                Join { place, ..*join }.item(&centres, along_edge)
            }));
        }
    }
    items.extend(subjects.into_iter().zip(centres).map(|(subject, centre)| node_item(net, subject, centre)));
    Scene { items }
}

/// The order with the fewest crossings that is found by moving each node level with those it joins.
fn untangled(
    net: &Net,
    transitions: &[TransitionId],
    is_shown: impl Fn(PlaceId) -> bool,
) -> (Vec<TransitionId>, [Side; 2]) {
    let next = |(order, sides): &(Vec<TransitionId>, [Side; 2]), weights: [f32; 2]| {
        let mut pulls = vec![(0.0, 0.0); order.len()];
        for (side, weight) in sides.iter().zip(weights) {
            for (row, transition) in arcs(side) {
                let (sum, count) = &mut pulls[transition];
                (*sum, *count) = (*sum + weight * (row as f32 + 0.5) / side.len() as f32, *count + weight);
            }
        }
        let mut order: Vec<_> = pulls.iter().map(|(sum, count)| sum / count).zip(order).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let order: Vec<_> = order.into_iter().map(|(_, &id)| id).collect();
        let sides = self::sides(net, &order, &is_shown);
        (order, sides)
    };
    let mut orders = vec![(transitions.to_vec(), sides(net, transitions, &is_shown))];
    for weights in [[1.0, 1.0], [1.0, 0.01], [0.01, 1.0]] {
        for round in 0..ROUNDS {
            orders.push(next(&orders[if round == 0 { 0 } else { orders.len() - 1 }], weights));
        }
    }
    let crossings = |side: &Side| {
        let arcs: Vec<_> = arcs(side).collect();
        arcs.iter().map(|a| arcs.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count()).sum::<usize>()
    };
    orders.into_iter().min_by_key(|(_, sides)| sides.iter().map(crossings).sum::<usize>()).unwrap_or_default()
}

/// The rows of each arc's place and transition.
fn arcs(side: &Side) -> impl Iterator<Item = (usize, usize)> {
    side.iter().enumerate().flat_map(|(row, (_, joins))| joins.iter().map(move |join| (row, join.transition)))
}

fn sides(net: &Net, transitions: &[TransitionId], is_shown: impl Fn(PlaceId) -> bool) -> [Side; 2] {
    let mut sides: [BTreeMap<PlaceId, Vec<Join>>; 2] = Default::default();
    for (transition, &id) in transitions.iter().enumerate() {
        for (place, (takes, gives)) in weights(net, id).filter(|(place, _)| is_shown(*place)) {
            for (side, (takes, gives)) in sides.iter_mut().zip([(takes, 0), (0, gives)]) {
                if takes.max(gives) > 0 {
                    side.entry(place).or_default().push(Join { place: 0, transition, takes, gives });
                }
            }
        }
    }
    let mean_row =
        |joins: &[Join]| joins.iter().map(|join| join.transition as f32).sum::<f32>() / joins.len() as f32;
    sides.map(|side| {
        let mut side = Side::from_iter(side);
        side.sort_by(|(_, a), (_, b)| mean_row(a).total_cmp(&mean_row(b)));
        side
    })
}

/// What a transition takes from and gives to each place that it touches.
fn weights(net: &Net, id: TransitionId) -> impl Iterator<Item = (PlaceId, (Tokens, Tokens))> {
    let (transition, mut weights) = (net.transition(id), BTreeMap::<PlaceId, (Tokens, Tokens)>::new());
    transition.inputs.iter().for_each(|arc| weights.entry(arc.place).or_default().0 = arc.weight);
    transition.outputs.iter().for_each(|arc| weights.entry(arc.place).or_default().1 = arc.weight);
    weights.into_iter().filter(|(_, weights)| *weights != (0, 0))
}

fn node_item(net: &Net, subject: Subject, centre: Pos2) -> Item {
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

/// A place's or a transition's name, or its id if it has none.
pub fn shown_name<'a>(name: &'a str, id: &'a str) -> &'a str {
    if name.is_empty() { id } else { name }
}

fn name_lines(net: &Net, subject: Subject) -> Vec<&str> {
    let name = match subject {
        Subject::Place(id) => shown_name(&net.place(id).name, &net.place(id).id),
        Subject::Transition(id) => shown_name(&net.transition(id).name, &net.transition(id).id),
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
