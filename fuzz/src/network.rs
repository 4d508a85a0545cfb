//! The ZigBee driver, facing an emulated stick whose words the input can change.

use std::time::{Duration, Instant};

use netwright_model::device::{DeviceKind, DeviceState};
use netwright_runtime::driver::zigbee::Network;
use netwright_runtime::driver::{Driver, Order, Signal, Ticket};
use netwright_runtime::emulator::{Emulator, Make, Quirks, Stick};

/// The first device's short address.
pub const FIRST_SHORT: u16 = 0x1235;
const KINDS: [DeviceKind; 4] =
    [DeviceKind::Lock, DeviceKind::Contact, DeviceKind::Thermostat, DeviceKind::Button];
const MOST_TURNS: usize = 400;

pub struct Rig {
    network: Network,
    stick: Stick,
    now: Instant,
}

impl Rig {
    /// The driver is to follow and interview a few devices, and to lock the first.
    pub fn new(make: Make) -> Self {
        let (mut network, mut stick, now) = (Network::default(), Stick::new(make, true), Instant::now());
        let devices = KINDS.map(|kind| stick.add(kind, Quirks::default()));
        let lock = Order::Command { device: devices[0], target: DeviceState::Locked, ticket: Ticket(1) };
        network.opened(now);
        [Order::Watch(devices.to_vec()), Order::Survey, lock]
            .into_iter()
            .for_each(|it| network.order(it, now));
        Self { network, stick, now }
    }

    /// All that the stick says passes through `cable`.
    pub fn run(&mut self, time: Duration, mut cable: impl FnMut(Vec<u8>) -> Vec<u8>) {
        let end = self.now + time;
        for _ in 0..MOST_TURNS {
            while let Some(signal) = self.network.poll_signal() {
                if let Signal::Bytes(bytes) = signal {
                    self.stick.receive(&bytes, self.now);
                }
            }
            while self.network.poll_event().is_some() {}
            let bytes = self.stick.transmit(self.now);
            if !bytes.is_empty() {
                self.hear(&cable(bytes));
                continue;
            }
            let next = self.network.deadline().into_iter().chain(self.stick.deadline()).min();
            let Some(next) = next.filter(|next| *next <= end) else { return };
            self.now = self.now.max(next);
            self.network.wake(self.now);
        }
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        self.network.receive(bytes, self.now);
    }
}

/// Changes some of a series of frames. Each piece of the input says how many to spare first, and then
/// where to cut the next or what to write over it.
pub fn tamperer(input: &[u8]) -> impl FnMut(&mut Vec<u8>) {
    let (mut pieces, mut spared) = (crate::pieces(input).peekable(), 0);
    move |frame| {
        let Some((_, piece)) = pieces.next_if(|(to_spare, _)| *to_spare <= spared) else {
            return spared = spared.saturating_add(1);
        };
        spared = 0;
        let Some((at, bytes)) = piece.split_first() else { return };
        let start = usize::from(*at) % (frame.len() + 1);
        let end = if bytes.is_empty() { frame.len() } else { frame.len().min(start + bytes.len()) };
        frame.splice(start..end, bytes.iter().copied());
        frame.truncate(250);
    }
}
