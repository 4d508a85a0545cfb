//! The ZigBee cluster library: frames, and the attribute records in them.

use crate::fields::{Fields, pack};

pub const PROFILE: u16 = 0x0104;

pub const BASIC: u16 = 0x0000;
pub const POWER: u16 = 0x0001;
pub const ON_OFF: u16 = 0x0006;
pub const LEVEL: u16 = 0x0008;
pub const ANALOG_INPUT: u16 = 0x000C;
pub const ANALOG_OUTPUT: u16 = 0x000D;
pub const DOOR_LOCK: u16 = 0x0101;
pub const THERMOSTAT: u16 = 0x0201;
pub const ILLUMINANCE: u16 = 0x0400;
pub const TEMPERATURE: u16 = 0x0402;
pub const HUMIDITY: u16 = 0x0405;
pub const OCCUPANCY: u16 = 0x0406;
pub const IAS_ZONE: u16 = 0x0500;
pub const WARNING_DEVICE: u16 = 0x0502;

pub const SUCCESS: u8 = 0x00;
pub const UNSUPPORTED_COMMAND: u8 = 0x81;
pub const UNSUPPORTED_ATTRIBUTE: u8 = 0x86;
pub const BAD_VALUE: u8 = 0x87;
pub const UNSUPPORTED_CLUSTER: u8 = 0xC3;

pub const BOOLEAN: u8 = 0x10;
pub const BITMAP_8: u8 = 0x18;
pub const BITMAP_16: u8 = 0x19;
pub const UNSIGNED_8: u8 = 0x20;
pub const UNSIGNED_16: u8 = 0x21;
pub const SIGNED_16: u8 = 0x29;
pub const ENUM_8: u8 = 0x30;
pub const ENUM_16: u8 = 0x31;
pub const FLOAT: u8 = 0x39;
pub const TEXT: u8 = 0x42;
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

pub mod basic {
    pub const MAKER: u16 = 0x0004;
    pub const MODEL: u16 = 0x0005;
}

/// A button sends these to the host.
pub mod on_off {
    use super::Command;

    pub const OFF: Command = Command::Cluster(0x00);
    pub const ON: Command = Command::Cluster(0x01);
    pub const TOGGLE: Command = Command::Cluster(0x02);
}

/// With the level and the time to take, it also switches the light on.
pub const MOVE_TO_LEVEL: Command = Command::Cluster(0x04);
pub const START_WARNING: Command = Command::Cluster(0x00);

pub mod lock {
    use super::Command;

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

    pub const HOST_ADDRESS: u16 = 0x0010;
    /// Either alarm bit of the status.
    pub const ALARMS: u8 = 0x03;

    pub const MOTION: u16 = 0x000D;
    pub const CONTACT: u16 = 0x0015;
    pub const FIRE: u16 = 0x0028;
    pub const WATER: u16 = 0x002A;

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
    pub fn attribute(&self, wanted: u16) -> Option<Typed<'_>> {
        if ![REPORT, READ_RESPONSE].contains(&self.command) {
            return None;
        }
        let mut records = Fields(&self.payload);
        loop {
            let id = records.u16()?;
            if self.command == READ_RESPONSE && records.u8()? != SUCCESS {
                continue;
            }
            let value = Typed::read(&mut records)?;
            if id == wanted {
                return Some(value);
            }
        }
    }
}

/// A value, with the type that it has on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Typed<'a> {
    pub kind: u8,
    pub bytes: &'a [u8],
}

impl<'a> Typed<'a> {
    pub fn read(records: &mut Fields<'a>) -> Option<Self> {
        let kind = records.u8()?;
        let length = match kind {
            // A length of all ones means "no value".
            0x41 | TEXT => Some(records.u8()?).filter(|length| *length != u8::MAX).map_or(0, usize::from),
            0x43 | 0x44 => Some(records.u16()?).filter(|length| *length != u16::MAX).map_or(0, usize::from),
            _ => size_of_type(kind)?,
        };
        Some(Self { kind, bytes: records.take(length)? })
    }

