//! The state equation M = M0 + σW. Every reachable marking solves it, so a condition that no
//! solution meets is never met. A solution shows nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use netwright_model::formula::Predicate;
use netwright_model::id::PlaceId;
use netwright_model::net::{Marking, Net};

use super::simplex::{Blame, Side, Simplex, Solved, Variable};
use crate::matrix::effect;
use crate::race::{Meter, Step};

/// How often, in one branch, a fraction is split into the whole numbers on either side.
const MOST_SPLITS: usize = 6;
const MOST_DEPTH: usize = 20_000;

/// The variables are σ, and then M − M0.
pub struct Equation<'a> {
    net: &'a Net,
    start: Marking,
    simplex: Simplex,
    /// The positions of the choices that the present branch has made.
    made: HashSet<usize>,
    /// While set, only choices with one alternative left are made.
    is_probing: bool,
    was_cut_short: bool,
    sums: HashMap<Vec<(Variable, i128)>, Variable>,
}

enum Condition {
    Limit(Variable, Side, i128),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// Alternatives of which one must hold, and the depth of the assumption that says so.
type Choice<'c> = (&'c [Condition], usize);

impl<'a> Equation<'a> {
    pub fn new(net: &'a Net, start: Marking) -> Self {
        let mut simplex = Simplex::default();
        let mut rows = vec![Vec::new(); net.places.len()];
        for effect in net.transitions.iter().map(effect) {
            let firings = simplex.add_variable();
            let _ = simplex.limit(firings, Side::Lower, 0, 0);
            effect.iter().for_each(|&(place, change)| rows[place.index()].push((firings, change)));
        }
        for (row, &tokens) in rows.into_iter().zip(&start.0) {
            let change = simplex.add_sum(row);
            let _ = simplex.limit(change, Side::Lower, -i128::from(tokens), 0);
        }
        Self {
            net,
            start,
            simplex,
            made: HashSet::new(),
            is_probing: false,
            was_cut_short: false,
            sums: HashMap::new(),
        }
    }

    /// Whether no firings, in any proportion, add to this sum without taking from any place.
    pub fn rules_out_gain(net: &'a Net, sum: &[(PlaceId, i32)], meter: &Meter) -> Step<bool> {
        let mut equation = Self::new(net, Marking(vec![0; net.places.len()]));
        let (gain, _) = equation.sum(sum);
        let _ = equation.simplex.limit(gain, Side::Lower, 1, 0);
        Ok(matches!(equation.simplex.solve(meter)?, Solved::Infeasible(_)))
    }

    pub fn refutes(&mut self, predicate: &Predicate, meter: &Meter) -> Step<bool> {
        // A long search leaves rows so dense that they slow the next one down.
        if self.simplex.has_overflowed() || self.was_cut_short {
            *self = Self::new(self.net, self.start.clone());
        }
        let condition = self.translate(predicate, true);
        let is_refuted = self.refutes_by_probing(&condition, meter);
        self.simplex.undo(0);
        self.made.clear();
        self.was_cut_short = is_refuted.is_err();
        is_refuted
    }

    /// First finds the alternatives that must hold whatever else is chosen. A plain search would
    /// find each of them out again in every branch.
    fn refutes_by_probing(&mut self, condition: &Condition, meter: &Meter) -> Step<bool> {
        let mut choices = Vec::new();
        if self.assume(condition, &mut choices, 1).is_err() {
            return Ok(true);
        }
        // With one choice there are no other branches.
        let limits =
            choices.iter().filter(|_| choices.len() > 1).flat_map(|(parts, _)| *parts).filter_map(|part| {
                match *part {
                    Condition::Limit(variable, side, value) => Some((variable, side, value)),
                    _ => None,
                }
            });
        self.is_probing = true;
        for (variable, side, value) in limits.collect::<BTreeSet<_>>() {
            let beyond = if side == Side::Lower { value - 1 } else { value + 1 };
            let opposite = Condition::Limit(variable, side.other(), beyond);
            if self.suppose(&opposite, &choices, 2, 0, meter)?.is_some()
                && (self.simplex.limit(variable, side, value, 1).is_err()
                    || matches!(self.simplex.solve(meter)?, Solved::Infeasible(_)))
            {
                return Ok(true);
            }
        }
        self.is_probing = false;
        Ok(self.examine(&choices, 1, 0, meter)?.is_some())
    }

