//! Divides a design's net among its agents.

use std::collections::HashSet;

use netwright_model::id::{TransitionId, with_ids};
use netwright_model::net::Arc;
use netwright_model::program::{PlaceKind, Program};

use super::Scene;
use super::net::{Lane, net_in_lanes};

/// One lane for each agent, and one for the node. Without `bookkeeping`, places that stand for
/// nothing drawn are left out, and so are transitions that then show nothing, or nothing new.
pub fn program(program: &Program, bookkeeping: bool) -> Scene {
    let titles = program.agents.iter().map(|agent| agent.name.as_str()).chain(["The node"]);
    let mut lanes: Vec<_> = titles.map(|title| Lane { title: title.to_owned(), ..Lane::default() }).collect();
    let shown = |arcs: &[Arc]| -> Vec<Arc> {
        let is_drawn = |arc: &&Arc| program.places[arc.place.index()].kind != PlaceKind::Bookkeeping;
        arcs.iter().filter(|arc| bookkeeping || is_drawn(arc)).copied().collect()
    };
    let mut seen = HashSet::new();
    for (id, transition) in with_ids::<TransitionId, _>(&program.net.transitions) {
        let lane = program.firing(id).agent.map_or(program.agents.len(), |agent| agent.index());
        let (inputs, outputs) = (shown(&transition.inputs), shown(&transition.outputs));
        let places: Vec<_> = inputs.iter().chain(&outputs).map(|arc| arc.place).collect();
        if bookkeeping || (!places.is_empty() && seen.insert((lane, &transition.name, inputs, outputs))) {
            lanes[lane].places.extend(places);
            lanes[lane].transitions.push(id);
        }
    }
    net_in_lanes(&program.net, &lanes)
}
