//! Sets a report's blocks on A4 pages, in points.

use egui::emath::{Pos2, Rect, pos2, vec2};

use super::fonts::{Face, Fonts};
use crate::analysis::{Standing, Story};
use crate::diagram::{Item, Scene};
use crate::report::content::{Block, Content, KIND_OF_DOCUMENT, Table, TableKind, mark, repetition};

pub const PAGE: egui::Vec2 = vec2(595.0, 842.0);
pub const BODY: Rect = Rect { min: pos2(50.0, 50.0), max: pos2(545.0, 785.0) };
const LEADING: f32 = 1.4;
const LARGEST_SCALE: f32 = 0.7;
const TALLEST_PICTURE: f32 = 645.0;
/// Wider than the gap between an arrow and its node.
const NARROWEST_CUT: f32 = 12.0;
const CELL_GAP: f32 = 6.0;

pub type Colour = [u8; 3];
const INK: Colour = [0x1d, 0x23, 0x30];
const FAINT: Colour = [0x5b, 0x64, 0x75];
pub const RULE: Colour = [0xd6, 0xda, 0xe2];

#[derive(Clone, Copy)]
pub struct Style {
    pub face: Face,
    pub size: f32,
    pub colour: Colour,
}

const TEXT: Style = Style { face: Face::Regular, size: 10.0, colour: INK };
const SMALL: Style = Style { size: 7.5, ..TEXT };

pub enum Mark<'a> {
    /// At the left end of its baseline.
    Text(Pos2, Style, String),
    /// Across the page, at this height.
    Rule(f32),
    /// Items of a scene, whose point `from` goes to `to`.
    Picture { items: Vec<&'a Item>, from: Pos2, to: Pos2, scale: f32 },
}

pub struct Pages<'a> {
    fonts: &'a Fonts,
    pub pages: Vec<Vec<Mark<'a>>>,
    y: f32,
}

fn colour_of(standing: Standing) -> Colour {
    match standing {
        Standing::Holds => [0x17, 0x70, 0x3a],
        Standing::Warning | Standing::Unknown => [0x8a, 0x5a, 0x00],
        Standing::Violated => [0xb3, 0x26, 0x1e],
    }
}

fn bold(size: f32) -> Style {
    Style { face: Face::Bold, size, colour: INK }
}

impl<'a> Pages<'a> {
    pub fn of(fonts: &'a Fonts, content: &'a Content) -> Self {
        let mut this = Self { fonts, pages: vec![Vec::new()], y: BODY.top() };
        this.text(Style { colour: FAINT, ..TEXT }, KIND_OF_DOCUMENT, 0.0);
        this.text(bold(22.0), content.title, 0.0);
        for (at, block) in content.blocks.iter().enumerate() {
            // A heading stays with the picture that it is about.
            let ahead = content.blocks[at + 1..]
                .iter()
                .take(2)
                .take_while(|it| matches!(it, Block::Paragraph(_) | Block::Picture(..)));
            let pictures = ahead.filter_map(|it| {
                if let Block::Picture(scene, _) = it {
                    slices(scene).first().map(|it| it.1.height() * it.2)
                } else {
                    None
                }
            });
            this.block(block, pictures.take(1).sum());
        }
        let count = this.pages.len();
        for (page, number) in this.pages.iter_mut().zip(1..) {
            let footer = format!("Page {number} of {count}");
            let left = BODY.right() - fonts.width(SMALL.face, &footer) * SMALL.size;
            page.push(Mark::Text(pos2(left, BODY.bottom() + 25.0), Style { colour: FAINT, ..SMALL }, footer));
        }
        this
    }

    fn put(&mut self, mark: Mark<'a>) {
        if let Some(page) = self.pages.last_mut() {
            page.push(mark);
        }
    }

    /// Says whether that took a new page.
    fn make_room(&mut self, height: f32) -> bool {
        let turns = self.y + height > BODY.bottom() && self.y > BODY.top();
        if turns {
            self.pages.push(Vec::new());
            self.y = BODY.top();
        }
        turns
    }

    fn text(&mut self, style: Style, text: &str, indent: f32) {
        self.row(&[(indent, BODY.width() - indent, style, text)], &mut |_| {});
    }

