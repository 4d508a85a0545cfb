//! The types of beliefs, fields and expressions.

use std::fmt;

use super::{NOBODY, find_agent};
use crate::design::Design;
use crate::label::syntax::{Name, TypeSyntax};
use crate::problem::{Mistake, nearest};
use crate::value::Value;

/// Each value of a tracked type is a place.
const MOST_VALUES: f64 = 1001.0;
const LARGEST_BOUND: f64 = 1e9;
const BUILT_IN: [(&str, Type); 4] =
    [("bool", Type::Bool), ("number", Type::Number), ("text", Type::Text), ("tag", Type::Tag)];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int(i32, i32),
    /// An enumeration, a device's states, or `nobody` and some agents.
    Symbols(Vec<String>),
    Number,
    Text,
    Tag,
    List(Box<Type>),
    /// Stands in for a type that has a mistake of its own, and fits everything.
    Broken,
}

impl Type {
    pub fn resolve(design: &Design, syntax: &TypeSyntax) -> Result<Self, Mistake> {
        match syntax {
            TypeSyntax::Range { min, max, span } => {
                let problem = if min.fract() != 0.0 || max.fract() != 0.0 {
                    "a range has whole numbers; use `number` for fractions".to_owned()
                } else if min > max {
                    "a range starts with its smaller end".to_owned()
                } else if max - min >= MOST_VALUES || min.abs().max(max.abs()) > LARGEST_BOUND {
                    format!(
                        "a tracked integer has at most {MOST_VALUES} values, within a billion of 0; use `number` for more"
                    )
                } else {
                    return Ok(Self::Int(*min as i32, *max as i32));
                };
                Err(Mistake::new(span, problem))
            }
            TypeSyntax::Names(names) => Self::of_names(design, names),
        }
    }

    fn of_names(design: &Design, names: &[Name]) -> Result<Self, Mistake> {
        let mut members: Vec<String> = Vec::new();
        if names.iter().any(|name| find_agent(design, name).is_ok()) {
            names.iter().try_for_each(|name| find_agent(design, name).map(drop))?;
            members.push(NOBODY.to_owned());
        } else if let [name] = names {
            let found = BUILT_IN.into_iter().find(|(word, _)| *word == name.text);
            return found.map(|(_, ty)| ty).ok_or_else(|| {
                let known = BUILT_IN
                    .map(|(word, _)| word)
                    .into_iter()
                    .chain(design.agents.iter().map(|it| &*it.name));
                let synonym = match name.text.to_lowercase().as_str() {
                    "boolean" => Some("bool"),
                    "string" => Some("text"),
                    "float" | "real" => Some("number"),
                    "int" | "integer" => Some("0..9"),
                    other => nearest(other, known),
                };
                let mistake = Mistake::new(&name.span, format!("`{}` is not a type", name.text));
                Mistake { suggestion: synonym.map(str::to_owned), ..mistake }
            });
        }
        for name in names {
            if members.contains(&name.text) {
                return Err(Mistake::new(&name.span, format!("`{}` is listed twice", name.text)));
            }
            members.push(name.text.clone());
        }
        Ok(Self::Symbols(members))
    }

    /// Every value of a tracked type, the default first; none for an open type.
    pub fn values(&self) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Self::Int(min, max) => (*min..=*max).map(|number| Value::number(number.into())).collect(),
            Self::Symbols(members) => members.iter().map(|member| Value::symbol(member)).collect(),
            Self::Number | Self::Text | Self::Tag | Self::List(_) | Self::Broken => Vec::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Number | Self::Text | Self::Tag | Self::List(_))
    }

    pub fn members(&self) -> &[String] {
        match self {
            Self::Symbols(members) => members,
            _ => &[],
        }
    }

    /// Whether a value of type `found` may be stored here. An integer's range is the verifier's job.
    pub fn accepts(&self, found: &Self) -> bool {
        match (self, found) {
            (Self::Broken, _)
            | (_, Self::Broken)
            | (Self::Int(..) | Self::Number, Self::Int(..) | Self::Number) => true,
            (Self::Symbols(own), Self::Symbols(other)) => other.iter().all(|member| own.contains(member)),
            (Self::List(own), Self::List(other)) => own.accepts(other),
            _ => self == found,
        }
    }

    /// Whether two values of these types could be equal.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.accepts(other) || self.members().iter().any(|member| other.members().contains(member))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("true or false"),
            Self::Int(..) | Self::Number => f.write_str("a number"),
            Self::Symbols(members) => write!(f, "`{}`", members.join(" | ")),
            Self::Text => f.write_str("text"),
            Self::Tag => f.write_str("a tag"),
            Self::List(_) => f.write_str("a list"),
            Self::Broken => f.write_str("a value"),
        }
    }
}
