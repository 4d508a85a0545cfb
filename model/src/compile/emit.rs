//! Numbers what is left of the graph, and packs it as a [`Program`].

use super::Compiler;
use super::checks::Checks;
use super::graph::{Edge, add_arc};
use crate::id::{InstanceId, PlaceId, with_ids};
use crate::net::{Arc, Net, Place, Transition};
use crate::problem::Problem;
use crate::program::placement::Placement;
use crate::program::{
    AgentMap, BeliefMap, Fault, Firing, NoteId, NoteKind, PlaceKind, Program, Role, Source, Start, StateMap,
    Variable,
};
use crate::words::UNTITLED;

/// New positions for the items of a list that are still in use.
pub struct Numbering {
    old: Vec<usize>,
    new: Vec<Option<usize>>,
}

impl Numbering {
    fn new<K: Ord>(used: &[bool], rank: impl Fn(usize) -> K) -> Self {
        let mut old: Vec<usize> = (0..used.len()).filter(|&at| used[at]).collect();
        old.sort_by_key(|&at| rank(at));
        let mut new = vec![None; used.len()];
        old.iter().enumerate().for_each(|(number, &at)| new[at] = Some(number));
        Self { old, new }
    }

    pub fn find(&self, place: PlaceId) -> Option<PlaceId> {
        self.new[place.index()].map(PlaceId::from)
    }

    /// For a place that is known to be in use.
    pub fn place(&self, place: PlaceId) -> PlaceId {
        self.find(place).unwrap_or(place)
    }

    fn keep<'a, T>(&self, items: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.old.iter().map(|&at| &items[at])
    }
}

