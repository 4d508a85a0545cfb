//! The search against a naive one, on seeded random nets.
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use fastrand::Rng;
use netwright_model::formula::{Debt, Fairness, Formula, Predicate, Way};
use netwright_model::id::TransitionId;
use netwright_model::net::{Arc, Marking, Net, Place, Tokens, Transition};
use netwright_verifier::matrix::Matrix;
use netwright_verifier::{Counts, Evidence, Limits, StateSpace, Undecided, Verdict, verify};

type Arcs<'a> = &'a [(usize, Tokens)];

fn net(initial: &[Tokens], transitions: &[(Arcs, Arcs)]) -> Net {
    let arcs = |arcs: Arcs| arcs.iter().map(|&(place, weight)| Arc { place: place.into(), weight }).collect();
    let transition = |(inputs, outputs): &(Arcs, Arcs)| Transition {
        inputs: arcs(inputs),
        outputs: arcs(outputs),
        ..Transition::default()
    };
    Net {
        name: String::new(),
        places: initial.iter().map(|&initial| Place { initial, ..Place::default() }).collect(),
        transitions: transitions.iter().map(transition).collect(),
    }
}

fn random_net(random: &mut Rng) -> Net {
    // Some nets span several words, and some count in huge units.
    let (places, gap) = (random.usize(..6), [1, 1, 23][random.usize(..3)]);
    let unit = [1, 1, 1, 1 << 40][random.usize(..4)];
    let initial: Vec<_> = (0..places * gap).map(|_| random.u64(..4) / random.u64(1..3) * unit).collect();
    let mut arcs = || {
        (0..places)
            .filter_map(|at| (random.u8(..3) == 0).then(|| (at * gap, random.u64(2..5) / 2 * unit)))
            .collect()
    };
    let sides: Vec<(Vec<_>, Vec<_>)> = (0..places + 1).map(|_| (arcs(), arcs())).collect();
    let sides = sides.iter().filter(|(inputs, outputs)| inputs.len() >= outputs.len() || random.u8(..8) == 0);
    net(&initial, &sides.map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect::<Vec<_>>())
}

fn random_predicate(random: &mut Rng, net: &Net) -> Predicate {
    let arcs: Vec<_> = net.transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)).collect();
    match (random.u8(..6), random.choice(arcs)) {
        (_, None) => Predicate::TRUE,
        (0, _) => random_predicate(random, net).negated(),
        (1, _) => random_predicate(random, net).and(random_predicate(random, net).negated()),
        (_, Some(arc)) => Predicate::AtLeast(arc.place, arc.weight),
    }
}

struct Naive {
    markings: Vec<Marking>,
    depths: Vec<usize>,
    edges: Vec<Vec<(TransitionId, usize)>>,
}

