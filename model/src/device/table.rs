//! What each kind of device can do.

use super::DeviceState::{Clear, Closed, Detected, Jammed, Locked, Off, On, Open, Unlocked};
use super::{DeviceEvent, DeviceKind, DeviceState, Dial, Quantity};

pub struct Row {
    pub noun: &'static str,
    pub events: &'static [DeviceEvent],
    pub any_event: Option<&'static str>,
    pub reports: &'static [DeviceState],
    pub readings: &'static [Quantity],
    pub commands: &'static [(&'static str, DeviceState)],
    pub dial: Option<Dial>,
    pub default_safe: Option<DeviceState>,
}

const NOTHING: Row = Row {
    noun: "",
    events: &[],
    any_event: None,
    reports: &[],
    readings: &[],
    commands: &[],
    dial: None,
    default_safe: None,
};
const SWITCH: Row =
    Row { reports: &[Off, On], commands: &[("on", On), ("off", Off)], default_safe: Some(Off), ..NOTHING };
const DETECTOR: Row = Row { reports: &[Clear, Detected], ..NOTHING };

impl DeviceKind {
    pub const ALL: [Self; 18] = [
        Self::TagReader,
        Self::Lock,
        Self::Contact,
        Self::Button,
        Self::Light,
        Self::Dimmer,
        Self::Plug,
        Self::Siren,
        Self::Thermostat,
        Self::Motion,
        Self::Smoke,
        Self::Leak,
        Self::Temperature,
        Self::Humidity,
        Self::Illuminance,
        Self::Battery,
        Self::Sensor,
        Self::Output,
    ];

    pub(super) fn row(self) -> &'static Row {
        match self {
            Self::TagReader => {
                &Row { noun: "tag reader", events: &[DeviceEvent::Arrived, DeviceEvent::Left], ..NOTHING }
            }
            Self::Lock => &Row {
                noun: "lock",
                reports: &[Locked, Unlocked, Jammed],
                commands: &[("lock", Locked), ("unlock", Unlocked)],
                ..NOTHING
            },
            Self::Contact => &Row { noun: "contact", reports: &[Closed, Open], ..NOTHING },
            Self::Button => &Row {
                noun: "button",
                events: &[DeviceEvent::Toggle, DeviceEvent::On, DeviceEvent::Off],
                any_event: Some("pressed"),
                ..NOTHING
            },
            Self::Light => &Row { noun: "light", ..SWITCH },
            Self::Dimmer => &Row {
                noun: "dimmer",
                readings: &[Quantity::Level],
                dial: Some(Dial { word: "dim", quantity: Quantity::Level, range: 0.0..=100.0 }),
                ..SWITCH
            },
            Self::Plug => &Row { noun: "plug", ..SWITCH },
            // ZigBee gives no way to ask whether a siren sounds.
            Self::Siren => &Row { noun: "siren", reports: &[], ..SWITCH },
            // Off could let the pipes freeze.
            Self::Thermostat => &Row {
                noun: "thermostat",
                readings: &[Quantity::Temperature, Quantity::Setpoint],
                dial: Some(Dial { word: "heat", quantity: Quantity::Setpoint, range: 0.0..=100.0 }),
                default_safe: None,
                ..SWITCH
            },
            Self::Motion => &Row { noun: "motion sensor", ..DETECTOR },
            Self::Smoke => &Row { noun: "smoke sensor", ..DETECTOR },
            Self::Leak => &Row { noun: "leak sensor", ..DETECTOR },
            Self::Temperature => {
                &Row { noun: "temperature sensor", readings: &[Quantity::Temperature], ..NOTHING }
            }
            Self::Humidity => &Row { noun: "humidity sensor", readings: &[Quantity::Humidity], ..NOTHING },
            Self::Illuminance => &Row { noun: "light sensor", readings: &[Quantity::Illuminance], ..NOTHING },
            Self::Battery => &Row { noun: "battery", readings: &[Quantity::Charge], ..NOTHING },
            Self::Sensor => &Row { noun: "numeric sensor", readings: &[Quantity::Value], ..NOTHING },
            Self::Output => &Row {
                noun: "numeric output",
                readings: &[Quantity::Value],
                dial: Some(Dial { word: "set", quantity: Quantity::Value, range: -1e9..=1e9 }),
                ..NOTHING
            },
        }
    }
}