    fn change_of(&self, place: PlaceId) -> Variable {
        self.net.transitions.len() + place.index()
    }

    /// The variable for the change in a sum, and the sum at the start.
    fn sum(&mut self, terms: &[(PlaceId, i32)]) -> (Variable, i128) {
        let (mut factors, mut start) = (BTreeMap::new(), 0);
        for &(place, factor) in terms {
            *factors.entry(self.change_of(place)).or_insert(0) += i128::from(factor);
            start += i128::from(factor) * i128::from(self.start.tokens(place));
        }
        let entry = self.sums.entry(factors.into_iter().collect());
        (*entry.or_insert_with_key(|terms| self.simplex.add_sum(terms.clone())), start)
    }

    fn translate(&mut self, predicate: &Predicate, wanted: bool) -> Condition {
        let ((variable, start), least) = match predicate {
            Predicate::AtLeast(place, least) => {
                ((self.change_of(*place), self.start.tokens(*place).into()), i128::from(*least))
            }
            Predicate::SumAtLeast(terms, least) => (self.sum(terms), i128::from(*least)),
            Predicate::Not(inner) => return self.translate(inner, !wanted),
            Predicate::All(parts) | Predicate::Any(parts) => {
                let mut parts: Vec<_> = parts.iter().map(|part| self.translate(part, wanted)).collect();
                return match matches!(predicate, Predicate::All(_)) == wanted {
                    _ if parts.len() == 1 => parts.swap_remove(0),
                    true => Condition::All(parts),
                    false => Condition::Any(parts),
                };
            }
        };
        match wanted {
            true => Condition::Limit(variable, Side::Lower, least - start),
            false => Condition::Limit(variable, Side::Upper, least - start - 1),
        }
    }

