//! 125 kHz readers that print each EM4100 tag's id as text.

use std::time::{Duration, Instant};

use netwright_model::{site::ReaderKind, tag::TagId};

use super::reader::{Link, Protocol};
use crate::fields::xor;

pub const ID_BYTES: usize = 5;
pub(super) const PARALLAX_BAUD: u32 = 2400;
const LONGEST_FRAME: usize = 16;
/// A tag that has not been read for this long has left.
const GONE_AFTER: Duration = Duration::from_millis(500);
const ROUNDS_TO_LEAVE: u8 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Framing {
    /// RDM6300: repeats while the tag is held.
    #[default]
    Rdm6300,
    /// ID-12LA and ID-20LA: a line ending after the checksum; sent once.
    Id12,
    /// RDM6300 look-alikes: the checksum is one raw byte.
    RawChecksum,
    /// Parallax: no checksum.
    Parallax,
}

impl Framing {
    pub const ALL: [Self; 4] = [Self::Rdm6300, Self::Id12, Self::RawChecksum, Self::Parallax];

    pub fn repeats(self) -> bool {
        self != Self::Id12
    }

    pub fn encode(self, id: [u8; ID_BYTES]) -> Vec<u8> {
        let (digits, sum) = (TagId::from_bytes(&id), xor(&id));
        match self {
            Self::Rdm6300 => format!("\x02{digits}{sum:02X}\x03").into_bytes(),
            Self::Id12 => format!("\x02{digits}{sum:02X}\r\n\x03").into_bytes(),
            Self::RawChecksum => [format!("\x02{digits}").as_bytes(), &[sum, 0x03]].concat(),
            Self::Parallax => format!("\n{digits}\r").into_bytes(),
        }
    }
}

/// Finds frames of any framing by their last byte, so noise never costs it a good frame.
#[derive(Default)]
pub struct Decoder {
    recent: Vec<u8>,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<(TagId, Framing)> {
        if self.recent.len() == LONGEST_FRAME {
            self.recent.remove(0);
        }
        self.recent.push(byte);
        if !matches!(byte, 0x03 | b'\r') {
            return None;
        }
        let found = (0..self.recent.len()).find_map(|start| decode(&self.recent[start..]))?;
        self.recent.clear();
        Some(found)
    }
}

fn decode(frame: &[u8]) -> Option<(TagId, Framing)> {
    let tag: TagId = str::from_utf8(frame.get(1..=2 * ID_BYTES)?).ok()?.parse().ok()?;
    let id = tag.bytes().try_into().ok()?;
    let fits = |framing: &Framing| match framing {
        // A raw checksum has no case to ignore.
        Framing::RawChecksum => {
            framing.encode(id).eq_ignore_ascii_case(frame) && frame[frame.len() - 2] == xor(&id)
        }
        _ => framing.encode(id).eq_ignore_ascii_case(frame),
    };
    Some((tag, Framing::ALL.into_iter().find(fits)?))
}

#[derive(Default)]
pub(super) struct Em4100 {
    decoder: Decoder,
    last_read: Option<(TagId, Instant)>,
}

/// The reader has no rounds of its own, so while it holds a tag the clock makes them.
fn begin_round(link: &mut Link, now: Instant) {
    link.wait(now, GONE_AFTER / ROUNDS_TO_LEAVE.into());
}

impl Em4100 {
    fn read(&mut self, tag: TagId, framing: Framing, link: &mut Link, now: Instant) {
        if !ReaderKind::Em4100.reads(&tag) {
            return;
        }
        let previous = self.last_read.replace((tag.clone(), now));
        // Noise can pass the checksum, but hardly twice alike.
        let is_confirmed = previous.is_some_and(|(previous, at)| previous == tag && now - at < GONE_AFTER);
        if !framing.repeats() {
            link.all_have_left();
        } else if !is_confirmed && !link.holds(&tag) {
            return;
        }
        if !link.holds_any() {
            begin_round(link, now);
        }
        link.read(tag);
    }
}

impl Protocol for Em4100 {
    fn misses(&self) -> u8 {
        ROUNDS_TO_LEAVE
    }

    fn start(&mut self, link: &mut Link, now: Instant) {
        *self = Self::default();
        link.works();
        begin_round(link, now);
    }

    fn receive(&mut self, bytes: &[u8], link: &mut Link, now: Instant) {
        for &byte in bytes {
            if let Some((tag, framing)) = self.decoder.push(byte) {
                self.read(tag, framing, link, now);
            }
        }
    }

    fn time_out(&mut self, link: &mut Link, now: Instant) {
        link.end_round();
        if link.holds_any() {
            begin_round(link, now);
        }
    }
}
