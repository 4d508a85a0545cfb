//! Most of the time devices only report. Then a frame costs no look at any device but its sender.

use std::time::Instant;

use netwright_model::site::Ieee;

use super::{Network, UNHEEDED, device::Device, from_first_of, interview::Interview, zdo};
use crate::driver::{coordinator::RadioEvent, earliest};

/// No device or interview has anything to be sent, and none has a deadline before `until`.
#[derive(Clone, Copy)]
pub struct Lull {
    pub until: Option<Instant>,
}

impl Lull {
    fn with<'a>(self, mut devices: impl Iterator<Item = &'a Device>) -> Option<Self> {
        devices.try_fold(self, |lull, device| {
            let is_idle = !device.is_commanded() && !device.setup.chores.is_ready();
            is_idle.then(|| Self { until: earliest([lull.until, device.deadline()]) })
        })
    }

    pub fn outlasts(event: &RadioEvent) -> bool {
        match event {
            RadioEvent::Received { packet, .. } => packet.endpoint != zdo::ENDPOINT,
            RadioEvent::Sent(send, _) => send.0 >= UNHEEDED,
            _ => false,
        }
    }
}

impl Network {
    pub(super) fn find_lull(&self) -> Option<Lull> {
        let lull = Lull { until: earliest(self.interviews.values().map(Interview::deadline)) };
        self.interviews.values().all(|it| !it.chores.is_ready()).then_some(lull)?.with(self.devices.values())
    }

    /// Passes on what a device has just said, and ends the lull if that calls for more.
    pub(super) fn heard_in_lull(&mut self, ieee: Ieee) {
        let Some(lull) = self.lull.take() else { return };
        let is_interviewed = self.interviews.get(&ieee).is_some_and(|interview| !interview.is_over());
        if is_interviewed || self.functions(ieee).any(|device| device.is_guest) {
            return;
        }
        let later = self.devices.range(from_first_of(ieee)).map(|(_, device)| device);
        self.lull = lull.with(later.take_while(|device| device.function.address.ieee == ieee));
        let events: Vec<_> = self.functions(ieee).flat_map(|device| device.setup.events.drain(..)).collect();
        self.events.extend(events);
    }
}
