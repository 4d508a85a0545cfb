//! Telling that the node has stood still: frozen, swapped out, suspended or stuck on its disk.
//!
//! A port does not say when its bytes came. So it is looked at regularly, and what is read is taken
//! to be as old as the last look that found nothing.

use std::time::{Duration, Instant};

use super::journal::unix_millis;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Whoever showed a card longer ago than this may have gone.
const STALE_AFTER: Duration = Duration::from_secs(3);

/// On both clocks, since the steady one stops while the machine sleeps and the other can be set back.
#[derive(Clone, Copy)]
pub struct Moment {
    steady: Instant,
    unix_millis: u64,
}

impl Moment {
    pub fn now() -> Self {
        Self { steady: Instant::now(), unix_millis: unix_millis() }
    }

    pub fn next_look(self) -> Instant {
        self.steady + LOOK_EVERY
    }

    pub fn is_stale(self) -> bool {
        self.steady.elapsed() > STALE_AFTER || is_stale(self.unix_millis)
    }
}

pub fn is_stale(since_unix_millis: u64) -> bool {
    Duration::from_millis(unix_millis().saturating_sub(since_unix_millis)) > STALE_AFTER
}
