//! A Bayesian network as a belief. It remembers the joint distribution of the variables whose last
//! value matters, how often it has met each entry of its tables, and the conclusions that it last told.

use std::borrow::Cow;

use netwright_model::program::reasoner::{Network, RandomVariable, field};
use netwright_model::value::Value;

use super::inference::{Posterior, Tree};
use super::{Record, listed};

pub struct Filter {
    network: Network,
    tree: Tree,
    /// The combinations of the remembered variables' values.
    pasts: usize,
    /// The entries of all the tables.
    entries: usize,
    /// Each variable's values as a table has them, with their positions.
    sorted: Vec<Vec<(Value, usize)>>,
}

fn numbers(list: &Value, count: usize) -> Option<Vec<f64>> {
    Some(list.items()).filter(|items| items.len() == count)?.iter().map(Value::as_number).collect()
}

fn list(numbers: Vec<f64>) -> Value {
    Value::List(numbers.into_iter().map(Value::number).collect())
}

impl Filter {
    pub fn new(network: &Network) -> Option<Self> {
        let count = network.variables.len();
        let is_sound = |it: &RandomVariable| {
            let size = |size: usize, &node: &usize| {
                size.checked_mul(network.size(node)).filter(|_| node < 2 * count)
            };
            !it.values.is_empty()
                && it.parents.iter().try_fold(it.values.len(), size) == Some(it.chances.len())
        };
        ((1..=Network::MOST_VARIABLES).contains(&count) && network.variables.iter().all(is_sound))
            .then_some(())?;
        let sorted = |variable: &RandomVariable| {
            let mut values: Vec<_> = variable.values.iter().cloned().zip(0..).collect();
            values.sort_by(|one, other| one.0.key_order(&other.0));
            values
        };
        Some(Self {
            tree: Tree::new(network)?,
            pasts: network.remembered().iter().map(|&node| network.size(node)).product(),
            entries: network.variables.iter().map(|it| it.chances.len()).sum(),
            sorted: network.variables.iter().map(sorted).collect(),
            network: network.clone(),
        })
    }

    /// Each table, with what has been learned mixed in.
    fn tables(&self, counts: Option<&[f64]>) -> Vec<Cow<'_, [f64]>> {
        let (weight, mut counts) = (self.network.experience, counts.unwrap_or_default());
        let tables = self.network.variables.iter().map(|it| {
            let Some(own) = counts.split_off(..it.chances.len()) else { return Cow::from(&it.chances) };
            let rows = it.chances.chunks(it.values.len()).zip(own.chunks(it.values.len()));
            let mixed = rows.flat_map(|(chances, counts)| {
                let total = weight + counts.iter().sum::<f64>();
                chances.iter().zip(counts).map(move |(chance, count)| (weight * chance + count) / total)
            });
            mixed.collect()
        });
        tables.collect()
    }

    /// A value that a variable cannot have counts as not seen.
    pub fn observe(&self, record: &mut Record, evidence: &[Value], learns: bool) -> Option<String> {
        let variables = &self.network.variables;
        let position =
            |(it, seen): (&RandomVariable, &Value)| it.values.iter().position(|it| *it == seen.rounded());
        let mut seen: Vec<_> = variables.iter().zip(evidence).map(position).collect();
        seen.resize(variables.len(), None);
        let given = || {
            let pairs =
                variables.iter().zip(&seen).filter_map(|(it, at)| Some((&it.name, &it.values[(*at)?])));
            listed(pairs.map(|(name, value)| format!("{name} {value}")), "nothing")
        };
        let [past, mut met, told] = record.memory();
        let (past, counts) = (numbers(&past, self.pasts), numbers(&met, self.entries));
        let tables = self.tables(counts.as_deref());
        let infer = |past: Option<&[f64]>| self.tree.infer(tables.iter().map(|it| &**it).chain(past), &seen);
        // The past may be what is wrong, and must not shut out all later evidence.
        let Some(posterior) = infer(past.as_deref()).or_else(|| infer(None)) else {
            return Some(format!("stays as it was, since its tables give no chance to {}", given()));
        };
        if learns {
            met = list(self.counted(counts.unwrap_or_else(|| vec![0.0; self.entries]), &posterior));
        }
        let (mut chances, mut is_news) = (Record::of(record.get(field::CHANCE)), false);
        let (mut likeliest, mut told) = (Vec::new(), told.items().to_vec());
        told.resize(variables.len(), Value::Missing);
        for (at, variable) in variables.iter().enumerate() {
            let own: Vec<f64> = posterior.of_node(at).collect();
            let best = (0..own.len()).fold(0, |best, at| if own[at] > own[best] { at } else { best });
            let rows = self.sorted[at].iter().map(|(value, at)| (value.clone(), Value::number(own[*at])));
            chances.set(&variable.name, Value::Table(rows.collect()));
            record.set(&variable.name, variable.values[best].clone());
            // Evidence is news only where it overturns a conclusion that was told.
            is_news |=
                told[at] != variable.values[best] && (seen[at].is_none() || told[at] != Value::Missing);
            likeliest.extend(seen[at].is_none().then_some((at, best, own[best])));
        }
        record.set(field::CHANCE, chances.into());
        if is_news {
            told.fill(Value::Missing);
            likeliest.iter().for_each(|&(at, best, _)| told[at] = variables[at].values[best].clone());
        }
        record.remember([list(posterior.of_last_factor(self.pasts)), met, Value::List(told.into())]);
        let concluded = likeliest.into_iter().map(|(at, best, chance)| {
            format!("{} is {} ({:.0}%)", variables[at].name, variables[at].values[best], 100.0 * chance)
        });
        is_news.then(|| format!("{}, having seen {}", listed(concluded, "nothing is left open"), given()))
    }

    /// Counts the entry of each variable that is certain, and whose parents are.
    fn counted(&self, mut counts: Vec<f64>, posterior: &Posterior) -> Vec<f64> {
        let certain = |node| {
            let mut possible = posterior.of_node(node).enumerate().filter(|(_, chance)| *chance > 0.0);
            possible.next().filter(|_| possible.next().is_none()).map(|(value, _)| value)
        };
        let mut start = 0;
        for (own, variable) in self.network.variables.iter().enumerate() {
            let mut family = variable.parents.iter().copied().chain([own]);
            let entry =
                family.try_fold(0, |entry, node| Some(entry * self.network.size(node) + certain(node)?));
            entry.into_iter().for_each(|entry| counts[start + entry] += 1.0);
            start += variable.chances.len();
        }
        counts
    }
}
