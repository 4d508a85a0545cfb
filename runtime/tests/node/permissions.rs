//! What a node without root's rights is denied. Run as root, these tests start it as another user.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use netwright_runtime::control::Level;

use crate::door::NODE;
use crate::wiring::Wiring;

const NOBODY: u32 = 65534;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// The node's command, for the user who owns the rig's folder.
pub fn unprivileged(rig: &Wiring) -> Command {
    if !is_root() {
        return rig.command(NODE);
    }
    // The build's folder may be root's alone.
    assert!(rig.command("cp").args(["-u", NODE, "netwright-node"]).status().unwrap().success());
    chown(rig.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
    let mut command = rig.command(rig.path("netwright-node"));
    command.uid(NOBODY).gid(NOBODY);
    command
}

fn open_ports(rig: &Wiring) {
    [rig.stick.path(), rig.reader.path()].into_iter().for_each(|port| set_mode(port, 0o666));
}

#[test]
fn a_denied_port_names_the_group_to_join_and_works_once_it_is_allowed() {
    let rig = Wiring::new();
    let _node = rig.start(&mut unprivileged(&rig));
    open_ports(&rig);
    set_mode(rig.stick.path(), 0o060);
    let group = rig.stick.path().metadata().unwrap().gid();
    let group = nix::unistd::Group::from_gid(group.into()).unwrap().unwrap().name;
    let refusal = rig.client.deploy(rig.door("1h")).unwrap_err().to_string();
    assert!(refusal.contains(&format!("stick: permission denied: join the group `{group}`")), "{refusal}");

    open_ports(&rig);
    rig.client.deploy(rig.door("1h")).unwrap();
    rig.await_ready();
    rig.unlock();
}

#[test]
fn a_store_that_may_not_be_written_is_named() {
    let rig = Wiring::new();
    drop(rig.start(&mut unprivileged(&rig)));
    set_mode(&rig.in_home("state.redb"), 0o400);
    let output = unprivileged(&rig).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("state.redb: Permission denied"), "{said}");
}

#[test]
fn an_archive_that_may_not_be_written_fails_an_update_and_raises_an_alert_but_stops_no_door() {
    let rig = Wiring::new();
    let _node = rig.start(&mut unprivileged(&rig));
    open_ports(&rig);
    rig.client.deploy(rig.door("1h")).unwrap();
    rig.await_ready();
    let (before, archive) = (rig.status().digest, rig.in_home("record"));
    set_mode(&archive, 0o500);
    let refusal = rig.client.deploy(rig.door("2h")).unwrap_err().to_string();
    assert!(refusal.contains("Permission denied") && refusal.contains("still deployed"), "{refusal}");
    assert_eq!(rig.status().digest, before);

    rig.show_strangers(0..1500);
    rig.await_status(|it| {
        it.alerts.iter().any(|line| line.level == Level::Alert && line.text.contains("record"))
    });
    rig.unlock();
    set_mode(&archive, 0o700);
    rig.client.deploy(rig.door("2h")).unwrap();
    assert_eq!(rig.recorded_cards().len(), 1501);
}
