//! A tag reader of any kind: the tags in its field, its chip, and a line that can misbehave.

mod field;
mod pn532;
mod r200;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use field::Field;
use netwright_model::{site::ReaderKind, tag::TagId};

use super::{Emulator, EmulatorError};
use crate::driver::{earliest, em4100::Framing, expire, r200::Dialect};

const READ_EVERY: Duration = Duration::from_millis(65);
const READS_IN_A_TAP: u8 = 3;
const SLOW_ANSWER: Duration = Duration::from_secs(1);
const DRIBBLE_EVERY: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Em4100(Framing),
    Pn532,
    R200(Dialect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Subcommand)]
pub enum Glitch {
    /// Junk appears on the line
    Noise,
    /// The next thing that it sends is damaged
    Corrupt,
    /// The next thing that it sends is a second late
    Lag,
    /// It reads a tag of all zeros; an EM4100 reader that repeats itself also misreads once
    Ghost,
    /// A phone is held to a PN532, with another id for each read
    Phone,
    /// It loses its power for a moment, and its settings
    Reset,
    /// From now on it misses a held tag two times in three
    Flicker,
    /// From now on its bytes come one by one
    Dribble,
    /// From now on it hears and says nothing
    Silence,
    /// It behaves again
    Answer,
}

enum Chip {
    Em4100(Framing),
    Pn532(pn532::Chip),
    R200(r200::Chip),
}

pub struct Reader {
    model: Model,
    chip: Chip,
    field: Field,
    /// When a chip that reads unasked next does.
    next_read: Option<Instant>,
    outbox: VecDeque<(Instant, Vec<u8>)>,
    glitches: Vec<Glitch>,
    random: fastrand::Rng,
}

impl Model {
    pub fn of(kind: ReaderKind) -> Self {
        match kind {
            ReaderKind::Em4100 => Self::Em4100(Framing::default()),
            ReaderKind::Pn532 => Self::Pn532,
            ReaderKind::R200 => Self::R200(Dialect::default()),
        }
    }

    pub fn kind(self) -> ReaderKind {
        match self {
            Self::Em4100(_) => ReaderKind::Em4100,
            Self::Pn532 => ReaderKind::Pn532,
            Self::R200(_) => ReaderKind::R200,
        }
    }

    fn chip(self) -> Chip {
        match self {
            Self::Em4100(framing) => Chip::Em4100(framing),
            Self::Pn532 => Chip::Pn532(pn532::Chip::default()),
            Self::R200(dialect) => Chip::R200(r200::Chip::new(dialect)),
        }
    }

    fn sends_once(self) -> bool {
        matches!(self, Self::Em4100(framing) if !framing.repeats())
    }
}

impl Reader {
    pub fn new(model: Model) -> Self {
        let (field, next_read, outbox, glitches) = Default::default();
        Self {
            model,
            chip: model.chip(),
            field,
            next_read,
            outbox,
            glitches,
            random: fastrand::Rng::with_seed(1),
        }
    }

    pub fn model(&self) -> Model {
        self.model
    }

    /// Holds a tag to the reader for a moment, after any that is there for a moment now.
    pub fn show(&mut self, tag: &TagId, now: Instant) -> Result<(), EmulatorError> {
        self.check(tag)?;
        self.tap(tag.clone(), if self.model.sends_once() { 1 } else { READS_IN_A_TAP }, now);
        Ok(())
    }

    /// Leaves a tag on the reader.
    pub fn hold(&mut self, tag: &TagId, now: Instant) -> Result<(), EmulatorError> {
        if self.model.sends_once() {
            return self.show(tag, now);
        }
        self.check(tag)?;
        self.field.held.insert(tag.clone());
        self.next_read.get_or_insert(now);
        Ok(())
    }

    /// Takes away a tag that is held, or all of them.
    pub fn remove(&mut self, tag: Option<&TagId>) {
        self.field.held.retain(|held| tag.is_some_and(|tag| tag != held));
    }

    /// A UHF module's region code, and its power in hundredths of a dBm.
    pub fn radio_settings(&self) -> Option<(u8, u16)> {
        if let Chip::R200(chip) = &self.chip { Some((chip.region, chip.power)) } else { None }
    }

