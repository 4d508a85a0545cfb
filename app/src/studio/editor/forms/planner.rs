//! The editor of a planner.

use egui::Ui;
use netwright_model::completion::Syntax;
use netwright_model::design::{Aim, Design, Fact, Move, PartKind, Planner, Reasoner};
use netwright_model::id::AgentId;

use super::table::{Cell, Table};
use super::{Form, free_name};

const FACTS: Table<Fact> = Table {
    title: "Facts",
    about: "What the moves can change. Each starts from its value now, when the agent deliberates.",
    noun: "fact",
    is_ordered: false,
    columns: &[
        ("Name", 1.0, Cell::Name(PartKind::Fact, |it| &it.name)),
        ("Values", 1.6, Cell::Code(|it| &mut it.values, Syntax::Type, "bool, 0..3, low | high")),
        ("Now", 3.0, Cell::Code(|it| &mut it.now, Syntax::Value, "e.g. lamp.reported == on")),
    ],
};

const MOVES: Table<Move> = Table {
    title: "Moves",
    about: "The planner finds the sequence with the least cost whose energy is within the budget.",
    noun: "move",
    is_ordered: false,
    columns: &[
        ("Name", 1.0, Cell::Name(PartKind::Move, |it| &it.name)),
        ("Needs", 1.4, Cell::Code(|it| &mut it.needs, Syntax::Situation, "nothing")),
        ("Does", 1.8, Cell::Code(|it| &mut it.does, Syntax::Changes, "fact = value; …")),
        ("Cost", 0.7, Cell::Code(|it| &mut it.cost, Syntax::Situation, "1")),
        ("Energy", 0.7, Cell::Code(|it| &mut it.energy, Syntax::Situation, "0")),
    ],
};

const AIMS: Table<Aim> = Table {
    title: "Aims",
    about: "The most wanted first. An aim is given up if it cannot be reached together with those kept before it.",
    noun: "aim",
    is_ordered: true,
    columns: &[
        ("Name", 1.0, Cell::Name(PartKind::Aim, |it| &it.name)),
        ("Wanted if", 1.2, Cell::Code(|it| &mut it.wanted, Syntax::Value, "always")),
        (
            "Reached if",
            3.0,
            Cell::Code(|it| &mut it.condition, Syntax::Situation, "a condition on the facts"),
        ),
    ],
};

pub fn example(design: &Design, _: AgentId) -> Reasoner {
    let [lit, switch_on, bright] = ["lit", "switch_on", "bright"].map(|wish| free_name(design, wish));
    Reasoner::Planner(Planner {
        moves: vec![Move { name: switch_on, does: format!("{lit} = true"), ..Move::default() }],
        aims: vec![Aim { name: bright, condition: lit.clone(), ..Aim::default() }],
        facts: vec![fact(lit)],
        budget: String::new(),
    })
}

fn fact(name: String) -> Fact {
    Fact { name, values: "bool".to_owned(), now: "false".to_owned() }
}

pub fn usage() -> Vec<(String, &'static str)> {
    let entries = [
        ("deliberate", "An action: makes a plan from the facts as they are now."),
        ("next", "The move to make, or none. The agent's transitions carry it out."),
        ("advance", "An action: goes on to the move after it."),
        ("aims", "Those that the plan reaches. There are also dropped, moves, cost and energy."),
    ];
    entries.map(|(ending, meaning)| (ending.to_owned(), meaning)).into()
}

pub fn show(ui: &mut Ui, form: &mut Form, planner: &mut Planner) {
    form.table(ui, FACTS, &mut planner.facts, fact);
    form.table(ui, MOVES, &mut planner.moves, |name| Move { name, ..Move::default() });
    form.line(
        ui,
        ["Budget", "unlimited", "The most energy that one plan may use."],
        &mut planner.budget,
        Syntax::Value,
    );
    form.table(ui, AIMS, &mut planner.aims, |name| Aim {
        name,
        condition: "true".to_owned(),
        ..Aim::default()
    });
}
