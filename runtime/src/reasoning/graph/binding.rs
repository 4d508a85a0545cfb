//! Gives a parsed query's variables values. They enter its algebra as terms, and never its text.

use oxrdf::{Literal, Variable};
use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, Function, GraphPattern, OrderExpression};
use spargebra::term::GroundTerm;

use super::metered::CHARGE;

/// Work is counted in terms, so every row carries one under this name, which no query can spell.
const TOLL: &str = "-toll";

struct Given {
    variables: Vec<Variable>,
    row: Vec<Option<GroundTerm>>,
}

/// As a `SELECT`, so that an `ASK` shows what made it true.
pub fn bound(query: &Query, values: Vec<(Variable, GroundTerm)>) -> Query {
    let (Query::Select { pattern, base_iri, .. }
    | Query::Ask { pattern, base_iri, .. }
    | Query::Construct { pattern, base_iri, .. }
    | Query::Describe { pattern, base_iri, .. }) = query;
    let toll = (Variable::new_unchecked(TOLL), Literal::from(true).into());
    let (variables, row) = values.into_iter().chain([toll]).map(|(name, term)| (name, Some(term))).unzip();
    let mut pattern = pattern.clone();
    Given { variables, row }.bind_select(&mut pattern);
    Query::Select { dataset: None, pattern, base_iri: base_iri.clone() }
}

impl Given {
    /// Leaves the selection's columns and order alone.
    fn bind_select(&self, pattern: &mut GraphPattern) {
        use GraphPattern::*;
        match pattern {
            Slice { inner, .. } | Distinct { inner } | Reduced { inner } => self.bind_select(inner),
            Project { inner, .. } => self.bind(inner),
            _ => self.bind_apart(pattern, self.own_variables(pattern)),
        }
    }

    fn own_variables(&self, pattern: &GraphPattern) -> Vec<Variable> {
        let mut own = Vec::new();
        pattern.on_in_scope_variable(|it| {
            own.extend((!self.variables.contains(it) && !own.contains(it)).then(|| it.clone()));
        });
        own
    }

    /// The values hold inside the pattern, whose rows keep only these variables.
    fn bind_apart(&self, pattern: &mut GraphPattern, variables: Vec<Variable>) {
        self.bind(pattern);
        *pattern = GraphPattern::Project { inner: Box::new(std::mem::take(pattern)), variables };
    }

    /// Joins the values to every part that would not have them, so that they hold in all scopes.
    fn bind(&self, pattern: &mut GraphPattern) {
        use GraphPattern::*;
        match pattern {
            Join { left, right } | Union { left, right } => {
                return [left, right].into_iter().for_each(|side| self.bind(side));
            }
            LeftJoin { left, right, expression } => {
                expression.iter_mut().for_each(|it| self.bind_within(it));
                return [left, right].into_iter().for_each(|side| self.bind(side));
            }
            // The values stand for constants, so the sides do not share them. Sides that share nothing remove nothing.
            Minus { left, right } => {
                let (kept, mut shared) = (self.own_variables(left), self.own_variables(right));
                shared.retain(|it| kept.contains(it));
                self.bind(left);
                return match shared.is_empty() {
                    true => *pattern = std::mem::take(left),
                    false => self.bind_apart(right, shared),
                };
            }
            Filter { inner, expr: expression } | Extend { inner, expression, .. } => {
                self.bind_within(expression);
                return self.bind(inner);
            }
            OrderBy { inner, expression } => {
                for OrderExpression::Asc(key) | OrderExpression::Desc(key) in expression {
                    self.bind_within(key);
                }
                return self.bind(inner);
            }
            Graph { inner, .. } => return self.bind(inner),
            Group { inner, aggregates, .. } => {
                for (_, aggregate) in aggregates {
                    if let AggregateExpression::FunctionCall { expr, .. } = aggregate {
                        self.bind_within(expr);
                    }
                }
                self.bind(inner);
            }
            Slice { .. } | Distinct { .. } | Reduced { .. } | Project { .. } => self.bind_select(pattern),
            Bgp { .. } | Path { .. } | Values { .. } | Service { .. } => {}
        }
        let values = Values { variables: self.variables.clone(), bindings: vec![self.row.clone()] };
        *pattern = Join { left: Box::new(values), right: Box::new(std::mem::take(pattern)) };
    }

    fn bind_within(&self, expression: &mut Expression) {
        use Expression::*;
        let parts: Vec<&mut Expression> = match expression {
            NamedNode(_) | Literal(_) | Variable(_) | Bound(_) => return,
            Exists(pattern) => return self.bind(pattern),
            UnaryPlus(a) | UnaryMinus(a) | Not(a) => vec![a],
            Or(a, b) | And(a, b) | Equal(a, b) | SameTerm(a, b) => vec![a, b],
            Greater(a, b) | GreaterOrEqual(a, b) | Less(a, b) | LessOrEqual(a, b) => vec![a, b],
            Add(a, b) | Subtract(a, b) | Multiply(a, b) | Divide(a, b) => vec![a, b],
            If(a, b, c) => vec![a, b, c],
            In(a, all) => all.iter_mut().chain([&mut **a]).collect(),
            Coalesce(all) => all.iter_mut().collect(),
            FunctionCall(function, all) => {
                // Its result can be as long as the product of its text and its replacement.
                for text in all.iter_mut().step_by(2).filter(|_| *function == Function::Replace) {
                    let inner = std::mem::replace(text, Coalesce(Vec::new()));
                    *text = FunctionCall(Function::Custom(CHARGE.into()), vec![inner]);
                }
                all.iter_mut().collect()
            }
        };
        parts.into_iter().for_each(|part| self.bind_within(part));
    }
}
