//! What a verdict rests on.

use netwright_model::formula::Formula;
use netwright_model::words::counted;
use netwright_verifier::{Evidence, Verdict};

pub fn grounds(formula: &Formula, verdict: &Verdict) -> String {
    let reached = |count: usize| match count {
        1 => "A run that gets there was found.".to_owned(),
        _ => format!("For each of the {count} cases, a run that gets there was found."),
    };
    let proof = match (verdict, formula) {
        (Verdict::Unknown(reason), _) => return format!("Nothing was decided: {reason}."),
        (Verdict::Violated(Evidence::Trace(found)), _) if found.trace.is_empty() => {
            "The initial marking breaks it."
        }
        (Verdict::Violated(Evidence::Trace(found)), _) => {
            return format!(
                "A run of {} was found, and replayed on the net.",
                counted(found.trace.len(), "firing")
            );
        }
        (_, Formula::Ctl(_)) => "The formula was evaluated on the reachable markings.",
        (Verdict::Violated(Evidence::Unreached(missed)), _) => {
            return format!("For {}, no run can do what is claimed.", counted(missed.len(), "case"));
        }
        (_, Formula::Possible(cases)) => return reached(cases.len()),
        (_, Formula::Fires(cases)) => return reached(cases.len()),
        (_, Formula::Bound(_)) => "The bound is reached, and never exceeded.",
        (_, Formula::Bounded) => "Every place was shown to have a bound.",
        (_, Formula::Never(_) | Formula::NeverFires(_) | Formula::Safe | Formula::DeadlockFree) => {
            "No marking that would break it can be reached."
        }
        (_, Formula::AlwaysPossible(_) | Formula::Live | Formula::Reversible) => {
            "The way exists from every reachable marking that needs one."
        }
        (_, Formula::LeadsTo(..)) => "No fair run avoids the outcome, whether it ends or loops.",
        (_, Formula::NoLoopWithin(_)) => "No cycle of reachable markings stays unsettled.",
    };
    proof.to_owned()
}
