//! The checks of a plain net, and the words for their violations.

use netwright_model::formula::Formula;
use netwright_model::net::Net;
use netwright_verifier::Counterexample;

pub static CHECKS: [(&str, &str, Formula); 3] = [
    ("safe", "No place ever holds more than one token.", Formula::Safe),
    ("bounded", "No place can gain tokens without limit.", Formula::Bounded),
    ("deadlock-free", "Some transition is always enabled.", Formula::DeadlockFree),
];

pub fn explain(net: &Net, formula: &Formula, found: &Counterexample) -> String {
    let marking_after =
        |length: usize| net.replay(&found.trace[..length]).map(|marking| marking.0).unwrap_or_default();
    let end = marking_after(found.trace.len());
    match formula {
        Formula::Safe => {
            let crowded = net.places.iter().zip(end).find(|(_, tokens)| *tokens > 1);
            let verb = if found.trace.is_empty() { "starts with" } else { "can hold" };
            crowded
                .map(|(place, tokens)| format!("{} {verb} {tokens} tokens.", place.name))
                .unwrap_or_default()
        }
        Formula::Bounded => {
            let start = marking_after(found.repeats_from.unwrap_or(0));
            let growing = net.places.iter().zip(start.iter().zip(&end)).filter(|(_, (old, new))| new > old);
            let names: Vec<_> = growing.map(|(place, _)| place.name.as_str()).collect();
            format!("Tokens pile up without limit in {}.", names.join(", "))
        }
        _ if found.trace.is_empty() => "No transition is enabled at the start.".to_owned(),
        _ => "After this run no transition is enabled.".to_owned(),
    }
}
