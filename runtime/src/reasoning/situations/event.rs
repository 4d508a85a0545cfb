//! Events, and the keys that they are joined on.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use crate::engine::Millis;

/// A text that is hashed once, however many rules look it up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Arc<str>", into = "Arc<str>")]
pub struct Key {
    hash: u64,
    pub text: Arc<str>,
}

/// `K` is a kind's position, or its name where the rules may have changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event<K = usize> {
    pub kind: K,
    pub at: Millis,
    pub key: Key,
    pub value: Option<f64>,
    /// For a synthetic event or a situation's beginning: the last [`MOST_CAUSES`] told events behind it.
    pub causes: Vec<Arc<Event<K>>>,
}

const MOST_CAUSES: usize = 12;

impl From<Arc<str>> for Key {
    fn from(text: Arc<str>) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        Self { hash: HASHER.hash_one(&text), text }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Arc::<str>::from(text).into()
    }
}

impl From<Key> for Arc<str> {
    fn from(key: Key) -> Self {
        key.text
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Event {
    pub fn told(kind: usize, at: Millis, key: Key, value: Option<f64>) -> Self {
        Self { kind, at, key, value, causes: Vec::new() }
    }

    /// `parts` are the events that make it, the latest first.
    pub fn made<'a>(kind: usize, at: Millis, key: Key, parts: impl Iterator<Item = &'a Arc<Self>>) -> Self {
        let told = |part: &'a Arc<Self>| {
            if part.causes.is_empty() { std::slice::from_ref(part) } else { &part.causes }
        };
        let mut causes: Vec<Arc<Self>> = Vec::new();
        for cause in parts.take(MOST_CAUSES).flat_map(told) {
            if !causes.iter().any(|other| Arc::ptr_eq(other, cause)) {
                causes.push(Arc::clone(cause));
            }
        }
        causes.reverse();
        causes.sort_by_key(|cause| cause.at);
        causes.drain(..causes.len().saturating_sub(MOST_CAUSES));
        Self { kind, at, key, value: None, causes }
    }
}

impl<K> Event<K> {
    /// Without the causes whose kind is gone; `None` if its own is.
    pub fn with_kinds<L>(&self, kind: &impl Fn(&K) -> Option<L>) -> Option<Event<L>> {
        let causes = self.causes.iter().filter_map(|cause| cause.with_kinds(kind).map(Arc::new)).collect();
        Some(Event { kind: kind(&self.kind)?, at: self.at, key: self.key.clone(), value: self.value, causes })
    }
}
