//! Whether linear equations and bounds have a rational solution. All arithmetic is on whole numbers,
//! and where one would overflow there is no answer.

use std::collections::BTreeSet;

use num_integer::Integer;

use crate::matrix::merge;
use crate::race::{Meter, Step};

pub type Variable = usize;
/// The depths of the assumptions that together have no solution.
pub type Blame = BTreeSet<usize>;

/// After this many pivots the choice falls to Bland's rule, which is slower but cannot cycle.
const GREEDY_PIVOTS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
struct Limit {
    value: i128,
    depth: usize,
}

/// `divisor · basic = Σ factor · variable`, with a positive divisor.
struct Row {
    basic: Variable,
    divisor: i128,
    terms: Vec<(Variable, i128)>,
    /// The right-hand side's present value.
    sum: i128,
}

pub enum Solved {
    Feasible,
    Infeasible(Blame),
    Overflow,
}

#[derive(Default)]
pub struct Simplex {
    rows: Vec<Row>,
    row_of: Vec<Option<usize>>,
    /// Of the variables that are not basic.
    values: Vec<i128>,
    limits: Vec<[Option<Limit>; 2]>,
    trail: Vec<(Variable, Side, Option<Limit>)>,
    /// Once set, the rows can no longer be trusted.
    overflowed: bool,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    fn forbids<T: Ord>(self, value: T, limit: T) -> bool {
        if self == Self::Lower { value < limit } else { value > limit }
    }
}

/// Keeps every number small enough for the product of two, and the sum of two such, to fit.
fn small(number: i128) -> Option<i128> {
    (number.unsigned_abs() < 1 << 62).then_some(number)
}

impl Row {
    fn factor(&self, variable: Variable) -> Option<i128> {
        self.terms.binary_search_by_key(&variable, |term| term.0).ok().map(|at| self.terms[at].1)
    }

    fn substitute(&mut self, known: &Self, factor: i128) -> Option<()> {
        let terms = merge(&self.terms, &known.terms).filter(|(variable, ..)| *variable != known.basic);
        let terms =
            terms.map(|(at, own, new)| (at, own.unwrap_or(&0) * known.divisor + new.unwrap_or(&0) * factor));
        self.terms = terms.filter(|term| term.1 != 0).collect();
        self.divisor *= known.divisor;
        let common =
            self.terms.iter().fold(self.divisor, |all, term| if all == 1 { 1 } else { all.gcd(&term.1) });
        if common > 1 {
            self.divisor /= common;
            self.terms.iter_mut().for_each(|term| term.1 /= common);
        }
        self.is_small().then_some(())
    }

    fn is_small(&self) -> bool {
        small(self.divisor).is_some() && self.terms.iter().all(|term| small(term.1).is_some())
    }

    fn evaluate(&mut self, values: &[i128]) -> Option<()> {
        self.sum =
            self.terms.iter().try_fold(0_i128, |sum, &(at, factor)| sum.checked_add(factor * values[at]))?;
        Some(())
    }
}

impl Simplex {
    pub fn add_variable(&mut self) -> Variable {
        self.row_of.push(None);
        self.values.push(0);
        self.limits.push([None; 2]);
        self.values.len() - 1
    }

