//! The editor of a table's columns.

use egui::Ui;
use netwright_model::completion::Syntax;
use netwright_model::design::{self, CellRule, Column, PartKind};

use super::Form;
use super::table::{Cell, Table};
use crate::studio::{field, widgets};

const COLUMNS: Table<Column> = Table {
    title: "Columns",
    about: "The first is the key. The records themselves belong to the site, under Hardware, where they can change while a node runs.",
    noun: "column",
    is_ordered: true,
    columns: &[
        ("Name", 1.1, Cell::Name(PartKind::Column, |it| &it.name)),
        ("Type", 1.4, Cell::Code(|it| &mut it.ty, Syntax::Type, "e.g. number")),
        ("Rule", 1.0, Cell::Other(rule)),
        (
            "Other heading",
            1.3,
            Cell::Other(|ui, title, it| drop(field::line(ui, title, "in a CSV", &mut it.heading))),
        ),
        ("Unit", 0.5, Cell::Other(|ui, title, it| drop(field::line(ui, title, "", &mut it.unit)))),
    ],
};

fn rule(ui: &mut Ui, title: &str, column: &mut Column) {
    let rules = [CellRule::Optional, CellRule::Required, CellRule::Unique];
    widgets::pick(ui, title, &mut column.rule, rules.map(|it| (it, format!("{it:?}"))));
}

fn column(name: &str, ty: &str) -> Column {
    Column { name: name.to_owned(), ty: ty.to_owned(), ..Column::default() }
}

pub fn example(name: String) -> design::Table {
    design::Table { name, columns: vec![column("id", "number"), column("name", "text")] }
}

pub fn show(ui: &mut Ui, form: &mut Form, table: &mut design::Table) {
    form.table(ui, COLUMNS, &mut table.columns, |name| column(&name, "number"));
}
