//! One rule's partial matches, key by key. It is given events in the order of their times.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;
use netwright_model::design::Pattern;
use netwright_model::program::knowledge::Rule;
use smallvec::{SmallVec, smallvec};

use super::event::{Event, Key};
use super::log::{Log, Mark};
use crate::engine::Millis;

#[derive(Clone, Default)]
pub struct Matcher {
    cells: HashMap<Key, Cell>,
    /// When to drop the cells that the window has passed.
    next_sweep: Millis,
    /// For an absence: the events whose window is open, oldest first.
    waiting: VecDeque<(Millis, Key, Mark)>,
}

#[derive(Clone)]
struct Cell {
    touched: Millis,
    held: Held,
}

#[derive(Clone)]
enum Held {
    /// For each of a sequence's steps but the last: the match up to it that began latest, among those
    /// that ended before the cell was last touched, and then among those that ended at that time.
    Prefixes(Marks),
    /// The latest event for each step of a conjunction.
    Latest(Marks),
    /// The last so many events.
    Recent(VecDeque<Mark>),
    /// An absence needs only the time of the last awaited event.
    Nothing,
}

/// Room for a sequence of three steps within the cell.
type Marks = SmallVec<[Option<Mark>; 6]>;

/// Where the earlier and the fresh match up to a step lie among a cell's prefixes.
fn prefixes_to(step: usize) -> [Range<usize>; 2] {
    let (start, length) = (step * (step + 1), step + 1);
    [start..start + length, start + length..start + 2 * length]
}

impl Matcher {
    /// Gives the synthetic event, if this one completes a match and `is_wanted` says so.
    pub fn take(
        &mut self,
        (rule, step): (&Rule, usize),
        key: &Key,
        (log, event): (&Log, Mark),
        is_wanted: impl FnOnce() -> bool,
    ) -> Option<Event> {
        let at = log.time(event)?;
        let (earliest, steps) = (at.saturating_sub(rule.within), rule.steps.len());
        self.sweep(rule, at);
        if (rule.pattern, step) == (Pattern::Absence, 0) {
            self.waiting.push_back((at, key.clone(), event));
            return None;
        }
        let cell = match self.cells.get_mut(key) {
            Some(cell) => cell,
            None if rule.pattern == Pattern::Sequence && step > 0 => return None,
            None => self.cells.entry(key.clone()).or_insert(Cell { touched: at, held: Held::new(rule) }),
        };
        let is_later = std::mem::replace(&mut cell.touched, at) < at;
        let made = |parts: &mut dyn Iterator<Item = &Mark>| {
            Event::made(rule.makes, at, key.clone(), parts.filter_map(|&part| log.event(part)))
        };
        let is_recent = |part: &Option<Mark>| part.and_then(|it| log.time(it)) >= Some(earliest);
        match &mut cell.held {
            Held::Prefixes(prefixes) => {
                for [earlier, fresh] in (0..steps - 1).filter(|_| is_later).map(prefixes_to) {
                    if prefixes[fresh.start].is_some() {
                        prefixes.copy_within(fresh.clone(), earlier.start);
                        prefixes[fresh.start] = None;
                    }
                }
                let [before, _] = step.checked_sub(1).map(prefixes_to).unwrap_or_default();
                if !prefixes[before.clone()].first().is_none_or(is_recent) {
                    return None;
                }
                if step + 1 < steps {
                    let [_, fresh] = prefixes_to(step);
                    prefixes.copy_within(before, fresh.start);
                    prefixes[fresh.end - 1] = Some(event);
                    return None;
                }
                is_wanted().then(|| made(&mut prefixes[before].iter().flatten().chain([&event]).rev()))
            }
            Held::Latest(latest) => {
                latest[step] = Some(event);
                (latest.iter().all(is_recent) && is_wanted())
                    .then(|| made(&mut latest.iter().rev().flatten()))
            }
            Held::Recent(recent) => {
                let Pattern::Count(count) = rule.pattern else { return None };
                recent.push_back(event);
                while recent.len() > count as usize || !is_recent(&recent.front().copied()) {
                    recent.pop_front();
                }
                (recent.len() == count as usize && is_wanted()).then(|| made(&mut recent.iter().rev()))
            }
            Held::Nothing => None,
        }
    }

    pub fn sweep(&mut self, rule: &Rule, now: Millis) {
        if now > self.next_sweep {
            self.cells.retain(|_, cell| cell.touched.saturating_add(rule.within) >= now);
            // A burst must not leave a large table to be swept for ever.
            self.cells.shrink_to(4 * self.cells.len() + 64);
            self.next_sweep = now.saturating_add(rule.within);
        }
    }

    /// When the oldest open window of an absence ends.
    pub fn deadline(&self, rule: &Rule) -> Option<Millis> {
        self.waiting.front().map(|(began, ..)| began.saturating_add(rule.within))
    }

    /// Closes that window, and gives the synthetic event unless the awaited one came.
    pub fn close(&mut self, rule: &Rule, log: &Log) -> Option<Event> {
        let (at, (began, key, event)) = (self.deadline(rule)?, self.waiting.pop_front()?);
        let came = self.cells.get(&key).is_some_and(|cell| cell.touched > began);
        (!came).then(|| Event::made(rule.makes, at, key, log.event(event).into_iter()))
    }

    /// How many keys and open windows it holds.
    pub fn size(&self) -> usize {
        self.cells.len() + self.waiting.len()
    }
}

impl Held {
    fn new(rule: &Rule) -> Self {
        match rule.pattern {
            Pattern::Sequence => Self::Prefixes(smallvec![None; prefixes_to(rule.steps.len() - 1)[0].start]),
            Pattern::All => Self::Latest(smallvec![None; rule.steps.len()]),
            Pattern::Count(_) => Self::Recent(VecDeque::new()),
            Pattern::Absence => Self::Nothing,
        }
    }
}
