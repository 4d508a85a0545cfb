//! A search that follows the definitions and shares nothing with the verifier.

use std::collections::HashMap;

use netwright_model::formula::{Ctl, Fairness, Formula, Predicate, Way};
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net};
use netwright_verifier::Counts;

pub struct Naive {
    markings: Vec<Marking>,
    depths: Vec<usize>,
    edges: Vec<Vec<(TransitionId, usize)>>,
}

impl Naive {
    pub fn explore(net: &Net) -> Option<Self> {
        let mut all = Self { markings: vec![net.initial_marking()], depths: vec![0], edges: Vec::new() };
        let mut known = HashMap::from([(net.initial_marking(), 0)]);
        while let Some(marking) = all.markings.get(all.edges.len()).cloned() {
            let depth = all.depths[all.edges.len()] + 1;
            let successor = |id| {
                let mut next = marking.clone();
                next.fire(net.transition(id)).unwrap();
                let next = *known.entry(next.clone()).or_insert_with(|| {
                    all.markings.push(next);
                    all.depths.push(depth);
                    all.markings.len() - 1
                });
                (id, next)
            };
            let successors = net.enabled(&marking).map(successor).collect();
            all.edges.push(successors);
            (all.markings.len() < 300).then_some(())?;
        }
        Some(all)
    }

    fn is(&self, state: usize, predicate: &Predicate) -> bool {
        predicate.holds(&|place| self.markings[state].tokens(place))
    }

    /// The states one or more steps away, through states that are `inside`.
    fn beyond(&self, state: usize, inside: &Predicate) -> Vec<usize> {
        self.beyond_where(state, &|it| self.is(it, inside))
    }

    fn beyond_where(&self, state: usize, inside: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let (mut seen, mut stack) = (Vec::new(), vec![state]);
        while let Some(at) = stack.pop() {
            for &(_, next) in &self.edges[at] {
                if inside(next) && !seen.contains(&next) {
                    seen.push(next);
                    stack.push(next);
                }
            }
        }
        seen
    }

    fn enables(&self, state: usize, group: &[TransitionId]) -> bool {
        self.edges[state].iter().any(|(id, _)| group.contains(id))
    }

