//! A device on an emulated network. It reports only once it has been set up to.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use netwright_model::{
    device::{Amount, DeviceEvent, DeviceKind, DeviceState, Quantity},
    site::{Address, Function, Ieee},
};

use super::mesh::Formed;
use crate::{
    driver::{
        coordinator::Packet,
        earliest,
        zigbee::{
            attribute::{self as at, Attribute, Fact},
            profile,
            zcl::{self, Frame, basic, lock, on_off, zone},
            zdo::{self, Clusters},
        },
    },
    fields::pack,
};

pub const ENDPOINT: u8 = 1;
const AWAKE_FOR: Duration = Duration::from_secs(2);

/// The ways in which real devices differ from the well-behaved one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    /// It hears nothing until it has something to say.
    pub sleeps: bool,
    /// It falls asleep after so many answers, however many questions follow.
    pub answers_per_waking: Option<u32>,
    pub never_describes_its_node: bool,
    pub enrolments_ignored: u32,
    /// Each report or press arrives so many more times.
    pub repeats: usize,
    /// A motion sensor that has the occupancy cluster, and is no zone.
    pub senses_occupancy: bool,
}

pub struct Device {
    pub ieee: Ieee,
    pub short: u16,
    pub kind: DeviceKind,
    pub quirks: Quirks,
    /// The network that it joined, and whether that is the coordinator's.
    pub home: Option<Formed>,
    pub has_joined: bool,
    pub answers: bool,
    /// It has been told to, and goes once it has answered.
    pub is_leaving: bool,
    /// By cluster and id: the type, and the value as it follows the type on the wire.
    pub(super) values: BTreeMap<(u16, u16), (u8, Vec<u8>)>,
    pub(super) bound: BTreeSet<u16>,
    /// The longest pause between each attribute's reports, and when the next is due.
    pub(super) reporting: BTreeMap<(u16, u16), (Duration, Instant)>,
    /// Where the bolt is going, and when it gets there.
    pub(super) moving: Option<(u8, Instant)>,
    pub(super) sounds_until: Option<Instant>,
    /// It has said something of its own accord, and is awake from the next tick.
    is_waking: bool,
    awake_until: Option<Instant>,
    pub(super) answers_left: Option<u32>,
    sequence: u8,
    pub(super) outbox: Vec<Packet>,
}

impl Device {
    pub fn new(ieee: Ieee, short: u16, kind: DeviceKind, quirks: Quirks) -> Self {
        let mut device = Self {
            ieee,
            short,
            kind,
            quirks,
            home: None,
            has_joined: false,
            answers: true,
            is_leaving: false,
            values: BTreeMap::new(),
            bound: BTreeSet::new(),
            reporting: BTreeMap::new(),
            moving: None,
            sounds_until: None,
            is_waking: false,
            awake_until: None,
            answers_left: None,
            sequence: 0,
            outbox: Vec::new(),
        };
        let text = |text: &str| (zcl::TEXT, pack![text.len() as u8, text.as_bytes()]);
        device.values.insert((zcl::BASIC, basic::MAKER), text("Netwright"));
        device.values.insert((zcl::BASIC, basic::MODEL), text(&format!("Emulated {}", kind.noun())));
        let battery = (!kind.is_actuator()).then_some(&at::CHARGE);
        for attribute in device.attributes().iter().chain(battery).chain([&at::ZCL_VERSION]) {
            device.set(attribute, usual(attribute));
        }
        if let Some(zone_type) = profile::zone_type(kind).filter(|_| !quirks.senses_occupancy) {
            device.set(&at::ZONE_TYPE, zone_type.into());
            device.set(&at::ENROLLED, 0.0);
            device.values.insert((zcl::IAS_ZONE, zone::HOST_ADDRESS), (zcl::IEEE, vec![0; 8]));
        }
        device
    }

    pub fn function(&self) -> Function {
        Function { address: Address { ieee: self.ieee, endpoint: ENDPOINT }, kind: self.kind, relay: None }
    }

