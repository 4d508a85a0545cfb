//! A design without mistakes, instance by instance. Lists run parallel to the design's.

use std::collections::HashMap;
use std::ops::Range;

use super::reasoners::Reasoning;
use super::{RegionId, Shape, Type};
use crate::device::{DeviceEvent, DeviceState, Quantity};
use crate::experiment::Chance;
use crate::expr::Expr;
use crate::id::{
    AgentId, ArrowId, BeliefId, DeviceId, GoalId, InputId, InstanceId, LinkId, ListId, MessageId, PersonId,
    PlanId, ResourceId, ScheduleId, StateId, TableId,
};
use crate::label::syntax::ClaimForm;
use crate::program::LogLevel;
use crate::program::reasoner::Call;
use crate::value::Value;

#[derive(Default)]
pub struct Resolved {
    pub messages: Vec<Vec<Field>>,
    /// Each with the type that labels see.
    pub tables: Vec<(crate::program::table::Table, Type)>,
    pub links: HashMap<(AgentId, AgentId), LinkId>,
    pub agents: Vec<Agent>,
    pub instances: Vec<Instance>,
    pub instance_named: HashMap<Value, InstanceId>,
    pub properties: Vec<Property>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

/// What all instances of an agent have in common.
#[derive(Default)]
pub struct Agent {
    pub instances: Range<usize>,
    /// The list of its instances' names.
    pub all: Value,
    pub beliefs: Vec<Type>,
    pub shape: Shape,
}

pub struct Instance {
    pub agent: AgentId,
    /// `Door`, or `Door[2]`.
    pub name: Value,
    /// What follows the names of its devices: nothing, or `[2]`.
    pub suffix: String,
    pub initial: Vec<Value>,
    pub behaviour: Behaviour,
}

#[derive(Default)]
pub struct Behaviour {
    pub arrows: Vec<Arrow>,
    pub entry: Vec<Vec<Action>>,
    pub exit: Vec<Vec<Action>>,
    pub goals: Vec<Goal>,
    pub contexts: Vec<Guard>,
    pub questions: Vec<Question>,
    /// One for each belief.
    pub reasoners: Vec<Option<Reasoning>>,
}

#[derive(Clone)]
pub struct Guard {
    pub expr: Expr<Ref>,
    /// As it was written.
    pub text: String,
}

pub struct Arrow {
    pub id: ArrowId,
    pub from: StateId,
    pub to: Option<StateId>,
    pub trigger: Trigger,
    /// Includes a `when`'s condition.
    pub guard: Guard,
    pub actions: Vec<Action>,
}

#[derive(Clone, PartialEq)]
pub enum Trigger {
    Message {
        kind: MessageId,
        from: Option<AgentId>,
        late: bool,
    },
    AnyLate,
    /// Without an event, any of the device's.
    Device(DeviceId, Option<DeviceEvent>),
    Ended {
        device: DeviceId,
        done: bool,
    },
    Answer(PersonId, String),
    Goal {
        goal: GoalId,
        done: bool,
    },
    Operator(InputId),
    After(u64),
    When,
    Acquire(ResourceId),
}

pub enum Action {
    Assign(BeliefId, Expr<Ref>),
    Reason(BeliefId, Call, Vec<Expr<Ref>>),
    Send(Send),
    Command(DeviceId, DeviceState),
    /// A command with a number.
    Dial(DeviceId, Expr<Ref>),
    /// A position in `Behaviour::questions`. These three have a selector, if they are for one person.
    Ask(usize, Option<Expr<Ref>>, Vec<Expr<Ref>>),
    Tell(PersonId, Option<Expr<Ref>>, Vec<Expr<Ref>>),
    Tasks(PersonId, Option<Expr<Ref>>, Expr<Ref>),
    Post(GoalId),
    Drop(GoalId),
    Release(ResourceId),
    Log(LogLevel, Vec<Expr<Ref>>),
}

pub struct Send {
    pub message: MessageId,
    pub fields: Vec<Expr<Ref>>,
    /// Each gives the name of an instance of one of `agents`, or of nobody.
    pub to: Vec<Expr<Ref>>,
    pub agents: Vec<AgentId>,
    /// A list that a receiver must be in, with its text.
    pub among: Option<(Expr<Ref>, String)>,
    pub is_reply: bool,
}

pub struct Question {
    pub person: PersonId,
    pub region: RegionId,
    pub answers: Vec<String>,
    pub millis: u64,
}

pub struct Goal {
    pub condition: Guard,
    pub drop: Guard,
    pub settle: u64,
    pub retry: u64,
}

pub struct Property {
    pub form: ClaimForm,
    /// The condition and what it leads to, for each instance that the claim is made of.
    pub cases: Vec<Case>,
    pub every_step: bool,
}

pub struct Case {
    /// As in `d = Door[2]`.
    pub bindings: String,
    pub condition: Expr<Ref>,
    pub outcome: Expr<Ref>,
}

/// Something that an expression reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ref {
    /// In a label of another instance, this is that instance's copy.
    Belief(InstanceId, BeliefId),
    Reported(InstanceId, DeviceId),
    Commanded(InstanceId, DeviceId),
    Offline(InstanceId, DeviceId),
    Reading(InstanceId, DeviceId, Quantity),
    /// These three are true while active.
    State(InstanceId, StateId),
    Goal(InstanceId, GoalId),
    Plan(InstanceId, PlanId),
    Schedule(ScheduleId),
    MessageField(MessageId, usize),
    Sender(MessageId),
    /// The tag that a reader has just read.
    Tag,
    List(ListId),
    Table(TableId),
    /// A planner's fact, or a variable of an evaluation.
    Local(usize),
    /// In an evaluation, with its place in the text.
    Draw(Chance, usize),
}

