//! A ZigBee network, above any make of coordinator. Devices are known by IEEE address; their short
//! addresses are looked up, and followed when they change.

mod addresses;
pub(crate) mod attribute;
mod chores;
mod command;
mod device;
mod hearing;
mod interview;
mod lull;
pub(crate) mod profile;
mod setup;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod zcl;
pub(crate) mod zdo;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::RangeFrom,
    time::{Duration, Instant},
};

use addresses::Addresses;
use chores::Route;
use device::Device;
use interview::Interview;
pub use interview::{LEAVE_WITHIN, Paired, Stage};
use lull::Lull;
use netwright_model::{
    device::DeviceKind,
    site::{Address, Function, Ieee},
};

use super::{
    Driver, Event, Failure, Order, Signal,
    coordinator::{Packet, Radio, SendId},
    earliest, push_bounded,
};
pub(super) use command::{CONFIRM_WITHIN, SEND_WITHIN, SHORTEST_FAILURE};

/// Every command ends within this time.
pub const LONGEST_COMMAND: Duration = command::SEND_WITHIN.saturating_add(command::CONFIRM_WITHIN);
/// A coordinator holds a question for a sleeper in one of its few buffers. Most are left for the others.
const MOST_FOR_SLEEPERS: usize = 3;
const MOST_QUESTIONS: usize = 64;
/// Ids from here up are for packets whose fate nobody waits for.
const UNHEEDED: u8 = 128;

#[derive(Default)]
pub struct Network {
    radio: Radio,
    /// The coordinator's own address, while it runs.
    host: Option<Ieee>,
    devices: BTreeMap<Function, Device>,
    interviews: BTreeMap<Ieee, Interview>,
    /// The routers that have been asked for their neighbours, once there has been a survey.
    surveyed: Option<BTreeSet<u16>>,
    addresses: Addresses,
    /// Replies and look-ups. Commands are never queued.
    outbox: VecDeque<Packet>,
    last_send: SendId,
    sequence: u8,
    events: VecDeque<Event>,
    lull: Option<Lull>,
}

fn from_first_of(ieee: Ieee) -> RangeFrom<Function> {
    Function { address: Address { ieee, endpoint: 0 }, kind: DeviceKind::TagReader, relay: None }..
}

impl Network {
    fn functions(&mut self, ieee: Ieee) -> impl Iterator<Item = &mut Device> {
        let later = self.devices.range_mut(from_first_of(ieee)).map(|(_, device)| device);
        later.take_while(move |device| device.function.address.ieee == ieee)
    }

    fn advance(&mut self, now: Instant) {
        self.lull.take_if(|lull| lull.until.is_some_and(|at| at <= now));
        while let Some(event) = self.radio.poll_event() {
            self.lull.take_if(|_| !Lull::outlasts(&event));
            self.follow(event, now);
        }
        if let Some([lost, unanswered]) = self.addresses.wake(now) {
            let warning =
                |short| format!("the device at {short:04X} did not say who it is, so what it sent is lost");
            self.events.extend(lost.into_iter().map(warning).map(Event::Warning));
            unanswered
                .into_iter()
                .for_each(|short| push_bounded(&mut self.outbox, zdo::find_ieee(self.sequence, short)));
        }
        // Before anything is sent, so that a command whose time is up never leaves.
        if self.lull.is_none() {
            self.devices.values_mut().for_each(|device| device.wake(now));
            self.follow_interviews(now);
        }
        if self.radio.can_send()
            && let Some((packet, id)) = self.next_packet(now)
        {
            self.radio.send(packet, id, now);
            self.sequence = self.sequence.wrapping_add(1);
        }
        if self.lull.is_some() {
            return;
        }
        self.lull = self.find_lull();
        for device in self.devices.values_mut().filter(|device| !device.setup.events.is_empty()) {
            let is_wanted = |event: &Event| !device.is_guest || matches!(event, Event::Warning(_));
            self.events.extend(device.setup.events.drain(..).filter(is_wanted));
        }
    }

    fn follow_interviews(&mut self, now: Instant) {
        for (&ieee, interview) in &mut self.interviews {
            if interview.wake(now) {
                self.events.push_back(Event::Warning(format!("{ieee} did not leave the network")));
            }
            for function in interview.take_setups() {
                self.devices
                    .entry(function)
                    .or_insert_with(|| Device::new(function, true, now))
                    .setup
                    .chores
                    .heard(now);
            }
            let own = self
                .devices
                .range(from_first_of(ieee))
                .take_while(|(function, _)| function.address.ieee == ieee);
            let guests = own.filter(|(_, device)| device.is_guest).map(|(_, device)| &device.setup.chores);
            let stage = match guests
                .filter(|chores| !chores.are_as_good_as_done())
                .map(|it| it.is_awake(now))
                .max()
            {
                Some(true) => Stage::Answering,
                Some(false) => Stage::Asleep,
                None => Stage::Done,
            };
            self.events.extend(interview.take_news(stage).map(Event::Interviewed));
        }
        if !self.interviews.is_empty() {
            let is_spent =
                |device: &Device| device.setup.events.is_empty() && device.setup.chores.are_as_good_as_done();
            self.devices.retain(|_, device| !(device.is_guest && is_spent(device)));
        }
    }

