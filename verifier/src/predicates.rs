//! What the methods need to know of a predicate, beside its truth.

use netwright_model::formula::Predicate;
use netwright_model::id::PlaceId;
use netwright_model::net::Tokens;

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

/// Roughly how many tokens must come or go for the predicate to be as `wanted`. Zero only if it is.
pub fn distance(predicate: &Predicate, wanted: bool, tokens: &impl Fn(PlaceId) -> Tokens) -> u32 {
    let surplus = match predicate {
        Predicate::AtLeast(place, least) => i128::from(tokens(*place)) - i128::from(*least),
        Predicate::SumAtLeast(terms, least) => {
            let term = |&(place, factor): &(PlaceId, i32)| i128::from(tokens(place)) * i128::from(factor);
            terms.iter().map(term).sum::<i128>() - i128::from(*least)
        }
        Predicate::Not(inner) => return distance(inner, !wanted, tokens),
        Predicate::All(parts) | Predicate::Any(parts) => {
            let distances = parts.iter().map(|part| distance(part, wanted, tokens));
            return match matches!(predicate, Predicate::All(_)) == wanted {
                true => distances.fold(0, u32::saturating_add),
                false => distances.min().unwrap_or(u32::MAX),
            };
        }
    };
    u32::try_from(if wanted { -surplus } else { surplus + 1 }.max(0)).unwrap_or(u32::MAX)
}
