//! Each role, from the wire to its events and back.

use netwright_model::device::{Amount, DeviceEvent, DeviceState::*, Quantity};

use super::*;
use crate::fields::hex;

fn amount(number: f64) -> Amount {
    Amount::new(number).unwrap()
}

#[test]
fn every_kind_is_set_up_and_reports_each_state_reading_and_event_that_it_has() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let occupancy = (DeviceKind::Motion, Quirks { senses_occupancy: true, ..Quirks::default() });
        for (kind, quirks) in
            DeviceKind::ALL[1..].iter().map(|&kind| (kind, Quirks::default())).chain([occupancy])
        {
            let device = rig.add(kind, quirks);
            let events = rig.run(SECOND);
            assert_eq!((warnings(&events), &events[0]), (vec![], &Event::Online(device, true)));
            assert_eq!(states_of(device, &events).first(), kind.reports().first());
            for &state in kind.reports().iter().rev() {
                assert_eq!(rig.act(device, Stimulus::Report { state }), [Event::Reported(device, state)]);
            }
            for &quantity in kind.readings() {
                assert!(
                    events
                        .iter()
                        .any(|event| matches!(event, Event::Measured(_, it, Some(_)) if *it == quantity))
                );
                let events =
                    rig.act(device, Stimulus::Measure { amount: amount(17.0), quantity: Some(quantity) });
                assert_eq!(events, [Event::Measured(device, quantity, Some(amount(17.0)))]);
            }
            for &event in kind.events() {
                assert_eq!(rig.act(device, Stimulus::Press { event }), [Event::Pressed(device, event)]);
            }
        }
    });
}

#[test]
fn every_actuator_takes_each_of_its_commands() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        for kind in DeviceKind::ALL.into_iter().filter(|kind| kind.is_actuator()) {
            let device = rig.add(kind, Quirks::default());
            rig.run(SECOND);
            let dialled = kind.dial().map(|_| At(amount(21.0)));
            for target in kind.commands().iter().map(|(_, state)| *state).chain(dialled) {
                rig.command(device, target, 1);
                let events = rig.run(SECOND);
                assert!(events.contains(&ended(1, Ok(()))), "{kind:?} {target}: {events:?}");
                assert_eq!(
                    rig.stick.state(device.address.ieee),
                    Some(target.plain()).filter(|_| kind != DeviceKind::Output)
                );
                let reading = target
                    .amount()
                    .map(|it| Event::Measured(device, kind.dial().unwrap().quantity, Some(it)));
                assert!(reading.is_none_or(|reading| events.contains(&reading)));
            }
        }
    });
}

#[test]
fn a_level_that_is_missing_is_not_sent_one_that_is_refused_fails_and_the_lowest_leaves_the_light_on() {
    let mut rig = Rig::running(Make::Znp);
    let [lamp, heating] =
        [DeviceKind::Dimmer, DeviceKind::Thermostat].map(|kind| rig.add(kind, Quirks::default()));
    rig.run(SECOND);
    rig.command(lamp, Unknown, 1);
    assert!(rig.run(SECOND).contains(&ended(1, Err(Failure::BadAmount))));
    assert_eq!(rig.stick.state(lamp.address.ieee), Some(Off));
    rig.command(heating, At(amount(90.0)), 2);
    assert!(rig.run(SECOND).contains(&ended(2, Err(Failure::Refused(zcl::BAD_VALUE)))));
    rig.command(lamp, At(amount(0.0)), 3);
    assert!(rig.run(SECOND).contains(&ended(3, Ok(()))));
    assert_eq!(rig.stick.state(lamp.address.ieee), Some(On));
}

#[test]
fn a_relay_fills_a_locks_role_wired_either_way() {
    for (on, off) in [(Unlocked, Locked), (Locked, Unlocked)] {
        let mut rig = Rig::running(Make::Znp);
        let plug = rig.stick.add(DeviceKind::Plug, Quirks::default());
        let lock = rig.watch(Function { kind: DeviceKind::Lock, relay: Some(on), ..plug });
        assert_eq!(states_of(lock, &rig.run(SECOND)), [off]);
        for (target, contacts) in [(on, On), (off, Off)] {
            rig.command(lock, target, 1);
            assert_eq!(rig.run(SECOND)[..2], [Event::Reported(lock, target), ended(1, Ok(()))]);
            assert_eq!(rig.stick.state(plug.address.ieee), Some(contacts));
        }
    }
}

#[test]
fn a_siren_sounds_until_it_is_told_not_to_and_one_whose_order_failed_stays_silent() {
    let mut rig = Rig::running(Make::Znp);
    let siren = rig.add(DeviceKind::Siren, Quirks::default());
    let sounds_after = |rig: &mut Rig, time| {
        rig.run(time);
        rig.stick.state(siren.address.ieee) == Some(On)
    };
    rig.command(siren, On, 1);
    assert!((0..100).all(|_| sounds_after(&mut rig, SECOND * 7)));
    rig.command(siren, Off, 2);
    assert!(!sounds_after(&mut rig, SECOND) && !sounds_after(&mut rig, SECOND * 30));
    rig.act(siren, Stimulus::Silence);
    rig.command(siren, On, 3);
    rig.run(SECOND * 2);
    rig.act(siren, Stimulus::Answer);
    assert!(!sounds_after(&mut rig, SECOND * 30));
}

