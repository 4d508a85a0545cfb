//! One run of a deployed program: the engine, and the clock that it is given.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use netwright_model::{
    device::DeviceState,
    id::RoleId,
    program::{LogLevel, NoteKind},
};

use super::{
    journal::{Journal, NODE, unix_millis},
    store::Progress,
};
use crate::{
    bundle::{BadBundle, Bundle},
    control::Level,
    engine::{CommandId, Effect, Engine, Event, Millis, SiteData, Snapshot, Unfit},
};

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
    state: State,
    clock: Clock,
}

enum State {
    Live(Box<Engine>),
    /// Not resumed yet, or halted.
    Still(Snapshot),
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
    let lists = bundle.site.lists_for(&bundle.program).map_err(BadBundle::Site)?;
    let lists = lists.iter().map(|list| list.tags.iter().map(|tag| tag.id.clone()).collect()).collect();
    Ok(SiteData { lists, schedules: Vec::new() })
}

impl Run {
    pub fn dormant(bundle: Bundle, Progress { snapshot, fault, stopped }: Progress) -> Self {
        Self { bundle, fault, stopped, state: State::Still(snapshot), clock: Clock::start() }
    }

    fn live(bundle: Bundle, engine: Engine, clock: Clock) -> Self {
        Self { bundle, fault: None, stopped: false, state: State::Live(Box::new(engine)), clock }
    }

    pub fn resume(&mut self) -> Result<(), RunError> {
        self.bundle.check()?;
        let program = Arc::clone(&self.bundle.program);
        let engine = Engine::resume(program, site_data(&self.bundle)?, self.snapshot(), self.clock.now())?;
        self.state = State::Live(Box::new(engine));
        Ok(())
    }

    /// The engine, if it could go on under this bundle. It never passes between emulated devices
    /// and real ones: an emulated card must not open a real door.
    fn engine_for(&self, bundle: &Bundle) -> Option<&Engine> {
        let is_same = (&bundle.digest, bundle.emulated) == (&self.bundle.digest, self.bundle.emulated);
        if let State::Live(engine) = &self.state { is_same.then_some(engine) } else { None }
    }

    pub fn carries_on_with(&self, bundle: &Bundle) -> bool {
        self.engine_for(bundle).is_some()
    }

    /// The run that deploying a bundle leads to. The previous run is left as it is.
    pub fn after(previous: Option<&Self>, bundle: Bundle) -> Result<Self, RunError> {
        let site = site_data(&bundle)?;
        if let Some((engine, clock)) = previous.and_then(|run| Some((run.engine_for(&bundle)?, run.clock))) {
            let mut engine = engine.clone();
            engine.set_lists(site.lists, clock.now())?;
            return Ok(Self::live(bundle, engine, clock));
        }
        let (learned, clock) =
            (previous.map(|run| run.snapshot().learned).unwrap_or_default(), Clock::start());
        let engine = Engine::start(Arc::clone(&bundle.program), site, &learned, clock.now())?;
        Ok(Self::live(bundle, engine, clock))
    }

    /// The agents take no more input.
    pub fn halt(&mut self) {
        self.state = State::Still(self.snapshot());
    }

    /// Says whether the event was taken.
    pub fn take(&mut self, event: Event) -> bool {
        let State::Live(engine) = &mut self.state else { return false };
        engine.handle(event, self.clock.now());
        true
    }

    /// Says whether a timer was due.
    pub fn wake(&mut self) -> bool {
        let (State::Live(engine), now) = (&mut self.state, self.clock.now()) else { return false };
        let is_due = engine.next_deadline().is_some_and(|deadline| deadline <= now);
        if is_due {
            engine.advance(now);
        }
        is_due
    }

    pub fn deadline(&self) -> Option<Instant> {
        let State::Live(engine) = &self.state else { return None };
        self.clock.instant(engine.next_deadline()?)
    }

    /// Logs what the agents did, notes a fault, and gives the orders for actuators.
    pub fn drain(&mut self, journal: &mut Journal) -> Vec<(RoleId, DeviceState, Option<CommandId>)> {
        let State::Live(engine) = &mut self.state else { return Vec::new() };
        let program = &self.bundle.program;
        for fired in engine.take_fired() {
            let source =
                program.firing(fired).instance.map_or(NODE, |agent| &program.agents[agent.index()].name);
            let discards = program
                .notes_of(fired)
                .filter(|note| matches!(note.kind, NoteKind::Discard | NoteKind::Dropped));
            discards.for_each(|note| journal.note(Level::Info, source, &note.text));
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
            State::Still(snapshot) => snapshot.clone(),
        }
    }

    pub fn progress(&self) -> Progress {
        Progress { snapshot: self.snapshot(), fault: self.fault.clone(), stopped: self.stopped }
    }
}
