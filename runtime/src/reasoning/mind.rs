//! Reasoners that hold more than fits in a belief's value: knowledge graphs and situation recognisers.

use std::sync::Arc;

use netwright_model::program::reasoner::{Call, Method};
use netwright_model::value::Value;
use serde::de::DeserializeOwned;

#[cfg(feature = "graph")]
use super::graph::{Graph, Ontology};
use super::situations::{Recogniser, Rulebook};
use crate::engine::Millis;

/// What all runs of a program share.
pub enum Knowledge {
    #[cfg(feature = "graph")]
    Graph(Arc<Ontology>),
    Rules(Arc<Rulebook>),
}

#[derive(Clone)]
pub enum Mind {
    #[cfg(feature = "graph")]
    Graph(Graph),
    Recogniser(Box<Recogniser>),
}

impl Knowledge {
    /// `None` if the method is damaged, or is not one of these in this build.
    pub fn new(method: &Method) -> Option<Self> {
        match method {
            #[cfg(feature = "graph")]
            Method::Graph(graph) => Some(Self::Graph(Arc::new(Ontology::new(graph)?))),
            Method::Recogniser(drawn) => Some(Self::Rules(Arc::new(Rulebook::new(drawn)?))),
            _ => None,
        }
    }

    /// `memory` is what [`Mind::memory`] gave, perhaps under other triples or rules.
    pub fn recall(&self, memory: &Value) -> Mind {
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
        }
    }
}

impl Mind {
    pub fn memory(&self) -> Value {
        let text = match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => serde_json::to_string(&graph.memory()),
            Self::Recogniser(recogniser) => serde_json::to_string(&recogniser.memory()),
        };
        text.map_or(Value::Missing, |text| Value::Text(text.into()))
    }

    /// Changes the belief, and gives the reason for each thing that it has concluded.
    pub fn call(&mut self, call: Call, belief: &mut Value, arguments: &[Value], now: Millis) -> Vec<String> {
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
        }
    }

    /// When it next needs a [`Call::Review`].
    pub fn deadline(&self) -> Option<Millis> {
        match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => graph.deadline(),
            Self::Recogniser(recogniser) => recogniser.deadline(),
        }
    }

    /// The answer to a graph's query, with a sentence that gives its grounds.
    #[cfg_attr(not(feature = "graph"), expect(unused_variables))]
    pub fn consult(&self, query: &str, arguments: &[Value], now: Millis) -> Option<(Value, String)> {
        match self {
            #[cfg(feature = "graph")]
            Self::Graph(graph) => graph.consult(query, arguments, now),
            Self::Recogniser(_) => None,
        }
    }
}
