//! Messages between nodes, through a real Mosquitto with TLS: `cargo bench -p netwright-runtime --bench broker`.
#![allow(
    dead_code,
    clippy::unwrap_used,
    clippy::panic,
    reason = "a benchmark may panic, and uses a part of the tests' rigs"
)]

#[path = "../../tests/support/campus.rs"]
mod campus;
#[path = "../../tests/node/door.rs"]
mod door;
#[path = "../../tests/support/mosquitto.rs"]
mod mosquitto;
#[path = "../../tests/node/wiring.rs"]
mod wiring;

use std::path::Path;
use std::time::{Duration, Instant};

use campus::{Campus, member, number, site_for};
use netwright_runtime::control::Operation;
use wiring::{Wiring, let_pass};

const MEASURED: Duration = Duration::from_secs(10);
const MOST_TOKENS: usize = 64;

/// Each node passes every token on to the next.
const RING: &str = r#"Design(version: 1, inputs: ["add"], messages: [(name: "token", fields: "hops: number")],
    agents: [(name: "Peer", instances: COUNT, beliefs: [(name: "taken", type: "number", initial: "0")],
        initial: "On", states: [(name: "On")],
        transitions: [
            (from: "On", label: "operator.add / send token(0) to Peer[index % COUNT + 1]"),
            (from: "On", label: "token(hops) / taken = taken + 1; send token(hops + 1) to Peer[index % COUNT + 1]"),
        ])],
    links: [(from: "Peer", to: "Peer", slots: 64)])"#;

fn main() {
    println!(
        "| Nodes | One message at a time: mean time for a hop, ms | Of that, the disk's sync | {MOST_TOKENS} at a time: messages a second |"
    );
    for count in [2, 20] {
        let rig = Wiring::new();
        let campus =
            Campus::start(&rig, Path::new(door::NODE), site_for((1..=count).map(|at| format!("Peer[{at}]"))));
        rig.client
            .deploy(door::bundle(&RING.replace("COUNT", &count.to_string()), campus.site.clone()))
            .unwrap();
        let first = member(&rig, "n1");
        let look = || {
            let status = first.status().unwrap().unwrap();
            (Instant::now(), number(&status, "Peer[1]", "taken").unwrap(), status.all_sync_micros)
        };
        // The messages a second on all nodes, and the sync's milliseconds for each.
        let measure = |added| {
            (0..added)
                .for_each(|_| drop(first.operate(Operation::Send { input: "add".to_owned() }).unwrap()));
            let_pass(Duration::from_secs(2));
            let (before, (), after) = (look(), let_pass(MEASURED), look());
            let taken = (after.1 - before.1) as f64;
            (
                taken * f64::from(count) / (after.0 - before.0).as_secs_f64(),
                (after.2 - before.2) as f64 / 1e3 / taken,
            )
        };
        let ((single, sync), (rate, _)) = (measure(1), measure(MOST_TOKENS - 1));
        println!("| {count} | {:.2} | {sync:.2} | {rate:.0} |", 1e3 / single);
    }
}
