//! Deploying with sensors that are new to the node.

use netwright_model::device::{Amount, DeviceKind};
use netwright_model::site::{Binding, Device, Function, Ieee, Site};
use netwright_runtime::bundle::Bundle;
use netwright_runtime::control::{Status, Stimulus};
use netwright_runtime::emulator::Quirks;

use crate::door::bundle;
use crate::wiring::{Wiring, door_state, poll};

fn add(rig: &Wiring, kind: DeviceKind, sleeps: bool) -> Function {
    rig.stick.with(|stick, _| stick.add(kind, Quirks { sleeps, ..Quirks::default() }))
}

fn site_with(rig: &Wiring, roles: &[(&str, Device)]) -> Site {
    let mut site = rig.site();
    site.roles.retain(|old| roles.iter().all(|(name, _)| old.name != *name));
    site.roles
        .extend(roles.iter().map(|(name, it)| Binding { name: (*name).to_owned(), device: it.clone() }));
    site
}

fn door_with(rig: &Wiring, contact: Function) -> Bundle {
    Bundle { site: site_with(rig, &[("contact", contact.binding())]), ..rig.door("1h") }
}

#[test]
fn a_sensor_that_listens_must_answer_and_one_that_sleeps_must_be_on_the_network() {
    let rig = Wiring::new();
    let _node = rig.start_node();
    let design = r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S")],
        devices: [(name: "dead", kind: Smoke), (name: "asleep", kind: Leak), (name: "absent", kind: Motion)])])"#;
    let (dead, asleep) = (add(&rig, DeviceKind::Smoke, false), add(&rig, DeviceKind::Leak, true));
    let answer =
        |answers| rig.stick.with(|stick, _| stick.set_answering(dead.address.ieee, answers)).unwrap();
    let deploy = |absent| {
        let roles = [("dead", dead.binding()), ("asleep", asleep.binding()), ("absent", absent)];
        rig.client.deploy(bundle(design, site_with(&rig, &roles)))
    };
    answer(false);
    let refusal = deploy(Device::Zigbee { address: Ieee(0x0A0B), endpoint: 1 }).unwrap_err().to_string();
    assert!(
        refusal.contains("dead at") && refusal.contains("absent at") && !refusal.contains("asleep at"),
        "{refusal}"
    );
    answer(true);
    deploy(add(&rig, DeviceKind::Motion, false).binding()).unwrap();
    assert!(!rig.status().role("asleep").unwrap().has_answered());
}

#[test]
fn a_run_carries_on_with_another_sensor_only_once_that_has_told_its_state() {
    let (rig, _node) = Wiring::deployed("1h");
    rig.set_door(true);
    rig.await_door("Alarm");
    let sleeper = add(&rig, DeviceKind::Contact, true);
    let refusal = rig.client.deploy(door_with(&rig, sleeper)).unwrap_err().to_string();
    assert!(refusal.contains("whose state must replace"), "{refusal}");

    std::thread::scope(|scope| {
        let deployment = scope.spawn(|| rig.client.deploy(door_with(&rig, sleeper)).unwrap());
        poll("the deployment", || {
            rig.stick.with(|stick, _| stick.nudge(sleeper.address.ieee)).unwrap();
            deployment.is_finished()
        });
    });
    assert_eq!(door_state(&rig.await_log("updated the site")), "Locked");
}

#[test]
fn a_run_that_would_believe_the_state_of_a_sensor_that_is_gone_ends_if_the_new_one_may_be_silent() {
    let (rig, _node) = Wiring::deployed("1h");
    rig.set_door(true);
    rig.await_door("Alarm");
    let next = Bundle { allow_silent: true, ..door_with(&rig, add(&rig, DeviceKind::Contact, true)) };
    assert!(rig.client.preview(&next).unwrap().ends_run);
    rig.client.deploy(next).unwrap();
    assert_eq!(door_state(&rig.status()), "Locked");
}

#[test]
fn the_reading_of_a_sensor_that_is_gone_is_missing() {
    let rig = Wiring::new();
    let _node = rig.start_node();
    let design = r#"Design(version: 1, agents: [(name: "Door", initial: "Blind",
        devices: [(name: "air", kind: Temperature)], states: [(name: "Blind"), (name: "Hot")],
        transitions: [(from: "Blind", to: "Hot", label: "when air.temperature > 30"),
                      (from: "Hot", to: "Blind", label: "when (air.temperature else 0) < 1")])])"#;
    let deploy =
        |it: Function| rig.client.deploy(bundle(design, site_with(&rig, &[("air", it.binding())]))).unwrap();
    let old = add(&rig, DeviceKind::Temperature, false);
    let heat = Stimulus::Measure { amount: Amount::new(40.0).unwrap(), quantity: None };
    rig.stick.with(|stick, _| stick.stimulate(old.address.ieee, &heat)).unwrap();
    deploy(old);
    rig.await_status(|status: &Status| door_state(status) == "Hot");
    deploy(add(&rig, DeviceKind::Temperature, true));
    assert_eq!(door_state(&rig.await_log("updated the site")), "Blind");
}

#[test]
fn a_deployment_after_a_stop_names_the_expired_tags_that_it_brings_back() {
    use redb::ReadableTable;
    let (rig, mut node) = Wiring::deployed("1h");
    rig.client.stop().unwrap();
    node.0.wait().unwrap();
    // As if the clock had once been far ahead.
    let write = redb::Database::open(rig.in_home("state.redb")).unwrap();
    let transaction = write.begin_write().unwrap();
    let mut table = transaction.open_table(redb::TableDefinition::<&str, &[u8]>::new("run")).unwrap();
    let mut progress: serde_json::Value =
        serde_json::from_slice(table.get("progress").unwrap().unwrap().value()).unwrap();
    progress["latest"] = "2999-01-01T00:00:00Z".into();
    table.insert("progress", progress.to_string().as_bytes()).unwrap();
    drop(table);
    transaction.commit().unwrap();
    drop(write);

    let (_node, mut next) = (rig.start_node(), rig.door("1h"));
    next.site.time_zone = Some("UTC".to_owned());
    next.site.lists[0].tags[0].expires = "2998-01-01".parse().ok();
    assert_eq!(rig.client.preview(&next).unwrap().unexpired, [crate::wiring::STAFF]);
}
