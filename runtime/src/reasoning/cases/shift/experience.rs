//! Shifts that are remembered: retrieving those like today's, and what they say of its tasks.

use std::collections::BTreeMap;

use netwright_model::design::CaseMemory;
use serde::{Deserialize, Serialize};

use crate::reasoning::cases::book::Book;
use crate::reasoning::cases::rows::Seconds;

/// Stands for a task from day to day, or for a resource with its units.
pub type Token = u32;

const SKETCH_WORDS: usize = 8;

/// What a shift is asked to do, and with what.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "(Vec<Token>, Seconds)", into = "(Vec<Token>, Seconds)")]
pub struct Description {
    /// Sorted.
    tokens: Vec<Token>,
    length: Seconds,
    /// A bit for each token, which tells most unlike shifts apart at a glance.
    sketch: [u64; SKETCH_WORDS],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub problem: Description,
    /// The tasks that were done, each with its start, and how long it took if that is known.
    pub done: Vec<(Token, Seconds, Option<Seconds>)>,
    /// Pairs of tasks that a person wanted in this order.
    pub wishes: Vec<(Token, Token)>,
    /// The share of its plan that was carried out.
    pub efficiency: f64,
}

/// The retrieved cases' word on one task: means, weighted by similarity and efficiency.
#[derive(Clone, Copy, Default)]
pub struct Advice {
    pub start: Mean,
    pub takes: Mean,
}

#[derive(Clone, Copy, Default)]
pub struct Mean(f64, f64);

impl Mean {
    fn add(&mut self, value: Seconds, weight: f64) {
        *self = Self(self.0 + value as f64 * weight, self.1 + weight);
    }

    pub fn get(self) -> Option<Seconds> {
        (self.1 > 0.0).then(|| (self.0 / self.1).round() as Seconds)
    }
}

impl From<(Vec<Token>, Seconds)> for Description {
    fn from((mut tokens, length): (Vec<Token>, Seconds)) -> Self {
        tokens.sort_unstable();
        tokens.dedup();
        let mut sketch = [0; SKETCH_WORDS];
        tokens.iter().for_each(|&token| sketch[token as usize / 64 % SKETCH_WORDS] |= 1 << (token % 64));
        Self { tokens, length, sketch }
    }
}

impl From<Description> for (Vec<Token>, Seconds) {
    fn from(Description { tokens, length, .. }: Description) -> Self {
        (tokens, length)
    }
}

impl Description {
    /// The cosine of the two sets of tokens, times the ratio of the lengths. `None` if it is below `floor`.
    fn similarity(&self, other: &Self, floor: f64) -> Option<f64> {
        let lengths =
            self.length.min(other.length).max(1) as f64 / self.length.max(other.length).max(1) as f64;
        let unit = lengths / ((self.tokens.len() * other.tokens.len()).max(1) as f64).sqrt();
        let at_most = |one: &Self, other: &Self| {
            let lacking =
                one.sketch.iter().zip(&other.sketch).map(|(one, other)| (one & !other).count_ones());
            one.tokens.len() - lacking.sum::<u32>() as usize
        };
        if (at_most(self, other).min(at_most(other, self)) as f64) * unit < floor {
            return None;
        }
        Some(
            self.tokens.iter().filter(|token| other.tokens.binary_search(token).is_ok()).count() as f64
                * unit,
        )
    }

    pub fn retrieve<'a>(&self, book: &'a Book<Case>, memory: &CaseMemory) -> Vec<(f64, &'a Case)> {
        book.retrieve(memory, |case, floor| self.similarity(&case.problem, floor))
    }
}

pub fn advice(cases: &[(f64, &Case)]) -> BTreeMap<Token, Advice> {
    let mut all = BTreeMap::<Token, Advice>::new();
    for (similarity, case) in cases {
        for &(token, start, took) in &case.done {
            let (advice, weight) = (all.entry(token).or_default(), similarity * case.efficiency);
            advice.start.add(start, weight);
            took.into_iter().for_each(|took| advice.takes.add(took, weight));
        }
    }
    all
}
