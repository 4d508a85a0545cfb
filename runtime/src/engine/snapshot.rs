//! Stopping and going on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use netwright_model::device::{Amount, Quantity};
use netwright_model::id::{PlaceId, RoleId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, Program, TimerId};
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::run::Run;
use super::tables::Tables;
use super::{Asked, CommandId, Engine, Learned, Millis, SiteData, Unfit};

/// Past this many, as with a timer that restarts itself, only those that have not fired yet are followed.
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
            fault: run.fault.clone(),
        }
    }

    /// Goes on after a crash: commands that were under way fail, overdue timers fire, and only then
    /// are the actuators told anything. `now` is on the snapshot's clock.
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
        engine.release_with_restores();
        Ok(engine)
    }

    /// If only time passed from now on: when the last actuator that a timer is holding out of its safe
    /// state would be sent back to it. `None` if no timer holds any.
    pub fn end_of_holds(&self) -> Option<Millis> {
        let is_held =
            |engine: &Self, role: RoleId| engine.commanded(role) != self.program().roles[role.index()].safe;
        let mut held: Vec<_> = (0..self.program().roles.len()).map(RoleId::from).collect();
        held.retain(|&role| is_held(self, role));
        let (mut ahead, mut missed, mut end) = (self.clone(), Missed::default(), None);
        ahead.stop_journal();
        while !held.is_empty() && ahead.run.fire_missed(&self.tables, &mut missed, Millis::MAX) {
            if held.extract_if(.., |&mut role| !is_held(&ahead, role)).count() > 0 {
                end = Some(ahead.now());
            }
        }
        end
    }
}

/// The deadlines that have been gone through.
#[derive(Default)]
struct Missed {
    count: usize,
    timers: BTreeSet<TimerId>,
}

impl Run {
    /// Fires each overdue timer as of its deadline, so that one which it starts may be overdue too.
    /// Otherwise a door that is held open by two timers in a row would open again for the second.
    fn catch_up(&mut self, tables: &Tables) {
        let (now, mut missed) = (self.now, Missed::default());
        while self.fire_missed(tables, &mut missed, now) {}
        self.fire_as_of(tables, now, &mut missed);
    }

    /// Goes to the next deadline, and says whether there was one by `until`.
    fn fire_missed(&mut self, tables: &Tables, missed: &mut Missed, until: Millis) -> bool {
        // A timer that ticks away in one agent must not use up the turns of another's.
        let has_a_turn = |timer| missed.count < MOST_MISSED_DEADLINES || !missed.timers.contains(timer);
        let due = self.timers.due(until);
        let Some(next) = due.iter().find(|due| has_a_turn(&due.timer)) else { return false };
        missed.count += 1;
        self.fire_as_of(tables, next.deadline, missed);
        true
    }

    fn fire_as_of(&mut self, tables: &Tables, time: Millis, missed: &mut Missed) {
        self.now = time;
        for due in self.timers.due(time) {
            missed.timers.insert(due.timer);
            if self.timers.expire(due) {
                self.take(tables, Input::Timer(due.timer));
            }
        }
    }
}
