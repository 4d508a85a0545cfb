//! The frames of R200 and M100 modules.

use netwright_model::tag::TagId;

use super::command;
use crate::{
    driver::reader::{Framed, Scan},
    fields::{crc16, sum},
};

/// More than a tag with the longest id takes.
const MOST_FIELDS: usize = 128;
const HEAD: usize = 5;

/// They differ only in a frame's first and last byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// AA to DD
    #[default]
    R200,
    /// BB to 7E, also in the JRD-4035
    M100,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Command = 0,
    Answer = 1,
    Notice = 2,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub dialect: Dialect,
    pub kind: Kind,
    pub command: u8,
    pub fields: Vec<u8>,
}

impl Dialect {
    pub const ALL: [Self; 2] = [Self::R200, Self::M100];

    fn ends(self) -> (u8, u8) {
        match self {
            Self::R200 => (0xAA, 0xDD),
            Self::M100 => (0xBB, 0x7E),
        }
    }
}

impl Frame {
    pub fn command(dialect: Dialect, command: u8, fields: &[u8]) -> Self {
        Self { dialect, kind: Kind::Command, command, fields: fields.to_vec() }
    }

    pub fn of_tag(dialect: Dialect, tag: &TagId, strength: i8) -> Self {
        // The control word begins with the id's length in words.
        let checked = [&[(tag.bytes().len() as u8 / 2) << 3 | 0x04, 0], tag.bytes()].concat();
        let fields = [&strength.to_be_bytes(), &checked[..], &(!crc16(&checked)).to_be_bytes()].concat();
        Self { dialect, kind: Kind::Notice, command: command::ONE_ROUND, fields }
    }

    /// The fields, if this answers the command.
    pub fn answer_to(&self, command: u8) -> Option<&[u8]> {
        (self.kind == Kind::Answer && self.command == command).then_some(&self.fields)
    }

    /// The id in a notice, if the tag's own checksum holds.
    pub fn tag(&self) -> Option<TagId> {
        let (checked, crc) = self.fields.get(1..)?.split_last_chunk()?;
        let is_sound = self.kind == Kind::Notice && !crc16(checked) == u16::from_be_bytes(*crc);
        checked.get(2..).filter(|_| is_sound).map(TagId::from_bytes)
    }

    pub fn encode(&self) -> Vec<u8> {
        let ((first, last), length) = (self.dialect.ends(), (self.fields.len() as u16).to_be_bytes());
        let inside = [&[self.kind as u8, self.command], &length, &self.fields[..]].concat();
        [&[first], &inside[..], &[sum(&inside), last]].concat()
    }
}

impl Framed for Frame {
    fn scan(bytes: &[u8]) -> Scan<Self> {
        let Some(dialect) = Dialect::ALL.into_iter().find(|it| bytes.first() == Some(&it.ends().0)) else {
            return Scan::Noise;
        };
        let Some(&[_, kind, command, high, low]) = bytes.first_chunk::<HEAD>() else {
            return Scan::Unfinished;
        };
        let length = usize::from(u16::from_be_bytes([high, low]));
        let kind = [Kind::Command, Kind::Answer, Kind::Notice].into_iter().find(|it| *it as u8 == kind);
        let Some(kind) = kind.filter(|_| length <= MOST_FIELDS) else { return Scan::Noise };
        let end = HEAD + length;
        match bytes.get(end..end + 2) {
            Some(tail) if tail == [sum(&bytes[1..end]), dialect.ends().1] => {
                Scan::Frame(Self { dialect, kind, command, fields: bytes[HEAD..end].to_vec() }, end + 2)
            }
            Some(_) => Scan::Noise,
            None => Scan::Unfinished,
        }
    }
}
