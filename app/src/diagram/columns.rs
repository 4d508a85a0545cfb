//! A few transitions of a net in a column, between the places that they take from and give to.

use std::collections::BTreeMap;

use egui::emath::{pos2, vec2};
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::Net;

use super::net::{Join, name_lines, node_item, weights};
use super::{Font, Scene, Subject};

/// Transitions share their places only while no more arcs than this cross.
const MOST_CROSSINGS: usize = 2;
const MOST_IN_A_BLOCK: usize = 3;
const BLOCK_GAP: f32 = 26.0;
/// From one column to the next.
const PITCH: f32 = 290.0;
/// The height of a row, but for its name.
const LEAST_ROW: f32 = 52.0;
const ROUNDS: usize = 2;

/// The places on one side of a column of transitions, from the top down.
type Side = Vec<(PlaceId, Vec<Join>)>;

/// Some of a net's transitions, in a picture that is never too wide for a page.
pub fn in_rows(net: &Net, transitions: &[TransitionId]) -> Scene {
    let mut all = Scene::default();
    for few in transitions.chunks(MOST_IN_A_BLOCK) {
        let mut part = columns(net, few, |_| true);
        part.translate(vec2(0.0, all.bounds().bottom().max(0.0) + BLOCK_GAP));
        all.items.append(&mut part.items);
    }
    all
}

/// A place is drawn again wherever an arc to it would run backwards, or tangle with others.
pub(super) fn columns(
    net: &Net,
    mut transitions: &[TransitionId],
    is_shown: impl Fn(PlaceId) -> bool,
) -> Scene {
    let (mut all, mut top) = (Scene::default(), 0.0);
    while !transitions.is_empty() {
        let ordered = |count: usize| untangled(net, &transitions[..count], &is_shown);
        let longer =
            (2..=transitions.len()).map(ordered).take_while(|(_, sides)| crossings(sides) <= MOST_CROSSINGS);
        let (order, sides) = longer.last().unwrap_or_else(|| ordered(1));
        let mut block = block(net, &order, &sides);
        block.translate(vec2(0.0, top - block.bounds().top()));
        (top, transitions) = (block.bounds().bottom() + BLOCK_GAP, &transitions[order.len()..]);
        all.items.append(&mut block.items);
    }
    all
}

fn block(net: &Net, transitions: &[TransitionId], sides: &[Side; 2]) -> Scene {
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
    orders.into_iter().min_by_key(|(_, sides)| crossings(sides)).unwrap_or_default()
}

fn crossings(sides: &[Side; 2]) -> usize {
    let count = |side: &Side| {
        let arcs: Vec<_> = arcs(side).collect();
        arcs.iter().map(|a| arcs.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count()).sum::<usize>()
    };
    sides.iter().map(count).sum()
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
