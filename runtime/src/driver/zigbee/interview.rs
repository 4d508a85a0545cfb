//! Asking a device what it is. What it has said is kept, and it is asked the rest when it next speaks.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use netwright_model::site::{Address, Function, Ieee};
use serde::{Deserialize, Serialize};

use super::{
    attribute as at,
    chores::{Chores, Fate, Speech, Task},
    profile,
    zcl::{self, Typed, basic},
    zdo::{self, Clusters},
};
use crate::driver::earliest;

const LONGEST_REST: Duration = Duration::from_secs(600);
/// A device that has not heard the order to leave by then is kept.
pub const LEAVE_WITHIN: Duration = Duration::from_secs(30);
const MOST_ENDPOINTS: usize = 32;

/// A device on the network, as far as it is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paired {
    pub address: Ieee,
    /// These are the device's own words.
    pub maker: Option<String>,
    pub model: Option<String>,
    /// Whether it switches its radio off between messages.
    pub sleeps: Option<bool>,
    /// Whether it was seen to join or to come back, rather than found on the network.
    pub is_new: bool,
    pub stage: Stage,
    /// Each way in which it can fill a role. The list grows as the interview goes on.
    pub fits: Vec<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Answering,
    /// It has stopped answering. Pressing its button wakes it, and the interview goes on.
    Asleep,
    Done,
    /// It has been told to leave. A sleeper hears that when it next wakes.
    Leaving,
    Left,
}

pub struct Interview {
    found: Paired,
    pub chores: Chores,
    /// Each with its zone's type.
    endpoints: BTreeMap<u8, (Clusters, Option<u16>)>,
    /// What was last told of it.
    told: Option<Paired>,
    is_set_up: bool,
    leave_by: Option<Instant>,
}

impl Interview {
    pub fn new(address: Ieee) -> Self {
        let mut chores = Chores::new(address, LONGEST_REST);
        chores.add(zdo::ENDPOINT, Task::ListEndpoints);
        let (maker, model, sleeps, is_new, fits) = Default::default();
        let found = Paired { address, maker, model, sleeps, is_new, stage: Stage::Answering, fits };
        Self { found, chores, endpoints: BTreeMap::new(), told: None, is_set_up: true, leave_by: None }
    }

    pub fn joined(&mut self, now: Instant) {
        (self.found.is_new, self.found.stage, self.is_set_up) = (true, Stage::Answering, false);
        self.chores.heard(now);
        self.chores.hurry();
        if self.endpoints.is_empty() {
            self.chores.add(zdo::ENDPOINT, Task::ListEndpoints);
        }
    }

    pub fn left(&mut self) {
        (self.found.stage, self.leave_by) = (Stage::Left, None);
        self.chores.retain(|_| false);
    }

    pub fn dismiss(&mut self, now: Instant) {
        self.leave_by = Some(now + LEAVE_WITHIN);
        self.chores.retain(|_| false);
        self.chores.hurry();
        self.chores.add(zdo::ENDPOINT, Task::Leave);
    }

    /// Takes back an order to leave, if there is one, and begins again.
    pub fn keep(&mut self) {
        if self.leave_by.take().is_some() {
            self.found.stage = Stage::Asleep;
            self.chores.retain(|_| false);
            self.chores.add(zdo::ENDPOINT, Task::ListEndpoints);
        }
    }

    /// Says whether an order to leave has been given up.
    pub fn wake(&mut self, now: Instant) -> bool {
        let fate = self.chores.wake(now);
        self.meet(fate);
        let has_stayed = self.leave_by.is_some_and(|at| at <= now);
        if has_stayed {
            self.keep();
        }
        has_stayed
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([self.chores.deadline(), self.leave_by])
    }

    /// Whether nothing that the device says can add to it.
    pub fn is_over(&self) -> bool {
        self.chores.are_done() && self.told.as_ref().is_some_and(|told| told.stage == Stage::Done)
    }

