//! Every event that some window still covers, so that new rules, or a new process, can start from them.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::Arc;

use foldhash::HashSet;

use super::event::{Event, Key};
use crate::engine::Millis;

/// An event's number. Partial matches hold these, which are small and free to copy.
#[derive(Clone, Copy)]
pub struct Mark(NonZeroU64);

#[derive(Clone, Default)]
pub struct Log {
    events: VecDeque<Arc<Event>>,
    /// Apart from the events, since matching needs nothing else of an old one.
    times: VecDeque<Millis>,
    forgotten: u64,
    /// The events of the last moment.
    seen: HashSet<(usize, Key, Option<u64>)>,
}

impl Log {
    /// `None` if the event repeats one.
    pub fn add(&mut self, event: &Arc<Event>) -> Option<Mark> {
        if self.times.back() != Some(&event.at) {
            let usual = self.seen.len();
            self.seen.clear();
            self.seen.shrink_to(4 * usual + 64);
        }
        self.seen.insert((event.kind, event.key.clone(), event.value.map(f64::to_bits))).then(|| {
            let number = NonZeroU64::MIN.saturating_add(self.forgotten + self.events.len() as u64);
            self.events.push_back(Arc::clone(event));
            self.times.push_back(event.at);
            Mark(number)
        })
    }

    fn position(&self, mark: Mark) -> Option<usize> {
        Some((mark.0.get() - 1).checked_sub(self.forgotten)? as usize)
    }

    pub fn time(&self, mark: Mark) -> Option<Millis> {
        self.times.get(self.position(mark)?).copied()
    }

    pub fn event(&self, mark: Mark) -> Option<&Arc<Event>> {
        self.events.get(self.position(mark)?)
    }

    pub fn events(&self) -> impl ExactSizeIterator<Item = &Arc<Event>> {
        self.events.iter()
    }

    pub fn forget_before(&mut self, moment: Millis) {
        while self.times.pop_front_if(|at| *at < moment).is_some() {
            self.events.pop_front();
            self.forgotten += 1;
        }
    }
}
