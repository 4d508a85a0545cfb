//! The site's tables of records: the list, one record's form, and importing a CSV.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align2, Context, FontId, Frame, Rect, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, vec2};
use netwright_model::design::CellRule;
use netwright_model::program::Program;
use netwright_model::program::table::Table;
use netwright_model::site::{Cells, Records, Site, SiteProblem};
use netwright_model::words::printable;
use netwright_runtime::control::Client;

use super::store::Loaded;
use super::{Dialog, Progress, Wish};
use crate::diagram::Ink;
use crate::records::{Keeper, Outcome, RecordError};
use crate::studio::command::Command;
use crate::studio::theme::colour;
use crate::studio::widgets::{self, Answer, Sign, hint};
use crate::studio::{field, tabular, theme};

const ROW_HEIGHT: f32 = 21.0;
const LETTER: f32 = 7.0;
const PADDING: f32 = 12.0;
const WIDEST_CELL: usize = 24;
/// The columns' widths go by so many rows.
const ROWS_MEASURED: usize = 200;

#[derive(Default)]
pub struct RecordList {
    /// Among the design's tables.
    chosen: usize,
    search: String,
}

pub struct RecordForm {
    keeper: Keeper,
    /// As the site had it when the form opened; `None` for a new record.
    seen: Option<Cells>,
    typed: Cells,
    is_removing: bool,
}

pub struct RecordImport {
    pub keeper: Keeper,
    pub csv: PathBuf,
}

fn edit(
    keeper: &Keeper,
    edit: impl FnOnce(&Keeper) -> Result<Outcome, RecordError> + Send + 'static,
) -> Wish {
    let keeper = keeper.clone();
    Wish::Records(Box::new(move || edit(&keeper.as_last_deployed()?)))
}

fn cells_of(table: &Table, records: &Records, row: &[String]) -> Cells {
    table.columns.iter().map(|it| (it.name.clone(), records.cell(row, &it.name).to_owned())).collect()
}

impl RecordList {
    /// For the table in view.
    pub fn keeper(&self, program: &Arc<Program>, site: &Path, node: &Client) -> Option<Keeper> {
        let table = program.tables.get(self.chosen).or(program.tables.first())?;
        Keeper::new(program, &table.name, site, node).ok()
    }

    pub fn show(&mut self, ui: &mut Ui, program: &Program, loaded: &Loaded, keeper: &Keeper) -> Option<Wish> {
        let frame = Frame::NONE.inner_margin(8).show(ui, |ui| {
            self.tabs(ui, program, &loaded.site);
            let table = keeper.table();
            let Some(records) = loaded.site.records(&table.name) else {
                let adds = ui.button(format!("Add {} to the site", table.name)).clicked();
                return adds.then(|| edit(keeper, Keeper::create));
            };
            let mut wish = None;
            let form = |seen: Option<Cells>| {
                let typed = seen.clone().unwrap_or_else(|| cells_of(table, records, &[]));
                Wish::Ask(Dialog::Record(Box::new(RecordForm {
                    keeper: keeper.clone(),
                    seen,
                    typed,
                    is_removing: false,
                })))
            };
            ui.horizontal(|ui| {
                wish = ui.add(widgets::primary(ui, "Add a record…")).clicked().then(|| form(None));
                if ui.button("Import records…").clicked() {
                    wish = Some(Wish::Command(Command::ImportRecords));
                }
                field::line(ui, "Find a record", "Find", &mut self.search);
            });
            for problem in
                loaded.problems.iter().filter(|it| matches!(it, SiteProblem::BadRecord(..))).take(3)
            {
                Sign::Bad.line(ui, &problem.to_string());
            }
            wish.or(self.grid(ui, table, records).map(|row| form(Some(cells_of(table, records, row)))))
        });
        frame.inner
    }

    fn tabs(&mut self, ui: &mut Ui, program: &Program, site: &Site) {
        self.chosen = if self.chosen < program.tables.len() { self.chosen } else { 0 };
        ui.horizontal_wrapped(|ui| {
            for (at, Table { name, .. }) in program.tables.iter().enumerate() {
                let count = site.records(name).map_or(0, |it| it.rows.len());
                let tab = ui.selectable_value(&mut self.chosen, at, format!("{name} ({count})"));
                widgets::name(&tab, &format!("Table {name}"));
                tab.changed().then(|| (self.search.clear(), ui.ctx().request_repaint()));
            }
        });
    }

