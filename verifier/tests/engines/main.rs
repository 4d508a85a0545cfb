//! Every engine and reduction against a naive search, on seeded random nets.
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

mod designs;
mod large;
mod limits;
mod matrices;
mod naive;
mod nets;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use netwright_model::formula::Formula;
use netwright_model::id::PlaceId;
use netwright_verifier::{
    Bound, Engine, Evidence, Job, Limits, Outcome, StateSpace, Undecided, Verdict, verify,
};

use naive::Naive;
use nets::{LOCAL, random_formulas, random_net};

fn using(engine: Engine) -> Limits {
    Limits { engine, ..Limits::default() }
}

/// `NETWRIGHT_MORE_SEEDS` multiplies the number of cases.
fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("NETWRIGHT_MORE_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

#[derive(Clone, Copy, PartialEq)]
enum Promise {
    ShortestTraces,
    EveryVerdict,
    SomeVerdicts,
}

/// How often each kind of formula was found to hold, and to be violated.
type Seen = BTreeMap<(usize, bool), usize>;

fn compare(naive: &Naive, job: Job, outcome: Outcome, promise: Promise, seed: u64) -> Vec<Option<bool>> {
    if job.count_states {
        assert_eq!(outcome.state_space, Some(Ok(StateSpace::Finite(naive.counts()))), "seed {seed}");
    }
    let is_violated = |((formula, verdict), bound): ((&Formula, Verdict), Option<Bound>)| {
        let distance = match verdict {
            Verdict::Unknown(Undecided::BeyondEngine) if promise == Promise::SomeVerdicts => return None,
            Verdict::Unknown(reason) => panic!("seed {seed}: {reason}: {formula:?}"),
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
        };
        if let Formula::Bound(places) = formula {
            assert_eq!(bound, Some(Bound::Tokens(naive.most(places))), "seed {seed}");
        }
        let expected = naive.violation(job.net, formula);
        assert_eq!(distance.is_some(), expected.is_some(), "seed {seed}: {formula:?}");
        assert!(promise != Promise::ShortestTraces || distance == expected, "seed {seed}: {formula:?}");
        Some(distance.is_some())
    };
    job.formulas.iter().zip(outcome.verdicts).zip(outcome.bounds).map(is_violated).collect()
}

/// Asks the formulas in each range together, with or without a random hint.
fn try_engine(engine: Engine, count: u64, asked: &[Range<usize>], is_hinted: bool, promise: Promise) -> Seen {
    let mut seen = Seen::new();
    for seed in seeds(count) {
        let random = &mut Rng::with_seed(seed);
        let net = random_net(random);
        let Some(naive) = Naive::explore(&net) else { continue };
        let formulas = random_formulas(random, &net);
        let mut places: Vec<PlaceId> = (0..net.places.len()).filter(|_| is_hinted).map(Into::into).collect();
        random.shuffle(&mut places);
        let levels: Vec<_> = places.chunks(random.usize(1..4)).map(<[_]>::to_vec).collect();
        for range in asked {
            let count_states =
                promise != Promise::SomeVerdicts && ![Engine::Stubborn, Engine::Reduced].contains(&engine);
            let job = Job { net: &net, formulas: &formulas[range.clone()], count_states, levels: &levels };
            let verdicts = compare(&naive, job, job.run(&using(engine)), promise, seed);
            range
                .clone()
                .zip(verdicts)
                .filter_map(|(at, it)| Some((at, it?)))
                .for_each(|it| *seen.entry(it).or_default() += 1);
        }
    }
    seen
}

#[track_caller]
fn assert_varied(seen: &Seen, outcomes: usize) {
    assert_eq!(seen.values().filter(|&&count| count >= 10).count(), outcomes, "{seen:?}");
}

const ALL: Range<usize> = 0..14;

#[test]
fn the_search_that_keeps_its_graph_agrees_and_finds_shortest_traces() {
    assert_varied(&try_engine(Engine::Auto, 1500, &[ALL], false, Promise::ShortestTraces), 26);
}

#[test]
fn the_sweep_agrees_and_finds_shortest_traces() {
    assert_varied(&try_engine(Engine::Explicit, 1500, &[0..LOCAL, 0..0], false, Promise::ShortestTraces), 14);
}

#[test]
fn stubborn_sets_agree_and_find_shortest_traces() {
    let each_alone = [0..1, 1..2, 2..3, 3..4, 4..5, 7..8];
    assert_varied(&try_engine(Engine::Stubborn, 1000, &each_alone, false, Promise::ShortestTraces), 12);
}

#[test]
fn reduced_nets_agree_and_their_traces_replay_on_the_whole() {
    let each_alone = [0..1, 1..2, 2..3, 3..4, 4..5, 7..8];
    assert_varied(&try_engine(Engine::Reduced, 1500, &each_alone, false, Promise::EveryVerdict), 12);
}

#[test]
fn diagrams_agree_in_any_order() {
    assert_varied(&try_engine(Engine::Symbolic, 1500, &[ALL], true, Promise::EveryVerdict), 26);
}

#[test]
fn fair_loops_are_found_exactly_where_there_are_some() {
    let mut violated = [0; 2];
    for seed in seeds(3000) {
        let random = &mut Rng::with_seed(seed);
        let net = nets::machines(random);
        let suits = |it: &Naive| {
            it.counts().states < 20_u8.into() && it.violation(&net, &Formula::DeadlockFree).is_none()
        };
        let Some(naive) = Naive::explore(&net).filter(suits) else { continue };
        let formulas = [(); 8].map(|()| nets::random_leads_to(random, &net));
        let levels: Vec<_> = (0..net.places.len()).map(|at| vec![PlaceId::from(at)]).collect();
        let job = Job { net: &net, formulas: &formulas, count_states: false, levels: &levels };
        for engine in [Engine::Explicit, Engine::Symbolic] {
            let verdicts = compare(&naive, job, job.run(&using(engine)), Promise::EveryVerdict, seed);
            verdicts.into_iter().flatten().for_each(|it| violated[usize::from(it)] += 1);
        }
    }
    assert!(violated.iter().all(|&count| count > 1000), "{violated:?}");
}

#[test]
fn diagrams_agree_when_places_are_pooled() {
    assert_varied(
        &try_engine(Engine::Symbolic, 600, &[0..1, 1..2, 2..7, ALL], false, Promise::EveryVerdict),
        26,
    );
}

#[test]
fn the_state_equation_refutes_only_what_never_happens() {
    assert_varied(&try_engine(Engine::Structural, 3000, &[ALL], false, Promise::SomeVerdicts), 7);
}

#[test]
fn random_runs_find_only_what_happens() {
    // Runs go on while anything is open, so they are asked only for what is there to be found.
    for seed in seeds(1000) {
        let random = &mut Rng::with_seed(seed);
        let net = random_net(random);
        let Some(naive) = Naive::explore(&net).filter(|it| it.counts().states < 30_u8.into()) else {
            continue;
        };
        let mut formulas = random_formulas(random, &net);
        formulas.retain(|formula| match formula {
            Formula::Possible(_) | Formula::Fires(_) => naive.violation(&net, formula).is_none(),
            Formula::Live | Formula::Reversible => naive.violation(&net, &Formula::DeadlockFree) > Some(0),
            Formula::Never(_) | Formula::NeverFires(_) | Formula::Safe | Formula::DeadlockFree => {
                naive.violation(&net, formula).is_some()
            }
            _ => false,
        });
        let job = Job { net: &net, formulas: &formulas, count_states: false, levels: &[] };
        compare(&naive, job, job.run(&using(Engine::Random)), Promise::EveryVerdict, seed);
    }
}

#[test]
fn an_unbounded_net_is_found_out_and_never_called_bounded() {
    let mut unbounded = 0;
    for seed in seeds(2500) {
        let net = random_net(&mut Rng::with_seed(seed));
        if Naive::explore(&net).is_none() {
            let [auto, explicit, structural] = [Engine::Auto, Engine::Explicit, Engine::Structural]
                .map(|engine| verify(&net, &[Formula::Bounded], true, &using(engine)));
            assert_eq!(auto.state_space, explicit.state_space, "seed {seed}");
            let is_infinite = auto.state_space.unwrap().unwrap() == StateSpace::Infinite;
            for verdicts in [auto.verdicts, explicit.verdicts] {
                assert_eq!(
                    matches!(verdicts[0], Verdict::Violated(Evidence::Trace(_))),
                    is_infinite,
                    "seed {seed}"
                );
            }
            assert!(!is_infinite || structural.verdicts[0] != Verdict::Holds, "seed {seed}");
            unbounded += usize::from(is_infinite);
        }
    }
    assert!(unbounded > 50);
}
