//! The reachability graph's edges, and the questions that need all of them.

use std::collections::{HashMap, VecDeque};

use crate::store::State;

/// The successors of each state, in the order of the states.
pub struct Graph {
    starts: Vec<usize>,
    targets: Vec<State>,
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
    const WORKING_BYTES: usize = 40;

    pub fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }

    pub fn add_edge(&mut self, target: State) {
        self.targets.push(target);
    }

    pub fn finish_state(&mut self) {
        self.starts.push(self.targets.len());
    }

    pub fn bytes(&self) -> usize {
        self.starts.len() * (size_of::<usize>() + Self::WORKING_BYTES) + size_of_val(self.targets.as_slice())
    }

    fn states(&self) -> std::ops::Range<State> {
        0..self.starts.len() as State - 1
    }

    fn successors(&self, state: State) -> &[State] {
        &self.targets[self.starts[state as usize]..self.starts[state as usize + 1]]
    }

    /// Tarjan's algorithm, with its own stack, over the states that are `inside`.
    pub fn components(&self, inside: impl Fn(State) -> bool) -> Components {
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
                }
                let Some((state, position, followed)) = path.last_mut() else { break };
                match self.successors(*state).get(*followed as usize) {
                    Some(&next) if inside(next) && low[next as usize] == NONE => entering = Some(next),
                    Some(&next) => {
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
        found
    }

    /// Follows up to 64 ways at once, a bit for each. Gives the first state that is a start of some
    /// way and reaches none of its goals, and that way's bit.
    pub fn first_dead_end(
        &self,
        components: &Components,
        starts: impl Fn(State) -> u64,
        goals: impl Fn(State) -> u64,
    ) -> Option<(State, usize)> {
        let component = |state: State| components.of[state as usize] as usize;
        let mut reachable = vec![0_u64; components.count];
        for &state in &components.order {
            let later = self.successors(state).iter().fold(0, |all, &next| all | reachable[component(next)]);
            reachable[component(state)] |= later | goals(state);
        }
        self.states().find_map(|state| {
            let closed = starts(state) & !reachable[component(state)];
            (closed != 0).then(|| (state, closed.trailing_zeros() as usize))
        })
    }

    /// A shortest cycle through the first state that lies on any cycle `inside`; that state is at
    /// both ends.
    pub fn first_cycle(&self, inside: impl Fn(State) -> bool) -> Option<Vec<State>> {
        let components = self.components(&inside);
        let together =
            |one: State, other: State| components.of[one as usize] == components.of[other as usize];
        let start = self.states().find(|&state| {
            inside(state) && self.successors(state).iter().any(|&next| together(state, next))
        })?;
        let mut came_from = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while !came_from.contains_key(&start) {
            let state = queue.pop_front()?;
            for &next in self.successors(state).iter().filter(|&&next| together(start, next)) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    state
                });
            }
        }
        let back = |state: &State| came_from.get(state).copied().filter(|_| *state != start);
        let mut cycle: Vec<_> =
            [start].into_iter().chain(std::iter::successors(came_from.get(&start).copied(), back)).collect();
        cycle.reverse();
        Some(cycle)
    }
}
