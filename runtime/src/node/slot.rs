//! One role's device, as the node knows it, and the order that it is working on.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use netwright_model::{
    device::{Amount, DeviceKind, DeviceState, Quantity},
    id::RoleId,
    program::Role,
    site::{Function, Location},
};

use super::{
    lines::{LineId, Lines},
    port::Port,
};
use crate::{
    backoff::Backoff,
    control::Unconfirmed,
    driver::{Order, Ticket},
    engine::{CommandId, Event},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// Nobody is kept waiting for an actuator that has failed this often.
const TRIES_AWAITED: u32 = 3;

pub struct Slot {
    pub name: String,
    pub kind: DeviceKind,
    pub safe: Option<DeviceState>,
    pub location: Location,
    /// `None` for a device behind the broker.
    pub port: Option<Port>,
    pub line: LineId,
    pub is_emulated: bool,
    pub heeded: Vec<Quantity>,
    /// `None` for a reader on a port, and until the driver knows.
    pub online: Option<bool>,
    /// Whether the network has answered for it, as it does for a sleeper.
    pub is_vouched_for: bool,
    /// What the program was last told.
    pub told_offline: Option<bool>,
    pub reported: Option<DeviceState>,
    pub readings: BTreeMap<Quantity, Option<Amount>>,
    pub job: Option<Job>,
}

pub struct Job {
    pub target: DeviceState,
    pub ticket: Ticket,
    /// The program's command, which ends after one try. Any other order, and one for the safe state, is
    /// tried until it is confirmed.
    pub command: Option<CommandId>,
    pub failures: u32,
    pub retry_at: Option<Instant>,
    pauses: Backoff,
}

impl Slot {
    pub fn new(role: &Role, location: Location, port: Option<Port>, line: LineId) -> Self {
        let (name, kind, safe, heeded) = (role.name.clone(), role.kind, role.safe, role.heeded.clone());
        let (online, is_vouched_for, told_offline, reported, readings, job) = Default::default();
        Self {
            name,
            kind,
            safe,
            location,
            port,
            line,
            is_emulated: false,
            heeded,
            online,
            is_vouched_for,
            told_offline,
            reported,
            readings,
            job,
        }
    }

    pub fn is_at(&self, line: LineId, function: Option<Function>) -> bool {
        self.line == line && self.location.function() == function
    }

    pub fn has_the_device_of(&self, other: &Self) -> bool {
        self.is_at(other.line, other.location.function())
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        // A real ZigBee device has an address of its own, whatever its coordinator's port is called.
        // So has one behind the broker, whatever its line.
        let is_real = |slot: &Self| !slot.is_emulated && !slot.location.is_bare_port();
        (self.line == other.line || is_real(self) && is_real(other))
            && self.location.clashes_with(&other.location)
    }

    /// Its reported state, with its dial's amount while it is on.
    pub fn position(&self) -> Option<DeviceState> {
        let amount = self.kind.dial().and_then(|dial| *self.readings.get(&dial.quantity)?);
        amount.filter(|_| self.reported != Some(DeviceState::Off)).map(DeviceState::At).or(self.reported)
    }

    /// All that is known of the device, as inputs.
    pub fn facts(&self, role: RoleId) -> impl Iterator<Item = Event> {
        let heeded = self.readings.iter().filter(|(quantity, _)| self.heeded.contains(quantity));
        let readings = heeded.map(move |(quantity, amount)| Event::Measured(role, *quantity, *amount));
        self.reported.map(|state| Event::Reported(role, state)).into_iter().chain(readings)
    }

    pub fn begin(&mut self, target: DeviceState, command: Option<CommandId>, ticket: Ticket, lines: &Lines) {
        let pauses = Backoff::up_to(LONGEST_PAUSE);
        self.job = Some(Job { target, ticket, command, failures: 0, retry_at: None, pauses });
        self.send(lines);
    }

    pub fn send(&self, lines: &Lines) {
        let Some(Job { target, ticket, .. }) = self.job else { return };
        match self.location.function() {
            Some(device) => lines.order(self.line, Order::Command { device, target, ticket }),
            None => lines.subscribers.command(self.line, target, ticket),
        }
    }

    pub fn is_worth_awaiting(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.failures < TRIES_AWAITED)
    }

    pub fn unconfirmed(&self) -> Option<Unconfirmed> {
        self.job.as_ref().map(|job| Unconfirmed { role: self.name.clone(), safe: job.target })
    }
}

impl Job {
    pub fn retry_later(&mut self, now: Instant) {
        self.failures = self.failures.saturating_add(1);
        self.retry_at = Some(now + self.pauses.pause());
    }
}
