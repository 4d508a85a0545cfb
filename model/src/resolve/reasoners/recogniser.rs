//! Checks a situation recogniser.

use petgraph::graph::DiGraph;

use super::{Checking, Reasoning, takes};
use crate::design::{self, Pattern, Relation};
use crate::expr::Expr;
use crate::label::parse_value;
use crate::label::syntax::{Name, Term};
use crate::problem::Mistake;
use crate::program::knowledge::{Join, Recogniser, Rule, Situation, Step};
use crate::program::reasoner::{Method, field};
use crate::resolve::lookup::Scope;
use crate::resolve::{Ref, Resolver, Type, find, whole};
use crate::value::Value;

pub fn fields(drawn: &design::Recogniser) -> Vec<(&str, Type)> {
    let keys = drawn.situations.iter().map(|it| (it.name.clone(), Type::List(Box::new(Type::Text))));
    let truths = drawn.situations.iter().map(|it| (it.name.as_str(), Type::Bool));
    truths.chain([(field::KEYS, Type::record(keys.collect()))]).collect()
}

/// No situation holds at first.
pub fn initial(drawn: &design::Recogniser) -> Value {
    let each = |value: Value| {
        drawn.situations.iter().map(move |it| (Value::Text(it.name.as_str().into()), value.clone()))
    };
    let keys = (Value::Text(field::KEYS.into()), Value::table(each(Value::List([].into()))));
    Value::table(each(Value::Bool(false)).chain([keys]))
}

/// The key, the value and the age in seconds.
pub fn told(scope: &Scope, word: &Name, arguments: &[Term]) -> Result<Vec<Expr<Ref>>, Mistake> {
    let (value, ago) = (String::from("value"), String::from("ago"));
    let (key, more) = match arguments {
        [key] => (key, vec![Expr::Const(Value::Missing); 2]),
        [key, named] => {
            let known = [(&value, Type::Number), (&ago, Type::Number)];
            (key, super::by_name(scope, named, "`value` or `ago`", &known)?)
        }
        _ => return Err(takes(word, "a key, and perhaps `value: number` and `ago: seconds`")),
    };
    match scope.term(key, None)? {
        (_, ty @ (Type::List(_) | Type::Table(..) | Type::Record(_))) => {
            Err(scope.not_a(key, "a key, such as a text", &ty))
        }
        (key, _) => Ok([vec![key], more].concat()),
    }
}

struct Reader<'a, 'p> {
    check: &'a mut Checking<'p>,
    drawn: &'a design::Recogniser,
    /// Sees constants, and `value`.
    scope: Scope<'a>,
    names: Vec<String>,
}

pub fn resolve(check: &mut Checking, resolver: &Resolver, drawn: &design::Recogniser) -> Reasoning {
    let made = drawn.rules.iter().map(|it| &it.name).chain(drawn.situations.iter().map(|it| &it.name));
    let names: Vec<_> = drawn.events.iter().chain(made).cloned().collect();
    let mut recogniser = Recogniser::default();
    if names.len() > Recogniser::MOST_NAMES {
        check.refuse(format!("it has more than {} events, rules and situations", Recogniser::MOST_NAMES));
    } else {
        check.names("events, rules or situations", names.iter(), &[field::WHY, field::KEYS]);
        check.names("relations", drawn.relations.iter().map(|it| &it.name), &[Relation::ANYWHERE]);
        let mut scope = Scope::of_constant(resolver);
        scope.locals.push(("value".to_owned(), (Expr::Read(Ref::Local(0)), Type::Number)));
        recogniser = Reader { check, drawn, scope, names }.recogniser();
    }
    Reasoning { method: Method::Recogniser(recogniser), reads: Vec::new() }
}

impl Reader<'_, '_> {
    fn millis(&mut self, text: &str) -> Option<u64> {
        let millis =
            (!text.trim().is_empty()).then(|| parse_value(text).and_then(|term| self.scope.millis(&term)))?;
        self.check.keep(text, millis)
    }

    fn kind(&mut self, name: &str) -> Option<usize> {
        self.check.keep(name, find(&whole(name), "an event, a rule or a situation", self.names.iter()))
    }

