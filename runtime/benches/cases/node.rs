//! A step through a node's process and its store, with a small memory and with a large one.

use std::time::{Duration, Instant};

use netwright_model::ron_file;
use netwright_runtime::control::Operation;

use crate::door::bundle;
use crate::spread::spread;
use crate::wiring::{Process, Wiring, send_signal};
use crate::{CASES, RUNS, timed};

const AT_ONCE: u32 = 50;

/// The care home's Manager alone. `step` retrieves for one task and retains a case, and `fill` retains many.
fn design() -> String {
    let sample = include_str!("../../../samples/care-home.ron");
    let part = |from: &str, until: &str| sample.split_once(from).unwrap().1.split_once(until).unwrap().0;
    let (tables, assigner) =
        (part("tables: [", "inputs: ["), part("reasoner: Assigner(", "(name: \"booked\""));
    let retain = "n = n + 1; rota.retain(n % 120 + 1, n % 7, n % 5 > 0)";
    let many = vec![retain; AT_ONCE as usize].join("; ");
    format!(
        r#"Design(version: 1, name: "Cases", inputs: ["step", "fill"], tables: [{tables} agents: [(name: "Manager",
        beliefs: [(name: "n", type: "number", initial: "0"), (name: "rota", reasoner: Assigner({assigner}],
        initial: "Ready", states: [(name: "Ready"), (name: "Filling", entry: "{many}")],
        transitions: [
            (from: "Ready", label: "operator.step / rota.begin; rota.assign; {retain}"),
            (from: "Ready", to: "Filling", label: "operator.fill"),
            (from: "Filling", to: "Filling", label: "after 0s [n < {CASES}]"),
            (from: "Filling", to: "Ready", label: "after 0s"),
        ])])"#
    )
}

fn figure(node: &Process, file: &str, field: &str) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{}/{file}", node.0.id())).unwrap();
    text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
}

pub fn run() {
    let rig = Wiring::new();
    let mut node = rig.start_node();
    rig.client
        .deploy(bundle(
            &design(),
            ron_file::parse(include_str!("../../../samples/care-home.site.ron")).unwrap(),
        ))
        .unwrap();
    let send = |input: &str| rig.client.operate(Operation::Send { input: input.to_owned() }).unwrap();
    let measure = |memory: &str, node: &Process| {
        let (written, mut steps, mut statuses) = (figure(node, "io", "write_bytes:"), Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let synced = rig.status().all_sync_micros;
            let took = timed(|| send("step"));
            steps.push(took.saturating_sub(Duration::from_micros(rig.status().all_sync_micros - synced)));
            statuses.push(timed(|| rig.status()));
        }
        let written = (figure(node, "io", "write_bytes:") - written) / RUNS as u64 / 1000;
        spread(&format!("With {memory}, a step that is saved, apart from the sync"), steps);
        spread("A status", statuses);
        println!(
            "A step writes {written} kB, and the node has {} MB",
            figure(node, "status", "VmRSS:") / 1000
        );
    };
    measure("up to 200 cases", &node);
    send("fill");
    rig.await_status(|status| status.agents[0].state.as_deref() == Some("Ready"));
    measure(&format!("{CASES} cases"), &node);
    assert!(send_signal("KILL", node.0.id()));
    node.0.wait().unwrap();
    let began = Instant::now();
    let _node = rig.start_node();
    let held = rig.client.memories(None).unwrap().held;
    println!("After a kill it answers again in {:.0?}", began.elapsed());
    assert!(held[0].1.to_string().contains(&format!("\"cases\":{CASES}")));
}
