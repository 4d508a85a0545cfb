//! One thread's part of a sweep: from a block of markings to those of their successors that are new.

use std::collections::HashMap;

use netwright_model::id::TransitionId;

use super::table::{Shard, hash};
use super::{Block, Sweep};
use crate::explicit::watch::{Tally, Watch};
use crate::race::lock;

/// Successors wait to be looked up until their keys take this many words.
const MOST_WAITING: usize = 1 << 11;

#[repr(align(128))]
pub struct Worker<'a, 'm> {
    sweep: &'a Sweep<'a>,
    pub tally: Tally<'m>,
    /// For each goal that was met, the least such marking, so that no thread's luck decides.
    pub hits: HashMap<usize, Vec<u64>>,
    pub found: Vec<Block>,
    pub most_successors: usize,
    pub outgrown: bool,
    pub out_of_memory: bool,
    enabled: Vec<TransitionId>,
    /// Each waiting successor's parent in the block, its transition, and whether it is new.
    waiting: Vec<(u32, TransitionId, bool)>,
    keys: Vec<u64>,
    /// By shard: hashes, and their positions in `waiting`.
    batches: Vec<Vec<(u64, u32)>>,
}

impl<'a, 'm> Worker<'a, 'm> {
    pub fn new(sweep: &'a Sweep<'a>, tally: Tally<'m>) -> Self {
        Self {
            sweep,
            tally,
            hits: HashMap::new(),
            found: Vec::new(),
            most_successors: 0,
            outgrown: false,
            out_of_memory: false,
            enabled: Vec::new(),
            waiting: Vec::new(),
            keys: Vec::new(),
            batches: vec![Vec::new(); sweep.table.shards.len()],
        }
    }

    pub fn expand(&mut self, block: &[u64], watch: &Watch, table_bytes: usize) {
        // The usual lengths of a key get code of their own.
        match self.sweep.keys.words {
            1 => self.expand_with(1, block, watch, table_bytes),
            2 => self.expand_with(2, block, watch, table_bytes),
            words => self.expand_with(words, block, watch, table_bytes),
        }
    }

    #[inline(always)]
    fn expand_with(&mut self, key_words: usize, block: &[u64], watch: &Watch, table_bytes: usize) {
        let (sweep, stride) = (self.sweep, self.sweep.stride());
        for (parent, record) in block.chunks_exact(stride).enumerate() {
            let (key, words) = record[..stride - 1].split_at(key_words);
            let (tokens, size) = (|place| sweep.packing.tokens(words, place), sweep.packing.measure(words));
            sweep.packing.list_enabled(words, &mut self.enabled);
            self.tally.add(&tokens, size, self.enabled.len());
            watch.look(&tokens, size.0 > 1, &self.enabled, |at| {
                let least = self.hits.entry(at).or_insert_with(|| words.to_vec());
                if words < &least[..] {
                    least.copy_from_slice(words);
                }
            });
            let (needless, mut needed) = (&sweep.needless[record[stride - 1] as usize], 0);
            for at in 0..self.enabled.len() {
                let id = self.enabled[at];
                self.enabled[needed] = id;
                needed += (!needless.get(id.index() / 64).unwrap_or(&0) >> (id.index() % 64) & 1) as usize;
            }
            self.most_successors = self.most_successors.max(needed);
            for &id in &self.enabled[..needed] {
                if !sweep.packing.fits(id, words) {
                    self.outgrown = true;
                    continue;
                }
                let change = sweep.keys.change(id.index(), key_words);
                self.keys.extend(key.iter().zip(change).map(|(word, change)| word.wrapping_add(*change)));
                let hash = hash(&self.keys[self.keys.len() - key_words..]);
                self.batches[sweep.table.shard_of(hash)].push((hash, self.waiting.len() as u32));
                self.waiting.push((parent as u32, id, false));
            }
            if self.keys.len() >= MOST_WAITING || (parent + 1) * stride == block.len() {
                self.look_up(key_words, table_bytes);
                self.keep_new(key_words, block);
            }
        }
    }

    #[inline(always)]
    fn look_up(&mut self, key_words: usize, table_bytes: usize) {
        let table = &self.sweep.table;
        // The first pass goes by a shard that another thread has locked.
        for waits in [false, true] {
            for (batch, shard) in self.batches.iter_mut().zip(&table.shards).filter(|(it, _)| !it.is_empty())
            {
                let Some(mut shard) = (if waits { Some(lock(shard)) } else { shard.try_lock().ok() }) else {
                    continue;
                };
                let shard: &mut Shard = &mut shard;
                if table.reserve(shard, batch.len(), key_words, table_bytes) {
                    shard.touch(batch, key_words);
                    for &(hash, at) in batch.iter() {
                        self.waiting[at as usize].2 =
                            shard.insert(hash, &self.keys[at as usize * key_words..][..key_words]);
                    }
                } else {
                    self.out_of_memory = true;
                }
                batch.clear();
            }
        }
    }

    #[inline(always)]
    fn keep_new(&mut self, key_words: usize, block: &[u64]) {
        let stride = self.sweep.stride();
        let full = self.sweep.block() * stride;
        let mut open = self.found.pop().unwrap_or_default();
        for (&(parent, id, _), key) in
            self.waiting.iter().zip(self.keys.chunks_exact(key_words)).filter(|(it, _)| it.2)
        {
            if open.len() == full {
                self.found.push(std::mem::replace(&mut open, Vec::with_capacity(full)));
            }
            let start = open.len();
            open.extend_from_slice(&block[parent as usize * stride..][..stride]);
            let record = &mut open[start..];
            record[..key_words].copy_from_slice(key);
            record[stride - 1] = id.0.into();
            self.sweep.packing.apply(id, &mut record[key_words..]);
        }
        self.found.extend((!open.is_empty()).then_some(open));
        self.waiting.clear();
        self.keys.clear();
    }
}
