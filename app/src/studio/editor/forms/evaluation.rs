//! The editor of the simulated days.

use egui::{DragValue, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{Case, Design, Evaluation, Feed, PartKind, Task, WorldVariable};
use netwright_model::experiment::Experiment;

use super::table::{Cell, Table};
use super::{Form, free_name, number, title};
use crate::studio::field;

const WORLD: Table<WorldVariable> = Table {
    title: "World",
    about: "What goes on around the design. A variable may read the others, the agents and their devices, hour (0 to 24), spent (the last tick's cost), random (0 to 1) and noise (normal). They move in this order.",
    noun: "variable",
    is_ordered: true,
    columns: &[
        ("Name", 0.9, Cell::Name(PartKind::WorldVariable, |it| &it.name)),
        ("At midnight", 1.4, Cell::Code(|it| &mut it.start, Syntax::Situation, "e.g. 0")),
        ("After each tick", 3.4, Cell::Code(|it| &mut it.next, Syntax::Situation, "unchanged")),
    ],
};

const CASES: Table<Case> = Table {
    title: "Cases",
    about: "Kinds of day, which the days take in turn. Each may start some variables differently.",
    noun: "case",
    is_ordered: false,
    columns: &[
        ("Name", 1.0, Cell::Other(|ui, title, it| drop(field::line(ui, title, "", &mut it.name)))),
        ("Sets", 2.6, Cell::Code(|it| &mut it.sets, Syntax::Changes, "variable = value; …")),
    ],
};

const FEEDS: Table<Feed> = Table {
    title: "Feeds",
    about: "What the design is told at each tick: a sensor's number or state, a button's press, a reader's tag, device.offline or operator.input. index is the instance's number.",
    noun: "feed",
    is_ordered: false,
    columns: &[
        ("To", 1.0, Cell::Code(|it| &mut it.to, Syntax::Feed, "a device")),
        ("Value", 2.6, Cell::Code(|it| &mut it.value, Syntax::Situation, "e.g. 20 + noise")),
    ],
};

pub fn example(design: &Design) -> Evaluation {
    let name = free_name(design, "demand");
    let task = Task { begins: name.clone(), ends: "true".to_owned(), ..Task::default() };
    let demand = WorldVariable { name, start: "false".to_owned(), next: "random < 0.05".to_owned() };
    Evaluation { world: vec![demand], task, ..Evaluation::default() }
}

pub fn show(ui: &mut Ui, form: &mut Form, evaluation: &mut Evaluation) {
    let Evaluation { days, tick, world, cases, feeds, task, quality, load } = evaluation;
    title(
        ui,
        "Simulated days",
        "Every candidate runs through the same days. None of this is verified or deployed.",
    );
    number(ui, "Days", "At least two of each case.", DragValue::new(days).range(2..=Experiment::MOST_DAYS));
    form.line(
        ui,
        ["Tick", "e.g. 1min", "How often the world moves. It must divide an hour."],
        tick,
        Syntax::Value,
    );
    form.table(ui, WORLD, world, |name| WorldVariable { name, start: "0".to_owned(), next: String::new() });
    form.table(ui, CASES, cases, |name| Case { name, sets: String::new() });
    form.table(ui, FEEDS, feeds, |_| Feed::default());
    title(ui, "Tasks", "What the success rate and the response time are measured on.");
    let Task { begins, ends, succeeds, deadline, per_message } = task;
    for (words, text, syntax) in [
        (
            ["Begins if", "a condition", "One begins at each tick at which this holds."],
            begins,
            Syntax::Situation,
        ),
        (["Ends when", "a condition", ""], ends, Syntax::Situation),
        (["Succeeds if", "always", "Judged when it ends."], succeeds, Syntax::Situation),
        (["Deadline", "e.g. 5min", "One that has not ended by then has failed."], deadline, Syntax::Value),
        (["Message time", "none", "What each message adds to a task's time."], per_message, Syntax::Value),
    ] {
        form.line(ui, words, text, syntax);
    }
    title(ui, "Quality and cost", "Both are read at each tick.");
    let words = ["Quality", "not measured", "From 0 to 1. A tick at which it is missing does not count."];
    form.line(ui, words, quality, Syntax::Situation);
    form.line(ui, ["Load", "0", "The cost of an hour, beside the behaviours' own."], load, Syntax::Situation);
}
