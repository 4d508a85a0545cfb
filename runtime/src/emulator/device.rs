//! A lock or a contact on an emulated network. It reports only once it has been set up to.

use std::{
    fmt,
    time::{Duration, Instant},
};

use netwright_model::{device::DeviceState, site::Ieee};

use crate::{
    driver::zigbee::{
        Packet,
        profile::Profile,
        zcl::{self, Frame, lock, zone},
        zdo,
    },
    fields::{Fields, pack},
};

pub const ENDPOINT: u8 = 1;
const BOLT_TRAVEL: Duration = Duration::from_millis(150);

/// A ZCL frame that the host sent to a device, whether or not the device was answering.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Received {
    pub ieee: Ieee,
    pub cluster: u16,
    pub bytes: Vec<u8>,
}

impl Received {
    /// The state asked for, if this is a command to a lock.
    pub fn lock_command(&self) -> Option<DeviceState> {
        match (self.cluster, Frame::decode(&self.bytes)?.command) {
            (zcl::DOOR_LOCK, lock::LOCK) => Some(DeviceState::Locked),
            (zcl::DOOR_LOCK, lock::UNLOCK) => Some(DeviceState::Unlocked),
            _ => None,
        }
    }
}

impl fmt::Display for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cluster {:04X}:", self.ieee, self.cluster)?;
        self.bytes.iter().try_for_each(|byte| write!(f, " {byte:02X}"))?;
        match self.lock_command() {
            Some(DeviceState::Locked) => f.write_str(" (lock)"),
            Some(_) => f.write_str(" (unlock)"),
            None => Ok(()),
        }
    }
}

pub struct Device {
    pub ieee: Ieee,
    pub short: u16,
    pub profile: Profile,
    pub state: DeviceState,
    pub answers: bool,
    /// Where the bolt is going, and when it gets there.
    pub moving: Option<(DeviceState, Instant)>,
    host: Ieee,
    /// For a lock, that it is bound to the host; for a contact, that it has the host's address.
    knows_host: bool,
    /// For a lock, that reporting is configured; for a contact, that it is enrolled.
    reports: bool,
    sequence: u8,
}

impl Device {
    pub fn new(ieee: Ieee, short: u16, profile: Profile, host: Ieee) -> Self {
        let state = match profile {
            Profile::Lock => DeviceState::Locked,
            Profile::Contact => DeviceState::Closed,
        };
        Self {
            ieee,
            short,
            profile,
            state,
            answers: true,
            moving: None,
            host,
            knows_host: false,
            reports: false,
            sequence: 0,
        }
    }

    fn packet(&self, frame: &Frame) -> Packet {
        Packet {
            peer: self.short,
            endpoint: ENDPOINT,
            cluster: self.profile.cluster(),
            payload: frame.encode(),
        }
    }

    /// The state as the wire has it: the attribute's type and value.
    fn typed_state(&self) -> Vec<u8> {
        match self.state {
            DeviceState::Locked => vec![zcl::ENUM_8, lock::LOCKED],
            DeviceState::Unlocked => vec![zcl::ENUM_8, lock::UNLOCKED],
            DeviceState::Open => pack![zcl::BITMAP_16, 1u16],
            DeviceState::Closed => pack![zcl::BITMAP_16, 0u16],
            _ => vec![zcl::ENUM_8, lock::NOT_FULLY_LOCKED],
        }
    }

    /// Gives the report, if there is one to send.
    pub fn change_to(&mut self, state: DeviceState) -> Option<Packet> {
        let changed = std::mem::replace(&mut self.state, state) != state;
        if !(changed && self.answers && self.knows_host && self.reports) {
            return None;
        }
        let value = self.typed_state();
        let (command, payload) = match self.profile {
            Profile::Lock => (zcl::REPORT, pack![lock::STATE, &value[..]]),
            // The status, then the extended status, the zone and the delay.
            Profile::Contact => (zone::STATUS_CHANGED, pack![&value[1..], [0, 1], 0u16]),
        };
        self.sequence = self.sequence.wrapping_add(1);
        Some(self.packet(&Frame { from_server: true, ..Frame::request(self.sequence, command, payload) }))
    }

