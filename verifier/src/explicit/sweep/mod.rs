//! Visits every marking as fast as it can, a depth at a time and on several threads. Only the
//! newest depth is kept whole; of the others there are only keys.

mod keys;
mod table;
mod worker;

use std::collections::BTreeMap;
use std::sync::Mutex;

use netwright_model::id::{TransitionId, with_ids};
use netwright_model::net::{Marking, Net, Transition};

use super::packing::{Packing, bits};
use super::search;
use super::watch::{Tally, Watch};
use crate::Undecided;
use crate::matrix::Columns;
use crate::question::Question;
use crate::race::{Meter, Step, join, lock};
use crate::structural::{self, Facts};
use keys::Keys;
use table::Table;
use worker::Worker;

/// Markings are handed to a thread this many at a time, or fewer if they take more words than this.
const BLOCK: usize = 1024;
const BLOCK_WORDS: usize = 8192;
/// A slice's new markings may take this part of the memory before they are counted.
const UNCOUNTED_PART: usize = 32;
/// Between two looks at the limits, each thread does about this much work.
const WORK_IN_A_SLICE: usize = 8_000_000;
/// Past this many transitions, the table of pairs costs more than it saves.
const MOST_TRANSITIONS_FOR_PAIRS: usize = 8192;

/// Records of a key, the packed marking, and the transition that first led to it.
type Block = Vec<u64>;

struct Sweep<'a> {
    net: &'a Net,
    widths: Vec<u32>,
    packing: Packing,
    keys: Keys,
    table: Table,
    /// For each transition, and last for none, a bit for each that need not be fired after it.
    needless: Vec<Vec<u64>>,
}

/// The keys of all the markings, by depth, for the sake of traces.
#[derive(Default)]
struct History {
    keys: Vec<u64>,
    ends: Vec<usize>,
}

/// Answers everything but temporal questions.
pub fn run(net: &Net, facts: &Facts, threads: usize, meter: &Meter) -> Step {
    let mut guess = bits(net.places.iter().map(|place| place.initial).max().unwrap_or(0));
    let mut is_bounded = false;
    loop {
        let widths = facts.bounds.iter().map(|bound| bound.map_or(guess, bits)).collect();
        if Sweep::new(net, facts, widths, threads).run(threads, meter)? {
            return Ok(());
        }
        is_bounded = is_bounded || structural::is_bounded(net, facts, meter)?;
        if !is_bounded || guess == 64 {
            return search::run(net, meter);
        }
        guess = (2 * guess).min(64);
    }
}

/// If `t` led to a marking, and an earlier `u` could have fired before `t` with the same result, that
/// result is found by way of `u`. Always preferring the later transition last rules out a circle.
fn needless_pairs(net: &Net) -> Vec<Vec<u64>> {
    let count = net.transitions.len();
    let mut rows = vec![Vec::new(); count + 1];
    let columns = Columns::new(net);
    for (last, row) in rows.iter_mut().enumerate().take(count).filter(|_| count <= MOST_TRANSITIONS_FOR_PAIRS)
    {
        *row = vec![u64::MAX; last / 64];
        row.push((1 << (last % 64)) - 1);
        let raised = columns.effects[last].iter().filter(|(_, change)| *change > 0);
        let helped = raised.flat_map(|(place, _)| &columns.readers[place.index()]).map(|reader| &reader.0);
        let rivals = net.transitions[last].inputs.iter().flat_map(|arc| &columns.lowerers[arc.place.index()]);
        for other in helped.chain(rivals).map(|id| id.index()).filter(|&other| other < last) {
            row[other / 64] &= !(1 << (other % 64));
        }
    }
    rows
}

impl<'a> Sweep<'a> {
    fn new(net: &'a Net, facts: &Facts, widths: Vec<u32>, threads: usize) -> Self {
        Self {
            net,
            packing: Packing::new(net, widths.iter().copied()),
            keys: Keys::new(net, facts, &widths),
            widths,
            table: Table::new(threads),
            needless: needless_pairs(net),
        }
    }

    fn stride(&self) -> usize {
        self.keys.words + self.packing.words + 1
    }

    /// The markings in a full block.
    fn block(&self) -> usize {
        (BLOCK_WORDS / self.stride()).clamp(1, BLOCK)
    }

