//! Turns a design into a [`Program`].
//!
//! Each construct is lowered backwards: a function is given the point at which the step goes on,
//! and returns the point at which its own part begins. [`fuse`] then joins the small edges.

mod checks;
mod devices;
mod emit;
mod fuse;
mod graph;
mod links;
mod places;
mod resources;
mod review;
mod steps;
mod timers;
mod values;

use std::collections::BTreeMap;

use graph::{Edge, Graph, Point};
use places::Places;

use crate::design::{Design, Element};
use crate::id::{AgentId, PlaceId, with_ids};
use crate::problem::Problem;
use crate::program::{CheckKind, Choice, Fault, Input, NoteKind, PlaceKind, Program, Start};
use crate::resolve::{self, Resolved};

/// Gives every problem at once, or the program.
pub fn compile(design: &Design) -> Result<Program, Vec<Problem>> {
    let resolved = resolve::resolve(design)?;
    let mut graph = Graph::new();
    let places = Places::allocate(design, &resolved, &mut graph);
    let mut compiler = Compiler {
        design,
        resolved: &resolved,
        places: &places,
        graph,
        agent: AgentId(0),
        review: places.ready,
        choices: Vec::new(),
        faults: BTreeMap::new(),
    };
    compiler.lower();
    let checks = if compiler.graph.is_full() {
        Vec::new()
    } else {
        compiler.checks().map_err(|problem| vec![problem])?
    };
    if compiler.graph.is_full() {
        return Err(vec![compiler.too_large()]);
    }
    fuse::simplify(&mut compiler.graph);
    Ok(compiler.emit(checks))
}

struct Compiler<'a> {
    design: &'a Design,
    resolved: &'a Resolved,
    places: &'a Places,
    graph: Graph,
    /// The agent being lowered, and the point at which each of its steps ends.
    agent: AgentId,
    review: Point,
    choices: Vec<Choice>,
    /// By element and reason, with the check that each violates.
    faults: BTreeMap<(Element, String), (CheckKind, Fault)>,
}

impl<'a> Compiler<'a> {
    fn lower(&mut self) {
        let mut start = self.places.ready;
        for (agent, _) in with_ids(&self.design.agents).rev() {
            if self.graph.is_full() {
                return;
            }
            self.agent = agent;
            self.graph.element = Element::Agent(agent);
            start = self.start_agent(start);
            self.review = self.review_levels(self.places.ready);
            self.take_messages();
            self.take_device_inputs();
            self.take_timers();
            self.take_due_steps();
            self.take_resources();
        }
        self.graph.element = Element::Design;
        self.follow_site_changes();
        self.let_resources_rest();
        let note = self.graph.note(NoteKind::Cause, "The node starts".to_owned());
        self.graph.edge(self.places.start, start).says(note);
    }

    fn drawn(&self) -> &'a crate::design::Agent {
        &self.design.agents[self.agent.index()]
    }

    fn own(&self) -> &'a places::AgentPlaces {
        &self.places.agents[self.agent.index()]
    }

    fn arrows(&self) -> &'a [resolve::Arrow] {
        &self.resolved.agents[self.agent.index()].arrows
    }

    /// Attributes to `element` whatever `lower` adds.
    fn within<T>(&mut self, element: Element, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.graph.element, element);
        let result = lower(self);
        self.graph.element = outer;
        result
    }

    /// An edge that begins a step with an outside input, once the node has settled.
    fn input(&mut self, input: Input, kind: NoteKind, cause: String, next: Point) -> &mut Edge {
        let note = self.graph.note(kind, cause);
        let edge = self.graph.edge(self.places.ready, next);
        edge.starts(Start::Input(input)).need_all(self.places.quiet, self.places.quiet_tokens).says(note)
    }

    fn fault(&mut self, check: CheckKind, reason: String) -> Point {
        let element = self.graph.element;
        let (_, fault) = self.faults.entry((element, reason.clone())).or_insert_with(|| {
            let place = self.graph.place(format!("fault: {reason}"), PlaceKind::Fault, 0);
            (check, Fault { place, element, reason: reason.clone() })
        });
        let place: PlaceId = fault.place;
        self.graph.say(NoteKind::Fault, reason, place)
    }

    fn too_large(&self) -> Problem {
        let mut sizes: BTreeMap<Element, usize> = BTreeMap::new();
        let places = self.graph.places.iter().map(|place| place.origin.element);
        for element in self.graph.edges.iter().map(|edge| edge.element).chain(places) {
            *sizes.entry(element).or_default() += 1;
        }
        let largest =
            sizes.into_iter().max_by_key(|&(_, size)| size).map_or(Element::Design, |(element, _)| element);
        let message = format!(
            "the net would pass the limit of {} places or transitions, and this element adds the most; \
             use smaller ranges, or open beliefs",
            graph::LIMIT
        );
        Problem::new(largest, message)
    }
}
