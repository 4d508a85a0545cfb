//! The reasoners that work on the site's tables. Two of them learn from cases.

pub mod assigner;
pub mod book;
pub mod locator;
mod rows;
pub mod shift;

use netwright_model::program::reasoner::field;
use netwright_model::value::Value;

use super::Record;

/// Writes a reasoner's fields into its belief, with the last of its reasons if it has any.
fn publish<const N: usize>(belief: &mut Value, fields: [(&str, Value); N], reasons: &[String]) {
    let mut record = Record::of(belief);
    fields.into_iter().for_each(|(name, value)| record.set(name, value));
    reasons.last().into_iter().for_each(|why| record.set(field::WHY, Value::Text(why.as_str().into())));
    *belief = record.into();
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}
