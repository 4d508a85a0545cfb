//! 125 kHz readers that print each EM4100 tag's id as text.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::tag::TagId;

use super::{Driver, Event, Failure, Order, Signal};
use crate::fields::xor;

pub const ID_BYTES: usize = 5;
const LONGEST_FRAME: usize = 16;
/// A tag that has not been read for this long has left.
const GONE_AFTER: Duration = Duration::from_millis(500);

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
struct Decoder {
    recent: Vec<u8>,
}

impl Decoder {
    fn push(&mut self, byte: u8) -> Option<(TagId, Framing)> {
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

/// Turns reads into one arrival for each time a tag is shown.
#[derive(Default)]
pub struct Reader {
    decoder: Decoder,
    last_read: Option<(TagId, Instant)>,
    held: Vec<(TagId, Instant)>,
    events: VecDeque<Event>,
}

impl Reader {
    fn read(&mut self, tag: TagId, framing: Framing, now: Instant) {
        // Noise often reads as all zeros, which passes the checksum.
        if tag.bytes() == [0; ID_BYTES] {
            return;
        }
        if !framing.repeats() {
            return self.events.push_back(Event::Arrived(tag));
        }
        let is_recent = |at: Instant| now - at < GONE_AFTER;
        self.held.retain(|(_, at)| is_recent(*at));
        let previous = self.last_read.replace((tag.clone(), now));
        if let Some((_, at)) = self.held.iter_mut().find(|(held, _)| *held == tag) {
            *at = now;
        } else if previous.is_some_and(|(previous, at)| previous == tag && is_recent(at)) {
            self.held.push((tag.clone(), now));
            self.events.push_back(Event::Arrived(tag));
        }
    }
}

impl Driver for Reader {
    fn opened(&mut self, _: Instant) {
        self.events.push_back(Event::Up);
    }

    fn closed(&mut self) {
        self.decoder = Decoder::default();
        self.last_read = None;
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        for &byte in bytes {
            if let Some((tag, framing)) = self.decoder.push(byte) {
                self.read(tag, framing, now);
            }
        }
    }

    fn order(&mut self, order: Order, _: Instant) {
        if let Order::Command { ticket, .. } = order {
            self.events.push_back(Event::Ended(ticket, Err(Failure::Unsupported)));
        }
    }

    fn wake(&mut self, _: Instant) {}

    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        None
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::hex;

    const CARD: &str = "02 31 46 30 30 36 34 34 42 42 36 38 36 03";
    const VECTORS: [(&str, &str, Framing); 4] = [
        (CARD, "1F00644BB6", Framing::Rdm6300),
        ("02 30 35 30 30 32 30 37 42 33 32 36 43 0D 0A 03", "0500207B32", Framing::Id12),
        ("02 30 31 31 34 41 45 33 42 42 43 3C 03", "0114AE3BBC", Framing::RawChecksum),
        ("0A 30 46 30 31 38 34 46 30 37 41 0D", "0F0184F07A", Framing::Parallax),
    ];

    /// The tags that arrive, given chunks of bytes and their times in milliseconds.
    fn arrivals<'a>(chunks: impl IntoIterator<Item = (u64, &'a [u8])>) -> Vec<String> {
        let (mut reader, start) = (Reader::default(), Instant::now());
        for (millis, bytes) in chunks {
            reader.receive(bytes, start + Duration::from_millis(millis));
        }
        let tag = |event| match event {
            Event::Arrived(tag) => tag.to_string(),
            other => panic!("{other:?}"),
        };
        reader.events.into_iter().map(tag).collect()
    }

    #[test]
    fn each_framing_is_written_as_published_and_read_at_every_split() {
        for (frame, id, framing) in VECTORS {
            assert_eq!(framing.encode(hex(id).try_into().unwrap()), hex(frame));
            let bytes = hex(frame).repeat(if framing.repeats() { 2 } else { 1 });
            for split in 0..=bytes.len() {
                assert_eq!(arrivals([(0, &bytes[..split]), (1, &bytes[split..])]), [id], "{framing:?}");
            }
        }
    }

    #[test]
    fn a_raw_checksum_may_be_any_byte() {
        for last in 0..=255 {
            let id = [1, 0, 0, 0, last];
            let bytes = Framing::RawChecksum.encode(id).repeat(2);
            assert_eq!(arrivals([(0, &bytes[..])]), [TagId::from_bytes(&id).to_string()]);
        }
    }

    #[test]
    fn bad_checksums_and_id_zero_are_rejected() {
        for frame in [
            "02 31 46 30 30 36 34 34 42 42 36 38 37 03",
            "02 30 30 30 30 30 30 30 30 30 30 30 30 03",
            "02 30 30 30 30 30 30 30 30 34 31 61 03",
        ] {
            assert_eq!(arrivals([(0, &hex(frame).repeat(3)[..])]), [""; 0], "{frame}");
        }
    }

    #[test]
    fn a_repeating_reader_needs_two_equal_reads_in_a_row() {
        let (card, other) = (hex(CARD), Framing::Rdm6300.encode([9; 5]));
        assert!(arrivals([(0, &card[..]), (65, &other), (130, &card), (2000, &card)]).is_empty());
    }

    #[test]
    fn a_held_card_arrives_once_despite_a_misread_and_again_after_it_has_left() {
        let (card, misread) = (hex(CARD), Framing::Rdm6300.encode([9; 5]));
        let held = (0..100).map(|n| (n * 65, if n == 50 { &misread[..] } else { &card[..] }));
        assert_eq!(arrivals(held.clone()).len(), 1);
        assert_eq!(arrivals(held.chain([(8000, &card[..]), (8065, &card)])).len(), 2);
    }

    #[test]
    fn noise_brings_no_card_and_hides_none() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let alphabet = b"\x02\x03\r\n0189AFx: \xC3";
            let noise: Vec<u8> = (0..300).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            assert_eq!(arrivals([(0, &noise[..]), (1, &hex(CARD).repeat(2))]), ["1F00644BB6"]);
        }
    }
}
