//! A reduction that merges places among which tokens move freely.
//!
//! A *move* takes one token from one place, puts it in another, and touches nothing else. Places are
//! pooled only if moves lead from wherever a token enters the pool to every place in it. Then the
//! reachable markings of the net are exactly those of the pooled net, with each pool's tokens spread
//! over its places in every possible way.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Arc, Net, Place, Tokens, Transition};

use crate::race::{Meter, Step};
use crate::{Undecided, predicates};

pub struct Pools<'a> {
    pub whole: &'a Net,
    /// A place for each pool, and all the transitions; a move within a pool changes nothing here.
    pub net: Cow<'a, Net>,
    pub members: Vec<Vec<PlaceId>>,
    pool_of: Vec<PlaceId>,
}

fn as_move(transition: &Transition) -> Option<(PlaceId, PlaceId)> {
    match (&transition.inputs[..], &transition.outputs[..]) {
        ([from], [to]) if from.weight == 1 && to.weight == 1 => Some((from.place, to.place)),
        _ => None,
    }
}

/// For each place, one place that stands for its pool.
fn leaders(net: &Net, observed: &[bool], meter: &Meter) -> Step<Vec<usize>> {
    let mut leader: Vec<usize> = (0..net.places.len()).collect();
    let moves = net.transitions.iter().filter_map(as_move).map(|(from, to)| (from.index(), to.index()));
    let moves: Vec<_> = moves.filter(|&(from, to)| !observed[from] && !observed[to]).collect();
    loop {
        meter.spend(40 * (net.places.len() + net.transitions.len()))?;
        // How many ways there are for a token to enter each pool.
        let mut entries = vec![0_usize; leader.len()];
        net.places
            .iter()
            .zip(&leader)
            .for_each(|(place, &pool)| entries[pool] += usize::from(place.initial > 0));
        let is_inner = |it: &Transition| {
            as_move(it).is_some_and(|(from, to)| leader[from.index()] == leader[to.index()])
        };
        for arc in net.transitions.iter().filter(|it| !is_inner(it)).flat_map(|it| &it.outputs) {
            entries[leader[arc.place.index()]] += 1;
        }
        let between =
            moves.iter().map(|&(from, to)| (leader[from], leader[to])).filter(|(from, to)| from != to);
        let between: Vec<_> = between.collect();
        let mut graph = petgraph::graph::DiGraph::<(), (), usize>::default();
        graph.extend_with_edges(between.iter().copied());
        let mut merged: Vec<usize> = (0..leader.len()).collect();
        let rings: Vec<_> =
            petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|ring| ring.len() > 1).collect();
        rings.iter().for_each(|ring| ring.iter().for_each(|pool| merged[pool.index()] = ring[0].index()));
        if rings.is_empty() {
            between.iter().filter(|(_, to)| entries[*to] == 1).for_each(|&(from, to)| merged[to] = from);
        }
        if merged.iter().enumerate().all(|(pool, &into)| pool == into) {
            return Ok(leader);
        }
        for pool in &mut leader {
            while merged[*pool] != *pool {
                merged[*pool] = merged[merged[*pool]];
                *pool = merged[*pool];
            }
        }
    }
}

impl<'a> Pools<'a> {
    /// Pools no place that is `observed`. Gives nothing if no places can be pooled.
    pub fn find(whole: &'a Net, observed: &[Predicate], meter: &Meter) -> Step<Option<Self>> {
        let is_observed = predicates::observed(whole.places.len(), observed);
        let pools = Self::new(whole, &leaders(whole, &is_observed, meter)?);
        Ok(pools.filter(|pools| pools.members.len() < whole.places.len()))
    }

    /// Each place in a pool of its own.
    pub fn none(whole: &'a Net) -> Self {
        let pool_of: Vec<PlaceId> = (0..whole.places.len()).map(PlaceId::from).collect();
        Self {
            whole,
            net: Cow::Borrowed(whole),
            members: pool_of.iter().map(|&it| vec![it]).collect(),
            pool_of,
        }
    }

