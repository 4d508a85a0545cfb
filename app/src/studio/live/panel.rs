//! What the running node says, and the controls of its emulated hardware.

use egui::{RichText, Ui};
use netwright_model::addressee::Addressee;
use netwright_model::device::DeviceKind;
use netwright_model::site::TagList;
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::{Condition, Level, LogLine, Operation, RoleStatus, Status, Stimulus};
use netwright_runtime::engine::Task;

use super::levers::{self, Cards};
use crate::analysis::listed;
use crate::diagram::Ink;
use crate::studio::theme;
use crate::studio::widgets::{self, Sign, hint, inked, section};

const ALERTS_SHOWN: usize = 3;

#[derive(Default)]
pub struct RunPanel {
    cards: Cards,
}

pub enum Act {
    /// On the emulated device with this role.
    Stimulate(String, Stimulus),
    Operate(Operation),
}

/// The local time of day.
pub fn clock(unix_millis: u64) -> String {
    crate::record::local(unix_millis).strftime("%H:%M:%S").to_string()
}

/// The sign and the words for a node's condition.
pub fn condition(status: &Status) -> (Sign, String) {
    let design =
        &status.host.as_ref().map_or(status.design.clone(), |host| format!("{} at {host}", status.design));
    match &status.condition {
        Condition::Running => (Sign::Running, format!("{design} is running on {}.", status.hardware())),
        Condition::Faulted { reason } => {
            (Sign::Bad, format!("{design} has halted in its safe states: {reason}"))
        }
        Condition::Stopping => (Sign::Pending, format!("{design} is stopping.")),
        Condition::NotRunning if status.nodes.iter().any(|node| node.condition.is_none()) => {
            (Sign::Doubtful, format!("Not all the nodes of {design} are known to run it."))
        }
        Condition::NotRunning if status.nodes.len() > 1 => {
            (Sign::Doubtful, format!("Not all the nodes of {design} are running. Deploy to resume."))
        }
        Condition::NotRunning => {
            (Sign::Doubtful, format!("The node of {design} is down. Deploy to resume the run."))
        }
        Condition::Stopped => (Sign::Pending, format!("{design} was stopped.")),
    }
}

impl RunPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        lists: &[TagList],
        is_on_screen: bool,
    ) -> Option<Act> {
        let (sign, words) = condition(status);
        sign.line(ui, &words);
        for node in &status.nodes {
            let sign = if node.is_well() { Sign::Good } else { Sign::Doubtful };
            let agents =
                node.agents.iter().filter_map(|id| Some(status.agents.get(id.index())?.name.clone()));
            let (line, agents) =
                (sign.line(ui, &format!("{}: {}", node.name, node.words())), listed(agents.collect()));
            if !agents.is_empty() {
                line.on_hover_text(format!("It has {agents}."));
            }
        }
        let has_process = status.pid.is_some();
        if has_process && !is_on_screen {
            Sign::Doubtful.line(ui, "That is not the design on screen, so no states are lit.");
        }
        if let Some(advice) = status.boot_advice() {
            Sign::Doubtful.line(ui, advice);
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
        }
        // Below the answers, which must not move under the pointer, and above what may be many devices.
        if !status.alerts.is_empty() {
            lines(ui, "Latest alerts", &status.alerts[status.alerts.len().saturating_sub(ALERTS_SHOWN)..]);
        }
        if has_process {
            let is_picked = levers::picked(ui, status.roles.iter().map(|role| role.name.as_str()));
            for role in status.roles.iter().filter(|role| is_picked(&role.name) || role.trouble.is_some()) {
                let stimulus = ui.push_id(&role.name, |ui| self.role(ui, role, status, lists)).inner;
                action = action.or(stimulus.map(|stimulus| Act::Stimulate(role.name.clone(), stimulus)));
            }
        }
        status.tasks.iter().for_each(|(to, list)| tasks(ui, to, list));
        lines(ui, "Log, newest first", &status.log);
        action
    }

    fn role(
        &mut self,
        ui: &mut Ui,
        role: &RoleStatus,
        status: &Status,
        lists: &[TagList],
    ) -> Option<Stimulus> {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new(&role.name).font(theme::strong(13.0)));
            if !status.emulated {
                widgets::reality(ui, role.emulated);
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
            DeviceKind::TagReader => self.cards.show(ui, lists).map(|tag| Stimulus::Show { tag }),
            _ => levers::show(ui, role),
        }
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

/// A person's list, folded, since a shift is long.
pub fn tasks(ui: &mut Ui, to: &Addressee, tasks: &[Task]) {
    egui::CollapsingHeader::new(format!("Tasks of {to} ({})", tasks.len())).id_salt(to.to_string()).show(
        ui,
        |ui| {
            tasks.iter().for_each(|task| _ = ui.label(task.to_string()));
        },
    );
}
