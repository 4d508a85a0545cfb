//! Resuming under clocks that cannot be trusted.

use jiff::SignedDuration;
use netwright_model::{
    design::Design,
    device::DeviceState::{self, Locked, Unlocked},
    site::{Site, Tag},
    tag::TagId,
};

use super::*;
use crate::{
    bundle::{CheckVerdict, Verdict},
    engine::Event,
    node::store::Progress,
};

const DOOR: &str = include_str!("../../../../samples/door.ron");
const READER: usize = 0;
const LOCK: usize = 1;
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// A door that stays unlocked for `time`, and a card that works for two more days.
fn door(time: &str) -> (Run, TagId) {
    started(DOOR.replace("after 5s", &format!("after {time}")))
}

/// Each schedule is on at all hours.
fn started(drawing: String) -> (Run, TagId) {
    let program = Arc::new(netwright_model::compile(&Design::parse(&drawing).unwrap().0).unwrap());
    let mut site = Site::invented_for(&program);
    let always = || vec!["Mon-Sun 00:00-24:00".to_owned().try_into().unwrap()];
    site.schedules.iter_mut().for_each(|it| (it.hours, it.in_doubt) = (always(), Some(InDoubt::Off)));
    site.lists[0].tags.push(Tag::new(lasting_card()));
    let tag = &mut site.lists[0].tags[0];
    tag.expires = Some(jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now() + DAY * 2).date());
    let (card, digest) = (tag.id.clone(), program.digest());
    let verdict = |id: &String| CheckVerdict { id: id.clone(), verdict: Verdict::Holds };
    let verdicts = program.checks.iter().map(|check| verdict(&check.id)).collect();
    let bundle =
        Bundle { program, digest, verdicts, site, emulated: true, allow_silent: false, drawing, joint: None };
    (Run::after(None, bundle, Learned::default()).unwrap(), card)
}

/// It has no last day.
fn lasting_card() -> TagId {
    "1F00644BB6".parse().unwrap()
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
        assert!(after.remarks[0].1.contains("no clock can be trusted"));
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
    assert!(run.remarks[0].1.contains(&format!("{card} has expired")));
    run.wake();
    let mut after = resumed(&run, rebooted);
    let mut restarted = resumed(&run, |_| {});
    for run in [&mut run, &mut after, &mut restarted] {
        assert!(run.is_before(run.lapsed[&card]));
        assert_eq!(show(run, &card), Some(Locked));
    }
    let mut deployed = Run::after(Some(&after), after.bundle.clone(), Learned::default()).unwrap();
    assert_eq!((show(&mut deployed, &card), deployed.lapsed.len()), (Some(Unlocked), 0));
}

/// A stamp on a machine that no server has given the time.
fn unsynchronised(run: &Run) -> Stamp {
    Stamp { is_synchronised: false, ..run.clock.stamp() }
}

fn resumed_unsynchronised(run: &Run, has_hardware_clock: bool, change: impl FnOnce(&mut Stamp)) -> Run {
    let mut run = reloaded(run, change);
    run.resume_at(&unsynchronised(&run), has_hardware_clock).unwrap();
    run
}

/// With a card that has a last day, and a door that also takes any card in its hours.
fn office() -> (Run, TagId) {
    let drawing = DOOR.replace("[card in staff]", "[card in staff or hours]");
    started(drawing.replace("lists:", "schedules: [\"hours\"], lists:"))
}

fn schedules(run: &Run) -> Vec<bool> {
    let State::Live(engine) = &run.state else { return Vec::new() };
    engine.schedules().to_vec()
}

#[test]
fn after_a_reboot_with_no_battery_only_a_card_without_a_last_day_opens_the_door() {
    let (run, card) = office();
    let after = resumed_unsynchronised(&run, false, rebooted);
    assert!(after.remarks.contains(&(Level::Alert, CLOCK_DOUBTED.to_owned())));
    // Neither a restart of the node nor a second reboot ends the doubt.
    let restarted = resumed_unsynchronised(&after, true, |_| {});
    let again = resumed_unsynchronised(&after, true, rebooted);
    for mut run in [after, restarted, again] {
        assert!(!run.follow_clock(&unsynchronised(&run)) && !run.follow_calendar(Timestamp::now()));
        assert_eq!((schedules(&run), show(&mut run, &card)), (vec![false], Some(Locked)));
        assert_eq!(show(&mut run, &lasting_card()), Some(Unlocked));
    }
}

#[test]
fn while_the_clock_is_in_doubt_a_schedule_is_what_the_site_says_whatever_its_hours() {
    let (mut run, _) = office();
    (run.bundle.site.schedules[0].hours, run.bundle.site.schedules[0].in_doubt) =
        (Vec::new(), Some(InDoubt::On));
    assert_eq!(schedules(&resumed_unsynchronised(&run, false, rebooted)), [true]);
    assert_eq!(schedules(&resumed_unsynchronised(&run, false, |_| {})), [false]);
}

#[test]
fn the_doubt_ends_when_a_server_or_a_person_sets_the_clock_or_somebody_deploys() {
    let (run, card) = office();
    let set = |change: fn(&mut Stamp)| {
        let mut run = resumed_unsynchronised(&run, false, rebooted);
        let mut now = unsynchronised(&run);
        change(&mut now);
        assert!(run.follow_clock(&now) && run.follow_calendar(Timestamp::now()));
        run
    };
    let doubting = resumed_unsynchronised(&run, false, rebooted);
    let deployed = Run::after(Some(&doubting), run.bundle.clone(), Learned::default()).unwrap();
    for mut run in [set(|now| now.is_synchronised = true), set(|now| now.unix_millis += 5000), deployed] {
        assert_eq!(
            (schedules(&run), run.lapsed.len(), show(&mut run, &card)),
            (vec![true], 0, Some(Unlocked))
        );
    }
}

#[test]
fn a_hardware_clock_is_believed_unless_it_has_gone_back() {
    let (run, _) = office();
    assert_eq!(schedules(&resumed_unsynchronised(&run, true, rebooted)), [true]);
    let later = |stamp: &mut Stamp| {
        rebooted(stamp);
        stamp.unix_millis += 3_600_000;
    };
    assert_eq!(schedules(&resumed_unsynchronised(&run, true, later)), [false]);
}
