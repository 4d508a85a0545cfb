//! The checks of a plain net, and the words for their violations.

use netwright_model::formula::Formula;
use netwright_model::net::Net;
use netwright_model::words::joined;
use netwright_verifier::{Bound, Counterexample};

use super::names;

/// How many names an explanation lists.
const MOST_NAMES: usize = 10;

/// Each check's id, claim and formula.
pub fn checks(net: &Net) -> Vec<(&'static str, &'static str, Formula)> {
    let each_alone = (0..net.transitions.len()).map(|transition| vec![transition.into()]).collect();
    vec![
        ("safe", "No place ever holds more than one token.", Formula::Safe),
        ("bounded", "No place can gain tokens without limit.", Formula::Bounded),
        ("deadlock-free", "Some transition is always enabled.", Formula::DeadlockFree),
        ("no-dead-transitions", "Every transition can fire in some run.", Formula::Fires(each_alone)),
        ("live", "Whatever has happened, every transition can still get to fire.", Formula::Live),
        (
            "reversible",
            "Whatever has happened, the initial marking can be reached again.",
            Formula::Reversible,
        ),
    ]
}

/// For a formula from a file.
pub fn claim(formula: &Formula) -> &'static str {
    match formula {
        Formula::Never(_) => "Every reachable marking meets the condition.",
        Formula::Possible(_) => "Some reachable marking meets the condition.",
        Formula::Bound(_) => "The most tokens that the places hold together.",
        _ => "The initial marking satisfies the CTL formula.",
    }
}

pub fn tell_bound(bound: Bound) -> String {
    match bound {
        Bound::Tokens(most) => format!("The most tokens that the places hold together is {most}."),
        Bound::Infinite => "The places gain tokens without limit.".to_owned(),
    }
}

pub fn explain_unreached(net: &Net, formula: &Formula, dead: &[usize]) -> String {
    match formula {
        Formula::Fires(_) => explain_dead(net, dead),
        Formula::Possible(_) => "No run gets there.".to_owned(),
        _ => "The formula is false.".to_owned(),
    }
}

fn explain_dead(net: &Net, dead: &[usize]) -> String {
    let all = names::of_transitions(net);
    let names: Vec<_> = dead.iter().take(MOST_NAMES).map(|&at| all[at].as_str()).collect();
    match dead.len() - names.len() {
        0 => format!("{} can never fire.", names.join(", ")),
        more => format!("{} and {more} more can never fire.", names.join(", ")),
    }
}

pub fn explain(net: &Net, formula: &Formula, found: &Counterexample) -> String {
    let marking_after =
        |length: usize| net.replay(&found.trace[..length]).map(|marking| marking.0).unwrap_or_default();
    let end = marking_after(found.trace.len());
    match formula {
        Formula::Safe => {
            let crowded = names::of_places(net).into_iter().zip(end).find(|(_, tokens)| *tokens > 1);
            let verb = if found.trace.is_empty() { "starts with" } else { "can hold" };
            crowded.map(|(place, tokens)| format!("{place} {verb} {tokens} tokens.")).unwrap_or_default()
        }
        Formula::Bounded => {
            let start = marking_after(found.repeats_from.unwrap_or(0));
            let growing = names::of_places(net)
                .into_iter()
                .zip(start.iter().zip(&end))
                .filter(|(_, (old, new))| new > old);
            let names = growing.map(|(place, _)| place);
            format!("Tokens pile up without limit in {}.", joined(names, MOST_NAMES, "and"))
        }
        Formula::Live => {
            let name = found.way.map(|at| names::of_transitions(net).swap_remove(at)).unwrap_or_default();
            match found.trace.is_empty() {
                true => format!("{name} can never fire."),
                false => format!("After this run {name} can never fire again."),
            }
        }
        Formula::Never(_) => "This run ends where the condition is false.".to_owned(),
        Formula::Reversible => "After this run there is no way back to the initial marking.".to_owned(),
        _ if found.trace.is_empty() => "No transition is enabled at the start.".to_owned(),
        _ => "After this run no transition is enabled.".to_owned(),
    }
}
