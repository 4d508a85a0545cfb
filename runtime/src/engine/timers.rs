//! The running timers, by deadline, and among equals by when they were started.

use std::collections::BTreeSet;

use netwright_model::program::TimerId;

use super::Millis;

/// One start of a timer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Armed {
    pub deadline: Millis,
    turn: u64,
    pub timer: TimerId,
}

#[derive(Clone)]
pub struct Timers {
    by_timer: Vec<Option<Armed>>,
    by_deadline: BTreeSet<Armed>,
    started: u64,
}

impl Timers {
    pub fn new(count: usize) -> Self {
        Self { by_timer: vec![None; count], by_deadline: BTreeSet::new(), started: 0 }
    }

    pub fn start(&mut self, timer: TimerId, deadline: Millis) {
        self.cancel(timer);
        self.started += 1;
        let armed = Armed { deadline, turn: self.started, timer };
        self.by_timer[timer.index()] = Some(armed);
        self.by_deadline.insert(armed);
    }

    pub fn cancel(&mut self, timer: TimerId) {
        if let Some(armed) = self.by_timer[timer.index()].take() {
            self.by_deadline.remove(&armed);
        }
    }

    pub fn due(&self, now: Millis) -> Vec<Armed> {
        self.by_deadline.iter().take_while(|armed| armed.deadline <= now).copied().collect()
    }

    /// False if the timer has been cancelled or restarted since.
    pub fn expire(&mut self, armed: Armed) -> bool {
        let is_current = self.by_timer[armed.timer.index()] == Some(armed);
        if is_current {
            self.cancel(armed.timer);
        }
        is_current
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.by_deadline.first().map(|armed| armed.deadline)
    }

    pub fn deadline(&self, timer: TimerId) -> Option<Millis> {
        self.by_timer.get(timer.index())?.map(|armed| armed.deadline)
    }

    pub fn deadlines(&self) -> Vec<Option<Millis>> {
        self.by_timer.iter().map(|armed| armed.map(|armed| armed.deadline)).collect()
    }
}
