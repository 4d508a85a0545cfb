//! Rows of cells, and bars that show a share.

use egui::{Align, Align2, FontId, Layout, Response, RichText, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::theme::{self, colour};
use crate::diagram::Ink;

/// One row of a table. `shares` divide the width that `spare` leaves; a last cell, after them, gets that.
pub fn cells(ui: &mut Ui, shares: &[f32], spare: f32, mut cell: impl FnMut(&mut Ui, usize)) {
    let gaps = ui.spacing().item_spacing.x * shares.len() as f32;
    let unit = (ui.available_width() - spare - gaps).max(0.0) / shares.iter().sum::<f32>();
    ui.horizontal_top(|ui| {
        for (at, width) in shares.iter().map(|share| (share * unit).floor()).chain([spare]).enumerate() {
            ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| {
                ui.set_width(width);
                cell(ui, at);
            });
        }
    });
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).font(theme::strong(11.5)).weak());
}

/// A box round things that belong together.
pub fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::group(ui.style()).inner_margin(8).corner_radius(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui);
    });
}

pub struct Bar<'a> {
    /// What the share is of, for screen readers.
    pub name: &'a str,
    /// On the bar, at its left and its right.
    pub words: [&'a str; 2],
    pub share: f64,
    pub is_marked: bool,
}

impl Bar<'_> {
    pub fn show(&self, ui: &mut Ui, sense: Sense) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), sense);
        let [left, right] = self.words;
        response
            .widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, format!("{}: {right}", self.name)));
        let painter = ui.painter_at(rect);
        let ink = colour(ui, if self.is_marked { Ink::Good } else { Ink::Accent });
        let is_lit = sense.senses_click() && (response.hovered() || response.has_focus());
        painter.rect_filled(rect, 3.0, colour(ui, if is_lit { Ink::Rule } else { Ink::Raised }));
        let filled = rect.with_max_x(rect.left() + rect.width() * self.share.clamp(0.0, 1.0) as f32);
        painter.rect_filled(filled, 3.0, ink.gamma_multiply(0.35));
        let (font, text, inner) = (FontId::proportional(12.0), colour(ui, Ink::Text), rect.shrink(5.0));
        let taken = painter.text(inner.right_center(), Align2::RIGHT_CENTER, right, font.clone(), text);
        let rest = painter.with_clip_rect(rect.with_max_x(taken.left() - 4.0));
        rest.text(inner.left_center(), Align2::LEFT_CENTER, left, font, text);
        response
    }
}

/// The bar of one value of a network's variable.
pub fn chance(
    ui: &mut Ui,
    variable: &str,
    value: &str,
    chance: f64,
    is_seen: bool,
    sense: Sense,
) -> Response {
    let percent = if is_seen { "✓ seen".to_owned() } else { format!("{:.1}%", 100.0 * chance) };
    Bar {
        name: &format!("{variable} is {value}"),
        words: [value, &percent],
        share: chance,
        is_marked: is_seen,
    }
    .show(ui, sense)
}
