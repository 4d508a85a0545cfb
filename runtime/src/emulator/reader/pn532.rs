//! A PN532, as far as listing type A cards takes it. The cards have ids, and no memory.

use std::{collections::BTreeMap, time::Instant};

use netwright_model::tag::TagId;

use super::Field;
use crate::driver::{
    pn532::{CHIP, Frame, WAKE_UP, command::*},
    reader::Decoder,
};

const DIAGNOSE: u8 = 0x00;
const READ_REGISTERS: u8 = 0x06;
const WRITE_REGISTERS: u8 = 0x08;
const SET_PARAMETERS: u8 = 0x12;
const POWER_DOWN: u8 = 0x16;
const EXCHANGE: u8 = 0x40;
const PASS_THROUGH: u8 = 0x42;
const DESELECT: u8 = 0x44;
const RELEASE: u8 = 0x52;
const TYPE_A: u8 = 0x00;
const FOR_EVER: u8 = 0xFF;
const SUCCESS: u8 = 0x00;
const CARD_TIMED_OUT: u8 = 0x01;

#[derive(Default)]
pub struct Chip {
    decoder: Decoder<Frame>,
    is_awake: bool,
    gives_up: bool,
    /// A poll is under way, which only a card or the host can end.
    pub is_searching: bool,
    /// It has been listed, and is silent until the field has been off.
    listed: Option<TagId>,
    registers: BTreeMap<[u8; 2], u8>,
    last_answer: Vec<u8>,
}

impl Chip {
    pub fn receive(&mut self, mut bytes: &[u8], field: &mut Field, now: Instant) -> Vec<u8> {
        if !self.is_awake {
            let Some(at) = bytes.iter().position(|byte| *byte == WAKE_UP) else { return Vec::new() };
            (bytes, self.is_awake) = (&bytes[at..], true);
        }
        let mut out = Vec::new();
        for frame in self.decoder.push(bytes) {
            self.is_searching = false;
            if frame == Frame::Repeat {
                out.extend(&self.last_answer);
            } else if frame != Frame::Ack {
                let answer = match frame.as_command() {
                    Some([command, fields @ ..]) => self.obey(*command, fields, field, now),
                    _ => Some(Frame::syntax_error()),
                };
                out.extend([Frame::Ack.encode(), self.say(answer)].concat());
            }
        }
        out
    }

    /// Goes on with a poll that found nothing so far.
    pub fn search(&mut self, field: &mut Field, now: Instant) -> Vec<u8> {
        let answer = if self.is_searching { self.poll(field, now) } else { None };
        self.say(answer)
    }

    fn say(&mut self, answer: Option<Frame>) -> Vec<u8> {
        let Some(answer) = answer else { return Vec::new() };
        self.last_answer = answer.encode();
        self.last_answer.clone()
    }

    fn poll(&mut self, field: &mut Field, now: Instant) -> Option<Frame> {
        let card = field.read(now).into_iter().find(|tag| self.listed.as_ref() != Some(tag));
        self.is_searching = card.is_none() && !self.gives_up;
        let Some(card) = card else { return self.gives_up.then(|| Frame::answer(LIST_TARGETS, &[0])) };
        // A MIFARE Classic, or with a longer id an Ultralight.
        let (request, select) = match card.bytes().len() {
            4 => (0x04, 0x08),
            7 => (0x44, 0x00),
            _ => (0x84, 0x00),
        };
        let fields = [&[1, 1, 0x00, request, select, card.bytes().len() as u8], card.bytes()].concat();
        self.listed = Some(card);
        Some(Frame::answer(LIST_TARGETS, &fields))
    }

    /// `None` while the command runs.
    fn obey(&mut self, command: u8, fields: &[u8], field: &mut Field, now: Instant) -> Option<Frame> {
        let answer = match (command, fields) {
            (DIAGNOSE, [0, ..]) => fields.to_vec(),
            (VERSION, []) => vec![CHIP, 1, 6, 0x07],
            (READ_REGISTERS, _) => {
                fields.as_chunks().0.iter().map(|at| self.registers.get(at).copied().unwrap_or(0)).collect()
            }
            (WRITE_REGISTERS, _) => {
                self.registers
                    .extend(fields.as_chunks().0.iter().map(|&[high, low, value]| ([high, low], value)));
                Vec::new()
            }
            (CONFIGURE_RADIO, &[FIELD, setting]) => {
                self.listed.take_if(|_| setting & 1 == 0);
                Vec::new()
            }
            (CONFIGURE_RADIO, &[RETRIES, _, _, retries]) => {
                self.gives_up = retries != FOR_EVER;
                Vec::new()
            }
            (SET_PARAMETERS | CONFIGURE_SAM | CONFIGURE_RADIO, [_, ..]) => Vec::new(),
            (POWER_DOWN, [_, ..]) => {
                (self.is_awake, self.listed) = (false, None);
                vec![SUCCESS]
            }
            (DESELECT | RELEASE, [_]) => vec![SUCCESS],
            (EXCHANGE | PASS_THROUGH, _) => vec![CARD_TIMED_OUT],
            (LIST_TARGETS, [1 | 2, TYPE_A, ..]) => return self.poll(field, now),
            (LIST_TARGETS, [1 | 2, _, ..]) => vec![0],
            _ => return Some(Frame::syntax_error()),
        };
        Some(Frame::answer(command, &answer))
    }
}
