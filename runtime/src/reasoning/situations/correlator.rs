//! Puts events in the order of their times, and runs them through the rules and the situations.
//!
//! What comes out depends on the events' times alone, not on the order in which simultaneous or late
//! ones were told: rules see situations as they were just before a moment, and a window closes only
//! once its last moment has passed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use netwright_model::design::Pattern;
use serde::{Deserialize, Serialize};

use super::event::{Event, Key};
use super::log::{Log, Mark};
use super::matcher::Matcher;
use super::rulebook::Rulebook;
use crate::engine::Millis;

#[derive(Clone)]
pub struct Correlator {
    book: Arc<Rulebook>,
    /// All that happened before this moment has been correlated.
    settled: Millis,
    /// Told events that wait for later ones, which may have happened earlier.
    held: BTreeMap<Millis, Vec<Event>>,
    log: Log,
    matchers: Vec<Matcher>,
    situations: Vec<Holding>,
    /// No window or situation ends before this.
    due: Option<Millis>,
    /// Events of the present moment that have not been run through yet.
    queue: Vec<Arc<Event>>,
    pub news: Vec<News>,
}

/// Where one situation holds.
#[derive(Clone, Default)]
struct Holding {
    spells: HashMap<Key, Spell>,
    /// When each would lapse or has ended, in that order. One that was started again since is passed over.
    lapses: VecDeque<(Millis, Key)>,
    ended: Vec<Key>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spell<K = usize> {
    pub beginning: Arc<Event<K>>,
    renewed: Millis,
    /// It is kept to the end of this moment, in which it may be started again.
    ended: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// A told or synthetic event, or a situation's beginning.
    Happened(Arc<Event>),
    /// A situation holds again, at the moment at which it ended.
    Resumed(Arc<Event>),
    /// With the situation's beginning, and the kind of event that ended it unless it lapsed.
    Ended {
        beginning: Arc<Event>,
        at: Millis,
        by: Option<usize>,
    },
    TooLate(Event),
}

/// With kinds by name, so that it outlasts a change of rules.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    settled: Millis,
    held: Vec<Event<String>>,
    log: Vec<Event<String>>,
    spells: Vec<Spell<String>>,
}

impl Holding {
    fn held_before(&self, key: &Key, at: Millis) -> bool {
        self.spells
            .get(key)
            .is_some_and(|it| it.beginning.at < at && it.ended.is_none_or(|ended| ended >= at))
    }
}

impl Correlator {
    pub fn new(book: Arc<Rulebook>, memory: &Memory) -> Self {
        let mut new = Self {
            settled: memory.settled,
            held: BTreeMap::new(),
            log: Log::default(),
            matchers: vec![Matcher::default(); book.drawn.rules.len()],
            situations: vec![Holding::default(); book.drawn.situations.len()],
            due: None,
            queue: Vec::new(),
            news: Vec::new(),
            book: Arc::clone(&book),
        };
        let kind = |name: &String| book.drawn.names.iter().position(|other| other == name);
        for event in memory.log.iter().filter_map(|event| event.with_kinds(&kind)).map(Arc::new) {
            if let Some(mark) = new.log.add(&event) {
                new.run_rules(&book, &event, mark, false);
            }
        }
        for (rule, matcher) in book.drawn.rules.iter().zip(&mut new.matchers) {
            while matcher.deadline(rule).is_some_and(|deadline| deadline < memory.settled) {
                matcher.close(rule, &new.log);
            }
        }
        for event in memory.held.iter().filter_map(|event| event.with_kinds(&kind)) {
            new.held.entry(event.at).or_default().push(event);
        }
        for &Spell { ref beginning, renewed, ended } in &memory.spells {
            let Some(beginning) = beginning.with_kinds(&kind).map(Arc::new) else { continue };
            let Some(at) = book.drawn.situations.iter().position(|it| it.begins == beginning.kind) else {
                continue;
            };
            let (holding, key) = (&mut new.situations[at], beginning.key.clone());
            holding
                .lapses
                .extend(book.drawn.situations[at].lasts.map(|it| (renewed.saturating_add(it), key.clone())));
            holding.ended.extend(ended.map(|_| key.clone()));
            holding.spells.insert(key, Spell { beginning, renewed, ended });
        }
        new.due = new.first_due();
        new
    }

