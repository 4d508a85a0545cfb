//! Counts what the random designs did, so that a test cannot pass by doing too little.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn add(&mut self, what: &str, count: usize) {
        *self.0.entry(what.to_owned()).or_default() += count;
    }

    /// Counts each thing once, however often one design did it.
    pub fn count_design(&mut self, things: impl IntoIterator<Item = impl Into<String>>) {
        let things: BTreeSet<String> = things.into_iter().map(Into::into).collect();
        things.iter().for_each(|thing| self.add(thing, 1));
    }

    #[track_caller]
    pub fn require(&self, least: usize, things: impl IntoIterator<Item = impl AsRef<str>>) {
        for thing in things {
            let count = self.0.get(thing.as_ref()).copied().unwrap_or(0);
            assert!(count >= least, "`{}` was counted {count} times, not {least}", thing.as_ref());
        }
    }
}
