//! Messages and rounds for each CPU-second, beside XState. Run `npm install` in this folder once,
//! and then `cargo bench -p netwright-runtime --bench agents`.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark may panic")]

#[path = "../../../model/tests/support/sketch.rs"]
mod sketch;

use std::process::Command;
use std::sync::Arc;

use netwright_model::compile;
use netwright_model::id::InputId;
use netwright_model::value::Value;
use netwright_runtime::engine::{Engine, Event, Learned, SiteData};
use rustix::time::{ClockId, clock_gettime};

const SAMPLES: usize = 5;
const SECONDS_A_SAMPLE: f64 = 0.5;

#[derive(Clone, Copy)]
enum Workload {
    /// So many agents pass on a count, adding one each; the first checks it.
    Ring(u64),
    /// A manager calls so many bidders, accepts the lowest and rejects the rest.
    ContractNet(u64),
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

impl Workload {
    fn design(self) -> String {
        match self {
            Self::Ring(agents) => format!(
                "input lap\nmessage token(count: number)\nlink First Relay\nlink Relay Relay\nlink Relay First
                agent First
                    belief total: number = 0
                    Ready: operator.lap / send token(total + 1) to Relay[1]
                    Ready: token(count) [count == total + size(Relay) + 1] / total = count
                agent Relay {}
                    Ready: token(count) [index < size(Relay)] / send token(count + 1) to Relay[index + 1]
                    Ready: token(count) / send token(count + 1) to First",
                agents - 1
            ),
            Self::ContractNet(bidders) => format!(
                "input call\nrequest call(round: number)\nmessage bid(price: number)\nmessage accept\nmessage reject\nmessage done
                link Manager Bidder\nlink Bidder Manager
                agent Manager
                    belief worker: Bidder\nbelief winner: Bidder\nbelief awaited: 0..size(Bidder)
                    belief lowest: number\nbelief rounds: number = 0
                    Ready -> Collecting: operator.call / rounds = rounds + 1; awaited = size(Bidder); winner = nobody; broadcast call(rounds) to Bidder
                    Collecting: bid(price) [winner == nobody] / awaited = awaited - 1; winner = sender; lowest = price
                    Collecting: bid(price) [price < lowest] / awaited = awaited - 1; send reject to winner; winner = sender; lowest = price
                    Collecting: bid / awaited = awaited - 1; send reject to sender
                    Collecting -> Awarded: when awaited == 0 / send accept to winner
                    Awarded -> Ready: done / worker = sender
                agent Bidder {bidders}
                    Free -> Bidding: call(round) / reply bid((31 * index + 17 * round) % 101)
                    Bidding -> Free: accept / reply done
                    Bidding -> Free: reject"
            ),
        }
    }

    /// The first agent's first belief after so many laps or rounds.
    fn expected(self, round: u64) -> Value {
        match self {
            Self::Ring(agents) => Value::number((round * agents) as f64),
            Self::ContractNet(bidders) => Value::symbol(&format!(
                "Bidder[{}]",
                (1..=bidders).min_by_key(|bidder| (31 * bidder + 17 * round) % 101).unwrap()
            )),
        }
    }

    /// Messages a lap, or else 1, since a contract net is counted in rounds.
    fn units(self) -> u64 {
        if let Self::Ring(agents) = self { agents } else { 1 }
    }

    /// CPU-seconds to compile, and a function that gives one sample of the rate.
    fn ours(self) -> (f64, impl FnMut() -> f64) {
        let (design, began) = (sketch::sketch(&self.design()), cpu_seconds());
        let program = Arc::new(compile(&design).unwrap());
        let compiling = cpu_seconds() - began;
        let result = program.agents[0].beliefs[0].source;
        let mut engine = Engine::start(program, SiteData::default(), &Learned::new(), 0).unwrap();
        engine.stop_journal();
        let mut round = 0;
        let sample = move || {
            let (first, began) = (round, cpu_seconds());
            while cpu_seconds() - began < SECONDS_A_SAMPLE {
                for _ in 0..if let Self::Ring(2) = self { 10_000 } else { 20 } {
                    engine.handle(Event::Operator(InputId(0)), 0);
                    round += 1;
                    assert_eq!(engine.read(&result), self.expected(round));
                }
            }
            ((round - first) * self.units()) as f64 / (cpu_seconds() - began)
        };
        (compiling, sample)
    }

    /// One sample, after XState's own warm-up; `None` if it is not installed.
    fn xstate(self) -> Option<f64> {
        let (name, size) = match self {
            Self::Ring(agents) => ("ring", agents),
            Self::ContractNet(bidders) => ("contract-net", bidders),
        };
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/agents/xstate.mjs");
        // A send runs its receiver at once, so a ring nests as deep as it is long.
        let output = Command::new("node")
            .args(["--stack-size=7000", script, name, &size.to_string(), &SECONDS_A_SAMPLE.to_string()])
            .output()
            .ok()?;
        String::from_utf8_lossy(&output.stdout).trim().parse().ok()
    }
}

fn main() {
    let alone = std::env::args().any(|argument| argument == "--alone");
    println!("| Workload | Netwright | XState | Ratio | Compiling |\n|---|---|---|---|---|");
    for (name, workload, has_peer) in [
        ("Ping-pong, messages", Workload::Ring(2), true),
        ("Ring of 500, messages", Workload::Ring(500), true),
        ("Contract net of 50, rounds", Workload::ContractNet(50), true),
        ("Ring of 50, messages", Workload::Ring(50), false),
        ("Ring of 1,000, messages", Workload::Ring(1000), false),
        ("Contract net of 10, rounds", Workload::ContractNet(10), false),
        ("Contract net of 100, rounds", Workload::ContractNet(100), false),
    ] {
        let (compiling, mut sample) = workload.ours();
        sample();
        // In turns, so that both meet the same noise.
        let pair = |_| (sample(), (has_peer && !alone).then(|| workload.xstate()).flatten());
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..SAMPLES).map(pair).unzip();
        let (ours, theirs) = (median(ours), theirs.into_iter().collect::<Option<Vec<_>>>().map(median));
        let beside = theirs.map_or(" | ".to_owned(), |theirs| format!("{theirs:.0} | {:.1}", ours / theirs));
        println!("| {name} | {ours:.0} | {beside} | {:.0} ms |", compiling * 1e3);
    }
}