    /// Cells side by side, each with its left edge and width. `on_new_page` runs after each turn.
    fn row(&mut self, cells: &[(f32, f32, Style, &str)], on_new_page: &mut dyn FnMut(&mut Self)) {
        let wrapped: Vec<_> = cells
            .iter()
            .map(|(_, width, style, text)| self.fonts.wrap(style.face, text, width / style.size))
            .collect();
        let size = cells.iter().map(|(_, _, style, _)| style.size).fold(0.0, f32::max);
        let count = wrapped.iter().map(Vec::len).max().unwrap_or(0);
        for line in 0..count {
            if self.make_room(size * LEADING * if line == 0 { count.min(4) } else { 1 } as f32) {
                on_new_page(self);
            }
            for ((left, _, style, _), lines) in cells.iter().zip(&wrapped) {
                if let Some(text) = lines.get(line) {
                    self.put(Mark::Text(
                        pos2(BODY.left() + left, self.y + size),
                        *style,
                        text.trim_end().to_owned(),
                    ));
                }
            }
            self.y += size * LEADING;
        }
    }

    fn rule(&mut self) {
        self.put(Mark::Rule(self.y + 1.0));
        self.y += 2.5;
    }

    fn block(&mut self, block: &'a Block, picture_ahead: f32) {
        self.y += 6.0;
        match block {
            Block::Heading(text) | Block::Subheading(text) => {
                self.y += 8.0;
                self.make_room(70.0 + picture_ahead);
                self.text(bold(if matches!(block, Block::Heading(_)) { 15.0 } else { 11.0 }), text, 0.0);
            }
            Block::Paragraph(text) => self.text(TEXT, text, 0.0),
            Block::Headline(standing, text) => self.text(
                Style { colour: colour_of(*standing), ..bold(14.0) },
                &format!("{} {text}", mark(*standing)),
                0.0,
            ),
            Block::Facts(facts) => facts.iter().for_each(|(name, fact)| {
                self.hanging(name, Style { colour: FAINT, ..TEXT }, 50.0, TEXT, fact)
            }),
            Block::Bullets(items) => items.iter().for_each(|item| self.hanging("•", TEXT, 12.0, TEXT, item)),
            Block::Table(table) => self.table(table),
            Block::Story(story) => self.story(story),
            Block::Picture(scene, _) => self.picture(scene),
            Block::Index(items) => {
                let (rows, width) = (items.len().div_ceil(2), BODY.width() / 2.0);
                for at in 0..rows {
                    let right = items.get(rows + at).map_or("", String::as_str);
                    self.row(
                        &[(0.0, width - CELL_GAP, SMALL, &items[at]), (width, width, SMALL, right)],
                        &mut |_| {},
                    );
                }
            }
        }
    }

    fn hanging(&mut self, tag: &str, tag_style: Style, indent: f32, style: Style, text: &str) {
        self.row(&[(0.0, indent, tag_style, tag), (indent, BODY.width() - indent, style, text)], &mut |_| {});
    }

    fn story(&mut self, story: &Story) {
        for (step, number) in story.steps.iter().zip(1..) {
            self.hanging(&format!("{number}."), TEXT, 30.0, bold(TEXT.size), &step.title);
            step.details.iter().for_each(|detail| self.text(TEXT, detail, 30.0));
            step.caveats.iter().for_each(|it| {
                self.text(Style { colour: colour_of(Standing::Warning), ..TEXT }, it.text(), 30.0)
            });
            self.y += 2.0;
        }
        repetition(story).iter().for_each(|text| self.text(TEXT, text, 0.0));
    }

    fn table(&mut self, table: &Table) {
        let style =
            if matches!(table.kind, TableKind::Checks(_)) { Style { size: 9.0, ..TEXT } } else { SMALL };
        let widths = self.column_widths(table, style.size);
        let lefts: Vec<f32> =
            widths.iter().scan(0.0, |left, width| Some(std::mem::replace(left, *left + width))).collect();
        let set = |this: &mut Self,
                   texts: &[String],
                   style_of: &dyn Fn(usize, &str) -> Style,
                   on_new_page: &mut dyn FnMut(&mut Self)| {
            let row: Vec<_> = (texts.iter().enumerate())
                .map(|(at, text)| (lefts[at], widths[at] - CELL_GAP + 0.1, style_of(at, text), text.as_str()))
                .collect();
            this.row(&row, on_new_page);
            this.rule();
        };
        let head = &mut |this: &mut Self| set(this, &table.head, &|_, _| bold(style.size), &mut |_| {});
        head(self);
        for (row, texts) in table.rows.iter().enumerate() {
            let style_of = |column: usize, text: &str| match &table.kind {
                TableKind::Checks(standings) if column == 0 => {
                    Style { colour: standings.get(row).copied().map_or(INK, colour_of), ..bold(style.size) }
                }
                TableKind::Matrix if text == "0" => Style { colour: [0xa9, 0xb0, 0xbd], ..style },
                _ => style,
            };
            set(self, texts, &style_of, head);
        }
    }

