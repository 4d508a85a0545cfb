//! What can be verified, and what its verdicts mean.

use std::path::Path;
use std::sync::Arc;

use netwright_model::design::{Design, Element};
use netwright_model::formula::Formula;
use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_model::problem::Problem;
use netwright_model::program::{Check, CheckKind, Program};
use netwright_model::text_file::FileError;
use netwright_verifier::{Counterexample, Evidence, Verdict};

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

pub struct Question<'a> {
    pub id: String,
    pub claim: &'a str,
    pub formula: Formula,
    check: Option<&'a Check>,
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

    pub(super) fn finding(&self, question: Question, verdict: Verdict) -> Finding {
        let mut element = question
            .check
            .and_then(|check| check.subjects.iter().find(|it| matches!(it, Element::Property(_))))
            .copied();
        let (explanation, story) = match (&verdict, self, question.check) {
            (Verdict::Holds, ..) => (String::new(), None),
            (Verdict::Unknown(reason), ..) => (format!("Undecided: {reason}."), None),
            (Verdict::Violated(Evidence::Unreached(dead)), Self::Net(net), _) => {
                (plain::explain_dead(net, dead), None)
            }
            (Verdict::Violated(Evidence::Unreached(_)), ..) => ("No run gets there.".to_owned(), None),
            (Verdict::Violated(Evidence::Trace(found)), Self::Design { design, program }, Some(check)) => {
                let story = Story::of_program(program, found);
                let (explanation, blamed) = explain(design, program, check, found, &story);
                element = blamed.or(element);
                (explanation, Some(story))
            }
            (Verdict::Violated(Evidence::Trace(found)), ..) => {
                (plain::explain(self.net(), &question.formula, found), Some(Story::of_net(self.net(), found)))
            }
        };
        Finding { id: question.id, claim: question.claim.to_owned(), verdict, explanation, element, story }
    }
}

fn explain(
    design: &Design,
    program: &Program,
    check: &Check,
    found: &Counterexample,
    story: &Story,
) -> (String, Option<Element>) {
    let name = |element| design.name_of(element).unwrap_or_default();
    match check.kind {
        CheckKind::Safe | CheckKind::InRange => {
            let fault = story.steps.last().and_then(|step| program.fault(&step.marking));
            (
                fault.map(|fault| format!("{}.", fault.reason)).unwrap_or_default(),
                fault.map(|fault| fault.element),
            )
        }
        CheckKind::NeverStuck => {
            let state = found.way.and_then(|way| check.subjects.get(way)).copied();
            let sentence = |state: Element| {
                Some(format!(
                    "{} can be left in {} with no way out.",
                    name(Element::Agent(state.agent()?)),
                    name(state)
                ))
            };
            (state.and_then(sentence).unwrap_or_default(), state)
        }
        CheckKind::NoBusyLoop => {
            let repeated = &story.steps[story.repeats_from.unwrap_or(0).min(story.steps.len())..];
            let mut agents: Vec<_> = repeated.iter().filter_map(|step| step.element?.agent()).collect();
            agents.sort();
            agents.dedup();
            let names: Vec<_> = agents.into_iter().map(|agent| name(Element::Agent(agent))).collect();
            let sentence =
                format!("{} can go on for ever, so that the node takes no more input.", names.join(" and "));
            (sentence, repeated.iter().find_map(|step| step.element))
        }
        CheckKind::Always => ("This run ends where the condition is false.".to_owned(), None),
        CheckKind::Never | CheckKind::Possible => {
            ("This run ends where the condition is true.".to_owned(), None)
        }
    }
}
