use std::sync::Arc;

use netwright_model::compile;
use netwright_model::design::Design;
use netwright_model::device::DeviceState::{self, Closed, Locked, Open, Unlocked};
use netwright_model::id::RoleId;
use netwright_model::program::Program;
use netwright_model::tag::TagId;
use netwright_runtime::engine::{CommandId, Effect, Engine, Event, Learned, SiteData, Snapshot, Unfit};

use crate::sketch::sketch;

const READER: RoleId = RoleId(0);
const LOCK: RoleId = RoleId(1);
const CONTACT: RoleId = RoleId(2);

fn tag(byte: u8) -> TagId {
    TagId::from_bytes(&[byte; 5])
}

pub fn site(program: &Program) -> SiteData {
    SiteData {
        lists: vec![vec![tag(1)]; program.lists.len()],
        schedules: vec![false; program.schedules.len()],
        ..SiteData::default()
    }
}

pub fn start(design: &Design) -> Engine {
    let program = Arc::new(compile(design).unwrap());
    Engine::start(Arc::clone(&program), site(&program), &Learned::new(), 0).unwrap()
}

fn door() -> Engine {
    let mut engine = start(&Design::parse(include_str!("../../../samples/door.ron")).unwrap().0);
    assert_eq!(engine.take_effects(), [Effect::Restore { role: LOCK, state: Locked }]);
    engine
}

pub fn restart(engine: &Engine, now: u64) -> Engine {
    let snapshot: Snapshot =
        serde_json::from_str(&serde_json::to_string(&engine.snapshot()).unwrap()).unwrap();
    Engine::resume(Arc::clone(engine.program()), site(engine.program()), snapshot, now).unwrap()
}

/// The one command among the effects, which must be for `wanted`.
#[track_caller]
fn command(engine: &mut Engine, wanted: DeviceState) -> CommandId {
    match engine.take_effects().into_iter().filter(|it| !matches!(it, Effect::Log { .. })).collect::<Vec<_>>()
        [..]
    {
        [Effect::Command { id, state, .. }] if state == wanted => id,
        ref other => panic!("{other:?}"),
    }
}

fn logged(engine: &mut Engine) -> Vec<String> {
    let text = |effect| match effect {
        Effect::Log { text, .. } => text,
        other => panic!("{other:?}"),
    };
    engine.take_effects().into_iter().map(text).collect()
}

fn unlocked_door() -> Engine {
    let mut engine = door();
    engine.handle(Event::TagShown(READER, tag(1)), 100);
    let unlock = command(&mut engine, Unlocked);
    engine.handle(Event::Ended { command: unlock, done: true }, 1000);
    engine
}

#[test]
fn a_staff_card_unlocks_for_five_seconds_and_a_stranger_is_refused() {
    let mut engine = unlocked_door();
    assert_eq!(engine.next_deadline(), Some(6000));
    engine.advance(5999);
    assert_eq!(engine.take_effects(), []);
    engine.advance(6000);
    command(&mut engine, Locked);
    engine.handle(Event::TagShown(READER, tag(2)), 7000);
    assert_eq!(logged(&mut engine), ["Refused card 0202020202"]);
}

#[test]
fn a_held_or_forced_door_raises_the_alarm_and_a_card_shown_meanwhile_is_lost() {
    let mut engine = unlocked_door();
    engine.handle(Event::Reported(CONTACT, Open), 2000);
    engine.advance(6000);
    command(&mut engine, Locked);
    engine.advance(31_000);
    assert_eq!(logged(&mut engine), ["Held open"]);
    engine.handle(Event::TagShown(READER, tag(1)), 32_000);
    engine.handle(Event::Reported(CONTACT, Closed), 33_000);
    command(&mut engine, Locked);
    engine.handle(Event::Reported(CONTACT, Open), 34_000);
    assert_eq!(logged(&mut engine), ["Forced open"]);
}

#[test]
fn a_lock_that_fails_is_tried_again() {
    let mut engine = door();
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    for state in [Unlocked, Unlocked, Unlocked, Locked] {
        let failing = command(&mut engine, state);
        engine.handle(Event::Ended { command: failing, done: false }, 0);
    }
    assert_eq!(logged(&mut engine), ["Cannot lock"]);
    engine.advance(2000);
    command(&mut engine, Locked);
}

