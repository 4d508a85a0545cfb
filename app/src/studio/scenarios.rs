//! Runs the design's scenarios after every edit, off the window's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, RichText, Ui};
use netwright_model::design::Design;
use netwright_model::program::Digest;

use super::background::Following;
use super::checks::Checks;
use super::command::{Command, Request};
use super::watch::{Stamps, stamps_beside};
use super::widgets::{self, Sign};
use crate::analysis::{ScenarioRun, Scenarios, Standing, Subject};

/// What the results depend on.
#[derive(Clone, PartialEq)]
struct Grounds {
    /// An expectation may name a constant that leaves no trace in the program.
    design: Arc<Design>,
    digests: [Digest; 2],
    path: PathBuf,
    files: Stamps,
}

#[derive(Default)]
pub struct SavedScenarios {
    runs: Following<Grounds, (Grounds, Result<Scenarios, String>)>,
    /// Of the site and the scenarios; `None` if they may have changed.
    files: Option<Stamps>,
    /// Whether the results are those of the design and the files as they are now.
    is_current: bool,
}

impl SavedScenarios {
    /// A scenario's file or the site may have changed.
    pub fn look_at_files(&mut self) {
        self.files = None;
    }

    /// Unless they are in view, the verdicts come first.
    pub fn follow(&mut self, ctx: &Context, checks: &Checks, path: Option<&Path>, is_in_view: bool) {
        self.is_current = false;
        let (Some(Subject::Design { design, program }), Some(digests), Some(path)) =
            (checks.subject().filter(|_| is_in_view || !checks.is_busy()), checks.digests(), path)
        else {
            return;
        };
        let files = self.files.get_or_insert_with(|| stamps_beside(path)).clone();
        let grounds =
            Grounds { design: design.clone(), digests: digests.clone(), path: path.to_owned(), files };
        let ran = self.runs.follow(ctx, grounds.clone(), |_| {
            let program = program.clone();
            move |grounds: Grounds| {
                let ran = Scenarios::run(&grounds.design, &program, &grounds.path, None);
                (grounds, ran.map_err(|error| error.to_string()))
            }
        });
        self.is_current = ran.is_some_and(|(of, _)| *of == grounds);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::studio::document::Document;

    #[test]
    fn a_pass_is_not_shown_for_a_scenario_that_has_changed_since() {
        let (folder, ctx) = (tempfile::tempdir().unwrap(), Context::default());
        let (path, scenario) = (folder.path().join("a.ron"), folder.path().join("a.scenarios/one.ron"));
        let design =
            r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S", kind: Idle)])])"#;
        std::fs::write(&path, design).unwrap();
        std::fs::create_dir(scenario.parent().unwrap()).unwrap();
        let (document, mut checks) = (Document::open(&path).unwrap(), Checks::new(Default::default()));
        let mut scenarios = SavedScenarios::default();
        for (condition, passes) in [("A.S", true), ("not A.S", false)] {
            std::fs::write(&scenario, format!("Scenario(version: 1, steps: [Expect({condition:?})])"))
                .unwrap();
            scenarios.look_at_files();
            scenarios.follow(&ctx, &checks, Some(&path), true);
            while !scenarios.is_current {
                std::thread::yield_now();
                checks.follow(&ctx, &document.content, Ok(&[]));
                scenarios.follow(&ctx, &checks, Some(&path), true);
            }
            assert_eq!(scenarios.have_passed(), passes);
        }
    }
}
