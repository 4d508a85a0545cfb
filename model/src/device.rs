//! The kinds of device a design can name, and the states they report or are commanded to.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeviceKind {
    TagReader,
    Lock,
    Contact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DeviceState {
    /// The device has not reported yet.
    Unknown,
    Locked,
    Unlocked,
    /// The bolt is neither fully out nor fully in.
    Jammed,
    Open,
    Closed,
}

impl DeviceKind {
    pub const ALL: [Self; 3] = [Self::TagReader, Self::Lock, Self::Contact];

    pub fn noun(self) -> &'static str {
        match self {
            Self::TagReader => "tag reader",
            Self::Lock => "lock",
            Self::Contact => "contact",
        }
    }

    /// The states that the device can report; none if it has only momentary events.
    pub fn reports(self) -> &'static [DeviceState] {
        use DeviceState::*;
        match self {
            Self::TagReader => &[],
            Self::Lock => &[Locked, Unlocked, Jammed],
            Self::Contact => &[Open, Closed],
        }
    }

    /// Each command's name in a label, and the state that it asks for; none for a sensor.
    pub fn commands(self) -> &'static [(&'static str, DeviceState)] {
        match self {
            Self::Lock => &[("lock", DeviceState::Locked), ("unlock", DeviceState::Unlocked)],
            Self::TagReader | Self::Contact => &[],
        }
    }

    pub fn is_actuator(self) -> bool {
        !self.commands().is_empty()
    }
}

impl DeviceState {
    /// The state's name in a label.
    pub fn word(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Locked => "locked",
            Self::Unlocked => "unlocked",
            Self::Jammed => "jammed",
            Self::Open => "open",
            Self::Closed => "closed",
        }
    }
}

impl std::fmt::Display for DeviceState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.word())
    }
}
