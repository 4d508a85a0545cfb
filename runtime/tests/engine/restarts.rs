//! Restarts of a door whose lamp's command stands between an unlock and its end.

use netwright_model::device::DeviceState::{self, Locked, Off, On, Unlocked};
use netwright_model::id::RoleId;
use netwright_model::tag::TagId;
use netwright_runtime::engine::{Effect, Engine, Event};

use crate::run::{restart, start};
use crate::sketch::sketch;

const LOCK: RoleId = RoleId(1);

/// Unlocked at 1 s. From `Lighting` it takes the lamp's result, and locks 3 s later.
fn unlocked(to_lighting: &str) -> Engine {
    let mut engine = start(&sketch(&format!(
        "agent A\ndevice reader TagReader\ndevice lock Lock\ndevice lamp Light
        Shut -> Open: reader.arrived / lock.unlock\nOpen -> Lighting: {to_lighting}
        Lighting -> Lit: lamp.done\nLighting -> Lit: lamp.failed\nLit -> Shut: after 3s / lock.lock"
    )));
    engine.handle(Event::TagShown(RoleId(0), TagId::from_bytes(&[1])), 1000);
    engine.handle(Event::Ended { command: engine.pending(LOCK).unwrap(), done: true }, 1000);
    engine
}

/// What the lock and the lamp are told, and whether as a command of the design's.
fn told(engine: &Engine, now: u64) -> Vec<(DeviceState, bool)> {
    let order = |effect| match effect {
        Effect::Command { state, .. } => (state, true),
        Effect::Restore { state, .. } => (state, false),
        other => panic!("{other:?}"),
    };
    restart(engine, now).take_effects().into_iter().map(order).collect()
}

#[test]
fn the_timer_after_a_command_that_was_under_way_counts_from_before_the_outage() {
    let engine = unlocked("lock.done / lamp.on");
    assert_eq!(restart(&engine, 2000).next_deadline(), Some(4000));
    assert_eq!(told(&engine, 23_000), [(Locked, true), (Off, false)]);
    assert_eq!(engine.end_of_holds(), Some(4000));
}

#[test]
fn a_command_at_a_missed_deadline_leaves_unless_waiting_for_it_would_repeat_an_unlock() {
    for (action, state) in [("on", On), ("off", Off)] {
        let engine = unlocked(&format!("after 4s / lamp.{action}"));
        assert_eq!(told(&engine, 7999), [(Unlocked, false), (state, true)]);
        for now in [8000, 23_000, 3_600_000] {
            assert_eq!(told(&engine, now), [(Locked, true), (Off, false)], "{action} at {now}");
        }
        assert_eq!(engine.end_of_holds(), Some(8000));
    }
}

#[test]
fn a_missed_command_out_of_a_safe_state_is_given_up_once_it_is_too_late_however_often_it_is_retried() {
    let engine = |on_failure| {
        start(&sketch(&format!(
            "agent A\ndevice lock Lock\nS -> T: after 1s / lock.unlock\nT: lock.failed / {on_failure}"
        )))
    };
    assert_eq!(told(&engine("lock.lock"), 15_999), [(Unlocked, true)]);
    assert_eq!(told(&engine("lock.lock"), 16_000), [(Locked, true)]);
    // A design that never gives up would still be trying.
    assert_eq!(told(&engine("lock.unlock"), 16_000), [(Unlocked, true)]);
}