    /// `None` for "no value", and for what is no number.
    pub fn number(self) -> Option<f64> {
        let bits = 8 * u32::try_from(self.bytes.len()).ok().filter(|length| (1..=8).contains(length))?;
        let raw = self.bytes.iter().rev().fold(0u64, |raw, byte| raw << 8 | u64::from(*byte));
        let number = match self.kind {
            0x18..=0x1F => raw as f64,
            BOOLEAN | 0x20..=0x27 | ENUM_8 | ENUM_16 if raw != u64::MAX >> (64 - bits) => raw as f64,
            0x28..=0x2F if raw != 1 << (bits - 1) => {
                ((raw << (64 - bits)).cast_signed() >> (64 - bits)) as f64
            }
            // By way of its shortest decimal form, so that 21.3 does not become 21.299999237.
            FLOAT => f32::from_bits(raw as u32).to_string().parse().ok()?,
            0x3A => f64::from_bits(raw),
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    /// Without what could upset a terminal.
    pub fn text(self) -> Option<String> {
        let text = String::from_utf8_lossy(self.bytes).replace(char::is_control, "");
        Some(text.trim().to_owned()).filter(|text| self.kind == TEXT && !text.is_empty())
    }
}

/// `None` unless the type has a fixed size.
pub fn size_of_type(kind: u8) -> Option<usize> {
    Some(match kind {
        BOOLEAN | ENUM_8 => 1,
        0x08..=0x0F | 0x18..=0x2F => usize::from(kind & 7) + 1,
        ENUM_16 | 0x38 => 2,
        FLOAT | 0xE0..=0xE2 => 4,
        0x3A | IEEE => 8,
        _ => return None,
    })
}

/// A number as an attribute of a fixed size holds it.
pub fn encode_number(kind: u8, number: f64) -> Vec<u8> {
    match kind {
        FLOAT => (number as f32).to_le_bytes().to_vec(),
        _ => (number.round() as i64).to_le_bytes()[..size_of_type(kind).unwrap_or(0)].to_vec(),
    }
}

/// Whether an order to report an attribute of this type says how much it must change.
pub fn has_threshold(kind: u8) -> bool {
    matches!(kind, 0x20..=0x2F | 0x38..=0x3A | 0xE0..=0xE2)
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
        assert_eq!(
            (names.attribute(4).and_then(Typed::text), names.attribute(5)),
            (Some("Acme".into()), None)
        );
        assert_eq!(frame("18 02 0A 20 00 20 1E 21 00 20 C8").attribute(0x21).unwrap().number(), Some(200.0));
        let unknown_type = frame("18 02 0A 01 00 29 00 FE 02 00 4C 00 03 00 20 01");
        assert_eq!(
            (unknown_type.attribute(1).unwrap().number(), unknown_type.attribute(3)),
            (Some(-512.0), None)
        );
    }

    #[test]
    fn no_value_is_no_number() {
        for (value, number) in [
            ("29 00 80", None),
            ("29 FF FF", Some(-1.0)),
            ("21 FF FF", None),
            ("10 FF", None),
            ("18 FF", Some(255.0)),
            ("2F 00 00 00 00 00 00 00 80", None),
            ("39 00 00 C0 7F", None),
            ("39 66 66 AA 41", Some(21.3)),
            ("42 FF", None),
        ] {
            assert_eq!(Typed::read(&mut Fields(&hex(value))).unwrap().number(), number, "{value}");
        }
    }

    #[test]
    fn a_cut_frame_gives_a_value_whole_or_not_at_all_and_random_ones_give_no_panic() {
        let whole = hex("1C 34 12 02 01 05 00 86 04 00 00 42 02 41 63 00 00 00 29 66 08");
        for cut in 0..=whole.len() {
            let number = Frame::decode(&whole[..cut]).and_then(|frame| frame.attribute(0)?.number());
            assert_eq!(number, (cut == whole.len()).then_some(2150.0));
        }
        let (mut random, mut numbers) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..20_000 {
            let value: Vec<u8> = (0..random.usize(..12)).map(|_| random.u8(..)).collect();
            let report = Frame::decode(&[&hex("18 01 0A 00 00"), &value[..]].concat()).unwrap();
            let found = report.attribute(0).map(|value| (value.text(), value.number()));
            assert!(
                found
                    .as_ref()
                    .and_then(|it| it.0.as_ref())
                    .is_none_or(|text| !text.contains(char::is_control))
            );
            numbers += usize::from(found.and_then(|it| it.1).is_some_and(f64::is_finite));
        }
        assert!(numbers > 500);
    }

    #[test]
    fn a_default_response_is_sent_only_where_it_is_owed() {
        assert_eq!(frame("08 09 0A 00 00 29 00 FE").default_response(SUCCESS), Some(frame("10 09 0B 0A 00")));
        assert_eq!(frame("18 0A 0A 00 00 29 00 80").default_response(SUCCESS), None);
        assert_eq!(frame("1D 34 12 07 55").default_response(0x81), Some(frame("14 34 12 07 0B 55 81")));
        assert_eq!(frame("08 03 0B 01 00").default_response(0x81), None);
    }
}
