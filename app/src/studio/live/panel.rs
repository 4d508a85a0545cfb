//! What the running node says, and the controls of its emulated hardware.

use egui::{Button, Key, RichText, TextEdit, Ui};
use netwright_model::device::{DeviceKind, DeviceState};
use netwright_model::site::TagList;
use netwright_model::tag::TagId;
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::{Condition, Level, LogLine, Operation, RoleStatus, Status, Stimulus};

use crate::diagram::Ink;
use crate::studio::theme;
use crate::studio::widgets::{self, Sign, hint, inked, section};

/// How many of a list's cards get a button each.
const CARDS_OFFERED: usize = 2;

const ALERTS_SHOWN: usize = 3;

#[derive(Default)]
pub struct RunPanel {
    cards: Cards,
}

/// The cards that can be shown to an imaginary reader.
#[derive(Default)]
pub struct Cards {
    typed_tag: String,
    /// A card that changes no state would otherwise seem to have done nothing.
    last_shown: Option<(egui::Id, TagId)>,
}

pub enum Act {
    /// On the emulated device with this role.
    Stimulate(String, Stimulus),
    Operate(Operation),
}

/// The local time of day.
pub fn clock(unix_millis: u64) -> String {
    let time = jiff::Timestamp::from_millisecond(unix_millis.cast_signed()).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S").to_string()
}

/// The sign and the words for a node's condition.
pub fn condition(status: &Status) -> (Sign, String) {
    let design = &status.design;
    match &status.condition {
        Condition::Running => (Sign::Running, format!("{design} is running on {}.", status.hardware())),
        Condition::Faulted { reason } => {
            (Sign::Bad, format!("{design} has halted in its safe states: {reason}"))
        }
        Condition::Stopping => (Sign::Pending, format!("{design} is stopping.")),
        Condition::NotRunning => {
            (Sign::Doubtful, format!("The node of {design} is down. Deploy to resume the run."))
        }
        Condition::Stopped => (Sign::Pending, format!("{design} was stopped.")),
    }
}

impl RunPanel {
    pub fn show(&mut self, ui: &mut Ui, status: &Status, is_on_screen: bool) -> Option<Act> {
        let (sign, words) = condition(status);
        sign.line(ui, &words);
        let has_process = status.pid.is_some();
        if has_process && !is_on_screen {
            Sign::Doubtful.line(ui, "That is not the design on screen, so no states are lit.");
        }
        for check in &status.verdicts {
            if let Verdict::Unknown { limit } = &check.verdict {
                Sign::Doubtful.line(ui, &format!("{} is undecided: {limit}", check.id));
            }
        }
        let mut action = None;
        if has_process {
            for question in &status.questions {
                section(ui, &format!("{} asks {}", question.agent, question.person));
                ui.label(&question.text);
                let answer = widgets::one_of(ui, &question.answers);
                action = action
                    .or(answer
                        .map(|answer| Act::Operate(Operation::Answer { number: question.number, answer })));
            }
            if !status.inputs.is_empty() {
                section(ui, "Operator");
                action = action
                    .or(widgets::one_of(ui, &status.inputs)
                        .map(|input| Act::Operate(Operation::Send { input })));
            }
            for role in &status.roles {
                let stimulus = ui.push_id(&role.name, |ui| self.role(ui, role, status)).inner;
                action = action.or(stimulus.map(|stimulus| Act::Stimulate(role.name.clone(), stimulus)));
            }
        }
        if !status.alerts.is_empty() {
            lines(ui, "Latest alerts", &status.alerts[status.alerts.len().saturating_sub(ALERTS_SHOWN)..]);
        }
        lines(ui, "Log, newest first", &status.log);
        action
    }

