//! What the net's structure shows, without a search.

mod equation;
mod facts;
mod pools;
mod simplex;

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, with_ids};
use netwright_model::net::Net;

use equation::Equation;
pub use facts::Facts;
pub use pools::Pools;

use crate::question::{Answer, Goal, Question};
use crate::race::{MILLISECOND, Meter, Step};

/// Every question gets a little work before any gets more.
const BUDGETS: [u64; 3] = [10 * MILLISECOND, 200 * MILLISECOND, 4000 * MILLISECOND];

pub fn run(net: &Net, facts: &Facts, meter: &Meter) -> Step {
    let mut open: Vec<_> = meter.questions().collect();
    let mut equation = Equation::new(net, net.initial_marking());
    for budget in BUDGETS {
        for (at, question) in std::mem::take(&mut open) {
            meter.for_sake_of(&[at], || {
                let refuted = meter.within(budget, || match question {
                    Question::Reach { goal, .. } => equation.refutes(&condition(net, facts, goal), meter),
                    Question::Bounded => is_bounded(net, facts, meter),
                    _ => Ok(false),
                })?;
                match refuted {
                    Some(true) => meter.answer(at, Answer::NoneExists),
                    Some(false) => {}
                    None => open.push((at, question)),
                }
                Ok(())
            })?;
        }
    }
    Ok(())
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
