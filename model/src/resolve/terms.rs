//! Resolves and types expressions.

use super::{NOBODY, Ref, Resolver, Type, find, find_agent};
use crate::device::{DeviceKind, DeviceState};
use crate::expr::{Expr, Op};
use crate::id::{AgentId, BeliefId, DeviceId, ListId, with_ids};
use crate::label::syntax::{Name, Term, TermKind};
use crate::problem::Mistake;
use crate::value::Value;

type Typed = (Expr<Ref>, Type);

const FUNCTIONS: [(&str, Option<Op>, usize); 5] = [
    ("min", Some(Op::Min), 2),
    ("max", Some(Op::Max), 2),
    ("abs", Some(Op::Abs), 1),
    ("round", Some(Op::Round), 1),
    ("clamp", None, 3),
];

/// The names that an expression can see.
pub struct Scope<'a> {
    resolver: &'a Resolver<'a>,
    place: Place,
    /// What the trigger binds, `sender` included.
    pub locals: Vec<(String, Ref, Type)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Label(AgentId),
    Property,
    Constant,
}

impl<'a> Scope<'a> {
    pub(super) fn of_label(resolver: &'a Resolver, agent: AgentId) -> Self {
        Self { resolver, place: Place::Label(agent), locals: Vec::new() }
    }

    pub(super) fn of_property(resolver: &'a Resolver) -> Self {
        Self { resolver, place: Place::Property, locals: Vec::new() }
    }

    pub(super) fn of_constant(resolver: &'a Resolver) -> Self {
        Self { resolver, place: Place::Constant, locals: Vec::new() }
    }

    /// A term that may be stored in something of type `wanted`.
    pub fn term_of(&self, term: &Term, wanted: &Type) -> Result<Expr<Ref>, Mistake> {
        let (expr, found) = self.term(term, Some(wanted))?;
        if wanted.accepts(&found) { Ok(expr) } else { Err(mismatch(term, wanted, &found)) }
    }

    /// `hint` gives a meaning to an enumeration's member, and to a tag's id in quotes.
    pub fn term(&self, term: &Term, hint: Option<&Type>) -> Result<Typed, Mistake> {
        match &term.kind {
            TermKind::Literal(Value::Text(text)) if hint == Some(&Type::Tag) => match text.parse() {
                Ok(tag) => Ok((Expr::Const(Value::Tag(tag)), Type::Tag)),
                Err(error) => Err(Mistake::new(&term.span, error.to_string())),
            },
            TermKind::Literal(value) => {
                let ty = match value {
                    Value::Bool(_) => Type::Bool,
                    Value::Text(_) => Type::Text,
                    _ => Type::Number,
                };
                Ok((Expr::Const(value.clone()), ty))
            }
            TermKind::Path(path) => {
                let (expr, ty) = self.path(path, hint)?;
                if self.place == Place::Property && ty.is_open() {
                    let message = "this is open data, which exists only at run time; a property speaks of states, tracked beliefs and devices";
                    return Err(Mistake::new(&term.span, message));
                }
                Ok((expr, ty))
            }
            TermKind::Apply(op, operands) => self.apply(*op, operands, hint),
            TermKind::Call(name, arguments) => self.call(name, arguments),
        }
    }

    fn all_of(&self, terms: &[Term], ty: &Type) -> Result<Vec<Expr<Ref>>, Mistake> {
        terms.iter().map(|term| self.term_of(term, ty)).collect()
    }

    fn apply(&self, op: Op, operands: &[Term], hint: Option<&Type>) -> Result<Typed, Mistake> {
        let (operands, ty) = match (op, operands) {
            (Op::Not | Op::And | Op::Or, _) => (self.all_of(operands, &Type::Bool)?, Type::Bool),
            (Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, _) => {
                (self.all_of(operands, &Type::Number)?, Type::Bool)
            }
            (Op::Equal | Op::Differs, [left, right]) => {
                // The side that has a type of its own gives the other its hint.
                let leans = matches!(left.kind, TermKind::Literal(_))
                    || matches!(&left.kind, TermKind::Path(path) if path.len() == 1 && self.path(path, None).is_err())
                        && self.term(right, None).is_ok();
                let (first, second) = if leans { (right, left) } else { (left, right) };
                let (first, ty) = self.term(first, None)?;
                (vec![first, self.comparable(second, &ty)?], Type::Bool)
            }
            (Op::In, [item, list]) => {
                let (item_expr, item_ty) = self.term(item, None)?;
                let (list_expr, list_ty) = self.term(list, Some(&Type::List(Box::new(item_ty.clone()))))?;
                match &list_ty {
                    Type::List(held) if !held.overlaps(&item_ty) => {
                        return Err(mismatch(item, held, &item_ty));
                    }
                    Type::List(_) | Type::Broken => (vec![item_expr, list_expr], Type::Bool),
                    other => {
                        return Err(Mistake::new(
                            &list.span,
                            format!("expected a list after `in`, but this is {other}"),
                        ));
                    }
                }
            }
            (Op::List, _) => {
                let held = match (hint, operands.first()) {
                    (Some(Type::List(held)), _) => (**held).clone(),
                    (_, Some(first)) => self.term(first, None)?.1,
                    (_, None) => Type::Broken,
                };
                let items =
                    operands.iter().map(|item| self.comparable(item, &held)).collect::<Result<_, _>>()?;
                (items, Type::List(Box::new(held)))
            }
            (Op::Else, [value, otherwise]) => {
                let (value, ty) = self.term(value, hint)?;
                (vec![value, self.term_of(otherwise, &ty)?], ty)
            }
            _ => (self.all_of(operands, &Type::Number)?, Type::Number),
        };
        Ok((Expr::apply(op, operands), ty))
    }

