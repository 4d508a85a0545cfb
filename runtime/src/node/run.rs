//! One run of a deployed program: the engine, and the clock that it is given.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use jiff::{Timestamp, civil::Date};
use netwright_model::{
    device::DeviceState,
    id::{RoleId, with_ids},
    net::Marking,
    program::Digest,
    site::{Calendar, Lapse},
    tag::TagId,
    value::Value,
};

use super::{
    clock::{Clock, Stamp},
    store::{Progress, StoreError},
    time_of_day::TimeOfDay,
};
use crate::{
    bundle::{BadBundle, Bundle},
    control::{Level, Operation, Sent, Unconfirmed},
    driver::earliest,
    engine::{CommandId, Engine, Event, Learned, SiteData, Snapshot, Unfit},
    names,
};

const CLOCK_JUMP_SEEN_WITHIN: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Bundle(#[from] BadBundle),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("its run has ended, while the other nodes carry on with theirs: deploy again")]
    Behind,
}

pub struct Run {
    pub bundle: Bundle,
    /// Of the bundle's triples and rules.
    pub knowledge: Digest,
    pub fault: Option<String>,
    pub stopped: bool,
    /// The actuators that were last left without confirming their safe states.
    pub unconfirmed: Vec<Unconfirmed>,
    /// What was learned with emulated devices if this run has real ones, and the other way round.
    pub learned_elsewhere: Learned,
    pub messages: VecDeque<Sent>,
    /// The open beliefs as the record last had them.
    pub recorded: Vec<Option<Value>>,
    /// Lines for the log.
    pub remarks: Vec<(Level, String)>,
    pub state: State,
    pub clock: Clock,
    /// Present in a live run that has schedules or expiry dates.
    calendar: Option<Calendar>,
    /// The engine's lists and `lapsed` go by it.
    pub time_of_day: TimeOfDay,
    pub lapsed: BTreeMap<TagId, Lapse>,
}

pub enum State {
    Live(Box<Engine>),
    /// Not resumed yet, or halted. With when it last ran.
    Still(Box<Snapshot>, Stamp),
}

impl Run {
    fn new(
        bundle: Bundle,
        state: State,
        clock: Clock,
        learned_elsewhere: Learned,
        time_of_day: TimeOfDay,
    ) -> Self {
        Self {
            knowledge: bundle.verified().knowledge_digest(),
            bundle,
            fault: None,
            stopped: false,
            unconfirmed: Vec::new(),
            learned_elsewhere,
            messages: VecDeque::new(),
            recorded: Vec::new(),
            remarks: Vec::new(),
            state,
            clock,
            calendar: None,
            time_of_day,
            lapsed: BTreeMap::new(),
        }
    }

    pub fn dormant(bundle: Bundle, progress: Progress) -> Self {
        let Progress { snapshot, stamp, time_of_day, fault, stopped, unconfirmed, learned_elsewhere } =
            progress;
        let (clock, state) = (Clock::starting_at(stamp.run), State::Still(Box::new(snapshot), stamp));
        Self {
            fault,
            stopped,
            unconfirmed,
            ..Self::new(bundle, state, clock, learned_elsewhere, time_of_day)
        }
    }

