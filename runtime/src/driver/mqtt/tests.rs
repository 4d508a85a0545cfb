use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use netwright_model::{
    device::{
        Amount, DeviceEvent, DeviceKind,
        DeviceState::{self, *},
        Quantity,
    },
    site::{Device, Payloads},
};

use super::{Follower, Message, directory};
use crate::driver::{Event, Fact, Failure, Ticket};

/// A follower in virtual time. Topics are below `zigbee2mqtt/`.
struct Bench {
    follower: Follower,
    now: Instant,
}

fn bridged(property: &str, on: Option<DeviceState>) -> Device {
    Device::Zigbee2Mqtt {
        name: "it".into(),
        base: None,
        endpoint: String::new(),
        property: property.into(),
        on,
    }
}

fn amount(number: f64) -> Amount {
    Amount::new(number).unwrap()
}

impl Bench {
    fn starting(kind: DeviceKind, device: &Device) -> Self {
        Self {
            follower: Follower::new(Arc::new(device.mapping(kind).unwrap().unwrap())),
            now: Instant::now(),
        }
    }

    /// Some time after the bridge has said that it has the device.
    fn with(kind: DeviceKind, device: &Device) -> Self {
        let mut bench = Self::starting(kind, device);
        bench.follower.connected(bench.now);
        bench.kept("bridge/state", r#"{"state":"online"}"#);
        bench.kept("bridge/devices", r#"[{"friendly_name":"it"}]"#);
        bench.kept("it/availability", "online");
        bench.pass(11);
        bench.sent();
        bench
    }

    fn new(kind: DeviceKind) -> Self {
        Self::with(kind, &bridged("", None))
    }

    fn deliver(&mut self, topic: &str, payload: &str, is_retained: bool) -> Vec<Event> {
        self.follower
            .hear(&Message::new(&format!("zigbee2mqtt/{topic}"), payload.as_bytes(), is_retained), self.now);
        std::mem::take(&mut self.follower.events)
    }

    fn fresh(&mut self, topic: &str, payload: &str) -> Vec<Event> {
        self.deliver(topic, payload, false)
    }

    fn kept(&mut self, topic: &str, payload: &str) -> Vec<Event> {
        self.deliver(topic, payload, true)
    }

    fn order(&mut self, target: DeviceState, ticket: u64) {
        self.follower.order(target, Ticket(ticket), self.now, self.now);
    }

    /// It is woken only when it has asked to be.
    fn pass(&mut self, seconds: u64) -> Vec<Event> {
        self.now += Duration::from_secs(seconds);
        while let Some(deadline) = self.follower.deadline().filter(|it| *it <= self.now) {
            self.follower.wake(deadline);
        }
        std::mem::take(&mut self.follower.events)
    }

    fn sent(&mut self) -> Vec<String> {
        self.follower
            .outbox
            .drain(..)
            .map(|(topic, it)| format!("{} {it}", &topic["zigbee2mqtt/".len()..]))
            .collect()
    }
}

fn ended(ticket: u64, result: Result<(), Failure>) -> Event {
    Event::Ended(Ticket(ticket), result)
}

#[test]
fn each_sensor_reads_its_property() {
    let reading = |quantity, number| Fact::Reading(quantity, Some(amount(number)));
    for (kind, property, payload, fact) in [
        (DeviceKind::Contact, "", r#"{"battery":90,"contact":false}"#, Fact::State(Open)),
        (DeviceKind::Contact, "", r#"{"contact":true}"#, Fact::State(Closed)),
        (DeviceKind::Motion, "", r#"{"occupancy":true}"#, Fact::State(Detected)),
        (DeviceKind::Motion, "presence", r#"{"presence":false}"#, Fact::State(Clear)),
        (DeviceKind::Smoke, "", r#"{"smoke":true}"#, Fact::State(Detected)),
        (DeviceKind::Leak, "", r#"{"water_leak":true}"#, Fact::State(Detected)),
        (DeviceKind::Lock, "", r#"{"state":"UNLOCK","lock_state":"not_fully_locked"}"#, Fact::State(Jammed)),
        (DeviceKind::Button, "", r#"{"action":"single"}"#, Fact::Press(DeviceEvent::Toggle)),
        (DeviceKind::Temperature, "", r#"{"temperature":-2.5}"#, reading(Quantity::Temperature, -2.5)),
        (DeviceKind::Humidity, "", r#"{"humidity":44.72}"#, reading(Quantity::Humidity, 44.72)),
        (DeviceKind::Illuminance, "", r#"{"illuminance":300}"#, reading(Quantity::Illuminance, 300.0)),
        (DeviceKind::Battery, "", r#"{"battery":null}"#, Fact::Reading(Quantity::Charge, None)),
        (DeviceKind::Sensor, "co2", r#"{"co2":612}"#, reading(Quantity::Value, 612.0)),
    ] {
        let mut bench = Bench::with(kind, &bridged(property, None));
        assert_eq!(bench.fresh("it", payload), [Event::Sole(fact)], "{payload}");
        for other in ["", "{", "[]", r#"{"linkquality":80}"#, r#"{"action":"","contact":null}"#] {
            assert_eq!(bench.fresh("it", other), [], "{kind:?} {other}");
        }
    }
}

#[test]
fn each_actuator_is_done_only_on_a_fresh_report_of_all_that_it_was_told() {
    let heat = r#"{"system_mode":"heat","occupied_heating_setpoint":21.5}"#;
    let dim = r#"{"state":"ON","brightness":102}"#;
    for (kind, device, target, order, near_miss, proof) in [
        (
            DeviceKind::Lock,
            bridged("", None),
            Unlocked,
            r#"{"state":"UNLOCK"}"#,
            r#"{"state":"UNLOCK","lock_state":"locked"}"#,
            r#"{"lock_state":"unlocked"}"#,
        ),
        (
            DeviceKind::Lock,
            bridged("", Some(Locked)),
            Unlocked,
            r#"{"state":"OFF"}"#,
            r#"{"state":"ON"}"#,
            r#"{"state":"OFF"}"#,
        ),
        (
            DeviceKind::Plug,
            bridged("", None),
            On,
            r#"{"state":"ON"}"#,
            r#"{"state":"OFF"}"#,
            r#"{"state":"ON"}"#,
        ),
        (
            DeviceKind::Dimmer,
            bridged("", None),
            At(amount(40.0)),
            dim,
            r#"{"state":"ON","brightness":254}"#,
            dim,
        ),
        (
            DeviceKind::Thermostat,
            bridged("", None),
            At(amount(21.5)),
            heat,
            r#"{"system_mode":"off","occupied_heating_setpoint":21.5}"#,
            heat,
        ),
        (
            DeviceKind::Output,
            bridged("flow", None),
            At(amount(7.0)),
            r#"{"flow":7}"#,
            r#"{"flow":6.9}"#,
            r#"{"flow":7}"#,
        ),
    ] {
        let mut bench = Bench::with(kind, &device);
        bench.order(target, 1);
        assert_eq!(bench.sent(), [format!("it/set {order}")]);
        let early =
            [bench.kept("it", proof), bench.fresh("it/set", order), bench.fresh("it", near_miss)].concat();
        assert!(!early.iter().any(|event| matches!(event, Event::Ended(..))), "{order}");
        assert_eq!(bench.fresh("it", proof).last(), Some(&ended(1, Ok(()))), "{order}");
    }
}

#[test]
fn a_command_is_published_once_and_fails_in_time_or_is_superseded() {
    let mut bench = Bench::new(DeviceKind::Lock);
    bench.order(Unlocked, 1);
    bench.order(Locked, 2);
    assert_eq!(bench.pass(9), [ended(1, Err(Failure::Superseded))]);
    assert_eq!(bench.pass(1), [ended(2, Err(Failure::NoAnswer))]);
    let (sent, question) = (bench.sent(), r#"it/get {"state":""}"#);
    assert!(sent.len() > 3 && sent[2..].iter().all(|it| it == question), "{sent:?}");
    bench.order(Unknown, 3);
    assert_eq!((bench.pass(1), bench.sent()), (vec![ended(3, Err(Failure::BadAmount))], vec![]));
}

#[test]
fn a_command_from_before_a_reconnection_or_a_stall_is_never_sent_and_the_state_is_asked_for() {
    let mut bench = Bench::new(DeviceKind::Lock);
    bench.follower.disconnected("gone".into());
    bench.order(Unlocked, 1);
    bench.follower.connected(bench.now);
    assert_eq!(bench.pass(1).last(), Some(&ended(1, Err(Failure::Unreachable))));
    bench.follower.order(Unlocked, Ticket(2), bench.now, bench.now + Duration::from_secs(6));
    assert_eq!(bench.pass(0), [ended(2, Err(Failure::Unreachable))]);
    assert_eq!(bench.sent(), [r#"it/get {"state":""}"#]);

    // Only the first connection is waited for, since a node gives its first orders as it starts.
    let mut bench = Bench::starting(DeviceKind::Lock, &bridged("", None));
    bench.order(Locked, 1);
    bench.pass(1);
    bench.follower.connected(bench.now);
    assert_eq!(bench.sent().last().unwrap(), r#"it/set {"state":"LOCK"}"#);
}

#[test]
fn the_bridge_the_device_and_the_list_each_take_a_role_offline() {
    let online = |is_so| Event::Sole(Fact::Online(is_so));
    for (topic, gone, back) in [
        ("bridge/state", r#"{"state":"offline"}"#, r#"{"state":"online"}"#),
        ("it/availability", "offline", "Online"),
        ("bridge/devices", r#"[{"friendly_name":"other"}]"#, r#"[{"friendly_name":"it"}]"#),
    ] {
        let mut bench = Bench::new(DeviceKind::Contact);
        assert_eq!(bench.fresh(topic, gone).last(), Some(&online(false)));
        assert!(!bench.fresh("it", r#"{"contact":true}"#).contains(&online(true)));
        assert_eq!(bench.fresh(topic, back), [online(true)]);
        assert_eq!(bench.sent(), [r#"it/get {"contact":""}"#]);
        assert!(matches!(&bench.pass(10)[..], [Event::Warning(text)] if text.contains("retained")));
    }
}

#[test]
fn a_press_or_a_card_that_was_kept_or_may_be_a_replay_is_not_taken() {
    let (mut button, press) = (Bench::new(DeviceKind::Button), r#"{"action":"on"}"#);
    assert_eq!(button.kept("it", press), []);
    button.fresh("bridge/state", "online");
    button.pass(2);
    assert!(matches!(&button.fresh("it", press)[..], [Event::Warning(_)]));
    button.pass(1);
    assert_eq!(button.fresh("it", press), [Event::Sole(Fact::Press(DeviceEvent::On))]);

    let payloads = Box::new(Payloads { field: "PN532.UID".into(), ..Payloads::default() });
    let device = Device::Mqtt {
        state: "zigbee2mqtt/it".into(),
        command: String::new(),
        availability: vec![],
        payloads,
    };
    let (mut reader, card) =
        (Bench::with(DeviceKind::TagReader, &device), r#"{"PN532":{"UID":"04-A1-B2-C3"}}"#);
    assert_eq!(reader.kept("it", card), []);
    assert_eq!(reader.fresh("it", r#"{"PN532":{"UID":"00000000"}}"#), []);
    let tag = || "04A1B2C3".parse().unwrap();
    assert_eq!(reader.fresh("it", card), [Event::Arrived(tag()), Event::Left(tag())]);
}

#[test]
fn a_siren_is_done_once_the_broker_has_its_command_and_is_told_again_until_it_is_off() {
    let mut bench = Bench::new(DeviceKind::Siren);
    bench.order(On, 1);
    let order = bench.sent().remove(0);
    let payload = order.strip_prefix("it/set ").unwrap();
    assert_eq!(bench.fresh("it/set", payload), [ended(1, Ok(()))]);
    bench.pass(41);
    assert_eq!(bench.sent(), [&order[..]; 2]);

    bench.fresh("bridge/state", "offline");
    bench.order(Off, 2);
    let order = bench.sent().remove(0);
    assert!(order.contains(r#""mode":"stop""#));
    bench.fresh("it/set", order.strip_prefix("it/set ").unwrap());
    assert_eq!((bench.pass(60), bench.sent()), (vec![ended(2, Err(Failure::NoAnswer))], vec![]));
}

#[test]
fn announced_devices_fit_the_roles_whose_properties_they_have() {
    let list = include_bytes!("../../../tests/support/announced.json");
    let fits = |device: &directory::Announced| {
        let kinds: Vec<_> = device.fits.iter().map(|(kind, _)| format!("{kind:?}")).collect();
        format!("{}: {}", device.name, kinds.join(" "))
    };
    let announced = directory::read(list, "zigbee2mqtt").unwrap();
    assert_eq!(
        announced.iter().map(fits).collect::<Vec<_>>(),
        [
            "front/lock: Lock Battery",
            "front/contact: Contact",
            "relay: Plug Light Lock Lock Siren Sensor",
            "lamp: Light",
            "valve: Thermostat"
        ]
    );
    assert_eq!(
        announced[2].fits[2].1.to_string(),
        r#"Zigbee2Mqtt(name: "relay", endpoint: "l1", on: Some(Unlocked))"#
    );
}
