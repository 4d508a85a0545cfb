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

/// Gives the stick and the reader each other's names, and corrects the site.
fn swap_ports(rig: &Rig) {
    for (old, new) in [("stick", "spare"), ("reader", "stick"), ("spare", "reader")] {
        rig.rename_port(old, new);
    }
}

#[test]
fn a_site_is_corrected_after_the_stick_and_the_reader_have_swapped_ports() {
    for is_resumed_first in [false, true] {
        let rig = Rig::deployed("1h");
        rig.signal_node("KILL");
        swap_ports(&rig);
        let _node = is_resumed_first.then(|| rig.start_node());
        assert!(!rig.run("deploy door.ron").ends(0, &[]).text.contains("did not confirm"));
        rig.await_ready();
        rig.lock_commands();
        rig.unlock();
    }
}

#[test]
fn a_refused_deployment_gives_back_the_reader_that_it_tried_as_a_coordinator() {
    let rig = Rig::deployed("1h");
    rig.edit("door.site.ron", "/reader\"", "/absent\"");
    rig.edit("door.site.ron", "/stick\"", "/reader\"");
    rig.run("deploy door.ron").ends(2, &["no such port", "unchanged"]);
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    rig.unlock();
}

#[test]
fn a_coordinators_port_is_renamed_with_no_alert_whether_or_not_the_node_runs() {
    let rig = Rig::deployed("1h");
    for (old, new, is_killed) in [("stick", "second", false), ("second", "third", true)] {
        if is_killed {
            rig.signal_node("KILL");
        }
        rig.rename_port(old, new);
        let said = rig.run("deploy door.ron").ends(0, &[]).text;
        assert!(!said.contains("did not confirm") && !said.contains("as bound until now"), "{said}");
        rig.run(&format!("probe {new}")).ends(0, &["Z-Stack"]);
    }
    assert!(rig.status().alerts.is_empty());
}