    pub fn receive(&mut self, speech: &Speech, now: Instant) {
        // Its answer may come after the coordinator's word that it has left.
        if matches!(speech, Speech::Zdo { cluster, .. } if *cluster == zdo::LEAVE | zdo::ANSWER && self.leave_by.is_none())
        {
            return;
        }
        self.chores.heard(now);
        self.found.stage = Stage::Answering;
        let Some(chore) = self.chores.answered_by(speech) else { return };
        let text = |id| speech.attribute(id).and_then(Typed::text);
        match (chore.task, speech) {
            (Task::Leave, _) if speech.is_success() => self.left(),
            (Task::Leave, _) => self.leave_by = Some(now),
            (_, Speech::Zdo { message: zdo::Message::Node { listens }, .. }) => {
                self.found.sleeps = Some(!listens)
            }
            (_, Speech::Zdo { message: zdo::Message::Endpoints(all), .. }) => {
                let usable = all.iter().filter(|endpoint| (1..=240).contains(*endpoint)).take(MOST_ENDPOINTS);
                usable.for_each(|&endpoint| self.chores.add(endpoint, Task::DescribeEndpoint));
            }
            (_, Speech::Zdo { message: zdo::Message::Endpoint(clusters), .. }) => {
                self.described(chore.endpoint, clusters)
            }
            (Task::ReadNames, _) => {
                (self.found.maker, self.found.model) = (text(basic::MAKER), text(basic::MODEL))
            }
            (Task::Read(attribute), _) => {
                let zone = speech.attribute(attribute.id).and_then(Typed::number).map(|zone| zone as u16);
                self.endpoints.entry(chore.endpoint).and_modify(|(_, its_zone)| *its_zone = zone);
            }
            _ => {}
        }
        let (ieee, endpoints) = (self.found.address, self.endpoints.iter());
        let fits = endpoints.flat_map(|(&endpoint, (clusters, zone))| {
            profile::fits(Address { ieee, endpoint }, clusters, *zone)
        });
        self.found.fits = fits.collect();
    }

    fn described(&mut self, endpoint: u8, clusters: &Clusters) {
        let has_names = |clusters: &Clusters| clusters.served.contains(&zcl::BASIC);
        if clusters.served.contains(&zcl::IAS_ZONE) {
            self.chores.add(endpoint, Task::Read(&at::ZONE_TYPE));
        }
        if has_names(clusters) && !self.endpoints.values().any(|(other, _)| has_names(other)) {
            self.chores.add(endpoint, Task::ReadNames);
        }
        self.endpoints.insert(endpoint, (clusters.clone(), None));
        // Some sensors never answer this, so nothing may wait behind it.
        self.chores.retain(|task| task != Task::DescribeNode);
        self.chores.add(zdo::ENDPOINT, Task::DescribeNode);
    }

    pub fn meet(&mut self, fate: Option<Fate>) {
        if let Some(Fate::Unheard(_)) = fate {
            self.found.stage = Stage::Asleep;
        }
    }

    /// Once after each joining: the sensors to set up before the device falls asleep.
    pub fn take_setups(&mut self) -> Vec<Function> {
        let is_due = self.chores.are_as_good_as_done() && !std::mem::replace(&mut self.is_set_up, true);
        let fits = if is_due { &self.found.fits[..] } else { &[] };
        fits.iter().copied().filter(|fit| !fit.kind.is_actuator()).collect()
    }

    /// What is known, if that has changed. `setup` is the stage of those setups.
    pub fn take_news(&mut self, setup: Stage) -> Option<Paired> {
        if self.leave_by.is_some() {
            self.found.stage = Stage::Leaving;
        } else if self.found.stage != Stage::Left && self.chores.are_as_good_as_done() {
            self.found.stage = setup;
        }
        (self.told.as_ref() != Some(&self.found)).then(|| self.told.insert(self.found.clone()).clone())
    }
}
