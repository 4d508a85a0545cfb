//! The function of a device that a role is bound to: commanding it, and hearing it.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::Function,
};

use super::{
    attribute::{self as at, Attribute, Fact},
    chores::{Route, Speech},
    command::{CONFIRM_WITHIN, Command},
    profile,
    setup::Setup,
    zcl::{self, Frame, Typed},
};
use crate::driver::{
    Event, Failure, Ticket,
    coordinator::{Delivery, Packet, SendId},
    earliest, expire,
};

const REPEATS_WITHIN: Duration = Duration::from_secs(10);
const FRAMES_REMEMBERED: usize = 16;
const SOUND_AGAIN_AFTER: Duration = Duration::from_secs(20);
/// Whoever pressed a button longer ago than this may have gone.
const PRESS_STALE_AFTER: Duration = Duration::from_secs(3);

pub struct Device {
    pub function: Function,
    /// No role has it: it has just joined, and is set up while it is still awake.
    pub is_guest: bool,
    pub setup: Setup,
    command: Option<Command>,
    /// A command frame still on the radio. The next waits for it, lest the two change places.
    on_air: Option<(SendId, Instant)>,
    sound_again_at: Option<Instant>,
    /// With their clusters.
    recent: VecDeque<(u16, Frame, Instant)>,
}

impl Device {
    pub fn new(function: Function, is_guest: bool, now: Instant) -> Self {
        let (command, on_air, sound_again_at, recent) = Default::default();
        Self { function, is_guest, setup: Setup::new(function, now), command, on_air, sound_again_at, recent }
    }

    pub fn command(&mut self, target: DeviceState, ticket: Option<Ticket>, now: Instant) {
        self.end_command(Err(Failure::Superseded), now);
        self.sound_again_at = None;
        self.command = Some(Command::new(ticket, target, profile::move_to(self.function, target), now));
    }

    pub fn end_command(&mut self, result: Result<(), Failure>, now: Instant) {
        let Some(Command { ticket, target, .. }) = self.command.take() else { return };
        self.setup.events.extend(ticket.map(|ticket| Event::Ended(ticket, result)));
        let is_sounding =
            (self.function.kind, self.function.relay, target) == (DeviceKind::Siren, None, DeviceState::On);
        self.sound_again_at =
            (is_sounding && (result.is_ok() || ticket.is_none())).then(|| now + SOUND_AGAIN_AFTER);
    }

    pub fn awaits(&self, send: SendId) -> bool {
        self.on_air.is_some_and(|(id, _)| id == send) || self.setup.chores.awaited() == Some(send)
    }

    pub fn is_commanded(&self) -> bool {
        self.command.is_some()
    }

    pub fn next_for_command(&mut self, route: Route, now: Instant) -> Option<Packet> {
        let (peer, command) = (route.short?, self.command.as_mut()?);
        let order = if self.on_air.is_none() { command.take_frame(route.sequence, now) } else { None };
        if order.is_some() {
            self.on_air = Some((route.send, now + CONFIRM_WITHIN));
        }
        let (cluster, frame) = order.or_else(|| command.take_read(route.sequence, now))?;
        Some(Packet { peer, endpoint: self.function.address.endpoint, cluster, payload: frame.encode() })
    }

    pub fn sent(&mut self, send: SendId, delivery: Delivery, now: Instant) {
        if self.on_air.take_if(|(id, _)| *id == send).is_some() {
            self.command.iter_mut().for_each(|command| command.delivered(delivery, now));
            if delivery == Delivery::Lost {
                self.setup.lost();
            }
        }
        let fate = self.setup.chores.sent(send, delivery, now);
        self.setup.meet(fate);
    }

    /// Anything from any of the device's endpoints, which came at `heard`.
    pub fn receive(&mut self, speech: &Speech, heard: Instant, now: Instant) {
        self.setup.heard(now);
        self.setup.receive(speech, now);
        let Speech::Zcl { endpoint, cluster, ref frame } = *speech else { return };
        if endpoint != self.function.address.endpoint {
            return;
        }
        if profile::is_answer(cluster, frame) {
            if self.command.as_mut().is_some_and(|command| command.answered(cluster, frame)) {
                self.on_air = None;
            }
        } else if self.is_repeat(cluster, frame, now) {
            return;
        } else if (cluster, frame.command) == (zcl::DOOR_LOCK, zcl::lock::OPERATED) {
            self.setup.read_again();
        }
        let is_press = self.function.kind == DeviceKind::Button && now - heard <= PRESS_STALE_AFTER;
        let press = profile::press_in(cluster, frame).filter(|_| is_press);
        self.setup.events.extend(press.map(|press| Event::Pressed(self.function, press)));
        for attribute in self.setup.attributes().iter().filter(|attribute| attribute.cluster == cluster) {
            let value = match frame.command {
                zcl::zone::STATUS_CHANGED if *attribute == at::ZONE => {
                    frame.payload.get(..2).map(|bytes| Typed { kind: attribute.kind, bytes })
                }
                _ => frame.attribute(attribute.id),
            };
            value.into_iter().for_each(|value| self.believe(attribute, value.number()));
        }
        if self.command.as_ref().is_some_and(Command::is_done) {
            self.end_command(Ok(()), now);
        }
    }

    fn believe(&mut self, attribute: &Attribute, raw: Option<f64>) {
        let function = self.function;
        self.command.iter_mut().zip(raw).for_each(|(command, raw)| command.saw(attribute, raw));
        self.setup.events.extend(attribute.fact(raw).and_then(|fact| match fact {
            Fact::Reading(quantity, amount) => Some(Event::Measured(function, quantity, amount)),
            Fact::State(state) => {
                let state = profile::in_role(function, state);
                function.kind.reports().contains(&state).then_some(Event::Reported(function, state))
            }
        }));
    }

    fn is_repeat(&mut self, cluster: u16, frame: &Frame, now: Instant) -> bool {
        self.recent.retain(|(.., at)| now - *at < REPEATS_WITHIN);
        let mut seen = self.recent.iter().filter(|(other, ..)| *other == cluster).map(|(_, seen, _)| seen);
        let latest = seen.next();
        if latest == Some(frame) {
            return true;
        }
        if seen.any(|older| older == frame) {
            self.setup.read_again();
            // A late copy, unless the device does not count its frames. It may be asleep again, and never answer.
            if latest.is_some_and(|latest| latest.sequence != frame.sequence) {
                return true;
            }
        }
        self.recent.truncate(FRAMES_REMEMBERED - 1);
        self.recent.push_front((cluster, frame.clone(), now));
        false
    }

    pub fn wake(&mut self, now: Instant) {
        self.on_air.take_if(|(_, deadline)| *deadline <= now);
        if let Some(failure) = self.command.as_mut().and_then(|command| command.wake(now)) {
            self.end_command(Err(failure), now);
            self.setup.read_again();
        }
        if expire(&mut self.sound_again_at, now) {
            self.command(DeviceState::On, None, now);
        }
        self.setup.wake(now);
    }

    pub fn deadline(&self) -> Option<Instant> {
        let (on_air, command) =
            (self.on_air.map(|(_, at)| at), self.command.as_ref().and_then(Command::deadline));
        earliest([self.setup.deadline(), on_air, command, self.sound_again_at])
    }
}
