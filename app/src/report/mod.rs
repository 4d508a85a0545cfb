//! An analysis for people and for scripts. Every format is written from one [`Report`].

pub mod document;
mod figure;
mod html;
mod json;
mod junit;
mod markdown;
mod pdf;
mod sections;
mod text;

use std::path::Path;

use netwright_model::program::Digest;
use netwright_model::words::counted;
use netwright_runtime::simulator::StepError;
use netwright_verifier::StateSpace;

pub use json::json;
pub use text::text;

use crate::analysis::{Analysis, Scenarios, Standing, Subject};
use crate::evaluation::{self, Evaluated, EvaluationError};
use crate::output::{OutputError, Rendered};

pub struct Report<'a> {
    pub subject: &'a Subject,
    pub analysis: &'a Analysis,
    pub digest: Digest,
    pub scenarios: Scenarios,
    /// Or why the design's evaluation could not be run.
    pub evaluation: Option<Result<Evaluated, String>>,
}

pub type Render = fn(&Report) -> Result<Rendered, OutputError>;

pub const FORMATS: &[(&str, Render)] = &[
    ("html", |report| Ok(html::html(&report.document()).into())),
    ("pdf", |report| pdf::pdf(&report.document())),
    ("md", |report| Ok(markdown::markdown(&report.document()).into())),
    ("json", |report| Ok(json::full(report).into())),
    ("xml", |report| Ok(junit::junit(report).into())),
];

impl<'a> Report<'a> {
    pub fn new(subject: &'a Subject, analysis: &'a Analysis) -> Self {
        Self {
            subject,
            analysis,
            digest: subject.digest(),
            scenarios: Scenarios::default(),
            evaluation: None,
        }
    }

    /// Runs the scenarios beside a design's file, if it has one.
    pub fn with_scenarios(
        mut self,
        file: Option<&Path>,
        site: Option<&Path>,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        if let (Subject::Design { design, program }, Some(file)) = (self.subject, file) {
            self.scenarios = Scenarios::run(design, program, file, site)?;
        }
        Ok(self)
    }

    /// Runs the design's evaluation, if it has one.
    pub fn with_evaluation(
        mut self,
        file: Option<&Path>,
        site: Option<&Path>,
        options: &evaluation::Options,
    ) -> Self {
        if let Subject::Design { design, program } = self.subject
            && design.evaluation.is_some()
        {
            self.evaluation = Some(evaluation::on_site(design, program, file, site, options).map_err(
                |error| match error {
                    // A report is passed on, so it tells nothing of the site.
                    EvaluationError::Site(_)
                    | EvaluationError::Start(_)
                    | EvaluationError::Day { error: StepError::Site(_), .. } => {
                        "Its site does not fit; `netwright evaluate` says why.".to_owned()
                    }
                    other => format!("The reason: {other}"),
                },
            ));
        }
        self
    }

    /// The worst of the checks and the scenarios.
    pub fn standing(&self) -> Standing {
        self.analysis.standing().max(self.scenarios.standing())
    }

    /// Whether nothing has failed, but some checks were not run.
    pub fn is_partial(&self) -> bool {
        self.standing() <= Standing::Warning && !self.subject.checks_left_out(self.analysis).is_empty()
    }

    pub fn headline(&self) -> String {
        self.scenarios.headline().into_iter().fold(self.analysis.headline(), |checks, it| checks + " " + &it)
    }
}

/// The size of the net and of its state space.
pub fn size(subject: &Subject, analysis: &Analysis) -> String {
    let net = subject.net();
    let space = match &analysis.state_space {
        Some(Ok(StateSpace::Finite(counts))) => {
            format!(
                "{}, {}",
                sections::amount(&counts.states, "marking"),
                sections::amount(&counts.edges, "edge")
            )
        }
        Some(Ok(StateSpace::Infinite)) => "infinitely many markings".to_owned(),
        Some(Err(reason)) => {
            format!("at least {} ({reason})", counted(analysis.markings_visited.max(1), "marking"))
        }
        None => "markings not counted".to_owned(),
    };
    format!(
        "{}, {}; {space}{}",
        counted(net.places.len(), "place"),
        counted(net.transitions.len(), "transition"),
        if subject.is_untimed() {
            "; checked as its untimed net, without the file's time and rates"
        } else {
            ""
        }
    )
}
