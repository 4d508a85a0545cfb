//! Every marking found so far, numbered in the order of finding, each with the one it came from.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net, Tokens};

use super::packing::Packing;
use crate::Undecided;
use crate::race::{Meter, Step};

pub type State = u32;

pub struct Store<'a> {
    pub net: &'a Net,
    pub packing: Packing,
    words: Vec<u64>,
    parents: Vec<State>,
    index: HashTable<State>,
    scratch: Vec<u64>,
    /// What the search holds beside the store.
    pub bytes_elsewhere: usize,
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
        let mut store = Self {
            net,
            packing,
            words,
            parents: vec![0],
            index: HashTable::new(),
            scratch: Vec::new(),
            bytes_elsewhere: 0,
        };
        store.index.insert_unique(hash(&store.words), 0, |_| 0);
        store
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn get(&self, state: State) -> &[u64] {
        nth(&self.words, self.packing.words, state)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
            + size_of_val(&self.parents[..])
            + self.index.allocation_size()
            + self.bytes_elsewhere
    }

    /// The state that an enabled transition leads to, added if it is new.
    pub fn successor(&mut self, state: State, transition: TransitionId, meter: &Meter) -> Step<State> {
        let stride = self.packing.words;
        self.scratch.clear();
        self.scratch.extend_from_slice(nth(&self.words, stride, state));
        if !self.packing.fire(transition, &mut self.scratch) {
            self.widen_for(state, transition, meter)?;
            return self.successor(state, transition, meter);
        }
        if self.index.len() == self.index.capacity() {
            self.rebuild_index(2 * self.len(), meter)?;
        }
        let (words, next) = (&self.words, self.scratch.as_slice());
        // Comparing word by word beats a call to `memcmp` on keys this short.
        let same =
            |other: &State| nth(words, stride, *other).iter().zip(next).all(|(left, right)| left == right);
        match self.index.entry(hash(next), same, |other| hash(nth(words, stride, *other))) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(slot) => {
                let new = State::try_from(self.parents.len() + 1)
                    .map_err(|_| meter.give_up(Undecided::TooManyMarkings))?
                    - 1;
                slot.insert(new);
                self.words.extend_from_slice(next);
                self.parents.push(state);
                Ok(new)
            }
        }
    }

    #[cold]
    fn widen_for(&mut self, state: State, transition: TransitionId, meter: &Meter) -> Step {
        let mut marking = Marking(self.packing.unpack(self.get(state)));
        marking.fire(self.net.transition(transition)).map_err(|_| meter.give_up(Undecided::TokenOverflow))?;
        let wider = self.packing.widened(self.net, &marking.0);
        meter.hold(self.bytes() + self.len() * wider.words * size_of::<u64>())?;
        meter.spend(400 * self.net.transitions.len())?;
        let mut words = Vec::with_capacity(self.len() * wider.words);
        for old in self.words.chunks(self.packing.words) {
            words.extend(wider.pack(&self.packing.unpack(old)));
            meter.spend(50 + 3 * marking.0.len())?;
        }
        (self.words, self.packing) = (words, wider);
        self.rebuild_index(self.index.capacity(), meter)
    }

    /// The old table goes first, so that the two never take memory together.
    #[cold]
    fn rebuild_index(&mut self, capacity: usize, meter: &Meter) -> Step {
        self.index = HashTable::new();
        meter.hold(self.bytes() + capacity * 6)?;
        self.index = HashTable::with_capacity(capacity);
        let hash_of = |state: &State| hash(nth(&self.words, self.packing.words, *state));
        for state in 0..self.parents.len() as State {
            self.index.insert_unique(hash_of(&state), state, hash_of);
            meter.spend(15)?;
        }
        Ok(())
    }

    pub fn satisfies(&self, state: State, predicate: &Predicate) -> bool {
        predicate.holds(&|place| self.tokens(state, place))
    }

    pub fn tokens(&self, state: State, place: PlaceId) -> Tokens {
        self.packing.tokens(self.get(state), place)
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
