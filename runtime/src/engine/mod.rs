//! Fires a program's net. The engine does no I/O and reads no clock: events and the time go in,
//! and effects come out once the agents have settled.

mod fire;
mod index;
mod timers;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use netwright_model::device::DeviceState;
use netwright_model::id::{AgentId, PlaceId, RoleId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, LogLevel, Program, Source};
use netwright_model::tag::TagId;
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use index::Index;
use timers::Timers;

/// Milliseconds on a clock that keeps counting across restarts.
pub type Millis = u64;

/// Open beliefs by key, as they pass from one run to the next.
pub type Learned = BTreeMap<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommandId(u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    TagShown(RoleId, TagId),
    Reported(RoleId, DeviceState),
    /// Ignored if a newer command to the role has been issued since.
    Ended {
        command: CommandId,
        done: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Must be answered, in bounded time, with [`Event::Ended`].
    Command { id: CommandId, role: RoleId, state: DeviceState },
    /// Brings an actuator to the state that the marking says it was commanded to. No answer is due.
    Restore { role: RoleId, state: DeviceState },
    /// From a `log` or `alert` action.
    Log { agent: AgentId, level: LogLevel, text: String },
    /// The run has ended, and every actuator must go to its safe state.
    Fault(String),
}

/// Everything that a settled run needs to go on after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub marking: Marking,
    pub learned: Learned,
    /// The open fields of the messages in each link.
    links: Vec<VecDeque<Vec<Value>>>,
    deadlines: Vec<Option<Millis>>,
    pending: Vec<Option<CommandId>>,
    commands_issued: u64,
    now: Millis,
    fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("the program is damaged: it refers to something that it does not hold")]
    Program,
    #[error("the site supplies {given} lists, and the program needs {needed}")]
    Lists { given: usize, needed: usize },
    #[error("the saved run belongs to another program")]
    Snapshot,
}

#[derive(Clone)]
pub struct Engine {
    program: Arc<Program>,
    index: Arc<Index>,
    lists: Vec<Value>,
    marking: Marking,
    open: Vec<Value>,
    links: Vec<VecDeque<Vec<Value>>>,
    /// The open fields of the event that began the current step.
    fields: Vec<Value>,
    timers: Timers,
    now: Millis,
    /// The newest command to each role, until it ends.
    pending: Vec<Option<CommandId>>,
    commands_issued: u64,
    /// The last command to each role since the node was last settled.
    outbox: BTreeMap<RoleId, Effect>,
    /// Places that may show work left to do, longest waiting first.
    agenda: VecDeque<PlaceId>,
    on_agenda: Vec<bool>,
    /// For each transition, the count of firings when it last fired.
    last_fired: Vec<u64>,
    firings: u64,
    fault: Option<String>,
    effects: Vec<Effect>,
    fired: Vec<TransitionId>,
}

impl Engine {
    /// Begins a fresh run. `lists` holds the tags of each of the program's lists, in its order.
    pub fn start(
        program: Arc<Program>,
        lists: Vec<Vec<TagId>>,
        learned: &Learned,
        now: Millis,
    ) -> Result<Self, Unfit> {
        let mut engine = Self::new(program, lists, learned, now)?;
        engine.continue_from(engine.index.start);
        engine.settle();
        engine.release_with_restores();
        Ok(engine)
    }

    /// Goes on after a crash: commands that were under way fail, overdue timers fire, and only then
    /// are the actuators told anything.
    pub fn resume(
        program: Arc<Program>,
        lists: Vec<Vec<TagId>>,
        snapshot: Snapshot,
        now: Millis,
    ) -> Result<Self, Unfit> {
        let mut engine = Self::new(program, lists, &snapshot.learned, now)?;
        let sizes = [
            snapshot.marking.0.len(),
            snapshot.links.len(),
            snapshot.deadlines.len(),
            snapshot.pending.len(),
        ];
        if sizes
            != [engine.marking.0.len(), engine.links.len(), engine.program.timers.len(), engine.pending.len()]
        {
            return Err(Unfit::Snapshot);
        }
        // If the clock was set back meanwhile, no timer may get longer: it may be holding a door open.
        let set_back = snapshot.now.saturating_sub(now);
        for (timer, deadline) in with_ids(&snapshot.deadlines) {
            deadline
                .iter()
                .for_each(|deadline| engine.timers.start(timer, deadline.saturating_sub(set_back)));
        }
        engine.marking = snapshot.marking;
        engine.links = snapshot.links;
        engine.pending.clone_from(&snapshot.pending);
        engine.commands_issued = snapshot.commands_issued;
        if let Some(reason) = snapshot.fault {
            engine.fail(reason);
        }
        for (role, command) in with_ids::<RoleId, _>(&snapshot.pending) {
            if command.is_some() && engine.pending[role.index()] == *command {
                engine.pending[role.index()] = None;
                engine.take(Input::Interrupted(role));
            }
        }
        engine.take(Input::SiteChanged);
        for due in engine.timers.due(now) {
            engine.take_timer(due);
        }
        engine.release_with_restores();
        Ok(engine)
    }

