//! One agent's part of a design's net, small enough to read: the chains of each drawn transition are
//! folded into one transition, and only the places of states, messages and resources are kept.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use netwright_model::design::{Design, Element};
use netwright_model::id::{AgentId, ArrowId, PlaceId, TransitionId, with_ids};
use netwright_model::net::{Arc, Net, Place, Transition};
use netwright_model::program::{Firing, NoteKind, PlaceKind, Program};
use netwright_verifier::matrix::Matrix;

use super::parts::before_actions;

/// Of the agent's first instance. The places that it shares with others' instances are merged.
pub fn folded(design: &Design, program: &Program, agent: AgentId) -> Net {
    let mut net = Net::default();
    let (Some(drawn), Some((instance, map))) =
        (design.agent(agent), with_ids(&program.agents).find(|(_, map)| map.agent == agent))
    else {
        return net;
    };
    let (mut seeds, mut links) = (BTreeMap::<ArrowId, Vec<TransitionId>>::new(), Vec::new());
    for (id, firing) in with_ids(&program.firings) {
        if firing.instance != Some(instance) || kind(program, firing.to) == PlaceKind::Fault {
            continue;
        }
        let arrows = firing.notes.iter().filter_map(|note| match &program.notes[note.index()] {
            note if note.kind != NoteKind::Arrow => None,
            note => {
                if let Element::Arrow(_, arrow) = note.element {
                    Some(arrow)
                } else {
                    None
                }
            }
        });
        if arrows.map(|arrow| seeds.entry(arrow).or_default().push(id)).count() == 0 {
            links.push(id);
        }
    }
    let chains = [
        Chains::new(program, &links, |it| (it.from, it.to)),
        Chains::new(program, &links, |it| (it.to, it.from)),
    ];
    let mut numbers = HashMap::new();
    let mut number = |places: &mut Vec<Place>, id: PlaceId| {
        let Place { name, initial, .. } = program.net.place(id);
        let name = without_indices(name.strip_prefix(&format!("{}.", map.name)).unwrap_or(name));
        let name = match name.split_once(" = ").filter(|_| kind(program, id) == PlaceKind::Message) {
            Some((link, message)) => format!("{message} ({link})"),
            None => name,
        };
        *numbers.entry(name.clone()).or_insert_with(|| {
            places.push(Place { id: name.clone(), name, initial: *initial, at: None });
            PlaceId::from(places.len() - 1)
        })
    };
    let mut seeds = Vec::from_iter(seeds);
    seeds.sort_by_key(|(arrow, _)| {
        map.states.iter().position(|it| it.name == drawn.transitions[arrow.index()].from)
    });
    for (arrow, seeds) in seeds {
        let arrow = &drawn.transitions[arrow.index()];
        let mut sides = [BTreeSet::new(), BTreeSet::new()];
        for id in chains.iter().flat_map(|it| it.from(&seeds)) {
            for (place, change) in Matrix::Incidence.sparse_row(program.net.transition(id)) {
                if matches!(kind(program, place), PlaceKind::State | PlaceKind::Message | PlaceKind::Resource)
                {
                    sides[usize::from(change > 0)].insert(place);
                }
            }
        }
        // W forgets a state that is left and entered again.
        let source = map.states.iter().find(|state| state.name == arrow.from).map(|state| state.place);
        if let Some(source) = source.filter(|it| !sides[0].contains(it)) {
            sides.iter_mut().for_each(|side| _ = side.insert(source));
        }
        let [inputs, outputs] = sides.map(|side| {
            let side: BTreeSet<_> = side.into_iter().map(|id| number(&mut net.places, id)).collect();
            side.into_iter().map(|place| Arc { place, weight: 1 }).collect()
        });
        let name = before_actions(&arrow.label).to_owned();
        net.transitions.push(Transition { name, inputs, outputs, ..Transition::default() });
    }
    net
}

fn kind(program: &Program, place: PlaceId) -> PlaceKind {
    program.places[place.index()].kind
}

/// `Door[2] → Hub` becomes `Door → Hub`.
fn without_indices(name: &str) -> String {
    name.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

/// The chains, followed forwards or backwards as far as the next drawn transition.
struct Chains<'a> {
    program: &'a Program,
    ends: fn(&Firing) -> (PlaceId, PlaceId),
    leaving: HashMap<PlaceId, Vec<TransitionId>>,
}

impl<'a> Chains<'a> {
    fn new(program: &'a Program, links: &[TransitionId], ends: fn(&Firing) -> (PlaceId, PlaceId)) -> Self {
        let mut leaving = HashMap::<_, Vec<_>>::new();
        links.iter().for_each(|&id| leaving.entry(ends(program.firing(id)).0).or_default().push(id));
        leaving.retain(|&place, _| kind(program, place) == PlaceKind::Chain);
        Self { program, ends, leaving }
    }

    fn from(&self, seeds: &[TransitionId]) -> BTreeSet<TransitionId> {
        let (mut found, mut pending) = (BTreeSet::new(), seeds.to_vec());
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending
                    .extend(self.leaving.get(&(self.ends)(self.program.firing(id)).1).into_iter().flatten());
            }
        }
        found
    }
}
