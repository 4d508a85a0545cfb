//! The changes that gestures make to a plain net.

use std::collections::HashSet;

use egui::{Pos2, Rect, Vec2, vec2};
use netwright_model::design::Point;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Arc, Bend, Net, Place, Tokens, Transition};

use crate::diagram::{self, Subject};

/// Pasted nodes that have no position are set this far apart, so many to a row.
const SPACING: f32 = 90.0;
const ROW_LENGTH: usize = 10;

/// Ids such as `P3` that no node has as its id or its name.
fn unused_ids(net: &Net, stem: char) -> impl Iterator<Item = String> + use<> {
    let places = net.places.iter().flat_map(|it| [&it.id, &it.name]);
    let taken: HashSet<_> =
        places.chain(net.transitions.iter().flat_map(|it| [&it.id, &it.name])).cloned().collect();
    (1_u32..).map(move |number| format!("{stem}{number}")).filter(move |id| !taken.contains(id))
}

/// Adds another net's nodes under new ids, with the top left one at `corner`, and returns them.
pub fn append(net: &mut Net, mut copy: Net, corner: Pos2) -> Vec<Subject> {
    let mut positions: Vec<_> = copy
        .places
        .iter_mut()
        .map(|it| &mut it.at)
        .chain(copy.transitions.iter_mut().map(|it| &mut it.at))
        .collect();
    let known: Option<Vec<_>> = positions.iter().map(|at| diagram::position(**at)).collect();
    let in_rows = |at: usize| Pos2::ZERO + vec2((at % ROW_LENGTH) as f32, (at / ROW_LENGTH) as f32) * SPACING;
    let points = known.unwrap_or_else(|| (0..positions.len()).map(in_rows).collect());
    let by = corner - Rect::from_points(&points).min;
    positions.iter_mut().zip(points).for_each(|(at, point)| **at = Some(diagram::point(point + by)));

    // A name that was only the id would now belong to two nodes.
    let relabel = |id: &mut String, name: &mut String, new: String| {
        if name == id {
            name.clone_from(&new);
        }
        *id = new;
    };
    let (places, transitions) = (net.places.len(), net.transitions.len());
    for (place, id) in copy.places.iter_mut().zip(unused_ids(net, 'P')) {
        relabel(&mut place.id, &mut place.name, id);
    }
    for (transition, id) in copy.transitions.iter_mut().zip(unused_ids(net, 'T')) {
        relabel(&mut transition.id, &mut transition.name, id);
        let arcs = transition.inputs.iter_mut().chain(&mut transition.outputs);
        arcs.for_each(|arc| arc.place = (places + arc.place.index()).into());
        for bend in &mut transition.bends {
            *bend = Bend { place: (places + bend.place.index()).into(), at: shifted(bend.at, by) };
        }
    }
    net.places.append(&mut copy.places);
    net.transitions.append(&mut copy.transitions);
    let added = (places..net.places.len()).map(|at| Subject::Place(at.into()));
    added.chain((transitions..net.transitions.len()).map(|at| Subject::Transition(at.into()))).collect()
}

fn shifted(Point(x, y): Point, by: Vec2) -> Point {
    Point(x + by.x, y + by.y)
}

/// Bends go half as far as the node, so those between two nodes that move keep up with them.
pub fn place(net: &mut Net, subject: Subject, at: Pos2) -> Option<()> {
    let before = diagram::position(position_of(net, subject)?.replace(diagram::point(at)))?;
    for (id, transition) in (0..).map(TransitionId).zip(&mut net.transitions) {
        let is_tied =
            |bend: &&mut Bend| [Subject::Transition(id), Subject::Place(bend.place)].contains(&subject);
        transition
            .bends
            .iter_mut()
            .filter(is_tied)
            .for_each(|bend| bend.at = shifted(bend.at, (at - before) / 2.0));
    }
    Some(())
}

/// Drops the bends of arcs that are gone.
pub fn tidy_bends(Transition { inputs, outputs, bends, .. }: &mut Transition) {
    bends.retain(|bend| inputs.iter().chain(&*outputs).any(|arc| arc.place == bend.place));
}

pub fn add(net: &mut Net, is_place: bool, at: Point) -> Subject {
    let id = unused_ids(net, if is_place { 'P' } else { 'T' }).next().unwrap_or_default();
    if is_place {
        net.places.push(Place { name: id.clone(), id, initial: 0, at: Some(at) });
        Subject::Place((net.places.len() - 1).into())
    } else {
        net.transitions.push(Transition { name: id.clone(), id, at: Some(at), ..Transition::default() });
        Subject::Transition((net.transitions.len() - 1).into())
    }
}

