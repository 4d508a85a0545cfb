//! The screen on which a design's behaviours are compared by measurement.

mod charts;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use charts::Charts;
use egui::{CentralPanel, Context, DragValue, Frame, Panel, ProgressBar, Ui};
use netwright_model::design::{Design, Element};
use netwright_model::experiment::Experiment;
use netwright_model::program::Digest;
use netwright_verifier::Limits;
use tables::Tab;

use super::background::Background;
use super::checks::Checks;
use super::command::{Command, Request};
use super::editor::Editor;
use super::theme::colour;
use super::widgets::{self, Sign, page};
use crate::diagram::Ink;
use crate::evaluation::{self, Evaluated, Options, Progress};

/// How often the progress is drawn again.
const PULSE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Evaluating {
    seed: u32,
    /// In place of the design's own number.
    days: Option<u32>,
    job: Option<(Job, Arc<Progress>)>,
    last: Option<Run>,
    /// Of the site as it was last read.
    site: Option<Digest>,
    /// Why the latest run gave nothing.
    failure: Option<String>,
    tab: Tab,
    charts: Charts,
}

type Job = Background<Result<Run, String>>;

struct Run {
    /// As it was then, without its layout.
    design: Design,
    evaluated: Evaluated,
}

/// How the design on screen and its site differ from those that ran.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    None,
    /// Only in the behaviours that its policies put in force, which no ranking depends on.
    Adoption,
    Other,
}

impl Run {
    fn of(design: Design, path: Option<PathBuf>, options: &Options) -> Result<Self, String> {
        let program = netwright_model::compile(&design).map_err(|_| "the design has problems")?;
        let evaluated = evaluation::on_site(&design, &program, path.as_deref(), None, options)
            .map_err(|error| error.to_string())?;
        Ok(Self { design, evaluated })
    }

    fn change(&self, design: &Design, site: Option<&Digest>) -> Change {
        let unadopted = |mut design: Design| {
            design.agents.iter_mut().flat_map(|it| &mut it.behaviours).for_each(|it| it.under.clear());
            design
        };
        match design.bare() {
            _ if site.is_some_and(|site| *site != self.evaluated.site) => Change::Other,
            now if now == self.design => Change::None,
            now if unadopted(now.clone()) == unadopted(self.design.clone()) => Change::Adoption,
            _ => Change::Other,
        }
    }
}

impl Evaluating {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// What the last run found, and whether it ran this very design on its present site.
    pub fn last(&self, design: &Design) -> Option<(&Evaluated, bool)> {
        self.last.as_ref().map(|run| (&run.evaluated, run.change(design, self.site.as_ref()) == Change::None))
    }

    pub fn can_start(&self, design: &Design, checks: &Checks) -> bool {
        let is_sound = checks.problems().is_empty() && checks.evaluation_problems().is_empty();
        design.evaluation.is_some() && is_sound && !self.is_busy()
    }

    /// `path` is the design's file, beside which its site is.
    pub fn start(&mut self, ctx: &Context, design: &Design, path: Option<&Path>, limits: Limits) {
        let (design, path, progress) = (design.bare(), path.map(Path::to_owned), Arc::<Progress>::default());
        let mut options =
            Options { seed: self.seed.into(), days: self.days, limits, progress: progress.clone() };
        let job = Background::start(ctx, move |reporter| {
            options.limits.stop = reporter.stop.clone();
            reporter.report(Run::of(design, path, &options));
        });
        (self.job, self.failure) = (Some((job, progress)), None);
    }

    pub fn cancel(&mut self) {
        self.job = None;
    }

