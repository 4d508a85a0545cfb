//! The simulation as a scenario: its steps, how each went, and a form that adds expectations.

use std::path::PathBuf;

use egui::{Button, Id, Key, RichText, TextEdit, Ui};
use egui_phosphor::regular as icon;
use netwright_model::completion::Syntax;
use netwright_model::design::{Design, Element};
use netwright_model::probe;
use netwright_model::problem::Problem;
use netwright_model::program::Program;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_runtime::simulator::Simulator;

use super::Player;
use super::replay::Landing;
use crate::analysis::Subject;
use crate::diagram::Ink;
use crate::studio::code::Code;
use crate::studio::command::{Command, Request};
use crate::studio::scenarios::SavedScenarios;
use crate::studio::widgets::{self, Sign, hint, inked, section};

/// Only this many steps on each side of the chosen one are listed.
const STEPS_AROUND: usize = 100;

#[derive(Default)]
pub struct Script {
    /// The file that the run came from or was saved in, and what that held then.
    pub opened: Option<(PathBuf, Scenario)>,
    /// Runs with unsaved expectations, whose place another has taken.
    pub shelved: Vec<Scenario>,
    /// The step after which an expectation goes, if that is not the last.
    pub chosen: Option<usize>,
    form: Form,
}

struct Form {
    kind: Kind,
    duration: String,
    text: String,
    /// Of the text as it was last typed.
    problem: Option<Problem>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Now,
    Within,
    For,
    Logged,
}

impl Default for Form {
    fn default() -> Self {
        Self { kind: Kind::Within, duration: "1s".to_owned(), text: String::new(), problem: None }
    }
}

impl Form {
    fn show(&mut self, ui: &mut Ui, design: &Design, program: &Program) -> Option<Step> {
        ui.horizontal_wrapped(|ui| {
            let kinds = [
                (Kind::Now, "now"),
                (Kind::Within, "within"),
                (Kind::For, "for"),
                (Kind::Logged, "in the log"),
            ];
            for (kind, word) in kinds {
                widgets::name(&ui.selectable_value(&mut self.kind, kind, word), &format!("Expect {word}"));
            }
            if matches!(self.kind, Kind::Within | Kind::For) {
                let field = ui.add(TextEdit::singleline(&mut self.duration).desired_width(56.0).margin(4));
                widgets::name(&field, "Duration");
            }
        });
        let (id, before) = (Id::new("expectation"), self.text.clone());
        let field = if self.kind == Kind::Logged {
            let field = TextEdit::singleline(&mut self.text).hint_text("a part of a line, e.g. Refused");
            ui.add(field.id(id).desired_width(f32::INFINITY).margin(5))
        } else {
            let code = Code { design, element: Element::Design, problems: &Vec::from_iter(&self.problem) };
            code.field(ui, id, &mut self.text, Syntax::Expectation, "e.g. lock.reported == unlocked")
        };
        widgets::name(&field, "Expectation");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if self.text != before || is_entered {
            let mistake = probe::conditions(design, program, &[&self.text]).pop().and_then(Result::err);
            self.problem = mistake.map(|it| it.at(Element::Design, &self.text));
        }
        let step = Some(self.step()).filter(|_| !self.text.trim().is_empty());
        if let Some(Err(reason)) = &step {
            Sign::Bad.line(ui, reason);
        }
        let step = step.and_then(Result::ok);
        let is_pressed = ui.add_enabled(step.is_some(), Button::new("Add the expectation")).clicked();
        step.filter(|_| is_pressed || is_entered).inspect(|_| self.text.clear())
    }

    fn step(&self) -> Result<Step, String> {
        let text = self.text.trim().to_owned();
        let lasting =
            || Lasting::try_from(self.duration.trim().to_owned()).map_err(|error| error.to_string());
        match (self.kind, &self.problem) {
            (Kind::Logged, _) => Ok(Step::Logged(text)),
            (_, Some(problem)) => Err(problem.sentence()),
            (Kind::Now, None) => Ok(Step::Expect(text)),
            (Kind::Within, None) => Ok(Step::Within(lasting()?, text)),
            (Kind::For, None) => Ok(Step::For(lasting()?, text)),
        }
    }
}

