//! The list of problems, or of verdicts.

use egui::text::LayoutJob;
use egui::{Align, FontSelection, RichText, ScrollArea, Ui};
use netwright_model::design::{Design, Element};

use super::Checks;
use crate::report;
use crate::studio::widgets::{self, Sign, hint};

/// More would only slow the window; the rest show as these are mended.
const MOST_PROBLEMS: usize = 100;

/// What was clicked.
pub enum Pick {
    Problem(Element),
    /// It is now the one being read.
    Finding(Option<Element>),
}

impl Checks {
    pub fn list(&mut self, ui: &mut Ui, design: Option<&Design>) -> Option<Pick> {
        widgets::section(ui, if self.problems().is_empty() { "Checks" } else { "Problems" });
        let scrolled = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            widgets::compact(ui);
            let mut pick = None;
            if self.is_busy() {
                Sign::Pending.line(ui, if self.subject().is_some() { "Verifying…" } else { "Compiling…" });
            }
            for problem in self.problems().iter().take(MOST_PROBLEMS) {
                let place = design.map(|design| design.describe(problem.element)).unwrap_or_default();
                if entry(ui, false, Sign::Bad, &place, &problem.sentence()).clicked() {
                    pick = Some(Pick::Problem(problem.element));
                }
            }
            let mut findings: Vec<_> = self.findings().iter().enumerate().collect();
            findings.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.standing()));
            let mut reading = self.reading;
            for (index, finding) in findings {
                let (standing, is_read) =
                    (finding.standing(), reading.is_some_and(|(read, _)| read == index));
                let response = entry(ui, is_read, standing.into(), &finding.id, &finding.explanation);
                widgets::name(&response, &format!("{}: {}", finding.id, standing.word()));
                if response.on_hover_text(&finding.claim).clicked() {
                    let steps = finding.story.as_ref().map_or(0, |story| story.steps.len());
                    reading = Some((index, steps.saturating_sub(1)));
                    pick = Some(Pick::Finding(finding.elements.first().copied()));
                }
            }
            self.reading = reading;
            if let (Some(subject), Some(analysis)) = (self.subject(), self.analysis()) {
                ui.add_space(4.0);
                hint(ui, &report::size(subject, analysis));
            }
            pick
        });
        scrolled.inner
    }
}

/// A line that can be clicked, with a smaller one under it.
fn entry(ui: &mut Ui, selected: bool, sign: Sign, title: &str, detail: &str) -> egui::Response {
    let response = two_lines(ui, selected, sign.glyph(ui), title, &[RichText::new(detail).weak()]);
    widgets::name(&response, &format!("{title}: {detail}"));
    response
}

pub(super) fn two_lines(
    ui: &mut Ui,
    selected: bool,
    lead: RichText,
    title: &str,
    details: &[RichText],
) -> egui::Response {
    let mut job = LayoutJob::default();
    let mut append =
        |text: RichText| text.append_to(&mut job, ui.style(), FontSelection::Default, Align::Min);
    append(RichText::new(title));
    for detail in details.iter().filter(|detail| !detail.is_empty()) {
        append(RichText::new("\n").small());
        append(detail.clone().size(12.0));
    }
    let lead = egui::Atom::from(lead);
    let lead = egui::Atom { align: egui::Align2::LEFT_TOP, ..lead };
    ui.add(widgets::row(selected, ui.available_width(), (lead, egui::AtomExt::atom_shrink(job, true))).wrap())
}
