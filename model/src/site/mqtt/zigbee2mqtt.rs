//! What each kind of role is in Zigbee2MQTT's topics and payloads.

use std::time::Duration;

use serde_json::{Value, json};

use super::{BadMapping, Mapping, NUMBER, Payloads, Reading};
use crate::device::DeviceState::{Clear, Closed, Detected, Jammed, Locked, Off, On, Open, Unlocked};
use crate::device::{DeviceEvent, DeviceKind, DeviceState, Quantity};

/// Zigbee2MQTT's usual `base_topic`.
pub const BRIDGE_BASE: &str = "zigbee2mqtt";
const BRIGHTEST: u32 = 254;
/// A siren falls silent after so many seconds, unless it is told again.
const SOUND_FOR: u32 = 60;
const SOUND_AGAIN: Duration = Duration::from_secs(20);

pub(super) struct Bridged {
    pub name: String,
    pub base: Option<String>,
    pub endpoint: String,
    pub property: String,
    pub on: Option<DeviceState>,
}

/// Where the bridge keeps the list of its devices.
pub fn directory_topic(base: &str) -> String {
    format!("{base}/bridge/devices")
}

fn meanings<T: Copy>(pairs: &[(&str, T)]) -> Vec<(String, T)> {
    pairs.iter().map(|(word, meaning)| ((*word).to_owned(), *meaning)).collect()
}

impl Bridged {
    pub fn mapping(&self, kind: DeviceKind) -> Result<Mapping, BadMapping> {
        let base = self.base.as_deref().unwrap_or(BRIDGE_BASE);
        let topic = |tail: &str| format!("{base}/{}{tail}", self.name);
        if self.name.is_empty() || self.name.ends_with('/') {
            return Err(BadMapping::Topic(topic("")));
        }
        let (payloads, asked) = self.payloads(kind)?;
        let question = Value::from_iter(asked.iter().map(|property| (property, "")));
        let is_siren = kind == DeviceKind::Siren && self.on.is_none();
        Ok(Mapping {
            kind,
            state: topic(""),
            command: if kind.is_actuator() { topic("/set") } else { String::new() },
            availability: vec![format!("{base}/bridge/state"), topic("/availability")],
            payloads: Payloads {
                ask: (!asked.is_empty()).then(|| (topic("/get"), question.to_string())),
                ..payloads
            },
            listing: Some((directory_topic(base), self.name.clone())),
            renewal: is_siren.then_some(SOUND_AGAIN),
        })
    }

    fn at_endpoint(&self, property: &str) -> String {
        if self.endpoint.is_empty() { property.to_owned() } else { format!("{property}_{}", self.endpoint) }
    }

    /// The one that the site can name in place of the usual one.
    fn main(&self, usual: &str) -> String {
        self.at_endpoint(if self.property.is_empty() { usual } else { &self.property })
    }

    /// With the properties to ask for.
    fn payloads(&self, kind: DeviceKind) -> Result<(Payloads, Vec<String>), BadMapping> {
        let foreign = |what: &str| Err(BadMapping::Foreign { kind, what: what.to_owned() });
        let flag = |usual, when_true, when_false| {
            let states = meanings(&[("true", when_true), ("false", when_false)]);
            (Payloads { field: self.main(usual), states, ..Payloads::default() }, vec![self.main(usual)])
        };
        let number = |usual| {
            let reading = |&quantity| Reading { quantity, field: self.main(usual), hundred: None };
            (
                Payloads { readings: kind.readings().iter().map(reading).collect(), ..Payloads::default() },
                vec![self.main(usual)],
            )
        };
        Ok(match (kind, self.on) {
            (_, Some(on)) => match kind.commanded_states().find(|state| *state != on) {
                Some(off) if kind.suits_a_relay() && kind.can_be(on) => switch(self.main("state"), on, off),
                _ => return foreign(&format!("relay that is on while it is {on}")),
            },
            (DeviceKind::TagReader, _) => return foreign("equivalent in Zigbee2MQTT: bind it with Mqtt(…)"),
            (DeviceKind::Sensor | DeviceKind::Output, _) if self.property.is_empty() => {
                return Err(BadMapping::NoProperty);
            }
            (DeviceKind::Lock, _) => self.lock(),
            (DeviceKind::Light | DeviceKind::Plug, _) => switch(self.main("state"), On, Off),
            (DeviceKind::Dimmer, _) => self.dimmer(),
            (DeviceKind::Thermostat, _) => self.thermostat(),
            (DeviceKind::Siren, _) => (self.siren(), Vec::new()),
            (DeviceKind::Button, _) => {
                use DeviceEvent::{Off, On, Toggle};
                let events = meanings(&[
                    ("toggle", Toggle),
                    ("single", Toggle),
                    ("press", Toggle),
                    ("on", On),
                    ("off", Off),
                ]);
                (Payloads { field: self.main("action"), events, ..Payloads::default() }, Vec::new())
            }
            (DeviceKind::Contact, _) => flag("contact", Closed, Open),
            (DeviceKind::Motion, _) => flag("occupancy", Detected, Clear),
            (DeviceKind::Smoke, _) => flag("smoke", Detected, Clear),
            (DeviceKind::Leak, _) => flag("water_leak", Detected, Clear),
            (DeviceKind::Temperature, _) => number("temperature"),
            (DeviceKind::Humidity, _) => number("humidity"),
            (DeviceKind::Illuminance, _) => number("illuminance"),
            (DeviceKind::Battery, _) => number("battery"),
            (DeviceKind::Sensor, _) => number(""),
            (DeviceKind::Output, _) => {
                let (payloads, asked) = number("");
                (Payloads { dial: dial(&self.main(""), None), ..payloads }, asked)
            }
        })
    }

