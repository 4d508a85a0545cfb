//! Place invariants (y with yW = 0: a weighted sum of tokens that no firing changes) and transition
//! invariants (x with Wx = 0: firings that together change nothing), in exact arithmetic.

mod basis;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Net, Tokens};
pub use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use self::basis::Basis;
use crate::matrix::{effect, merge};
use crate::race::{MILLISECOND, Meter, Race, Step};
use crate::{Engine, Limits, Undecided};

/// The minimal invariants can be exponentially many. Past this much work a basis is given instead.
const WORK_FOR_MINIMAL: u64 = 500 * MILLISECOND;

/// The weights that are not zero, in order.
pub type Vector<Id = usize> = Vec<(Id, BigInt)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Invariants<Id> {
    pub kind: Kind,
    pub vectors: Vec<Vector<Id>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// All those without negative weights that contain no smaller one.
    Minimal,
    /// Every invariant is a combination of these, whose weights may be negative.
    Basis,
}

pub fn of_places(net: &Net, limits: &Limits) -> Result<Invariants<PlaceId>, Undecided> {
    solve(&place_rows(net), net.transitions.len(), limits)
}

pub fn of_transitions(net: &Net, limits: &Limits) -> Result<Invariants<TransitionId>, Undecided> {
    let row = |it| effect(it).into_iter().map(|(place, change)| (place.index(), change.into())).collect();
    solve(&net.transitions.iter().map(row).collect::<Vec<_>>(), net.places.len(), limits)
}

/// The weighted sum of tokens that a place invariant keeps.
pub fn total(net: &Net, invariant: &Vector<PlaceId>) -> BigInt {
    invariant.iter().map(|(place, weight)| weight * net.place(*place).initial).sum()
}

/// The minimal place invariants, or as many as turn up within the budget. If they are many, those
/// that hold one token come first, since they say most.
pub(crate) fn some_of_places(net: &Net, budget: u64, meter: &Meter) -> Step<Vec<Vector<PlaceId>>> {
    let mut table = Table::new(&place_rows(net), net.transitions.len());
    let is_complete = meter.within(budget / 4, || table.eliminate(meter))?.is_some();
    let mut found = table.solutions();
    if !is_complete {
        let mut table = Table::new(&place_rows(net), net.transitions.len());
        table.tokens = net.initial_marking().0;
        meter.within(budget, || table.eliminate(meter))?;
        found.extend(table.solutions());
        found.sort();
        found.dedup();
    }
    Ok(found)
}

/// Place invariants whose weights may be negative, or as many as turn up within the budget.
pub(crate) fn basis_of_places(net: &Net, budget: u64, meter: &Meter) -> Step<Vec<Vector<PlaceId>>> {
    let mut basis = Basis::new(&place_rows(net), net.transitions.len());
    meter.within(budget, || basis.eliminate(meter))?;
    Ok(in_order(basis.solutions()))
}

fn place_rows(net: &Net) -> Vec<Vector> {
    let mut rows = vec![Vec::new(); net.places.len()];
    for (at, transition) in net.transitions.iter().enumerate() {
        effect(transition)
            .into_iter()
            .for_each(|(place, change)| rows[place.index()].push((at, change.into())));
    }
    rows
}

fn solve<Id: From<usize>>(
    rows: &[Vector],
    columns: usize,
    limits: &Limits,
) -> Result<Invariants<Id>, Undecided> {
    let race = Race::new(&[], limits, &drop);
    let minimal = || {
        let mut table = Table::new(rows, columns);
        race.alone(Engine::Structural, |meter| meter.within(WORK_FOR_MINIMAL, || table.eliminate(meter)))??;
        Some(Invariants { kind: Kind::Minimal, vectors: table.solutions() })
    };
    let basis = || {
        let mut basis = Basis::new(rows, columns);
        race.alone(Engine::Structural, |meter| basis.eliminate(meter))?;
        Some(Invariants { kind: Kind::Basis, vectors: in_order(basis.solutions()) })
    };
    minimal().or_else(basis).ok_or_else(|| race.results().reason)
}

fn in_order<Id: From<usize>>(mut vectors: Vec<Vector>) -> Vec<Vector<Id>> {
    vectors.sort();
    vectors.into_iter().map(|it| it.into_iter().map(|(at, weight)| (at.into(), weight)).collect()).collect()
}

/// A combination of the matrix's rows, and what is left of their sum.
#[derive(Default)]
struct Row {
    weights: Vector,
    rest: Vector,
}

/// Finds the minimal invariants. Rows are combined until nothing is left, one column at a time.
struct Table {
    /// A row that has been used up is empty.
    rows: Vec<Row>,
    by_column: Vec<Vec<usize>>,
    /// Rows by the first position that they weigh.
    by_first: Vec<Vec<usize>>,
    /// How many rows are negative, and how many positive, in each column.
    signs: Vec<[i64; 2]>,
    changed: Vec<usize>,
    in_union: Vec<bool>,
    /// If not empty, only rows that weigh at most one of these tokens are kept.
    tokens: Vec<Tokens>,
    bytes: usize,
}

impl Row {
    fn entry(&self, column: usize) -> Option<&BigInt> {
        self.rest.binary_search_by_key(&column, |entry| entry.0).ok().map(|at| &self.rest[at].1)
    }

    fn entries(&self) -> impl Iterator<Item = &BigInt> {
        self.weights.iter().chain(&self.rest).map(|(_, entry)| entry)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.entries().map(|entry| 80 + entry.bits() as usize / 8).sum::<usize>()
    }

