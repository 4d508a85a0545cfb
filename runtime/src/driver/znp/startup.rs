//! Brings a Z-Stack stick from an open port to a running coordinator.
//!
//! The command that resumes a network also forms one on a blank stick. The only way to it is
//! through the steps that find a network, and nothing here writes to the stick's memory.

use std::time::{Duration, Instant};

use netwright_model::site::Ieee;

use super::{
    REPLY_WITHIN,
    frame::{Frame, id},
};
use crate::{
    driver::{
        Signal,
        zigbee::{HOST_ENDPOINT, RadioError, zcl},
    },
    fields::{Fields, pack},
};

pub const NV_NETWORK: u16 = 0x0021;
pub const NV_ON_NETWORK: u16 = 0x0055;
pub const RUNNING_COORDINATOR: u8 = 9;
const HAS_ZSTACK_3: u16 = 0x0400;
const ENDPOINT_EXISTS: u8 = 0xB8;
const LEAVE_BOOTLOADER: u8 = 0xEF;
const DETECT_ROUNDS: u8 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Detect(u8),
    Reset,
    ReadNetwork,
    ReadOnNetwork,
    Resume,
    AwaitRunning,
    Identify,
    AddEndpoint(Ieee),
    AskForZdo(Ieee),
}

pub struct Startup {
    step: Step,
    /// The stick may say that it runs before it replies to the command that starts it.
    running: bool,
    pub deadline: Instant,
}

pub enum Progress {
    Wait,
    Send(Signal),
    Ready(Ieee),
    Failed(RadioError),
}

impl Startup {
    pub fn after_opening(now: Instant) -> (Self, Progress) {
        Self::at(Step::Detect(0), now)
    }

    pub fn after_restart(now: Instant) -> (Self, Progress) {
        Self::at(Step::ReadNetwork, now)
    }

    fn at(step: Step, now: Instant) -> (Self, Progress) {
        let mut startup = Self { step, running: false, deadline: now };
        let progress = startup.enter(step, now);
        (startup, progress)
    }

    fn enter(&mut self, step: Step, now: Instant) -> Progress {
        let (signal, patience) = match step {
            Step::Detect(round) => {
                let (signal, millis) = detection(round);
                (Some(signal), Duration::from_millis(millis))
            }
            Step::Reset => (step.request().map(bytes), Duration::from_secs(30)),
            Step::AwaitRunning => (None, Duration::from_secs(60)),
            _ => (step.request().map(bytes), REPLY_WITHIN),
        };
        self.step = step;
        self.deadline = now + patience;
        signal.map_or(Progress::Wait, Progress::Send)
    }

    pub fn timed_out(&mut self, now: Instant) -> Progress {
        match self.step {
            Step::Detect(round) if round < DETECT_ROUNDS => self.enter(Step::Detect(round + 1), now),
            Step::Detect(_) => Progress::Failed(RadioError::Silent),
            step => Progress::Failed(RadioError::Stalled(step.purpose())),
        }
    }

    pub fn receive(&mut self, frame: &Frame, now: Instant) -> Progress {
        let request = self.step.request().map(|request| request.id);
        match frame.id {
            id::RESTARTED if !matches!(self.step, Step::Detect(_)) => {
                self.running = false;
                self.enter(Step::ReadNetwork, now)
            }
            id::STATE_CHANGED if frame.data.first() == Some(&RUNNING_COORDINATOR) => {
                self.running = true;
                if self.step == Step::AwaitRunning { self.enter(Step::Identify, now) } else { Progress::Wait }
            }
            id::REJECTED if request.is_some_and(|id| frame.data.get(1..3) == Some(&id.to_be_bytes())) => {
                Progress::Failed(RadioError::Refused(self.step.purpose()))
            }
            reply if self.step != Step::Reset && Some(reply) == request.map(id::reply_to) => {
                let refused = Progress::Failed(RadioError::Refused(self.step.purpose()));
                self.reply(Fields(&frame.data), now).unwrap_or(refused)
            }
            _ => Progress::Wait,
        }
    }

