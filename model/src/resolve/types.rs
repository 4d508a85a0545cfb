//! The types of beliefs, fields and expressions.

use super::lookup::Scope;
use super::{Field, NOBODY, Resolved, Resolver, find_agent};
use crate::design::{Design, Policy};
use crate::id::AgentId;
use crate::label::syntax::{Name, Term, TypeSyntax};
use crate::problem::{Mistake, nearest};
use crate::value::Value;

/// Each value of a tracked type is a place.
const MOST_VALUES: f64 = 1001.0;
const LARGEST_BOUND: f64 = 1e9;
pub const BUILT_IN_TYPES: [(&str, Type); 5] = [
    ("bool", Type::Bool),
    ("number", Type::Number),
    ("text", Type::Text),
    ("tag", Type::Tag),
    ("iri", Type::Iri),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int(i32, i32),
    /// An enumeration, or a device's states.
    Symbols(Vec<String>),
    /// An instance of one of these agents, or `nobody`.
    Agents(Vec<AgentId>),
    Number,
    Text,
    Tag,
    /// The name of something in a knowledge graph. Its value is a text.
    Iri,
    List(Box<Type>),
    Table(Box<Type>, Box<Type>),
    /// Sorted by the fields' names.
    Record(Vec<(String, Type)>),
    /// Only a constant has this type.
    Duration,
    /// Stands in for a type that has a mistake of its own, or is that of the items of `[]`. It fits
    /// everything.
    Any,
}

impl Resolver<'_> {
    pub(super) fn ty(&self, syntax: &TypeSyntax) -> Result<Type, Mistake> {
        Ok(match syntax {
            TypeSyntax::Range(min, max) => self.range(min, max)?,
            TypeSyntax::Names(names) => self.named_type(names)?,
            TypeSyntax::List(item) => Type::List(Box::new(self.ty(item)?)),
            TypeSyntax::Table(key, value) => Type::Table(Box::new(self.ty(key)?), Box::new(self.ty(value)?)),
            TypeSyntax::Record(fields) => {
                Type::record(self.fields(fields)?.into_iter().map(|it| (it.name, it.ty)).collect())
            }
        })
    }

    pub(super) fn fields(&self, fields: &[(Name, TypeSyntax)]) -> Result<Vec<Field>, Mistake> {
        refuse_repeats(fields.iter().map(|(name, _)| name))?;
        fields.iter().map(|(name, ty)| Ok(Field { name: name.text.clone(), ty: self.ty(ty)? })).collect()
    }

    fn range(&self, min: &Term, max: &Term) -> Result<Type, Mistake> {
        let span = min.span.start..max.span.end;
        let end = |term| {
            Ok(Scope::of_constant(self).constant(term, &Type::Number)?.as_number().unwrap_or(f64::NAN))
        };
        let (min, max): (f64, f64) = (end(min)?, end(max)?);
        let problem = if min.fract() != 0.0 || max.fract() != 0.0 {
            "a range has whole numbers; use `number` for fractions".to_owned()
        } else if min > max {
            "a range starts with its smaller end".to_owned()
        } else if max - min >= MOST_VALUES || min.abs().max(max.abs()) > LARGEST_BOUND {
            format!(
                "a tracked integer has at most {MOST_VALUES} values, within a billion of 0; use `number` for more"
            )
        } else {
            return Ok(Type::Int(min as i32, max as i32));
        };
        Err(Mistake::new(&span, problem))
    }

    fn named_type(&self, names: &[Name]) -> Result<Type, Mistake> {
        let design = self.design;
        refuse_repeats(names)?;
        if names.iter().any(|name| find_agent(design, name).is_ok()) {
            return names
                .iter()
                .map(|name| find_agent(design, name))
                .collect::<Result<_, _>>()
                .map(Type::Agents);
        }
        let [name] = names else {
            return Ok(Type::Symbols(names.iter().map(|name| name.text.clone()).collect()));
        };
        if name.text == Policy::TYPE {
            let lacking = || Mistake::new(&name.span, "the design has no policy yet");
            return Some(self.policy_type()).filter(|_| !design.policies.is_empty()).ok_or_else(lacking);
        }
        BUILT_IN_TYPES.into_iter().find(|(word, _)| *word == name.text).map(|(_, ty)| ty).ok_or_else(|| {
            let known = BUILT_IN_TYPES
                .map(|(word, _)| word)
                .into_iter()
                .chain(design.agents.iter().map(|it| &*it.name));
            let synonym = match name.text.to_lowercase().as_str() {
                "boolean" => Some("bool"),
                "string" => Some("text"),
                "float" | "real" => Some("number"),
                "int" | "integer" => Some("0..9"),
                "list" => Some("list of number"),
                other => nearest(other, known),
            };
            let mistake = Mistake::new(&name.span, format!("`{}` is not a type", name.text));
            Mistake { suggestion: synonym.map(str::to_owned), ..mistake }
        })
    }
}

pub fn refuse_repeats<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<(), Mistake> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => Err(Mistake::new(&name.span, format!("`{}` is listed twice", name.text))),
        None => Ok(()),
    }
}