pub const TIMEOUT: &str = "timeout";

impl Guard {
    pub fn always(holds: bool) -> Self {
        Self { expr: Expr::bool(holds), text: String::new() }
    }
}

impl Action {
    fn expressions(&self) -> Vec<&Expr<Ref>> {
        match self {
            Self::Assign(_, value) | Self::Dial(_, value) => vec![value],
            Self::Send(send) => {
                send.fields.iter().chain(&send.to).chain(send.among.iter().map(|(list, _)| list)).collect()
            }
            Self::Reason(_, _, parts) | Self::Log(_, parts) => parts.iter().collect(),
            Self::Ask(_, selector, parts) | Self::Tell(_, selector, parts) => {
                selector.iter().chain(parts).collect()
            }
            Self::Tasks(_, selector, list) => selector.iter().chain([list]).collect(),
            Self::Command(..) | Self::Post(_) | Self::Drop(_) | Self::Release(_) => Vec::new(),
        }
    }
}

impl Behaviour {
    /// Every action, with its state and the arrow that it is on, if any.
    pub fn actions(&self) -> impl Iterator<Item = (StateId, Option<&Arrow>, &Action)> {
        let on_arrows = self
            .arrows
            .iter()
            .flat_map(|arrow| arrow.actions.iter().map(move |action| (arrow.from, Some(arrow), action)));
        let in_states = self.entry.iter().enumerate().chain(self.exit.iter().enumerate());
        on_arrows.chain(
            in_states
                .flat_map(|(state, actions)| actions.iter().map(move |action| (state.into(), None, action))),
        )
    }

    /// The conditions that are watched for, not tested on an event.
    pub fn levels(&self) -> impl Iterator<Item = &Guard> {
        let arrows =
            self.arrows.iter().filter(|arrow| matches!(arrow.trigger, Trigger::When | Trigger::Acquire(_)));
        arrows
            .map(|arrow| &arrow.guard)
            .chain(self.goals.iter().flat_map(|goal| [&goal.condition, &goal.drop]))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr<Ref>> {
        let guards = self.arrows.iter().map(|arrow| &arrow.guard).chain(&self.contexts).chain(self.levels());
        guards.map(|guard| &guard.expr).chain(self.actions().flat_map(|(.., action)| action.expressions()))
    }
}

impl Resolved {
    pub fn instances_of(
        &self,
        agent: AgentId,
    ) -> impl DoubleEndedIterator<Item = InstanceId> + Clone + use<> {
        self.agents[agent.index()].instances.clone().map(InstanceId::from)
    }

    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.index()]
    }

    pub fn agent_of(&self, id: InstanceId) -> &Agent {
        &self.agents[self.instance(id).agent.index()]
    }

    /// Whether the expression depends on open data.
    pub fn is_open(&self, expr: &Expr<Ref>) -> bool {
        expr.reads(|source| match *source {
            Ref::Belief(owner, belief) => self.agent_of(owner).beliefs[belief.index()].is_open(),
            Ref::MessageField(message, at) => {
                self.messages[message.index()].get(at).is_some_and(|field| field.ty.is_open())
            }
            other => matches!(other, Ref::Tag | Ref::List(_) | Ref::Table(_) | Ref::Reading(..)),
        })
    }
}