    /// `None` if the reply is a refusal or makes no sense.
    fn reply(&mut self, mut reply: Fields, now: Instant) -> Option<Progress> {
        let next = match self.step {
            Step::Detect(_) if reply.u16()? & HAS_ZSTACK_3 == 0 => {
                return Some(Progress::Failed(RadioError::OldFirmware));
            }
            Step::Detect(_) => Step::Reset,
            Step::ReadNetwork if reply.u8()? == 0 && holds_network(reply.counted()?)? => Step::ReadOnNetwork,
            Step::ReadOnNetwork if reply.u8()? == 0 && reply.counted()? == [1] => Step::Resume,
            Step::ReadNetwork | Step::ReadOnNetwork => return Some(Progress::Failed(RadioError::NoNetwork)),
            Step::Resume if reply.u8()? == 0 => Step::Identify,
            Step::Identify if reply.u8()? == 0 => {
                let (ieee, state) = (reply.ieee()?, reply.skip(3)?.u8()?);
                let is_running = self.running || state == RUNNING_COORDINATOR;
                if is_running { Step::AddEndpoint(ieee) } else { Step::AwaitRunning }
            }
            Step::AddEndpoint(ieee) if matches!(reply.u8()?, 0 | ENDPOINT_EXISTS) => Step::AskForZdo(ieee),
            Step::AskForZdo(ieee) if reply.u8()? == 0 => return Some(Progress::Ready(ieee)),
            _ => return None,
        };
        Some(self.enter(next, now))
    }
}

impl Step {
    fn request(self) -> Option<Frame> {
        Some(match self {
            Self::Detect(_) => Frame::new(id::PING, []),
            // A soft reset: a hard one can drop the USB port.
            Self::Reset => Frame::new(id::RESET, [1]),
            Self::ReadNetwork => Frame::new(id::NV_READ, pack![NV_NETWORK, 0u16]),
            Self::ReadOnNetwork => Frame::new(id::NV_READ, pack![NV_ON_NETWORK, 0u16]),
            Self::Resume => Frame::new(id::COMMISSION, [4]),
            Self::AwaitRunning => return None,
            Self::Identify => Frame::new(id::DEVICE_INFO, []),
            Self::AddEndpoint(_) => {
                let configuration_tool = pack![HOST_ENDPOINT, zcl::PROFILE, 0x0005u16, [0, 0]];
                let clusters = pack![1u8, zcl::BASIC, 2u8, zcl::IAS_ZONE, zcl::DOOR_LOCK];
                Frame::new(id::ADD_ENDPOINT, [configuration_tool, clusters].concat())
            }
            Self::AskForZdo(_) => Frame::new(id::RAW_ZDO, [0xFF, 0xFF]),
        })
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Detect(_) => "answer a ping",
            Self::Reset => "restart",
            Self::ReadNetwork | Self::ReadOnNetwork => "describe its network",
            Self::Resume | Self::AwaitRunning => "resume its network",
            Self::Identify => "give its address",
            Self::AddEndpoint(_) | Self::AskForZdo(_) => "pass messages on",
        }
    }
}

fn bytes(frame: Frame) -> Signal {
    Signal::Bytes(frame.encode())
}

/// What to try on a silent stick, and for how many milliseconds. The rounds last ten seconds.
fn detection(round: u8) -> (Signal, u64) {
    match round {
        1 => (Signal::Bytes(vec![LEAVE_BOOTLOADER]), 2000),
        // Some sticks wire these pins to reset and to the bootloader.
        3..=5 => (Signal::Pins { dtr: false, rts: round == 4 }, 150),
        _ => (bytes(Frame::new(id::PING, [])), 500),
    }
}

/// `None` for a record of unknown layout.
fn holds_network(record: &[u8]) -> Option<bool> {
    let (channel, key_loaded) = match record.len() {
        110 => (22, 61),
        116 => (24, 65),
        _ => return None,
    };
    Some(record[channel] != 0 && record[key_loaded] != 0)
}
