//! Pictures of designs and nets, as plain shapes. The canvas paints a [`Scene`] and [`svg`] writes
//! the same one, so the window, the report and the export agree.

mod agents;
mod arrange;
mod carry;
mod columns;
mod geometry;
mod goals;
mod label;
mod lanes;
mod machine;
mod net;
mod network;
mod palette;
pub mod plot;
mod protocol;
mod route;
mod scene;
mod settle;
mod state;
mod svg;
mod system;
mod talk;
#[cfg(test)]
mod tests;

use netwright_model::net::Net;
use netwright_model::program::Program;

pub use agents::{agents, together};
pub use carry::carry;
pub use geometry::{crosses, rim};
pub use goals::goals;
pub use lanes::{Look, program};
pub use machine::machine;
pub use net::{is_placed, net, placed, shown_name};
pub use network::network;
pub use palette::{Ink, Mark};
pub use protocol::protocol;
pub use scene::{Figure, Font, Item, Scene, Shape, Subject, Text, point, position};
pub use svg::svg;
pub use system::{Captions, system};
pub use talk::words;

/// A whole net, at its own positions if it has them.
pub fn net_svg(net: &Net) -> String {
    svg(&self::net(net), &format!("The net {}", net.name))
}

/// A design's net by agent, without its bookkeeping.
pub fn program_svg(program: &Program) -> String {
    svg(&self::program(program, false), &format!("The net of {}, by agent", program.name))
}
