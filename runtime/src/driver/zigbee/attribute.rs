//! The attributes that roles are made of, and what their values mean.

use netwright_model::device::{Amount, DeviceState, Quantity};

use super::zcl::{self, lock, zone};
use crate::fields::pack;

/// Seconds between reports when nothing changes.
const LONGEST_SILENCE: u16 = 3600;

#[derive(Debug, PartialEq)]
pub struct Attribute {
    pub cluster: u16,
    pub id: u16,
    pub kind: u8,
    pub meaning: Meaning,
    /// The least number of seconds between reports, and the least change, as the wire has it.
    pace: (u16, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// Off if it is 0.
    Switch,
    Bolt,
    /// Detected if one of these bits is set.
    Alarm(u8),
    /// With how many steps on the wire make one unit.
    Linear(Quantity, f64),
    Lux,
    Percent,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    State(DeviceState),
    Reading(Quantity, Option<Amount>),
}

const fn state(cluster: u16, id: u16, kind: u8, meaning: Meaning) -> Attribute {
    Attribute { cluster, id, kind, meaning, pace: (0, 1.0) }
}

const fn gauge(cluster: u16, id: u16, kind: u8, meaning: Meaning, pace: (u16, f64)) -> Attribute {
    Attribute { cluster, id, kind, meaning, pace }
}

const CELSIUS: Meaning = Meaning::Linear(Quantity::Temperature, 100.0);
const PLAIN: Meaning = Meaning::Linear(Quantity::Value, 1.0);
const FULL_LEVEL: f64 = 254.0;

pub const SWITCH: Attribute = state(zcl::ON_OFF, 0x0000, zcl::BOOLEAN, Meaning::Switch);
pub const BOLT: Attribute = state(zcl::DOOR_LOCK, 0x0000, zcl::ENUM_8, Meaning::Bolt);
pub const MODE: Attribute = state(zcl::THERMOSTAT, 0x001C, zcl::ENUM_8, Meaning::Switch);
pub const OCCUPANCY: Attribute = state(zcl::OCCUPANCY, 0x0000, zcl::BITMAP_8, Meaning::Alarm(1));
pub const ZONE: Attribute = state(zcl::IAS_ZONE, 0x0002, zcl::BITMAP_16, Meaning::Alarm(zone::ALARMS));
pub const ENROLLED: Attribute = state(zcl::IAS_ZONE, 0x0000, zcl::ENUM_8, Meaning::Nothing);
pub const ZONE_TYPE: Attribute = state(zcl::IAS_ZONE, 0x0001, zcl::ENUM_16, Meaning::Nothing);
pub const LONGEST_WARNING: Attribute = state(zcl::WARNING_DEVICE, 0x0000, zcl::UNSIGNED_16, Meaning::Nothing);
pub const ZCL_VERSION: Attribute = state(zcl::BASIC, 0x0000, zcl::UNSIGNED_8, Meaning::Nothing);
pub const LEVEL: Attribute = gauge(zcl::LEVEL, 0x0000, zcl::UNSIGNED_8, Meaning::Percent, (1, 1.0));
pub const ROOM: Attribute = gauge(zcl::THERMOSTAT, 0x0000, zcl::SIGNED_16, CELSIUS, (10, 10.0));
pub const SETPOINT: Attribute =
    gauge(zcl::THERMOSTAT, 0x0012, zcl::SIGNED_16, Meaning::Linear(Quantity::Setpoint, 100.0), (0, 10.0));
pub const TEMPERATURE: Attribute = gauge(zcl::TEMPERATURE, 0x0000, zcl::SIGNED_16, CELSIUS, (10, 10.0));
pub const HUMIDITY: Attribute =
    gauge(zcl::HUMIDITY, 0x0000, zcl::UNSIGNED_16, Meaning::Linear(Quantity::Humidity, 100.0), (10, 100.0));
pub const ILLUMINANCE: Attribute =
    gauge(zcl::ILLUMINANCE, 0x0000, zcl::UNSIGNED_16, Meaning::Lux, (10, 400.0));
pub const CHARGE: Attribute =
    gauge(zcl::POWER, 0x0021, zcl::UNSIGNED_8, Meaning::Linear(Quantity::Charge, 2.0), (600, 2.0));
pub const INPUT: Attribute = gauge(zcl::ANALOG_INPUT, 0x0055, zcl::FLOAT, PLAIN, (1, 0.0));
pub const OUTPUT: Attribute = gauge(zcl::ANALOG_OUTPUT, 0x0055, zcl::FLOAT, PLAIN, (1, 0.0));

impl Attribute {
    /// `raw` is `None` for "no value". A reading is then missing, and a state stays as it was.
    pub fn fact(&self, raw: Option<f64>) -> Option<Fact> {
        let reading =
            |quantity, number: Option<f64>| Some(Fact::Reading(quantity, number.and_then(Amount::new)));
        let state = match self.meaning {
            Meaning::Linear(quantity, steps) => return reading(quantity, raw.map(|raw| raw / steps)),
            Meaning::Percent => {
                return reading(Quantity::Level, raw.map(|raw| (raw * 100.0 / FULL_LEVEL).round()));
            }
            Meaning::Lux => {
                let lux =
                    |raw: f64| if raw == 0.0 { 0.0 } else { 10f64.powf((raw - 1.0) / 10_000.0).round() };
                return reading(Quantity::Illuminance, raw.map(lux));
            }
            Meaning::Nothing => return None,
            Meaning::Switch if raw? == 0.0 => DeviceState::Off,
            Meaning::Switch => DeviceState::On,
            Meaning::Alarm(bits) if raw? as u64 & u64::from(bits) == 0 => DeviceState::Clear,
            Meaning::Alarm(_) => DeviceState::Detected,
            Meaning::Bolt => match raw? as u8 {
                lock::NOT_FULLY_LOCKED => DeviceState::Jammed,
                lock::LOCKED => DeviceState::Locked,
                lock::UNLOCKED => DeviceState::Unlocked,
                _ => return None,
            },
        };
        Some(Fact::State(state))
    }

