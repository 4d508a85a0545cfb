//! Pictures of designs and nets, as plain shapes. The canvas paints a [`Scene`] and [`svg`] writes
//! the same one, so the window, the report and the export agree.

mod agents;
mod arrange;
mod carry;
mod columns;
mod folded;
mod geometry;
mod goals;
mod label;
mod lanes;
mod machine;
mod net;
mod network;
mod palette;
mod parts;
pub mod pen;
pub mod plot;
mod png;
mod protocol;
mod reflow;
mod route;
mod scene;
pub mod sequence;
mod settle;
mod sparsity;
mod state;
mod svg;
mod system;
mod talk;
#[cfg(test)]
mod tests;
mod triples;
pub mod typeface;

pub use agents::{agents, together};
pub use carry::carry;
pub use columns::in_rows;
pub use folded::folded;
pub use geometry::{crosses, rim};
pub use goals::goals;
pub use label::shortened;
pub use lanes::{Look, program};
pub use machine::machine;
pub use net::{is_placed, net, placed};
pub use network::network;
pub use palette::{Ink, Mark};
pub use parts::words;
pub use png::png;
pub use protocol::protocol;
pub use reflow::reflow;
pub use scene::{Figure, Font, Item, Scene, Shape, Subject, Text, point, position};
pub use sparsity::sparsity;
pub use svg::{svg, svg_within};
pub use system::{Captions, system};
pub use triples::triples;
