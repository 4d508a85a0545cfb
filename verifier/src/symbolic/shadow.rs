//! A set's shadow on each level: the local markings that occur in it, and the firings between them.
//! Every run within the set casts a run on each level, but not the other way round.

use netwright_model::id::TransitionId;
use petgraph::graph::DiGraph;

use super::Space;
use super::forest::{Local, Node};
use super::levels::ChangeId;
use crate::race::Step;

/// A node's index is the number of its local marking.
type LocalGraph = DiGraph<(), ChangeId>;

impl Space<'_, '_> {
    /// By level, from level 0 up.
    fn shadows(&mut self, set: Node, transitions: &[TransitionId]) -> Step<Vec<LocalGraph>> {
        let mut changes = vec![Vec::new(); self.diagrams.levels.top() + 1];
        for &(level, change) in transitions.iter().flat_map(|id| &self.footprints[id.index()]) {
            changes[level].push(change);
        }
        let (mut shadows, mut bytes) = (Vec::new(), 0);
        for (level, (layer, mut changes)) in self.diagrams.forest.layers(set)?.iter().zip(changes).enumerate()
        {
            self.meter.spend(20 * changes.len())?;
            changes.sort_unstable();
            changes.dedup();
            let mut occurs = vec![false; self.diagrams.levels.markings(level)];
            let branches = layer.iter().flat_map(|&node| self.diagrams.forest.branches(node));
            branches.for_each(|&(local, _)| occurs[local as usize] = true);
            let locals: Vec<Local> =
                (0..).zip(&occurs).filter_map(|(local, it)| it.then_some(local)).collect();
            let mut graph = LocalGraph::default();
            occurs.iter().for_each(|_| _ = graph.add_node(()));
            for change in changes {
                self.meter.spend(5 * locals.len())?;
                for &from in &locals {
                    let to = self.diagrams.levels.apply(change, from);
                    if occurs.get(to as usize) == Some(&true) {
                        graph.add_edge(from.into(), to.into(), change);
                    }
                }
                self.diagrams.account_for_levels()?;
            }
            bytes += size_of_val(graph.raw_nodes()) + size_of_val(graph.raw_edges());
            self.meter.hold(self.diagrams.forest.bytes() + bytes)?;
            shadows.push(graph);
        }
        Ok(shadows)
    }

    /// Drops the transitions that, on some level, lie on no cycle of the others.
    pub(super) fn keep_cyclic(&mut self, set: Node, transitions: &mut Vec<TransitionId>) -> Step {
        let mut shadows = self.shadows(set, transitions)?;
        let mut is_cyclic = vec![false; self.diagrams.levels.changes()];
        let mut is_stale = vec![true; shadows.len()];
        while is_stale.contains(&true) {
            let mut is_used = vec![false; is_cyclic.len()];
            transitions
                .iter()
                .flat_map(|id| &self.footprints[id.index()])
                .for_each(|it| is_used[it.1 as usize] = true);
            for (graph, _) in shadows.iter_mut().zip(&is_stale).filter(|(_, is_stale)| **is_stale) {
                self.meter.spend(40 * (graph.node_count() + graph.edge_count()))?;
                graph.edge_weights().for_each(|&change| is_cyclic[change as usize] = false);
                graph.retain_edges(|graph, edge| is_used[graph[edge] as usize]);
                let mut part_of = vec![0; graph.node_count()];
                for (at, part) in petgraph::algo::kosaraju_scc(&*graph).into_iter().enumerate() {
                    part.into_iter().for_each(|local| part_of[local.index()] = at);
                }
                for edge in graph.raw_edges() {
                    is_cyclic[edge.weight as usize] |=
                        part_of[edge.source().index()] == part_of[edge.target().index()];
                }
            }
            is_stale.fill(false);
            self.meter.spend(30 * transitions.len())?;
            transitions.retain(|id| {
                let footprint = &self.footprints[id.index()];
                let is_kept = footprint.iter().all(|&(_, change)| is_cyclic[change as usize]);
                footprint.iter().for_each(|&(level, _)| is_stale[level] |= !is_kept);
                is_kept
            });
        }
        Ok(())
    }
}
