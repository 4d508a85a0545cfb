//! Values as RDF terms, and back.

use jiff::Timestamp;
use netwright_model::program::knowledge::Sort;
use netwright_model::value::Value;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNode};
use spargebra::term::{GroundTerm, Term};

use crate::engine::Millis;

/// `None` for a missing value, or one of another sort.
pub fn term(value: &Value, sort: &Sort) -> Option<GroundTerm> {
    let literal = match (sort, value) {
        (Sort::Iri, Value::Text(iri)) => return NamedNode::new(&**iri).ok().map(GroundTerm::from),
        (Sort::Bool, Value::Bool(truth)) => Literal::from(*truth),
        // As Turtle reads `21` and `21.5`, so that a pattern matches either.
        (Sort::Number, Value::Number(number)) if number.abs() >= 1e15 => Literal::from(*number),
        (Sort::Number, Value::Number(number)) if number.fract() == 0.0 => Literal::from(*number as i64),
        (Sort::Number, Value::Number(number)) => {
            let digits = if number.abs() < 0.01 { format!("{number:.17}") } else { number.to_string() };
            Literal::new_typed_literal(digits.trim_end_matches('0'), xsd::DECIMAL)
        }
        (Sort::Text, Value::Text(_)) | (Sort::Tag, Value::Tag(_)) | (Sort::Among(_), Value::Symbol(_)) => {
            Literal::new_simple_literal(value.to_string())
        }
        _ => return None,
    };
    Some(literal.into())
}

pub fn moment(at: Millis) -> Literal {
    let at = Timestamp::from_millisecond(at.try_into().unwrap_or(i64::MAX)).unwrap_or(Timestamp::MAX);
    Literal::new_typed_literal(at.to_string(), xsd::DATE_TIME)
}

/// Missing for a term of another sort.
pub fn value(term: &Term, sort: &Sort) -> Value {
    match (sort, term) {
        (Sort::Iri, Term::NamedNode(iri)) => Value::Text(iri.as_str().into()),
        (Sort::Bool, Term::Literal(it)) if it.datatype() == xsd::BOOLEAN => {
            Value::Bool(["true", "1"].contains(&it.value()))
        }
        (Sort::Number, Term::Literal(it)) if it.datatype() != xsd::STRING => {
            it.value().parse().map_or(Value::Missing, Value::number)
        }
        (Sort::Text, Term::Literal(it)) if it.datatype() == xsd::STRING || it.language().is_some() => {
            Value::Text(it.value().into())
        }
        (Sort::Tag, Term::Literal(it)) => it.value().parse().map_or(Value::Missing, Value::Tag),
        (Sort::Among(all), Term::Literal(it)) => {
            Some(Value::symbol(it.value())).filter(|it| all.contains(it)).unwrap_or_default()
        }
        _ => Value::Missing,
    }
}
