//! Every event that some window still covers, so that new rules, or a new process, can start from them.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::Arc;

use foldhash::HashSet;

use super::event::{Event, Key};
use crate::engine::Millis;

/// Stands for an event of the log. Matching needs only its time, so an old event is never fetched for that.
#[derive(Clone, Copy)]
pub struct Mark {
    pub at: Millis,
    number: NonZeroU64,
}

#[derive(Clone, Default)]
pub struct Log {
    events: VecDeque<Arc<Event>>,
    forgotten: u64,
    /// The events of the last moment.
    seen: HashSet<(usize, Key, Option<u64>)>,
}

impl Log {
    /// `None` if the event repeats one.
    pub fn add(&mut self, event: &Arc<Event>) -> Option<Mark> {
        if self.events.back().is_none_or(|last| last.at != event.at) {
            let usual = self.seen.len();
            self.seen.clear();
            self.seen.shrink_to(4 * usual + 64);
        }
        self.seen.insert((event.kind, event.key.clone(), event.value.map(f64::to_bits))).then(|| {
            let number = NonZeroU64::MIN.saturating_add(self.forgotten + self.events.len() as u64);
            self.events.push_back(Arc::clone(event));
            Mark { at: event.at, number }
        })
    }

    pub fn event(&self, mark: Mark) -> Option<&Arc<Event>> {
        self.events.get((mark.number.get() - 1).checked_sub(self.forgotten)? as usize)
    }

    pub fn events(&self) -> impl ExactSizeIterator<Item = &Arc<Event>> {
        self.events.iter()
    }

    pub fn forget_before(&mut self, moment: Millis) {
        while self.events.pop_front_if(|event| event.at < moment).is_some() {
            self.forgotten += 1;
        }
    }
}
