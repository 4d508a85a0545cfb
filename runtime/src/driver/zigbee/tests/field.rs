//! Failures that users of other hosts have reported.

use netwright_model::device::{DeviceEvent, DeviceState::*};

use super::*;
use crate::{
    driver::{coordinator::RadioError, zigbee::Stage},
    emulator::Mishap,
};

const RESTARTED: &str = "the coordinator restarted by itself";

#[test]
fn a_stick_that_drops_off_the_bus_resumes_and_a_door_that_opened_meanwhile_is_seen() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        rig.network.closed();
        rig.stick.suffer(Mishap::Reset);
        rig.act(rig.contact, Stimulus::Open);
        assert_eq!(states_of(rig.contact, &rig.open()), [Open]);
    });
}

#[test]
fn a_stick_that_its_modem_lines_hold_in_reset_is_let_go() {
    let mut rig = Rig { is_held_in_reset: true, ..Rig::unopened(Stick::with_network()) };
    assert_eq!(rig.open(), []);
    assert!(rig.run(SECOND * 10).contains(&Event::Up));
}

#[test]
fn junk_from_another_programs_probing_is_skipped() {
    for_each_make(|make| {
        let mut rig = Rig::unopened(Stick::new(make, true));
        rig.stick.suffer(Mishap::Noise);
        assert!(rig.open().contains(&Event::Up));
        rig.stick.suffer(Mishap::Noise);
        assert_eq!(rig.act(rig.contact, Stimulus::Open), [Event::Reported(rig.contact, Open)]);
    });
}

#[test]
fn a_stick_that_gave_up_on_a_stalled_host_is_reset_and_resumed() {
    let mut rig = Rig::running(Make::Ezsp(13));
    rig.stick.set_door(rig.contact.address.ieee, true).unwrap();
    // The host reads nothing for 20 s, while the stick repeats itself and then fails.
    let unread: Vec<u8> =
        (0..200).flat_map(|tenth| rig.stick.transmit(rig.now + SECOND * tenth / 10)).collect();
    rig.now += SECOND * 20;
    rig.network.receive(&unread, rig.now);
    let events = rig.run(SECOND);
    assert_eq!((warnings(&events), states_of(rig.contact, &events).last()), (vec![RESTARTED], Some(&Open)));
    rig.command(rig.lock, Unlocked, 1);
    assert!(rig.run(SECOND).contains(&ended(1, Ok(()))));
}

#[test]
fn every_version_of_ezsp_from_8_works_and_an_older_one_is_explained() {
    for version in 8..=19 {
        let mut rig = Rig::running(Make::Ezsp(version));
        let lock = rig.stick.offer(DeviceKind::Lock, Quirks::default());
        rig.order(Order::PermitJoining(10));
        assert_eq!(paired(lock, &rig.run(SECOND)).fits, [lock]);
        rig.command(rig.lock, Unlocked, 1);
        assert!(rig.run(SECOND).contains(&ended(1, Ok(()))));
    }
    let refusal = Event::Down(RadioError::OldEzsp(7).to_string());
    assert_eq!(Rig::unopened(Stick::new(Make::Ezsp(7), true)).open(), [refusal]);
}

#[test]
fn a_network_is_adopted_as_it_is_and_none_is_formed_unasked() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        assert_eq!(rig.stick.network(), Stick::new(make, true).network());
        // Not at the start, and not when the stick comes back blank from a restart.
        let refusal = Event::Down(RadioError::NoNetwork.to_string());
        rig.stick = Stick::new(make, false);
        rig.stick.suffer(Mishap::Reset);
        assert!(rig.run(SECOND * 100).contains(&refusal));
        rig.order(Order::PermitJoining(10));
        assert!(rig.open().contains(&refusal) && !rig.stick.has_network());
    });
}

#[test]
fn devices_are_found_set_up_and_read_however_the_bytes_are_split() {
    for_each_make(|make| {
        for chunk in 1..50 {
            let mut rig = Rig { chunk, ..Rig::unopened(Stick::new(make, true)) };
            let events = rig.open();
            assert_eq!(
                (states_of(rig.lock, &events), states_of(rig.contact, &events)),
                (vec![Locked], vec![Closed])
            );
            assert_eq!(warnings(&events), [""; 0]);
            assert_eq!(rig.act(rig.contact, Stimulus::Open), [Event::Reported(rig.contact, Open)]);
        }
    });
}

