//! A basis of the invariants, by sparse Gaussian elimination.
//!
//! A place that every step touches has a row as long as the net, so rows change in place.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::Vector;
use crate::race::{Meter, Step};

/// With its share of the trees that it is in.
const BYTES_AN_ENTRY: usize = 128;

/// A combination of the matrix's rows. After the matrix's columns comes one for each row, with its weight.
type Row = BTreeMap<usize, BigInt>;

pub(super) struct Basis {
    /// A row that has served as a pivot is empty.
    rows: Vec<Row>,
    by_column: Vec<BTreeSet<usize>>,
    /// The columns that are not clear yet, after how many rows they are in.
    queue: BTreeSet<(usize, usize)>,
    bytes: usize,
}

impl Basis {
    pub fn new(rows: &[Vector], columns: usize) -> Self {
        let (by_column, queue) = (vec![BTreeSet::new(); columns], BTreeSet::new());
        let mut basis = Self { rows: vec![Row::new(); rows.len()], by_column, queue, bytes: 0 };
        for (at, row) in rows.iter().enumerate() {
            row.iter().for_each(|(column, entry)| basis.set(at, *column, entry.clone()));
            basis.set(at, columns + at, BigInt::one());
        }
        basis
    }

    fn set(&mut self, row: usize, column: usize, entry: BigInt) {
        let bytes = |entry: &BigInt| BYTES_AN_ENTRY + entry.bits() as usize / 8;
        let is_there = !entry.is_zero();
        self.bytes += if is_there { bytes(&entry) } else { 0 };
        let old =
            if is_there { self.rows[row].insert(column, entry) } else { self.rows[row].remove(&column) };
        self.bytes -= old.as_ref().map_or(0, bytes);
        if let Some(rows) = self.by_column.get_mut(column).filter(|_| is_there != old.is_some()) {
            self.queue.remove(&(rows.len(), column));
            let _ = if is_there { rows.insert(row) } else { rows.remove(&row) };
            self.queue.extend((!rows.is_empty()).then_some((rows.len(), column)));
        }
    }

    /// Sparse columns go first, each by its shortest row, which keeps the rows short.
    pub fn eliminate(&mut self, meter: &Meter) -> Step {
        while let Some(&(_, column)) = self.queue.first() {
            let mut used = Vec::from_iter(self.by_column[column].iter().copied());
            used.sort_by_key(|&at| self.rows[at].len());
            let Some((&first, others)) = used.split_first() else { break };
            let pivot = self.rows[first].clone();
            pivot.keys().for_each(|&at| self.set(first, at, BigInt::ZERO));
            for &other in others {
                let work = self.cancel(other, &pivot, column).unwrap_or_default();
                meter.spend(BYTES_AN_ENTRY * work)?;
                meter.hold(self.bytes)?;
            }
            meter.spend(BYTES_AN_ENTRY * pivot.len())?;
        }
        Ok(())
    }

    /// Gives how many entries it has written.
    fn cancel(&mut self, row: usize, pivot: &Row, column: usize) -> Option<usize> {
        let (own, theirs) = (self.rows[row].get(&column)?, pivot.get(&column)?);
        let common = own.gcd(theirs);
        let (scale, factor) = (theirs.abs() / &common, -own * theirs.signum() / &common);
        if !scale.is_one() {
            self.change_all(row, |entry| entry * &scale);
        }
        for (&at, entry) in pivot {
            let sum = entry * &factor + self.rows[row].get(&at).unwrap_or(&BigInt::ZERO);
            self.set(row, at, sum);
        }
        let divisor = common_divisor(&self.rows[row]);
        if !divisor.is_one() {
            self.change_all(row, |entry| entry / &divisor);
        }
        Some(pivot.len() + if scale.is_one() && divisor.is_one() { 0 } else { self.rows[row].len() })
    }

    fn change_all(&mut self, row: usize, change: impl Fn(BigInt) -> BigInt) {
        self.rows[row].clone().into_iter().for_each(|(at, entry)| self.set(row, at, change(entry)));
    }

    /// Those found so far.
    pub fn solutions(self) -> Vec<Vector> {
        let columns = self.by_column.len();
        let solved = self.rows.into_iter().filter(|row| row.keys().next().is_some_and(|&at| at >= columns));
        solved.map(|row| row.into_iter().map(|(at, weight)| (at - columns, weight)).collect()).collect()
    }
}

fn common_divisor(row: &Row) -> BigInt {
    let mut divisor = BigInt::ZERO;
    for entry in row.values() {
        divisor = divisor.gcd(entry);
        if divisor.is_one() {
            break;
        }
    }
    divisor
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::race::Race;
    use crate::{Engine, Limits};

    /// By Bareiss's dense elimination.
    fn rank(mut rows: Vec<Vec<BigInt>>) -> usize {
        let (mut found, mut last) = (0, BigInt::one());
        while let Some(pivot) = rows.pop() {
            let Some(at) = pivot.iter().position(|it| !it.is_zero()) else { continue };
            for row in &mut rows {
                *row = row
                    .iter()
                    .zip(&pivot)
                    .map(|(own, its)| (own * &pivot[at] - its * &row[at]) / &last)
                    .collect();
            }
            (found, last) = (found + 1, pivot[at].clone());
        }
        found
    }

    #[test]
    fn a_basis_spans_just_the_combinations_that_cancel() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (count, columns) = (rng.usize(1..12), rng.usize(1..9));
            let mut entry = || BigInt::from(if rng.bool() { 0 } else { rng.i32(-4..5) });
            let matrix: Vec<Vec<_>> = (0..count).map(|_| (0..columns).map(|_| entry()).collect()).collect();
            let sparse =
                |row: &Vec<BigInt>| row.iter().cloned().enumerate().filter(|it| !it.1.is_zero()).collect();
            let mut basis = Basis::new(&matrix.iter().map(sparse).collect::<Vec<_>>(), columns);
            Race::new(&[], &Limits::default(), &drop)
                .alone(Engine::Structural, |it| basis.eliminate(it))
                .unwrap();
            let dense = |vector: Vector| {
                let cancels = |column: usize| {
                    vector.iter().map(|(at, it)| it * &matrix[*at][column]).sum::<BigInt>().is_zero()
                };
                assert!((0..columns).all(cancels), "seed {seed}");
                let mut weights = vec![BigInt::ZERO; count];
                vector.into_iter().for_each(|(at, weight)| weights[at] = weight);
                weights
            };
            let found: Vec<_> = basis.solutions().into_iter().map(dense).collect();
            assert_eq!([found.len(), rank(found)], [count - rank(matrix); 2], "seed {seed}");
        }
    }
}
