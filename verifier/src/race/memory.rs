//! Shares the memory limit among the lanes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// A small net is settled even if the program alone fills the limit, since giving up would free nothing.
const LEAST_ROOM: usize = 2 << 20;
const MOST_MARGIN: usize = 16 << 20;

pub struct Memory {
    pub limit: usize,
    accounts: Vec<Account>,
    /// What the process held beyond the lanes' own counts, when it was last weighed.
    uncounted: AtomicUsize,
}

#[derive(Default)]
struct Account {
    share: u64,
    held: AtomicUsize,
    is_evicted: AtomicBool,
    has_ended: AtomicBool,
}

impl Memory {
    pub fn new(shares: impl IntoIterator<Item = u64>, limit_mb: u64) -> Self {
        Self {
            limit: usize::try_from(limit_mb).unwrap_or(usize::MAX).saturating_mul(1 << 20),
            accounts: shares.into_iter().map(|share| Account { share, ..Account::default() }).collect(),
            uncounted: AtomicUsize::new(0),
        }
    }

    pub fn held(&self, lane: usize) -> usize {
        self.accounts[lane].held.load(Relaxed)
    }

    fn counted(&self) -> usize {
        (0..self.accounts.len()).map(|lane| self.held(lane)).fold(0, usize::saturating_add)
    }

    pub fn total(&self) -> usize {
        self.counted().saturating_add(self.uncounted.load(Relaxed))
    }

    /// Takes in the net itself, small tables, and what the allocator keeps after it was freed.
    pub fn weigh_process(&self) {
        if let Some(process) = memory_stats::memory_stats() {
            // The lanes go on growing until the next weighing.
            let margin = (self.limit / 25).min(MOST_MARGIN);
            let uncounted = process.physical_mem.saturating_sub(self.counted()) + margin;
            let least_room = if self.accounts.len() == 1 { LEAST_ROOM } else { 0 };
            self.uncounted.store(uncounted.min(self.limit.saturating_sub(least_room)), Relaxed);
        }
    }

    /// If the limit is passed, names the lane that must give up: the largest for its share of the work.
    pub fn hold(&self, lane: usize, bytes: usize) -> Option<usize> {
        self.accounts[lane].held.store(bytes, Relaxed);
        if self.total() <= self.limit {
            return None;
        }
        let running = self.accounts.iter().enumerate().filter(|(_, it)| !it.has_ended.load(Relaxed));
        let (largest, account) = running.max_by_key(|&(lane, it)| {
            (it.is_evicted.load(Relaxed), self.held(lane) > self.limit, self.held(lane) as u64 / it.share)
        })?;
        account.is_evicted.store(true, Relaxed);
        Some(largest)
    }

    pub fn is_evicted(&self, lane: usize) -> bool {
        self.accounts[lane].is_evicted.load(Relaxed)
    }

    pub fn release(&self, lane: usize) {
        self.accounts[lane].held.store(0, Relaxed);
        self.accounts[lane].has_ended.store(true, Relaxed);
    }
}
