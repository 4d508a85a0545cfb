//! What goes with one transition of the net: when the engine picks it, and what it does to data.

use serde::{Deserialize, Serialize};

use super::{ChoiceId, NoteId, OpenId, TimerId, VariableId};
use crate::design::Element;
use crate::device::DeviceState;
use crate::expr::Expr;
use crate::id::{AgentId, LinkId, ListId, PlaceId, RoleId};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Firing {
    /// The agent whose step this is part of, if it is any one agent's.
    pub agent: Option<AgentId>,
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
    /// It continues a step, and is the only enabled transition.
    Continue,
    /// It continues a step, if the data gives this outcome.
    Chosen(ChoiceId, Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// A tag was shown; its id is the event's field 0.
    Arrived(RoleId),
    Reported(RoleId, DeviceState),
    Done(RoleId),
    Failed(RoleId),
    /// The node restarted while a command was under way.
    Interrupted(RoleId),
    Timer(TimerId),
    /// The site's lists may have changed.
    SiteChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    Tracked(VariableId),
    Open(OpenId),
    /// An open field of the event that began the step.
    Field(usize),
    List(ListId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Set(OpenId, Expr<Source>),
    /// Queues a message's open fields beside its token.
    Send(LinkId, Vec<Expr<Source>>),
    /// Makes the oldest queued fields those of the event.
    Receive(LinkId),
    Command(RoleId, DeviceState),
    StartTimer(TimerId),
    CancelTimer(TimerId),
    Log(AgentId, LogLevel, Vec<Expr<Source>>),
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
    pub question: Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// Is the value this truth value? A missing one is neither.
    Is(bool),
    /// Which whole number of this range is the value nearest to?
    Within(i32, i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Yes,
    No,
    Number(i32),
    OutOfRange,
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
    pub fn expressions(&self) -> &[Expr<Source>] {
        match self {
            Self::Set(_, value) => std::slice::from_ref(value),
            Self::Send(_, values) | Self::Log(_, _, values) => values,
            Self::Receive(_) | Self::Command(..) | Self::StartTimer(_) | Self::CancelTimer(_) => &[],
        }
    }

    pub fn reads_marking(&self) -> bool {
        self.expressions().iter().any(|expr| expr.reads(|source| source.tracked().is_some()))
    }
}

impl Question {
    pub fn answer(self, value: &Value) -> Outcome {
        match self {
            Self::Is(wanted) if *value == Value::Bool(wanted) => Outcome::Yes,
            Self::Is(_) => Outcome::No,
            Self::Within(min, max) => match value.as_number().map(f64::round) {
                Some(number) if (f64::from(min)..=f64::from(max)).contains(&number) => {
                    Outcome::Number(number as i32)
                }
                _ => Outcome::OutOfRange,
            },
        }
    }
}

/// Something that happens when a transition fires, in the designer's words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub element: Element,
    pub text: String,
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
    Action,
    /// An event was thrown away, because its state has no transition for it.
    Discard,
    Fault,
}
