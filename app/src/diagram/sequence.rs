//! A sequence chart: a line for each party, and a row for each thing that happened. A long or wide
//! one is cut into stretches, each with only its own parties, so that it always fits a page.

use std::collections::BTreeSet;
use std::ops::Range;

use egui::emath::{Align, Rect, Vec2, pos2, vec2};

use super::label::wrap;
use super::{Font, Ink, Item, Scene, Shape, Text};

const WIDTH: f32 = 800.0;
const GUTTER: f32 = 40.0;
const WIDEST_COLUMN: f32 = 240.0;
const MOST_ROWS: usize = 18;
const CHARACTER: f32 = 7.0;
const FEWEST_COLUMNS: usize = 4;
const ROW_GAP: f32 = 7.0;

#[derive(Default)]
pub struct Chart {
    pub parties: Vec<String>,
    /// How many parties fit side by side.
    pub abreast: usize,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    /// Of the story's step, counted from 1.
    pub step: usize,
    /// Whether it is in the part that can go on for ever.
    pub repeats: bool,
    pub line: Option<Line>,
    pub marks: Vec<(usize, Tone, String)>,
}

pub enum Line {
    Message {
        from: usize,
        to: usize,
        name: String,
    },
    /// Joins the row's marks.
    Firing(String),
}

#[derive(Clone, Copy)]
pub enum Tone {
    Input,
    State,
    Remark,
    Trouble,
}

impl Row {
    fn parties(&self) -> impl Iterator<Item = usize> {
        let ends = match self.line {
            Some(Line::Message { from, to, .. }) => vec![from, to],
            _ => Vec::new(),
        };
        self.marks.iter().map(|mark| mark.0).chain(ends)
    }
}

pub fn sequence(chart: &Chart) -> Scene {
    let (mut all, mut rows, mut top) = (Scene::default(), &chart.rows[..], 0.0);
    while let Some(first) = rows.first() {
        let mut parties: BTreeSet<_> = first.parties().collect();
        let fits = |row: &&Row| {
            let more: BTreeSet<_> = parties.iter().copied().chain(row.parties()).collect();
            (more.len() <= chart.abreast).then(|| parties = more).is_some()
        };
        let most = rows.len().div_ceil(rows.len().div_ceil(MOST_ROWS));
        let (now, later) = rows.split_at(1 + rows[1..most].iter().take_while(fits).count());
        let column = (WIDTH / parties.len() as f32).min(WIDEST_COLUMN);
        let item = Stretch { parties: parties.into_iter().collect(), column, y: top }.draw(chart, now);
        (rows, top) = (later, item.bounds().bottom() + 24.0);
        all.items.push(item);
    }
    all
}

struct Stretch {
    parties: Vec<usize>,
    column: f32,
    y: f32,
}

impl Stretch {
    fn x(&self, party: usize) -> f32 {
        GUTTER + (self.parties.partition_point(|&it| it < party) as f32 + 0.5) * self.column
    }

    /// Words in a box that hangs from the present height, and stays within the chart.
    fn boxed(&self, x: f32, text: &str, room: f32, ink: Ink, ground: (Ink, Option<Ink>)) -> Vec<Shape> {
        let (font, room) = (Font::Caption, room - 12.0);
        let widest =
            |lines: &[Range<usize>]| lines.iter().map(|it| font.width(&text[it.clone()])).fold(0.0, f32::max);
        let wrapped = |columns| wrap(text, 0..text.len(), columns);
        let mut tries = (FEWEST_COLUMNS..=(room / CHARACTER) as usize).rev().map(wrapped);
        let lines = tries.find(|lines| widest(lines) <= room).unwrap_or_else(|| wrapped(FEWEST_COLUMNS));
        let (width, count) = (widest(&lines) + 10.0, lines.len() as f32);
        let right = GUTTER + self.column * self.parties.len() as f32;
        let left = (x - width / 2.0).min(right - width).max(GUTTER);
        let rect = Rect::from_min_size(pos2(left, self.y), vec2(width, count * font.line_height() + 6.0));
        let words = lines.into_iter().zip(0_u16..).map(|(line, row)| {
            let down = 3.0 + (f32::from(row) + 0.5) * font.line_height();
            Shape::centred(rect.center_top() + Vec2::DOWN * down, &text[line], font, ink)
        });
        [Shape::Box { rect, radius: 6.0, fill: Some(ground.0), stroke: ground.1 }]
            .into_iter()
            .chain(words)
            .collect()
    }

    fn pass(&mut self, shapes: &[Shape]) {
        self.y = shapes.iter().map(|it| it.bounds().bottom()).fold(self.y, f32::max);
    }

