//! A design as it was drawn. Any value of these types is allowed, however unfinished: the
//! compiler says what is wrong with it.
//!
//! Elements refer to each other by name. Positions sit on their elements here, and in a section
//! of their own in the file.

mod agent;
mod cases;
mod element;
mod evaluation;
mod file;
mod grid;
mod knowledge;
mod names;
mod nesting;
mod part;
mod policy;
mod reasoner;
mod removal;
mod rename;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use agent::{Agent, Arrow, Belief, Device, Goal, GoalKind, Machine, Plan, State, StateKind};
pub use cases::{Assigner, CaseMemory, CellRule, Column, Feature, Locator, Shift, Table};
pub use element::Element;
pub use evaluation::{Case, Evaluation, Feed, Task, WorldVariable};
pub use file::Typed;
pub use grid::Grid;
pub use knowledge::{Graph, Observation, Pattern, Query, Recogniser, Relation, Rule, RuleStep, Situation};
pub use names::NameError;
pub(crate) use names::Namespace;
pub use nesting::{Holder, Nesting};
pub use part::{Part, PartError, PartKind};
pub use policy::{Behaviour, Combination, Misfit, Policy, Priority};
pub use reasoner::{
    Aim, Better, Criterion, Fact, Move, Network, Planner, RandomVariable, Reasoner, Row, Screening, Tender,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Design {
    pub name: String,
    pub about: String,
    pub constants: Vec<Constant>,
    pub messages: Vec<Message>,
    /// The names of the lists of tags that the site supplies, such as `staff`.
    pub lists: Vec<String>,
    /// The records that the site supplies, such as `tasks`.
    pub tables: Vec<Table>,
    /// The names of the weekly schedules that the site supplies, such as `office_hours`.
    pub schedules: Vec<String>,
    /// The names of the inputs that an operator may send, such as `lock_down`.
    pub inputs: Vec<String>,
    /// The names of those whom an agent may ask, such as `porter`.
    pub people: Vec<String>,
    pub resources: Vec<Resource>,
    pub agents: Vec<Agent>,
    pub links: Vec<Link>,
    pub properties: Vec<Property>,
    pub policies: Vec<Policy>,
    pub evaluation: Option<Evaluation>,
    /// Remarks for people. [`Design::remove`] and [`Design::swap`] keep them on their elements.
    pub notes: BTreeMap<Element, String>,
}

/// The centre of an element on its diagram; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point(pub f32, pub f32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    pub name: String,
    /// An expression of earlier constants, or a duration.
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Message {
    pub name: String,
    #[serde(default)]
    pub performative: Performative,
    /// Names and types, as in `card: tag, urgent: bool`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: String,
}

/// Carries messages one way, in order. Each pair of instances has a link of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub from: String,
    pub to: String,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub slots: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when_full: WhenFull,
    /// As [`Arrow::bend`].
    #[serde(skip)]
    pub bend: Option<Point>,
    /// As [`Arrow::via`].
    #[serde(skip)]
    pub via: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WhenFull {
    /// A send is a fault.
    #[default]
    Forbid,
    /// The new message is lost.
    Drop,
    /// The oldest message is lost.
    Replace,
}

impl Link {
    pub const MOST_SLOTS: u32 = 64;

    pub fn new(from: String, to: String) -> Self {
        Self { from, to, slots: 1, when_full: WhenFull::Forbid, bend: None, via: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    pub name: String,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub capacity: u32,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Property {
    /// The id of its check, such as `locked-in-alarm`.
    pub name: String,
    /// `always P`, `never P`, `possible P`, `always possible P` or `P leads to Q`.
    pub claim: String,
}

macro_rules! performatives {
    ($($variant:ident $word:literal),* $(,)?) => {
        /// The communicative acts of FIPA ACL.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Performative {
            #[default]
            $($variant),*
        }

        impl Performative {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }
    };
}

performatives! {
    Inform "inform", AcceptProposal "accept-proposal", Agree "agree", Cancel "cancel", Cfp "cfp",
    Confirm "confirm", Disconfirm "disconfirm", Failure "failure", InformIf "inform-if",
    InformRef "inform-ref", NotUnderstood "not-understood", Propagate "propagate",
    Propose "propose", Proxy "proxy", QueryIf "query-if", QueryRef "query-ref", Refuse "refuse",
    RejectProposal "reject-proposal", Request "request", RequestWhen "request-when",
    RequestWhenever "request-whenever", Subscribe "subscribe",
}

impl Performative {
    /// Whether a `reply` answers a message of this kind.
    pub fn is_request(self) -> bool {
        use Performative::*;
        matches!(
            self,
            Request | RequestWhen | RequestWhenever | QueryIf | QueryRef | Cfp | Subscribe | Cancel
        )
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> u32 {
    1
}

fn is_one(value: &u32) -> bool {
    *value == 1
}
