//! Loops that pay every debt and take every turn: the emptiness check for Streett conditions.

use netwright_model::formula::Fairness;
use netwright_model::id::TransitionId;

use super::conclude::Whole;
use super::graph::{Components, Edge};
use super::store::State;
use crate::race::Step;

/// The states that lie on a fair loop. Each of their components holds a loop through all of it.
pub struct Loops<'a, 'm> {
    whole: &'a Whole<'a, 'm>,
    fairness: &'a Fairness,
    /// By transition: the debts that it pays, and the turns that it takes.
    pays: Vec<Vec<usize>>,
    takes: Vec<Vec<usize>>,
    inside: Vec<bool>,
    components: Components,
}

/// What a set of edges leaves undone.
struct Arrears {
    debts: Vec<usize>,
    turns: Vec<usize>,
}

fn groups_of<'a>(transitions: usize, groups: impl Iterator<Item = &'a Vec<TransitionId>>) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); transitions];
    for (at, group) in groups.enumerate() {
        group.iter().for_each(|id| lists[id.index()].push(at));
    }
    lists
}

impl<'a, 'm> Loops<'a, 'm> {
    pub fn find(whole: &'a Whole<'a, 'm>, fairness: &'a Fairness, inside: Vec<bool>) -> Step<Self> {
        let transitions = whole.store.net.transitions.len();
        let mut loops = Self {
            whole,
            fairness,
            pays: groups_of(transitions, fairness.debts.iter().map(|debt| &debt.paid_by)),
            takes: groups_of(transitions, fairness.turns.iter()),
            components: whole.graph.components(|state| inside[state as usize], whole.meter)?,
            inside,
        };
        while loops.prune()? {
            loops.components = whole.graph.components(|state| loops.inside[state as usize], whole.meter)?;
        }
        Ok(loops)
    }

    pub fn contains(&self, state: State) -> bool {
        self.inside[state as usize]
    }

    /// Drops states that no fair loop can pass, and says whether that may have split a component.
    fn prune(&mut self) -> Step<bool> {
        let (graph, mut split) = (self.whole.graph, false);
        for members in self.components.members() {
            let edges = members.iter().flat_map(|&state| graph.edges(state).iter().copied());
            let mut edges = edges.filter(|edge| self.components.together(edge.to, members[0])).peekable();
            let arrears = edges.peek().is_some().then(|| self.arrears(edges)).transpose()?;
            self.whole.meter.spend(50 * members.len())?;
            let Some(Arrears { turns, .. }) = arrears.filter(|it| it.debts.is_empty()) else {
                members.iter().for_each(|&state| self.inside[state as usize] = false);
                continue;
            };
            split |= !turns.is_empty();
            for &state in members {
                let mut offered = graph.edges(state).iter().flat_map(|edge| &self.takes[edge.by.index()]);
                self.inside[state as usize] = !offered.any(|turn| turns.contains(turn));
            }
        }
        Ok(split)
    }

    fn settles(&self, edge: Edge, debt: usize) -> bool {
        self.pays[edge.by.index()].contains(&debt)
            || !self.whole.store.satisfies(edge.to, &self.fairness.debts[debt].owed)
    }

    fn arrears(&self, edges: impl Iterator<Item = Edge>) -> Step<Arrears> {
        let mut debts: Vec<_> = (0..self.fairness.debts.len()).collect();
        let turns = self.fairness.turns.len();
        let (mut offered, mut taken) = (vec![false; turns], vec![false; turns]);
        for edge in edges {
            self.whole.meter.spend(50 + 20 * debts.len())?;
            debts.retain(|&debt| !self.settles(edge, debt));
            self.takes[edge.by.index()].iter().for_each(|&turn| taken[turn] = true);
            for next in self.whole.graph.edges(edge.to) {
                self.takes[next.by.index()].iter().for_each(|&turn| offered[turn] = true);
            }
        }
        Ok(Arrears { debts, turns: (0..turns).filter(|&turn| offered[turn] && !taken[turn]).collect() })
    }

    /// A fair loop from a state that `contains` accepts back to it.
    pub fn through(&self, start: State) -> Step<Vec<TransitionId>> {
        let inside = |state| self.components.together(state, start);
        let mut walk: Vec<Edge> = Vec::new();
        loop {
            let here = walk.last().map_or(start, |edge| edge.to);
            let Arrears { debts, turns } = self.arrears(walk.iter().copied())?;
            let is_fair = debts.is_empty() && turns.is_empty();
            if is_fair && here == start && !walk.is_empty() {
                return Ok(walk.iter().map(|edge| edge.by).collect());
            }
            let helps = |edge: Edge| {
                is_fair && edge.to == start
                    || debts.iter().any(|&debt| self.settles(edge, debt))
                    || self.takes[edge.by.index()].iter().any(|turn| turns.contains(turn))
            };
            walk.extend(self.whole.graph.path(here, inside, helps, self.whole.meter)?);
        }
    }
}
