//! A set of keys, in shards that threads lock one at a time and that grow one at a time.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::pages::Pages;
use crate::race::lock;

pub struct Table {
    pub shards: Vec<Mutex<Shard>>,
    bytes: AtomicUsize,
}

/// Open addressing. A slot is empty if its first word is zero.
#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    slots: Pages<u64>,
    capacity: usize,
    len: usize,
}

#[inline(always)]
pub fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, word| {
        let product = u128::from((hash ^ word).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32))
            * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}

impl Table {
    /// Few shards are large enough for huge pages; many are seldom wanted by two threads at once.
    pub fn new(threads: usize) -> Self {
        Self {
            shards: (0..(4 * threads).next_power_of_two()).map(|_| Mutex::default()).collect(),
            bytes: AtomicUsize::new(0),
        }
    }

    #[inline(always)]
    pub fn shard_of(&self, hash: u64) -> usize {
        hash as usize & (self.shards.len() - 1)
    }

    /// The size that the table will have once it holds `more` keys.
    pub fn bytes_with(&self, more: usize, words: usize) -> usize {
        let slots = |shard| {
            let shard: &Shard = &lock(shard);
            shard.grown_capacity(more / self.shards.len()).unwrap_or(shard.capacity)
        };
        self.shards.iter().map(slots).sum::<usize>() * words * size_of::<u64>()
    }

    /// Makes room for `more` keys, unless the table would then pass `most_bytes`.
    #[inline(always)]
    pub fn reserve(&self, shard: &mut Shard, more: usize, words: usize, most_bytes: usize) -> bool {
        let Some(capacity) = shard.grown_capacity(more) else { return true };
        let growth = (capacity - shard.capacity) * words * size_of::<u64>();
        // The old slots and the new are both there for a moment.
        if self.bytes.fetch_add(growth, Relaxed) + capacity * words * size_of::<u64>() > most_bytes {
            self.bytes.fetch_sub(growth, Relaxed);
            return false;
        }
        let old =
            std::mem::replace(shard, Shard { slots: Pages::zeroed(capacity * words), capacity, len: 0 });
        for key in old.slots.chunks_exact(words).filter(|key| key[0] != 0) {
            shard.insert(hash(key), key);
        }
        true
    }
}

impl Shard {
    /// `None` if there is room already.
    #[inline(always)]
    fn grown_capacity(&self, more: usize) -> Option<usize> {
        ((self.len + more) * 4 >= self.capacity * 3).then(|| (self.len + more) * 9 / 4 + 8)
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.capacity as u128) >> 64) as usize
    }

    /// Reading a batch's slots ahead of their use lets the cache misses overlap.
    #[inline(always)]
    pub fn touch(&self, batch: &[(u64, u32)], words: usize) {
        let slots = &self.slots[..];
        std::hint::black_box(batch.iter().fold(0, |all, &(hash, _)| all ^ slots[self.home(hash) * words]));
    }

    /// Whether the key is new.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, key: &[u64]) -> bool {
        let (mut at, slots) = (self.home(hash), &mut self.slots[..]);
        loop {
            let slot = &mut slots[at * key.len()..][..key.len()];
            if slot[0] == 0 {
                slot.copy_from_slice(key);
                self.len += 1;
                return true;
            }
            if slot.iter().zip(key).all(|(one, other)| one == other) {
                return false;
            }
            at = if at + 1 == self.capacity { 0 } else { at + 1 };
        }
    }
}
