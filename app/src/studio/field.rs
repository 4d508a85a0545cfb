//! Text fields for values that are kept elsewhere, and may change there while one is being typed.

use std::fmt::Display;

use egui::{Context, Id, Key, Response, TextEdit, Ui};

use super::widgets::{self, Sign, hint};

#[derive(Clone, Default)]
struct Draft {
    text: String,
    /// The value that it began as.
    base: String,
    error: Option<String>,
    has_keyboard: bool,
}

/// The field that last had both a draft and the keyboard.
#[derive(Clone, Copy)]
struct Drafting(Id);

fn drafting(ctx: &Context) -> Option<Id> {
    let Drafting(field) = ctx.data(|data| data.get_temp(Id::NULL))?;
    ctx.memory(|memory| memory.has_focus(field)).then_some(field)
}

pub fn is_drafting(ctx: &Context) -> bool {
    drafting(ctx).is_some()
}

/// The field that is being typed in gives its value when it is next shown, so call this before the panels.
pub fn end_draft(ctx: &Context) {
    if let Some(field) = drafting(ctx) {
        ctx.memory_mut(|memory| memory.surrender_focus(field));
    }
}

/// Another document has fields with the same ids, and must not get this one's text.
pub fn forget_drafts(ctx: &Context) {
    ctx.data_mut(|data| data.remove_by_type::<Draft>());
}

/// A line of text as wide as its panel.
pub fn line(ui: &mut Ui, name: &str, example: &str, text: &mut String) -> Response {
    let edit = TextEdit::singleline(text).id_salt(name).hint_text(example);
    let response = ui.add(edit.desired_width(ui.available_width()).margin(4));
    widgets::name(&response, name);
    response
}

pub fn titled(ui: &mut Ui, title: &str, example: &str, text: &mut String) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        widgets::section(ui, title);
        line(ui, title, example, text);
    });
}

/// Gives the new value when the keyboard leaves the field. Text that cannot be read stays, with the reason.
pub fn value<T, E: Display>(
    ui: &mut Ui,
    name: &str,
    example: &str,
    present: &str,
    read: impl FnOnce(&str) -> Result<T, E>,
) -> Option<T> {
    let id = ui.id().with((name, "draft"));
    let fresh = || Draft { text: present.to_owned(), base: present.to_owned(), ..Draft::default() };
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(fresh);
    let field = line(ui, name, example, &mut draft.text).id;
    // `lost_focus` holds for two frames, and the second would answer the question that the first has asked.
    let has_keyboard = ui.memory(|memory| memory.has_focus(field));
    let has_ended = std::mem::replace(&mut draft.has_keyboard, has_keyboard) && !has_keyboard;
    if draft.text == draft.base || has_ended && ui.input(|input| input.key_pressed(Key::Escape)) {
        return None;
    }
    if has_ended && draft.base != present {
        draft.error =
            Some(format!("This has become `{present}` meanwhile. Press Enter in it to replace that."));
        present.clone_into(&mut draft.base);
    } else if has_ended {
        match read(draft.text.trim()) {
            Ok(value) => return Some(value),
            Err(error) => draft.error = Some(error.to_string()),
        }
    }
    match &draft.error {
        Some(error) => Sign::Bad.line(ui, error),
        None => hint(ui, "Enter keeps it, and Escape drops it."),
    };
    if has_keyboard {
        ui.data_mut(|data| data.insert_temp(Id::NULL, Drafting(field)));
    }
    ui.data_mut(|data| data.insert_temp(id, draft));
    None
}

/// A field for each item, and an empty one for another. Emptying a field removes its item.
pub fn list<T>(ui: &mut Ui, name: &str, example: &str, items: &[T]) -> Option<Vec<T>>
where
    T: Clone + Into<String> + TryFrom<String, Error: Display>,
{
    let mut changed = None;
    for at in 0..=items.len() {
        let present = items.get(at).cloned().map(Into::into).unwrap_or_default();
        let read = |text: &str| (!text.is_empty()).then(|| T::try_from(text.to_owned())).transpose();
        if let Some(item) = value(ui, &format!("{name} {}", at + 1), example, &present, read) {
            let items = changed.insert(items.to_vec());
            items.splice(at..items.len().min(at + 1), item);
        }
    }
    changed
}
