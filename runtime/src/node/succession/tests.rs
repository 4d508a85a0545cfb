//! Resuming under clocks that cannot be trusted.

use jiff::SignedDuration;
use netwright_model::{
    design::Design,
    device::DeviceState::{self, Locked, Unlocked},
    site::Site,
    tag::TagId,
};

use super::*;
use crate::{
    bundle::{CheckVerdict, Verdict},
    engine::Event,
    node::store::Progress,
};

const READER: usize = 0;
const LOCK: usize = 1;
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// A door that stays unlocked for `time`, and a card that works for two more days.
fn door(time: &str) -> (Run, TagId) {
    let drawing = include_str!("../../../../samples/door.ron").replace("after 5s", &format!("after {time}"));
    let program = Arc::new(netwright_model::compile(&Design::parse(&drawing).unwrap().0).unwrap());
    let mut site = Site::invented_for(&program);
    let tag = &mut site.lists[0].tags[0];
    tag.expires = Some(jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now() + DAY * 2).date());
    let (card, digest) = (tag.id.clone(), program.digest());
    let verdict = |id: &String| CheckVerdict { id: id.clone(), verdict: Verdict::Holds };
    let verdicts = program.checks.iter().map(|check| verdict(&check.id)).collect();
    let bundle =
        Bundle { program, digest, verdicts, site, emulated: true, allow_silent: false, drawing, joint: None };
    (Run::after(None, bundle).unwrap(), card)
}

/// Gives the state that the lock is then commanded to.
fn show(run: &mut Run, card: &TagId) -> Option<DeviceState> {
    run.take(Event::TagShown(READER.into(), card.clone()));
    if let Some(command) = run.pending(LOCK.into()) {
        run.take(Event::Ended { command, done: true });
    }
    run.commanded(LOCK.into())
}

/// As the store would give it back.
fn reloaded(run: &Run, change: impl FnOnce(&mut Stamp)) -> Run {
    let mut progress: Progress =
        serde_json::from_str(&serde_json::to_string(&run.progress()).unwrap()).unwrap();
    change(&mut progress.stamp);
    Run::dormant(run.bundle.clone(), progress)
}

fn resumed(run: &Run, change: impl FnOnce(&mut Stamp)) -> Run {
    let mut run = reloaded(run, change);
    run.resume().unwrap();
    run
}

/// The clock has gone on from the time of the shutdown.
fn rebooted(stamp: &mut Stamp) {
    (stamp.boot, stamp.is_synchronised) = (Some("an earlier boot".to_owned()), false);
}

#[test]
fn no_unlock_is_repeated_after_a_reboot_with_a_clock_that_stood_still_however_long_it_was_for() {
    for time in ["10min", "9000h"] {
        let (mut run, card) = door(time);
        assert_eq!(show(&mut run, &card), Some(Unlocked));
        let after = resumed(&run, rebooted);
        assert_eq!(after.commanded(LOCK.into()), Some(Locked));
        assert!(after.remarks[0].contains("no clock can be trusted"));
        // Nor if a node was started meanwhile that resumed nothing, and wrote its store.
        assert_eq!(resumed(&reloaded(&run, rebooted), |_| {}).commanded(LOCK.into()), Some(Locked));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn within_one_boot_the_time_of_day_neither_ends_nor_lengthens_an_unlock() {
    let (mut run, card) = door("10min");
    show(&mut run, &card);
    for unix_millis in [0, u64::MAX] {
        let after = resumed(&run, |stamp| stamp.unix_millis = unix_millis);
        assert_eq!((after.commanded(LOCK.into()), after.remarks.len()), (Some(Unlocked), 0));
    }
}

#[test]
fn a_clock_that_goes_back_revives_no_expired_tag_but_a_deployment_goes_by_the_clock() {
    let (mut run, card) = door("10min");
    assert!(run.follow_calendar(Timestamp::now() + DAY * 4));
    assert!(run.remarks[0].contains(&format!("{card} has expired")));
    run.wake();
    let mut after = resumed(&run, rebooted);
    for run in [&mut run, &mut after] {
        assert!(run.is_before(run.lapsed[&card]));
        assert_eq!(show(run, &card), Some(Locked));
    }
    let mut deployed = Run::after(Some(&after), after.bundle.clone()).unwrap();
    assert_eq!((show(&mut deployed, &card), deployed.lapsed.len()), (Some(Unlocked), 0));
}
