//! Results of operations on diagrams. A new entry replaces an old one.

use super::forest::Node;
use crate::pages::Pages;

/// Two nodes and an operation, which is never zero.
pub type Key = [u32; 3];
type Entry = [u32; 4];
/// Entries with the same home, newest first. They fill one line of the processor's cache.
type Line = [Entry; 4];

const FIRST_LINES: usize = 1 << 8;
/// So many fit in the processor's own cache.
const LINES_AT_HAND: usize = 1 << 14;

pub struct Cache {
    lines: Pages<Line>,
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

#[inline]
fn insert(lines: &mut [Line], entry @ [key @ .., _]: Entry) {
    let line = &mut lines[slot(hash(key), lines.len())];
    *line = [entry, line[0], line[1], line[2]];
}

impl Cache {
    pub fn new() -> Self {
        Self { lines: Pages::zeroed(FIRST_LINES), added: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    #[inline]
    pub fn recall(&self, key: Key) -> Option<Node> {
        let lines = &self.lines[..];
        lines[slot(hash(key), lines.len())]
            .iter()
            .find_map(|&[known @ .., result]| (known == key).then_some(result))
    }

    /// Reading lines ahead of their use lets the processor wait for several at once.
    #[inline]
    pub fn touch(&self, keys: impl Iterator<Item = Key>) {
        let lines = &self.lines[..];
        if lines.len() > LINES_AT_HAND {
            std::hint::black_box(keys.fold(0, |all, key| all ^ lines[slot(hash(key), lines.len())][0][0]));
        }
    }

    /// Says whether the cache would now be better twice the size.
    #[inline]
    pub fn remember(&mut self, key: Key, result: Node) -> bool {
        insert(&mut self.lines, [key[0], key[1], key[2], result]);
        self.added += 1;
        self.added & (2 * self.lines.len() - 1) == 0
    }

    pub fn grow(&mut self) {
        let mut larger = Pages::zeroed(2 * self.lines.len());
        let entries = self.lines.iter().flat_map(|line| line.iter().rev());
        entries.filter(|entry| entry[2] != 0).for_each(|&entry| insert(&mut larger, entry));
        self.lines = larger;
    }
}
