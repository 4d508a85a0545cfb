//! Nets made of many small ones, whose answers follow from those of their parts.

use fastrand::Rng;
use netwright_model::formula::{Formula, Predicate};
use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Net};
use netwright_verifier::{Engine, Evidence, Job, Limits, StateSpace, Undecided, Verdict, verify};

use crate::naive::Naive;
use crate::nets::{self, LOCAL, random_formulas, random_net};
use crate::{ALL, seeds, using};

fn append(whole: &mut Net, part: Net) {
    for mut transition in part.transitions {
        let arcs = transition.inputs.iter_mut().chain(&mut transition.outputs);
        arcs.for_each(|Arc { place, .. }| *place = (place.index() + whole.places.len()).into());
        whole.transitions.push(transition);
    }
    whole.places.extend(part.places);
}

/// Small nets side by side, with too many markings for the first, plain search.
fn large_net(random: &mut Rng) -> (Net, u64) {
    let (mut whole, mut states) = (Net::default(), 1);
    while states < 100_000 {
        let part = random_net(random);
        let size = Naive::explore(&part).map(|naive| u64::try_from(naive.counts().states).unwrap());
        let Some(size) = size.filter(|size| (3..15).contains(size) && states * size < 400_000) else {
            continue;
        };
        append(&mut whole, part);
        states *= size;
    }
    (whole, states)
}

/// Many small nets side by side, each with a marking to reach. All take turns through one place.
fn deep_goal(random: &mut Rng) -> (Net, Predicate) {
    let mut whole = nets::net(&[1], &[]);
    let mut goal = Vec::new();
    while whole.transitions.len() < 600 {
        let part = random_net(random);
        if Naive::explore(&part).is_none_or(|naive| naive.counts().states > 30_u8.into()) {
            continue;
        }
        let mut end = part.initial_marking();
        for _ in 0..5 {
            let next = random.choice(part.enabled(&end).collect::<Vec<_>>());
            next.into_iter().for_each(|id| end.fire(part.transition(id)).unwrap());
        }
        goal.extend(
            (whole.places.len()..).zip(end.0).map(|(at, tokens)| Predicate::AtLeast(at.into(), tokens)),
        );
        let (first, turn) = (whole.transitions.len(), Arc { place: 0.into(), weight: 1 });
        append(&mut whole, part);
        for transition in &mut whole.transitions[first..] {
            transition.inputs.insert(0, turn);
            transition.outputs.insert(0, turn);
        }
    }
    (whole, Predicate::All(goal))
}

#[test]
fn diagrams_give_traces_too_deep_for_any_search() {
    for seed in seeds(4) {
        let (net, goal) = deep_goal(&mut Rng::with_seed(seed));
        let levels: Vec<_> = (0..net.places.len()).map(|at| vec![PlaceId::from(at)]).collect();
        let job = Job {
            net: &net,
            formulas: &[Formula::Never(goal.clone())],
            count_states: false,
            levels: &levels,
        };
        let verdicts = job.run(&using(Engine::Symbolic)).verdicts;
        let [Verdict::Violated(Evidence::Trace(found))] = &verdicts[..] else {
            panic!("seed {seed}: {verdicts:?}")
        };
        let end = net.replay(&found.trace).unwrap();
        assert!(found.trace.len() > 50 && goal.holds(&|place| end.tokens(place)), "seed {seed}");
    }
}

/// Transitions that start alike on the top level are split in every way by the switches that they read.
#[test]
fn diagrams_agree_where_many_transitions_read_many_switches() {
    let (switches, readers, random) = (12, 24, &mut Rng::with_seed(0));
    let (first, top) = (readers, readers + 2 * switches);
    let mut sides = Vec::new();
    for off in (first..top).step_by(2) {
        sides.push((vec![(off, 1), (top, 1)], vec![(off + 1, 1), (top, 1)]));
    }
    for result in 0..readers {
        let read = (first..top)
            .step_by(2)
            .filter_map(|off| Some((off + random.usize(..8), 1)).filter(|it| it.0 < off + 2));
        let read: Vec<_> = read.collect();
        sides.push(([&read[..], &[(top, 1)]].concat(), [&[(result, 1)], &read[..]].concat()));
    }
    let initial: Vec<_> = (0..=top).map(|at| u64::from(at >= first && at % 2 == 0)).collect();
    let net = nets::net(
        &initial,
        &sides.iter().map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect::<Vec<_>>(),
    );
    let levels: Vec<_> = (0..=top).map(|at| vec![PlaceId::from(at)]).collect();
    let job = Job { net: &net, formulas: &[], count_states: true, levels: &levels };
    let [visited, counted] =
        [Engine::Explicit, Engine::Symbolic].map(|it| job.run(&using(it)).state_space.unwrap().unwrap());
    assert_eq!(visited, counted);
}

