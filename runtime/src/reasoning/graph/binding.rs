//! Gives a parsed query's variables values. They enter its algebra as terms, and never its text.

use oxrdf::Variable;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use spargebra::term::GroundTerm;

/// As a `SELECT`, so that an `ASK` shows what made it true.
pub fn bound(query: &Query, values: Vec<(Variable, GroundTerm)>) -> Query {
    let (Query::Select { pattern, base_iri, .. }
    | Query::Ask { pattern, base_iri, .. }
    | Query::Construct { pattern, base_iri, .. }
    | Query::Describe { pattern, base_iri, .. }) = query;
    let mut pattern = pattern.clone();
    if !values.is_empty() {
        let (variables, row) = values.into_iter().map(|(variable, term)| (variable, Some(term))).unzip();
        bind_select(&mut pattern, &GraphPattern::Values { variables, bindings: vec![row] });
    }
    Query::Select { dataset: None, pattern, base_iri: base_iri.clone() }
}

/// Leaves the selection's columns and order alone.
fn bind_select(pattern: &mut GraphPattern, values: &GraphPattern) {
    use GraphPattern::*;
    match pattern {
        Slice { inner, .. } | Distinct { inner } | Reduced { inner } => bind_select(inner, values),
        Project { inner, .. } => bind(inner, values),
        _ => bind(pattern, values),
    }
}

/// Joins the values to every part that would not have them, so that they hold in all scopes.
fn bind(pattern: &mut GraphPattern, values: &GraphPattern) {
    use GraphPattern::*;
    match pattern {
        Join { left, right }
        | LeftJoin { left, right, .. }
        | Union { left, right }
        | Minus { left, right } => {
            return [left, right].into_iter().for_each(|side| bind(side, values));
        }
        Filter { inner, .. } | Graph { inner, .. } | Extend { inner, .. } | OrderBy { inner, .. } => {
            return bind(inner, values);
        }
        Group { inner, .. } => bind(inner, values),
        Slice { .. } | Distinct { .. } | Reduced { .. } | Project { .. } => bind_select(pattern, values),
        Bgp { .. } | Path { .. } | Values { .. } | Service { .. } => {}
    }
    *pattern = Join { left: Box::new(values.clone()), right: Box::new(std::mem::take(pattern)) };
}
