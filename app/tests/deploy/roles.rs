//! Readings, levels, presses and lost devices, from the wire to the design and back.

#![allow(clippy::unwrap_used)]

use std::fs;

use netwright_model::device::{DeviceKind, DeviceState, Quantity};
use netwright_runtime::control::{Status, Stimulus};
use netwright_runtime::emulator::{Make, Pty, Quirks, Stick};

use crate::rig::*;

const ROOM: &str = r#"Design(version: 1, name: "Room",
    agents: [(name: "Room",
        devices: [
            (name: "outside", kind: Temperature), (name: "heating", kind: Thermostat, safe: At(7)),
            (name: "switch", kind: Button), (name: "lamp", kind: Dimmer), (name: "smoke", kind: Smoke),
            (name: "horn", kind: Siren), (name: "cell", kind: Battery),
        ],
        initial: "Mild", machines: [(name: "Watch", initial: "Calm")],
        states: [
            (name: "Mild"), (name: "Cold"),
            (name: "Calm", within: "Watch"), (name: "Alarm", within: "Watch", entry: "horn.on", exit: "horn.off"),
        ],
        transitions: [
            (from: "Mild", to: "Cold", label: "when outside < 5 / heating.heat(21 - outside / 4)"),
            (from: "Cold", to: "Mild", label: "when outside > 8 / heating.off"),
            (from: "Calm", label: "switch.pressed / lamp.dim(cell / 2)"),
            (from: "Calm", to: "Alarm", label: "when smoke == detected or smoke.offline"),
            (from: "Alarm", to: "Calm", label: "when smoke == clear and not smoke.offline"),
        ])])"#;

fn with_a_room() -> Rig {
    let rig = Rig::new();
    fs::write(rig.path("room.ron"), ROOM).unwrap();
    rig
}

fn reads(status: &Status, role: &str, quantity: Quantity, number: f64) -> bool {
    let role = status.role(role).unwrap();
    !role.pending && role.readings.iter().any(|&(it, amount)| (it, amount.get()) == (quantity, number))
}

fn horn_is(status: &Status, state: DeviceState) -> bool {
    status.role("horn").is_some_and(|horn| horn.commanded == Some(state) && !horn.pending)
}

#[test]
fn emulated_devices_of_every_sort_are_worked_from_the_command_line() {
    let rig = with_a_room();
    rig.run("deploy room.ron --emulate").ends(0, &[]);
    rig.await_status(|status| {
        reads(status, "heating", Quantity::Setpoint, 7.0) && reads(status, "cell", Quantity::Charge, 100.0)
    });
    rig.run("act outside measure -6").ends(0, &[]);
    rig.await_status(|status| reads(status, "heating", Quantity::Setpoint, 22.5));
    rig.run("act switch press").ends(0, &[]);
    rig.await_status(|status| reads(status, "lamp", Quantity::Level, 50.0));
    rig.run("status").ends(0, &["temperature -6 °C", "commanded at 22.5", "level 50 %"]);
    for (act, state) in
        [("report detected", "on"), ("report clear", "off"), ("silence", "on"), ("answer", "off")]
    {
        rig.run(&format!("act smoke {act}")).ends(0, &[]);
        rig.await_status(|status| horn_is(status, state.parse().unwrap()));
    }
    rig.run("act smoke measure 3").ends(2, &["cannot be done to `smoke`"]);
    rig.run("act smoke report wet").ends(2, &["detected"]);
}

#[test]
fn a_room_on_an_ezsp_stick_keeps_its_setpoint_through_a_crash_and_is_left_safe() {
    use DeviceKind::*;
    let mut stick = Stick::new(Make::Ezsp(13), true);
    let mut add = |kind| stick.add(kind, Quirks::default()).address.ieee;
    let [outside, heating, switch, lamp, smoke, horn] =
        [Temperature, Thermostat, Button, Dimmer, Smoke, Siren].map(&mut add);
    let (stick, rig) = (Pty::start(stick).unwrap(), with_a_room());
    let names = ["outside", "heating", "switch", "lamp", "smoke", "horn", "cell"].into_iter();
    let binding = |(name, ieee)| format!(r#"(name: "{name}", device: Zigbee(address: "{ieee}")),"#);
    let roles: String =
        names.zip([outside, heating, switch, lamp, smoke, horn, outside]).map(binding).collect();
    let site = format!(r#"Site(version: 1, coordinator: "{}", roles: [{roles}])"#, stick.path().display());
    fs::write(rig.path("room.site.ron"), site).unwrap();
    let measure = |ieee, number: f64, quantity| {
        let stimulus = Stimulus::Measure { amount: number.try_into().unwrap(), quantity: Some(quantity) };
        stick.with(|stick, _| stick.stimulate(ieee, &stimulus)).unwrap()
    };

    rig.run("deploy room.ron").ends(0, &[]);
    measure(outside, 2.0, Quantity::Temperature);
    rig.await_status(|status| reads(status, "heating", Quantity::Setpoint, 20.5));
    // Whoever asks for the status waits for the disk, so the end of that command is on it.
    rig.signal_node("KILL");
    measure(heating, 30.0, Quantity::Setpoint);
    let _node = rig.start_node();
    rig.await_status(|status| reads(status, "heating", Quantity::Setpoint, 20.5));
    rig.run("stop").ends(0, &[]);
    let mut frames = stick.with(|stick, _| std::iter::from_fn(|| stick.take_received()).collect::<Vec<_>>());
    frames.retain(|frame| frame.ieee == heating && frame.bytes[2] == 0x02);
    // 7 °C, and heating.
    assert_eq!(frames.last().unwrap().bytes[3..], [0x12, 0, 0x29, 0xBC, 0x02, 0x1C, 0, 0x30, 4]);
}