    /// False if a place outgrew its width.
    fn run(&self, threads: usize, meter: &Meter) -> Step<bool> {
        let start = self.net.initial_marking().0;
        let key = self.keys.of(&start);
        let mut shard = lock(&self.table.shards[self.table.shard_of(table::hash(&key))]);
        self.table.reserve(&mut shard, 1, key.len(), usize::MAX);
        shard.insert(table::hash(&key), &key);
        drop(shard);
        let mut level =
            vec![[key, self.packing.pack(&start), vec![self.net.transitions.len() as u64]].concat()];
        let mut workers: Vec<_> = (0..threads).map(|_| Worker::new(self, Tally::new(meter))).collect();
        let (mut history, mut watch, mut open) = (History::default(), Watch::default(), usize::MAX);
        let (mut states, mut edges, mut tally) = (0, 0, Tally::new(meter));
        while !level.is_empty() {
            if std::mem::replace(&mut open, meter.questions().count()) != open {
                watch = Watch::new(self.net, meter);
            }
            if meter.questions().any(|(_, it)| matches!(it, Question::Reach { traced: true, .. })) {
                let records = level.iter().flat_map(|block| block.chunks_exact(self.stride()));
                records.for_each(|record| history.keys.extend(&record[..self.keys.words]));
                history.ends.push(history.keys.len());
            } else {
                history = History::default();
            }
            let work = self.packing.work + watch.work + 8 * (edges / states.max(1)) as usize + 40;
            let history_bytes = size_of_val(&history.keys[..]) + size_of_val(&history.ends[..]);
            self.expand(level, &mut workers, &watch, (work, history_bytes), meter)?;
            if workers.iter().any(|worker| worker.outgrown) {
                return Ok(false);
            }
            let mut hits: Vec<_> = workers.iter_mut().flat_map(|it| std::mem::take(&mut it.hits)).collect();
            hits.sort();
            for (at, words) in hits {
                meter.answer_reached(at, || self.trace_to(Marking(self.packing.unpack(&words)), &history));
            }
            (states, edges) =
                workers.iter().fold((0, 0), |sum, it| (sum.0 + it.tally.states, sum.1 + it.tally.edges));
            meter.show_markings(states);
            level = workers.iter_mut().flat_map(|worker| worker.found.drain(..)).collect();
        }
        workers.iter().for_each(|worker| tally.join(&worker.tally));
        tally.conclude(meter);
        Ok(true)
    }

    /// `work` is that of one marking, and `held` the memory that is in use elsewhere.
    fn expand<'m>(
        &self,
        mut level: Vec<Block>,
        workers: &mut [Worker<'_, 'm>],
        watch: &Watch<'m>,
        (work, held): (usize, usize),
        meter: &Meter,
    ) -> Step {
        let limit = meter.memory_limit();
        while !level.is_empty() {
            let blocks = level.iter().chain(workers.iter().flat_map(|worker| &worker.found));
            let held = held + blocks.map(|block| size_of_val(&block[..])).sum::<usize>();
            let successors = workers.iter().map(|worker| worker.most_successors).fold(1, usize::max);
            let affordable = limit / UNCOUNTED_PART / (successors * self.stride() * size_of::<u64>());
            let blocks = (WORK_IN_A_SLICE / work * workers.len()).min(affordable).div_ceil(self.block());
            let slice = level.split_off(level.len().saturating_sub(blocks.max(1)));
            let markings = slice.iter().map(Vec::len).sum::<usize>() / self.stride();
            meter.hold(held + self.table.bytes_with(markings, self.keys.words))?;
            let table_bytes = meter.memory_for_lane().saturating_sub(held);
            let helpers = (markings / self.block()).min(workers.len() - 1);
            let queue = Mutex::new(slice);
            let drain = |worker: &mut Worker<'_, 'm>| {
                while let Some(block) = { lock(&queue).pop() } {
                    worker.expand(&block, watch, table_bytes);
                }
            };
            let (own, others) = workers.split_at_mut(1);
            std::thread::scope(|scope| {
                let mut threads = Vec::new();
                for worker in &mut others[..helpers] {
                    // If no thread can be had, this one does the work.
                    threads.extend(std::thread::Builder::new().spawn_scoped(scope, || drain(worker)));
                }
                drain(&mut own[0]);
                join(threads);
            });
            if workers.iter().any(|worker| worker.out_of_memory) {
                return Err(meter.give_up(Undecided::Memory((limit >> 20) as u64)));
            }
            meter.spend(markings * work)?;
        }
        meter.spend(1000)
    }

    /// From a marking of the newest depth, undoes the first transition that leads to the depth before.
    fn trace_to(&self, mut marking: Marking, history: &History) -> Vec<TransitionId> {
        let reversed = |it: &Transition| Transition {
            inputs: it.outputs.clone(),
            outputs: it.inputs.clone(),
            ..Transition::default()
        };
        let undo: Vec<_> = self.net.transitions.iter().map(reversed).collect();
        let mut trace = Vec::new();
        for depth in (0..history.ends.len().saturating_sub(1)).rev() {
            let mut earlier = BTreeMap::new();
            for (id, undo) in with_ids::<TransitionId, _>(&undo).filter(|(_, undo)| marking.enables(undo)) {
                let mut before = marking.clone();
                if before.fire(undo).is_ok()
                    && before.0.iter().zip(&self.widths).all(|(&it, &width)| bits(it) <= width)
                {
                    earlier.entry(self.keys.of(&before.0)).or_insert((id, before));
                }
            }
            let keys =
                &history.keys[depth.checked_sub(1).map_or(0, |it| history.ends[it])..history.ends[depth]];
            let found = keys.chunks_exact(self.keys.words).filter_map(|key| earlier.get(key));
            if let Some((id, before)) = found.min_by_key(|(id, _)| *id) {
                trace.push(*id);
                marking = before.clone();
            }
        }
        trace.reverse();
        trace
    }
}
