use netwright_model::compile;
use netwright_model::program::Severity;
use netwright_verifier::{Limits, Verdict, verify};

use crate::sketch::sketch;

/// Asserts which error-level checks are violated; all others must hold.
#[track_caller]
pub fn violates(expected: &[&str], text: &str) {
    assert_eq!(violated(Severity::Error, text), expected);
}

pub fn violated(severity: Severity, text: &str) -> Vec<String> {
    let program = compile(&sketch(text)).unwrap();
    let formulas: Vec<_> = program.checks.iter().map(|check| check.formula.clone()).collect();
    let verdicts = verify(&program.net, &formulas, false, &Limits::default()).verdicts;
    assert!(!verdicts.iter().any(|verdict| matches!(verdict, Verdict::Unknown(_))));
    let violated = program.checks.iter().zip(verdicts).filter(|(_, verdict)| *verdict != Verdict::Holds);
    violated
        .filter(|(check, _)| check.kind.severity() == severity)
        .map(|(check, _)| check.id.clone())
        .collect()
}

#[test]
fn a_link_keeps_order_and_fields_and_overflows_past_its_slots() {
    let design = |slots: u32| {
        format!(
            "message n(value: 1..3)\nmessage end\nlink A B {slots}
            agent A
                S: after 1s / send n(1) to B; send n(2) to B; send end to B
            agent B
                belief digits: 0..33
                S -> S: n(value) / digits = digits * 10 + value
                S -> Done: end
                final Done
            property ordered: never B.Done and B.digits != 12
            property arrives: possible B.Done"
        )
    };
    violates(&[], &design(3));
    violates(&["safe", "arrives"], &design(2));
}

#[test]
fn agents_interleave_in_every_order_while_settling_and_inputs_wait() {
    violates(
        &["mid-step"],
        "message go\nlink A B\nlink A C\nlink B D\nlink C D
        agent A
            S -> Sent: after 1s / send go to B; send go to C
            final Sent
        agent B
            S: go / send go to D
        agent C
            S: go / send go to D
        agent D
            belief first: B | C
            S: go [first == nobody] / first = sender
        property b-first: possible D.first == B
        property c-first: possible D.first == C
        property settled: never A.Sent and D.first == nobody
        property mid-step: never A.Sent and D.first == nobody at every step",
    );
}

#[test]
fn when_is_tested_before_the_next_message() {
    violates(
        &[],
        "message m\nlink A B 2
        agent A
            S: after 1s / send m to B; send m to B
        agent B
            belief count: 0..1
            One: m / count = count + 1
            One -> Two: when count == 1
            idle Two",
    );
}

#[test]
fn the_first_guard_that_holds_wins_and_from_selects_the_sender() {
    violates(
        &[],
        "message m\nlink A C\nlink B C
        agent A
            S: after 1s / send m to C
        agent B
            S: after 1s / send m to C
        agent C
            belief by: A | B
            S -> First: m from A / by = sender
            S -> Second: m / by = sender
            S -> Third: m
            idle First\nidle Second\nidle Third
        property a: never C.First and C.by != A
        property b: never C.Second and C.by != B
        property c: never C.Third
        property d: possible C.Second",
    );
}

#[test]
fn an_open_guard_goes_both_ways_and_a_tracked_one_is_exact() {
    violates(
        &[],
        "list staff
        agent A
            device reader TagReader
            belief armed: bool
            S -> Blocked: reader.arrived(card) [armed and card in staff]
            S -> In: reader.arrived(card) [armed or card in staff]
            S -> Out: reader.arrived(card) [card not in staff]
            S -> Neither: reader.arrived
            idle Blocked\nidle In\nidle Out\nidle Neither
        property a: never A.Blocked
        property b: possible A.In
        property c: possible A.Out
        property d: possible A.Neither",
    );
}

#[test]
fn an_open_condition_in_when_changes_only_with_its_data() {
    violates(
        &[],
        "agent A
            belief level: number
            belief fresh: bool
            Start -> Low: when not level > 5
            Low -> High: when not level > 5 and false or level > 5
            Low: after 1s / level = level + 1
            idle Low\nidle High
        property rises: possible A.High",
    );
    let counter = |wait: &str| format!("agent A\nbelief n: number = 0\nS -> S: {wait} / n = n + 1");
    violates(&["no-busy-loop"], &counter("when n < 10"));
    violates(&[], &counter("after 0s [n < 10]"));
}

#[test]
fn a_watched_condition_cannot_hide_a_state_in_its_open_part() {
    let design = |watcher: &str| {
        format!(
            "resource tool\nagent A\nbelief level: number = 9\nOff -> On: after 1s\nidle On
            machine Watch\n{watcher}\nidle Alarm"
        )
    };
    for watcher in [
        "Calm -> Alarm: when (level > 5) == On",
        "Calm -> Alarm: acquire tool [not (level > 5) != On]",
        "state Calm\nachieve calm: (level > 5) == On\nplan Wait for calm",
    ] {
        let problems = compile(&sketch(&design(watcher))).unwrap_err();
        assert!(problems.len() == 1 && problems[0].message.contains("only with `and`"), "{problems:?}");
    }
    violates(&[], &design("Calm -> Alarm: when level > 5 and On"));
    violates(&[], &design("Calm -> Alarm: after 1s [(level > 5) == On]"));
}

#[test]
fn open_data_in_a_tracked_integer_must_be_bounded_and_present() {
    let design = |value: &str| {
        format!(
            "agent A\nbelief x: number\nbelief n: 0..3\nS: after 1s / n = {value}\nproperty two: possible A.n == 2"
        )
    };
    violates(&["in-range"], &design("x"));
    violates(&["in-range"], &design("clamp(x, 0, 3)"));
    violates(&["in-range"], &design("clamp(x else 0, 0, 4)"));
    violates(&[], &design("clamp(x else 0, 0, 3)"));
    violates(&["two"], &design("clamp(x, 0, 1) else 0"));
    violates(&["in-range", "two"], &design("1 / n"));
}