    fn recogniser(mut self) -> Recogniser {
        let drawn = self.drawn;
        let first_situation = drawn.events.len() + drawn.rules.len();
        let rules = drawn.rules.iter().zip(drawn.events.len()..).map(|(rule, makes)| self.rule(rule, makes));
        let mut rules: Vec<_> = rules.collect();
        let situation = |(it, begins): (&design::Situation, usize)| {
            if it.starts.is_empty() || it.ends.is_empty() && it.lasts.trim().is_empty() {
                self.check.refuse(format!(
                    "`{}` needs something that starts it, and an end or a time that it lasts",
                    it.name
                ));
            }
            let [starts, ends] =
                [&it.starts, &it.ends].map(|names| names.iter().filter_map(|name| self.kind(name)).collect());
            Situation { begins, starts, ends, lasts: self.millis(&it.lasts) }
        };
        let situations: Vec<_> = drawn.situations.iter().zip(first_situation..).map(situation).collect();

        let steps = rules.iter().flat_map(|rule| rule.steps.iter().map(|step| (step.kind, rule.makes)));
        let starts = situations.iter().flat_map(|it| it.starts.iter().map(|&kind| (kind, it.begins)));
        let leads =
            DiGraph::<(), ()>::from_edges(steps.chain(starts).map(|(from, to)| (from as u32, to as u32)));
        match petgraph::algo::toposort(&leads, None) {
            Ok(order) => {
                rules.sort_by_cached_key(|rule| order.iter().position(|kind| kind.index() == rule.makes))
            }
            Err(circle) => self.check.refuse(format!(
                "`{}` leads to itself; use `during` or `unless` to feed a situation back",
                self.names[circle.node_id().index()]
            )),
        }
        let relations = drawn.relations.iter().map(|it| it.groups.clone()).collect();
        Recogniser {
            lateness: self.millis(&drawn.lateness).unwrap_or(0),
            names: self.names,
            relations,
            rules,
            situations,
        }
    }

    fn rule(&mut self, rule: &design::Rule, makes: usize) -> Rule {
        if !rule.pattern.allows(rule.steps.len()) {
            let needs = match rule.pattern {
                Pattern::Sequence | Pattern::All => format!("from 1 to {} steps", Recogniser::MOST_STEPS),
                Pattern::Count(_) => format!("one step, and a count from 1 to {}", Recogniser::MOST_COUNT),
                Pattern::Absence => "two steps: what happens, and what then does not".to_owned(),
            };
            self.check.refuse(format!("`{}` needs {needs}", rule.name));
        }
        let within = self.millis(&rule.within);
        if rule.within.trim().is_empty() || within == Some(0) && rule.pattern == Pattern::Absence {
            self.check.refuse(format!("`{}` needs a window of time", rule.name));
        }
        let wanted =
            rule.during.iter().map(|name| (name, true)).chain(rule.unless.iter().map(|name| (name, false)));
        let context = wanted.filter_map(|(name, holds)| {
            let known = self.drawn.situations.iter().map(|it| &it.name);
            Some((self.check.keep(name, find(&whole(name), "a situation", known))?, holds))
        });
        let context = context.collect();
        let steps = rule.steps.iter().filter_map(|step| self.step(step)).collect();
        Rule { makes, pattern: rule.pattern, steps, within: within.unwrap_or(0), context }
    }

    fn step(&mut self, step: &design::RuleStep) -> Option<Step> {
        let join = match step.by.as_str() {
            "" => Some(Join::Key),
            Relation::ANYWHERE => Some(Join::Anywhere),
            name => {
                let known = self.drawn.relations.iter().map(|it| &it.name);
                self.check.keep(name, find(&whole(name), "a relation", known)).map(Join::Relation)
            }
        };
        let with = self.check.term(&self.scope, &step.with, &Type::Bool, Ok(Value::Bool(true)));
        if with.reads(|read| *read != Ref::Local(0)) {
            self.check.refuse(format!("`{}` may read only `value` and constants", step.with));
        }
        Some(Step { kind: self.kind(&step.event)?, join: join?, with: with.substitute(&|_| Expr::Read(())) })
    }
}
