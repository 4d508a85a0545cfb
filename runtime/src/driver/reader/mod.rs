//! What all tag readers share: a protocol yields reads, and each showing of a tag becomes one
//! `Arrived` and one `Left`.

mod frames;
mod probe;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

pub use frames::{Decoder, Framed, Scan};
use netwright_model::{site, tag::TagId};
pub use probe::FoundReader;
pub(crate) use probe::{Prober, Search};

use super::{Driver, Event, Failure, Order, Signal, em4100::Em4100, expire, pn532::Pn532, r200::R200};

/// More tags than this in one field are not followed until some have left.
const MOST_HELD: usize = 1024;
/// A reader that leaves so many questions in a row unanswered is given up.
const MOST_SILENCES: u8 = 3;

pub(super) trait Protocol: Send {
    /// A tag has left when so many rounds in a row have not read it.
    fn misses(&self) -> u8;
    fn start(&mut self, link: &mut Link, now: Instant);
    fn receive(&mut self, bytes: &[u8], link: &mut Link, now: Instant);
    /// The time given to [`Link::wait`] has passed.
    fn time_out(&mut self, link: &mut Link, now: Instant);
}

/// A protocol's hold on the port, the time and the tags.
///
/// Absence is counted in rounds and not in time. So a lost port, a silent reader or a stalled host
/// leaves presence unknown, and a tag that lay there all along does not arrive again.
#[derive(Default)]
pub(super) struct Link {
    signals: VecDeque<Signal>,
    events: VecDeque<Event>,
    deadline: Option<Instant>,
    /// How many rounds have ended since each was read.
    held: BTreeMap<TagId, u8>,
    misses: u8,
    silences: u8,
    is_up: bool,
}

impl Link {
    pub fn send(&mut self, bytes: Vec<u8>) {
        self.signals.push_back(Signal::Bytes(bytes));
    }

    pub fn wait(&mut self, now: Instant, time: Duration) {
        self.deadline = Some(now + time);
    }

    /// The reader is doing its work.
    pub fn works(&mut self) {
        self.silences = 0;
        if !std::mem::replace(&mut self.is_up, true) {
            self.events.push_back(Event::Up);
        }
    }

    /// Says whether the reader is worth another try. If not, it has been given up for this reason.
    pub fn forgives_silence(&mut self, reason: &str) -> bool {
        self.silences = self.silences.saturating_add(1);
        if self.silences >= MOST_SILENCES {
            self.give_up(reason.to_owned());
        }
        self.silences < MOST_SILENCES
    }

    pub fn give_up(&mut self, reason: String) {
        self.deadline = None;
        self.events.push_back(Event::Down(reason));
    }

    pub fn warn(&mut self, text: &str) {
        self.events.push_back(Event::Warning(text.to_owned()));
    }

    pub fn holds(&self, tag: &TagId) -> bool {
        self.held.contains_key(tag)
    }

    pub fn holds_any(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn read(&mut self, tag: TagId) {
        if (self.held.len() < MOST_HELD || self.holds(&tag)) && self.held.insert(tag.clone(), 0).is_none() {
            self.events.push_back(Event::Arrived(tag));
        }
    }

    pub fn end_round(&mut self) {
        let misses = self.misses;
        self.let_go(|rounds| {
            *rounds += 1;
            *rounds > misses
        });
    }

    pub fn all_have_left(&mut self) {
        self.let_go(|_| true);
    }

    fn let_go(&mut self, mut has_left: impl FnMut(&mut u8) -> bool) {
        let left = self.held.extract_if(.., |_, rounds| has_left(rounds));
        self.events.extend(left.map(|(tag, _)| Event::Left(tag)));
    }
}

pub struct Reader {
    protocol: Box<dyn Protocol>,
    link: Link,
}

impl Reader {
    pub fn new(reader: site::Reader) -> Self {
        let protocol: Box<dyn Protocol> = match reader {
            site::Reader::Em4100 { .. } => Box::new(Em4100::default()),
            site::Reader::Pn532 => Box::new(Pn532::default()),
            site::Reader::R200 { region, power } => Box::new(R200::new(region, power)),
        };
        Self { link: Link { misses: protocol.misses(), ..Link::default() }, protocol }
    }
}

impl Driver for Reader {
    fn opened(&mut self, now: Instant) {
        (self.link.is_up, self.link.silences) = (false, 0);
        self.protocol.start(&mut self.link, now);
    }

    fn closed(&mut self) {
        self.link.deadline = None;
        self.link.signals.clear();
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.protocol.receive(bytes, &mut self.link, now);
    }

    fn order(&mut self, order: Order, _: Instant) {
        if let Order::Command { ticket, .. } = order {
            self.link.events.push_back(Event::Ended(ticket, Err(Failure::Unsupported)));
        }
    }

    fn wake(&mut self, now: Instant) {
        if expire(&mut self.link.deadline, now) {
            self.protocol.time_out(&mut self.link, now);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.link.deadline
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.link.signals.pop_front()
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.link.events.pop_front()
    }
}