#[test]
fn one_endpoint_fills_several_roles_and_no_value_is_a_missing_reading() {
    let mut rig = Rig::running(Make::Znp);
    let thermometer = rig.add(DeviceKind::Temperature, Quirks::default());
    let battery = rig.watch(Function { kind: DeviceKind::Battery, ..thermometer });
    assert!(rig.run(SECOND).contains(&Event::Measured(battery, Quantity::Charge, Some(amount(100.0)))));
    rig.hear(CONTACT_SHORT + 1, zcl::TEMPERATURE, &hex("18 0A 0A 00 00 29 00 80"));
    assert_eq!(rig.run(SECOND), [Event::Measured(thermometer, Quantity::Temperature, None)]);
}

#[test]
fn a_device_that_listens_is_offline_within_minutes_and_a_sleeper_only_after_its_reports_stop() {
    let mut rig = Rig::running(Make::Ezsp(13));
    let smoke = rig.add(DeviceKind::Smoke, sleeper());
    let reach = |events: Vec<Event>| -> Vec<_> {
        events.into_iter().filter(|it| matches!(it, Event::Online(..))).collect()
    };
    assert_eq!(reach(rig.run(HOUR)), []);
    rig.stick.nudge(smoke.address.ieee).unwrap();
    assert_eq!(reach(rig.run(HOUR * 48)), [Event::Online(smoke, true)]);
    [rig.lock, rig.contact, smoke]
        .into_iter()
        .for_each(|device| rig.stick.set_answering(device.address.ieee, false).unwrap());
    let gone = reach(rig.run(SECOND * 310));
    assert!(
        gone.len() == 2 && [rig.lock, rig.contact].iter().all(|it| gone.contains(&Event::Online(*it, false)))
    );
    assert_eq!(reach(rig.run(HOUR * 3)), [Event::Online(smoke, false)]);
    // What happened meanwhile is read on its return.
    rig.act(smoke, Stimulus::Report { state: Detected });
    assert_eq!(
        rig.act(smoke, Stimulus::Answer),
        [Event::Online(smoke, true), Event::Reported(smoke, Detected)]
    );
}

#[test]
fn a_press_whose_sender_took_long_to_name_is_dropped() {
    let mut rig = Rig::running(Make::Znp);
    let button = rig.add(DeviceKind::Button, Quirks::default());
    rig.run(SECOND);
    rig.stick.move_device(button.address.ieee, false).unwrap();
    rig.stick.passes = |news| !matches!(news, News::Received(Packet { endpoint: 0, .. }));
    rig.act(button, Stimulus::Press { event: DeviceEvent::Toggle });
    rig.run(SECOND * 4);
    rig.stick.passes = |_| true;
    assert_eq!(rig.run(SECOND * 5), []);
    assert_eq!(
        rig.act(button, Stimulus::Press { event: DeviceEvent::On }),
        [Event::Pressed(button, DeviceEvent::On)]
    );
}

#[test]
fn an_opening_that_looks_like_an_old_frame_is_not_missed() {
    let mut rig = Rig::running(Make::Znp);
    rig.stick.passes =
        |news| !matches!(news, News::Received(packet) if packet.payload.starts_with(&[0x09, 1, 0]));
    assert_eq!(rig.act(rig.contact, Stimulus::Open), []);
    for status in [1, 0, 1] {
        rig.hear(CONTACT_SHORT, zcl::IAS_ZONE, &[0x19, 0, 0, status, 0, 0, 1, 0, 0]);
    }
    // The last is the answer to a read.
    assert_eq!(states_of(rig.contact, &rig.run(SECOND)), [Open, Closed, Open, Open]);
}

#[test]
fn a_sensor_that_neither_counts_its_frames_nor_answers_is_believed_but_a_late_copy_is_not() {
    for (sequences, states) in [([0, 0, 0], &[Open, Closed, Open][..]), ([1, 2, 1], &[Open, Closed])] {
        let mut rig = Rig::running(Make::Znp);
        rig.stick.set_answering(rig.contact.address.ieee, false).unwrap();
        for (sequence, status) in sequences.into_iter().zip([1, 0, 1]) {
            rig.hear(CONTACT_SHORT, zcl::IAS_ZONE, &[0x19, sequence, 0, status, 0, 0, 1, 0, 0]);
        }
        assert_eq!(states_of(rig.contact, &rig.run(SECOND)), states);
    }
}

#[test]
fn an_enrol_request_is_answered_and_each_copy_of_a_frame_is_acknowledged() {
    let mut rig = Rig::running(Make::Znp);
    rig.hear(CONTACT_SHORT, zcl::IAS_ZONE, &hex("19 0F 01 15 00 34 12"));
    (0..2).for_each(|_| rig.hear(CONTACT_SHORT, zcl::IAS_ZONE, &hex("09 10 00 05 00 00 17 00 00")));
    assert_eq!(rig.run(SECOND), [Event::Reported(rig.contact, Open)]);
    let sent: Vec<_> = std::iter::from_fn(|| rig.stick.take_received()).map(|frame| frame.bytes).collect();
    assert_eq!(sent, ["11 0F 00 00 01", "10 10 0B 00 00", "10 10 0B 00 00"].map(hex));
}
