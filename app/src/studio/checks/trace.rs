//! One finding in full, with its trace to step through.

use egui::{Button, RichText, ScrollArea, Ui};

use super::Checks;
use super::list::two_lines;
use crate::diagram::Ink;
use crate::studio::widgets::{self, Sign, hint, inked};

/// Only this many steps on each side of the current one are listed.
const STEPS_AROUND: usize = 100;

impl Checks {
    /// True if the designer moved to another step.
    pub fn trace(&mut self, ui: &mut Ui) -> bool {
        let Some((index, current)) = self.reading else {
            hint(
                ui,
                "Click a check in the list to read it here. A violated one comes with the shortest run that breaks it.",
            );
            return false;
        };
        let Some(finding) = self.findings().get(index) else { return false };
        ui.horizontal_wrapped(|ui| {
            ui.label(Sign::from(finding.standing()).glyph(ui));
            ui.heading(&finding.id);
            ui.weak(finding.standing().word());
        });
        hint(ui, &finding.claim);
        ui.label(&finding.explanation);
        let Some(story) = finding.story.as_ref().filter(|story| !story.steps.is_empty()) else {
            return false;
        };

        let mut chosen = current;
        ui.horizontal(|ui| {
            if ui.add_enabled(current > 0, Button::new("‹ Back")).clicked() {
                chosen = current - 1;
            }
            if ui.add_enabled(current + 1 < story.steps.len(), Button::new("Next ›")).clicked() {
                chosen = current + 1;
            }
            widgets::from_right(ui, |ui| ui.weak(format!("Step {} of {}", current + 1, story.steps.len())));
        });
        let shown_before: Option<(usize, usize)> = ui.data(|data| data.get_temp(ui.id()));
        ui.data_mut(|data| data.insert_temp(ui.id(), (index, current)));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (at, step) in
                story.steps.iter().enumerate().filter(|(at, _)| at.abs_diff(current) <= STEPS_AROUND)
            {
                if story.repeats_from == Some(at) {
                    ui.label(inked(ui, "↻ From here, the steps can repeat for ever", Ink::Warning).small());
                }
                let details = step.details.iter().map(|detail| RichText::new(detail).weak());
                let caveats = step.caveats.iter().map(|caveat| inked(ui, caveat.text(), Ink::Warning));
                let lines: Vec<_> = details.chain(caveats).collect();
                let row = two_lines(
                    ui,
                    at == current,
                    RichText::new(format!("{}", at + 1)).weak(),
                    &step.title,
                    &lines,
                );
                widgets::name(&row, &format!("{}. {}", at + 1, step.title));
                if at == current && shown_before != Some((index, current)) {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = at;
                }
            }
        });
        self.reading = Some((index, chosen));
        chosen != current
    }
}
