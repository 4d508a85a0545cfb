//! `netwright simulate`.

use std::path::{Path, PathBuf};

use clap::Args;
use netwright_model::program::Program;
use netwright_model::scenario::Scenario;
use netwright_model::words::{counted, printable};
use netwright_runtime::simulator::{Happening, Outcome, run_scenario};
use serde::Serialize;

use super::{Ending, progress, say};
use crate::analysis::{Standing, Subject};
use crate::deploy;

#[derive(Args)]
pub struct Simulate {
    /// A design (.ron)
    file: PathBuf,
    /// A scenario's file, or the name of one of the design's [default: all in DESIGN.scenarios]
    #[arg(long, value_name = "S")]
    scenario: Option<PathBuf>,
    /// The site's lists, schedules and records [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Order the agents' steps by chance, from this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    scenarios: Vec<Ran>,
}

#[derive(Serialize)]
struct Ran {
    name: String,
    passed: bool,
    seed: Option<u64>,
    expectations_met: usize,
    virtual_millis: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failed>,
}

#[derive(Serialize)]
struct Failed {
    /// Counted from 1.
    step: usize,
    message: String,
    before: Vec<String>,
}

impl Simulate {
    pub fn run(self) -> Ending {
        let subject = progress::doing("Reading", || Subject::open(&self.file))?;
        let Subject::Design { design, program } = subject else {
            return Err("only a design can be simulated: a plain net has no agents or devices".into());
        };
        let site = deploy::site_to_simulate(&program, Some(&self.file), self.site.as_deref())?;
        let mut scenarios = Vec::new();
        for path in self.paths()? {
            let mut scenario = Scenario::open(&path)?;
            scenario.seed = self.seed.or(scenario.seed);
            let outcome = progress::doing("Simulating", || run_scenario(&design, &program, &site, &scenario))
                .map_err(|error| format!("{}: {error}", path.display()))?;
            scenarios.push(ran(&path, scenario.seed, &program, outcome));
        }
        let standing =
            if scenarios.iter().all(|it| it.passed) { Standing::Holds } else { Standing::Violated };
        say(if self.json { serde_json::to_string_pretty(&Report { scenarios })? } else { text(&scenarios) });
        Ok(standing)
    }

    fn paths(&self) -> Result<Vec<PathBuf>, Box<dyn std::error::Error>> {
        let all = Scenario::all_beside(&self.file)?;
        match &self.scenario {
            Some(wanted) => Ok(vec![
                all.into_iter()
                    .find(|path| path.file_stem() == Some(wanted.as_os_str()))
                    .unwrap_or(wanted.clone()),
            ]),
            None if all.is_empty() => {
                Err(format!("there are no scenarios in {}", Scenario::folder_beside(&self.file).display())
                    .into())
            }
            None => Ok(all),
        }
    }
}

fn seconds(millis: u64) -> String {
    format!("{}.{:03} s", millis / 1000, millis % 1000)
}

fn ran(path: &Path, seed: Option<u64>, program: &Program, outcome: Outcome) -> Ran {
    let told = |happening: &Happening| match happening {
        Happening::Logged { at, instance, text, .. } => {
            vec![format!("{}  {} logs: {text}", seconds(*at), program.agents[instance.index()].name)]
        }
        Happening::Fired { at, transitions } => {
            (program.steps(transitions).iter().filter(|step| !step.notes.is_empty()))
                .map(|step| {
                    format!(
                        "{}  {}",
                        seconds(*at),
                        step.notes.iter().map(|note| note.text.as_str()).collect::<Vec<_>>().join("; ")
                    )
                })
                .collect()
        }
    };
    let before = outcome.last_happenings.iter().flat_map(told).collect();
    Ran {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        passed: outcome.failure.is_none(),
        seed,
        expectations_met: outcome.expectations_met,
        virtual_millis: outcome.world.now(),
        failure: outcome.failure.map(|failure| Failed {
            step: failure.step + 1,
            message: failure.message,
            before,
        }),
    }
}

fn text(scenarios: &[Ran]) -> String {
    let mut lines = Vec::new();
    for Ran { name, expectations_met, virtual_millis, failure, .. } in scenarios {
        let time = seconds(*virtual_millis);
        let Some(Failed { step, message, before }) = failure else {
            lines.push(format!("  passed  {name}: {} in {time}", counted(expectations_met, "expectation")));
            continue;
        };
        lines.push(format!("  FAILED  {name}: step {step}, at {time}: {message}"));
        lines.extend(before.iter().map(|line| format!("            {line}")));
    }
    let passed = scenarios.iter().filter(|it| it.passed).count();
    lines.push(format!("{passed} of {} passed.", counted(scenarios.len(), "scenario")));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}
