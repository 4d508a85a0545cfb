//! The engine with a virtual clock, and devices that do as they are told.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use netwright_model::device::DeviceKind;
use netwright_model::expr::Expr;
use netwright_model::id::{InstanceId, RoleId, TransitionId};
use netwright_model::probe::Seen;
use netwright_model::program::{Input, LogLevel, Program, Start};
use netwright_model::scenario::{LocalTime, Scenario};
use netwright_model::site::{Calendar, Cells, Site, SiteProblem};
use netwright_model::tag::TagId;
use netwright_model::value::Value;
use netwright_model::words::bullets;

use super::devices::Device;
use crate::engine::{Effect, Engine, Event, Learned, Millis, SiteData, Unfit};
use crate::names::NameError;

const MOST_EVENTS_IN_NO_TIME: u32 = 100_000;
const MOST_EVENTS_IN_A_WAIT: u32 = 2_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StepError {
    #[error("the site does not fit the design:{}", bullets(.0))]
    Site(Vec<SiteProblem>),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("{0} cannot do that: it is a {kind}", kind = .1.noun())]
    WrongKind(String, DeviceKind),
    #[error("no command to {0} is under way")]
    NoCommand(String),
    #[error("{0} has no open question with the answer `{1}`")]
    NoQuestion(String, String),
    #[error("the site's list `{0}` has no valid tag number {1}")]
    NoSuchTag(String, usize),
    #[error("no agent can take the step `{0}` now")]
    NoSuchStep(String),
    #[error("the record cannot go into `{0}`: {1}")]
    BadRecord(String, String),
    #[error("timers keep running out without any time passing")]
    TimeStandsStill,
    #[error("more than {MOST_EVENTS_IN_A_WAIT} things happen in this time; wait less")]
    TooLong,
    #[error("the run has ended in a fault: {0}")]
    Fault(String),
    #[error("that time is outside the calendar")]
    OutsideTheCalendar,
    #[error("the counterexample is not one of this design")]
    NotATrace,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// [`Program::steps`] tells these in words.
    Fired {
        at: Millis,
        transitions: Vec<TransitionId>,
    },
    Logged {
        at: Millis,
        instance: InstanceId,
        level: LogLevel,
        text: String,
    },
}

#[derive(Clone)]
pub struct World {
    pub(super) engine: Engine,
    site: Arc<(Calendar, Site)>,
    start: Timestamp,
    seed: Option<u64>,
    now: Millis,
    /// When to look at the calendar next.
    next_look: Option<Millis>,
    pub(super) devices: Vec<Device>,
    happenings: Vec<Happening>,
    was_forced: bool,
}

impl World {
    pub(super) fn unstarted(
        program: Arc<Program>,
        site: &Site,
        scenario: &Scenario,
    ) -> Result<Self, StepError> {
        let calendar = site.calendar_for(&program).map_err(StepError::Site)?;
        let local = scenario.start.map_or(Scenario::START, |LocalTime(start)| start);
        let start = calendar.moment(local).ok_or(StepError::OutsideTheCalendar)?;
        let data = SiteData::of(site, &program, start).map_err(StepError::Site)?;
        let devices = vec![Device::NEW; program.roles.len()];
        let mut engine = Engine::unstarted(program, data, &Learned::new(), 0)?;
        scenario.seed.into_iter().for_each(|seed| engine.shuffle(seed));
        let (site, happenings) = (Arc::new((calendar, site.clone())), Vec::new());
        let mut world = Self {
            engine,
            site,
            start,
            seed: scenario.seed,
            now: 0,
            next_look: None,
            devices,
            happenings,
            was_forced: false,
        };
        world.plan_next_look();
        Ok(world)
    }

    pub(super) fn begin(&mut self) {
        self.engine.begin();
        self.collect();
        self.start_devices();
    }

