//! Chooses between a design's behaviours by measurement: every combination that fits a policy is
//! verified, and those without conflicts are simulated over the same seeded days.

pub mod charts;
mod json;
mod measure;
pub mod sheets;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use json::json;
pub use measure::{Days, Estimate, Metric};
use netwright_model::design::{Combination, Design, Misfit, Policy};
use netwright_model::experiment::Experiment;
use netwright_model::problem::Problem;
use netwright_model::program::{Digest, Program, Severity};
use netwright_model::site::Site;
use netwright_runtime::simulator::{StepError, Trial};
use netwright_verifier::{Engine, Limits};
use rayon::prelude::*;

use crate::analysis::{Finding, Standing, Subject};
use crate::deploy::{self, DeployError};

const MOST_COMBINATIONS: usize = 100_000;
const MOST_CANDIDATES: usize = 200;
/// Of all candidates together. Each keeps 24 tallies.
const MOST_DAYS: usize = 200_000;
/// No trace is shown, so decision diagrams go first, without the search for the shortest ones.
const TIME_FOR_DIAGRAMS: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seed: u64,
    /// In place of the design's own number.
    pub days: Option<u32>,
    /// For verifying each candidate. Its `stop` cancels the days too.
    pub limits: Limits,
    pub progress: Arc<Progress>,
}

/// In days, with a verification counting as one.
#[derive(Debug, Default)]
pub struct Progress {
    pub done: AtomicU64,
    pub total: AtomicU64,
}

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    /// Each rendered for a terminal.
    #[error("it cannot be evaluated:\n\n{}", .0.join("\n\n"))]
    Problems(Vec<String>),
    #[error("its behaviours have more than {MOST_COMBINATIONS} combinations")]
    Combinations,
    #[error("more than {MOST_CANDIDATES} combinations fit its policies; give these more tasks or less power")]
    Candidates,
    #[error("{0} candidates of {1} days each are more than {MOST_DAYS} days in all")]
    Days(usize, u32),
    #[error("{candidate}, on day {day}: {error}")]
    Day { candidate: String, day: u32, error: StepError },
    #[error(transparent)]
    Start(StepError),
    #[error(transparent)]
    Site(Box<DeployError>),
    #[error("it was cancelled")]
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluated {
    /// Of the site whose lists, schedules and placement were used.
    pub site: Digest,
    pub seed: u64,
    pub days: u32,
    /// The names of the kinds of day; none if all days are of one kind.
    pub cases: Vec<String>,
    /// Of all behaviours, whether or not they fit a policy.
    pub combinations: usize,
    pub candidates: Vec<Candidate>,
    pub rankings: Vec<Ranking>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub name: String,
    /// Absent for the design as it is drawn, which may change its policy during a day.
    pub combination: Option<Combination>,
    pub outcome: Result<Days, Vec<Conflict>>,
}

/// A check that is not known to hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub check: String,
    pub standing: Standing,
    pub explanation: String,
}

/// Candidates are given by their position in [`Evaluated::candidates`].
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub policy: Policy,
    /// The best first.
    pub places: Vec<Place>,
    /// Those that fit the policy, but have conflicts.
    pub discarded: Vec<usize>,
    /// The one that the design puts in force under this policy, and why it does not fit, if it does not.
    pub adopted: usize,
    pub misfit: Option<Misfit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub candidate: usize,
    pub performance: Option<Estimate>,
    /// Performance to cost; absent unless the cost is above 0.
    pub score: Option<Estimate>,
}

impl Evaluated {
    pub fn measured(&self, candidate: usize) -> Option<&Days> {
        self.candidates.get(candidate)?.outcome.as_ref().ok()
    }

    /// The few that are worth a chart: each policy's own, and each policy's best.
    pub fn featured(&self) -> Vec<usize> {
        let best = self.rankings.iter().filter_map(|it| Some(it.places.first()?.candidate));
        let all = self
            .rankings
            .iter()
            .map(|it| it.adopted)
            .chain(best)
            .chain(self.rankings.is_empty().then_some(0));
        let mut featured = Vec::new();
        for candidate in all.filter(|&it| self.measured(it).is_some()) {
            featured.extend((!featured.contains(&candidate)).then_some(candidate));
        }
        featured.truncate(charts::MOST_SERIES);
        featured
    }

