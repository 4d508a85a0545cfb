//! Getting a device to report what its role needs, and telling when it has gone quiet.

use std::time::{Duration, Instant};

use netwright_model::{device::DeviceKind, site::Function};

use super::{
    attribute::{self as at, Attribute, Meaning},
    chores::{Chores, Fate, Speech, Task},
    profile, zcl, zdo,
};
use crate::driver::{Event, earliest};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
/// A device that listens is asked after so long a silence.
const ASK_AFTER: Duration = Duration::from_secs(300);
const ENROLMENTS: u8 = 3;

pub struct Setup {
    function: Function,
    attributes: &'static [Attribute],
    pub chores: Chores,
    /// `None` until it has been heard, or given up.
    online: Option<bool>,
    /// If so, one unanswered message shows that it is offline. A sleeper shows that only by a long silence.
    listens: bool,
    /// Whether it has agreed to report every hour.
    is_regular: bool,
    quiet_since: Instant,
    enrolments: u8,
    pub events: Vec<Event>,
}

impl Setup {
    pub fn new(function: Function, now: Instant) -> Self {
        let listens = function.kind.is_actuator();
        let mut setup = Self {
            function,
            attributes: &[],
            chores: Chores::new(function.address.ieee, if listens { MINUTE } else { MINUTE * 10 }),
            online: None,
            listens,
            is_regular: false,
            quiet_since: now,
            enrolments: 0,
            events: Vec::new(),
        };
        setup.restart();
        setup
    }