    /// Narrow columns get what they need, and the others share what is left.
    fn column_widths(&self, table: &Table, size: f32) -> Vec<f32> {
        let widest = |column: usize| {
            let cells = table.rows.iter().chain([&table.head]).filter_map(|cells| cells.get(column));
            cells
                .map(|text| {
                    self.fonts.width(Face::Bold, &self.fonts.showable(Face::Bold, text)) * size + CELL_GAP
                })
                .fold(0.0, f32::max)
        };
        let mut widths: Vec<f32> = (0..table.head.len()).map(widest).collect();
        let mut order: Vec<usize> = (0..widths.len()).collect();
        order.sort_by(|&one, &other| widths[one].total_cmp(&widths[other]));
        let mut left = BODY.width();
        for (done, &column) in order.iter().enumerate() {
            widths[column] = widths[column].min(left / (order.len() - done) as f32);
            left -= widths[column];
        }
        widths
    }

    fn picture(&mut self, scene: &'a Scene) {
        for (items, bounds, scale) in slices(scene) {
            self.make_room(bounds.height() * scale);
            self.put(Mark::Picture { items, from: bounds.min, to: pos2(BODY.left(), self.y), scale });
            self.y += bounds.height() * scale + 8.0;
        }
    }
}

fn scale_for(width: f32, height: f32) -> f32 {
    LARGEST_SCALE.min(BODY.width() / width).min(TALLEST_PICTURE / height)
}

/// A scene, cut at its gaps if it is too tall for a page; each part with its bounds and a scale that fits a page.
fn slices(scene: &Scene) -> Vec<(Vec<&Item>, Rect, f32)> {
    let mut by_top: Vec<(usize, Rect)> =
        scene.items.iter().map(Item::bounds).enumerate().filter(|(_, it)| it.is_finite()).collect();
    by_top.sort_by(|one, other| one.1.top().total_cmp(&other.1.top()));
    let (across, mut parts) = (scene.bounds().x_range(), Vec::<(Vec<usize>, Rect)>::new());
    let is_whole = scene.bounds().height() * scale_for(scene.bounds().width(), 0.0) <= TALLEST_PICTURE;
    for (at, bounds) in by_top {
        match parts.last_mut().filter(|(_, part)| is_whole || bounds.top() <= part.bottom() + NARROWEST_CUT) {
            Some((items, part)) => {
                items.push(at);
                *part = part.union(bounds);
            }
            None => parts.push((vec![at], Rect::from_x_y_ranges(across, bounds.y_range()))),
        }
    }
    let slice = |(mut items, bounds): (Vec<usize>, Rect)| {
        // Later items are painted over earlier ones.
        items.sort_unstable();
        let scale = scale_for(bounds.width(), bounds.height());
        (items.into_iter().map(|at| &scene.items[at]).collect(), bounds, scale)
    };
    parts.into_iter().map(slice).collect()
}

#[cfg(test)]
mod tests {
    use netwright_model::design::Design;
    use netwright_verifier::Limits;

    use super::*;
    use crate::analysis::Subject;
    use crate::report::content::content;

    #[test]
    fn everything_lies_within_the_margins_and_no_character_is_dropped() {
        let (mut design, _) = Design::parse(include_str!("../../../../samples/door.ron")).unwrap();
        design.name = format!("Привет 份 {}", "W".repeat(90));
        let subject = Subject::compile(design).unwrap();
        let (analysis, fonts) = (subject.analyse(&Limits::default()), Fonts::load().unwrap());
        let content = content(&subject, &analysis);
        let (mut all_text, body) = (String::new(), BODY.expand(1.0).with_max_y(BODY.bottom() + 26.0));
        for mark in Pages::of(&fonts, &content).pages.iter().flatten() {
            let rect = match mark {
                Mark::Text(at, style, text) => {
                    all_text.push_str(text);
                    Rect::from_min_size(*at, vec2(fonts.width(style.face, text) * style.size, 0.0))
                }
                Mark::Picture { items, from, to, scale } => {
                    let bounds = items.iter().fold(Rect::NOTHING, |all, item| all.union(item.bounds()));
                    Rect::from_min_size(*to + (bounds.min - *from) * *scale, bounds.size() * *scale)
                }
                Mark::Rule(_) => continue,
            };
            assert!(body.contains_rect(rect), "{rect:?}");
        }
        assert!(
            all_text.contains(&format!("Привет [U+4EFD] {}", "W".repeat(90)))
                && all_text.contains("staff-only")
        );
    }
}
