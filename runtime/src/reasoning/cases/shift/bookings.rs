//! When the other planners' bookings leave a task no unit of a resource.

use std::collections::BTreeMap;

use netwright_model::program::cases::column;
use netwright_model::value::Value;

use super::EVER;
use crate::reasoning::cases::rows::{self, Key, Seconds};

/// For each resource, when the others take a unit (1) or give one back (-1), in order.
pub type Use = BTreeMap<Key, Vec<(Seconds, i64)>>;

/// Without the bookings that give a priority below `least`.
pub fn others_use(bookings: &Value, began: Seconds, least: i64) -> Use {
    let mut all = Use::new();
    for booking in bookings.rows().iter().flat_map(|(_, own)| own.items()) {
        let numbers: Option<Vec<_>> = booking.items().iter().map(rows::key).collect();
        if let Some(&[resource, from, until, ref priority @ ..]) = numbers.as_deref()
            && priority.iter().all(|it| *it >= least)
        {
            let [from, until] = [from, until].map(|time| time.saturating_sub(began).clamp(-EVER, EVER));
            all.entry(resource).or_default().extend([(from, 1), (until.max(from), -1)]);
        }
    }
    all.values_mut().for_each(|changes| changes.sort_unstable());
    all
}

pub fn units(resources: &Value, resource: Key) -> i64 {
    rows::find(resources, resource)
        .and_then(|it| it.get(column::UNITS).as_number())
        .map_or(0, |it| it.max(0.0) as i64)
}

/// When the others leave too few units for a task with these needs.
pub fn blocked(needs: &[Key], resources: &Value, others: &Use) -> Vec<[Seconds; 2]> {
    let mut spans = Vec::new();
    for own in needs.chunk_by(Key::eq) {
        let mut spare = units(resources, own[0]) - own.len() as i64;
        if spare < 0 {
            return vec![[-EVER, EVER]];
        }
        for pair in others.get(&own[0]).map_or(&[][..], Vec::as_slice).windows(2) {
            spare = spare.saturating_sub(pair[0].1);
            spans.extend((spare < 0 && pair[0].0 < pair[1].0).then_some([pair[0].0, pair[1].0]));
        }
    }
    spans.sort_unstable();
    spans.dedup_by(|next, kept| (next[0] <= kept[1]).then(|| kept[1] = kept[1].max(next[1])).is_some());
    spans
}