    pub fn memory(&self) -> Memory {
        let name = |kind: &usize| self.book.drawn.names.get(*kind).cloned();
        let spell = |&Spell { ref beginning, renewed, ended }: &Spell| {
            Some(Spell { beginning: Arc::new(beginning.with_kinds(&name)?), renewed, ended })
        };
        let mut spells: Vec<_> =
            self.situations.iter().flat_map(|it| it.spells.values()).filter_map(spell).collect();
        spells.sort_by_key(|it| (it.renewed, it.beginning.kind.clone(), Arc::clone(&it.beginning.key.text)));
        Memory {
            settled: self.settled,
            held: self.held.values().flatten().filter_map(|event| event.with_kinds(&name)).collect(),
            log: self.log.events().filter_map(|event| event.with_kinds(&name)).collect(),
            spells,
        }
    }

    /// The beginning of each spell of a situation that holds, in no order.
    pub fn holding(&self, situation: usize) -> impl Iterator<Item = &Arc<Event>> {
        self.situations[situation].spells.values().filter(|it| it.ended.is_none()).map(|it| &it.beginning)
    }

    /// How many events, keys and open windows it holds.
    pub fn size(&self) -> usize {
        let situations = self.situations.iter().map(|it| it.spells.len() + it.lapses.len());
        let held = self.held.values().map(Vec::len);
        self.log.events().len()
            + self.matchers.iter().map(Matcher::size).chain(situations).chain(held).sum::<usize>()
    }

    /// When [`Self::advance`] next has anything to do.
    pub fn deadline(&self) -> Option<Millis> {
        let closing = self.due.map(|due| due.saturating_add(1));
        Some(
            closing
                .into_iter()
                .chain(self.held.keys().next().copied())
                .min()?
                .saturating_add(self.book.drawn.lateness),
        )
    }

    /// `event.at` is at most `now`.
    pub fn tell(&mut self, event: Event, now: Millis) {
        self.advance(now);
        if event.at < self.settled || event.kind >= self.book.listeners.len() {
            self.news.push(News::TooLate(event));
        } else if event.at.saturating_add(self.book.drawn.lateness) <= now {
            self.happen(event);
        } else {
            self.held.entry(event.at).or_default().push(event);
        }
    }

    pub fn advance(&mut self, now: Millis) {
        let Some(settled) = now.checked_sub(self.book.drawn.lateness).filter(|it| *it >= self.settled) else {
            return;
        };
        while let Some(entry) = self.held.first_entry().filter(|entry| *entry.key() <= settled) {
            let (at, events) = entry.remove_entry();
            self.close_before(at);
            events.into_iter().for_each(|event| self.happen(event));
        }
        self.close_before(settled);
    }

    fn first_due(&self) -> Option<Millis> {
        let windows = self
            .book
            .absences
            .iter()
            .filter_map(|&at| self.matchers[at].deadline(&self.book.drawn.rules[at]));
        windows.chain(self.situations.iter().filter_map(|it| Some(it.lapses.front()?.0))).min()
    }

