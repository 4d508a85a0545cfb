//! Sets of markings as multi-valued decision diagrams that share their nodes.
//!
//! Every path passes every level, from the top down to level 1, and equal sets are one node.

use super::cache::{Cache, Key, slot};
use crate::Undecided;
use crate::pages::Pages;
use crate::race::{Meter, Step};

/// A position in the forest's cells.
pub type Node = u32;
/// The number of a level's own part of a marking.
pub type Local = u32;
pub type Branch = (Local, Node);

pub const EMPTY: Node = 0;
/// The set below level 1 that is not empty.
pub const FULL: Node = 1;

/// What an operation is called in the cache. Numbers from `Operation::FIRST_FREE` on are for others.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Union = 1,
    Intersection,
    Difference,
}

pub struct Forest<'a, 'm> {
    pub meter: &'a Meter<'m>,
    /// A node is its level and its number of branches, and then those in order.
    cells: Vec<Branch>,
    /// Open addressing: a hash, and the node.
    unique: Pages<[u32; 2]>,
    nodes: usize,
    pub cache: Cache,
    /// The branches of nodes that are being built.
    pub stack: Vec<Branch>,
    next_account: usize,
    cells_when_tidied: usize,
    pub bytes_elsewhere: usize,
}

const FIRST_SLOTS: usize = 1 << 10;
const MOST_TO_VISIT: f32 = 3e8;