    fn draw(mut self, chart: &Chart, rows: &[Row]) -> Item {
        let (top, ground) = (self.y, (Ink::AccentWash, Some(Ink::Accent)));
        let head =
            |&party: &usize| self.boxed(self.x(party), &chart.parties[party], self.column, Ink::Text, ground);
        let mut shapes: Vec<_> = self.parties.iter().flat_map(head).collect();
        self.pass(&shapes);
        for (at, row) in rows.iter().enumerate() {
            let start = self.y;
            self.y += ROW_GAP;
            if at == 0 || rows[at - 1].step != row.step {
                let (at, number) = (pos2(GUTTER - 12.0, self.y + 10.5), row.step.to_string());
                shapes.push(Shape::Text(Text::new(at, Align::Max, &number, Font::Caption, Ink::Faint)));
            }
            shapes.extend(self.row(row));
            let bar = Rect::from_x_y_ranges(GUTTER - 7.0..=GUTTER - 4.0, start..=self.y);
            shapes.extend(row.repeats.then(|| Shape::patch(bar, 0.0, Ink::Error)));
        }
        let lifeline = |&party: &usize| Shape::Line {
            points: vec![pos2(self.x(party), top), pos2(self.x(party), self.y + ROW_GAP)],
            ink: Ink::Rule,
            dashed: false,
        };
        Item::decoration(self.parties.iter().map(lifeline).chain(shapes).collect())
    }

    fn row(&mut self, row: &Row) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let (xs, plain) = (row.parties().map(|party| self.x(party)), (Ink::Canvas, None));
        let (left, right) = xs.fold((f32::MAX, f32::MIN), |(left, right), x| (left.min(x), right.max(x)));
        let (middle, room) = (left.midpoint(right), (right - left).max(WIDEST_COLUMN));
        match &row.line {
            Some(Line::Message { from, to, name }) => {
                shapes = self.boxed(middle, name, room, Ink::Message, plain);
                self.pass(&shapes);
                let (start, end) = (pos2(self.x(*from), self.y), pos2(self.x(*to), self.y));
                let (out, down) = (vec2(28.0, 0.0), vec2(0.0, 12.0));
                let points = if from == to {
                    vec![start, start + out, end + out + down, end + down]
                } else {
                    vec![start, end]
                };
                shapes.extend(Shape::inked_arrow(points, Ink::Message, false));
            }
            Some(Line::Firing(name)) => {
                shapes = self.boxed(middle, name, room, Ink::Trigger, plain);
                self.pass(&shapes);
                let points = vec![pos2(left, self.y + 10.5), pos2(right, self.y + 10.5)];
                shapes.push(Shape::Line { points, ink: Ink::Wire, dashed: false });
            }
            None => {}
        }
        for (party, tone, text) in &row.marks {
            let (ink, ground) = match tone {
                Tone::Input => (Ink::Trigger, (Ink::Label, None)),
                Tone::State => (Ink::Text, (Ink::Surface, Some(Ink::Outline))),
                Tone::Remark => (Ink::Faint, plain),
                Tone::Trouble => (Ink::Error, (Ink::ErrorWash, None)),
            };
            let room = if row.marks.len() == 1 { 1.2 * WIDEST_COLUMN } else { self.column };
            shapes.extend(self.boxed(self.x(*party), text, room, ink, ground));
        }
        self.pass(&shapes);
        shapes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagram::typeface::{Face, Typefaces};

    #[test]
    fn headings_in_capitals_keep_to_their_columns_and_their_boxes() {
        let names = [
            "ОЖИДАНИЕ ПОДТВЕРЖДЕНИЯ",
            "ЖЖЖШШШЩЩЩЮЮЮ",
            "WAITING_FOR_PAYMENT_OK",
            "WAREHOUSE_COMMAND_DONE",
            "ΑΝΑΜΟΝΗ",
        ];
        let marks = (0..names.len()).map(|party| (party, Tone::Remark, "1".to_owned())).collect();
        let rows = vec![Row { marks, ..Row::default() }];
        let scene = sequence(&Chart { parties: names.map(str::to_owned).into(), abreast: 9, rows });
        let (fonts, mut boxes) = (Typefaces::load().unwrap(), Vec::<Rect>::new());
        for shape in &scene.items[0].shapes {
            match shape {
                Shape::Box { rect, .. } => {
                    assert!(boxes.iter().all(|other| !other.intersects(*rect)), "{rect:?}");
                    boxes.push(*rect);
                }
                Shape::Text(Text { text, font, .. }) if text != "0" => {
                    let width = fonts.width(Face::Regular, text) * font.size();
                    assert!(width <= boxes.last().unwrap().width(), "{text}");
                }
                _ => {}
            }
        }
        assert_eq!(boxes.len(), 2 * names.len());
    }
}
