//! What a run had learned and the next program cannot take. Going straight back gets it again.

use netwright_model::program::Digest;
use serde::{Deserialize, Serialize};

use super::{Node, run::Run, store::StoreError};
use crate::{bundle::Bundle, engine::Learned};

#[derive(Serialize, Deserialize)]
pub struct SetAside {
    digest: Digest,
    is_all_real: bool,
    learned: Learned,
}

impl SetAside {
    /// `None` if the next run has the same program.
    pub fn between(run: &Run, next: &Run) -> Option<Self> {
        (run.bundle.digest != next.bundle.digest).then(|| {
            let (mut learned, taken) = (run.snapshot().learned, next.snapshot().learned);
            let is_lost = run.loses_to(&next.bundle);
            learned.retain(|key, value| !taken.contains_key(key) || is_lost(value));
            Self { digest: run.bundle.digest.clone(), is_all_real: run.bundle.is_all_real(), learned }
        })
    }
}

impl Node {
    /// Only the program that learned a value was verified with it.
    pub(super) fn set_aside_for(&self, next: &Bundle) -> Result<Learned, StoreError> {
        if self.run.as_ref().is_none_or(|run| run.bundle.digest == next.digest) {
            return Ok(Learned::default());
        }
        let is_its_own = |it: &SetAside| it.digest == next.digest && it.is_all_real == next.is_all_real();
        Ok(self.store.set_aside()?.filter(is_its_own).map(|it| it.learned).unwrap_or_default())
    }
}
