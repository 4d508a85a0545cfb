//! What a verdict rests on.

use netwright_model::formula::Formula;
use netwright_verifier::{Engine, Evidence, Verdict};

use crate::report::counted;

#[derive(Clone, Debug)]
pub struct Grounds {
    pub sentence: String,
    /// The methods whose answers this may be. The verifier names them for a whole run, so here
    /// are those of the run that can show such a thing.
    pub methods: Vec<Engine>,
}

impl Grounds {
    pub(super) fn of(formula: &Formula, verdict: &Verdict, methods: &[Engine]) -> Self {
        let ways = |count: usize, noun| format!("A way was found to {}.", counted(count as u64, noun));
        let (sentence, unable) = match (verdict, formula) {
            (Verdict::Unknown(reason), _) => {
                return Self { sentence: format!("Nothing was decided: {reason}."), methods: Vec::new() };
            }
            (Verdict::Violated(Evidence::Trace(found)), _) => {
                let length = counted(found.trace.len() as u64, "firing");
                (format!("A run of {length} was found, and replayed on the net."), Some(Engine::Structural))
            }
            (Verdict::Violated(_), Formula::Ctl(_)) | (Verdict::Holds, Formula::Ctl(_)) => {
                ("The formula was evaluated on the reachable markings.".to_owned(), None)
            }
            (Verdict::Violated(Evidence::Unreached(missed)), _) => {
                (format!("No run reaches {} of those sought.", missed.len()), None)
            }
            (_, Formula::Possible(list)) if list.len() == 1 => {
                ("A way to such a marking was found.".to_owned(), Some(Engine::Structural))
            }
            (_, Formula::Possible(list)) => (ways(list.len(), "case"), Some(Engine::Structural)),
            (_, Formula::Fires(groups)) => (ways(groups.len(), "part"), Some(Engine::Structural)),
            (_, Formula::Bound(_)) => ("The bound is reached, and never exceeded.".to_owned(), None),
            (_, Formula::Bounded) => ("Every place has a bound.".to_owned(), Some(Engine::Random)),
            (_, Formula::Never(_) | Formula::NeverFires(_) | Formula::Safe | Formula::DeadlockFree) => {
                ("No reachable marking breaks it.".to_owned(), Some(Engine::Random))
            }
            (_, Formula::AlwaysPossible(_) | Formula::Live | Formula::Reversible) => {
                ("A way leads on from every marking that it speaks of.".to_owned(), Some(Engine::Random))
            }
            (_, Formula::LeadsTo(..)) => ("No fair run avoids the outcome.".to_owned(), Some(Engine::Random)),
            (_, Formula::NoLoopWithin(_)) => ("No cycle stays unsettled.".to_owned(), Some(Engine::Random)),
        };
        let able: Vec<_> = methods.iter().copied().filter(|&it| Some(it) != unable).collect();
        Self { sentence, methods: if able.is_empty() { methods.to_vec() } else { able } }
    }
}
