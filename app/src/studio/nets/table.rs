//! A table of whole numbers, of which only the cells in view are drawn.

use std::f32::consts::FRAC_PI_2;

use egui::epaint::TextShape;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Rect, ScrollArea, Sense, Ui, Vec2, WidgetInfo, WidgetType, pos2, vec2};

use crate::diagram::Ink;
use crate::studio::theme::colour;

const CELL: Vec2 = vec2(34.0, 22.0);
/// The most room for the rows' names on the left, and for the columns' on top.
const HEADERS: Vec2 = vec2(320.0, 190.0);

pub struct Table<'a> {
    pub rows: Vec<String>,
    pub columns: Vec<&'a str>,
    /// A row's entries that are not zero, each with its column, in order.
    pub entries: &'a dyn Fn(usize) -> Vec<(usize, i128)>,
}

impl Table<'_> {
    pub fn show(&self, ui: &mut Ui) {
        ScrollArea::both().auto_shrink(false).show_viewport(ui, |ui, viewport| draw(ui, self, viewport));
    }
}

fn draw(ui: &mut Ui, table: &Table, viewport: Rect) {
    let (row_name, column_name) = (|row: usize| &table.rows[row], |column: usize| table.columns[column]);
    let room = |longest: Option<usize>| longest.unwrap_or(0) as f32 * 7.0 + 28.0;
    let headers = HEADERS.min(viewport.size() / 2.0).min(vec2(
        room(table.rows.iter().map(String::len).max()),
        room(table.columns.iter().map(|it| it.len()).max()),
    ));
    let count = vec2(table.columns.len() as f32, table.rows.len() as f32);
    let (all, response) = ui.allocate_exact_size(headers + CELL * count, Sense::hover());
    let view = viewport.translate(all.min.to_vec2());
    let body = Rect::from_min_max(view.min + headers, view.max.min(all.max));
    let (first, last) =
        (viewport.min.to_vec2() / CELL, ((viewport.max - headers).to_vec2() / CELL).ceil().min(count));
    let (columns, rows) = (first.x as usize..last.x as usize, first.y as usize..last.y as usize);
    let cell = |column: usize, row: usize| {
        Rect::from_min_size(all.min + headers + CELL * vec2(column as f32, row as f32), CELL)
    };
    let header = |name: &str, room: f32, max_rows, ink| {
        let mut job =
            LayoutJob::simple_singleline(name.to_owned(), FontId::proportional(12.0), colour(ui, ink));
        job.wrap = TextWrapping {
            max_rows,
            break_anywhere: max_rows == 1,
            ..TextWrapping::truncate_at_width(room - 14.0)
        };
        ui.painter().layout_job(job)
    };

    let beside = ui.painter_at(Rect::from_x_y_ranges(view.x_range(), body.y_range()));
    let (above, cells) =
        (ui.painter_at(Rect::from_x_y_ranges(body.x_range(), view.y_range())), ui.painter_at(body));
    for column in columns.clone() {
        let galley = header(column_name(column), headers.y, 2, Ink::Text);
        let at = pos2(cell(column, 0).center().x - galley.size().y / 2.0, body.top() - 6.0);
        above.add(TextShape::new(at, galley, colour(ui, Ink::Text)).with_angle(-FRAC_PI_2));
    }
    for row in rows {
        let band = Rect::from_x_y_ranges(view.left()..=body.right(), cell(0, row).y_range());
        if row % 2 == 0 {
            beside.rect_filled(band, 0.0, colour(ui, Ink::Canvas));
        }
        let galley = header(row_name(row), headers.x, 1, Ink::Trigger);
        beside.galley(band.left_center() + vec2(8.0, -galley.size().y / 2.0), galley, colour(ui, Ink::Text));
        let entries = (table.entries)(row);
        ui.interact(band, response.id.with(row), Sense::empty()).widget_info(|| {
            let told: Vec<_> =
                entries.iter().map(|&(at, value)| format!("{} {value}", column_name(at))).collect();
            WidgetInfo::labeled(WidgetType::Other, true, format!("{}: {}", row_name(row), told.join(", ")))
        });
        for column in columns.clone() {
            let found = entries.binary_search_by_key(&column, |&(at, _)| at);
            let (rect, value) = (cell(column, row), found.map_or(0, |at| entries[at].1));
            let (text, ink) = match value {
                0 => ("·".to_owned(), Ink::Outline),
                -999..0 => (value.to_string(), Ink::Error),
                1..10_000 => (value.to_string(), Ink::Good),
                // The number is in the tooltip.
                _ => ("…".to_owned(), Ink::Text),
            };
            cells.text(rect.center(), Align2::CENTER_CENTER, text, FontId::monospace(12.0), colour(ui, ink));
            if response.hover_pos().is_some_and(|pointer| rect.contains(pointer) && body.contains(pointer)) {
                response.clone().on_hover_text_at_pointer(format!(
                    "{}\n{}: {value}",
                    row_name(row),
                    column_name(column)
                ));
            }
        }
    }
}
