//! What each operation does to values.

use super::Op;
use crate::value::Value::{self, Bool, List, Missing, Number, Table};

impl Op {
    pub(super) fn apply(self, mut operands: impl Iterator<Item = Value>) -> Value {
        match self {
            Self::And | Self::Or => {
                let decisive = self == Self::Or;
                let mut result = Bool(!decisive);
                for operand in operands {
                    match operand {
                        Bool(truth) if truth == decisive => return operand,
                        Bool(_) => {}
                        _ => result = Missing,
                    }
                }
                result
            }
            Self::List => List(operands.collect()),
            Self::Table => {
                let mut table = Table([].into());
                while let (Some(key), Some(value)) = (operands.next(), operands.next()) {
                    table = with(table, &key, value);
                }
                table
            }
            _ => {
                let mut next = || operands.next().unwrap_or_default();
                match (next(), next()) {
                    (collection, key) if self == Self::With => with(collection, &key, next()),
                    (left, right) => self.on_two(left, right),
                }
            }
        }
    }

    /// An operation with one operand is given `Missing` as the other.
    #[inline]
    pub(super) fn on_two(self, left: Value, right: Value) -> Value {
        match (left, right) {
            (Number(left), Number(right)) => self.compute(left, right),
            (left, right) => self.combine(left, right),
        }
    }

    fn combine(self, left: Value, right: Value) -> Value {
        match (self, &left, &right) {
            (Self::Not, Bool(value), _) => Bool(!value),
            (Self::Negate, Number(value), _) => Value::number(-value),
            (Self::Abs, Number(value), _) => Value::number(value.abs()),
            (Self::Round, Number(value), _) => Value::number(value.round()),
            (Self::Size, List(items), _) => Value::number(items.len() as f64),
            (Self::Size, Table(rows), _) => Value::number(rows.len() as f64),
            (Self::Keys, Table(rows), _) => List(rows.iter().map(|(key, _)| key.clone()).collect()),
            (Self::Sum, List(items), _) => {
                items.iter().map(Value::as_number).sum::<Option<f64>>().map_or(Missing, Value::number)
            }
            (Self::Else, Missing, _) => right,
            // A collection outlives one bad reading.
            (Self::Else, ..) | (Self::Append | Self::Without, _, Missing) => left,
            (_, Missing, _) | (_, _, Missing) => Missing,
            (Self::Equal, ..) => Bool(left == right),
            (Self::Differs, ..) => Bool(left != right),
            (Self::In, _, List(items)) if items.contains(&left) => Bool(true),
            (Self::In, _, List(items)) if !items.contains(&Missing) => Bool(false),
            (Self::In, _, Table(rows)) => Bool(find(rows, &left).is_ok()),
            (Self::Item, List(items), _) => position(items, &right).map_or(Missing, |at| items[at].clone()),
            (Self::Item, Table(_), _) => left.lookup(&right).clone(),
            (Self::Only, Table(rows), _) => only(rows, &right),
            (Self::Append, List(items), _) => List(items.iter().cloned().chain([right]).collect()),
            (Self::Without, List(items), _) => {
                List(items.iter().filter(|item| **item != right).cloned().collect())
            }
            (Self::Without, Table(rows), _) => {
                Table(rows.iter().filter(|(key, _)| *key != right).cloned().collect())
            }
            _ => Missing,
        }
    }

    #[inline]
    fn compute(self, left: f64, right: f64) -> Value {
        match self {
            Self::Equal => Bool(left == right),
            Self::Differs => Bool(left != right),
            Self::Less => Bool(left < right),
            Self::AtMost => Bool(left <= right),
            Self::Greater => Bool(left > right),
            Self::AtLeast => Bool(left >= right),
            Self::Add => Value::number(left + right),
            Self::Subtract => Value::number(left - right),
            Self::Multiply => Value::number(left * right),
            Self::Divide => Value::number(left / right),
            Self::Remainder => Value::number(left.rem_euclid(right)),
            Self::Min => Value::number(left.min(right)),
            Self::Max => Value::number(left.max(right)),
            Self::Else => Number(left),
            _ => Missing,
        }
    }
}

fn only(rows: &[(Value, Value)], like: &Value) -> Value {
    let fits = |row: &Value| match like {
        Table(fields) => fields.iter().all(|(name, value)| *value != Missing && row.lookup(name) == value),
        _ => row == like,
    };
    Table(rows.iter().filter(|(_, row)| fits(row)).cloned().collect())
}

fn position(items: &[Value], number: &Value) -> Option<usize> {
    let number = number
        .as_number()
        .filter(|number| number.fract() == 0.0 && (1.0..=items.len() as f64).contains(number))?;
    Some(number as usize - 1)
}

fn find(rows: &[(Value, Value)], key: &Value) -> Result<usize, usize> {
    rows.binary_search_by(|(other, _)| other.key_order(key))
}

/// A missing key, or a position that the list does not have, changes nothing.
fn with(collection: Value, key: &Value, value: Value) -> Value {
    match &collection {
        Table(rows) if *key != Missing => {
            let mut rows = rows.to_vec();
            match find(&rows, key) {
                Ok(at) => rows[at].1 = value,
                Err(at) => rows.insert(at, (key.clone(), value)),
            }
            Table(rows.into())
        }
        List(items) => position(items, key).map_or(collection.clone(), |at| {
            let mut items = items.to_vec();
            items[at] = value;
            List(items.into())
        }),
        _ => collection,
    }
}