    /// A reading as the wire has it.
    pub fn raw(&self, amount: Amount) -> f64 {
        match (self.meaning, amount.get()) {
            (Meaning::Linear(_, steps), number) => number * steps,
            // A light goes off at its lowest level, which is 1.
            (Meaning::Percent, percent) => (percent * FULL_LEVEL / 100.0).round().max(2.0),
            (Meaning::Lux, ..1.0) => 0.0,
            (Meaning::Lux, lux) => lux.log10() * 10_000.0 + 1.0,
            (_, number) => number,
        }
    }

    /// The record that writes it, or reports it.
    pub fn record(&self, raw: f64) -> Vec<u8> {
        pack![self.id, self.kind, &zcl::encode_number(self.kind, raw)[..]]
    }

    pub fn reporting(&self) -> Vec<u8> {
        let (pause, change) = self.pace;
        let threshold =
            if zcl::has_threshold(self.kind) { zcl::encode_number(self.kind, change) } else { Vec::new() };
        pack![0u8, self.id, self.kind, pause, LONGEST_SILENCE, &threshold[..]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::hex;

    #[test]
    fn published_reports_give_their_readings() {
        for (attribute, frame, number) in [
            (CHARGE, "18 02 0A 20 00 20 1E 21 00 20 C8", Some(100.0)),
            (ILLUMINANCE, "18 07 0A 00 00 21 21 4E", Some(100.0)),
            (TEMPERATURE, "08 09 0A 00 00 29 00 FE", Some(-5.12)),
            (TEMPERATURE, "18 0A 0A 00 00 29 00 80", None),
            (HUMIDITY, "18 0B 0A 00 00 21 C6 11", Some(45.5)),
        ] {
            let raw = zcl::Frame::decode(&hex(frame)).unwrap().attribute(attribute.id).unwrap().number();
            assert!(
                matches!(attribute.fact(raw), Some(Fact::Reading(_, found)) if found.map(Amount::get) == number)
            );
        }
    }

    #[test]
    fn orders_are_written_as_other_hosts_write_them() {
        assert_eq!(TEMPERATURE.reporting(), hex("00 00 00 29 0A 00 10 0E 0A 00"));
        assert_eq!(OCCUPANCY.reporting(), hex("00 00 00 18 00 00 10 0E"));
        assert_eq!(SETPOINT.record(SETPOINT.raw(Amount::new(21.0).unwrap())), hex("12 00 29 34 08"));
    }
}
