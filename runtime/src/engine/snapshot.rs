//! Stopping and going on.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use netwright_model::device::{Amount, Quantity};
use netwright_model::id::{PlaceId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, Program};
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::{Asked, CommandId, Engine, Learned, Millis, SiteData, Unfit};

/// Everything that a settled run needs to go on after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub marking: Marking,
    pub learned: Learned,
    channels: Vec<VecDeque<Value>>,
    deadlines: Vec<Option<Millis>>,
    pending: Vec<Option<CommandId>>,
    readings: Vec<BTreeMap<Quantity, Amount>>,
    dialled: Vec<Option<Amount>>,
    pub asked: Vec<Option<Asked>>,
    pub(crate) issued: u64,
    now: Millis,
    fault: Option<String>,
}

impl Engine {
    pub fn snapshot(&self) -> Snapshot {
        let (run, keys) = (&self.run, self.program().open_beliefs.iter().map(|belief| belief.key.clone()));
        Snapshot {
            marking: run.marking.clone(),
            learned: keys.zip(run.open.iter().cloned()).collect(),
            channels: run.channels.clone(),
            deadlines: run.timers.deadlines(),
            pending: run.pending.clone(),
            readings: run.readings.clone(),
            dialled: run.dialled.clone(),
            asked: run.asked.clone(),
            issued: run.issued,
            now: run.now,
            fault: run.fault.clone(),
        }
    }

    /// Goes on after a crash: commands that were under way fail, overdue timers fire, and only then
    /// are the actuators told anything.
    pub fn resume(
        program: Arc<Program>,
        site: SiteData,
        snapshot: Snapshot,
        now: Millis,
    ) -> Result<Self, Unfit> {
        let sizes = [
            snapshot.marking.0.len(),
            snapshot.channels.len(),
            snapshot.deadlines.len(),
            snapshot.pending.len(),
            snapshot.readings.len(),
            snapshot.dialled.len(),
            snapshot.asked.len(),
        ];
        if sizes
            != [
                program.net.places.len(),
                program.channels,
                program.timers.len(),
                program.roles.len(),
                program.roles.len(),
                program.roles.len(),
                program.questions.len(),
            ]
        {
            return Err(Unfit::Snapshot);
        }
        let mut engine = Self::unstarted(program, site, &snapshot.learned, now)?;
        let Self { tables, run } = &mut engine;
        // If the clock was set back meanwhile, no timer may get longer: it may be holding a door open.
        let set_back = snapshot.now.saturating_sub(now);
        for (timer, deadline) in with_ids(&snapshot.deadlines) {
            deadline.iter().for_each(|deadline| run.timers.start(timer, deadline.saturating_sub(set_back)));
        }
        run.values = tables.values_in(&snapshot.marking);
        for (place, _) in with_ids::<PlaceId, _>(&snapshot.marking.0).filter(|(_, tokens)| **tokens > 0) {
            run.stir(tables, place);
        }
        (run.marking, run.channels, run.asked, run.issued) =
            (snapshot.marking, snapshot.channels, snapshot.asked, snapshot.issued);
        (run.readings, run.dialled) = (snapshot.readings, snapshot.dialled);
        run.pending.clone_from(&snapshot.pending);
        snapshot.fault.iter().for_each(|reason| run.fail(reason));
        run.settle(tables);
        // What the site says now comes first, so that nothing below acts on what it said before.
        run.schedule_change(tables).into_iter().for_each(|input| run.take(tables, input));
        run.take(tables, Input::SiteChanged);
        for &command in snapshot.pending.iter().flatten() {
            if let Some(role) = run.end_command(command) {
                run.take(tables, Input::Interrupted(role));
            }
        }
        for due in run.timers.due(now) {
            if run.timers.expire(due) {
                run.take(tables, Input::Timer(due.timer));
            }
        }
        engine.release_with_restores();
        Ok(engine)
    }
}
