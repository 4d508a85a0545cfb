//! One run of a deployed program: the engine, and the clock that it is given.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use netwright_model::{
    device::DeviceState,
    id::RoleId,
    program::{LogLevel, NoteKind, Program},
    site::Calendar,
    value::Value,
};

use super::{
    journal::{Journal, NODE, unix_millis},
    store::Progress,
};
use crate::{
    bundle::{BadBundle, Bundle},
    control::{Level, Operation, Sent, Unconfirmed},
    driver::earliest,
    engine::{CommandId, Effect, Engine, Event, Learned, Millis, SiteData, Snapshot, Unfit},
    names,
};

const MESSAGES_KEPT: usize = 200;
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
    learned_elsewhere: Learned,
    pub messages: VecDeque<Sent>,
    state: State,
    clock: Clock,
    /// Present in a live run that has schedules.
    calendar: Option<Calendar>,
}

enum State {
    Live(Box<Engine>),
    /// Not resumed yet, or halted.
    Still(Box<Snapshot>),
}

/// Counts on from the time of day at its start, so that setting the system's clock moves no timer.
#[derive(Clone, Copy)]
struct Clock {
    started: Instant,
    origin: Millis,
}

impl Clock {
    fn start() -> Self {
        Self { started: Instant::now(), origin: unix_millis() }
    }

    fn now(self) -> Millis {
        self.origin + self.started.elapsed().as_millis() as Millis
    }

    fn instant(self, time: Millis) -> Option<Instant> {
        self.started.checked_add(Duration::from_millis(time.saturating_sub(self.origin)))
    }
}

fn site_data(bundle: &Bundle) -> Result<SiteData, BadBundle> {
    SiteData::of(&bundle.site, &bundle.program, Timestamp::now()).map_err(BadBundle::Site)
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
            state,
            clock,
            calendar: None,
        }
    }

    fn live(
        bundle: Bundle,
        engine: Engine,
        clock: Clock,
        learned_elsewhere: Learned,
    ) -> Result<Self, RunError> {
        let calendar = bundle.site.calendar_for(&bundle.program).map_err(BadBundle::Site)?;
        let (state, calendar) = (State::Live(Box::new(engine)), Some(calendar).filter(|it| !it.is_empty()));
        Ok(Self {
            bundle,
            fault: None,
            stopped: false,
            unconfirmed: Vec::new(),
            learned_elsewhere,
            messages: VecDeque::new(),
            state,
            clock,
            calendar,
        })
    }

    pub fn resume(&mut self) -> Result<(), RunError> {
        self.bundle.check()?;
        *self = Self::after(Some(self), self.bundle.clone())?;
        Ok(())
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Live(_))
    }

    /// A run never passes between emulated devices and real ones: an emulated card must not open a
    /// real door.
    pub fn carries_on_with(&self, bundle: &Bundle) -> bool {
        !self.stopped
            && self.fault.is_none()
            && (&bundle.digest, bundle.emulated) == (&self.bundle.digest, self.bundle.emulated)
    }

    /// The run that deploying a bundle leads to. The previous run is left as it is.
    pub fn after(previous: Option<&Self>, bundle: Bundle) -> Result<Self, RunError> {
        let (program, site) = (Arc::clone(&bundle.program), site_data(&bundle)?);
        let [mut learned, mut elsewhere] = previous.map(|run| run.bequest(&program)).unwrap_or_default();
        if previous.is_some_and(|run| run.bundle.emulated != bundle.emulated) {
            std::mem::swap(&mut learned, &mut elsewhere);
        }
        let carried_on = previous.filter(|run| run.carries_on_with(&bundle));
        let clock = carried_on.filter(|run| run.is_live()).map_or_else(Clock::start, |run| run.clock);
        let engine = match carried_on.map(|run| &run.state) {
            Some(State::Live(engine)) => {
                let mut engine = Engine::clone(engine);
                engine.set_lists(site.lists, clock.now())?;
                engine
            }
            Some(State::Still(snapshot)) => {
                Engine::resume(program, site, Snapshot::clone(snapshot), clock.now())?
            }
            None => {
                let mut engine = Engine::unstarted(program, site, &learned, clock.now())?;
                previous.iter().for_each(|run| engine.number_after(&run.snapshot()));
                engine.begin();
                engine
            }
        };
        let mut run = Self::live(bundle, engine, clock, elsewhere)?;
        run.follow_calendar();
        Ok(run)
    }

    /// What was learned with this run's kind of devices and with the other kind, less the values that
    /// name an instance which the next program lacks: it was verified without any such value.
    pub fn bequest(&self, next: &Program) -> [Learned; 2] {
        let names = |program: &Program| -> HashSet<Value> {
            program.agents.iter().map(|agent| Value::symbol(&agent.name)).collect()
        };
        let gone = &names(&self.bundle.program) - &names(next);
        [self.snapshot().learned, self.learned_elsewhere.clone()].map(|mut learned| {
            learned.retain(|_, value| {
                !value.parts().any(|(part, _)| matches!(part, Value::Symbol(_)) && gone.contains(part))
            });
            learned
        })
    }

    /// Says whether a schedule has changed. The time of day is read anew, wherever it has jumped to.
    fn follow_calendar(&mut self) -> bool {
        let (State::Live(engine), Some(calendar)) = (&mut self.state, &self.calendar) else { return false };
        let states = calendar.states(Timestamp::now());
        let has_changed = states != engine.schedules();
        if has_changed {
            engine.handle(Event::Schedules(states), self.clock.now());
        }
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
        self.state = State::Still(Box::new(self.snapshot()));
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

    /// Logs what the agents did, notes a fault, and gives the orders for actuators.
    pub fn drain(&mut self, journal: &mut Journal) -> Vec<(RoleId, DeviceState, Option<CommandId>)> {
        let State::Live(engine) = &mut self.state else { return Vec::new() };
        let program = &self.bundle.program;
        for fired in engine.take_fired() {
            let source =
                program.firing(fired).instance.map_or(NODE, |agent| &program.agents[agent.index()].name);
            for note in program.notes_of(fired) {
                match (note.kind, note.instance) {
                    (NoteKind::Discard | NoteKind::Dropped, _) => {
                        journal.note(Level::Info, source, &note.text)
                    }
                    (NoteKind::Send { message, to }, Some(from)) => {
                        let number = self.messages.back().map_or(1, |last| last.number + 1);
                        self.messages.push_back(Sent { number, from, to, message });
                        self.messages.drain(..self.messages.len().saturating_sub(MESSAGES_KEPT));
                    }
                    _ => {}
                }
            }
        }
        let mut orders = Vec::new();
        for effect in engine.take_effects() {
            match effect {
                Effect::Command { id, role, state } => {
                    journal.note(
                        Level::Info,
                        &program.roles[role.index()].name,
                        format!("told to be {state}"),
                    );
                    orders.push((role, state, Some(id)));
                }
                Effect::Restore { role, state } => orders.push((role, state, None)),
                Effect::Log { instance, level, text } => {
                    let level = if level == LogLevel::Alert { Level::Alert } else { Level::Info };
                    journal.note(level, &program.agents[instance.index()].name, text);
                }
                Effect::Fault(reason) => self.fault = Some(reason),
            }
        }
        orders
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
