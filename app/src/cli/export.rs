//! `netwright export`.

use std::path::PathBuf;

use clap::Args;
use netwright_verifier::matrix::Matrix;

use super::verify::LimitOptions;
use super::{Ending, progress};
use crate::analysis::{Standing, Subject};
use crate::export::{self, Diagram, Part};
use crate::output;

#[derive(Args)]
pub struct Export {
    /// A design (.ron) or a net (.pnml)
    file: PathBuf,
    /// The file to write; its ending chooses the format: .pnml, .dot, .svg, .png or .csv
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// For .svg and .png: net, system, protocol, agents, states:AGENT, goals:AGENT, net:AGENT or chart:CHECK
    #[arg(long, value_name = "NAME", default_value = "net")]
    diagram: String,
    /// For .csv: IN, OUT or W [default: W]
    #[arg(long, value_name = "NAME", value_parser = matrix, conflicts_with = "diagram")]
    matrix: Option<Matrix>,
    #[command(flatten, next_help_heading = "Limits of the check for a chart")]
    limits: LimitOptions,
}

fn matrix(name: &str) -> Result<Matrix, &'static str> {
    Matrix::ALL.into_iter().find(|it| it.symbol().eq_ignore_ascii_case(name)).ok_or("expected IN, OUT or W")
}

impl Export {
    pub fn run(self) -> Ending {
        output::choose(&self.output, &self.file, export::FORMATS)?;
        let subject = progress::doing("Reading", || Subject::open_on_site(&self.file, None))?;
        let part = self
            .matrix
            .map_or_else(|| self.diagram(&subject).map(Part::Diagram), |it| Ok(Part::Matrix(it)))?;
        let format = output::choose(&self.output, &self.file, part.formats())?;
        let analysis = match &part {
            Part::Diagram(Diagram::Chart(id)) => {
                let (ids, limits) = (std::slice::from_ref(id), self.limits.limits());
                Some(progress::searching("Verifying", &limits, || subject.analyse_only(ids, &[], &limits))?)
            }
            _ => None,
        };
        if let Some(open) =
            analysis.iter().flat_map(|it| &it.findings).find(|it| it.standing() == Standing::Unknown)
        {
            eprintln!("{}: {}", open.id, open.explanation);
            return Ok(Standing::Unknown);
        }
        let write = || part.render(format, &subject, analysis.as_ref())?.write(&self.output);
        let warning = progress::doing("Writing", write)?;
        warning.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(Standing::Holds)
    }

    fn diagram(&self, subject: &Subject) -> Result<Diagram, String> {
        let all = Diagram::all(subject);
        all.iter().find(|it| it.name(subject) == self.diagram).cloned().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|it| it.name(subject)).collect();
            format!("`{}` is not a diagram of this file; its diagrams are {}", self.diagram, names.join(", "))
        })
    }
}
