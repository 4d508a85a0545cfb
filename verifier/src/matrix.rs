//! The matrices IN, OUT and W = OUT − IN. A row is a transition, and a column is a place.

use std::collections::BTreeMap;

use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Arc, Net, Tokens, Transition};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    In,
    Out,
    /// Forgets self-loops.
    Incidence,
}

impl Matrix {
    pub const ALL: [Self; 3] = [Self::In, Self::Out, Self::Incidence];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::In => "IN",
            Self::Out => "OUT",
            Self::Incidence => "W",
        }
    }

    /// The entries of a row that are not zero, in the order of the places.
    pub fn sparse_row(self, transition: &Transition) -> Vec<(PlaceId, i128)> {
        match self {
            Self::In => weights(&transition.inputs).collect(),
            Self::Out => weights(&transition.outputs).collect(),
            Self::Incidence => effect(transition),
        }
    }

    pub fn row(self, net: &Net, transition: &Transition) -> Vec<i128> {
        let mut row = vec![0; net.places.len()];
        for (place, entry) in self.sparse_row(transition) {
            row[place.index()] = entry;
        }
        row
    }
}

fn weights(arcs: &[Arc]) -> impl Iterator<Item = (PlaceId, i128)> {
    arcs.iter().map(|arc| (arc.place, arc.weight.into()))
}

pub(crate) fn effect(transition: &Transition) -> Vec<(PlaceId, i128)> {
    let mut changes: BTreeMap<PlaceId, i128> = weights(&transition.outputs).collect();
    for (place, weight) in weights(&transition.inputs) {
        *changes.entry(place).or_default() -= weight;
    }
    changes.into_iter().filter(|&(_, change)| change != 0).collect()
}

/// Walks two sparse vectors together, in the order of their positions.
pub(crate) fn merge<'a, K: Copy + Ord, T>(
    mut one: &'a [(K, T)],
    mut other: &'a [(K, T)],
) -> impl Iterator<Item = (K, Option<&'a T>, Option<&'a T>)> {
    std::iter::from_fn(move || {
        let at = one.first().into_iter().chain(other.first()).map(|entry| entry.0).min()?;
        let take = |side: &mut &'a [(K, T)]| {
            let (first, rest) = side.split_first().filter(|(first, _)| first.0 == at)?;
            *side = rest;
            Some(&first.1)
        };
        Some((at, take(&mut one), take(&mut other)))
    })
}

/// The matrices by column: the transitions that touch each place.
pub(crate) struct Columns {
    /// Those with an arc from the place, and its weight.
    pub readers: Vec<Vec<(TransitionId, Tokens)>>,
    pub raisers: Vec<Vec<TransitionId>>,
    pub lowerers: Vec<Vec<TransitionId>>,
    /// The rows of W.
    pub effects: Vec<Vec<(PlaceId, i128)>>,
}

impl Columns {
    pub fn new(net: &Net) -> Self {
        let places = net.places.len();
        let (mut readers, mut raisers, mut lowerers) =
            (vec![Vec::new(); places], vec![Vec::new(); places], vec![Vec::new(); places]);
        let effects: Vec<_> = net.transitions.iter().map(effect).collect();
        for (id, transition) in with_ids::<TransitionId, _>(&net.transitions) {
            transition.inputs.iter().for_each(|arc| readers[arc.place.index()].push((id, arc.weight)));
            for &(place, change) in &effects[id.index()] {
                (if change > 0 { &mut raisers } else { &mut lowerers })[place.index()].push(id);
            }
        }
        Self { readers, raisers, lowerers, effects }
    }
}
