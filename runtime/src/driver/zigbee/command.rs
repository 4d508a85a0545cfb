//! One command to an actuator, from its order to its end.

use std::time::{Duration, Instant};

use netwright_model::device::DeviceState;

use super::{
    attribute::Attribute,
    profile::Move,
    zcl::{self, Frame},
};
use crate::{
    driver::{Failure, Ticket, coordinator::Delivery, earliest, expire},
    fields::pack,
};

/// A command that has not been handed to the coordinator by then fails, and is never sent.
pub const SEND_WITHIN: Duration = Duration::from_secs(5);
/// Longer than a parent keeps a message for a sleeping child (7.68 s), so that a command that has
/// timed out is no longer waiting anywhere.
pub const CONFIRM_WITHIN: Duration = Duration::from_secs(10);
/// No command fails sooner, so that a design which retries at once does not flood the radio.
pub const SHORTEST_FAILURE: Duration = Duration::from_secs(1);
const RESEND_PAUSE: Duration = Duration::from_millis(500);
const READ_PAUSE: Duration = Duration::from_secs(1);

pub struct Command {
    /// Absent if the driver gave the command itself.
    pub ticket: Option<Ticket>,
    pub target: DeviceState,
    /// Its proofs are struck off as they come.
    plan: Option<Move>,
    ordered: Instant,
    fails_at: Instant,
    phase: Phase,
    /// Nothing is sent for the command until then.
    pause: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Unsent,
    Sent {
        sequence: u8,
    },
    /// The device has it. Only its attributes can tell that it was carried out.
    Taken {
        sequence: u8,
        is_accepted: bool,
    },
    Failing(Failure),
}

impl Command {
    pub fn new(ticket: Option<Ticket>, target: DeviceState, plan: Option<Move>, now: Instant) -> Self {
        let (fails_at, phase) = (now + SEND_WITHIN, Phase::Unsent);
        let mut command = Self { ticket, target, plan, ordered: now, fails_at, phase, pause: None };
        if command.plan.is_none() {
            command.fail(if target == DeviceState::Unknown {
                Failure::BadAmount
            } else {
                Failure::Unsupported
            });
        }
        command
    }

    /// The command's cluster and frame, if it is time to send it.
    pub fn take_frame(&mut self, sequence: u8, now: Instant) -> Option<(u16, Frame)> {
        let plan = self.plan.as_ref().filter(|_| self.phase == Phase::Unsent && self.pause.is_none())?;
        (self.phase, self.fails_at) = (Phase::Sent { sequence }, now + CONFIRM_WITHIN);
        Some((plan.cluster, Frame::request(sequence, plan.command, &plan.payload[..])))
    }

    /// A read of what is not proved yet, in case the device does not report it.
    pub fn take_read(&mut self, sequence: u8, now: Instant) -> Option<(u16, Frame)> {
        let is_due = matches!(self.phase, Phase::Taken { .. }) && self.pause.is_none();
        let (attribute, _) = self.plan.as_ref()?.proofs.first().filter(|_| is_due)?;
        self.pause = Some(now + READ_PAUSE);
        Some((attribute.cluster, Frame::request(sequence, zcl::READ, pack![attribute.id])))
    }

    /// The coordinator's word on the last command frame, which may have been an earlier command's.
    pub fn delivered(&mut self, delivery: Delivery, now: Instant) {
        let Phase::Sent { sequence } = self.phase else { return };
        match delivery {
            Delivery::Delivered => self.phase = Phase::Taken { sequence, is_accepted: false },
            Delivery::Busy | Delivery::NoRoute => {
                self.phase = Phase::Unsent;
                self.pause = Some(now + RESEND_PAUSE);
                self.fails_at = self.ordered + SEND_WITHIN;
            }
            Delivery::Lost => self.fail(Failure::NoAnswer),
        }
    }

    /// Says whether the answer was to this command.
    pub fn answered(&mut self, cluster: u16, answer: &Frame) -> bool {
        let (Phase::Sent { sequence } | Phase::Taken { sequence, .. }) = self.phase else { return false };
        let is_to_it =
            self.plan.as_ref().is_some_and(|plan| (plan.cluster, sequence) == (cluster, answer.sequence));
        match answer.status().filter(|_| is_to_it && answer.command != zcl::READ_RESPONSE) {
            Some(zcl::SUCCESS) => self.phase = Phase::Taken { sequence, is_accepted: true },
            Some(status) => self.fail(Failure::Refused(status)),
            None => return false,
        }
        true
    }

    /// A value from before the device had the command proves nothing.
    pub fn saw(&mut self, attribute: &Attribute, raw: f64) {
        let (Phase::Taken { is_accepted, .. }, Some(plan)) = (&mut self.phase, &mut self.plan) else {
            return;
        };
        if plan
            .proofs
            .extract_if(.., |(wanted, values)| *wanted == attribute && values.contains(&raw))
            .count()
            > 0
        {
            (*is_accepted, self.pause) = (true, None);
        }
    }

    /// Where nothing can prove it, as for a siren, the device's word will do.
    pub fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Taken { is_accepted: true, .. })
            && self.plan.as_ref().is_some_and(|plan| plan.proofs.is_empty())
    }

    fn fail(&mut self, failure: Failure) {
        self.phase = Phase::Failing(failure);
        self.fails_at = self.ordered + SHORTEST_FAILURE;
    }

    /// The failure, once its time has come.
    pub fn wake(&mut self, now: Instant) -> Option<Failure> {
        expire(&mut self.pause, now);
        (self.fails_at <= now).then_some(match self.phase {
            Phase::Unsent => Failure::Unreachable,
            Phase::Sent { .. } => Failure::NoAnswer,
            Phase::Taken { .. } => Failure::NotConfirmed,
            Phase::Failing(failure) => failure,
        })
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([Some(self.fails_at), self.pause])
    }
}
