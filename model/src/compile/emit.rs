//! Numbers what is left of the graph, and packs it as a [`Program`].

use super::Compiler;
use super::graph::{Edge, add_arc};
use crate::id::{AgentId, PlaceId, with_ids};
use crate::net::{Arc, Net, Place, Transition};
use crate::program::{
    AgentMap, BeliefMap, Check, Fault, Firing, NoteId, NoteKind, PlaceKind, Program, Role, Start, StateMap,
    Timer, Variable,
};

/// New positions for the items of a list that are still in use.
struct Numbering(Vec<Option<usize>>);

impl Numbering {
    fn new(used: Vec<bool>) -> Self {
        let mut numbers = 0..;
        Self(used.into_iter().map(|used| if used { numbers.next() } else { None }).collect())
    }

    fn find(&self, place: PlaceId) -> Option<PlaceId> {
        self.0[place.index()].map(PlaceId::from)
    }

    /// For a place that is known to be in use.
    fn place(&self, place: PlaceId) -> PlaceId {
        self.find(place).unwrap_or(place)
    }

    fn keep<'a, T>(&self, items: &'a [T]) -> impl Iterator<Item = &'a T> {
        items.iter().zip(&self.0).filter(|(_, number)| number.is_some()).map(|(item, _)| item)
    }
}

impl Compiler<'_> {
    pub(super) fn emit(mut self, mut checks: Vec<Check>) -> Program {
        self.graph.edges.sort_by_key(|edge| (edge.agent(), edge.from));
        let (places, notes) = (self.used_places(), self.used_notes());
        for predicate in checks.iter_mut().flat_map(|check| check.formula.predicates_mut()) {
            predicate.renumber(&|place| places.find(place));
        }
        let firing = |edge: &Edge| Firing {
            agent: edge.agent(),
            from: places.place(edge.from),
            to: places.place(edge.to),
            start: if let Start::Work(cue) = edge.start {
                Start::Work(places.place(cue))
            } else {
                edge.start
            },
            work: edge.work.clone(),
            notes: edge.notes.iter().filter_map(|note| notes.0[note.index()].map(NoteId::from)).collect(),
        };
        let variable = |variable: &Variable| Variable {
            values: variable
                .values
                .iter()
                .filter_map(|(value, place)| Some((value.clone(), places.find(*place)?)))
                .collect(),
        };
        let fault = |fault: &Fault| Some(Fault { place: places.find(fault.place)?, ..fault.clone() });
        Program {
            name: self.design.name.clone(),
            net: self.net(&places),
            places: places.keep(&self.graph.places).map(|draft| draft.origin).collect(),
            firings: self.graph.edges.iter().map(firing).collect(),
            ready: places.place(self.places.ready),
            quiet: places.place(self.places.quiet),
            agents: with_ids(&self.design.agents).map(|(agent, _)| self.agent_map(agent, &places)).collect(),
            roles: self.roles(),
            lists: self.design.lists.clone(),
            links: self.design.links.len(),
            variables: self.graph.variables.iter().map(variable).collect(),
            open_beliefs: self.places.open_beliefs.clone(),
            timers: self
                .places
                .agents
                .iter()
                .flat_map(|own| &own.timers)
                .map(|it| Timer { millis: it.millis })
                .collect(),
            notes: notes.keep(&self.graph.notes).cloned().collect(),
            faults: self.faults.values().filter_map(|(_, it)| fault(it)).collect(),
            choices: self.choices,
            checks,
        }
    }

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
        Numbering::new(used)
    }

    fn used_notes(&self) -> Numbering {
        let mut used = vec![false; self.graph.notes.len()];
        self.graph.edges.iter().flat_map(|edge| &edge.notes).for_each(|note| used[note.index()] = true);
        Numbering::new(used)
    }

    fn owner_name(&self, agent: Option<AgentId>) -> &str {
        agent.map_or("node", |agent| &self.design.agents[agent.index()].name)
    }

    fn net(&self, numbers: &Numbering) -> Net {
        let places = numbers.keep(&self.graph.places).enumerate().map(|(at, draft)| {
            let name = match draft.origin.kind {
                PlaceKind::Chain => format!("{} step {at}", self.owner_name(draft.origin.element.agent())),
                _ => draft.name.clone(),
            };
            Place { id: format!("p{at}"), name, initial: draft.initial, at: None }
        });
        let arcs = |arcs: &[Arc], control: PlaceId| {
            let mut arcs: Vec<_> =
                arcs.iter().map(|arc| Arc { place: numbers.place(arc.place), ..*arc }).collect();
            add_arc(&mut arcs, numbers.place(control), 1);
            arcs
        };
        let transitions = self.graph.edges.iter().enumerate().map(|(at, edge)| Transition {
            id: format!("t{at}"),
            name: self.transition_name(edge),
            inputs: arcs(&edge.takes, edge.from),
            outputs: arcs(&edge.gives, edge.to),
            at: None,
        });
        Net { name: self.design.name.clone(), places: places.collect(), transitions: transitions.collect() }
    }

    /// The most telling of its notes.
    fn transition_name(&self, edge: &Edge) -> String {
        let notes = edge.notes.iter().map(|note| &self.graph.notes[note.index()]);
        let rank = |kind| {
            [NoteKind::Fault, NoteKind::Arrow, NoteKind::Discard]
                .iter()
                .position(|it| *it == kind)
                .unwrap_or(3)
        };
        let note = notes.min_by_key(|note| rank(note.kind));
        note.map_or_else(|| format!("{} carries on", self.owner_name(edge.agent())), |note| note.text.clone())
    }

    fn agent_map(&self, agent: AgentId, numbers: &Numbering) -> AgentMap {
        let (drawn, own) = (&self.design.agents[agent.index()], &self.places.agents[agent.index()]);
        let states = drawn.states.iter().zip(self.graph.values(own.state));
        let beliefs = drawn.beliefs.iter().zip(&own.beliefs);
        AgentMap {
            name: drawn.name.clone(),
            states: states
                .map(|(state, (_, place))| StateMap { name: state.name.clone(), place: numbers.place(place) })
                .collect(),
            beliefs: beliefs
                .map(|(belief, source)| BeliefMap { name: belief.name.clone(), source: *source })
                .collect(),
        }
    }

    fn roles(&self) -> Vec<Role> {
        let mut roles = Vec::new();
        for ((agent, drawn), own) in with_ids(&self.design.agents).zip(&self.places.agents) {
            roles.extend(drawn.devices.iter().zip(&own.devices).map(|(device, places)| Role {
                name: device.name.clone(),
                kind: device.kind,
                agent,
                safe: device.safe,
                commanded: places.actuator.as_ref().map(|actuator| actuator.commanded),
            }));
        }
        roles
    }
}
