//! Results of operations on diagrams. A new entry replaces an old one.

use super::forest::Node;
use crate::pages::Pages;

/// Two nodes and an operation, which is never zero.
pub type Key = [u32; 3];
type Entry = [u32; 4];

const FIRST_SLOTS: usize = 1 << 10;

pub struct Cache {
    entries: Pages<Entry>,
    added: usize,
}

pub fn slot(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

#[inline]
fn hash([one, other, operation]: Key) -> u32 {
    let nodes = (u64::from(other) << 32 | u64::from(one)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((nodes.rotate_left(26) ^ u64::from(operation)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

impl Cache {
    pub fn new() -> Self {
        Self { entries: Pages::zeroed(FIRST_SLOTS), added: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    #[inline]
    pub fn recall(&self, key: Key) -> Option<Node> {
        let [known @ .., result] = self.entries[slot(hash(key), self.entries.len())];
        (known == key).then_some(result)
    }

    /// Says whether the cache would now be better twice the size.
    #[inline]
    pub fn remember(&mut self, key: Key, result: Node) -> bool {
        let (hash, entry, slots) = (hash(key), [key[0], key[1], key[2], result], self.entries.len());
        self.entries[slot(hash, slots)] = entry;
        self.added = (self.added + 1) & (slots / 4 - 1);
        self.added == 0
    }

    pub fn grow(&mut self) {
        let mut larger = Pages::zeroed(2 * self.entries.len());
        for &entry @ [key @ .., _] in self.entries.iter().filter(|entry| entry[2] != 0) {
            let at = slot(hash(key), larger.len());
            larger[at] = entry;
        }
        self.entries = larger;
    }
}
