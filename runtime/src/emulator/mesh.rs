//! An emulated network: the air between a coordinator of either make and its devices.

use std::{
    collections::VecDeque,
    fmt,
    time::{Duration, Instant},
};

use netwright_model::{device::DeviceState, site::Ieee};

use super::{
    answers::{Description, zdo_answer},
    device::Device,
};
use crate::{
    driver::{
        coordinator::{Delivery, Key, NetworkId, Packet},
        earliest,
        zigbee::{
            zcl::{self, Frame, lock},
            zdo::{self, Clusters},
        },
    },
    fields::{Fields, pack},
};

pub const OWN_ADDRESS: Ieee = Ieee(0x0011_2233_4455_6677);
const RECORD_LIMIT: usize = 1024;
/// A sleeper's messages wait for so long, in so many buffers.
const HELD_FOR: Duration = Duration::from_millis(7680);
const BUFFERS: usize = 8;

/// A ZCL frame that the host sent to a device, whether or not the device was answering.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Received {
    pub ieee: Ieee,
    pub cluster: u16,
    pub bytes: Vec<u8>,
}

/// What the firmware is to tell its host.
pub enum News {
    /// With what the firmware gave to know the packet by.
    Sent(Vec<u8>, Delivery),
    Received(Packet),
    Joined(u16, Ieee),
    Left(u16, Ieee),
}

#[derive(Clone, Copy)]
pub struct Formed {
    pub id: NetworkId,
    pub key: Key,
}

#[derive(Default)]
pub struct Mesh {
    pub devices: Vec<Device>,
    /// Present while the coordinator's radio runs.
    pub running: Option<Formed>,
    /// Those that the host has added.
    pub endpoints: Vec<(u8, [u16; 2], Clusters)>,
    pub joining_until: Option<Instant>,
    /// The coordinator would give a joining device no key.
    pub is_barred: bool,
    held: Vec<(Packet, Vec<u8>, Instant)>,
    pub news: Vec<News>,
    pub received: VecDeque<Received>,
}

impl Received {
    /// The state asked for, if this is a command to a lock.
    pub fn lock_command(&self) -> Option<DeviceState> {
        match (self.cluster, Frame::decode(&self.bytes)?.command) {
            (zcl::DOOR_LOCK, lock::LOCK) => Some(DeviceState::Locked),
            (zcl::DOOR_LOCK, lock::UNLOCK) => Some(DeviceState::Unlocked),
            _ => None,
        }
    }
}

impl fmt::Display for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cluster {:04X}:", self.ieee, self.cluster)?;
        self.bytes.iter().try_for_each(|byte| write!(f, " {byte:02X}"))?;
        match self.lock_command() {
            Some(DeviceState::Locked) => f.write_str(" (lock)"),
            Some(_) => f.write_str(" (unlock)"),
            None => Ok(()),
        }
    }
}

impl Formed {
    fn is_home_of(self, device: &Device) -> bool {
        device.home.is_some_and(|home| (home.id.extended_pan, home.key) == (self.id.extended_pan, self.key))
    }

    /// Never use its key on a real network.
    pub const EXAMPLE: Self = Self {
        id: NetworkId { channel: 15, pan: 0x1A62, extended_pan: Ieee(0x0807_0605_0403_0201) },
        key: Key(*b"Netwright sample"),
    };
}

impl Mesh {
    /// Devices stay with the network that they joined, and are lost to any other.
    pub fn start(&mut self, network: Formed) {
        self.devices.iter_mut().for_each(|device| device.has_joined = network.is_home_of(device));
        self.running = Some(network);
    }

    /// As a reset does.
    pub fn stop(&mut self) {
        (self.running, self.endpoints, self.joining_until, self.held, self.news) = Default::default();
    }

    /// Says whether the endpoint is new.
    pub fn add_endpoint(&mut self, endpoint: u8, types: [u16; 2], [served, used]: [&[u8]; 2]) -> bool {
        let list = |bytes| {
            let mut fields = Fields(bytes);
            std::iter::from_fn(|| fields.u16()).take(20).collect()
        };
        let is_new = self.endpoints.len() < 16 && self.endpoints.iter().all(|it| it.0 != endpoint);
        self.endpoints
            .extend(is_new.then(|| (endpoint, types, Clusters { served: list(served), used: list(used) })));
        is_new
    }

    pub fn permit_joining(&mut self, seconds: u8, now: Instant) {
        self.joining_until = (seconds > 0).then(|| now + Duration::from_secs(seconds.into()));
    }

