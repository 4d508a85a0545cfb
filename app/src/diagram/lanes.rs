//! Divides a design's net among its agents.

use std::collections::{BTreeMap, HashSet};

use egui::emath::{Align, Pos2, Rect, vec2};
use netwright_model::id::{InstanceId, PlaceId, TransitionId};
use netwright_model::net::Arc;
use netwright_model::program::{PlaceKind, Program};

use super::columns::columns;
use super::{Font, Ink, Item, Scene, Shape, Text};

/// An agent with more transitions than this gets a lane for each state, and a longer lane is cut.
const MOST_IN_ONE_LANE: usize = 6;
const WIDTH: f32 = 790.0;
const MARGIN: f32 = 20.0;

/// All that is seen of a transition without the bookkeeping. Those that look alike are drawn once.
#[derive(PartialEq, Eq, Hash)]
pub struct Look<'a> {
    owner: Option<InstanceId>,
    name: &'a str,
    arcs: [Vec<Arc>; 2],
}

impl<'a> Look<'a> {
    pub fn of(program: &'a Program, id: TransitionId) -> Self {
        let transition = program.net.transition(id);
        let is_shown = |arc: &&Arc| program.places[arc.place.index()].kind != PlaceKind::Bookkeeping;
        let arcs = [&transition.inputs, &transition.outputs]
            .map(|arcs| arcs.iter().filter(is_shown).copied().collect());
        Self { owner: program.firing(id).instance, name: &transition.name, arcs }
    }
}

/// Lanes for each agent, and then for the node. Without `bookkeeping`, places that stand for
/// nothing drawn are left out, and so are transitions that then show nothing, or nothing new.
pub fn program(program: &Program, bookkeeping: bool) -> Scene {
    let is_shown =
        |place: PlaceId| bookkeeping || program.places[place.index()].kind != PlaceKind::Bookkeeping;
    let owners: Vec<_> = program.agents.iter().map(|agent| agent.name.as_str()).chain(["The node"]).collect();
    let mut owned = vec![Vec::new(); owners.len()];
    let mut seen = HashSet::new();
    for id in (0..program.net.transitions.len()).map(TransitionId::from) {
        let owner = program.firing(id).instance.map_or(program.agents.len(), |agent| agent.index());
        let look = Look::of(program, id);
        if bookkeeping || (look.arcs.iter().any(|arcs| !arcs.is_empty()) && seen.insert(look)) {
            owned[owner].push(id);
        }
    }

    let (mut all, mut top) = (Scene::default(), 0.0);
    for (owner, transitions) in owners.into_iter().zip(owned) {
        let mut lanes: BTreeMap<Option<PlaceId>, Vec<TransitionId>> = BTreeMap::new();
        for &id in &transitions {
            lanes
                .entry(start_of(program, id).filter(|_| transitions.len() > MOST_IN_ONE_LANE))
                .or_default()
                .push(id);
        }
        for (start, lane) in lanes {
            let title = start
                .map_or(owner.to_owned(), |place| format!("{owner}: from {}", program.net.place(place).name));
            for (part, lane) in lane.chunks(MOST_IN_ONE_LANE).enumerate() {
                let title = if part == 0 { title.clone() } else { format!("{title}, continued") };
                top = stack(&mut all, columns(&program.net, lane, is_shown), title, top) + MARGIN;
            }
        }
    }
    all
}

/// Adds a lane in a frame, and returns where it ends.
fn stack(all: &mut Scene, mut lane: Scene, text: String, top: f32) -> f32 {
    let (bounds, heading) = (lane.bounds(), 2.4 * MARGIN);
    lane.translate(vec2(0.0, top + heading - bounds.top()));
    let rect =
        Rect::from_min_size(Pos2::new(-WIDTH / 2.0, top), vec2(WIDTH, heading + bounds.height() + MARGIN));
    let at = rect.min + vec2(MARGIN, MARGIN);
    all.items.push(Item::decoration(vec![
        Shape::Box { rect, radius: 10.0, fill: None, stroke: Some(Ink::Rule) },
        Shape::Text(Text::new(at, Align::Min, &text, Font::Title, Ink::Text)),
    ]));
    all.items.append(&mut lane.items);
    rect.bottom()
}

/// The state that a transition needs, or else the point of a chain that it goes on from.
fn start_of(program: &Program, id: TransitionId) -> Option<PlaceId> {
    let input = |kind| {
        let mut places = program.net.transition(id).inputs.iter().map(|arc| arc.place);
        places.find(|place| program.places[place.index()].kind == kind)
    };
    input(PlaceKind::State).or_else(|| input(PlaceKind::Chain))
}
