//! What a belief, a field or an expression can be.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::tag::TagId;

#[derive(Clone, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Value {
    /// Not known: a belief that was never set, or a computation that failed.
    #[default]
    Missing,
    Bool(bool),
    /// Always finite; made by [`Value::number`].
    Number(f64),
    /// A member of an enumeration, a device's state, or an agent's name.
    Symbol(Arc<str>),
    Text(Arc<str>),
    Tag(TagId),
    List(Arc<[Value]>),
    /// A table, or a record with its fields' names as keys. Sorted by key.
    Table(Arc<[(Value, Value)]>),
}

impl Value {
    pub fn number(number: f64) -> Self {
        // Adding zero turns -0 into 0, so that equal numbers hash alike.
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Missing }
    }

    pub fn symbol(name: &str) -> Self {
        Self::Symbol(name.into())
    }

    /// A number as a tracked integer would hold it; any other value as it is.
    pub fn rounded(&self) -> Self {
        self.as_number().map_or_else(|| self.clone(), |number| Self::number(number.round()))
    }

    /// This value and everything inside it, each with how deep it lies.
    pub fn parts(&self) -> impl Iterator<Item = (&Self, usize)> {
        let mut waiting = vec![(self, 0)];
        std::iter::from_fn(move || {
            let (part, depth) = waiting.pop()?;
            let inside = |inner| (inner, depth + 1);
            match part {
                Self::List(items) => waiting.extend(items.iter().map(inside)),
                Self::Table(rows) => {
                    waiting.extend(rows.iter().flat_map(|(key, value)| [key, value]).map(inside))
                }
                _ => {}
            }
            Some((part, depth))
        })
    }

    /// Of rows whose keys differ, in any order.
    pub fn table(rows: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by(|one, other| one.0.key_order(&other.0));
        Self::Table(rows.into())
    }

    /// The order of a table's keys.
    pub fn key_order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }

    /// None for anything but a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// None for anything but a table or a record.
    pub fn rows(&self) -> &[(Self, Self)] {
        if let Self::Table(rows) = self { rows } else { &[] }
    }

    pub fn lookup(&self, key: &Self) -> &Self {
        self.rows()
            .binary_search_by(|(other, _)| other.key_order(key))
            .map_or(&Self::Missing, |at| &self.rows()[at].1)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Missing => {}
            Self::Bool(value) => value.hash(state),
            Self::Number(number) => number.to_bits().hash(state),
            Self::Symbol(text) | Self::Text(text) => text.hash(state),
            Self::Tag(tag) => tag.hash(state),
            Self::List(items) => items.hash(state),
            Self::Table(rows) => rows.hash(state),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Symbol(text) | Self::Text(text) => f.write_str(text),
            Self::Tag(tag) => tag.fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Table(rows) => {
                // Only a reasoner's private memory has no key.
                let shown = rows.iter().filter(|(key, _)| *key != Self::Missing);
                write!(
                    f,
                    "{{{}}}",
                    shown.map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
