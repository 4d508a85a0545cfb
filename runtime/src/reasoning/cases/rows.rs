//! Reading the records of the site's tables.

use std::hash::{Hash, Hasher};

use fnv::FnvHasher;
use netwright_model::id::TableId;
use netwright_model::program::cases::column;
use netwright_model::value::Value;

/// A record's key.
pub type Key = i64;
pub type Seconds = i64;

/// About two years. Longer times count as this, so that no sum overflows.
const MOST_MINUTES: f64 = 1e6;

#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a Value);

pub fn key(value: &Value) -> Option<Key> {
    value.as_number().filter(|number| number.fract() == 0.0).map(|number| number as Key)
}

pub fn value(key: Key) -> Value {
    Value::number(key as f64)
}

pub fn list(keys: impl IntoIterator<Item = Key>) -> Value {
    Value::List(keys.into_iter().map(value).collect())
}

pub fn seconds(minutes: &Value) -> Option<Seconds> {
    minutes.as_number().map(|it| (it.clamp(-MOST_MINUTES, MOST_MINUTES) * 60.0).round() as Seconds)
}

pub fn table(tables: &[Value], id: impl Into<Option<TableId>>) -> &Value {
    id.into().and_then(|id| tables.get(id.index())).unwrap_or(&Value::Missing)
}

/// In the order of their keys.
pub fn all(table: &Value) -> impl Iterator<Item = (Key, Row<'_>)> {
    table.rows().iter().filter_map(|(own, row)| Some((key(own)?, Row(row))))
}

pub fn find(table: &Value, key: Key) -> Option<Row<'_>> {
    Some(table.lookup(&value(key))).filter(|row| **row != Value::Missing).map(Row)
}

/// Along corridors that meet at right angles. `None` unless both are known.
pub fn distance(one: &[f64], other: &[f64]) -> Option<f64> {
    (!one.is_empty() && !other.is_empty()).then(|| one.iter().zip(other).map(|(a, b)| (a - b).abs()).sum())
}

/// By FNV-1a: cases outlive a build, which the standard hasher's results need not.
pub fn fingerprint(text: &str) -> u32 {
    let mut hasher = FnvHasher::default();
    hasher.write(text.as_bytes());
    (hasher.finish() ^ hasher.finish() >> 32) as u32
}

/// Differs once any record has changed.
pub fn edition(tables: &[Value]) -> u64 {
    let mut hasher = FnvHasher::with_key(1);
    tables.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Row<'a> {
    pub fn get(self, column: &str) -> &'a Value {
        let found = self.0.rows().iter().find(|(name, _)| matches!(name, Value::Text(it) if **it == *column));
        found.map_or(&Value::Missing, |(_, value)| value)
    }

    pub fn text(self, column: &str) -> Option<String> {
        Some(self.get(column)).filter(|it| **it != Value::Missing).map(Value::to_string)
    }

    pub fn position(self) -> Vec<f64> {
        self.get(column::POSITION).items().iter().filter_map(Value::as_number).collect()
    }

    /// The least and the most that a task takes. `None` if they make no sense.
    pub fn times(self) -> Option<[Seconds; 2]> {
        let [least, most] = [column::MIN_TIME, column::MAX_TIME].map(|it| seconds(self.get(it)));
        Some([least?, most?]).filter(|[least, most]| (0..=*most).contains(least))
    }

    /// What is to be done for whom. A record in which this changes is another task under the same key.
    pub fn identity(self) -> u32 {
        let what = self.text(column::TYPE).or_else(|| self.text(column::DESCRIPTION)).unwrap_or_default();
        fingerprint(&format!("{what} for {}", self.get(column::USER)))
    }

    /// Differs once any cell has changed.
    pub fn edition(self) -> u64 {
        edition(std::slice::from_ref(self.0))
    }

    /// From 1 to 1,000; more is more important.
    pub fn priority(self) -> i64 {
        self.get(column::PRIORITY).as_number().map_or(1, |it| it.round().clamp(1.0, 1000.0) as i64)
    }
}

/// A record's name, or else its noun and its key.
pub fn name(table: &Value, noun: &str, key: Key) -> String {
    find(table, key).and_then(|row| row.text(column::NAME)).unwrap_or_else(|| format!("{noun} {key}"))
}

#[cfg(test)]
mod tests {
    /// Stored cases hold these. The halves are those of FNV-1a's published value for the text.
    #[test]
    fn a_fingerprint_never_changes() {
        assert_eq!(super::fingerprint("foobar"), 0x8594_4171 ^ 0xf739_67e8);
    }
}
