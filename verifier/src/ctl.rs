//! Computation tree logic over any representation of sets of reachable markings.

use netwright_model::formula::{Ctl, Predicate};

use crate::race::Step;

pub trait Sets {
    type Set: Clone;

    fn satisfying(&mut self, predicate: &Predicate) -> Step<Self::Set>;
    fn complement(&mut self, set: Self::Set) -> Step<Self::Set>;
    fn both(&mut self, one: Self::Set, other: Self::Set) -> Step<Self::Set>;
    fn some_next(&mut self, set: Self::Set) -> Step<Self::Set>;
    fn some_until(&mut self, before: Self::Set, goal: Self::Set) -> Step<Self::Set>;
    /// Where some run, endless or ending in a dead marking, stays in the set.
    fn some_always(&mut self, set: Self::Set) -> Step<Self::Set>;

    fn evaluate(&mut self, formula: &Ctl) -> Step<Self::Set> {
        match formula {
            Ctl::Now(predicate) => self.satisfying(predicate),
            Ctl::Not(inner) => self.refuting(inner),
            Ctl::All(parts) => parts.iter().try_fold(self.satisfying(&Predicate::TRUE)?, |all, part| {
                self.evaluate(part).and_then(|part| self.both(all, part))
            }),
            Ctl::Any(parts) => {
                let none = parts.iter().try_fold(self.satisfying(&Predicate::TRUE)?, |none, part| {
                    self.refuting(part).and_then(|part| self.both(none, part))
                })?;
                self.complement(none)
            }
            Ctl::SomeNext(inner) => self.evaluate(inner).and_then(|set| self.some_next(set)),
            Ctl::SomeUntil(pair) => {
                let (before, goal) = (self.evaluate(&pair[0])?, self.evaluate(&pair[1])?);
                self.some_until(before, goal)
            }
            Ctl::EveryUntil(pair) => {
                let (broken, waiting) = (self.refuting(&pair[0])?, self.refuting(&pair[1])?);
                let broken = self.both(broken, waiting.clone())?;
                let breaks = self.some_until(waiting.clone(), broken)?;
                let waits = self.some_always(waiting)?;
                let (keeps, arrives) = (self.complement(breaks)?, self.complement(waits)?);
                self.both(keeps, arrives)
            }
        }
    }

    fn refuting(&mut self, formula: &Ctl) -> Step<Self::Set> {
        self.evaluate(formula).and_then(|set| self.complement(set))
    }
}
