//! The editors of an assigner, a shift planner and a locator.

use egui::{DragValue, Ui};
use netwright_model::design::{Assigner, CaseMemory, Design, Feature, Locator, Reasoner, Shift};
use netwright_model::id::AgentId;
use netwright_model::program::cases::column;

use super::table::{add_button, remove_button};
use super::{Form, number, setting, title};
use crate::studio::tabular::{cells, heading};
use crate::studio::widgets::{self, hint};

const TASKS: &str =
    "With the columns min_time and max_time, in minutes. It may have priority, type, description and user";

/// The names of the tables that have this column.
fn tables_with<'a>(design: &'a Design, column: &'a str) -> impl Iterator<Item = String> + 'a {
    let tables = design.tables.iter().filter(move |table| table.columns.iter().any(|it| it.name == column));
    tables.map(|table| table.name.clone())
}

fn table_with(design: &Design, column: &str) -> String {
    tables_with(design, column).next().unwrap_or_default()
}

fn columns_of<'a>(design: &'a Design, table: &'a str) -> impl Iterator<Item = String> + 'a {
    design
        .tables
        .iter()
        .filter(move |it| it.name == table)
        .flat_map(|it| &it.columns)
        .map(|it| it.name.clone())
}

pub fn example_assigner(design: &Design, _: AgentId) -> Reasoner {
    let (tasks, workers) = (table_with(design, column::MAX_TIME), table_with(design, column::MINUTES));
    let features = columns_of(design, &tasks).nth(1).map(|column| Feature { column, ..Feature::default() });
    Reasoner::Assigner(Assigner {
        tasks,
        workers,
        features: features.into_iter().collect(),
        ..Assigner::default()
    })
}

pub fn example_shift(design: &Design, _: AgentId) -> Reasoner {
    let (tasks, resources) = (table_with(design, column::MAX_TIME), table_with(design, column::UNITS));
    Reasoner::Shift(Shift { tasks, resources, ..Shift::default() })
}

pub fn example_locator(design: &Design, _: AgentId) -> Reasoner {
    let people: Vec<_> = tables_with(design, column::BAND).collect();
    let places = tables_with(design, column::POSITION).find(|it| !people.contains(it)).unwrap_or_default();
    Reasoner::Locator(Locator { places, people })
}

pub fn usage(reasoner: &Reasoner) -> Vec<(String, &'static str)> {
    let entries: &[_] = match reasoner {
        Reasoner::Assigner(_) => &[
            ("begin", "An action: every task waits for a worker again."),
            ("assign", "An action: gives the next task away. Repeat it while due is true."),
            ("of[worker]", "That worker's tasks. left has those that nobody has room for."),
            ("insist", "An action: tasks that are left get the room of lesser ones. urgent names them."),
            ("revise(task, worker)", "An action: a person's choice, which is learned."),
            ("hand_back(worker, tasks)", "An action: these go to somebody else."),
            ("retain(task, worker, true)", "An action: a task is finished, well or not."),
        ],
        Reasoner::Shift(_) => &[
            (
                "plan(tasks, minutes, others)",
                "An action: plans the rest of the shift around the others' bookings.",
            ),
            (
                "next",
                "The task to do now. tasks has them all, agenda their words, and left those that do not fit.",
            ),
            ("bookings", "When it needs which resource."),
            ("overdue", "Whether the next task should have been over by now."),
            ("insist(tasks)", "An action: in the next plan, lesser tasks give way to these."),
            ("resume", "An action: goes on with a shift that the end of a run cut short."),
            ("finish(true)", "An action: the next task is over, well or not."),
            ("revise(first, then)", "An action: a person wants this order."),
            ("incident(minutes)", "An action: the worker is called away."),
            ("close", "An action: ends the shift, and learns from it."),
        ],
        _ => &[
            ("seen(card, place)", "An action: notes where its wearer is."),
            ("at[card]", "The place where it was last seen."),
            ("find(table, place)", "An action: sets nearest to the key of the nearest of those people."),
        ],
    };
    entries.iter().map(|&(ending, meaning)| (ending.to_owned(), meaning)).collect()
}

fn table(ui: &mut Ui, form: &Form, [name, about]: [&str; 2], chosen: &mut String, is_optional: bool) {
    setting(ui, name, |ui| {
        let tables = form.code.design.tables.iter().map(|it| (it.name.clone(), it.name.clone()));
        let none = is_optional.then(|| (String::new(), "None".to_owned()));
        widgets::pick(
            ui,
            &format!("Table of {}", name.to_lowercase()),
            chosen,
            none.into_iter().chain(tables),
        );
        hint(ui, about);
    });
}

fn share(value: &mut f64) -> DragValue<'_> {
    let field = DragValue::new(value).range(0.0..=1.0).speed(0.002);
    field
        .custom_formatter(|it, _| format!("{:.0}%", it * 100.0))
        .custom_parser(|text| Some(text.trim().trim_end_matches('%').trim().parse::<f64>().ok()? / 100.0))
}

