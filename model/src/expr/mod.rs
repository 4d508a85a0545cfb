//! Expressions and their one evaluator: the compiler folds tracked values with it, and the engine
//! computes open ones.
//!
//! A failed computation is `Missing`, and so is anything computed from it, except that `false and
//! missing` is false and `true or missing` is true. A condition holds only when it is `true`.

mod operations;

use serde::{Deserialize, Serialize};

use crate::value::Value;

/// `R` says where a value is read from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr<R> {
    Const(Value),
    Read(R),
    Apply(Op, Vec<Expr<R>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Not,
    /// `And` and `Or` take any number of operands.
    And,
    Or,
    Equal,
    Differs,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Abs,
    Round,
    /// The left value unless it is missing.
    Else,
    /// A condition, the value if it holds, and the value if its negation does.
    If,
    List,
    /// Keys and values in turn.
    Table,
    /// A list's item, counted from 1, or a table's value for a key.
    Item,
    /// A collection, a position or key, and the value to put there.
    With,
    Without,
    Append,
    Size,
    Keys,
    Sum,
    /// A knowledge graph, the name of one of its queries, and the arguments.
    Consult,
    /// A table's rows that have a value, or that have these fields of a record.
    Only,
}

impl<R> Expr<R> {
    pub fn bool(value: bool) -> Self {
        Self::Const(Value::Bool(value))
    }

    pub fn is(&self, truth: bool) -> bool {
        matches!(self, Self::Const(Value::Bool(value)) if *value == truth)
    }

    /// Applies `op`, at once if its operands are known.
    pub fn apply(op: Op, mut operands: Vec<Self>) -> Self {
        if let Op::And | Op::Or = op {
            let decisive = op == Op::Or;
            if operands.iter().any(|operand| operand.is(decisive)) {
                return Self::bool(decisive);
            }
            operands.retain(|operand| !operand.is(!decisive));
            if operands.len() == 1 {
                return operands.remove(0);
            }
        }
        if let (Op::If, [Self::Const(Value::Bool(truth)), _, _]) = (op, &operands[..]) {
            return operands.swap_remove(if *truth { 1 } else { 2 });
        }
        let constant = |operand: &Self| match operand {
            Self::Const(value) => Some(value.clone()),
            _ => None,
        };
        match operands.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(values) => Self::Const(op.apply(values.into_iter())),
            None => Self::Apply(op, operands),
        }
    }

    /// Where no knowledge graph is at hand, so that a query's answer is missing.
    pub fn eval(&self, read: &impl Fn(&R) -> Value) -> Value {
        self.eval_with(read, &|_, _| Value::Missing)
    }

    /// `consult` gets a knowledge graph, and the other operands of [`Op::Consult`].
    pub fn eval_with(&self, read: &impl Fn(&R) -> Value, consult: &impl Fn(&R, &[Value]) -> Value) -> Value {
        match self {
            Self::Const(value) => value.clone(),
            Self::Read(source) => read(source),
            Self::Apply(op, operands) => match &operands[..] {
                [Self::Read(graph), rest @ ..] if *op == Op::Consult => {
                    consult(graph, &rest.iter().map(|it| it.eval_with(read, consult)).collect::<Vec<_>>())
                }
                [left, right] if !matches!(op, Op::And | Op::Or | Op::List | Op::Table) => {
                    op.on_two(left.eval_with(read, consult), right.eval_with(read, consult))
                }
                [condition, yes, no] if *op == Op::If => match condition.eval_with(read, consult) {
                    Value::Bool(truth) => if truth { yes } else { no }.eval_with(read, consult),
                    _ => Value::Missing,
                },
                _ => op.apply(operands.iter().map(|operand| operand.eval_with(read, consult))),
            },
        }
    }

    pub fn substitute<S>(&self, replace: &impl Fn(&R) -> Expr<S>) -> Expr<S> {
        match self {
            Self::Const(value) => Expr::Const(value.clone()),
            Self::Read(source) => replace(source),
            Self::Apply(op, operands) => {
                Expr::apply(*op, operands.iter().map(|operand| operand.substitute(replace)).collect())
            }
        }
    }

    /// The first thing read, from the left, that `pick` accepts.
    pub fn find_read<T>(&self, pick: &impl Fn(&R) -> Option<T>) -> Option<T> {
        match self {
            Self::Const(_) => None,
            Self::Read(source) => pick(source),
            Self::Apply(_, operands) => operands.iter().find_map(|operand| operand.find_read(pick)),
        }
    }

    pub fn applies(&self, wanted: Op) -> bool {
        matches!(self, Self::Apply(op, operands) if *op == wanted || operands.iter().any(|it| it.applies(wanted)))
    }

    pub fn reads(&self, test: impl Fn(&R) -> bool) -> bool {
        self.find_read(&|source| test(source).then_some(())).is_some()
    }

    pub fn for_each_read(&self, visit: &mut impl FnMut(&R)) {
        match self {
            Self::Const(_) => {}
            Self::Read(source) => visit(source),
            Self::Apply(_, operands) => operands.iter().for_each(|operand| operand.for_each_read(visit)),
        }
    }
}
