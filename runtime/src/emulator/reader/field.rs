//! The tags within a reader's reach.

use std::{
    collections::{BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use netwright_model::tag::TagId;

/// A tap lasts for a number of reads, so that a busy host misses none. If nobody reads, it ends after this.
const LONGEST_TAP: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Field {
    pub held: BTreeSet<TagId>,
    pub flickers: bool,
    taps: VecDeque<Tap>,
    reads: u64,
}

struct Tap {
    tag: TagId,
    reads_left: u8,
    until: Instant,
}

impl Field {
    pub fn tap(&mut self, tag: TagId, reads: u8, now: Instant) {
        let until = self.taps.back().map_or(now, |last| now.max(last.until)) + LONGEST_TAP;
        self.taps.push_back(Tap { tag, reads_left: reads, until });
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty() && self.taps.is_empty()
    }

    /// The tags that answer now, the nearest first.
    pub fn read(&mut self, now: Instant) -> Vec<TagId> {
        self.taps.retain(|tap| tap.until > now);
        let tapped = self.taps.front_mut().map(|tap| {
            tap.reads_left -= 1;
            tap.tag.clone()
        });
        self.taps.pop_front_if(|tap| tap.reads_left == 0);
        self.reads += 1;
        let is_heard = !self.flickers || self.reads.is_multiple_of(3);
        tapped.into_iter().chain(self.held.iter().filter(|_| is_heard).cloned()).collect()
    }
}