#[test]
fn a_timer_that_has_run_out_is_no_way_out() {
    let design = |arrow: &str| {
        format!(
            "agent A
                belief n: 0..1
                Start -> Waiting: after 1s
                Waiting -> Start: after 1s [n == 1]
                {arrow}: after 2s / n = 1"
        )
    };
    violates(&["never-stuck"], &design("Waiting"));
    violates(&[], &design("Waiting -> Waiting"));
}

#[test]
fn being_stuck_is_found_while_others_carry_on_and_finishing_is_not() {
    let design = |mark: &str| {
        format!("agent A\nS -> End: after 1s\n{mark}\nagent B\nOne -> Two: after 1s\nTwo -> One: after 1s")
    };
    violates(&["never-stuck"], &design(""));
    violates(&["never-stuck"], &design("End -> End: after 1s"));
    violates(&[], &design("final End"));
    violates(&[], &design("idle End"));

    let nested =
        |mark| format!("agent A\nS -> Job: after 1s\ninside Job: One End\nOne -> End: after 1s\n{mark}");
    violates(&["never-stuck"], &nested(""));
    violates(&[], &nested("final End"));
    violates(&["never-stuck"], &nested("final End\nJob -> Job: when End"));
    violates(&["never-stuck"], &nested("idle End\nEnd -> One: when true"));
}

#[test]
fn a_command_ends_once_and_only_in_the_state_that_issued_it() {
    violates(
        &["never-stuck"],
        "agent A
            device lock Lock
            S -> Waiting: after 1s / lock.unlock
            Waiting -> Later: after 1s
            Waiting -> Failed: lock.failed
            Waiting: lock.done
            Later -> Heard: lock.done
            idle Failed
        property lost: never A.Heard
        property plain-failure: possible A.Failed and lock.commanded == unlocked
        property restart: possible A.Failed and lock.commanded == locked
        property unheard-restart: possible A.Later and lock.commanded == locked",
    );
}

#[test]
fn a_resource_admits_its_capacity_and_a_free_one_is_taken_before_any_input() {
    let design = |capacity: u32| {
        let user = |name| {
            format!(
                "agent {name}\nS -> Wants: after 1s\nWants -> Has: acquire tool\nHas -> S: after 1s / release tool\n"
            )
        };
        format!(
            "resource tool {capacity}\n{}{}
            property exclusive: never A.Has and B.Has at every step
            property prompt: never A.Wants and not B.Has
            property blocked: possible A.Wants",
            user("A"),
            user("B")
        )
    };
    violates(&[], &design(1));
    violates(&["exclusive", "blocked"], &design(2));
}

#[test]
fn resources_taken_in_opposite_orders_get_stuck_and_a_wrong_release_is_unsafe() {
    let user = |name: &str, first: &str, second: &str| {
        format!(
            "agent {name}\nS -> Zero: after 1s\nZero -> One: acquire {first}\nOne -> More: after 1s
            More -> Both: acquire {second}\nBoth -> S: after 1s / release x; release y\n"
        )
    };
    violates(&[], &format!("resource x\nresource y\n{}{}", user("A", "x", "y"), user("B", "x", "y")));
    violates(
        &["never-stuck"],
        &format!("resource x\nresource y\n{}{}", user("A", "x", "y"), user("B", "y", "x")),
    );
    violates(&["safe"], "resource x\nagent A\nS: after 1s / release x");
    violates(&["safe"], "resource x 2\nagent A\nS -> T: acquire x / release x; release x");
}

#[test]
fn a_message_to_nobody_is_unsafe() {
    let design = |initial: &str| {
        format!(
            "message m\nlink A B\nagent A\nbelief peer: B{initial}\nS: after 1s / send m to peer\nagent B\nS: m"
        )
    };
    violates(&["safe"], &design(""));
    violates(&[], &design(" = B"));
}

/// Whether the verifier finds that two conditions on a reading can hold together, against trying values.
#[test]
fn thresholds_on_one_reading_hold_together_just_when_some_value_meets_both() {
    type Comparison = (&'static str, fn(f64, f64) -> bool);
    let comparisons: [Comparison; 6] = [
        ("<", |a, b| a < b),
        ("<=", |a, b| a <= b),
        (">", |a, b| a > b),
        (">=", |a, b| a >= b),
        ("==", |a, b| a == b),
        ("!=", |a, b| a != b),
    ];
    let values = [0.0, 1.0, 1.5, 2.0, 3.0];
    let mut conditions: Vec<(String, [bool; 5])> = Vec::new();
    for ((sign, holds), limit) in comparisons.into_iter().flat_map(|it| [(it, 1.0), (it, 2.0)]) {
        conditions.push((format!("t {sign} {limit}"), values.map(|value| holds(value, limit))));
        conditions.push((format!("not ({limit} {sign} t)"), values.map(|value| !holds(limit, value))));
    }
    for (one, other) in conditions.iter().flat_map(|one| conditions.iter().map(move |other| (one, other))) {
        let design =
            format!("agent A\ndevice t Temperature\nS -> T: when {}\nT -> S: when {}", one.0, other.0);
        let program = compile(&sketch(&design)).unwrap();
        let check = program.checks.iter().find(|check| check.id == "no-busy-loop").unwrap();
        let verdicts =
            verify(&program.net, std::slice::from_ref(&check.formula), false, &Limits::default()).verdicts;
        assert_eq!(
            verdicts[0] != Verdict::Holds,
            one.1.iter().zip(other.1).any(|(a, b)| *a && b),
            "{design}"
        );
    }
}
