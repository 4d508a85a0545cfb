//! Takes a scenario's steps from the start, off the window's thread: reasoners may take long over them.

use std::time::Duration;

use egui::Context;
use netwright_model::scenario::Scenario;
use netwright_runtime::simulator::Simulator;

use super::frames::Run;
use super::{Player, Source};
use crate::analysis::Subject;
use crate::studio::background::Background;

/// A replay that ends this soon shows in the next frame, with no empty panels before it.
const PATIENCE: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Replay {
    job: Option<Background<Result<(Simulator, Run), String>>>,
    landing: Landing,
}

/// What is shown once the steps have been taken.
#[derive(Clone, Copy, Default)]
pub enum Landing {
    #[default]
    End,
    Step(usize),
    /// The step that fails, or else the start.
    Failure,
}

impl Player {
    pub fn is_replaying(&self) -> bool {
        self.replay.job.is_some()
    }

    /// The replay begins in the next frame.
    pub(super) fn simulate(&mut self, scenario: Scenario, landing: Landing) {
        self.interrupt(Source::Simulation);
        (self.interrupted, self.replay.landing) = (Some(scenario), landing);
    }

    pub(super) fn start_replay(&mut self, ctx: &Context) {
        let (Some(Subject::Design { design, program }), Some(site)) =
            (self.subject.clone(), self.site.clone())
        else {
            return;
        };
        let scenario = self.interrupted.clone().unwrap_or_default();
        let mut job = Background::compute(ctx, move || {
            let simulator = Simulator::playing(&design, program.clone(), &site, &scenario)
                .map_err(|error| error.to_string())?;
            let run = Run::of_simulation(&Subject::Design { design, program }, &simulator);
            Ok((simulator, run))
        });
        job.wait(PATIENCE);
        (self.replay.job, self.run) = (Some(job), Some(Run::default()));
    }

    pub(super) fn follow_replay(&mut self) {
        let Some(job) = &mut self.replay.job else { return };
        let Some(ended) = job.take().or_else(|| job.has_ended().then(|| Err("it crashed".to_owned()))) else {
            return;
        };
        let (Replay { landing, .. }, _) = (std::mem::take(&mut self.replay), self.interrupted.take());
        let (simulator, run) = match ended {
            Ok(ended) => ended,
            Err(reason) => return self.complaint = Some(format!("Not simulated: {reason}.")),
        };
        let failed =
            simulator.moves().unwrap_or_default().iter().position(|(_, complaint)| complaint.is_some());
        (self.simulator, self.run) = (Some(simulator), Some(run));
        match (landing, failed) {
            (Landing::End, _) => self.choose_step(None),
            (Landing::Step(step), _) | (Landing::Failure, Some(step)) => self.choose_step(Some(step)),
            (Landing::Failure, None) => self.seek(0),
        }
    }
}
