//! What the node takes from its socket and its store, and what it does not.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixListener;
use std::sync::Arc;

use netwright_model::site::Site;
use netwright_runtime::bundle::Bundle;
use netwright_runtime::control::{Client, ClientError, Condition, Home, NodeName};

use crate::door::NODE;
use crate::wiring::Wiring;

#[test]
fn only_the_program_that_was_verified_is_run_and_only_with_all_its_lists() {
    let rig = Wiring::new();
    let (_node, door) = (rig.start_node(), || rig.door("5s"));
    let refusal = |bundle| rig.client.deploy(bundle).unwrap_err().to_string();
    let mut changed = door();
    Arc::make_mut(&mut changed.program).timers[0].millis += 1;
    assert!(refusal(changed).contains("digest"));
    assert!(refusal(Bundle { verdicts: door().verdicts[1..].to_vec(), ..door() }).contains("no verdict"));
    assert!(refusal(Bundle { site: Site::default(), emulated: true, ..door() }).contains("`staff`"));
    assert_eq!(rig.client.status().unwrap(), None);

    rig.client.deploy(door()).unwrap();
    assert_eq!(rig.status().condition, Condition::Running);
}

#[test]
fn a_garbled_request_is_refused_and_a_silent_client_holds_nobody_up() {
    let rig = Wiring::new();
    let (_node, _silent) = (rig.start_node(), rig.connect().unwrap());
    let (mut garbled, mut answer) = (rig.connect().unwrap(), String::new());
    garbled.write_all(b"{\"Deploy\": 7}\n").unwrap();
    garbled.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("cannot read the request"));
    rig.client.deploy(rig.door("5s")).unwrap();
}

#[test]
fn a_node_whose_status_makes_no_sense_here_can_be_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::under(folder.path(), NodeName::default()).unwrap();
    fs::create_dir_all(home.folder()).unwrap();
    let lock = fs::File::create(home.folder().join("lock")).unwrap();
    lock.lock().unwrap();
    let listener = UnixListener::bind(home.folder().join("socket")).unwrap();
    let other_version = std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = String::new();
            BufReader::new(&stream).read_line(&mut request).unwrap();
            if request.trim() == "\"Stop\"" {
                drop(lock);
                return stream.write_all(b"{\"Done\": []}\n").unwrap();
            }
            let _ = stream.write_all(b"{\"Status\": {\"colour\": 7}}\n");
        }
    });
    let client = Client::new(home);
    assert!(matches!(client.status(), Err(ClientError::Misunderstood)));
    assert_eq!(client.stop().unwrap(), Some(Vec::new()));
    other_version.join().unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn the_node_has_no_socket_but_local_ones() {
    let (_rig, node) = Wiring::deployed("5s");
    let process = std::path::PathBuf::from(format!("/proc/{}", node.0.id()));
    let files =
        fs::read_dir(process.join("fd")).unwrap().filter_map(|fd| fs::read_link(fd.ok()?.path()).ok());
    let inode = |file: std::path::PathBuf| Some(file.to_str()?.strip_prefix("socket:[")?.replace(']', ""));
    let sockets: Vec<_> = files.filter_map(inode).collect();
    assert!(!sockets.is_empty());
    for table in ["tcp", "tcp6", "udp", "udp6"] {
        let table = fs::read_to_string(process.join("net").join(table)).unwrap_or_default();
        let mut inodes = table.lines().filter_map(|line| line.split_whitespace().nth(9));
        assert_eq!(inodes.find(|inode| sockets.iter().any(|socket| socket == inode)), None);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_step_that_cannot_be_written_sends_no_command_and_leaves_the_door_locked() {
    use netwright_model::device::DeviceState::Locked;
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let rig = Wiring::new();
    let node = rig.start(rig.command("sh").args(["-c", "trap '' XFSZ; exec \"$0\"", NODE]));
    rig.client.deploy(rig.door("1h")).unwrap();
    rig.await_ready();
    rig.await_door("Locked");
    // As on a full disk, every write fails from now on.
    prlimit(Some(Pid::from_child(&node.0)), Resource::Fsize, Rlimit { current: Some(0), maximum: Some(0) })
        .unwrap();
    rig.reader.send(&crate::door::staff());
    assert_eq!(rig.next_lock_command(), Locked);
    assert!(matches!(rig.status().condition, Condition::Faulted { reason } if reason.contains("state.redb")));

    drop(node);
    let _node = rig.start_node();
    assert_eq!(rig.next_lock_command(), Locked);
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    rig.unlock();
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let rig = Wiring::new();
    let store = rig.in_home("state.redb");
    fs::create_dir_all(store.parent().unwrap()).unwrap();
    fs::write(&store, "not a store").unwrap();
    let output = rig.command(NODE).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("state.redb"));
    assert_eq!(fs::read_to_string(store).unwrap(), "not a store");
}
