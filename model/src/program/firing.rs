//! What goes with one transition of the net: when the engine picks it, and what it does to data.

use serde::{Deserialize, Serialize};

use super::reasoner::Call;
use super::{ChannelId, ChoiceId, CrossingId, NoteId, OpenId, QuestionId, TimerId, VariableId};
use crate::design::Element;
use crate::device::{DeviceEvent, DeviceState, Quantity};
use crate::expr::Expr;
use crate::id::{InputId, InstanceId, ListId, MessageId, PlaceId, RoleId, ScheduleId, TableId};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Firing {
    /// The instance whose step this is part of, if it is any one's.
    pub instance: Option<InstanceId>,
    /// The places that the control token leaves and reaches.
    pub from: PlaceId,
    pub to: PlaceId,
    pub start: Start,
    /// Done in order, on the marking as it is before the transition fires.
    pub work: Vec<Work>,
    pub notes: Vec<NoteId>,
}

/// Why the engine would fire an enabled transition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// It begins a step, because this came from outside.
    Input(Input),
    /// It begins a step, because this place shows work left to do.
    Work(PlaceId),
    /// It is a step by itself, which ends the contest that this place shows because nothing in it
    /// can proceed.
    Rest(PlaceId),
    /// It continues a step, and is the only enabled transition.
    Continue,
    /// It continues a step, if the data gives this outcome.
    Chosen(ChoiceId, Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// The tag, if the event has one, is its field 0.
    Happened(RoleId, DeviceEvent),
    Reported(RoleId, DeviceState),
    /// A reading that some watched condition depends on has a new value, or none.
    Measured(RoleId, Quantity),
    Offline(RoleId, bool),
    Done(RoleId),
    Failed(RoleId),
    /// A command was under way when the node restarted, or the role was bound to another device.
    Interrupted(RoleId),
    Timer(TimerId),
    /// With the position of the answer among the question's.
    Answer(QuestionId, usize),
    Operator(InputId),
    /// The first of the schedules that change at one moment; its step takes in the others.
    Schedule(ScheduleId, bool),
    /// The site's lists or tables may have changed.
    SiteChanged,
    /// The next message from another node, which is of the kind at this position.
    Delivery(CrossingId, usize),
    /// Another node says that it has taken a message.
    Receipt(CrossingId),
    /// A shared belief's value leaves for another node.
    Publication(CrossingId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    Tracked(VariableId),
    Open(OpenId),
    /// An open field of the event that began the step.
    Field(usize),
    List(ListId),
    Table(TableId),
    Reading(RoleId, Quantity),
    /// Whether the site's schedule is on. The agents read a tracked copy, which inputs keep in step.
    Schedule(ScheduleId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Set(OpenId, Expr<Source>),
    /// Has the belief's reasoner work out its new value.
    Reason(OpenId, Call, Vec<Expr<Source>>),
    /// Queues a message's open fields beside its token.
    Send(ChannelId, Vec<Expr<Source>>),
    /// Makes so many of the oldest queued fields those of the event.
    Receive(ChannelId, usize),
    /// Forgets so many of the oldest queued fields.
    Lose(ChannelId, usize),
    /// Numbers a message for another node, and keeps it until that has taken it.
    Post {
        crossing: CrossingId,
        kind: usize,
        is_reply: bool,
        fields: Vec<Expr<Source>>,
    },
    /// Makes the next message's fields those of the event: the open ones, and then the tracked ones.
    Collect(CrossingId),
    /// Makes late the replies to earlier requests, even if this one is then lost.
    CountRequest(CrossingId),
    CountReceipt(CrossingId),
    Command(RoleId, DeviceState),
    /// A command with a number.
    Dial(RoleId, Expr<Source>),
    /// Makes the number in the role's safe state, or its lack of one, the commanded number.
    DialBack(RoleId),
    StartTimer(TimerId),
    CancelTimer(TimerId),
    /// With the selector that picks whom, if any.
    Ask(QuestionId, Option<Box<Expr<Source>>>, Vec<Expr<Source>>),
    Withdraw(QuestionId),
    Tell(Box<Addressing>, Vec<Expr<Source>>),
    /// Replaces a person's list of tasks.
    Assign(Box<Addressing>, Expr<Source>),
    Log(InstanceId, LogLevel, Vec<Expr<Source>>),
}

/// Who has something for which people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Addressing {
    pub by: InstanceId,
    pub kind: String,
    /// Without one it is for all of the kind.
    pub selector: Option<Expr<Source>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogLevel {
    Info,
    Alert,
}

/// An open choice: the net has every outcome, and the value of `expr` picks one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub expr: Expr<Source>,
    pub outcomes: Outcomes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcomes {
    /// The value is this truth value, or not. A missing one is not.
    Is(bool),
    /// The value, rounded if it is a number, is one of these, or not.
    Among(Vec<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Yes,
    Nth(usize),
    No,
}

impl Source {
    pub fn tracked(&self) -> Option<VariableId> {
        match self {
            Self::Tracked(variable) => Some(*variable),
            _ => None,
        }
    }
}

impl Work {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr<Source>> {
        let selector = match self {
            Self::Ask(_, selector, _) => selector.as_deref(),
            Self::Tell(whom, _) | Self::Assign(whom, _) => whom.selector.as_ref(),
            _ => None,
        };
        let values = match self {
            Self::Set(_, value) | Self::Dial(_, value) | Self::Assign(_, value) => {
                std::slice::from_ref(value)
            }
            Self::Reason(_, _, values)
            | Self::Send(_, values)
            | Self::Post { fields: values, .. }
            | Self::Ask(_, _, values)
            | Self::Tell(_, values)
            | Self::Log(_, _, values) => values,
            _ => &[],
        };
        selector.into_iter().chain(values)
    }

    pub(super) fn expressions_mut(&mut self) -> Vec<&mut Expr<Source>> {
        match self {
            Self::Set(_, value) | Self::Dial(_, value) => vec![value],
            Self::Reason(_, _, values) | Self::Send(_, values) | Self::Post { fields: values, .. } => {
                values.iter_mut().collect()
            }
            Self::Log(_, _, values) => values.iter_mut().collect(),
            Self::Ask(_, selector, values) => values.iter_mut().chain(selector.as_deref_mut()).collect(),
            Self::Tell(whom, values) => values.iter_mut().chain(&mut whom.selector).collect(),
            Self::Assign(whom, list) => whom.selector.iter_mut().chain([list]).collect(),
            Self::Receive(..) | Self::Lose(..) | Self::Collect(_) => Vec::new(),
            Self::CountRequest(_) | Self::CountReceipt(_) | Self::Command(..) | Self::DialBack(_) => {
                Vec::new()
            }
            Self::StartTimer(_) | Self::CancelTimer(_) | Self::Withdraw(_) => Vec::new(),
        }
    }

    pub fn reads_marking(&self) -> bool {
        self.expressions().any(|expr| expr.reads(|source| source.tracked().is_some()))
    }
}

impl Outcomes {
    pub fn of(&self, value: &Value) -> Outcome {
        match self {
            Self::Is(wanted) if matches!(value, Value::Bool(truth) if truth == wanted) => Outcome::Yes,
            Self::Is(_) => Outcome::No,
            Self::Among(values) => {
                let value = value.rounded();
                values.iter().position(|other| *other == value).map_or(Outcome::No, Outcome::Nth)
            }
        }
    }
}

/// Something that happens when a transition fires, in the designer's words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub element: Element,
    pub instance: Option<InstanceId>,
    /// Empty where another note says it already.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
}

/// What is discarded, or what an open choice is about, as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    Message(String),
    Condition(String),
    ValueOf(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NoteKind {
    /// What began the step.
    Cause,
    /// A timer began the step. Real durations may rule this order of events out.
    Timer,
    /// Real data may rule this outcome out.
    OpenChoice,
    /// A drawn transition was taken.
    Arrow,
    /// A state was entered, or a plan begun.
    Enter,
    Send {
        message: MessageId,
        to: InstanceId,
    },
    Action,
    /// A message was thrown away, because no active state takes, defers or ignores it.
    Discard,
    /// Another event that no state wanted, or a message that a full link lost.
    Dropped,
    Fault,
}
