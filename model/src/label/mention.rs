//! Every name in a text, with the kind of thing that it stands for there.

use super::syntax::{Action, Name, Term, TermKind, Trigger, TypeSyntax};
use super::{lexer, parse_claim, parse_fields, parse_label, parse_type, parse_value};
use crate::problem::Mistake;

pub struct Mention {
    pub name: Name,
    pub role: Role,
}

pub enum Role {
    Message,
    Resource,
    /// A belief, a device, a list, an agent, a field or an enumeration's member.
    Value,
    /// After a dot.
    PartOf(String),
    /// A name that the trigger gives to a field.
    Field,
    TypeMember,
    /// In a text that does not parse, so its role is not known.
    Unparsed,
}

#[derive(Default)]
struct Mentions(Vec<Mention>);

impl Mention {
    pub fn in_label(text: &str) -> Vec<Self> {
        collect(text, parse_label, |found, label| {
            found.trigger(&label.trigger);
            found.terms(&label.guard);
            label.actions.iter().for_each(|action| found.action(action));
        })
    }

    pub fn in_claim(text: &str) -> Vec<Self> {
        collect(text, parse_claim, |found, claim| found.terms([&claim.condition]))
    }

    pub fn in_value(text: &str) -> Vec<Self> {
        collect(text, parse_value, |found, term| found.terms([term]))
    }

    pub fn in_type(text: &str) -> Vec<Self> {
        collect(text, parse_type, Mentions::ty)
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
    found.0
}

impl Mentions {
    fn add(&mut self, name: &Name, role: Role) {
        self.0.push(Mention { name: name.clone(), role });
    }

    fn ty(&mut self, ty: &TypeSyntax) {
        if let TypeSyntax::Names(names) = ty {
            names.iter().for_each(|name| self.add(name, Role::TypeMember));
        }
    }

    fn trigger(&mut self, trigger: &Trigger) {
        match trigger {
            Trigger::Message { message, fields, from } => {
                self.add(message, Role::Message);
                fields.iter().for_each(|name| self.add(name, Role::Field));
                from.iter().for_each(|name| self.add(name, Role::Value));
            }
            Trigger::Device { device, fields, .. } => {
                self.add(device, Role::Value);
                fields.iter().for_each(|name| self.add(name, Role::Field));
            }
            Trigger::After { .. } => {}
            Trigger::When(condition) => self.terms([condition]),
            Trigger::Acquire(name) => self.add(name, Role::Resource),
        }
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Assign { belief, value } => {
                self.add(belief, Role::Value);
                self.terms([value]);
            }
            Action::Send { message, fields, to } => {
                self.add(message, Role::Message);
                self.terms(fields);
                self.add(to, Role::Value);
            }
            Action::Command { device, .. } => self.add(device, Role::Value),
            Action::Release(name) => self.add(name, Role::Resource),
            Action::Log(_, parts) => self.terms(parts),
        }
    }

    fn terms<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) {
        for term in terms {
            match &term.kind {
                TermKind::Literal(_) => {}
                TermKind::Apply(_, operands) | TermKind::Call(_, operands) => self.terms(operands),
                TermKind::Path(path) => {
                    path.iter().take(1).for_each(|name| self.add(name, Role::Value));
                    path.windows(2).for_each(|pair| self.add(&pair[1], Role::PartOf(pair[0].text.clone())));
                }
            }
        }
    }
}
