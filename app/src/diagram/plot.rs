//! Curves and bars with their confidence intervals.

use egui::emath::{Align, Pos2, Rect, pos2, remap, vec2};

use super::{Font, Ink, Item, Scene, Shape, Text};

const INKS: [Ink; 6] = [Ink::Accent, Ink::Warning, Ink::Good, Ink::Guard, Ink::Error, Ink::Faint];
pub const MOST_SERIES: usize = INKS.len();
const FRAME: Rect = Rect { min: pos2(0.0, 0.0), max: pos2(560.0, 190.0) };
/// How far the legend starts to the left of the frame, under the numbers of the y axis.
const LEGEND_OVERHANG: f32 = 30.0;

pub struct Plot {
    pub style: Style,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy)]
pub enum Style {
    /// Samples that are further apart than `step` are not joined.
    Curves { step: f64 },
    /// The series share each stretch of so much of the x axis.
    Bars { width: f64 },
}

pub struct Axis {
    pub title: String,
    /// Evenly spaced, from one end to the other.
    pub ticks: Vec<f64>,
}

pub struct Series {
    pub name: String,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    pub low: f64,
    pub high: f64,
}

/// The colour of a series, by its position.
pub fn ink(series: usize) -> Ink {
    INKS[series % INKS.len()]
}

impl Axis {
    fn place(&self, value: f64, from: f32, to: f32) -> f32 {
        let (Some(&first), Some(&last)) = (self.ticks.first(), self.ticks.last()) else { return from };
        remap(value, first..=last, f64::from(from)..=f64::from(to)) as f32
    }

    fn label(&self, tick: f64) -> String {
        let step = if let [first, second, ..] = self.ticks[..] { second - first } else { 1.0 };
        format!("{tick:.*}", (-step.log10() - 1e-6).ceil().clamp(0.0, 9.0) as usize)
    }
}

fn line(points: Vec<Pos2>, ink: Ink) -> Shape {
    Shape::Line { points, ink, dashed: false }
}

fn words(at: Pos2, align: Align, text: &str, ink: Ink) -> Shape {
    Shape::Text(Text::new(at, align, text, Font::Caption, ink))
}

impl Plot {
    fn at(&self, x: f64, y: f64) -> Pos2 {
        pos2(self.x.place(x, FRAME.left(), FRAME.right()), self.y.place(y, FRAME.bottom(), FRAME.top()))
    }

    pub fn scene(&self) -> Scene {
        let series = self.series.iter().enumerate().map(|(at, series)| self.marks(at, series));
        let groups = [self.axes()].into_iter().chain(series).chain([self.legend()]);
        Scene { items: groups.map(Item::decoration).collect() }
    }

    fn axes(&self) -> Vec<Shape> {
        let mut shapes = vec![
            words(FRAME.left_top() - vec2(0.0, 18.0), Align::Min, &self.y.title, Ink::Text),
            words(FRAME.center_bottom() + vec2(0.0, 32.0), Align::Center, &self.x.title, Ink::Text),
        ];
        for &tick in &self.y.ticks {
            let y = self.at(0.0, tick).y;
            shapes.push(line(vec![pos2(FRAME.left(), y), pos2(FRAME.right(), y)], Ink::Rule));
            shapes.push(words(pos2(FRAME.left() - 8.0, y), Align::Max, &self.y.label(tick), Ink::Faint));
        }
        for &tick in &self.x.ticks {
            let foot = pos2(self.at(tick, 0.0).x, FRAME.bottom());
            shapes.push(line(vec![foot, foot + vec2(0.0, 4.0)], Ink::Outline));
            // A bar stands for its whole bin, wherever in it the bar is.
            let is_edge = matches!(self.style, Style::Bars { .. });
            shapes.extend(is_edge.then(|| line(vec![foot, pos2(foot.x, FRAME.top())], Ink::Outline)));
            shapes.push(words(foot + vec2(0.0, 14.0), Align::Center, &self.x.label(tick), Ink::Faint));
        }
        shapes.push(line(vec![FRAME.left_bottom(), FRAME.right_bottom()], Ink::Outline));
        shapes
    }

    fn marks(&self, at: usize, series: &Series) -> Vec<Shape> {
        let (ink, count, mut shapes) = (ink(at), self.series.len() as f64, Vec::new());
        // Side by side, so that no interval hides another.
        let share = match self.style {
            Style::Curves { step } => 0.5 * step / count,
            Style::Bars { width } => 0.85 * width / count,
        };
        let x = |sample: &Sample| sample.x + share * (at as f64 - (count - 1.0) / 2.0);
        let whisker = |it: &Sample, ink| line(vec![self.at(x(it), it.low), self.at(x(it), it.high)], ink);
        match self.style {
            Style::Curves { step } => {
                for run in series.samples.chunk_by(|one, next| next.x - one.x <= step) {
                    shapes.push(line(run.iter().map(|it| self.at(x(it), it.y)).collect(), ink));
                }
                for it in &series.samples {
                    shapes.extend([whisker(it, ink), Shape::dot(self.at(x(it), it.y), 2.2, ink)]);
                }
            }
            Style::Bars { .. } => {
                for it in &series.samples {
                    let (top, foot) =
                        (self.at(x(it) - share * 0.45, it.y), self.at(x(it) + share * 0.45, 0.0));
                    shapes.extend([
                        Shape::patch(Rect::from_two_pos(top, foot), 0.0, ink),
                        whisker(it, Ink::Text),
                    ]);
                }
            }
        }
        shapes
    }

    fn legend(&self) -> Vec<Shape> {
        let width = self.series.iter().map(|it| Font::Caption.width(&it.name) + 18.0).fold(80.0, f32::max);
        let (columns, mut shapes) =
            (((FRAME.width() + LEGEND_OVERHANG) / width).max(1.0) as usize, Vec::new());
        for (index, series) in self.series.iter().enumerate() {
            let cell = vec2((index % columns) as f32 * width, (index / columns) as f32 * 18.0);
            let at = FRAME.left_bottom() + vec2(-LEGEND_OVERHANG, 56.0) + cell;
            shapes.push(Shape::patch(
                Rect::from_center_size(at + vec2(6.0, 0.0), vec2(12.0, 12.0)),
                2.0,
                ink(index),
            ));
            shapes.push(words(at + vec2(18.0, 0.0), Align::Min, &series.name, Ink::Text));
        }
        shapes
    }
}
