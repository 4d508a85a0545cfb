//! Opening the network, and interviews.

use netwright_model::device::{DeviceEvent, DeviceKind::*, DeviceState};

use super::*;
use crate::driver::zigbee::Stage;

#[test]
fn a_device_joins_only_while_the_network_is_open_and_that_ends_by_itself() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let lamp = rig.stick.offer(Dimmer, Quirks::default());
        assert_eq!(rig.run(SECOND * 10), []);
        rig.order(Order::PermitJoining(30));
        let events = rig.run(SECOND);
        let found = paired(lamp, &events);
        assert!(events.contains(&Event::Joining(30)) && found.is_new);
        assert_eq!(
            (found.maker.as_deref(), found.model.as_deref()),
            (Some("Netwright"), Some("Emulated dimmer"))
        );
        assert_eq!((found.stage, found.sleeps), (Stage::Done, Some(false)));
        assert_eq!(rig.run(SECOND * 30), [Event::Joining(0)]);
        rig.stick.dismiss(lamp.address.ieee).unwrap();
        assert_eq!(paired(lamp, &rig.run(SECOND * 10)).stage, Stage::Left);
    });
}

#[test]
fn each_device_fits_just_its_roles() {
    let mut rig = Rig::running(Make::Ezsp(19));
    let all: Vec<_> =
        DeviceKind::ALL[1..].iter().map(|&kind| rig.stick.offer(kind, Quirks::default())).collect();
    rig.order(Order::PermitJoining(30));
    let events = rig.run(SECOND);
    for device in all {
        let (relays, plain): (Vec<Function>, Vec<_>) =
            paired(device, &events).fits.iter().partition(|fit| fit.relay.is_some());
        let expected = match device.kind {
            Light | Plug => vec![Light, Plug],
            Dimmer => vec![Light, Dimmer, Plug],
            kind if kind.is_actuator() || kind == Battery => vec![kind],
            Sensor => vec![Battery, Sensor],
            kind => vec![kind, Battery],
        };
        assert_eq!(plain.iter().map(|fit| fit.kind).collect::<Vec<_>>(), expected);
        let as_a_lock = Function { kind: Lock, relay: Some(DeviceState::Unlocked), ..device };
        assert_eq!(relays.contains(&as_a_lock), expected.contains(&Plug));
    }
}

#[test]
fn a_survey_finds_the_devices_of_an_adopted_network_and_changes_none() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let plugs = [(); 7].map(|()| rig.stick.add(Plug, Quirks::default()));
        let leak = rig.stick.add(Leak, sleeper());
        rig.order(Order::Survey);
        let events = rig.run(SECOND * 10);
        assert!(
            plugs
                .iter()
                .all(|plug| paired(*plug, &events).fits.contains(plug) && !paired(*plug, &events).is_new)
        );
        assert_eq!(paired(leak, &events).stage, Stage::Asleep);
        rig.stick.nudge(leak.address.ieee).unwrap();
        assert!(paired(leak, &rig.run(SECOND)).fits.contains(&leak));
        let mut sent = std::iter::from_fn(|| rig.stick.take_received());
        assert!(sent.all(|it| zcl::Frame::decode(&it.bytes).unwrap().command == zcl::READ));
    });
}

#[test]
fn a_sleeper_is_set_up_as_it_joins_so_that_it_works_when_a_role_takes_it_later() {
    let mut rig = Rig::running(Make::Znp);
    let [button, smoke] = [Button, Smoke].map(|kind| rig.stick.offer(kind, sleeper()));
    rig.order(Order::PermitJoining(5));
    assert_eq!(paired(smoke, &rig.run(SECOND * 60)).stage, Stage::Done);
    [button, smoke].into_iter().for_each(|function| _ = rig.watch(function));
    rig.run(SECOND * 60);
    let event = DeviceEvent::Toggle;
    assert!(rig.act(button, Stimulus::Press { event }).contains(&Event::Pressed(button, event)));
    rig.stick.passes = |news| !carries(news, &[zcl::READ_RESPONSE]);
    let state = DeviceState::Detected;
    assert_eq!(states_of(smoke, &rig.act(smoke, Stimulus::Report { state })), [state]);
}

#[test]
fn after_pairing_a_report_costs_no_look_at_other_devices_and_an_unfinished_interview_still_goes_on() {
    let mut rig = Rig::running(Make::Znp);
    let quirks = Quirks { answers_per_waking: Some(2), ..sleeper() };
    let [_, smoke] = [(Plug, Quirks::default()), (Smoke, quirks)].map(|(kind, it)| rig.stick.offer(kind, it));
    rig.order(Order::PermitJoining(5));
    let mut events = rig.run(SECOND * 600);
    assert_eq!(paired(smoke, &events).stage, Stage::Asleep);
    for _ in 0..12 {
        assert!(rig.network.lull.is_some());
        rig.stick.nudge(smoke.address.ieee).unwrap();
        events.extend(rig.run(SECOND * 600));
    }
    assert_eq!(paired(smoke, &events).stage, Stage::Done);
    assert_eq!(rig.act(rig.contact, Stimulus::Open), [Event::Reported(rig.contact, DeviceState::Open)]);
    assert!(rig.network.only_listens());
}

#[test]
fn a_device_that_is_told_to_leave_does_so_when_it_hears_unless_that_is_too_late_or_a_role_has_taken_it() {
    for_each_make(|make| {
        let mut rig = Rig::running(make);
        let plug = rig.stick.add(Plug, Quirks::default());
        let [woken, late, bound] = [(); 3].map(|()| rig.stick.add(Leak, sleeper()));
        [plug, woken, late, bound].iter().for_each(|it| rig.order(Order::Remove(it.address.ieee)));
        let events = rig.run(SECOND * 20);
        assert_eq!([plug, woken].map(|it| paired(it, &events).stage), [Stage::Left, Stage::Leaving]);
        rig.watch(bound);
        rig.stick.nudge(woken.address.ieee).unwrap();
        let events = rig.run(SECOND * 20);
        assert_eq!([woken, late].map(|it| paired(it, &events).stage), [Stage::Left, Stage::Asleep]);
        assert_eq!(warnings(&events), [format!("{} did not leave the network", late.address.ieee)]);
        // By now the coordinator holds no copy of the order for them.
        [late, bound].iter().for_each(|it| rig.stick.nudge(it.address.ieee).unwrap());
        rig.run(SECOND * 20);
        let have_joined = [plug, woken, late, bound].map(|it| rig.stick.has_joined(it.address.ieee));
        assert_eq!(have_joined, [false, false, true, true]);
    });
}
