//! A PN532 on its serial interface (HSU), polled for ISO 14443 type A cards.

mod frame;

use std::time::{Duration, Instant};

pub use frame::Frame;
use netwright_model::{site::ReaderKind, tag::TagId};

use super::reader::{Decoder, Link, Protocol};
use crate::fields::Fields;

pub(crate) mod command {
    pub const VERSION: u8 = 0x02;
    pub const CONFIGURE_SAM: u8 = 0x14;
    pub const CONFIGURE_RADIO: u8 = 0x32;
    pub const LIST_TARGETS: u8 = 0x4A;
    /// Items of `CONFIGURE_RADIO`.
    pub const FIELD: u8 = 0x01;
    pub const RETRIES: u8 = 0x05;
}

/// The first byte of its version.
pub(crate) const CHIP: u8 = 0x32;
pub(crate) const WAKE_UP: u8 = 0x55;
/// The first of four id bytes that a phone, or a card that hides its id, makes up for each read.
pub(crate) const MADE_UP: u8 = 0x08;
/// Some USB adapters sit on it for a second.
pub(super) const FIRST_ANSWER_WITHIN: Duration = Duration::from_millis(1500);
const ANSWER_WITHIN: Duration = Duration::from_millis(350);
const PAUSE_AFTER_CANCEL: Duration = Duration::from_millis(20);
const POLL_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Waking,
    Identifying,
    /// Without a limit, a poll is not answered until a card comes.
    LimitingRetries,
    Polling,
    /// A card that has been listed stays silent until it has lost its power.
    CuttingField,
    Resting,
    Cancelling,
}

impl Stage {
    fn command(self) -> &'static [u8] {
        use command::*;
        match self {
            Self::Waking => &[CONFIGURE_SAM, 0x01],
            Self::Identifying => &[VERSION],
            Self::LimitingRetries => &[CONFIGURE_RADIO, RETRIES, 0xFF, 0x01, 0x02],
            Self::Polling => &[LIST_TARGETS, 0x01, 0x00],
            Self::CuttingField => &[CONFIGURE_RADIO, FIELD, 0x00],
            Self::Resting | Self::Cancelling => &[],
        }
    }
}

/// The chip sleeps again unless it is put in its normal mode at once.
pub(super) fn wake_up() -> Vec<u8> {
    [&[WAKE_UP; 2][..], &[0; 14], &Frame::command(Stage::Waking.command()).encode()].concat()
}

#[derive(Default)]
pub(super) struct Pn532 {
    decoder: Decoder<Frame>,
    stage: Stage,
    /// What the last poll found.
    previous: Option<TagId>,
    has_warned: bool,
}

/// `None` if the answer is malformed.
fn card_in(answer: &[u8]) -> Option<Option<TagId>> {
    let mut fields = Fields(answer);
    if fields.u8()? == 0 {
        return Some(None);
    }
    Some(Some(TagId::from_bytes(fields.skip(4)?.counted()?)))
}

impl Pn532 {
    fn ask(&mut self, stage: Stage, link: &mut Link, now: Instant) {
        self.stage = stage;
        link.send(Frame::command(stage.command()).encode());
        link.wait(now, ANSWER_WITHIN);
    }

    fn rest(&mut self, link: &mut Link, now: Instant) {
        self.stage = Stage::Resting;
        link.wait(now, POLL_EVERY);
    }

    fn take(&mut self, answer: &[u8], link: &mut Link, now: Instant) {
        match self.stage {
            Stage::Waking => self.ask(Stage::Identifying, link, now),
            Stage::Identifying if answer.first() == Some(&CHIP) => {
                self.ask(Stage::LimitingRetries, link, now)
            }
            Stage::Identifying => link.give_up("the chip that answers is not a PN532".to_owned()),
            // A card may have been listed in an answer that was lost.
            Stage::LimitingRetries => self.ask(Stage::CuttingField, link, now),
            Stage::Polling => {
                let Some(card) = card_in(answer) else { return };
                link.works();
                let previous = std::mem::replace(&mut self.previous, card.clone());
                match card {
                    Some(tag) => {
                        self.read(tag, previous, link);
                        self.ask(Stage::CuttingField, link, now);
                    }
                    None => {
                        self.has_warned = false;
                        self.rest(link, now);
                    }
                }
                link.end_round();
            }
            Stage::CuttingField => self.rest(link, now),
            Stage::Resting | Stage::Cancelling => {}
        }
    }

    /// Some cheap cards have a fixed id that only looks made up, and these read the same twice.
    fn read(&mut self, tag: TagId, previous: Option<TagId>, link: &mut Link) {
        let looks_made_up = |tag: &TagId| matches!(tag.bytes(), [MADE_UP, _, _, _]);
        if !looks_made_up(&tag) || link.holds(&tag) || previous.as_ref() == Some(&tag) {
            if ReaderKind::Pn532.reads(&tag) {
                link.read(tag);
            }
        } else if previous.as_ref().is_some_and(looks_made_up)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            link.warn("a phone or card with a random id is ignored: it cannot be recognised");
        }
    }
}

impl Protocol for Pn532 {
    fn misses(&self) -> u8 {
        3
    }

    fn start(&mut self, link: &mut Link, now: Instant) {
        *self = Self::default();
        link.send(wake_up());
        link.wait(now, FIRST_ANSWER_WITHIN);
    }

    fn receive(&mut self, bytes: &[u8], link: &mut Link, now: Instant) {
        for frame in self.decoder.push(bytes) {
            if let Some(answer) = self.stage.command().first().and_then(|command| frame.answer_to(*command)) {
                self.take(answer, link, now);
            }
        }
    }

    fn time_out(&mut self, link: &mut Link, now: Instant) {
        match self.stage {
            Stage::Resting => {
                self.decoder = Decoder::default();
                self.ask(Stage::Polling, link, now);
            }
            Stage::Cancelling => self.start(link, now),
            _ if link.forgives_silence("no PN532 answers: are its switches set to HSU?") => {
                self.stage = Stage::Cancelling;
                link.send(Frame::Ack.encode());
                link.wait(now, PAUSE_AFTER_CANCEL);
            }
            _ => {}
        }
    }
}
