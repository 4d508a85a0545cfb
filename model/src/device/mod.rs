//! The kinds of device that a design can name. What a kind can do is a row of one table, which is all
//! that the resolver, the compiler and the simulator know of it.

mod amount;
mod table;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use amount::{Amount, BadAmount, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DeviceKind {
    TagReader,
    Lock,
    Contact,
    Button,
    Light,
    Dimmer,
    Plug,
    Siren,
    Thermostat,
    Motion,
    Smoke,
    Leak,
    Temperature,
    Humidity,
    Illuminance,
    Battery,
    Sensor,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DeviceState {
    /// The device has not reported yet. As a command's target: its amount was missing or out of
    /// range, so the command must fail unsent.
    Unknown,
    Locked,
    Unlocked,
    /// The bolt is neither fully out nor fully in.
    Jammed,
    Open,
    Closed,
    Off,
    On,
    /// On, with its [`Dial`] at this amount. The net knows only that it is on.
    At(Amount),
    Clear,
    Detected,
}

/// Something that happens in a moment, and is lost if no transition wants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DeviceEvent {
    /// Its field is the tag.
    Arrived,
    /// The same tag has been taken away.
    Left,
    On,
    Off,
    Toggle,
}

/// A command that takes a number, and switches the device on.
#[derive(Debug, PartialEq)]
pub struct Dial {
    pub word: &'static str,
    /// The reading that follows it.
    pub quantity: Quantity,
    pub range: RangeInclusive<f64>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not one of: {1}")]
pub struct BadWord(String, String);

impl DeviceKind {
    pub fn noun(self) -> &'static str {
        self.row().noun
    }

    pub fn events(self) -> &'static [DeviceEvent] {
        self.row().events
    }

    /// The trigger that stands for any of its events, if it has several.
    pub fn any_event(self) -> Option<&'static str> {
        self.row().any_event
    }

    /// The states that the device can report. The first is the one in which it rests.
    pub fn reports(self) -> &'static [DeviceState] {
        self.row().reports
    }

    /// The numbers that the device reports, which are open data.
    pub fn readings(self) -> &'static [Quantity] {
        self.row().readings
    }

    /// The name in a label of each command that takes no number, and the state that it asks for.
    pub fn commands(self) -> &'static [(&'static str, DeviceState)] {
        self.row().commands
    }

    pub fn dial(self) -> Option<&'static Dial> {
        self.row().dial.as_ref()
    }

    /// `None` for a sensor, and where a wrong guess could do harm.
    pub fn default_safe(self) -> Option<DeviceState> {
        self.row().default_safe
    }

    pub fn is_actuator(self) -> bool {
        !self.commands().is_empty() || self.dial().is_some()
    }

    /// The states that the net tells apart among those that were commanded.
    pub fn commanded_states(self) -> impl Iterator<Item = DeviceState> {
        let plain = self.commands().iter().map(|(_, state)| *state);
        let dialled = self.dial().filter(|_| plain.clone().all(|state| state != DeviceState::On));
        plain.chain(dialled.map(|_| DeviceState::On))
    }

    /// Whether a command can ask for the state.
    pub fn can_be(self, target: DeviceState) -> bool {
        match target.amount() {
            Some(amount) => self.dial().is_some_and(|dial| dial.range.contains(&amount.get())),
            None => self.commands().iter().any(|(_, state)| *state == target),
        }
    }

    /// Whether a relay can fill the role: it has two states to be in, and nothing else.
    pub fn suits_a_relay(self) -> bool {
        self.commands().len() == 2 && self.dial().is_none()
    }
}

impl Dial {
    /// The target of a command with this argument.
    pub fn target(&self, argument: Option<f64>) -> DeviceState {
        let amount = argument.filter(|number| self.range.contains(number)).and_then(Amount::new);
        amount.map_or(DeviceState::Unknown, DeviceState::At)
    }

    /// As in "from 0 to 100".
    pub fn limits(&self) -> String {
        format!("from {} to {}", self.range.start(), self.range.end())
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
            Self::Off => "off",
            Self::On | Self::At(_) => "on",
            Self::Clear => "clear",
            Self::Detected => "detected",
        }
    }

    pub fn amount(self) -> Option<Amount> {
        if let Self::At(amount) = self { Some(amount) } else { None }
    }

    /// The state without its amount.
    pub fn plain(self) -> Self {
        self.amount().map_or(self, |_| Self::On)
    }
}

impl DeviceEvent {
    /// The event's name in a label.
    pub fn word(self) -> &'static str {
        match self {
            Self::Arrived => "arrived",
            Self::Left => "left",
            Self::On => "on",
            Self::Off => "off",
            Self::Toggle => "toggle",
        }
    }

    pub fn has_tag(self) -> bool {
        matches!(self, Self::Arrived | Self::Left)
    }
}

/// The item of some kind's row that has this name.
fn named<T: Copy + 'static>(
    text: &str,
    column: impl Fn(DeviceKind) -> &'static [T],
    word: impl Fn(T) -> &'static str,
) -> Result<T, BadWord> {
    let all = || DeviceKind::ALL.into_iter().flat_map(&column).copied();
    all().find(|item| word(*item) == text).ok_or_else(|| {
        let words: std::collections::BTreeSet<_> = all().map(&word).collect();
        BadWord(text.to_owned(), Vec::from_iter(words).join(", "))
    })
}

impl FromStr for DeviceState {
    type Err = BadWord;

    fn from_str(text: &str) -> Result<Self, BadWord> {
        named(text, DeviceKind::reports, Self::word)
    }
}

impl FromStr for DeviceEvent {
    type Err = BadWord;

    fn from_str(text: &str) -> Result<Self, BadWord> {
        named(text, DeviceKind::events, Self::word)
    }
}

impl FromStr for Quantity {
    type Err = BadWord;

    fn from_str(text: &str) -> Result<Self, BadWord> {
        named(text, DeviceKind::readings, Self::word)
    }
}

impl fmt::Display for DeviceState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(amount) => write!(f, "at {amount}"),
            _ => f.write_str(self.word()),
        }
    }
}
