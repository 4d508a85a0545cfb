//! Replays a counterexample with the net's plain firing rule, which shares nothing with the search.

use netwright_model::formula::{Formula, Predicate};
use netwright_model::net::{Marking, Net};

use crate::Counterexample;

pub fn confirms(net: &Net, formula: &Formula, found: &Counterexample) -> bool {
    let satisfies =
        |marking: &Marking, predicate: &Predicate| predicate.holds(&|place| marking.tokens(place));
    let Ok(end) = net.replay(&found.trace) else { return false };
    let cycle = found.repeats_from.filter(|&at| at < found.trace.len()).map(|at| found.trace.split_at(at));
    let cycle = cycle.and_then(|(stem, cycle)| Some((net.replay(stem).ok()?, cycle)));
    match formula {
        Formula::Never(predicate) => satisfies(&end, predicate),
        Formula::Possible(_) => false,
        Formula::Safe => end.0.iter().any(|&tokens| tokens > 1),
        Formula::DeadlockFree => net.enabled(&end).next().is_none(),
        Formula::AlwaysPossible(ways) => found
            .way
            .and_then(|at| ways.get(at))
            .is_some_and(|way| satisfies(&end, &way.from) && !satisfies(&end, &way.to)),
        Formula::Bounded => cycle.is_some_and(|(start, _)| {
            start != end && start.0.iter().zip(&end.0).all(|(old, new)| old <= new)
        }),
        Formula::NoLoopWithin(predicate) => cycle.is_some_and(|(mut marking, cycle)| {
            marking == end
                && cycle
                    .iter()
                    .all(|&id| marking.fire(net.transition(id)).is_ok() && satisfies(&marking, predicate))
        }),
    }
}
