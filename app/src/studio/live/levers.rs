//! The controls of emulated devices.

use std::cell::Cell;
use std::collections::BTreeSet;

use egui::{Button, DragValue, Key, TextEdit, Ui};
use netwright_model::device::{Amount, DeviceKind, DeviceState, Quantity};
use netwright_model::site::TagList;
use netwright_model::tag::TagId;
use netwright_runtime::control::{RoleStatus, Stimulus};

use crate::studio::widgets::{self, hint};

/// How many of a list's cards get a button each.
const CARDS_OFFERED: usize = 2;

/// With more devices than this, some can be picked to be shown alone.
const MOST_UNPICKED: usize = 6;

/// Lets the designer pick among many roles, by their names without an index, and says which to show.
pub fn picked<'a, Names: Iterator<Item = &'a str>>(
    ui: &mut Ui,
    roles: Names,
) -> impl Fn(&str) -> bool + use<Names> {
    let stem = |role: &str| role.split('[').next().unwrap_or_default().to_owned();
    let (id, mut stems) = (egui::Id::new("picked devices"), roles.map(stem).collect::<Vec<_>>());
    let mut picked: Vec<String> = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    picked.retain(|it| stems.len() > MOST_UNPICKED && stems.contains(it));
    if stems.len() > MOST_UNPICKED {
        let mut seen = BTreeSet::new();
        stems.retain(|it| seen.insert(it.clone()));
        widgets::toggles(ui, "Show only", &mut picked, stems.iter().map(String::as_str));
        ui.data_mut(|data| data.insert_temp(id, picked.clone()));
    }
    move |role| picked.is_empty() || picked.contains(&stem(role))
}

/// The cards that can be shown to an imaginary reader.
#[derive(Default)]
pub struct Cards {
    typed_tag: String,
    /// A card that changes no state would otherwise seem to have done nothing.
    last_shown: Option<(egui::Id, TagId)>,
}

/// Does to an emulated ZigBee device what the world or a hand could: an actuator too can be moved, or jam.
pub fn show(ui: &mut Ui, role: &RoleStatus) -> Option<Stimulus> {
    let mut stimulus = None;
    ui.horizontal_wrapped(|ui| {
        let mut lever = |ui: &mut Ui, word: &str, is_so: bool, pulled: Stimulus| {
            let button = ui.add(Button::new(word).selected(is_so));
            widgets::name(&button, &format!("{}.{word}", role.name));
            stimulus = stimulus.take().or(button.clicked().then_some(pulled));
        };
        for &state in role.kind.reports().iter().filter(|_| role.kind != DeviceKind::Contact) {
            let is_so = role.reported.map(DeviceState::plain) == Some(state);
            lever(ui, state.word(), is_so, Stimulus::Report { state });
        }
        for &event in role.kind.events() {
            lever(ui, event.word(), false, Stimulus::Press { event });
        }
        if role.kind == DeviceKind::Contact {
            let (words, pushed) = match role.reported {
                Some(DeviceState::Open) => ("Close the door", Stimulus::Close),
                _ => ("Open the door", Stimulus::Open),
            };
            stimulus = stimulus.take().or(ui.button(words).clicked().then_some(pushed));
        }
        let silent = ui.checkbox(&mut { role.silenced }, "silent").on_hover_text("Make it fail to answer");
        widgets::name(&silent, &format!("{}.silent", role.name));
        let toggled = if role.silenced { Stimulus::Answer } else { Stimulus::Silence };
        stimulus = stimulus.take().or(silent.changed().then_some(toggled));
    });
    for &quantity in role.kind.readings() {
        let known = role.readings.iter().find(|(it, _)| *it == quantity).map(|(_, amount)| amount.get());
        let amount = reading(ui, &role.name, quantity, known);
        stimulus = amount.map(|amount| Stimulus::Measure { amount, quantity: Some(quantity) }).or(stimulus);
    }
    stimulus
}

/// A field for a reading. Typing or a drag is one measurement, at its end.
pub fn reading(ui: &mut Ui, role: &str, quantity: Quantity, known: Option<f64>) -> Option<Amount> {
    let (id, is_typed) = (ui.id().with((role, quantity)), Cell::new(false));
    let held = ui.data_mut(|data| data.remove_temp(id)).or(known);
    let mut number = held.unwrap_or_default();
    let field = DragValue::new(&mut number).prefix(format!("{} ", quantity.word())).suffix(quantity.unit());
    let field = field
        .update_while_editing(false)
        .custom_parser(|text| text.trim().replace('−', "-").parse().ok().inspect(|_| is_typed.set(true)));
    let field = ui.add(if held.is_none() { field.custom_formatter(|_, _| "?".to_owned()) } else { field });
    widgets::name(&field, &format!("{role}.{}", quantity.word()));
    if field.dragged() {
        ui.data_mut(|data| data.insert_temp(id, number));
        return None;
    }
    let is_set = is_typed.get() || field.drag_stopped() || number != held.unwrap_or_default();
    Amount::new(number).filter(|_| is_set && Some(number) != known)
}

impl Cards {
    pub fn show(&mut self, ui: &mut Ui, lists: &[TagList]) -> Option<TagId> {
        let mut shown = None;
        ui.horizontal_wrapped(|ui| {
            for list in lists {
                for (tag, number) in list.tags.iter().zip(1..=CARDS_OFFERED) {
                    if ui
                        .button(format!("{} {number}", list.name))
                        .on_hover_text(format!("Show {} {}", tag.id, tag.holder))
                        .clicked()
                    {
                        shown = Some(tag.id.clone());
                    }
                }
            }
            if ui.button("a stranger").on_hover_text("Show a card that is in no list").clicked() {
                shown = stranger(lists);
            }
        });
        ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.typed_tag)
                    .hint_text("or a card's id")
                    .desired_width(120.0)
                    .margin(3),
            );
            widgets::name(&field, "Card id");
            let typed = self.typed_tag.parse::<TagId>();
            let button = ui.add_enabled(typed.is_ok(), Button::new("Show card"));
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            match typed {
                Ok(tag) if button.clicked() || entered => shown = Some(tag),
                Ok(_) => {}
                Err(error) => drop(button.on_disabled_hover_text(error.to_string())),
            }
        });
        self.last_shown = shown.clone().map(|tag| (ui.id(), tag)).or(self.last_shown.take());
        if let Some((_, tag)) = self.last_shown.as_ref().filter(|(reader, _)| *reader == ui.id()) {
            hint(ui, &format!("Last shown: {tag}"));
        }
        shown
    }
}

/// An id that no list holds. It is as long as theirs, since the emulated reader is of their kind.
fn stranger(lists: &[TagList]) -> Option<TagId> {
    let tags = || lists.iter().flat_map(|list| &list.tags);
    let length = tags().find(|tag| !tag.revoked).map_or(5, |tag| tag.id.bytes().len());
    let id = |number: u32| {
        let mut bytes = vec![0x0B; length.saturating_sub(4)];
        bytes.extend(number.to_be_bytes());
        TagId::from_bytes(&bytes)
    };
    (0xAD00_0001..=u32::MAX).map(id).find(|id| tags().all(|tag| tag.id != *id))
}
