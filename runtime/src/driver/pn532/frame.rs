//! The PN532's frames on its serial interface.

use crate::{
    driver::reader::{Framed, Scan},
    fields::sum,
};

const TO_CHIP: u8 = 0xD4;
const FROM_CHIP: u8 = 0xD5;
/// What the chip's buffer holds.
const LONGEST_BODY: usize = 265;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// From the chip, a command was received. From the host, it is cancelled.
    Ack,
    /// The host asks for the last answer again.
    Repeat,
    Body(Vec<u8>),
}

impl Frame {
    pub fn command(bytes: &[u8]) -> Self {
        Self::Body([&[TO_CHIP], bytes].concat())
    }

    pub(crate) fn answer(command: u8, fields: &[u8]) -> Self {
        Self::Body([&[FROM_CHIP, command.wrapping_add(1)], fields].concat())
    }

    pub(crate) fn syntax_error() -> Self {
        Self::Body(vec![0x7F])
    }

    pub(crate) fn as_command(&self) -> Option<&[u8]> {
        let Self::Body(body) = self else { return None };
        body.strip_prefix(&[TO_CHIP])
    }

    /// The fields, if this answers the command.
    pub fn answer_to(&self, command: u8) -> Option<&[u8]> {
        let Self::Body(body) = self else { return None };
        body.strip_prefix(&[FROM_CHIP, command.wrapping_add(1)])
    }

    pub fn encode(&self) -> Vec<u8> {
        let checked = |bytes: &[u8]| [bytes, &[sum(bytes).wrapping_neg()]].concat();
        let inside = match self {
            Self::Ack => vec![0x00, 0xFF],
            Self::Repeat => vec![0xFF, 0x00],
            Self::Body(body) => match u8::try_from(body.len()) {
                Ok(length) => [checked(&[length]), checked(body)].concat(),
                Err(_) => {
                    [vec![0xFF; 2], checked(&(body.len() as u16).to_be_bytes()), checked(body)].concat()
                }
            },
        };
        [&[0x00, 0x00, 0xFF], &inside[..], &[0x00]].concat()
    }
}

impl Framed for Frame {
    /// The zeros before and after a frame vary, and count as noise.
    fn scan(bytes: &[u8]) -> Scan<Self> {
        let (start, length) = match *bytes {
            // These two have no checksum, so their last zero is not spared.
            [0x00, 0xFF, 0x00, 0xFF] | [0x00, 0xFF, 0xFF, 0x00] => return Scan::Unfinished,
            [0x00, 0xFF, 0x00, 0xFF, 0x00, ..] => return Scan::Frame(Self::Ack, 4),
            [0x00, 0xFF, 0xFF, 0x00, 0x00, ..] => return Scan::Frame(Self::Repeat, 4),
            [0x00, 0xFF, 0xFF, 0xFF, high, low, check, ..] if sum(&[high, low, check]) == 0 => {
                (7, usize::from(u16::from_be_bytes([high, low])))
            }
            [0x00, 0xFF, 0xFF, 0xFF, ..] if bytes.len() < 7 => return Scan::Unfinished,
            [0x00, 0xFF, length, check, ..] if sum(&[length, check]) == 0 => (4, usize::from(length)),
            [0x00] | [0x00, 0xFF] | [0x00, 0xFF, _] => return Scan::Unfinished,
            _ => return Scan::Noise,
        };
        match bytes.get(start..=start + length) {
            _ if !(1..=LONGEST_BODY).contains(&length) => Scan::Noise,
            Some(checked) if sum(checked) == 0 => {
                Scan::Frame(Self::Body(checked[..length].to_vec()), start + length + 1)
            }
            Some(_) => Scan::Noise,
            None => Scan::Unfinished,
        }
    }
}
