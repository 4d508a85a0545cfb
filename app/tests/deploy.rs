//! The whole path with the real binaries: verify, deploy, and work a door over its serial ports.

mod deploy_rig;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use deploy_rig::*;
use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::{Condition, Level, Status};
use netwright_runtime::emulator::{Pty, Stick};

fn belief<'a>(status: &'a Status, agent: &str, name: &str) -> Option<&'a str> {
    status.agent(agent)?.beliefs.iter().find(|belief| belief.name == name).map(|belief| &belief.value[..])
}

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

#[test]
fn a_forced_door_raises_the_alert_and_a_card_shown_meanwhile_does_not_open_it_later() {
    let rig = Rig::deployed("1h");
    rig.stick.with(|stick, _| stick.set_door(rig.contact.ieee, true)).unwrap();
    let status = rig.await_door("Alarm");
    assert!(status.log.iter().any(|line| line.level == Level::Alert && line.text == "Forced open"));
    rig.present(STAFF_FRAME);
    rig.await_log("Staff card");
    rig.stick.with(|stick, _| stick.set_door(rig.contact.ieee, false)).unwrap();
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
fn emulated_hardware_needs_no_site() {
    let rig = Rig::new();
    fs::remove_file(rig.path("door.site.ron")).unwrap();
    rig.run("deploy door.ron").ends(2, &["door.site.ron", "--emulate"]);
    rig.run("deploy door.ron --emulate").ends(0, &["emulated hardware"]);
    let card = &rig.status().lists[0].tags[0].id;
    rig.run(&format!("act entrance show {card}")).ends(0, &[]);
    assert_eq!(rig.await_door("Unlocked").role("lock").unwrap().reported, Some(Unlocked));
    rig.run("act lock open").ends(2, &["which is a lock"]);
    rig.run("act lock silence").ends(0, &[]);
    assert!(rig.status().role("lock").unwrap().silenced);
}

#[test]
fn status_describes_the_run_and_the_node_is_private_and_alone() {
    let rig = Rig::deployed("1h");
    rig.run("status").ends(0, &["Door is running", "commanded locked, reported locked", "reported closed"]);
    let json: serde_json::Value = serde_json::from_str(&rig.run("status --json").ends(0, &[]).text).unwrap();
    assert_eq!((&json["condition"], &json["verdicts"][0]["verdict"]), (&"running".into(), &"holds".into()));
    assert_eq!(json["lists"], serde_json::json!([]), "a real site's cards are not listed");
    rig.run("status --node other").ends(2, &["`other`"]);
    rig.run("act contact open").ends(2, &["no emulated devices"]);
    rig.run("node").ends(2, &["already running"]);

    let mode = |name| rig.client.home().folder().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("."), mode("socket")), (0o700, 0o600));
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
fn emulation_does_not_take_over_a_real_door_or_resume_its_run() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.signal_node("TERM");
    rig.lock_commands();
    rig.run("deploy door.ron --emulate").ends(2, &["drives real devices"]);
    rig.run("stop").ends(0, &[]);
    assert!(!rig.lock_commands().contains(&Unlocked));
}

#[test]
fn what_was_learned_from_emulated_devices_stays_with_them() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    rig.run("stop").ends(0, &[]);
    rig.run("deploy door.ron --emulate").ends(0, &[]);
    assert_eq!(belief(&rig.status(), "Decision", "asked"), Some("missing"));
    rig.run("act entrance show 0102030405").ends(0, &[]);
    rig.await_log("Refused card 0102030405");
    rig.deploy();
    assert_eq!(belief(&rig.status(), "Decision", "asked"), Some(STAFF));
}

