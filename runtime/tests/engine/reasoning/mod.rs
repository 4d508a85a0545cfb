//! Reasoners against slow and obvious methods, and within a design.

mod assigner;
mod care_home;
#[cfg(feature = "graph")]
mod graph;
mod network;
mod planner;
mod policies;
mod shifts;
mod situations;
mod tender;
mod ward;

use netwright_model::design::CaseMemory;
use netwright_model::id::InputId;
use netwright_model::value::Value;
use netwright_runtime::engine::{Effect, Engine, Event};
use netwright_runtime::reasoning::Record;

/// The first agent's first belief.
fn belief(engine: &Engine) -> Record {
    Record::of(&engine.read(&engine.program().agents[0].beliefs[0].source))
}

/// The cases that a memory should retrieve, by their positions, from every case's similarity.
fn scan(similarities: impl Iterator<Item = f64>, memory: &CaseMemory) -> Vec<(f64, usize)> {
    let mut all: Vec<_> = similarities.zip(0..).collect();
    all.drain(..all.len().saturating_sub(memory.keeps as usize));
    all.retain(|(similarity, _)| *similarity >= 1.0 - memory.tolerance - 1e-12);
    all.sort_by(|one, other| other.partial_cmp(one).unwrap());
    all.truncate(memory.neighbours as usize);
    all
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
