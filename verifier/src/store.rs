//! Every marking found so far, numbered in the order of finding, each with the one it came from.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use netwright_model::formula::Predicate;
use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Net};

use crate::Undecided;
use crate::packing::Packing;

pub type State = u32;

pub struct Store<'a> {
    pub net: &'a Net,
    pub packing: Packing,
    words: Vec<u64>,
    parents: Vec<State>,
    index: HashTable<State>,
    scratch: Vec<u64>,
}

fn hash(words: &[u64]) -> u64 {
    FixedState::default().hash_one(words)
}

fn nth(words: &[u64], stride: usize, state: State) -> &[u64] {
    &words[state as usize * stride..][..stride]
}

impl<'a> Store<'a> {
    /// Holds the initial marking, as state 0.
    pub fn new(net: &'a Net) -> Self {
        let packing = Packing::for_initial_marking(net);
        let words = packing.pack(&net.initial_marking().0);
        let mut store =
            Self { net, packing, words, parents: vec![0], index: HashTable::new(), scratch: Vec::new() };
        store.rebuild_index();
        store
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn get(&self, state: State) -> &[u64] {
        nth(&self.words, self.packing.words, state)
    }

    /// Includes the larger table that is built beside this one when it is nearly full.
    pub fn bytes(&self) -> usize {
        let growing = self.index.len() + self.index.len() / 64 >= self.index.capacity();
        size_of_val(self.words.as_slice())
            + size_of_val(self.parents.as_slice())
            + self.index.allocation_size() * if growing { 3 } else { 1 }
    }

    /// The state that an enabled transition leads to, added if it is new.
    pub fn successor(&mut self, state: State, transition: TransitionId) -> Result<State, Undecided> {
        let stride = self.packing.words;
        self.scratch.clear();
        self.scratch.extend_from_slice(nth(&self.words, stride, state));
        if !self.packing.fire(transition, &mut self.scratch) {
            self.widen_for(state, transition)?;
            return self.successor(state, transition);
        }
        let (words, next) = (&self.words, self.scratch.as_slice());
        // Comparing word by word beats a call to `memcmp` on keys this short.
        let same =
            |other: &State| nth(words, stride, *other).iter().zip(next).all(|(left, right)| left == right);
        match self.index.entry(hash(next), same, |other| hash(nth(words, stride, *other))) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(slot) => {
                let new =
                    State::try_from(self.parents.len() + 1).map_err(|_| Undecided::TooManyMarkings)? - 1;
                slot.insert(new);
                self.words.extend_from_slice(next);
                self.parents.push(state);
                Ok(new)
            }
        }
    }

    #[cold]
    fn widen_for(&mut self, state: State, transition: TransitionId) -> Result<(), Undecided> {
        let mut marking = Marking(self.packing.unpack(self.get(state)));
        marking.fire(self.net.transition(transition)).map_err(|_| Undecided::TokenOverflow)?;
        let wider = self.packing.widened(self.net, &marking.0);
        self.words = self
            .words
            .chunks(self.packing.words)
            .flat_map(|old| wider.pack(&self.packing.unpack(old)))
            .collect();
        self.packing = wider;
        self.rebuild_index();
        Ok(())
    }

    fn rebuild_index(&mut self) {
        let hash_of = |state: &State| hash(nth(&self.words, self.packing.words, *state));
        self.index.clear();
        for state in 0..self.parents.len() as State {
            self.index.insert_unique(hash_of(&state), state, hash_of);
        }
    }

    pub fn satisfies(&self, state: State, predicate: &Predicate) -> bool {
        let words = self.get(state);
        predicate.holds(&|place| self.packing.tokens(words, place))
    }

    pub fn trace_to(&self, state: State) -> Vec<TransitionId> {
        self.transitions_along(&self.path_to(state))
    }

    /// From the state's parent back to the initial state.
    pub fn ancestors(&self, state: State) -> impl Iterator<Item = State> {
        std::iter::successors(Some(state), |&state| (state != 0).then(|| self.parents[state as usize]))
            .skip(1)
    }

    /// The states on a shortest way from the initial one to `state`, both included.
    fn path_to(&self, state: State) -> Vec<State> {
        let mut path: Vec<_> = [state].into_iter().chain(self.ancestors(state)).collect();
        path.reverse();
        path
    }

    /// For each pair of neighbours in the path, the first transition that leads from one to the other.
    fn transitions_along(&self, path: &[State]) -> Vec<TransitionId> {
        let mut enabled = Vec::new();
        let step = |pair: &[State]| {
            self.packing.list_enabled(self.get(pair[0]), &mut enabled);
            let leads_there = |&id: &TransitionId| {
                let mut words = self.get(pair[0]).to_vec();
                self.packing.fire(id, &mut words) && words == self.get(pair[1])
            };
            enabled.iter().copied().filter(leads_there).min()
        };
        path.windows(2).filter_map(step).collect()
    }
}
