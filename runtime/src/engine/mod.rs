//! Fires a program's net. The engine does no I/O and reads no clock: events and the time go in,
//! and effects come out once the agents have settled.

mod agenda;
mod fire;
mod mail;
mod minds;
mod people;
mod run;
mod snapshot;
mod stepping;
mod tables;
mod timers;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use mail::{Letter, Mailbag, Misfit};
pub use minds::holds_cases;
use netwright_model::device::{Amount, DeviceEvent, DeviceState, Quantity};
use netwright_model::id::{InputId, InstanceId, RoleId, TransitionId};
use netwright_model::net::Marking;
use netwright_model::program::{Input, LogLevel, Program, QuestionId, Source};
use netwright_model::site::{Site, SiteProblem, TagList};
use netwright_model::tag::TagId;
use netwright_model::value::Value;
pub use people::{Assigned, Board, Task, Told};
use run::Run;
use serde::{Deserialize, Serialize};
pub use snapshot::Snapshot;
use tables::Tables;

/// Milliseconds on a clock that keeps counting across restarts.
pub type Millis = u64;

/// Open beliefs by key, as they pass from one run to the next.
pub type Learned = BTreeMap<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommandId(u64);

/// What the site says at the start, in the order of the program's lists, schedules and tables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SiteData {
    pub lists: Vec<Vec<TagId>>,
    pub schedules: Vec<bool>,
    pub tables: Vec<Value>,
    /// The time of day, which dates observations.
    pub unix_millis: Millis,
}

impl SiteData {
    pub fn of(site: &Site, program: &Program, at: jiff::Timestamp) -> Result<Self, Vec<SiteProblem>> {
        let calendar = site.calendar_for(program)?;
        let lapsed = site.lapsed(calendar.date(at));
        let tags = |list: &TagList| {
            list.tags.iter().map(|tag| &tag.id).filter(|id| !lapsed.contains_key(id)).cloned().collect()
        };
        Ok(Self {
            lists: site.lists_for(program)?.into_iter().map(tags).collect(),
            schedules: calendar.states(at),
            tables: site.tables_for(program)?,
            unix_millis: at.as_millisecond().try_into().unwrap_or(0),
        })
    }
}

/// A question that waits for its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// Never used again on this node, so an answer cannot reach a later question.
    pub number: u64,
    pub question: QuestionId,
    /// As in an [`Addressee`](netwright_model::addressee::Addressee).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    TagShown(RoleId, TagId),
    TagLeft(RoleId, TagId),
    Pressed(RoleId, DeviceEvent),
    Reported(RoleId, DeviceState),
    /// Without an amount, the reading is missing from now on.
    Measured(RoleId, Quantity, Option<Amount>),
    Offline(RoleId, bool),
    /// Ignored if a newer command to the role has been issued since.
    Ended {
        command: CommandId,
        done: bool,
    },
    /// With a position among the question's answers. Ignored if the question is no longer open.
    Answered {
        number: u64,
        answer: usize,
    },
    Operator(InputId),
    /// The command's device was taken away. It fails, and the role is commanded to its safe state.
    CutShort(CommandId),
    /// Whether each of the program's schedules is on. Ignored if that is believed already.
    Schedules(Vec<bool>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Must be answered, in bounded time, with [`Event::Ended`].
    Command { id: CommandId, role: RoleId, state: DeviceState },
    /// Brings an actuator to the state that the marking says it was commanded to. No answer is due.
    Restore { role: RoleId, state: DeviceState },
    /// From a `log` or `alert` action.
    Log { instance: InstanceId, level: LogLevel, text: String },
    /// The run has ended, and every actuator must go to its safe state.
    Fault(String),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("the program is damaged: it refers to something that it does not hold")]
    Program,
    #[error("the site does not supply the program's lists, schedules and tables")]
    Site,
    #[error("the saved run belongs to another program")]
    Snapshot,
}

/// A clone is a run of its own, and shares only the program.
#[derive(Clone)]
pub struct Engine {
    tables: Arc<Tables>,
    run: Run,
}

