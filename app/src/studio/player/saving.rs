//! Opening and saving the simulation as a scenario, so that neither it nor the file's changes are lost.

use std::error::Error;
use std::path::{Path, PathBuf};

use egui::Ui;
use netwright_model::scenario::Scenario;
use netwright_runtime::simulator::Simulator;

use super::replay::Landing;
use super::{Player, Source};
use crate::studio::widgets::section;

impl Player {
    pub(super) fn steps_in_hand(&self) -> Option<Scenario> {
        self.simulator.as_ref().and_then(Simulator::script).or(self.interrupted.clone())
    }

    /// Inputs alone are play; an expectation that no file has is work.
    fn unsaved_expectations(&self, run: &Scenario) -> usize {
        let saved = self.script.opened.as_ref().map_or(&[][..], |(_, it)| &it.steps);
        run.steps.iter().filter(|it| it.is_expectation() && !saved.contains(it)).count()
    }

    fn unsaved_run(&self) -> Option<Scenario> {
        self.steps_in_hand().filter(|run| self.unsaved_expectations(run) > 0)
    }

    /// Keeps the run as it was, if going back in it has dropped an unsaved expectation.
    pub(super) fn shelve_if_cut_short(&mut self, whole: Scenario) {
        let left = self.steps_in_hand().map_or(0, |run| self.unsaved_expectations(&run));
        if left < self.unsaved_expectations(&whole) {
            self.script.shelved.push(whole);
        }
    }

    pub fn unsaved_runs(&self) -> Vec<Scenario> {
        self.script.shelved.iter().cloned().chain(self.unsaved_run()).collect()
    }

    pub fn has_unsaved_runs(&self) -> bool {
        !self.unsaved_runs().is_empty()
    }

    pub fn shelve(&mut self, runs: Vec<Scenario>) {
        self.script.shelved.extend(runs);
    }

    pub fn discard_runs(&mut self) {
        self.restart(self.source);
        self.script.shelved.clear();
    }

    pub(super) fn shelve_run(&mut self) {
        let run = self.unsaved_run();
        self.script.shelved.extend(run);
    }

    pub(super) fn shelved_runs(&mut self, ui: &mut Ui) {
        let count = self.script.shelved.len();
        if count == 0 {
            return;
        }
        section(ui, "Not saved yet");
        let is_pressed = |ui: &mut Ui, at: usize| ui.button(format!("run {}", at + 1)).clicked();
        if let Some(at) = ui.horizontal_wrapped(|ui| (0..count).filter(|&at| is_pressed(ui, at)).last()).inner
        {
            let run = self.script.shelved.remove(at);
            self.restart(Source::Simulation);
            self.simulate(run, Landing::End);
            ui.ctx().request_repaint();
        }
    }

    pub(super) fn open_scenario(&mut self, path: PathBuf) {
        match Scenario::open(&path) {
            Ok(scenario) => {
                self.restart(Source::Simulation);
                self.simulate(scenario.clone(), Landing::Failure);
                self.script.opened = Some((path, scenario));
            }
            Err(error) => self.complaint = Some(error.to_string()),
        }
    }

    /// The file that the simulation came from, or was saved in.
    pub fn scenario_path(&self) -> Option<&Path> {
        self.script.opened.as_ref().map(|(path, _)| path.as_path())
    }

    /// Whether that file no longer holds what it held then.
    pub fn has_scenario_changed(&self) -> bool {
        let opened = self.script.opened.as_ref();
        opened.is_some_and(|(path, read)| Scenario::open(path).is_ok_and(|now| now != *read))
    }

    /// A run that has not been changed here follows its file.
    pub(super) fn follow_scenarios_file(&mut self) {
        if let Some((path, read)) = self.script.opened.clone()
            && self.steps_in_hand() == Some(read)
            && self.has_scenario_changed()
        {
            self.open_scenario(path);
        }
    }

    pub fn save_scenario(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        let scenario = self.simulator.as_ref().and_then(Simulator::scenario);
        let scenario =
            scenario.ok_or("this run went on from a counterexample, which inputs alone may not repeat")?;
        scenario.save(path)?;
        self.simulate(scenario.clone(), Landing::End);
        self.script.opened = Some((path.to_owned(), scenario));
        Ok(())
    }
}
