//! What a canvas shows while something is being drawn on it.

use egui::{
    Align2, CursorIcon, FontId, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2,
};

use super::{ADVICE, Canvas};
use crate::diagram::{self, Figure, Ink, Item};
use crate::studio::theme::{self, colour};

/// The band round a box's edge from which a drag connects, in points on the screen.
const RIM_INSIDE: f32 = 6.0;
const RIM_OUTSIDE: f32 = 9.0;

impl Canvas {
    /// A double click soon after another click counts as a triple one.
    pub fn is_double_clicked(&self) -> bool {
        self.response.double_clicked() || self.response.triple_clicked()
    }

    pub fn is_near(&self, item: &Item, pointer: Pos2) -> bool {
        (self.to_screen * item.rect).expand(RIM_OUTSIDE).contains(pointer)
    }

    pub fn is_on_handle(&self, handle: Pos2, pointer: Pos2) -> bool {
        (self.to_screen * handle).distance(pointer) < 9.0
    }

    pub fn is_on_rim(&self, item: &Item, pointer: Pos2) -> bool {
        let rect = self.to_screen * item.rect;
        !rect.shrink(RIM_INSIDE.min(rect.size().min_elem() / 5.0)).contains(pointer)
    }

    /// Gives an item its accessible name, unless it is too small to be made out.
    pub fn name(&self, ui: &Ui, item: &Item, name: impl Fn() -> String) {
        if item.figure != Figure::Wire && self.is_legible() {
            // A scene may show one thing twice.
            let id =
                self.response.id.with((item.subject, item.rect.min.x.to_bits(), item.rect.min.y.to_bits()));
            let widget = ui.interact(self.to_screen * item.rect, id, Sense::hover());
            widget.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, name()));
        }
    }

    pub fn offer_handles(&self, ui: &Ui, item: &Item, pointer: Pos2) {
        let (rect, on_rim) = (item.rect, self.is_on_rim(item, pointer));
        if on_rim || item.figure == Figure::Node {
            let handles = [rect.center_top(), rect.right_center(), rect.center_bottom(), rect.left_center()];
            handles.into_iter().for_each(|at| self.paint_handle(ui, at));
            ui.ctx().set_cursor_icon(if on_rim { CursorIcon::Crosshair } else { CursorIcon::Move });
        }
    }

    pub fn paint_handle(&self, ui: &Ui, at: Pos2) {
        self.painter.circle(
            self.to_screen * at,
            4.0,
            colour(ui, Ink::Surface),
            (1.5, colour(ui, Ink::Accent)),
        );
    }

    /// The line from a box to the pointer.
    pub fn paint_lead(&self, ui: &Ui, from: Rect, pointer: Pos2) {
        let stroke = Stroke::new(1.8, colour(ui, Ink::Accent));
        self.painter.line_segment([diagram::rim(self.to_screen * from, pointer), pointer], stroke);
        self.painter.circle_filled(pointer, 3.5, stroke.color);
    }

    pub fn paint_target(&self, ui: &Ui, rect: Rect) {
        let stroke = (1.8, colour(ui, Ink::Accent));
        self.painter.rect_stroke((self.to_screen * rect).expand(3.0), 12.0, stroke, StrokeKind::Outside);
    }

    /// The rectangle of a box selection.
    pub fn paint_band(&self, ui: &Ui, rect: Rect) {
        let accent = colour(ui, Ink::Accent);
        self.painter.rect(
            self.to_screen * rect,
            0.0,
            accent.gamma_multiply(0.1),
            (1.0, accent),
            StrokeKind::Inside,
        );
    }

    pub fn paint_tip(&self, ui: &Ui, below: Pos2, words: &str) {
        let at = self.to_screen * below + vec2(0.0, 10.0);
        self.painter.text(at, Align2::CENTER_TOP, words, theme::strong(12.0), colour(ui, Ink::Accent));
    }

    /// Says what to do: in the middle of an empty canvas, and otherwise along the bottom.
    pub fn advise(&self, ui: &Ui, is_empty: bool, first: &str, more: &str) {
        let view = self.response.rect;
        let (at, size, words) = match is_empty {
            true => (view.center(), 15.0, first.to_owned()),
            false => (view.center_bottom() - vec2(0.0, ADVICE / 2.0), 11.5, format!("{first}. {more}")),
        };
        let galley = self.painter.layout_no_wrap(words, FontId::proportional(size), colour(ui, Ink::Faint));
        let rect = Rect::from_center_size(at, galley.size());
        if rect.width() < view.width() {
            let strip = view.with_min_y(view.bottom() - ADVICE);
            self.painter.rect_filled(strip, 0.0, colour(ui, if is_empty { Ink::Canvas } else { Ink::Panel }));
            self.painter.galley(rect.min, galley, colour(ui, Ink::Faint));
        }
    }
}
