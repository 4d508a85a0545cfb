//! IN, OUT and W as a table of which only the cells in view are drawn.

use std::f32::consts::FRAC_PI_2;

use egui::epaint::TextShape;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Rect, ScrollArea, Sense, Ui, Vec2, pos2, vec2};
use netwright_model::id::PlaceId;
use netwright_model::net::Net;
use netwright_verifier::matrix::Matrix;

use crate::diagram::{Ink, shown_name};
use crate::studio::theme::colour;
use crate::studio::widgets;

const CELL: Vec2 = vec2(30.0, 22.0);
/// The most room for the transitions' names on the left, and for the places' on top.
const HEADERS: Vec2 = vec2(290.0, 190.0);

pub fn show(ui: &mut Ui, matrix: &mut Matrix, net: &Net) {
    widgets::toolbar(ui, |ui| {
        for option in Matrix::ALL {
            ui.selectable_value(matrix, option, option.symbol());
        }
        ui.weak(match matrix {
            Matrix::In => "The tokens that each transition takes from each place.",
            Matrix::Out => "The tokens that each transition gives to each place.",
            Matrix::Incidence => "W = OUT − IN: how each transition changes each place.",
        });
    });
    ScrollArea::both().auto_shrink(false).show_viewport(ui, |ui, viewport| table(ui, *matrix, net, viewport));
}

fn table(ui: &mut Ui, matrix: Matrix, net: &Net, viewport: Rect) {
    // Several transitions of a generated net can have one name, so each row is numbered.
    let name_of_row = |row: usize| shown_name(&net.transitions[row].name, &net.transitions[row].id);
    let row_name = |row: usize| format!("{}.  {}", row + 1, name_of_row(row));
    let column_name = |column: usize| shown_name(&net.places[column].name, &net.places[column].id);
    let room = |longest: Option<usize>| longest.unwrap_or(0) as f32 * 8.0 + 24.0;
    let headers = HEADERS.min(vec2(
        room((0..net.transitions.len()).map(|row| name_of_row(row).len() + 4).max()),
        room((0..net.places.len()).map(|column| column_name(column).len()).max()),
    ));
    let count = vec2(net.places.len() as f32, net.transitions.len() as f32);
    let (all, response) = ui.allocate_exact_size(headers + CELL * count, Sense::hover());
    let view = viewport.translate(all.min.to_vec2());
    let body = Rect::from_min_max(view.min + headers, view.max.min(all.max));
    let (first, last) =
        (viewport.min.to_vec2() / CELL, ((viewport.max - headers).to_vec2() / CELL).ceil().min(count));
    let (columns, rows) = (first.x as usize..last.x as usize, first.y as usize..last.y as usize);
    let cell = |column: usize, row: usize| {
        Rect::from_min_size(all.min + headers + CELL * vec2(column as f32, row as f32), CELL)
    };
    let header = |name: &str, room: f32, ink| {
        let mut job =
            LayoutJob::simple_singleline(name.to_owned(), FontId::proportional(12.0), colour(ui, ink));
        job.wrap = TextWrapping::truncate_at_width(room - 14.0);
        ui.painter().layout_job(job)
    };

    let beside = ui.painter_at(Rect::from_x_y_ranges(view.x_range(), body.y_range()));
    let (above, cells) =
        (ui.painter_at(Rect::from_x_y_ranges(body.x_range(), view.y_range())), ui.painter_at(body));
    for column in columns.clone() {
        let galley = header(column_name(column), headers.y, Ink::Text);
        let at = pos2(cell(column, 0).center().x - galley.size().y / 2.0, body.top() - 6.0);
        above.add(TextShape::new(at, galley, colour(ui, Ink::Text)).with_angle(-FRAC_PI_2));
    }
    for row in rows {
        let band = Rect::from_x_y_ranges(view.left()..=body.right(), cell(0, row).y_range());
        if row % 2 == 0 {
            beside.rect_filled(band, 0.0, colour(ui, Ink::Canvas));
        }
        let galley = header(&row_name(row), headers.x, Ink::Trigger);
        beside.galley(band.left_center() + vec2(8.0, -galley.size().y / 2.0), galley, colour(ui, Ink::Text));
        let entries = matrix.sparse_row(&net.transitions[row]);
        for column in columns.clone() {
            let found = entries.binary_search_by_key(&PlaceId::from(column), |&(place, _)| place);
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
