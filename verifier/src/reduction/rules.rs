//! Rules that shrink a net, and keep either which markings of some places it reaches, or whether it
//! reaches a dead marking.

use foldhash::{HashMap, HashSet};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Arc, Net, Tokens};

use crate::race::{Meter, Step};

const MOST_FIRINGS: usize = 1024;

/// A transition of the smaller net, and the firings of the whole net that it stands for.
#[derive(Clone)]
pub struct Action {
    pub inputs: Vec<Arc>,
    pub outputs: Vec<Arc>,
    pub firings: Vec<TransitionId>,
}

pub struct Rules<'a> {
    net: &'a Net,
    /// Absent when the goal is a dead marking.
    observed: Option<&'a [bool]>,
    actions: Vec<Action>,
    /// By place: the actions with an arc from it, and those with an arc to it.
    takers: Vec<Vec<usize>>,
    givers: Vec<Vec<usize>>,
}

fn weight(arcs: &[Arc], place: PlaceId) -> Tokens {
    arcs.binary_search_by_key(&place, |arc| arc.place).map_or(0, |at| arcs[at].weight)
}

/// Both lists as one, without the place.
fn joined(one: &[Arc], other: &[Arc], without: PlaceId) -> Option<Vec<Arc>> {
    let mut arcs: Vec<_> = one.iter().chain(other).filter(|arc| arc.place != without).collect();
    arcs.sort_unstable();
    let sum = |alike: &[&Arc]| {
        let weight = alike.iter().try_fold(0, |sum: Tokens, arc| sum.checked_add(arc.weight))?;
        Some(Arc { place: alike[0].place, weight })
    };
    arcs.chunk_by(|one, other| one.place == other.place).map(sum).collect()
}

impl Action {
    fn raises(&self, place: PlaceId) -> bool {
        weight(&self.outputs, place) > weight(&self.inputs, place)
    }

    fn lowers(&self, place: PlaceId) -> bool {
        weight(&self.outputs, place) < weight(&self.inputs, place)
    }

    /// For an action that gives the next one token in `between`, and nothing else that it takes.
    fn then(&self, next: &Self, between: PlaceId) -> Option<Self> {
        Some(Self {
            inputs: joined(&self.inputs, &next.inputs, between)?,
            outputs: joined(&self.outputs, &next.outputs, between)?,
            firings: Some([&self.firings[..], &next.firings].concat())
                .filter(|it| it.len() <= MOST_FIRINGS)?,
        })
    }
}

impl<'a> Rules<'a> {
    pub fn new(net: &'a Net, observed: Option<&'a [bool]>) -> Self {
        let actions = with_ids(&net.transitions).map(|(id, it)| Action {
            inputs: it.inputs.clone(),
            outputs: it.outputs.clone(),
            firings: vec![id],
        });
        let none = vec![Vec::new(); net.places.len()];
        Self { net, observed, actions: actions.collect(), takers: none.clone(), givers: none }
    }

    pub fn apply(mut self, meter: &Meter) -> Step<Vec<Action>> {
        let rules =
            [Self::drop_dead, Self::drop_irrelevant, Self::drop_repeated, Self::drop_places, Self::fuse];
        loop {
            let mut changed = false;
            for rule in rules {
                meter.spend(10 * self.net.places.len() + 100 * self.actions.len())?;
                self.list_arcs();
                changed |= rule(&mut self);
            }
            if !changed {
                return Ok(self.actions);
            }
        }
    }

    fn list_arcs(&mut self) {
        self.takers.iter_mut().chain(&mut self.givers).for_each(Vec::clear);
        for (at, action) in self.actions.iter().enumerate() {
            action.inputs.iter().for_each(|arc| self.takers[arc.place.index()].push(at));
            action.outputs.iter().for_each(|arc| self.givers[arc.place.index()].push(at));
        }
    }