    /// Takes in a run that has ended, and the site's digest if that is known.
    pub fn follow(&mut self, site: Option<&Digest>) {
        self.site = site.cloned().or(self.site.take());
        let Some((job, _)) = &mut self.job else { return };
        match job.take() {
            Some(Ok(run)) => {
                self.charts.suit(&run.evaluated);
                self.last = Some(run);
            }
            Some(Err(reason)) => self.failure = Some(reason),
            None if job.has_ended() => self.failure = Some("it crashed".to_owned()),
            None => return,
        }
        self.job = None;
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, checks: &Checks, requests: &mut Vec<Request>) {
        let panel = Frame::NONE.fill(colour(ui, Ink::Panel));
        let Some(days) = editor.design.evaluation.as_ref().map(|it| it.days) else {
            CentralPanel::default().frame(panel).show(ui, |ui| introduction(ui, editor, requests));
            return;
        };
        let change =
            self.last.as_ref().map_or(Change::None, |run| run.change(&editor.design, self.site.as_ref()));
        Panel::top("evaluating").exact_size(40.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                self.controls(ui, days, change, self.can_start(&editor.design, checks), requests)
            })
        });
        self.warnings(ui, &editor.design, change, checks, requests);
        CentralPanel::default().frame(panel).show(ui, |ui| {
            let Some(run) = &self.last else {
                let words = "Run verifies each combination of behaviours that fits a policy,\nsimulates those without conflicts over the same days, and ranks them.";
                return widgets::placeholder(ui, if self.is_busy() { "Evaluating…" } else { words });
            };
            let side = Panel::right("charts").resizable(false).frame(Frame::NONE);
            side.exact_size((ui.available_width() * 0.46).floor()).show(ui, |ui| self.charts.show(ui, &run.evaluated));
            widgets::toolbar(ui, |ui| self.tab.choose(ui, &run.evaluated));
            ui.push_id(self.tab, |ui| page(ui, |ui| self.tab.show(ui, run, change, self.charts.case(), editor)));
        });
    }

    fn controls(
        &mut self,
        ui: &mut Ui,
        own_days: u32,
        change: Change,
        can_start: bool,
        requests: &mut Vec<Request>,
    ) {
        let run = ui.add_enabled(can_start, widgets::primary(ui, "Run"));
        widgets::name(&run, Command::Evaluate.label());
        requests.extend(run.clicked().then_some(Command::Evaluate.into()));
        let mut days = self.days.unwrap_or(own_days);
        let range = DragValue::new(&mut days).range(2..=Experiment::MOST_DAYS).clamp_existing_to_range(false);
        for (title, field) in [("Seed", DragValue::new(&mut self.seed).speed(0.1)), ("Days", range)] {
            ui.add_space(8.0);
            ui.label(title);
            widgets::name(&ui.add(field), title);
        }
        self.days = Some(days).filter(|&days| days != own_days);
        ui.add_space(8.0);
        if let Some((_, progress)) = &self.job {
            let share = progress.done.load(Relaxed) as f32 / progress.total.load(Relaxed).max(1) as f32;
            ui.add(
                ProgressBar::new(share)
                    .desired_width(240.0)
                    .desired_height(8.0)
                    .fill(colour(ui, Ink::Accent)),
            );
            ui.label(format!("{:.0}%", 100.0 * share));
            let cancel = ui.button("Cancel");
            widgets::name(&cancel, Command::CancelEvaluation.label());
            requests.extend(cancel.clicked().then_some(Command::CancelEvaluation.into()));
            ui.ctx().request_repaint_after(PULSE);
        } else if change == Change::Adoption {
            // Here, and not in a banner, so that the rows do not move under the pointer.
            ui.label(Sign::Doubtful.glyph(ui));
            ui.label(
                "Behaviours have been adopted since this run. Only the figures “as drawn” depend on that.",
            );
        }
        let edit = widgets::from_right(ui, |ui| ui.button("Edit the simulated days"));
        requests.extend(edit.clicked().then_some(Request::GoTo(Element::Evaluation)));
    }

    fn warnings(
        &self,
        ui: &mut Ui,
        design: &Design,
        change: Change,
        checks: &Checks,
        requests: &mut Vec<Request>,
    ) {
        let problem = checks.problems().iter().chain(checks.evaluation_problems()).next();
        let words =
            "The design or its site has changed since this run. Run it again before you adopt anything.";
        let stale = (change == Change::Other).then_some(words);
        if problem.is_none() && stale.is_none() && self.failure.is_none() {
            return;
        }
        let frame = Frame::NONE.fill(colour(ui, Ink::Label)).inner_margin(8);
        Panel::top("warnings").resizable(false).frame(frame).show(ui, |ui| {
            if let Some(problem) = problem {
                ui.horizontal(|ui| {
                    requests.extend(
                        ui.button("Show the problem").clicked().then_some(Request::GoTo(problem.element)),
                    );
                    let place = design.describe(problem.element);
                    Sign::Bad.line(
                        ui,
                        &format!("It cannot run while {place} has a problem: {}.", problem.sentence()),
                    );
                });
            }
            self.failure
                .iter()
                .for_each(|reason| drop(Sign::Bad.line(ui, &format!("Not evaluated: {reason}"))));
            stale.into_iter().for_each(|words| drop(Sign::Doubtful.line(ui, words)));
        });
    }
}

fn introduction(ui: &mut Ui, editor: &mut Editor, requests: &mut Vec<Request>) {
    let all = ui.max_rect();
    let column = all.shrink2(egui::vec2(((all.width() - 560.0) / 2.0).max(12.0), all.height() / 6.0));
    ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.heading("This design has no evaluation yet");
        ui.label("An evaluation runs the design through simulated days, and measures its success rate, quality of service, response time, messages and cost.");
        let design = &editor.design;
        let has_choice = design.agents.iter().any(|agent| agent.behaviours.len() > 1);
        for (is_done, step) in [
            (false, "Describe the days: the world, what it feeds to the sensors, and what counts as a task."),
            (has_choice, "To compare alternatives, give an agent two or more behaviours, under Details."),
            (!design.policies.is_empty(), "Add a policy under Outline. It says which behaviours may be combined, and how to rank them."),
        ] {
            if is_done { Sign::Good } else { Sign::Pending }.line(ui, step);
        }
        if ui.add(widgets::primary(ui, "Add an evaluation")).clicked() {
            editor.add_evaluation();
            requests.push(Request::GoTo(Element::Evaluation));
        }
    });
}
