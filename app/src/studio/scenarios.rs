//! Runs the design's scenarios after every edit, off the window's thread.

use std::path::{Path, PathBuf};

use egui::{Context, RichText, Ui};
use netwright_model::program::Digest;

use super::background::Following;
use super::checks::Checks;
use super::command::{Command, Request};
use super::widgets::{self, Sign};
use crate::analysis::{ScenarioRun, Scenarios, Standing, Subject};

/// What the results depend on.
#[derive(Clone, PartialEq)]
struct Grounds {
    digests: [Digest; 2],
    design: PathBuf,
    file_changes: u64,
}

#[derive(Default)]
pub struct SavedScenarios {
    runs: Following<Grounds, (Grounds, Result<Scenarios, String>)>,
    file_changes: u64,
    /// Whether the results are those of the design as it is now.
    is_current: bool,
}

impl SavedScenarios {
    /// A scenario's file or the site has changed.
    pub fn run_again(&mut self) {
        self.file_changes += 1;
    }

    /// Unless they are in view, the verdicts come first.
    pub fn follow(&mut self, ctx: &Context, checks: &Checks, path: Option<&Path>, is_in_view: bool) {
        self.is_current = false;
        let (Some(Subject::Design { design, program }), Some(digests), Some(path)) =
            (checks.subject().filter(|_| is_in_view || !checks.is_busy()), checks.digests(), path)
        else {
            return;
        };
        let grounds =
            Grounds { digests: digests.clone(), design: path.to_owned(), file_changes: self.file_changes };
        let ran = self.runs.follow(ctx, grounds.clone(), |_| {
            let (design, program) = (design.clone(), program.clone());
            move |grounds: Grounds| {
                let ran = Scenarios::run(&design, &program, &grounds.design, None);
                (grounds, ran.map_err(|error| error.to_string()))
            }
        });
        self.is_current = ran.is_some_and(|(of, _)| of.digests == grounds.digests);
    }

    fn last(&self) -> Option<&Result<Scenarios, String>> {
        self.runs.last().map(|(_, ran)| ran)
    }

    pub fn have_passed(&self) -> bool {
        self.last().is_some_and(|ran| ran.as_ref().is_ok_and(|it| it.standing() == Standing::Holds))
    }

    /// One line among the checks, if there are any scenarios.
    pub fn summary(&self, ui: &mut Ui) -> Option<Request> {
        let (sign, words) = match self.last()? {
            Ok(ran) if !self.is_current => {
                (Sign::Pending, ran.headline().map(|_| "Not run yet.".to_owned())?)
            }
            Ok(ran) => (ran.standing().into(), ran.headline()?),
            Err(reason) => (Sign::Doubtful, reason.clone()),
        };
        let row = ui.scope(|ui| {
            widgets::compact(ui);
            widgets::two_lines(ui, false, sign.glyph(ui), "scenarios", &[RichText::new(&words).weak()])
        });
        let row = row.inner;
        widgets::name(&row, &format!("scenarios: {words}"));
        row.clicked().then_some(Command::ShowScenarios.into())
    }

    /// A button for each, and the file of the one that was pressed.
    pub fn buttons(&self, ui: &mut Ui, opened: Option<&Path>) -> Option<PathBuf> {
        let runs = Some(&self.last()?.as_ref().ok()?.runs).filter(|runs| !runs.is_empty())?;
        widgets::section(ui, "Saved scenarios");
        let is_pressed = |ui: &mut Ui, run: &ScenarioRun| {
            let (sign, word) =
                if self.is_current { (run.standing.into(), run.word()) } else { (Sign::Pending, "running") };
            let button = egui::Button::new((sign.glyph(ui), &run.name))
                .selected(opened.and_then(Path::file_name) == run.path.file_name());
            let (button, about) = (ui.add(button), format!("{}\n{}", run.about, run.problem));
            widgets::name(&button, &format!("{}: {word}", run.name));
            if about.trim().is_empty() { button } else { button.on_hover_text(about.trim()) }.clicked()
        };
        let pressed = ui.horizontal_wrapped(|ui| runs.iter().filter(|run| is_pressed(ui, run)).last());
        pressed.inner.map(|run| run.path.clone())
    }
}
