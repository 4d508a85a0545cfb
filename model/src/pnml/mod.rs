//! PNML, the exchange format for Petri nets (ISO/IEC 15909-2), for place/transition nets.

mod extensions;
mod read;
mod write;

pub use read::{LIMIT_MB, open, parse};
pub use write::to_text;

use crate::net::Net;
use crate::program::Digest;

/// What is read from a timed or stochastic net is another net, so its name ends in this. The name
/// stays with it through edits, saves and exports, none of which keep the time.
const UNTIMED: &str = "(untimed)";

/// Whether the net came from a file with time or rates, which were left out.
pub fn is_untimed(net: &Net) -> bool {
    net.name.ends_with(UNTIMED)
}

/// Of the ids, tokens and arcs. Names and positions are no part of it.
pub fn digest(net: &Net) -> Digest {
    let places: Vec<_> = net.places.iter().map(|it| (&it.id, it.initial)).collect();
    let transitions: Vec<_> = net.transitions.iter().map(|it| (&it.id, &it.inputs, &it.outputs)).collect();
    Digest::of(&(places, transitions))
}