#[test]
fn an_operator_sends_inputs_and_answers_questions_under_the_sites_schedules() {
    let rig = Rig::new();
    for file in ["gatekeeper.ron", "gatekeeper.site.ron"] {
        fs::copy(sample(file), rig.path(file)).unwrap();
    }
    rig.edit("gatekeeper.site.ron", "Mon-Fri 08:00-18:00", "Mon-Sun, Holiday 00:00-24:00");
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030405").ends(0, &[]);
    let number = rig.await_status(|status| !status.questions.is_empty()).questions[0].number;
    rig.run("status").ends(0, &["asks porter: Admit the holder of 0102030405 (yes, no)", "fire, all_clear"]);
    rig.run(&format!("answer {number} maybe")).ends(2, &["its answers are yes, no"]);
    rig.run(&format!("answer {number} yes")).ends(0, &["answers yes to: Admit the holder of 0102030405"]);
    rig.await_log("told to be unlocked");
    rig.run(&format!("answer {number} yes")).ends(2, &["is not open"]);
    rig.run("send fier").ends(2, &["did you mean `fire`"]);
    rig.run("send fire").ends(0, &[]);
    rig.run("status").ends(0, &["Latest alerts", "Fire: the gate is released"]);

    rig.run("stop").ends(0, &[]);
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030407").ends(0, &[]);
    rig.await_status(|status| !status.questions.is_empty());
    rig.run(&format!("answer {number} yes")).ends(2, &["is not open"]);

    rig.run("send fire").ends(0, &[]);
    rig.run("send all_clear").ends(0, &[]);
    rig.edit("gatekeeper.site.ron", "\"Mon-Sun, Holiday 00:00-24:00\"", "");
    rig.run("deploy gatekeeper.ron --emulate").ends(0, &[]);
    rig.run("act gate_reader show 0102030406").ends(0, &[]);
    rig.await_log("Refused 0102030406");
}

#[test]
fn a_damaged_store_is_an_error_that_says_what_to_do() {
    let rig = Rig::deployed("1h");
    rig.signal_node("KILL");
    let store = rig.store();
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
    rig.unplug_reader();
    rig.await_status(|status| status.role("entrance").is_some_and(|it| !it.online && it.trouble.is_some()));
    rig.plug_reader_in();
    rig.await_status(|status| status.role("entrance").is_some_and(|it| it.online));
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
fn an_undecided_design_needs_the_word_and_its_fault_locks_the_door() {
    let rig = Rig::new();
    rig.edit(
        "door.ron",
        "after 5s [contact == open] / lock.lock",
        "when contact == open / tries = tries + 3",
    );
    rig.edit("door.ron", "after 5s", "after 1h");
    rig.run("deploy door.ron --timeout 1e-9").ends(3, &["--allow-unknown"]);
    assert!(!rig.has_node());
    rig.run("deploy door.ron --timeout 1e-9 --allow-unknown").ends(0, &[]);
    rig.await_ready();
    rig.run("status").ends(0, &["in-range is unknown"]);
    assert!(matches!(rig.status().verdicts[0].verdict, Verdict::Unknown { .. }));

    rig.unlock();
    rig.stick.with(|stick, _| stick.set_door(rig.contact.ieee, true)).unwrap();
    assert_eq!(rig.next_lock_command(), Locked);
    rig.run("status").ends(1, &["with a fault", "tries"]);
    rig.signal_node("KILL");
    let _node = rig.start_node();
    rig.run("status").ends(1, &["with a fault", "tries"]);
    assert_eq!(rig.next_lock_command(), Locked);
}

#[test]
fn the_emulate_command_gives_ports_that_a_node_can_use() {
    let rig = Rig::new();
    let [(mut reader, _), (_stick, said)] = [("em4100", "reader"), ("znp", "stick")].map(|(kind, port)| {
        let child = rig
            .command(NETWRIGHT)
            .args(["emulate", kind])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut emulator = Process(child.unwrap());
        let mut lines = BufReader::new(emulator.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        rig.edit("door.site.ron", rig.path(port).to_str().unwrap(), &lines.next().unwrap());
        (emulator, lines)
    });
    // Dropped before the emulators, so that the node is not left looking for their ports.
    let rig = rig;
    rig.run("deploy door.ron").ends(0, &[]);
    writeln!(reader.0.stdin.as_mut().unwrap(), "show {STAFF}").unwrap();
    rig.await_log("reports unlocked");
    assert!({ said }.any(|line| line.ends_with("(unlock)")));
}
