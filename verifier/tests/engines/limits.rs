//! Limits end in `unknown`, with the reason.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::Duration;

use netwright_model::formula::{Formula, Predicate};
use netwright_model::net::{Net, Tokens};
use netwright_verifier::{Engine, Evidence, Job, Limits, Outcome, Undecided, Verdict, verify};

use crate::nets::net;
use crate::using;

const COMPLETE: [Engine; 3] = [Engine::Auto, Engine::Explicit, Engine::Symbolic];

fn long_count() -> Net {
    net(&[1 << 40, 0], &[(&[(0, 1)], &[(1, 2)])])
}

#[test]
fn a_limit_gives_unknown_and_says_which() {
    for engine in COMPLETE {
        let reason = |limits: Limits| {
            let outcome = verify(&long_count(), &[Formula::NoLoopWithin(Predicate::TRUE)], true, &limits);
            assert_eq!(
                outcome.verdicts,
                [Verdict::Unknown(outcome.state_space.clone().unwrap().unwrap_err())]
            );
            outcome.state_space.unwrap().unwrap_err()
        };
        assert_eq!(reason(Limits { memory_mb: 2, ..using(engine) }), Undecided::Memory(2));
        for time in [Duration::ZERO, Duration::from_millis(50)] {
            assert_eq!(reason(Limits { time: Some(time), ..using(engine) }), Undecided::Time(time));
        }
        let cancelled = using(engine);
        cancelled.stop.store(true, Ordering::Relaxed);
        assert_eq!(reason(cancelled), Undecided::Cancelled);
    }
}

#[test]
fn a_violation_found_before_a_limit_stands() {
    for engine in [Engine::Auto, Engine::Explicit] {
        let limits = Limits { memory_mb: 2, ..using(engine) };
        let outcome =
            verify(&long_count(), &[Formula::Never(Predicate::AtLeast(1.into(), 6))], true, &limits);
        assert!(
            matches!(&outcome.verdicts[0], Verdict::Violated(Evidence::Trace(found)) if found.trace.len() == 3)
        );
        assert_eq!(outcome.state_space, Some(Err(Undecided::Memory(2))));
    }
}

#[test]
fn a_long_run_shows_what_it_has_decided() {
    let formulas = [Formula::Never(Predicate::AtLeast(1.into(), 6)), Formula::NoLoopWithin(Predicate::TRUE)];
    let (limits, shown) = (Limits { memory_mb: 8192, ..Limits::default() }, OnceLock::new());
    let show = |so_far: Outcome| {
        shown.get_or_init(|| so_far.verdicts);
        limits.stop.store(true, Ordering::Relaxed);
    };
    let job = Job { net: &long_count(), formulas: &formulas, count_states: false, levels: &[] };
    let first = job.run_showing(&limits, Some(&show)).verdicts.remove(0);
    assert!(matches!(first, Verdict::Violated(_)));
    assert_eq!(shown.get().unwrap()[..], [first, Verdict::Unknown(Undecided::Running)]);
}

#[test]
fn a_token_count_never_wraps() {
    for engine in COMPLETE {
        let outcome = verify(&net(&[1, Tokens::MAX], &[(&[(0, 1)], &[(1, 1)])]), &[], true, &using(engine));
        assert_eq!(outcome.state_space, Some(Err(Undecided::TokenOverflow)));
    }
}
