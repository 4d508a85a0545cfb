//! An R200 or M100 module, as far as taking stock of tags takes it.

use std::time::Instant;

use super::Field;
use crate::driver::{
    r200::{Dialect, Frame, Kind, NO_TAG, command::*},
    reader::Decoder,
};

const MANY_ROUNDS: u8 = 0x27;
const BAD_COMMAND: u8 = 0x17;
const STRENGTH: i8 = -55;
const FACTORY_REGION: u8 = 1;
const FULL_POWER: u16 = 2600;

pub struct Chip {
    dialect: Dialect,
    decoder: Decoder<Frame>,
    pub region: u8,
    pub power: u16,
    pub rounds_left: u16,
}

impl Chip {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            decoder: Decoder::default(),
            region: FACTORY_REGION,
            power: FULL_POWER,
            rounds_left: 0,
        }
    }

    pub fn receive(&mut self, bytes: &[u8], field: &mut Field, now: Instant) -> Vec<u8> {
        let mut frames = self.decoder.push(bytes);
        frames.retain(|frame| (frame.dialect, frame.kind) == (self.dialect, Kind::Command));
        frames.iter().flat_map(|frame| self.obey(frame, field, now)).collect()
    }

    /// The next of many rounds.
    pub fn go_on(&mut self, field: &mut Field, now: Instant) -> Vec<u8> {
        let Some(left) = self.rounds_left.checked_sub(1) else { return Vec::new() };
        self.rounds_left = left;
        self.round(field, now)
    }

    fn round(&self, field: &mut Field, now: Instant) -> Vec<u8> {
        match &field.read(now)[..] {
            [] => self.answer(ERROR, &[NO_TAG]),
            tags => tags.iter().flat_map(|tag| Frame::of_tag(self.dialect, tag, STRENGTH).encode()).collect(),
        }
    }

    fn answer(&self, command: u8, fields: &[u8]) -> Vec<u8> {
        Frame { kind: Kind::Answer, ..Frame::command(self.dialect, command, fields) }.encode()
    }

    fn obey(&mut self, frame: &Frame, field: &mut Field, now: Instant) -> Vec<u8> {
        match (frame.command, &frame.fields[..]) {
            (VERSION, &[part @ 0..=2]) => {
                let text = ["M100 26dBm V1.0", "V2.3.3", "Netwright emulator"][usize::from(part)];
                return self.answer(VERSION, &[&[part], text.as_bytes()].concat());
            }
            (REGION, []) => return self.answer(REGION, &[self.region]),
            (POWER, []) => return self.answer(POWER, &self.power.to_be_bytes()),
            (ONE_ROUND, []) => return self.round(field, now),
            (MANY_ROUNDS, &[ONE_ROUND, high, low]) => {
                self.rounds_left = u16::from_be_bytes([high, low]);
                return self.go_on(field, now);
            }
            (STOP, []) => self.rounds_left = 0,
            (SET_REGION, &[region @ (1..=4 | 6)]) => self.region = region,
            (SET_POWER, &[high, low]) if u16::from_be_bytes([high, low]) <= FULL_POWER => {
                self.power = u16::from_be_bytes([high, low]);
            }
            _ => return self.answer(ERROR, &[BAD_COMMAND]),
        }
        self.answer(frame.command, &[0])
    }
}
