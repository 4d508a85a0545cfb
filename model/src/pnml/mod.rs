//! PNML, the exchange format for Petri nets (ISO/IEC 15909-2), for place/transition nets.

mod read;
mod write;

pub use read::{LIMIT_MB, open, parse};
pub use write::to_text;
