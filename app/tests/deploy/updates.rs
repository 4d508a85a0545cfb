//! Deploying over a run, and rolling back.

use std::fs;

use netwright_model::device::DeviceState::Locked;

use crate::rig::*;

#[test]
fn a_learned_value_is_dropped_when_its_initial_value_changes_or_its_instance_is_gone() {
    let rig = Rig::new();
    let deploy = |instances: u32, limit: u32| {
        let design = format!(
            r#"Design(version: 1, inputs: ["go"], agents: [(name: "A", instances: {instances}, initial: "S",
                beliefs: [(name: "seen", type: "list of A"), (name: "count", type: "number"),
                          (name: "limit", type: "number", initial: "{limit}")],
                states: [(name: "S")],
                transitions: [(from: "S", label: "operator.go / seen = [A[size(A)]]; count = 7")])])"#
        );
        fs::write(rig.path("a.ron"), design).unwrap();
        rig.run("deploy a.ron --emulate").ends(0, &[]).text
    };
    deploy(3, 1);
    rig.run("send go").ends(0, &[]);
    let (said, status) = (deploy(2, 5), rig.status());
    assert!(
        said.contains("A[1].seen") && said.contains("A[1].limit") && !said.contains("A[1].count"),
        "{said}"
    );
    assert_eq!(
        ["seen", "count", "limit"].map(|name| belief(&status, "A[1]", name).unwrap()),
        ["[]", "7", "5"]
    );
}

#[test]
fn new_site_data_restarts_no_agent_and_a_new_program_ends_the_run() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.edit("door.site.ron", STAFF, "0500207B32");
    assert!(!rig.run("deploy door.ron").ends(0, &[]).text.contains("will"));
    rig.present(STRANGER_FRAME);
    assert_eq!(door_state(&rig.await_log("Staff card 0500207B32")), "Unlocked");
    assert_eq!(rig.lock_commands(), []);

    rig.edit("door.ron", "after 1h", "after 2h");
    let said = rig
        .run("deploy door.ron")
        .ends(0, &["will end", "lock will go from unlocked to locked", "Door.tries"]);
    assert!(!said.text.contains("Decision.asked"));
    let status = rig.await_door("Locked");
    assert_eq!((rig.bolt(), belief(&status, "Decision", "asked")), (Locked, Some("0500207B32")));
}

#[test]
fn a_lock_that_a_deployment_leaves_out_is_locked_first() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    fs::copy(sample("faulty/messages-handled.ron"), rig.path("lockless.ron")).unwrap();
    rig.edit("lockless.ron", "name: \"reader\"", "name: \"entrance\"");
    rig.edit("lockless.ron", "reader.arrived", "entrance.arrived");
    rig.run("deploy lockless.ron --site door.site.ron").ends(0, &["from unlocked to locked"]);
    assert_eq!(rig.bolt(), Locked);
    rig.run("stop").ends(0, &[]);
    rig.run("deploy door.ron --emulate").ends(0, &[]);
    rig.lock_commands();

    // Nor does a door that an emulated card unlocked carry over to the real lock.
    rig.run(&format!("act entrance show {STAFF}")).ends(0, &[]);
    rig.await_door("Unlocked");
    rig.deploy();
    assert_eq!((door_state(&rig.status()), rig.bolt()), ("Locked", Locked));
}

#[test]
fn a_failed_update_leaves_the_old_design_running() {
    let rig = Rig::deployed("1h");
    let before = rig.status();
    rig.edit("door.ron", "after 1h", "after 2h");
    rig.edit("door.site.ron", "/reader", "/missing");
    rig.run("deploy door.ron").ends(2, &["missing: there is no such port", "Door is still deployed"]);
    let after = rig.status();
    assert_eq!((after.digest, after.pid), (before.digest, before.pid));
    rig.unlock();
}

#[test]
fn a_safe_state_is_ordered_until_it_is_confirmed() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.set_lock_answering(false);
    rig.edit("door.ron", "after 1h", "after 2h");
    rig.run("deploy door.ron").ends(0, &["has not answered yet"]);
    assert_eq!([rig.next_lock_command(), rig.next_lock_command()], [Locked, Locked]);
    rig.set_lock_answering(true);
    rig.await_door("Locked");
    assert_eq!(rig.bolt(), Locked);
}

