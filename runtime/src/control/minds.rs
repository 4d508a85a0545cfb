//! What a node's knowledge graphs and recognisers hold. It can be large, so it is no part of the status.

use std::collections::BTreeMap;

use netwright_model::{
    program::{Digest, OpenId, reasoner::Method},
    value::Value,
};
use serde::{Deserialize, Serialize};

use crate::engine::Millis;

#[derive(Debug, Serialize, Deserialize)]
pub struct Memories {
    /// Of the triples and the rules that run.
    pub knowledge: Digest,
    /// In the order of `held`. Absent if the client has those of that digest.
    pub methods: Option<Vec<Method>>,
    /// What [`crate::reasoning::Mind::memory`] gives for each.
    pub held: Vec<(OpenId, Value)>,
    /// The last reason of each that has given any.
    pub reasons: BTreeMap<OpenId, String>,
    /// The time on the minds' clock, and the time of day at that moment.
    pub now: Millis,
    pub unix_millis: u64,
}
