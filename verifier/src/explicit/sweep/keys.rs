//! A short key for each marking. It is a weighted sum of the tokens, so a firing adds a constant.
//!
//! A place whose tokens follow from an invariant weighs nothing, and places that share one token
//! share one field. Two markings that keep the invariants and fit the widths never share a key.

use netwright_model::id::PlaceId;
use netwright_model::net::{Net, Tokens};

use crate::matrix::effect;
use crate::structural::Facts;

pub struct Keys {
    pub words: usize,
    /// Each place's word, and its weight there.
    weights: Vec<(usize, u64)>,
    /// For each transition, what it adds to each word.
    changes: Vec<u64>,
}

impl Keys {
    pub fn new(net: &Net, facts: &Facts, widths: &[u32]) -> Self {
        let mut free = vec![true; widths.len()];
        // A place may go only if no place that has gone is worked out from it.
        let mut needed = vec![false; widths.len()];
        for support in &facts.supports {
            let spare = support.iter().map(|place| place.index()).filter(|&place| !needed[place]);
            if let Some(place) = spare.max_by_key(|&place| widths[place]) {
                free[place] = false;
                support.iter().for_each(|place| needed[place.index()] = true);
            }
        }
        let sets = facts.exclusive_sets(&mut free, |left, _| left as i64);
        let shared = sets.into_iter().map(|set| (set.len().ilog2() + 1, set));
        let single = (0..widths.len()).filter(|&at| free[at]).map(|at| (widths[at], vec![PlaceId::from(at)]));
        // The lowest bit is always set, so that no key starts with a zero.
        let (mut used, mut weights) = (vec![1], vec![(0, 0); widths.len()]);
        for (width, places) in shared.chain(single) {
            let recent = used.len().saturating_sub(4)..used.len();
            let word = recent.into_iter().find(|&word| used[word] + width <= 64).unwrap_or(used.len());
            used.resize(used.len().max(word + 1), 0);
            places
                .iter()
                .zip(1_u64..)
                .for_each(|(place, code)| weights[place.index()] = (word, code << used[word]));
            used[word] += width;
        }
        let words = used.len();
        let mut changes = vec![0_u64; words * net.transitions.len()];
        for (transition, sums) in net.transitions.iter().zip(changes.chunks_mut(words)) {
            for (place, change) in effect(transition) {
                let (word, weight) = weights[place.index()];
                sums[word] = sums[word].wrapping_add(weight.wrapping_mul(change as u64));
            }
        }
        Self { words, weights, changes }
    }

    pub fn of(&self, marking: &[Tokens]) -> Vec<u64> {
        let mut key = vec![0; self.words];
        key[0] = 1;
        self.weights.iter().zip(marking).for_each(|(&(word, weight), tokens)| key[word] += weight * tokens);
        key
    }

    /// `words` is `self.words`, from a caller that may know it as a constant.
    #[inline(always)]
    pub fn change(&self, transition: usize, words: usize) -> &[u64] {
        &self.changes[transition * words..][..words]
    }
}