    fn new(
        program: Arc<Program>,
        lists: Vec<Vec<TagId>>,
        learned: &Learned,
        now: Millis,
    ) -> Result<Self, Unfit> {
        Ok(Self {
            index: Arc::new(Index::new(&program).ok_or(Unfit::Program)?),
            lists: list_values(&program, lists)?,
            marking: program.net.initial_marking(),
            open: program
                .open_beliefs
                .iter()
                .map(|it| learned.get(&it.key).unwrap_or(&it.initial).clone())
                .collect(),
            links: vec![VecDeque::new(); program.links],
            fields: Vec::new(),
            timers: Timers::new(program.timers.len()),
            now,
            pending: vec![None; program.roles.len()],
            commands_issued: 0,
            outbox: BTreeMap::new(),
            agenda: VecDeque::new(),
            on_agenda: vec![false; program.net.places.len()],
            last_fired: vec![0; program.net.transitions.len()],
            firings: 0,
            fault: None,
            effects: Vec::new(),
            fired: Vec::new(),
            program,
        })
    }

    /// Takes one event, after any timers that ran out before it.
    pub fn handle(&mut self, event: Event, now: Millis) {
        self.advance(now);
        match event {
            Event::TagShown(role, tag) => {
                self.fields = vec![Value::Tag(tag)];
                self.take(Input::Arrived(role));
            }
            Event::Reported(role, state) => self.take(Input::Reported(role, state)),
            Event::Ended { command, done } => {
                if let Some(at) = self.pending.iter().position(|pending| *pending == Some(command)) {
                    self.pending[at] = None;
                    self.take(if done { Input::Done(at.into()) } else { Input::Failed(at.into()) });
                }
            }
        }
        self.release();
    }

    /// Fires the timers that have run out. One that this starts waits for the next call, even if it
    /// is `after 0s`, so that other inputs get their turn.
    pub fn advance(&mut self, now: Millis) {
        self.now = now;
        for due in self.timers.due(now) {
            self.take_timer(due);
            self.release();
        }
    }

    /// Replaces the site's lists without restarting any agent.
    pub fn set_lists(&mut self, lists: Vec<Vec<TagId>>, now: Millis) -> Result<(), Unfit> {
        let lists = list_values(&self.program, lists)?;
        self.advance(now);
        self.lists = lists;
        self.take(Input::SiteChanged);
        self.release();
        Ok(())
    }

    /// When to call [`Self::advance`] next.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.timers.next_deadline().filter(|_| self.fault.is_none())
    }

    /// Store the [`Self::snapshot`] before acting on these.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// The transitions fired since the last call. [`Program::steps`] tells them in words.
    pub fn take_fired(&mut self) -> Vec<TransitionId> {
        std::mem::take(&mut self.fired)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn marking(&self) -> &Marking {
        &self.marking
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The value of a belief, from its source in [`Program::agents`].
    pub fn read(&self, source: &Source) -> Value {
        match *source {
            Source::Tracked(variable) => self.program.value(variable, &self.marking),
            Source::Open(belief) => self.open[belief.index()].clone(),
            Source::Field(at) => self.fields.get(at).cloned().unwrap_or_default(),
            Source::List(list) => self.lists[list.index()].clone(),
        }
    }

    /// `None` for a role that is no actuator.
    pub fn commanded(&self, role: RoleId) -> Option<DeviceState> {
        let role = self.program.roles.get(role.index())?;
        let value = self.program.value(role.commanded?, &self.marking);
        role.kind
            .commands()
            .iter()
            .map(|(_, state)| *state)
            .find(|state| value == Value::symbol(state.word()))
    }

    pub fn snapshot(&self) -> Snapshot {
        let keys = self.program.open_beliefs.iter().map(|belief| belief.key.clone());
        Snapshot {
            marking: self.marking.clone(),
            learned: keys.zip(self.open.iter().cloned()).collect(),
            links: self.links.clone(),
            deadlines: self.timers.deadlines(),
            pending: self.pending.clone(),
            commands_issued: self.commands_issued,
            now: self.now,
            fault: self.fault.clone(),
        }
    }

    fn release(&mut self) {
        self.effects.extend(std::mem::take(&mut self.outbox).into_values());
    }

    fn release_with_restores(&mut self) {
        for role in (0..self.program.roles.len()).map(RoleId::from) {
            if let Some(state) = self.commanded(role).filter(|_| self.fault.is_none()) {
                self.outbox.entry(role).or_insert(Effect::Restore { role, state });
            }
        }
        self.release();
    }
}

fn list_values(program: &Program, lists: Vec<Vec<TagId>>) -> Result<Vec<Value>, Unfit> {
    if lists.len() != program.lists.len() {
        return Err(Unfit::Lists { given: lists.len(), needed: program.lists.len() });
    }
    Ok(lists.into_iter().map(|tags| Value::List(tags.into_iter().map(Value::Tag).collect())).collect())
}