    fn cancel(&self, other: &Self, column: usize) -> Option<Self> {
        let (mine, theirs) = (self.entry(column)?, other.entry(column)?);
        let (own_factor, other_factor) = (theirs.abs(), -mine * theirs.signum());
        let add = |one: &Vector, other: &Vector| {
            let scaled = |entry: Option<&BigInt>, factor| entry.map_or(BigInt::ZERO, |entry| entry * factor);
            let sums = merge(one, other)
                .map(|(at, one, other)| (at, scaled(one, &own_factor) + scaled(other, &other_factor)));
            sums.filter(|(_, sum)| !sum.is_zero()).collect()
        };
        let mut row =
            Self { weights: add(&self.weights, &other.weights), rest: add(&self.rest, &other.rest) };
        let divisor =
            row.entries().fold(BigInt::ZERO, |all, it| if all.is_one() { all } else { all.gcd(it) });
        if !divisor.is_one() {
            row.weights.iter_mut().chain(&mut row.rest).for_each(|(_, entry)| *entry /= &divisor);
        }
        Some(row)
    }
}

impl Table {
    fn new(rows: &[Vector], columns: usize) -> Self {
        let mut table = Self {
            rows: Vec::new(),
            by_column: vec![Vec::new(); columns],
            by_first: vec![Vec::new(); rows.len()],
            signs: vec![[0; 2]; columns],
            changed: Vec::new(),
            in_union: vec![false; rows.len()],
            tokens: Vec::new(),
            bytes: 0,
        };
        for (at, rest) in rows.iter().enumerate() {
            table.add(Row { weights: vec![(at, BigInt::one())], rest: rest.clone() });
        }
        table
    }

    fn tally(&mut self, row: &Row, change: i64) {
        for (column, entry) in &row.rest {
            self.signs[*column][usize::from(entry.is_positive())] += change;
            self.changed.push(*column);
        }
    }

    fn add(&mut self, row: Row) {
        self.tally(&row, 1);
        row.rest.iter().for_each(|(column, _)| self.by_column[*column].push(self.rows.len()));
        self.by_first[row.weights[0].0].push(self.rows.len());
        self.bytes += row.bytes();
        self.rows.push(row);
    }

    fn remove(&mut self, at: usize) {
        let row = std::mem::take(&mut self.rows[at]);
        self.tally(&row, -1);
        self.by_first[row.weights[0].0].retain(|&other| other != at);
        self.bytes -= row.bytes() - size_of::<Row>() - size_of::<usize>() * row.rest.len();
    }

    /// How many more rows there may be after a column has been cleared.
    fn growth(&self, column: usize) -> i64 {
        let [negative, positive] = self.signs[column];
        negative * positive - negative - positive
    }

    fn eliminate(&mut self, meter: &Meter) -> Step {
        let mut queue = BinaryHeap::new();
        let size = |table: &Self, column: usize| (table.growth(column), table.by_column[column].len());
        loop {
            let mut changed = std::mem::take(&mut self.changed);
            changed.sort_unstable();
            changed.dedup();
            queue.extend(changed.into_iter().map(|column| Reverse((size(self, column), column))));
            let Some(Reverse((queued, column))) = queue.pop() else { return Ok(()) };
            meter.spend(100)?;
            if queued == size(self, column) {
                self.clear(column, meter)?;
            }
        }
    }

    fn clear(&mut self, column: usize, meter: &Meter) -> Step {
        let mut used = std::mem::take(&mut self.by_column[column]);
        used.retain(|&at| !self.rows[at].weights.is_empty());
        let (firsts, seconds): (Vec<usize>, Vec<usize>) =
            used.iter().partition(|&&at| self.rows[at].entry(column).is_some_and(Signed::is_positive));
        let (mut fresh, mut bytes) = (Vec::new(), self.bytes);
        for &first in &firsts {
            for &second in &seconds {
                if self.is_minimal([first, second], meter)? {
                    fresh.extend(self.rows[first].cancel(&self.rows[second], column));
                    let size = fresh.last().map_or(0, Row::bytes);
                    bytes += size;
                    meter.spend(size)?;
                    meter.hold(bytes)?;
                }
            }
        }
        used.into_iter().for_each(|at| self.remove(at));
        fresh.into_iter().for_each(|row| self.add(row));
        Ok(())
    }

    /// The sum of two rows is minimal unless a third weighs only positions that they weigh.
    fn is_minimal(&mut self, pair: [usize; 2], meter: &Meter) -> Step<bool> {
        let union = || merge(&self.rows[pair[0]].weights, &self.rows[pair[1]].weights).map(|(at, ..)| at);
        union().for_each(|at| self.in_union[at] = true);
        let mut work = 0;
        let is_wanted =
            union().filter_map(|at| self.tokens.get(at)).fold(0, |sum: Tokens, it| sum.saturating_add(*it))
                <= 1;
        let is_minimal = is_wanted
            && union().flat_map(|at| &self.by_first[at]).all(|other| {
                work += 15;
                pair.contains(other) || !self.rows[*other].weights.iter().all(|(at, _)| self.in_union[*at])
            });
        union().for_each(|at| self.in_union[at] = false);
        meter.spend(work + 10 * union().count()).map(|()| is_minimal)
    }

    fn solutions<Id: From<usize>>(self) -> Vec<Vector<Id>> {
        let solved = self.rows.into_iter().filter(|row| row.rest.is_empty() && !row.weights.is_empty());
        in_order(solved.map(|row| row.weights).collect())
    }
}
