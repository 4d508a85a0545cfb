//! `probe`, `form` and `pair`, with and without a node on the port.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Instant;

use netwright_model::device::DeviceKind;
use netwright_runtime::emulator::{Emulator, Make, Pty, Quirks, Stick};
use netwright_runtime::pairing::{Session, Stage};
use serde_json::Value;

use crate::rig::*;

const MAKES: [(Make, &str); 3] = [(Make::Znp, "znp"), (Make::Ezsp(8), "ezsp"), (Make::Ezsp(16), "ezsp")];
/// The emulated network's key, in hex.
const KEY: &str = "4e65747772696768742073616d706c65";

fn plug_in(make: Make, has_network: bool) -> (Pty<Stick>, String) {
    let stick = Pty::start(Stick::new(make, has_network)).unwrap();
    let port = stick.path().display().to_string();
    (stick, port)
}

#[test]
fn probing_tells_the_makes_apart_and_neither_starts_a_radio_nor_forms_a_network() {
    let rig = Rig::new();
    for (make, kind) in MAKES {
        for has_network in [true, false] {
            let (stick, port) = plug_in(make, has_network);
            let found: Value =
                serde_json::from_str(&rig.run(&format!("probe {port} --json")).ends(0, &[]).text).unwrap();
            assert_eq!(
                (&found["kind"], &found["address"]),
                (&kind.into(), &"00:11:22:33:44:55:66:77".into())
            );
            let after = stick.with(|stick, _| (stick.network(), stick.is_running()));
            assert_eq!(after, (Stick::new(make, has_network).network(), false));
        }
    }
    let (_stick, port) = plug_in(Make::Ezsp(7), true);
    rig.run(&format!("probe {port}")).ends(2, &["speaks EZSP 7"]);
    rig.run("probe nowhere").ends(2, &["no such port"]);
}

struct Deaf;

impl Emulator for Deaf {
    fn receive(&mut self, _: &[u8], _: Instant) {}

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        Vec::new()
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }
}

