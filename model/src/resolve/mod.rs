//! Gives every name in a design its meaning and checks its types, collecting all problems.
//!
//! Labels are resolved once for each instance, so that `index`, `self` and quantifiers are constants.

mod actions;
mod behaviour;
mod claims;
mod declarations;
mod devices;
mod evaluation;
mod goals;
mod lookup;
mod policies;
mod reasoners;
mod resolved;
mod shape;
mod tables;
mod terms;
mod triggers;
mod types;

use std::cell::OnceCell;
use std::collections::HashSet;

pub use reasoners::calls;
pub use resolved::*;
pub use shape::{Body, RegionId, Shape};
pub use types::{BUILT_IN_TYPES, Type};

use crate::design::{Design, Element};
use crate::experiment::Experiment;
use crate::expr::{Expr, Op};
use crate::id::AgentId;
use crate::label::parse_value;
use crate::label::syntax::Name;
use crate::problem::{Mistake, Problem};
use crate::rdf::Prefixes;
use crate::value::Value;

pub const NOBODY: &str = "nobody";

pub fn resolve(design: &Design) -> Result<Resolved, Vec<Problem>> {
    let mut resolver = Resolver::with_declarations(design);
    resolver.behaviours();
    resolver.properties();
    let Resolver { resolved, mut problems, .. } = resolver;
    problems.sort_by_key(|problem| (problem.element.agent(), problem.element));
    // Every instance of an agent has the same mistakes.
    let mut seen = HashSet::new();
    problems.retain(|it| {
        seen.insert((it.element, it.message.clone(), it.excerpt.as_ref().map(|at| at.span.clone())))
    });
    if problems.is_empty() { Ok(resolved) } else { Err(problems) }
}

/// Conditions that see what a property sees, and open data too.
pub fn conditions(design: &Design, texts: &[&str]) -> (Resolved, Vec<Result<Expr<Ref>, Mistake>>) {
    let resolver = Resolver::with_declarations(design);
    let scope = lookup::Scope::of_probe(&resolver);
    let conditions = texts.iter().map(|text| scope.term_of(&parse_value(text)?, &Type::Bool)).collect();
    (resolver.resolved, conditions)
}

pub fn experiment(design: &Design) -> (Resolved, Result<Experiment<Ref>, Vec<Problem>>) {
    let resolver = Resolver::with_declarations(design);
    let experiment = resolver.experiment();
    (resolver.resolved, experiment)
}

/// Whether a goal is pursued, from where its stage is.
pub fn is_pursued<R>(stage: R) -> Expr<R> {
    let at_rest = Expr::Const(Value::List(["idle", "resting"].map(Value::symbol).into()));
    Expr::apply(Op::Not, vec![Expr::apply(Op::In, vec![Expr::Read(stage), at_rest])])
}

struct Resolver<'a> {
    design: &'a Design,
    resolved: Resolved,
    constants: Vec<(Value, Type)>,
    problems: Vec<Problem>,
    prefixes: OnceCell<Prefixes>,
}

impl<'a> Resolver<'a> {
    fn with_declarations(design: &'a Design) -> Self {
        let mut resolver = Self {
            design,
            resolved: Resolved::default(),
            constants: Vec::new(),
            problems: Vec::new(),
            prefixes: OnceCell::new(),
        };
        resolver.declarations();
        resolver
    }
}

/// Keeps a result, or notes its mistake as a problem of `element`.
fn keep<T>(
    problems: &mut Vec<Problem>,
    element: Element,
    text: &str,
    result: Result<T, Mistake>,
) -> Option<T> {
    result.map_err(|mistake| problems.push(mistake.at(element, text))).ok()
}

/// The position of `name` among `known`; `what` completes "… is not".
fn find<'a, I: From<usize>>(
    name: &Name,
    what: &str,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<I, Mistake> {
    known.clone().position(|other| *other == name.text).map(I::from).ok_or_else(|| {
        Mistake::new(&name.span, format!("`{}` is not {what}", name.text))
            .near(&name.text, known.map(String::as_str))
    })
}

fn position<'a, I: From<usize>>(name: &str, mut known: impl Iterator<Item = &'a String>) -> Option<I> {
    known.position(|other| other == name).map(I::from)
}

/// A field that holds nothing but a name.
fn whole(text: &str) -> Name {
    Name { text: text.to_owned(), span: 0..text.len() }
}

fn find_agent(design: &Design, name: &Name) -> Result<AgentId, Mistake> {
    find(name, "an agent", design.agents.iter().map(|agent| &agent.name))
}
