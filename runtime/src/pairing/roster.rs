//! What is known of a coordinator and its devices.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::{
    device::DeviceKind,
    site::{Function, Ieee},
};
use serde::{Deserialize, Serialize};

use super::{Coordinator, Paired, Stage};
use crate::driver::{Event, Order, push_bounded};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// Absent while it does not run.
    pub coordinator: Option<Coordinator>,
    /// Why it does not. The port is tried again by itself.
    pub trouble: Option<String>,
    /// For how much longer devices may join.
    pub joining_seconds: u8,
    /// In the order in which they were met. None is ever taken out.
    pub devices: Vec<Paired>,
    /// The latest, such as that a sensor did not enrol.
    pub warnings: VecDeque<String>,
    /// Counts the times that the coordinator has opened or closed its network.
    pub(super) permits: u64,
}

impl Roster {
    pub fn stage_of(&self, address: Ieee) -> Option<Stage> {
        self.devices.iter().find(|device| device.address == address).map(|device| device.stage)
    }

    /// What can be bound to a role of this kind. A relay appears once for each way to wire it.
    pub fn fitting(&self, kind: DeviceKind) -> impl Iterator<Item = Function> {
        self.devices.iter().flat_map(|device| &device.fits).copied().filter(move |fit| fit.kind == kind)
    }
}

/// What a session asks of whoever holds the port. The answer is the roster.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Step {
    Look,
    Survey,
    PermitJoining(u8),
    Remove(Ieee),
}

impl Step {
    pub fn order(self) -> Option<Order> {
        match self {
            Self::Look => None,
            Self::Remove(ieee) => Some(Order::Remove(ieee)),
            Self::Survey => Some(Order::Survey),
            Self::PermitJoining(seconds) => Some(Order::PermitJoining(seconds)),
        }
    }
}

/// Keeps a roster up to date from a driver's events.
#[derive(Default)]
pub struct Keeper {
    roster: Roster,
    joining_ends: Option<Instant>,
}

impl Keeper {
    /// Gives the device that has joined, if this is the first word of that.
    pub fn follow(&mut self, event: &Event, now: Instant) -> Option<Ieee> {
        let roster = &mut self.roster;
        match event {
            Event::Coordinator(coordinator) => {
                (roster.coordinator, roster.trouble, self.joining_ends) =
                    (Some(coordinator.clone()), None, None)
            }
            Event::Down(reason) => {
                (roster.coordinator, roster.trouble, self.joining_ends) = (None, Some(reason.clone()), None)
            }
            Event::Joining(seconds) => {
                roster.permits += 1;
                self.joining_ends = Some(now + Duration::from_secs((*seconds).into()));
            }
            Event::Interviewed(device) => {
                let is_in = |device: &Paired| device.is_new && device.stage != Stage::Left;
                let known = roster.devices.iter_mut().find(|old| old.address == device.address);
                let was_in = known.as_deref().is_some_and(is_in);
                match known {
                    Some(old) => old.clone_from(device),
                    None => roster.devices.push(device.clone()),
                }
                return (is_in(device) && !was_in).then_some(device.address);
            }
            Event::Warning(text) => push_bounded(&mut roster.warnings, text.clone()),
            _ => {}
        }
        None
    }

    pub fn roster(&self, now: Instant) -> Roster {
        let left =
            self.joining_ends.map_or(0.0, |end| end.saturating_duration_since(now).as_secs_f64().ceil());
        Roster { joining_seconds: left as u8, ..self.roster.clone() }
    }
}
