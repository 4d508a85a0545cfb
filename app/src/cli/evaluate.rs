//! `netwright evaluate`.

use std::path::PathBuf;

use clap::Args;
use netwright_model::words::printable;

use super::columns::lined_up;
use super::verify::LimitOptions;
use super::{Ending, progress, say};
use crate::analysis::Subject;
use crate::evaluation::sheets::Sheet;
use crate::evaluation::{self, Options};

#[derive(Args)]
pub struct Evaluate {
    /// A design (.ron) with an evaluation
    file: PathBuf,
    #[command(flatten)]
    days: DayOptions,
    /// The site's lists, schedules and nodes [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Args)]
pub struct DayOptions {
    /// Draw the simulated days from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Simulate so many days [default: the design's number]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
}

impl DayOptions {
    pub fn options(&self, limits: &LimitOptions) -> Options {
        Options { seed: self.seed, days: self.days, limits: limits.limits(), ..Options::default() }
    }
}

impl Evaluate {
    pub fn run(self) -> Ending {
        let subject = progress::doing("Reading", || Subject::open(&self.file))?;
        let Subject::Design { design, program } = subject else {
            return Err("only a design can be evaluated: a plain net has no behaviours".into());
        };
        let options = self.days.options(&self.limits);
        let evaluated = progress::evaluating(&options, || {
            evaluation::on_site(&design, &program, Some(&self.file), self.site.as_deref(), &options)
                .map_err(|error| format!("{}: {error}", self.file.display()))
        })?;
        if self.json {
            say(evaluation::json(&evaluated));
        } else {
            say(evaluated.summary());
            evaluated.sheets().iter().flat_map(lines).for_each(|line| say(printable(&line)));
        }
        Ok(evaluated.standing())
    }
}

fn lines(sheet: &Sheet) -> Vec<String> {
    let rows = [&sheet.head].into_iter().chain(sheet.rows.iter().map(|(_, cells)| cells));
    let rows: Vec<_> = rows.filter(|_| !sheet.rows.is_empty()).cloned().collect();
    let table = lined_up(&rows).into_iter().map(|line| format!("  {line}"));
    let remark = (!sheet.remark.is_empty()).then(|| format!("  {}", sheet.remark));
    [String::new(), sheet.title.clone()].into_iter().chain(table).chain(remark).collect()
}
