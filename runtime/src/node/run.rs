//! One run of a deployed program: the engine, and the clock that it is given.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use jiff::{Timestamp, civil::Date};
use netwright_model::{
    device::DeviceState,
    id::{RoleId, with_ids},
    site::{Calendar, Lapse},
    tag::TagId,
    value::Value,
};

use super::{journal::unix_millis, store::Progress};
use crate::{
    bundle::{BadBundle, Bundle},
    control::{Operation, Sent, Unconfirmed},
    driver::earliest,
    engine::{CommandId, Engine, Event, Learned, Millis, SiteData, Snapshot, Unfit},
    names,
};

const CLOCK_JUMP_SEEN_WITHIN: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Bundle(#[from] BadBundle),
    #[error(transparent)]
    Unfit(#[from] Unfit),
}

pub struct Run {
    pub bundle: Bundle,
    pub fault: Option<String>,
    pub stopped: bool,
    /// The actuators that were last left without confirming their safe states.
    pub unconfirmed: Vec<Unconfirmed>,
    /// What was learned with emulated devices if this run has real ones, and the other way round.
    pub learned_elsewhere: Learned,
    pub messages: VecDeque<Sent>,
    /// The open beliefs as the record last had them.
    pub recorded: Vec<Option<Value>>,
    pub state: State,
    pub clock: Clock,
    /// Present in a live run that has schedules or expiry dates.
    calendar: Option<Calendar>,
    /// The day for which the engine's lists and `lapsed` hold.
    today: Option<Date>,
    pub lapsed: BTreeMap<TagId, Lapse>,
}

pub enum State {
    Live(Box<Engine>),
    /// Not resumed yet, or halted.
    Still(Box<Snapshot>),
}

/// Counts on from the time of day at its start, so that setting the system's clock moves no timer.
#[derive(Clone, Copy)]
pub struct Clock {
    started: Instant,
    origin: Millis,
}

impl Clock {
    pub fn start() -> Self {
        Self { started: Instant::now(), origin: unix_millis() }
    }

    pub fn now(self) -> Millis {
        self.origin + self.started.elapsed().as_millis() as Millis
    }

    fn instant(self, time: Millis) -> Option<Instant> {
        self.started.checked_add(Duration::from_millis(time.saturating_sub(self.origin)))
    }
}

impl Run {
    pub fn dormant(bundle: Bundle, progress: Progress) -> Self {
        let Progress { snapshot, fault, stopped, unconfirmed, learned_elsewhere } = progress;
        let (state, clock) = (State::Still(Box::new(snapshot)), Clock::start());
        Self {
            bundle,
            fault,
            stopped,
            unconfirmed,
            learned_elsewhere,
            messages: VecDeque::new(),
            recorded: Vec::new(),
            state,
            clock,
            calendar: None,
            today: None,
            lapsed: BTreeMap::new(),
        }
    }

    pub fn live(
        bundle: Bundle,
        engine: Engine,
        clock: Clock,
        learned_elsewhere: Learned,
    ) -> Result<Self, RunError> {
        let calendar = bundle.site.calendar_for(&bundle.program).map_err(BadBundle::Site)?;
        let (state, calendar) = (State::Live(Box::new(engine)), Some(calendar).filter(|it| !it.is_empty()));
        let mut run = Self {
            bundle,
            fault: None,
            stopped: false,
            unconfirmed: Vec::new(),
            learned_elsewhere,
            messages: VecDeque::new(),
            recorded: Vec::new(),
            state,
            clock,
            calendar,
            today: None,
            lapsed: BTreeMap::new(),
        };
        run.follow_tags(Timestamp::now());
        run.follow_calendar();
        Ok(run)
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Live(_))
    }

    /// Says whether a schedule or a list has changed. The time of day is read anew, wherever it has jumped to.
    fn follow_calendar(&mut self) -> bool {
        let now = Timestamp::now();
        let is_new_day = self.calendar.as_ref().is_some_and(|it| Some(it.date(now)) != self.today);
        let has_expired = is_new_day && self.follow_tags(now);
        let (State::Live(engine), Some(calendar)) = (&mut self.state, &self.calendar) else { return false };
        let states = calendar.states(now);
        let has_changed = states != engine.schedules();
        if has_changed {
            engine.handle(Event::Schedules(states), self.clock.now());
        }
        has_changed || has_expired
    }

    /// Takes the tags that open nothing out of the agents' lists, and says whether those changed.
    fn follow_tags(&mut self, now: Timestamp) -> bool {
        self.today = self.calendar.as_ref().map(|calendar| calendar.date(now));
        // Without a calendar no tag has a last day.
        self.lapsed = self.bundle.site.lapsed(self.today.unwrap_or(Date::MAX));
        let State::Live(engine) = &mut self.state else { return false };
        SiteData::of(&self.bundle.site, &self.bundle.program, now)
            .is_ok_and(|data| engine.update_lists(data.lists, self.clock.now()))
    }

    /// Says whether its site had any of them unrevoked.
    pub fn revoke(&mut self, ids: &BTreeSet<TagId>) -> bool {
        let has_changed = self.bundle.site.revoke(ids);
        self.follow_tags(Timestamp::now());
        has_changed
    }

    /// The event that an operation stands for, and a line for the log.
    pub fn event_for(&self, operation: &Operation) -> Result<(Event, String), String> {
        let State::Live(engine) = &self.state else {
            return Err("the node's agents are not running".to_owned());
        };
        match operation {
            Operation::Send { input } => {
                let id = names::input(&self.bundle.program, input).map_err(|error| error.to_string())?;
                Ok((Event::Operator(id), format!("sends {input}")))
            }
            Operation::Answer { number, answer } => {
                let asked = engine
                    .questions()
                    .find(|asked| asked.number == *number)
                    .ok_or(format!("question {number} is not open"))?;
                let answers = self
                    .bundle
                    .program
                    .questions
                    .get(asked.question.index())
                    .map_or(&[][..], |it| &it.answers);
                let at = answers
                    .iter()
                    .position(|word| word == answer)
                    .ok_or(format!("its answers are {}", answers.join(", ")))?;
                Ok((
                    Event::Answered { number: *number, answer: at },
                    format!("answers {answer} to: {}", asked.text),
                ))
            }
        }
    }

    /// The agents take no more input.
    pub fn halt(&mut self) {
        if let State::Live(engine) = &self.state {
            self.state = State::Still(Box::new(engine.snapshot()));
        }
    }

    /// Says whether the event was taken.
    pub fn take(&mut self, event: Event) -> bool {
        let State::Live(engine) = &mut self.state else { return false };
        engine.handle(event, self.clock.now());
        true
    }

    /// Says whether a timer was due or a schedule has changed.
    pub fn wake(&mut self) -> bool {
        let has_changed = self.follow_calendar();
        let (State::Live(engine), now) = (&mut self.state, self.clock.now()) else { return false };
        let is_due = engine.next_deadline().is_some_and(|deadline| deadline <= now);
        if is_due {
            engine.advance(now);
        }
        is_due || has_changed
    }

    pub fn deadline(&self) -> Option<Instant> {
        let State::Live(engine) = &self.state else { return None };
        let look = self.calendar.as_ref().map(|calendar| {
            let now = Timestamp::now();
            let wait = calendar.next_look(now).and_then(|at| now.duration_until(at).try_into().ok());
            Instant::now() + wait.unwrap_or(CLOCK_JUMP_SEEN_WITHIN).min(CLOCK_JUMP_SEEN_WITHIN)
        });
        earliest([look, engine.next_deadline().and_then(|deadline| self.clock.instant(deadline))])
    }

    pub fn is_safe(&self, role: RoleId, state: DeviceState) -> bool {
        self.bundle.program.roles.get(role.index()).is_some_and(|role| role.safe == Some(state))
    }

    pub fn pending(&self, role: RoleId) -> Option<CommandId> {
        let State::Live(engine) = &self.state else { return None };
        engine.pending(role)
    }

    /// The commands under way that lead out of a safe state, each with its role and that state.
    pub fn ventures(&self) -> impl Iterator<Item = (CommandId, RoleId, DeviceState)> {
        with_ids(&self.bundle.program.roles).filter_map(|(id, role)| {
            Some((self.pending(id)?, id, role.safe.filter(|_| self.commanded(id) != role.safe)?))
        })
    }

    /// Where an actuator should be: once the agents have halted, in its safe state.
    pub fn commanded(&self, role: RoleId) -> Option<DeviceState> {
        match &self.state {
            State::Live(engine) => engine.commanded(role),
            State::Still(_) => self.bundle.program.roles.get(role.index())?.safe,
        }
    }

    pub fn uptime(&self) -> Duration {
        self.clock.started.elapsed()
    }

    pub fn snapshot(&self) -> Snapshot {
        match &self.state {
            State::Live(engine) => engine.snapshot(),
            State::Still(snapshot) => Snapshot::clone(snapshot),
        }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            snapshot: self.snapshot(),
            fault: self.fault.clone(),
            stopped: self.stopped,
            unconfirmed: self.unconfirmed.clone(),
            learned_elsewhere: self.learned_elsewhere.clone(),
        }
    }
}