impl Naive {
    fn explore(net: &Net) -> Option<Self> {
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

    fn unreached(&self, formula: &Formula) -> Vec<usize> {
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
    fn violation(&self, net: &Net, formula: &Formula) -> Option<usize> {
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
            Formula::Bounded => false,
            Formula::DeadlockFree => self.edges[state].is_empty(),
        };
        (0..self.markings.len()).find(shows).map(|state| self.depths[state])
    }

    fn counts(&self) -> Counts {
        Counts {
            states: self.markings.len() as u64,
            edges: self.edges.iter().flatten().count() as u64,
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

#[test]
fn verdicts_counts_and_trace_lengths_match_a_naive_search() {
    let mut seen = HashMap::new();
    for seed in 0..2500 {
        let random = &mut Rng::with_seed(seed);
        let net = random_net(random);
        let Some(naive) = Naive::explore(&net) else {
            let outcome = verify(&net, &[Formula::Bounded], true, &Limits::default());
            match outcome.state_space.unwrap().unwrap() {
                StateSpace::Finite(counts) => {
                    assert!(counts.states >= 300 && outcome.verdicts == [Verdict::Holds])
                }
                StateSpace::Infinite => {
                    assert!(
                        matches!(outcome.verdicts[0], Verdict::Violated(Evidence::Trace(_))),
                        "seed {seed}"
                    )
                }
            }
            continue;
        };
        let mut group =
            || (0..net.transitions.len()).filter(|_| random.u8(..3) == 0).map(Into::into).collect();
        let [banned, first, second, paid_by, turn, other_turn]: [Vec<TransitionId>; 6] =
            [(); 6].map(|()| group());
        let mut predicate = || random_predicate(random, &net);
        // Ways that are always open come first, so that the real ones fall in a second batch.
        let mut ways = vec![Way { from: Predicate::TRUE, to: Predicate::TRUE }; seed as usize % 2 * 63];
        ways.extend([(); 2].map(|()| Way { from: predicate(), to: predicate() }));
        let formulas = [
            Formula::Never(predicate()),
            Formula::Possible(vec![predicate(), predicate()]),
            Formula::NeverFires(banned),
            Formula::Fires(vec![first, second]),
            Formula::Live,
            Formula::Reversible,
            Formula::LeadsTo(
                vec![Way { from: predicate(), to: predicate() }],
                Fairness {
                    may_rest: predicate().and(predicate().negated()),
                    debts: vec![Debt { owed: predicate(), paid_by }],
                    turns: vec![turn, other_turn],
                },
            ),
            Formula::AlwaysPossible(ways),
            Formula::NoLoopWithin(predicate()),
            Formula::Safe,
            Formula::DeadlockFree,
            Formula::Bounded,
        ];
        let outcome = verify(&net, &formulas, true, &Limits::default());
        assert_eq!(outcome.state_space, Some(Ok(StateSpace::Finite(naive.counts()))), "seed {seed}");
        for (at, (formula, verdict)) in formulas.iter().zip(outcome.verdicts).enumerate() {
            let distance = match verdict {
                Verdict::Holds => None,
                Verdict::Violated(Evidence::Unreached(list)) => {
                    assert_eq!(list, naive.unreached(formula), "seed {seed}");
                    Some(0)
                }
                Verdict::Violated(Evidence::Trace(found)) => Some(match formula {
                    Formula::LeadsTo(..) => 0,
                    Formula::NeverFires(_) => found.trace.len() - 1,
                    _ => found.repeats_from.unwrap_or(found.trace.len()),
                }),
                Verdict::Unknown(reason) => panic!("seed {seed}: {reason}"),
            };
            assert_eq!(distance, naive.violation(&net, formula), "seed {seed}: {formula:?}");
            *seen.entry((at, distance.is_some())).or_insert(0) += 1;
        }
    }
    assert!(seen.len() == 23 && seen.values().all(|&count| count > 100), "{seen:?}");
}

fn long_count() -> Net {
    net(&[1 << 40, 0], &[(&[(0, 1)], &[(1, 1)])])
}

#[test]
fn a_limit_gives_unknown_and_says_which() {
    let reason =
        |limits: Limits| match verify(&long_count(), &[Formula::DeadlockFree], true, &limits).verdicts[0] {
            Verdict::Unknown(reason) => reason,
            _ => panic!("decided"),
        };
    assert_eq!(reason(Limits { memory_mb: 2, ..Limits::default() }), Undecided::Memory(2));
    assert_eq!(
        reason(Limits { time: Some(Duration::ZERO), ..Limits::default() }),
        Undecided::Time(Duration::ZERO)
    );
    let cancelled = Limits::default();
    cancelled.stop.store(true, Ordering::Relaxed);
    assert_eq!(reason(cancelled), Undecided::Cancelled);
}

#[test]
fn a_violation_found_before_a_limit_stands() {
    let limits = Limits { memory_mb: 2, ..Limits::default() };
    let outcome = verify(&long_count(), &[Formula::Never(Predicate::AtLeast(1.into(), 3))], true, &limits);
    assert!(
        matches!(&outcome.verdicts[0], Verdict::Violated(Evidence::Trace(found)) if found.trace.len() == 3)
    );
    assert_eq!(outcome.state_space, Some(Err(Undecided::Memory(2))));
}

#[test]
fn a_token_count_never_wraps() {
    let outcome = verify(
        &net(&[1, Tokens::MAX], &[(&[(0, 1)], &[(1, 1)])]),
        &[Formula::Bounded],
        false,
        &Limits::default(),
    );
    assert_eq!(outcome.verdicts, [Verdict::Unknown(Undecided::TokenOverflow)]);
}

#[test]
fn the_incidence_matrix_forgets_self_loops() {
    let net = net(&[0, 0, 0], &[(&[(0, 2), (1, 1)], &[(1, 1), (2, 3)])]);
    assert_eq!(
        Matrix::ALL.map(|matrix| matrix.row(&net, &net.transitions[0])),
        [[2, 1, 0], [0, 1, 3], [-2, 0, 3]]
    );
}
