//! Bounds on places, from the invariants that are cheap to find.

use netwright_model::id::PlaceId;
use netwright_model::net::{Net, Tokens};
use num_traits::{One, ToPrimitive};

use crate::invariants;
use crate::race::{MILLISECOND, Meter, Step};

const WORK_FOR_INVARIANTS: u64 = 60 * MILLISECOND;

pub struct Facts {
    /// The most tokens that each place can hold, where an invariant says so.
    pub bounds: Vec<Option<Tokens>>,
    /// The places of each invariant, the most telling first. Any one's tokens follow from the others'.
    pub supports: Vec<Vec<PlaceId>>,
    /// Sets of places that hold one token between them.
    one_token: Vec<Vec<PlaceId>>,
}

impl Facts {
    pub fn find(net: &Net, meter: &Meter) -> Step<Self> {
        let mut facts =
            Self { bounds: vec![None; net.places.len()], supports: Vec::new(), one_token: Vec::new() };
        let mut found = invariants::some_of_places(net, WORK_FOR_INVARIANTS, meter)?;
        found.sort_by_key(Vec::len);
        for invariant in found {
            let total = invariants::total(net, &invariant);
            for (place, weight) in &invariant {
                let bound = &mut facts.bounds[place.index()];
                *bound = bound.iter().copied().chain((&total / weight).to_u64()).min();
            }
            let support: Vec<_> = invariant.iter().map(|(place, _)| *place).collect();
            if total.is_one() {
                facts.one_token.push(support.clone());
            }
            facts.supports.push(support);
        }
        // Where tokens are made or lost, only differences between places stay the same.
        if facts.bounds.contains(&None) {
            let mut basis = invariants::basis_of_places(net, WORK_FOR_INVARIANTS / 4, meter)?;
            basis.sort_by_key(Vec::len);
            facts.supports.extend(basis.iter().map(|it| it.iter().map(|(place, _)| *place).collect()));
        }
        Ok(facts)
    }

    pub fn has_exclusive_sets(&self) -> bool {
        self.one_token.iter().any(|set| set.len() > 1)
    }

    /// Disjoint sets of places that are still `free`, each with at most one token in all. They are
    /// taken greedily, by the highest rank of how many free places a set has and how many in all.
    pub fn exclusive_sets(&self, free: &mut [bool], rank: impl Fn(usize, usize) -> i64) -> Vec<Vec<PlaceId>> {
        let entry =
            |at: usize, left: usize| (rank(left, self.one_token[at].len()), std::cmp::Reverse(at), left);
        let mut queue: std::collections::BinaryHeap<_> =
            self.one_token.iter().enumerate().map(|(at, set)| entry(at, set.len())).collect();
        let mut sets = Vec::new();
        while let Some((_, std::cmp::Reverse(at), size)) = queue.pop() {
            let left: Vec<_> = self.one_token[at].iter().copied().filter(|it| free[it.index()]).collect();
            if left.len() > 1 && left.len() < size {
                queue.push(entry(at, left.len()));
            } else if left.len() > 1 {
                left.iter().for_each(|place| free[place.index()] = false);
                sets.push(left);
            }
        }
        sets
    }
}
