//! The ZigBee cluster library: frames, and the attribute records in them.

use crate::fields::{Fields, pack};

pub const PROFILE: u16 = 0x0104;

pub const BASIC: u16 = 0x0000;
pub const DOOR_LOCK: u16 = 0x0101;
pub const IAS_ZONE: u16 = 0x0500;

pub const SUCCESS: u8 = 0x00;
pub const UNSUPPORTED_COMMAND: u8 = 0x81;
pub const UNSUPPORTED_ATTRIBUTE: u8 = 0x86;
pub const UNSUPPORTED_CLUSTER: u8 = 0xC3;

pub const BITMAP_16: u8 = 0x19;
pub const ENUM_8: u8 = 0x30;
pub const IEEE: u8 = 0xF0;

const FOR_CLUSTER: u8 = 0x01;
const HAS_MANUFACTURER: u8 = 0x04;
const FROM_SERVER: u8 = 0x08;
const NO_DEFAULT_RESPONSE: u8 = 0x10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// One that every cluster has.
    General(u8),
    Cluster(u8),
}

pub const READ: Command = Command::General(0x00);
pub const READ_RESPONSE: Command = Command::General(0x01);
pub const WRITE: Command = Command::General(0x02);
pub const WRITE_RESPONSE: Command = Command::General(0x04);
pub const CONFIGURE_REPORTING: Command = Command::General(0x06);
pub const CONFIGURE_RESPONSE: Command = Command::General(0x07);
pub const REPORT: Command = Command::General(0x0A);
pub const DEFAULT_RESPONSE: Command = Command::General(0x0B);

pub mod lock {
    use super::Command;

    pub const STATE: u16 = 0x0000;
    pub const NOT_FULLY_LOCKED: u8 = 0;
    pub const LOCKED: u8 = 1;
    pub const UNLOCKED: u8 = 2;

    pub const LOCK: Command = Command::Cluster(0x00);
    pub const UNLOCK: Command = Command::Cluster(0x01);
    /// From the lock: somebody worked it.
    pub const OPERATED: Command = Command::Cluster(0x20);
}

pub mod zone {
    use super::Command;

    pub const ENROLLED: u16 = 0x0000;
    pub const STATUS: u16 = 0x0002;
    pub const HOST_ADDRESS: u16 = 0x0010;
    /// Either alarm bit of the status.
    pub const ALARMS: u8 = 0x03;

    pub const STATUS_CHANGED: Command = Command::Cluster(0x00);
    pub const ENROL_REQUEST: Command = Command::Cluster(0x01);
    /// To the device.
    pub const ENROL_RESPONSE: Command = Command::Cluster(0x00);
}

impl Command {
    pub fn id(self) -> u8 {
        let (Self::General(id) | Self::Cluster(id)) = self;
        id
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub command: Command,
    pub sequence: u8,
    pub manufacturer: Option<u16>,
    pub from_server: bool,
    pub wants_default_response: bool,
    pub payload: Vec<u8>,
}

impl Frame {
    /// A frame from the cluster's client, which the host is.
    pub fn request(sequence: u8, command: Command, payload: impl Into<Vec<u8>>) -> Self {
        let payload = payload.into();
        Self {
            command,
            sequence,
            manufacturer: None,
            from_server: false,
            wants_default_response: true,
            payload,
        }
    }

    pub fn answer(&self, command: Command, payload: impl Into<Vec<u8>>) -> Self {
        let payload = payload.into();
        Self { command, payload, from_server: !self.from_server, wants_default_response: false, ..*self }
    }

    /// What a unicast with no other answer is owed.
    pub fn default_response(&self, status: u8) -> Option<Self> {
        let is_owed = self.command != DEFAULT_RESPONSE && (self.wants_default_response || status != SUCCESS);
        is_owed.then(|| self.answer(DEFAULT_RESPONSE, [self.command.id(), status]))
    }