#[test]
fn a_restart_during_an_unlock_is_not_taken_for_a_picked_lock_and_a_picked_one_is_locked_again() {
    let mut engine = door();
    engine.handle(Event::Reported(LOCK, Locked), 0);
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    let mut engine = restart(&engine, 1000);
    let lock = command(&mut engine, Locked);
    for event in [
        Event::Reported(LOCK, Unlocked),
        Event::Reported(LOCK, Locked),
        Event::Ended { command: lock, done: true },
    ] {
        engine.handle(event, 1000);
    }
    assert_eq!(engine.take_effects(), []);
    engine.handle(Event::Reported(LOCK, Unlocked), 2000);
    let effects = engine.take_effects();
    assert!(
        matches!(&effects[..], [Effect::Log { text, .. }, Effect::Command { state: Locked, .. }] if text == "Unlocked without a card"),
        "{effects:?}"
    );
}

#[test]
fn only_the_last_command_leaves_and_an_older_one_has_no_result() {
    let mut engine = start(&sketch(
        "agent A\ndevice reader TagReader\ndevice lock Lock
        S: reader.arrived / lock.unlock; lock.lock\nS: lock.done / log \"done\"",
    ));
    engine.take_effects();
    let [older, newer] = [(); 2].map(|()| {
        engine.handle(Event::TagShown(READER, tag(1)), 0);
        command(&mut engine, Locked)
    });
    for (command, expected) in [(older, 0), (newer, 1), (newer, 0)] {
        engine.handle(Event::Ended { command, done: true }, 0);
        assert_eq!(logged(&mut engine).len(), expected);
    }
}

#[test]
fn a_fault_holds_back_its_transaction_and_ends_the_run() {
    let mut engine = start(&sketch(
        "agent A\ndevice reader TagReader\ndevice lock Lock\nbelief n: 0..0
        S: reader.arrived / lock.unlock; n = n + 1\nS: after 1s / lock.unlock",
    ));
    engine.take_effects();
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    engine.advance(5000);
    let fault = [Effect::Fault("A.n leaves its range 0..0".to_owned())];
    assert_eq!(engine.take_effects(), fault);
    assert_eq!(engine.next_deadline(), None);
    assert_eq!(restart(&engine, 6000).take_effects(), fault);
}

#[test]
fn a_restart_repeats_no_unlock_whose_time_has_passed() {
    let engine = unlocked_door();
    assert_eq!(restart(&engine, 3000).take_effects(), [Effect::Restore { role: LOCK, state: Unlocked }]);
    command(&mut restart(&engine, 60_000), Locked);
}

#[test]
fn a_restart_follows_timers_that_would_have_run_out_one_after_another() {
    let mut engine = start(&sketch(
        "agent A\ndevice reader TagReader\ndevice lock Lock
        S -> T: reader.arrived / lock.unlock\nT -> U: after 5s\nU -> V: after 3s / lock.lock\nV -> S: after 2h",
    ));
    engine.take_effects();
    engine.handle(Event::TagShown(READER, tag(1)), 1000);
    let unlock = command(&mut engine, Unlocked);
    engine.handle(Event::Ended { command: unlock, done: true }, 1000);
    assert_eq!(restart(&engine, 7000).next_deadline(), Some(9000));
    command(&mut restart(&engine, 12_000), Locked);
    assert_eq!((engine.end_of_holds(), restart(&engine, 12_000).end_of_holds()), (Some(9000), None));
}

#[test]
fn a_timer_that_keeps_restarting_does_not_keep_a_restart_from_following_the_others() {
    let mut engine = start(&sketch(
        "agent A\ndevice reader TagReader\ndevice lock Lock
        S -> T: reader.arrived / lock.unlock\nT -> U: after 2h\nU -> S: after 3h / lock.lock
        agent Clock\nTick -> Tick: after 1s",
    ));
    engine.take_effects();
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    let unlock = command(&mut engine, Unlocked);
    engine.handle(Event::Ended { command: unlock, done: true }, 0);
    let five_hours = 5 * 3_600_000;
    assert_eq!(engine.end_of_holds(), Some(five_hours));
    assert_eq!(restart(&engine, five_hours - 1).commanded(LOCK), Some(Unlocked));
    command(&mut restart(&engine, five_hours), Locked);
}

#[test]
fn a_restart_fails_a_pending_command_into_the_safe_state() {
    let mut engine = start(&sketch(
        "agent A\ndevice reader TagReader\ndevice lock Lock
        S -> T: reader.arrived / lock.unlock\nT -> S: lock.failed / log lock.commanded",
    ));
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    let effects = restart(&engine, 10).take_effects();
    assert!(
        matches!(&effects[..], [Effect::Log { text, .. }, Effect::Restore { state: Locked, .. }] if text == "locked")
    );
}

#[test]
fn a_loop_over_open_data_yields_between_rounds() {
    let mut engine =
        start(&sketch("agent A\nbelief n: number = 0\nS -> S: after 0s [n < 2] / n = n + 1; log n"));
    for expected in [&["1"][..], &["2"], &[]] {
        engine.advance(0);
        assert_eq!(logged(&mut engine), expected);
    }
    assert_eq!(engine.next_deadline(), None);
}