    fn next_packet(&mut self, now: Instant) -> Option<(Packet, SendId)> {
        if self.lull.is_some() {
            return self.host.and_then(|_| self.next_reply());
        }
        let (host, sequence, send) = (self.host?, self.sequence, self.free_id()?);
        let route = |ieee: Ieee| Route { short: self.addresses.short_of(ieee), host, send, sequence };
        let mut commanded = self.devices.values_mut().filter(|device| device.is_commanded());
        let mut packet =
            commanded.find_map(|device| device.next_for_command(route(device.function.address.ieee), now));
        if packet.is_none() && !self.outbox.is_empty() {
            return self.next_reply();
        }
        let all = self
            .devices
            .values()
            .map(|it| &it.setup.chores)
            .chain(self.interviews.values().map(|it| &it.chores));
        let (asked, waiting) = all.fold((0, 0), |(asked, waiting), chores| {
            (
                asked + usize::from(chores.awaited().is_some()),
                waiting + usize::from(chores.is_waiting_on_a_sleeper()),
            )
        });
        let has_room = waiting < MOST_FOR_SLEEPERS;
        for of_actuators in [true, false] {
            let is_in_turn = |device: &&mut Device| {
                device.function.kind.is_actuator() == of_actuators
                    && device.setup.chores.is_ready()
                    && (asked < MOST_QUESTIONS || device.is_commanded())
            };
            packet = packet.or_else(|| {
                self.devices.values_mut().filter(is_in_turn).find_map(|device| {
                    let may_wait = has_room || device.setup.is_prompt();
                    device.setup.chores.ask(route(device.function.address.ieee), may_wait, now)
                })
            });
        }
        let mut interviews = self.interviews.iter_mut().filter(|_| asked < MOST_QUESTIONS);
        let packet = packet
            .or_else(|| interviews.find_map(|(ieee, it)| it.chores.ask(route(*ieee), has_room, now)))?;
        self.last_send = send;
        Some((packet, send))
    }

    fn next_reply(&mut self) -> Option<(Packet, SendId)> {
        Some((self.outbox.pop_front()?, SendId(UNHEEDED | self.sequence)))
    }

    /// An id comes round again within seconds on a busy network, but a sleeper's packet keeps its own for longer.
    fn free_id(&self) -> Option<SendId> {
        let is_awaited = |id: &SendId| {
            self.devices.values().any(|device| device.awaits(*id))
                || self.interviews.values().any(|interview| interview.chores.awaited() == Some(*id))
        };
        (1..=UNHEEDED).map(|step| SendId((self.last_send.0 + step) % UNHEEDED)).find(|id| !is_awaited(id))
    }

    /// Another stick may come in its place, on whose network the short addresses mean other devices.
    fn forget_network(&mut self) {
        (self.host, self.addresses) = Default::default();
        self.outbox.clear();
    }

    fn watch(&mut self, wanted: &[Function], now: Instant) {
        let wanted: BTreeSet<Function> = wanted.iter().copied().collect();
        for (_, mut device) in
            self.devices.extract_if(.., |function, device| device.is_guest == wanted.contains(function))
        {
            device.end_command(Err(Failure::Superseded), now);
            self.events.extend(device.setup.events);
        }
        for function in wanted {
            self.interviews.entry(function.address.ieee).and_modify(Interview::keep);
            self.devices.entry(function).or_insert_with(|| Device::new(function, false, now));
        }
    }
}

impl Driver for Network {
    fn opened(&mut self, now: Instant) {
        self.radio.opened(now);
    }

    fn closed(&mut self) {
        self.radio.closed();
        self.forget_network();
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.radio.receive(bytes, now);
        self.advance(now);
    }

    fn order(&mut self, order: Order, now: Instant) {
        self.lull = None;
        match order {
            Order::Watch(wanted) => self.watch(&wanted, now),
            Order::Command { device: function, target, ticket } => match self.devices.get_mut(&function) {
                Some(device) => {
                    device.command(target, Some(ticket), now);
                    if self.addresses.short_of(function.address.ieee).is_none() {
                        device.setup.check();
                    }
                }
                None => self.events.push_back(Event::Ended(ticket, Err(Failure::Unsupported))),
            },
            Order::Check(function) => {
                _ = self.devices.entry(function).and_modify(|device| device.setup.check())
            }
            Order::Locate(function) => {
                _ = self.devices.entry(function).and_modify(|device| device.setup.chores.doubt_address())
            }
            Order::Remove(ieee) => self.remove(ieee, now),
            Order::Survey => self.survey(),
            Order::PermitJoining(seconds) => {
                self.surveyed.get_or_insert_default();
                self.radio.permit_joining(seconds, now);
            }
        }
        self.advance(now);
    }

    fn wake(&mut self, now: Instant) {
        self.radio.wake(now);
        self.advance(now);
    }

    fn deadline(&self) -> Option<Instant> {
        let interviews = self.interviews.values().map(Interview::deadline);
        let all = || earliest(self.devices.values().map(Device::deadline).chain(interviews));
        let devices = self.lull.map_or_else(all, |lull| lull.until);
        earliest([self.radio.deadline(), self.addresses.ask_strangers_at, devices])
    }

    fn only_listens(&self) -> bool {
        self.lull.is_some() && self.outbox.is_empty() && self.radio.can_send()
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.radio.poll_signal()
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }
}
