//! ZNP frames: `FE length command:2 data checksum`.

use crate::{
    driver::coordinator::Frame,
    fields::{pack, xor},
};

const START: u8 = 0xFE;
const LONGEST_DATA: usize = 250;

/// The two command bytes, high byte first as they are written on the wire.
pub mod id {
    pub const PING: u16 = 0x2101;
    pub const VERSION: u16 = 0x2102;
    pub const NV_CREATE: u16 = 0x2107;
    pub const NV_LENGTH: u16 = 0x2113;
    pub const NV_READ: u16 = 0x211C;
    pub const NV_WRITE: u16 = 0x211D;
    pub const TABLE_LENGTH: u16 = 0x2132;
    pub const TABLE_READ: u16 = 0x2133;
    pub const ADD_ENDPOINT: u16 = 0x2400;
    pub const SEND: u16 = 0x2401;
    pub const SEND_LONG: u16 = 0x2402;
    pub const PERMIT_JOINING: u16 = 0x2536;
    pub const RAW_ZDO: u16 = 0x253E;
    pub const FIND_ROUTE: u16 = 0x2545;
    pub const CHECK_ROUTE: u16 = 0x2546;
    pub const READ_SETTING: u16 = 0x2604;
    pub const DEVICE_INFO: u16 = 0x2700;
    pub const COMMISSION: u16 = 0x2F05;
    pub const CHANNELS: u16 = 0x2F08;
    pub const RESET: u16 = 0x4100;
    pub const RESTARTED: u16 = 0x4180;
    pub const SEND_CONFIRMED: u16 = 0x4480;
    pub const DATA_RECEIVED: u16 = 0x4481;
    pub const STATE_CHANGED: u16 = 0x45C0;
    pub const ANNOUNCED: u16 = 0x45C1;
    pub const LEFT: u16 = 0x45C9;
    pub const JOINED: u16 = 0x45CA;
    pub const ZDO_RECEIVED: u16 = 0x45FF;
    pub const COMMISSIONED: u16 = 0x4F80;
    pub const REJECTED: u16 = 0x6000;

    pub const fn reply_to(request: u16) -> u16 {
        request | 0x4000
    }
}

impl Frame {
    /// As ZNP frames it.
    pub fn encode(&self) -> Vec<u8> {
        let body = pack![self.data.len() as u8, self.id.to_be_bytes(), &self.data[..]];
        pack![START, &body[..], xor(&body)]
    }
}

#[derive(Default)]
pub struct Decoder {
    buffer: Vec<u8>,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Frame> {
        self.buffer.extend(bytes);
        self.scan(true)
    }

    /// Whether the start of a frame is waiting for its end.
    pub fn is_waiting(&self) -> bool {
        !self.buffer.is_empty()
    }

    /// Stops waiting: noise that looked like the start of a long frame may hide whole frames.
    pub fn give_up(&mut self) -> Vec<Frame> {
        self.scan(false)
    }

    fn scan(&mut self, more_may_come: bool) -> Vec<Frame> {
        let mut frames = Vec::new();
        let mut rest = &self.buffer[..];
        while let [first, after @ ..] = rest {
            let length = after.first().map_or(0, |&length| usize::from(length));
            if *first == START && length <= LONGEST_DATA {
                match after.split_at_checked(length + 4) {
                    Some((body, next)) if xor(body) == 0 => {
                        frames.push(Frame::new(u16::from_be_bytes([body[1], body[2]]), &body[3..3 + length]));
                        rest = next;
                        continue;
                    }
                    None if more_may_come => break,
                    _ => {}
                }
            }
            rest = after;
        }
        self.buffer.drain(..self.buffer.len() - rest.len());
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::hex;

    const VECTORS: [&str; 5] = [
        "FE 00 21 01 20",
        "FE 0E 61 02 02 01 02 07 01 3B 89 34 01 00 FF FF FF FF ED",
        "FE 06 41 80 00 02 01 02 07 01 C0",
        "FE 0E 45 FF 34 12 00 05 80 00 02 00 00 00 34 12 01 01 33",
        "FE 17 44 81 00 00 06 00 F4 AE 0A 01 00 75 00 F5 83 34 00 00 03 11 87 01 F4 AE 1D 61",
    ];

    #[test]
    fn frames_survive_every_split() {
        let stream = VECTORS.map(hex).concat();
        for split in 0..=stream.len() {
            let mut decoder = Decoder::default();
            let frames = [decoder.push(&stream[..split]), decoder.push(&stream[split..])].concat();
            assert_eq!(frames.iter().map(Frame::encode).collect::<Vec<_>>(), VECTORS.map(hex));
            assert!(!decoder.is_waiting());
        }
    }

    #[test]
    fn a_damaged_frame_costs_only_itself() {
        let frames = Decoder::default().push(&hex("FE 02 61 01 59 07 3D FE 01 45 C0 09 8D"));
        assert_eq!(frames, [Frame::new(id::STATE_CHANGED, [9])]);
    }

    #[test]
    fn a_false_start_hides_a_frame_only_until_the_line_falls_silent() {
        let mut decoder = Decoder::default();
        assert_eq!(decoder.push(&hex("FE F0 FE 01 45 C0 09 8D")), []);
        assert_eq!(decoder.give_up(), [Frame::new(id::STATE_CHANGED, [9])]);
    }

    #[test]
    fn noise_never_fills_the_buffer() {
        let (mut random, mut decoder) = (fastrand::Rng::with_seed(2), Decoder::default());
        for _ in 0..5000 {
            let byte = |random: &mut fastrand::Rng| if random.u8(..8) == 0 { START } else { random.u8(..) };
            decoder.push(&(0..random.usize(..40)).map(|_| byte(&mut random)).collect::<Vec<_>>());
            assert!(decoder.buffer.len() < LONGEST_DATA + 5);
        }
    }
}
