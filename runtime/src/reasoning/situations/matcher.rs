//! One rule's partial matches, key by key. It is given events in the order of their times.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use netwright_model::design::Pattern;
use netwright_model::program::knowledge::Rule;

use super::event::{Event, Key};
use crate::engine::Millis;

#[derive(Clone, Default)]
pub struct Matcher {
    cells: HashMap<Key, Cell>,
    /// When to drop the cells that the window has passed.
    next_sweep: Millis,
    /// For an absence: the events whose window is open, oldest first.
    waiting: VecDeque<(Key, Arc<Event>)>,
}

#[derive(Clone)]
struct Cell {
    touched: Millis,
    held: Held,
}

#[derive(Clone)]
enum Held {
    /// For each of a sequence's steps but the last: the match up to it that began latest, among those
    /// that ended before the cell was last touched, and among those that ended then.
    Prefixes(Box<[[Option<Arc<Link>>; 2]]>),
    /// The latest event for each step of a conjunction.
    Latest(Box<[Option<Arc<Event>>]>),
    /// The last so many events.
    Recent(VecDeque<Arc<Event>>),
    /// An absence needs only the time of the last awaited event.
    Nothing,
}

struct Link {
    began: Millis,
    event: Arc<Event>,
    before: Option<Arc<Link>>,
}

impl Matcher {
    /// Gives the synthetic event, if this one completes a match and `is_wanted` says so.
    pub fn take(
        &mut self,
        rule: &Rule,
        step: usize,
        key: &Key,
        event: &Arc<Event>,
        is_wanted: impl FnOnce() -> bool,
    ) -> Option<Event> {
        let (at, earliest, steps) = (event.at, event.at.saturating_sub(rule.within), rule.steps.len());
        self.sweep(rule, at);
        if (rule.pattern, step) == (Pattern::Absence, 0) {
            self.waiting.push_back((key.clone(), Arc::clone(event)));
            return None;
        }
        let cell = match self.cells.get_mut(key) {
            Some(cell) => cell,
            None if rule.pattern == Pattern::Sequence && step > 0 => return None,
            None => self.cells.entry(key.clone()).or_insert(Cell { touched: at, held: Held::new(rule) }),
        };
        let is_later = std::mem::replace(&mut cell.touched, at) < at;
        let made =
            |parts: &mut dyn Iterator<Item = &Arc<Event>>| Event::made(rule.makes, at, key.clone(), parts);
        match &mut cell.held {
            Held::Prefixes(prefixes) => {
                for [earlier, fresh] in prefixes.iter_mut().filter(|[_, fresh]| is_later && fresh.is_some()) {
                    *earlier = fresh.take();
                }
                let before = match step.checked_sub(1) {
                    Some(last) => Some(prefixes[last][0].as_ref().filter(|link| link.began >= earliest)?),
                    None => None,
                };
                if step + 1 < steps {
                    let began = before.map_or(at, |link| link.began);
                    prefixes[step][1] =
                        Some(Arc::new(Link { began, event: Arc::clone(event), before: before.cloned() }));
                    return None;
                }
                let earlier =
                    std::iter::successors(before, |link| link.before.as_ref()).map(|link| &link.event);
                is_wanted().then(|| made(&mut [event].into_iter().chain(earlier)))
            }
            Held::Latest(latest) => {
                latest[step] = Some(Arc::clone(event));
                let is_whole = latest.iter().all(|it| it.as_ref().is_some_and(|it| it.at >= earliest));
                (is_whole && is_wanted()).then(|| made(&mut latest.iter().rev().flatten()))
            }
            Held::Recent(recent) => {
                let Pattern::Count(count) = rule.pattern else { return None };
                recent.push_back(Arc::clone(event));
                while recent.len() > count as usize || recent.front().is_some_and(|it| it.at < earliest) {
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
        self.waiting.front().map(|(_, event)| event.at.saturating_add(rule.within))
    }

    /// Closes that window, and gives the synthetic event unless the awaited one came.
    pub fn close(&mut self, rule: &Rule) -> Option<Event> {
        let (at, (key, event)) = (self.deadline(rule)?, self.waiting.pop_front()?);
        let came = self.cells.get(&key).is_some_and(|cell| cell.touched > event.at);
        (!came).then(|| Event::made(rule.makes, at, key, [&event].into_iter()))
    }

    /// How many keys and open windows it holds.
    pub fn size(&self) -> usize {
        self.cells.len() + self.waiting.len()
    }
}

impl Held {
    fn new(rule: &Rule) -> Self {
        match rule.pattern {
            Pattern::Sequence => Self::Prefixes(vec![[None, None]; rule.steps.len() - 1].into()),
            Pattern::All => Self::Latest(vec![None; rule.steps.len()].into()),
            Pattern::Count(_) => Self::Recent(VecDeque::new()),
            Pattern::Absence => Self::Nothing,
        }
    }
}
