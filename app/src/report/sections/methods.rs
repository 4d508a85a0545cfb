//! How each verdict was reached, with sizes and times.

use netwright_verifier::{Engine, StateSpace};

use super::{amount, grouped, heading, paragraph};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

fn description(method: Engine) -> &'static str {
    match method {
        Engine::Auto => "lets the others take turns",
        Engine::Explicit => "visits the reachable markings one by one, and compares them whole",
        Engine::Symbolic => "builds the set of all reachable markings as a decision diagram",
        Engine::Structural => "argues from invariants and the state equation, with no search",
        Engine::Stubborn => "searches the markings, but skips orders of firing that cannot matter",
        Engine::Reduced => "first shrinks the net in ways that keep the answer",
        Engine::Random => "makes random runs, which can show only that something happens",
    }
}

pub fn section(report: &Report) -> Vec<Block> {
    let (net, analysis) = (report.subject.net(), report.analysis);
    let arcs: usize = net.transitions.iter().map(|it| it.inputs.len() + it.outputs.len()).sum();
    let size =
        [amount(net.places.len(), "place"), amount(net.transitions.len(), "transition"), amount(arcs, "arc")];
    let space = match &analysis.state_space {
        Some(Ok(StateSpace::Finite(it))) => format!(
            "{} and {}; at most {} in a place",
            amount(&it.states, "marking"),
            amount(&it.edges, "edge"),
            amount(it.max_tokens_place, "token")
        ),
        Some(Ok(StateSpace::Infinite)) => "infinite".to_owned(),
        Some(Err(reason)) => format!("not counted: {reason}"),
        None => "not counted".to_owned(),
    };
    let methods =
        analysis.methods.iter().map(|&it| ("Method", format!("{}: it {}", it.name(), description(it))));
    let facts = [
        ("Net", size.join(", ")),
        ("State space", space),
        ("Markings visited one by one", grouped(analysis.markings_visited)),
        ("Time for all the checks", format!("{:.3} s", analysis.elapsed.as_secs_f64())),
    ];
    let rows = analysis.worst_first().into_iter().map(|it| {
        vec![
            Cell::verdict(it.standing(), it.standing().word()),
            Cell::toned(Tone::Strong, &it.id),
            Cell::from(&it.grounds),
        ]
    });
    let mut blocks = vec![
        heading("How each verdict was reached"),
        paragraph(
            "The checks share one search, so they have its size, time and methods in common. No verdict is an estimate: \
             where a limit is reached, it is “unknown”.",
        ),
        Block::Facts(facts.into_iter().chain(methods).map(|(name, fact)| (name.to_owned(), fact)).collect()),
    ];
    if !analysis.findings.is_empty() {
        blocks.push(Block::Table(Table::new(["Verdict", "Check", "Grounds"], rows)));
    }
    blocks
}
