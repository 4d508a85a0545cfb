//! What the proof assumes.

use netwright_model::design::{Design, Element};
use netwright_model::program::{Note, NoteKind, Program, Topic};

use super::{heading, in_full, paragraph};
use crate::analysis::{Subject, UNTIMED};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

pub struct Assumption {
    pub topic: &'static str,
    pub statement: &'static str,
    /// Where it bears on this design.
    pub here: String,
}

pub fn section(report: &Report) -> Vec<Block> {
    let row = |it: Assumption| {
        vec![Cell::toned(Tone::Strong, it.topic), Cell::from(it.statement).with_detail(it.here)]
    };
    vec![
        heading("What the proof assumes"),
        paragraph(
            "The verdicts are about the net with the digest on the first page, under these assumptions.",
        ),
        Block::Table(Table::new(["Topic", "Assumption"], assumptions(report.subject).into_iter().map(row))),
    ]
}

pub fn assumptions(subject: &Subject) -> Vec<Assumption> {
    let all = match subject {
        Subject::Design { design, program } => of_design(design, program),
        Subject::Net(_) => [
            (
                "Firing rule",
                "A transition may fire when each of its input places holds at least its arc's weight. Places \
                 have no capacity, and transitions no priority.",
            ),
            (
                "Order",
                "One transition fires at a time, and every order is considered. No fairness is assumed.",
            ),
        ]
        .into_iter()
        .chain(subject.is_untimed().then_some(("Time", UNTIMED)))
        .map(|(topic, statement)| (topic, statement, String::new()))
        .collect(),
    };
    all.into_iter().map(|(topic, statement, here)| Assumption { topic, statement, here }).collect()
}

fn here(mut items: Vec<String>) -> String {
    items.sort();
    items.dedup();
    if items.is_empty() { String::new() } else { format!("Here: {}.", in_full(items)) }
}

/// A timer by what its firing means, and a choice by what is open and where that is written.
fn which(design: &Design, note: &Note) -> String {
    let open = match &note.topic {
        Some(Topic::Condition(condition)) => format!("“{condition}”"),
        Some(Topic::ValueOf(belief)) => format!("the value of {belief}"),
        Some(Topic::Message(_)) | None => return format!("“{}”", note.text),
    };
    match note.element {
        Element::Design => open,
        element => format!("{open} ({})", design.describe(element)),
    }
}

fn of_design(design: &Design, program: &Program) -> Vec<(&'static str, &'static str, String)> {
    // An agent's instances all have the same choices and timers.
    let is_first = |at: usize| program.agents[..at].iter().all(|it| it.agent != program.agents[at].agent);
    let is_of_first = |note: &&Note| note.instance.is_none_or(|it| is_first(it.index()));
    let noted = |kind| {
        let notes = program.notes.iter().filter(|note| note.kind == kind).filter(is_of_first);
        here(notes.map(|note| which(design, note)).collect())
    };
    let devices = design.agents.iter().flat_map(|agent| &agent.devices);
    let actuators =
        devices.filter_map(|it| Some(format!("{} (safe state: {})", it.name, it.safe_state()?.word())));
    let nodes = program.nodes().into_iter().map(|node| format!("{} ({})", node.name, node.agents.join(", ")));
    let network = program.placement.as_ref().map(|_| {
        (
            "Network",
            "Each node settles on its own. A message or a shared belief from another node is an outside \
             input, and may be in transit for any time. “leads to” assumes that it arrives in the end.",
            here(nodes.collect()),
        )
    });
    let mut all = vec![
        (
            "Inputs",
            "The node takes one outside input at a time, and only once its agents have settled. Inputs may \
             come in any order, and the agents' steps may interleave in any order. A property is \
             judged whenever the node has settled, unless it says “at every step”.",
            String::new(),
        ),
        (
            "Open choices",
            "A guard on open data, such as a card's id or a reading, may go either way. So a verdict that \
             something never happens holds for any data, but says nothing about whether the data is right.",
            noted(NoteKind::OpenChoice),
        ),
        (
            "Untimed timers",
            "A running timer may be the next input at any time. So such a verdict holds for any durations, \
             but promises no deadline.",
            noted(NoteKind::Timer),
        ),
        (
            "Commanded state",
            "Every command ends as done or failed. A commanded state is what was asked of a device, and a \
             reported state is what it last said. Neither proves what the hardware did.",
            here(actuators.collect()),
        ),
        (
            "Fairness",
            "“leads to” assumes that a command ends, that a timer fires unless it is cancelled or restarted, \
             and that work which is ready again and again gets done. People, devices and open choices owe nothing.",
            String::new(),
        ),
        (
            "A way exists",
            "“never-stuck”, “no-dead-parts”, “possible” and “always possible” show that a way exists, not \
             that real data or durations will take it.",
            String::new(),
        ),
    ];
    all.extend(network);
    all
}
