//! What the net's structure shows, without a search.

mod equation;
mod facts;
mod simplex;

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, with_ids};
use netwright_model::net::Net;

use equation::Equation;
pub use facts::Facts;

use crate::question::{Answer, Goal, Question};
use crate::race::{MILLISECOND, Meter, Step};

const MOST_WORK_FOR_A_QUESTION: u64 = 4000 * MILLISECOND;

pub fn run(net: &Net, facts: &Facts, meter: &Meter) -> Step {
    let mut equation = Equation::new(net, net.initial_marking());
    meter.in_turn(meter.questions().collect(), 10 * MILLISECOND..=MOST_WORK_FOR_A_QUESTION, |_, question| {
        let is_refuted = match question {
            Question::Reach { goal, .. } => equation.refutes(&condition(net, facts, goal), meter)?,
            Question::Bounded => is_bounded(net, facts, meter)?,
            _ => false,
        };
        Ok(is_refuted.then_some(Answer::NoneExists))
    })
}

pub fn refute(net: &Net, goal: Goal, meter: &Meter) -> Step<Option<Answer>> {
    let attempt = || Equation::new(net, net.initial_marking()).refutes(&goal.predicate(net), meter);
    Ok((meter.within(MOST_WORK_FOR_A_QUESTION, attempt)? == Some(true)).then_some(Answer::NoneExists))
}

fn condition(net: &Net, facts: &Facts, goal: Goal) -> Predicate {
    match goal {
        Goal::Crowded => {
            let doubtful =
                with_ids::<PlaceId, _>(&facts.bounds).filter(|(_, bound)| bound.is_none_or(|it| it > 1));
            Predicate::Any(doubtful.map(|(place, _)| Predicate::AtLeast(place, 2)).collect())
        }
        _ => goal.predicate(net),
    }
}

/// True only if the net is bounded whatever its initial marking: no firings add up to a pure gain.
pub fn is_bounded(net: &Net, facts: &Facts, meter: &Meter) -> Step<bool> {
    let doubtful = with_ids::<PlaceId, _>(&facts.bounds).filter(|(_, bound)| bound.is_none());
    let gain: Vec<_> = doubtful.map(|(place, _)| (place, 1)).collect();
    Ok(gain.is_empty() || Equation::rules_out_gain(net, &gain, meter)?)
}
