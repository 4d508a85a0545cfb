//! Small pieces that the panels share.

use std::ops::Range;

use egui::{
    Align, Atom, Button, ComboBox, Id, IntoAtoms, Key, Layout, Response, RichText, Stroke, TextEdit, Ui, vec2,
};

use super::command::{Command, Request};
use super::theme::{self, colour};
use super::wording::with_code;
use crate::diagram::Ink;

/// How something stands. Each has a shape as well as a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Good,
    Bad,
    Doubtful,
    Pending,
    Running,
}

impl Sign {
    pub fn glyph(self, ui: &Ui) -> RichText {
        let (glyph, ink) = match self {
            Self::Good => ("✓", Ink::Good),
            Self::Bad => ("✗", Ink::Error),
            Self::Doubtful => ("⚠", Ink::Warning),
            Self::Pending => ("○", Ink::Faint),
            Self::Running => ("●", Ink::Good),
        };
        inked(ui, glyph, ink).font(theme::strong(13.0))
    }

    /// The sign, and words that wrap beside it.
    pub fn line(self, ui: &mut Ui, words: &str) -> Response {
        let row = ui.horizontal_top(|ui| {
            ui.label(self.glyph(ui));
            sentence(ui, words)
        });
        row.inner
    }
}

pub fn inked(ui: &Ui, text: impl Into<String>, ink: Ink) -> RichText {
    RichText::new(text).color(colour(ui, ink))
}

/// Marks a device as emulated or as real.
pub fn reality(ui: &mut Ui, is_emulated: bool) {
    ui.label(if is_emulated { inked(ui, "emulated", Ink::Warning) } else { inked(ui, "real", Ink::Good) });
}

pub fn sentence(ui: &mut Ui, words: &str) -> Response {
    ui.add(egui::Label::new(with_code(ui, [words.into()])).wrap())
}

pub fn hint(ui: &mut Ui, text: &str) -> Response {
    ui.add(egui::Label::new(with_code(ui, [RichText::new(text).small().weak()])).wrap())
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(section_title(title));
}

/// A section with a button that adds to it; true if that was pressed.
pub fn growing_section(ui: &mut Ui, title: &str, action: &str) -> bool {
    section_with(ui, title, |ui| icon_button(ui, "+", action, true))
}

/// A section with something at the right end of its title.
pub fn section_with<R>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(4.0);
    let row = ui.horizontal(|ui| {
        ui.label(section_title(title));
        from_right(ui, contents)
    });
    row.inner
}

fn section_title(title: &str) -> RichText {
    RichText::new(title).font(theme::strong(12.0)).weak()
}

pub fn from_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

pub fn icon(symbol: &str) -> RichText {
    RichText::new(symbol).font(theme::icon_font(15.0))
}

/// A button that shows a symbol, and tells its action to the pointer and to screen readers.
pub fn icon_button(ui: &mut Ui, symbol: &str, action: &str, enabled: bool) -> bool {
    let response = ui.add_enabled(enabled, Button::new(icon(symbol)).frame_when_inactive(false));
    name(&response, action);
    response.on_hover_text(action).clicked()
}

pub fn primary<'a>(ui: &Ui, text: &str) -> Button<'a> {
    Button::new(inked(ui, text, Ink::Panel).font(theme::strong(13.0)))
        .fill(colour(ui, Ink::Accent))
        .stroke(Stroke::NONE)
}

/// Sets rows close together.
pub fn compact(ui: &mut Ui) {
    let spacing = ui.spacing_mut();
    (spacing.item_spacing.y, spacing.button_padding.y, spacing.interact_size.y) = (0.0, 2.0, 20.0);
}

/// A line of a list, as wide as its panel.
pub fn row<'a>(selected: bool, width: f32, contents: impl IntoAtoms<'a>) -> Button<'a> {
    Button::selectable(selected, contents).right_text(Atom::default()).min_size(vec2(width, 0.0))
}

/// Gives a widget its accessible name.
pub fn name(response: &Response, name: &str) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
}

pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    title: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, String)>,
) {
    section(ui, title);
    pick(ui, title, value, options);
}

/// The same with no title over it.
pub fn pick<T: PartialEq>(
    ui: &mut Ui,
    title: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, String)>,
) {
    let options: Vec<_> = options.into_iter().collect();
    let chosen = options.iter().find(|(option, _)| option == value).map_or("Choose…", |(_, words)| words);
    let combo = ComboBox::from_id_salt(title).width(ui.available_width()).truncate().selected_text(chosen);
    let shown = combo.show_ui(ui, |ui| {
        for (option, words) in options {
            ui.selectable_value(value, option, words);
        }
    });
    name(&shown.response, title);
}

/// Moves the keyboard to a text field, with these characters selected.
pub fn start_typing(ctx: &egui::Context, id: Id, selected: Range<usize>) {
    use egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.clear_undoer();
    state
        .cursor
        .set_char_range(Some(CCursorRange::two(CCursor::new(selected.start), CCursor::new(selected.end))));
    state.store(ctx, id);
    ctx.memory_mut(|memory| memory.request_focus(id));
}

/// The same once the field is shown and the click that asked for it is over. Until a field has
/// the keyboard, it keeps no selection.
pub fn type_at(ctx: &egui::Context, id: Id, selected: Range<usize>) {
    ctx.data_mut(|data| data.insert_temp(id.with("wanted"), selected));
    ctx.request_repaint();
}

/// Call this before showing a field that [`type_at`] may have been asked for.
pub fn focus_if_wanted(ui: &Ui, id: Id) {
    if !ui.is_sizing_pass()
        && !ui.input(|input| input.pointer.any_click())
        && let Some(selected) = ui.data_mut(|data| data.remove_temp(id.with("wanted")))
    {
        start_typing(ui.ctx(), id, selected);
    }
}