    pub fn encode(&self) -> Vec<u8> {
        let flag = |bit, is_set| if is_set { bit } else { 0 };
        let mut bytes = vec![
            flag(FOR_CLUSTER, matches!(self.command, Command::Cluster(_)))
                | flag(HAS_MANUFACTURER, self.manufacturer.is_some())
                | flag(FROM_SERVER, self.from_server)
                | flag(NO_DEFAULT_RESPONSE, !self.wants_default_response),
        ];
        bytes.extend(self.manufacturer.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(pack![self.sequence, self.command.id(), &self.payload[..]]);
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let control = fields.u8()?;
        let manufacturer = if control & HAS_MANUFACTURER == 0 { None } else { Some(fields.u16()?) };
        let (sequence, id) = (fields.u8()?, fields.u8()?);
        Some(Self {
            command: if control & FOR_CLUSTER == 0 { Command::General(id) } else { Command::Cluster(id) },
            sequence,
            manufacturer,
            from_server: control & FROM_SERVER != 0,
            wants_default_response: control & NO_DEFAULT_RESPONSE == 0,
            payload: fields.0.to_vec(),
        })
    }

    /// The status that an answer carries; for a read, that of its first attribute.
    pub fn status(&self) -> Option<u8> {
        let offset = match self.command {
            READ_RESPONSE => 2,
            DEFAULT_RESPONSE => 1,
            _ => 0,
        };
        self.payload.get(offset).copied()
    }

    /// An attribute's value in a report or a read response. Records after one of unknown type
    /// cannot be found.
    pub fn attribute(&self, wanted: u16) -> Option<&[u8]> {
        if ![REPORT, READ_RESPONSE].contains(&self.command) {
            return None;
        }
        let mut records = Fields(&self.payload);
        loop {
            let id = records.u16()?;
            if self.command == READ_RESPONSE && records.u8()? != SUCCESS {
                continue;
            }
            let value = typed_value(&mut records)?;
            if id == wanted {
                return Some(value);
            }
        }
    }
}

fn typed_value<'a>(records: &mut Fields<'a>) -> Option<&'a [u8]> {
    let length = match records.u8()? {
        0x10 | 0x30 => 1,
        kind @ (0x08..=0x0F | 0x18..=0x2F) => usize::from(kind & 7) + 1,
        0x31 | 0x38 => 2,
        0x39 | 0xE0..=0xE2 => 4,
        0x3A | IEEE => 8,
        // A length of all ones means "no value".
        0x41 | 0x42 => Some(records.u8()?).filter(|length| *length != u8::MAX).map_or(0, usize::from),
        0x43 | 0x44 => Some(records.u16()?).filter(|length| *length != u16::MAX).map_or(0, usize::from),
        _ => return None,
    };
    records.take(length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::hex;

    fn frame(text: &str) -> Frame {
        let frame = Frame::decode(&hex(text)).unwrap();
        assert_eq!(frame.encode(), hex(text));
        frame
    }

    #[test]
    fn an_unlock_and_its_answer_are_as_other_hosts_write_them() {
        let unlock = Frame::request(5, lock::UNLOCK, [0]);
        assert_eq!(unlock, frame("01 05 01 00"));
        assert_eq!(unlock.answer(lock::UNLOCK, [SUCCESS]), frame("19 05 01 00"));
    }

    #[test]
    fn attributes_are_found_by_the_types_on_the_wire() {
        let names = frame("18 01 01 05 00 86 04 00 00 42 04 41 63 6D 65");
        assert_eq!((names.attribute(4), names.attribute(5)), (Some(&b"Acme"[..]), None));
        assert_eq!(frame("18 02 0A 20 00 20 1E 21 00 20 C8").attribute(0x21), Some(&[200][..]));
        let unknown_type = frame("18 02 0A 01 00 29 00 FE 02 00 4C 00 03 00 20 01");
        assert_eq!((unknown_type.attribute(1), unknown_type.attribute(3)), (Some(&[0, 0xFE][..]), None));
    }

    #[test]
    fn a_default_response_is_sent_only_where_it_is_owed() {
        assert_eq!(frame("08 09 0A 00 00 29 00 FE").default_response(SUCCESS), Some(frame("10 09 0B 0A 00")));
        assert_eq!(frame("18 0A 0A 00 00 29 00 80").default_response(SUCCESS), None);
        assert_eq!(frame("1D 34 12 07 55").default_response(0x81), Some(frame("14 34 12 07 0B 55 81")));
        assert_eq!(frame("08 03 0B 01 00").default_response(0x81), None);
    }
}
