//! R200 and M100 UHF modules, asked for one round of tags at a time. So they stop transmitting
//! when the host does.

mod frame;

use std::time::{Duration, Instant};

pub use frame::{Dialect, Frame, Kind};
use netwright_model::site::{ReaderKind, Region};

use super::reader::{Decoder, Link, Protocol};

pub(crate) mod command {
    pub const VERSION: u8 = 0x03;
    pub const SET_REGION: u8 = 0x07;
    pub const REGION: u8 = 0x08;
    pub const ONE_ROUND: u8 = 0x22;
    pub const STOP: u8 = 0x28;
    pub const SET_POWER: u8 = 0xB6;
    pub const POWER: u8 = 0xB7;
    /// Answers any command, with a code.
    pub const ERROR: u8 = 0xFF;
}

/// The error that ends a round without tags.
pub(crate) const NO_TAG: u8 = 0x15;
const ANSWER_WITHIN: Duration = Duration::from_millis(1200);
/// Nothing marks a round's end, so it is over when the line has been quiet for so long.
const QUIET: Duration = Duration::from_millis(100);
/// A module that has restarted unnoticed may be back in its factory's band, and at full power.
const ROUNDS_BETWEEN_CHECKS: u8 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// An earlier host may have left it reading.
    Stopping,
    SettingRegion,
    SettingPower,
    Asking,
    Hearing,
    CheckingRegion,
    CheckingPower,
}

pub(super) struct R200 {
    region: Region,
    /// In dBm.
    power: u8,
    decoder: Decoder<Frame>,
    dialect: Dialect,
    stage: Stage,
    rounds: u8,
    was_too_strong: bool,
}

fn code(region: Region) -> u8 {
    match region {
        Region::China900 => 1,
        Region::Us => 2,
        Region::Europe => 3,
        Region::China800 => 4,
        Region::Korea => 6,
    }
}

impl R200 {
    pub fn new(region: Region, power: u8) -> Self {
        let (decoder, dialect, rounds) = Default::default();
        Self { region, power, decoder, dialect, stage: Stage::Stopping, rounds, was_too_strong: false }
    }

    fn hundredths(&self) -> u16 {
        u16::from(self.power) * 100
    }

    fn ask(&mut self, stage: Stage, link: &mut Link, now: Instant) {
        let frame = |command, fields: &[u8]| Frame::command(self.dialect, command, fields).encode();
        link.send(match stage {
            Stage::Stopping => {
                Dialect::ALL.map(|it| Frame::command(it, command::STOP, &[]).encode()).concat()
            }
            Stage::SettingRegion => frame(command::SET_REGION, &[code(self.region)]),
            Stage::SettingPower => frame(command::SET_POWER, &self.hundredths().to_be_bytes()),
            Stage::Asking | Stage::Hearing => frame(command::ONE_ROUND, &[]),
            Stage::CheckingRegion => frame(command::REGION, &[]),
            Stage::CheckingPower => frame(command::POWER, &[]),
        });
        let is_check = matches!(stage, Stage::CheckingRegion | Stage::CheckingPower);
        link.wait(now, if is_check { QUIET } else { ANSWER_WITHIN });
        self.stage = stage;
    }

    fn take(&mut self, frame: &Frame, link: &mut Link, now: Instant) {
        let error = frame.answer_to(command::ERROR).filter(|code| *code != [NO_TAG]);
        let outcome =
            |command| frame.answer_to(command).or(error).map(|status| error.is_none() && status == [0]);
        match self.stage {
            Stage::Stopping if outcome(command::STOP).is_some() => {
                self.dialect = frame.dialect;
                self.ask(Stage::SettingRegion, link, now);
            }
            Stage::Stopping => {}
            Stage::SettingRegion => match outcome(command::SET_REGION) {
                Some(true) => self.ask(Stage::SettingPower, link, now),
                Some(false) => link.give_up(format!("the reader refuses the region {:?}", self.region)),
                None => {}
            },
            Stage::SettingPower => match outcome(command::SET_POWER) {
                Some(true) => self.ask(Stage::Asking, link, now),
                Some(false) => link.give_up(format!("the reader refuses the power of {} dBm", self.power)),
                None => {}
            },
            _ if frame.answer_to(command::REGION).is_some_and(|region| region != [code(self.region)]) => {
                link.warn("the reader has lost its region, and is set up again");
                self.start(link, now);
            }
            Stage::CheckingRegion if frame.kind == Kind::Answer => self.ask(Stage::CheckingPower, link, now),
            Stage::CheckingPower if frame.kind == Kind::Answer => {
                let wanted = self.hundredths().to_be_bytes();
                let is_too_strong = frame.answer_to(command::POWER).is_some_and(|power| *power > wanted[..]);
                // Some modules cannot go as low as they are told to, which is said only once.
                if !std::mem::replace(&mut self.was_too_strong, is_too_strong) && is_too_strong {
                    link.warn("the reader has more power than the site gives it, and is set again");
                }
                self.ask(if is_too_strong { Stage::SettingPower } else { Stage::Asking }, link, now);
            }
            _ if frame.kind == Kind::Notice || frame.answer_to(command::ERROR).is_some() => {
                link.works();
                frame
                    .tag()
                    .into_iter()
                    .filter(|tag| ReaderKind::R200.reads(tag))
                    .for_each(|tag| link.read(tag));
                self.stage = Stage::Hearing;
                link.wait(now, QUIET);
            }
            _ => {}
        }
    }
}

impl Protocol for R200 {
    /// About two seconds: at the edge of the field a tag misses many rounds.
    fn misses(&self) -> u8 {
        20
    }

    fn start(&mut self, link: &mut Link, now: Instant) {
        self.decoder = Decoder::default();
        self.ask(Stage::Stopping, link, now);
    }

    fn receive(&mut self, bytes: &[u8], link: &mut Link, now: Instant) {
        self.decoder.push(bytes).iter().for_each(|frame| self.take(frame, link, now));
    }

    fn time_out(&mut self, link: &mut Link, now: Instant) {
        let stage = self.stage;
        self.decoder.finish().iter().for_each(|frame| self.take(frame, link, now));
        match self.stage {
            moved_on if moved_on != stage => {}
            Stage::Hearing => {
                link.end_round();
                self.rounds = (self.rounds + 1) % ROUNDS_BETWEEN_CHECKS;
                self.ask(if self.rounds == 0 { Stage::CheckingRegion } else { Stage::Asking }, link, now);
            }
            Stage::CheckingRegion | Stage::CheckingPower => self.ask(Stage::Asking, link, now),
            _ if link.forgives_silence("no R200 or M100 reader answers") => self.start(link, now),
            _ => {}
        }
    }
}