#[test]
fn a_sensor_that_never_describes_its_node_and_keeps_falling_asleep_is_paired_a_waking_at_a_time() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let quirks = Quirks { never_describes_its_node: true, answers_per_waking: Some(2), ..sleeper() };
        let smoke = rig.stick.offer(DeviceKind::Smoke, quirks);
        rig.order(Order::PermitJoining(5));
        let mut events = rig.run(SECOND * 600);
        assert_eq!(paired(smoke, &events).stage, Stage::Asleep);
        for _ in 0..12 {
            rig.stick.nudge(smoke.address.ieee).unwrap();
            events.extend(rig.run(SECOND * 600));
        }
        let found = paired(smoke, &events);
        assert_eq!((found.stage, found.sleeps, found.fits[0]), (Stage::Done, None, smoke));
        assert_eq!(warnings(&events), [""; 0]);
    });
}

#[test]
fn a_short_address_that_changes_is_followed_with_or_without_an_announcement() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        rig.stick.move_device(rig.contact.address.ieee, false).unwrap();
        assert_eq!(rig.act(rig.contact, Stimulus::Open), [Event::Reported(rig.contact, Open)]);

        rig.stick.move_device(rig.lock.address.ieee, true).unwrap();
        rig.run(SECOND);
        rig.command(rig.lock, Unlocked, 1);
        assert!(rig.run(SECOND).contains(&ended(1, Ok(()))));

        rig.stick.move_device(rig.lock.address.ieee, false).unwrap();
        rig.command(rig.lock, Locked, 2);
        assert!(rig.run(SECOND * 2).contains(&ended(2, Err(Failure::NoAnswer))));
        rig.command(rig.lock, Locked, 3);
        assert!(rig.run(SECOND).contains(&ended(3, Ok(()))));
    });
}

#[test]
fn a_sender_that_misses_the_question_who_it_is_is_asked_again_and_its_loss_is_told() {
    let mut rig = Rig::running(Make::Znp);
    for (stimulus, unheard_for) in [(Stimulus::Open, 10), (Stimulus::Close, 40)] {
        rig.stick.move_device(rig.contact.address.ieee, false).unwrap();
        rig.stick.passes = |news| !matches!(news, News::Received(Packet { endpoint: 0, .. }));
        let mut events = [rig.act(rig.contact, stimulus), rig.run(SECOND * unheard_for)].concat();
        rig.stick.passes = |_| true;
        events.extend(rig.run(SECOND * 5));
        match &events[..] {
            [Event::Reported(_, Open)] if unheard_for == 10 => {}
            [Event::Warning(text)] if unheard_for == 40 && text.contains("is lost") => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_press_that_arrives_four_times_counts_once_and_a_second_press_counts_too() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let (button, event) =
            (rig.add(DeviceKind::Button, Quirks { repeats: 3, ..Quirks::default() }), DeviceEvent::Toggle);
        rig.run(SECOND);
        for _ in 0..2 {
            assert_eq!(rig.act(button, Stimulus::Press { event }), [Event::Pressed(button, event)]);
        }
    });
}

#[test]
fn a_sensor_that_does_not_enrol_is_tried_again_then_named_and_kept() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let mut add = |enrolments_ignored| {
            rig.add(DeviceKind::Leak, Quirks { enrolments_ignored, ..Quirks::default() })
        };
        let (slow, stubborn) = (add(2), add(u32::MAX));
        let events = rig.run(SECOND * 10);
        assert!(
            matches!(warnings(&events)[..], [text] if text.contains(&format!("{} did not enrol", stubborn.address)))
        );
        assert_eq!(rig.act(slow, Stimulus::Report { state: Detected }), [Event::Reported(slow, Detected)]);
        assert_eq!(rig.act(stubborn, Stimulus::Report { state: Detected }), []);
        assert_eq!(states_of(stubborn, &rig.run(SECOND * 300)), [Detected]);
    });
}