    fn comparable(&self, term: &Term, with: &Type) -> Result<Expr<Ref>, Mistake> {
        let (expr, found) = self.term(term, Some(with))?;
        if with.overlaps(&found) { Ok(expr) } else { Err(mismatch(term, with, &found)) }
    }

    fn call(&self, name: &Name, arguments: &[Term]) -> Result<Typed, Mistake> {
        let Some((_, op, count)) = FUNCTIONS.into_iter().find(|(known, ..)| *known == name.text) else {
            let mistake = Mistake::new(&name.span, format!("`{}` is not a function", name.text));
            return Err(mistake.near(&name.text, FUNCTIONS.map(|(known, ..)| known)));
        };
        if arguments.len() != count {
            return Err(Mistake::new(&name.span, format!("`{}` takes {count} numbers", name.text)));
        }
        let mut operands = self.all_of(arguments, &Type::Number)?;
        let expr = match op {
            Some(op) => Expr::apply(op, operands),
            None => {
                let mut upper = operands.split_off(2);
                upper.insert(0, Expr::apply(Op::Max, operands));
                Expr::apply(Op::Min, upper)
            }
        };
        Ok((expr, Type::Number))
    }

    fn path(&self, path: &[Name], hint: Option<&Type>) -> Result<Typed, Mistake> {
        let design = self.resolver.design;
        let (first, rest) = match path {
            [first, rest @ ..] => (first, rest),
            [] => return Ok((Expr::Const(Value::Missing), Type::Broken)),
        };
        let members = hint.map_or(&[][..], Type::members);
        let is_member = rest.is_empty() && members.contains(&first.text);
        let variable = match self.device(&first.text) {
            Some((agent, device, kind)) => Some(self.device_state(first, rest, agent, device, kind)?),
            None => self.variable(&first.text).filter(|_| rest.is_empty()),
        };
        match (variable, find_agent(design, first), rest) {
            (Some(_), ..) if is_member => Err(Mistake::new(
                &first.span,
                format!("`{}` could mean two things here; rename one of them", first.text),
            )),
            (Some(variable), ..) => Ok(variable),
            (None, agent, []) if is_member || agent.is_ok() || first.text == NOBODY => {
                Ok((Expr::Const(Value::symbol(&first.text)), Type::Symbols(vec![first.text.clone()])))
            }
            (None, _, []) if hint == Some(&Type::Broken) => Ok((Expr::Const(Value::Missing), Type::Broken)),
            (None, Ok(agent), [part, more @ ..]) if self.place == Place::Property => {
                match self.device(&part.text) {
                    Some((owner, device, kind))
                        if owner == agent && (!more.is_empty() || self.agent_part(agent, part).is_err()) =>
                    {
                        self.device_state(part, more, agent, device, kind)
                    }
                    _ => more
                        .first()
                        .map_or_else(|| self.agent_part(agent, part), |extra| Err(no_parts(part, extra))),
                }
            }
            (None, Ok(_), _) => Err(Mistake::new(
                &first.span,
                "a label sees only its own agent's beliefs, by their bare names; others tell theirs in messages",
            )),
            (None, _, [extra, ..]) if self.variable(&first.text).is_some() => Err(no_parts(first, extra)),
            (None, Err(_), _) => Err(self.unknown(first, members)),
        }
    }

    /// Whether `name` already means something here.
    pub fn knows(&self, name: &Name) -> bool {
        self.variable(&name.text).is_some()
            || self.device(&name.text).is_some()
            || find_agent(self.resolver.design, name).is_ok()
    }

    fn variable(&self, name: &str) -> Option<Typed> {
        if let Some((_, source, ty)) = self.locals.iter().find(|(local, ..)| local == name) {
            return Some((Expr::Read(*source), ty.clone()));
        }
        if let Place::Label(agent) = self.place
            && let Some(belief) = self.belief(agent, name)
        {
            return Some(belief);
        }
        let list = self.resolver.design.lists.iter().position(|list| list == name)?;
        Some((Expr::Read(Ref::List(ListId::from(list))), Type::List(Box::new(Type::Tag))))
    }

