//! Which instances should lie near each other among the levels, and which of two should get the places between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{PlaceKind, Program};
use crate::design::Element;
use crate::id::{InstanceId, PlaceId};
use crate::net::{Arc, Transition};

/// What joins its owner to another instance: a link, or one place of a copy of a belief.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tie {
    owner: InstanceId,
    element: Element,
    /// An owner has a copy for each instance that it reads, all of one element.
    place: Option<PlaceId>,
}

pub struct Neighbours<'a> {
    program: &'a Program,
    other_ends: BTreeMap<Tie, InstanceId>,
    /// By instance.
    of: Vec<BTreeSet<InstanceId>>,
}

fn tie(program: &Program, place: PlaceId) -> Option<Tie> {
    let origin = program.places[place.index()];
    let (owner, element) = (origin.instance.filter(|_| origin.kind != PlaceKind::Chain)?, origin.element);
    match element {
        Element::Link(_) => Some(Tie { owner, element, place: None }),
        Element::Belief(agent, _) if agent != program.agents[owner.index()].agent => {
            Some(Tie { owner, element, place: Some(place) })
        }
        _ => None,
    }
}

fn changed(transition: &Transition) -> impl Iterator<Item = PlaceId> {
    let (inputs, outputs) = (&transition.inputs, &transition.outputs);
    let is_changed = |arc: &&Arc| !(inputs.contains(arc) && outputs.contains(arc));
    inputs.iter().chain(outputs).filter(is_changed).map(|arc| arc.place)
}

impl<'a> Neighbours<'a> {
    pub fn find(program: &'a Program) -> Self {
        let mut meetings = BTreeMap::<Tie, BTreeMap<InstanceId, usize>>::new();
        for (transition, firing) in program.net.transitions.iter().zip(&program.firings) {
            let own = transition.inputs.iter().filter(|arc| tie(program, arc.place).is_none());
            let present =
                own.filter_map(|arc| program.places[arc.place.index()].instance).chain(firing.instance);
            for tie in changed(transition).filter_map(|place| tie(program, place)) {
                for other in present.clone().filter(|&it| it != tie.owner) {
                    *meetings.entry(tie).or_default().entry(other).or_default() += 1;
                }
            }
        }
        let (mut other_ends, mut of) = (BTreeMap::new(), vec![BTreeSet::new(); program.agents.len()]);
        for (tie, met) in meetings {
            // The node's start is one step of many instances, so a tie may meet strangers too.
            let Some((other, _)) = met.into_iter().max_by_key(|&(_, times)| times) else { continue };
            other_ends.insert(tie, other);
            of[tie.owner.index()].insert(other);
            of[other.index()].insert(tie.owner);
        }
        Self { program, other_ends, of }
    }

    /// The instance that a place goes with. A tie goes with the end that has fewer neighbours: beside
    /// the other, every level between would have to remember all of that one's ties.
    pub fn host(&self, place: PlaceId) -> Option<InstanceId> {
        let owner = self.program.places[place.index()].instance?;
        let other = tie(self.program, place).and_then(|tie| self.other_ends.get(&tie)).copied();
        let crowd = |instance: InstanceId| self.of[instance.index()].len();
        Some(other.filter(|&other| crowd(other) < crowd(owner)).unwrap_or(owner))
    }

    /// For each instance, its turn in a walk that goes to the loneliest neighbour first, so that
    /// agents which work together are together in whatever order they were drawn.
    pub fn ranks(&self) -> Vec<usize> {
        let (mut ranks, mut turns) = (vec![None; self.of.len()], 0..);
        let mut waiting: Vec<_> = (0..self.of.len()).rev().collect();
        while let Some(at) = waiting.pop() {
            if ranks[at].is_none() {
                ranks[at] = turns.next();
                let mut next: Vec<_> = self.of[at].iter().map(|it| it.index()).collect();
                next.sort_by_key(|&it| Reverse((self.of[it].len(), it)));
                waiting.extend(next);
            }
        }
        ranks.into_iter().flatten().collect()
    }
}