    fn places(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.net.places.len()).map(PlaceId::from)
    }

    fn is_hidden(&self, place: PlaceId) -> bool {
        self.observed.is_none_or(|observed| !observed[place.index()])
    }

    fn keep(&mut self, is_kept: &[bool]) -> bool {
        let mut marks = is_kept.iter();
        self.actions.retain(|_| marks.next() == Some(&true));
        is_kept.contains(&false)
    }

    /// Actions that wait for tokens which only such actions bring.
    fn drop_dead(&mut self) -> bool {
        let (mut is_raised, mut can_fire) = (vec![false; self.takers.len()], vec![false; self.actions.len()]);
        let mut unseen: Vec<_> = (0..self.actions.len()).collect();
        while let Some(at) = unseen.pop() {
            let action = &self.actions[at];
            let is_met =
                |arc: &Arc| is_raised[arc.place.index()] || self.net.place(arc.place).initial >= arc.weight;
            if !can_fire[at] && action.inputs.iter().all(is_met) {
                can_fire[at] = true;
                for arc in action.outputs.iter().filter(|arc| action.raises(arc.place)) {
                    if !std::mem::replace(&mut is_raised[arc.place.index()], true) {
                        unseen.extend(&self.takers[arc.place.index()]);
                    }
                }
            }
        }
        self.keep(&can_fire)
    }

    /// Actions that neither change what is observed nor, however indirectly, help one that does.
    fn drop_irrelevant(&mut self) -> bool {
        let Some(observed) = self.observed else { return false };
        let is_seen = |action: &Action| {
            let mut places = action.inputs.iter().chain(&action.outputs).map(|arc| arc.place);
            places.any(|it| observed[it.index()] && (action.raises(it) || action.lowers(it)))
        };
        let mut unseen: Vec<_> = (0..self.actions.len()).filter(|&at| is_seen(&self.actions[at])).collect();
        let (mut is_needed, mut matters) = (vec![false; observed.len()], vec![false; self.actions.len()]);
        while let Some(at) = unseen.pop() {
            matters[at] = true;
            for &Arc { place, .. } in &self.actions[at].inputs {
                if !std::mem::replace(&mut is_needed[place.index()], true) {
                    unseen.extend(
                        self.givers[place.index()].iter().filter(|&&it| self.actions[it].raises(place)),
                    );
                }
            }
        }
        self.keep(&matters)
    }

    fn drop_repeated(&mut self) -> bool {
        let mut seen = HashSet::default();
        let is_first: Vec<_> = self.actions.iter().map(|it| seen.insert((&it.inputs, &it.outputs))).collect();
        self.keep(&is_first)
    }

    /// Places that never hold an action up: they are never lowered and start with enough, or another
    /// has the same arcs and no more tokens.
    fn drop_places(&mut self) -> bool {
        let mut places: Vec<_> = self.places().collect();
        places.sort_by_key(|&place| (self.net.place(place).initial, self.is_hidden(place)));
        let (mut is_idle, mut columns) = (vec![false; places.len()], HashSet::default());
        for place in places {
            let (takers, givers) = (&self.takers[place.index()], &self.givers[place.index()]);
            let suffices = takers.iter().map(|&at| &self.actions[at]).all(|action| {
                !action.lowers(place) && weight(&action.inputs, place) <= self.net.place(place).initial
            });
            let arcs = |&at: &usize| {
                (at, weight(&self.actions[at].inputs, place), weight(&self.actions[at].outputs, place))
            };
            let is_twin = !columns.insert(takers.iter().chain(givers).map(arcs).collect::<Vec<_>>());
            is_idle[place.index()] = (suffices || is_twin) && self.is_hidden(place);
        }
        for action in &mut self.actions {
            action.inputs.retain(|arc| !is_idle[arc.place.index()]);
            action.outputs.retain(|arc| !is_idle[arc.place.index()]);
        }
        (0..is_idle.len()).any(|at| is_idle[at] && self.takers[at].len() + self.givers[at].len() > 0)
    }

    /// Joins each action that fills a place with each that empties it, where nothing is lost if the
    /// second always follows at once.
    fn fuse(&mut self) -> bool {
        let (mut is_stale, mut fused) = (vec![false; self.takers.len()], HashMap::default());
        for place in self.places() {
            let Some(pairs) = (!is_stale[place.index()]).then(|| self.fused_over(place)).flatten() else {
                continue;
            };
            let (takers, givers) = (&self.takers[place.index()], &self.givers[place.index()]);
            for &at in takers.iter().chain(givers) {
                let Action { inputs, outputs, .. } = &self.actions[at];
                inputs.iter().chain(outputs).for_each(|arc| is_stale[arc.place.index()] = true);
                fused.insert(at, Vec::new());
            }
            fused.insert(givers[0], pairs);
        }
        let changed = !fused.is_empty();
        let old = std::mem::take(&mut self.actions).into_iter().enumerate();
        self.actions =
            old.flat_map(|(at, action)| fused.remove(&at).unwrap_or_else(|| vec![action])).collect();
        changed
    }

    fn fused_over(&self, place: PlaceId) -> Option<Vec<Action>> {
        let (takers, givers) = (&self.takers[place.index()], &self.givers[place.index()]);
        let pairs = takers.len() * givers.len();
        if !self.is_hidden(place)
            || self.net.place(place).initial > 0
            || !(1..=takers.len() + givers.len()).contains(&pairs)
        {
            return None;
        }
        let (firsts, seconds) =
            (givers.iter().map(|&at| &self.actions[at]), takers.iter().map(|&at| &self.actions[at]));
        let arcs = |action: &Action| (weight(&action.inputs, place), weight(&action.outputs, place));
        let passes_one =
            firsts.clone().all(|it| arcs(it) == (0, 1)) && seconds.clone().all(|it| arcs(it) == (1, 0));
        // Such an action needs nothing else and only gives, so it may as well fire early.
        let is_eager =
            |it: &Action| it.inputs.len() == 1 && it.outputs.iter().all(|arc| self.is_hidden(arc.place));
        // Such an action does nothing else and has no rival, so it may as well fire late.
        let is_patient = |it: &Action| {
            let is_own = |arc: &Arc| self.is_hidden(arc.place) && self.takers[arc.place.index()].len() == 1;
            it.outputs.len() == 1 && !it.inputs.is_empty() && it.inputs.iter().all(is_own)
        };
        if !passes_one || !(seconds.clone().all(is_eager) || firsts.clone().all(is_patient)) {
            return None;
        }
        firsts.flat_map(|first| seconds.clone().map(|second| first.then(second, place))).collect()
    }
}
