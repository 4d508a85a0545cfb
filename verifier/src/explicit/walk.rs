//! Random runs, each with a bias of its own. They find deep markings that no search gets to.

use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Net};

use super::walker::Walker;
use super::watch::Watch;
use crate::Counterexample;
use crate::question::{Answer, Question, Temporal};
use crate::race::{MILLISECOND, Meter, Step};

const WORK_IN_ALL: u64 = 3000 * MILLISECOND;
const WORK_TO_SHORTEN: u64 = 100 * MILLISECOND;

/// Looks for every open goal at once and, unless the net `is_bounded`, for firings that pile up tokens.
pub fn run(net: &Net, is_bounded: bool, meter: &Meter) -> Step {
    let (mut walker, start) = (Walker::new(net), net.initial_marking());
    let is_of_use = |(_, it)| {
        matches!(it, Question::Reach { .. } | Question::Temporal(Temporal::Live | Temporal::Reversible))
            || !is_bounded && !meter.is_unbounded()
    };
    while meter.spent() < WORK_IN_ALL && meter.questions().any(is_of_use) {
        let mut watch = Watch::new(net, meter);
        walker.restart(&start, meter)?;
        let mut earlier = (0, start.clone());
        loop {
            let mut hits = Vec::new();
            let tokens = |place| walker.marking.tokens(place);
            watch.look(&tokens, walker.is_crowded(), walker.enabled(), |at| {
                hits.extend(meter.is_open(at).then_some(at))
            });
            for &at in &hits {
                let trace = match meter.question(at) {
                    Question::Reach { goal, traced: true } if meter.is_open(at) => {
                        shorten(net, &start, &walker.trace, |it| goal.is_met(net, it), |_| true, meter)?
                    }
                    _ => Vec::new(),
                };
                meter.answer(at, Answer::trace(trace));
            }
            if !is_bounded && !meter.is_unbounded() && is_below(&earlier.1, &walker.marking) {
                let pump =
                    Counterexample { trace: walker.trace.clone(), repeats_from: Some(earlier.0), way: None };
                meter.answer_with_pump(net, &pump);
            }
            if walker.trace.len().is_power_of_two() {
                (watch, earlier) = (Watch::new(net, meter), (walker.trace.len(), walker.marking.clone()));
            }
            meter.spend(watch.work + walker.enabled().len())?;
            if !walker.step(meter)? {
                break;
            }
        }
        if walker.enabled().is_empty() {
            answer_with_dead_end(net, &walker.trace, meter)?;
        }
    }
    Ok(())
}

fn is_below(one: &Marking, other: &Marking) -> bool {
    one.0.iter().zip(&other.0).all(|(one, other)| one <= other) && one != other
}

/// After a dead end nothing fires again, and there is no way back.
pub fn answer_with_dead_end(net: &Net, trace: &[TransitionId], meter: &Meter) -> Step {
    let start = &net.initial_marking();
    for (at, question) in meter.questions().filter(|_| !trace.is_empty()) {
        if let Question::Temporal(claim @ (Temporal::Live | Temporal::Reversible)) = question {
            let trace = shorten(net, start, trace, |it| net.enabled(it).next().is_none(), |_| true, meter)?;
            let way = matches!(claim, Temporal::Live).then_some(0);
            meter.answer(at, Answer::Found(Counterexample { trace, repeats_from: None, way }));
        }
    }
    Ok(())
}

/// Leaves out stretches of a trace, and whatever then cannot fire, while it still stays `inside` and
/// ends at a goal.
pub fn shorten(
    net: &Net,
    start: &Marking,
    trace: &[TransitionId],
    is_goal: impl Fn(&Marking) -> bool,
    inside: impl Fn(&Marking) -> bool,
    meter: &Meter,
) -> Step<Vec<TransitionId>> {
    let mut trace = trace.to_vec();
    let finish = |mut marking: Marking, rest: &[TransitionId]| {
        let mut fired = Vec::new();
        for &id in rest {
            if marking.enables(net.transition(id)) {
                (marking.fire(net.transition(id)).is_ok() && inside(&marking)).then(|| fired.push(id))?;
            }
        }
        is_goal(&marking).then_some(fired)
    };
    meter.within(WORK_TO_SHORTEN, || {
        let mut stretch = trace.len();
        while stretch > 0 {
            let (mut at, mut marking, before) = (0, start.clone(), trace.len());
            while at < trace.len() {
                let end = trace.len().min(at + stretch);
                meter.spend(20 * (trace.len() - at) + 2 * net.places.len())?;
                if let Some(rest) = finish(marking.clone(), &trace[end..]) {
                    trace.splice(at.., rest);
                } else {
                    let _ = trace[at..end].iter().try_for_each(|&id| marking.fire(net.transition(id)));
                    at = end;
                }
            }
            stretch = if stretch == 1 && trace.len() < before { trace.len().min(16) } else { stretch / 2 };
        }
        Ok(())
    })?;
    Ok(trace)
}
