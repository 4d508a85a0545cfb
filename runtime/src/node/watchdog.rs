//! Tells systemd, if it started the node, that the node is up and that its thread still turns.

use std::time::{Duration, Instant};

use crate::os;

pub struct Watchdog {
    period: Duration,
    pub due: Instant,
}

impl Watchdog {
    /// `None` if nothing watches the node.
    pub fn announce() -> Option<Self> {
        os::announce_ready();
        os::watchdog_limit().map(|limit| Self { period: limit / 3, due: Instant::now() })
    }

    pub fn feed(&mut self, now: Instant) {
        if self.due <= now {
            os::feed_watchdog();
            self.due = now + self.period;
        }
    }
}
