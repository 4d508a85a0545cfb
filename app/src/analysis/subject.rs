//! What can be verified, and the questions that are asked of it.

use std::path::Path;
use std::sync::Arc;

use netwright_model::contest_formulas::ContestFormula;
use netwright_model::design::Design;
use netwright_model::formula::Formula;
use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_model::problem::Problem;
use netwright_model::program::{Check, Program, Severity};
use netwright_model::text_file::FileError;
use netwright_verifier::{Bound, Evidence, Undecided, Verdict};

use super::explain::Violation;
use super::{Finding, Story, plain};

#[derive(Clone, Debug)]
pub enum Subject {
    Design { design: Arc<Design>, program: Arc<Program> },
    Net(Arc<Net>),
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    File(#[from] FileError),
    /// Every problem, rendered for a terminal.
    #[error("{0}")]
    Problems(String),
}

#[derive(Clone)]
pub struct Question<'a> {
    pub id: String,
    pub claim: &'a str,
    pub formula: Formula,
    check: Option<&'a Check>,
}

impl From<&ContestFormula> for Question<'_> {
    fn from(ContestFormula { id, formula }: &ContestFormula) -> Self {
        Self { id: id.clone(), claim: plain::claim(formula), formula: formula.clone(), check: None }
    }
}

impl Subject {
    pub fn compile(design: Design) -> Result<Self, Vec<Problem>> {
        Ok(Self::Design { program: Arc::new(netwright_model::compile(&design)?), design: Arc::new(design) })
    }

    /// Whether the file is read as PNML; any other is read as a design.
    pub fn is_net_file(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("pnml") || ending.eq_ignore_ascii_case("xml"))
    }

    pub fn open(path: &Path) -> Result<Self, LoadError> {
        if Self::is_net_file(path) {
            return Ok(Self::Net(Arc::new(pnml::open(path)?)));
        }
        let (design, _) = Design::open(path)?;
        Self::compile(design.clone()).map_err(|problems| {
            let count = if problems.len() == 1 {
                "a problem".to_owned()
            } else {
                format!("{} problems", problems.len())
            };
            let list: String =
                problems.iter().map(|problem| format!("\n\n{}", problem.render(&design))).collect();
            LoadError::Problems(format!("{} has {count}{list}", path.display()))
        })
    }

    pub fn net(&self) -> &Net {
        match self {
            Self::Design { program, .. } => &program.net,
            Self::Net(net) => net,
        }
    }

    pub(super) fn questions(&self) -> Vec<Question<'_>> {
        match self {
            Self::Design { program, .. } => (program.checks.iter())
                .map(|check| Question {
                    id: check.id.clone(),
                    claim: &check.claim,
                    formula: check.formula.clone(),
                    check: Some(check),
                })
                .collect(),
            Self::Net(net) => (plain::checks(net).into_iter())
                .map(|(id, claim, formula)| Question { id: id.to_owned(), claim, formula, check: None })
                .collect(),
        }
    }

    pub(super) fn finding(&self, question: Question, verdict: Verdict, bound: Option<Bound>) -> Finding {
        let (mut story, mut elements) = (None, Vec::new());
        let explanation = match (&verdict, self, question.check) {
            (Verdict::Holds, ..) => String::new(),
            (Verdict::Unknown(Undecided::Running), ..) => "Still being checked.".to_owned(),
            (Verdict::Unknown(reason), ..) => format!("Undecided: {reason}."),
            (Verdict::Violated(evidence), Self::Design { design, program }, Some(check)) => {
                let explained = Violation { design, program, check }.explain(evidence);
                (story, elements) = (explained.story, explained.elements);
                explained.sentence
            }
            (Verdict::Violated(Evidence::Unreached(dead)), ..) => {
                plain::explain_unreached(self.net(), &question.formula, dead)
            }
            (Verdict::Violated(Evidence::Trace(found)), ..) => {
                story = Some(Story::of_net(self.net(), found));
                plain::explain(self.net(), &question.formula, found)
            }
        };
        let severity = question.check.map_or(Severity::Error, |check| check.kind.severity());
        Finding {
            id: question.id,
            claim: bound.map_or_else(|| question.claim.to_owned(), plain::tell_bound),
            verdict,
            bound,
            severity,
            explanation,
            elements,
            story,
        }
    }
}
