//! Which verdicts allow a deployment.

use std::fs;

use netwright_model::device::DeviceState::Locked;
use netwright_runtime::bundle::Verdict;

use crate::rig::*;

#[test]
fn every_faulty_design_is_refused_and_no_node_is_left() {
    let rig = Rig::new();
    let designs: Vec<_> =
        fs::read_dir(sample("faulty")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let is_warning =
        |path: &&std::path::PathBuf| fs::read_to_string(path).unwrap().starts_with("// Gets the warning");
    assert_eq!((designs.len(), designs.iter().filter(is_warning).count()), (11, 2));
    for design in designs.iter().filter(|path| !is_warning(path)) {
        fs::copy(design, rig.path("faulty.ron")).unwrap();
        rig.run("deploy faulty.ron --emulate --allow-unknown").ends(1, &["violated", "Not deployed"]);
    }
    assert!(!rig.has_node());
    rig.run("status").ends(2, &["nothing has been deployed"]);
    rig.run("stop").ends(0, &["nothing to stop"]);
}

#[test]
fn a_warning_does_not_block_deployment() {
    let rig = Rig::new();
    fs::copy(sample("faulty/messages-handled.ron"), rig.path("warned.ron")).unwrap();
    rig.run("deploy warned.ron --emulate").ends(0, &["1 gives a warning", "is running"]);
}

/// The design faults when the door opens.
fn faulty() -> Rig {
    let rig = Rig::new();
    rig.edit(
        "door.ron",
        "after 5s [contact == open] / lock.lock",
        "when contact == open / tries = tries + 3",
    );
    rig.edit("door.ron", "after 5s", "after 1h");
    rig
}

#[test]
fn a_lock_is_tried_again_after_a_refused_deployment_has_borrowed_its_sticks_port() {
    let (rig, deploy) = (faulty(), "deploy door.ron --timeout 1e-9 --allow-unknown");
    rig.run(deploy).ends(0, &[]);
    rig.await_ready();
    rig.unlock();
    rig.set_lock_answering(false);
    rig.set_door(true);
    rig.await_log("fault: ");
    rig.edit("door.site.ron", "/stick\"", "/absent\"");
    rig.edit("door.site.ron", "/reader\"", "/stick\"");
    rig.run(deploy).ends(2, &["no such port", "unchanged"]);
    rig.set_lock_answering(true);
    poll("the door to lock", || rig.bolt() == Locked);

    rig.run(&format!("tags revoke door.site.ron {STAFF}"));
    let status = rig.await_log("revokes");
    assert_eq!(status.alerts.iter().filter(|line| line.text.starts_with("fault: ")).count(), 1);
}

#[test]
fn an_undecided_design_needs_the_word_and_its_fault_locks_the_door() {
    let rig = faulty();
    rig.run("deploy door.ron --timeout 1e-9").ends(3, &["--allow-unknown"]);
    assert!(!rig.has_node());
    rig.run("deploy door.ron --timeout 1e-9 --allow-unknown").ends(0, &[]);
    rig.await_ready();
    rig.run("status").ends(0, &["in-range is unknown"]);
    assert!(matches!(rig.status().verdicts[0].verdict, Verdict::Unknown { .. }));

    rig.unlock();
    rig.set_door(true);
    assert_eq!(rig.next_lock_command(), Locked);
    rig.run("status").ends(1, &["with a fault", "tries"]);
    rig.signal_node("KILL");
    let _node = rig.start_node();
    rig.run("status").ends(1, &["with a fault", "tries"]);
    assert_eq!(rig.next_lock_command(), Locked);
}
