//! ASH, the link under EZSP: framing, and delivery in order with one frame in flight.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::fields::{crc16, pack};

const END: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const CANCEL: u8 = 0x1A;
const SPOIL: u8 = 0x18;
const FLOW_CONTROL: [u8; 2] = [0x11, 0x13];
const VERSION: u8 = 2;
const LONGEST_FRAME: usize = 260;

const TRIES: u8 = 5;
const FIRST_PATIENCE: Duration = Duration::from_millis(1600);
const LEAST_PATIENCE: Duration = Duration::from_millis(400);
const MOST_PATIENCE: Duration = Duration::from_millis(3200);

/// Each `ack` is the number of the next frame that its sender expects.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(test, derive(Debug))]
pub enum Packet {
    Data {
        number: u8,
        is_resent: bool,
        ack: u8,
        payload: Vec<u8>,
    },
    Ack(u8),
    Nak(u8),
    Reset,
    ResetAck(u8),
    Error(u8),
    /// Only ever received.
    Damaged,
}

/// Masks a payload, or unmasks it.
fn masked(payload: &[u8]) -> Vec<u8> {
    let series = std::iter::successors(Some(0x42u8), |last| Some((last >> 1) ^ ((last & 1) * 0xB8)));
    payload.iter().zip(series).map(|(byte, mask)| byte ^ mask).collect()
}

impl Packet {
    pub fn encode(&self) -> Vec<u8> {
        let body = match *self {
            Self::Data { number, is_resent, ack, ref payload } => {
                pack![number << 4 | u8::from(is_resent) << 3 | ack, &masked(payload)[..]]
            }
            Self::Ack(ack) => vec![0x80 | ack],
            Self::Nak(ack) => vec![0xA0 | ack],
            Self::Reset => vec![0xC0],
            Self::ResetAck(code) => vec![0xC1, VERSION, code],
            Self::Error(code) => vec![0xC2, VERSION, code],
            Self::Damaged => return Vec::new(),
        };
        // These two come after whatever was on the line before.
        let mut bytes =
            if matches!(self, Self::Reset | Self::ResetAck(_)) { vec![CANCEL] } else { Vec::new() };
        for byte in pack![&body[..], crc16(&body).to_be_bytes()] {
            match [END, ESCAPE, CANCEL, SPOIL].contains(&byte) || FLOW_CONTROL.contains(&byte) {
                true => bytes.extend([ESCAPE, byte ^ 0x20]),
                false => bytes.push(byte),
            }
        }
        bytes.push(END);
        bytes
    }

    fn decode(frame: &[u8]) -> Self {
        let Some((body, _)) = frame.split_last_chunk::<2>().filter(|_| crc16(frame) == 0) else {
            return Self::Damaged;
        };
        match *body {
            [control @ ..0x80, ref payload @ ..] => Self::Data {
                number: control >> 4,
                is_resent: control & 8 != 0,
                ack: control & 7,
                payload: masked(payload),
            },
            [control @ 0x80..0xA0] => Self::Ack(control & 7),
            [control @ 0xA0..0xC0] => Self::Nak(control & 7),
            [0xC0] => Self::Reset,
            [0xC1, VERSION, code] => Self::ResetAck(code),
            [0xC2, VERSION, code] => Self::Error(code),
            _ => Self::Damaged,
        }
    }
}

#[derive(Default)]
pub struct Decoder {
    frame: Vec<u8>,
    is_escaped: bool,
    is_spoiled: bool,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Packet> {
        let mut packets = Vec::new();
        for &byte in bytes.iter().filter(|byte| !FLOW_CONTROL.contains(byte)) {
            match byte {
                END => match std::mem::take(self) {
                    Self { is_spoiled: true, .. } => packets.push(Packet::Damaged),
                    Self { frame, .. } => packets.extend((!frame.is_empty()).then(|| Packet::decode(&frame))),
                },
                CANCEL => *self = Self::default(),
                ESCAPE => self.is_escaped = true,
                _ if byte == SPOIL || self.frame.len() == LONGEST_FRAME => self.is_spoiled = true,
                _ => self.frame.push(if std::mem::take(&mut self.is_escaped) { byte ^ 0x20 } else { byte }),
            }
        }
        packets
    }
}

