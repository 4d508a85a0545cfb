//! Crashes, signals and a damaged store.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, SystemTime};

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Condition;

use crate::rig::*;
use crate::sshd::write_script;

#[test]
fn a_damaged_store_is_an_error_that_says_what_to_do() {
    let rig = Rig::deployed("1h");
    rig.signal_node("KILL");
    let store = rig.in_home("state.redb");
    let mut bytes = fs::read(&store).unwrap();
    bytes.chunks_mut(4096).skip(1).for_each(|page| page.iter_mut().take(64).for_each(|byte| *byte = 0xA5));
    fs::write(&store, bytes).unwrap();
    rig.run("stop").ends(2, &["may be in any state", "move it away"]);
}

#[test]
fn a_killed_node_resumes_when_the_same_design_is_deployed_and_stop_starts_it_to_lock() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.signal_node("KILL");
    rig.run("status").ends(3, &["is not running", "Unlocked"]);
    rig.run("deploy door.ron").ends(0, &[]);
    rig.await_door("Unlocked");
    assert!(!rig.lock_commands().contains(&Locked));

    rig.signal_node("KILL");
    rig.run("stop").ends(0, &["safe state"]);
    assert_eq!(rig.bolt(), Locked);
}

fn standby_of(node: u32) -> Option<u32> {
    fs::read_to_string(format!("/proc/{node}/task/{node}/children")).ok()?.trim().parse().ok()
}

fn has_ended(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

#[test]
fn a_node_that_dies_with_the_door_unlocked_comes_back_by_itself_each_time_and_locks() {
    let rig = Rig::deployed("2s");
    for _ in 0..2 {
        rig.present(STAFF_FRAME);
        assert_eq!(rig.next_lock_command(), Unlocked);
        let dead = rig.status().pid.unwrap();
        assert!(send_signal("KILL", dead));
        poll("the door to lock", || rig.bolt() == Locked);
        rig.await_status(|status| status.pid.is_some_and(|pid| pid != dead));
        rig.await_door("Locked");
        rig.lock_commands();
    }
    let alerts = rig.status().alerts;
    assert_eq!(alerts.iter().filter(|line| line.text.contains("its standby has taken over")).count(), 2);
}

#[test]
fn a_deployment_that_is_turned_down_just_after_a_crash_does_not_keep_the_door_unlocked() {
    let rig = Rig::deployed("2s");
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    let dead = rig.status().pid.unwrap();
    assert!(send_signal("KILL", dead));
    poll("the node to end", || has_ended(dead));
    rig.run("deploy door.ron --emulate").ends(2, &[]);
    rig.await_status(|status| status.condition == Condition::Running);
    poll("the door to lock", || rig.bolt() == Locked);
}

#[test]
fn a_standby_that_is_killed_is_replaced() {
    let rig = Rig::deployed("2s");
    let node = rig.status().pid.unwrap();
    let first = standby_of(node).unwrap();
    assert!(send_signal("KILL", first));
    poll("the standby to end", || has_ended(first));
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    poll("another standby", || standby_of(node).is_some_and(|it| it != first));
    assert!(send_signal("KILL", node));
    poll("the door to lock", || rig.bolt() == Locked);
}

#[test]
fn a_standby_does_not_outlast_a_shutdown_or_bring_back_a_run_that_was_stopped() {
    let rig = Rig::deployed("1h");
    let standby = standby_of(rig.status().pid.unwrap()).unwrap();
    rig.signal_node("TERM");
    assert!(has_ended(standby));

    rig.run("deploy door.ron").ends(0, &["until you run `netwright service install`"]);
    let node = rig.status().pid.unwrap();
    let standby = standby_of(node).unwrap();
    assert!(send_signal("STOP", standby) && send_signal("KILL", node));
    rig.await_status(|status| status.pid.is_none());
    rig.run("stop").ends(0, &["safe state"]);
    send_signal("CONT", standby);
    poll("the standby to end", || has_ended(standby));
    assert_eq!(rig.status().condition, Condition::Stopped);
}

#[test]
fn a_node_restarted_after_the_time_ran_out_locks_and_heeds_no_card_from_meanwhile() {
    let rig = Rig::deployed("2s");
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    rig.await_status(|status| status.log.iter().any(|line| line.text == "reports unlocked"));
    rig.signal_node("KILL");
    let overdue = SystemTime::now() + Duration::from_secs(2);
    rig.present(STAFF_FRAME);
    poll("the timer to run out", || SystemTime::now() > overdue);

    let _node = rig.start_node();
    rig.await_door("Locked");
    assert_eq!(rig.bolt(), Locked);
    rig.run("stop").ends(0, &[]);
    assert!(!rig.lock_commands().contains(&Unlocked));
}

#[test]
fn an_unlock_under_way_at_a_crash_was_on_disk_and_ends_as_failed() {
    let rig = Rig::new();
    rig.edit("door.ron", "after 5s", "after 1h");
    rig.deploy();
    rig.set_lock_answering(false);
    rig.present(STAFF_FRAME);
    assert_eq!(rig.next_lock_command(), Unlocked);
    rig.signal_node("KILL");
    assert_eq!(belief(&rig.status(), "Decision", "asked"), Some(STAFF));

    rig.set_lock_answering(true);
    let _node = rig.start_node();
    rig.await_door("Locked");
    assert_eq!(rig.next_lock_command(), Locked);
}

#[test]
fn a_terminated_node_locks_first_and_stopping_it_then_does_not_unlock() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.signal_node("TERM");
    assert_eq!((rig.bolt(), rig.status().condition), (Locked, Condition::NotRunning));
    rig.run("stop").ends(0, &["safe state"]);
    assert!(!rig.lock_commands().contains(&Unlocked));
    assert_eq!(rig.status().condition, Condition::Stopped);
}

