//! Formulas taken apart into questions that different methods may answer, and put together again.

use netwright_model::formula::{Ctl, Fairness, Formula, Predicate, Way};
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net};

use crate::race::Results;
use crate::{Bound, Counterexample, Evidence, Job, Outcome, StateSpace, Undecided, Verdict};

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Can such a marking be reached? Only some askers need to be shown how.
    Reach {
        goal: Goal<'a>,
        traced: bool,
    },
    Bounded,
    Count,
    Most(&'a [PlaceId]),
    Temporal(Temporal<'a>),
}

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Meets(&'a Predicate),
    Enables(&'a [TransitionId]),
    Dead,
    /// A place holds two tokens or more.
    Crowded,
}

/// What no single marking can decide.
#[derive(Clone, Copy)]
pub enum Temporal<'a> {
    AlwaysPossible(&'a [Way]),
    LeadsTo(&'a [Way], &'a Fairness),
    NoLoopWithin(&'a Predicate),
    Live,
    Reversible,
    Ctl(&'a Ctl),
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// The goal is out of reach, or the claim has no counterexample.
    NoneExists,
    /// The trace is left empty where none is needed.
    Found(Counterexample),
    Space(StateSpace),
    Most(Bound),
}

impl Answer {
    pub fn trace(trace: Vec<TransitionId>) -> Self {
        Self::Found(Counterexample { trace, ..Counterexample::default() })
    }

    pub fn of(found: Option<Counterexample>) -> Self {
        found.map_or(Self::NoneExists, Self::Found)
    }
}

impl Goal<'_> {
    pub fn predicate(self, net: &Net) -> Predicate {
        let enabled = |id: usize| Predicate::enables(&net.transitions[id]);
        match self {
            Self::Meets(predicate) => predicate.clone(),
            Self::Enables(group) => Predicate::Any(group.iter().map(|id| enabled(id.index())).collect()),
            Self::Dead => Predicate::Any((0..net.transitions.len()).map(enabled).collect()).negated(),
            Self::Crowded => {
                Predicate::Any((0..net.places.len()).map(|it| Predicate::AtLeast(it.into(), 2)).collect())
            }
        }
    }

    pub fn is_met(self, net: &Net, marking: &Marking) -> bool {
        match self {
            Self::Meets(predicate) => predicate.holds(&|place| marking.tokens(place)),
            Self::Enables(group) => group.iter().any(|&id| marking.enables(net.transition(id))),
            Self::Dead => net.enabled(marking).next().is_none(),
            Self::Crowded => marking.0.iter().any(|&tokens| tokens > 1),
        }
    }
}

fn questions_of(formula: &Formula) -> Vec<Question<'_>> {
    let (shown, met) =
        (|goal| Question::Reach { goal, traced: true }, |goal| Question::Reach { goal, traced: false });
    vec![match formula {
        Formula::Possible(list) => return list.iter().map(Goal::Meets).map(met).collect(),
        Formula::Fires(groups) => return groups.iter().map(|group| met(Goal::Enables(group))).collect(),
        Formula::Never(predicate) => shown(Goal::Meets(predicate)),
        Formula::NeverFires(group) => shown(Goal::Enables(group)),
        Formula::Safe => shown(Goal::Crowded),
        Formula::DeadlockFree => shown(Goal::Dead),
        Formula::Bounded => Question::Bounded,
        Formula::Bound(places) => Question::Most(places),
        Formula::AlwaysPossible(ways) => Question::Temporal(Temporal::AlwaysPossible(ways)),
        Formula::LeadsTo(ways, fairness) => Question::Temporal(Temporal::LeadsTo(ways, fairness)),
        Formula::NoLoopWithin(predicate) => Question::Temporal(Temporal::NoLoopWithin(predicate)),
        Formula::Live => Question::Temporal(Temporal::Live),
        Formula::Reversible => Question::Temporal(Temporal::Reversible),
        Formula::Ctl(formula) => Question::Temporal(Temporal::Ctl(formula)),
    }]
}

pub fn split(job: Job<'_>) -> Vec<Question<'_>> {
    job.formulas.iter().flat_map(questions_of).chain(job.count_states.then_some(Question::Count)).collect()
}

pub fn assemble(job: Job, results: Results) -> Outcome {
    let mut answers = results.answers.into_iter();
    let (mut verdicts, mut bounds) = (Vec::new(), Vec::new());
    for formula in job.formulas {
        let own: Option<Vec<_>> =
            answers.by_ref().take(questions_of(formula).len()).collect::<Vec<_>>().into_iter().collect();
        bounds.push(match own.as_deref() {
            Some([Answer::Most(bound)]) => Some(*bound),
            _ => None,
        });
        verdicts.push(own.map_or(Verdict::Unknown(results.reason), |own| verdict(job.net, formula, own)));
    }
    let state_space = answers.next().map(|answer| match answer {
        Some(Answer::Space(space)) => Ok(space),
        _ => Err(results.reason),
    });
    Outcome { verdicts, bounds, state_space, markings_visited: results.markings, methods: results.methods }
}

fn verdict(net: &Net, formula: &Formula, mut answers: Vec<Answer>) -> Verdict {
    if matches!(formula, Formula::Possible(_) | Formula::Fires(_)) {
        let unreached: Vec<_> =
            (0..answers.len()).filter(|&at| matches!(answers[at], Answer::NoneExists)).collect();
        return if unreached.is_empty() {
            Verdict::Holds
        } else {
            Verdict::Violated(Evidence::Unreached(unreached))
        };
    }
    match (formula, answers.pop()) {
        (_, Some(Answer::NoneExists | Answer::Most(_))) => Verdict::Holds,
        (Formula::Ctl(_), Some(Answer::Found(_))) => Verdict::Violated(Evidence::Unreached(Vec::new())),
        (_, Some(Answer::Found(mut found))) => {
            if let (Formula::NeverFires(banned), Ok(end)) = (formula, net.replay(&found.trace)) {
                found.trace.extend(banned.iter().find(|&&id| end.enables(net.transition(id))));
            }
            Verdict::Violated(Evidence::Trace(found))
        }
        _ => Verdict::Unknown(Undecided::BeyondEngine),
    }
}
