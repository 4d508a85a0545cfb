//! What each kind of device is in ZCL: its attributes, its commands, and the endpoints that fit it.

use netwright_model::{
    device::{DeviceEvent, DeviceKind, DeviceState},
    site::{Address, Function},
};

use super::{
    attribute::{self as at, Attribute},
    zcl::{self, Command, Frame, lock, on_off, zone},
    zdo::Clusters,
};
use crate::fields::pack;

/// Success, and a zone id. The host tells zones apart by address, so all have the same id.
pub const ENROLMENT: [u8; 2] = [zcl::SUCCESS, 1];
/// A siren falls silent after so many seconds, unless it is told again.
const SOUND_FOR: u16 = 60;
/// For a burglar, with the strobe, at its loudest.
const LOUD: u8 = 0x17;
const HEAT: f64 = 4.0;

/// What a role follows, the one that shows that the device is there first. A motion sensor has just
/// one of its two.
pub fn attributes(function: Function) -> &'static [Attribute] {
    match function.kind {
        _ if function.relay.is_some() => &[at::SWITCH],
        DeviceKind::TagReader => &[],
        DeviceKind::Lock => &[at::BOLT],
        DeviceKind::Contact | DeviceKind::Smoke | DeviceKind::Leak => &[at::ZONE],
        DeviceKind::Motion => &[at::ZONE, at::OCCUPANCY],
        DeviceKind::Button => &[at::ZCL_VERSION],
        DeviceKind::Light | DeviceKind::Plug => &[at::SWITCH],
        DeviceKind::Dimmer => &[at::SWITCH, at::LEVEL],
        DeviceKind::Siren => &[at::LONGEST_WARNING],
        DeviceKind::Thermostat => &[at::MODE, at::SETPOINT, at::ROOM],
        DeviceKind::Temperature => &[at::TEMPERATURE],
        DeviceKind::Humidity => &[at::HUMIDITY],
        DeviceKind::Illuminance => &[at::ILLUMINANCE],
        DeviceKind::Battery => &[at::CHARGE],
        DeviceKind::Sensor => &[at::INPUT],
        DeviceKind::Output => &[at::OUTPUT],
    }
}

pub fn zone_type(kind: DeviceKind) -> Option<u16> {
    match kind {
        DeviceKind::Contact => Some(zone::CONTACT),
        DeviceKind::Motion => Some(zone::MOTION),
        DeviceKind::Smoke => Some(zone::FIRE),
        DeviceKind::Leak => Some(zone::WATER),
        _ => None,
    }
}

/// Every role that an endpoint can fill. A zone whose type is not known fits none.
pub fn fits(address: Address, clusters: &Clusters, its_zone: Option<u16>) -> Vec<Function> {
    let is_served = |attribute: &Attribute| clusters.served.contains(&attribute.cluster);
    let is_fit = |function: &Function| match function.kind {
        DeviceKind::TagReader => false,
        DeviceKind::Button => clusters.used.contains(&zcl::ON_OFF),
        DeviceKind::Motion if is_served(&at::OCCUPANCY) => true,
        kind if zone_type(kind).is_some() => zone_type(kind) == its_zone,
        _ => attributes(*function).iter().all(is_served),
    };
    let relays = [
        (DeviceKind::Lock, DeviceState::Unlocked),
        (DeviceKind::Lock, DeviceState::Locked),
        (DeviceKind::Siren, DeviceState::On),
    ];
    let ways =
        DeviceKind::ALL.map(|kind| (kind, None)).into_iter().chain(relays.map(|(kind, on)| (kind, Some(on))));
    ways.map(|(kind, relay)| Function { address, kind, relay }).filter(is_fit).collect()
}

/// The role's word for a state on the wire.
pub fn in_role(function: Function, state: DeviceState) -> DeviceState {
    let when_off = |on| function.kind.commands().iter().map(|(_, state)| *state).find(|state| *state != on);
    match (function.kind, function.relay, state) {
        (_, Some(on), DeviceState::On) => on,
        (_, Some(on), DeviceState::Off) => when_off(on).unwrap_or(DeviceState::Unknown),
        (DeviceKind::Contact, _, DeviceState::Detected) => DeviceState::Open,
        (DeviceKind::Contact, _, DeviceState::Clear) => DeviceState::Closed,
        _ => state,
    }
}

