//! Tells systemd, if it started the node, that the node is up and that its thread still turns.

use std::time::{Duration, Instant};

use sd_notify::NotifyState;

pub struct Watchdog {
    period: Duration,
    pub due: Instant,
}

impl Watchdog {
    /// `None` if nothing watches the node.
    pub fn announce() -> Option<Self> {
        let _ = sd_notify::notify(&[NotifyState::Ready]);
        sd_notify::watchdog_enabled().map(|limit| Self { period: limit / 3, due: Instant::now() })
    }

    pub fn feed(&mut self, now: Instant) {
        if self.due <= now {
            // If this fails, the node is restarted, which is all that could be done about it.
            let _ = sd_notify::notify(&[NotifyState::Watchdog]);
            self.due = now + self.period;
        }
    }
}
