//! Which work is done next: always that which was served longest ago. So whatever is ready again
//! and again gets done, as the verifier assumes for `leads to`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use netwright_model::id::PlaceId;

/// A place that shows work, in its turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    turn: Reverse<u64>,
    cue: Reverse<PlaceId>,
    /// The place that it was waiting for, if it has just been woken.
    pub woken_by: Option<PlaceId>,
}

#[derive(Clone, Copy, Default)]
struct Cue {
    served: u64,
    is_listed: bool,
}

#[derive(Clone)]
pub struct Agenda {
    cues: Vec<Cue>,
    steps: u64,
    ready: BinaryHeap<Entry>,
    /// Work that waits for a token, by the place that it needs it in. One token wakes one entry.
    blocked: Vec<BinaryHeap<Entry>>,
    /// The places that show a contest, which ends once no work is ready.
    pub contests: Vec<PlaceId>,
    /// If present, turns are drawn from this instead.
    pub shuffle: Option<fastrand::Rng>,
}

impl Entry {
    pub fn cue(self) -> PlaceId {
        self.cue.0
    }
}

impl Agenda {
    pub fn new(places: usize) -> Self {
        Self {
            cues: vec![Cue::default(); places],
            steps: 0,
            ready: BinaryHeap::new(),
            blocked: vec![BinaryHeap::new(); places],
            contests: Vec::new(),
            shuffle: None,
        }
    }

    pub fn list(&mut self, cue: PlaceId) {
        let state = &mut self.cues[cue.index()];
        if !std::mem::replace(&mut state.is_listed, true) {
            let turn = self.shuffle.as_mut().map_or(state.served, |random| random.u64(..));
            self.ready.push(Entry { turn: Reverse(turn), cue: Reverse(cue), woken_by: None });
        }
    }

    /// The caller must [`Self::block`] or [`Self::unlist`] it.
    pub fn next(&mut self) -> Option<Entry> {
        self.ready.pop()
    }

    pub fn unlist(&mut self, cue: PlaceId, was_served: bool) {
        let state = &mut self.cues[cue.index()];
        state.is_listed = false;
        if was_served {
            self.steps += 1;
            state.served = self.steps;
        }
    }

    pub fn block(&mut self, entry: Entry, on: PlaceId) {
        self.blocked[on.index()].push(entry);
    }

    pub fn wake(&mut self, on: PlaceId) {
        if let Some(entry) = self.blocked[on.index()].pop() {
            self.ready.push(Entry { woken_by: Some(on), ..entry });
        }
    }
}
