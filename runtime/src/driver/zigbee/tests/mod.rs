//! The ZigBee layer and both coordinators' drivers, joined in memory to emulated sticks. The tests own time.

mod commands;
mod field;
mod joining;
mod roles;
mod sticks;

use std::time::{Duration, Instant};

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::Function,
};

use super::{Network, Paired, zcl};
use crate::{
    control::Stimulus,
    driver::{
        Driver, Event, Failure, Order, Signal, Ticket,
        coordinator::{BAUD, Packet},
        earliest,
    },
    emulator::{Emulator, Make, News, Quirks, Stick},
};

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);
/// Those of a rig's first two devices.
const LOCK_SHORT: u16 = 0x1235;
const CONTACT_SHORT: u16 = 0x1236;

fn sleeper() -> Quirks {
    Quirks { sleeps: true, ..Quirks::default() }
}

/// One of each set of layouts.
fn for_each_make(test: impl Fn(Make)) {
    for make in [Make::Znp, Make::Ezsp(8), Make::Ezsp(13), Make::Ezsp(14)] {
        println!("{make:?}");
        test(make);
    }
}

struct Rig {
    network: Network,
    stick: Stick,
    watched: Vec<Function>,
    lock: Function,
    contact: Function,
    now: Instant,
    /// How many bytes either end reads at a time.
    chunk: usize,
    /// The stick's speed, and the host's. Nothing passes unless they agree.
    bauds: [u32; 2],
    /// Nothing passes then either, until RTS has been on and off again with DTR off.
    is_held_in_reset: bool,
    last_pins: Option<Signal>,
    cable: Cable,
}

/// Does something to the bytes on their way, in either direction.
type Cable = Box<dyn FnMut(&mut Vec<u8>)>;

impl Rig {
    /// With a lock and a contact.
    fn unopened(mut stick: Stick) -> Self {
        let [lock, contact] =
            [DeviceKind::Lock, DeviceKind::Contact].map(|kind| stick.add(kind, Quirks::default()));
        let (network, watched, is_held_in_reset, last_pins) = Default::default();
        let (now, chunk, bauds, cable) =
            (Instant::now(), usize::MAX, [BAUD; 2], Box::new(|_: &mut Vec<u8>| {}));
        let mut rig = Self {
            network,
            stick,
            watched,
            lock,
            contact,
            now,
            chunk,
            bauds,
            is_held_in_reset,
            last_pins,
            cable,
        };
        [lock, contact].into_iter().for_each(|function| _ = rig.watch(function));
        rig
    }

    fn running(make: Make) -> Self {
        let mut rig = Self::unopened(Stick::new(make, true));
        assert!(rig.open().contains(&Event::Up));
        rig.lock_commands();
        rig
    }

    fn open(&mut self) -> Vec<Event> {
        self.network.opened(self.now);
        self.run(SECOND)
    }

    fn order(&mut self, order: Order) {
        self.network.order(order, self.now);
    }

    fn watch(&mut self, function: Function) -> Function {
        self.watched.push(function);
        self.order(Order::Watch(self.watched.clone()));
        function
    }

    fn add(&mut self, kind: DeviceKind, quirks: Quirks) -> Function {
        let function = self.stick.add(kind, quirks);
        self.watch(function)
    }

    fn carry(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        (self.cable)(&mut bytes);
        if self.is_held_in_reset || self.bauds[0] != self.bauds[1] { Vec::new() } else { bytes }
    }

    /// Lets time pass, and gives the events of that time.
    fn run(&mut self, time: Duration) -> Vec<Event> {
        let (end, mut events) = (self.now + time, Vec::new());
        loop {
            while let Some(signal) = self.network.poll_signal() {
                match signal {
                    Signal::Bytes(bytes) => {
                        self.carry(bytes).chunks(self.chunk).for_each(|it| self.stick.receive(it, self.now))
                    }
                    Signal::Baud(baud) => self.bauds[1] = baud,
                    pins => {
                        let was_on = self.last_pins.replace(pins.clone())
                            == Some(Signal::Pins { dtr: false, rts: true });
                        self.is_held_in_reset &= !(was_on && pins == Signal::Pins { dtr: false, rts: false });
                    }
                }
            }
            let bytes = self.stick.transmit(self.now);
            let bytes = self.carry(bytes);
            bytes.chunks(self.chunk).for_each(|chunk| self.network.receive(chunk, self.now));
            events.extend(std::iter::from_fn(|| self.network.poll_event()));
            if bytes.is_empty() {
                let next =
                    earliest([self.network.deadline(), self.stick.deadline()]).filter(|next| *next <= end);
                self.now = self.now.max(next.unwrap_or(end));
                if next.is_none() {
                    return events;
                }
                self.network.wake(self.now);
            }
        }
    }

    fn command(&mut self, device: Function, target: DeviceState, ticket: u64) {
        self.order(Order::Command { device, target, ticket: Ticket(ticket) });
    }

    /// The events of the second that follows.
    fn act(&mut self, device: Function, stimulus: Stimulus) -> Vec<Event> {
        self.stick.stimulate(device.address.ieee, &stimulus).unwrap();
        self.run(SECOND)
    }

    fn lock_commands(&mut self) -> Vec<DeviceState> {
        std::iter::from_fn(|| self.stick.take_received()).filter_map(|frame| frame.lock_command()).collect()
    }

    /// A ZCL frame reaches the stick as if from a device.
    fn hear(&mut self, peer: u16, cluster: u16, frame: &[u8]) {
        self.stick.inject(News::Received(Packet { peer, endpoint: 1, cluster, payload: frame.to_vec() }));
    }
}

fn ended(ticket: u64, result: Result<(), Failure>) -> Event {
    Event::Ended(Ticket(ticket), result)
}

fn states_of(device: Function, events: &[Event]) -> Vec<DeviceState> {
    let state = |event: &Event| match event {
        Event::Reported(from, state) if *from == device => Some(*state),
        _ => None,
    };
    events.iter().filter_map(state).collect()
}

fn warnings(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|event| if let Event::Warning(text) = event { Some(text.as_str()) } else { None })
        .collect()
}

/// The last that was told of a device's interview.
fn paired(device: Function, events: &[Event]) -> &Paired {
    let latest = events.iter().rev().find_map(|event| match event {
        Event::Interviewed(paired) if paired.address == device.address.ieee => Some(paired),
        _ => None,
    });
    latest.unwrap()
}

fn carries(news: &News, commands: &[zcl::Command]) -> bool {
    let News::Received(packet @ Packet { endpoint: 1.., .. }) = news else { return false };
    zcl::Frame::decode(&packet.payload).is_some_and(|frame| commands.contains(&frame.command))
}
