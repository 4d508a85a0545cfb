//! Stopping and going on.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use netwright_model::device::{Amount, Quantity};
use netwright_model::id::{PlaceId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, Program};
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::run::Run;
use super::tables::Tables;
use super::{Asked, CommandId, Engine, Learned, Millis, SiteData, Unfit};

/// A clock that is behind the snapshot cannot say how long the node was down. It is taken to have
/// been this long, since a timer may be holding a door open.
const UNKNOWN_OUTAGE: Millis = 60 * 60 * 1000;
/// Past this many, as with a timer that restarts itself, each one that is still overdue fires once.
const MOST_MISSED_DEADLINES: usize = 256;

/// Everything that a settled run needs to go on after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub marking: Marking,
    pub learned: Learned,
    epoch: Millis,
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
            learned: keys.zip(run.open.iter().cloned()).chain(run.memories(self.program())).collect(),
            epoch: run.epoch,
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
        // Until the end of this, time is told as the snapshot tells it.
        run.now = if now < snapshot.now { snapshot.now.saturating_add(UNKNOWN_OUTAGE) } else { now };
        for (timer, deadline) in with_ids(&snapshot.deadlines) {
            deadline.iter().for_each(|deadline| run.timers.start(timer, *deadline));
        }
        run.epoch = snapshot.epoch;
        run.review_minds(tables);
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
        run.catch_up(tables);
        let set_back = std::mem::replace(&mut run.now, now) - now;
        for armed in run.timers.due(Millis::MAX).into_iter().filter(|_| set_back > 0) {
            run.timers.start(armed.timer, armed.deadline.saturating_sub(set_back));
        }
        engine.release_with_restores();
        Ok(engine)
    }
}

impl Run {
    /// Fires each overdue timer as of its deadline, so that one which it starts may be overdue too.
    /// Otherwise a door that is held open by two timers in a row would open again for the second.
    fn catch_up(&mut self, tables: &Tables) {
        let now = self.now;
        for round in 0..=MOST_MISSED_DEADLINES {
            let Some(deadline) = self.timers.next_deadline().filter(|&it| it <= now) else { break };
            self.now = if round < MOST_MISSED_DEADLINES { deadline } else { now };
            for due in self.timers.due(self.now) {
                if self.timers.expire(due) {
                    self.take(tables, Input::Timer(due.timer));
                }
            }
        }
        self.now = now;
    }
}
