//! A design as it was drawn. Any value of these types is allowed, however unfinished: the
//! compiler says what is wrong with it.
//!
//! Elements refer to each other by name. Positions sit on their elements here, and in a section
//! of their own in the file.

mod element;
mod file;
mod names;

use serde::{Deserialize, Serialize};

pub use element::Element;
pub use file::Typed;
pub use names::NameError;

use crate::device::{DeviceKind, DeviceState};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Design {
    pub name: String,
    pub about: String,
    pub messages: Vec<Message>,
    /// The names of the lists of tags that the site supplies, such as `staff`.
    pub lists: Vec<String>,
    pub resources: Vec<Resource>,
    pub agents: Vec<Agent>,
    pub links: Vec<Link>,
    pub properties: Vec<Property>,
}

/// The centre of an element on its diagram; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point(pub f32, pub f32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub devices: Vec<Device>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub beliefs: Vec<Belief>,
    /// The name of the state that the agent starts in.
    #[serde(default)]
    pub initial: String,
    #[serde(default)]
    pub states: Vec<State>,
    /// In the drawn order, which decides between transitions that have the same trigger.
    #[serde(default)]
    pub transitions: Vec<Arrow>,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: StateKind,
    #[serde(skip)]
    pub at: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateKind {
    /// The agent must always keep a way out of it.
    #[default]
    Ordinary,
    /// The agent may rest here for ever.
    Idle,
    /// The agent has finished.
    Final,
}

/// A drawn transition. The word "transition" is kept for the net's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Transition")]
pub struct Arrow {
    pub from: String,
    /// `None` for an internal transition, which neither leaves nor re-enters its state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// `trigger [guard] / actions`
    #[serde(default)]
    pub label: String,
    /// Where the designer dragged the arrow's middle, from the midpoint of its two states.
    #[serde(skip)]
    pub bend: Option<Point>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Belief {
    pub name: String,
    /// Tracked: `bool`, `0..3`, `low | high`, agents (`Door | Gate`). Open: `number`, `text`, `tag`.
    #[serde(rename = "type")]
    pub ty: String,
    /// If empty: the type's first value, or no value for an open belief.
    #[serde(default, skip_serializing_if = "is_default")]
    pub initial: String,
}

/// A role that the site binds to a real device. Its name is unique in the whole design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub name: String,
    pub kind: DeviceKind,
    /// Where an actuator goes when no program is in charge of it. The designer must choose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub safe: Option<DeviceState>,
    #[serde(skip)]
    pub at: Option<Point>,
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

/// Carries messages one way, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub from: String,
    pub to: String,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub slots: u32,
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
    /// `always P`, `never P` or `possible P`.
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

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> u32 {
    1
}

fn is_one(value: &u32) -> bool {
    *value == 1
}
