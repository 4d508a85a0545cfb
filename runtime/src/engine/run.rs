//! All that changes while a program runs, and the work that transitions do on it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use netwright_model::device::{Amount, DeviceState, Quantity};
use netwright_model::expr::Expr;
use netwright_model::id::{RoleId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, OpenId, Source, Work};
use netwright_model::value::Value;

use super::agenda::Agenda;
use super::tables::Tables;
use super::timers::Timers;
use super::{Asked, Board, CommandId, Effect, Learned, Mailbag, Millis};
use crate::reasoning::Mind;

#[derive(Clone)]
pub struct Run {
    pub marking: Marking,
    /// For each variable, the position of the value that last got a token.
    pub values: Vec<u32>,
    pub open: Vec<Value>,
    pub minds: BTreeMap<OpenId, Mind>,
    /// How far the minds' clock is ahead of the run's.
    pub epoch: Millis,
    /// The operands and the answer that each query of each graph last had.
    pub answers: BTreeMap<(OpenId, Arc<str>), Vec<Value>>,
    /// The open fields of the messages in each link.
    pub channels: Vec<VecDeque<Value>>,
    pub mail: Vec<Mailbag>,
    /// The open fields of the event that began the current step.
    pub fields: Vec<Value>,
    pub lists: Vec<Value>,
    /// The site's tables.
    pub records: Vec<Value>,
    pub schedules: Vec<bool>,
    /// What each role's device last reported.
    pub readings: Vec<BTreeMap<Quantity, Amount>>,
    /// The number in each role's commanded state, which the marking knows only as `on`.
    pub dialled: Vec<Option<Amount>>,
    pub timers: Timers,
    pub now: Millis,
    /// The newest command to each role, until it ends.
    pub pending: Vec<Option<CommandId>>,
    pub asked: Vec<Option<Asked>>,
    pub board: Arc<Board>,
    /// Numbers commands, questions, alerts and lists of tasks.
    pub issued: u64,
    /// The last command to each role since the node was last settled.
    pub outbox: BTreeMap<RoleId, Effect>,
    pub agenda: Agenda,
    /// Whether work is left for the caller to pick, step by step.
    pub is_stepping: bool,
    pub fault: Option<String>,
    pub effects: Vec<Effect>,
    pub fired: Option<Vec<TransitionId>>,
}

impl Run {
    pub fn new(tables: &Tables, learned: &Learned, now: Millis) -> Self {
        let (program, marking) = (&tables.program, tables.program.net.initial_marking());
        Self {
            values: tables.values_in(&marking),
            marking,
            open: program
                .open_beliefs
                .iter()
                .map(|it| learned.get(&it.key).unwrap_or(&it.initial).clone())
                .collect(),
            minds: BTreeMap::new(),
            epoch: 0,
            answers: BTreeMap::new(),
            channels: vec![VecDeque::new(); program.channels],
            mail: vec![Mailbag::default(); program.crossings().len()],
            fields: Vec::new(),
            lists: Vec::new(),
            records: Vec::new(),
            schedules: Vec::new(),
            readings: vec![BTreeMap::new(); program.roles.len()],
            dialled: program.roles.iter().map(|role| role.safe?.amount()).collect(),
            timers: Timers::new(program.timers.len()),
            now,
            pending: vec![None; program.roles.len()],
            asked: vec![None; program.questions.len()],
            board: Arc::default(),
            issued: 0,
            outbox: BTreeMap::new(),
            agenda: Agenda::new(program.net.places.len()),
            is_stepping: false,
            fault: None,
            effects: Vec::new(),
            fired: Some(Vec::new()),
        }
    }

    pub fn read(&self, tables: &Tables, source: &Source) -> Value {
        match *source {
            Source::Tracked(variable) => {
                let value = tables.program.variables[variable.index()]
                    .values
                    .get(self.values[variable.index()] as usize);
                value
                    .filter(|(_, place)| self.marking.is_marked(*place))
                    .map(|(value, _)| value.clone())
                    .unwrap_or_default()
            }
            Source::Open(belief) => self.open[belief.index()].clone(),
            Source::Field(at) => self.fields.get(at).cloned().unwrap_or_default(),
            Source::List(list) => self.lists[list.index()].clone(),
            Source::Table(table) => self.records[table.index()].clone(),
            Source::Reading(role, quantity) => self.readings[role.index()]
                .get(&quantity)
                .map_or(Value::Missing, |it| Value::number(it.get())),
            Source::Schedule(schedule) => Value::Bool(self.schedules[schedule.index()]),
        }
    }

