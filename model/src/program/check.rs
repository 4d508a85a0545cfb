//! The checks that a program must pass.

use serde::{Deserialize, Serialize};

use crate::design::Element;
use crate::formula::Formula;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub id: String,
    pub kind: CheckKind,
    /// What it claims, in plain words or in the designer's.
    pub claim: String,
    pub formula: Formula,
    /// What each item of the formula's list is about, and that in words: the instance of a state, or
    /// the bindings of a property's `every`.
    pub subjects: Vec<(Element, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Its violation blocks deployment.
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckKind {
    Safe,
    NeverStuck,
    InRange,
    NoBusyLoop,
    MessagesHandled,
    NoDeadParts,
    Always,
    Never,
    Possible,
    AlwaysPossible,
    LeadsTo,
}

impl CheckKind {
    /// The checks that every design gets, with their ids and claims.
    pub const STANDARD: [(Self, &str, &str); 6] = [
        (Self::Safe, "safe", "No link overflows, and no agent releases a resource that it does not hold."),
        (
            Self::NeverStuck,
            "never-stuck",
            "A way out exists from every state that is not initial, idle or final.",
        ),
        (Self::InRange, "in-range", "No tracked integer leaves its range."),
        (Self::NoBusyLoop, "no-busy-loop", "The node always settles."),
        (Self::MessagesHandled, "messages-handled", "No message is discarded without an `ignore`."),
        (Self::NoDeadParts, "no-dead-parts", "A way exists to every state, transition and plan."),
    ];

    /// The id under which the size of the state space is asked for.
    pub const STATE_SPACE: &str = "state-space";

    pub fn severity(self) -> Severity {
        if matches!(self, Self::MessagesHandled | Self::NoDeadParts) {
            Severity::Warning
        } else {
            Severity::Error
        }
    }

    pub fn is_reserved_id(id: &str) -> bool {
        id == Self::STATE_SPACE || Self::STANDARD.iter().any(|(_, standard, _)| *standard == id)
    }
}
