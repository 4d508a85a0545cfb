//! Exact marginals of a product of factors, by one pass up a tree of cliques and one down.

use std::ops::Range;

use netwright_model::program::reasoner::Network;

/// All that depends only on the network's shape.
pub struct Tree {
    /// Each before its parent.
    cliques: Vec<Clique>,
    /// For each of [`Network::factors`] that has nodes.
    factors: Vec<Option<Projection>>,
    /// For each node that some factor has, the clique that sums it out.
    homes: Vec<Option<usize>>,
}

struct Clique {
    /// Its place among all the entries. The node that it sums out changes slowest.
    entries: Range<usize>,
    /// How many entries it has for each value of that node.
    stride: usize,
    /// Of its parent, onto the nodes that they share.
    parent: Option<Projection>,
}

/// For each entry of a clique, the entry that agrees with it in a table of some of its nodes.
struct Projection {
    clique: usize,
    onto: Box<[u32]>,
}

/// The joint distribution of each clique's nodes, given the evidence.
pub struct Posterior<'t> {
    tree: &'t Tree,
    entries: Vec<f64>,
}

/// False if they are all zero.
fn normalise(chances: &mut [f64]) -> bool {
    let sum: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= sum);
    sum > 0.0
}

impl Tree {
    pub fn new(network: &Network) -> Option<Self> {
        let nodes = network.cliques()?;
        let mut homes = vec![None; 2 * network.variables.len()];
        nodes.iter().enumerate().for_each(|(at, clique)| homes[clique[0]] = Some(at));
        let count = |nodes: &[usize]| nodes.iter().map(|&node| network.size(node)).product::<usize>();
        // The first clique to sum out one of some connected nodes has them all.
        let project = |some: &[usize]| {
            let clique = some.iter().filter_map(|&node| homes[node]).min()?;
            let onto = nodes[clique].iter().fold(vec![0], |heads, node| {
                let stride =
                    some.iter().position(|other| other == node).map_or(0, |at| count(&some[at + 1..]));
                let values = 0..network.size(*node);
                heads
                    .iter()
                    .flat_map(|head| values.clone().map(move |it| head + (it * stride) as u32))
                    .collect()
            });
            Some(Projection { clique, onto: onto.into() })
        };
        let mut end = 0;
        let cliques = nodes.iter().map(|nodes| {
            end += count(nodes);
            Clique {
                entries: end - count(nodes)..end,
                stride: count(&nodes[1..]),
                parent: project(&nodes[1..]),
            }
        });
        let (cliques, factors) =
            (cliques.collect(), network.factors().iter().map(|it| project(it)).collect());
        Some(Self { cliques, factors, homes })
    }

    fn multiply(&self, entries: &mut [f64], projection: &Projection, table: &[f64]) {
        let entries = &mut entries[self.cliques[projection.clique].entries.clone()];
        entries.iter_mut().zip(&projection.onto).for_each(|(entry, &at)| *entry *= table[at as usize]);
    }

    fn add_up(&self, entries: &[f64], projection: &Projection, table: &mut [f64]) {
        let entries = &entries[self.cliques[projection.clique].entries.clone()];
        entries.iter().zip(&projection.onto).for_each(|(entry, &at)| table[at as usize] += entry);
    }

    /// `tables` are the first factors', and the rest count as 1. `seen` has each variable's value, if
    /// that is known. `None` if the evidence has no chance.
    pub fn infer<'a>(
        &self,
        tables: impl Iterator<Item = &'a [f64]>,
        seen: &[Option<usize>],
    ) -> Option<Posterior<'_>> {
        let total = self.cliques.last()?.entries.end;
        let (mut entries, mut messages) = (vec![1.0; total], vec![0.0; 2 * total]);
        for (factor, table) in self.factors.iter().zip(tables) {
            factor.iter().for_each(|factor| self.multiply(&mut entries, factor, table));
        }
        let (sent, returned) = messages.split_at_mut(total);
        for (home, seen) in self.homes.iter().zip(seen).filter_map(|(home, seen)| home.zip(*seen)) {
            let clique = &self.cliques[home];
            let values = entries[clique.entries.clone()].chunks_mut(clique.stride).enumerate();
            values.filter(|(value, _)| *value != seen).for_each(|(_, ruled_out)| ruled_out.fill(0.0));
        }
        for clique in &self.cliques {
            let own = &mut entries[clique.entries.clone()];
            let message = &mut sent[clique.entries.start..][..clique.stride];
            normalise(own).then_some(())?;
            own.chunks(clique.stride)
                .for_each(|row| message.iter_mut().zip(row).for_each(|(sum, it)| *sum += it));
            clique.parent.iter().for_each(|parent| self.multiply(&mut entries, parent, message));
        }
        for clique in self.cliques.iter().rev() {
            let Some(parent) = &clique.parent else { continue };
            let message = &mut returned[clique.entries.start..][..clique.stride];
            self.add_up(&entries, parent, message);
            for row in entries[clique.entries.clone()].chunks_mut(clique.stride) {
                let news = message.iter().zip(&sent[clique.entries.start..]);
                row.iter_mut()
                    .zip(news)
                    .filter(|(it, _)| **it > 0.0)
                    .for_each(|(it, (new, old))| *it = *it / old * new);
            }
        }
        Some(Posterior { tree: self, entries })
    }
}

impl Posterior<'_> {
    /// The chance of each of a node's values.
    pub fn of_node(&self, node: usize) -> impl Iterator<Item = f64> + Clone {
        let clique = self.tree.homes[node].map(|home| &self.tree.cliques[home]);
        let rows = clique.into_iter().flat_map(|it| self.entries[it.entries.clone()].chunks(it.stride));
        rows.map(|row| row.iter().sum())
    }

    /// The joint distribution of the last factor's nodes, which has so many entries.
    pub fn of_last_factor(&self, entries: usize) -> Vec<f64> {
        let mut joint = vec![0.0; entries];
        self.tree
            .factors
            .last()
            .into_iter()
            .flatten()
            .for_each(|it| self.tree.add_up(&self.entries, it, &mut joint));
        joint
    }
}
