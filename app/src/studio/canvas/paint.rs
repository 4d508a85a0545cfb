//! Paints a scene's shapes with egui.

use std::ops::Range;

use egui::{Align, Align2, Color32, FontId, Mesh, Rect, Stroke, StrokeKind, Ui, Vec2, pos2};
use netwright_model::net::Tokens;

use super::Canvas;
use crate::diagram::{Figure, Font, Ink, Item, Mark, Scene, Shape, Text};
use crate::studio::theme::{self, colour};

/// Text smaller than this cannot be read, and is left out.
const SMALLEST_TEXT: f32 = 4.5;
/// Names shrink no further, so that a diagram can still be told from afar.
const SMALLEST_TITLE: f32 = 6.5;

/// How one item differs from its plain picture.
#[derive(Default)]
pub struct Emphasis {
    /// In order of precedence, the strongest last.
    pub marks: Vec<Mark>,
    /// The bytes of its label that are at fault.
    pub underlined: Vec<Range<usize>>,
    /// Tokens to show in a place, instead of its initial ones.
    pub tokens: Option<Tokens>,
    pub has_note: bool,
}

impl Canvas {
    /// `emphasise` is called once for each item in view.
    pub fn paint(&self, ui: &Ui, scene: &Scene, mut emphasise: impl FnMut(&Item) -> Emphasis) {
        let in_view = (self.to_screen.inverse() * self.response.rect).expand(120.0);
        let (mut sketch, behind) = (Mesh::default(), self.painter.add(egui::Shape::Noop));
        for item in scene.items.iter().filter(|item| item.rect.intersects(in_view)) {
            let emphasis = emphasise(item);
            if !self.is_legible() && emphasis.marks.is_empty() {
                self.sketch(ui, item, &mut sketch);
                continue;
            }
            // Without its words, a label's ground would only break its arrow.
            let is_blank = Font::Code.size() * self.to_screen.scaling < SMALLEST_TEXT;
            if is_blank && matches!(item.figure, Figure::Label { .. }) && emphasis.marks.is_empty() {
                continue;
            }
            self.backdrop(ui, item, &emphasis.marks);
            for shape in &item.shapes {
                self.shape(ui, shape, &emphasis);
            }
            self.foreground(ui, item, &emphasis.marks);
            if emphasis.has_note && item.figure != Figure::Wire {
                let at = (self.to_screen * item.rect).right_bottom() - Vec2::splat(2.0);
                self.painter.circle_filled(at, 8.0, colour(ui, Ink::Canvas));
                self.painter.text(
                    at,
                    Align2::CENTER_CENTER,
                    egui_phosphor::regular::NOTE,
                    theme::icon_font(14.0),
                    colour(ui, Ink::Message),
                );
            }
        }
        self.painter.set(behind, sketch);
    }

    /// From far out, a box is a block and an arrow is a few strokes, all in one mesh.
    fn sketch(&self, ui: &Ui, item: &Item, mesh: &mut Mesh) {
        let mut stroke = |from: egui::Pos2, to: egui::Pos2| {
            let (from, to, first) = (self.to_screen * from, self.to_screen * to, mesh.vertices.len() as u32);
            let side = (to - from).normalized().rot90() * 0.5;
            [from - side, from + side, to - side, to + side]
                .into_iter()
                .for_each(|at| mesh.colored_vertex(at, colour(ui, Ink::Outline)));
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        };
        match (item.figure, item.shapes.first()) {
            (_, Some(Shape::Line { points, .. })) => {
                let at = |quarter: usize| points[quarter * (points.len() - 1) / 4];
                (0..4).for_each(|quarter| stroke(at(quarter), at(quarter + 1)));
            }
            (Figure::Frame { .. }, _) => {
                let corners = [
                    item.rect.left_top(),
                    item.rect.right_top(),
                    item.rect.right_bottom(),
                    item.rect.left_bottom(),
                ];
                (0..4).for_each(|side| stroke(corners[side], corners[(side + 1) % 4]));
            }
            (Figure::Node, _) => mesh.add_colored_rect(self.to_screen * item.rect, colour(ui, Ink::Wire)),
            _ => {}
        }
    }

    fn backdrop(&self, ui: &Ui, item: &Item, marks: &[Mark]) {
        if let (Figure::Node, Some(Shape::Box { radius, .. })) = (item.figure, item.shapes.first())
            && let Some(mark) = marks.iter().find(|&&mark| mark >= Mark::Selected)
        {
            let halo = colour(ui, mark.ink()).gamma_multiply(0.25);
            self.painter.rect_filled(
                (self.to_screen * item.rect).expand(4.0),
                radius * self.to_screen.scaling + 4.0,
                halo,
            );
        }
    }

