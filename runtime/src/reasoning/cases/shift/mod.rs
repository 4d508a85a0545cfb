//! Plans one worker's shift from the plans of like shifts, follows it, and learns from it.

mod bookings;
pub mod experience;
mod planning;
mod search;

use std::collections::BTreeSet;
use std::sync::Arc;

use experience::{Case, Description, Token};
use netwright_model::program::cases::{Shift as Drawn, field};
use netwright_model::program::reasoner::Call;
use netwright_model::value::Value;
use netwright_model::words::counted;
use serde::{Deserialize, Serialize};

use super::book::Book;
use super::rows::{self, Key, Seconds};
use super::{percent, publish};
use crate::engine::Millis;

/// Past so many tasks and incidents that are over, the oldest are forgotten.
const MOST_PAST: usize = 500;
const MOST_WISHES: usize = 100;
/// Further off than any shift's end.
const EVER: Seconds = 1 << 40;

#[derive(Clone)]
pub struct Planner {
    drawn: Arc<Drawn>,
    pub book: Book<Case>,
    pub shift: Shift,
}

/// The shift that is under way, or else the last. Times count from its beginning.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shift {
    /// How many have begun.
    number: u64,
    pub is_open: bool,
    /// It was open when its run ended, and may be resumed.
    is_cut_short: bool,
    /// In seconds on the minds' clock.
    pub began: Seconds,
    /// When the worker came on duty. Their minutes count from here, and the tasks' windows do not.
    joined: Option<Seconds>,
    pub length: Seconds,
    pub past: Vec<(Slot, Outcome)>,
    pub plan: Vec<Slot>,
    /// Whether the plan's first task is still the one that the worker is at, or is to go to.
    holds: bool,
    is_overdue: bool,
    /// Tasks that are not left out for any number of lesser ones.
    urgent: BTreeSet<Key>,
    /// Those which, in the next plan only, may also take what others have booked for lesser ones.
    insisted: BTreeSet<Key>,
    /// The tasks that do not fit, each with its title.
    pub left: Vec<(Key, String)>,
    problem: Option<Description>,
    /// A person's revisions, the newest first.
    wishes: Vec<(Token, Token)>,
    pub cases: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// Absent for an incident.
    pub task: Option<Key>,
    /// Its record's. Absent once the task is over and its key is free for another.
    identity: Option<u32>,
    token: Token,
    pub title: String,
    pub priority: i64,
    pub start: Seconds,
    pub end: Seconds,
    /// As planned, however long it overruns.
    takes: Seconds,
    /// When it has had its most time, or its window closes.
    due: Seconds,
    latest: Seconds,
    position: Vec<f64>,
    pub resources: Vec<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Done,
    Late,
    Failed,
    Incident,
}

/// As in `1:05`.
pub fn hours_and_minutes(time: Seconds) -> String {
    format!("{}:{:02}", time / 3600, time / 60 % 60)
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.lasting(self.end - self.start))
    }
}

impl Slot {
    fn lasting(&self, time: Seconds) -> String {
        format!("{} (+{}, {} min)", self.title, hours_and_minutes(self.start), (time + 30) / 60)
    }
}

impl Planner {
    pub fn new(drawn: &Arc<Drawn>, shift: Shift, cases: &Value) -> Self {
        Self { drawn: Arc::clone(drawn), book: Book::new(cases), shift }
    }

    pub fn call(
        &mut self,
        call: Call,
        belief: &mut Value,
        arguments: &[Value],
        now: Millis,
        tables: &[Value],
    ) -> Vec<String> {
        let clock = (now / 1000).cast_signed();
        if call == Call::Plan && !self.shift.is_open {
            let (number, insisted) = (self.shift.number + 1, std::mem::take(&mut self.shift.insisted));
            self.shift = Shift { number, is_open: true, began: clock, insisted, ..Shift::default() };
        }
        if matches!(call, Call::Plan | Call::Review) {
            self.shift.free_keys(rows::table(tables, self.drawn.tasks));
        }
        let now = clock - self.shift.began;
        let why = match (call, arguments) {
            (Call::Resume, _) => self.shift.resume(),
            (Call::Insist, [tasks]) => {
                self.shift.insisted = tasks.items().iter().filter_map(rows::key).collect();
                None
            }
            _ if !self.shift.is_open => None,
            (Call::Plan, [tasks, minutes, bookings]) => {
                self.shift.allow(rows::seconds(minutes).unwrap_or(0), now);
                self.plan(tasks, bookings, now, tables)
            }
            (Call::Finish, [went_well]) => self.shift.finish(*went_well == Value::Bool(true), now),
            (Call::Revise, [first, then]) => Some(self.shift.revise([first, then].map(rows::key))),
            (Call::Incident, [minutes]) => {
                rows::seconds(minutes).filter(|it| *it > 0).map(|it| self.shift.incident(it, now))
            }
            (Call::Close, _) => self.close(),
            _ => None,
        };
        self.shift.is_overdue = self.shift.due().is_some_and(|due| now > due);
        self.shift.cases = self.book.count(&self.drawn.memory);
        let reasons = Vec::from_iter(why);
        publish(belief, self.shift.fields(), &reasons);
        reasons
    }