    pub fn sentence(&mut self, tables: &Tables, parts: &[Expr<Source>]) -> String {
        parts.iter().map(|part| self.eval(tables, part).to_string()).collect::<Vec<_>>().join(" ")
    }

    pub fn issue(&mut self) -> u64 {
        self.issued += 1;
        self.issued
    }

    pub fn work(&mut self, tables: &Tables, work: &Work) {
        match *work {
            Work::Set(belief, ref value) => self.open[belief.index()] = self.eval(tables, value),
            Work::Reason(belief, call, ref arguments) => self.reason(tables, belief, call, arguments),
            Work::Send(channel, ref fields) => {
                for field in fields {
                    let value = self.eval(tables, field);
                    self.channels[channel.index()].push_back(value);
                }
            }
            Work::Receive(channel, count) => {
                self.fields.clear();
                self.fields.extend((0..count).map_while(|_| self.channels[channel.index()].pop_front()));
            }
            Work::Lose(channel, count) => {
                let queue = &mut self.channels[channel.index()];
                queue.drain(..count.min(queue.len()));
            }
            Work::Post { crossing, kind, is_reply, ref fields } => {
                self.post(tables, crossing, kind, is_reply, fields)
            }
            Work::Collect(crossing) => self.collect(tables, crossing),
            Work::CountRequest(crossing) => self.count_request(crossing),
            Work::CountReceipt(crossing) => self.count_receipt(crossing),
            Work::Command(role, state) => self.command(role, state),
            Work::Dial(role, ref amount) => {
                let (dial, amount) =
                    (tables.program.roles[role.index()].kind.dial(), self.eval(tables, amount));
                self.command(role, dial.map_or(DeviceState::Unknown, |dial| dial.target(amount.as_number())));
            }
            Work::DialBack(role) => {
                self.dialled[role.index()] =
                    tables.program.roles[role.index()].safe.and_then(DeviceState::amount)
            }
            Work::StartTimer(timer) => {
                self.timers.start(timer, self.now.saturating_add(tables.program.timers[timer.index()].millis))
            }
            Work::CancelTimer(timer) => self.timers.cancel(timer),
            Work::Ask(question, ref selector, ref parts) => {
                self.ask(tables, question, selector.as_deref(), parts)
            }
            Work::Tell(ref whom, ref parts) => self.tell(tables, whom, parts),
            Work::Assign(ref whom, ref list) => self.assign(tables, whom, list),
            Work::Withdraw(question) => self.asked[question.index()] = None,
            Work::Log(instance, level, ref parts) => {
                let text = self.sentence(tables, parts);
                self.effects.push(Effect::Log { instance, level, text });
            }
        }
    }

    fn command(&mut self, role: RoleId, state: DeviceState) {
        let id = CommandId(self.issue());
        self.pending[role.index()] = Some(id);
        self.outbox.insert(role, Effect::Command { id, role, state });
        if state != DeviceState::Unknown {
            self.dialled[role.index()] = state.amount();
        }
    }

    /// The role whose newest command this was.
    pub fn end_command(&mut self, command: CommandId) -> Option<RoleId> {
        let role = self.pending.iter().position(|pending| *pending == Some(command))?;
        self.pending[role] = None;
        Some(role.into())
    }

    /// An input that brings the marking nearer to being in line with the site's schedules, unless it is already.
    pub fn schedule_change(&self, tables: &Tables) -> Option<Input> {
        let mut inputs = with_ids(&self.schedules).map(|(id, &is_on)| Input::Schedule(id, is_on));
        inputs.find(|input| self.fault.is_none() && self.can_take(tables, input))
    }

    /// Ends the run. The commands of the transaction that failed never leave.
    pub fn fail(&mut self, reason: &str) {
        self.outbox.clear();
        self.asked.fill(None);
        self.effects.push(Effect::Fault(reason.to_owned()));
        self.fault = Some(reason.to_owned());
    }

    pub fn is_settled(&self, tables: &Tables) -> bool {
        let program = &tables.program;
        self.marking.is_marked(program.ready)
            && self.marking.tokens(program.quiet) == program.net.place(program.quiet).initial
    }

    /// Lets the commands leave, if the node has settled.
    pub fn release(&mut self, tables: &Tables) {
        if !self.outbox.is_empty() && self.is_settled(tables) {
            self.effects.extend(std::mem::take(&mut self.outbox).into_values());
        }
    }
}
