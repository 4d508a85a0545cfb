//! Stopping and going on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use netwright_model::device::{Amount, Quantity};
use netwright_model::id::{PlaceId, RoleId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Input, Program, TimerId};
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::{Asked, Board, CommandId, Engine, Learned, Mailbag, Millis, SiteData, Unfit};
use crate::driver::zigbee::LONGEST_COMMAND;

/// Past this many, as with a timer that restarts itself, only those that have not fired yet are followed.
const MOST_MISSED_DEADLINES: usize = 256;
/// For each role. A design may answer every failure with another command.
const MOST_MISSED_COMMANDS: usize = 256;

/// Everything that a settled run needs to go on after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub marking: Marking,
    pub learned: Learned,
    epoch: Millis,
    channels: Vec<VecDeque<Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mail: Vec<Mailbag>,
    deadlines: Vec<Option<Millis>>,
    pending: Vec<Option<CommandId>>,
    readings: Vec<BTreeMap<Quantity, Amount>>,
    dialled: Vec<Option<Amount>>,
    pub asked: Vec<Option<Asked>>,
    pub board: Arc<Board>,
    pub(crate) issued: u64,
    fault: Option<String>,
    /// When the run last took an input.
    time: Millis,
}

impl Engine {
    pub fn snapshot(&self) -> Snapshot {
        let (run, keys) = (&self.run, self.program().open_beliefs.iter().map(|belief| belief.key.clone()));
        Snapshot {
            marking: run.marking.clone(),
            learned: keys.zip(run.open.iter().cloned()).chain(run.memories(self.program())).collect(),
            epoch: run.epoch,
            channels: run.channels.clone(),
            mail: run.mail.clone(),
            deadlines: run.timers.deadlines(),
            pending: run.pending.clone(),
            readings: run.readings.clone(),
            dialled: run.dialled.clone(),
            asked: run.asked.clone(),
            board: Arc::clone(&run.board),
            issued: run.issued,
            fault: run.fault.clone(),
            time: run.now,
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
            snapshot.mail.len(),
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
                program.crossings().len(),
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
        // An outage may have been longer than `now` tells, and a licence that ran out in it must not count.
        run.epoch = run.epoch.max(snapshot.epoch);
        run.values = tables.values_in(&snapshot.marking);
        for (place, _) in with_ids::<PlaceId, _>(&snapshot.marking.0).filter(|(_, tokens)| **tokens > 0) {
            run.stir(tables, place);
        }
        (run.marking, run.channels, run.asked, run.issued) =
            (snapshot.marking, snapshot.channels, snapshot.asked, snapshot.issued);
        (run.readings, run.dialled, run.mail) = (snapshot.readings, snapshot.dialled, snapshot.mail);
        run.board = snapshot.board;
        run.pending.clone_from(&snapshot.pending);
        snapshot.fault.iter().for_each(|reason| run.fail(reason));
        run.settle(tables);
        // What the site says now comes first, so that nothing below acts on what it said before.
        while let Some(input) = run.schedule_change(tables) {
            run.take(tables, input);
        }
        let missed = Missed { after: run.issued, ..Missed::until(now) };
        run.now = snapshot.time.min(now);
        run.review_minds(tables);
        run.take(tables, Input::SiteChanged);
        for &command in snapshot.pending.iter().flatten() {
            if let Some(role) = run.end_command(command) {
                run.take(tables, Input::Interrupted(role));
            }
        }
        engine.catch_up(missed);
        engine.release_with_restores();
        engine.carry_mail();
        Ok(engine)
    }

    /// If only time passed from now on: when the last actuator that a timer is holding out of its safe
    /// state would be sent back to it. `None` if no timer holds any.
    pub fn end_of_holds(&self) -> Option<Millis> {
        let (mut ahead, mut end) = (self.clone(), None);
        let mut missed = Missed { hurried: self.holds().collect(), ..Missed::until(Millis::MAX) };
        ahead.stop_journal();
        while !missed.hurried.is_empty() && ahead.take_missed(&mut missed) {
            if missed.hurried.extract_if(.., |&mut role| !ahead.is_held(role)).count() > 0 {
                end = Some(ahead.now());
            }
        }
        end
    }

    fn roles(&self) -> impl Iterator<Item = RoleId> + use<> {
        (0..self.program().roles.len()).map(RoleId::from)
    }

    fn is_held(&self, role: RoleId) -> bool {
        self.commanded(role) != self.program().roles[role.index()].safe
    }

    fn holds(&self) -> impl Iterator<Item = RoleId> {
        self.roles().filter(|&role| self.is_held(role))
    }

    /// Goes through the outage, so that a door which a chain of timers and commands holds open is
    /// not opened again for the rest of that chain.
    ///
    /// A command that is recent, or leads to a safe state, is left to reach its device. Only if the
    /// wait for its result is all that would repeat a hold is it cut short like the others.
    fn catch_up(&mut self, missed: Missed) {
        let mut hurried = self.clone();
        self.go_through(missed.clone());
        let repeated: Vec<_> = self.holds().filter(|&role| self.pending(role).is_none()).collect();
        if !repeated.is_empty() {
            hurried.go_through(Missed { hurried: repeated.clone(), ..missed });
            if hurried.fault().is_none() && repeated.iter().any(|&role| !hurried.is_held(role)) {
                *self = hurried;
            }
        }
    }

    fn go_through(&mut self, mut missed: Missed) {
        while self.take_missed(&mut missed) {}
        self.fire_as_of(missed.until, &mut missed);
    }

    /// Cuts a command short as of when it was issued, or else goes to the next deadline. Says
    /// whether there was either.
    fn take_missed(&mut self, missed: &mut Missed) -> bool {
        if let Some(role) = self.missed_command(missed) {
            *missed.commands.entry(role).or_default() += 1;
            // It never leaves. The device is brought to the commanded state instead.
            self.run.outbox.remove(&role);
            self.run.pending[role.index()] = None;
            self.run.take(&self.tables, Input::Interrupted(role));
            return true;
        }
        // A timer that ticks away in one agent must not use up the turns of another's.
        let has_a_turn = |timer| missed.deadlines < MOST_MISSED_DEADLINES || !missed.timers.contains(timer);
        let due = self.run.timers.due(missed.until);
        let Some(next) = due.iter().find(|due| has_a_turn(&due.timer)) else { return false };
        missed.deadlines += 1;
        self.fire_as_of(next.deadline, missed);
        true
    }

    fn missed_command(&self, missed: &Missed) -> Option<RoleId> {
        let is_hurried = missed.hurried.iter().any(|&role| self.is_held(role));
        let is_too_late = u128::from(missed.until - self.now()) >= LONGEST_COMMAND.as_millis();
        self.roles().find(|&role| {
            self.pending(role).is_some_and(|command| command.0 > missed.after)
                && missed.commands.get(&role) != Some(&MOST_MISSED_COMMANDS)
                && (is_hurried || is_too_late && self.is_held(role))
        })
    }

    fn fire_as_of(&mut self, time: Millis, missed: &mut Missed) {
        let Self { tables, run } = self;
        run.now = time;
        for due in run.timers.due(time) {
            missed.timers.insert(due.timer);
            if run.timers.expire(due) {
                run.take(tables, Input::Timer(due.timer));
            }
        }
    }
}

/// A time in which no device answers, and how much of it has been gone through.
#[derive(Clone, Default)]
struct Missed {
    until: Millis,
    /// Commands up to this number are not of that time.
    after: u64,
    /// While any of these is out of its safe state, no command is waited for.
    hurried: Vec<RoleId>,
    deadlines: usize,
    timers: BTreeSet<TimerId>,
    commands: BTreeMap<RoleId, usize>,
}

impl Missed {
    fn until(until: Millis) -> Self {
        Self { until, ..Self::default() }
    }
}
