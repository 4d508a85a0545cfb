//! The devices that Zigbee2MQTT announces, and the roles that each fits.

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::{BRIDGE_BASE, Device},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Bits of an expose's `access`.
const PUBLISHED: u8 = 1;
const SETTABLE: u8 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announced {
    pub name: String,
    /// Its maker, and what it is.
    pub description: String,
    pub fits: Vec<(DeviceKind, Device)>,
}

#[derive(Deserialize)]
struct Entry {
    friendly_name: String,
    #[serde(default)]
    disabled: bool,
    /// The coordinator has none.
    definition: Option<Definition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definition {
    vendor: String,
    description: String,
    exposes: Vec<Expose>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expose {
    #[serde(rename = "type")]
    sort: String,
    name: String,
    property: String,
    endpoint: String,
    category: String,
    access: u8,
    value_on: Value,
    values: Vec<Value>,
    features: Vec<Expose>,
}

/// A kind of role, the property if that is not the usual one, and for a relay the state while it is on.
type Fit<'a> = (DeviceKind, &'a str, Option<DeviceState>);

pub fn read(payload: &[u8], base: &str) -> serde_json::Result<Vec<Announced>> {
    let announce = |entry: Entry| {
        let (name, definition) = (entry.friendly_name, entry.definition.filter(|_| !entry.disabled)?);
        let bindings = definition.exposes.iter().flat_map(|expose| {
            expose.fits().into_iter().map(|(kind, property, on)| {
                let (name, endpoint, property) = (name.clone(), expose.endpoint.clone(), property.to_owned());
                let base = (base != BRIDGE_BASE).then(|| base.to_owned());
                (kind, Device::Zigbee2Mqtt { name, base, endpoint, property, on })
            })
        });
        let fits = bindings.filter(|(kind, device)| definition.serves(*kind, device)).collect();
        Some(Announced {
            name,
            description: format!("{} {}", definition.vendor, definition.description),
            fits,
        })
    };
    Ok(serde_json::from_slice::<Vec<Entry>>(payload)?.into_iter().filter_map(announce).collect())
}

impl Definition {
    /// Whether the device publishes every property that the binding would read.
    fn serves(&self, kind: DeviceKind, device: &Device) -> bool {
        let Some(Ok(mapping)) = device.mapping(kind) else { return false };
        let all = || self.exposes.iter().flat_map(|expose| expose.features.iter().chain([expose]));
        let read = mapping.payloads.readings.iter().map(|it| &it.field).chain([&mapping.payloads.field]);
        read.filter(|field| !field.is_empty())
            .all(|field| all().any(|it| it.property == *field && it.can(PUBLISHED)))
    }
}

impl Expose {
    fn can(&self, access: u8) -> bool {
        self.access & access != 0
    }

    fn settable(&self, name: &str) -> Option<&Self> {
        self.features.iter().find(|feature| feature.name == name && feature.can(SETTABLE))
    }

    fn has_value(&self, value: &str) -> bool {
        self.values.iter().any(|it| it == value)
    }

    fn fits(&self) -> Vec<Fit<'_>> {
        use DeviceKind as Kind;
        let usual = |kind| (kind, "", None);
        let is_switched_by = |on: &str| self.settable("state").is_some_and(|state| state.value_on == on);
        match (&self.sort[..], &self.name[..]) {
            // A child lock and the like are settings, and not what the device is for.
            _ if self.category == "config" => Vec::new(),
            ("lock", _) if is_switched_by("LOCK") => {
                let has_bolt = self.features.iter().any(|feature| feature.name == "lock_state");
                vec![(Kind::Lock, if has_bolt { "" } else { "state" }, None)]
            }
            ("switch", _) if is_switched_by("ON") => {
                let relays = [
                    (Kind::Lock, DeviceState::Unlocked),
                    (Kind::Lock, DeviceState::Locked),
                    (Kind::Siren, DeviceState::On),
                ];
                [Kind::Plug, Kind::Light]
                    .map(usual)
                    .into_iter()
                    .chain(relays.map(|(kind, on)| (kind, "", Some(on))))
                    .collect()
            }
            ("light", _) if is_switched_by("ON") => [Kind::Light, Kind::Dimmer].map(usual).to_vec(),
            ("climate", _)
                if self
                    .settable("system_mode")
                    .is_some_and(|it| it.has_value("off") && it.has_value("heat")) =>
            {
                let setpoints = [
                    ("occupied_heating_setpoint", ""),
                    ("current_heating_setpoint", "current_heating_setpoint"),
                ];
                let found = setpoints.into_iter().filter(|(name, _)| self.settable(name).is_some());
                found.map(|(_, property)| (Kind::Thermostat, property, None)).collect()
            }
            ("composite", "warning") if self.settable("mode").is_some_and(|it| it.has_value("burglar")) => {
                vec![usual(Kind::Siren)]
            }
            ("enum", "action")
                if ["toggle", "single", "press", "on", "off"].iter().any(|it| self.has_value(it)) =>
            {
                vec![usual(Kind::Button)]
            }
            ("binary", "contact") if self.value_on == false => vec![usual(Kind::Contact)],
            ("binary", "occupancy") if self.value_on == true => vec![usual(Kind::Motion)],
            ("binary", "presence") if self.value_on == true => vec![(Kind::Motion, "presence", None)],
            ("binary", "smoke") if self.value_on == true => vec![usual(Kind::Smoke)],
            ("binary", "water_leak") if self.value_on == true => vec![usual(Kind::Leak)],
            ("numeric", "temperature") => vec![usual(Kind::Temperature)],
            ("numeric", "humidity") => vec![usual(Kind::Humidity)],
            ("numeric", "illuminance") => vec![usual(Kind::Illuminance)],
            ("numeric", "battery") => vec![usual(Kind::Battery)],
            ("numeric", name) if self.category.is_empty() && name != "linkquality" => {
                vec![(if self.can(SETTABLE) { Kind::Output } else { Kind::Sensor }, name, None)]
            }
            _ => Vec::new(),
        }
    }
}
