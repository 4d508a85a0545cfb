//! Runs a scenario, and judges its expectations.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use netwright_model::design::{Design, Element};
use netwright_model::expr::Expr;
use netwright_model::id::TransitionId;
use netwright_model::probe::{self, Seen};
use netwright_model::problem::Problem;
use netwright_model::program::Program;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_model::site::Site;
use netwright_model::value::Value;

use super::people::Expected;
use super::{Happening, StepError, World};
use crate::engine::Millis;

/// How much of what led to a failure is kept.
const LAST_HAPPENINGS: usize = 6;

/// The scenario does not fit the design, so it proves nothing either way.
#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error(transparent)]
    Start(StepError),
    #[error("step {}: {error}", step + 1)]
    Step { step: usize, error: StepError },
    #[error("step {}: {}", step + 1, problem.pointed())]
    Condition { step: usize, problem: Problem },
}

pub struct Outcome {
    pub failure: Option<Failure>,
    pub expectations_met: usize,
    /// As the scenario left it.
    pub world: World,
    pub last_happenings: Vec<Happening>,
    pub fired: BTreeSet<TransitionId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// A position in the scenario's steps.
    pub step: usize,
    pub at: Millis,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Record {
    /// The lines since the last one that was expected.
    lines: VecDeque<String>,
    people: Expected,
    pub(super) last: VecDeque<Happening>,
    /// Whether `last` has every happening, and not just a few.
    keeps_all: bool,
    fired: BTreeSet<TransitionId>,
}

impl Record {
    pub(super) fn keeping_all() -> Self {
        Self { keeps_all: true, ..Self::default() }
    }

    pub(super) fn follow(&mut self, world: &mut World) {
        for happening in world.take_happenings() {
            if let Happening::Logged { text, .. } = &happening {
                self.lines.push_back(text.clone());
            }
            if let Happening::Fired { transitions, .. } = &happening {
                self.fired.extend(transitions);
            }
            self.last.push_back(happening);
            if !self.keeps_all {
                self.last.drain(..self.last.len().saturating_sub(LAST_HAPPENINGS));
            }
        }
    }
}

fn holds(world: &World, condition: &Expr<Seen>) -> bool {
    world.eval(condition, &|_| Value::Missing) == Value::Bool(true)
}

fn fault(world: &World) -> Option<String> {
    world.engine().fault().map(|reason| StepError::Fault(reason.to_owned()).to_string())
}

/// One for each step; that of a step which has none is true.
pub(super) fn conditions(
    design: &Design,
    program: &Program,
    steps: &[Step],
) -> Vec<Result<Expr<Seen>, Problem>> {
    let texts: Vec<&str> = steps.iter().map(|step| step.condition().unwrap_or("true")).collect();
    let found = probe::conditions(design, program, &texts).into_iter().zip(&texts);
    found.map(|(it, text)| it.map_err(|mistake| mistake.at(Element::Design, text))).collect()
}

pub fn run_scenario(
    design: &Design,
    program: &Arc<Program>,
    site: &Site,
    scenario: &Scenario,
) -> Result<Outcome, ScenarioError> {
    let conditions: Vec<_> = (conditions(design, program, &scenario.steps).into_iter().enumerate())
        .map(|(step, it)| it.map_err(|problem| ScenarioError::Condition { step, problem }))
        .collect::<Result<_, _>>()?;

    let mut world = World::unstarted(Arc::clone(program), site, scenario).map_err(ScenarioError::Start)?;
    world.begin();
    let (mut record, mut expectations_met) = (Record::default(), 0);
    record.follow(&mut world);
    let mut failure = fault(&world).map(|message| Failure { step: 0, at: 0, message });
    let steps = if failure.is_none() { &scenario.steps[..] } else { &[] };
    for (at, (step, condition)) in steps.iter().zip(&conditions).enumerate() {
        let complaint = match judge(&mut world, &mut record, step, steps.get(at + 1), condition) {
            Err(
                error @ (StepError::Name(_)
                | StepError::WrongKind(..)
                | StepError::NoSuchTag(..)
                | StepError::TooLong),
            ) => {
                return Err(ScenarioError::Step { step: at, error });
            }
            Err(error) => Some(error.to_string()),
            Ok(complaint) => complaint,
        };
        record.follow(&mut world);
        if let Some(message) = complaint {
            failure = Some(Failure { step: at, at: world.now(), message });
            break;
        }
        expectations_met += usize::from(step.is_expectation());
    }
    Ok(Outcome { failure, expectations_met, world, last_happenings: record.last.into(), fired: record.fired })
}

/// Takes a step, and gives a complaint if it meets a fault, or is an expectation that is not met.
pub(super) fn judge(
    world: &mut World,
    record: &mut Record,
    step: &Step,
    next: Option<&Step>,
    condition: &Expr<Seen>,
) -> Result<Option<String>, StepError> {
    let is_stepping = matches!(next, Some(Step::Take(_)));
    let mut becomes = |world: &mut World, truth: bool, Lasting(time): Lasting| -> Result<bool, StepError> {
        world.settle();
        let mut has = |world: &mut World| {
            world.settle();
            record.follow(world);
            holds(world, condition) == truth
        };
        Ok(has(world) || world.wait(time, &mut has)?)
    };
    let complaint = match step {
        Step::Expect(text) => (!becomes(world, true, Lasting(0))?).then(|| format!("`{text}` is not true")),
        Step::Within(time, text) => (!becomes(world, true, *time)?)
            .then(|| format!("`{text}` did not come true within {}", String::from(*time))),
        Step::For(time, text) => becomes(world, false, *time)?
            .then(|| format!("`{text}` did not stay true for {}", String::from(*time))),
        Step::Logged(text) => {
            world.settle();
            record.follow(world);
            let found = record
                .lines
                .iter()
                .position(|line| line.contains(text))
                .map(|at| drop(record.lines.drain(..=at)));
            found.is_none().then(|| format!("nothing with `{text}` has been logged"))
        }
        Step::Asked(..) | Step::Told(..) | Step::Tasks(..) => {
            world.settle();
            record.people.judge(world.engine(), step)?
        }
        Step::Wait(Lasting(time)) if !is_stepping => {
            world.apply(&Step::Wait(Lasting(0)), false)?;
            world.wait(*time, &mut |world| {
                record.follow(world);
                false
            })?;
            None
        }
        _ => world.apply(step, is_stepping).map(|()| None)?,
    };
    Ok(fault(world).or(complaint))
}
