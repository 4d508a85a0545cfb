//! What the running node says, and the controls of its emulated hardware.

use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui};
use netwright_model::device::{DeviceKind, DeviceState};
use netwright_model::tag::TagId;
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::{Condition, Level, RoleStatus, Status, Stimulus};

use crate::diagram::Ink;
use crate::studio::theme;
use crate::studio::widgets::{self, Sign, hint, inked, section};

/// How many of a list's cards get a button each.
const CARDS_OFFERED: usize = 2;

#[derive(Default)]
pub struct RunPanel {
    typed_tag: String,
    /// A card that changes no state would otherwise seem to have done nothing.
    last_shown: Option<TagId>,
}

/// The sign and the words for a node's condition.
pub fn condition(status: &Status) -> (Sign, String) {
    let design = &status.design;
    match &status.condition {
        Condition::Running if status.emulated => {
            (Sign::Running, format!("{design} is running on emulated hardware."))
        }
        Condition::Running => (Sign::Running, format!("{design} is running on the site's devices.")),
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
    /// Returns what the designer did to an emulated device, with its role.
    pub fn show(&mut self, ui: &mut Ui, status: &Status, is_on_screen: bool) -> Option<(String, Stimulus)> {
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
            let room = ui.available_height() - 130.0;
            ScrollArea::vertical().id_salt("devices").max_height(room).show(ui, |ui| {
                for role in &status.roles {
                    let stimulus = ui.push_id(&role.name, |ui| self.role(ui, role, status)).inner;
                    action = action.take().or(stimulus.map(|stimulus| (role.name.clone(), stimulus)));
                }
                beliefs(ui, status);
            });
        }
        log(ui, status);
        action
    }

    fn role(&mut self, ui: &mut Ui, role: &RoleStatus, status: &Status) -> Option<Stimulus> {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new(&role.name).font(theme::strong(13.0)));
            ui.add(egui::Label::new(RichText::new(device_state(role)).weak()).truncate());
        });
        if let Some(trouble) = &role.trouble {
            Sign::Doubtful.line(ui, trouble);
        }
        if !status.emulated {
            return None;
        }
        match role.kind {
            DeviceKind::TagReader => self.reader(ui, status),
            DeviceKind::Contact if role.reported == Some(DeviceState::Open) => {
                ui.button("Close the door").clicked().then_some(Stimulus::Close)
            }
            DeviceKind::Contact => ui.button("Open the door").clicked().then_some(Stimulus::Open),
            DeviceKind::Lock => {
                let toggled = ui.checkbox(&mut { role.silenced }, "Make it fail to answer").changed();
                toggled.then_some(if role.silenced { Stimulus::Answer } else { Stimulus::Silence })
            }
        }
    }

    fn reader(&mut self, ui: &mut Ui, status: &Status) -> Option<Stimulus> {
        let mut shown = None;
        ui.horizontal_wrapped(|ui| {
            ui.label("Show");
            for list in &status.lists {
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
                shown = stranger(status);
            }
        });
        ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.typed_tag)
                    .hint_text("or a card's id")
                    .desired_width(150.0)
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
        self.last_shown = shown.clone().or(self.last_shown.take());
        if let Some(tag) = &self.last_shown {
            hint(ui, &format!("Last shown: {tag}"));
        }
        shown.map(|tag| Stimulus::Show { tag })
    }
}

pub fn device_state(role: &RoleStatus) -> String {
    match (role.commanded, role.reported) {
        (Some(commanded), _) if role.pending => format!("told to be {commanded}"),
        _ if !role.online => "offline".to_owned(),
        (_, Some(reported)) => reported.to_string(),
        (_, None) => "ready".to_owned(),
    }
}

/// An EM4100 id that no list holds.
fn stranger(status: &Status) -> Option<TagId> {
    let id = |number: u32| TagId::from_bytes(&[&[0x0B], &number.to_be_bytes()[..]].concat());
    (0xAD00_0001..=u32::MAX)
        .map(id)
        .find(|id| status.lists.iter().flat_map(|list| &list.tags).all(|tag| tag.id != *id))
}

fn beliefs(ui: &mut Ui, status: &Status) {
    let all =
        status.agents.iter().flat_map(|agent| agent.beliefs.iter().map(move |belief| (&agent.name, belief)));
    for (index, (agent, belief)) in all.enumerate() {
        if index == 0 {
            section(ui, "Beliefs");
        }
        let line =
            RichText::new(format!("{agent}.{} = {}", belief.name, belief.value)).monospace().size(11.5);
        ui.label(line).on_hover_text(if belief.tracked { "Tracked" } else { "Open" });
    }
}

fn log(ui: &mut Ui, status: &Status) {
    section(ui, "Log, newest first");
    ScrollArea::vertical().id_salt("log").auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        if status.log.is_empty() {
            hint(ui, "Nothing has happened yet.");
        }
        for line in status.log.iter().rev() {
            let (sign, ink) = match line.level {
                Level::Info => ("", Ink::Text),
                Level::Warning => ("⚠ ", Ink::Warning),
                Level::Alert => ("▲ ", Ink::Error),
            };
            ui.label(inked(ui, format!("{sign}{}: {}", line.source, line.text), ink).size(12.0));
        }
    });
}
