//! The report as a PDF, with vector pictures and text that can be selected.

mod fonts;
mod pages;

use egui::emath::{Align, Pos2, Rect, pos2, vec2};
use fonts::{Face, Fonts};
use krilla::Document;
use krilla::color::rgb;
use krilla::geom::{PathBuilder, Point, Transform};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::{Fill, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::TextDirection;
use pages::{BODY, Colour, Mark, PAGE, Pages, RULE, Style};

use super::content::{KIND_OF_DOCUMENT, content};
use crate::analysis::{Analysis, Subject};
use crate::diagram::{Font, Ink, Shape, Text};
use crate::output::OutputError;

pub fn pdf(subject: &Subject, analysis: &Analysis) -> Result<Vec<u8>, OutputError> {
    let fonts = Fonts::load().ok_or_else(|| OutputError::Pdf("its fonts cannot be read".to_owned()))?;
    let (content, mut document) = (content(subject, analysis), Document::new());
    document.set_metadata(Metadata::new().title(format!("{}: {KIND_OF_DOCUMENT}", content.title)));
    for marks in Pages::of(&fonts, &content).pages {
        let mut page = document.start_page_with(PageSettings::from_wh(PAGE.x, PAGE.y).unwrap_or_default());
        let mut pen = Pen { surface: page.surface(), fonts: &fonts };
        marks.iter().for_each(|mark| pen.mark(mark));
    }
    document.finish().map_err(|error| OutputError::Pdf(format!("{error:?}")))
}

struct Pen<'a> {
    surface: Surface<'a>,
    fonts: &'a Fonts,
}

fn light(ink: Ink) -> Colour {
    ink.rgb(false)
}

fn stroke([red, green, blue]: Colour, width: f32) -> Stroke {
    Stroke { paint: rgb::Color::new(red, green, blue).into(), width, ..Stroke::default() }
}

/// A rounded rectangle's outline, as a polygon fine enough to pass for curves.
fn outline(rect: Rect, radius: f32) -> Vec<Pos2> {
    const STEPS: u8 = 8;
    let radius = radius.min(rect.width() / 2.0).min(rect.height() / 2.0).max(0.0);
    let inner = rect.shrink(radius);
    let corners = [inner.right_bottom(), inner.left_bottom(), inner.left_top(), inner.right_top()]
        .into_iter()
        .zip(0_u8..);
    let arc = |(centre, quarter): (Pos2, u8)| {
        (0..=STEPS).map(move |step| {
            centre
                + egui::Vec2::angled(
                    f32::from(quarter * STEPS + step) / f32::from(STEPS) * std::f32::consts::FRAC_PI_2,
                ) * radius
        })
    };
    corners.flat_map(arc).collect()
}

impl Pen<'_> {
    fn use_colours(&mut self, fill: Option<Colour>, stroke: Option<Stroke>) {
        self.surface.set_fill(fill.map(|[red, green, blue]| Fill {
            paint: rgb::Color::new(red, green, blue).into(),
            ..Fill::default()
        }));
        self.surface.set_stroke(stroke);
    }

    fn path(&mut self, points: &[Pos2], is_closed: bool, fill: Option<Colour>, stroke: Option<Stroke>) {
        let mut path = PathBuilder::new();
        points.iter().take(1).for_each(|at| path.move_to(at.x, at.y));
        points.iter().skip(1).for_each(|at| path.line_to(at.x, at.y));
        if is_closed {
            path.close();
        }
        // With neither, the surface would fill it in black.
        if let Some(path) = path.finish().filter(|_| fill.is_some() || stroke.is_some()) {
            self.use_colours(fill, stroke);
            self.surface.draw_path(&path);
        }
    }

    fn text(&mut self, at: Pos2, style: Style, text: &str) {
        if !text.is_empty() {
            self.use_colours(Some(style.colour), None);
            self.surface.draw_text(
                Point::from_xy(at.x, at.y),
                self.fonts.font(style.face),
                style.size,
                text,
                false,
                TextDirection::LeftToRight,
            );
        }
    }

    fn mark(&mut self, mark: &Mark) {
        match mark {
            Mark::Text(at, style, text) => self.text(*at, *style, text),
            Mark::Rule(y) => self.path(
                &[pos2(BODY.left(), *y), pos2(BODY.right(), *y)],
                false,
                None,
                Some(stroke(RULE, 0.4)),
            ),
            Mark::Picture { items, from, to, scale } => {
                let shift = to.to_vec2() - from.to_vec2() * *scale;
                self.surface.push_transform(&Transform::from_row(*scale, 0.0, 0.0, *scale, shift.x, shift.y));
                items.iter().flat_map(|item| &item.shapes).for_each(|shape| self.shape(shape));
                self.surface.pop();
            }
        }
    }

    fn shape(&mut self, shape: &Shape) {
        let line = |ink| stroke(light(ink), 1.3);
        match shape {
            Shape::Box { rect, radius, fill, stroke } => {
                self.path(&outline(*rect, *radius), true, fill.map(light), stroke.map(line))
            }
            Shape::Line { points, ink, dashed } => {
                let dash = dashed.then(|| StrokeDash { array: vec![5.0, 4.0], offset: 0.0 });
                self.path(points, false, None, Some(Stroke { dash, ..line(*ink) }));
            }
            Shape::Arrowhead { points, ink } => self.path(points, true, Some(light(*ink)), None),
            Shape::Text(text) => self.words(text),
            Shape::Tokens { centre, count } => {
                Shape::tokens(*centre, *count).iter().for_each(|shape| self.shape(shape))
            }
        }
    }

    fn words(&mut self, text: &Text) {
        let face = match text.font {
            Font::Title => Face::Bold,
            Font::Caption => Face::Regular,
            Font::Code => Face::Code,
        };
        let (size, shown) = (text.font.size(), self.fonts.showable(face, &text.text));
        let before = self.fonts.width(face, &shown) * size * Align::to_factor(text.align);
        self.text(
            text.at + vec2(-before, 0.35 * size),
            Style { face, size, colour: light(text.ink) },
            &shown,
        );
    }
}
