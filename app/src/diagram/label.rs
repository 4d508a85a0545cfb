//! Sets a transition's label in short lines, coloured by the role of each part.

use std::ops::Range;

use egui::emath::{Align, Pos2, Vec2, vec2};

use super::{Font, Ink, Shape, Text, parts};

pub(super) const COLUMNS: usize = 26;
/// A label of no more characters than this stays on one line.
const SHORT: usize = 16;
const PLACEHOLDER: &str = "no trigger";

/// Lines of coloured runs, ready to be put anywhere.
pub(super) struct Block {
    /// Placed as if the block's top left corner were at the origin.
    runs: Vec<Text>,
    pub size: Vec2,
}

impl Block {
    /// Breaks `trigger [guard] / action; action` between its parts where it can.
    pub fn label(label: &str, columns: usize) -> Self {
        if label.trim().is_empty() {
            return Self::plain(PLACEHOLDER, Ink::Faint);
        }
        Self::set(label, &parts::of_label(label), columns)
    }

    /// A keyword, and beside it a text that wraps.
    pub fn keyed(keyword: &str, text: &str, columns: usize) -> Self {
        let font = Font::Code;
        let actions = parts::of_actions(text)
            .into_iter()
            .flat_map(|(part, _)| wrap(text, part, columns))
            .map(|line| &text[line]);
        let (indent, mut size) =
            (font.width(keyword) + font.width(" "), vec2(font.width(keyword), font.line_height()));
        let run = |x, row: usize, text: &str, ink| {
            let at = Pos2::new(x, (row as f32 + 0.5) * font.line_height());
            Text::new(at, Align::Min, &text.replace(char::is_control, " "), font, ink)
        };
        let mut runs = vec![run(0.0, 0, keyword, Ink::Faint)];
        for (row, line) in actions.enumerate() {
            runs.push(run(indent, row, line, Ink::Action));
            size = size.max(vec2(indent + font.width(line), (row + 1) as f32 * font.line_height()));
        }
        Self { runs, size }
    }

    /// A label cut down to its trigger, the messages that it sends, and as much of its guard as
    /// fits in `columns`.
    pub fn brief(label: &str, sends: &str, columns: usize) -> Self {
        let parts = parts::of_label(label);
        let part = |ink| parts.iter().find(|it| it.1 == ink).map_or("", |it| label[it.0.clone()].trim());
        let (trigger, guard) = (part(Ink::Trigger), part(Ink::Guard));
        // A message's fields matter only to the guard and the actions.
        let trigger =
            trigger.split_once('(').filter(|(name, _)| !name.contains(' ')).map_or(trigger, |it| it.0);
        let trigger = match trigger {
            "" => (PLACEHOLDER.to_owned(), Ink::Faint),
            _ => (shortened(trigger, columns.max(COLUMNS - 4)), Ink::Trigger),
        };
        let sends = if sends.is_empty() { String::new() } else { shortened(&format!("/ {sends}"), COLUMNS) };
        let taken = |text: &str| if text.is_empty() { 0 } else { text.chars().count() + 1 };
        let left = columns.saturating_sub(taken(&trigger.0));
        let is_one_line = taken(&sends) + taken(guard).min(8) <= left;
        let room = left - if is_one_line { taken(&sends) } else { 0 };
        let guard = match guard.chars().count() <= room.max(3) {
            true => guard.to_owned(),
            false => shortened(guard, if room < 6 { 2 } else { room - 1 }) + "]",
        };
        let (trigger, guard, sends) =
            ((&*trigger.0, trigger.1), (&*guard, Ink::Guard), (&*sends, Ink::Message));
        match is_one_line {
            true => Self::lines(&[&[trigger, guard, sends]]),
            false => Self::lines(&[&[trigger, guard], &[sends]]),
        }
    }

    /// Each line has a space between its runs.
    pub fn lines(lines: &[&[(&str, Ink)]]) -> Self {
        let (font, mut runs, mut size) = (Font::Code, Vec::new(), Vec2::ZERO);
        for (row, line) in lines.iter().enumerate() {
            let mut pen = Pos2::new(0.0, (row as f32 + 0.5) * font.line_height());
            for (text, ink) in line.iter().filter(|(text, _)| !text.is_empty()) {
                runs.push(Text::new(pen, Align::Min, &text.replace(char::is_control, " "), font, *ink));
                size = size.max(vec2(pen.x + font.width(text), (row + 1) as f32 * font.line_height()));
                pen.x += font.width(text) + font.width(" ");
            }
        }
        Self { runs, size }
    }