    pub fn answer_zdo(&mut self, request: &Packet) -> Option<Packet> {
        let mut body = Fields(&request.payload);
        let sequence = body.u8()?;
        let addresses = pack![sequence, 0u8, self.ieee, self.short];
        let payload = match request.cluster {
            zdo::FIND_SHORT if body.ieee()? == self.ieee => addresses,
            zdo::FIND_IEEE if body.u16()? == self.short => addresses,
            zdo::BIND => {
                let (source, endpoint, cluster) = (body.ieee()?, body.u8()?, body.u16()?);
                let is_own = (source, endpoint, cluster) == (self.ieee, ENDPOINT, self.profile.cluster());
                self.knows_host |=
                    is_own && self.profile == Profile::Lock && body.skip(1)?.ieee()? == self.host;
                vec![sequence, if is_own { 0 } else { 0x82 }]
            }
            _ => return None,
        };
        Some(Packet {
            peer: self.short,
            endpoint: zdo::ENDPOINT,
            cluster: request.cluster + zdo::ANSWER,
            payload,
        })
    }

    pub fn answer_zcl(&mut self, packet: &Packet, now: Instant) -> Option<Packet> {
        let frame = Frame::decode(&packet.payload).filter(|_| packet.endpoint == ENDPOINT)?;
        let answer = match (self.profile, frame.command) {
            _ if packet.cluster != self.profile.cluster() => {
                frame.default_response(zcl::UNSUPPORTED_CLUSTER)?
            }
            (_, zcl::READ) => frame.answer(zcl::READ_RESPONSE, self.read(Fields(&frame.payload))),
            (Profile::Lock, zcl::CONFIGURE_REPORTING) => {
                self.reports |= frame.payload.starts_with(&pack![0u8, lock::STATE, zcl::ENUM_8]);
                frame.answer(zcl::CONFIGURE_RESPONSE, [zcl::SUCCESS])
            }
            (Profile::Lock, command @ (lock::LOCK | lock::UNLOCK)) => {
                let target = if command == lock::LOCK { DeviceState::Locked } else { DeviceState::Unlocked };
                self.moving = Some((target, now + BOLT_TRAVEL));
                frame.answer(command, [zcl::SUCCESS])
            }
            (Profile::Contact, zcl::WRITE) => {
                self.knows_host = frame.payload == pack![zone::HOST_ADDRESS, zcl::IEEE, self.host];
                frame.answer(zcl::WRITE_RESPONSE, [zcl::SUCCESS])
            }
            (Profile::Contact, zone::ENROL_RESPONSE) => {
                self.reports = self.knows_host && frame.payload.first() == Some(&zcl::SUCCESS);
                frame.default_response(zcl::SUCCESS)?
            }
            _ => frame.default_response(zcl::UNSUPPORTED_COMMAND)?,
        };
        Some(Packet { cluster: packet.cluster, ..self.packet(&answer) })
    }

    fn read(&self, mut ids: Fields) -> Vec<u8> {
        let record = |id: u16| match (self.profile, id) {
            (Profile::Lock, lock::STATE) | (Profile::Contact, zone::STATUS) => {
                pack![id, zcl::SUCCESS, &self.typed_state()[..]]
            }
            (Profile::Contact, zone::ENROLLED) => {
                pack![id, zcl::SUCCESS, zcl::ENUM_8, u8::from(self.reports)]
            }
            _ => pack![id, zcl::UNSUPPORTED_ATTRIBUTE],
        };
        // No more than fit in one radio frame.
        std::iter::from_fn(|| ids.u16()).take(12).flat_map(record).collect()
    }
}
