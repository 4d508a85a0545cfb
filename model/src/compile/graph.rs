//! The net while it is being built: small edges between control points, each doing one thing.

use std::collections::HashMap;

use crate::design::Element;
use crate::id::{InstanceId, PlaceId};
use crate::net::{Arc, Tokens};
use crate::program::placement::Owner;
use crate::program::{
    NodeId, Note, NoteId, NoteKind, Origin, PlaceKind, Start, Topic, Variable, VariableId, Work,
};
use crate::value::Value;

/// The most places or edges that a design may unfold to.
pub const LIMIT: usize = 500_000;

/// A place that the control token visits.
pub type Point = PlaceId;

pub struct Draft {
    pub name: String,
    pub origin: Origin,
    pub owner: Owner,
    pub initial: Tokens,
    /// The variable that this is one value of.
    pub variable: Option<VariableId>,
}

#[derive(Clone)]
pub struct Edge {
    pub from: Point,
    pub to: Point,
    pub element: Element,
    pub instance: Option<InstanceId>,
    pub owner: Owner,
    pub start: Start,
    /// Both sorted by place, without the control token.
    pub takes: Vec<Arc>,
    pub gives: Vec<Arc>,
    pub work: Vec<Work>,
    /// Whether `work` reads tracked values, and so needs the marking as it is at `from`.
    pub reads_marking: bool,
    pub notes: Vec<NoteId>,
}

/// A two-valued variable.
#[derive(Clone, Copy)]
pub struct Flag {
    pub variable: VariableId,
    pub down: PlaceId,
    pub up: PlaceId,
}

pub struct Graph {
    pub places: Vec<Draft>,
    pub variables: Vec<Variable>,
    pub edges: Vec<Edge>,
    pub notes: Vec<Note>,
    note_ids: HashMap<Note, NoteId>,
    /// What new places, edges and notes are attributed to.
    pub element: Element,
    pub instance: Option<InstanceId>,
    pub owner: Owner,
}

pub fn add_arc(arcs: &mut Vec<Arc>, place: PlaceId, weight: Tokens) {
    match arcs.binary_search_by_key(&place, |arc| arc.place) {
        _ if weight == 0 => {}
        Ok(at) => arcs[at].weight += weight,
        Err(at) => arcs.insert(at, Arc { place, weight }),
    }
}

impl Edge {
    pub fn take(&mut self, place: PlaceId) -> &mut Self {
        add_arc(&mut self.takes, place, 1);
        self
    }

    pub fn give(&mut self, place: PlaceId) -> &mut Self {
        add_arc(&mut self.gives, place, 1);
        self
    }

    pub fn shift(&mut self, from: PlaceId, to: PlaceId) -> &mut Self {
        self.take(from).give(to)
    }

    pub fn need(&mut self, place: PlaceId) -> &mut Self {
        self.shift(place, place)
    }

    pub fn shift_all(&mut self, from: PlaceId, to: PlaceId, tokens: Tokens) -> &mut Self {
        add_arc(&mut self.takes, from, tokens);
        add_arc(&mut self.gives, to, tokens);
        self
    }

    pub fn need_all(&mut self, place: PlaceId, tokens: Tokens) -> &mut Self {
        self.shift_all(place, place, tokens)
    }

    pub fn starts(&mut self, start: Start) -> &mut Self {
        self.start = start;
        self
    }

    pub fn does(&mut self, work: Work) -> &mut Self {
        self.reads_marking |= work.reads_marking();
        self.work.push(work);
        self
    }

    pub fn says(&mut self, note: NoteId) -> &mut Self {
        self.notes.push(note);
        self
    }
}

impl Graph {
    pub fn new() -> Self {
        Self {
            places: Vec::new(),
            variables: Vec::new(),
            edges: Vec::new(),
            notes: Vec::new(),
            note_ids: HashMap::new(),
            element: Element::Design,
            instance: None,
            owner: Owner::Node(NodeId(0)),
        }
    }

    pub fn is_full(&self) -> bool {
        self.edges.len().max(self.places.len()) > LIMIT
    }

    pub fn place(&mut self, name: String, kind: PlaceKind, initial: Tokens) -> PlaceId {
        self.places.push(Draft {
            name,
            origin: Origin { element: self.element, instance: self.instance, kind },
            owner: if kind == PlaceKind::Fault { Owner::Everyone } else { self.owner },
            initial,
            variable: None,
        });
        PlaceId::from(self.places.len() - 1)
    }

