//! A design or a plain net in; verdicts in the designer's words out. The studio, the command line,
//! reports and deployment all come through here.

mod cause;
mod chart;
mod explain;
mod grounds;
mod invariants;
pub mod names;
mod paraphrase;
mod placement;
mod plain;
mod remedy;
mod repair;
mod scenarios;
mod sentences;
mod story;
mod subject;

use std::time::{Duration, Instant};

use netwright_model::contest_formulas::ContestFormula;
use netwright_model::design::Element;
use netwright_model::problem::nearest;
use netwright_model::program::{CheckKind, Severity};
use netwright_verifier::{Bound, Engine, Job, Limits, Outcome, StateSpace, Undecided, Verdict};

pub use explain::listed;

pub use invariants::{Invariant, InvariantList, Invariants};
pub use remedy::{Remedy, remedies};
pub use repair::{Repair, repairs};
pub use scenarios::{ScenarioRun, Scenarios};
pub use sentences::Sentences;
pub use story::{Caveat, Story, StoryStep};
use subject::Question;
pub use subject::{LoadError, Subject, UNTIMED};

#[derive(Clone, Debug)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    /// Present if it was asked for.
    pub state_space: Option<Result<StateSpace, Undecided>>,
    /// The count comes unasked with a full run, and then it need not finish.
    pub is_count_needed: bool,
    pub markings_visited: u64,
    /// Those whose answers these are.
    pub methods: Vec<Engine>,
    /// Present if they were asked for.
    pub invariants: Option<Invariants>,
    pub elapsed: Duration,
}

/// The result of one check.
#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    /// What the check claims.
    pub claim: String,
    pub verdict: Verdict,
    /// The answer to a formula that asks for a bound.
    pub bound: Option<Bound>,
    pub severity: Severity,
    /// What is wrong, or why the check is undecided. Empty if it holds.
    pub explanation: String,
    /// What to mark on the drawing.
    pub elements: Vec<Element>,
    pub story: Option<Story>,
    /// What the verdict rests on.
    pub grounds: String,
    /// Whether it is violated only because the site splits the design over nodes.
    pub is_from_placement: bool,
}

/// The worst of some verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Holds,
    /// Violated, but no obstacle to deployment.
    Warning,
    Unknown,
    Violated,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("`{id}` is not a check of this file{}; its checks are {}",
    near.as_ref().map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default(), known.join(", "))]
pub struct UnknownCheck {
    id: String,
    near: Option<String>,
    known: Vec<String>,
}

impl Standing {
    pub fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Holds,
            Verdict::Violated(_) => Self::Violated,
            Verdict::Unknown(_) => Self::Unknown,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Warning => "warning",
            Self::Unknown => "unknown",
            Self::Violated => "violated",
        }
    }
}

impl Finding {
    pub fn standing(&self) -> Standing {
        match (Standing::of(&self.verdict), self.severity) {
            (Standing::Violated, Severity::Warning) => Standing::Warning,
            (standing, _) => standing,
        }
    }
}

impl Analysis {
    /// The worst of all that was asked for.
    pub fn standing(&self) -> Standing {
        self.of_checks().max(if self.unfinished().is_empty() { Standing::Holds } else { Standing::Unknown })
    }

    fn of_checks(&self) -> Standing {
        self.findings.iter().map(Finding::standing).max().unwrap_or(Standing::Holds)
    }

    /// What was asked for beside the checks and was not found, each with its id.
    pub fn unfinished(&self) -> Vec<(&'static str, Undecided)> {
        let count = self.state_space.as_ref().filter(|_| self.is_count_needed);
        let invariants = self.invariants.as_ref();
        let all = [
            (CheckKind::STATE_SPACE, count.and_then(|it| it.as_ref().err())),
            ("place-invariants", invariants.and_then(|it| it.places.as_ref().err())),
            ("transition-invariants", invariants.and_then(|it| it.transitions.as_ref().err())),
        ];
        all.into_iter().filter_map(|(id, reason)| Some((id, *reason?))).collect()
    }