impl Compiler<'_> {
    pub(super) fn emit(mut self) -> Result<Program, Problem> {
        self.graph.edges.sort_by_key(|edge| (edge.instance, edge.from));
        let (places, notes) = (self.used_places(), self.used_notes());
        let firing = |edge: &Edge| Firing {
            instance: edge.instance,
            from: places.place(edge.from),
            to: places.place(edge.to),
            start: match edge.start {
                Start::Work(cue) => Start::Work(places.place(cue)),
                Start::Rest(cue) => Start::Rest(places.place(cue)),
                other => other,
            },
            work: edge.work.clone(),
            notes: edge.notes.iter().filter_map(|note| notes.new[note.index()].map(NoteId::from)).collect(),
        };
        let variable = |variable: &Variable| Variable {
            values: variable
                .values
                .iter()
                .filter_map(|(value, place)| Some((value.clone(), places.find(*place)?)))
                .collect(),
        };
        let fault = |fault: &Fault| Some(Fault { place: places.find(fault.place)?, ..fault.clone() });
        Ok(Program {
            checks: Checks { compiler: &self, numbers: &places }.all()?,
            name: self.name_of_design(),
            net: self.net(&places),
            places: places.keep(&self.graph.places).map(|draft| draft.origin).collect(),
            firings: self.graph.edges.iter().map(firing).collect(),
            ready: places.place(self.places.ready),
            quiet: places.place(self.places.quiet),
            agents: with_ids(&self.resolved.instances)
                .map(|(instance, _)| self.agent_map(instance, &places))
                .collect(),
            roles: self.roles(),
            lists: self.design.lists.clone(),
            tables: self.resolved.tables.iter().map(|(table, _)| table.clone()).collect(),
            schedules: self.design.schedules.clone(),
            inputs: self.design.inputs.clone(),
            questions: self.places.questions.clone(),
            channels: self.places.channels.len(),
            variables: self.graph.variables.iter().map(variable).collect(),
            open_beliefs: self.places.open_beliefs.clone(),
            timers: self.places.timers.clone(),
            notes: notes.keep(&self.graph.notes).cloned().collect(),
            faults: self.faults.values().filter_map(|(_, it)| fault(it)).collect(),
            placement: (!self.places.homes.names.is_empty()).then(|| Placement {
                nodes: self.places.homes.names.clone(),
                homes: self.places.homes.of_instance.clone(),
                open_beliefs: self.places.open_homes.clone(),
                places: places.keep(&self.graph.places).map(|draft| draft.owner).collect(),
                transitions: self.graph.edges.iter().map(|edge| edge.owner).collect(),
                crossings: self.places.crossings.clone(),
                share: None,
            }),
            choices: self.choices,
        })
    }

    /// The node's own places come first, then those of agents with one instance, and then all first
    /// instances, all second ones and so on. Places that change together then lie close together.
    fn used_places(&self) -> Numbering {
        let is_drawn = |kind| matches!(kind, PlaceKind::State | PlaceKind::Belief | PlaceKind::Resource);
        let mut used: Vec<bool> =
            self.graph.places.iter().map(|it| it.initial > 0 || is_drawn(it.origin.kind)).collect();
        for edge in &self.graph.edges {
            for place in edge.takes.iter().chain(&edge.gives).map(|arc| arc.place).chain([edge.from, edge.to])
            {
                used[place.index()] = true;
            }
        }
        let rank = |instance: InstanceId| {
            let instances = &self.resolved.agent_of(instance).instances;
            (instances.len() > 1, instance.index() - instances.start, instance)
        };
        Numbering::new(&used, |at| self.graph.places[at].origin.instance.map(rank))
    }

    fn used_notes(&self) -> Numbering {
        let mut used = vec![false; self.graph.notes.len()];
        self.graph.edges.iter().flat_map(|edge| &edge.notes).for_each(|note| used[note.index()] = true);
        Numbering::new(&used, |_| ())
    }

    fn name_of_design(&self) -> String {
        if self.design.name.trim().is_empty() { UNTITLED } else { &self.design.name }.to_owned()
    }

    fn owner_name(&self, instance: Option<InstanceId>) -> String {
        instance.map_or("The node".to_owned(), |instance| self.resolved.instance(instance).name.to_string())
    }

    fn net(&self, numbers: &Numbering) -> Net {
        let places = numbers.keep(&self.graph.places).enumerate().map(|(at, draft)| {
            let name = match draft.origin.kind {
                PlaceKind::Chain => format!("{} step {at}", self.owner_name(draft.origin.instance)),
                _ => draft.name.clone(),
            };
            Place { id: format!("p{at}"), name, initial: draft.initial, at: None }
        });
        let arcs = |arcs: &[Arc], control: PlaceId| {
            let mut arcs: Vec<_> =
                arcs.iter().map(|arc| Arc { place: numbers.place(arc.place), ..*arc }).collect();
            arcs.sort_unstable();
            add_arc(&mut arcs, numbers.place(control), 1);
            arcs
        };
        let transitions = self.graph.edges.iter().enumerate().map(|(at, edge)| Transition {
            id: format!("t{at}"),
            name: self.transition_name(edge),
            inputs: arcs(&edge.takes, edge.from),
            outputs: arcs(&edge.gives, edge.to),
            ..Transition::default()
        });
        Net { name: self.name_of_design(), places: places.collect(), transitions: transitions.collect() }
    }

    /// The most telling of its notes.
    fn transition_name(&self, edge: &Edge) -> String {
        let notes = edge
            .notes
            .iter()
            .map(|note| &self.graph.notes[note.index()])
            .filter(|note| !note.text.is_empty());
        let rank = |kind| {
            [NoteKind::Fault, NoteKind::Arrow, NoteKind::Discard]
                .iter()
                .position(|it| *it == kind)
                .unwrap_or(3)
        };
        let note = notes.min_by_key(|note| rank(note.kind));
        note.map_or_else(
            || format!("{} carries on", self.owner_name(edge.instance)),
            |note| note.text.clone(),
        )
    }

    fn agent_map(&self, id: InstanceId, numbers: &Numbering) -> AgentMap {
        let (instance, own) = (self.resolved.instance(id), self.places.of(id));
        let drawn = &self.design.agents[instance.agent.index()];
        let named = |name: &String, source| BeliefMap { name: name.clone(), source };
        AgentMap {
            name: instance.name.to_string(),
            agent: instance.agent,
            states: own
                .states
                .iter()
                .map(|state| StateMap { name: state.value.to_string(), place: numbers.place(state.place) })
                .collect(),
            beliefs: drawn
                .beliefs
                .iter()
                .zip(&own.beliefs)
                .map(|(belief, source)| named(&belief.name, *source))
                .collect(),
            goals: drawn
                .goals
                .iter()
                .zip(&own.goals)
                .map(|(goal, places)| named(&goal.name, Source::Tracked(places.stage)))
                .collect(),
        }
    }

    fn roles(&self) -> Vec<Role> {
        let mut roles = Vec::new();
        for ((id, instance), own) in with_ids(&self.resolved.instances).zip(&self.places.instances) {
            roles.extend(self.design.agents[instance.agent.index()].devices.iter().zip(&own.devices).map(
                |(device, places)| Role {
                    name: format!("{}{}", device.name, instance.suffix),
                    kind: device.kind,
                    instance: id,
                    safe: device.safe_state(),
                    heeded: places.heeded.clone(),
                    commanded: places.actuator.as_ref().map(|actuator| actuator.commanded),
                },
            ));
        }
        roles
    }
}
