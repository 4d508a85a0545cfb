//! One command to an actuator, from its order to its end.

use std::time::{Duration, Instant};

use netwright_model::device::DeviceState;

use super::{Delivery, zcl};
use crate::driver::{Failure, Ticket, earliest, expire};

/// A command that has not been handed to the coordinator by then fails, and is never sent.
pub const SEND_WITHIN: Duration = Duration::from_secs(5);
/// Longer than a parent keeps a message for a sleeping child (7.68 s), so that a command that has
/// timed out is no longer waiting anywhere.
pub const CONFIRM_WITHIN: Duration = Duration::from_secs(10);
/// No command fails sooner, so that a design which retries at once does not flood the radio.
const SHORTEST_FAILURE: Duration = Duration::from_secs(1);
const RESEND_PAUSE: Duration = Duration::from_millis(500);
const READ_PAUSE: Duration = Duration::from_secs(1);

pub struct Command {
    pub ticket: Ticket,
    pub target: DeviceState,
    pub zcl: zcl::Command,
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
    /// The device has it. Only its state attribute can tell that it was carried out.
    Taken {
        sequence: u8,
    },
    Failing(Failure),
}

impl Command {
    pub fn new(ticket: Ticket, target: DeviceState, zcl: zcl::Command, now: Instant) -> Self {
        Self {
            ticket,
            target,
            zcl,
            ordered: now,
            fails_at: now + SEND_WITHIN,
            phase: Phase::Unsent,
            pause: None,
        }
    }

    pub fn wants_sending(&self) -> bool {
        self.phase == Phase::Unsent && self.pause.is_none()
    }

    pub fn sent(&mut self, sequence: u8, now: Instant) {
        self.phase = Phase::Sent { sequence };
        self.fails_at = now + CONFIRM_WITHIN;
    }

    /// Whether to read the state now, in case the device does not report it.
    pub fn take_read(&mut self, now: Instant) -> bool {
        let is_due = matches!(self.phase, Phase::Taken { .. }) && self.pause.is_none();
        if is_due {
            self.pause = Some(now + READ_PAUSE);
        }
        is_due
    }

    /// The coordinator's word on the last command frame, which may have been an earlier command's.
    pub fn delivered(&mut self, delivery: Delivery, now: Instant) {
        let Phase::Sent { sequence } = self.phase else { return };
        match delivery {
            Delivery::Delivered => self.phase = Phase::Taken { sequence },
            Delivery::TryAgain => {
                self.phase = Phase::Unsent;
                self.pause = Some(now + RESEND_PAUSE);
                self.fails_at = self.ordered + SEND_WITHIN;
            }
            Delivery::Lost => self.fail(Failure::NoAnswer),
        }
    }

    /// Says whether the answer was to this command.
    pub fn answered(&mut self, answered: u8, status: u8) -> bool {
        match self.phase {
            Phase::Sent { sequence } | Phase::Taken { sequence } if sequence == answered => {
                self.phase = Phase::Taken { sequence };
                if status != zcl::SUCCESS {
                    self.fail(Failure::Refused(status));
                }
                true
            }
            _ => false,
        }
    }

    /// A state from before the device had the command proves nothing.
    pub fn is_done(&self, reported: DeviceState) -> bool {
        matches!(self.phase, Phase::Taken { .. }) && reported == self.target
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
