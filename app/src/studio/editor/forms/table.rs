//! A form's list of like parts, a row for each.

use egui::Ui;
use egui_phosphor::regular as icon;
use netwright_model::completion::Syntax;
use netwright_model::design::PartKind;

use super::{Form, Site, free_name};
use crate::studio::tabular::{cells, heading};
use crate::studio::widgets;

const BUTTON: f32 = 22.0;

pub struct Table<'a, T> {
    pub title: &'a str,
    pub about: &'a str,
    /// What one row is.
    pub noun: &'a str,
    /// Whether the rows' order has a meaning.
    pub is_ordered: bool,
    /// Each with its title and its share of the width.
    pub columns: &'a [(&'a str, f32, Cell<T>)],
}

pub enum Cell<T> {
    Name(PartKind, fn(&T) -> &String),
    /// With what an empty field shows.
    Code(fn(&mut T) -> &mut String, Syntax, &'static str),
    /// Is given its accessible name.
    Other(fn(&mut Ui, &str, &mut T)),
}

enum Change {
    Remove(usize),
    Swap(usize, usize),
}

impl Form<'_> {
    /// A name for a new part, which is then typed over.
    pub(super) fn name_new(&mut self, noun: &str, kind: PartKind, taken: &[&String]) -> String {
        self.to_name = Some((Site::Part(kind, taken.len()), false));
        let mut names =
            (taken.len() + 1..).map(|number| free_name(self.code.design, &format!("{noun}{number}")));
        names.find(|name| !taken.contains(&name)).unwrap_or_default()
    }

    /// `fresh` makes a new row from an unused name.
    pub(super) fn table<T>(
        &mut self,
        ui: &mut Ui,
        table: Table<T>,
        rows: &mut Vec<T>,
        fresh: fn(String) -> T,
    ) {
        let Table { title, about, noun, is_ordered, columns } = table;
        super::title(ui, title, about);
        let shares: Vec<_> = columns.iter().map(|(_, share, _)| *share).collect();
        let (spare, count, mut change) = (BUTTON * if is_ordered { 3.0 } else { 1.0 }, rows.len(), None);
        if count > 0 {
            cells(ui, &shares, spare, |ui, at| columns.get(at).into_iter().for_each(|it| heading(ui, it.0)));
        }
        for (at, row) in rows.iter_mut().enumerate() {
            let own = format!("{noun} {}", at + 1);
            cells(ui, &shares, spare, |ui, column| {
                let Some((title, _, cell)) = columns.get(column) else {
                    return change = buttons(ui, &own, at, is_ordered.then_some(count)).or(change.take());
                };
                let title = format!("{title}, {own}");
                match cell {
                    Cell::Name(kind, name) => self.name(ui, &title, *kind, at, name(row)),
                    Cell::Code(text, syntax, example) => self.text(ui, &title, text(row), *syntax, example),
                    Cell::Other(show) => show(ui, &title, row),
                }
            });
        }
        match change {
            Some(Change::Remove(at)) => drop(rows.remove(at)),
            Some(Change::Swap(one, other)) => rows.swap(one, other),
            None => {}
        }
        if add_button(ui, noun) {
            let name = match columns.first() {
                Some((.., Cell::Name(kind, name))) => {
                    self.name_new(noun, *kind, &rows.iter().map(name).collect::<Vec<_>>())
                }
                _ => format!("{noun} {}", rows.len() + 1),
            };
            rows.push(fresh(name));
        }
    }
}

/// Names that are in a set, each of which a click takes out.
pub fn chips(ui: &mut Ui, names: &mut Vec<String>, action: impl Fn(&str) -> String) {
    names.retain(|name| {
        let words = egui::RichText::new(format!("{name}  ×")).size(12.0);
        let chip = ui.add(egui::Button::new(words).selected(true).small());
        widgets::name(&chip, &action(name));
        !chip.clicked()
    });
}

pub fn add_button(ui: &mut Ui, noun: &str) -> bool {
    let button = ui.button(format!("+ Add {noun}"));
    widgets::name(&button, &format!("Add {noun}"));
    button.clicked()
}

pub fn remove_button(ui: &mut Ui, what: &str) -> bool {
    ui.spacing_mut().button_padding.x = 3.0;
    widgets::icon_button(ui, icon::TRASH, &format!("Remove {what}"), true)
}

/// `count` is that of the rows, if they can be reordered.
fn buttons(ui: &mut Ui, row: &str, at: usize, count: Option<usize>) -> Option<Change> {
    let mut change = None;
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 3.0);
        for (symbol, way, other) in [("↑", "earlier", at.wrapping_sub(1)), ("↓", "later", at + 1)] {
            if count.is_some_and(|count| {
                widgets::icon_button(ui, symbol, &format!("Put {row} {way}"), other < count)
            }) {
                change = Some(Change::Swap(at, other));
            }
        }
        if remove_button(ui, row) {
            change = Some(Change::Remove(at));
        }
    });
    change
}
