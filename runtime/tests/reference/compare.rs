//! The net shows what the interpreter shows, and the verifier judges as the interpreter does.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::time::Duration;

use netwright_model::design::Element;
use netwright_model::formula::Formula;
use netwright_model::program::{CheckKind, Program};
use netwright_verifier::{Engine, Evidence, Job, Limits, Undecided, Verdict, verify};

use crate::coverage::Tally;
use crate::designs::tree::Tree;
use crate::interpreter::{Interpreter, Part};
use crate::judge::Judge;
use crate::space::Space;
use crate::{markings, view};

/// The net's bookkeeping makes more markings than the interpreter has states, but not this many more.
const MOST_MARKINGS_A_STATE: usize = 200;

/// The views at the start and at rest, and each change of view that one step can make.
#[derive(Default)]
pub struct Sight {
    pub starts: BTreeSet<String>,
    pub settled: BTreeSet<String>,
    moves: BTreeSet<String>,
}

impl Sight {
    pub fn add_move(&mut self, from: &str, to: &str) {
        if from != to {
            self.moves.insert(format!("{from}-> {to}"));
        }
    }

    fn of(tree: &Tree, space: &Space) -> Self {
        let views: Vec<String> = space.nodes.iter().map(|node| view::of_world(tree, &node.world)).collect();
        let mut sight = Self { starts: views[..space.starts].iter().cloned().collect(), ..Self::default() };
        for (node, view) in space.nodes.iter().zip(&views) {
            node.edges.iter().filter_map(|edge| edge.to).for_each(|to| sight.add_move(view, &views[to]));
            sight.settled.extend(node.is_settled.then(|| view.clone()));
        }
        sight
    }
}

fn same<T: Ord + Debug>(what: &str, meant: &BTreeSet<T>, compiled: &BTreeSet<T>) -> Result<(), String> {
    if meant == compiled {
        return Ok(());
    }
    let [missing, extra] =
        [meant.difference(compiled), compiled.difference(meant)].map(|it| it.take(4).collect::<Vec<_>>());
    Err(format!("the {what} differ.\nOnly the interpreter has {missing:#?}\nOnly the net has {extra:#?}"))
}

/// Passes over a design of more than `most` states.
pub fn compare(
    tree: &Tree,
    program: &Program,
    most: usize,
    asks_all_engines: bool,
    tally: &mut Tally,
) -> Result<(), String> {
    let interpreter = Interpreter::new(tree);
    let Some(space) = Space::explore(&interpreter, most) else { return Ok(()) };
    let meant = Sight::of(tree, &space);
    let (compiled, markings) = markings::sight(program, MOST_MARKINGS_A_STATE * (space.nodes.len() + 1))?;
    same("starts", &meant.starts, &compiled.starts)?;
    same("steps", &meant.moves, &compiled.moves)?;
    same("settled states", &meant.settled, &compiled.settled)?;

    let judge = Judge { interpreter: &interpreter, space: &space };
    let formulas: Vec<_> = program.checks.iter().map(|check| check.formula.clone()).collect();
    let outcome = verify(&program.net, &formulas, false, &Limits::default());
    if asks_all_engines {
        other_engines_agree(program, &formulas, &outcome.verdicts)?;
    }
    let mut verdicts = BTreeSet::new();
    for (check, verdict) in program.checks.iter().zip(&outcome.verdicts) {
        match verdict {
            Verdict::Unknown(why) => return Err(format!("{} is undecided: {why}", check.id)),
            Verdict::Violated(Evidence::Unreached(dead)) if check.kind == CheckKind::NoDeadParts => {
                let dead = dead.iter().map(|&at| part(check.subjects[at].0)).collect();
                same("dead parts", &judge.dead_parts(), &dead)?;
            }
            _ => {}
        }
        verdicts.insert((check.id.clone(), *verdict == Verdict::Holds));
    }
    same("verdicts", &judge.verdicts().into_iter().collect(), &verdicts)?;

    let kinds = program.checks.iter().zip(&outcome.verdicts);
    tally.count_design(
        kinds.map(|(check, verdict)| format!("{:?} {}", check.kind, *verdict == Verdict::Holds)),
    );
    tally.count_design(interpreter.seen.borrow().constructs.iter().copied());
    tally.count_design((space.nodes.len() >= 20).then_some("lively"));
    tally.add("designs", 1);
    tally.add("states", space.nodes.len());
    tally.add("markings between steps", markings);
    Ok(())
}

fn part(element: Element) -> Part {
    match element {
        Element::State(agent, state) => Part::State(agent.index(), state.index()),
        Element::Arrow(agent, arrow) => Part::Arrow(agent.index(), arrow.index()),
        Element::Plan(agent, plan) => Part::Plan(agent.index(), plan.index()),
        other => panic!("{other:?} cannot be dead"),
    }
}

/// A small design is settled by the plain search alone, so the methods for large ones are asked too.
fn other_engines_agree(program: &Program, formulas: &[Formula], expected: &[Verdict]) -> Result<(), String> {
    let job = Job { net: &program.net, formulas, count_states: false, levels: &program.levels() };
    for engine in [Engine::Symbolic, Engine::Stubborn, Engine::Reduced, Engine::Structural] {
        // The last three may leave a question open, so a limit costs only a comparison.
        let time = (engine != Engine::Symbolic).then_some(Duration::from_millis(20));
        let found = job.run(&Limits { engine, time, ..Limits::default() }).verdicts;
        for ((check, expected), found) in program.checks.iter().zip(expected).zip(found) {
            let agrees = match (expected, &found) {
                (Verdict::Violated(Evidence::Trace(_)), Verdict::Violated(Evidence::Trace(_))) => true,
                (_, Verdict::Unknown(Undecided::BeyondEngine | Undecided::Time(_))) => time.is_some(),
                _ => *expected == found,
            };
            if !agrees {
                return Err(format!("{}: the {} engine says {found:?}", check.id, engine.name()));
            }
        }
    }
    Ok(())
}
