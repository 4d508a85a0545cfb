//! Seeing that a deployment's new devices are there, before anything changes.

use std::time::{Duration, Instant};

use netwright_model::{id::RoleId, program::Role, words::bullets};

use super::{
    hardware::{Hardware, Plan},
    slot::Slot,
};
use crate::{driver::Order, engine::Event};

/// A lock on batteries looks for messages at least every 7.68 s.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
/// A network carries only a few searches at a time, so the wait goes on while answers keep coming.
const ALL_WITHIN: Duration = Duration::from_secs(100);

/// The wait for answers, from when the ports are up.
pub struct Greeting {
    began: Instant,
    fewest_missing: usize,
    pub deadline: Instant,
}

impl Greeting {
    pub fn begin(now: Instant) -> Self {
        Self { began: now, fewest_missing: usize::MAX, deadline: now }
    }

    /// `None` while those that are missing may still answer.
    pub fn outcome(&mut self, missing: &[String], now: Instant) -> Option<Result<(), String>> {
        if missing.is_empty() {
            return Some(Ok(()));
        }
        if missing.len() < self.fewest_missing {
            (self.fewest_missing, self.deadline) = (missing.len(), self.began + ALL_WITHIN);
            self.deadline = self.deadline.min(now + ANSWER_WITHIN);
        }
        let advice = "See that each is paired and has power, and wake one that sleeps. Or deploy with \
            --allow-silent (in the studio, from the Run menu).";
        (self.deadline <= now)
            .then(|| Err(format!("these devices do not answer:{}\n{advice}", bullets(missing))))
    }
}

impl Hardware {
    /// Asks the plan's ZigBee devices that are not in use yet to answer. Those behind the broker are asked on connecting.
    pub fn greet(&mut self, plan: &Plan, roles: &[Role]) {
        let is_new = |new: &Slot| !self.slots.iter().any(|old| old.has_the_device_of(new));
        let new = roles.iter().zip(&plan.slots).filter(|(_, it)| !it.location.is_bare_port() && is_new(it));
        let follower = |(role, it): (&Role, &Slot)| Slot {
            is_emulated: it.is_emulated,
            ..Slot::new(role, it.location.clone(), it.port.clone(), it.line)
        };
        self.newcomers = new.map(follower).collect();
        self.watch();
        for slot in self.newcomers.iter().filter(|slot| slot.safe.is_none()) {
            slot.location
                .function()
                .into_iter()
                .for_each(|it| self.lines.order(slot.line, Order::Locate(it)));
        }
    }

    /// The slot that follows the device which a plan has for a role.
    fn follower(&self, plan: &Plan, role: RoleId) -> Option<&Slot> {
        let planned = plan.slots.get(role.index())?;
        self.slots.iter().chain(&self.newcomers).find(|slot| slot.has_the_device_of(planned))
    }

    /// In words, each device that the deployment waits for. A sensor that sleeps need only be on the
    /// network, unless its role is among the `misled`, which need their new devices' states.
    pub fn missing(&self, plan: &Plan, misled: &[RoleId]) -> Vec<String> {
        let is_there = |slot: &Slot| {
            slot.online == Some(true)
                || slot.safe.is_none()
                    && slot.is_vouched_for
                    && (slot.port.is_some() || slot.online.is_none())
        };
        let silent: Vec<_> = self.newcomers.iter().filter(|slot| !is_there(slot)).collect();
        let untold = misled.iter().filter_map(|&role| {
            let slot = self.follower(plan, role)?;
            let is_named = silent.iter().any(|other| other.has_the_device_of(slot));
            (slot.reported.is_none() && !is_named).then(|| {
                let name = &plan.slots[role.index()].name;
                format!("{name} at {}, whose state must replace that of the device before it", slot.location)
            })
        });
        silent.iter().map(|slot| format!("{} at {}", slot.name, slot.location)).chain(untold).collect()
    }

    /// The inputs that leave nothing believed of the device that a role has had until this plan.
    pub fn replacement(&self, plan: &Plan, role: RoleId) -> Vec<Event> {
        let (heeded, slot) = (&plan.slots[role.index()].heeded, self.follower(plan, role));
        let reading =
            |&quantity| Event::Measured(role, quantity, slot.and_then(|slot| *slot.readings.get(&quantity)?));
        let state = slot.and_then(|slot| slot.reported).map(|state| Event::Reported(role, state));
        let reach = Event::Offline(role, slot.is_some_and(|slot| slot.online == Some(false)));
        state.into_iter().chain(heeded.iter().map(reading)).chain([reach]).collect()
    }
}