/// A pseudo-terminal has no modem lines, so this also shows that setting them is no error.
#[test]
fn a_port_on_which_nothing_answers_is_tried_to_the_end() {
    let port = Pty::start(Deaf).unwrap();
    Rig::new().run(&format!("probe {} --json", port.path().display())).ends(3, &[r#"{"kind":"unknown"}"#]);
}

#[test]
fn a_network_is_replaced_only_on_an_explicit_order_and_once_it_is_saved_for_its_owner_alone() {
    for (make, _) in MAKES {
        let (rig, (stick, port)) = (Rig::new(), plug_in(make, true));
        let (network, backups) = (|| stick.with(|stick, _| stick.network()), rig.path("backups"));
        let old = network();
        rig.run(&format!("form {port}")).ends(2, &["PAN 1A62 on channel 15", "--replace"]);
        rig.run(&format!("form {port} --replace --channel 27")).ends(2, &["11 to 26"]);
        fs::write(&backups, "in the way").unwrap();
        rig.run(&format!("form {port} --replace")).ends(2, &["cannot be saved", "left as it is"]);
        assert_eq!(network(), old);

        fs::remove_file(&backups).unwrap();
        let said = rig
            .run(&format!("form {port} --replace --channel 20"))
            .ends(0, &["saved in", "on channel 20"])
            .text;
        assert!(network().is_some_and(|new| new.channel == 20 && Some(new) != old));
        let file = backups.read_dir().unwrap().next().unwrap().unwrap().path();
        let modes = [&backups, &file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        let saved: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        assert_eq!((modes, &saved["network_key"]["key"]), ([0o700, 0o600], &KEY.into()));
        assert!(!said.to_lowercase().contains(KEY));
    }
}

#[test]
fn a_blank_stick_is_formed_and_then_devices_pair_with_it() {
    for (make, _) in MAKES {
        let (rig, (stick, port)) = (Rig::new(), plug_in(make, false));
        let plug = stick.with(|stick, _| stick.offer(DeviceKind::Plug, Quirks::default())).address.ieee;
        rig.run(&format!("pair {port}")).ends(2, &["holds no ZigBee network", "netwright form"]);
        rig.run(&format!("form {port}")).ends(0, &["on channel 15"]);
        let relay = format!(r#"Relay(address: "{plug}", endpoint: 1, on: Unlocked)"#);
        rig.run(&format!("pair {port} --seconds 1")).ends(0, &["Netwright Emulated plug", &relay]);
        assert!(!rig.path("backups").exists() && !stick.with(|stick, _| stick.is_open_for_joining()));
    }
}

#[test]
fn an_interrupted_pairing_closes_the_network() {
    let (rig, (stick, port)) = (Rig::new(), plug_in(Make::Ezsp(13), true));
    let mut pair = Process(
        rig.command(NETWRIGHT)
            .args(["pair", &port, "--seconds", "254"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(pair.0.stdout.take().unwrap()).lines();
    assert!(
        lines.any(|line| line.unwrap().contains("may join"))
            && stick.with(|stick, _| stick.is_open_for_joining())
    );
    assert!(send_signal("INT", pair.0.id()) && pair.0.wait().unwrap().success());
    assert!(!stick.with(|stick, _| stick.is_open_for_joining()));
}

#[test]
fn a_relay_is_paired_through_the_running_node_and_then_takes_the_locks_place() {
    let rig = Rig::deployed("1h");
    let relay = rig.stick.with(|stick, _| stick.offer(DeviceKind::Plug, Quirks::default())).address.ieee;
    rig.run("probe stick").ends(0, &["Z-Stack 3.x.0"]);
    rig.run("form stick --replace").ends(2, &["in use"]);

    let session = Session::open(rig.stick.path(), &rig.client).unwrap();
    assert!(session.is_through_node() && session.permit_joining(200).unwrap().joining_seconds > 100);
    poll("three interviews", || {
        session.roster().unwrap().devices.iter().filter(|it| it.stage == Stage::Done).count() == 3
    });
    rig.unlock();
    let roster = session.roster().unwrap();
    let strike = roster.fitting(DeviceKind::Lock).find(|fit| fit.relay == "unlocked".parse().ok()).unwrap();
    assert_eq!(roster.fitting(DeviceKind::Contact).map(|fit| fit.address).collect::<Vec<_>>(), [rig.contact]);
    drop(session);
    assert!(!rig.stick.with(|stick, _| stick.is_open_for_joining()));
    rig.await_log(&format!("{relay} has joined"));

    rig.edit(
        "door.site.ron",
        &format!(r#"Zigbee(address: "{}")"#, rig.lock.ieee),
        &strike.binding().to_string(),
    );
    rig.run("deploy door.ron").ends(0, &[]);
    let contacts_are = |word: &str| rig.stick.with(|stick, _| stick.state(relay)) == word.parse().ok();
    poll("the relay to hold the door open", || contacts_are("on"));
    rig.run("stop").ends(0, &[]);
    assert!(contacts_are("off") && rig.bolt() == "locked".parse().unwrap());
}

#[test]
fn pairings_outlast_an_update_and_a_rollback_and_end_when_a_device_that_no_role_has_is_unpaired() {
    let rig = Rig::deployed("1h");
    let plug = rig.stick.with(|stick, _| stick.offer(DeviceKind::Plug, Quirks::default())).address.ieee;
    rig.run("pair stick --seconds 1").ends(0, &["Emulated plug"]);
    rig.edit("door.ron", "after 1h", "after 2h");
    rig.deploy();
    rig.run("rollback").ends(0, &[]);
    rig.await_ready();
    rig.unlock();
    let unpair_lock = || rig.run(&format!("unpair stick {}", rig.lock.ieee)).ends(2, &["`default` uses"]);
    unpair_lock();
    rig.signal_node("KILL");
    unpair_lock();
    rig.run("stop").ends(0, &[]);
    rig.run("pair stick --seconds 0").ends(0, &["Emulated plug", "Emulated lock", "Emulated contact"]);

    rig.run(&format!("unpair stick {plug}")).ends(0, &["has left"]);
    assert!(!rig.run("pair stick --seconds 0").ends(0, &["Emulated lock"]).text.contains("plug"));
}