    pub fn unreached(&self, formula: &Formula) -> Vec<usize> {
        let never = |test: &dyn Fn(usize) -> bool| !(0..self.markings.len()).any(test);
        match formula {
            Formula::Possible(list) => {
                (0..list.len()).filter(|&at| never(&|it| self.is(it, &list[at]))).collect()
            }
            Formula::Fires(list) => {
                (0..list.len()).filter(|&at| never(&|it| self.enables(it, &list[at]))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Tries each choice of the turns that a loop is never offered; it must take all the others.
    fn escapes(&self, way: &Way, fairness: &Fairness) -> bool {
        let waiting = way.to.clone().negated();
        let loops = |state: usize, shunned: usize| {
            let is_shunned = |turn: usize| shunned >> turn & 1 == 1;
            let turns = || fairness.turns.iter().enumerate();
            let inside = |it| {
                self.is(it, &waiting) && !turns().any(|(at, turn)| is_shunned(at) && self.enables(it, turn))
            };
            let mut around = self.beyond_where(state, &inside);
            around.retain(|&it| self.beyond_where(it, &inside).contains(&state));
            let fires = |group: &[TransitionId]| {
                around
                    .iter()
                    .flat_map(|&it| &self.edges[it])
                    .any(|(id, to)| group.contains(id) && around.contains(to))
            };
            around.contains(&state)
                && turns().all(|(at, turn)| is_shunned(at) || fires(turn))
                && fairness
                    .debts
                    .iter()
                    .all(|debt| fires(&debt.paid_by) || around.iter().any(|&it| !self.is(it, &debt.owed)))
        };
        let is_trap = |state: usize| {
            self.edges[state].is_empty()
                || self.is(state, &fairness.may_rest)
                    && !fairness.debts.iter().any(|debt| self.is(state, &debt.owed))
                || (0..1 << fairness.turns.len()).any(|shunned| loops(state, shunned))
        };
        let starts = (0..self.markings.len()).filter(|&it| self.is(it, &way.from) && self.is(it, &waiting));
        let ahead: std::collections::BTreeSet<_> =
            starts.flat_map(|it| [vec![it], self.beyond(it, &waiting)].concat()).collect();
        ahead.into_iter().any(is_trap)
    }

    /// The distance to the nearest marking that shows a violation.
    pub fn violation(&self, net: &Net, formula: &Formula) -> Option<usize> {
        let closed = |state, way: &Way| {
            self.is(state, &way.from)
                && !self.is(state, &way.to)
                && !self.beyond(state, &Predicate::TRUE).iter().any(|&it| self.is(it, &way.to))
        };
        let shows = |&state: &usize| match formula {
            Formula::Never(predicate) => self.is(state, predicate),
            Formula::Possible(_) | Formula::Fires(_) => !self.unreached(formula).is_empty(),
            Formula::NeverFires(banned) => self.enables(state, banned),
            Formula::Live => {
                let ahead = [vec![state], self.beyond(state, &Predicate::TRUE)].concat();
                (0..net.transitions.len()).any(|id| !ahead.iter().any(|&it| self.enables(it, &[id.into()])))
            }
            Formula::Reversible => state != 0 && !self.beyond(state, &Predicate::TRUE).contains(&0),
            Formula::LeadsTo(ways, fairness) => {
                state == 0 && ways.iter().any(|way| self.escapes(way, fairness))
            }
            Formula::AlwaysPossible(ways) => ways.iter().any(|way| closed(state, way)),
            Formula::NoLoopWithin(predicate) => self.beyond(state, predicate).contains(&state),
            Formula::Safe => self.markings[state].0.iter().any(|&tokens| tokens > 1),
            Formula::Bounded | Formula::Bound(_) => false,
            Formula::Ctl(formula) => state == 0 && !self.satisfying(formula)[0],
            Formula::DeadlockFree => self.edges[state].is_empty(),
        };
        (0..self.markings.len()).find(shows).map(|state| self.depths[state])
    }

    fn satisfying(&self, formula: &Ctl) -> Vec<bool> {
        let each = |test: &dyn Fn(usize) -> bool| (0..self.markings.len()).map(test).collect::<Vec<_>>();
        match formula {
            Ctl::Now(predicate) => each(&|it| self.is(it, predicate)),
            Ctl::Not(inner) => self.satisfying(inner).iter().map(|it| !it).collect(),
            Ctl::All(parts) | Ctl::Any(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.satisfying(part)).collect();
                let needed = if matches!(formula, Ctl::All(_)) { parts.len() } else { 1 };
                each(&|it| parts.iter().filter(|part| part[it]).count() >= needed)
            }
            Ctl::SomeNext(inner) => {
                let inner = self.satisfying(inner);
                each(&|it| self.edges[it].iter().any(|&(_, to)| inner[to]))
            }
            Ctl::SomeUntil(pair) | Ctl::EveryUntil(pair) => {
                let (before, mut known) = (self.satisfying(&pair[0]), self.satisfying(&pair[1]));
                loop {
                    let needed = |it: usize| {
                        if matches!(formula, Ctl::SomeUntil(_)) { 1 } else { self.edges[it].len().max(1) }
                    };
                    let good = |it: usize| self.edges[it].iter().filter(|&&(_, to)| known[to]).count();
                    let more = each(&|it| known[it] || before[it] && good(it) >= needed(it));
                    if std::mem::replace(&mut known, more) == known {
                        return known;
                    }
                }
            }
        }
    }

    pub fn most(&self, places: &[PlaceId]) -> u128 {
        self.markings
            .iter()
            .map(|it| places.iter().map(|&place| u128::from(it.tokens(place))).sum())
            .max()
            .unwrap()
    }

    pub fn counts(&self) -> Counts {
        Counts {
            states: self.markings.len().into(),
            edges: self.edges.iter().flatten().count().into(),
            max_tokens_place: self.markings.iter().flat_map(|it| it.0.iter().copied()).max().unwrap_or(0),
            max_tokens_marking: self
                .markings
                .iter()
                .map(|it| it.0.iter().map(|&tokens| u128::from(tokens)).sum())
                .max()
                .unwrap(),
        }
    }
}
