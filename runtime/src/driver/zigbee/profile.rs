//! What each kind of device is in ZCL: its cluster, how it is set up, and what its frames mean.

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::Ieee,
};

use super::zcl::{self, Command, Frame, lock, zone};
use crate::fields::pack;

/// Seconds between a lock's reports when nothing changes.
const LONGEST_SILENCE: u16 = 3600;
/// Success, and a zone id. The host tells zones apart by address, so all have the same id.
const ENROLMENT: [u8; 2] = [zcl::SUCCESS, 1];

/// One question in setting a device up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chore {
    FindAddress,
    Bind,
    ConfigureReporting,
    WriteHostAddress,
    Enrol,
    CheckEnrolled,
    ReadState,
}

impl Chore {
    /// What the device failed to do, if it refuses.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::FindAddress => "give its address",
            Self::Bind | Self::ConfigureReporting => "agree to report changes",
            Self::WriteHostAddress | Self::Enrol | Self::CheckEnrolled => "enrol with the coordinator",
            Self::ReadState => "give its state (is it that kind of device, on that endpoint?)",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Lock,
    Contact,
}

impl Profile {
    pub fn of(kind: DeviceKind) -> Option<Self> {
        match kind {
            DeviceKind::Lock => Some(Self::Lock),
            DeviceKind::Contact => Some(Self::Contact),
            _ => None,
        }
    }

    pub fn cluster(self) -> u16 {
        match self {
            Self::Lock => zcl::DOOR_LOCK,
            Self::Contact => zcl::IAS_ZONE,
        }
    }

    /// The state is read last, so that no change falls between the read and the first report.
    pub fn setup(self) -> &'static [Chore] {
        use Chore::*;
        match self {
            Self::Lock => &[Bind, ConfigureReporting, ReadState],
            Self::Contact => &[Bind, WriteHostAddress, Enrol, CheckEnrolled, ReadState],
        }
    }

    fn state_attribute(self) -> u16 {
        match self {
            Self::Lock => lock::STATE,
            Self::Contact => zone::STATUS,
        }
    }

    pub fn read_state(self, sequence: u8) -> Frame {
        Frame::request(sequence, zcl::READ, pack![self.state_attribute()])
    }

    /// `None` for a chore that is not done in ZCL.
    pub fn question(self, chore: Chore, sequence: u8, host: Ieee) -> Option<Frame> {
        let (command, payload) = match chore {
            Chore::FindAddress | Chore::Bind => return None,
            Chore::ReadState => return Some(self.read_state(sequence)),
            Chore::ConfigureReporting => {
                (zcl::CONFIGURE_REPORTING, pack![0u8, lock::STATE, zcl::ENUM_8, 0u16, LONGEST_SILENCE])
            }
            Chore::WriteHostAddress => (zcl::WRITE, pack![zone::HOST_ADDRESS, zcl::IEEE, host]),
            Chore::Enrol => (zone::ENROL_RESPONSE, ENROLMENT.to_vec()),
            Chore::CheckEnrolled => (zcl::READ, pack![zone::ENROLLED]),
        };
        Some(Frame::request(sequence, command, payload))
    }

    pub fn command_for(self, target: DeviceState) -> Option<Command> {
        match (self, target) {
            (Self::Lock, DeviceState::Locked) => Some(lock::LOCK),
            (Self::Lock, DeviceState::Unlocked) => Some(lock::UNLOCK),
            _ => None,
        }
    }

    /// Whether the frame answers one of the host's, and so carries the host's sequence number.
    pub fn is_answer(self, frame: &Frame) -> bool {
        match frame.command {
            zcl::READ_RESPONSE | zcl::WRITE_RESPONSE | zcl::CONFIGURE_RESPONSE | zcl::DEFAULT_RESPONSE => {
                true
            }
            lock::LOCK | lock::UNLOCK => self == Self::Lock,
            _ => false,
        }
    }

    pub fn state_in(self, frame: &Frame) -> Option<DeviceState> {
        let value = match (self, frame.command) {
            (Self::Contact, zone::STATUS_CHANGED) => &frame.payload,
            _ => frame.attribute(self.state_attribute())?,
        };
        match (self, *value.first()?) {
            (Self::Lock, lock::NOT_FULLY_LOCKED) => Some(DeviceState::Jammed),
            (Self::Lock, lock::LOCKED) => Some(DeviceState::Locked),
            (Self::Lock, lock::UNLOCKED) => Some(DeviceState::Unlocked),
            (Self::Lock, _) => None,
            (Self::Contact, status) if status & zone::ALARMS == 0 => Some(DeviceState::Closed),
            (Self::Contact, _) => Some(DeviceState::Open),
        }
    }
}

/// What the host owes for a unicast from any device on its network.
pub fn reply_to(cluster: u16, frame: &Frame) -> Option<Frame> {
    match frame.command {
        zone::ENROL_REQUEST if cluster == zcl::IAS_ZONE && frame.manufacturer.is_none() => {
            Some(frame.answer(zone::ENROL_RESPONSE, ENROLMENT))
        }
        // The host has no attributes of its own.
        zcl::READ | zcl::WRITE | zcl::CONFIGURE_REPORTING => frame.default_response(zcl::UNSUPPORTED_COMMAND),
        _ => frame.default_response(zcl::SUCCESS),
    }
}
