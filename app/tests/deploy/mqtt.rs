//! The door with its devices behind a real Mosquitto. `.ci/run` runs these.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::time::Duration;

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Status;

use crate::bridge::{Bridge, LOCK, UNLOCK};
use crate::rig::*;

const BRIDGED_LOCK: &str = r#"Zigbee2Mqtt(name: "front/lock")"#;
const CARDS: &str = "door/card";

fn bound() -> (Rig, Bridge) {
    let (rig, bridge) = (Rig::new(), Bridge::start());
    let site = format!(
        r#"Site(version: 1, {}, lists: [(name: "staff", tags: [(id: "{STAFF}")])], roles: [
            (name: "entrance", device: Mqtt(state: "{CARDS}")),
            (name: "lock", device: {BRIDGED_LOCK}),
            (name: "contact", device: Zigbee2Mqtt(name: "front/contact")),
        ])"#,
        bridge.site_entry()
    );
    fs::write(rig.path("door.site.ron"), site).unwrap();
    rig.edit("door.ron", "after 5s", "after 1h");
    (rig, bridge)
}

fn deploy(rig: &Rig) -> Status {
    rig.run("deploy door.ron").ends(0, &["Door is running"]);
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()))
}

fn take_commands(bridge: &Bridge) -> Vec<String> {
    bridge.with(|it| it.commands.drain(..).map(|(payload, _)| payload).collect())
}

fn is_online(status: &Status, role: &str) -> bool {
    status.role(role).unwrap().online
}

