//! Types expressions.

use super::lookup::{Scope, Typed};
use super::types::refuse_repeats;
use super::{Ref, Type, find};
use crate::expr::{Expr, Op};
use crate::label::parse_actions;
use crate::label::syntax::{Action, Name, Term, TermKind};
use crate::problem::Mistake;
use crate::program::reasoner::field;
use crate::rdf;
use crate::value::Value;

/// `clamp` is the one without an operation of its own.
const FUNCTIONS: [(&str, Option<Op>, usize); 12] = [
    ("if", Some(Op::If), 3),
    ("min", Some(Op::Min), 2),
    ("max", Some(Op::Max), 2),
    ("abs", Some(Op::Abs), 1),
    ("round", Some(Op::Round), 1),
    ("clamp", None, 3),
    ("size", Some(Op::Size), 1),
    ("sum", Some(Op::Sum), 1),
    ("keys", Some(Op::Keys), 1),
    ("append", Some(Op::Append), 2),
    ("without", Some(Op::Without), 2),
    ("only", Some(Op::Only), 2),
];

const MOST_PARTS: usize = 100_000;
const DEEPEST_PART: usize = 16;

fn is_too_large(value: &Value) -> bool {
    value.parts().enumerate().any(|(before, (_, depth))| before >= MOST_PARTS || depth > DEEPEST_PART)
}

pub fn field_key(name: &str) -> Expr<Ref> {
    Expr::Const(Value::Text(name.into()))
}

fn refuse_position_outside(list: &Expr<Ref>, position: &Term) -> Result<(), Mistake> {
    match (list, &position.kind) {
        (Expr::Const(Value::List(items)), TermKind::Literal(Value::Number(at)))
            if !(1.0..=items.len() as f64).contains(at) =>
        {
            Err(Mistake::new(&position.span, format!("these are numbered from 1 to {}", items.len())))
        }
        _ => Ok(()),
    }
}

