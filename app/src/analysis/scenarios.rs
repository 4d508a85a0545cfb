//! A design's scenarios, run, with the parts of the drawing that they reached.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use netwright_model::design::{Design, Element};
use netwright_model::program::{NoteKind, Program};
use netwright_model::scenario::{Scenario, Step};
use netwright_model::site::Site;

use netwright_runtime::simulator::{Failure, run_scenario};

use super::Standing;
use super::explain::told_apart;
use crate::deploy;

#[derive(Default)]
pub struct Scenarios {
    pub runs: Vec<ScenarioRun>,
    /// Each state, transition and plan, and whether a scenario that passed has reached it.
    pub parts: Vec<(Element, bool)>,
}

pub struct ScenarioRun {
    pub path: PathBuf,
    pub name: String,
    pub about: String,
    /// `Unknown` if it could not be run.
    pub standing: Standing,
    /// Why it did not pass, with none of the site's data.
    pub problem: String,
    pub expectations_met: usize,
    pub virtual_millis: u64,
}

impl ScenarioRun {
    pub fn word(&self) -> &'static str {
        match self.standing {
            Standing::Holds => "passed",
            Standing::Violated => "failed",
            Standing::Unknown | Standing::Warning => "not run",
        }
    }
}

impl Scenarios {
    /// Those beside the design's file, as `netwright simulate` runs them.
    pub fn run(
        design: &Design,
        program: &Arc<Program>,
        file: &Path,
        site: Option<&Path>,
    ) -> Result<Self, Box<dyn Error>> {
        // They run on one node, wherever the site places the agents.
        let unsplit =
            program.placement.as_ref().and_then(|_| netwright_model::compile(design).ok()).map(Arc::new);
        let program = unsplit.as_ref().unwrap_or(program);
        // A site that was asked for by name is bad input if it does not fit.
        let site = match deploy::site_to_simulate(program, Some(file), site) {
            Err(error) if site.is_some() => return Err(error.into()),
            site => site,
        };
        let (mut reached, mut runs) = (BTreeSet::new(), Vec::new());
        // A report is passed on, so it names no folder.
        let folder =
            file.parent().filter(|it| !it.as_os_str().is_empty()).map(|it| it.join("").display().to_string());
        for path in Scenario::all_beside(file)? {
            let mut run = ScenarioRun {
                path: path.clone(),
                name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                about: String::new(),
                standing: Standing::Unknown,
                problem: String::new(),
                expectations_met: 0,
                virtual_millis: 0,
            };
            let problem = match &site {
                Ok(site) => {
                    run.take(design, program, site, &path, &mut reached).err().map(|it| it.to_string())
                }
                // The site's problems may quote its cards.
                Err(_) => Some("The site file cannot be used; “netwright simulate” says why.".to_owned()),
            };
            if let Some(problem) = problem {
                let first = problem.lines().next().unwrap_or_default();
                run.problem =
                    folder.as_ref().and_then(|it| first.strip_prefix(it)).unwrap_or(first).to_owned();
            }
            runs.push(run);
        }
        let is_part =
            |it: &Element| matches!(it, Element::State(..) | Element::Arrow(..) | Element::Plan(..));
        let parts =
            design.elements().into_iter().filter(is_part).map(|it| (it, reached.contains(&it))).collect();
        Ok(Self { runs, parts })
    }

    /// The parts that were not reached, in words.
    pub fn missed(&self, design: &Design) -> Vec<String> {
        self.parts
            .iter()
            .filter(|(_, is_reached)| !is_reached)
            .map(|&(it, _)| told_apart(design, it))
            .collect()
    }

    pub fn standing(&self) -> Standing {
        self.runs.iter().map(|run| run.standing).max().unwrap_or(Standing::Holds)
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.runs.iter().filter(|run| run.standing == standing).count()
    }

    /// One sentence on them all, if there are any.
    pub fn headline(&self) -> Option<String> {
        let (total, standing) = (self.runs.len(), self.standing());
        let verb = match (standing, self.count(standing)) {
            (Standing::Holds, 1) => "passes",
            (Standing::Holds, _) => "pass",
            (Standing::Violated, 1) => "fails",
            (Standing::Violated, _) => "fail",
            _ => "could not be run",
        };
        Some(match (total, standing) {
            (0, _) => return None,
            (1, _) => format!("The scenario {verb}."),
            (_, Standing::Holds) => format!("All {total} scenarios {verb}."),
            _ => format!("{} of {total} scenarios {verb}.", self.count(standing)),
        })
    }
}

/// A report is passed on, and what people were told or why a record does not fit may quote names and cards.
fn without_site_data(failure: &Failure, scenario: &Scenario) -> String {
    let what = match scenario.steps.get(failure.step) {
        Some(Step::Asked(person, _)) => format!("the open questions of {person} are not as expected"),
        Some(Step::Told(person, _)) => format!("the new alerts of {person} are not as expected"),
        Some(Step::Tasks(person, _)) => format!("the tasks of {person} are not as expected"),
        Some(Step::Put(table, _)) => format!("the record cannot go into `{table}`"),
        _ => return failure.message.clone(),
    };
    format!("{what}; “netwright simulate” says more")
}

impl ScenarioRun {
    fn take(
        &mut self,
        design: &Design,
        program: &Arc<Program>,
        site: &Site,
        path: &Path,
        reached: &mut BTreeSet<Element>,
    ) -> Result<(), Box<dyn Error>> {
        let scenario = Scenario::open(path)?;
        self.about.clone_from(&scenario.about);
        let outcome = run_scenario(design, program, site, &scenario)?;
        (self.expectations_met, self.virtual_millis) = (outcome.expectations_met, outcome.world.now());
        if let Some(failure) = outcome.failure {
            let is_fault = outcome.world.engine().fault().is_some();
            let message =
                if is_fault { failure.message.clone() } else { without_site_data(&failure, &scenario) };
            self.problem = format!("Step {}: {message}.", failure.step + 1);
            self.standing = Standing::Violated;
            return Ok(());
        }
        let notes = outcome
            .fired
            .iter()
            .flat_map(|&id| &program.firing(id).notes)
            .map(|id| &program.notes[id.index()]);
        reached.extend(
            notes.filter(|it| matches!(it.kind, NoteKind::Enter | NoteKind::Arrow)).map(|it| it.element),
        );
        self.standing = Standing::Holds;
        Ok(())
    }
}
