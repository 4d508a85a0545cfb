//! Expressions and their one evaluator: the compiler folds tracked values with it, and the engine
//! computes open ones.
//!
//! A failed computation is `Missing`, and so is anything computed from it, except that `false and
//! missing` is false and `true or missing` is true. A condition holds only when it is `true`.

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
    List,
}

impl<R> Expr<R> {
    pub fn bool(value: bool) -> Self {
        Self::Const(Value::Bool(value))
    }

    /// Applies `op`, at once if its operands are known.
    pub fn apply(op: Op, operands: Vec<Self>) -> Self {
        let constant = |operand: &Self| match operand {
            Self::Const(value) => Some(value.clone()),
            _ => None,
        };
        match operands.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(values) => Self::Const(op.apply(values.into_iter())),
            None => Self::Apply(op, operands),
        }
    }

    pub fn eval(&self, read: &impl Fn(&R) -> Value) -> Value {
        match self {
            Self::Const(value) => value.clone(),
            Self::Read(source) => read(source),
            Self::Apply(op, operands) => op.apply(operands.iter().map(|operand| operand.eval(read))),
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

    pub fn reads(&self, test: impl Fn(&R) -> bool) -> bool {
        self.find_read(&|source| test(source).then_some(())).is_some()
    }
}

impl Op {
    fn apply(self, mut operands: impl Iterator<Item = Value>) -> Value {
        use Value::{Bool, Missing, Number};
        if self == Self::List {
            return Value::List(operands.collect());
        }
        let left = operands.next().unwrap_or_default();
        let right = operands.next().unwrap_or_default();
        match (self, &left, &right) {
            (Self::Not, Bool(value), _) => Bool(!value),
            (Self::Negate, Number(value), _) => Value::number(-value),
            (Self::Abs, Number(value), _) => Value::number(value.abs()),
            (Self::Round, Number(value), _) => Value::number(value.round()),
            (Self::And, Bool(false), _) | (Self::And, _, Bool(false)) => Bool(false),
            (Self::Or, Bool(true), _) | (Self::Or, _, Bool(true)) => Bool(true),
            (Self::Else, Missing, _) => right,
            (Self::Else, ..) => left,
            (_, Missing, _) | (_, _, Missing) => Missing,
            (Self::And | Self::Or, ..) => left,
            (Self::Equal, ..) => Bool(left == right),
            (Self::Differs, ..) => Bool(left != right),
            (Self::In, _, Value::List(items)) if items.contains(&left) => Bool(true),
            (Self::In, _, Value::List(items)) if !items.contains(&Missing) => Bool(false),
            (_, &Number(left), &Number(right)) => self.compute(left, right),
            _ => Missing,
        }
    }

    fn compute(self, left: f64, right: f64) -> Value {
        match self {
            Self::Less => Value::Bool(left < right),
            Self::AtMost => Value::Bool(left <= right),
            Self::Greater => Value::Bool(left > right),
            Self::AtLeast => Value::Bool(left >= right),
            Self::Add => Value::number(left + right),
            Self::Subtract => Value::number(left - right),
            Self::Multiply => Value::number(left * right),
            Self::Divide => Value::number(left / right),
            Self::Remainder => Value::number(left.rem_euclid(right)),
            Self::Min => Value::number(left.min(right)),
            Self::Max => Value::number(left.max(right)),
            _ => Value::Missing,
        }
    }
}
