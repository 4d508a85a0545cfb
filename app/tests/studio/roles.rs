//! Buttons, readings, levels and offline devices, worked from the studio.

use egui::{Key, Modifiers};
use netwright_model::device::DeviceState;

use crate::window::{Desk, Window};

const HALL: &str = r#"Design(version: 1, agents: [(name: "Hall", initial: "Quiet",
    devices: [(name: "bell", kind: Button), (name: "air", kind: Temperature)],
    states: [(name: "Quiet"), (name: "Rung"), (name: "Hot"), (name: "Blind", kind: Idle)],
    transitions: [(from: "Quiet", to: "Rung", label: "bell.toggle"),
        (from: "Rung", to: "Hot", label: "when air.temperature > 40"),
        (from: "Hot", to: "Blind", label: "when air.offline")])])"#;

fn hall(desk: &Desk) -> Window {
    std::fs::write(desk.path("hall.ron"), HALL).unwrap();
    let mut window = desk.open(Some(&desk.path("hall.ron")));
    window.wait_until("its verdicts", |window| !window.harness.state().is_checking());
    window
}

fn ring_and_heat(window: &mut Window, button: &str) {
    window.wait_for("state Quiet of Hall, active");
    window.click(button);
    window.wait_for("state Rung of Hall, active");
    window.click("air.temperature");
    window.enter("45");
    window.wait_for("state Hot of Hall, active");
}

#[test]
fn the_simulator_takes_a_press_a_reading_and_a_device_going_offline() {
    let desk = Desk::new();
    let mut window = hall(&desk);
    window.press(Modifiers::NONE, Key::F6);
    ring_and_heat(&mut window, "bell.toggle");
    window.click("air.offline");
    window.wait_for("state Blind of Hall, active");
}

#[test]
fn emulated_devices_of_a_live_node_are_pressed_and_given_readings() {
    let desk = Desk::new();
    let mut window = hall(&desk);
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Deployed");
    ring_and_heat(&mut window, "bell.toggle");
}

#[test]
fn a_dimmer_is_given_a_safe_level() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Hall", 0.0, 0.0);
    window.click("Open its states");
    window.click("Add device");
    window.enter("lamp");
    window.choose("Kind", "dimmer");
    window.choose("Safe state", "at a level");
    window.click("Safe level");
    window.enter("30");
    let safe = window.design().agents[0].devices[0].safe;
    assert_eq!(safe.and_then(DeviceState::amount).map(|level| level.get()), Some(30.0));
}
