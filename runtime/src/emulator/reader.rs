//! An EM4100 reader.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::tag::TagId;

use super::{Emulator, EmulatorError};
use crate::driver::em4100::Framing;

const REPEAT_EVERY: Duration = Duration::from_millis(65);
const READS_IN_A_TAP: usize = 3;

pub struct Reader {
    framing: Framing,
    frames: VecDeque<(Instant, Vec<u8>)>,
}

impl Reader {
    pub fn new(framing: Framing) -> Self {
        Self { framing, frames: VecDeque::new() }
    }

    /// Holds a tag to the reader for a moment, after any that is there now.
    pub fn show(&mut self, tag: &TagId, now: Instant) -> Result<(), EmulatorError> {
        let id = tag.bytes().try_into().map_err(|_| EmulatorError::NotEm4100(tag.clone()))?;
        for _ in 0..if self.framing.repeats() { READS_IN_A_TAP } else { 1 } {
            let at = self.frames.back().map_or(now, |(last, _)| *last + REPEAT_EVERY);
            self.frames.push_back((at, self.framing.encode(id)));
        }
        Ok(())
    }
}

impl Emulator for Reader {
    /// These readers only transmit.
    fn receive(&mut self, _: &[u8], _: Instant) {}

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        let due = self.frames.partition_point(|(at, _)| *at <= now);
        self.frames.drain(..due).flat_map(|(_, frame)| frame).collect()
    }

    fn deadline(&self) -> Option<Instant> {
        self.frames.front().map(|(at, _)| *at)
    }
}
