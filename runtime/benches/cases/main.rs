//! Case memories and shift plans: their speed, their quality, and their cost to a real node. Linux only.
//!
//! `cargo bench -p netwright-runtime --bench cases`. Add `-- speed`, `-- quality` or `-- node` for one part.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark may panic")]

#[path = "../../tests/node/door.rs"]
#[allow(dead_code, reason = "only its way to a node is used")]
mod door;
mod node;
#[path = "../node/spread.rs"]
mod spread;
#[path = "../../tests/engine/reasoning/ward.rs"]
mod ward;
#[path = "../../tests/node/wiring.rs"]
mod wiring;

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use netwright_model::design::{CaseMemory, Feature};
use netwright_model::program::cases::Assigner;
use netwright_model::program::reasoner::Call;
use netwright_model::value::Value;
use netwright_runtime::reasoning::cases::assigner;
use netwright_runtime::reasoning::cases::book::Book;
use netwright_runtime::reasoning::cases::shift::experience::{self, Description};
use spread::spread;
use ward::{Nurse, Ward, Worked, compare, gap, number, settings};

const CASES: u32 = 100_000;
const RUNS: usize = 200;
const ROUTINES: u64 = 20;
const DAYS: u64 = 40;

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    black_box(work());
    began.elapsed()
}

fn speed() {
    let (chance, memory) = (&mut Rng::with_seed(1), CaseMemory { keeps: CASES, ..CaseMemory::default() });
    // Each with its weight, its span and how many values it has.
    let columns = [(4.0, 0.0, 8), (1.0, 0.0, 60), (1.0, 3.0, 4), (0.5, 4.0, 5), (0.5, 0.0, 3), (0.5, 3.0, 3)];
    let features = columns.map(|(weight, span, _)| Feature { column: String::new(), weight, span }).into();
    let task = |chance: &mut Rng| columns.map(|(.., values)| Some(f64::from(chance.u8(..values))));
    let (drawn, mut book) =
        (Assigner { tasks: 0.into(), workers: 0.into(), features, memory }, Book::new(&Value::Missing));
    (0..CASES)
        .for_each(|_| book.retain(assigner::Case(task(chance).into(), chance.i64(1..=6), true), &memory));
    let times =
        (0..RUNS).map(|_| task(chance)).map(|task| timed(|| assigner::retrieve(&drawn, &book, &task)));
    spread(&format!("Retrieval from {} tasks", book.count(&memory)), times.collect());

    let routine: Vec<_> = (0..55).map(|_| chance.u32(..)).collect();
    let shift = |chance: &mut Rng| {
        Description::from((routine.iter().copied().filter(|_| chance.u8(..10) > 0).collect(), 480 * 60))
    };
    let mut book = Book::new(&Value::Missing);
    for _ in 0..CASES {
        book.retain(
            experience::Case {
                problem: shift(chance),
                done: Vec::new(),
                wishes: Vec::new(),
                efficiency: 1.0,
            },
            &memory,
        );
    }
    let times = (0..RUNS).map(|_| shift(chance)).map(|shift| timed(|| shift.retrieve(&book, &memory).len()));
    spread(&format!("Retrieval from {} shifts of one routine", book.count(&memory)), times.collect());

    for count in [50, 100] {
        let (routine, mut nurse) =
            (Ward::random(chance, count, 0.9), Nurse::new(settings(1000), &Value::Missing));
        for _ in 0..1000 {
            nurse.plan(&routine.day(chance));
            nurse.follow();
        }
        nurse.plan(&routine);
        let replan = |_| {
            nurse.now += 1;
            timed(|| (nurse.call(Call::Incident, &[number(5)], &[]), nurse.plan(&routine)))
        };
        let times = (0..RUNS).map(replan).collect();
        spread(
            &format!(
                "Replanning {count} tasks after an incident, with {} shifts in memory",
                nurse.planner.shift.cases
            ),
            times,
        );
    }
}

fn quality() {
    for count in [5, 7, 9] {
        let gap = gap(300, count);
        let (mean, worst) = (
            gap.later.iter().sum::<f64>() / gap.later.len() as f64,
            gap.later.iter().fold(0.0, |a: f64, b| a.max(*b)),
        );
        println!(
            "300 shifts of {count} tasks: {} optimal, {} leave out more; the others end {mean:.3}% later, at worst {worst:.1}%",
            gap.optimal, gap.leaves_more
        );
    }
    let usual = settings(0).effort;
    for (count, is_exact, effort) in
        [(20, false, usual), (50, false, usual), (20, true, usual), (50, true, usual), (50, true, 500)]
    {
        let all: Vec<_> = (0..ROUTINES).map(|seed| compare(seed, count, DAYS, is_exact, effort)).collect();
        println!(
            "Routines of {count} tasks, whose times are {}, with an effort of {effort}:",
            if is_exact { "known" } else { "not known" }
        );
        for (what, part) in [
            ("missed, %", (|it| it.missed) as fn(&Worked) -> f64),
            ("mean end, min", |it| it.end),
            ("error, min", |it| it.error),
        ] {
            let [without, with] =
                [0, 1].map(|at| all.iter().map(|it| part(&it[at])).sum::<f64>() / ROUTINES as f64);
            let squares = all.iter().map(|it| (part(&it[1]) - part(&it[0]) - (with - without)).powi(2));
            // Student's t for 95%, with 19 degrees of freedom.
            let margin = 2.093 * (squares.sum::<f64>() / (ROUTINES * (ROUTINES - 1)) as f64).sqrt();
            println!(
                "  {what}: {without:.2} without memory, {with:.2} with, a change of {:.2} ± {margin:.2}",
                with - without
            );
        }
    }
}

fn main() {
    spread::run_parts(&[("speed", speed), ("node", node::run), ("quality", quality)]);
}
