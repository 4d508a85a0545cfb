//! Exact counts and greatest sums over a set of markings of a pooled net, in terms of the whole net.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};
use netwright_model::id::PlaceId;
use netwright_model::net::Tokens;
use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::events::{LinkId, NOTHING};
use super::forest::{Branch, Local, Node};
use super::levels::DISABLED;
use super::saturate::Diagrams;
use crate::Counts;
use crate::race::Step;
use crate::reduction::Pools;

/// A set's nodes, each with its position in its layer.
pub struct Measure<'d, 'a, 'm> {
    diagrams: &'d mut Diagrams<'a, 'm>,
    pools: &'d Pools<'d>,
    layers: Vec<Vec<Node>>,
    position: HashMap<Node, u32>,
    /// By level and local marking: the ways to spread its tokens over the pools' places.
    spreads: Vec<Vec<Option<BigUint>>>,
    bytes: usize,
}

/// In how many ways the tokens can lie in that many places.
fn spreads(tokens: Tokens, places: usize) -> BigUint {
    let (tokens, walls) = (u128::from(tokens), places as u128 - 1);
    (1..=tokens.min(walls)).fold(BigUint::one(), |ways, at| ways * (tokens.max(walls) + at) / at)
}

impl<'d, 'a, 'm> Measure<'d, 'a, 'm> {
    pub fn new(diagrams: &'d mut Diagrams<'a, 'm>, pools: &'d Pools<'d>, set: Node) -> Step<Self> {
        let layers = diagrams.forest.layers(set)?;
        let bytes = diagrams.forest.bytes() + 24 * layers.iter().map(Vec::len).sum::<usize>();
        diagrams.forest.meter.hold(bytes)?;
        let position = layers.iter().flat_map(|layer| layer.iter().copied().zip(0..)).collect();
        Ok(Self { diagrams, pools, spreads: vec![Vec::new(); layers.len()], layers, position, bytes })
    }

    fn branches(&self, node: Node) -> Step<impl Iterator<Item = Branch> + use<'_, 'a, 'm>> {
        let branches = self.diagrams.forest.branches(node);
        self.diagrams.forest.meter.spend(40 * branches.len())?;
        Ok(branches.iter().map(|(local, child)| (*local, self.position[child])))
    }

    /// The greatest sum of each pool's tokens times its factor.
    pub fn most(&self, factor: impl Fn(PlaceId) -> u128) -> Step<u128> {
        let mut most = vec![0];
        for (level, layer) in self.layers.iter().enumerate().skip(1) {
            let sum = |(local, child): Branch| {
                let marking = self.diagrams.levels.marking(level, local).iter();
                most[child as usize]
                    + marking.map(|&(pool, tokens)| factor(pool) * u128::from(tokens)).sum::<u128>()
            };
            most = layer
                .iter()
                .map(|&node| Ok(self.branches(node)?.map(sum).max().unwrap_or(0)))
                .collect::<Step<_>>()?;
        }
        Ok(most[0])
    }

    fn add(&mut self, sum: &mut BigUint, count: &BigUint, level: usize, local: Local) {
        let known = &mut self.spreads[level];
        known.resize(known.len().max(local as usize + 1), None);
        let ways = known[local as usize].get_or_insert_with(|| {
            let marking = self.diagrams.levels.marking(level, local).iter();
            marking.map(|&(pool, tokens)| spreads(tokens, self.pools.members[pool.index()].len())).product()
        });
        if ways.is_one() { *sum += count } else { *sum += count * &*ways }
    }

    fn keep(&mut self, counts: &[BigUint]) -> Step {
        self.bytes += counts.iter().map(|count| 48 + count.bits() as usize / 8).sum::<usize>();
        self.diagrams.forest.meter.hold(self.bytes)
    }

    /// Markings are counted from the bottom up. Edges are counted beside them: a chain, for the tokens
    /// that a transition needs, counts what is left when they are taken away.
    pub fn counts(mut self) -> Step<Counts> {
        let Diagrams { events, levels, .. } = &mut *self.diagrams;
        let needs =
            self.pools.net.transitions.iter().map(|it| events.chain(levels, (&it.inputs, &[]), NOTHING));
        let mut starting: Vec<Vec<LinkId>> = vec![Vec::new(); self.layers.len()];
        needs
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|chain| starting[events.link(chain).level as usize].push(chain));
        // By level, the chains that pass it or start there.
        let mut passing = starting.clone();
        for level in (1..passing.len()).rev() {
            passing[level].sort_unstable();
            passing[level].dedup();
            let rest = |&chain: &LinkId| {
                if events.link(chain).level as usize == level { events.link(chain).next } else { chain }
            };
            let below: Vec<_> = passing[level].iter().map(rest).collect();
            passing[level - 1].extend(below);
        }
        let end = events.chain(levels, (&[], &[]), NOTHING);
        let mut below = HashMap::from_iter([(end, vec![BigUint::one()])]);
        let (mut edges, mut max_tokens_place) = (vec![BigUint::from(starting[0].len())], 0);
        for level in 1..self.layers.len() {
            let before = self.bytes;
            let nodes: Vec<Vec<Branch>> = self.layers[level]
                .iter()
                .map(|&node| Ok(self.branches(node)?.collect()))
                .collect::<Step<_>>()?;
            self.bytes += nodes.iter().map(|branches| 40 + size_of_val(&branches[..])).sum::<usize>();
            let marked =
                nodes.iter().flatten().flat_map(|&(local, _)| self.diagrams.levels.marking(level, local));
            max_tokens_place = marked.map(|entry| entry.1).fold(max_tokens_place, Tokens::max);
            let mut here = HashMap::new();
            for &chain in passing[level].iter().chain([&end]) {
                let link = self.diagrams.events.link(chain);
                let (change, rest) =
                    if link.level as usize == level { (Some(link.change), link.next) } else { (None, chain) };
                if let Entry::Vacant(slot) = here.entry(chain) {
                    slot.insert(self.add_up(level, &nodes, change, &below[&rest])?);
                }
            }
            edges = self.add_up(level, &nodes, None, &edges)?;
            for chain in &starting[level] {
                edges.iter_mut().zip(&here[chain]).for_each(|(sum, more)| *sum += more);
            }
            (below, self.bytes) = (here, before);
        }
        let (states, edges) = (below[&end][0].clone(), edges.swap_remove(0));
        Ok(Counts { states, edges, max_tokens_place, max_tokens_marking: self.most(|_| 1)? })
    }

    fn add_up(
        &mut self,
        level: usize,
        nodes: &[Vec<Branch>],
        change: Option<u32>,
        below: &[BigUint],
    ) -> Step<Vec<BigUint>> {
        let mut sums = vec![BigUint::ZERO; nodes.len()];
        for (sum, branches) in sums.iter_mut().zip(nodes) {
            self.diagrams.forest.meter.spend(15 * branches.len())?;
            for &(local, child) in branches.iter().filter(|branch| !below[branch.1 as usize].is_zero()) {
                let left = change.map_or(local, |change| self.diagrams.levels.apply(change, local));
                if left != DISABLED {
                    self.add(sum, &below[child as usize], level, left);
                }
            }
        }
        // The layer below is still held too.
        self.keep(&sums).and_then(|()| self.keep(below)).map(|()| sums)
    }
}
