//! Binding roles to MQTT topics on the hardware screen.

use std::fs;

use netwright_model::device::DeviceKind;
use netwright_model::site::{Broker, Device, Site};

use crate::bridge::{Bridge, UNLOCK};
use crate::window::{Desk, Window};

fn fill(window: &mut Window, fields: &[(&str, &str)]) {
    for (field, text) in fields {
        window.click(field);
        window.type_over(text);
    }
}

fn submit(window: &mut Window, button: &str) {
    window.click(button);
    window.wait_until("the dialog to close", |it| !it.shows("Saving…") && !it.shows("Cancel"));
}

pub fn set_broker(window: &mut Window, broker: &Broker) {
    window.click("Set the broker…");
    let [authority, password] =
        [&broker.authority, &broker.password_file].map(|it| it.as_ref().unwrap().to_str().unwrap());
    fill(
        window,
        &[("Broker's host", &broker.host), ("Broker's port", &broker.port().to_string()), ("User", "node")],
    );
    fill(window, &[("File with the password", password), ("Certificates to trust", authority)]);
    submit(window, "Save the broker");
}

fn open_door(desk: &Desk) -> Window {
    let mut window = desk.open_sample("door.ron");
    window.click("Hardware screen");
    window.wait_for("Device for lock");
    window
}

#[test]
#[ignore = "needs Mosquitto"]
fn the_door_is_bound_to_what_zigbee2mqtt_announces_and_deployed() {
    let (desk, bridge) = (Desk::new(), Bridge::start());
    let site = r#"Site(version: 1, roles: [(name: "entrance", device: Emulated)], lists: [(name: "staff", tags: [(id: "1F00644BB6")])])"#;
    fs::write(desk.path("door.site.ron"), site).unwrap();
    let (mut window, broker) = (open_door(&desk), &bridge.mosquitto.broker);
    set_broker(&mut window, broker);
    window.click("List its devices");
    window.wait_for("Example Door lock. Fits: lock, battery");

    window.click("Device for lock");
    assert!(
        window.shows("Relay, unlocked while on: relay, l1 in Zigbee2MQTT")
            && !window.shows("front/contact in")
    );
    window.click("front/lock in Zigbee2MQTT");
    window.choose("Device for contact", "front/contact in Zigbee2MQTT");
    window.wait_for("Every role is bound");
    window.click("Deploy");
    window.wait_for("Deployed");
    window.accept("staff 1");
    window.wait_until("an unlock", |_| {
        bridge.with(|it| it.commands.iter().any(|(payload, _)| payload == UNLOCK))
    });
}

#[test]
fn a_lock_is_bound_to_topics_by_hand_once_its_payloads_are_complete() {
    let desk = Desk::new();
    let mut window = open_door(&desk);
    window.click("Set lock by hand");
    window.click("On MQTT topics");
    fill(&mut window, &[("State topic", "gate"), ("Says when locked", "0"), ("Says when unlocked", "1")]);
    fill(&mut window, &[("Command topic", "gate/set"), ("Payload to be locked", r#"{"to": 0}"#)]);
    window.click("Bind");
    window.wait_for("lack the command to be unlocked");
    fill(&mut window, &[("Payload to be unlocked", "1")]);
    submit(&mut window, "Bind");
    window.wait_for("The site needs a broker");
    let device = Site::open(&desk.path("door.site.ron")).unwrap().roles.remove(0).device;
    assert!(matches!(device, Device::Mqtt { .. }));
    let mapping = device.mapping(DeviceKind::Lock).unwrap().unwrap();
    assert_eq!((&mapping.command[..], &mapping.payloads.commands[0].1[..]), ("gate/set", r#"{"to": 0}"#));
}