    fn close_before(&mut self, moment: Millis) {
        if moment <= self.settled {
            return;
        }
        let book = Arc::clone(&self.book);
        while let Some(at) = self.due.filter(|&due| due < moment) {
            for (position, rule) in book.absences.iter().map(|&at| (at, &book.drawn.rules[at])) {
                while self.matchers[position].deadline(rule) == Some(at) {
                    let made = self.matchers[position].close(rule, &self.log);
                    if let Some(made) = made.filter(|it| fits(&self.situations, &rule.context, &it.key, at)) {
                        self.happen(made);
                    }
                }
            }
            for (drawn, holding) in book.drawn.situations.iter().zip(&mut self.situations) {
                while let Some((_, key)) = holding.lapses.pop_front_if(|(lapse, _)| *lapse == at) {
                    let lapses = |it: &&mut Spell| {
                        drawn.lasts.map(|lasts| it.renewed.saturating_add(lasts)) == Some(at)
                    };
                    if let Some(spell) =
                        holding.spells.get_mut(&key).filter(lapses).filter(|it| it.ended.is_none())
                    {
                        spell.ended = Some(at);
                        holding.ended.push(key);
                        self.news.push(News::Ended { beginning: Arc::clone(&spell.beginning), at, by: None });
                    }
                }
            }
            self.due = self.first_due();
        }
        self.settled = moment;
        for Holding { spells, ended, .. } in &mut self.situations {
            while let Some(key) = ended.pop() {
                if spells.get(&key).is_some_and(|spell| spell.ended.is_some()) {
                    spells.remove(&key);
                }
            }
        }
        self.log.forget_before(moment.saturating_sub(book.longest_window));
    }

    fn happen(&mut self, event: Event) {
        let book = Arc::clone(&self.book);
        self.queue.push(Arc::new(event));
        while let Some(event) = self.queue.pop() {
            if let Some(mark) = self.log.add(&event) {
                self.news.push(News::Happened(Arc::clone(&event)));
                self.run_rules(&book, &event, mark, true);
                for &(situation, is_start) in &book.listeners[event.kind].situations {
                    if is_start { self.start(situation, &event) } else { self.end(situation, &event) }
                }
            }
        }
    }

    fn run_rules(&mut self, book: &Rulebook, event: &Event, mark: Mark, fires: bool) {
        for &(position, step) in &book.listeners[event.kind].steps {
            let rule = &book.drawn.rules[position];
            for key in book.keys(&rule.steps[step], event) {
                let is_wanted = || fires && fits(&self.situations, &rule.context, key, event.at);
                self.queue.extend(
                    self.matchers[position]
                        .take((rule, step), key, (&self.log, mark), is_wanted)
                        .map(Arc::new),
                );
                if rule.pattern == Pattern::Absence {
                    self.due = self.due.into_iter().chain(self.matchers[position].deadline(rule)).min();
                }
            }
        }
    }

    fn start(&mut self, situation: usize, event: &Arc<Event>) {
        let (drawn, holding) = (&self.book.drawn.situations[situation], &mut self.situations[situation]);
        match holding
            .spells
            .get_mut(&event.key)
            .filter(|spell| spell.ended.is_none_or(|ended| ended == event.at))
        {
            Some(spell) => {
                spell.renewed = event.at;
                self.news.extend(spell.ended.take().map(|_| News::Resumed(Arc::clone(&spell.beginning))));
            }
            None => {
                let beginning =
                    Arc::new(Event::made(drawn.begins, event.at, event.key.clone(), [event].into_iter()));
                self.queue.push(Arc::clone(&beginning));
                holding.spells.insert(event.key.clone(), Spell { beginning, renewed: event.at, ended: None });
            }
        }
        if let Some(lapse) = drawn.lasts.map(|lasts| event.at.saturating_add(lasts)) {
            holding.lapses.push_back((lapse, event.key.clone()));
            self.due = Some(self.due.map_or(lapse, |due| due.min(lapse)));
        }
    }

    /// A start at the same moment wins.
    fn end(&mut self, situation: usize, event: &Event) {
        let holding = &mut self.situations[situation];
        if let Some(spell) =
            holding.spells.get_mut(&event.key).filter(|it| it.ended.is_none() && it.renewed < event.at)
        {
            spell.ended = Some(event.at);
            holding.ended.push(event.key.clone());
            self.news.push(News::Ended {
                beginning: Arc::clone(&spell.beginning),
                at: event.at,
                by: Some(event.kind),
            });
        }
    }
}

fn fits(situations: &[Holding], context: &[(usize, bool)], key: &Key, at: Millis) -> bool {
    context.iter().all(|&(situation, holds)| situations[situation].held_before(key, at) == holds)
}