/// One frame that brings an actuator to a state.
#[derive(Clone)]
pub struct Move {
    pub cluster: u16,
    pub command: Command,
    pub payload: Vec<u8>,
    /// What shows that it was carried out: each attribute, with the values that will do as the wire has them.
    pub proofs: Vec<(&'static Attribute, std::ops::RangeInclusive<f64>)>,
}

/// `None` for a state that the role cannot be told to be in. A toggle is never sent, since a repeat undoes it.
pub fn move_to(function: Function, target: DeviceState) -> Option<Move> {
    let near = |attribute: &'static Attribute, raw: f64, slack: f64| (attribute, raw - slack..=raw + slack);
    let is = |attribute, raw| near(attribute, raw, 0.0);
    let switch = |is_on: bool| {
        (if is_on { on_off::ON } else { on_off::OFF }, Vec::new(), vec![is(&at::SWITCH, is_on.into())])
    };
    let (command, payload, proofs) = match (function.kind, target) {
        (kind, _) if !kind.can_be(target) => return None,
        _ if function.relay.is_some() => switch(function.relay == Some(target)),
        // The payload is an empty PIN.
        (_, DeviceState::Locked) => (lock::LOCK, vec![0], vec![is(&at::BOLT, lock::LOCKED.into())]),
        (_, DeviceState::Unlocked) => (lock::UNLOCK, vec![0], vec![is(&at::BOLT, lock::UNLOCKED.into())]),
        (DeviceKind::Siren, DeviceState::On) => {
            (zcl::START_WARNING, pack![LOUD, SOUND_FOR, [50, 1]], Vec::new())
        }
        (DeviceKind::Siren, _) => (zcl::START_WARNING, vec![0; 5], Vec::new()),
        (DeviceKind::Dimmer, DeviceState::At(level)) => {
            let raw = at::LEVEL.raw(level);
            (
                zcl::MOVE_TO_LEVEL,
                pack![raw as u8, 0u16],
                vec![near(&at::LEVEL, raw, 3.0), is(&at::SWITCH, 1.0)],
            )
        }
        (DeviceKind::Thermostat, DeviceState::At(setpoint)) => {
            let raw = at::SETPOINT.raw(setpoint);
            // Many round to half a degree.
            let proofs = vec![near(&at::SETPOINT, raw, 50.0), (&at::MODE, 1.0..=f64::MAX)];
            (zcl::WRITE, [at::SETPOINT.record(raw), at::MODE.record(HEAT)].concat(), proofs)
        }
        (DeviceKind::Thermostat, DeviceState::On) => {
            (zcl::WRITE, at::MODE.record(HEAT), vec![(&at::MODE, 1.0..=f64::MAX)])
        }
        (DeviceKind::Thermostat, _) => (zcl::WRITE, at::MODE.record(0.0), vec![is(&at::MODE, 0.0)]),
        (_, DeviceState::At(value)) => {
            let slack = value.get().abs() * 1e-6 + f64::from(f32::MIN_POSITIVE);
            (zcl::WRITE, at::OUTPUT.record(value.get()), vec![near(&at::OUTPUT, value.get(), slack)])
        }
        (_, state) => switch(state == DeviceState::On),
    };
    let cluster = proofs.first().map_or(zcl::WARNING_DEVICE, |(attribute, _)| attribute.cluster);
    Some(Move { cluster, command, payload, proofs })
}

pub fn press_in(cluster: u16, frame: &Frame) -> Option<DeviceEvent> {
    match frame.command {
        _ if cluster != zcl::ON_OFF || frame.from_server => None,
        on_off::OFF => Some(DeviceEvent::Off),
        on_off::ON => Some(DeviceEvent::On),
        on_off::TOGGLE => Some(DeviceEvent::Toggle),
        _ => None,
    }
}

/// Whether the frame answers one of the host's, and so carries the host's sequence number.
pub fn is_answer(cluster: u16, frame: &Frame) -> bool {
    match frame.command {
        zcl::READ_RESPONSE | zcl::WRITE_RESPONSE | zcl::CONFIGURE_RESPONSE | zcl::DEFAULT_RESPONSE => true,
        lock::LOCK | lock::UNLOCK => cluster == zcl::DOOR_LOCK,
        _ => false,
    }
}

/// What the host owes for a unicast from any device on its network.
pub fn reply_to(cluster: u16, frame: &Frame) -> Option<Frame> {
    match frame.command {
        zone::ENROL_REQUEST if cluster == zcl::IAS_ZONE && frame.manufacturer.is_none() => {
            Some(frame.answer(zone::ENROL_RESPONSE, ENROLMENT))
        }
        // The host has no attributes of its own.
        zcl::READ | zcl::WRITE | zcl::CONFIGURE_REPORTING => frame.default_response(zcl::UNSUPPORTED_COMMAND),
        _ => frame.default_response(zcl::SUCCESS),
    }
}
