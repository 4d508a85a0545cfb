//! The world's devices, which do as they are told.

use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::device::{DeviceKind, DeviceState, Quantity};
use netwright_model::id::{RoleId, with_ids};
use netwright_model::program::Source;

use super::World;
use crate::engine::{CommandId, Event, Millis};

/// How long an actuator takes to move, and how long a silent one takes to be given up.
const MOVES_IN: Millis = 100;
const FAILS_IN: Millis = 10_000;

#[derive(Clone)]
pub struct Device {
    pub state: DeviceState,
    pub is_silent: bool,
    pub order: Option<Order>,
    /// Its latest state and readings, if it was silent when they came about.
    unheard: BTreeMap<Option<Quantity>, Event>,
}

#[derive(Clone, Copy)]
pub struct Order {
    pub ends: Millis,
    target: DeviceState,
    pub command: Option<CommandId>,
}

impl Device {
    pub const NEW: Self =
        Self { state: DeviceState::Unknown, is_silent: false, order: None, unheard: BTreeMap::new() };
}

impl World {
    pub fn reported(&self, role: RoleId) -> DeviceState {
        self.devices.get(role.index()).map_or(DeviceState::Unknown, |device| device.state)
    }

    pub fn is_silent(&self, role: RoleId) -> bool {
        self.devices.get(role.index()).is_some_and(|device| device.is_silent)
    }

    fn kind(&self, role: RoleId) -> DeviceKind {
        self.engine.program().roles[role.index()].kind
    }

    /// Actuators start where they are first told to be, and sensors at rest, with no readings.
    pub(super) fn start_devices(&mut self) {
        for (role, drawn) in with_ids::<RoleId, _>(&Arc::clone(self.engine.program()).roles) {
            let restored = self.devices[role.index()].order.take_if(|order| order.command.is_none());
            let at_rest = drawn.kind.reports().first().copied().filter(|_| !drawn.kind.is_actuator());
            if let Some(state) = restored.map(|order| order.target).or(at_rest) {
                while self.approach(role, state) {}
            }
        }
    }

    pub(super) fn report(&mut self, role: RoleId, state: DeviceState) {
        self.devices[role.index()].state = state;
        self.sense(role, Event::Reported(role, state));
    }

    /// Cards and presses at a silent device are lost. Its state and readings are heard when it is mended.
    pub(super) fn sense(&mut self, role: RoleId, event: Event) {
        let device = &mut self.devices[role.index()];
        match event {
            _ if !device.is_silent => self.tell(event),
            Event::Reported(..) => _ = device.unheard.insert(None, event),
            Event::Measured(_, quantity, _) => _ = device.unheard.insert(Some(quantity), event),
            _ => {}
        }
    }

    pub(super) fn silence(&mut self, role: RoleId, is_silent: bool) {
        self.devices[role.index()].is_silent = is_silent;
        self.tell(Event::Offline(role, is_silent));
        let unheard = std::mem::take(&mut self.devices[role.index()].unheard);
        unheard.into_values().for_each(|event| self.sense(role, event));
    }

    /// Makes one of the reports that bring a device to its target; false if it is there.
    fn approach(&mut self, role: RoleId, target: DeviceState) -> bool {
        let (kind, state) = (self.kind(role), target.plain());
        let dialled = kind.dial().map(|dial| dial.quantity).zip(target.amount());
        let is_news = |&(quantity, amount): &(_, _)| {
            self.engine.read(&Source::Reading(role, quantity)).as_number() != Some(f64::from(amount))
        };
        if let Some((quantity, amount)) = dialled.filter(is_news) {
            self.tell(Event::Measured(role, quantity, Some(amount)));
        } else if kind.reports().contains(&state) && self.reported(role) != state {
            self.report(role, state);
        } else {
            return false;
        }
        true
    }

    pub(super) fn end(&mut self, role: RoleId, order: Order, done: bool) {
        while done && self.approach(role, order.target) {}
        // As a node does, it keeps trying to restore an actuator, and to make one safe.
        let is_safe = self.engine.program().roles[role.index()].safe == Some(order.target);
        if !done && (order.command.is_none() || is_safe) {
            self.order(role, order.target, None);
        }
        order.command.into_iter().for_each(|command| self.tell(Event::Ended { command, done }));
    }

    pub(super) fn order(&mut self, role: RoleId, target: DeviceState, command: Option<CommandId>) {
        let time = if self.is_silent(role) { FAILS_IN } else { MOVES_IN };
        self.devices[role.index()].order =
            Some(Order { ends: self.now().saturating_add(time), target, command });
    }

    /// Makes one input for an order that is due; false if none is.
    pub(super) fn move_a_device(&mut self) -> bool {
        let due = |(role, device): (RoleId, &Device)| {
            Some((role, device.order.filter(|it| it.ends <= self.now())?))
        };
        let Some((role, order)) = with_ids(&self.devices).find_map(due) else { return false };
        let done = !self.is_silent(role) && order.target != DeviceState::Unknown;
        // After a report the order stays due, and ends as a later input unless a newer one replaces it.
        if !(done && self.approach(role, order.target)) {
            self.devices[role.index()].order = None;
            self.end(role, order, done);
        }
        true
    }

    pub(super) fn make_safe(&mut self) {
        for (device, role) in self.devices.iter_mut().zip(&self.engine.program().roles) {
            let safe = role.safe.filter(|_| !device.is_silent).map(DeviceState::plain);
            (device.state, device.order) = (safe.unwrap_or(device.state), None);
        }
    }
}
