//! One command, from its order to its end. It is published once, or never.

use std::time::{Duration, Instant};

use netwright_model::{
    device::{Amount, DeviceKind, DeviceState},
    site::Mapping,
};

use crate::driver::{
    Failure, Ticket,
    zigbee::{CONFIRM_WITHIN, SEND_WITHIN, SHORTEST_FAILURE},
};

/// A lock that is already where it is told to be reports nothing by itself.
const ASK_FIRST_AFTER: Duration = Duration::from_millis(500);
const ASK_EVERY: Duration = Duration::from_secs(2);

pub struct Command {
    pub ticket: Ticket,
    pub target: DeviceState,
    ordered: Instant,
    pub phase: Phase,
}

pub enum Phase {
    Unsent,
    Sent { at: Instant, ask_at: Instant, awaits_state: bool, awaits_amount: bool, was_answered: bool },
    Failing(Failure),
}

impl Command {
    pub fn new(ticket: Ticket, target: DeviceState, ordered: Instant) -> Self {
        Self { ticket, target, ordered, phase: Phase::Unsent }
    }

    /// Its payload, unless it has been sent or its time has passed.
    pub fn take_payload(&mut self, mapping: &Mapping, now: Instant) -> Option<String> {
        if !matches!(self.phase, Phase::Unsent) || self.fails_at() <= now {
            return None;
        }
        let payload = mapping.payload_for(self.target);
        self.phase = match payload {
            None if self.target == DeviceState::Unknown => Phase::Failing(Failure::BadAmount),
            None => Phase::Failing(Failure::Unsupported),
            Some(_) => Phase::Sent {
                at: now,
                ask_at: now + ASK_FIRST_AFTER,
                awaits_state: !mapping.payloads.states.is_empty(),
                awaits_amount: self.target.amount().is_some(),
                was_answered: false,
            },
        };
        payload
    }

    /// Says whether the device has now confirmed it.
    pub fn saw(&mut self, kind: DeviceKind, state: Option<DeviceState>, amount: Option<Amount>) -> bool {
        let Phase::Sent { awaits_state, awaits_amount, was_answered, .. } = &mut self.phase else {
            return false;
        };
        let is_near = |(wanted, found): (Amount, Amount)| {
            let slack = match kind {
                DeviceKind::Dimmer => 1.2,
                // Many round to half a degree.
                DeviceKind::Thermostat => 0.5,
                _ => wanted.get().abs() * 1e-6,
            };
            (wanted.get() - found.get()).abs() <= slack
        };
        *awaits_state &= state != Some(self.target.plain());
        *awaits_amount &= !self.target.amount().zip(amount).is_some_and(is_near);
        *was_answered = true;
        !*awaits_state && !*awaits_amount
    }

    /// Whether it is time to ask the device for its state.
    pub fn take_question(&mut self, now: Instant) -> bool {
        let Phase::Sent { ask_at, .. } = &mut self.phase else { return false };
        (*ask_at <= now).then(|| *ask_at = now + ASK_EVERY).is_some()
    }

    fn fails_at(&self) -> Instant {
        match self.phase {
            Phase::Unsent => self.ordered + SEND_WITHIN,
            Phase::Sent { at, .. } => at + CONFIRM_WITHIN,
            Phase::Failing(_) => self.ordered + SHORTEST_FAILURE,
        }
    }

    /// Once its time has come.
    pub fn failure(&self, now: Instant) -> Option<Failure> {
        (self.fails_at() <= now).then_some(match self.phase {
            Phase::Unsent => Failure::Unreachable,
            Phase::Sent { was_answered: false, .. } => Failure::NoAnswer,
            Phase::Sent { .. } => Failure::NotConfirmed,
            Phase::Failing(failure) => failure,
        })
    }

    pub fn deadline(&self) -> Instant {
        if let Phase::Sent { ask_at, .. } = self.phase {
            ask_at.min(self.fails_at())
        } else {
            self.fails_at()
        }
    }
}
