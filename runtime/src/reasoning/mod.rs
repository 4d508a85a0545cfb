//! Works out the beliefs that reason. For most, a call takes the belief's value and gives the next, so
//! all that is learned is saved with the other beliefs. Each does a bounded amount of work, whatever the data.

pub mod cases;
#[cfg(feature = "graph")]
pub mod graph;
mod inference;
mod mind;
mod network;
mod planner;
mod record;
pub mod situations;
mod tender;

pub use mind::{Knowledge, Mind};
use std::fmt::Display;

use netwright_model::program::reasoner::{Call, Method, Planner, Tender, field};
use netwright_model::value::Value;
use netwright_model::words::joined;
pub use record::Record;

pub enum Reasoner {
    Network(network::Filter),
    Planner(Planner),
    Tender(Tender),
}

impl Reasoner {
    /// `None` if the method is damaged, or needs a [`Mind`].
    pub fn new(method: &Method) -> Option<Self> {
        Some(match method {
            Method::Network(network) => Self::Network(network::Filter::new(network)?),
            Method::Planner(planner) => Self::Planner(planner.situations().map(|_| planner.clone())?),
            Method::Tender(tender) => Self::Tender(tender.clone()),
            _ => return None,
        })
    }

    /// Changes the belief, and gives the reason if it has chosen anything new.
    pub fn call(&self, call: Call, belief: &mut Value, arguments: &[Value]) -> Option<String> {
        let mut record = Record::of(belief);
        let why = match self {
            Self::Network(filter) => filter.observe(&mut record, arguments, call == Call::Learn),
            Self::Planner(_) if call == Call::Advance => planner::advance(&mut record),
            Self::Planner(planner) => planner::deliberate(planner, &mut record, arguments),
            Self::Tender(tender) => tender::call(tender, call, &mut record, arguments),
        };
        // Each contract is a choice of its own, however like the last.
        let is_old = |why: &String| matches!(record.get(field::WHY), Value::Text(old) if **old == **why);
        let why = why.filter(|why| call == Call::Award || !is_old(why));
        why.iter().for_each(|why| record.set(field::WHY, Value::Text(why.as_str().into())));
        *belief = record.into();
        why
    }
}

/// As in "a, b and c".
pub(crate) fn listed(words: impl IntoIterator<Item = impl Display>, none: &str) -> String {
    /// A reason stays a line, however many bidders there are.
    const MOST: usize = 8;
    let mut words = words.into_iter().peekable();
    if words.peek().is_none() { none.to_owned() } else { joined(words, MOST, "and") }
}

/// To three decimals at most.
fn short(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
