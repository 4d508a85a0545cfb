//! Draws a scene's shapes on anything that can fill a path and set a line of text.

use egui::emath::{Pos2, Rect, Vec2, vec2};

use super::typeface::{Face, Typefaces};
use super::{Font, Ink, Shape, Text};

pub const LINE_WIDTH: f32 = 1.3;
pub const DASHES: [f32; 2] = [5.0, 4.0];

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub face: Face,
    pub size: f32,
    pub ink: Ink,
}

pub trait Pen {
    fn fill(&mut self, outline: &[Pos2], ink: Ink);
    fn stroke(&mut self, points: &[Pos2], ink: Ink, is_dashed: bool);
    /// From the left end of its baseline.
    fn write(&mut self, at: Pos2, style: Style, text: &str);

    fn shape(&mut self, fonts: &Typefaces, shape: &Shape) {
        match shape {
            Shape::Box { rect, radius, fill, stroke } => {
                let outline = outline(*rect, *radius);
                fill.iter().for_each(|&ink| self.fill(&outline, ink));
                stroke.iter().for_each(|&ink| self.stroke(&outline, ink, false));
            }
            Shape::Line { points, ink, dashed } => self.stroke(points, *ink, *dashed),
            Shape::Arrowhead { points, ink } => self.fill(points, *ink),
            Shape::Text(text) => {
                let (face, shown) = set(fonts, text);
                let style = Style { face, size: text.font.size(), ink: text.ink };
                let before = fonts.width(face, &shown) * text.align.to_factor();
                self.write(text.at + vec2(-before, 0.35) * style.size, style, &shown);
            }
            Shape::Tokens { centre, count } => {
                Shape::tokens(*centre, *count).iter().for_each(|shape| self.shape(fonts, shape));
            }
        }
    }
}

/// The face of a picture's text, and what that face shows of it.
pub fn set(fonts: &Typefaces, text: &Text) -> (Face, String) {
    let suits_code = |c| fonts.has(Face::Code, c) || !fonts.has(Face::Regular, c);
    let face = match text.font {
        Font::Title => Face::Bold,
        Font::Code if text.text.chars().all(suits_code) => Face::Code,
        Font::Code | Font::Caption => Face::Regular,
    };
    (face, fonts.with_stand_ins(face, &text.text))
}

/// A rounded rectangle, as a closed polygon fine enough to pass for curves.
fn outline(rect: Rect, radius: f32) -> Vec<Pos2> {
    let radius = radius.min(rect.width() / 2.0).min(rect.height() / 2.0).max(0.0);
    let (inner, steps) = (rect.shrink(radius), radius.min(8.0) as u8);
    let corners = [inner.right_bottom(), inner.left_bottom(), inner.left_top(), inner.right_top()];
    let arc = |(centre, quarter): (Pos2, u8)| {
        (0..=steps).map(move |step| {
            let turn = f32::from(quarter) + f32::from(step) / f32::from(steps.max(1));
            centre + Vec2::angled(turn * std::f32::consts::FRAC_PI_2) * radius
        })
    };
    let mut points: Vec<_> = corners.into_iter().zip(0..).flat_map(arc).collect();
    points.extend(points.first().copied());
    points
}