    fn new(whole: &'a Net, leaders: &[usize]) -> Option<Self> {
        let mut pools = Self { whole, net: Cow::default(), members: Vec::new(), pool_of: Vec::new() };
        let mut numbers = HashMap::new();
        for ((id, place), leader) in with_ids(&whole.places).zip(leaders) {
            let pool = *numbers.entry(leader).or_insert_with(|| {
                pools.members.push(Vec::new());
                pools.net.to_mut().places.push(Place::default());
                pools.members.len() - 1
            });
            pools.members[pool].push(id);
            pools.pool_of.push(pool.into());
            let initial = &mut pools.net.to_mut().places[pool].initial;
            *initial = initial.checked_add(place.initial)?;
        }
        for transition in &whole.transitions {
            let (inputs, outputs) = (pools.arcs(&transition.inputs)?, pools.arcs(&transition.outputs)?);
            pools.net.to_mut().transitions.push(Transition { inputs, outputs, ..Transition::default() });
        }
        Some(pools)
    }

    fn arcs(&self, arcs: &[Arc]) -> Option<Vec<Arc>> {
        let mut weights: BTreeMap<PlaceId, Tokens> = BTreeMap::new();
        for arc in arcs {
            let weight = weights.entry(self.pool_of(arc.place)).or_default();
            *weight = weight.checked_add(arc.weight)?;
        }
        Some(weights.into_iter().map(|(place, weight)| Arc { place, weight }).collect())
    }

    pub fn pool_of(&self, place: PlaceId) -> PlaceId {
        self.pool_of[place.index()]
    }

    /// For a predicate that reads no pooled place.
    pub fn translate(&self, predicate: &Predicate) -> Predicate {
        predicates::renumbered(predicate, &self.pool_of)
    }

    /// The pooled net's trace with the moves put in, ending with tokens where `wanted` says.
    pub fn restore(&self, trace: &[TransitionId], wanted: &[Arc], meter: &Meter) -> Step<Vec<TransitionId>> {
        let mut moves_into = vec![Vec::new(); self.pool_of.len()];
        let inner = |it| as_move(it).filter(|&(from, to)| self.pool_of(from) == self.pool_of(to));
        for (id, transition) in with_ids::<TransitionId, _>(&self.whole.transitions) {
            inner(transition).into_iter().for_each(|(from, to)| moves_into[to.index()].push((id, from)));
        }
        // Tokens rest where they entered until they are needed.
        let (mut resting, mut restored) = (self.whole.initial_marking().0, Vec::new());
        let held = meter.held();
        let fetch = |arcs: &[Arc], resting: &mut [Tokens], restored: &mut Vec<TransitionId>| {
            for &Arc { place, weight: mut missing } in arcs {
                let mut routes = HashMap::from([(place, Vec::new())]);
                let mut queue = VecDeque::from([place]);
                while missing > 0 {
                    let at = queue.pop_front().ok_or_else(|| meter.give_up(Undecided::TraceDidNotReplay))?;
                    let (route, taken) = (routes[&at].clone(), missing.min(resting[at.index()]));
                    let firings = route.len().saturating_mul(taken as usize);
                    meter.hold(
                        held.saturating_add(firings.saturating_add(restored.len()).saturating_mul(4)),
                    )?;
                    meter.spend(300 + firings)?;
                    restored.extend(route.iter().cycle().take(firings));
                    resting[at.index()] -= taken;
                    missing -= taken;
                    for &(id, from) in &moves_into[at.index()] {
                        routes.entry(from).or_insert_with(|| {
                            queue.push_back(from);
                            [&[id], &route[..]].concat()
                        });
                    }
                }
            }
            Ok(())
        };
        for &id in trace.iter().filter(|&&id| inner(self.whole.transition(id)).is_none()) {
            let transition = self.whole.transition(id);
            fetch(&transition.inputs, &mut resting, &mut restored)?;
            transition.outputs.iter().for_each(|arc| resting[arc.place.index()] += arc.weight);
            restored.push(id);
        }
        fetch(wanted, &mut resting, &mut restored)?;
        Ok(restored)
    }
}
