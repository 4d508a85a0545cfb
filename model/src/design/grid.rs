//! The shape of a variable's table of chances, and carrying its numbers over to another shape.

use std::collections::HashMap;

use super::{Agent, Belief, Design, Network, RandomVariable, Row};
use crate::program::reasoner;
use crate::resolve::{self, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// One for each column.
    pub values: Vec<String>,
    /// Each entry of `given`, with its values.
    parents: Vec<(String, Vec<String>)>,
}

impl Design {
    /// A design of one agent with these beliefs, which no mistake in this one's agents can spoil.
    pub fn with_only(&self, beliefs: Vec<Belief>) -> Self {
        let states = vec![super::State { name: "_state".to_owned(), ..Default::default() }];
        let agent = Agent {
            name: "_agent".to_owned(),
            initial: "_state".to_owned(),
            beliefs,
            states,
            ..Agent::default()
        };
        let (constants, policies) = (self.constants.clone(), self.policies.clone());
        Self { agents: vec![agent], constants, policies, ..Self::default() }
    }

    /// One for each variable, unless its values or its parents are mistaken, or too many.
    pub fn grids(&self, network: &Network) -> Vec<Option<Grid>> {
        let typed = |(at, it): (usize, &RandomVariable)| Belief {
            name: format!("_{at}"),
            ty: it.values.clone(),
            ..Belief::default()
        };
        let design = self.with_only(network.variables.iter().enumerate().map(typed).collect());
        let (resolved, _) = resolve::conditions(&design, &[]);
        let values = |at: usize| {
            let ty = resolved.agents.first()?.beliefs.get(at)?;
            let is_finite = matches!(ty, Type::Bool | Type::Int(..) | Type::Symbols(_));
            is_finite.then(|| ty.values(&resolved).iter().map(ToString::to_string).collect::<Vec<_>>())
        };
        let parent = |given: &String| {
            let at = network.variables.iter().position(|it| it.name == RandomVariable::parent(given).0)?;
            Some((given.clone(), values(at)?))
        };
        let grid = |(at, variable): (usize, &RandomVariable)| {
            let grid = Grid {
                values: values(at)?,
                parents: variable.given.iter().map(parent).collect::<Option<_>>()?,
            };
            let entries =
                grid.parents.iter().try_fold(grid.values.len(), |all, it| all.checked_mul(it.1.len()))?;
            (entries <= reasoner::Network::MOST_ENTRIES).then_some(grid)
        };
        network.variables.iter().enumerate().map(grid).collect()
    }
}

/// For each of `new`, its position in `old`; or else that of the next one that is gone and `is_like` it.
fn origins<T: PartialEq>(old: &[T], new: &[T], is_like: impl Fn(&T, &T) -> bool) -> Vec<Option<usize>> {
    let mut gone: Vec<_> = (0..old.len()).filter(|&at| !new.contains(&old[at])).collect();
    let origin = |it: &T| {
        old.iter().position(|other| other == it).or_else(|| {
            let next = gone.iter().position(|&at| is_like(&old[at], it))?;
            Some(gone.remove(next))
        })
    };
    new.iter().map(origin).collect()
}

impl Grid {
    fn keys(&self) -> Vec<String> {
        Row::keys(&self.parents.iter().map(|(_, values)| values.clone()).collect::<Vec<_>>())
    }

    /// Whether these are its rows, in any order.
    pub fn holds(&self, rows: &[Row]) -> bool {
        let (mut wanted, mut found) = (self.keys(), rows.iter().map(Row::key).collect::<Vec<_>>());
        wanted.sort_unstable();
        found.sort_unstable();
        wanted == found && rows.iter().all(|row| row.chances.len() == self.values.len())
    }

    /// Its rows, with the numbers of a table of the shape `old`. A new value has no chance, a new
    /// parent makes no difference, and of a parent that is gone the rows for its first value are kept.
    pub fn filled_from(&self, old: &Self, rows: &[Row]) -> Vec<Row> {
        let rows: HashMap<_, _> = rows.iter().map(|row| (row.key(), &row.chances)).collect();
        let columns = origins(&old.values, &self.values, |_, _| true);
        let sources = origins(&self.parents, &old.parents, |one, other| {
            RandomVariable::parent(&one.0).0 == RandomVariable::parent(&other.0).0
        });
        let meanings: Vec<_> = (old.parents.iter().zip(sources))
            .map(|((_, values), now)| {
                (values, now.map(|at| (at, origins(values, &self.parents[at].1, |_, _| true))))
            })
            .collect();
        let chances = |key: &str| {
            let words: Vec<_> = key.split(", ").collect();
            let former = meanings.iter().map(|(values, now)| match now {
                Some((at, origins)) => {
                    let position = self.parents[*at].1.iter().position(|value| value == words[*at])?;
                    Some(values[origins[position]?].as_str())
                }
                None => values.first().map(String::as_str),
            });
            let typed = rows.get(&former.collect::<Option<Vec<_>>>()?.join(", "))?;
            Some(columns.iter().map(|at| at.and_then(|at| typed.get(at).copied()).unwrap_or(0.0)).collect())
        };
        let row = |given: String| match chances(&given) {
            Some(chances) => Row { given, chances },
            None => {
                let mut row = Row { given, chances: vec![0.0; self.values.len()] };
                row.normalise();
                row
            }
        };
        self.keys().into_iter().map(row).collect()
    }
}

impl Row {
    /// Scales its chances to add up to 1, with four digits in an even share. If there are none, they become even.
    pub fn normalise(&mut self) {
        let count = self.chances.len() as f64;
        let usable = |chance: f64| if chance.is_finite() { chance.max(0.0) } else { 0.0 };
        let (sum, steps) =
            (self.chances.iter().map(|&it| usable(it)).sum::<f64>(), 10f64.powf(3.0 + count.log10().ceil()));
        for chance in &mut self.chances {
            let share = if sum > 0.0 { usable(*chance) / sum } else { 1.0 / count };
            *chance = (share * steps).round() / steps;
        }
    }
}
