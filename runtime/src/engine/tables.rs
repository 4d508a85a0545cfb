//! A program in the form that is quickest to fire, so that a step's cost does not grow with the net.

use std::collections::BTreeMap;
use std::sync::Arc as Shared;

use foldhash::HashMap;
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Arc, Marking, Transition};
use netwright_model::program::{CrossingId, Input, OpenId, Program, Start, VariableId};

use crate::reasoning::{Knowledge, Reasoner};

/// Up to this many transitions are simply tried in turn.
const FEW: usize = 2;

pub struct Tables {
    pub program: Shared<Program>,
    pub transitions: Vec<Compiled>,
    /// One selector for each node that takes the input.
    pub inputs: HashMap<Input, Box<[Selector]>>,
    pub places: Vec<PlaceRole>,
    /// Where the control token is in the initial marking.
    pub start: PlaceId,
    /// One for each open belief.
    pub reasoners: Vec<Option<Reasoner>>,
    pub knowledge: BTreeMap<OpenId, Knowledge>,
    /// Those with an end here.
    pub crossings: Vec<CrossingId>,
}

/// A transition without the arcs that cancel out.
pub struct Compiled {
    /// What it needs beside the control token.
    pub needs: Box<[Arc]>,
    pub takes: Box<[Arc]>,
    pub gives: Box<[Gift]>,
    pub to: PlaceId,
}

pub struct Gift {
    pub arc: Arc,
    /// The variable that the place is a value of, and the position of that value.
    pub value: Option<(VariableId, u32)>,
    /// Whether the agenda must hear of a token in the place.
    pub stirs: bool,
}

#[derive(Default)]
pub struct PlaceRole {
    /// The transitions that go on from here, for a point in a chain, or that begin a step, for a
    /// place that shows work.
    pub next: Selector,
    /// For a place that shows work: the other places that all of its transitions need.
    pub blockers: Box<[PlaceId]>,
    pub shows: Option<Shown>,
    pub blocks: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Work,
    Contest,
}

/// Narrows transitions down by the values of the variables that they need.
pub enum Selector {
    Few(Box<[TransitionId]>),
    ByValue(VariableId, Box<[Selector]>),
}

impl Default for Selector {
    fn default() -> Self {
        Self::Few(Box::default())
    }
}

impl Selector {
    /// `values` has, for each variable, the position of the value that last got a token.
    pub fn candidates(&self, values: &[u32]) -> &[TransitionId] {
        let mut selector = self;
        loop {
            match selector {
                Self::Few(ids) => return ids,
                Self::ByValue(variable, branches) => selector = &branches[values[variable.index()] as usize],
            }
        }
    }
}

struct Builder<'a> {
    program: &'a Program,
    value_of: Vec<Option<(VariableId, u32)>>,
}

impl Tables {
    /// `None` if the program is damaged.
    pub fn new(program: Shared<Program>) -> Option<Self> {
        program.is_consistent().then_some(())?;
        let reasoners = program.open_beliefs.iter().map(|belief| match &belief.reasoner {
            Some(reasoner) if reasoner.timer.is_none() => Reasoner::new(&reasoner.method).map(Some),
            _ => Some(None),
        });
        let reasoners = reasoners.collect::<Option<_>>()?;
        let mut builder = Builder { program: &program, value_of: vec![None; program.net.places.len()] };
        for (id, variable) in with_ids(&program.variables) {
            variable
                .values
                .iter()
                .zip(0..)
                .for_each(|((_, place), at)| builder.value_of[place.index()] = Some((id, at)));
        }
        let mut by_input: HashMap<Input, BTreeMap<_, Vec<TransitionId>>> = HashMap::default();
        let mut by_place: BTreeMap<PlaceId, (Option<Shown>, Vec<TransitionId>)> = BTreeMap::new();
        for (id, firing) in with_ids::<TransitionId, _>(&program.firings) {
            let (place, shown) = match firing.start {
                Start::Input(input) => {
                    let owner = program.placement.as_ref().map(|it| it.transitions[id.index()]);
                    by_input.entry(input).or_default().entry(owner).or_default().push(id);
                    continue;
                }
                Start::Work(cue) => (cue, Some(Shown::Work)),
                Start::Rest(cue) => (cue, Some(Shown::Contest)),
                Start::Continue | Start::Chosen(..) => (firing.from, None),
            };
            by_place.entry(place).or_insert((shown, Vec::new())).1.push(id);
        }
        let mut places: Vec<PlaceRole> = program.net.places.iter().map(|_| PlaceRole::default()).collect();
        for (&place, (shows, ids)) in &by_place {
            let mut blockers =
                if *shows == Some(Shown::Work) { builder.common_needs(ids, place) } else { Vec::new() };
            // A contest is up whenever something in it could proceed, so it is never the real reason.
            blockers.sort_by_key(|blocker| {
                by_place.get(blocker).is_some_and(|(shows, _)| *shows == Some(Shown::Contest))
            });
            blockers.iter().for_each(|blocker| places[blocker.index()].blocks = true);
            let role = &mut places[place.index()];
            role.next = if *shows == Some(Shown::Contest) {
                Selector::Few(ids[..].into())
            } else {
                builder.selector(ids, &[])
            };
            (role.blockers, role.shows) = (blockers.into(), *shows);
        }
        Some(Self {
            reasoners,
            crossings: with_ids(program.crossings())
                .filter(|(_, it)| program.runs(it.from) || program.runs(it.to))
                .map(|(id, _)| id)
                .collect(),
            knowledge: program
                .knowledge()
                .map(|(id, it)| Some((id, Knowledge::new(&it.method)?)))
                .collect::<Option<_>>()?,
            transitions: with_ids(&program.net.transitions)
                .map(|(id, transition)| builder.compile(id, transition, &places))
                .collect(),
            inputs: by_input
                .into_iter()
                .map(|(input, by_node)| {
                    (input, by_node.values().map(|ids| builder.selector(ids, &[])).collect())
                })
                .collect(),
            start: program
                .firings
                .iter()
                .map(|firing| firing.from)
                .find(|&from| program.net.place(from).initial > 0)?,
            places,
            program: Shared::clone(&program),
        })
    }

