//! Sets a document's blocks as one column of strips, between any two of which a page could end.

use std::ops::Range;

use egui::emath::{Align, Rangef, Rect, pos2};

use super::pages::Mark;
use crate::analysis::Standing;
use crate::diagram::pen::{self, Style};
use crate::diagram::typeface::{Face, STAND_IN, Typefaces};
use crate::diagram::{Ink, Scene, Shape};
use crate::report::document::{Block, Document, KIND_OF_DOCUMENT, Step, mark};
use crate::report::figure::{self, ROOM};

const LEADING: f32 = 1.36;
const GAP: f32 = 6.0;
/// More lines than this may be parted by a page's end.
const MOST_KEPT: usize = 6;

pub const TEXT: Style = Style { face: Face::Regular, size: 9.5, ink: Ink::Text };
pub const ASIDE: Style = Style { size: 8.3, ink: Ink::Faint, ..TEXT };
pub const DENSE: Style = Style { size: 7.5, ..TEXT };

#[derive(Clone, Default)]
pub struct Strip<'a> {
    /// Above it, except at the top of a page.
    pub gap: f32,
    pub height: f32,
    /// From its top left corner.
    pub marks: Vec<Mark<'a>>,
    pub keeps_next: bool,
    /// The strips to repeat above it at the top of a page.
    pub head: Range<usize>,
    pub starts_section: bool,
    pub ends_front: bool,
}

/// Lines of text, each with its left edge.
pub type Lines = Vec<(f32, Style, String)>;

pub struct Flow<'a> {
    pub fonts: &'a Typefaces,
    pub strips: Vec<Strip<'a>>,
    /// Above the next strip.
    gap: f32,
}

pub fn bold(size: f32, ink: Ink) -> Style {
    Style { face: Face::Bold, size, ink }
}

/// Of a verdict's words, and of the ground behind them.
pub fn inks(standing: Standing) -> (Ink, Ink) {
    match standing {
        Standing::Holds => (Ink::Good, Ink::GoodWash),
        Standing::Warning | Standing::Unknown => (Ink::Warning, Ink::Raised),
        Standing::Violated => (Ink::Error, Ink::ErrorWash),
    }
}

impl Strip<'_> {
    /// The scale of its picture, if it is one.
    pub fn picture(&self) -> Option<f32> {
        if let [Mark::Picture { scale, .. }] = self.marks[..] { Some(scale) } else { None }
    }

    pub fn shrunk_by(&self, height: f32) -> Self {
        let mut strip = Self { height: self.height - height, ..self.clone() };
        if let [Mark::Picture { window, to, scale, .. }] = &mut strip.marks[..] {
            *scale *= strip.height / self.height;
            to.x = (ROOM.x - window.width() * *scale) / 2.0;
        }
        strip
    }
}

impl<'a> Flow<'a> {
    pub fn new(fonts: &'a Typefaces) -> Self {
        Self { fonts, strips: Vec::new(), gap: 0.0 }
    }

    /// `sections` has the page of each, as far as that is known.
    pub fn of(fonts: &'a Typefaces, document: &'a Document, sections: &[(usize, f32)]) -> Self {
        let mut this = Self::new(fonts);
        this.text(bold(10.0, Ink::Accent), KIND_OF_DOCUMENT);
        this.text(bold(23.0, Ink::Text), &document.title);
        let mut follows_heading = false;
        for (number, block) in document.numbered() {
            this.gap += GAP;
            if matches!(block, Block::Banner(..) | Block::Aside(_)) {
                this.keep();
            }
            match block {
                Block::Contents => this.contents(document, sections),
                _ => this.block(number, block),
            }
            let is_heading = matches!(block, Block::Heading(_) | Block::Subheading(_));
            if is_heading || follows_heading && matches!(block, Block::Paragraph(_)) {
                this.keep();
            }
            follows_heading = is_heading;
        }
        this
    }

