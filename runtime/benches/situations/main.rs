//! Events for each CPU-second through 100 rules: `cargo bench -p netwright-runtime --bench situations`.
#![allow(clippy::panic, clippy::unwrap_used, reason = "a benchmark may panic")]

#[path = "../../../model/tests/support/sketch.rs"]
mod sketch;

use std::sync::Arc;

use fastrand::Rng;
use netwright_model::compile;
use netwright_model::design::{self, Pattern, Reasoner, Relation, Rule, RuleStep, Situation};
use netwright_model::program::reasoner::Method;
use netwright_runtime::reasoning::situations::{Correlator, Event, Key, Memory, News, Rulebook};
use rustix::time::{ClockId, clock_gettime};

const RULES: usize = 100;
const KINDS: usize = 50;
const SENSORS: usize = 1000;
const EVENTS: u64 = 5_000_000;

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// A quarter of each pattern. Every fifth rule joins on zones of four sensors, and starts a situation.
fn recogniser(chance: &mut Rng) -> design::Recogniser {
    let zone = |zone: usize| {
        (format!("zone {zone}"), (0..4).map(|at| format!("sensor {}", 4 * zone + at)).collect())
    };
    let mut rule = |at: usize| {
        let (pattern, steps) =
            [(Pattern::Sequence, 3), (Pattern::All, 2), (Pattern::Count(3), 1), (Pattern::Absence, 2)]
                [at % 4];
        let step = |step| RuleStep {
            event: format!("e{}", chance.usize(..KINDS)),
            by: if at.is_multiple_of(5) { "zone" } else { "" }.to_owned(),
            with: if step == 0 && at % 2 == 1 { "value > 0.9" } else { "" }.to_owned(),
        };
        Rule {
            name: format!("r{at}"),
            pattern,
            steps: (0..steps).map(step).collect(),
            within: "10s".to_owned(),
            ..Rule::default()
        }
    };
    let situation = |at| Situation {
        name: format!("s{at}"),
        starts: vec![format!("r{at}")],
        ends: vec![],
        lasts: "10s".to_owned(),
    };
    design::Recogniser {
        events: (0..KINDS).map(|at| format!("e{at}")).collect(),
        relations: vec![Relation { name: "zone".to_owned(), groups: (0..SENSORS / 4).map(zone).collect() }],
        rules: (0..RULES).map(&mut rule).collect(),
        situations: (0..RULES).step_by(5).map(situation).collect(),
        lateness: String::new(),
    }
}

fn main() {
    let (chance, mut design) = (&mut Rng::with_seed(1), sketch::sketch("agent A\nbelief watch\nstate S"));
    design.agents[0].beliefs[0].reasoner = Some(Reasoner::Recogniser(recogniser(chance)));
    let program = compile(&design).unwrap();
    let Some(Method::Recogniser(rules)) = program.knowledge().next().map(|(_, it)| &it.method) else {
        return;
    };
    let (book, sensors) =
        (Arc::new(Rulebook::new(rules).unwrap()), (0..SENSORS).map(|at| format!("sensor {at}").into()));
    let sensors: Vec<Arc<str>> = sensors.collect();
    println!(
        "| Events in a window | Events a CPU-second | Synthetic events and situations | Items held, halfway and at the end |"
    );
    for per_second in [100, 1000, 10_000] {
        let (mut correlator, mut made, mut held) =
            (Correlator::new(Arc::clone(&book), &Memory::default()), 0, Vec::new());
        let started = cpu_seconds();
        for count in 1..=EVENTS {
            let (now, key) =
                (count * 1000 / per_second, Key::from(Arc::clone(&sensors[chance.usize(..SENSORS)])));
            correlator.tell(Event::told(chance.usize(..KINDS), now, key, Some(chance.f64())), now);
            made += correlator
                .news
                .drain(..)
                .filter(|news| matches!(news, News::Happened(it) if it.kind >= KINDS))
                .count();
            held.extend(count.is_multiple_of(EVENTS / 2).then(|| correlator.size()));
        }
        println!(
            "| {} | {:.0} | {made} | {held:?} |",
            10 * per_second,
            EVENTS as f64 / (cpu_seconds() - started)
        );
    }
}