    /// The position of each variable's value in a marking.
    pub fn values_in(&self, marking: &Marking) -> Vec<u32> {
        let marked = |values: &[(_, PlaceId)]| {
            values.iter().position(|(_, place)| marking.is_marked(*place)).unwrap_or(0) as u32
        };
        self.program.variables.iter().map(|variable| marked(&variable.values)).collect()
    }
}

impl Builder<'_> {
    fn needs(&self, id: TransitionId) -> impl Iterator<Item = &Arc> {
        let control = self.program.firing(id).from;
        self.program.net.transition(id).inputs.iter().filter(move |arc| arc.place != control)
    }

    fn common_needs(&self, ids: &[TransitionId], cue: PlaceId) -> Vec<PlaceId> {
        let first = ids.iter().take(1).flat_map(|&id| self.needs(id)).map(|arc| arc.place);
        let is_common = |&place: &PlaceId| ids.iter().all(|&id| self.needs(id).any(|arc| arc.place == place));
        first.filter(|&place| place != cue && place != self.program.quiet).filter(is_common).collect()
    }

    fn selector(&self, ids: &[TransitionId], decided: &[VariableId]) -> Selector {
        let mut needers: BTreeMap<VariableId, BTreeMap<u32, Vec<TransitionId>>> = BTreeMap::new();
        for &id in ids.iter().filter(|_| ids.len() > FEW) {
            for (variable, at) in self.needs(id).filter_map(|arc| self.value_of[arc.place.index()]) {
                needers.entry(variable).or_default().entry(at).or_default().push(id);
            }
        }
        let size = |variable: VariableId| self.program.variables[variable.index()].values.len();
        let indifferent = |by_value: &BTreeMap<u32, Vec<TransitionId>>| {
            ids.len().saturating_sub(by_value.values().map(Vec::len).sum())
        };
        // Those that do not need the variable go in every branch, so there must be few of them.
        let useful = needers.iter().filter(|(variable, by_value)| {
            !decided.contains(variable)
                && by_value.len() > 1
                && indifferent(by_value) <= FEW
                && decided.len() < 4
        });
        let Some((&variable, by_value)) = useful.max_by_key(|(_, by_value)| by_value.len()) else {
            return Selector::Few(ids.into());
        };
        let others: Vec<_> = ids
            .iter()
            .filter(|&&id| {
                self.needs(id).all(|arc| self.value_of[arc.place.index()].is_none_or(|it| it.0 != variable))
            })
            .collect();
        let decided = [decided, &[variable]].concat();
        let branch = |at| {
            self.selector(
                &by_value
                    .get(&at)
                    .into_iter()
                    .flatten()
                    .chain(others.iter().copied())
                    .copied()
                    .collect::<Vec<_>>(),
                &decided,
            )
        };
        Selector::ByValue(variable, (0..size(variable) as u32).map(branch).collect())
    }

    fn compile(&self, id: TransitionId, transition: &Transition, places: &[PlaceRole]) -> Compiled {
        let surplus = |more: &[Arc], less: &[Arc]| -> Vec<Arc> {
            let weight = |arc: &Arc| {
                less.binary_search_by_key(&arc.place, |other| other.place).map_or(0, |at| less[at].weight)
            };
            more.iter()
                .filter(|arc| arc.weight > weight(arc))
                .map(|arc| Arc { weight: arc.weight - weight(arc), ..*arc })
                .collect()
        };
        let gift = |arc: Arc| {
            let role = &places[arc.place.index()];
            Gift { arc, value: self.value_of[arc.place.index()], stirs: role.blocks || role.shows.is_some() }
        };
        Compiled {
            needs: self.needs(id).copied().collect(),
            takes: surplus(&transition.inputs, &transition.outputs).into(),
            gives: surplus(&transition.outputs, &transition.inputs).into_iter().map(gift).collect(),
            to: self.program.firing(id).to,
        }
    }
}

#[cfg(test)]
mod tests {
    use netwright_model::design::Design;

    use super::*;

    fn most_tried(selector: &Selector) -> usize {
        match selector {
            Selector::Few(ids) => ids.len(),
            Selector::ByValue(_, branches) => branches.iter().map(most_tried).max().unwrap_or(0),
        }
    }

    #[test]
    fn the_transitions_to_try_and_their_arcs_do_not_grow_with_the_instances() {
        for text in [
            include_str!("../../../assets/protocols/contract-net.ron"),
            include_str!("../../../samples/turnstiles.ron"),
        ] {
            let worst = |instances| {
                let (mut design, _) = Design::parse(text).unwrap();
                design.properties.clear();
                design
                    .agents
                    .iter_mut()
                    .filter(|agent| agent.instances > 1)
                    .for_each(|agent| agent.instances = instances);
                let tables = Tables::new(Shared::new(netwright_model::compile(&design).unwrap())).unwrap();
                let selectors =
                    tables.places.iter().map(|role| &role.next).chain(tables.inputs.values().flatten());
                let moved = tables
                    .transitions
                    .iter()
                    .map(|transition| transition.takes.len() + transition.gives.len());
                (selectors.map(most_tried).max().unwrap(), moved.max().unwrap())
            };
            for (tried, moved) in [20, 80].map(worst) {
                assert!(tried <= 6 && moved <= 26, "{tried} tried, {moved} moved");
            }
        }
    }
}
