//! Ports and devices that a deployment cannot use.

use std::fs;

use netwright_runtime::emulator::{Pty, Stick};

use crate::rig::*;

#[test]
fn ports_that_cannot_be_used_fail_the_deployment_with_their_causes_and_leave_no_node() {
    let (rig, blank) = (Rig::new(), Pty::start(Stick::default()).unwrap());
    rig.edit("door.site.ron", rig.path("stick").to_str().unwrap(), blank.path().to_str().unwrap());
    rig.edit("door.site.ron", "/reader", "/door.ron");
    rig.run("deploy door.ron").ends(2, &["holds no ZigBee network", "cannot be opened as a serial port"]);
    assert!(!rig.has_node() && !blank.with(|stick, _| stick.has_network()));
}

#[test]
fn a_port_cannot_be_taken_from_another_node() {
    let (first, second) = (Rig::deployed("1h"), Rig::new());
    fs::copy(first.path("door.site.ron"), second.path("door.site.ron")).unwrap();
    second.run("deploy door.ron").ends(2, &["in use"]);
    first.unlock();
}

#[test]
fn a_reader_that_is_unplugged_is_opened_again() {
    let mut rig = Rig::deployed("1h");
    rig.reader.unplug();
    rig.await_status(|status| status.role("entrance").is_some_and(|it| !it.online && it.trouble.is_some()));
    rig.reader.plug_in();
    rig.await_status(|status| status.role("entrance").is_some_and(|it| it.online));
    rig.unlock();
}

#[test]
fn a_new_actuator_must_answer_before_anything_changes() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.edit("door.site.ron", &rig.lock.ieee.to_string(), "0A:0B:0C:0D:0E:0F:10:11");
    rig.run("deploy door.ron").ends(2, &["do not answer", "lock at 0A:0B", "Door is still deployed"]);
    assert_eq!((door_state(&rig.status()), rig.lock_commands()), ("Unlocked", vec![]));
    rig.run("deploy door.ron --allow-silent").ends(0, &["lock (0A:0B", "has not answered yet"]);
}
