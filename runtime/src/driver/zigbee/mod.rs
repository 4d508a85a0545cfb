//! A ZigBee network, above any make of coordinator. Devices are known by IEEE address; their short
//! addresses are looked up, and followed when they change.

mod command;
mod device;
pub(crate) mod profile;
mod radio;
#[cfg(test)]
mod tests;
pub(crate) mod zcl;
pub(crate) mod zdo;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use device::{Device, Route};
use netwright_model::site::{Address, Ieee};
use profile::Profile;
pub use radio::{Coordinator, Delivery, HOST_ENDPOINT, Packet, RadioError, RadioEvent, SendId};

use super::{Driver, Event, Failure, Order, Signal, earliest, expire};

/// Every command ends within this time.
pub const LONGEST_COMMAND: Duration = command::SEND_WITHIN.saturating_add(command::CONFIRM_WITHIN);
/// How long a frame is kept while its sender is asked who it is.
const STRANGER_KEPT: Duration = Duration::from_secs(30);
const ASK_STRANGERS_EVERY: Duration = Duration::from_secs(3);
const QUEUE_LIMIT: usize = 64;

pub struct Network<C> {
    coordinator: C,
    /// The coordinator's own address, while it runs.
    host: Option<Ieee>,
    devices: BTreeMap<Address, Device>,
    shorts: BTreeMap<Ieee, u16>,
    /// Frames from short addresses that are being looked up.
    from_strangers: VecDeque<(Packet, Instant)>,
    ask_strangers_at: Option<Instant>,
    /// Replies and look-ups. Commands are never queued.
    outbox: VecDeque<Packet>,
    next_send: SendId,
    events: VecDeque<Event>,
}

impl<C: Coordinator> Network<C> {
    pub fn new(coordinator: C) -> Self {
        Self {
            coordinator,
            host: None,
            devices: BTreeMap::new(),
            shorts: BTreeMap::new(),
            from_strangers: VecDeque::new(),
            ask_strangers_at: None,
            outbox: VecDeque::new(),
            next_send: SendId::default(),
            events: VecDeque::new(),
        }
    }

    fn advance(&mut self, now: Instant) {
        while let Some(event) = self.coordinator.poll_event() {
            self.follow(event, now);
        }
        if expire(&mut self.ask_strangers_at, now) {
            self.ask_strangers(now);
        }
        // Before anything is sent, so that a command whose time is up never leaves.
        self.devices.values_mut().for_each(|device| device.wake(now));
        while self.coordinator.can_send()
            && let Some(packet) = self.next_packet(now)
        {
            self.coordinator.send(packet, self.next_send, now);
            self.next_send.0 = self.next_send.0.wrapping_add(1);
        }
        self.collect_events();
    }

    fn collect_events(&mut self) {
        self.events.extend(self.devices.values_mut().flat_map(|device| device.events.drain(..)));
    }

    fn next_packet(&mut self, now: Instant) -> Option<Packet> {
        let (host, send) = (self.host?, self.next_send);
        let route = |address: &Address| Route { short: self.shorts.get(&address.ieee).copied(), host, send };
        (self.devices.iter_mut().find_map(|(address, device)| device.next_for_command(route(address), now)))
            .or_else(|| self.outbox.pop_front())
            .or_else(|| {
                self.devices.iter_mut().find_map(|(at, device)| device.next_for_chore(route(at), now))
            })
    }

    fn follow(&mut self, event: RadioEvent, now: Instant) {
        match event {
            RadioEvent::Up(host) => {
                self.host = Some(host);
                self.devices.values_mut().for_each(Device::set_up);
                self.events.push_back(Event::Up);
            }
            RadioEvent::Restarting => {
                self.events.push_back(Event::Warning("the coordinator restarted by itself".to_owned()));
                self.forget_network();
            }
            RadioEvent::Failed(error) => {
                self.events.push_back(Event::Down(error.to_string()));
                self.forget_network();
            }
            RadioEvent::Sent(send, delivery) => {
                self.devices.values_mut().for_each(|device| device.sent(send, delivery, now));
            }
            RadioEvent::Joined { short, ieee } => self.joined(short, ieee, now),
            RadioEvent::Left(ieee) => {
                self.shorts.remove(&ieee);
                self.endpoints(ieee).for_each(|device| device.set_online(false));
            }
            RadioEvent::Received { packet, .. } if packet.endpoint == zdo::ENDPOINT => {
                self.take_zdo(&packet, now)
            }
            RadioEvent::Received { packet, broadcast } => {
                let Some(frame) = zcl::Frame::decode(&packet.payload) else { return };
                if let Some(reply) = profile::reply_to(packet.cluster, &frame).filter(|_| !broadcast) {
                    push_bounded(&mut self.outbox, Packet { payload: reply.encode(), ..packet });
                }
                self.take_zcl(packet, now);
            }
        }
    }

    fn forget_network(&mut self) {
        self.host = None;
        self.shorts.clear();
        self.outbox.clear();
        self.from_strangers.clear();
        self.devices.values_mut().for_each(|device| device.set_online(false));
    }

