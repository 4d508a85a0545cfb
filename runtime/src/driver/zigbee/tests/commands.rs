//! A lock's commands, which must never be sent late or believed early.

use netwright_model::device::DeviceState::*;

use super::*;
use crate::{
    driver::{coordinator::Delivery, zigbee::LONGEST_COMMAND},
    fields::hex,
};

#[test]
fn a_command_is_done_when_the_bolt_has_moved_and_not_when_it_was_accepted() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        rig.command(rig.lock, Unlocked, 1);
        assert_eq!(rig.run(SECOND / 10), [Event::Reported(rig.lock, Locked)]);
        assert_eq!(rig.run(SECOND), [Event::Reported(rig.lock, Unlocked), ended(1, Ok(()))]);
        assert_eq!(rig.lock_commands(), [Unlocked]);
    });
}

#[test]
fn a_lock_that_does_not_report_is_read_instead() {
    let mut rig = Rig::running(Make::Znp);
    rig.stick.passes = |news| !carries(news, &[zcl::REPORT]);
    rig.command(rig.lock, Unlocked, 1);
    assert!(rig.run(SECOND * 2).contains(&ended(1, Ok(()))));
}

#[test]
fn a_lock_that_accepts_but_never_confirms_fails_in_time() {
    let mut rig = Rig::running(Make::Znp);
    rig.stick.passes = |news| !carries(news, &[zcl::REPORT, zcl::READ_RESPONSE]);
    rig.command(rig.lock, Unlocked, 1);
    assert_eq!(rig.run(LONGEST_COMMAND), [ended(1, Err(Failure::NotConfirmed))]);
}

#[test]
fn a_failed_unlock_is_not_sent_when_the_lock_returns() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        rig.act(rig.lock, Stimulus::Silence);
        rig.command(rig.lock, Unlocked, 1);
        assert_eq!(rig.run(SECOND / 2), [Event::Online(rig.lock, false)]);
        assert_eq!(rig.run(SECOND), [ended(1, Err(Failure::NoAnswer))]);
        assert_eq!(rig.lock_commands(), [Unlocked]);

        assert_eq!(
            rig.act(rig.lock, Stimulus::Answer),
            [Event::Online(rig.lock, true), Event::Reported(rig.lock, Locked)]
        );
        rig.run(SECOND * 100);
        assert_eq!(rig.lock_commands(), []);
    });
}

#[test]
fn an_unlock_that_failed_or_was_superseded_while_the_stick_was_away_is_never_sent() {
    for_each_make(|make| {
        let mut rig = Rig::unopened(Stick::new(make, true));
        rig.command(rig.lock, Unlocked, 1);
        assert_eq!(rig.run(LONGEST_COMMAND), [ended(1, Err(Failure::Unreachable))]);
        rig.command(rig.lock, Unlocked, 2);
        rig.command(rig.lock, Locked, 3);
        let events = rig.open();
        assert!(events.contains(&ended(2, Err(Failure::Superseded))) && events.contains(&ended(3, Ok(()))));
        assert_eq!(rig.lock_commands(), [Locked]);
    });
}

#[test]
fn a_lock_command_waits_until_the_unlock_before_it_is_off_the_air() {
    let mut rig = Rig::running(Make::Znp);
    rig.stick.passes = |_| false;
    rig.command(rig.lock, Unlocked, 1);
    rig.command(rig.lock, Locked, 2);
    rig.run(SECOND);
    assert_eq!(rig.lock_commands(), [Unlocked]);
}

#[test]
fn the_fate_of_other_packets_is_not_taken_for_a_commands() {
    let mut rig = Rig::running(Make::Znp);
    let lock = rig.add(DeviceKind::Lock, sleeper());
    rig.stick.nudge(lock.address.ieee).unwrap();
    rig.run(SECOND * 5);
    rig.lock_commands();
    rig.command(lock, Unlocked, 1);
    rig.command(lock, Locked, 2);
    // Each is acknowledged, so every id comes round while the unlock waits for the lock to wake.
    for sequence in 0..=u8::MAX {
        rig.hear(CONTACT_SHORT, zcl::IAS_ZONE, &[0x09, sequence, 0, 0, 0, 0, 1, 0, 0]);
        rig.order(Order::Check(rig.lock));
        rig.run(SECOND / 1000);
    }
    assert_eq!(rig.lock_commands(), [Unlocked]);
}

#[test]
fn a_command_that_finds_no_route_is_sent_again_after_the_search() {
    let mut rig = Rig::running(Make::Znp);
    let sent = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
    let (copy, mut is_first) = (sent.clone(), true);
    rig.stick.passes = |news| matches!(news, News::Sent(_, Delivery::Delivered));
    rig.cable = Box::new(move |bytes| {
        copy.borrow_mut().extend(bytes.iter().copied());
        // The first confirmation becomes "no route".
        if let Some(at) =
            bytes.windows(4).position(|it| it == hex("FE 03 44 80")).filter(|_| std::mem::take(&mut is_first))
        {
            [4, 7].into_iter().for_each(|offset| bytes[at + offset] ^= 0xCD);
        }
    });
    rig.command(rig.lock, Unlocked, 1);
    rig.run(SECOND);
    assert!(sent.borrow().windows(6).any(|it| it == hex("FE 04 25 45 35 12")));
    assert_eq!(rig.lock_commands(), [Unlocked, Unlocked]);
}

#[test]
fn a_makers_own_attribute_is_not_taken_for_the_locks_state() {
    let mut rig = Rig::running(Make::Znp);
    rig.hear(LOCK_SHORT, zcl::DOOR_LOCK, &hex("1C 34 12 09 0A 00 00 30 02"));
    assert_eq!(rig.run(SECOND), []);
}

#[test]
fn a_contact_in_a_locks_role_is_named_and_its_commands_are_refused() {
    let mut rig = Rig::running(Make::Znp);
    let mistaken = rig.watch(Function { kind: DeviceKind::Lock, ..rig.contact });
    assert!(warnings(&rig.run(SECOND)).iter().any(|text| text.contains("that kind of device")));
    rig.command(mistaken, Unlocked, 1);
    assert!(rig.run(SECOND).contains(&ended(1, Err(Failure::Refused(zcl::UNSUPPORTED_CLUSTER)))));
}

#[test]
fn silent_and_sleeping_devices_hold_up_no_other() {
    for_each_make(|make| {
        let mut rig = Rig::unopened(Stick::new(make, true));
        rig.stick.set_answering(rig.lock.address.ieee, false).unwrap();
        // Far more than the stick has buffers.
        (0..40).for_each(|_| _ = rig.add(DeviceKind::Temperature, sleeper()));
        let [lock, leak] = [DeviceKind::Lock, DeviceKind::Leak].map(|kind| rig.add(kind, Quirks::default()));
        rig.command(rig.lock, Locked, 0);
        assert_eq!(states_of(leak, &rig.open()), [Clear]);
        for ticket in 1..30 {
            rig.command(lock, [Locked, Unlocked][ticket as usize % 2], ticket);
            assert!(rig.run(SECOND / 5).contains(&ended(ticket, Ok(()))));
            rig.run(SECOND);
        }
    });
}