    /// Its `state` says UNLOCK for a jammed bolt too, so `lock_state` is followed.
    fn lock(&self) -> (Payloads, Vec<String>) {
        let bolt = [("locked", Locked), ("unlocked", Unlocked), ("not_fully_locked", Jammed)];
        let states = meanings(&[&bolt[..], &[("LOCK", Locked), ("UNLOCK", Unlocked)]].concat());
        let key = self.at_endpoint("state");
        let commands = orders(&key, [(Locked, "LOCK".into()), (Unlocked, "UNLOCK".into())]);
        (Payloads { field: self.main("lock_state"), states, commands, ..Payloads::default() }, vec![key])
    }

    fn dimmer(&self) -> (Payloads, Vec<String>) {
        let ((switch, mut asked), field) =
            (switch(self.at_endpoint("state"), On, Off), self.main("brightness"));
        let dial = dial(&field, Some((&switch.field, "ON")));
        asked.push(field.clone());
        let readings = vec![Reading { quantity: Quantity::Level, field, hundred: Some(BRIGHTEST) }];
        (Payloads { readings, dial, ..switch }, asked)
    }

    /// As on a stick, any mode but off counts as on.
    fn thermostat(&self) -> (Payloads, Vec<String>) {
        let (mode, room) = (self.at_endpoint("system_mode"), self.at_endpoint("local_temperature"));
        let setpoint = self.main("occupied_heating_setpoint");
        let others = ["heat", "auto", "cool", "emergency_heating", "precooling", "fan_only", "dry", "sleep"];
        let reading = |quantity, field: &String| Reading { quantity, field: field.clone(), hundred: None };
        let payloads = Payloads {
            field: mode.clone(),
            states: meanings(&[&[("off", Off)], &others.map(|mode| (mode, On))[..]].concat()),
            readings: vec![reading(Quantity::Temperature, &room), reading(Quantity::Setpoint, &setpoint)],
            commands: orders(&mode, [(On, "heat".into()), (Off, "off".into())]),
            dial: dial(&setpoint, Some((&mode, "heat"))),
            ..Payloads::default()
        };
        (payloads, vec![mode, room, setpoint])
    }

    fn siren(&self) -> Payloads {
        let loud = json!({"mode": "burglar", "level": "very_high", "strobe": true, "duration": SOUND_FOR});
        let quiet = json!({"mode": "stop", "level": "low", "strobe": false, "duration": 0});
        Payloads {
            commands: orders(&self.main("warning"), [(On, loud), (Off, quiet)]),
            ..Payloads::default()
        }
    }
}

fn switch(field: String, on: DeviceState, off: DeviceState) -> (Payloads, Vec<String>) {
    let (states, commands) =
        (meanings(&[("ON", on), ("OFF", off)]), orders(&field, [(on, "ON".into()), (off, "OFF".into())]));
    (Payloads { field: field.clone(), states, commands, ..Payloads::default() }, vec![field])
}

fn orders(key: &str, values: [(DeviceState, Value); 2]) -> Vec<(DeviceState, String)> {
    values.map(|(state, value)| (state, json!({key: value}).to_string())).to_vec()
}

/// `switch` is a property and its value, which turn the device on with it.
fn dial(key: &str, switch: Option<(&str, &str)>) -> String {
    let first = switch.map(|(key, value)| format!("{}:{},", json!(key), json!(value))).unwrap_or_default();
    format!("{{{first}{}:{NUMBER}}}", json!(key))
}
