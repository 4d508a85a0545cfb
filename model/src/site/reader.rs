//! The tag readers that a site can name, and the ids that each can read.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Device, READER_BAUD, Site};
use crate::tag::TagId;

/// In dBm. The least that every module has, since a door should not open for a tag across the room.
pub const UHF_POWER: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReaderKind {
    Em4100,
    Pn532,
    R200,
}

/// A reader with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reader {
    Em4100 { baud: u32 },
    Pn532,
    R200 { region: Region, power: u8 },
}

/// The band that a UHF reader transmits in. The law decides, so there is no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    Europe,
    Us,
    China800,
    China900,
    Korea,
}

impl Region {
    pub const ALL: [Self; 5] = [Self::Europe, Self::Us, Self::China800, Self::China900, Self::Korea];
}

impl ReaderKind {
    pub const ALL: [Self; 3] = [Self::Em4100, Self::Pn532, Self::R200];

    /// A blank UHF tag, and noise on an EM4100 reader, are all zeros. That is nobody's id.
    pub fn reads(self, tag: &TagId) -> bool {
        let length = tag.bytes().len();
        tag.bytes().iter().any(|byte| *byte != 0)
            && match self {
                Self::Em4100 => length == 5,
                Self::Pn532 => matches!(length, 4 | 7 | 10),
                Self::R200 => length.is_multiple_of(2) && length <= 62,
            }
    }

    pub fn describe_ids(self) -> &'static str {
        match self {
            Self::Em4100 => "an EM4100 id has 10 hex digits",
            Self::Pn532 => "a PN532 id has 8, 14 or 20 hex digits",
            Self::R200 => "a UHF id has hex digits in fours, usually 24",
        }
    }
}

impl fmt::Display for ReaderKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_uppercase())
    }
}

impl Reader {
    /// For an emulator, which transmits nothing.
    pub fn emulated(kind: ReaderKind) -> Self {
        match kind {
            ReaderKind::Em4100 => Self::Em4100 { baud: READER_BAUD },
            ReaderKind::Pn532 => Self::Pn532,
            ReaderKind::R200 => Self::uhf(Region::Europe),
        }
    }

    /// At the usual power.
    pub fn uhf(region: Region) -> Self {
        Self::R200 { region, power: UHF_POWER }
    }

    /// What binds a role to it in a site.
    pub fn on(self, port: &Path) -> Device {
        let port = port.to_owned();
        match self {
            Self::Em4100 { baud } => Device::Em4100 { port, baud },
            Self::Pn532 => Device::Pn532 { port },
            Self::R200 { region, power } => Device::R200 { port, region, power },
        }
    }

    pub fn kind(self) -> ReaderKind {
        match self {
            Self::Em4100 { .. } => ReaderKind::Em4100,
            Self::Pn532 => ReaderKind::Pn532,
            Self::R200 { .. } => ReaderKind::R200,
        }
    }

    pub fn baud(self) -> u32 {
        if let Self::Em4100 { baud } = self { baud } else { 115_200 }
    }
}

impl Device {
    pub fn reader(&self) -> Option<(&Path, Reader)> {
        match *self {
            Self::Em4100 { ref port, baud } => Some((port, Reader::Em4100 { baud })),
            Self::Pn532 { ref port } => Some((port, Reader::Pn532)),
            Self::R200 { ref port, region, power } => Some((port, Reader::R200 { region, power })),
            _ => None,
        }
    }
}

impl Site {
    /// Each role that a real reader fills, with its port.
    pub fn readers(&self) -> impl Iterator<Item = (&str, &Path, Reader)> {
        self.roles
            .iter()
            .filter_map(|it| it.device.reader().map(|(port, reader)| (&it.name[..], port, reader)))
    }

    /// Every kind, until the site has a reader.
    pub fn reader_kinds(&self) -> Vec<ReaderKind> {
        let mut kinds = ReaderKind::ALL.to_vec();
        if self.readers().next().is_some() {
            kinds.retain(|kind| self.readers().any(|(.., reader)| reader.kind() == *kind));
        }
        kinds
    }

    /// The kind that an emulator takes in a role: the real one's, or else one that reads the site's tags.
    pub fn reader_to_emulate(&self, role: &str) -> ReaderKind {
        let bound = self.readers().find(|(name, ..)| *name == role).map(|(.., reader)| reader.kind());
        let first = self.entries().find(|tag| !tag.revoked);
        let fitting =
            || ReaderKind::ALL.into_iter().find(|kind| first.is_some_and(|tag| kind.reads(&tag.id)));
        bound.or_else(fitting).unwrap_or(ReaderKind::Em4100)
    }
}