    /// Gives the row that is clicked. Only those in view are laid out.
    fn grid<'a>(&self, ui: &mut Ui, table: &Table, records: &'a Records) -> Option<&'a [String]> {
        let words = self.search.trim().to_lowercase();
        let fits =
            |row: &&Vec<String>| words.is_empty() || row.iter().any(|it| it.to_lowercase().contains(&words));
        let found: Vec<_> = records.rows.iter().filter(fits).collect();
        let names: Vec<_> = table.columns.iter().map(|it| &*it.name).collect();
        let width = |name: &&str| {
            let cells =
                records.rows.iter().take(ROWS_MEASURED).map(|row| records.cell(row, name)).chain([*name]);
            cells.map(|it| it.chars().count()).max().unwrap_or(0).min(WIDEST_CELL) as f32 * LETTER + PADDING
        };
        let (widths, mut opened): (Vec<_>, _) = (names.iter().map(width).collect(), None);
        let size = vec2(widths.iter().sum::<f32>().max(ui.available_width() - PADDING), ROW_HEIGHT);
        let paint = |ui: &Ui, row: Rect, cells: &[&str], font: FontId, ink| {
            cells.iter().zip(&widths).fold(row.left() + 4.0, |left, (cell, width)| {
                let (room, cell) = (row.with_min_x(left).with_max_x(left + width - 4.0), printable(cell));
                ui.painter_at(room).text(
                    room.left_center(),
                    Align2::LEFT_CENTER,
                    cell,
                    font.clone(),
                    colour(ui, ink),
                );
                left + width
            })
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::horizontal().id_salt(&table.name).show(ui, |ui| {
            let (row, _) = ui.allocate_exact_size(size, Sense::hover());
            paint(ui, row, &names, theme::strong(11.5), Ink::Faint);
            found.is_empty().then(|| {
                hint(
                    ui,
                    if words.is_empty() { "It has no records yet." } else { "No record has those words." },
                )
            });
            ScrollArea::vertical().auto_shrink([true, false]).show_rows(
                ui,
                ROW_HEIGHT,
                found.len(),
                |ui, shown| {
                    for (at, &record) in found.iter().enumerate().take(shown.end).skip(shown.start) {
                        let cells: Vec<_> = names.iter().map(|name| records.cell(record, name)).collect();
                        let (row, response) = ui.allocate_exact_size(size, Sense::click());
                        let title = || format!("Record {}", cells.first().unwrap_or(&""));
                        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, title()));
                        let is_lit = response.hovered() || response.has_focus();
                        let ground = if is_lit { Ink::AccentWash } else { [Ink::Canvas, Ink::Panel][at % 2] };
                        ui.painter().rect_filled(row, 2.0, colour(ui, ground));
                        paint(ui, row, &cells, FontId::proportional(12.0), Ink::Text);
                        opened = opened.or(response.clicked().then_some(&record[..]));
                    }
                },
            );
        });
        opened
    }
}

impl RecordForm {
    pub fn show(&mut self, ctx: &Context, progress: &mut Progress) -> Answer<Wish> {
        let Self { keeper, seen, typed, is_removing } = self;
        let table = keeper.table();
        let key = table.columns.first().and_then(|it| seen.as_ref()?.get(&it.name)).cloned();
        if let Some(key) = key.clone().filter(|_| *is_removing) {
            return widgets::dialog(ctx, &format!("Remove record {key} from {}?", table.name), |ui| {
                progress.buttons(ui, |ui| {
                    let is_sure = ui.add(widgets::primary(ui, "Remove the record")).clicked();
                    is_sure.then(|| Ok(edit(keeper, move |it| it.remove(&[key]))))
                })
            });
        }
        let which = key.as_ref().map_or("A new record".to_owned(), |key| format!("Record {key}"));
        widgets::dialog(ctx, &format!("{which} in {}", table.name), |ui| {
            ScrollArea::vertical().max_height(ctx.content_rect().height() * 0.6).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                for (at, column) in table.columns.iter().enumerate().skip(usize::from(key.is_some())) {
                    let star = if at == 0 || column.rule == CellRule::Required { " *" } else { "" };
                    tabular::cells(ui, &[1.0, 3.0], 0.0, |ui, side| match side {
                        0 => drop(ui.horizontal(|ui| ui.label(format!("{}{star}", column.name)))),
                        1 => drop(field::line(
                            ui,
                            &column.name,
                            &column.describe(),
                            typed.entry(column.name.clone()).or_default(),
                        )),
                        _ => {}
                    });
                }
            });
            hint(
                ui,
                "* is needed. A node that runs this design takes the change at once, and restarts no agent.",
            );
            progress.buttons(ui, |ui| {
                let saves = ui.add(widgets::primary(ui, "Save the record")).clicked();
                *is_removing = seen.is_some() && ui.button("Remove…").clicked();
                let (seen, typed) = saves.then(|| (seen.clone(), typed.clone()))?;
                Some(Ok(edit(keeper, move |it| it.save(seen.as_ref(), &typed))))
            })
        })
    }
}

impl RecordImport {
    pub fn show(&self, ctx: &Context, progress: &mut Progress) -> Answer<Wish> {
        let table = self.keeper.table();
        widgets::dialog(ctx, &format!("Import records into {}", table.name), |ui| {
            ui.label(self.csv.display().to_string());
            let names: Vec<_> = table.columns.iter().map(|it| &*it.name).collect();
            let rules = "Rows are matched by the first of those. No record is removed, and one bad line changes nothing.";
            hint(ui, &format!("Its headings name the columns: {}. {rules}", names.join(", ")));
            progress.buttons(ui, |ui| {
                let csv = ui.add(widgets::primary(ui, "Import")).clicked().then(|| self.csv.clone())?;
                Some(Ok(edit(&self.keeper, move |it| it.import(&csv))))
            })
        })
    }
}