impl Type {
    pub fn record(mut fields: Vec<(String, Self)>) -> Self {
        fields.sort_by(|one, other| one.0.cmp(&other.0));
        Self::Record(fields)
    }

    /// Every value of a tracked type, the default first; none for an open type.
    pub fn values(&self, resolved: &Resolved) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Self::Int(min, max) => (*min..=*max).map(|number| Value::number(number.into())).collect(),
            Self::Symbols(members) => members.iter().map(|member| Value::symbol(member)).collect(),
            Self::Agents(agents) => {
                let instances = agents.iter().flat_map(|&agent| resolved.instances_of(agent));
                [Value::symbol(NOBODY)]
                    .into_iter()
                    .chain(instances.map(|id| resolved.instance(id).name.clone()))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// What a belief of an open type starts as.
    pub fn empty(&self) -> Value {
        match self {
            Self::List(_) => Value::List([].into()),
            Self::Table(..) | Self::Record(_) => Value::Table([].into()),
            _ => Value::Missing,
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Bool | Self::Int(..) | Self::Symbols(_) | Self::Agents(_) | Self::Any)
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
            (Self::Any, _)
            | (_, Self::Any)
            | (Self::Int(..) | Self::Number, Self::Int(..) | Self::Number) => true,
            (Self::Symbols(own), Self::Symbols(other)) => other.iter().all(|member| own.contains(member)),
            (Self::Agents(own), Self::Agents(other)) => other.iter().all(|agent| own.contains(agent)),
            (Self::List(own), Self::List(other)) => own.accepts(other),
            (Self::Table(key, value), Self::Table(other_key, other_value)) => {
                key.accepts(other_key) && value.accepts(other_value)
            }
            (Self::Record(own), Self::Record(other)) => {
                own.len() == other.len()
                    && own.iter().zip(other).all(|(own, other)| own.0 == other.0 && own.1.accepts(&other.1))
            }
            _ => self == found,
        }
    }

    /// The least type that accepts both, with what is known in place of `Any`.
    pub fn union(&self, other: &Self) -> Option<Self> {
        fn merged<T: Clone + PartialEq>(own: &[T], other: &[T]) -> Vec<T> {
            own.iter().chain(other.iter().filter(|it| !own.contains(it))).cloned().collect()
        }
        Some(match (self, other) {
            (Self::Any, known) | (known, Self::Any) => known.clone(),
            _ if self == other => self.clone(),
            (Self::Int(..) | Self::Number, Self::Int(..) | Self::Number) => Self::Number,
            (Self::Symbols(own), Self::Symbols(other)) => Self::Symbols(merged(own, other)),
            (Self::Agents(own), Self::Agents(other)) => Self::Agents(merged(own, other)),
            (Self::List(own), Self::List(other)) => Self::List(own.union(other)?.into()),
            (Self::Table(key, value), Self::Table(other_key, other_value)) => {
                Self::Table(key.union(other_key)?.into(), value.union(other_value)?.into())
            }
            (Self::Record(own), Self::Record(other))
                if own.iter().map(|it| &it.0).eq(other.iter().map(|it| &it.0)) =>
            {
                let fields =
                    own.iter().zip(other).map(|(own, other)| Some((own.0.clone(), own.1.union(&other.1)?)));
                Self::Record(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// With every member and agent by name, so that two types that are spelt alike have the same values.
    pub fn spelt(&self, design: &Design) -> String {
        match self {
            Self::List(item) => format!("list of ({})", item.spelt(design)),
            Self::Table(key, value) => {
                format!("table of ({}) to ({})", key.spelt(design), value.spelt(design))
            }
            Self::Record(fields) => {
                fields.iter().map(|(name, ty)| format!("{name}: ({}) ", ty.spelt(design))).collect()
            }
            other => other.describe(design),
        }
    }

    /// Whether two values of these types could be equal.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Agents(own), Self::Agents(others)) if own.iter().any(|agent| others.contains(agent)) => {
                true
            }
            _ => {
                self.accepts(other)
                    || other.accepts(self)
                    || self.members().iter().any(|member| other.members().contains(member))
            }
        }
    }

    pub fn describe(&self, design: &Design) -> String {
        match self {
            Self::Bool => "true or false".to_owned(),
            Self::Int(..) | Self::Number => "a number".to_owned(),
            Self::Symbols(members) => format!("`{}`", members.join(" | ")),
            Self::Agents(agents) if agents.is_empty() => format!("`{NOBODY}`"),
            Self::Agents(agents) => {
                format!(
                    "`{}`",
                    agents
                        .iter()
                        .map(|agent| &*design.agents[agent.index()].name)
                        .collect::<Vec<_>>()
                        .join(" | ")
                )
            }
            Self::Text => "text".to_owned(),
            Self::Tag => "a tag".to_owned(),
            Self::Iri => "an IRI".to_owned(),
            Self::List(item) => format!("a list (each item {})", item.describe(design)),
            Self::Table(key, value) => {
                format!("a table (from {} to {})", key.describe(design), value.describe(design))
            }
            Self::Record(fields) => format!(
                "a record ({})",
                fields.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ")
            ),
            Self::Duration => "a duration such as `5s`".to_owned(),
            Self::Any => "a value".to_owned(),
        }
    }
}
