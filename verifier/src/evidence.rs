//! Replays a counterexample with the net's plain firing rule, which shares nothing with the engines.

use netwright_model::formula::{Fairness, Formula, Predicate, Way};
use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Net};

use crate::Counterexample;

fn satisfies(marking: &Marking, predicate: &Predicate) -> bool {
    predicate.holds(&|place| marking.tokens(place))
}

/// The end of a trace that can be repeated, and the marking from which it starts.
struct Cycle<'a> {
    net: &'a Net,
    start: Marking,
    firings: &'a [TransitionId],
}

/// Whether a marking after one of the firings passes the test.
fn meets(
    net: &Net,
    start: &Marking,
    firings: &[TransitionId],
    mut test: impl FnMut(&Marking) -> bool,
) -> bool {
    let mut marking = start.clone();
    firings.iter().any(|&id| marking.fire(net.transition(id)).is_ok() && test(&marking))
}

impl Cycle<'_> {
    fn meets(&self, test: impl Fn(&Marking) -> bool) -> bool {
        meets(self.net, &self.start, self.firings, test)
    }

    fn is_fair(&self, fairness: &Fairness) -> bool {
        let fires = |group: &[TransitionId]| group.iter().any(|id| self.firings.contains(id));
        let offers = |group: &[TransitionId]| {
            self.meets(|marking| group.iter().any(|&id| marking.enables(self.net.transition(id))))
        };
        fairness.debts.iter().all(|debt| fires(&debt.paid_by) || self.meets(|it| !satisfies(it, &debt.owed)))
            && fairness.turns.iter().all(|group| fires(group) || !offers(group))
    }
}

/// Whether the trace passes the way's start, and not its goal from there on.
fn is_left_waiting(net: &Net, trace: &[TransitionId], way: &Way) -> bool {
    let waits = |before: bool, it: &Marking| (before || satisfies(it, &way.from)) && !satisfies(it, &way.to);
    let start = net.initial_marking();
    let mut waiting = waits(false, &start);
    meets(net, &start, trace, |marking| {
        waiting = waits(waiting, marking);
        false
    });
    waiting
}

pub fn confirms(net: &Net, formula: &Formula, found: &Counterexample) -> bool {
    let Ok(end) = net.replay(&found.trace) else { return false };
    let cycle = found.repeats_from.filter(|&at| at < found.trace.len()).map(|at| found.trace.split_at(at));
    let cycle = cycle.and_then(|(stem, firings)| Some(Cycle { net, start: net.replay(stem).ok()?, firings }));
    let is_dead = net.enabled(&end).next().is_none();
    match formula {
        Formula::Never(predicate) => satisfies(&end, predicate),
        Formula::NeverFires(banned) => found.trace.last().is_some_and(|last| banned.contains(last)),
        Formula::Possible(_) | Formula::Fires(_) | Formula::Ctl(_) | Formula::Bound(_) => false,
        Formula::Safe => end.0.iter().any(|&tokens| tokens > 1),
        Formula::DeadlockFree => is_dead,
        Formula::AlwaysPossible(ways) => found
            .way
            .and_then(|at| ways.get(at))
            .is_some_and(|way| satisfies(&end, &way.from) && !satisfies(&end, &way.to)),
        Formula::Live => found.way.and_then(|at| net.transitions.get(at)).is_some_and(|it| !end.enables(it)),
        Formula::Reversible => end != net.initial_marking(),
        Formula::Bounded => cycle.is_some_and(|Cycle { start, .. }| {
            start != end && start.0.iter().zip(&end.0).all(|(old, new)| old <= new)
        }),
        Formula::NoLoopWithin(predicate) => {
            cycle.is_some_and(|cycle| cycle.start == end && !cycle.meets(|it| !satisfies(it, predicate)))
        }
        Formula::LeadsTo(ways, fairness) => found.way.and_then(|at| ways.get(at)).is_some_and(|way| {
            let goes_on_so = match (found.repeats_from, cycle) {
                (None, _) => {
                    let owes = fairness.debts.iter().any(|debt| satisfies(&end, &debt.owed));
                    is_dead || satisfies(&end, &fairness.may_rest) && !owes
                }
                (_, Some(cycle)) => {
                    cycle.start == end && cycle.is_fair(fairness) && !cycle.meets(|it| satisfies(it, &way.to))
                }
                _ => false,
            };
            goes_on_so && is_left_waiting(net, &found.trace, way)
        }),
    }
}