#[test]
#[ignore = "needs Mosquitto"]
fn the_door_works_through_the_broker_and_a_retained_card_opens_nothing() {
    let (rig, bridge) = bound();
    let _node = rig.start_node();
    bridge.keep(CARDS, STAFF);
    deploy(&rig);
    bridge.publish(CARDS, "0500207B32");
    assert_eq!(door_state(&rig.await_log("Refused card 0500207B32")), "Locked");
    assert_eq!(take_commands(&bridge), [LOCK]);

    bridge.publish(CARDS, STAFF);
    assert_eq!(rig.await_door("Unlocked").role("lock").unwrap().reported, Some(Unlocked));
    rig.run("status").ends(0, &["at zigbee2mqtt/front/lock"]);
    rig.run("stop").ends(0, &["Every actuator is in its safe state"]);
    assert_eq!(take_commands(&bridge), [UNLOCK, LOCK]);
    let kept = bridge.kept_topics();
    assert!(kept.contains(CARDS) && !kept.contains("/set") && !kept.contains("/get"), "{kept}");

    deploy(&rig);
    rig.run(&format!("tags revoke door.site.ron {STAFF}")).ends(0, &[]);
    bridge.publish(CARDS, STAFF);
    rig.await_log("is refused");
    assert_eq!(take_commands(&bridge), [LOCK]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn availability_takes_roles_offline_and_a_door_opened_while_the_broker_was_down_is_noticed() {
    let (rig, mut bridge) = bound();
    deploy(&rig);
    bridge.keep("zigbee2mqtt/front/lock/availability", r#"{"state":"offline"}"#);
    assert!(is_online(&rig.await_status(|it| !is_online(it, "lock")), "contact"));
    bridge.keep("zigbee2mqtt/front/lock/availability", r#"{"state":"online"}"#);
    rig.await_status(|it| is_online(it, "lock"));

    bridge.mosquitto.kill();
    let status = rig.await_status(|it| it.roles.iter().all(|role| !role.online && role.trouble.is_some()));
    bridge.with(|it| it.is_open = true);
    // The node stands still until the bridge is back, as if that were the quicker to reconnect.
    assert!(send_signal("STOP", status.pid.unwrap()));
    bridge.mosquitto.revive();
    bridge.announce();
    assert!(send_signal("CONT", status.pid.unwrap()));
    let log = rig.await_door("Alarm").log;
    assert_eq!(log.iter().filter(|line| line.text == "working again").count(), 1);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_bridge_that_comes_back_after_the_node_is_asked_for_the_state_too() {
    let (rig, bridge) = bound();
    deploy(&rig);
    // What a restarted broker without the bridge's last will would show: nothing but a new `online`.
    bridge.with(|it| it.is_open = true);
    bridge.keep("zigbee2mqtt/bridge/state", r#"{"state":"online"}"#);
    rig.await_door("Alarm");
}

#[test]
#[ignore = "needs Mosquitto"]
fn an_unlock_that_fails_while_the_broker_is_down_is_not_sent_when_it_is_back() {
    let (rig, mut bridge) = bound();
    let reader = format!("Em4100(port: {:?})", rig.reader.path());
    rig.edit("door.site.ron", &format!("Mqtt(state: \"{CARDS}\")"), &reader);
    deploy(&rig);
    bridge.mosquitto.kill();
    rig.await_status(|it| !is_online(it, "lock"));
    rig.present(STAFF_FRAME);
    rig.await_log("not unlocked: the device could not be reached");
    rig.await_status(|it| it.role("lock").unwrap().commanded == Some(Locked));
    take_commands(&bridge);

    bridge.mosquitto.revive();
    bridge.announce();
    rig.await_status(|it| is_online(it, "lock"));
    rig.run("stop").ends(0, &["Every actuator is in its safe state"]);
    assert!(take_commands(&bridge).iter().all(|it| it == LOCK));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_card_that_came_while_the_node_stood_still_is_ignored() {
    let (rig, bridge) = bound();
    let pid = deploy(&rig).pid.unwrap();
    assert!(send_signal("STOP", pid));
    bridge.publish(CARDS, STAFF);
    let_pass(Duration::from_millis(3500));
    assert!(send_signal("CONT", pid));
    rig.await_log("while the node stood still");
    assert_eq!(take_commands(&bridge), [LOCK]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_wrong_name_or_password_leaves_the_run_alone_and_a_rebound_lock_is_made_safe() {
    let (rig, bridge) = bound();
    deploy(&rig);
    bridge.publish(CARDS, STAFF);
    rig.await_door("Unlocked");
    rig.edit("door.site.ron", "front/contact", "front/contract");
    rig.run("deploy door.ron")
        .ends(2, &["do not answer", "contact at zigbee2mqtt/front/contract", "unchanged"]);
    rig.edit("door.site.ron", "front/contract", "front/contact");
    rig.edit("door.site.ron", "user: \"node\"", "user: \"other\"");
    let refusal = rig.run("deploy door.ron").ends(2, &["refuses the user or the password"]).text;
    assert_eq!(refusal.matches("refuses").count(), 1);
    rig.edit("door.site.ron", "user: \"other\"", "user: \"node\"");
    assert_eq!(take_commands(&bridge), [LOCK, UNLOCK]);

    let gate = r#"Mqtt(state: "gate", command: "gate/set", payloads: (
        states: [("1", Unlocked), ("0", Locked)], commands: [(Locked, "0"), (Unlocked, "1")]))"#;
    rig.edit("door.site.ron", BRIDGED_LOCK, gate);
    bridge.keep("gate", "0");
    rig.run("deploy door.ron").ends(0, &["lock (as bound until now) will go from unlocked to locked"]);
    assert_eq!(take_commands(&bridge), [LOCK]);
    poll("the gate to be confirmed", || {
        bridge.publish("gate", "1");
        rig.status().role("lock").is_some_and(|it| !it.pending && it.reported == Some(Unlocked))
    });
}

#[test]
fn a_device_on_topics_needs_a_broker() {
    let rig = Rig::new();
    rig.edit("door.site.ron", &format!("Zigbee(address: \"{}\")", rig.lock.ieee), BRIDGED_LOCK);
    rig.run("deploy door.ron").ends(2, &["there is no `broker`"]);
}
