//! The reachability graph's edges, and the questions that need all of them.

use std::collections::VecDeque;

use netwright_model::id::TransitionId;

use super::store::State;
use crate::Undecided;
use crate::race::{Meter, Step};

/// The successors of each state, in the order of the states.
pub struct Graph {
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: State,
    pub by: TransitionId,
}

/// Strongly connected components, numbered so that edges never lead to a higher number.
pub struct Components {
    of: Vec<u32>,
    /// The states, component by component.
    order: Vec<State>,
    count: usize,
}

const NONE: u32 = u32::MAX;

impl Graph {
    /// What the analyses below need for each state, at their peak.
    const WORKING_BYTES: usize = 48;

    pub fn new() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }

    pub fn add_edge(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    pub fn finish_state(&mut self) {
        self.starts.push(self.edges.len());
    }

    pub fn bytes(&self) -> usize {
        self.starts.len() * (size_of::<usize>() + Self::WORKING_BYTES) + size_of_val(self.edges.as_slice())
    }

    pub fn states(&self) -> std::ops::Range<State> {
        0..self.starts.len() as State - 1
    }

    pub fn edges(&self, state: State) -> &[Edge] {
        &self.edges[self.starts[state as usize]..self.starts[state as usize + 1]]
    }

    fn charge(&self, state: State, meter: &Meter) -> Step {
        meter.spend(30 + 10 * self.edges(state).len())
    }

    /// Whether each state passes the test.
    pub fn mark(&self, test: impl Fn(State) -> bool, meter: &Meter) -> Step<Vec<bool>> {
        self.states().map(|state| self.charge(state, meter).map(|()| test(state))).collect()
    }

    /// Tarjan's algorithm, with its own stack, over the states that are `inside`.
    pub fn components(&self, inside: impl Fn(State) -> bool, meter: &Meter) -> Step<Components> {
        let size = self.states().len();
        let mut found = Components { of: vec![NONE; size], order: Vec::new(), count: 0 };
        let mut low = vec![NONE; size];
        let mut open: Vec<State> = Vec::new();
        // A state, its position in `open`, and how many of its edges have been followed.
        let mut path: Vec<(State, u32, u32)> = Vec::new();
        for root in self.states().filter(|&state| inside(state)) {
            let mut entering = (low[root as usize] == NONE).then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    low[state as usize] = open.len() as u32;
                    path.push((state, open.len() as u32, 0));
                    open.push(state);
                    self.charge(state, meter)?;
                }
                let Some((state, position, followed)) = path.last_mut() else { break };
                match self.edges(*state).get(*followed as usize).map(|edge| edge.to) {
                    Some(next) if inside(next) && low[next as usize] == NONE => entering = Some(next),
                    Some(next) => {
                        if inside(next) && found.of[next as usize] == NONE {
                            low[*state as usize] = low[*state as usize].min(low[next as usize]);
                        }
                        *followed += 1;
                    }
                    None => {
                        if low[*state as usize] == *position {
                            for member in open.drain(*position as usize..) {
                                found.of[member as usize] = found.count as u32;
                                found.order.push(member);
                            }
                            found.count += 1;
                        }
                        path.pop();
                    }
                }
            }
        }
        Ok(found)
    }

    /// For each state in the components, the union of `bits` over all that it reaches within them.
    pub fn gather(
        &self,
        components: &Components,
        bits: impl Fn(State) -> u64,
        meter: &Meter,
    ) -> Step<impl Fn(State) -> u64> {
        let mut union = vec![0_u64; components.count];
        let look_up = |union: &[u64], state: State| {
            union.get(components.of[state as usize] as usize).copied().unwrap_or(0)
        };
        for &state in &components.order {
            self.charge(state, meter)?;
            let later = self.edges(state).iter().fold(0, |all, edge| all | look_up(&union, edge.to));
            union[components.of[state as usize] as usize] |= later | bits(state);
        }
        Ok(move |state| look_up(&union, state))
    }

    /// A shortest path, of one edge or more, that stays `inside` and whose last edge is `wanted`.
    /// The caller knows that there is one.
    pub fn path(
        &self,
        start: State,
        inside: impl Fn(State) -> bool,
        wanted: impl Fn(Edge) -> bool,
        meter: &Meter,
    ) -> Step<Vec<Edge>> {
        let mut came_by = vec![(NONE, TransitionId(0)); self.states().len()];
        let mut queue = VecDeque::from([start]);
        while let Some(state) = queue.pop_front() {
            self.charge(state, meter)?;
            for &edge in self.edges(state).iter().filter(|edge| inside(edge.to)) {
                if wanted(edge) {
                    let (mut path, mut to) = (vec![edge], state);
                    while to != start {
                        let (from, by) = came_by[to as usize];
                        path.push(Edge { to, by });
                        to = from;
                    }
                    path.reverse();
                    return Ok(path);
                }
                if came_by[edge.to as usize].0 == NONE && edge.to != start {
                    came_by[edge.to as usize] = (state, edge.by);
                    queue.push_back(edge.to);
                }
            }
        }
        Err(meter.give_up(Undecided::TraceDidNotReplay))
    }
}

impl Components {
    pub fn together(&self, one: State, other: State) -> bool {
        self.of[one as usize] == self.of[other as usize]
    }

    pub fn members(&self) -> impl Iterator<Item = &[State]> {
        self.order.chunk_by(|&one, &other| self.together(one, other))
    }
}