    fn belief(&self, agent: AgentId, name: &str) -> Option<Typed> {
        let at = self.resolver.design.agents[agent.index()].beliefs.iter().position(|it| it.name == name)?;
        let (ty, _) = &self.resolver.resolved.agents[agent.index()].beliefs[at];
        Some((Expr::Read(Ref::Belief(agent, BeliefId::from(at))), ty.clone()))
    }

    fn device(&self, name: &str) -> Option<(AgentId, DeviceId, DeviceKind)> {
        with_ids(&self.resolver.design.agents).find_map(|(agent, drawn)| {
            let (device, role) = with_ids(&drawn.devices).find(|(_, device)| device.name == name)?;
            Some((agent, device, role.kind))
        })
    }

    fn device_state(
        &self,
        name: &Name,
        rest: &[Name],
        agent: AgentId,
        device: DeviceId,
        kind: DeviceKind,
    ) -> Result<Typed, Mistake> {
        let symbols = |states: &mut dyn Iterator<Item = DeviceState>| {
            Type::Symbols(states.map(|it| it.word().to_owned()).collect())
        };
        let refuse = |message: String| Err(Mistake::new(&name.span, message));
        let role = &name.text;
        if self.place != Place::Label(agent) && self.place != Place::Property {
            return refuse(format!(
                "`{role}` belongs to {}",
                self.resolver.design.agents[agent.index()].name
            ));
        }
        if kind.reports().is_empty() {
            return refuse(format!("a {} has no state; its trigger is `{role}.arrived(card)`", kind.noun()));
        }
        let part = rest.first().map(|part| part.text.as_str());
        match (part, rest) {
            (_, [part, extra, ..]) => Err(no_parts(part, extra)),
            (None, _) if kind.is_actuator() => {
                refuse(format!("say which is meant: `{role}.commanded` or `{role}.reported`"))
            }
            (Some("commanded"), _) if kind.is_actuator() => Ok((
                Expr::Read(Ref::Commanded(agent, device)),
                symbols(&mut kind.commands().iter().map(|it| it.1)),
            )),
            (None | Some("reported"), _) => {
                let states = &mut [DeviceState::Unknown].iter().chain(kind.reports()).copied();
                Ok((Expr::Read(Ref::Reported(agent, device)), symbols(states)))
            }
            (Some(word), _) => {
                let example = if kind.is_actuator() { format!("{role}.reported") } else { role.clone() };
                let message = format!(
                    "`{role}` has no `{word}`; compare its state, as in `{example} == {}`",
                    kind.reports()[0]
                );
                Err(Mistake::new(&rest[0].span, message).near(word, ["reported", "commanded"]))
            }
        }
    }

    /// `Door.Locked` or `Door.tries`, in a property.
    fn agent_part(&self, agent: AgentId, part: &Name) -> Result<Typed, Mistake> {
        if let Some(belief) = self.belief(agent, &part.text) {
            return Ok(belief);
        }
        let drawn = &self.resolver.design.agents[agent.index()];
        let names = drawn.states.iter().map(|it| &it.name).chain(drawn.beliefs.iter().map(|it| &it.name));
        find::<usize>(part, &format!("a state or belief of {}", drawn.name), names)?;
        let operands = vec![Expr::Read(Ref::State(agent)), Expr::Const(Value::symbol(&part.text))];
        Ok((Expr::apply(Op::Equal, operands), Type::Bool))
    }

    fn unknown(&self, name: &Name, members: &[String]) -> Mistake {
        let design = self.resolver.design;
        let mut known: Vec<&String> =
            members.iter().chain(self.locals.iter().map(|(local, ..)| local)).collect();
        known.extend(&design.lists);
        for (id, agent) in with_ids::<AgentId, _>(&design.agents) {
            known.push(&agent.name);
            known.extend(agent.devices.iter().map(|it| &it.name));
            let mut parts =
                agent.beliefs.iter().map(|it| &it.name).chain(agent.states.iter().map(|it| &it.name));
            if self.place == Place::Label(id) {
                known.extend(agent.beliefs.iter().map(|it| &it.name));
            } else if self.place == Place::Property && parts.any(|part| *part == name.text) {
                let mistake = Mistake::new(&name.span, format!("say whose `{}` is meant", name.text));
                return Mistake { suggestion: Some(format!("{}.{}", agent.name, name.text)), ..mistake };
            }
        }
        let message = match members {
            _ if name.text == "sender" => "only a message has a `sender`".to_owned(),
            [] => format!("`{}` is not known here", name.text),
            _ => format!("`{}` is not known here, and is not one of `{}`", name.text, members.join(" | ")),
        };
        Mistake::new(&name.span, message).near(&name.text, known.into_iter().map(String::as_str))
    }
}

fn mismatch(term: &Term, wanted: &Type, found: &Type) -> Mistake {
    Mistake::new(&term.span, format!("expected {wanted}, but this is {found}"))
}

fn no_parts(owner: &Name, part: &Name) -> Mistake {
    Mistake::new(&part.span, format!("`{}` has no `{}`", owner.text, part.text))
}