    fn block(&mut self, number: usize, block: &'a Block) {
        let first = self.strips.len();
        match block {
            Block::Heading(text) => {
                self.gap += 16.0;
                self.hanging(
                    (bold(15.0, Ink::Accent), &number.to_string()),
                    22.0,
                    bold(15.0, Ink::Text),
                    text,
                );
                self.strips[first].starts_section = true;
                self.keep();
                self.rule(2.0, Ink::Outline);
                self.gap += 2.0;
            }
            Block::Subheading(text) => {
                self.gap += 7.0;
                self.text(bold(11.0, Ink::Text), text);
                self.gap -= 3.0;
            }
            Block::Paragraph(text) => self.text(TEXT, text),
            Block::Aside(text) => self.text(ASIDE, text),
            Block::Banner(standing, text) => {
                let (ink, ground) = inks(*standing);
                self.gap += 2.0;
                self.space(6.0);
                self.row(&[self.cell(
                    12.0,
                    ROOM.x - 24.0,
                    Align::Min,
                    bold(11.0, ink),
                    &format!("{} {text}", mark(*standing)),
                )]);
                self.keep();
                self.space(6.0);
                self.shade(first, Rangef::new(0.0, 3.0), ink);
                self.shade(first, Rangef::new(0.0, ROOM.x), ground);

                self.gap += 2.0;
            }
            Block::Facts(facts) => {
                let style = Style { size: 9.0, ..TEXT };
                let name = |(name, _): &(String, String)| self.fonts.width(style.face, name) * style.size;
                let indent = facts.iter().map(name).fold(0.0, f32::max) + 16.0;
                for (at, (name, fact)) in facts.iter().enumerate() {
                    if at > 0 {
                        self.keep();
                    }
                    self.hanging((Style { ink: Ink::Faint, ..style }, name), indent, style, fact);
                }
            }
            Block::Table(table) => {
                self.gap += 2.0;
                self.table(table);
                self.gap += 2.0;
            }
            Block::Figure(scene, caption) => self.figure(scene, &format!("Figure {number}. {caption}")),
            Block::Steps(steps) => {
                for (at, step) in steps.iter().enumerate() {
                    if (1..3).contains(&at) {
                        self.keep();
                    }
                    self.step(step);
                }
            }
            Block::Bullets(items) => items.iter().for_each(|item| {
                self.hanging((TEXT, "•"), 12.0, TEXT, item);
                self.gap += 1.5;
            }),
            Block::Index(items) => {
                // Across and then down, since the list may go on over a page's end.
                let width = ROOM.x / 3.0;
                for (row, items) in items.chunks(3).enumerate() {
                    if (1..4).contains(&row) {
                        self.keep();
                    }
                    let cell = |(item, at): (&String, u8)| {
                        self.cell(f32::from(at) * width, width - GAP, Align::Min, DENSE, item)
                    };
                    self.row(&items.iter().zip(0..).map(cell).collect::<Vec<_>>());
                }
            }
            Block::Contents => {}
        }
    }

    fn contents(&mut self, document: &Document, pages: &[(usize, f32)]) {
        if let Some(codes) = self.fonts.lacking() {
            let notice = format!(
                "This PDF's fonts lack {codes}. Such a character is written as its code in the text, and as \
                 {STAND_IN} in pictures. The HTML report shows it."
            );
            self.text(Style { ink: Ink::Warning, ..ASIDE }, &notice);
        }
        self.gap += 7.0;
        self.text(bold(11.0, Ink::Text), "Contents");
        self.gap += 2.0;
        let sections: Vec<_> = document.sections().collect();
        let (rows, width) = (sections.len().div_ceil(2), ROOM.x / 2.0 - 14.0);
        for row in 0..rows {
            let entries = [(row, 0.0), (rows + row, ROOM.x - width)].into_iter().filter_map(|(at, left)| {
                let ((number, title), page) = (sections.get(at)?, pages.get(at).map_or(0, |it| it.0) + 1);
                Some([
                    self.cell(
                        left,
                        width,
                        Align::Min,
                        Style { ink: Ink::Accent, ..TEXT },
                        &number.to_string(),
                    ),
                    self.cell(left + 16.0, width - 40.0, Align::Min, TEXT, title),
                    self.cell(left, width, Align::Max, Style { ink: Ink::Faint, ..TEXT }, &page.to_string()),
                ])
            });
            let cells: Vec<_> = entries.flatten().collect();
            self.keep();
            self.row(&cells);
        }
        self.strips.last_mut().into_iter().for_each(|last| last.ends_front = true);
    }