pub fn weight(arcs: &[Arc], place: PlaceId) -> Tokens {
    arcs.iter().find(|arc| arc.place == place).map_or(0, |arc| arc.weight)
}

/// A weight of 0 is no arc.
pub fn set_weight(arcs: &mut Vec<Arc>, place: PlaceId, weight: Tokens) {
    arcs.retain(|arc| arc.place != place);
    arcs.extend((weight > 0).then_some(Arc { place, weight }));
    arcs.sort();
}

/// Draws an arc, or makes it heavier. Two of a kind are joined through a new one of the other kind.
pub fn connect(net: &mut Net, from: Subject, to: Subject, between: Point) {
    let (arcs, place) = match (from, to) {
        (Subject::Place(place), Subject::Transition(id)) => (&mut net.transitions[id.index()].inputs, place),
        (Subject::Transition(id), Subject::Place(place)) => (&mut net.transitions[id.index()].outputs, place),
        (Subject::Place(_), Subject::Place(_)) | (Subject::Transition(_), Subject::Transition(_))
            if from != to =>
        {
            let middle = add(net, matches!(from, Subject::Transition(_)), between);
            connect(net, from, middle, between);
            return connect(net, middle, to, between);
        }
        _ => return,
    };
    let heavier = weight(arcs, place).saturating_add(1);
    set_weight(arcs, place, heavier);
}

pub fn remove(net: &mut Net, doomed: impl IntoIterator<Item = Subject>) {
    let doomed: HashSet<_> = doomed.into_iter().collect();
    let is_gone = |place| doomed.contains(&Subject::Place(place));
    let gone: Vec<_> = (0..net.places.len()).map(PlaceId::from).filter(|&it| is_gone(it)).collect();
    for (at, transition) in net.transitions.iter_mut().enumerate() {
        for arcs in [&mut transition.inputs, &mut transition.outputs] {
            arcs.retain(|arc| !is_gone(arc.place) && !doomed.contains(&Subject::Arc(arc.place, at.into())));
        }
        tidy_bends(transition);
        let arcs = transition.inputs.iter_mut().chain(&mut transition.outputs).map(|arc| &mut arc.place);
        for place in arcs.chain(transition.bends.iter_mut().map(|bend| &mut bend.place)) {
            place.0 -= gone.partition_point(|it| it < place) as u32;
        }
    }
    let (mut places, mut transitions) = ((0..).map(PlaceId), (0..).map(TransitionId));
    net.places.retain(|_| places.next().is_some_and(|id| !is_gone(id)));
    net.transitions
        .retain(|_| transitions.next().is_some_and(|id| !doomed.contains(&Subject::Transition(id))));
}

pub fn position_of(net: &mut Net, subject: Subject) -> Option<&mut Option<Point>> {
    match subject {
        Subject::Place(id) => Some(&mut net.places.get_mut(id.index())?.at),
        Subject::Transition(id) => Some(&mut net.transitions.get_mut(id.index())?.at),
        Subject::Element(_) | Subject::Arc(..) => None,
    }
}

pub fn forget_layout(net: &mut Net) {
    net.places.iter_mut().for_each(|place| place.at = None);
    net.transitions.iter_mut().for_each(|transition| (transition.at, transition.bends) = (None, Vec::new()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_all_of_a_large_net_is_removed() {
        const SIZE: usize = 200_000;
        let place = |at: usize| Place { id: at.to_string(), name: String::new(), initial: 0, at: None };
        let transition = |at: usize| Transition {
            inputs: vec![Arc { place: at.into(), weight: 1 }],
            ..Transition::default()
        };
        let mut net = Net {
            places: (0..SIZE).map(place).collect(),
            transitions: (0..SIZE).map(transition).collect(),
            ..Net::default()
        };
        let others = (0..SIZE).filter(|at| ![7, 90_000].contains(at));
        remove(&mut net, others.flat_map(|at| [Subject::Place(at.into()), Subject::Transition(at.into())]));
        let inputs = net.transitions.iter().flat_map(|it| &it.inputs);
        assert_eq!(inputs.map(|arc| &net.place(arc.place).id).collect::<Vec<_>>(), ["7", "90000"]);
    }
}
