//! The improved and the classical contract net on the reservoir sample, with more reservoirs:
//! `cargo bench -p netwright-runtime --bench tender`.
#![allow(clippy::unwrap_used, reason = "a benchmark may panic")]

use std::sync::Arc;

use netwright_model::compile;
use netwright_model::design::Design;
use netwright_model::experiment::Experiment;
use netwright_model::site::Site;
use netwright_runtime::simulator::{Tally, Trial};
use rustix::time::{ClockId, clock_gettime};

const DAYS: u32 = 30;

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn main() {
    let (mut design, _) = Design::parse(include_str!("../../../samples/reservoir.ron")).unwrap();
    println!("| Bidders | Protocol | Messages a demand | Time, s | Success, % | CPU a demand, µs |");
    for bidders in [3, 50] {
        design.agents.iter_mut().find(|agent| agent.name == "Reservoir").unwrap().instances = bidders;
        for combination in design.combinations() {
            let fixed = design.fixed_to(&combination);
            let program = Arc::new(compile(&fixed).unwrap());
            let experiment = Experiment::of(&fixed, &program).unwrap();
            let trial = Trial::new(experiment, &program, &Site::invented_for(&program)).unwrap();
            let started = cpu_seconds();
            let all: Tally = (0..DAYS).flat_map(|day| trial.day(0, day).unwrap()).sum();
            let cpu = cpu_seconds() - started;
            let (_, protocol) =
                design.chosen(&combination).find(|(agent, _)| agent.behaviours.len() > 1).unwrap();
            let [messages, time, success, cpu] =
                [all.messages, all.waited, 100.0 * all.successes, 1e6 * cpu].map(|sum| sum / all.tasks);
            println!(
                "| {bidders} | {} | {messages:.1} | {time:.2} | {success:.1} | {cpu:.0} |",
                protocol.name
            );
        }
    }
}