    fn role(&mut self, ui: &mut Ui, role: &RoleStatus, status: &Status) -> Option<Stimulus> {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new(&role.name).font(theme::strong(13.0)));
            if role.emulated && !status.emulated {
                ui.label(inked(ui, "emulated", Ink::Warning));
            }
            ui.add(egui::Label::new(RichText::new(device_state(role)).weak()).truncate());
        });
        if let Some(trouble) = &role.trouble {
            Sign::Doubtful.line(ui, trouble);
        }
        if !role.emulated {
            return None;
        }
        match role.kind {
            DeviceKind::TagReader => self.cards.show(ui, &status.lists).map(|tag| Stimulus::Show { tag }),
            DeviceKind::Contact if role.reported == Some(DeviceState::Open) => {
                ui.button("Close the door").clicked().then_some(Stimulus::Close)
            }
            DeviceKind::Contact => ui.button("Open the door").clicked().then_some(Stimulus::Open),
            _ => levers(ui, role),
        }
    }
}

/// Works an emulated ZigBee device.
fn levers(ui: &mut Ui, role: &RoleStatus) -> Option<Stimulus> {
    let (kind, mut stimulus) = (role.kind, None);
    ui.horizontal_wrapped(|ui| {
        for &state in kind.reports().iter().filter(|_| !kind.is_actuator()) {
            if ui.selectable_label(role.reported == Some(state), state.word()).clicked() {
                stimulus = Some(Stimulus::Report { state });
            }
        }
        for &event in kind.events() {
            if ui.button(event.word()).clicked() {
                stimulus = Some(Stimulus::Press { event });
            }
        }
        for &(quantity, amount) in
            role.readings.iter().filter(|(it, _)| kind.dial().is_none_or(|dial| dial.quantity != *it))
        {
            let mut number = amount.get();
            let field = egui::DragValue::new(&mut number).suffix(quantity.unit());
            let field = ui.add(field.update_while_editing(false));
            widgets::name(&field, &format!("{}.{}", role.name, quantity.word()));
            if field.changed() {
                stimulus = number
                    .try_into()
                    .ok()
                    .map(|amount| Stimulus::Measure { amount, quantity: Some(quantity) });
            }
        }
    });
    let toggled = ui.checkbox(&mut { role.silenced }, "Make it fail to answer").changed();
    stimulus.or(toggled.then_some(if role.silenced { Stimulus::Answer } else { Stimulus::Silence }))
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

pub fn device_state(role: &RoleStatus) -> String {
    match (role.commanded, role.reported) {
        (Some(commanded), _) if role.pending => format!("told to be {commanded}"),
        _ if !role.online => "offline".to_owned(),
        (_, None) if role.readings.is_empty() => "ready".to_owned(),
        (_, reported) => {
            let readings = role.readings.iter().map(|(quantity, amount)| quantity.describe(*amount));
            reported.iter().map(ToString::to_string).chain(readings).collect::<Vec<_>>().join(", ")
        }
    }
}

/// An EM4100 id that no list holds.
fn stranger(lists: &[TagList]) -> Option<TagId> {
    let id = |number: u32| TagId::from_bytes(&[&[0x0B], &number.to_be_bytes()[..]].concat());
    (0xAD00_0001..=u32::MAX)
        .map(id)
        .find(|id| lists.iter().flat_map(|list| &list.tags).all(|tag| tag.id != *id))
}

fn lines(ui: &mut Ui, title: &str, lines: &[LogLine]) {
    section(ui, title);
    if lines.is_empty() {
        hint(ui, "Nothing has happened yet.");
    }
    for line in lines.iter().rev() {
        let (sign, ink) = match line.level {
            Level::Info => ("", Ink::Text),
            Level::Warning => ("⚠ ", Ink::Warning),
            Level::Alert => ("▲ ", Ink::Error),
        };
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(clock(line.unix_millis)).weak().size(12.0));
            ui.add(
                egui::Label::new(inked(ui, format!("{sign}{}: {}", line.source, line.text), ink).size(12.0))
                    .wrap(),
            );
        });
    }
}
