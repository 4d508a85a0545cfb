//! The changes that gestures make to a plain net.

use netwright_model::design::Point;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Arc, Net, Place, Tokens, Transition};

use crate::diagram::Subject;

pub fn add(net: &mut Net, is_place: bool, at: Point) -> Subject {
    let places = net.places.iter().flat_map(|it| [&it.id, &it.name]);
    let taken: std::collections::HashSet<_> =
        places.chain(net.transitions.iter().flat_map(|it| [&it.id, &it.name])).collect();
    let stem = if is_place { 'P' } else { 'T' };
    let id =
        (1_u32..).map(|number| format!("{stem}{number}")).find(|id| !taken.contains(id)).unwrap_or_default();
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

pub fn remove(net: &mut Net, doomed: &[Subject]) {
    let gone: Vec<PlaceId> =
        doomed.iter().filter_map(|it| if let Subject::Place(id) = it { Some(*id) } else { None }).collect();
    for (at, transition) in net.transitions.iter_mut().enumerate() {
        for arcs in [&mut transition.inputs, &mut transition.outputs] {
            arcs.retain(|arc| {
                !gone.contains(&arc.place) && !doomed.contains(&Subject::Arc(arc.place, at.into()))
            });
            arcs.iter_mut()
                .for_each(|arc| arc.place.0 -= gone.iter().filter(|&&it| it < arc.place).count() as u32);
        }
    }
    let (mut places, mut transitions) = ((0..).map(PlaceId), (0..).map(TransitionId));
    net.places.retain(|_| places.next().is_some_and(|id| !gone.contains(&id)));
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
    net.transitions.iter_mut().for_each(|transition| transition.at = None);
}