    pub fn attributes(&self) -> &'static [Attribute] {
        self.attributes
    }

    /// Starts again: the device may have lost its bindings, and reports may have been missed.
    pub fn restart(&mut self) {
        (self.attributes, self.enrolments) = (profile::attributes(self.function), 0);
        self.chores.retain(|_| false);
        self.chores.hurry();
        if self.function.kind == DeviceKind::Motion { self.add(Task::DescribeEndpoint) } else { self.plan() }
    }

    fn add(&mut self, task: Task) {
        self.chores.add(self.function.address.endpoint, task);
    }

    fn plan(&mut self) {
        for attribute in self.attributes.iter().filter(|it| it.meaning != Meaning::Nothing) {
            self.add(Task::Bind(attribute.cluster));
            if *attribute == at::ZONE { self.enrol() } else { self.add(Task::Report(attribute)) }
        }
        let kind = self.function.kind;
        if kind == DeviceKind::Button {
            self.add(Task::Bind(zcl::ON_OFF));
        }
        self.read_again();
        // Such a device may have nothing to say for months, so its battery is its sign of life.
        if !kind.is_actuator() && kind.readings().is_empty() {
            [Task::Bind(zcl::POWER), Task::Report(&at::CHARGE)].into_iter().for_each(|task| self.add(task));
        }
        // Last, since some never answer it.
        if !kind.is_actuator() {
            self.add(Task::DescribeNode);
        }
    }

    fn enrol(&mut self) {
        self.enrolments += 1;
        [Task::WriteHostAddress, Task::Enrol, Task::Read(&at::ENROLLED)]
            .into_iter()
            .for_each(|task| self.add(task));
    }

    pub fn read_again(&mut self) {
        self.attributes.iter().for_each(|attribute| self.add(Task::Read(attribute)));
    }

    /// Asks now, whatever pause was planned.
    pub fn check(&mut self) {
        self.read_again();
        self.chores.stop_resting();
    }

    pub fn set_online(&mut self, online: bool) {
        if self.online.replace(online) != Some(online) {
            self.events.push(Event::Online(self.function, online));
        }
    }

    /// Whether a question to it will probably be taken at once.
    pub fn is_prompt(&self) -> bool {
        self.listens && self.online != Some(false)
    }

    pub fn heard(&mut self, now: Instant) {
        if self.online == Some(false) {
            self.read_again();
        }
        self.set_online(true);
        self.quiet_since = now;
        self.chores.heard(now);
    }

    pub fn receive(&mut self, speech: &Speech, now: Instant) {
        let Some(chore) = self.chores.answered_by(speech) else { return };
        match (chore.task, speech) {
            (_, Speech::Zdo { message: zdo::Message::Node { listens }, .. }) => self.listens = *listens,
            (_, Speech::Zdo { message: zdo::Message::Endpoint(clusters), .. }) => {
                let is_served = |it: &&Attribute| clusters.served.contains(&it.cluster);
                self.attributes =
                    self.attributes.iter().rfind(is_served).map_or(self.attributes, std::slice::from_ref);
                self.plan();
            }
            (Task::Read(attribute), _) if *attribute == at::ENROLLED => {
                match speech.attribute(attribute.id).and_then(zcl::Typed::number) {
                    Some(0.0) if self.enrolments < ENROLMENTS => {
                        self.enrol();
                        self.chores.pause(now);
                    }
                    enrolled => self.ended(chore.task, enrolled == Some(1.0)),
                }
            }
            _ => self.ended(chore.task, speech.is_success()),
        }
    }

    fn ended(&mut self, task: Task, went_well: bool) {
        let is_needed = |cluster: u16| {
            self.attributes.iter().any(|it| it.cluster == cluster && it.meaning != Meaning::Nothing)
        };
        self.is_regular |= went_well && matches!(task, Task::Report(_));
        let purpose = match task {
            Task::DescribeEndpoint => return self.plan(),
            Task::Read(attribute) if *attribute == at::ENROLLED => {
                "enrol with the coordinator, and may report nothing"
            }
            Task::Read(attribute) if *attribute != at::ZCL_VERSION => {
                "give its state (is it that kind of device, on that endpoint?)"
            }
            Task::Bind(zcl::ON_OFF) => "agree to report changes",
            // A zone sends its changes to the host that it is enrolled with, bound or not.
            Task::Bind(cluster) | Task::Report(&Attribute { cluster, .. })
                if cluster != zcl::IAS_ZONE && is_needed(cluster) =>
            {
                "agree to report changes"
            }
            _ => return,
        };
        let warning = Event::Warning(format!(
            "the {} {} did not {purpose}",
            self.function.kind.noun(),
            self.function.address
        ));
        self.events.extend(Some(warning).filter(|warning| !went_well && !self.events.contains(warning)));
        // The state is read last, so that no change falls between the read and the first report.
        if !matches!(task, Task::Read(attribute) if *attribute != at::ENROLLED) {
            self.read_again();
        }
    }

    pub fn meet(&mut self, fate: Option<Fate>) {
        match fate {
            Some(Fate::Delivered(chore)) => self.ended(chore.task, true),
            Some(Fate::GivenUp(chore)) => self.ended(chore.task, false),
            // Taking turns, since a device that ignores the search may still be at its old address.
            Some(Fate::Unheard(chore)) if chore.task == Task::FindAddress => {
                self.lost();
                self.chores.retain(|task| task != Task::FindAddress);
            }
            Some(Fate::Unheard(_)) => self.lost(),
            None => {}
        }
    }

    /// The device may have another short address by now, and its state may change unheard.
    pub fn lost(&mut self) {
        if self.listens {
            self.chores.doubt_address();
            self.read_again();
            self.set_online(false);
        }
    }

    fn quiet_ends(&self) -> Option<Instant> {
        let patience = match self.is_regular {
            _ if self.listens => ASK_AFTER,
            true => HOUR * 3,
            false => HOUR * 25,
        };
        (self.online != Some(false)).then(|| self.quiet_since + patience)
    }

    pub fn wake(&mut self, now: Instant) {
        let fate = self.chores.wake(now);
        self.meet(fate);
        if self.quiet_ends().is_some_and(|at| at <= now) {
            self.quiet_since = now;
            self.check();
            if !self.listens || self.online.is_none() {
                self.set_online(false);
            }
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([self.chores.deadline(), self.quiet_ends()])
    }
}
