//! A change to one of the site's tables, on its way to a node.

use netwright_model::site::Records;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amendment {
    /// The name of the design whose site this is.
    pub design: String,
    pub before: Records,
    pub after: Records,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amended {
    Taken,
    /// Or none at all.
    OtherDesign,
    Refused(String),
    /// Some nodes of a split site have taken it. This lists the others, with their reasons.
    Partly(String),
}