    fn attributes(&self) -> &'static [Attribute] {
        match self.kind {
            DeviceKind::Motion if self.quirks.senses_occupancy => &[at::OCCUPANCY],
            DeviceKind::Motion => &[at::ZONE],
            _ => profile::attributes(self.function()),
        }
    }

    pub(super) fn clusters(&self) -> Clusters {
        let served: BTreeSet<u16> = self.values.keys().map(|(cluster, _)| *cluster).collect();
        let used = (self.kind == DeviceKind::Button).then_some(zcl::ON_OFF);
        Clusters { served: served.into_iter().collect(), used: used.into_iter().collect() }
    }

    pub(super) fn get(&self, attribute: &Attribute) -> Option<f64> {
        let (kind, bytes) = self.values.get(&(attribute.cluster, attribute.id))?;
        zcl::Typed { kind: *kind, bytes }.number()
    }

    pub(super) fn set(&mut self, attribute: &Attribute, raw: f64) {
        self.store(
            (attribute.cluster, attribute.id),
            (attribute.kind, zcl::encode_number(attribute.kind, raw)),
        );
    }

    pub(super) fn store(&mut self, key: (u16, u16), value: (u8, Vec<u8>)) {
        if self.values.insert(key, value.clone()).is_none_or(|old| old == value) {
            return;
        }
        if key == (at::ZONE.cluster, at::ZONE.id) && self.get(&at::ENROLLED) == Some(1.0) {
            // The status, then the extended status, the zone and the delay.
            self.say(zcl::IAS_ZONE, true, zone::STATUS_CHANGED, pack![&value.1[..], [0, 1], 0u16]);
        } else if self.reporting.contains_key(&key) {
            self.report(key);
        }
    }

    fn report(&mut self, (cluster, id): (u16, u16)) {
        if let Some((kind, value)) = self.values.get(&(cluster, id)).filter(|_| self.bound.contains(&cluster))
        {
            self.say(cluster, true, zcl::REPORT, pack![id, *kind, &value[..]]);
        }
    }

    fn say(&mut self, cluster: u16, from_server: bool, command: zcl::Command, payload: Vec<u8>) {
        self.sequence = self.sequence.wrapping_add(1);
        let payload = Frame { from_server, ..Frame::request(self.sequence, command, payload) }.encode();
        let packet = Packet { peer: self.short, endpoint: ENDPOINT, cluster, payload };
        self.outbox.extend(std::iter::repeat_n(packet, 1 + self.quirks.repeats));
        self.wake_up();
    }

    pub fn check_in(&mut self) {
        let frame = Frame {
            manufacturer: Some(0x1234),
            wants_default_response: false,
            ..Frame::request(0, zcl::REPORT, [])
        };
        self.outbox.push(Packet {
            peer: self.short,
            endpoint: ENDPOINT,
            cluster: zcl::BASIC,
            payload: frame.encode(),
        });
        self.wake_up();
    }

    fn wake_up(&mut self) {
        self.is_waking = true;
    }

    pub fn announce(&mut self) {
        self.sequence = self.sequence.wrapping_add(1);
        let payload = pack![self.sequence, self.short, self.ieee, self.capabilities()];
        self.outbox.push(zdo::request(self.short, zdo::ANNOUNCE, payload));
        self.wake_up();
    }

    pub(super) fn capabilities(&self) -> u8 {
        if self.quirks.sleeps { 0x80 } else { 0x86 | zdo::LISTENS }
    }

    pub fn is_awake(&self, now: Instant) -> bool {
        !self.quirks.sleeps
            || self.answers_left != Some(0) && self.awake_until.is_some_and(|until| now < until)
    }

    /// As after a factory reset, but for what it measures.
    pub fn forget_network(&mut self) {
        (self.home, self.has_joined, self.bound, self.reporting) = Default::default();
        self.values.entry((at::ENROLLED.cluster, at::ENROLLED.id)).and_modify(|(_, value)| *value = vec![0]);
    }

    pub fn state(&self) -> Option<DeviceState> {
        let state = |attribute: &Attribute| match attribute.fact(self.get(attribute))? {
            Fact::State(state) => Some(profile::in_role(self.function(), state)),
            Fact::Reading(..) => None,
        };
        let siren = if self.sounds_until.is_some() { DeviceState::On } else { DeviceState::Off };
        self.attributes().iter().find_map(state).or((self.kind == DeviceKind::Siren).then_some(siren))
    }

    /// `None` if it has no such state. The same goes for the next two.
    pub fn change_to(&mut self, state: DeviceState) -> Option<()> {
        let raw = match state {
            DeviceState::Jammed => lock::NOT_FULLY_LOCKED,
            DeviceState::Locked => lock::LOCKED,
            DeviceState::Unlocked => lock::UNLOCKED,
            _ => u8::from(Some(&state) != self.kind.reports().first()),
        };
        self.set(self.attributes().first().filter(|_| self.kind.reports().contains(&state))?, raw.into());
        Some(())
    }

    /// Without a quantity, its first reading.
    pub fn measure(&mut self, quantity: Option<Quantity>, amount: Amount) -> Option<()> {
        let quantity = quantity.or(self.kind.readings().first().copied())?;
        let mut all = self.attributes().iter().chain([&at::CHARGE]);
        let attribute =
            all.find(|it| it.fact(None) == Some(Fact::Reading(quantity, None)) && self.get(it).is_some())?;
        let (least, most) = match attribute.kind {
            zcl::UNSIGNED_8 => (0.0, 254.0),
            zcl::UNSIGNED_16 => (0.0, 65534.0),
            zcl::SIGNED_16 => (-32767.0, 32767.0),
            _ => (f32::MIN.into(), f32::MAX.into()),
        };
        self.set(attribute, attribute.raw(amount).clamp(least, most));
        Some(())
    }

    pub fn press(&mut self, press: DeviceEvent) -> Option<()> {
        let command = match press {
            _ if !self.kind.events().contains(&press) => return None,
            DeviceEvent::On => on_off::ON,
            DeviceEvent::Off => on_off::OFF,
            _ => on_off::TOGGLE,
        };
        self.wake_up();
        if self.bound.contains(&zcl::ON_OFF) {
            self.say(zcl::ON_OFF, false, command, Vec::new());
        }
        Some(())
    }

    pub fn tick(&mut self, now: Instant) {
        if let Some((bolt, _)) = self.moving.take_if(|(_, at)| *at <= now) {
            self.set(&at::BOLT, bolt.into());
        }
        self.sounds_until.take_if(|until| *until <= now);
        let due = self.reporting.iter_mut().filter(|(_, (_, at))| *at <= now).map(|(key, (pause, at))| {
            *at = now + *pause;
            *key
        });
        due.collect::<Vec<_>>().into_iter().for_each(|key| self.report(key));
        if std::mem::take(&mut self.is_waking) {
            (self.awake_until, self.answers_left) = (Some(now + AWAKE_FOR), self.quirks.answers_per_waking);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let reports = self.reporting.values().map(|(_, at)| Some(*at));
        earliest(reports.chain([self.moving.map(|(_, at)| at), self.sounds_until]))
    }
}

/// The value that a new device has, as on the wire.
fn usual(attribute: &Attribute) -> f64 {
    let amount = match attribute.fact(None) {
        Some(Fact::Reading(Quantity::Temperature | Quantity::Setpoint, _)) => 20.0,
        Some(Fact::Reading(Quantity::Humidity, _)) => 45.0,
        Some(Fact::Reading(Quantity::Charge | Quantity::Level | Quantity::Illuminance, _)) => 100.0,
        _ if *attribute == at::BOLT => lock::LOCKED.into(),
        _ => 0.0,
    };
    attribute.raw(Amount::new(amount).unwrap_or_default())
}
