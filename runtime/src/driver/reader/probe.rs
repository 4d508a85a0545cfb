//! Finds out which reader is on a port, and changes no setting of it.
//!
//! The port may hold a ZigBee stick instead. So no greeting has the byte FE, after which a Z-Stack
//! stick would wait for a long frame; a PN532 is asked its version only once it has answered.

use std::{
    collections::VecDeque,
    fmt,
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant},
};

use netwright_model::site::{READER_BAUD, Reader, ReaderKind};
use serde::{Deserialize, Serialize};

use super::Decoder;
use crate::driver::{
    Driver, Event, Order, Signal,
    em4100::{self, Framing, PARALLAX_BAUD},
    expire, pn532,
    r200::{self, Dialect},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoundReader {
    pub kind: ReaderKind,
    pub baud: u32,
    /// What it says of itself, if it was asked.
    pub version: Option<String>,
}

impl FoundReader {
    pub(crate) fn of(reader: Reader, version: Option<String>) -> Self {
        Self { kind: reader.kind(), baud: reader.baud(), version }
    }
}

impl fmt::Display for FoundReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} reader at {} baud", self.kind, self.baud)?;
        self.version.iter().try_for_each(|version| write!(f, ", version {version}"))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Search {
    /// Listens for a card that is being held, and greets the readers that answer.
    Quick,
    /// Tries both once more, for longer.
    Thorough,
}

#[derive(Clone, Copy)]
enum Round {
    Listen(u32),
    Greet,
}

impl Search {
    /// Each with its milliseconds.
    fn rounds(self) -> &'static [(Round, u64)] {
        use Round::{Greet, Listen};
        match self {
            Self::Quick => &[(Listen(READER_BAUD), 250), (Listen(PARALLAX_BAUD), 450), (Greet, 400)],
            Self::Thorough => &[(Greet, 1500), (Listen(PARALLAX_BAUD), 1000), (Listen(READER_BAUD), 2500)],
        }
    }
}

/// It reports `Up` when it has finished.
pub(crate) struct Prober {
    rounds: std::slice::Iter<'static, (Round, u64)>,
    deadline: Option<Instant>,
    em4100: em4100::Decoder,
    pn532: Decoder<pn532::Frame>,
    r200: Decoder<r200::Frame>,
    signals: VecDeque<Signal>,
    end: Option<Event>,
    found: Sender<FoundReader>,
}

impl Prober {
    pub fn new(search: Search) -> (Self, Receiver<FoundReader>) {
        let (found, result) = mpsc::channel();
        let (deadline, em4100, pn532, r200, signals, end) = Default::default();
        (Self { rounds: search.rounds().iter(), deadline, em4100, pn532, r200, signals, end, found }, result)
    }

    fn find(&mut self, kind: ReaderKind, baud: u32, version: Option<String>) {
        let _ = self.found.send(FoundReader { kind, baud, version });
        (self.deadline, self.end) = (None, Some(Event::Up));
    }
}

impl Driver for Prober {
    fn opened(&mut self, now: Instant) {
        self.deadline = Some(now);
    }

    fn closed(&mut self) {
        self.deadline = None;
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        let fast = Reader::Pn532.baud();
        if let Some((_, framing)) = bytes.iter().find_map(|byte| self.em4100.push(*byte)) {
            let baud = if framing == Framing::Parallax { PARALLAX_BAUD } else { READER_BAUD };
            self.find(ReaderKind::Em4100, baud, None);
        }
        for frame in self.pn532.push(bytes) {
            if frame.answer_to(pn532::command::CONFIGURE_SAM).is_some() {
                self.signals
                    .push_back(Signal::Bytes(pn532::Frame::command(&[pn532::command::VERSION]).encode()));
                self.deadline = Some(now + pn532::FIRST_ANSWER_WITHIN);
            } else if let Some(&[pn532::CHIP, major, minor, ..]) = frame.answer_to(pn532::command::VERSION) {
                self.find(ReaderKind::Pn532, fast, Some(format!("{major}.{minor}")));
            }
        }
        for frame in self.r200.push(bytes) {
            if let Some([_, text @ ..]) = frame.answer_to(r200::command::VERSION) {
                self.find(ReaderKind::R200, fast, Some(text.escape_ascii().to_string()));
            }
        }
    }

    fn order(&mut self, _: Order, _: Instant) {}

    fn wake(&mut self, now: Instant) {
        if !expire(&mut self.deadline, now) {
            return;
        }
        let Some(&(round, millis)) = self.rounds.next() else { return self.end = Some(Event::Up) };
        self.deadline = Some(now + Duration::from_millis(millis));
        (self.pn532, self.r200) = Default::default();
        match round {
            Round::Listen(baud) => self.signals.push_back(Signal::Baud(baud)),
            Round::Greet => {
                let uhf =
                    Dialect::ALL.map(|it| r200::Frame::command(it, r200::command::VERSION, &[0]).encode());
                let greeting = [pn532::wake_up(), uhf.concat()].concat();
                self.signals.extend([Signal::Baud(Reader::Pn532.baud()), Signal::Bytes(greeting)]);
            }
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.signals.pop_front()
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.end.take()
    }
}