/// What an empty view says in place of its contents.
pub fn placeholder(ui: &mut Ui, text: &str) {
    egui::Frame::NONE
        .inner_margin(16)
        .show(ui, |ui| ui.centered_and_justified(|ui| ui.label(RichText::new(text).size(14.0).weak())));
}

/// A strip of controls along the top of a view.
pub fn toolbar(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::Panel::top(ui.id().with("toolbar"))
        .exact_size(32.0)
        .show(ui, |ui| ui.horizontal_centered(contents));
}

pub enum Answer<T> {
    Waiting,
    Cancelled,
    Chose(T),
}

/// A question in front of the window. Escape cancels it.
pub fn dialog<T>(ctx: &egui::Context, title: &str, contents: impl FnOnce(&mut Ui) -> Answer<T>) -> Answer<T> {
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(18).corner_radius(10);
    let shown = egui::Modal::new(Id::new(title)).frame(frame).show(ctx, |ui| {
        ui.set_width(460.0);
        ui.spacing_mut().item_spacing.y = 9.0;
        ui.heading(title);
        contents(ui)
    });
    let answer =
        if ctx.input(|input| input.key_pressed(Key::Escape)) { Answer::Cancelled } else { shown.inner };
    if !matches!(answer, Answer::Waiting) {
        ctx.request_repaint();
    }
    answer
}

/// A dialog's buttons, from the right, and then Cancel.
pub fn buttons<T>(ui: &mut Ui, choices: impl FnOnce(&mut Ui) -> Option<T>) -> Answer<T> {
    ui.add_space(4.0);
    let row = ui.horizontal(|ui| from_right(ui, |ui| (choices(ui), ui.button("Cancel").clicked())));
    match row.inner {
        (Some(choice), _) => Answer::Chose(choice),
        (None, true) => Answer::Cancelled,
        (None, false) => Answer::Waiting,
    }
}

/// A titled box for a whole number.
pub fn amount<T: egui::emath::Numeric>(
    ui: &mut Ui,
    title: &str,
    value: &mut T,
    range: std::ops::RangeInclusive<T>,
) {
    titled_number(ui, title, egui::DragValue::new(value).range(range).speed(0.05));
}

/// The same for a cost, with all its digits.
pub fn cost(ui: &mut Ui, title: &str, value: &mut f64) {
    let field = egui::DragValue::new(value).range(0.0..=f64::MAX).speed(0.01);
    titled_number(ui, title, field.custom_formatter(|it, _| it.to_string()));
}

fn titled_number(ui: &mut Ui, title: &str, field: egui::DragValue) {
    ui.horizontal(|ui| {
        ui.label(section_title(title));
        name(&from_right(ui, |ui| ui.add(field.clamp_existing_to_range(false))), title);
    });
}

/// A titled field for plain words.
pub fn prose(ui: &mut Ui, title: &str, text: &mut String) {
    section(ui, title);
    name(&ui.add(TextEdit::multiline(text).desired_rows(1).desired_width(f32::INFINITY).margin(5)), title);
}

/// A titled set of names, each of which is in `chosen` or not.
pub fn toggles<'a>(
    ui: &mut Ui,
    title: &str,
    chosen: &mut Vec<String>,
    known: impl IntoIterator<Item = &'a str>,
) {
    let mut names: Vec<String> = known.into_iter().map(str::to_owned).collect();
    let unknown: Vec<_> = chosen.iter().filter(|it| !names.contains(it)).cloned().collect();
    names.extend(unknown);
    if names.is_empty() {
        return;
    }
    section(ui, title);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        for option in names {
            let is_on = chosen.contains(&option);
            let text = if is_on { format!("✓ {option}") } else { option.clone() };
            let button = ui.add(Button::new(RichText::new(text).size(12.0)).selected(is_on).small());
            name(&button, &format!("{title} {option}"));
            match (button.clicked(), is_on) {
                (true, true) => chosen.retain(|it| *it != option),
                (true, false) => chosen.push(option),
                (false, _) => {}
            }
        }
    });
}

/// True if it was pressed. Its words wrap.
pub fn wide_button(ui: &mut Ui, text: &str) -> bool {
    ui.add(Button::new(with_code(ui, [text.into()])).wrap().min_size(vec2(ui.available_width(), 26.0)))
        .clicked()
}

pub fn command_button(ui: &mut Ui, command: Command, enabled: bool) -> Option<Request> {
    ui.add_enabled(enabled, Button::new(command.label())).clicked().then_some(command.into())
}

/// A line that can be clicked, with smaller ones under it.
pub fn two_lines(ui: &mut Ui, selected: bool, lead: RichText, title: &str, details: &[RichText]) -> Response {
    let details = details.iter().filter(|detail| !detail.is_empty());
    let details = details.flat_map(|detail| [RichText::new("\n").small(), detail.clone().size(12.0)]);
    let job = with_code(ui, [title.into()].into_iter().chain(details));
    let lead = Atom { align: egui::Align2::LEFT_TOP, ..Atom::from(lead) };
    ui.add(row(selected, ui.available_width(), (lead, egui::AtomExt::atom_shrink(job, true))).wrap())
}

/// A panel's contents, with a margin, scrolled if they are too tall.
pub fn page(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, |ui| egui::Frame::NONE.inner_margin(8).show(ui, contents));
}

/// A button for each word; the one that was pressed.
pub fn one_of(ui: &mut Ui, words: &[String]) -> Option<String> {
    let row =
        ui.horizontal_wrapped(|ui| words.iter().filter(|word| ui.button(*word).clicked()).last().cloned());
    row.inner
}