    /// Names, with a remark under them.
    pub fn annotated(names: &str, remark: &str) -> Self {
        let remark = if remark.is_empty() { "" } else { &format!("({remark})") };
        let lines =
            wrap(names, 0..names.len(), COLUMNS).into_iter().map(|line| [(&names[line], Ink::Trigger)]);
        let lines: Vec<_> = lines.chain([[(remark, Ink::Faint)]]).collect();
        Self::lines(&lines.iter().map(|line| &line[..]).collect::<Vec<_>>())
    }

    pub fn plain(text: &str, ink: Ink) -> Self {
        Self::set(text, &[(0..text.len(), ink)], COLUMNS)
    }

    fn set(source: &str, parts: &[(Range<usize>, Ink)], columns: usize) -> Self {
        let font = Font::Code;
        let one_line = source.chars().count() <= SHORT;
        let (mut runs, mut size) = (Vec::new(), Vec2::ZERO);
        let mut pen = Pos2::new(0.0, font.line_height() / 2.0);
        for (part, ink) in parts {
            for (index, line) in wrap(source, part.clone(), columns).into_iter().enumerate() {
                if !runs.is_empty() && !one_line {
                    let continues =
                        index > 0 || (*ink == Ink::Action && !source[line.clone()].starts_with('/'));
                    pen =
                        Pos2::new(if continues { font.width("  ") } else { 0.0 }, pen.y + font.line_height());
                }
                let text = source[line.clone()].replace(char::is_control, " ");
                let width = font.width(&text);
                size = size.max(vec2(pen.x + width, pen.y + font.line_height() / 2.0));
                runs.push(Text {
                    at: pen,
                    align: Align::Min,
                    text,
                    font,
                    ink: *ink,
                    offset: Some(line.start),
                });
                pen.x += width + font.width(" ");
            }
        }
        Self { runs, size }
    }

    pub fn shapes(&self, corner: Pos2) -> impl Iterator<Item = Shape> {
        self.runs.iter().map(move |run| Shape::Text(Text { at: corner + run.at.to_vec2(), ..run.clone() }))
    }
}

pub fn shortened(text: &str, columns: usize) -> String {
    match text.chars().count() <= columns {
        true => text.to_owned(),
        false => text.chars().take(columns.saturating_sub(1)).collect::<String>().trim_end().to_owned() + "…",
    }
}

/// Where to end a line that cannot go past `limit`. A word that is too long for any line is broken
/// after a bracket or a dot, if it has one.
fn line_end(text: &str, limit: usize, columns: usize) -> usize {
    let space = text[..limit].rfind(char::is_whitespace);
    let start = space.unwrap_or(0);
    let is_long =
        text[start..].trim_start().chars().take_while(|c| !c.is_whitespace()).nth(columns).is_some();
    let sign = |signs: &[char]| text[start..limit].rfind(signs).map(|at| start + at + 1).filter(|_| is_long);
    sign(&['(', '[']).or(space).or(sign(&['.'])).or(sign(&['_'])).unwrap_or(limit)
}

/// Lines of at most `columns` characters, broken at spaces, or inside a word that is too long.
pub(super) fn wrap(source: &str, part: Range<usize>, columns: usize) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let text = source[part.clone()].trim_end();
    let (mut rest, columns) = (text.trim_start(), columns.max(1));
    while !rest.is_empty() {
        let end = match rest.char_indices().nth(columns) {
            Some((limit, c)) if c.is_whitespace() => limit,
            Some((limit, _)) => line_end(rest, limit, columns),
            None => rest.len(),
        };
        let start = part.start + text.len() - rest.len();
        lines.push(start..start + rest[..end].trim_end().len());
        rest = rest[end..].trim_start();
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a look at all the rest for each line, this would not end for hours.
    #[test]
    fn a_huge_word_wraps_and_so_does_one_before_many_spaces() {
        let text = "x".repeat(2_000_000) + &" ".repeat(2_000_000);
        let lines = wrap(&text, 0..text.len(), 20);
        assert_eq!((lines.len(), lines.last()), (100_000, Some(&(1_999_980..2_000_000))));
        assert_eq!(wrap("ab", 0..2, 0), [0..1, 1..2]);
    }
}
