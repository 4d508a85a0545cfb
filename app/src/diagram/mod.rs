//! Pictures of designs and nets, as plain shapes. The canvas paints a [`Scene`] and [`svg`] writes
//! the same one, so the window, the report and the export agree.

mod arrange;
mod goals;
mod label;
mod lanes;
mod machine;
mod net;
mod palette;
mod roles;
mod route;
mod scene;
mod state;
mod svg;
mod system;
mod talk;
#[cfg(test)]
mod tests;

use netwright_model::design::{Agent, Design};
use netwright_model::id::AgentId;
use netwright_model::net::Net;
use netwright_model::program::Program;

pub use goals::goals;
pub use lanes::{Look, program};
pub use machine::machine;
pub use net::{is_placed, net, shown_name};
pub use palette::{Ink, Mark};
pub use roles::{Lane, agents, roles};
pub use route::rim;
pub use scene::{Figure, Font, Item, Scene, Shape, Subject, Text, point, position};
pub use svg::svg;
pub use system::{Captions, system};
pub use talk::words;

/// The agents of a design, with their links, resources and devices.
pub fn system_svg(design: &Design) -> String {
    svg(&system(design, &Captions::new()), &format!("The agents of {}", design.name))
}

/// One agent's goals, if it has any, above its states.
pub fn agent_svg(id: AgentId, agent: &Agent) -> String {
    let mut scene = machine(id, agent);
    if !agent.goals.is_empty() {
        let mut above = goals(id, agent);
        let below = Some(scene.bounds()).filter(egui::Rect::is_finite).unwrap_or(egui::Rect::ZERO);
        above.translate(below.center_top() - above.bounds().center_bottom() - egui::vec2(0.0, 40.0));
        scene.items.append(&mut above.items);
    }
    svg(&scene, &format!("The states of {}", agent.name))
}

/// A whole net, at its own positions if it has them.
pub fn net_svg(net: &Net) -> String {
    svg(&self::net(net), &format!("The net {}", net.name))
}

/// A design's net by agent, without its bookkeeping.
pub fn program_svg(program: &Program) -> String {
    svg(&self::program(program, false), &format!("The net of {}, by agent", program.name))
}