enum Edit {
    Choose(usize),
    Remove(usize),
    Insert(Step),
}

impl Player {
    pub fn scenarios(&mut self, ui: &mut Ui, saved: &SavedScenarios, requests: &mut Vec<Request>) {
        if let Some(path) = saved.buttons(ui, self.scenario_path()) {
            self.open_scenario(path);
            ui.ctx().request_repaint();
        }
        self.shelved_runs(ui);
        let (Some(Subject::Design { design, program }), Some(moves)) =
            (&self.subject, self.simulator.as_ref().and_then(Simulator::moves))
        else {
            hint(ui, "A simulation from the start can be given expectations, and saved as a scenario.");
            return requests.extend(widgets::command_button(ui, Command::Simulate, true));
        };
        let chosen = self.script.chosen.filter(|&at| at + 1 < moves.len());
        section(ui, &chosen.map_or("Expect next".to_owned(), |at| format!("Expect after step {}", at + 1)));
        let mut edit = self.script.form.show(ui, design, program).map(Edit::Insert);
        section(ui, "This run");
        ui.horizontal_wrapped(|ui| {
            let offers = [Command::SaveScenario, Command::Simulate];
            requests.extend(
                offers.into_iter().filter_map(|it| widgets::command_button(ui, it, !moves.is_empty())),
            );
        });
        if moves.is_empty() {
            hint(ui, "Each thing that you do under Controls is listed here as a step.");
        }
        widgets::compact(ui);
        let first = chosen.unwrap_or(moves.len()).saturating_sub(STEPS_AROUND);
        for (at, &(step, complaint)) in moves.iter().enumerate().skip(first).take(2 * STEPS_AROUND) {
            edit = row(ui, at, step, complaint, chosen == Some(at)).or(edit);
        }
        if let Some(edit) = edit {
            self.edit_script(edit, chosen);
            ui.ctx().request_repaint();
        }
    }

    fn edit_script(&mut self, edit: Edit, chosen: Option<usize>) {
        let Some(mut scenario) = self.simulator.as_ref().and_then(Simulator::script) else { return };
        let chosen = match edit {
            Edit::Choose(at) => return self.choose_step(Some(at).filter(|_| chosen != Some(at))),
            Edit::Remove(at) => {
                scenario.steps.remove(at);
                None
            }
            Edit::Insert(step) => {
                scenario.steps.insert(chosen.map_or(scenario.steps.len(), |at| at + 1), step);
                chosen.map(|at| at + 1)
            }
        };
        self.simulate(scenario, chosen.map_or(Landing::End, Landing::Step));
    }

    /// Shows the agents as a step left them, or as the last one did.
    pub(super) fn choose_step(&mut self, step: Option<usize>) {
        self.script.chosen = step;
        let frames = self.run.as_ref().map_or(&[][..], |run| &run.frames);
        let after = frames.partition_point(|frame| step.is_none_or(|at| frame.moment <= at + 1));
        self.seek(after.saturating_sub(1));
    }
}

fn row(ui: &mut Ui, at: usize, step: &Step, complaint: Option<&str>, is_chosen: bool) -> Option<Edit> {
    let (lead, outcome) = match complaint {
        Some(_) => (Sign::Bad.glyph(ui), ": failed"),
        None if step.is_expectation() => (Sign::Good.glyph(ui), ": met"),
        None => (inked(ui, "→", Ink::Trigger), ""),
    };
    let (title, details) = (format!("{}. {step}", at + 1), complaint.map(|it| inked(ui, it, Ink::Error)));
    let details: Vec<RichText> = details.into_iter().collect();
    let shown = ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        let is_removed = widgets::icon_button(ui, icon::X, &format!("Remove step {}", at + 1), true);
        let line = ui.vertical(|ui| widgets::two_lines(ui, is_chosen, lead, &title, &details)).inner;
        widgets::name(&line, &format!("{title}{outcome}"));
        is_removed.then_some(Edit::Remove(at)).or(line.clicked().then_some(Edit::Choose(at)))
    });
    shown.inner
}