    pub fn worst_first(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.standing()));
        findings
    }

    pub fn story_of(&self, id: &str) -> Option<&Story> {
        self.findings.iter().find(|finding| finding.id == id)?.story.as_ref()
    }

    /// One sentence on all the checks, and one on anything else that is undecided.
    pub fn headline(&self) -> String {
        let unfinished =
            self.unfinished().into_iter().map(|(id, reason)| format!(" {id} is undecided: {reason}."));
        [self.headline_of_checks()].into_iter().chain(unfinished).collect()
    }

    fn headline_of_checks(&self) -> String {
        let count = |standing| self.findings.iter().filter(|finding| finding.standing() == standing).count();
        let (total, standing) = (self.findings.len(), self.of_checks());
        match (standing, count(standing)) {
            (Standing::Holds, 0) => "No check was asked for.".to_owned(),
            (Standing::Holds, 1) => "The check holds.".to_owned(),
            (Standing::Holds, _) => format!("All {total} checks hold."),
            (Standing::Warning, 1) => "No check fails, and 1 gives a warning.".to_owned(),
            (Standing::Warning, count) => format!("No check fails, and {count} give warnings."),
            (_, 1) if total == 1 => format!("The check is {}.", standing.word()),
            (_, 1) => format!("1 of {total} checks is {}.", standing.word()),
            (_, count) => format!("{count} of {total} checks are {}.", standing.word()),
        }
    }
}

type Show<'a> = dyn Fn(Analysis) + Sync + 'a;

impl Subject {
    /// Runs every check, and counts the markings.
    pub fn analyse(&self, limits: &Limits) -> Analysis {
        self.run(&self.questions(), true, limits, None)
    }

    /// The same; while it takes long, `show` now and then gets what has been decided.
    pub fn analyse_showing(&self, limits: &Limits, show: &Show) -> Analysis {
        self.run(&self.questions(), true, limits, Some(show))
    }

    /// Runs only the named checks, of which `state-space` is one, and the formulas.
    pub fn analyse_only(
        &self,
        ids: &[String],
        formulas: &[ContestFormula],
        limits: &Limits,
    ) -> Result<Analysis, UnknownCheck> {
        let mut questions = self.questions();
        let mut known = self.check_ids();
        known.push(CheckKind::STATE_SPACE.to_owned());
        if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
            let near = nearest(id, known.iter().map(String::as_str)).map(str::to_owned);
            return Err(UnknownCheck { id: id.clone(), near, known });
        }
        questions.retain(|question| ids.contains(&question.id));
        questions.extend(formulas.iter().map(Question::from));
        let is_count_needed = ids.iter().any(|id| id == CheckKind::STATE_SPACE);
        Ok(Analysis { is_count_needed, ..self.run(&questions, is_count_needed, limits, None) })
    }

    fn run(
        &self,
        questions: &[Question],
        count_states: bool,
        limits: &Limits,
        show: Option<&Show>,
    ) -> Analysis {
        let started = Instant::now();
        let formulas: Vec<_> = questions.iter().map(|question| question.formula.clone()).collect();
        let levels = match self {
            Self::Design { program, .. } => program.levels(),
            Self::Net(_) => Vec::new(),
        };
        let explain = |outcome: Outcome| {
            let answers = questions.iter().cloned().zip(outcome.verdicts).zip(outcome.bounds);
            Analysis {
                findings: answers
                    .map(|((question, verdict), bound)| self.finding(question, verdict, bound))
                    .collect(),
                state_space: outcome.state_space,
                is_count_needed: false,
                markings_visited: outcome.markings_visited,
                methods: outcome.methods,
                invariants: None,
                elapsed: started.elapsed(),
            }
        };
        let job = Job { net: self.net(), formulas: &formulas, count_states, levels: &levels };
        let mut analysis = explain(match show {
            Some(show) => job.run_showing(limits, Some(&|so_far| show(explain(so_far)))),
            None => job.run(limits),
        });
        self.blame_placement(&mut analysis, limits);
        analysis
    }
}
