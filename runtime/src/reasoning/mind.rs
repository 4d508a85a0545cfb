//! Reasoners that hold more than fits in a belief's value: knowledge graphs, situation recognisers, and
//! those that work on the site's tables.

use std::sync::Arc;

use netwright_model::program::cases;
use netwright_model::program::reasoner::{Call, Method};
use netwright_model::value::Value;
use serde::de::DeserializeOwned;

use super::cases::{assigner::Assigner, locator::Locator, shift::Planner};
#[cfg(feature = "graph")]
use super::graph::{Graph, Ontology};
use super::situations::{Recogniser, Rulebook};
use crate::engine::Millis;

/// What all runs of a program share.
pub enum Knowledge {
    #[cfg(feature = "graph")]
    Graph(Arc<Ontology>),
    Rules(Arc<Rulebook>),
    Assigner(Arc<cases::Assigner>),
    Shift(Arc<cases::Shift>),
    Locator(Arc<cases::Locator>),
}

#[derive(Clone)]
pub enum Mind {
    #[cfg(feature = "graph")]
    Graph(Graph),
    Recogniser(Box<Recogniser>),
    Assigner(Box<Assigner>),
    Shift(Box<Planner>),
    Locator(Locator),
}

impl Knowledge {
    /// `None` if the method is damaged, or is not one of these in this build.
    pub fn new(method: &Method) -> Option<Self> {
        match method {
            #[cfg(feature = "graph")]
            Method::Graph(graph) => Some(Self::Graph(Arc::new(Ontology::new(graph)?))),
            Method::Recogniser(drawn) => Some(Self::Rules(Arc::new(Rulebook::new(drawn)?))),
            Method::Assigner(drawn) => Some(Self::Assigner(Arc::new(drawn.clone()))),
            Method::Shift(drawn) => Some(Self::Shift(Arc::new(drawn.clone()))),
            Method::Locator(drawn) => Some(Self::Locator(Arc::new(drawn.clone()))),
            _ => None,
        }
    }

    /// `memory` is what [`Mind::memory`] gave, perhaps under other triples or rules, and `cases` what
    /// [`Mind::cases`] gave.
    pub fn recall(&self, memory: &Value, cases: &Value) -> Mind {
        fn read<T: DeserializeOwned + Default>(memory: &Value) -> T {
            if let Value::Text(text) = memory {
                serde_json::from_str(text).unwrap_or_default()
            } else {
                T::default()
            }
        }
        match self {
            #[cfg(feature = "graph")]
            Self::Graph(ontology) => Mind::Graph(Graph::new(ontology, &read::<Vec<_>>(memory))),
            Self::Rules(book) => Mind::Recogniser(Box::new(Recogniser::new(book, &read(memory)))),
            Self::Assigner(drawn) => Mind::Assigner(Box::new(Assigner::new(drawn, read(memory), cases))),
            Self::Shift(drawn) => Mind::Shift(Box::new(Planner::new(drawn, read(memory), cases))),
            Self::Locator(drawn) => Mind::Locator(Locator::new(drawn, read(memory))),
        }
    }
}

impl Mind {
    pub fn memory(&self) -> Value {
        let text = match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => serde_json::to_string(&graph.memory()),
            Self::Recogniser(recogniser) => serde_json::to_string(&recogniser.memory()),
            Self::Assigner(assigner) => serde_json::to_string(&assigner.rota),
            Self::Shift(planner) => serde_json::to_string(&planner.shift),
            Self::Locator(locator) => serde_json::to_string(&*locator.map),
        };
        text.map_or(Value::Missing, |text| Value::Text(text.into()))
    }

    /// They are kept apart from its memory, since they can be many. This costs nothing.
    pub fn cases(&self) -> Option<Value> {
        match self {
            Self::Assigner(assigner) => Some(assigner.book.saved()),
            Self::Shift(planner) => Some(planner.book.saved()),
            _ => None,
        }
    }

    /// Changes the belief, and gives the reason for each thing that it has concluded.
    pub fn call(
        &mut self,
        call: Call,
        belief: &mut Value,
        arguments: &[Value],
        now: Millis,
        tables: &[Value],
    ) -> Vec<String> {
        match (self, call) {
            #[cfg(feature = "graph")]
            (Self::Graph(graph), Call::Tell(kind)) => (graph.observe(kind, arguments, now), Vec::new()).1,
            #[cfg(feature = "graph")]
            (Self::Graph(graph), _) => (graph.age(now), Vec::new()).1,
            (Self::Recogniser(recogniser), call) => {
                if let Call::Tell(kind) = call {
                    recogniser.tell(kind, arguments, now);
                }
                recogniser.conclude(belief, now, call == Call::Review)
            }
            (Self::Assigner(assigner), call) => assigner.call(call, belief, arguments, tables),
            (Self::Shift(planner), call) => planner.call(call, belief, arguments, now, tables),
            (Self::Locator(locator), call) => locator.call(call, belief, arguments, now, tables),
        }
    }

    /// Its agent is back in its initial state, and will not end what the last run began.
    pub fn start_afresh(&mut self) {
        if let Self::Shift(planner) = self {
            planner.shift.cut_short();
        }
    }

    /// When it next needs a [`Call::Review`].
    pub fn deadline(&self) -> Option<Millis> {
        match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => graph.deadline(),
            Self::Recogniser(recogniser) => recogniser.deadline(),
            Self::Shift(planner) => planner.shift.deadline(),
            Self::Assigner(_) | Self::Locator(_) => None,
        }
    }

    /// The answer to a graph's query, with a sentence that gives its grounds.
    #[cfg_attr(not(feature = "graph"), expect(unused_variables))]
    pub fn consult(&self, query: &str, arguments: &[Value], now: Millis) -> Option<(Value, String)> {
        match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => graph.consult(query, arguments, now),
            _ => None,
        }
    }
}