fn mix(hash: u64, (one, other): (u32, u32)) -> u64 {
    (hash.rotate_left(26) ^ (u64::from(one) << 32 | u64::from(other))).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Operation {
    pub const FIRST_FREE: u32 = 4;
}

impl<'a, 'm> Forest<'a, 'm> {
    pub fn new(meter: &'a Meter<'m>) -> Self {
        Self {
            meter,
            cells: vec![(0, 0); 2],
            unique: Pages::zeroed(FIRST_SLOTS),
            nodes: 0,
            cache: Cache::new(),
            stack: Vec::new(),
            next_account: 0,
            cells_when_tidied: 0,
            bytes_elsewhere: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
            + size_of_val(&self.unique[..])
            + self.cache.bytes()
            + self.bytes_elsewhere
    }

    #[inline]
    pub fn level(&self, node: Node) -> usize {
        self.cells[node as usize].0 as usize
    }

    /// Where the node's branches are, for those who must change the forest while they read them.
    #[inline]
    pub fn span(&self, node: Node) -> std::ops::Range<usize> {
        node as usize + 1..node as usize + 1 + self.cells[node as usize].1 as usize
    }

    #[inline]
    pub fn branch(&self, at: usize) -> Branch {
        self.cells[at]
    }

    #[inline]
    pub fn branches(&self, node: Node) -> &[Branch] {
        &self.cells[self.span(node)]
    }

    #[inline]
    pub fn child(&self, node: Node, local: Local) -> Node {
        let branches = self.branches(node);
        branches.binary_search_by_key(&local, |branch| branch.0).map_or(EMPTY, |at| branches[at].1)
    }

    #[inline]
    pub fn push(&mut self, local: Local, child: Node) {
        if child != EMPTY {
            self.stack.push((local, child));
        }
    }

    /// The node whose branches are those on the stack from `start` on, which it takes off.
    pub fn make(&mut self, level: usize, start: usize) -> Step<Node> {
        let branches = &self.stack[start..];
        self.meter.spend(50 + 8 * branches.len())?;
        if branches.is_empty() {
            return Ok(EMPTY);
        }
        let hash = (mix(branches.iter().copied().fold(0, mix), (0, 0)) >> 32) as u32;
        let mut at = slot(hash, self.unique.len());
        while self.unique[at][1] != EMPTY {
            let [known_hash, known] = self.unique[at];
            if known_hash == hash && self.branches(known) == branches {
                self.stack.truncate(start);
                return Ok(known);
            }
            at = (at + 1) & (self.unique.len() - 1);
        }
        let node = self.cells.len() as Node;
        self.cells.push((level as u32, branches.len() as u32));
        self.cells.extend(self.stack.drain(start..));
        self.unique[at] = [hash, node];
        self.nodes += 1;
        if self.cells.len() >= self.next_account || self.nodes * 8 > self.unique.len() * 5 {
            self.grow()?;
        }
        Ok(node)
    }

    #[cold]
    fn grow(&mut self) -> Step {
        self.next_account = self.cells.len() + 4096;
        if self.cells.len() > Node::MAX as usize / 2 {
            return Err(self.meter.give_up(Undecided::TooManyMarkings));
        }
        self.meter.show_nodes(self.nodes);
        if self.nodes * 8 > self.unique.len() * 5 {
            self.meter.hold(self.bytes() + 2 * size_of_val(&self.unique[..]))?;
            let mut larger = Pages::<[u32; 2]>::zeroed(2 * self.unique.len());
            for &[hash, node] in self.unique.iter().filter(|[_, node]| *node != EMPTY) {
                let mut at = slot(hash, larger.len());
                while larger[at][1] != EMPTY {
                    at = (at + 1) & (larger.len() - 1);
                }
                larger[at] = [hash, node];
            }
            self.unique = larger;
            self.announce_if_vast()?;
        }
        self.meter.hold(self.bytes())
    }

    #[inline]
    pub fn recall(&self, key: Key) -> Option<Node> {
        self.cache.recall(key)
    }

    #[inline]
    pub fn remember(&mut self, key: Key, result: Node) -> Step<Node> {
        if self.cache.remember(key, result) {
            self.grow_cache()?;
        }
        Ok(result)
    }

    #[cold]
    fn grow_cache(&mut self) -> Step {
        let bytes = 2 * self.cache.bytes();
        if bytes <= self.meter.memory_limit() / 8 {
            self.meter.hold(self.bytes() + bytes)?;
            self.cache.grow();
        }
        Ok(())
    }

    #[inline]
    pub fn union(&mut self, one: Node, other: Node) -> Step<Node> {
        match (one, other) {
            (EMPTY, set) | (set, EMPTY) => Ok(set),
            _ if one == other => Ok(one),
            _ => self.combine::<{ Operation::Union as u32 }>(one.min(other), one.max(other)),
        }
    }

    #[inline]
    pub fn intersection(&mut self, one: Node, other: Node) -> Step<Node> {
        match (one, other) {
            (EMPTY, _) | (_, EMPTY) => Ok(EMPTY),
            _ if one == other => Ok(one),
            _ => self.combine::<{ Operation::Intersection as u32 }>(one.min(other), one.max(other)),
        }
    }

    #[inline]
    pub fn difference(&mut self, one: Node, other: Node) -> Step<Node> {
        match (one, other) {
            (EMPTY, _) | (_, EMPTY) => Ok(one),
            _ if one == other => Ok(EMPTY),
            _ => self.combine::<{ Operation::Difference as u32 }>(one, other),
        }
    }

    fn combine<const OPERATION: u32>(&mut self, one: Node, other: Node) -> Step<Node> {
        let key = [one, other, OPERATION];
        if let Some(known) = self.recall(key) {
            return Ok(known);
        }
        let (mut left, mut right, start) = (self.span(one), self.span(other), self.stack.len());
        self.meter.spend(8 * (left.len() + right.len()))?;
        while !left.is_empty() || !right.is_empty() {
            let first = |span: &std::ops::Range<usize>| {
                if span.is_empty() { (Local::MAX, EMPTY) } else { self.cells[span.start] }
            };
            let (mine, theirs) = (first(&left), first(&right));
            let local = mine.0.min(theirs.0);
            let take = |span: &mut std::ops::Range<usize>, (at, child): Branch| {
                span.start += usize::from(at == local);
                if at == local { child } else { EMPTY }
            };
            let (mine, theirs) = (take(&mut left, mine), take(&mut right, theirs));
            let child = match OPERATION {
                _ if OPERATION == Operation::Union as u32 => self.union(mine, theirs),
                _ if OPERATION == Operation::Intersection as u32 => self.intersection(mine, theirs),
                _ => self.difference(mine, theirs),
            }?;
            self.push(local, child);
        }
        let result = self.make(self.level(one), start)?;
        self.remember(key, result)
    }

    /// The set's nodes by level, from level 0 up.
    pub fn layers(&self, set: Node) -> Step<Vec<Vec<Node>>> {
        let mut seen = vec![0_u64; self.cells.len().div_ceil(64)];
        let mut layers = vec![Vec::from_iter((set != EMPTY).then_some(set))];
        self.meter.spend(seen.len() / 4)?;
        for above in 0..self.level(set) {
            let children = layers[above].iter().flat_map(|&node| self.branches(node)).map(|branch| branch.1);
            let mut work = 0;
            let is_new = |&child: &Node| {
                let (word, bit) = (&mut seen[child as usize / 64], 1 << (child % 64));
                work += 10;
                std::mem::replace(word, *word | bit) & bit == 0
            };
            layers.push(children.filter(is_new).collect());
            self.meter.spend(work)?;
        }
        layers.reverse();
        Ok(layers)
    }

    /// Every node is part of what can be reached, so a large one shows that a visit to all is hopeless.
    pub fn announce_if_vast(&self) -> Step {
        if self.meter.is_vast() {
            return Ok(());
        }
        self.meter.hold(self.bytes() + self.cells.len() * size_of::<f32>())?;
        let (mut sizes, mut node) = (vec![1_f32; self.cells.len()], FULL as usize + 1);
        while node < self.cells.len() {
            sizes[node] = self.branches(node as Node).iter().map(|&(_, child)| sizes[child as usize]).sum();
            if sizes[node] > MOST_TO_VISIT {
                self.meter.announce_vast();
                break;
            }
            node = self.span(node as Node).end;
        }
        self.meter.spend(2 * node)
    }

    pub fn is_worth_tidying(&self) -> bool {
        size_of_val(&self.cells[..]) > self.meter.memory_limit() / 16
            && self.cells.len() > 3 * self.cells_when_tidied
    }

    /// Frees everything but these sets, which get new numbers.
    pub fn keep_only(&mut self, sets: &mut [&mut Node]) -> Step {
        let mut fresh = Self::new(self.meter);
        fresh.bytes_elsewhere =
            self.bytes_elsewhere + size_of_val(&self.cells[..]) + size_of_val(&self.unique[..]);
        self.cache = Cache::new();
        let mut moved: foldhash::HashMap<Node, Node> = [(EMPTY, EMPTY), (FULL, FULL)].into_iter().collect();
        for set in sets.iter() {
            for node in self.layers(**set)?.into_iter().skip(1).flatten() {
                fresh.stack.extend(self.branches(node).iter().map(|(local, child)| (*local, moved[child])));
                moved.insert(node, fresh.make(self.level(node), 0)?);
            }
        }
        sets.iter_mut().for_each(|set| **set = moved[*set]);
        *self = Self { bytes_elsewhere: self.bytes_elsewhere, cells_when_tidied: fresh.cells.len(), ..fresh };
        self.meter.hold(self.bytes())
    }
}
