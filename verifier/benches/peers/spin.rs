//! SPIN on a net. It is told the bound on tokens and the size of its table, and its compiling is not counted.

use std::path::Path;
use std::process::Command;

use netwright_model::net::{Arc, Net, Transition};

use crate::{Result, Run, measure};

const BUILD: &str =
    "spin -o2 -a net.pml && gcc -O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DBFS -o pan pan.c";

fn promela(net: &Net, most_tokens: u64) -> String {
    let bits = most_tokens.max(1).ilog2() + 1;
    let places = net
        .places
        .iter()
        .enumerate()
        .map(|(at, place)| format!("unsigned p{at} : {bits} = {};\n", place.initial));
    let step = |transition: &Transition| {
        let guard: String =
            transition.inputs.iter().map(|arc| format!("p{} >= {} && ", arc.place.0, arc.weight)).collect();
        let change = |arcs: &[Arc], others: &[Arc], sign: char| {
            let changing = arcs.iter().filter(|arc| !others.contains(arc));
            changing
                .map(|arc| format!("; p{0} = p{0} {sign} {1}", arc.place.0, arc.weight))
                .collect::<String>()
        };
        let Transition { inputs, outputs, .. } = transition;
        format!(
            ":: d_step {{ {guard}true{}{} }}\n",
            change(inputs, outputs, '-'),
            change(outputs, inputs, '+')
        )
    };
    let steps: String = net.transitions.iter().map(step).collect();
    format!("{}active proctype net() {{\ndo\n{steps}od\n}}\n", places.collect::<String>())
}

pub fn run(file: &Path, states: u64, most_tokens: u64) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("net.pml"), promela(&netwright_model::pnml::open(file)?, most_tokens))?;
    let built = Command::new("sh").args(["-c", BUILD]).current_dir(&folder).output()?;
    if !built.status.success() {
        return Err(format!("SPIN's verifier was not built: {built:?}").into());
    }
    let run = measure(&["./pan", "-E", &format!("-w{}", states.ilog2() + 1)], folder.path())?;
    let stored =
        run.output.iter().flat_map(|it| it.lines()).find_map(|line| line.strip_suffix(" states, stored"));
    match stored.map(|count| count.trim().parse::<f64>()).transpose()? {
        Some(count) if count as u64 != states => {
            Err(format!("SPIN stored {count} states of {}", file.display()).into())
        }
        _ => Ok(run),
    }
}