    /// The engine's lists must be those that hold at `time_of_day`, and so must its schedules if that is doubted.
    pub fn live(
        bundle: Bundle,
        engine: Engine,
        clock: Clock,
        learned_elsewhere: Learned,
        time_of_day: TimeOfDay,
    ) -> Result<Self, RunError> {
        let calendar = bundle.site.calendar_for(&bundle.program).map_err(BadBundle::Site)?;
        let mut run = Self::new(bundle, State::Live(Box::new(engine)), clock, learned_elsewhere, time_of_day);
        run.calendar = Some(calendar).filter(|it| !it.is_empty());
        run.follow_tags();
        run.follow_calendar(Timestamp::now());
        Ok(run)
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Live(_))
    }

    /// Whether its schedules are in doubt, and its tags with a last day refused, for want of the time.
    pub fn awaits_clock(&self) -> bool {
        self.calendar.is_some() && self.time_of_day.is_doubted()
    }

    /// Says whether that wait has just ended.
    pub fn follow_clock(&mut self, now: &Stamp) -> bool {
        let is_set = self.time_of_day.trust_if_set(now);
        if is_set {
            self.remarks
                .push((Level::Info, "the clock has been set: schedules and last days go by it".to_owned()));
            self.follow_tags();
        }
        is_set
    }

    /// Says whether a schedule has changed or a tag has expired. `now` may have jumped either way.
    pub fn follow_calendar(&mut self, now: Timestamp) -> bool {
        if self.awaits_clock() {
            return false;
        }
        let latest = self.time_of_day.latest;
        let is_new_day = self.calendar.as_ref().is_some_and(|it| it.date(now) > it.date(latest));
        let mut has_expired = false;
        if is_new_day {
            self.time_of_day.latest = now;
            let before = std::mem::take(&mut self.lapsed);
            self.follow_tags();
            // A line in the log also gets `latest` written.
            for (id, lapse) in self.lapsed.iter().filter(|(id, _)| !before.contains_key(id)) {
                self.remarks.push((Level::Info, format!("the card {id} has {lapse}")));
                has_expired = true;
            }
        }
        let (State::Live(engine), Some(calendar)) = (&mut self.state, &self.calendar) else { return false };
        let states = calendar.states(now);
        let has_changed = states != engine.schedules();
        if has_changed {
            engine.handle(Event::Schedules(states), self.clock.now());
        }
        has_changed || has_expired
    }

    /// Takes the tags that open nothing out of the agents' lists.
    fn follow_tags(&mut self) {
        let time = self.time_of_day.for_tags();
        self.lapsed = self.lapsed_at(time);
        if let State::Live(engine) = &mut self.state
            && let Ok(data) = SiteData::of(&self.bundle.site, &self.bundle.program, time)
        {
            engine.update_lists(data.lists, self.clock.now());
        }
    }

    pub fn lapsed_at(&self, time: Timestamp) -> BTreeMap<TagId, Lapse> {
        // Without a calendar no tag has a last day.
        self.bundle.site.lapsed(self.calendar.as_ref().map_or(Date::MAX, |calendar| calendar.date(time)))
    }

    /// Whether the clock has gone back to a day on which a tag that has expired still worked.
    pub fn is_before(&self, lapse: Lapse) -> bool {
        let today = self.calendar.as_ref().map(|calendar| calendar.date(Timestamp::now()));
        matches!((lapse, today), (Lapse::Expired(last), Some(today)) if today <= last)
    }

    /// Says whether its site had any of them unrevoked.
    pub fn revoke(&mut self, ids: &BTreeSet<TagId>) -> bool {
        let has_changed = self.bundle.revoke(ids);
        self.follow_tags();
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
                let asked =
                    engine.questions().find(|asked| asked.number == *number).ok_or(Operation::CLOSED)?;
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
            self.state = State::Still(Box::new(engine.snapshot()), self.clock.stamp());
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
        let is_set = self.awaits_clock() && self.follow_clock(&self.clock.stamp());
        let has_changed = self.calendar.is_some() && self.follow_calendar(Timestamp::now());
        let (State::Live(engine), now) = (&mut self.state, self.clock.now()) else { return false };
        let is_due = engine.next_deadline().is_some_and(|deadline| deadline <= now);
        if is_due {
            engine.advance(now);
        }
        is_due || has_changed || is_set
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
            State::Still(..) => self.bundle.program.roles.get(role.index())?.safe,
        }
    }

    pub fn uptime(&self) -> Duration {
        self.clock.started.elapsed()
    }

    pub fn snapshot(&self) -> Snapshot {
        match &self.state {
            State::Live(engine) => engine.snapshot(),
            State::Still(snapshot, _) => Snapshot::clone(snapshot),
        }
    }

    pub fn marking(&self) -> &Marking {
        match &self.state {
            State::Live(engine) => engine.marking(),
            State::Still(snapshot, _) => &snapshot.marking,
        }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            snapshot: self.snapshot(),
            stamp: match &self.state {
                State::Live(_) => self.clock.stamp(),
                State::Still(_, stamp) => stamp.clone(),
            },
            time_of_day: self.time_of_day.clone(),
            fault: self.fault.clone(),
            stopped: self.stopped,
            unconfirmed: self.unconfirmed.clone(),
            learned_elsewhere: self.learned_elsewhere.clone(),
        }
    }
}