/// Either end of a link that has been reset.
pub struct Channel {
    /// The first `in_flight` have been sent.
    queue: VecDeque<Vec<u8>>,
    window: usize,
    in_flight: usize,
    /// That of the first.
    number: u8,
    /// When that was last sent, and how often.
    sent: Option<(Instant, u8)>,
    patience: Duration,
    expected: u8,
    /// One NAK is enough, until a good frame comes.
    has_complained: bool,
    pub output: Vec<u8>,
    /// The other end has not taken a frame in all its tries.
    pub is_broken: bool,
}

/// A host has one request out at a time.
impl Default for Channel {
    fn default() -> Self {
        Self::with_window(1)
    }
}

impl Channel {
    /// It may have up to 7 frames in flight.
    pub fn with_window(window: usize) -> Self {
        let (queue, in_flight, number, sent) = Default::default();
        let (patience, (expected, has_complained, output, is_broken)) = (FIRST_PATIENCE, Default::default());
        Self { queue, window, in_flight, number, sent, patience, expected, has_complained, output, is_broken }
    }

    pub fn send(&mut self, payload: Vec<u8>, now: Instant) {
        self.queue.push_back(payload);
        self.fill_window(now);
    }

    fn fill_window(&mut self, now: Instant) {
        while self.in_flight < self.window.min(self.queue.len()) && !self.is_broken {
            self.write(self.in_flight, false);
            self.in_flight += 1;
            self.sent.get_or_insert((now, 1));
        }
    }

    fn write(&mut self, at: usize, is_resent: bool) {
        let (number, payload) = ((self.number + at as u8) % 8, self.queue[at].clone());
        self.output.extend(Packet::Data { number, is_resent, ack: self.expected, payload }.encode());
    }

    fn send_again(&mut self, now: Instant) {
        let Some((_, tries)) = self.sent.take() else { return };
        self.is_broken |= tries == TRIES;
        if !self.is_broken {
            (0..self.in_flight).for_each(|at| self.write(at, true));
            self.sent = Some((now, tries + 1));
        }
    }

    /// Takes the frames before `ack` off the queue.
    fn acknowledged(&mut self, ack: u8, now: Instant) {
        let count = usize::from(ack.wrapping_sub(self.number) % 8);
        let Some((sent, _)) = self.sent.take_if(|_| (1..=self.in_flight).contains(&count)) else { return };
        self.patience = (self.patience * 7 / 8 + (now - sent) / 2).clamp(LEAST_PATIENCE, MOST_PATIENCE);
        (self.number, self.in_flight) = (ack % 8, self.in_flight - count);
        self.queue.drain(..count);
        self.sent = (self.in_flight > 0).then_some((now, 1));
    }

    /// Gives the next payload, if the packet brings it.
    pub fn receive(&mut self, packet: Packet, now: Instant) -> Option<Vec<u8>> {
        match packet {
            Packet::Data { number, is_resent, ack, payload } => {
                let is_next = number == self.expected;
                if is_next {
                    (self.expected, self.has_complained) = ((number + 1) % 8, false);
                }
                if is_next || is_resent {
                    self.output.extend(Packet::Ack(self.expected).encode())
                } else {
                    self.complain()
                }
                self.acknowledged(ack, now);
                self.fill_window(now);
                return is_next.then_some(payload);
            }
            Packet::Ack(ack) => self.acknowledged(ack, now),
            Packet::Nak(ack) => {
                self.acknowledged(ack, now);
                self.send_again(now);
            }
            Packet::Damaged => self.complain(),
            _ => {}
        }
        self.fill_window(now);
        None
    }

    fn complain(&mut self) {
        if !std::mem::replace(&mut self.has_complained, true) {
            self.output.extend(Packet::Nak(self.expected).encode());
        }
    }

    pub fn wake(&mut self, now: Instant) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.patience = (self.patience * 2).min(MOST_PATIENCE);
            self.send_again(now);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.sent.map(|(at, _)| at + self.patience)
    }
}
