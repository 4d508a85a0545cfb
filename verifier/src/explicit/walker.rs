//! One run through a net, which knows at each step what is enabled.

use fastrand::Rng;
use netwright_model::id::TransitionId;
use netwright_model::net::{Arc, Marking, Net};

use crate::matrix::Columns;
use crate::race::{Meter, Step};

const LONGEST_RUN: usize = 1 << 20;
/// A place with more readers is a hub: telling them all of each change would cost more than asking.
const MOST_READERS: usize = 256;

pub struct Walker<'a> {
    net: &'a Net,
    columns: Columns,
    random: Rng,
    runs: usize,
    pub marking: Marking,
    pub trace: Vec<TransitionId>,
    enabled: Vec<TransitionId>,
    /// Those that lack tokens only in hubs, if at all.
    nearly_enabled: Vec<TransitionId>,
    /// By transition: its arcs from hubs, its position in `nearly_enabled`, and how many other inputs lack tokens.
    from_hubs: Vec<Vec<Arc>>,
    position: Vec<usize>,
    lacking: Vec<u32>,
    has_hubs: bool,
    crowded_places: usize,
    /// A step takes the best of this many enabled transitions, drawn at random.
    draws: usize,
    rank: Vec<u64>,
    /// Whether a transition that has just fired drops to the lowest rank, or fires on if it can.
    tires: bool,
    persists: bool,
    length: usize,
}

impl<'a> Walker<'a> {
    pub fn new(net: &'a Net) -> Self {
        let mut columns = Columns::new(net);
        let is_hub = |arc: &Arc| columns.readers[arc.place.index()].len() > MOST_READERS;
        let from_hubs: Vec<Vec<_>> =
            net.transitions.iter().map(|it| it.inputs.iter().copied().filter(is_hub).collect()).collect();
        from_hubs.iter().flatten().for_each(|arc| columns.readers[arc.place.index()].clear());
        Self {
            net,
            columns,
            has_hubs: from_hubs.iter().any(|arcs| !arcs.is_empty()),
            from_hubs,
            nearly_enabled: Vec::new(),
            random: Rng::with_seed(0),
            runs: 0,
            marking: Marking(Vec::new()),
            trace: Vec::new(),
            enabled: Vec::new(),
            position: vec![0; net.transitions.len()],
            lacking: Vec::new(),
            crowded_places: 0,
            draws: 1,
            rank: Vec::new(),
            tires: false,
            persists: false,
            length: 0,
        }
    }

    pub fn restart(&mut self, start: &Marking, meter: &Meter) -> Step {
        self.runs += 1;
        // As much work goes into runs of each length as into those of half that length.
        self.length =
            (256_usize << (self.runs.trailing_zeros() + self.runs.ilog2() / 4).min(20)).min(LONGEST_RUN);
        self.draws = [1, 2, 8, 64][self.random.usize(..4)];
        (self.tires, self.persists) = (self.random.u8(..3) == 0, self.random.u8(..4) == 0);
        // Some runs prefer what drains the net, and some what fills it.
        let leaning = self.random.i128(-1..=1);
        let rank = |effect: &Vec<(_, i128)>| {
            let gain = effect.iter().map(|(_, change)| change).sum::<i128>().signum();
            ((gain * leaning + 2) as u64) << 32 | u64::from(self.random.u32(..))
        };
        self.rank = self.columns.effects.iter().map(rank).collect();
        self.marking = start.clone();
        self.trace.clear();
        self.crowded_places = start.0.iter().filter(|&&tokens| tokens > 1).count();
        self.lacking = vec![0; self.rank.len()];
        for (readers, &tokens) in self.columns.readers.iter().zip(&start.0) {
            readers.iter().for_each(|&(id, weight)| self.lacking[id.index()] += u32::from(tokens < weight));
        }
        self.nearly_enabled =
            (0..self.lacking.len()).filter(|&at| self.lacking[at] == 0).map(Into::into).collect();
        self.nearly_enabled.iter().enumerate().for_each(|(at, id)| self.position[id.index()] = at);
        self.ask_hubs();
        meter.spend(500 + 50 * self.rank.len() + 2 * start.0.len())
    }

    /// Makes the run this long, and free of bias.
    pub fn go_on_for(&mut self, firings: usize) {
        (self.length, self.draws, self.persists) = (firings.min(LONGEST_RUN), 1, false);
    }

    /// False at the end of the run.
    pub fn step(&mut self, meter: &Meter) -> Step<bool> {
        if self.enabled().is_empty() || self.trace.len() >= self.length {
            return Ok(false);
        }
        let again = self.trace.last().filter(|it| {
            self.persists && self.marking.enables(self.net.transition(**it)) && self.random.u8(..) > 0
        });
        let draws = self.draws.min(2 * self.enabled().len());
        let mut random = self.random.fork();
        let drawn = (0..draws).filter_map(|_| random.choice(self.enabled()).copied());
        let Some(id) = again.copied().or_else(|| drawn.max_by_key(|id| self.rank[id.index()])) else {
            return Ok(false);
        };
        if self.tires {
            self.rank[id.index()] = (LONGEST_RUN - self.trace.len()) as u64;
        }
        meter.spend(4 * draws)?;
        self.fire(id, meter)
    }

    pub fn enabled(&self) -> &[TransitionId] {
        if self.has_hubs { &self.enabled } else { &self.nearly_enabled }
    }

    pub fn is_crowded(&self) -> bool {
        self.crowded_places > 0
    }

    /// Says how much work that was.
    fn ask_hubs(&mut self) -> usize {
        if !self.has_hubs {
            return 0;
        }
        let is_met = |arc: &Arc| self.marking.tokens(arc.place) >= arc.weight;
        self.enabled.clear();
        self.enabled
            .extend(self.nearly_enabled.iter().filter(|id| self.from_hubs[id.index()].iter().all(is_met)));
        4 * self.nearly_enabled.len()
    }

    /// Fires an enabled transition, unless a place would overflow.
    pub fn fire(&mut self, id: TransitionId, meter: &Meter) -> Step<bool> {
        let effect = &self.columns.effects[id.index()];
        if effect
            .iter()
            .any(|&(place, change)| i128::from(self.marking.tokens(place)) + change > u64::MAX.into())
        {
            return Ok(false);
        }
        let mut work = 50;
        for &(place, change) in effect {
            let old = self.marking.tokens(place);
            let new = old.wrapping_add(change as u64);
            self.marking.0[place.index()] = new;
            self.crowded_places = self.crowded_places + usize::from(new > 1) - usize::from(old > 1);
            let readers = &self.columns.readers[place.index()];
            work += 5 + 3 * readers.len();
            for &(reader, _) in readers.iter().filter(|&&(_, weight)| (old < weight) != (new < weight)) {
                let lacking = &mut self.lacking[reader.index()];
                *lacking = if new > old { *lacking - 1 } else { *lacking + 1 };
                if *lacking == 0 {
                    self.position[reader.index()] = self.nearly_enabled.len();
                    self.nearly_enabled.push(reader);
                } else if *lacking == 1 && new < old {
                    let at = self.position[reader.index()];
                    self.nearly_enabled.swap_remove(at);
                    self.nearly_enabled.get(at).inspect(|moved| self.position[moved.index()] = at);
                }
            }
        }
        self.trace.push(id);
        meter.spend(work + self.ask_hubs()).map(|()| true)
    }
}
