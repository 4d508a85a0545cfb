//! Checks the beliefs that reason, and the calls on them.

mod cases;
mod graph;
mod network;
mod planner;
pub mod recogniser;
mod tender;

use super::behaviour::Within;
use super::lookup::Scope;
use super::{Action, Ref, Resolver, Type, find, keep};
use crate::design::{self, Element, NameError};
use crate::expr::Expr;
use crate::id::{BeliefId, with_ids};
use crate::label::syntax::{Name, Term, TermKind};
use crate::label::{is_name, parse_type, parse_value};
use crate::problem::{Mistake, Problem};
use crate::program::reasoner::{Call, Method, field};
use crate::value::Value;

/// One instance's reasoner, with what its own texts read outside it.
pub struct Reasoning {
    pub method: Method,
    pub reads: Vec<Expr<Ref>>,
}

/// Collects the problems of one element, whose texts are many.
pub struct Checking<'p> {
    pub element: Element,
    pub problems: &'p mut Vec<Problem>,
}

impl Checking<'_> {
    pub fn keep<T>(&mut self, text: &str, result: Result<T, Mistake>) -> Option<T> {
        keep(self.problems, self.element, text, result)
    }

    pub fn refuse(&mut self, message: impl Into<String>) {
        self.problems.push(Problem::new(self.element, message));
    }

    /// `default` stands in for an empty text, which is otherwise a problem of `what`.
    pub fn term(
        &mut self,
        scope: &Scope,
        text: &str,
        wanted: &Type,
        default: Result<Value, &str>,
    ) -> Expr<Ref> {
        if text.trim().is_empty() {
            let missing = |what| (self.refuse(format!("{what} is not filled in")), Value::Missing).1;
            return Expr::Const(default.unwrap_or_else(missing));
        }
        let resolved = parse_value(text).and_then(|term| scope.term_of(&term, wanted));
        self.keep(text, resolved).unwrap_or(Expr::Const(Value::Missing))
    }

    /// The names of one kind of part, which must differ from each other and from `reserved`.
    pub fn names<'n>(&mut self, what: &str, names: impl Iterator<Item = &'n String>, reserved: &[&str]) {
        let mut seen = std::collections::HashSet::new();
        for name in names {
            let message = if reserved.contains(&name.as_str()) {
                NameError::Reserved(name.clone()).to_string()
            } else if !is_name(name) {
                NameError::Spelling.to_string()
            } else if !seen.insert(name) {
                format!("two {what} have this name")
            } else {
                continue;
            };
            self.keep::<()>(name, Err(Mistake::new(&(0..name.len()), message)));
        }
    }
}

impl Resolver<'_> {
    /// The type of a random variable or a fact.
    fn finite_type(&self, text: &str) -> Result<Type, Mistake> {
        match self.ty(&parse_type(text)?)? {
            ty @ (Type::Bool | Type::Int(..) | Type::Symbols(_)) => Ok(ty),
            _ => Err(Mistake::new(
                &(0..text.len()),
                "expected `bool`, a range such as `0..3`, or `low | high`",
            )),
        }
    }

    /// The record that labels see. Its mistakes are reported with the rest of the reasoner's.
    pub(super) fn reasoner_type(&self, reasoner: &design::Reasoner) -> Type {
        let fields = match reasoner {
            design::Reasoner::Network(network) => self.network_fields(network),
            design::Reasoner::Planner(planner) => planner::fields(planner),
            design::Reasoner::Tender(tender) => self.tender_fields(tender),
            design::Reasoner::Graph(_) => Vec::new(),
            design::Reasoner::Recogniser(recogniser) => recogniser::fields(recogniser),
            design::Reasoner::Assigner(_) | design::Reasoner::Shift(_) | design::Reasoner::Locator(_) => {
                cases::fields(reasoner)
            }
        };
        let fields = fields.into_iter().chain([(field::WHY, Type::Text)]);
        Type::record(fields.map(|(name, ty)| (name.to_owned(), ty)).collect())
    }
}

/// The words that can follow a reasoner's name in an action.
pub fn calls(reasoner: &design::Reasoner) -> Vec<(&str, Call)> {
    match reasoner {
        design::Reasoner::Network(_) => vec![("observe", Call::Observe), ("learn", Call::Learn)],
        design::Reasoner::Planner(_) => vec![("deliberate", Call::Deliberate), ("advance", Call::Advance)],
        design::Reasoner::Tender(_) => vec![
            ("screen", Call::Screen),
            ("open", Call::Open),
            ("bid", Call::Bid),
            ("refuse", Call::Refuse),
            ("award", Call::Award),
            ("succeeded", Call::Succeeded),
            ("succeeded_alone", Call::SucceededAlone),
            ("failed", Call::Failed),
            ("doubt", Call::Doubt),
        ],
        design::Reasoner::Graph(it) => {
            it.observations.iter().map(|it| &*it.name).zip((0..).map(Call::Tell)).collect()
        }
        design::Reasoner::Recogniser(it) => {
            it.events.iter().map(String::as_str).zip((0..).map(Call::Tell)).collect()
        }
        design::Reasoner::Assigner(_) => cases::ASSIGNER_CALLS.into(),
        design::Reasoner::Shift(_) => cases::SHIFT_CALLS.into(),
        design::Reasoner::Locator(_) => cases::LOCATOR_CALLS.into(),
    }
}

