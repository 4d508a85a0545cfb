use super::*;
use crate::ron_file;
use crate::site::Site;

fn site(device: &str) -> String {
    format!("Site(version: 1, roles: [(name: \"it\", device: {device})])")
}

fn mapping(kind: DeviceKind, device: &str) -> Result<Mapping, BadMapping> {
    let site: Site = ron_file::parse(&site(device)).unwrap();
    assert_eq!(ron_file::parse::<Site>(&ron_file::to_text(&site, "").unwrap()).unwrap(), site);
    site.roles[0].device.mapping(kind).unwrap()
}

#[test]
fn every_kind_but_a_reader_has_a_mapping_for_zigbee2mqtt() {
    for kind in DeviceKind::ALL {
        let found = mapping(kind, r#"Zigbee2Mqtt(name: "hall/one", property: "x")"#);
        assert_eq!(found.is_ok(), kind != DeviceKind::TagReader, "{kind:?}: {found:?}");
    }
    let dimmer =
        mapping(DeviceKind::Dimmer, r#"Zigbee2Mqtt(name: "lamp", base: "z", endpoint: "l2")"#).unwrap();
    let at = |level| dimmer.payload_for(DeviceState::At(Amount::new(level).unwrap())).unwrap();
    assert_eq!(
        (&dimmer.command[..], &at(50.0)[..]),
        ("z/lamp/set", r#"{"state_l2":"ON","brightness_l2":127}"#)
    );
    assert!(at(0.0).ends_with(":1}"));
}

#[test]
fn a_mapping_that_does_not_fit_its_role_is_refused_with_the_cause() {
    let both = r#"states: [("1", On), ("0", Off)]"#;
    let plug = |topics: &str, payloads: &str| format!("Mqtt({topics}, payloads: ({payloads}))");
    let topics = r#"state: "a", command: "b""#;
    for (kind, device, cause) in [
        (DeviceKind::Plug, plug(r#"state: "a/+", command: "b""#, both), "`a/+` is no topic"),
        (DeviceKind::Plug, plug(r#"state: "a""#, both), "needs a `command` topic"),
        (DeviceKind::Plug, plug(r#"state: "a", command: "a""#, both), "a topic of its own"),
        (DeviceKind::Plug, plug(topics, both), "lack the command to be on"),
        (DeviceKind::Plug, plug(topics, r#"states: [("1", On)]"#), "lack the state `off`"),
        (DeviceKind::Plug, plug(topics, r#"states: [("1", On), ("1", Off)]"#), "two meanings"),
        (DeviceKind::Plug, plug(topics, r#"commands: [(On, "toggle"), (Off, "toggle")]"#), "two meanings"),
        (DeviceKind::Contact, plug(topics, both), "a contact has no state `on`"),
        (DeviceKind::Button, plug(topics, ""), "lack an event"),
        (
            DeviceKind::Output,
            plug(topics, r#"readings: [(quantity: Value)], dial: "5""#),
            "{} for its number",
        ),
        (DeviceKind::Sensor, r#"Zigbee2Mqtt(name: "a")"#.to_owned(), "needs the `property`"),
        (DeviceKind::Lock, r#"Zigbee2Mqtt(name: "a", on: On)"#.to_owned(), "a lock has no relay"),
        (DeviceKind::Lock, r##"Zigbee2Mqtt(name: "#")"##.to_owned(), "is no topic"),
    ] {
        let error = mapping(kind, &device).unwrap_err().to_string();
        assert!(error.contains(cause), "{device}: {error}");
    }
}

#[test]
fn one_switch_cannot_obey_two_roles_but_its_other_endpoint_and_its_battery_are_free() {
    let of = |kind, more: &str| mapping(kind, &format!("Zigbee2Mqtt(name: \"a\", {more})")).unwrap();
    let lamp = of(DeviceKind::Light, "");
    assert!(
        lamp.clashes_with(&of(DeviceKind::Lock, "on: Locked"))
            && lamp.clashes_with(&of(DeviceKind::Dimmer, ""))
    );
    assert!(!lamp.clashes_with(&of(DeviceKind::Light, "endpoint: \"l2\"")));
    let battery = of(DeviceKind::Battery, "");
    assert!(!lamp.clashes_with(&battery) && !battery.clashes_with(&lamp) && battery.clashes_with(&battery));
}
