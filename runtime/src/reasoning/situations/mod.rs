//! Situations as a belief: the correlator's conclusions as fields, in words, and on a timeline.

mod correlator;
mod event;
mod log;
mod matcher;
mod rulebook;

use std::collections::VecDeque;
use std::sync::Arc;

pub use correlator::{Correlator, Memory, News};
pub use event::{Event, Key};
use netwright_model::program::reasoner::field;
use netwright_model::value::Value;
pub use rulebook::Rulebook;
use serde::{Deserialize, Serialize};

use super::{Record, listed, short};
use crate::engine::Millis;

const MOST_EVENTS_SHOWN: usize = 200;
const MOST_EPISODES_SHOWN: usize = 100;

#[derive(Clone)]
pub struct Recogniser {
    book: Arc<Rulebook>,
    correlator: Correlator,
    timeline: Timeline<usize>,
}

/// The latest events and situations, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline<K = String> {
    pub events: VecDeque<Arc<Event<K>>>,
    /// Each situation's beginning, whose causes are the events that made it, and when it ended.
    pub episodes: VecDeque<(Arc<Event<K>>, Option<Millis>)>,
}

impl<K> Default for Timeline<K> {
    fn default() -> Self {
        Self { events: VecDeque::new(), episodes: VecDeque::new() }
    }
}

impl<K> Timeline<K> {
    fn with_kinds<L>(&self, kind: &impl Fn(&K) -> Option<L>) -> Timeline<L> {
        let renamed = |event: &Arc<Event<K>>| event.with_kinds(kind).map(Arc::new);
        Timeline {
            events: self.events.iter().filter_map(renamed).collect(),
            episodes: self.episodes.iter().filter_map(|(event, end)| Some((renamed(event)?, *end))).collect(),
        }
    }
}

impl Recogniser {
    pub fn new(book: &Arc<Rulebook>, (memory, timeline): &(Memory, Timeline)) -> Self {
        let timeline = timeline.with_kinds(&|name| book.drawn.names.iter().position(|other| other == name));
        Self { book: Arc::clone(book), correlator: Correlator::new(Arc::clone(book), memory), timeline }
    }

    pub fn memory(&self) -> (Memory, Timeline) {
        (self.correlator.memory(), self.timeline())
    }

    pub fn timeline(&self) -> Timeline {
        self.timeline.with_kinds(&|kind| self.book.drawn.names.get(*kind).cloned())
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.correlator.deadline()
    }

    /// An event without a key is passed over, and one from the future counts as now.
    pub fn tell(&mut self, kind: usize, arguments: &[Value], now: Millis) {
        let [key, value, ago] = arguments else { return };
        let key = match key {
            Value::Missing => return,
            Value::Text(text) | Value::Symbol(text) => Key::from(Arc::clone(text)),
            other => Key::from(other.to_string().as_str()),
        };
        let at =
            now.saturating_sub(ago.as_number().map_or(0, |seconds| (seconds * 1000.0).round() as Millis));
        self.correlator.tell(Event::told(kind, at, key, value.as_number()), now);
    }

    /// Brings the belief up to date, and gives a reason for each change.
    pub fn conclude(&mut self, belief: &mut Value, now: Millis, is_review: bool) -> Vec<String> {
        self.correlator.advance(now);
        let mut news = std::mem::take(&mut self.correlator.news);
        let reasons: Vec<_> = news.drain(..).filter_map(|news| self.note(news, now)).collect();
        self.correlator.news = news;
        if is_review || !reasons.is_empty() || belief.rows().is_empty() {
            let (mut record, mut keys) = (Record::default(), Record::default());
            for (at, situation) in self.book.drawn.situations.iter().enumerate() {
                let mut holding: Vec<_> = self.correlator.holding(at).collect();
                holding.sort_by_key(|it| (it.at, &it.key.text));
                let name = &self.book.drawn.names[situation.begins];
                record.set(name, Value::Bool(!holding.is_empty()));
                keys.set(
                    name,
                    Value::List(holding.iter().map(|it| Value::Text(Arc::clone(&it.key.text))).collect()),
                );
            }
            record.set(field::KEYS, keys.into());
            let why = reasons.last().map(|why| Value::Text(why.as_str().into()));
            record.set(field::WHY, why.unwrap_or_else(|| Record::of(belief).get(field::WHY).clone()));
            *belief = record.into();
        }
        reasons
    }

    fn note(&mut self, news: News, now: Millis) -> Option<String> {
        let (drawn, Timeline { events, episodes }) = (&self.book.drawn, &mut self.timeline);
        let title = |event: &Event| {
            format!("{} at {}", drawn.names.get(event.kind).map_or("", |it| it), event.key.text)
        };
        let ago = |at: Millis| {
            if at < now { format!(" {} s ago", short((now - at) as f64 / 1000.0)) } else { String::new() }
        };
        let mut end = |beginning: &Event, at| {
            let is_it =
                |it: &Event| (it.kind, it.at, &it.key) == (beginning.kind, beginning.at, &beginning.key);
            episodes.iter_mut().rfind(|(it, _)| is_it(it)).into_iter().for_each(|(_, end)| *end = at);
        };
        match news {
            News::Happened(event) if event.kind + drawn.situations.len() < drawn.names.len() => {
                events.drain(..(events.len() + 1).saturating_sub(MOST_EVENTS_SHOWN));
                events.push_back(event);
                None
            }
            News::Happened(beginning) => {
                let causes = listed(beginning.causes.iter().map(|it| title(it) + &ago(it.at)), "");
                let why = format!("{} begins, from {causes}", title(&beginning));
                episodes.drain(..(episodes.len() + 1).saturating_sub(MOST_EPISODES_SHOWN));
                episodes.push_back((beginning, None));
                Some(why)
            }
            News::Resumed(beginning) => {
                end(&beginning, None);
                Some(format!("{} goes on, since it was started at that moment too", title(&beginning)))
            }
            News::Ended { beginning, at, by } => {
                end(&beginning, Some(at));
                let cause = by.map_or("its time is up", |kind| &drawn.names[kind]);
                Some(format!("{} ends: {cause}", title(&beginning)))
            }
            News::TooLate(event) => Some(format!("{}{} is too late to count", title(&event), ago(event.at))),
        }
    }
}