    /// Whether each policy has a candidate without conflicts.
    pub fn standing(&self) -> Standing {
        let lacking = self.rankings.iter().filter(|it| it.places.is_empty()).map(|it| it.discarded.clone());
        let alone = (self.rankings.is_empty() && self.measured(0).is_none()).then(|| vec![0]);
        let standing = |discarded: Vec<usize>| {
            let worst =
                |at: usize| self.candidates[at].outcome.as_ref().err()?.iter().map(|it| it.standing).max();
            discarded.into_iter().filter_map(worst).min().unwrap_or(Standing::Violated)
        };
        lacking.chain(alone).map(standing).max().unwrap_or(Standing::Holds)
    }
}

/// With the lists and schedules of the site's file, or else of the one beside the design's, or else made-up ones.
pub fn on_site(
    design: &Design,
    program: &Program,
    file: Option<&Path>,
    site: Option<&Path>,
    options: &Options,
) -> Result<Evaluated, EvaluationError> {
    let site = deploy::site_to_simulate(program, file, site)
        .map_err(|error| EvaluationError::Site(Box::new(error)))?;
    evaluate(design, &site, options)
}

/// `site` supplies lists and schedules. Candidates are verified as it places them, and simulated on one node.
fn evaluate(design: &Design, site: &Site, options: &Options) -> Result<Evaluated, EvaluationError> {
    let mut design = design.clone();
    design.evaluation.iter_mut().for_each(|it| it.days = options.days.unwrap_or(it.days));
    let refuse = |problems: Vec<Problem>| {
        EvaluationError::Problems(problems.iter().map(|it| it.render(&design)).collect())
    };
    let program = netwright_model::compile(&design).map_err(refuse)?;
    let Experiment { days, .. } = Experiment::of(&design, &program).map_err(refuse)?;

    let all: Vec<_> = design.combinations().take(MOST_COMBINATIONS + 1).collect();
    let is_wanted = |it: &&Combination| {
        design
            .policies
            .iter()
            .any(|policy| design.misfit(policy, it).is_none() || design.adopted(policy) == **it)
    };
    let mut combinations: Vec<_> = all.iter().filter(is_wanted).cloned().map(Some).collect();
    let changes_policy = |policy: &Policy| {
        design.policies.first().is_some_and(|it| design.adopted(it) != design.adopted(policy))
    };
    if combinations.is_empty() || design.policies.iter().any(changes_policy) {
        combinations.push(None);
    }
    if all.len() > MOST_COMBINATIONS {
        return Err(EvaluationError::Combinations);
    } else if combinations.len() > MOST_CANDIDATES {
        return Err(EvaluationError::Candidates);
    } else if combinations.len() * days as usize > MOST_DAYS {
        return Err(EvaluationError::Days(combinations.len(), days));
    }
    options.progress.total.store(combinations.len() as u64 * (1 + u64::from(days)), Relaxed);

    let try_out = |combination: Option<Combination>| {
        let name = name(&design, combination.as_ref());
        let fixed = combination.as_ref().map_or_else(|| design.clone(), |it| design.fixed_to(it));
        let program = Arc::new(netwright_model::compile(&fixed).map_err(refuse)?);
        let experiment = Experiment::of(&fixed, &program).map_err(refuse)?;
        let placed = match site.nodes.is_empty() {
            true => Arc::clone(&program),
            false => Arc::new(netwright_model::compile_for(&fixed, &site.nodes).map_err(refuse)?),
        };
        let conflicts = conflicts(fixed, &placed, &options.limits);
        let skipped = if conflicts.is_empty() { 0 } else { days };
        options.progress.done.fetch_add(1 + u64::from(skipped), Relaxed);
        let outcome = match conflicts.is_empty() {
            true => Ok(simulate(&name, experiment, &program, site, options)?),
            false => Err(conflicts),
        };
        Ok(Candidate { name, combination, outcome })
    };
    // Collected in order, so that the error that is given does not depend on the threads.
    let tried: Vec<Result<_, EvaluationError>> =
        combinations.into_par_iter().with_max_len(1).map(try_out).collect();
    if options.limits.stop.load(Relaxed) {
        return Err(EvaluationError::Cancelled);
    }
    let mut candidates: Vec<_> = tried.into_iter().collect::<Result<_, _>>()?;
    // On days on which its policy never changes, the design is one of the others.
    if let [others @ .., Candidate { combination: None, outcome: drawn @ Ok(_), .. }] = &candidates[..]
        && others.iter().any(|other| other.outcome == *drawn)
    {
        candidates.pop();
    }
    Ok(Evaluated {
        site: site.digest(),
        seed: options.seed,
        days,
        cases: design.evaluation.iter().flat_map(|it| &it.cases).map(|case| case.name.clone()).collect(),
        combinations: all.len(),
        rankings: design.policies.iter().map(|policy| rank(&design, policy, &candidates)).collect(),
        candidates,
    })
}

