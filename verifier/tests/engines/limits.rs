//! Limits end in `unknown`, with the reason.

use std::sync::atomic::Ordering;
use std::time::Duration;

use netwright_model::formula::{Formula, Predicate};
use netwright_model::net::{Net, Tokens};
use netwright_verifier::{Engine, Evidence, Limits, Undecided, Verdict, verify};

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
fn a_token_count_never_wraps() {
    for engine in COMPLETE {
        let outcome = verify(&net(&[1, Tokens::MAX], &[(&[(0, 1)], &[(1, 1)])]), &[], true, &using(engine));
        assert_eq!(outcome.state_space, Some(Err(Undecided::TokenOverflow)));
    }
}
