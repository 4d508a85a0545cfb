//! A field for Turtle or SPARQL: many lines, numbered, with their mistakes marked.

use egui::{Align2, FontId, Id, Margin, Response, RichText, TextBuffer, TextEdit, TextStyle, Ui, pos2};
use netwright_model::problem::{Excerpt, Problem};

use super::code::underlined;
use super::theme::colour;
use super::widgets::{self, Sign, hint};
use crate::diagram::Ink;

const GUTTER: i8 = 34;
/// In bytes. A longer text takes too long to lay out after each key.
const LONGEST_TO_EDIT: usize = 100_000;
const LONGEST_QUOTED: usize = 200;

/// Each problem that was found in this very text is told below it, with its line.
pub fn field(ui: &mut Ui, id: Id, name: &str, text: &mut String, problems: &[&Problem]) -> Option<Response> {
    let in_text =
        problems.iter().filter_map(|it| Some((it, it.excerpt.as_ref().filter(|it| it.text == *text)?)));
    let wrong = in_text.filter(|_| !text.is_empty()).map(|(problem, at)| {
        let (number, bytes) = Excerpt::line_at(text, at.span.start);
        (number, problem.sentence(), text[bytes].trim().chars().take(LONGEST_QUOTED).collect::<String>())
    });
    let wrong: Vec<_> = wrong.collect();
    let response = if text.len() > LONGEST_TO_EDIT {
        hint(
            ui,
            &format!(
                "Its {} kB are too many to edit here. Edit the file, and load it again.",
                text.len() / 1000
            ),
        );
        None
    } else {
        let lines: Vec<_> = wrong.iter().map(|(number, ..)| *number).collect();
        let scrolled = egui::ScrollArea::vertical().id_salt(id).max_height(240.0).min_scrolled_height(240.0);
        Some(scrolled.show(ui, |ui| numbered(ui, id, text, problems, &lines)).inner)
    };
    response.iter().for_each(|it| widgets::name(it, name));
    for (number, sentence, line) in wrong {
        Sign::Bad.line(ui, &sentence);
        ui.label(RichText::new(format!("{number:>4}  {line}")).monospace().color(colour(ui, Ink::Error)));
    }
    response
}

fn numbered(ui: &mut Ui, id: Id, text: &mut String, problems: &[&Problem], wrong: &[usize]) -> Response {
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = underlined(ui, text.as_str(), problems);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let edit = TextEdit::multiline(text).id(id).font(TextStyle::Monospace).layouter(&mut layouter);
    let margin = Margin { left: GUTTER, ..Margin::same(5) };
    let shown = edit.desired_rows(1).desired_width(f32::INFINITY).margin(margin).show(ui);
    let (mut number, mut begins_line) = (0, true);
    for row in &shown.galley.rows {
        let at = shown.galley_pos + pos2(-8.0, row.rect().center().y).to_vec2();
        if std::mem::replace(&mut begins_line, row.ends_with_newline) {
            number += 1;
            let ink = colour(ui, if wrong.contains(&number) { Ink::Error } else { Ink::Outline });
            if ui.clip_rect().y_range().expand(10.0).contains(at.y) {
                ui.painter().text(at, Align2::RIGHT_CENTER, number, FontId::monospace(10.5), ink);
            }
        }
    }
    Response::clone(&shown.response)
}
