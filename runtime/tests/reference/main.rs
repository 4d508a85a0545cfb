//! Holds the compiler, the verifier and the engine to an independent interpreter, on random designs.
//! `NETWRIGHT_SEEDS=FROM..TO` picks other seeds, and `NETWRIGHT_STATES` lets larger designs be compared.
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

mod compare;
mod coverage;
mod designs;
mod interpreter;
mod journal;
mod judge;
mod markings;
mod runs;
mod shadow;
mod shrink;
mod space;
mod view;

use std::ops::Range;
use std::sync::Arc;

use coverage::Tally;
use designs::Levels;
use designs::tree::Tree;
use netwright_model::compile;
use netwright_model::design::Typed;
use netwright_model::program::Program;

const SEEDS: usize = 500;
const MOST_STATES: usize = 400;
const IN_BOTH: &str = "message, message from, reply, late reply, defer, ignore, broadcast, sender, self, index, \
    send to self, quantified guard, send to a belief, send to nobody, tracked field, open field, several slots, full Forbid link, full Drop link, \
    full Replace link, shared belief, nested entry action, nested exit action, second machine, \
    internal transition, when, timer, constant duration, acquire, blocked acquire, release, wrong release, tag, \
    contact, press, any press, reading, offline, dim, command done, command failed, restart, result for nobody, answer, question timeout, \
    withdrawn question, operator, schedule, item, record, division by zero, negated missing, post, subgoal, \
    performed, achieved, goal done, goal failed, failure to the parent, drop action, drop condition, inhibited, \
    set aside, settle, retry, context, plan already tried, two intentions, plan's resource";
const WITHOUT_DATA: &str = "open guard, open assignment, open level, two thresholds, every, some";
const CHECKS: &str = "Safe, NeverStuck, InRange, NoBusyLoop, MessagesHandled, NoDeadParts, Always, Never, Possible, AlwaysPossible, LeadsTo";

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("NETWRIGHT_SEEDS") else { return 0..SEEDS as u64 };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

/// Panics at the first design that fails, and shows it cut down.
fn for_each_design(
    levels: Levels,
    test: impl Fn(&Tree, &Arc<Program>, u64, &mut Tally) -> Result<(), String>,
) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds() {
        let tree = designs::generate(seed, levels);
        let program = compile(&tree.design()).unwrap_or_else(|problems| panic!("seed {seed}: {problems:#?}"));
        if let Err(failure) = test(&tree, &program.into(), seed, &mut tally) {
            println!("seed {seed}: {failure}");
            let failure = |tree: &Tree| {
                test(tree, &compile(&tree.design()).ok()?.into(), seed, &mut Tally::default()).err()
            };
            let small = shrink::shrink(tree, |tree| failure(tree).is_some());
            panic!("{}\n{}", failure(&small).unwrap(), small.design().to_text(&Typed::default()).unwrap());
        }
    }
    println!("{tally:?}");
    tally
}

#[test]
fn the_net_and_its_verdicts_are_the_interpreters() {
    let most = std::env::var("NETWRIGHT_STATES").map_or(MOST_STATES, |text| text.parse().unwrap());
    let tally = for_each_design(Levels::Marked, |tree, program, seed, tally| {
        // Asking every engine takes several times as long as all the rest.
        let asks_all_engines = seed % 10 == 0;
        compare::compare(tree, program, most, asks_all_engines, tally)
    });
    let count = seeds().count().min(SEEDS);
    tally.require(count * 2 / 3, ["designs"]);
    tally.require(count * 2 / 5, ["lively"]);
    tally.require(count / 100, IN_BOTH.split(", ").chain(WITHOUT_DATA.split(", ")));
    tally.require(
        count / 50,
        CHECKS.split(", ").flat_map(|check| [true, false].map(|holds| format!("{check} {holds}"))),
    );
}

#[test]
fn every_run_of_the_engine_is_a_path_of_the_net_and_of_the_interpreter() {
    let tally = for_each_design(Levels::Any, runs::run);
    let count = seeds().count().min(SEEDS);
    tally.require(count * 2 / 3, ["whole run"]);
    tally.require(count / 100, IN_BOTH.split(", ").chain(["list", "run faulted", "void level"]));
}
