//! The list of problems, or of verdicts.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use egui::{ProgressBar, RichText, Ui};
use netwright_model::design::Design;
use netwright_verifier::Progress;

use super::Checks;
use crate::analysis::Standing;
use crate::report;
use crate::studio::command::{Command, Request};
use crate::studio::widgets::{self, Sign, hint};

/// More would only slow the window; the rest show as these are mended.
const MOST_PROBLEMS: usize = 100;
/// How long a check runs before its progress is shown, and how often that is drawn again.
const PULSE: Duration = Duration::from_millis(400);

impl Checks {
    pub fn list(&self, ui: &mut Ui, design: Option<&Design>, requests: &mut Vec<Request>) {
        if self.is_busy() {
            self.show_progress(ui, requests);
        } else if self.was_cut_short() {
            requests.extend(widgets::command_button(ui, Command::CheckLonger, true));
        }
        widgets::compact(ui);
        let harmless = self.evaluation_problems().iter().map(|it| (it, Sign::Doubtful));
        for (problem, sign) in
            self.problems().iter().map(|it| (it, Sign::Bad)).chain(harmless).take(MOST_PROBLEMS)
        {
            let place = design.map(|design| design.describe(problem.element)).unwrap_or_default();
            let row = entry(ui, false, sign, &place, &problem.sentence());
            widgets::name(&row, &format!("{place}: {}", problem.sentence()));
            requests.extend(row.clicked().then_some(Request::GoTo(problem.element)));
        }
        let mut findings: Vec<_> = self.findings().iter().enumerate().collect();
        findings.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.standing()));
        for (index, finding) in findings {
            let is_read = self.reading().is_some_and(|read| read.id == finding.id);
            let is_open = self.is_busy() && finding.standing() == Standing::Unknown;
            let row = entry(
                ui,
                is_read,
                if is_open { Sign::Pending } else { finding.standing().into() },
                &finding.id,
                &finding.explanation,
            );
            widgets::name(&row, &format!("{}: {}", finding.id, finding.standing().word()));
            requests.extend(row.on_hover_text(&finding.claim).clicked().then_some(Request::Read(index)));
        }
        if let (Some(subject), Some(analysis)) = (self.subject(), self.analysis()) {
            ui.add_space(4.0);
            hint(ui, &report::size(subject, analysis));
        }
    }

    fn show_progress(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        Sign::Pending.line(ui, if self.subject().is_some() { "Verifying…" } else { "Compiling…" });
        ui.ctx().request_repaint_after(PULSE);
        let Some(job) = self.job.as_ref().filter(|job| job.started.elapsed() >= PULSE) else { return };
        let gauge = |ui: &mut Ui, used: u64, limit: Option<u64>, unit: &str| {
            hint(
                ui,
                &limit.map_or(format!("{used} {unit}"), |limit| format!("{used} of at most {limit} {unit}")),
            );
            limit
                .map(|limit| ui.add(ProgressBar::new(used as f32 / limit.max(1) as f32).desired_height(5.0)));
        };
        gauge(ui, job.started.elapsed().as_secs(), job.limits.time.map(|time| time.as_secs()), "s");
        let Progress { markings, diagram_nodes, bytes } = &*job.limits.progress;
        gauge(ui, bytes.load(Relaxed) >> 20, Some(job.limits.memory_mb), "MB of memory");
        hint(
            ui,
            &format!(
                "{} markings visited, {} diagram nodes",
                markings.load(Relaxed),
                diagram_nodes.load(Relaxed)
            ),
        );
        requests.extend(widgets::command_button(ui, Command::CancelCheck, true));
    }
}

fn entry(ui: &mut Ui, selected: bool, sign: Sign, title: &str, detail: &str) -> egui::Response {
    widgets::two_lines(ui, selected, sign.glyph(ui), title, &[RichText::new(detail).weak()])
}
