//! `netwright verify` and `netwright report`.

use std::collections::BTreeSet;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use netwright_model::contest_formulas;
use netwright_verifier::{Engine, Limits};

use super::evaluate::DayOptions;
use super::{Ending, progress, say};
use crate::analysis::{Analysis, Invariants, Subject, UnknownCheck};
use crate::{output, report};

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    job: Job,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    job: Job,
    /// The file to write; its ending chooses the format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    days: DayOptions,
    /// Leave out the evaluation of the design's policies
    #[arg(long)]
    no_evaluation: bool,
}

#[derive(Args)]
struct Job {
    /// A design (.ron) or a net (.pnml)
    file: PathBuf,
    /// The site, which may split the design over nodes [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Run only these checks; `state-space` counts the markings
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    check: Vec<String>,
    /// Decide the reachability, bound or CTL formulas of a Model Checking Contest file
    #[arg(long, value_name = "CONTEST.xml")]
    formulas: Vec<PathBuf>,
    /// List the place and transition invariants
    #[arg(long)]
    invariants: bool,
    /// Use one method alone
    #[arg(long, value_parser = engines(), default_value = "auto")]
    engine: Engine,
    /// Use at most this many threads
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Args)]
pub struct LimitOptions {
    /// Give up, as `unknown`, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "600")]
    timeout: Duration,
    /// Give up, as `unknown`, at this much memory [default: 2048]
    #[arg(long, value_name = "MB")]
    memory: Option<NonZeroU64>,
}

fn engines() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(Engine::ALL.map(Engine::name))
        .map(|name| Engine::ALL.into_iter().find(|engine| engine.name() == name).unwrap_or(Engine::Auto))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            time: Some(self.timeout),
            memory_mb: self.memory.map_or(default.memory_mb, NonZeroU64::get),
            whole_process: true,
            ..default
        }
    }
}

impl Job {
    fn run(&self, finish: impl FnOnce(&Subject, &Analysis) -> Ending) -> Ending {
        let subject = progress::doing("Reading", || Subject::open_on_site(&self.file, self.site.as_deref()))?;
        let limits = Limits { engine: self.engine, threads: self.threads, ..self.limits.limits() };
        let files = self.formulas.iter().map(|path| contest_formulas::open(path, subject.net()));
        let formulas = files.collect::<Result<Vec<_>, _>>()?.concat();
        let mut ids: BTreeSet<_> = self.check.iter().collect();
        if let Some(twin) = formulas.iter().find(|formula| !ids.insert(&formula.id)) {
            return Err(format!("two checks have the id `{}`: give the formula another", twin.id).into());
        }
        let analysis = progress::searching("Verifying", &limits, || {
            let mut analysis = match self.check.is_empty() && formulas.is_empty() && !self.invariants {
                true => subject.analyse(&limits),
                false => subject.analyse_only(&self.check, &formulas, &limits)?,
            };
            analysis.invariants = self.invariants.then(|| Invariants::of(subject.net(), &limits));
            Ok::<_, UnknownCheck>(analysis)
        })?;
        finish(&subject, &analysis)
    }
}

impl Verify {
    pub fn run(self) -> Ending {
        self.job.run(|subject, analysis| {
            say(if self.json { report::json(subject, analysis) } else { report::text(subject, analysis) });
            Ok(analysis.standing())
        })
    }
}

impl Report {
    pub fn run(self) -> Ending {
        let render = output::choose(&self.output, &self.job.file, report::FORMATS)?;
        for input in self.job.formulas.iter().chain(&self.job.site) {
            output::refuse_input(&self.output, input)?;
        }
        self.job.run(|subject, analysis| {
            let (file, site) = (Some(&*self.job.file), self.job.site.as_deref());
            let mut report = progress::doing("Simulating", || {
                report::Report::new(subject, analysis).with_scenarios(file, site)
            })?;
            if !self.no_evaluation {
                let options = self.days.options(&self.job.limits);
                report = progress::evaluating(&options, || report.with_evaluation(file, site, &options));
            }
            if let Some(Err(reason)) = &report.evaluation {
                eprintln!("warning: the report has no evaluation: {reason}");
            }
            let warning = progress::doing("Writing", || render(&report)?.write(&self.output))?;
            warning.iter().for_each(|warning| eprintln!("warning: {warning}"));
            say(format!("{} Wrote {}", report.headline(), self.output.display()));
            Ok(report.standing())
        })
    }
}