impl Scope<'_> {
    /// A term that may be stored in something of type `wanted`.
    pub fn term_of(&self, term: &Term, wanted: &Type) -> Result<Expr<Ref>, Mistake> {
        let (expr, found) = self.term(term, Some(wanted))?;
        if wanted.accepts(&found) { Ok(expr) } else { Err(self.mismatch(term, wanted, &found)) }
    }

    pub fn typed_constant(&self, term: &Term, hint: Option<&Type>) -> Result<(Value, Type), Mistake> {
        match self.term(term, hint)? {
            (Expr::Const(value), _) if is_too_large(&value) => Err(Mistake::new(
                &term.span,
                format!("a constant has at most {MOST_PARTS} parts, and nests at most {DEEPEST_PART} deep"),
            )),
            (Expr::Const(value), ty) => Ok((value, ty)),
            _ => Err(Mistake::new(&term.span, "this must be a constant")),
        }
    }

    pub fn constant(&self, term: &Term, wanted: &Type) -> Result<Value, Mistake> {
        self.term_of(term, wanted)?;
        Ok(self.typed_constant(term, Some(wanted))?.0)
    }

    pub fn millis(&self, term: &Term) -> Result<u64, Mistake> {
        if matches!(term.kind, TermKind::Literal(Value::Number(_))) {
            return Err(Mistake::new(
                &term.span,
                "expected a unit after this (`ms`, `s`, `min`, `h` or `d`)",
            ));
        }
        Ok(self.constant(term, &Type::Duration)?.as_number().unwrap_or(0.0) as u64)
    }

    pub fn mismatch(&self, term: &Term, wanted: &Type, found: &Type) -> Mistake {
        self.not_a(term, &wanted.describe(self.resolver.design), found)
    }

    pub fn not_a(&self, term: &Term, wanted: &str, found: &Type) -> Mistake {
        Mistake::new(
            &term.span,
            format!("expected {wanted}, but this is {}", found.describe(self.resolver.design)),
        )
    }

    /// `hint` gives a meaning to an enumeration's member, and to a tag's id or an IRI in quotes.
    pub fn term(&self, term: &Term, hint: Option<&Type>) -> Result<Typed, Mistake> {
        match self.term_or_missing(term, hint)? {
            // A missing value makes no comparison true, so `never` would hold whatever the agents did.
            (Expr::Const(Value::Missing), ty) if ty != Type::Any && self.is_claim() => {
                Err(Mistake::new(&term.span, "this never has a value"))
            }
            typed => Ok(typed),
        }
    }

    fn term_or_missing(&self, term: &Term, hint: Option<&Type>) -> Result<Typed, Mistake> {
        match &term.kind {
            TermKind::Literal(Value::Text(text)) if hint == Some(&Type::Tag) => match text.parse() {
                Ok(tag) => Ok((Expr::Const(Value::Tag(tag)), Type::Tag)),
                Err(error) => Err(Mistake::new(&term.span, error.to_string())),
            },
            TermKind::Literal(Value::Text(text)) if hint == Some(&Type::Iri) => {
                let iri =
                    rdf::iri(text, self.resolver.prefixes()).map_err(|it| Mistake::new(&term.span, it))?;
                Ok((Expr::Const(Value::Text(iri.into())), Type::Iri))
            }
            TermKind::Literal(value @ Value::Bool(_)) => Ok((Expr::Const(value.clone()), Type::Bool)),
            TermKind::Literal(value @ Value::Text(_)) => Ok((Expr::Const(value.clone()), Type::Text)),
            TermKind::Literal(value) => Ok((Expr::Const(value.clone()), Type::Number)),
            TermKind::Millis(millis) => Ok((Expr::Const(Value::number(*millis as f64)), Type::Duration)),
            TermKind::Name(name) => self.name(name, hint),
            TermKind::Method(whole, part, arguments) => {
                self.consult(whole, part, arguments).unwrap_or_else(|| {
                    self.term(whole, None)
                        .and(Err(Mistake::new(&whole.span, "only a knowledge graph answers queries")))
                })
            }
            TermKind::Member(whole, part) => self.member(term, whole, part),
            TermKind::Record(fields) => self.record(fields, hint),
            TermKind::Apply(op, operands) => {
                self.numbered_sensor(term)?.map_or_else(|| self.apply(*op, operands, hint), Ok)
            }
            TermKind::Call(name, arguments) => self.call(name, arguments, hint),
            TermKind::Quantified(op, binder, body) => Ok((
                Expr::apply(*op, self.for_each(binder, |inner, _| inner.term_of(body, &Type::Bool))?),
                Type::Bool,
            )),
        }
    }

    pub(super) fn field(&self, whole: &Term, resolved: Typed, part: &Name) -> Result<Typed, Mistake> {
        match resolved {
            (record, Type::Record(fields)) => {
                if matches!(record, Expr::Read(Ref::Belief(..)))
                    && part.text != field::WHY
                    && let Some(answer) = self.consult(whole, part, &[])
                {
                    return answer;
                }
                let at: usize = find(part, "a field of this record", fields.iter().map(|(name, _)| name))?;
                Ok((Expr::apply(Op::Item, vec![record, field_key(&part.text)]), fields[at].1.clone()))
            }
            unchecked @ (_, Type::Any) => Ok(unchecked),
            (_, other) => Err(self.not_a(whole, &format!("a record before `.{}`", part.text), &other)),
        }
    }

    fn record(&self, fields: &[(Name, Term)], hint: Option<&Type>) -> Result<Typed, Mistake> {
        refuse_repeats(fields.iter().map(|(name, _)| name))?;
        let (mut operands, mut types) = (Vec::new(), Vec::new());
        for (name, value) in fields {
            let wanted = match hint {
                Some(Type::Record(known)) => Some(
                    &known[find::<usize>(name, "a field of this record", known.iter().map(|it| &it.0))?].1,
                ),
                _ => None,
            };
            let (value, ty) = match wanted {
                Some(wanted) => (self.term_of(value, wanted)?, wanted.clone()),
                None => self.term(value, None)?,
            };
            operands.extend([field_key(&name.text), value]);
            types.push((name.text.clone(), ty));
        }
        Ok((Expr::apply(Op::Table, operands), Type::record(types)))
    }

    /// Here an agent's name is the list of its instances, however many it has.
    pub fn collection(&self, term: &Term) -> Result<(Expr<Ref>, Type, Type), Mistake> {
        let agent = if let TermKind::Name(name) = &term.kind { self.agent(&name.text) } else { None };
        let (expr, ty) = agent.map_or_else(|| self.term(term, None), |agent| Ok(self.instances(agent)))?;
        match &ty {
            Type::List(looked_up) | Type::Table(looked_up, _) => Ok((expr, (**looked_up).clone(), ty)),
            Type::Any => Ok((expr, Type::Any, ty)),
            _ => Err(self.not_a(term, "a list or a table", &ty)),
        }
    }

    /// A list of such items, or an agent's name for all its instances.
    pub fn list_of(&self, term: &Term, item: &Type) -> Result<Expr<Ref>, Mistake> {
        let ((list, _, found), wanted) = (self.collection(term)?, Type::List(Box::new(item.clone())));
        if wanted.accepts(&found) { Ok(list) } else { Err(self.mismatch(term, &wanted, &found)) }
    }

    /// Assignments to locals, each with the local's position; `what` completes "… is not".
    pub fn local_assignments(&self, text: &str, what: &str) -> Result<Vec<(usize, Expr<Ref>)>, Mistake> {
        let assignment = |action| {
            let Action::Assign { target: Term { kind: TermKind::Name(name), .. }, value } = action else {
                return Err(Mistake::new(&(0..text.len()), "expected `name = value`, between semicolons"));
            };
            let at: usize = find(&name, what, self.locals.iter().map(|(name, _)| name))?;
            Ok((at, self.term_of(&value, &self.locals[at].1.1)?))
        };
        parse_actions(text)?.into_iter().map(assignment).collect()
    }

    fn all_of(&self, terms: &[Term], ty: &Type) -> Result<Vec<Expr<Ref>>, Mistake> {
        terms.iter().map(|term| self.term_of(term, ty)).collect()
    }

    fn comparable(&self, term: &Term, with: &Type) -> Result<Expr<Ref>, Mistake> {
        let (expr, found) = self.term(term, Some(with))?;
        if with.overlaps(&found) { Ok(expr) } else { Err(self.mismatch(term, with, &found)) }
    }

    /// The items of a written list, or the keys or the values of a written table.
    fn items<'t>(
        &self,
        terms: impl Iterator<Item = &'t Term>,
        hint: Option<&Type>,
    ) -> Result<(Vec<Expr<Ref>>, Box<Type>), Mistake> {
        let (mut items, mut ty) = (Vec::new(), hint.cloned());
        for term in terms {
            items.push(match &mut ty {
                Some(ty) => self.term_refining(term, ty)?,
                None => self.term(term, None).map(|(item, first)| (ty = Some(first), item).1)?,
            });
        }
        Ok((items, Box::new(ty.unwrap_or(Type::Any))))
    }

    /// A term of type `wanted`, which says what an `Any` in that type stands for. Left there, it would
    /// let the value be stored anywhere.
    fn term_refining(&self, term: &Term, wanted: &mut Type) -> Result<Expr<Ref>, Mistake> {
        let (expr, found) = self.term(term, Some(wanted))?;
        let both = wanted.union(&found).filter(|_| wanted.accepts(&found));
        *wanted = both.ok_or_else(|| self.mismatch(term, wanted, &found))?;
        Ok(expr)
    }

    fn apply(&self, op: Op, operands: &[Term], hint: Option<&Type>) -> Result<Typed, Mistake> {
        let (operands, ty) = match (op, operands) {
            (Op::Not | Op::And | Op::Or, _) => (self.all_of(operands, &Type::Bool)?, Type::Bool),
            (Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, _) => {
                (self.all_of(operands, &Type::Number)?, Type::Bool)
            }
            (Op::Equal | Op::Differs, [left, right]) => {
                // The side that has a type of its own gives the other its hint.
                let leans = match &left.kind {
                    TermKind::Name(name) => self.name(name, None).is_err() && self.term(right, None).is_ok(),
                    kind => matches!(kind, TermKind::Literal(_)),
                };
                let (first, second) = if leans { (right, left) } else { (left, right) };
                let (first, ty) = self.term(first, None)?;
                (vec![first, self.comparable(second, &ty)?], Type::Bool)
            }
            (Op::In, [item, list]) if matches!(list.kind, TermKind::Apply(Op::List, _)) => {
                let (item, ty) = self.term(item, None)?;
                (vec![item, self.term_of(list, &Type::List(Box::new(ty)))?], Type::Bool)
            }
            (Op::In, [item, collection]) => {
                let (collection, looked_up, _) = self.collection(collection)?;
                (vec![self.comparable(item, &looked_up)?, collection], Type::Bool)
            }
            (Op::Item, [collection, key]) => match self.collection(collection)? {
                (table, key_type, Type::Table(_, value)) => {
                    (vec![table, self.term_of(key, &key_type)?], *value)
                }
                (list, item, _) => {
                    refuse_position_outside(&list, key)?;
                    (vec![list, self.term_of(key, &Type::Number)?], item)
                }
            },
            (Op::List, _) => {
                let (items, ty) = self.items(
                    operands.iter(),
                    if let Some(Type::List(item)) = hint { Some(item) } else { None },
                )?;
                (items, Type::List(ty))
            }
            (Op::Table, _) => {
                let hints =
                    if let Some(Type::Table(key, value)) = hint { Some((&**key, &**value)) } else { None }
                        .unzip();
                let (keys, key_type) = self.items(operands.iter().step_by(2), hints.0)?;
                let (values, value_type) = self.items(operands.iter().skip(1).step_by(2), hints.1)?;
                (
                    keys.into_iter().zip(values).flat_map(<[_; 2]>::from).collect(),
                    Type::Table(key_type, value_type),
                )
            }
            (Op::Else, [value, otherwise]) => {
                let (value, mut ty) = self.term_or_missing(value, hint)?;
                (vec![value, self.term_refining(otherwise, &mut ty)?], ty)
            }
            _ => (self.all_of(operands, &Type::Number)?, Type::Number),
        };
        Ok((Expr::apply(op, operands), ty))
    }

    /// Without a second value, that one is missing.
    fn either(&self, condition: &Term, values: &[Term], hint: Option<&Type>) -> Result<Typed, Mistake> {
        let (mut operands, mut ty) = (vec![self.term_of(condition, &Type::Bool)?], Type::Any);
        for value in values {
            let (expr, found) = self.term(value, hint.or(Some(&ty).filter(|ty| **ty != Type::Any)))?;
            ty = ty.union(&found).ok_or_else(|| self.mismatch(value, &ty, &found))?;
            operands.push(expr);
        }
        operands.resize(3, Expr::Const(Value::Missing));
        // The other members that are wanted may stand in an `else` after it.
        let ty = hint.filter(|hint| hint.accepts(&ty)).and_then(|hint| hint.union(&ty)).unwrap_or(ty);
        Ok((Expr::apply(Op::If, operands), ty))
    }

    fn only(&self, table: &Term, like: &Term) -> Result<Typed, Mistake> {
        let (rows, ty) = self.term(table, None)?;
        let like = match (&ty, &like.kind) {
            (Type::Table(_, row), TermKind::Record(fields)) if matches!(**row, Type::Record(_)) => {
                self.record(fields, Some(row))?.0
            }
            (Type::Table(_, row), _) if !matches!(**row, Type::Table(..)) => self.term_of(like, row)?,
            (Type::Any, _) => return Ok((rows, ty)),
            _ => return Err(self.not_a(table, "a table of records or of plain values", &ty)),
        };
        Ok((Expr::apply(Op::Only, vec![rows, like]), ty))
    }

    fn call(&self, name: &Name, arguments: &[Term], hint: Option<&Type>) -> Result<Typed, Mistake> {
        let Some((_, op, count)) = FUNCTIONS.into_iter().find(|(known, ..)| *known == name.text) else {
            let mistake = Mistake::new(&name.span, format!("`{}` is not a function", name.text));
            return Err(mistake.near(&name.text, FUNCTIONS.map(|(known, ..)| known)));
        };
        if let (Some(Op::If), [condition, values @ ..]) = (op, arguments)
            && (1..=2).contains(&values.len())
        {
            return self.either(condition, values, hint);
        }
        if arguments.len() != count {
            return Err(Mistake::new(
                &name.span,
                format!("`{}` takes {count} in brackets, not {}", name.text, arguments.len()),
            ));
        }
        let (op, operands, ty) = match op {
            Some(Op::Sum) => (
                Op::Sum,
                vec![self.term_of(&arguments[0], &Type::List(Box::new(Type::Number)))?],
                Type::Number,
            ),
            Some(op @ (Op::Size | Op::Keys | Op::Append | Op::Without)) => {
                match (op, self.collection(&arguments[0])?) {
                    (Op::Size, (collection, ..)) => (op, vec![collection], Type::Number),
                    (Op::Keys, (_, _, list @ Type::List(_))) => {
                        return Err(self.not_a(&arguments[0], "a table", &list));
                    }
                    (Op::Append, (_, _, table @ Type::Table(..))) => {
                        return Err(self.not_a(&arguments[0], "a list", &table));
                    }
                    (Op::Keys, (table, key, _)) => (op, vec![table], Type::List(Box::new(key))),
                    (Op::Append, (list, mut item, _)) => (
                        op,
                        vec![list, self.term_refining(&arguments[1], &mut item)?],
                        Type::List(Box::new(item)),
                    ),
                    (_, (collection, item, ty)) => {
                        (op, vec![collection, self.term_of(&arguments[1], &item)?], ty)
                    }
                }
            }
            Some(Op::Only) => return self.only(&arguments[0], &arguments[1]),
            Some(op) => (op, self.all_of(arguments, &Type::Number)?, Type::Number),
            None => {
                let at_least = Expr::apply(Op::Max, self.all_of(&arguments[..2], &Type::Number)?);
                (Op::Min, vec![at_least, self.term_of(&arguments[2], &Type::Number)?], Type::Number)
            }
        };
        Ok((Expr::apply(op, operands), ty))
    }
}
