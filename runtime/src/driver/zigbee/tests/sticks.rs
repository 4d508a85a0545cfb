//! Sticks that are slow to find, that misbehave, or whose line does.

use netwright_model::device::DeviceState::*;

use super::*;
use crate::{
    driver::{
        coordinator::{Frame, RadioError},
        ezsp::{self, Layout},
        zigbee::{LONGEST_COMMAND, zdo},
        znp,
    },
    emulator::Mishap,
    fields::pack,
};

#[test]
fn an_ezsp_stick_is_found_at_each_of_its_speeds_and_a_silent_port_is_given_up() {
    for baud in [460_800, 57_600, 9600] {
        let mut rig = Rig { bauds: [baud, BAUD], ..Rig::unopened(Stick::new(Make::Ezsp(16), true)) };
        let events = [rig.open(), rig.run(SECOND * 12)].concat();
        let end = if baud == 9600 { Event::Down(RadioError::Silent.to_string()) } else { Event::Up };
        assert!(events.contains(&end), "{baud}: {events:?}");
    }
}

#[test]
fn a_lock_that_announces_a_broadcast_address_is_not_commanded_there() {
    let mut rig = Rig::running(Make::Znp);
    let announcement = pack![1u8, 0xFFFFu16, rig.lock.address.ieee, 0u8];
    rig.stick.inject(News::Received(zdo::request(LOCK_SHORT, zdo::ANNOUNCE, announcement)));
    rig.run(SECOND);
    rig.command(rig.lock, Unlocked, 1);
    assert!(rig.run(SECOND).contains(&ended(1, Ok(()))));
}

#[test]
fn a_stick_that_fails_to_read_its_network_does_not_pass_for_blank() {
    let frame = |id, data: &[u8]| Frame::new(id, data).encode();
    let mut rig = Rig::unopened(Stick::new(Make::Znp, true));
    // It is asked for an item that it lacks, and so answers with a failure.
    let [wanted, lacking] = [[0x21, 0, 0, 0], [0x21, 9, 0, 0]].map(|it| frame(znp::frame::id::NV_READ, &it));
    rig.cable = Box::new(move |bytes| {
        if *bytes == wanted {
            bytes.clone_from(&lacking);
        }
    });
    let events = [rig.open(), rig.run(SECOND * 5)].concat();
    let refusal = RadioError::Refused("describe its network");
    assert!(events.contains(&Event::Down(refusal.to_string())), "{events:?}");
}

#[test]
fn a_door_that_opened_while_the_stick_restarted_or_failed_is_not_missed() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        for (mishap, state) in [(Mishap::Reset, Open), (Mishap::Fail, Closed)].repeat(3) {
            rig.stick.suffer(mishap);
            assert_eq!(states_of(rig.contact, &rig.act(rig.contact, Stimulus::Report { state })), [state]);
        }
    });
}

#[test]
fn a_stick_that_hangs_is_down_whether_or_not_anything_is_sent() {
    for_each_make(|make| {
        for is_commanded in [true, false] {
            let mut rig = Rig::running(make);
            rig.stick.suffer(Mishap::Hang);
            if is_commanded {
                rig.command(rig.lock, Locked, 1);
            }
            let mut events = rig.run(LONGEST_COMMAND);
            assert_eq!(events.contains(&ended(1, Err(Failure::NoAnswer))), is_commanded);
            events.extend(rig.run(SECOND * 60));
            assert!(events.iter().any(|event| matches!(event, Event::Down(_))));
            rig.stick.suffer(Mishap::Reset);
            assert!(rig.open().contains(&Event::Up));
        }
    });
}

