//! What can be verified, and the questions that are asked of it.

use std::path::Path;
use std::sync::Arc;

use netwright_model::contest_formulas::ContestFormula;
use netwright_model::design::Design;
use netwright_model::formula::Formula;
use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_model::problem::Problem;
use netwright_model::program::{Check, Digest, Program, Severity};
use netwright_model::site::Node;
use netwright_model::text_file::FileError;
use netwright_verifier::{Bound, Evidence, Undecided, Verdict};

use super::explain::Violation;
use super::grounds::grounds;
use super::paraphrase::{is_at_every_step, paraphrase};
use super::{Analysis, Finding, Story, plain};

pub const UNTIMED: &str = "The file has time or rates, and was checked as its untimed net: any enabled \
                           transition may fire next. Time may rule out a run that was found.";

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
        Self::compile_for(design, &[])
    }

    pub fn compile_for(design: Design, nodes: &[Node]) -> Result<Self, Vec<Problem>> {
        let program = Arc::new(netwright_model::compile_for(&design, nodes)?);
        Ok(Self::Design { program, design: Arc::new(design) })
    }

    /// Whether the file is read as PNML; any other is read as a design.
    pub fn is_net_file(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("pnml") || ending.eq_ignore_ascii_case("xml"))
    }

    /// For one node.
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        Self::open_for(path, &[])
    }

    pub(super) fn open_for(path: &Path, nodes: &[Node]) -> Result<Self, LoadError> {
        if Self::is_net_file(path) {
            return Ok(Self::Net(Arc::new(pnml::open(path)?)));
        }
        let (design, _) = Design::open(path)?;
        Self::compile_for(design.clone(), nodes).map_err(|problems| {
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

    pub fn design(&self) -> Option<&Design> {
        if let Self::Design { design, .. } = self { Some(design) } else { None }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Design { program, .. } => program.digest(),
            Self::Net(net) => pnml::digest(net),
        }
    }

    /// Whether it is what is left of a timed or stochastic net.
    pub fn is_untimed(&self) -> bool {
        matches!(self, Self::Net(net) if pnml::is_untimed(net))
    }

    pub fn check_ids(&self) -> Vec<String> {
        match self {
            Self::Design { program, .. } => program.checks.iter().map(|check| check.id.clone()).collect(),
            Self::Net(net) => plain::checks(net).into_iter().map(|(id, ..)| id.to_owned()).collect(),
        }
    }

    pub fn checks_left_out(&self, analysis: &Analysis) -> Vec<String> {
        self.check_ids().into_iter().filter(|id| !analysis.findings.iter().any(|it| it.id == *id)).collect()
    }

    /// Something said about it, with quotation marks where a terminal has backticks. What is said
    /// about a plain net has none but those in its names.
    pub fn typeset(&self, text: &str) -> String {
        match self {
            Self::Design { .. } => {
                let parts = text.split('`').zip(["”", "“"].into_iter().cycle()).enumerate();
                parts.flat_map(|(at, (part, quote))| [if at == 0 { "" } else { quote }, part]).collect()
            }
            Self::Net(_) => text.to_owned(),
        }
    }

    /// Whether the designer wrote its claim.
    pub fn is_property(&self, finding: &Finding) -> bool {
        self.design().is_some_and(|it| it.properties.iter().any(|property| property.name == finding.id))
    }

    /// Whether it is a property that says nothing about what the agents pass through.
    pub fn is_judged_when_settled(&self, finding: &Finding) -> bool {
        let Self::Design { program, .. } = self else { return false };
        self.is_property(finding)
            && program.checks.iter().any(|it| it.id == finding.id && !is_at_every_step(it))
    }

    /// A finding's claim, for a reader who does not know the label language.
    pub fn in_plain_words(&self, finding: &Finding) -> String {
        let Self::Design { design, program } = self else { return finding.claim.clone() };
        let check = program.checks.iter().find(|check| check.id == finding.id);
        let standard = || finding.claim.replace("an `ignore`", "the design saying so");
        check.and_then(|check| paraphrase(design, check)).unwrap_or_else(standard)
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
            grounds: grounds(&question.formula, &verdict),
            id: question.id,
            claim: bound.map_or_else(|| question.claim.to_owned(), plain::tell_bound),
            verdict,
            bound,
            severity,
            explanation,
            elements,
            story,
            is_from_placement: false,
        }
    }
}
