//! Puts a document's strips on A4 pages, in points.

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};

use super::flow::{ASIDE, Flow, Strip};
use crate::diagram::pen::Style;
use crate::diagram::typeface::Typefaces;
use crate::diagram::{Ink, Scene};
use crate::report::document::Document;
use crate::report::figure::{LEAST_SCALE, ROOM};

pub const PAGE: Vec2 = vec2(595.0, 842.0);
pub const BODY: Rect = Rect { min: pos2(48.0, 48.0), max: pos2(48.0 + ROOM.x, 788.0) };
const FOOT: f32 = 20.0;

#[derive(Clone)]
pub enum Mark<'a> {
    /// At the left end of its baseline.
    Text(Pos2, Style, String),
    Patch(Rect, Ink),
    /// What is seen of a scene through a window, whose corner goes to `to`.
    Picture {
        scene: &'a Scene,
        window: Rect,
        to: Pos2,
        scale: f32,
    },
}

pub struct Pages<'a> {
    pub pages: Vec<Vec<Mark<'a>>>,
    /// The page of each section, from 0, and the height at which it starts.
    pub sections: Vec<(usize, f32)>,
    y: f32,
}

impl Mark<'_> {
    fn moved(mut self, by: Vec2) -> Self {
        match &mut self {
            Self::Text(at, ..) | Self::Picture { to: at, .. } => *at += by,
            Self::Patch(rect, _) => *rect = rect.translate(by),
        }
        self
    }
}

impl<'a> Pages<'a> {
    pub fn of(fonts: &'a Typefaces, document: &'a Document) -> Self {
        // The first page tells where the sections are and what the fonts lack, which a trial shows.
        let mut this = Self::set(&Flow::of(fonts, document, &[]));
        for _ in 0..2 {
            let trial = std::mem::take(&mut this.sections);
            this = Self::set(&Flow::of(fonts, document, &trial));
            if this.sections == trial {
                break;
            }
        }
        let count = this.pages.len();
        for (page, number) in this.pages.iter_mut().zip(1..) {
            let mut footer = Flow::new(fonts);
            let counter = format!("Page {number} of {count}");
            let cells = [
                footer.cell(0.0, 0.8 * ROOM.x, Align::Min, ASIDE, &document.footer),
                footer.cell(0.0, ROOM.x, Align::Max, ASIDE, &counter),
            ];
            footer.row(&cells);
            let marks = footer.strips.into_iter().take(1).flat_map(|strip| strip.marks);
            page.extend(marks.map(|mark| mark.moved(vec2(BODY.left(), BODY.bottom() + FOOT))));
        }
        this
    }

    fn set(flow: &Flow<'a>) -> Self {
        let mut this = Self { pages: vec![Vec::new()], sections: Vec::new(), y: BODY.top() };
        for group in flow.strips.chunk_by(|strip, _| strip.keeps_next) {
            let height: f32 = group.iter().map(|strip| strip.gap + strip.height).sum();
            let excess = this.y + height - BODY.bottom();
            // A picture gives a little, rather than leave much of a page empty.
            let slack = |strip: &Strip| {
                strip
                    .picture()
                    .map_or(0.0, |scale| strip.height * (1.0 - (1.04 * LEAST_SCALE / scale).min(1.0)))
            };
            let give: f32 = group.iter().map(slack).sum();
            let share = if excess > 0.0 && excess <= give { excess / give } else { 0.0 };
            for (at, strip) in group.iter().enumerate() {
                let strip = strip.shrunk_by(share * slack(strip));
                let is_full = this.y + strip.gap + strip.height > BODY.bottom() + 0.1
                    || at == 0 && excess > give && height <= BODY.height();
                if is_full && this.y > BODY.top() {
                    this.turn();
                    flow.strips[strip.head.clone()].iter().for_each(|head| this.put(head.clone()));
                }
                let ends_front = strip.ends_front && this.pages.len() == 1;
                this.put(strip);
                if ends_front {
                    this.y = BODY.bottom();
                }
            }
        }
        this
    }

    fn turn(&mut self) {
        self.pages.push(Vec::new());
        self.y = BODY.top();
    }

    fn put(&mut self, strip: Strip<'a>) {
        self.y += if self.y > BODY.top() { strip.gap } else { 0.0 };
        self.sections.extend(strip.starts_section.then_some((self.pages.len() - 1, self.y)));
        let corner = vec2(BODY.left(), self.y);
        if let Some(page) = self.pages.last_mut() {
            page.extend(strip.marks.into_iter().map(|mark| mark.moved(corner)));
        }
        self.y += strip.height;
    }
}

#[cfg(test)]
mod tests {
    use netwright_model::design::Design;
    use netwright_verifier::Limits;

    use super::*;
    use crate::analysis::Subject;
    use crate::report::Report;

    #[test]
    fn everything_lies_within_the_margins_and_no_character_is_dropped() {
        let text = include_str!("../../../../samples/faulty/never-stuck.ron");
        let (mut design, _) = Design::parse(&text.replace("Database", "База份")).unwrap();
        design.name = format!("Привет 份 {}", "W".repeat(90));
        design.about = "A wordy note. ".repeat(900);
        let subject = Subject::compile(design).unwrap();
        let (analysis, fonts) = (subject.analyse(&Limits::default()), Typefaces::load().unwrap());
        let document = Report::new(&subject, &analysis).document();
        let (mut all_text, body) = (String::new(), BODY.expand(1.0).with_max_y(BODY.bottom() + 2.0 * FOOT));
        for mark in Pages::of(&fonts, &document).pages.iter().flatten() {
            let rect = match mark {
                Mark::Text(at, style, text) => {
                    all_text.push_str(text);
                    Rect::from_min_size(*at, vec2(fonts.width(style.face, text) * style.size, 0.0))
                }
                Mark::Picture { window, to, scale, .. } => {
                    assert!(*scale >= LEAST_SCALE);
                    Rect::from_min_size(*to, window.size() * *scale)
                }
                Mark::Patch(rect, _) => *rect,
            };
            assert!(body.contains_rect(rect), "{rect:?}");
        }
        assert!(all_text.contains(&format!("Привет [U+4EFD] {}", "W".repeat(90))));
        assert!(all_text.contains("fonts lack U+4EFD"));
        assert_eq!(all_text.matches("wordy").count(), 900);
    }
}
