//! A net's place and transition invariants, under the ids of its places and transitions.

use netwright_model::net::Net;
use netwright_verifier::invariants::{self, BigInt, Kind};
use netwright_verifier::{Limits, Undecided};

#[derive(Clone, Debug)]
pub struct Invariants {
    pub places: Result<InvariantList, Undecided>,
    pub transitions: Result<InvariantList, Undecided>,
}

#[derive(Clone, Debug)]
pub struct InvariantList {
    pub kind: Kind,
    pub items: Vec<Invariant>,
}

#[derive(Clone, Debug)]
pub struct Invariant {
    pub weights: Vec<(String, BigInt)>,
    /// For places: the weighted sum of their tokens.
    pub total: Option<BigInt>,
}

impl Invariants {
    pub fn of(net: &Net, limits: &Limits) -> Self {
        let places = invariants::of_places(net, limits)
            .map(|found| list(found, |id| &net.place(id).id, |it| Some(invariants::total(net, it))));
        Self { places, transitions: Self::of_transitions(net, limits) }
    }

    pub fn of_transitions(net: &Net, limits: &Limits) -> Result<InvariantList, Undecided> {
        invariants::of_transitions(net, limits)
            .map(|found| list(found, |id| &net.transition(id).id, |_| None))
    }

    /// For places and then for transitions: a sentence, and a line for each invariant.
    pub fn told(&self) -> [(String, Vec<String>); 2] {
        [
            ("Place", "no firing changes these sums", &self.places),
            ("Transition", "these firings together change nothing", &self.transitions),
        ]
        .map(|(of, meaning, list)| match list {
            Err(reason) => (format!("{of} invariants were not found: {reason}."), Vec::new()),
            Ok(InvariantList { kind, items }) => {
                let sentence = match kind {
                    Kind::Minimal if items.is_empty() => {
                        format!("{of} invariants: none without negative weights.")
                    }
                    Kind::Minimal => format!("{of} invariants, all the minimal ones: {meaning}."),
                    Kind::Basis => {
                        format!("{of} invariants, a basis, since the minimal ones are too many: {meaning}.")
                    }
                };
                (sentence, items.iter().map(Invariant::to_string).collect())
            }
        })
    }
}

fn list<'a, Id: Copy>(
    found: invariants::Invariants<Id>,
    name: impl Fn(Id) -> &'a String,
    total: impl Fn(&invariants::Vector<Id>) -> Option<BigInt>,
) -> InvariantList {
    let item = |vector: invariants::Vector<Id>| Invariant {
        total: total(&vector),
        weights: vector.into_iter().map(|(id, weight)| (name(id).clone(), weight)).collect(),
    };
    InvariantList { kind: found.kind, items: found.vectors.into_iter().map(item).collect() }
}

impl std::fmt::Display for Invariant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (at, (id, weight)) in self.weights.iter().enumerate() {
            f.write_str([["", "−"], [" + ", " − "]][at.min(1)][usize::from(*weight < BigInt::ZERO)])?;
            if weight.bits() > 1 {
                write!(f, "{}·", weight.magnitude())?;
            }
            f.write_str(id)?;
        }
        self.total.iter().try_for_each(|total| write!(f, " = {total}"))
    }
}
