//! Finds out which protocol a stick speaks, and at what speed. A USB id does not tell.
//!
//! Each protocol's greeting is noise to the other, so both are sent together.

use std::time::{Duration, Instant};

use super::{BAUD, RadioError, Wire};
use crate::driver::{
    Signal,
    ezsp::{Ezsp, ash},
    znp::{self, Znp},
};

const LEAVE_BOOTLOADER: u8 = 0xEF;

#[derive(Clone, Copy)]
enum Round {
    Greet(u32),
    /// Without a reset, which an EZSP stick takes more than a second to answer.
    Ping,
    LeaveBootloader,
    /// With DTR off. Some sticks wire these pins to reset and to the bootloader.
    Rts(bool),
}

/// Each with the milliseconds to wait after it.
const ROUNDS: [(Round, u64); 11] = [
    (Round::Greet(BAUD), 500),
    (Round::Ping, 1500),
    (Round::LeaveBootloader, 1000),
    (Round::Greet(BAUD), 1500),
    (Round::Greet(460_800), 2000),
    (Round::Greet(57_600), 2000),
    (Round::Rts(false), 150),
    (Round::Rts(true), 150),
    (Round::Rts(false), 150),
    (Round::Greet(BAUD), 1500),
    (Round::Ping, 1500),
];

pub struct Detector {
    rounds: std::slice::Iter<'static, (Round, u64)>,
    baud: u32,
    znp: znp::frame::Decoder,
    ash: ash::Decoder,
    pub deadline: Instant,
}

impl Detector {
    /// Its first round is due at once.
    pub fn new(now: Instant) -> Self {
        Self {
            rounds: ROUNDS.iter(),
            baud: BAUD,
            znp: Default::default(),
            ash: Default::default(),
            deadline: now,
        }
    }

    pub fn next_round(&mut self, now: Instant) -> Result<Vec<Signal>, RadioError> {
        let &(round, millis) = self.rounds.next().ok_or(RadioError::Silent)?;
        self.deadline = now + Duration::from_millis(millis);
        self.znp = Default::default();
        Ok(match round {
            Round::Greet(baud) => {
                let retune = (std::mem::replace(&mut self.baud, baud) != baud).then_some(Signal::Baud(baud));
                let greeting = [znp::ping().encode(), ash::Packet::Reset.encode()].concat();
                retune.into_iter().chain([Signal::Bytes(greeting)]).collect()
            }
            Round::Ping => vec![Signal::Bytes(znp::ping().encode())],
            Round::LeaveBootloader => vec![Signal::Bytes(vec![LEAVE_BOOTLOADER])],
            Round::Rts(rts) => vec![Signal::Pins { dtr: false, rts }],
        })
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) -> Option<Box<dyn Wire>> {
        if let Some(znp) = self.znp.push(bytes).iter().find_map(Znp::after_ping) {
            return Some(Box::new(znp));
        }
        let has_reset = self.ash.push(bytes).iter().any(|packet| matches!(packet, ash::Packet::ResetAck(_)));
        has_reset.then(|| Box::new(Ezsp::after_reset(now)) as Box<dyn Wire>)
    }
}