    fn assume<'c>(
        &mut self,
        condition: &'c Condition,
        choices: &mut Vec<Choice<'c>>,
        depth: usize,
    ) -> Result<(), Blame> {
        match condition {
            Condition::Limit(variable, side, value) => self.simplex.limit(*variable, *side, *value, depth),
            Condition::All(parts) => parts.iter().try_for_each(|part| self.assume(part, choices, depth)),
            Condition::Any(parts) => {
                choices.push((parts, depth));
                Ok(())
            }
        }
    }

    fn is_met(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Limit(variable, side, value) => self.simplex.meets(*variable, *side, *value),
            Condition::All(parts) => parts.iter().all(|part| self.is_met(part)),
            Condition::Any(parts) => parts.iter().any(|part| self.is_met(part)),
        }
    }

    /// Gives the assumptions to blame if the condition and the choices have no solution.
    fn suppose(
        &mut self,
        condition: &Condition,
        choices: &[Choice],
        depth: usize,
        splits: usize,
        meter: &Meter,
    ) -> Step<Option<Blame>> {
        let (mark, mut choices) = (self.simplex.mark(), std::borrow::Cow::from(choices));
        let mut more = Vec::new();
        meter.spend(100)?;
        let blame = match self.assume(condition, &mut more, depth) {
            Err(blame) => Some(blame),
            Ok(()) => {
                if !more.is_empty() {
                    choices.to_mut().append(&mut more);
                }
                self.examine(&choices, depth, splits, meter)?
            }
        };
        self.simplex.undo(mark);
        Ok(blame)
    }

    fn examine(
        &mut self,
        choices: &[Choice],
        depth: usize,
        splits: usize,
        meter: &Meter,
    ) -> Step<Option<Blame>> {
        loop {
            match self.simplex.solve(meter)? {
                Solved::Infeasible(blame) => return Ok(Some(blame)),
                Solved::Feasible if depth < MOST_DEPTH => {}
                _ => return Ok(None),
            }
            meter.spend(40 * choices.len())?;
            let is_possible = |it: &&Condition| !matches!(**it, Condition::Limit(variable, side, value) if self.simplex.clash(variable, side, value).is_some());
            let unmet = choices.iter().enumerate().filter(|(at, (parts, _))| {
                !parts.iter().any(|part| self.is_met(part)) && !self.made.contains(at)
            });
            let narrowest =
                unmet.map(|(at, (parts, _))| (parts.iter().filter(is_possible).count(), at)).min();
            if self.is_probing && narrowest.is_none_or(|(alternatives, _)| alternatives > 1) {
                return Ok(None);
            }
            if let Some((_, at)) = narrowest {
                self.made.insert(at);
                let blame = self.branch(choices[at], choices, depth, splits, meter);
                self.made.remove(&at);
                return blame;
            }
            if self.add_trap(meter)? {
                continue;
            }
            let values = (0..self.change_of(self.net.places.len().into()))
                .rev()
                .map(|it| (it, self.simplex.value(it)));
            let fraction = values.into_iter().find(|(_, (sum, divisor))| sum % divisor != 0);
            let Some((variable, (sum, divisor))) = fraction.filter(|_| splits < MOST_SPLITS) else {
                return Ok(None);
            };
            let below = sum.div_euclid(divisor);
            let sides = [
                Condition::Limit(variable, Side::Upper, below),
                Condition::Limit(variable, Side::Lower, below + 1),
            ];
            return self.branch((&sides, 0), choices, depth, splits + 1, meter);
        }
    }

    fn branch(
        &mut self,
        (parts, given_at): Choice,
        choices: &[Choice],
        depth: usize,
        splits: usize,
        meter: &Meter,
    ) -> Step<Option<Blame>> {
        let mut all = Blame::from([given_at]);
        for part in parts {
            let Some(mut blame) = self.suppose(part, choices, depth + 1, splits, meter)? else {
                return Ok(None);
            };
            // A contradiction that owes nothing to this alternative is there in the others too.
            if !blame.remove(&(depth + 1)) {
                return Ok(Some(blame));
            }
            all.append(&mut blame);
        }
        Ok(Some(all))
    }

    /// A trap is a set of places that, once marked, stays marked. Rules out the present solution if
    /// it empties one that starts marked.
    fn add_trap(&mut self, meter: &Meter) -> Step<bool> {
        let places = || (0..self.net.places.len()).map(PlaceId::from);
        let is_empty =
            |it| self.simplex.meets(self.change_of(it), Side::Upper, -i128::from(self.start.tokens(it)));
        let mut inside: Vec<bool> = places().map(is_empty).collect();
        let mut shrinks = true;
        while std::mem::take(&mut shrinks) {
            meter.spend(15 * self.net.transitions.len())?;
            for transition in &self.net.transitions {
                if !transition.outputs.iter().any(|arc| inside[arc.place.index()]) {
                    transition
                        .inputs
                        .iter()
                        .for_each(|arc| shrinks |= std::mem::take(&mut inside[arc.place.index()]));
                }
            }
        }
        let trap: Vec<_> = places().filter(|place| inside[place.index()]).map(|place| (place, 1)).collect();
        if !trap.iter().any(|&(place, _)| self.start.is_marked(place)) {
            return Ok(false);
        }
        // A variable of its own, so that undoing an assumption cannot lift this limit.
        let tokens: i128 = trap.iter().map(|&(place, _)| i128::from(self.start.tokens(place))).sum();
        let change =
            self.simplex.add_sum(trap.iter().map(|&(place, _)| (self.change_of(place), 1)).collect());
        Ok(self.simplex.limit(change, Side::Lower, 1 - tokens, 0).is_ok())
    }
}
