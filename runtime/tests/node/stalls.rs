//! A node that stands still for a while, as when its process is frozen.

use std::time::Duration;

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Operation;

use crate::door::{DOOR, bundle, staff};
use crate::wiring::{Process, STAFF_FRAME, Wiring, door_state, let_pass, poll, send_signal};

fn frozen(node: &Process, meanwhile: impl FnOnce()) {
    assert!(send_signal("STOP", node.0.id()));
    let threads = || std::fs::read_dir(format!("/proc/{}/task", node.0.id())).into_iter().flatten().flatten();
    let stat = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("stat")).ok();
    poll("the node to freeze", || threads().filter_map(stat).all(|stat| stat.contains(") T ")));
    meanwhile();
    let_pass(Duration::from_millis(3500));
    assert!(send_signal("CONT", node.0.id()));
}

#[test]
fn a_card_shown_to_a_frozen_node_opens_nothing_but_a_forced_door_is_noticed() {
    let (rig, node) = Wiring::deployed("1h");
    frozen(&node, || {
        rig.reader.send(&staff());
        rig.reader.settle();
    });
    assert_eq!(door_state(&rig.await_log("1F00644BB6 is ignored")), "Locked");
    assert_eq!(rig.lock_commands(), []);

    frozen(&node, || rig.set_door(true));
    rig.await_door("Alarm");
    rig.set_door(false);
    assert_eq!(rig.next_lock_command(), Locked);
    rig.await_door("Locked");
    rig.reader.send(&staff());
    assert_eq!(rig.next_lock_command(), Unlocked);
}

#[test]
fn a_card_after_a_long_quiet_is_not_stale() {
    let (rig, _node) = Wiring::deployed("1h");
    let_pass(Duration::from_millis(4500));
    rig.reader.send(&staff());
    assert_eq!(rig.next_lock_command(), Unlocked);
}

#[test]
fn an_unlock_that_was_under_way_when_the_node_froze_is_not_tried_again() {
    let (rig, node) = Wiring::deployed("1h");
    rig.set_lock_answering(false);
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    frozen(&node, || {
        rig.stick.settle();
        rig.lock_commands();
        rig.set_lock_answering(true);
    });
    rig.await_log("the node stood still");
    rig.await_door("Locked");
    assert!(!rig.lock_commands().contains(&Unlocked));
}

#[test]
fn an_operators_input_that_waited_for_a_frozen_node_is_refused() {
    let rig = Wiring::new();
    let node = rig.start_node();
    let door = DOOR.replace("label: \"admit\"", "label: \"operator.let_in\"");
    rig.client
        .deploy(bundle(&door.replace("lists: [", "inputs: [\"let_in\"], lists: ["), rig.site()))
        .unwrap();
    rig.await_ready();
    let send = || rig.client.operate(Operation::Send { input: "let_in".to_owned() });
    std::thread::scope(|scope| {
        let mut operator = None;
        frozen(&node, || operator = Some(scope.spawn(send)));
        assert!(operator.unwrap().join().unwrap().unwrap_err().to_string().contains("too late"));
    });
    assert_eq!(door_state(&rig.status()), "Locked");
    send().unwrap();
    assert_eq!(rig.next_lock_command(), Unlocked);
}
