//! One finding in full, with what would mend it.

use egui::Ui;
use netwright_model::words::counted;

use super::{Checks, Reading};
use crate::analysis::{Finding, Standing};
use crate::studio::command::{Command, Request};
use crate::studio::widgets::{self, Sign, hint, section};

impl Checks {
    pub fn finding(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let Some(finding) = self.reading() else {
            let words =
                "Click a check in the list to read it here. A violated one comes with a run that breaks it.";
            return drop(hint(ui, words));
        };
        headline(ui, finding);
        if let Some(story) = finding.story.as_ref().filter(|story| !story.steps.is_empty()) {
            let play = ui.add(widgets::primary(ui, Command::PlayCounterexample.label()));
            requests.extend(play.clicked().then_some(Command::PlayCounterexample.into()));
            hint(
                ui,
                &format!("It has {}. The states at its end are lit.", counted(story.steps.len(), "step")),
            );
        }
        let search = self.job.as_ref().and_then(|job| job.reading.as_ref());
        let is_broken = matches!(finding.standing(), Standing::Violated | Standing::Warning);
        let Some(Reading { search, .. }) = search.filter(|_| is_broken && self.digest().is_some()) else {
            return;
        };
        section(ui, "Remedies");
        for remedy in search.latest().into_iter().flatten() {
            requests.extend(widgets::wide_button(ui, &remedy.title).then(|| Request::Mend(remedy.clone())));
        }
        hint(
            ui,
            &match (search.has_ended(), search.latest()) {
                (false, _) => "Trying remedies…".to_owned(),
                (true, None) => "No mechanical change mends this without harming another check.".to_owned(),
                (true, Some(_)) => format!(
                    "Each has been verified: {} then holds, and no other check is worse off.",
                    finding.id
                ),
            },
        );
    }
}

/// A finding's verdict, its claim and its explanation.
pub fn headline(ui: &mut Ui, finding: &Finding) {
    ui.horizontal_wrapped(|ui| {
        ui.label(Sign::from(finding.standing()).glyph(ui));
        ui.heading(&finding.id);
        ui.weak(finding.standing().word());
    });
    hint(ui, &finding.claim);
    widgets::sentence(ui, &finding.explanation);
}
