//! `netwright verify` and `netwright report`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use netwright_verifier::Limits;

use super::{Ending, say};
use crate::analysis::{Analysis, Standing, Subject};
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
}

#[derive(Args)]
struct Job {
    /// A design (.ron) or a net (.pnml)
    file: PathBuf,
    /// Run only these checks; `state-space` counts the markings
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    check: Vec<String>,
    #[arg(long, value_enum, default_value_t = Engine::Auto)]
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
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up, as `unknown`, at this much memory [default: 2048]
    #[arg(long, value_name = "MB")]
    memory: Option<NonZeroU64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Auto,
    /// Visit every marking
    Explicit,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            time: self.timeout,
            memory_mb: self.memory.map_or(default.memory_mb, NonZeroU64::get),
            ..default
        }
    }
}

impl Job {
    fn run(&self, finish: impl FnOnce(&Subject, &Analysis) -> Result<(), output::OutputError>) -> Ending {
        let (subject, limits) = (Subject::open(&self.file)?, self.limits.limits());
        let analysis = if self.check.is_empty() {
            subject.analyse(&limits)
        } else {
            subject.analyse_only(&self.check, &limits)?
        };
        finish(&subject, &analysis)?;
        // The count comes unasked with a full run, and then only the checks decide the status.
        let uncounted = !self.check.is_empty() && matches!(analysis.state_space, Some(Err(_)));
        Ok(analysis.standing().max(if uncounted { Standing::Unknown } else { Standing::Holds }))
    }
}

impl Verify {
    pub fn run(self) -> Ending {
        self.job.run(|subject, analysis| {
            say(if self.json { report::json(subject, analysis) } else { report::text(subject, analysis) });
            Ok(())
        })
    }
}

impl Report {
    pub fn run(self) -> Ending {
        let render = output::choose(&self.output, &self.job.file, report::FORMATS)?;
        self.job.run(|subject, analysis| {
            output::write(&self.output, render(subject, analysis)?)?;
            say(format!("{} Wrote {}", analysis.headline(), self.output.display()));
            Ok(())
        })
    }
}