    /// A new variable that equals the sum. Each variable may appear once.
    pub fn add_sum(&mut self, mut terms: Vec<(Variable, i128)>) -> Variable {
        terms.retain(|term| term.1 != 0);
        terms.sort_unstable();
        let basic = self.add_variable();
        let known: Vec<_> = terms.iter().filter_map(|term| self.row_of[term.0]).collect();
        let mut row = Row { basic, divisor: 1, terms, sum: 0 };
        self.overflowed |= !row.is_small();
        let mut rewrite = |at: usize| row.substitute(&self.rows[at], row.factor(self.rows[at].basic)?);
        self.overflowed = self.overflowed || !known.into_iter().all(|at| rewrite(at).is_some());
        self.overflowed = self.overflowed || row.evaluate(&self.values).is_none();
        self.row_of[basic] = Some(self.rows.len());
        self.rows.push(row);
        basic
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// As a numerator and a positive denominator.
    pub fn value(&self, variable: Variable) -> (i128, i128) {
        self.row_of[variable]
            .map_or((self.values[variable], 1), |at| (self.rows[at].sum, self.rows[at].divisor))
    }

    pub fn meets(&self, variable: Variable, side: Side, limit: i128) -> bool {
        let (sum, divisor) = self.value(variable);
        !side.forbids(sum, limit.saturating_mul(divisor))
    }

    /// The depth of a limit that contradicts this one.
    pub fn clash(&self, variable: Variable, side: Side, value: i128) -> Option<usize> {
        self.limits[variable][side.other() as usize]
            .filter(|it| side.forbids(it.value, value))
            .map(|it| it.depth)
    }

    /// Limits of depth 0 stay for good.
    pub fn limit(&mut self, variable: Variable, side: Side, value: i128, depth: usize) -> Result<(), Blame> {
        if let Some(other) = self.clash(variable, side, value) {
            return Err([depth, other].into());
        }
        self.overflowed |= small(value).is_none();
        let old = self.limits[variable][side as usize];
        if !self.overflowed && old.is_none_or(|old| side.forbids(old.value, value)) {
            self.limits[variable][side as usize] = Some(Limit { value, depth });
            self.trail.extend((depth > 0).then_some((variable, side, old)));
            if self.row_of[variable].is_none() && !self.meets(variable, side, value) {
                self.values[variable] = value;
                let mut rows = self.rows.iter_mut().filter(|row| row.factor(variable).is_some());
                self.overflowed = rows.any(|row| row.evaluate(&self.values).is_none());
            }
        }
        Ok(())
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (variable, side, old) in self.trail.drain(mark..).rev() {
            self.limits[variable][side as usize] = old;
        }
    }

    fn broken(&self, row: &Row) -> Option<(Side, Limit)> {
        let limits = [Side::Lower, Side::Upper].into_iter().zip(self.limits[row.basic]);
        limits
            .filter_map(|(side, it)| Some((side, it?)))
            .find(|(side, it)| side.forbids(row.sum, it.value * row.divisor))
    }

    pub fn solve(&mut self, meter: &Meter) -> Step<Solved> {
        for pivots in 0.. {
            if self.overflowed {
                break;
            }
            meter.spend(200 + 25 * self.rows.len())?;
            let is_greedy = pivots < GREEDY_PIVOTS;
            let broken =
                self.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row, self.broken(row)?)));
            let Some((at, row, (side, limit))) =
                broken.min_by_key(|(_, row, _)| (if is_greedy { row.terms.len() } else { 0 }, row.basic))
            else {
                return Ok(Solved::Feasible);
            };
            let blocker = |&(variable, factor): &(Variable, i128)| {
                let toward = if factor > 0 { side.other() } else { side };
                self.limits[variable][toward as usize].filter(|it| it.value == self.values[variable])
            };
            let free = row.terms.iter().filter(|term| blocker(term).is_none());
            let Some(&entering) = free.min_by_key(|term| (if is_greedy { term.1.abs() } else { 0 }, term.0))
            else {
                let blamed = row.terms.iter().filter_map(blocker).chain([limit]);
                return Ok(Solved::Infeasible(blamed.map(|it| it.depth).collect()));
            };
            let work = self.pivot(at, entering, limit.value);
            self.overflowed = work.is_none();
            meter.spend(12 * work.unwrap_or(0))?;
            meter.hold(
                self.rows.iter().map(|row| row.terms.capacity() * size_of::<(Variable, i128)>()).sum(),
            )?;
        }
        Ok(Solved::Overflow)
    }

    /// Gives the number of terms rewritten.
    fn pivot(&mut self, at: usize, (entering, factor): (Variable, i128), value: i128) -> Option<usize> {
        let Row { basic: leaving, divisor, terms, .. } = self.rows.swap_remove(at);
        let others = terms.into_iter().filter(|term| term.0 != entering).chain([(leaving, -divisor)]);
        let mut terms: Vec<_> = others.map(|(variable, it)| (variable, -it * factor.signum())).collect();
        terms.sort_by_key(|term| term.0);
        let mut solved = Row { basic: entering, divisor: factor.abs(), terms, sum: 0 };
        self.values[leaving] = value;
        let mut work = solved.evaluate(&self.values).map(|()| 0);
        for row in &mut self.rows {
            if let (Some(done), Some(factor)) = (work, row.factor(entering)) {
                let rewritten = row.substitute(&solved, factor).and_then(|()| row.evaluate(&self.values));
                work = rewritten.map(|()| done + row.terms.len() + 10);
            }
        }
        self.rows.push(solved);
        let last = self.rows.len() - 1;
        self.rows.swap(at, last);
        (self.row_of[leaving], self.row_of[entering]) = (None, Some(at));
        work
    }
}
