//! Lowers conditions and computed values: tracked ones are unfolded exactly, and open ones become
//! open choices.

use std::collections::HashMap;

use super::Compiler;
use super::graph::Point;
use crate::expr::{Expr, Op};
use crate::program::{
    CheckKind, Choice, ChoiceId, NoteKind, Outcome, Outcomes, PlaceKind, Source, Start, Topic, VariableId,
};
use crate::resolve::{Ref, Type};
use crate::value::Value;

pub fn is_open(expr: &Expr<Source>) -> bool {
    expr.reads(|source| source.tracked().is_none())
}

/// Where a computed value goes.
pub struct Target<'a> {
    pub variable: VariableId,
    pub ty: &'a Type,
    /// As in `Door.tries`.
    pub name: String,
    /// Whether the variable holds an old value; otherwise it is an empty field of a message.
    pub is_belief: bool,
}

type Leaf<'l, 'a> = dyn FnMut(&mut Compiler<'a>, &Value) -> Point + 'l;

impl<'a> Compiler<'a> {
    pub(super) fn locate(&self, expr: &Expr<Ref>) -> Expr<Source> {
        self.places.locate(Some(self.instance), expr)
    }

    /// Goes on at `yes` if the condition is `wanted`, and at `no` if it is not, or is missing.
    pub(super) fn branch(
        &mut self,
        condition: &Expr<Source>,
        wanted: bool,
        text: &str,
        yes: Point,
        no: Point,
    ) -> Point {
        match condition {
            Expr::Apply(Op::Not, operands) if condition.reads(|it| it.tracked().is_some()) => {
                self.branch(&operands[0], !wanted, text, yes, no)
            }
            Expr::Apply(op @ (Op::And | Op::Or), operands)
                if condition.reads(|it| it.tracked().is_some()) =>
            {
                let needs_all = (*op == Op::And) == wanted;
                operands.iter().rev().fold(if needs_all { yes } else { no }, |rest, operand| {
                    let (yes, no) = if needs_all { (rest, no) } else { (yes, rest) };
                    self.branch(operand, wanted, text, yes, no)
                })
            }
            _ if is_open(condition) => {
                let says = |verdict: &str| format!("The data decides {verdict} `{text}`");
                let outcomes = vec![(Outcome::Yes, says("for"), yes), (Outcome::No, says("against"), no)];
                self.choose(condition, Topic::Condition(text.to_owned()), Outcomes::Is(wanted), outcomes)
            }
            _ => self.unfold(condition, &mut |_, value| if *value == Value::Bool(wanted) { yes } else { no }),
        }
    }

    /// An open choice that a trace does not remark on.
    pub(super) fn choose_silently(&mut self, condition: &Expr<Source>, yes: Point, no: Point) -> Point {
        let (choice, from) = (self.choice(condition, Outcomes::Is(true)), self.graph.point());
        for (outcome, next) in [(Outcome::Yes, yes), (Outcome::No, no)] {
            self.graph.edge(from, next).starts(Start::Chosen(choice, outcome));
        }
        from
    }

    pub(super) fn choice(&mut self, expr: &Expr<Source>, outcomes: Outcomes) -> ChoiceId {
        self.choices.push(Choice { expr: expr.clone(), outcomes });
        ChoiceId::from(self.choices.len() - 1)
    }

    fn choose(
        &mut self,
        expr: &Expr<Source>,
        topic: Topic,
        all: Outcomes,
        outcomes: Vec<(Outcome, String, Point)>,
    ) -> Point {
        let (choice, from) = (self.choice(expr, all), self.graph.point());
        for (outcome, text, next) in outcomes {
            let note = self.graph.note_on(Some(topic.clone()), NoteKind::OpenChoice, text);
            self.graph.edge(from, next).starts(Start::Chosen(choice, outcome)).says(note);
        }
        from
    }

    /// Reads one tracked variable after another, and goes on where `leaf` says for the result.
    pub(super) fn unfold(&mut self, expr: &Expr<Source>, leaf: &mut Leaf<'_, 'a>) -> Point {
        self.unfold_shared(expr, leaf, &mut HashMap::new())
    }

    /// Paths that leave the same to compute share their tail, so a sum grows with its range.
    fn unfold_shared(
        &mut self,
        expr: &Expr<Source>,
        leaf: &mut Leaf<'_, 'a>,
        done: &mut HashMap<Expr<Source>, Point>,
    ) -> Point {
        if let Some(point) = done.get(expr) {
            return *point;
        }
        let point = match expr.find_read(&Source::tracked) {
            None => leaf(self, &expr.eval(&|_| Value::Missing)),
            Some(variable) => {
                let from = self.graph.point();
                for (value, place) in self.graph.values(variable) {
                    if self.graph.is_full() {
                        break;
                    }
                    let next = self.unfold_shared(&knowing(expr, variable, &value), leaf, done);
                    self.graph.edge(from, next).need(place);
                }
                from
            }
        };
        done.insert(expr.clone(), point);
        point
    }

    pub(super) fn store(&mut self, target: &Target, expr: &Expr<Source>, next: Point) -> Point {
        if *target.ty == Type::Bool {
            let [no, yes] = [false, true].map(|value| {
                let put = self.put(target, &Value::Bool(value), next);
                if target.is_belief { self.graph.clear(target.variable, put) } else { put }
            });
            return self.branch(expr, true, &target.name, yes, no);
        }
        if is_open(expr) {
            return self.store_open(target, expr, next);
        }
        // The old value is taken first, so that the new one can be put without knowing it.
        let done = &mut HashMap::new();
        let leaf = &mut |compiler: &mut Self, value: &Value| compiler.put(target, value, next);
        if !target.is_belief {
            return self.unfold_shared(expr, leaf, done);
        }
        let from = self.graph.point();
        for (old, place) in self.graph.values(target.variable) {
            let compute = self.unfold_shared(&knowing(expr, target.variable, &old), leaf, done);
            self.graph.edge(from, compute).take(place);
        }
        from
    }

    /// Puts a value in the target's empty variable, or ends in a fault if it has no such value.
    fn put(&mut self, target: &Target, value: &Value, next: Point) -> Point {
        let value = value.rounded();
        let Some(place) = self.graph.place_of(target.variable, &value) else {
            let fault = self.out_of_range(target);
            return self.graph.say(NoteKind::Action, format!("{} would become {value}", target.name), fault);
        };
        let next = match target.is_belief {
            true => self.graph.say(NoteKind::Action, format!("{} becomes {value}", target.name), next),
            false => next,
        };
        self.graph.before(next).give(place).from
    }

    fn out_of_range(&mut self, target: &Target) -> Point {
        let range =
            if let Type::Int(min, max) = target.ty { format!(" {min}..{max}") } else { String::new() };
        self.fault(CheckKind::InRange, format!("{} leaves its range{range}", target.name))
    }

    fn store_open(&mut self, target: &Target, expr: &Expr<Source>, next: Point) -> Point {
        let (bounds, values) = (self.bounds(expr), target.ty.values(self.resolved));
        let possible = bounds.low.round()..=bounds.high.round();
        // The choice may read the old value, so the new one waits aside until that is taken.
        let aside = *self.asides.entry(target.variable).or_insert_with(|| {
            self.graph.variable(
                &format!("{} next", target.name),
                PlaceKind::Bookkeeping,
                values.clone(),
                None,
            )
        });
        let mut stored = self.graph.transfer(aside, target.variable, next);
        if target.is_belief {
            stored = self.graph.clear(target.variable, stored);
        }
        let mut outcomes = Vec::new();
        for (index, (value, place)) in self.graph.values(aside).into_iter().enumerate() {
            if value.as_number().is_none_or(|number| possible.contains(&number)) {
                let put = self.graph.before(stored).give(place).from;
                outcomes.push((Outcome::Nth(index), format!("The data makes {} {value}", target.name), put));
            }
        }
        let may_overflow = matches!(*target.ty, Type::Int(min, max) if *possible.start() < min.into() || *possible.end() > max.into());
        if bounds.may_be_missing || may_overflow {
            let text = format!("The data gives {} a value that is missing or out of range", target.name);
            outcomes.push((Outcome::No, text, self.out_of_range(target)));
        }
        self.choose(expr, Topic::ValueOf(target.name.to_string()), Outcomes::Among(values), outcomes)
    }

    /// What is certain of a value, whatever the data. The ends mean something only for a number.
    fn bounds(&self, expr: &Expr<Source>) -> Bounds {
        let exactly = |low, high| Bounds { low, high, may_be_missing: false };
        match expr {
            Expr::Const(Value::Number(number)) => exactly(*number, *number),
            Expr::Const(Value::Symbol(_)) => exactly(0.0, 0.0),
            Expr::Read(Source::Tracked(variable)) => {
                let numbers = self.graph.variables[variable.index()]
                    .values
                    .iter()
                    .filter_map(|(value, _)| value.as_number());
                exactly(
                    numbers.clone().fold(f64::INFINITY, f64::min),
                    numbers.fold(f64::NEG_INFINITY, f64::max),
                )
            }
            Expr::Apply(Op::Round, operands) => {
                let inner = self.bounds(&operands[0]);
                Bounds { low: inner.low.round(), high: inner.high.round(), ..inner }
            }
            Expr::Apply(op @ (Op::Min | Op::Max | Op::Else), operands) => {
                let (left, right) = (self.bounds(&operands[0]), self.bounds(&operands[1]));
                let either = left.may_be_missing || right.may_be_missing;
                let (low, high, may_be_missing) = match op {
                    Op::Min => (left.low.min(right.low), left.high.min(right.high), either),
                    Op::Max => (left.low.max(right.low), left.high.max(right.high), either),
                    _ => (
                        left.low.min(right.low),
                        left.high.max(right.high),
                        left.may_be_missing && right.may_be_missing,
                    ),
                };
                Bounds { low, high, may_be_missing }
            }
            Expr::Const(Value::Missing) => {
                Bounds { low: f64::INFINITY, high: f64::NEG_INFINITY, may_be_missing: true }
            }
            Expr::Apply(Op::If, operands) => {
                let (yes, no) = (self.bounds(&operands[1]), self.bounds(&operands[2]));
                Bounds { low: yes.low.min(no.low), high: yes.high.max(no.high), may_be_missing: true }
            }
            _ => Bounds { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_missing: true },
        }
    }
}

struct Bounds {
    low: f64,
    high: f64,
    may_be_missing: bool,
}

/// What is left of `expr` once a variable's value is known.
pub fn knowing(expr: &Expr<Source>, variable: VariableId, value: &Value) -> Expr<Source> {
    expr.substitute(&|&source| {
        if source == Source::Tracked(variable) { Expr::Const(value.clone()) } else { Expr::Read(source) }
    })
}