    /// A frame round marked words, and a badge on anything at fault, so that colour is not the only sign.
    fn foreground(&self, ui: &Ui, item: &Item, marks: &[Mark]) {
        let (rect, Some(strongest)) = (self.to_screen * item.rect, marks.last()) else { return };
        if matches!(item.figure, Figure::Label { .. } | Figure::Row) && !item.shapes.is_empty() {
            self.painter.rect_stroke(rect, 4.0, (1.2, colour(ui, strongest.ink())), StrokeKind::Outside);
        }
        if let Some(fault) =
            marks.iter().rfind(|&&mark| mark <= Mark::Error).filter(|_| item.figure != Figure::Wire)
        {
            let at = rect.right_top()
                + if matches!(item.figure, Figure::Node | Figure::Frame { .. }) {
                    Vec2::new(-3.0, 3.0)
                } else {
                    Vec2::new(4.0, -3.0)
                };
            self.painter.circle_filled(at, 7.5, colour(ui, fault.ink()));
            let symbol = if *fault == Mark::Error { "!" } else { "?" };
            self.painter.text(at, Align2::CENTER_CENTER, symbol, theme::strong(11.0), colour(ui, Ink::Panel));
        }
    }

    fn shape(&self, ui: &Ui, shape: &Shape, emphasis: &Emphasis) {
        let (zoom, mark) = (self.to_screen.scaling, emphasis.marks.last().copied());
        let tint = |ink: Ink| colour(ui, mark.map_or(ink, |mark| ink.under(mark)));
        let stroke = |ink| Stroke::new((zoom * if mark.is_some() { 2.0 } else { 1.3 }).max(0.7), tint(ink));
        let placed =
            |points: &[egui::Pos2]| points.iter().map(|&point| self.to_screen * point).collect::<Vec<_>>();
        match shape {
            Shape::Box { rect, radius, fill, stroke: edge } => {
                let (fill, edge) =
                    (fill.map_or(Color32::TRANSPARENT, tint), edge.map_or(Stroke::NONE, stroke));
                self.painter.rect(self.to_screen * *rect, radius * zoom, fill, edge, StrokeKind::Middle);
            }
            Shape::Line { points, ink, dashed: false } => {
                self.painter.line(placed(points), stroke(*ink));
            }
            Shape::Line { points, ink, dashed: true } => {
                // A very long line gets longer dashes, not more of them.
                let dash = (5.0 * zoom).max(zoom * shape.bounds().size().length() / 400.0).max(2.0);
                self.painter.extend(egui::Shape::dashed_line(
                    &placed(points),
                    stroke(*ink),
                    dash,
                    0.8 * dash,
                ));
            }
            Shape::Arrowhead { points, ink } => {
                self.painter.add(egui::Shape::convex_polygon(placed(points), tint(*ink), Stroke::NONE));
            }
            Shape::Text(text) => self.text(ui, text, &emphasis.underlined),
            Shape::Tokens { centre, count } => {
                if let Some(shape) = Shape::tokens(*centre, emphasis.tokens.unwrap_or(*count)) {
                    self.shape(ui, &shape, emphasis);
                }
            }
        }
    }

    fn text(&self, ui: &Ui, text: &Text, underlined: &[Range<usize>]) {
        // Each size costs room in the font atlas.
        let size = (text.font.size() * self.to_screen.scaling * 4.0).floor() / 4.0;
        let size = if text.font == Font::Title { size.max(SMALLEST_TITLE) } else { size };
        if size < SMALLEST_TEXT {
            return;
        }
        let font = match text.font {
            Font::Title => theme::strong(size),
            Font::Caption => FontId::proportional(size),
            Font::Code => FontId::monospace(size),
        };
        let anchor = Align2([text.align, Align::Center]);
        let rect =
            self.painter.text(self.to_screen * text.at, anchor, &text.text, font, colour(ui, text.ink));
        let Some(offset) = text.offset else { return };
        let x = |byte: usize| {
            let before = text.text.char_indices().take_while(|(at, _)| offset + at < byte).count();
            rect.left() + rect.width() * before as f32 / text.text.chars().count().max(1) as f32
        };
        for span in underlined.iter().filter(|span| x(span.start) < x(span.end)) {
            let line = Rect::from_min_max(
                pos2(x(span.start), rect.bottom() - 1.0),
                pos2(x(span.end), rect.bottom() + 1.0),
            );
            self.painter.rect_filled(line, 0.0, colour(ui, Ink::Error));
        }
    }
}
