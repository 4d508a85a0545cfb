//! The node's latency, load, memory and start, with its record on. Linux only.
//!
//! `cargo bench -p netwright-runtime --bench node` takes about eight minutes. Add `-- latency`, `-- devices` or
//! `-- memory` for one part. The store is under `$TMPDIR`, which should be on a disk.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark may panic")]

#[path = "../../tests/node/door.rs"]
mod door;
mod spread;
#[path = "../../tests/node/wiring.rs"]
mod wiring;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use door::{NODE, bundle, staff};
use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_model::site::{Binding, Device};
use netwright_runtime::control::Condition;
use netwright_runtime::emulator::Make;
use spread::spread;
use wiring::{PATIENCE, Process, Wiring, door_state, let_pass, send_signal};

const CARDS: usize = 500;
const DEVICES: usize = 200;
const SECONDS_OF_REPORTS: usize = 30;
const EVENTS: u32 = 1_000_000;
const STARTS: usize = 21;
const MOST_MEGABYTES: f64 = 10.0;

const SENSORS: &str = r#"Design(version: 1, name: "Sensors", agents: [(
    name: "Window", instances: COUNT, initial: "Shut",
    devices: [(name: "contact", kind: Contact)],
    beliefs: [(name: "times", type: "number", initial: "0")],
    states: [(name: "Shut"), (name: "Open")],
    transitions: [
        (from: "Shut", to: "Open", label: "when contact == open / times = times + 1"),
        (from: "Open", to: "Shut", label: "when contact == closed"),
    ],
)])"#;

fn about(node: &Process, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{file}", node.0.id())).unwrap()
}

fn megabytes(node: &Process, field: &str) -> f64 {
    let status = about(node, "status");
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

/// User and system time, which Linux gives in hundredths of a second.
fn cpu_seconds(node: &Process) -> f64 {
    let stat = about(node, "stat");
    let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

/// From just before a card is written to the reader's port until the stick's emulator has woken to the unlock.
fn latency() {
    let (rig, node) = Wiring::deployed("10ms");
    let (mut own, mut syncs, mut whole) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..CARDS {
        rig.await_door("Locked");
        let_pass(Duration::from_millis(10));
        rig.stick.cable(|cable| cable.heard_at = None);
        rig.reader.send(&staff());
        assert_eq!(rig.next_lock_command(), Unlocked);
        let took = rig.stick.cable(|it| it.heard_at.unwrap()) - rig.reader.cable(|it| it.sent_at.unwrap());
        // Once the door has moved on, the status tells of another command's sync, and none is taken off.
        let status = Some(rig.status()).filter(|status| door_state(status) == "Unlocking");
        let sync = Duration::from_micros(status.map_or(0, |status| status.sync_micros));
        own.push(took - sync);
        syncs.push(sync);
        whole.push(took);
        assert_eq!(rig.next_lock_command(), Locked);
    }
    spread("Card to command, apart from the sync", own);
    spread("The disk's sync", syncs);
    spread("Card to command, in all", whole);
    println!("Resident afterwards: {:.1} MB", megabytes(&node, "VmRSS"));
}

/// Every report is a change, fires transitions and comes at a moment of its own.
fn devices(make: Make) {
    let rig = Wiring::with_stick(make);
    let contacts: Vec<_> = rig.stick.with(|stick, _| (0..DEVICES).map(|_| stick.add_contact()).collect());
    let mut site = rig.site();
    site.roles.extend(contacts.iter().zip(1..).map(|(at, number)| Binding {
        name: format!("contact[{number}]"),
        device: Device::Zigbee { address: at.ieee, endpoint: at.endpoint },
    }));
    let node = rig.start_node();
    rig.client.deploy(bundle(&SENSORS.replace("COUNT", &DEVICES.to_string()), site)).unwrap();
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    let_pass(Duration::from_secs(1));

    let report = |what: &str| {
        let (began, used) = (Instant::now(), cpu_seconds(&node));
        for turn in 0..DEVICES * SECONDS_OF_REPORTS {
            let due = began + Duration::from_secs(turn as u64) / DEVICES as u32;
            let_pass(due.saturating_duration_since(Instant::now()));
            let (contact, open) = (contacts[turn % DEVICES].ieee, (turn / DEVICES).is_multiple_of(2));
            rig.stick.with(|stick, _| stick.set_door(contact, open)).unwrap();
        }
        let share = (cpu_seconds(&node) - used) / began.elapsed().as_secs_f64() * 100.0;
        println!(
            "{DEVICES} devices on {make:?}, once a second{what}: {share:.2} % of a core, {:.1} MB",
            megabytes(&node, "VmRSS")
        );
    };
    report("");
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| rig.await_status(|_| is_done.load(Relaxed)));
        report(", with a live view attached");
        is_done.store(true, Relaxed);
        watcher.join().unwrap();
    });
    // No report was lost.
    let times = SECONDS_OF_REPORTS.to_string();
    rig.await_status(|status| {
        status.agents.iter().all(|agent| agent.beliefs.iter().any(|it| it.value == times))
    });
}

fn memory_and_start() {
    let (rig, mut node) = Wiring::deployed("10ms");
    // What is not its own is code, which the system maps in as it is used, and can take back.
    let sizes =
        |node: &Process| format!("{:.1} ({:.1})", megabytes(node, "VmRSS"), megabytes(node, "RssAnon"));
    let mut resident = vec![sizes(&node)];
    for first in (0..EVENTS).step_by(EVENTS as usize / 100) {
        rig.show_strangers(first..first + EVENTS / 100);
        rig.reader.send(&staff());
        assert_eq!([rig.next_lock_command(), rig.next_lock_command()], [Unlocked, Locked]);
        resident.push(sizes(&node));
    }
    let tenths: Vec<_> = resident.iter().step_by(10).cloned().collect();
    println!(
        "Resident (and its own) at the start and after each {} cards: {} MB",
        EVENTS / 10,
        tenths.join(" ")
    );
    let size = |path: std::path::PathBuf| path.metadata().unwrap().len() as f64 / 1e6;
    let archive: f64 = rig.in_home("record").read_dir().unwrap().map(|file| size(file.unwrap().path())).sum();
    let (peak, store) = (megabytes(&node, "VmHWM"), size(rig.in_home("state.redb")));
    println!("At most {peak:.1} MB resident. On disk: the store {store:.1} MB, the archive {archive:.1} MB");
    assert!(peak < MOST_MEGABYTES, "the node has outgrown {MOST_MEGABYTES} MB: run runtime/hot_code/list");

    for (signal, after) in [("TERM", "a shutdown"), ("KILL", "a kill")] {
        let (mut times, mut own) = (Vec::new(), Vec::new());
        for _ in 0..STARTS {
            rig.await_door("Locked");
            assert!(send_signal(signal, node.0.id()));
            node.0.wait().unwrap();
            let began = Instant::now();
            node = Process(rig.command(NODE).spawn().unwrap());
            while rig.connect().is_none() {
                assert!(began.elapsed() < PATIENCE);
                let_pass(Duration::from_micros(200));
            }
            let (status, took) = (rig.status(), began.elapsed());
            assert_eq!(status.condition, Condition::Running);
            times.push(took);
            own.push(took - Duration::from_micros(status.all_sync_micros));
        }
        spread(&format!("Start after {after}, until the status says running"), times);
        spread("The same, apart from the syncs", own);
    }
}

fn main() {
    spread::run_parts(&[
        ("latency", latency),
        ("devices", || [Make::Znp, Make::Ezsp(13)].into_iter().for_each(devices)),
        ("memory", memory_and_start),
    ]);
}