#[test]
fn a_condition_on_missing_data_does_not_hold_even_when_negated() {
    for (guard, holds) in [
        ("card in staff", false),
        ("card not in staff", false),
        ("not (x > 1 and on)", false),
        ("not (x > 1 and not on)", true),
        ("x > 1 or on", true),
        ("1 / (x else 0) > 0 or 1 / (x else 0) <= 0", false),
        ("(x else 7) % 4 in [1, 3]", true),
    ] {
        let beliefs = "list staff\nagent A\nbelief card: tag\nbelief x: number\nbelief on: bool = true";
        for trigger in [format!("after 0s [{guard}]"), format!("when ({guard})")] {
            let mut engine = start(&sketch(&format!("{beliefs}\nS -> T: {trigger} / log 1")));
            engine.advance(0);
            assert_eq!(logged(&mut engine).len(), usize::from(holds), "{trigger}");
        }
    }
}

#[test]
fn a_changed_list_is_seen_by_when_and_open_beliefs_pass_to_the_next_run() {
    let design = sketch(
        "list staff\nagent A\ndevice reader TagReader\nbelief last: tag\nS: reader.arrived(card) / last = card\nS -> T: when last in staff / log last",
    );
    let mut engine = start(&design);
    engine.handle(Event::TagShown(READER, tag(2)), 0);
    assert_eq!(logged(&mut engine), [""; 0]);
    let learned = engine.snapshot().learned;
    engine.set_lists(vec![vec![tag(2)]], 0).unwrap();
    assert_eq!(logged(&mut engine), ["0202020202"]);
    let mut next = Engine::start(
        Arc::clone(engine.program()),
        SiteData { lists: vec![vec![tag(2)]], ..SiteData::default() },
        &learned,
        0,
    )
    .unwrap();
    assert_eq!(logged(&mut next), ["0202020202"]);
}

#[test]
fn rivals_for_a_resource_take_turns() {
    let user = |name| {
        format!(
            "agent {name}\nWants -> Has: acquire tool / log \"{name}\"\nHas -> Wants: after 1s / release tool\n"
        )
    };
    let mut engine = start(&sketch(&format!("resource tool\n{}{}{}", user("A"), user("B"), user("C"))));
    (1..6).for_each(|second| engine.advance(second * 1000));
    assert_eq!(logged(&mut engine), ["A", "B", "C", "A", "B", "C"]);
}

#[test]
fn any_run_of_the_door_is_a_path_of_its_net() {
    let (mut engine, mut random) = (door(), fastrand::Rng::with_seed(3));
    let (mut now, mut commands) = (0, Vec::new());
    for _ in 0..3000 {
        now += random.u64(..4000);
        let event = match (random.u8(..4), commands.pop()) {
            (0, _) => Event::Reported(CONTACT, [Open, Closed, Closed][random.usize(..3)]),
            (1 | 2, Some(command)) => Event::Ended { command, done: random.bool() },
            _ => Event::TagShown(READER, tag(random.u8(1..3))),
        };
        engine.handle(event, now);
        commands.extend(
            engine
                .take_effects()
                .iter()
                .filter_map(|it| if let Effect::Command { id, .. } = it { Some(*id) } else { None }),
        );
    }
    let fired = engine.take_fired();
    assert!(fired.len() > 10_000 && engine.fault().is_none());
    assert_eq!(&engine.program().net.replay(&fired).unwrap(), engine.marking());
}

#[test]
fn a_damaged_program_or_a_foreign_snapshot_is_refused() {
    let (engine, other) = (door(), start(&sketch("list staff\nagent A\nstate S")));
    let mut damaged = Program::clone(engine.program());
    damaged.timers.clear();
    assert_eq!(
        Engine::start(Arc::new(damaged), site(engine.program()), &Learned::new(), 0).err(),
        Some(Unfit::Program)
    );
    assert_eq!(
        Engine::resume(Arc::clone(engine.program()), site(engine.program()), other.snapshot(), 0).err(),
        Some(Unfit::Snapshot)
    );
}

#[test]
fn a_command_whose_device_is_taken_away_is_not_retried_on_the_next_one() {
    let mut engine = start(&sketch(
        "agent Door\ndevice reader TagReader\ndevice lock Lock
         Shut -> Open: reader.arrived / lock.unlock
         Open -> Open: lock.failed [lock.commanded == unlocked] / lock.unlock",
    ));
    engine.take_effects();
    engine.handle(Event::TagShown(READER, tag(1)), 0);
    let unlock = command(&mut engine, Unlocked);
    engine.handle(Event::CutShort(unlock), 0);
    assert_eq!((engine.commanded(LOCK), engine.take_effects()), (Some(Locked), Vec::new()));
}