    fn endpoints(&mut self, ieee: Ieee) -> impl Iterator<Item = &mut Device> {
        let all = Address { ieee, endpoint: 0 }..=Address { ieee, endpoint: u8::MAX };
        self.devices.range_mut(all).map(|(_, device)| device)
    }

    fn ieee_of(&self, short: u16) -> Option<Ieee> {
        self.shorts.iter().find_map(|(ieee, known)| (*known == short).then_some(*ieee))
    }

    fn joined(&mut self, short: u16, ieee: Ieee, now: Instant) {
        self.endpoints(ieee).for_each(Device::set_up);
        self.learn(short, ieee, now);
    }

    fn learn(&mut self, short: u16, ieee: Ieee, now: Instant) {
        self.shorts.retain(|_, known| *known != short);
        self.shorts.insert(ieee, short);
        self.endpoints(ieee).for_each(Device::address_found);
        let (theirs, others) = self.from_strangers.drain(..).partition(|(packet, _)| packet.peer == short);
        self.from_strangers = others;
        for (packet, _) in theirs {
            self.take_zcl(packet, now);
        }
    }

    /// A sleeping sensor may miss the question who it is, and its frame may be an opened door.
    fn ask_strangers(&mut self, now: Instant) {
        let (old, recent): (VecDeque<_>, _) =
            self.from_strangers.drain(..).partition(|(_, at)| now - *at >= STRANGER_KEPT);
        self.from_strangers = recent;
        for short in old.iter().map(|(packet, _)| packet.peer).collect::<BTreeSet<_>>() {
            self.events.push_back(Event::Warning(format!(
                "the device at {short:04X} did not say who it is, so what it sent is lost"
            )));
        }
        for short in self.from_strangers.iter().map(|(packet, _)| packet.peer).collect::<BTreeSet<_>>() {
            push_bounded(&mut self.outbox, zdo::find_ieee(self.next_send.0, short));
            self.ask_strangers_at = Some(now + ASK_STRANGERS_EVERY);
        }
    }

    fn take_zdo(&mut self, packet: &Packet, now: Instant) {
        match zdo::parse(packet) {
            Some(zdo::Message::Announced { short, ieee }) => self.joined(short, ieee, now),
            Some(zdo::Message::Found { short, ieee }) => self.learn(short, ieee, now),
            Some(zdo::Message::Bound { sequence, status }) => {
                let Some(ieee) = self.ieee_of(packet.peer) else { return };
                self.endpoints(ieee).for_each(|device| device.bound(sequence, status));
            }
            None => {}
        }
    }

    fn take_zcl(&mut self, packet: Packet, now: Instant) {
        let Some(ieee) = self.ieee_of(packet.peer) else {
            push_bounded(&mut self.outbox, zdo::find_ieee(self.next_send.0, packet.peer));
            self.ask_strangers_at.get_or_insert(now + ASK_STRANGERS_EVERY);
            return push_bounded(&mut self.from_strangers, (packet, now));
        };
        let Some(frame) = zcl::Frame::decode(&packet.payload) else { return };
        for device in self.endpoints(ieee) {
            device.heard();
            if device.address.endpoint == packet.endpoint && device.profile.cluster() == packet.cluster {
                device.receive(&frame, now);
            }
        }
    }
}

/// Drops the oldest item of a full queue.
fn push_bounded<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == QUEUE_LIMIT {
        queue.pop_front();
    }
    queue.push_back(item);
}

impl<C: Coordinator> Driver for Network<C> {
    fn opened(&mut self, now: Instant) {
        self.coordinator.opened(now);
    }

    fn closed(&mut self) {
        self.coordinator.closed();
        self.forget_network();
        self.collect_events();
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.coordinator.receive(bytes, now);
        self.advance(now);
    }

    fn order(&mut self, order: Order, now: Instant) {
        match order {
            Order::Watch(wanted) => {
                let mut before = std::mem::take(&mut self.devices);
                for (address, kind) in wanted {
                    let Some(profile) = Profile::of(kind) else { continue };
                    let is_same = before.get(&address).is_some_and(|device| device.profile == profile);
                    let kept = if is_same { before.remove(&address) } else { None };
                    self.devices
                        .entry(address)
                        .or_insert(kept.unwrap_or_else(|| Device::new(address, profile)));
                }
                for mut device in before.into_values() {
                    device.end_command(Err(Failure::Superseded));
                    self.events.extend(device.events);
                }
            }
            Order::Command { device, target, ticket } => match self.devices.get_mut(&device) {
                Some(device) => {
                    device.command(target, ticket, now);
                    if !self.shorts.contains_key(&device.address.ieee) {
                        device.stop_resting();
                    }
                }
                None => self.events.push_back(Event::Ended(ticket, Err(Failure::Unsupported))),
            },
        }
        self.advance(now);
    }

    fn wake(&mut self, now: Instant) {
        self.coordinator.wake(now);
        self.advance(now);
    }

    fn deadline(&self) -> Option<Instant> {
        earliest(
            self.devices
                .values()
                .map(Device::deadline)
                .chain([self.coordinator.deadline(), self.ask_strangers_at]),
        )
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.coordinator.poll_signal()
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }
}
