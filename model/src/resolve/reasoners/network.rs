//! Checks a Bayesian network.

use std::collections::HashMap;

use super::{Checking, Reasoning, by_name, takes};
use crate::design;
use crate::expr::Expr;
use crate::label::syntax::{Name, Term};
use crate::problem::Mistake;
use crate::program::reasoner::{Method, Network, RandomVariable, field};
use crate::resolve::lookup::Scope;
use crate::resolve::{Ref, Resolver, Type, find};
use crate::value::Value;

/// So that three times 0.333 is 1.
const ROUNDING: f64 = 0.005;

impl Resolver<'_> {
    fn typed<'n>(&self, network: &'n design::Network) -> Vec<(&'n String, Type)> {
        let typed =
            |it: &'n design::RandomVariable| (&it.name, self.finite_type(&it.values).unwrap_or(Type::Any));
        network.variables.iter().map(typed).collect()
    }

    pub(super) fn network_fields<'n>(&self, network: &'n design::Network) -> Vec<(&'n str, Type)> {
        let typed = self.typed(network);
        let chances = |(name, ty): &(&String, Type)| {
            ((*name).clone(), Type::Table(Box::new(ty.clone()), Box::new(Type::Number)))
        };
        let chances = (field::CHANCE, Type::record(typed.iter().map(chances).collect()));
        typed.into_iter().map(|(name, ty)| (name.as_str(), ty)).chain([chances]).collect()
    }
}

pub fn evidence(
    scope: &Scope,
    network: &design::Network,
    word: &Name,
    arguments: &[Term],
) -> Result<Vec<Expr<Ref>>, Mistake> {
    match arguments {
        [] => Ok(Vec::new()),
        [seen] => by_name(scope, seen, "a variable of this network", &scope.resolver.typed(network)),
        _ => Err(takes(word, "`variable: value` pairs, or one record")),
    }
}

pub fn resolve(check: &mut Checking, resolver: &Resolver, drawn: &design::Network) -> Reasoning {
    let mut network = Network { variables: Vec::new(), experience: drawn.experience };
    if (1..=Network::MOST_VARIABLES).contains(&drawn.variables.len()) {
        fill(check, resolver, drawn, &mut network);
    } else {
        check.refuse(format!("a network has from 1 to {} variables", Network::MOST_VARIABLES));
    }
    Reasoning { method: Method::Network(network), reads: Vec::new() }
}

fn fill(check: &mut Checking, resolver: &Resolver, drawn: &design::Network, network: &mut Network) {
    let before = check.problems.len();
    if !(drawn.experience > 0.0 && drawn.experience.is_finite()) {
        check.refuse("its experience must be a number above 0");
    }
    check.names("variables", drawn.variables.iter().map(|it| &it.name), &[field::CHANCE, field::WHY, "last"]);
    for variable in &drawn.variables {
        let ty = check.keep(&variable.values, resolver.finite_type(&variable.values));
        let values = ty.map(|ty| ty.values(&resolver.resolved)).unwrap_or_default();
        let parents = parents(check, drawn, variable);
        network.variables.push(RandomVariable {
            name: variable.name.clone(),
            values,
            parents,
            chances: vec![],
        });
    }
    if check.problems.len() > before {
        return;
    }
    if let Some(variable) = in_a_circle(network) {
        check.refuse(format!(
            "`{}` depends on itself; write `last` before a parent for its value at the observation before",
            variable.name
        ));
    } else if network.cliques().is_none() {
        check.refuse(format!(
            "exact inference would need tables of more than {} entries; use fewer parents or values",
            Network::MOST_ENTRIES
        ));
    } else {
        for (at, variable) in drawn.variables.iter().enumerate() {
            match chances(network, at, variable) {
                Ok(chances) => network.variables[at].chances = chances,
                Err(message) => check.refuse(format!("`{}` {message}", variable.name)),
            }
        }
    }
}

fn parents(check: &mut Checking, network: &design::Network, variable: &design::RandomVariable) -> Vec<usize> {
    let mut parents = Vec::new();
    for given in &variable.given {
        let (text, is_last) = design::RandomVariable::parent(given);
        let end = given.trim_end().len();
        let name = Name { text: text.to_owned(), span: end - text.len()..end };
        let found = find(&name, "a variable of this network", network.variables.iter().map(|it| &it.name));
        let Some(at): Option<usize> = check.keep(given, found) else { continue };
        let node = if is_last { at + network.variables.len() } else { at };
        if parents.contains(&node) {
            check.refuse(format!("`{}` is given `{given}` twice", variable.name));
        }
        parents.push(node);
    }
    parents
}

fn in_a_circle(network: &Network) -> Option<&RandomVariable> {
    let count = network.variables.len();
    let edges = network.variables.iter().enumerate().flat_map(|(own, it)| {
        it.parents
            .iter()
            .filter(move |&&parent| parent < count)
            .map(move |&parent| (parent as u32, own as u32))
    });
    let circle =
        petgraph::algo::toposort(&petgraph::graph::DiGraph::<(), ()>::from_edges(edges), None).err()?;
    network.variables.get(circle.node_id().index())
}

/// The message completes a sentence about the variable.
fn chances(network: &Network, own: usize, drawn: &design::RandomVariable) -> Result<Vec<f64>, String> {
    let variable = &network.variables[own];
    let mut rows = HashMap::new();
    for row in &drawn.rows {
        if rows.insert(row.key(), &row.chances).is_some() {
            return Err(format!("has two rows{}", heading(&row.key())));
        }
    }
    let words = |&node: &usize| network.variables[node % network.variables.len()].values.iter();
    let parents: Vec<Vec<_>> =
        variable.parents.iter().map(|it| words(it).map(Value::to_string).collect()).collect();
    let mut all = Vec::new();
    for key in design::Row::keys(&parents) {
        let row = rows.remove(&key).ok_or_else(|| format!("has no row{}", heading(&key)))?;
        let sum: f64 = row.iter().sum();
        let fault = if row.len() != variable.values.len() {
            format!("needs {} chances, one for each value", variable.values.len())
        } else if !row.iter().all(|chance| (0.0..=1.0).contains(chance)) {
            "needs chances from 0 to 1".to_owned()
        } else if (sum - 1.0).abs() > ROUNDING {
            format!("has chances that add up to {sum:.3}, not 1")
        } else {
            all.extend(row.iter().map(|chance| chance / sum));
            continue;
        };
        return Err(format!("{fault}, in its row{}", heading(&key)));
    }
    match rows.into_keys().min() {
        Some(key) => Err(format!("has a row{}, which its parents cannot be", heading(&key))),
        None => Ok(all),
    }
}

fn heading(key: &str) -> String {
    if key.is_empty() { String::new() } else { format!(" for `{key}`") }
}