    /// False if there is no buffer for the packet.
    pub fn send(&mut self, packet: Packet, receipt: Vec<u8>, now: Instant) -> bool {
        if self.held.len() == BUFFERS {
            return false;
        }
        if packet.is_broadcast() || packet.peer == zdo::COORDINATOR {
            self.news.push(News::Sent(receipt, Delivery::Delivered));
            self.news.extend(self.own_answer(&packet).map(News::Received));
            let hears =
                |it: &&mut Device| packet.is_broadcast() && it.has_joined && it.answers && !it.quirks.sleeps;
            self.devices
                .iter_mut()
                .filter(hears)
                .for_each(|device| device.receive(&packet, OWN_ADDRESS, now));
            return true;
        }
        let device = self.devices.iter().find(|device| device.has_joined && device.short == packet.peer);
        if let Some(device) = device.filter(|_| packet.endpoint != zdo::ENDPOINT) {
            self.received.push_back(Received {
                ieee: device.ieee,
                cluster: packet.cluster,
                bytes: packet.payload.clone(),
            });
            self.received.drain(..self.received.len().saturating_sub(RECORD_LIMIT));
        }
        let patience =
            if device.is_some_and(|device| device.quirks.sleeps) { HELD_FOR } else { Duration::ZERO };
        self.held.push((packet, receipt, now + patience));
        self.tick(now);
        true
    }

    /// The coordinator answers for itself and for its sleeping children.
    fn own_answer(&self, request: &Packet) -> Option<Packet> {
        let joined = || self.devices.iter().filter(|device| device.has_joined);
        zdo_answer(zdo::COORDINATOR, request, |body| match request.cluster {
            _ if request.endpoint != zdo::ENDPOINT => None,
            zdo::FIND_SHORT => {
                let wanted = body.ieee()?;
                joined()
                    .find(|it| it.ieee == wanted && it.quirks.sleeps)
                    .map(|it| pack![0u8, it.ieee, it.short])
            }
            _ if request.is_broadcast() => None,
            zdo::LIST_NEIGHBOURS => {
                let (from, extended_pan) = (body.u8()?, self.running?.id.extended_pan);
                let entry = |it: &Device| {
                    pack![
                        extended_pan,
                        it.ieee,
                        it.short,
                        [if it.quirks.sleeps { 0x12 } else { 0x15 }, 2, 1, 200]
                    ]
                };
                let page: Vec<_> = joined().skip(from.into()).take(3).map(entry).collect();
                Some(pack![0u8, joined().count().min(255) as u8, from, page.len() as u8, &page.concat()[..]])
            }
            cluster => {
                let own = Description {
                    ieee: OWN_ADDRESS,
                    short: zdo::COORDINATOR,
                    node: [0, 0x8F],
                    endpoints: &self.endpoints,
                };
                own.answer(cluster, body)
            }
        })
    }

    pub fn tick(&mut self, now: Instant) {
        self.joining_until.take_if(|until| *until <= now);
        for device in &mut self.devices {
            if !device.has_joined && device.answers && self.joining_until.is_some() && !self.is_barred {
                device.forget_network();
                (device.has_joined, device.home) = (true, self.running);
                self.news.push(News::Joined(device.short, device.ieee));
                device.announce();
            }
            device.tick(now);
        }
        for (packet, receipt, deadline) in std::mem::take(&mut self.held) {
            let hears =
                |it: &&mut Device| it.short == packet.peer && it.has_joined && it.answers && it.is_awake(now);
            if let Some(device) = self.devices.iter_mut().find(hears) {
                self.news.push(News::Sent(receipt, Delivery::Delivered));
                device.receive(&packet, OWN_ADDRESS, now);
            } else if deadline <= now {
                self.news.push(News::Sent(receipt, Delivery::Lost));
            } else {
                self.held.push((packet, receipt, deadline));
            }
        }
        for device in self.devices.iter_mut().filter(|device| !device.outbox.is_empty()) {
            let is_heard = device.has_joined && device.answers && self.running.is_some();
            self.news.extend(device.outbox.drain(..).filter(|_| is_heard).map(News::Received));
            if std::mem::take(&mut device.is_leaving) {
                device.forget_network();
                self.news.push(News::Left(device.short, device.ieee));
            }
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let held = self.held.iter().map(|(.., deadline)| Some(*deadline));
        earliest(self.devices.iter().map(Device::deadline).chain(held).chain([self.joining_until]))
    }
}