#[test]
fn a_rollback_returns_to_the_previous_design_with_what_was_learned_but_not_with_a_revoked_card() {
    let rig = Rig::deployed("1h");
    rig.run("rollback").ends(2, &["no other design"]);
    let first = rig.status().digest;
    rig.edit("door.ron", "after 1h", "after 2h");
    rig.deploy();
    let second = rig.status().digest;
    rig.unlock();
    rig.edit("door.site.ron", STAFF, "0500207B32");
    rig.run("deploy door.ron").ends(0, &[]);
    rig.signal_node("KILL");

    rig.run("rollback").ends(0, &["will end", "Door is running"]);
    let status = rig.await_door("Locked");
    assert_eq!(
        (&status.digest, belief(&status, "Decision", "asked"), rig.bolt()),
        (&first, Some(STAFF), Locked)
    );
    rig.present(STAFF_FRAME);
    rig.await_log(&format!("Refused card {STAFF}"));
    rig.run("rollback").ends(0, &[]);
    assert_eq!(rig.status().digest, second);
}

#[test]
fn a_rollback_names_what_it_takes_from_the_earlier_site_and_never_changes_the_kind_of_hardware() {
    let rig = Rig::deployed("1h");
    for file in ["door.ron", "door.site.ron"] {
        rig.edit(file, "\"staff\"", "\"crew\"");
        rig.edit(file, "entrance", "porch");
    }
    rig.edit("door.ron", "in staff", "in crew");
    rig.deploy();
    rig.run("rollback").ends(0, &["as they were then: the list `staff`, the devices."]);
    rig.await_ready();
    rig.unlock();

    rig.run("stop").ends(0, &[]);
    rig.run("deploy door.ron --emulate").ends(0, &[]);
    rig.run("rollback").ends(2, &["ran with other hardware"]);
}

#[test]
fn what_another_design_had_no_beliefs_for_is_there_again_after_a_rollback() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.edit("door.ron", "asked", "checked");
    rig.run("deploy door.ron").ends(0, &["Decision.asked"]);
    rig.present(STRANGER_FRAME);
    rig.await_log("Refused card");
    rig.signal_node("KILL");

    rig.run("rollback").ends(0, &[]);
    assert_eq!(belief(&rig.status(), "Decision", "asked"), Some(STAFF));
    rig.run("rollback").ends(0, &[]);
    assert_eq!(belief(&rig.status(), "Decision", "checked"), Some("0500207B32"));
}

#[test]
fn a_value_that_names_a_removed_instance_is_there_again_after_a_rollback() {
    let rig = Rig::deployed("1h");
    let counter = r#"(name: "Spare", instances: 3, initial: "S", states: [(name: "S")]),
        (name: "Counter", beliefs: [(name: "last", type: "list of Spare")], initial: "S", states: [(name: "S")],
            transitions: [(from: "S", label: "operator.count / last = [Spare[size(Spare)]]")]),"#;
    rig.edit("door.ron", "    agents: [", &format!(r#"inputs: ["count"], agents: [{counter}"#));
    rig.run("deploy door.ron").ends(0, &[]);
    rig.run("send count").ends(0, &[]);
    rig.edit("door.ron", "instances: 3", "instances: 2");
    rig.run("deploy door.ron").ends(0, &["Counter.last"]);
    assert_eq!(belief(&rig.status(), "Counter", "last"), Some("[]"));
    rig.run("rollback").ends(0, &[]);
    assert_eq!(belief(&rig.status(), "Counter", "last"), Some("[Spare[3]]"));
}

#[test]
fn a_schedule_moves_a_real_lock_only_once_the_site_says_what_it_is_in_doubt() {
    let rig = Rig::deployed("1h");
    rig.edit("door.ron", "lists:", r#"schedules: ["night"], lists:"#);
    rig.edit("door.site.ron", "lists:", r#"time_zone: "UTC", schedules: [(name: "night")], lists:"#);
    rig.run("deploy door.ron").ends(2, &["`night` needs `in_doubt: Off` or `in_doubt: On`"]);
    rig.edit("door.site.ron", r#"(name: "night")"#, r#"(name: "night", in_doubt: On)"#);
    rig.run("deploy door.ron").ends(0, &[]);
}
