//! Reasoners against slow and obvious methods, and within a design.

#[cfg(feature = "graph")]
mod graph;
mod network;
mod planner;
mod policies;
mod situations;
mod tender;

use netwright_model::id::InputId;
use netwright_model::value::Value;
use netwright_runtime::engine::{Effect, Engine, Event};
use netwright_runtime::reasoning::Record;

/// The first agent's first belief.
fn belief(engine: &Engine) -> Record {
    Record::of(&engine.read(&engine.program().agents[0].beliefs[0].source))
}

fn number(value: &Value) -> f64 {
    value.as_number().unwrap()
}

/// Sends an operator's input, and gives what is logged.
fn send(engine: &mut Engine, input: &str) -> Vec<String> {
    let input = engine.program().inputs.iter().position(|name| name == input).unwrap();
    engine.handle(Event::Operator(InputId::from(input)), engine.now());
    let text = |effect| if let Effect::Log { text, .. } = effect { Some(text) } else { None };
    engine.take_effects().into_iter().filter_map(text).collect()
}
