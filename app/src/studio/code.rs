//! A field for text in the label language, with its mistakes underlined and its words completed.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange, LayoutJob, TextFormat};
use egui::{
    Area, Frame, Id, Key, Modifiers, Order, Response, RichText, Stroke, TextBuffer, TextEdit, TextStyle, Ui,
};
use netwright_model::completion::{Completions, Syntax, complete};
use netwright_model::design::{Design, Element};
use netwright_model::problem::Problem;

use super::theme::colour;
use super::widgets;
use crate::diagram::Ink;

const MOST_OFFERED: usize = 7;
const NARROWEST_OFFER: f32 = 260.0;

/// What the texts of one element are read against.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub design: &'a Design,
    pub element: Element,
    pub problems: &'a [&'a Problem],
}

/// The list under a field, as the last frame left it.
#[derive(Clone, Default)]
struct Offer {
    completions: Completions,
    /// Set by the arrow keys. Until then Enter leaves the field, and only Tab completes.
    chosen: Option<usize>,
}

/// The bytes of `text` that are at fault. A problem found in another text says nothing about this one.
pub fn faulty_spans(problems: &[&Problem], text: &str) -> Vec<Range<usize>> {
    let excerpts = problems.iter().filter_map(|problem| problem.excerpt.as_ref());
    let visible = |span: &Range<usize>| match text.get(span.clone()) {
        // Something missing is shown on the character before it.
        Some("") => {
            text[..span.start].trim_end().char_indices().next_back().map(|(last, _)| last..span.start)
        }
        found => found.map(|_| span.clone()),
    };
    excerpts.filter(|excerpt| excerpt.text == text).filter_map(|excerpt| visible(&excerpt.span)).collect()
}

pub fn underlined(ui: &Ui, text: &str, problems: &[&Problem]) -> LayoutJob {
    let spans = faulty_spans(problems, text);
    let plain = TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), colour(ui, Ink::Text));
    let underline = Stroke::new(1.5, colour(ui, Ink::Error));
    let wrong = TextFormat { underline, background: colour(ui, Ink::ErrorWash), ..plain.clone() };
    let mut cuts: Vec<_> =
        spans.iter().flat_map(|span| [span.start, span.end]).chain([0, text.len()]).collect();
    cuts.sort_unstable();
    let mut job = LayoutJob::default();
    for run in cuts.windows(2) {
        let format = if spans.iter().any(|span| span.contains(&run[0])) { &wrong } else { &plain };
        job.append(&text[run[0]..run[1]], 0.0, format.clone());
    }
    job
}

impl Code<'_> {
    /// Enter leaves it.
    pub fn field(&self, ui: &mut Ui, id: Id, text: &mut String, syntax: Syntax, example: &str) -> Response {
        let mut offer: Offer = ui.data_mut(|data| data.remove_temp(id.with("offer"))).unwrap_or_default();
        widgets::focus_if_wanted(ui, id);
        let had_offer = !offer.completions.words.is_empty();
        if let Some(index) = had_offer.then(|| offer.follow_keys(ui)).flatten() {
            offer.accept(ui, id, text, index);
        }
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = underlined(ui, text.as_str(), self.problems);
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let edit = TextEdit::multiline(text).id(id).font(TextStyle::Monospace).return_key(None);
        let edit = edit.hint_text(RichText::new(example).monospace()).lock_focus(had_offer);
        let response =
            ui.add(edit.desired_rows(1).desired_width(f32::INFINITY).margin(5).layouter(&mut layouter));
        if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.surrender_focus();
        } else if response.has_focus() || (had_offer && ui.input(|input| input.pointer.any_click())) {
            if response.has_focus() {
                let completions = self.completions(ui, id, text, syntax);
                offer =
                    Offer { chosen: offer.chosen.filter(|_| completions == offer.completions), completions };
            }
            match self.show_offer(ui, &response, &offer, text) {
                Some(index) => {
                    offer.accept(ui, id, text, index);
                    response.request_focus();
                }
                None => drop(ui.data_mut(|data| data.insert_temp(id.with("offer"), offer))),
            }
        }
        response
    }

    fn completions(&self, ui: &Ui, id: Id, text: &str, syntax: Syntax) -> Completions {
        let range = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range());
        let Some(cursor) = range.and_then(|range| range.single()) else { return Completions::default() };
        let byte = text.char_indices().nth(cursor.index.into()).map_or(text.len(), |(at, _)| at);
        let mut found = complete(self.design, self.element, syntax, text, byte);
        found.words.truncate(MOST_OFFERED);
        found
    }

    /// The word that was clicked. The list hides what lies under the field, so it repeats the problem.
    fn show_offer(&self, ui: &Ui, field: &Response, offer: &Offer, text: &str) -> Option<usize> {
        if offer.completions.words.is_empty() {
            return None;
        }
        let area = Area::new(Id::new("completions")).order(Order::Tooltip).fade_in(false);
        let shown = area.fixed_pos(field.rect.left_bottom() + egui::vec2(0.0, 3.0)).show(ui.ctx(), |ui| {
            let frame = Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(field.rect.width().max(NARROWEST_OFFER) - 14.0);
                widgets::compact(ui);
                let mut clicked = None;
                for (index, (word, kind)) in offer.completions.words.iter().enumerate() {
                    let is_chosen = index == offer.chosen.unwrap_or(0);
                    let row = widgets::row(is_chosen, ui.available_width(), RichText::new(word).monospace());
                    let kind = if is_chosen { format!("{kind} · Tab") } else { (*kind).to_owned() };
                    let row =
                        ui.add(row.right_text(RichText::new(kind).small().weak()).sense(egui::Sense::CLICK));
                    widgets::name(&row, &format!("Complete with {}", word.trim_end()));
                    clicked = clicked.or(row.clicked().then_some(index));
                }
                let is_here =
                    |problem: &&&Problem| problem.excerpt.as_ref().is_some_and(|it| it.text == text);
                if let Some(problem) = self.problems.iter().find(is_here).filter(|_| !text.is_empty()) {
                    widgets::Sign::Bad.line(ui, &problem.sentence());
                }
                clicked
            });
            frame.inner
        });
        shown.inner
    }
}

impl Offer {
    /// The word to take, if a key says so.
    fn follow_keys(&mut self, ui: &Ui) -> Option<usize> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let count = self.completions.words.len();
        for (key, step) in [(Key::ArrowDown, 1), (Key::ArrowUp, count - 1)] {
            if pressed(key) {
                self.chosen = Some((self.chosen.unwrap_or(0) + step) % count);
            }
        }
        (pressed(Key::Tab) || (self.chosen.is_some() && pressed(Key::Enter)))
            .then(|| self.chosen.unwrap_or(0))
    }

    fn accept(&self, ui: &Ui, id: Id, text: &mut String, index: usize) {
        let (span, (word, _)) = (self.completions.span.clone(), &self.completions.words[index]);
        if text.get(span.clone()).is_some() {
            text.replace_range(span.clone(), word);
            let end = CCursor::new(text[..span.start + word.len()].chars().count());
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(end)));
            state.store(ui.ctx(), id);
            ui.ctx().request_repaint();
        }
    }
}