#[test]
fn ezsp_loses_and_repeats_nothing_on_a_line_that_damages_and_drops_frames() {
    let (mut rig, mut random) = (Rig::running(Make::Ezsp(14)), fastrand::Rng::with_seed(6));
    rig.cable = Box::new(move |bytes| match (random.u8(..30), bytes.len()) {
        (0, _) => bytes.clear(),
        (1, length @ 1..) => bytes[random.usize(..length)] ^= 1 << random.u8(..8),
        _ => {}
    });
    for (ticket, (state, target)) in (0..).zip([(Open, Unlocked), (Closed, Locked)].repeat(50)) {
        rig.stick.suffer(Mishap::Garble);
        rig.command(rig.lock, target, ticket);
        let events = [rig.act(rig.contact, Stimulus::Report { state }), rig.run(LONGEST_COMMAND)].concat();
        assert!(events.contains(&ended(ticket, Ok(()))), "{events:?}");
        assert_eq!(states_of(rig.contact, &events).last(), Some(&state));
        assert_eq!(rig.lock_commands(), [target]);
    }
}

fn noise(random: &mut fastrand::Rng) -> Vec<u8> {
    (0..random.usize(..40)).map(|_| if random.bool() { random.u8(..12) } else { random.u8(..) }).collect()
}

#[test]
fn random_packets_from_devices_break_nothing_and_unlock_nothing() {
    for_each_make(|make| {
        let (mut rig, mut random) = (Rig::running(make), fastrand::Rng::with_seed(3));
        DeviceKind::ALL[3..].iter().for_each(|&kind| _ = rig.add(kind, Quirks::default()));
        rig.order(Order::Survey);
        let clusters =
            [zcl::DOOR_LOCK, zcl::IAS_ZONE, zcl::ON_OFF, zcl::THERMOSTAT, zcl::ANALOG_INPUT, zcl::BASIC];
        for _ in 0..500 {
            let peer = LOCK_SHORT + random.u16(..17);
            rig.hear(peer, clusters[random.usize(..clusters.len())], &noise(&mut random));
            let cluster = [0x8000, 0x8002, 0x8004, 0x8005, 0x8031, zdo::ANNOUNCE][random.usize(..6)];
            rig.stick.inject(News::Received(zdo::request(peer, cluster, noise(&mut random))));
            rig.run(SECOND / 10);
            assert_eq!(rig.lock_commands(), []);
        }
        rig.run(SECOND * 60);
        rig.command(rig.lock, Unlocked, 1);
        assert!(rig.run(LONGEST_COMMAND).contains(&ended(1, Ok(()))));
    });
}

#[test]
fn random_notices_and_requests_upset_neither_the_drivers_nor_the_emulators() {
    let (mut random, now) = (fastrand::Rng::with_seed(7), Instant::now());
    let (mut rig, mut understood) = (Rig::running(Make::Znp), 0);
    let mut sticks =
        [8, 13, 14].map(|version| (Rig::running(Make::Ezsp(version)).stick, ezsp::ash::Channel::default()));
    for (stick, channel) in &mut sticks {
        stick.suffer(Mishap::Reset);
        channel.send(vec![0, 0, 0, 8], now);
    }
    for _ in 0..20_000 {
        let (id, data) = (random.u16(..0x120), noise(&mut random));
        let subsystem = [0x2100, 0x2400, 0x2500, 0x2F00, 0x4400, 0x4500][random.usize(..6)];
        let frame = Frame::new(subsystem | id & 0xFF, &data[..]);
        rig.stick.receive(&frame.encode(), now);
        understood += usize::from(znp::interpret(&frame).is_some());
        for ((stick, channel), version) in sticks.iter_mut().zip([8, 13, 14]) {
            understood += usize::from(ezsp::interpret(Layout(version), &Frame::new(id, &data[..])).is_some());
            channel.send(pack![[0, 0, 1], id, &data[..]], now);
            let mut replies = 0;
            while !channel.output.is_empty() {
                stick.receive(&std::mem::take(&mut channel.output), now);
                let packets = ezsp::ash::Decoder::default().push(&stick.transmit(now));
                replies += packets.into_iter().filter_map(|packet| channel.receive(packet, now)).count();
            }
            assert!(replies > 0);
        }
    }
    assert!(understood > 100);
}
