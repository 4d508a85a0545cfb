//! The places that a predicate speaks of.

use netwright_model::formula::Predicate;
use netwright_model::id::PlaceId;

pub fn for_each_place(predicate: &Predicate, visit: &mut impl FnMut(PlaceId)) {
    match predicate {
        Predicate::AtLeast(place, _) => visit(*place),
        Predicate::SumAtLeast(terms, _) => terms.iter().for_each(|(place, _)| visit(*place)),
        Predicate::Not(inner) => for_each_place(inner, visit),
        Predicate::All(parts) | Predicate::Any(parts) => {
            parts.iter().for_each(|part| for_each_place(part, visit))
        }
    }
}

/// For each of that many places, whether one of the predicates reads it.
pub fn observed<'a>(places: usize, predicates: impl IntoIterator<Item = &'a Predicate>) -> Vec<bool> {
    let mut is_read = vec![false; places];
    for predicate in predicates {
        for_each_place(predicate, &mut |place| is_read[place.index()] = true);
    }
    is_read
}

/// The same predicate, for a net in which each place has the number given here.
pub fn renumbered(predicate: &Predicate, numbers: &[PlaceId]) -> Predicate {
    let each = |parts: &[Predicate]| parts.iter().map(|part| renumbered(part, numbers)).collect();
    match predicate {
        Predicate::AtLeast(place, least) => Predicate::AtLeast(numbers[place.index()], *least),
        Predicate::SumAtLeast(terms, least) => Predicate::SumAtLeast(
            terms.iter().map(|&(place, factor)| (numbers[place.index()], factor)).collect(),
            *least,
        ),
        Predicate::Not(inner) => renumbered(inner, numbers).negated(),
        Predicate::All(parts) => Predicate::All(each(parts)),
        Predicate::Any(parts) => Predicate::Any(each(parts)),
    }
}