#[test]
fn a_node_that_is_a_service_is_started_through_systemd() {
    let rig = Rig::new();
    let unit = rig.run("service show --node default").ends(0, &["netwright-node\" --node default\n"]).text;
    fs::create_dir_all(rig.in_home("")).unwrap();
    fs::write(rig.in_home("netwright-default.service"), unit).unwrap();
    // With no systemctl to be found, nothing on this machine is touched.
    let output =
        rig.command(NETWRIGHT).env("PATH", rig.path("")).args(["deploy", "door.ron"]).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("start netwright-default.service` failed"));
    assert!(!rig.has_node());
}

#[test]
fn a_standby_that_is_taking_over_makes_way_for_a_service() {
    let rig = Rig::deployed("1h");
    ["systemctl", "loginctl"].into_iter().for_each(|name| write_script(&rig.path(name), "exit 0"));
    let node = rig.status().pid.unwrap();
    let standby = standby_of(node).unwrap();
    assert!(send_signal("KILL", node));
    poll("the node to end", || has_ended(node) && UnixStream::connect(rig.in_home("socket")).is_err());
    poll("the standby to take the lock", || fs::File::open(rig.in_home("lock")).unwrap().try_lock().is_err());
    let install = rig.command(NETWRIGHT).env("PATH", rig.path("")).args(["service", "install"]).output();
    assert!(install.unwrap().status.success());
    poll("the standby to end", || has_ended(standby));
}

#[test]
fn a_deployment_starts_the_small_program_unless_that_is_of_other_sources() {
    let rig = Rig::deployed("1h");
    let program = || fs::read_link(format!("/proc/{}/exe", rig.status().pid.unwrap())).unwrap();
    assert_eq!(program(), fs::canonicalize(NODE).unwrap());
    rig.run("stop").ends(0, &[]);

    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let install = "ln \"$0\" netwright && printf '#!/bin/sh\\necho netwright-node 0.0.1\\n' > netwright-node && chmod +x netwright-node";
    assert!(
        rig.command("sh").current_dir(&folder).args(["-c", install, NETWRIGHT]).status().unwrap().success()
    );
    let netwright = folder.path().join("netwright").canonicalize().unwrap();
    assert!(rig.command(&netwright).args(["deploy", "door.ron"]).output().unwrap().status.success());
    assert_eq!(program(), netwright);
}

#[test]
fn a_node_of_another_version_is_replaced_before_it_is_given_a_program() {
    let rig = Rig::new();
    fs::create_dir_all(rig.in_home("")).unwrap();
    let lock = fs::File::create(rig.in_home("lock")).unwrap();
    lock.lock().unwrap();
    let listener = UnixListener::bind(rig.in_home("socket")).unwrap();
    let other_version = std::thread::spawn(move || {
        loop {
            let (mut stream, mut request) = (listener.accept().unwrap().0, String::new());
            BufReader::new(&stream).read_line(&mut request).unwrap();
            let answer = match request.trim() {
                "\"ShutDown\"" => {
                    drop((listener, lock));
                    return writeln!(stream, r#"{{"Done": []}}"#).unwrap();
                }
                "\"Version\"" => r#"{"Version": "0.0.0"}"#,
                it if it.starts_with("{\"Deploy") => r#"{"Refused": "it has the program"}"#,
                _ => r#"{"Status": null}"#,
            };
            let _ = writeln!(stream, "{answer}");
        }
    });
    rig.deploy();
    other_version.join().unwrap();
    rig.unlock();
}