/// Thirty jobs that are done in any order, then a step that can be repeated to pile up tokens.
#[test]
fn a_pump_is_found_behind_more_markings_than_any_search_visits() {
    let jobs: Vec<_> = (0..30).map(|job| ([(job, 1)], [(30 + job, 1)])).collect();
    let done: Vec<_> = jobs.iter().map(|(_, [done])| *done).collect();
    let mut sides: Vec<_> = jobs.iter().map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect();
    sides.extend([(&done[..], &[(60, 1)][..]), (&[(60, 1)], &[(60, 1), (61, 1)])]);
    let net = nets::net(&[[1; 30].as_slice(), &[0; 32]].concat(), &sides);
    let outcome = verify(&net, &[Formula::Bounded], true, &Limits { memory_mb: 200, ..Limits::default() });
    assert!(matches!(outcome.verdicts[..], [Verdict::Violated(Evidence::Trace(_))]), "{outcome:?}");
    assert_eq!(outcome.state_space, Some(Ok(StateSpace::Infinite)));
}

/// A chain of steps to a dead marking, where each wrong step leads into an endless counter.
#[test]
fn the_guided_search_is_not_lost_in_an_endless_part() {
    let steps = (0..40).flat_map(|at| [(vec![(at, 1)], vec![(at + 1, 1)]), (vec![(at, 1)], vec![(41, 1)])]);
    let counter = [(vec![(41, 1)], vec![(41, 1), (42, 1)]), (vec![(42, 1 << 40)], vec![])];
    let sides: Vec<_> = steps.chain(counter).collect();
    let sides: Vec<_> = sides.iter().map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect();
    let net = nets::net(&[[1].as_slice(), &[0; 42]].concat(), &sides);
    let limits = Limits { memory_mb: 50, ..using(Engine::Reduced) };
    let verdicts = verify(&net, &[Formula::DeadlockFree], false, &limits).verdicts;
    assert!(
        matches!(&verdicts[0], Verdict::Violated(Evidence::Trace(it)) if it.trace.len() == 40),
        "{verdicts:?}"
    );
}

/// With so little memory the diagrams are tidied, and so numbered anew, between the questions.
#[test]
fn diagrams_agree_when_memory_is_short() {
    let mut decided = 0;
    for seed in seeds(10) {
        let random = &mut Rng::with_seed(seed);
        let (net, _) = large_net(random);
        let formulas: Vec<_> = (0..8).flat_map(|_| random_formulas(random, &net)).collect();
        let levels: Vec<_> = (0..net.places.len()).map(|at| vec![PlaceId::from(at)]).collect();
        let job = Job { net: &net, formulas: &formulas, count_states: false, levels: &levels };
        let [roomy, short] =
            [2048, 2].map(|memory_mb| job.run(&Limits { memory_mb, ..using(Engine::Symbolic) }).verdicts);
        for (roomy, short) in
            roomy.iter().zip(short).filter(|(_, it)| *it != Verdict::Unknown(Undecided::Memory(2)))
        {
            assert_eq!(
                std::mem::discriminant(roomy),
                std::mem::discriminant(&short),
                "seed {seed}: {short:?}"
            );
            decided += 1;
        }
    }
    assert!(decided > 500, "{decided}");
}

#[test]
fn nothing_depends_on_the_number_of_threads() {
    for seed in seeds(6) {
        let random = &mut Rng::with_seed(seed);
        let (net, states) = large_net(random);
        let formulas = random_formulas(random, &net);
        let mut holding = Vec::new();
        for (engine, asked) in [(Engine::Auto, ALL), (Engine::Explicit, 0..LOCAL)] {
            let [one, three] = [1, 3].map(|threads: usize| {
                verify(
                    &net,
                    &formulas[asked.clone()],
                    true,
                    &Limits { threads: threads.try_into().ok(), ..using(engine) },
                )
            });
            assert_eq!(
                (&one.verdicts, &one.bounds, &one.state_space),
                (&three.verdicts, &three.bounds, &three.state_space),
                "seed {seed}"
            );
            assert!(
                matches!(one.state_space, Some(Ok(StateSpace::Finite(it))) if it.states == states.into()),
                "seed {seed}"
            );
            assert!(!one.verdicts.iter().any(|it| matches!(it, Verdict::Unknown(_))), "seed {seed}");
            holding.push(one.verdicts[..LOCAL].iter().map(|it| *it == Verdict::Holds).collect::<Vec<_>>());
        }
        assert_eq!(holding[0], holding[1], "seed {seed}");
    }
}
