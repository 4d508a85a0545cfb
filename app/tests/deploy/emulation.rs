//! Emulated devices, alone and beside real ones.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use netwright_model::device::DeviceState::{Locked, Unlocked};

use crate::rig::*;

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

#[test]
fn an_emulated_reader_works_a_real_lock_if_the_site_says_so_and_is_marked_everywhere() {
    let rig = Rig::deployed("1h");
    rig.unlock();
    let reader = format!("Em4100(port: \"{}\")", rig.reader.path().display());
    rig.edit("door.site.ron", &reader, "Emulated");
    rig.run("deploy door.ron")
        .ends(0, &["will end", "Decision.asked", "real devices and emulated ones (entrance)"]);
    rig.await_ready();
    assert_eq!(rig.run("status").ends(0, &["entrance  EMULATED"]).text.matches("EMULATED").count(), 1);
    rig.run("act contact open").ends(2, &["these are emulated: entrance"]);
    rig.run(&format!("act entrance show {STAFF}")).ends(0, &[]);
    assert_eq!(rig.next_lock_command(), Unlocked);
    rig.run(&format!("record --find {STAFF}")).ends(0, &["  A tag is shown", "[emulated] A tag is shown"]);

    // What an emulated card unlocked does not stay unlocked for the real reader.
    rig.edit("door.site.ron", "Emulated", &reader);
    rig.run("deploy door.ron").ends(0, &["will end", "with the site's devices"]);
    assert_eq!(rig.next_lock_command(), Locked);
}