    pub(super) fn force(&mut self, transitions: &[TransitionId]) -> Result<(), StepError> {
        self.was_forced = true;
        self.engine.set_stepping(true);
        for &id in transitions {
            self.engine.force(id).then_some(()).ok_or(StepError::NotATrace)?;
            match self.engine.program().firing(id).start {
                Start::Input(Input::Reported(role, state)) => self.devices[role.index()].state = state,
                Start::Input(Input::Offline(role, is_offline)) => {
                    self.devices[role.index()].is_silent = is_offline
                }
                Start::Input(Input::Done(role) | Input::Failed(role) | Input::Interrupted(role)) => {
                    self.devices[role.index()].order = None
                }
                _ => {}
            }
        }
        if !self.engine.marking().is_marked(self.engine.program().ready) {
            self.engine.finish_step();
        }
        self.now = self.engine.now();
        self.collect();
        Ok(())
    }

    pub(super) fn was_forced(&self) -> bool {
        self.was_forced
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Milliseconds since the start.
    pub fn now(&self) -> Millis {
        self.now
    }

    /// The moment that `now` stands for.
    pub fn moment(&self) -> Timestamp {
        self.start
            .saturating_add(SignedDuration::from_millis(self.now.try_into().unwrap_or(i64::MAX)))
            .unwrap_or(Timestamp::MAX)
    }

    pub fn calendar(&self) -> &Calendar {
        &self.site.0
    }

    /// The steps that the agents could take next, each with its cause, which [`Step::Take`] names.
    pub fn choices(&self) -> Vec<(TransitionId, String)> {
        let cause = |id| Some((id, self.engine.program().notes_of(id).next()?.text.clone()));
        self.engine.enabled_steps().into_iter().filter_map(cause).collect()
    }

    /// When a timer, a device or the calendar next does anything.
    pub fn next_event(&self) -> Option<Millis> {
        let orders = self.devices.iter().filter_map(|device| Some(device.order?.ends));
        orders
            .chain(self.engine.next_deadline())
            .chain(self.next_look)
            .min()
            .filter(|_| self.engine.fault().is_none())
    }

    pub(super) fn take_happenings(&mut self) -> Vec<Happening> {
        std::mem::take(&mut self.happenings)
    }

    /// As on a node, the design never hears of a revoked or expired tag.
    pub(super) fn show(&mut self, role: RoleId, tag: &TagId) {
        if !self.site.1.lapsed(self.calendar().date(self.moment())).contains_key(tag) {
            self.sense(role, Event::TagShown(role, tag.clone()));
        }
    }

    pub(super) fn valid_tags(&self, list: &str) -> impl Iterator<Item = &TagId> {
        let (site, today) = (&self.site.1, self.calendar().date(self.moment()));
        let (tags, lapsed) = (site.lists.iter().find(|it| it.name == list), site.lapsed(today));
        tags.into_iter()
            .flat_map(|it| &it.tags)
            .map(|tag| &tag.id)
            .filter(move |id| !lapsed.contains_key(*id))
    }

    pub(super) fn eval(&self, expr: &Expr<Seen>, local: &impl Fn(&Seen) -> Value) -> Value {
        expr.eval_with(&|seen| self.see(seen, local), &|graph, operands| match graph {
            Seen::Source(graph) => self.engine.consult(graph, operands),
            _ => Value::Missing,
        })
    }

    fn see(&self, seen: &Seen, local: &impl Fn(&Seen) -> Value) -> Value {
        match *seen {
            Seen::Source(source) => self.engine.read(&source),
            Seen::Marked(place) => Value::Bool(self.engine.marking().is_marked(place)),
            Seen::Reported(role) => Value::symbol(self.reported(role).word()),
            Seen::Offline(role) => Value::Bool(self.is_silent(role)),
            Seen::Local(_) | Seen::Draw(..) => local(seen),
        }
    }

    pub(super) fn settle(&mut self) {
        self.engine.settle();
        self.collect();
    }

    pub(super) fn tell(&mut self, event: Event) {
        self.engine.handle(event, self.now);
        self.collect();
    }

    pub(super) fn collect(&mut self) {
        let (at, transitions) = (self.now, self.engine.take_fired());
        self.happenings.extend((!transitions.is_empty()).then_some(Happening::Fired { at, transitions }));
        for effect in self.engine.take_effects() {
            match effect {
                Effect::Command { id, role, state } => self.order(role, state, Some(id)),
                Effect::Restore { role, state } => self.order(role, state, None),
                Effect::Log { instance, level, text } => {
                    self.happenings.push(Happening::Logged { at, instance, level, text })
                }
                Effect::Fault(_) => self.make_safe(),
            }
        }
    }

    fn plan_next_look(&mut self) {
        let next = self.calendar().next_look(self.moment());
        self.next_look = next.and_then(|at| self.start.duration_until(at).as_millis().try_into().ok());
    }

    /// Lets time pass until `stop` says so, which it is asked after each input; gives whether it did.
    pub(super) fn wait(
        &mut self,
        time: Millis,
        stop: &mut dyn FnMut(&mut Self) -> bool,
    ) -> Result<bool, StepError> {
        let (end, mut in_no_time, mut in_all) = (self.now.saturating_add(time), 0, 0);
        while let Some(at) = self.next_event().filter(|&at| at <= end) {
            self.settle();
            in_no_time = if at > self.now { 0 } else { in_no_time + 1 };
            if in_no_time > MOST_EVENTS_IN_NO_TIME {
                return Err(StepError::TimeStandsStill);
            }
            in_all += 1;
            if in_all > MOST_EVENTS_IN_A_WAIT {
                return Err(StepError::TooLong);
            }
            self.now = self.now.max(at);
            self.take_next_event();
            if stop(self) {
                return Ok(true);
            }
            // A step that is left to the caller at the very end stays so; any other is taken now.
            if self.now < end {
                self.settle();
            }
        }
        if self.engine.fault().is_none() {
            self.now = end;
        }
        Ok(false)
    }

    /// One input, so that whatever is watched is seen between any two.
    fn take_next_event(&mut self) {
        let now = self.now;
        if self.engine.fire_next_timer(now) {
            self.collect();
        } else if !self.move_a_device() {
            if self.site_data().is_ok_and(|data| self.engine.update_lists(data.lists, now)) {
                return self.collect();
            }
            self.tell(Event::Schedules(self.calendar().states(self.moment())));
            self.plan_next_look();
        }
    }

    pub(super) fn put(&mut self, name: &str, cells: &Cells) -> Result<(), StepError> {
        let (program, site) = (Arc::clone(self.engine.program()), &mut Arc::make_mut(&mut self.site).1);
        let bad = |problem| StepError::BadRecord(name.to_owned(), problem);
        let found = program
            .tables
            .iter()
            .find(|it| it.name == name)
            .zip(site.tables.iter_mut().find(|it| it.name == name));
        let (table, records) = found.ok_or_else(|| bad("the design has no such table".to_owned()))?;
        records.put(table, &mut records.index(table), cells).map_err(bad)?;
        self.engine.set_tables(self.site_data()?.tables, self.now);
        self.collect();
        Ok(())
    }

    fn site_data(&self) -> Result<SiteData, StepError> {
        SiteData::of(&self.site.1, self.engine.program(), self.moment()).map_err(StepError::Site)
    }

    pub(super) fn restart(&mut self, down: Millis) -> Result<(), StepError> {
        self.now = self.now.saturating_add(down);
        self.devices.iter_mut().for_each(|device| device.order = None);
        let data = self.site_data()?;
        self.engine =
            Engine::resume(Arc::clone(self.engine.program()), data, self.engine.snapshot(), self.now)?;
        self.seed.into_iter().for_each(|seed| self.engine.shuffle(seed.wrapping_add(self.now)));
        self.plan_next_look();
        self.collect();
        Ok(())
    }
}
