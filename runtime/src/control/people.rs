//! What a client hears of the page and its persons.

use std::fmt;

use netwright_model::site::Person;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageStatus {
    /// What the links begin with.
    pub address: String,
    /// Why a running node cannot serve it.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonStatus {
    pub person: Person,
    pub has_link: bool,
}

/// Each with a person's name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LinkRequest {
    /// Makes the link, if they have none.
    Show(String),
    Revoke(String),
}

/// Whoever has it is that person to the node.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link(pub String);

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Link(…)")
    }
}