    fn step(&mut self, step: &Step) {
        let (first, indent) = (self.strips.len(), 34.0);
        let details = step.details.iter().map(|it| (Style { size: 9.0, ..TEXT }, it));
        let caveats = step.caveats.iter().map(|it| (Style { size: 9.0, ink: Ink::Warning, ..TEXT }, it));
        let lines = [(bold(TEXT.size, Ink::Text), &step.title)].into_iter().chain(details).chain(caveats);
        let lines =
            lines.flat_map(|(style, text)| self.cell(indent, ROOM.x - indent, Align::Min, style, text));
        self.row(&[
            self.cell(0.0, indent - 10.0, Align::Max, TEXT, &format!("{}.", step.number)),
            lines.collect(),
        ]);
        self.strips.last_mut().into_iter().for_each(|last| last.height += 3.0);
        if step.repeats {
            self.shade(first, Rangef::new(indent - 6.5, indent - 4.5), Ink::Error);
        }
    }

    fn figure(&mut self, scene: &'a Scene, caption: &str) {
        // So that the first page can tell of characters that only a picture has.
        for shape in scene.items.iter().flat_map(|item| &item.shapes) {
            if let Shape::Text(text) = shape {
                pen::set(self.fonts, text);
            }
        }
        for figure::Part { window, scale, remark } in figure::parts(scene) {
            let to = pos2((ROOM.x - window.width() * scale) / 2.0, 0.0);
            self.push(window.height() * scale, vec![Mark::Picture { scene, window, to, scale }]);
            if let Some(remark) = remark {
                self.keep();
                self.row(&[self.cell(0.0, ROOM.x, Align::Center, ASIDE, &remark)]);
            }
            self.gap += 4.0;
        }
        self.keep();
        self.row(&[self.cell(0.0, ROOM.x, Align::Center, ASIDE, caption)]);
        self.gap += 4.0;
    }

    fn push(&mut self, height: f32, marks: Vec<Mark<'a>>) {
        let gap = std::mem::take(&mut self.gap);
        self.strips.push(Strip { gap, height, marks, ..Strip::default() });
    }

    /// The last strip stays on one page with the next.
    pub fn keep(&mut self) {
        self.strips.last_mut().into_iter().for_each(|last| last.keeps_next = true);
    }

    pub fn space(&mut self, height: f32) {
        self.push(height, Vec::new());
        self.keep();
    }

    /// A line across the page, so far below the last strip.
    pub fn rule(&mut self, below: f32, ink: Ink) {
        self.push(
            below + 0.5,
            vec![Mark::Patch(Rect::from_x_y_ranges(0.0..=ROOM.x, below..=below + 0.5), ink)],
        );
    }

    /// Puts a ground behind the strips from this one on.
    pub fn shade(&mut self, first: usize, across: Rangef, ink: Ink) {
        for strip in &mut self.strips[first..] {
            // A little overlap hides the seams.
            strip.marks.insert(0, Mark::Patch(Rect::from_x_y_ranges(across, -0.4..=strip.height), ink));
        }
    }

    pub fn cell(&self, left: f32, width: f32, align: Align, style: Style, text: &str) -> Lines {
        let place = |line: String| {
            let spare = width - self.fonts.width(style.face, &line) * style.size;
            (left + spare * align.to_factor(), style, line)
        };
        self.fonts.wrap(style.face, text, width / style.size).into_iter().map(place).collect()
    }

    /// Cells side by side.
    pub fn row(&mut self, cells: &[Lines]) {
        let count = cells.iter().map(Vec::len).max().unwrap_or(0);
        for at in 0..count {
            let lines = || cells.iter().filter_map(|lines| lines.get(at));
            let size = lines().map(|(_, style, _)| style.size).fold(0.0, f32::max);
            let marks =
                lines().map(|(left, style, text)| Mark::Text(pos2(*left, 1.04 * size), *style, text.clone()));
            self.push(size * LEADING, marks.collect());
            if at + 1 < count && (count <= MOST_KEPT || at == 0 || at + 2 == count) {
                self.keep();
            }
        }
    }

    fn text(&mut self, style: Style, text: &str) {
        self.row(&[self.cell(0.0, ROOM.x, Align::Min, style, text)]);
    }

    fn hanging(&mut self, tag: (Style, &str), indent: f32, style: Style, text: &str) {
        let tag = self.cell(0.0, indent, Align::Min, tag.0, tag.1);
        self.row(&[tag, self.cell(indent, ROOM.x - indent, Align::Min, style, text)]);
    }
}
