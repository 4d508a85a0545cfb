//! Every name in a text, with the kind of thing that it stands for there.

use super::syntax::{Action, Binder, Name, Term, TermKind, Trigger, TypeSyntax};
use super::{lexer, parse_actions, parse_claim, parse_fields, parse_label, parse_type, parse_value};
use crate::expr::Op;
use crate::problem::Mistake;

/// The function that picks some of a table's rows.
const ONLY: &str = "only";

pub struct Mention {
    pub name: Name,
    pub role: Role,
}

pub enum Role {
    Message,
    Resource,
    Input,
    /// Anything that is named where a value, a device, a person or a goal can stand.
    Value,
    /// After a dot, with the names before it, as in `Door` or `Decision.room`.
    PartOf(String),
    /// Before a colon, in a call on the belief with this name.
    Argument(String),
    /// Before a colon, in `only` on the table with this name.
    Filter(String),
    /// What an action calls on the belief or the device with this name.
    Call(String),
    /// A name that the label itself gives to a field or an instance.
    Field,
    TypeMember,
    /// In a text that does not parse, so its role is not known.
    Unparsed,
}

#[derive(Default)]
struct Mentions {
    all: Vec<Mention>,
    binders: Vec<Binder>,
}

impl Mention {
    /// Puts `new` in place of each of a text's mentions of `old` that `refers` picks.
    pub fn replace(
        text: &mut String,
        mut all: Vec<Self>,
        old: &str,
        new: &str,
        refers: impl Fn(&Self) -> bool,
    ) {
        all.retain(|it| it.name.text == old && refers(it));
        all.sort_by_key(|it| std::cmp::Reverse(it.name.span.start));
        all.into_iter().for_each(|it| text.replace_range(it.name.span, new));
    }

    pub fn in_label(text: &str) -> Vec<Self> {
        collect(text, parse_label, |found, label| {
            found.trigger(&label.trigger);
            found.terms(&label.guard);
            label.actions.iter().for_each(|action| found.action(action));
        })
    }

    pub fn in_claim(text: &str) -> Vec<Self> {
        collect(text, parse_claim, |found, claim| {
            claim.for_every.iter().for_each(|binder| found.bind(binder));
            found.terms([&claim.condition].into_iter().chain(&claim.outcome));
        })
    }

    pub fn in_actions(text: &str) -> Vec<Self> {
        collect(text, parse_actions, |found, actions| actions.iter().for_each(|action| found.action(action)))
    }

    pub fn in_value(text: &str) -> Vec<Self> {
        collect(text, parse_value, |found, term| found.terms([term]))
    }

    pub fn in_type(text: &str) -> Vec<Self> {
        collect(text, parse_type, Mentions::ty)
    }

    /// A text that is nothing but a new local name.
    pub fn in_declaration(text: &str) -> Vec<Self> {
        lexer::names(text).into_iter().map(|name| Self { name, role: Role::Field }).collect()
    }

    /// The same, for a member of an enumeration.
    pub fn in_member(text: &str) -> Vec<Self> {
        lexer::names(text).into_iter().map(|name| Self { name, role: Role::TypeMember }).collect()
    }

    /// What an evaluation feeds: an input, as its trigger is written, or a device.
    pub fn in_feed(text: &str) -> Vec<Self> {
        if text.trim_start().starts_with("operator.") { Self::in_label(text) } else { Self::in_value(text) }
    }

    pub fn in_fields(text: &str) -> Vec<Self> {
        collect(text, parse_fields, |found, fields| fields.iter().for_each(|(_, ty)| found.ty(ty)))
    }
}

fn collect<T>(
    text: &str,
    parse: fn(&str) -> Result<T, Mistake>,
    walk: impl FnOnce(&mut Mentions, &T),
) -> Vec<Mention> {
    let mut found = Mentions::default();
    match parse(text) {
        Ok(parsed) => walk(&mut found, &parsed),
        Err(_) => lexer::names(text).iter().for_each(|name| found.add(name, Role::Unparsed)),
    }
    found.all
}

impl Mentions {
    fn add(&mut self, name: &Name, role: Role) {
        self.all.push(Mention { name: name.clone(), role });
    }

