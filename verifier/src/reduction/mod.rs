//! Smaller nets that give the same answers, and the way back from their traces.

mod pools;
mod rules;

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Arc, Net, Place, Transition};

pub use pools::Pools;
use rules::Rules;

use crate::question::{Answer, Goal};
use crate::race::{Meter, Step};
use crate::{Undecided, predicates};

/// A net that can reach one goal exactly if the whole net can.
pub struct Reduced<'a> {
    whole: &'a Net,
    pub net: Net,
    /// Absent when the goal is a dead marking.
    goal: Option<Predicate>,
    /// What each transition stands for.
    firings: Vec<Vec<TransitionId>>,
}

impl<'a> Reduced<'a> {
    pub fn new(whole: &'a Net, goal: Goal, meter: &Meter) -> Step<Self> {
        let goal = (!matches!(goal, Goal::Dead)).then(|| goal.predicate(whole));
        let mut is_kept = predicates::observed(whole.places.len(), &goal);
        let actions = Rules::new(whole, goal.is_some().then_some(&is_kept[..])).apply(meter)?;
        let arcs = actions.iter().flat_map(|action| action.inputs.iter().chain(&action.outputs));
        arcs.for_each(|arc| is_kept[arc.place.index()] = true);
        let (mut net, mut numbers, mut firings) = (Net::default(), Vec::<PlaceId>::new(), Vec::new());
        for (place, is_kept) in whole.places.iter().zip(is_kept) {
            numbers.push(net.places.len().into());
            net.places.extend(is_kept.then(|| Place { initial: place.initial, ..Place::default() }));
        }
        let renumbered =
            |arcs: &[Arc]| arcs.iter().map(|arc| Arc { place: numbers[arc.place.index()], ..*arc }).collect();
        for action in actions {
            let (inputs, outputs) = (renumbered(&action.inputs), renumbered(&action.outputs));
            net.transitions.push(Transition { inputs, outputs, ..Transition::default() });
            firings.push(action.firings);
        }
        Ok(Self { whole, net, goal: goal.map(|it| predicates::renumbered(&it, &numbers)), firings })
    }

    pub fn goal(&self) -> Goal<'_> {
        self.goal.as_ref().map_or(Goal::Dead, Goal::Meets)
    }

    /// Whether a method that also runs on the whole net is worth running here too.
    pub fn is_much_smaller(&self) -> bool {
        10 * self.net.places.len() < 9 * self.whole.places.len()
    }

    /// An answer about this net as one about the whole.
    pub fn restore(&self, answer: Answer, meter: &Meter) -> Step<Answer> {
        let Answer::Found(found) = answer else { return Ok(answer) };
        let (mut marking, mut trace) = (self.whole.initial_marking(), Vec::new());
        let mut firings = found.trace.iter().flat_map(|id| &self.firings[id.index()]).copied();
        // Firings that were put off until something needed them come last. Only finitely many can.
        let put_off = |marking: &_| self.whole.enabled(marking).next().filter(|_| self.goal.is_none());
        while let Some(id) = firings.next().or_else(|| put_off(&marking)) {
            marking.fire(self.whole.transition(id)).map_err(|_| meter.give_up(Undecided::TokenOverflow))?;
            trace.push(id);
            meter.spend(50 + self.whole.transitions.len())?;
            meter.hold(size_of_val(&trace[..]))?;
        }
        Ok(Answer::trace(trace))
    }
}