impl Engine {
    /// Begins a fresh run.
    pub fn start(
        program: Arc<Program>,
        site: SiteData,
        learned: &Learned,
        now: Millis,
    ) -> Result<Self, Unfit> {
        let mut engine = Self::unstarted(program, site, learned, now)?;
        engine.begin();
        Ok(engine)
    }

    /// At the initial marking, for a simulator to set up and then [`Self::begin`] or [`Self::force`].
    pub fn unstarted(
        program: Arc<Program>,
        site: SiteData,
        learned: &Learned,
        now: Millis,
    ) -> Result<Self, Unfit> {
        let tables = Tables::new(program).ok_or(Unfit::Program)?;
        let mut run = Run::new(&tables, learned, now);
        run.recall(&tables, learned, site.unix_millis);
        run.review_minds(&tables);
        run.lists = list_values(&tables.program, site.lists)?;
        run.records =
            Some(site.tables).filter(|all| all.len() == tables.program.tables.len()).ok_or(Unfit::Site)?;
        run.schedules = Some(site.schedules)
            .filter(|all| all.len() == tables.program.schedules.len())
            .ok_or(Unfit::Site)?;
        Ok(Self { tables: Arc::new(tables), run })
    }

    /// Goes on from an earlier run's numbers, so that a late answer to one of its questions fits none.
    pub fn number_after(&mut self, issued: u64) {
        self.run.issued = issued;
    }

    pub fn begin(&mut self) {
        if self.run.marking.is_marked(self.tables.start) {
            self.run.bring_minds_up_to_date(&self.tables);
            // Until its owner's node has sent a value, what an earlier run had of it is no news.
            for copy in self.tables.program.crossings().iter().filter_map(|crossing| crossing.copy) {
                self.run.open[copy.index()] = self.tables.program.open_beliefs[copy.index()].initial.clone();
            }
            self.run.continue_from(&self.tables, self.tables.start);
            if !self.run.is_stepping {
                self.run.settle(&self.tables);
            }
            self.release_with_restores();
            self.settle_if_idle();
            self.carry_mail();
        }
    }

    /// Takes one event, after any timers that ran out before it.
    pub fn handle(&mut self, event: Event, now: Millis) {
        self.advance(now);
        self.settle();
        let run = &mut self.run;
        let input = match event {
            Event::TagShown(role, tag) => {
                run.fields = vec![Value::Tag(tag)];
                Some(Input::Happened(role, DeviceEvent::Arrived))
            }
            Event::TagLeft(role, tag) => {
                run.fields = vec![Value::Tag(tag)];
                Some(Input::Happened(role, DeviceEvent::Left))
            }
            Event::Pressed(role, event) => Some(Input::Happened(role, event)).filter(|_| !event.has_tag()),
            Event::Measured(role, quantity, amount) => run.readings.get_mut(role.index()).map(|readings| {
                _ = match amount {
                    Some(amount) => readings.insert(quantity, amount),
                    None => readings.remove(&quantity),
                };
                Input::Measured(role, quantity)
            }),
            Event::Offline(role, is_offline) => Some(Input::Offline(role, is_offline)),
            Event::Reported(role, state) => Some(Input::Reported(role, state)),
            Event::Ended { command, done } => {
                run.end_command(command).map(if done { Input::Done } else { Input::Failed })
            }
            Event::CutShort(command) => run.end_command(command).map(Input::Interrupted),
            Event::Answered { number, answer } => {
                self.questions().find(|it| it.number == number).map(|it| Input::Answer(it.question, answer))
            }
            Event::Operator(input) => Some(Input::Operator(input)),
            Event::Schedules(states) => {
                run.schedules.iter_mut().zip(states).for_each(|(old, new)| *old = new);
                while let Some(input) = self.run.schedule_change(&self.tables) {
                    self.take(input);
                }
                None
            }
        };
        input.into_iter().for_each(|input| self.take(input));
    }

    /// Fires the timers that have run out. One that this starts waits for the next call, even if it
    /// is `after 0s`, so that other inputs get their turn.
    pub fn advance(&mut self, now: Millis) {
        self.run.now = now;
        if self.next_deadline().is_none_or(|deadline| deadline > now) {
            return;
        }
        for due in self.run.timers.due(now) {
            self.settle();
            if self.run.timers.expire(due) {
                self.take(Input::Timer(due.timer));
            }
        }
    }