fn memory(ui: &mut Ui, CaseMemory { tolerance, neighbours, keeps }: &mut CaseMemory) {
    title(ui, "Memory", "The cases outlast restarts, deployments, and changes of these numbers.");
    number(ui, "Tolerance", "How unlike a case may be, and still be retrieved.", share(tolerance));
    let neighbours = DragValue::new(neighbours).range(1..=CaseMemory::MOST_NEIGHBOURS).speed(0.1);
    number(ui, "Neighbours", "The most cases that are retrieved.", neighbours);
    let keeps = DragValue::new(keeps).range(0..=CaseMemory::MOST_CASES).speed(10.0);
    number(ui, "Keeps", "Past so many cases the oldest are forgotten. With 0 it learns nothing.", keeps);
}

pub fn assigner(ui: &mut Ui, form: &Form, assigner: &mut Assigner) {
    title(ui, "Tables", "Each task goes to the worker with whom like tasks went best, and who has room.");
    table(
        ui,
        form,
        ["Tasks", &format!("{TASKS}, and a worker whom a person has chosen.")],
        &mut assigner.tasks,
        false,
    );
    table(
        ui,
        form,
        ["Workers", "With the minutes of each one's shift. It may have a name, and on_duty."],
        &mut assigner.workers,
        false,
    );
    title(
        ui,
        "Features",
        "Two tasks are compared by these columns. Numbers that differ by the span have nothing in common; with a span of 0 they are equal or not.",
    );
    let (columns, shares): (Vec<_>, _) =
        (columns_of(form.code.design, &assigner.tasks).collect(), [2.0, 1.0, 1.0]);
    cells(ui, &shares, 22.0, |ui, at| {
        ["Column", "Weight", "Span"].get(at).into_iter().for_each(|it| heading(ui, it))
    });
    let mut numbers = 1..;
    assigner.features.retain_mut(|feature| {
        let (own, mut stays) = (format!("feature {}", numbers.next().unwrap_or_default()), true);
        let field = |ui: &mut Ui, name, value: &mut f64| {
            let field = DragValue::new(value).range(0.0..=1e6).speed(0.02).clamp_existing_to_range(false);
            widgets::name(&ui.add(field), &format!("{name}, {own}"));
        };
        cells(ui, &shares, 22.0, |ui, at| match at {
            0 => widgets::pick(
                ui,
                &format!("Column, {own}"),
                &mut feature.column,
                columns.iter().map(|it| (it.clone(), it.clone())),
            ),
            1 => field(ui, "Weight", &mut feature.weight),
            2 => field(ui, "Span", &mut feature.span),
            _ => stays = !remove_button(ui, &own),
        });
        stays
    });
    if add_button(ui, "feature") {
        let unused =
            columns.into_iter().skip(1).find(|name| assigner.features.iter().all(|it| it.column != *name));
        assigner.features.push(Feature { column: unused.unwrap_or_default(), ..Feature::default() });
    }
    memory(ui, &mut assigner.memory);
}

pub fn shift(ui: &mut Ui, form: &Form, shift: &mut Shift) {
    title(
        ui,
        "Tables",
        "It orders one worker's tasks within their times and resources, starting from the plans of like shifts.",
    );
    let tasks = format!("{TASKS}, resources, and earliest and latest in minutes of the shift.");
    table(ui, form, ["Tasks", &tasks], &mut shift.tasks, false);
    table(
        ui,
        form,
        ["Users", "Whom the tasks are for. It may have a name and a position."],
        &mut shift.users,
        true,
    );
    table(ui, form, ["Resources", "With the units that there are of each."], &mut shift.resources, true);
    title(ui, "Planning", "No setting here lets a plan break a limit.");
    number(
        ui,
        "Pace",
        "How far a worker walks in a minute.",
        DragValue::new(&mut shift.pace).range(0.001..=1e6),
    );
    let effort = DragValue::new(&mut shift.effort).range(0..=Shift::MOST_EFFORT).speed(10.0);
    number(ui, "Effort", "How many orders are tried for one plan.", effort);
    number(
        ui,
        "Retention",
        "A shift is retained if so much of its plan was carried out.",
        share(&mut shift.retention),
    );
    memory(ui, &mut shift.memory);
}

pub fn locator(ui: &mut Ui, form: &Form, locator: &mut Locator) {
    title(ui, "Tables", "It knows where each wearer of a tag was last seen.");
    let about = "With a name, and a position: a list of numbers, such as metres east and north.";
    table(ui, form, ["Places", about], &mut locator.places, false);
    widgets::toggles(ui, "People", &mut locator.people, form.code.design.tables.iter().map(|it| &*it.name));
    hint(ui, "Each of these tables has a name, and a band that is a tag.");
}
