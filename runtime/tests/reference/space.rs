//! Every state that the interpreter can reach, and every step between them.

use std::collections::{BTreeSet, HashMap};

use crate::interpreter::world::World;
use crate::interpreter::{Cause, Debt, Fault, Interpreter, Outcome};

#[derive(Default)]
pub struct Space {
    pub nodes: Vec<Node>,
    /// A run starts in one of the first so many.
    pub starts: usize,
    pub faults: BTreeSet<Fault>,
}

pub struct Node {
    pub world: World,
    pub is_settled: bool,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub cause: Cause,
    /// `None` for a fault.
    pub to: Option<usize>,
    pub paid: Vec<Debt>,
}

impl Space {
    /// `None` if there are more than `most` states.
    pub fn explore(interpreter: &Interpreter, most: usize) -> Option<Self> {
        let (mut space, mut numbers) = (Self::default(), HashMap::new());
        let mut add = |space: &mut Self, end: Result<World, Fault>| {
            let world = end.map_err(|fault| space.faults.insert(fault)).ok()?;
            Some(*numbers.entry(world).or_insert_with_key(|world| {
                space.nodes.push(Node { world: world.clone(), is_settled: false, edges: Vec::new() });
                space.nodes.len() - 1
            }))
        };
        interpreter.start(None, false).into_iter().for_each(|outcome| _ = add(&mut space, outcome.end));
        space.starts = space.nodes.len();
        let mut at = 0;
        while let Some(world) = space.nodes.get(at).map(|node| node.world.clone()) {
            if space.nodes.len() > most {
                return None;
            }
            let work = interpreter.work(&world);
            space.nodes[at].is_settled = work.is_empty();
            for cause in if work.is_empty() { interpreter.inputs(&world) } else { work } {
                for Outcome { end, paid } in interpreter.take(&world, &cause) {
                    let to = if end.as_ref() == Ok(&world) { Some(at) } else { add(&mut space, end) };
                    space.nodes[at].edges.push(Edge { cause: cause.clone(), to, paid });
                }
            }
            at += 1;
        }
        Some(space)
    }

    pub fn marked(&self, test: impl Fn(&Node) -> bool) -> Vec<bool> {
        self.nodes.iter().map(test).collect()
    }

    /// The states from which a way leads to one of `goal`, passing only those of `within`.
    pub fn reaching(&self, mut goal: Vec<bool>, within: &[bool]) -> Vec<bool> {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (at, node) in self.nodes.iter().enumerate().rev() {
                if !goal[at] && within[at] && node.edges.iter().any(|edge| edge.to.is_some_and(|to| goal[to]))
                {
                    (goal[at], has_grown) = (true, true);
                }
            }
        }
        goal
    }

    /// The largest sets of states within `part` in which each state has a way to each, itself included.
    pub fn loops(&self, part: &BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
        let mut graph = petgraph::Graph::<(), ()>::new();
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for &from in part {
            let ends =
                self.nodes[from].edges.iter().filter_map(|edge| edge.to).filter(|to| part.contains(to));
            graph.extend_with_edges(ends.map(|to| (from as u32, to as u32)));
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let loops = groups.filter(|group| group.len() > 1 || graph.contains_edge(group[0], group[0]));
        loops.map(|group| group.iter().map(|node| node.index()).collect()).collect()
    }
}