impl Within<'_> {
    /// One for each of the agent's beliefs.
    pub(super) fn reasoners(&mut self) -> Vec<Option<Reasoning>> {
        let scope = self.scope().for_actions();
        let reasoning = |(id, belief): (BeliefId, &design::Belief)| {
            let check =
                &mut Checking { element: Element::Belief(self.agent, id), problems: &mut self.problems };
            Some(match belief.reasoner.as_ref()? {
                design::Reasoner::Network(network) => network::resolve(check, self.resolver, network),
                design::Reasoner::Planner(planner) => planner::resolve(check, &scope, planner),
                design::Reasoner::Tender(tender) => tender::resolve(check, &scope, tender),
                design::Reasoner::Graph(graph) => {
                    let all = &self.resolver.resolved.agents[self.agent.index()].instances;
                    graph::resolve(check, &scope, graph, self.instance.index() - all.start, all.len())
                }
                design::Reasoner::Recogniser(drawn) => recogniser::resolve(check, self.resolver, drawn),
                design::Reasoner::Assigner(drawn) => cases::assigner(check, self.resolver, drawn),
                design::Reasoner::Shift(drawn) => cases::shift(check, self.resolver, drawn),
                design::Reasoner::Locator(drawn) => cases::locator(check, self.resolver, drawn),
            })
        };
        with_ids(&self.drawn.beliefs).map(reasoning).collect()
    }

    /// `None` if `name` is no reasoner of the agent.
    pub(super) fn call(
        &self,
        scope: &Scope,
        name: &Name,
        word: &Name,
        arguments: &[Term],
    ) -> Option<Result<Action, Mistake>> {
        let (id, belief) =
            with_ids::<BeliefId, _>(&self.drawn.beliefs).find(|(_, it)| it.name == name.text)?;
        let (reasoner, reasoning) = (belief.reasoner.as_ref()?, self.reasoners.get(id.index())?.as_ref()?);
        let what = format!("the calls on a {}", reasoner.noun());
        let call = super::triggers::pick(word, &what, &calls(reasoner));
        Some(call.and_then(|call| {
            let arguments = match (reasoner, call, arguments) {
                (_, Call::Deliberate | Call::Award, []) => reasoning.reads.clone(),
                (_, Call::Advance | Call::Screen, []) => Vec::new(),
                (_, Call::Deliberate | Call::Award | Call::Advance, _) => {
                    return Err(takes(word, "nothing in brackets"));
                }
                (design::Reasoner::Tender(tender), ..) => {
                    tender::arguments(scope, tender, call, word, arguments)?
                }
                (design::Reasoner::Network(network), ..) => {
                    network::evidence(scope, network, word, arguments)?
                }
                (design::Reasoner::Graph(graph), Call::Tell(at), _) => {
                    graph::observed(scope, &graph.observations[at], word, arguments)?
                }
                (design::Reasoner::Recogniser(_), ..) => recogniser::told(scope, word, arguments)?,
                (
                    design::Reasoner::Assigner(_) | design::Reasoner::Shift(_) | design::Reasoner::Locator(_),
                    ..,
                ) => cases::arguments(scope, reasoner, call, word, arguments)?,
                (design::Reasoner::Planner(_) | design::Reasoner::Graph(_), ..) => Vec::new(),
            };
            Ok(Action::Reason(id, call, arguments))
        }))
    }
}

fn takes(word: &Name, what: &str) -> Mistake {
    Mistake::new(&word.span, format!("`{}` takes {what}", word.text))
}

/// A value for each of `known`, from `name: value` pairs or from a record. One that is left out is missing.
fn by_name(
    scope: &Scope,
    given: &Term,
    what: &str,
    known: &[(&String, Type)],
) -> Result<Vec<Expr<Ref>>, Mistake> {
    let mut values = vec![Expr::Const(Value::Missing); known.len()];
    let position = |name: &Name| find::<usize>(name, what, known.iter().map(|(name, _)| *name));
    if let TermKind::Record(pairs) = &given.kind {
        super::types::refuse_repeats(pairs.iter().map(|(name, _)| name))?;
        for (name, value) in pairs {
            let at = position(name)?;
            values[at] = scope.term_of(value, &known[at].1)?;
        }
        return Ok(values);
    }
    let (record, ty) = scope.term(given, None)?;
    let Type::Record(fields) = &ty else {
        return Err(scope.not_a(given, "`name: value` pairs, or a record", &ty));
    };
    for (name, found) in fields {
        let at = position(&Name { text: name.clone(), span: given.span.clone() })?;
        if !known[at].1.accepts(found) {
            return Err(scope.not_a(given, &format!("its `{name}` to fit"), found));
        }
        values[at] = Expr::apply(crate::expr::Op::Item, vec![record.clone(), super::terms::field_key(name)]);
    }
    Ok(values)
}
