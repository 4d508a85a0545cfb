//! TI Z-Stack 3 coordinators, through their serial protocol, ZNP.

pub(crate) mod frame;
pub(crate) mod memory;
mod service;
#[cfg(test)]
mod tests;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use frame::{Decoder, id};
pub(crate) use service::Dialect;
pub(crate) use service::RUNNING_COORDINATOR;
pub use service::interpret;

use super::{
    coordinator::{Answer, Firmware, Frame, Heard, RadioError, Wire},
    expire,
};
use crate::fields::Fields;

const REPLY_WITHIN: Duration = Duration::from_secs(6);
/// A frame that pauses for this long was noise.
const FRAME_GAP: Duration = Duration::from_millis(250);
const HAS_ZSTACK_3: u16 = 0x0400;

#[derive(Default)]
pub struct Znp {
    decoder: Decoder,
    gap_ends: Option<Instant>,
    /// The one request that the stick has not replied to.
    request: Option<u16>,
    output: Vec<u8>,
    heard: VecDeque<Heard>,
}

pub(super) fn ping() -> Frame {
    Frame::new(id::PING, [])
}

impl Znp {
    /// `None` unless the frame answers a ping.
    pub fn after_ping(reply: &Frame) -> Option<Self> {
        let capabilities = Fields(&reply.data).u16().filter(|_| reply.id == id::reply_to(id::PING))?;
        let first = match capabilities & HAS_ZSTACK_3 {
            0 => Heard::Failed(RadioError::OldZStack),
            _ => Heard::Ready(Firmware::Znp),
        };
        Some(Self { heard: [first].into(), ..Self::default() })
    }

    fn take(&mut self, frames: Vec<Frame>) {
        for frame in frames {
            let is_rejected = |request: &mut u16| {
                frame.id == id::REJECTED && frame.data.get(1..3) == Some(&request.to_be_bytes())
            };
            if frame.id == id::RESTARTED {
                self.request = None;
                self.heard.extend([Heard::Gone, Heard::Ready(Firmware::Znp)]);
            } else if self.request.take_if(is_rejected).is_some() {
                self.heard.push_back(Heard::Answer(Answer::Rejected));
            } else if self.request.take_if(|request| id::reply_to(*request) == frame.id).is_some() {
                self.heard.push_back(Heard::Answer(Answer::Data(frame.data)));
            } else {
                self.heard.push_back(Heard::Notice(frame));
            }
        }
    }
}

impl Wire for Znp {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        let frames = self.decoder.push(bytes);
        self.gap_ends = self.decoder.is_waiting().then_some(now + FRAME_GAP);
        self.take(frames);
    }

    fn request(&mut self, request: &Frame, _: Instant) -> Duration {
        self.request = Some(request.id);
        self.output.extend(request.encode());
        REPLY_WITHIN
    }

    /// A soft reset: a hard one can drop the USB port.
    fn reset(&mut self, _: Instant) {
        self.output.extend(Frame::new(id::RESET, [1]).encode());
    }

    fn wake(&mut self, now: Instant) {
        if expire(&mut self.gap_ends, now) {
            let frames = self.decoder.give_up();
            self.take(frames);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.gap_ends
    }

    fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    fn poll_heard(&mut self) -> Option<Heard> {
        self.heard.pop_front()
    }
}
