//! One measured run of the verifier. It prints its answer, and fails if it has none.

use std::num::NonZeroUsize;
use std::path::Path;

use netwright_model::design::Design;
use netwright_model::formula::Formula;
use netwright_model::program::CheckKind;
use netwright_verifier::{Engine, Job, Limits, Outcome, StateSpace, Verdict, verify};

use crate::Result;

/// For a design, the job is the number of instances that each agent with several is to have.
pub fn run(job: &str, file: &Path, threads: Option<NonZeroUsize>) -> Result<()> {
    let engine = if job == "visit" { Engine::Explicit } else { Engine::Auto };
    let limits = Limits { engine, threads, ..Limits::default() };
    if let Ok(instances) = job.parse() {
        println!("{}", design(file, instances, &limits)?);
        return Ok(());
    }
    let net = netwright_model::pnml::open(file)?;
    if job == "check" {
        let holding = holding(verify(&net, &[Formula::DeadlockFree, Formula::Safe], false, &limits))?;
        println!("{} {}", holding[0], holding[1]);
    } else if let Some(StateSpace::Finite(counts)) =
        verify(&net, &[], true, &limits).state_space.transpose()?
    {
        println!("{} {}", counts.states, counts.edges);
    }
    Ok(())
}

/// Whether every standard check holds. The markings are counted too, as in a full run.
fn design(file: &Path, instances: u32, limits: &Limits) -> Result<bool> {
    let (mut design, _) = Design::open(file)?;
    design
        .agents
        .iter_mut()
        .filter(|agent| agent.instances > 1)
        .for_each(|agent| agent.instances = instances);
    let program = netwright_model::compile(&design).map_err(|problems| format!("{problems:?}"))?;
    let standard = program.checks.iter().filter(|check| CheckKind::is_reserved_id(&check.id));
    let formulas: Vec<_> = standard.map(|check| check.formula.clone()).collect();
    let job = Job { net: &program.net, formulas: &formulas, count_states: true, levels: &program.levels() };
    Ok(holding(job.run(limits))?.into_iter().all(|holds| holds))
}

fn holding(outcome: Outcome) -> Result<Vec<bool>> {
    outcome.state_space.transpose()?;
    let holds = |verdict| match verdict {
        Verdict::Unknown(reason) => Err(reason.into()),
        verdict => Ok(verdict == Verdict::Holds),
    };
    outcome.verdicts.into_iter().map(holds).collect()
}
