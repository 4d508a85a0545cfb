//! Resolves the designer's properties.

use super::lookup::Scope;
use super::{Case, Property, Resolver, Type, keep};
use crate::design::Element;
use crate::expr::Expr;
use crate::id::with_ids;
use crate::label::parse_claim;
use crate::label::syntax::{Binder, Claim};
use crate::problem::Mistake;

impl Resolver<'_> {
    pub(super) fn properties(&mut self) {
        for (id, property) in with_ids(&self.design.properties) {
            let claim = match property.claim.trim() {
                "" => Err(Mistake::new(&(0..0), "it has no claim yet")),
                _ => parse_claim(&property.claim),
            };
            let resolved = claim.and_then(|claim| {
                let cases = cases(&Scope::of_property(self), &claim, &claim.for_every, "")?;
                Ok(Property { form: claim.form, cases, every_step: claim.every_step })
            });
            let resolved = keep(&mut self.problems, Element::Property(id), &property.claim, resolved);
            self.resolved.properties.extend(resolved);
        }
    }
}

fn cases(scope: &Scope, claim: &Claim, binders: &[Binder], bindings: &str) -> Result<Vec<Case>, Mistake> {
    let Some((binder, rest)) = binders.split_first() else {
        let condition = scope.term_of(&claim.condition, &Type::Bool)?;
        let outcome =
            claim.outcome.as_ref().map_or(Ok(Expr::bool(true)), |term| scope.term_of(term, &Type::Bool))?;
        return Ok(vec![Case { bindings: bindings.to_owned(), condition, outcome }]);
    };
    let separator = if bindings.is_empty() { "" } else { ", " };
    let each = scope.for_each(binder, |inner, name| {
        cases(inner, claim, rest, &format!("{bindings}{separator}{} = {name}", binder.variable.text))
    })?;
    Ok(each.into_iter().flatten().collect())
}