    pub fn suffer(&mut self, glitch: Glitch, now: Instant) -> Result<(), EmulatorError> {
        match glitch {
            Glitch::Noise => {
                let junk = (0..40).map(|_| self.random.u8(..)).collect();
                self.send(junk, now);
            }
            Glitch::Ghost => {
                let length = if self.model.kind() == ReaderKind::Em4100 { 5 } else { 4 };
                self.tap(TagId::from_bytes(&vec![0; length]), READS_IN_A_TAP, now);
                if length == 5 && !self.model.sends_once() {
                    let misread = TagId::from_bytes(&self.random.u64(..).to_be_bytes()[..length]);
                    self.tap(misread, 1, now);
                }
            }
            Glitch::Phone if self.model != Model::Pn532 => return Err(EmulatorError::NoPhones),
            Glitch::Phone => (0..10).for_each(|_| {
                let [_, a, b, c] = self.random.u32(..).to_be_bytes();
                self.tap(TagId::from_bytes(&[crate::driver::pn532::MADE_UP, a, b, c]), 1, now);
            }),
            Glitch::Reset => (self.chip, self.outbox) = (self.model.chip(), VecDeque::new()),
            Glitch::Answer => self.glitches.clear(),
            _ if self.glitches.contains(&glitch) => {}
            _ => self.glitches.push(glitch),
        }
        self.field.flickers = self.glitches.contains(&Glitch::Flicker);
        Ok(())
    }

    fn check(&self, tag: &TagId) -> Result<(), EmulatorError> {
        let kind = self.model.kind();
        kind.reads(tag).then_some(()).ok_or_else(|| EmulatorError::Unreadable(tag.clone(), kind))
    }

    fn tap(&mut self, tag: TagId, reads: u8, now: Instant) {
        self.field.tap(tag, reads, now);
        self.next_read.get_or_insert(now);
    }

    fn suffers_once(&mut self, glitch: Glitch) -> bool {
        self.glitches.extract_if(.., |it| *it == glitch).count() > 0
    }

    fn send(&mut self, mut bytes: Vec<u8>, now: Instant) {
        if bytes.is_empty() || self.glitches.contains(&Glitch::Silence) {
            return;
        }
        if self.suffers_once(Glitch::Corrupt) {
            let near_the_end = bytes.len().saturating_sub(4);
            bytes[near_the_end] ^= 0x01;
        }
        let mut at = self.outbox.back().map_or(now, |(last, _)| now.max(*last));
        if self.suffers_once(Glitch::Lag) {
            at += SLOW_ANSWER;
        }
        if self.glitches.contains(&Glitch::Dribble) {
            self.outbox
                .extend(bytes.into_iter().zip(1..).map(|(byte, n)| (at + DRIBBLE_EVERY * n, vec![byte])));
        } else {
            self.outbox.push_back((at, bytes));
        }
    }

    /// What the chip reads without being asked again, and whether it goes on doing so.
    fn read_unasked(&mut self, now: Instant) -> (Vec<u8>, bool) {
        match &mut self.chip {
            Chip::Em4100(framing) => {
                let is_empty = self.field.is_empty();
                let id = self.field.read(now).first().and_then(|tag| tag.bytes().try_into().ok());
                (id.map(|id| framing.encode(id)).unwrap_or_default(), !is_empty)
            }
            Chip::Pn532(chip) => {
                (chip.search(&mut self.field, now), chip.is_searching && !self.field.is_empty())
            }
            Chip::R200(chip) => (chip.go_on(&mut self.field, now), chip.rounds_left > 0),
        }
    }
}

impl Emulator for Reader {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        let (answer, goes_on) = match &mut self.chip {
            _ if self.glitches.contains(&Glitch::Silence) => return,
            // These readers only transmit.
            Chip::Em4100(_) => return,
            Chip::Pn532(chip) => (chip.receive(bytes, &mut self.field, now), chip.is_searching),
            Chip::R200(chip) => (chip.receive(bytes, &mut self.field, now), chip.rounds_left > 0),
        };
        self.next_read = goes_on.then(|| now + READ_EVERY);
        self.send(answer, now);
    }

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        if expire(&mut self.next_read, now) {
            let (bytes, goes_on) = self.read_unasked(now);
            self.next_read = goes_on.then(|| now + READ_EVERY);
            self.send(bytes, now);
        }
        let due = self.outbox.partition_point(|(at, _)| *at <= now);
        self.outbox.drain(..due).flat_map(|(_, bytes)| bytes).collect()
    }

    fn deadline(&self) -> Option<Instant> {
        earliest([self.next_read, self.outbox.front().map(|(at, _)| *at)])
    }
}