    fn add_all<'a>(&mut self, names: impl IntoIterator<Item = &'a Name>, role: fn() -> Role) {
        names.into_iter().for_each(|name| self.add(name, role()));
    }

    fn bind(&mut self, binder: &Binder) {
        self.add(&binder.variable, Role::Field);
        self.add(&binder.agent, Role::Value);
        self.binders.push(binder.clone());
    }

    fn ty(&mut self, ty: &TypeSyntax) {
        match ty {
            TypeSyntax::Names(names) => self.add_all(names, || Role::TypeMember),
            TypeSyntax::Range(min, max) => self.terms([min, max]),
            TypeSyntax::List(item) => self.ty(item),
            TypeSyntax::Table(key, value) => [key, value].into_iter().for_each(|ty| self.ty(ty)),
            TypeSyntax::Record(fields) => fields.iter().for_each(|(_, ty)| self.ty(ty)),
        }
    }

    fn trigger(&mut self, trigger: &Trigger) {
        match trigger {
            Trigger::Message { message, fields, from, .. } => {
                self.add(message, Role::Message);
                self.add_all(fields, || Role::Field);
                self.add_all(from, || Role::Value);
            }
            Trigger::Event { source, fields, .. } => {
                self.add(source, Role::Value);
                self.add_all(fields, || Role::Field);
            }
            Trigger::Late => {}
            Trigger::Operator(name) => self.add(name, Role::Input),
            Trigger::After(term) | Trigger::When(term) => self.terms([term]),
            Trigger::Acquire(name) => self.add(name, Role::Resource),
        }
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Assign { target, value } => self.terms([target, value]),
            Action::Send { message, fields, to, .. } => {
                self.add(message, Role::Message);
                self.terms(fields.iter().chain(to));
            }
            Action::Ask { person, selector, parts, within, .. } => {
                self.add(person, Role::Value);
                self.terms(selector.iter().chain(parts).chain([within]));
            }
            Action::Tell { person, selector, parts } => {
                self.add(person, Role::Value);
                self.terms(selector.iter().chain(parts));
            }
            Action::Tasks { person, selector, list } => {
                self.add(person, Role::Value);
                self.terms(selector.iter().chain([list]));
            }
            Action::Command { device, command, arguments } => {
                self.add(device, Role::Value);
                self.add(command, Role::Call(device.text.clone()));
                self.terms(arguments);
                if let Some(Term { kind: TermKind::Record(pairs), .. }) = arguments.last() {
                    pairs.iter().for_each(|(name, _)| self.add(name, Role::Argument(device.text.clone())));
                }
            }
            Action::Post(name) | Action::Drop(name) => self.add(name, Role::Value),
            Action::Release(name) => self.add(name, Role::Resource),
            Action::Log(_, parts) => self.terms(parts),
        }
    }

    /// The agent that `Door`, `Door[2]` or a bound `d` is an instance of.
    fn whole(&self, term: &Term) -> String {
        match &term.kind {
            TermKind::Name(name) => {
                let binder = self.binders.iter().rev().find(|binder| binder.variable.text == name.text);
                binder.map_or(name, |binder| &binder.agent).text.clone()
            }
            TermKind::Apply(Op::Item, operands) => {
                operands.first().map(|list| self.whole(list)).unwrap_or_default()
            }
            TermKind::Call(name, operands) if name.text == ONLY => {
                operands.first().map(|table| self.whole(table)).unwrap_or_default()
            }
            TermKind::Member(whole, part) => format!("{}.{}", self.whole(whole), part.text),
            _ => String::new(),
        }
    }

    fn terms<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) {
        for term in terms {
            match &term.kind {
                TermKind::Literal(_) | TermKind::Millis(_) => {}
                TermKind::Name(name) => self.add(name, Role::Value),
                TermKind::Call(name, operands) if name.text == ONLY => {
                    self.terms(operands);
                    if let [table, Term { kind: TermKind::Record(pairs), .. }] = &operands[..] {
                        pairs.iter().for_each(|(name, _)| self.add(name, Role::Filter(self.whole(table))));
                    }
                }
                TermKind::Apply(_, operands) | TermKind::Call(_, operands) => self.terms(operands),
                TermKind::Record(fields) => {
                    fields.iter().for_each(|(_, value)| self.terms(std::slice::from_ref(value)))
                }
                TermKind::Member(whole, part) => {
                    self.terms(std::slice::from_ref(&**whole));
                    self.add(part, Role::PartOf(self.whole(whole)));
                }
                TermKind::Method(whole, part, arguments) => {
                    self.terms(std::slice::from_ref(&**whole));
                    self.add(part, Role::PartOf(self.whole(whole)));
                    self.terms(arguments);
                }
                TermKind::Quantified(_, binder, body) => {
                    self.bind(binder);
                    self.terms(std::slice::from_ref(&**body));
                    self.binders.pop();
                }
            }
        }
    }
}
