//! The door sample at work, and stopped.

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Level;

use crate::rig::*;

#[test]
fn a_staff_card_unlocks_the_door_which_locks_again_and_a_strangers_sends_nothing() {
    let rig = Rig::new();
    let mut node = rig.start_node();
    let deploy = rig
        .command(NETWRIGHT)
        .arg("deploy")
        .arg(sample("door.ron"))
        .args(["--site", "door.site.ron"])
        .output();
    assert!(deploy.unwrap().status.success());
    rig.await_ready();
    assert_eq!(rig.status().pid, Some(node.0.id()));

    rig.present(STRANGER_FRAME);
    assert_eq!(door_state(&rig.await_log("Refused card 0500207B32")), "Locked");
    rig.present(STAFF_FRAME);
    assert_eq!([rig.next_lock_command(), rig.next_lock_command()], [Unlocked, Locked]);
    rig.await_door("Locked");

    // Once the node has exited nothing is under way, so the stranger's card can have sent nothing.
    rig.present(STRANGER_FRAME);
    rig.await_status(|status| status.log.iter().filter(|line| line.text.contains("Refused")).count() == 2);
    rig.run("stop").ends(0, &[]);
    assert!(node.0.wait().unwrap().success());
    assert_eq!(rig.lock_commands(), [Locked]);
}

#[test]
fn a_forced_door_raises_the_alert_and_a_card_shown_meanwhile_does_not_open_it_later() {
    let rig = Rig::deployed("1h");
    rig.set_door(true);
    let status = rig.await_door("Alarm");
    assert!(status.log.iter().any(|line| line.level == Level::Alert && line.text == "Forced open"));
    rig.present(STAFF_FRAME);
    rig.await_log("Staff card");
    rig.set_door(false);
    rig.await_door("Locked");
    rig.run("stop").ends(0, &[]);
    assert!(!rig.lock_commands().contains(&Unlocked));
    rig.run("logs").ends(0, &["ALERT: Door: Forced open", "node: stopped"]);
}

#[test]
fn a_lock_that_fails_to_answer_is_tried_again() {
    let rig = Rig::deployed("1h");
    rig.set_lock_answering(false);
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    rig.set_lock_answering(true);
    assert_eq!(rig.next_lock_command(), Unlocked);
    assert_ne!(belief(&rig.await_door("Unlocked"), "Door", "tries"), Some("0"));
    assert_eq!(rig.bolt(), Unlocked);
}

#[test]
fn stop_locks_an_unlocked_door_and_the_next_run_keeps_only_open_beliefs() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.run("stop").ends(0, &["safe state"]);
    assert_eq!((rig.next_lock_command(), rig.bolt(), rig.has_node()), (Locked, Locked, false));
    rig.run("status").ends(3, &["was stopped"]);

    rig.deploy();
    let status = rig.status();
    assert_eq!((door_state(&status), belief(&status, "Decision", "asked")), ("Locked", Some(STAFF)));
}

#[test]
fn stop_says_so_when_the_lock_does_not_confirm() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.set_lock_answering(false);
    rig.run("stop").ends(3, &["lock did not confirm that it is locked"]);
    assert!(!rig.has_node());

    rig.run("status").ends(3, &["lock did not confirm"]);
    rig.set_lock_answering(true);
    rig.run("stop").ends(0, &["Every actuator is in its safe state"]);
    assert_eq!(rig.bolt(), Locked);
    rig.run("stop").ends(0, &["nothing to stop"]);
}

#[test]
fn a_lock_that_misses_its_command_is_locked_when_it_answers_although_the_design_never_tries_again() {
    let rig = Rig::new();
    let design = r#"Design(version: 1, name: "Door", inputs: ["shut"], agents: [(name: "Door", initial: "Locked",
        devices: [(name: "entrance", kind: TagReader), (name: "lock", kind: Lock, safe: Locked)],
        states: [(name: "Locked"), (name: "Unlocked", entry: "lock.unlock", exit: "lock.lock")],
        transitions: [
            (from: "Locked", to: "Unlocked", label: "entrance.arrived"),
            (from: "Unlocked", to: "Locked", label: "operator.shut"),
        ])])"#;
    std::fs::write(rig.path("door.ron"), design).unwrap();
    rig.deploy();
    rig.unlock();
    rig.set_lock_answering(false);
    rig.run("send shut").ends(0, &[]);
    rig.await_status(|status| status.alerts.iter().any(|it| it.text.starts_with("not locked")));
    assert_eq!(rig.bolt(), Unlocked);
    rig.set_lock_answering(true);
    rig.await_log("locked at last");
    assert_eq!(rig.bolt(), Locked);
}

#[test]
fn a_device_that_falls_silent_raises_an_alert_but_not_each_time() {
    let rig = Rig::new();
    rig.run("deploy door.ron --emulate").ends(0, &[]);
    for _ in 0..2 {
        rig.run("act lock silence").ends(0, &[]);
        rig.await_status(|status| !status.roles.iter().all(|role| role.online));
        rig.run("act lock answer").ends(0, &[]);
        rig.run("act lock report jammed").ends(0, &[]);
        rig.await_status(|status| status.roles.iter().all(|role| role.online));
    }
    let log = rig.client.log().unwrap();
    let levels: Vec<_> = log.iter().filter(|it| it.text == "offline").map(|it| it.level).collect();
    assert_eq!(levels, [Level::Alert, Level::Warning]);
}
