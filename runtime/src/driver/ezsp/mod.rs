//! Silicon Labs coordinators, through their serial protocol, EZSP, from version 8.

pub(crate) mod ash;
mod forming;
pub(crate) mod layout;
mod service;
#[cfg(test)]
mod tests;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use ash::{Channel, Decoder, Packet};
pub use layout::Layout;
use layout::id;
pub(super) use service::Dialect;
pub use service::interpret;

use super::{
    coordinator::{Answer, Firmware, Frame, Heard, RadioError, Wire},
    earliest, expire,
};
use crate::fields::{Fields, pack};

pub const OLDEST_VERSION: u8 = 8;
const REPLY_WITHIN: Duration = Duration::from_secs(10);
const RESET_AGAIN_AFTER: Duration = Duration::from_secs(5);
const IS_RESPONSE: u8 = 0x80;
const IS_CALLBACK: u8 = 0x18;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// The stick's first command must have the short header of old versions.
    #[default]
    AskingVersion,
    /// Its second must repeat that version.
    Agreeing(Firmware),
    Ready,
    Resetting,
}

#[derive(Default)]
pub struct Ezsp {
    phase: Phase,
    decoder: Decoder,
    channel: Channel,
    reset_again_at: Option<Instant>,
    sequence: u8,
    heard: VecDeque<Heard>,
}

impl Ezsp {
    pub fn after_reset(now: Instant) -> Self {
        let mut ezsp = Self::default();
        ezsp.ask_version(now);
        ezsp
    }

    fn ask_version(&mut self, now: Instant) {
        (self.phase, self.channel, self.reset_again_at, self.sequence) = Default::default();
        self.channel.send(vec![self.sequence, 0, id::VERSION as u8, OLDEST_VERSION], now);
    }

    /// `None` for a frame that is too short, or that answers nothing.
    fn take(&mut self, payload: &[u8], now: Instant) -> Option<()> {
        let mut fields = Fields(payload);
        let (sequence, control) = (fields.u8()?, fields.u8().filter(|control| control & IS_RESPONSE != 0)?);
        if self.phase == Phase::AskingVersion {
            fields.u8().filter(|id| *id == id::VERSION as u8)?;
            let (version, release) = (fields.u8()?, fields.skip(1)?.u16()?);
            if version < OLDEST_VERSION {
                self.heard.push_back(Heard::Failed(RadioError::OldEzsp(version)));
            } else {
                self.phase = Phase::Agreeing(Firmware::Ezsp { version, release });
                self.request(&Frame::new(id::VERSION, [version]), now);
            }
            return Some(());
        }
        let frame = Frame::new(fields.skip(1)?.u16()?, fields.0);
        let heard = match self.phase {
            Phase::Ready if control & IS_CALLBACK != 0 => Heard::Notice(frame),
            _ if control & IS_CALLBACK != 0 || sequence != self.sequence => return None,
            Phase::Agreeing(firmware) => Heard::Ready(firmware),
            _ if frame.id == id::REJECTED => Heard::Answer(Answer::Rejected),
            _ => Heard::Answer(Answer::Data(frame.data)),
        };
        self.phase = Phase::Ready;
        self.heard.push_back(heard);
        Some(())
    }

    /// The network outlasts this.
    fn recover(&mut self, now: Instant) {
        self.heard.push_back(Heard::Gone);
        self.reset(now);
    }
}

impl Wire for Ezsp {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        for packet in self.decoder.push(bytes) {
            match packet {
                Packet::ResetAck(_) => {
                    self.heard.push_back(Heard::Gone);
                    self.ask_version(now);
                }
                _ if self.phase == Phase::Resetting => {}
                Packet::Error(_) => self.recover(now),
                packet => _ = self.channel.receive(packet, now).and_then(|payload| self.take(&payload, now)),
            }
        }
    }

    fn request(&mut self, request: &Frame, now: Instant) -> Duration {
        self.sequence = self.sequence.wrapping_add(1);
        self.channel.send(pack![self.sequence, [0, 1], request.id, &request.data[..]], now);
        REPLY_WITHIN
    }

    fn reset(&mut self, now: Instant) {
        (self.phase, self.channel) = (Phase::Resetting, Channel::default());
        self.channel.output = Packet::Reset.encode();
        self.reset_again_at = Some(now + RESET_AGAIN_AFTER);
    }

    fn wake(&mut self, now: Instant) {
        self.channel.wake(now);
        if self.channel.is_broken || expire(&mut self.reset_again_at, now) {
            self.recover(now);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        earliest([self.channel.deadline(), self.reset_again_at])
    }

    fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.channel.output)
    }

    fn poll_heard(&mut self) -> Option<Heard> {
        self.heard.pop_front()
    }
}