    /// Without an initial value, the variable holds a token only while it is in use.
    pub fn variable(
        &mut self,
        name: &str,
        kind: PlaceKind,
        values: Vec<Value>,
        initial: Option<&Value>,
    ) -> VariableId {
        let id = VariableId::from(self.variables.len());
        let mut place_for = |value: Value| {
            let separator = if kind == PlaceKind::State { "." } else { " = " };
            let place =
                self.place(format!("{name}{separator}{value}"), kind, Tokens::from(initial == Some(&value)));
            self.places[place.index()].variable = Some(id);
            (value, place)
        };
        let values = values.into_iter().map(&mut place_for).collect();
        self.variables.push(Variable { values });
        id
    }

    pub fn flag(&mut self, name: &str) -> Flag {
        let down = Value::Bool(false);
        let id =
            self.variable(name, PlaceKind::Bookkeeping, vec![down.clone(), Value::Bool(true)], Some(&down));
        Flag { variable: id, down: self.nth(id, 0), up: self.nth(id, 1) }
    }

    /// A variable with the given words for values, the first of them at the start, and its places.
    pub fn stages<const N: usize>(
        &mut self,
        name: &str,
        kind: PlaceKind,
        words: [&str; N],
    ) -> (VariableId, [PlaceId; N]) {
        let values = words.map(Value::symbol);
        let id = self.variable(name, kind, values.to_vec(), values.first());
        (id, std::array::from_fn(|at| self.nth(id, at)))
    }

    pub fn values(&self, variable: VariableId) -> Vec<(Value, PlaceId)> {
        self.variables[variable.index()].values.clone()
    }

    pub fn nth(&self, variable: VariableId, index: usize) -> PlaceId {
        self.variables[variable.index()].values[index].1
    }

    pub fn place_of(&self, variable: VariableId, value: &Value) -> Option<PlaceId> {
        self.variables[variable.index()]
            .values
            .iter()
            .find(|(other, _)| other == value)
            .map(|(_, place)| *place)
    }

    pub fn point(&mut self) -> Point {
        self.place(String::new(), PlaceKind::Chain, 0)
    }

    pub fn edge(&mut self, from: Point, to: Point) -> &mut Edge {
        let at = self.edges.len();
        self.edges.push(Edge {
            from,
            to,
            element: self.element,
            instance: self.instance,
            owner: self.owner,
            start: Start::Continue,
            takes: Vec::new(),
            gives: Vec::new(),
            work: Vec::new(),
            reads_marking: false,
            notes: Vec::new(),
        });
        &mut self.edges[at]
    }

    /// The only edge out of a new point.
    pub fn before(&mut self, next: Point) -> &mut Edge {
        let from = self.point();
        self.edge(from, next)
    }

    pub fn note(&mut self, kind: NoteKind, text: String) -> NoteId {
        self.note_on(None, kind, text)
    }

    pub fn note_on(&mut self, topic: Option<Topic>, kind: NoteKind, text: String) -> NoteId {
        let note = Note { kind, element: self.element, instance: self.instance, text, topic };
        *self.note_ids.entry(note).or_insert_with_key(|note| {
            self.notes.push(note.clone());
            NoteId::from(self.notes.len() - 1)
        })
    }

    pub fn say(&mut self, kind: NoteKind, text: String, next: Point) -> Point {
        let note = self.note(kind, text);
        self.before(next).says(note).from
    }

    pub fn work(&mut self, work: Work, next: Point) -> Point {
        self.before(next).does(work).from
    }

    pub fn shift(&mut self, from: PlaceId, to: PlaceId, next: Point) -> Point {
        self.before(next).shift(from, to).from
    }

    /// Goes on where `next` says for the place that holds the variable's token.
    pub fn switch(&mut self, variable: VariableId, next: impl Fn(PlaceId) -> Point) -> Point {
        let from = self.point();
        for (_, place) in self.values(variable) {
            self.edge(from, next(place)).need(place);
        }
        from
    }

    /// Moves the variable's token to where `new` says for the place that holds it.
    pub fn change(&mut self, variable: VariableId, next: Point, new: impl Fn(PlaceId) -> PlaceId) -> Point {
        let from = self.point();
        for (_, place) in self.values(variable) {
            self.edge(from, next).shift(place, new(place));
        }
        from
    }

    /// Takes the variable's token, wherever it is.
    pub fn clear(&mut self, variable: VariableId, next: Point) -> Point {
        let from = self.point();
        for (_, place) in self.values(variable) {
            self.edge(from, next).take(place);
        }
        from
    }

    /// Moves the variable's token to `place`.
    pub fn set(&mut self, variable: VariableId, place: PlaceId, next: Point) -> Point {
        self.change(variable, next, |_| place)
    }

    /// Moves a token from one variable to an empty one that has the same values.
    pub fn transfer(&mut self, source: VariableId, target: VariableId, next: Point) -> Point {
        let from = self.point();
        for ((_, old), (_, new)) in self.values(source).into_iter().zip(self.values(target)) {
            self.edge(from, next).shift(old, new);
        }
        from
    }
}
