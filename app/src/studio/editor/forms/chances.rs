//! A variable's table of chances.

use std::collections::HashMap;

use egui::{DragValue, RichText, ScrollArea, Ui};
use netwright_model::design::{Design, Grid, Network, RandomVariable, Row};

use crate::diagram::Ink;
use crate::studio::tabular::heading;
use crate::studio::widgets::{self, hint, inked};

const ROWS_ON_A_PAGE: usize = 32;
/// A row that is nearer to 1 than this is not worth a remark.
const ROUNDING: f64 = 0.0011;

/// Each variable's numbers as they were last typed, in the shape that they had then, and the rows
/// that have been made from them since. So a value or a parent that comes back brings its numbers.
#[derive(Default)]
pub struct Typed(HashMap<String, (Grid, Vec<Row>, Vec<Row>)>);

impl Typed {
    /// Refits the tables whose shape an edit has changed. `goes_on` if it is not the first key of its gesture.
    pub fn follow(&mut self, design: &Design, before: &Network, network: &mut Network, goes_on: bool) {
        let shape = |it: &RandomVariable| (it.values.clone(), it.given.clone());
        if before.variables.iter().map(shape).eq(network.variables.iter().map(shape)) {
            return;
        }
        let mut former = HashMap::new();
        for (variable, grid) in before.variables.iter().zip(design.grids(before)) {
            let Some(grid) = grid else { continue };
            let knows_more = |(typed, rows, made): &(Grid, Vec<Row>, Vec<Row>)| {
                let is_derived = *made == variable.rows && grid.filled_from(typed, rows) == *made;
                is_derived && (goes_on || typed.filled_from(&grid, made) != *rows)
            };
            if !self.0.get(&variable.name).is_some_and(knows_more) {
                self.0.insert(
                    variable.name.clone(),
                    (grid.clone(), variable.rows.clone(), variable.rows.clone()),
                );
            }
            former.insert(&variable.name, grid);
        }
        for (grid, variable) in design.grids(network).into_iter().zip(&mut network.variables) {
            let grid = grid.filter(|grid| former.get(&variable.name) != Some(grid));
            if let Some((grid, (typed, rows, made))) = grid.zip(self.0.get_mut(&variable.name))
                && *made == variable.rows
            {
                *made = grid.filled_from(typed, rows);
                variable.rows.clone_from(made);
            }
        }
    }
}

pub fn show(ui: &mut Ui, variable: &mut RandomVariable, grid: Option<&Grid>) {
    let Some(grid) = grid else {
        return drop(hint(
            ui,
            "Its chances are kept, and shown once its values and its parents' are sound and few enough.",
        ));
    };
    if !grid.holds(&variable.rows) {
        if widgets::wide_button(ui, &format!("Fit the table of {} to its values and parents", variable.name))
        {
            variable.rows = grid.filled_from(grid, &variable.rows);
        }
        return;
    }
    let first = page(ui, variable.rows.len()) * ROWS_ON_A_PAGE;
    ScrollArea::horizontal().show(ui, |ui| {
        egui::Grid::new("chances").spacing([6.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
            ui.label("");
            grid.values.iter().for_each(|value| heading(ui, value));
            ui.end_row();
            for row in variable.rows.iter_mut().skip(first).take(ROWS_ON_A_PAGE) {
                show_row(ui, &variable.name, &grid.values, row);
                ui.end_row();
            }
        });
    });
}

fn page(ui: &mut Ui, rows: usize) -> usize {
    let (id, pages) = (ui.id().with("page"), rows.div_ceil(ROWS_ON_A_PAGE));
    let mut page: usize = ui.data(|data| data.get_temp(id)).unwrap_or(1).min(pages);
    if pages > 1 {
        widgets::amount(ui, &format!("Page, of {pages}"), &mut page, 1..=pages);
        ui.data_mut(|data| data.insert_temp(id, page));
    }
    page.saturating_sub(1)
}

fn show_row(ui: &mut Ui, variable: &str, values: &[String], row: &mut Row) {
    let given = if row.given.is_empty() { String::new() } else { format!(" given {}", row.key()) };
    ui.label(RichText::new(row.key()).monospace());
    for (chance, value) in row.chances.iter_mut().zip(values) {
        // Weights above 1 are allowed on the way to a normalised row.
        let field = DragValue::new(chance).range(0.0..=1e9).clamp_existing_to_range(false).speed(0.002);
        let field = ui.add_sized([58.0, 22.0], field.custom_formatter(|it, _| it.to_string()));
        widgets::name(&field, &format!("Chance that {variable} is {value}{given}"));
    }
    let sum: f64 = row.chances.iter().sum();
    if (sum - 1.0).abs() > ROUNDING {
        let button = ui.button(inked(ui, format!("Σ {sum:.3}: normalise"), Ink::Error).size(12.0));
        widgets::name(&button, &format!("Normalise {variable}{given}"));
        if button.on_hover_text("Scale the row so that it adds up to 1").clicked() {
            row.normalise();
        }
    }
}