fn name(design: &Design, combination: Option<&Combination>) -> String {
    let chosen = combination.into_iter().flat_map(|it| design.chosen(it));
    let names: Vec<_> =
        chosen.filter(|(agent, _)| agent.behaviours.len() > 1).map(|(_, it)| &*it.name).collect();
    if names.is_empty() { "as drawn".to_owned() } else { names.join(" + ") }
}

/// Warnings are none: a candidate is meant to leave the other behaviours' transitions dead.
fn conflicts(design: Design, program: &Arc<Program>, limits: &Limits) -> Vec<Conflict> {
    let errors = program.checks.iter().filter(|check| check.kind.severity() == Severity::Error);
    let mut open: Vec<_> = errors.map(|check| check.id.clone()).collect();
    let limits = Limits { threads: NonZeroUsize::new(1), whole_process: false, ..limits.clone() };
    let time = Some(limits.time.map_or(TIME_FOR_DIAGRAMS, |time| time.min(TIME_FOR_DIAGRAMS)));
    let subject = Subject::Design { design: Arc::new(design), program: Arc::clone(program) };
    let mut findings = Vec::new();
    for limits in [Limits { engine: Engine::Symbolic, time, ..limits.clone() }, limits] {
        if !open.is_empty() {
            findings.retain(|it: &Finding| !open.contains(&it.id));
            findings.extend(subject.analyse_only(&open, &[], &limits).into_iter().flat_map(|it| it.findings));
            open.retain(|id| findings.iter().any(|it| it.id == *id && it.standing() == Standing::Unknown));
        }
    }
    let place = |finding: &Finding| program.checks.iter().position(|check| check.id == finding.id);
    findings.sort_by_key(place);
    let failed = findings.into_iter().filter(|finding| finding.standing() > Standing::Warning);
    failed.map(|it| Conflict { standing: it.standing(), check: it.id, explanation: it.explanation }).collect()
}

fn simulate(
    name: &str,
    experiment: Experiment,
    program: &Arc<Program>,
    site: &Site,
    options: &Options,
) -> Result<Days, EvaluationError> {
    let (days, cases, deadline) =
        (experiment.days, experiment.cases.len().max(1), experiment.deadline as f64 / 1000.0);
    let trial = Trial::new(experiment, program, site).map_err(EvaluationError::Start)?;
    let run = |day: u32| {
        if options.limits.stop.load(Relaxed) {
            return Err(EvaluationError::Cancelled);
        }
        let hours = trial.day(options.seed, day);
        options.progress.done.fetch_add(1, Relaxed);
        hours.map_err(|error| EvaluationError::Day { candidate: name.to_owned(), day: day + 1, error })
    };
    let days: Vec<_> = (0..days).into_par_iter().map(run).collect();
    Ok(Days { hours: days.into_iter().collect::<Result<_, _>>()?, cases, deadline })
}

fn rank(design: &Design, policy: &Policy, candidates: &[Candidate]) -> Ranking {
    let (mut places, mut discarded, adopted) = (Vec::new(), Vec::new(), design.adopted(policy));
    for (at, candidate) in candidates.iter().enumerate() {
        match &candidate.outcome {
            _ if candidate.combination.as_ref().is_none_or(|it| design.misfit(policy, it).is_some()) => {}
            Ok(days) => {
                let (performance, score) = days.performance(policy.priority).unzip();
                places.push(Place { candidate: at, performance, score: score.flatten() })
            }
            Err(_) => discarded.push(at),
        }
    }
    let merit = |place: &Place| {
        let performance = place.performance.map_or(0.0, |it| it.mean);
        let score = place.score.map_or(if performance > 0.0 { f64::INFINITY } else { 0.0 }, |it| it.mean);
        let days = candidates[place.candidate].outcome.as_ref().ok();
        let cost = days.and_then(|days| days.estimate(Metric::Cost, None, None)).map_or(0.0, |it| it.mean);
        (score, performance, -cost)
    };
    let mut places: Vec<_> = places.into_iter().map(|place| (merit(&place), place)).collect();
    places.sort_by(|(one, _), (other, _)| other.partial_cmp(one).unwrap_or(std::cmp::Ordering::Equal));
    Ranking {
        policy: policy.clone(),
        places: places.into_iter().map(|(_, place)| place).collect(),
        discarded,
        misfit: design.misfit(policy, &adopted),
        adopted: candidates.iter().position(|it| it.combination.as_ref() == Some(&adopted)).unwrap_or(0),
    }
}
