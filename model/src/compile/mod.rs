//! Turns a design into a [`Program`].
//!
//! Each construct is lowered backwards: a function is given the point at which the step goes on,
//! and returns the point at which its own part begins. [`fuse`] then joins the small edges.

mod actions;
mod checks;
mod crossings;
mod devices;
mod emit;
mod fuse;
mod goals;
mod graph;
mod homes;
mod levels;
mod people;
mod places;
mod receive;
mod resources;
mod review;
mod send;
mod states;
mod timers;
mod values;

use std::collections::{BTreeMap, HashMap};

use graph::{Edge, Flag, Graph, Point};
use homes::Homes;
use places::{InstancePlaces, Places};

use crate::design::{self, Design, Element};
use crate::id::{AgentId, ArrowId, InstanceId, PlaceId, with_ids};
use crate::problem::Problem;
use crate::program::placement::Owner;
use crate::program::{
    CheckKind, Choice, Fault, Input, NodeId, NoteKind, PlaceKind, Program, Start, VariableId,
};
use crate::resolve::{self, Behaviour, Resolved, Shape};
use crate::site;
use crate::value::Value;

/// Gives every problem at once, or the program.
pub fn compile(design: &Design) -> Result<Program, Vec<Problem>> {
    compile_for(design, &[])
}

/// The same for a site's nodes, with messages in transit between them. Without any, one node runs it all.
pub fn compile_for(design: &Design, nodes: &[site::Node]) -> Result<Program, Vec<Problem>> {
    let resolved = resolve::resolve(design)?;
    let (homes, traffic) = (Homes::find(design, &resolved, nodes)?, places::traffic(&resolved));
    let obstacles = homes.obstacles(design, &resolved, &traffic);
    if !obstacles.is_empty() {
        return Err(obstacles);
    }
    let mut graph = Graph::new();
    let places = Places::allocate(design, &resolved, &traffic, homes, &mut graph);
    let mut compiler = Compiler {
        design,
        resolved: &resolved,
        places: &places,
        graph,
        instance: InstanceId(0),
        review: places.ready,
        lowered_arrows: HashMap::new(),
        asides: HashMap::new(),
        choices: Vec::new(),
        faults: BTreeMap::new(),
        owed: Vec::new(),
    };
    compiler.lower();
    if compiler.graph.is_full() {
        return Err(vec![compiler.too_large()]);
    }
    fuse::simplify(&mut compiler.graph);
    compiler.emit().map_err(|problem| vec![problem])
}

struct Compiler<'a> {
    design: &'a Design,
    resolved: &'a Resolved,
    places: &'a Places,
    graph: Graph,
    /// The instance being lowered, and the point at which each of its steps ends.
    instance: InstanceId,
    review: Point,
    /// By arrow and by where it goes on, so that every way to an arrow shares its chain.
    lowered_arrows: HashMap<(ArrowId, Point), Point>,
    /// For a variable that open data sets: where its new value waits. That is empty between assignments.
    asides: HashMap<VariableId, VariableId>,
    choices: Vec<Choice>,
    /// By element and reason, with the check that each violates.
    faults: BTreeMap<(Element, String), (CheckKind, Fault)>,
    /// The inputs that the network owes while all of some places are marked.
    owed: Vec<(Input, Vec<PlaceId>)>,
}

impl<'a> Compiler<'a> {
    fn lower(&mut self) {
        self.places.homes.nodes().rev().fold(self.places.ready, |next, node| self.lower_node(node, next));
    }

    /// Nothing that a node does as it starts depends on another, so the net starts them in a row.
    fn lower_node(&mut self, node: NodeId, mut start: Point) -> Point {
        for (instance, _) in with_ids(&self.resolved.instances).rev() {
            if self.graph.is_full() {
                return start;
            }
            if self.places.homes.of(instance) != node {
                continue;
            }
            self.turn_to(instance);
            start = self.review_levels(start);
            start = self.start_machines(start);
            start = self.refresh_levels(|_| true, start);
            self.review = self.review_levels(self.places.ready);
            self.take_messages();
            self.take_news();
            self.take_device_inputs();
            self.take_answers();
            self.take_operator_inputs();
            self.take_timers();
            self.take_goal_timers();
            self.take_reviews();
            self.take_due_steps();
            self.take_resources();
            self.take_turns_to_send();
        }
        let start = self.follow_the_site(node, start);
        self.pass_on_operator_inputs(node);
        self.let_resources_rest();
        let name =
            self.places.homes.names.get(node.index()).map(|name| format!(" {name}")).unwrap_or_default();
        let note = self.graph.note(NoteKind::Cause, format!("The node{name} starts"));
        let from = if node == NodeId(0) { self.places.start } else { self.graph.point() };
        self.graph.edge(from, start).says(note).from
    }

    fn turn_to(&mut self, instance: InstanceId) {
        self.instance = instance;
        (self.graph.element, self.graph.instance) = (Element::Agent(self.agent()), Some(instance));
        self.graph.owner = Owner::Node(self.places.homes.of(instance));
        self.lowered_arrows.clear();
    }

    fn agent(&self) -> AgentId {
        self.resolved.instance(self.instance).agent
    }

    fn name(&self) -> &'a Value {
        &self.resolved.instance(self.instance).name
    }

    fn drawn(&self) -> &'a design::Agent {
        &self.design.agents[self.agent().index()]
    }

    fn shape(&self) -> &'a Shape {
        &self.resolved.agent_of(self.instance).shape
    }

    fn behaviour(&self) -> &'a Behaviour {
        &self.resolved.instance(self.instance).behaviour
    }

    fn own(&self) -> &'a InstancePlaces {
        self.places.of(self.instance)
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

    /// An edge that begins a step with the work that `cue` shows, unless something else is due.
    fn work(&mut self, cue: PlaceId, cause: String, next: Point) -> &mut Edge {
        let (nothing_due, note) =
            (self.own().due.as_ref().map(|due| due.none), self.graph.note(NoteKind::Cause, cause));
        let edge = self.graph.edge(self.places.ready, next).starts(Start::Work(cue)).says(note);
        nothing_due.into_iter().fold(edge, Edge::need)
    }

    /// Raises a flag that shows work left to do, if it is not up yet.
    fn raise(&mut self, flag: Flag, next: Point) -> Point {
        let from = self.graph.before(next).need(flag.up).from;
        self.graph.edge(from, next).shift(flag.down, flag.up).take(self.places.quiet).from
    }

    /// A step that takes the work that a flag shows.
    fn take_flag(&mut self, flag: Flag, cause: String, next: Point) {
        let quiet = self.places.quiet;
        self.work(flag.up, cause, next).shift(flag.up, flag.down).give(quiet);
    }

    /// A step that ends a contest; the caller adds why nothing in it can proceed.
    fn rest(&mut self, contested: Flag) -> &mut Edge {
        let edge = self.graph.edge(self.places.ready, self.places.ready);
        edge.starts(Start::Rest(contested.up)).shift(contested.up, contested.down).give(self.places.quiet)
    }

    fn fault(&mut self, check: CheckKind, reason: String) -> Point {
        let element = self.graph.element;
        let (_, fault) = self.faults.entry((element, reason.clone())).or_insert_with(|| {
            let place = self.graph.place(format!("fault: {reason}"), PlaceKind::Fault, 0);
            (check, Fault { place, element, reason: reason.clone() })
        });
        let place = fault.place;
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
             use smaller ranges, fewer instances, or open beliefs",
            graph::LIMIT
        );
        Problem::new(largest, message)
    }
}
