//! The matrices IN, OUT and W = OUT − IN. A row is a transition, and a column is a place.

use std::collections::BTreeMap;

use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Net, Transition};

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