    fn close(&mut self) -> Option<String> {
        let shift = &mut self.shift;
        shift.is_open = false;
        let done =
            || shift.past.iter().filter(|(_, outcome)| *outcome == Outcome::Done).map(|(slot, _)| slot);
        let weight = |slot: &Slot| slot.priority as f64;
        let planned: f64 = shift.past.iter().map(|(slot, _)| slot).chain(&shift.plan).map(weight).sum();
        let efficiency = done().map(weight).sum::<f64>() / Some(planned).filter(|it| *it > 0.0)?;
        let (carried_out, needed) = (percent(efficiency), percent(self.drawn.retention));
        if efficiency + 1e-9 < self.drawn.retention {
            return Some(format!(
                "does not retain the shift: {carried_out} of its plan was carried out, and it needs {needed}"
            ));
        }
        // One that was finished before its start was done early, and nobody knows for how long.
        let step = |(slot, outcome): &(Slot, Outcome)| {
            let took = Some(slot.end - slot.start).filter(|it| *it > 0);
            matches!(outcome, Outcome::Done | Outcome::Late).then_some((slot.token, slot.start, took))
        };
        let done = shift.past.iter().filter_map(step).collect();
        let case = Case { problem: shift.problem.clone()?, done, wishes: shift.wishes.clone(), efficiency };
        self.book.retain(case, &self.drawn.memory);
        let known = counted(self.book.count(&self.drawn.memory), "shift");
        Some(format!("retains the shift: {carried_out} of its plan was carried out. It knows {known}"))
    }
}

impl Shift {
    /// The next plan begins another shift, unless this one is resumed first.
    pub fn cut_short(&mut self) {
        self.is_cut_short |= std::mem::take(&mut self.is_open);
    }

    fn resume(&mut self) -> Option<String> {
        self.is_open |= self.is_cut_short;
        std::mem::take(&mut self.is_cut_short).then(|| "goes on with the shift that was cut short".to_owned())
    }

    fn due(&self) -> Option<Seconds> {
        self.plan.first().filter(|_| self.is_open && self.holds).map(|slot| slot.due)
    }

    /// When the next task becomes overdue, on the minds' clock.
    pub fn deadline(&self) -> Option<Millis> {
        let due = self.due().filter(|_| !self.is_overdue)?;
        Millis::try_from(self.began + due + 1).ok().map(|it| it.saturating_mul(1000))
    }

    /// A worker who has no time is off duty, so their shift has ended or is yet to begin.
    fn allow(&mut self, time: Seconds, now: Seconds) {
        self.length = if time > 0 { *self.joined.get_or_insert(now) + time } else { self.length.min(now) };
    }

    /// A task that is over keeps its key only while its record is there, and is for the same work.
    fn free_keys(&mut self, tasks: &Value) {
        for (slot, _) in &mut self.past {
            let record = slot.task.and_then(|task| rows::find(tasks, task));
            slot.identity = slot.identity.filter(|own| record.is_some_and(|it| it.identity() == *own));
        }
    }

    fn fields(&self) -> [(&'static str, Value); 6] {
        let plan = if self.is_open { &self.plan[..] } else { &[] };
        let tasks = || plan.iter().filter_map(|slot| slot.task);
        // The first task may be under way at any time, so it gives no priority by which to be outbid.
        let bookings = plan.iter().enumerate().flat_map(|(at, slot)| {
            slot.resources.iter().map(move |&resource| {
                let booking = [resource, self.began + slot.start, self.began + slot.end];
                rows::list(booking.into_iter().chain((at > 0).then_some(slot.priority)))
            })
        });
        [
            (field::NEXT, tasks().next().map(rows::value).unwrap_or_default()),
            (field::TASKS, rows::list(tasks())),
            (
                field::AGENDA,
                Value::List(plan.iter().map(|slot| Value::Text(slot.lasting(slot.takes).into())).collect()),
            ),
            (field::LEFT, rows::list(self.left.iter().map(|(task, _)| *task))),
            (field::BOOKINGS, Value::List(bookings.collect())),
            (field::OVERDUE, Value::Bool(self.is_overdue)),
        ]
    }

    fn note(&mut self, slot: Slot, outcome: Outcome) {
        self.past.push((slot, outcome));
        self.past.drain(..self.past.len().saturating_sub(MOST_PAST));
        self.holds = false;
    }

    fn finish(&mut self, went_well: bool, now: Seconds) -> Option<String> {
        let slot = (!self.plan.is_empty()).then(|| self.plan.remove(0))?;
        let (outcome, how) = match went_well {
            false => (Outcome::Failed, "has failed"),
            true if now > slot.latest => (Outcome::Late, "is done late"),
            true => (Outcome::Done, "is done"),
        };
        // The worker is back from any incident.
        self.past.iter_mut().for_each(|(earlier, _)| earlier.end = earlier.end.min(now));
        let why = format!("{} {how}", slot.title);
        self.note(Slot { start: slot.start.min(now), end: now, ..slot }, outcome);
        Some(why)
    }

    fn revise(&mut self, tasks: [Option<Key>; 2]) -> String {
        let slots = tasks.map(|task| self.plan.iter().find(|slot| slot.task == task));
        let ([Some(first), Some(then)], true) = (slots, tasks[0] != tasks[1]) else {
            return "a revision needs two tasks that are in the plan".to_owned();
        };
        let (wish, why) =
            ((first.token, then.token), format!("a person wants {} before {}", first.title, then.title));
        self.wishes.retain(|&other| other != wish && other != (wish.1, wish.0));
        self.wishes.insert(0, wish);
        self.wishes.truncate(MOST_WISHES);
        self.holds &= self.plan[0].token != wish.1;
        why
    }

    /// A task that was under way is planned anew.
    fn incident(&mut self, takes: Seconds, now: Seconds) -> String {
        let position = self.past.last().map(|(slot, _)| slot.position.clone()).unwrap_or_default();
        let slot =
            Slot { title: "Incident".to_owned(), start: now, end: now + takes, position, ..Slot::default() };
        self.note(slot, Outcome::Incident);
        format!("an incident takes the next {} min", takes / 60)
    }
}