    /// Fires only the first timer that has run out, if any has.
    pub fn fire_next_timer(&mut self, now: Millis) -> bool {
        self.run.now = now;
        self.settle();
        let due = self.run.timers.due(now).first().copied().filter(|&due| self.run.timers.expire(due));
        due.map(|due| self.take(Input::Timer(due.timer))).is_some()
    }

    /// Replaces the site's lists without restarting any agent.
    pub fn set_lists(&mut self, lists: Vec<Vec<TagId>>, now: Millis) -> Result<(), Unfit> {
        let lists = list_values(self.program(), lists)?;
        self.advance(now);
        self.settle();
        self.run.lists = lists;
        self.take(Input::SiteChanged);
        Ok(())
    }

    /// The same, unless they are as it has them. Says whether they were not.
    pub fn update_lists(&mut self, lists: Vec<Vec<TagId>>, now: Millis) -> bool {
        list_values(self.program(), lists.clone()).is_ok_and(|values| values != self.run.lists)
            && self.set_lists(lists, now).is_ok()
    }

    fn take(&mut self, input: Input) {
        self.run.take(&self.tables, input);
        self.run.release(&self.tables);
        self.settle_if_idle();
        self.carry_mail();
    }

    fn release_with_restores(&mut self) {
        for role in (0..self.program().roles.len()).map(RoleId::from) {
            if let Some(state) = self.commanded(role).filter(|_| self.run.fault.is_none()) {
                self.run.outbox.entry(role).or_insert(Effect::Restore { role, state });
            }
        }
        self.run.release(&self.tables);
    }

    /// When to call [`Self::advance`] next.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.run.timers.next_deadline().filter(|_| self.run.fault.is_none())
    }

    /// Store the [`Self::snapshot`] before acting on these.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.run.effects)
    }

    /// The transitions fired since the last call. [`Program::steps`] tells them in words.
    pub fn take_fired(&mut self) -> Vec<TransitionId> {
        self.run.fired.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn has_fired(&self) -> bool {
        self.run.fired.as_ref().is_some_and(|fired| !fired.is_empty())
    }

    /// Stops keeping the transitions that fire.
    pub fn stop_journal(&mut self) {
        self.run.fired = None;
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.tables.program
    }

    pub fn marking(&self) -> &Marking {
        &self.run.marking
    }

    /// In the order of [`Program::open_beliefs`].
    pub fn open_beliefs(&self) -> &[Value] {
        &self.run.open
    }

    pub fn now(&self) -> Millis {
        self.run.now
    }

    /// Whether each of the site's schedules was on when the engine was last told.
    pub fn schedules(&self) -> &[bool] {
        &self.run.schedules
    }

    pub fn fault(&self) -> Option<&str> {
        self.run.fault.as_deref()
    }

    pub fn questions(&self) -> impl Iterator<Item = &Asked> {
        self.run.asked.iter().flatten()
    }

    /// The command to a role that has not ended yet.
    pub fn pending(&self, role: RoleId) -> Option<CommandId> {
        self.run.pending.get(role.index()).copied().flatten()
    }

    /// The value of a belief, from its source in [`Program::agents`].
    pub fn read(&self, source: &Source) -> Value {
        self.run.read(&self.tables, source)
    }

    /// `None` for a role that is no actuator.
    pub fn commanded(&self, role: RoleId) -> Option<DeviceState> {
        let (dialled, role) = (self.run.dialled.get(role.index())?, self.program().roles.get(role.index())?);
        let value = self.read(&Source::Tracked(role.commanded?));
        let state = role.kind.commanded_states().find(|state| value == Value::symbol(state.word()));
        dialled.map(DeviceState::At).or(state)
    }
}

fn list_values(program: &Program, lists: Vec<Vec<TagId>>) -> Result<Vec<Value>, Unfit> {
    if lists.len() != program.lists.len() {
        return Err(Unfit::Site);
    }
    Ok(lists.into_iter().map(|tags| Value::List(tags.into_iter().map(Value::Tag).collect())).collect())
}
