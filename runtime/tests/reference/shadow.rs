//! The interpreter with real data. It keeps every state that some order of work could have led to.

use std::collections::HashSet;

use crate::designs::tree::Who;
use crate::interpreter::world::{Fact, Real, Timer, World};
use crate::interpreter::{Cause, Input, Interpreter, Outcome};

/// Past these, the design is taken to be in a busy loop, or too wide to follow.
const MOST_STEPS: usize = 100;
const MOST_WORLDS: usize = 300;
/// A restart goes through so many deadlines one by one, and then only through those of timers that have not fired.
const MOST_MISSED_DEADLINES: usize = 256;

pub struct GivenUp;

pub struct Shadow<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub worlds: HashSet<World>,
    pub may_fault: bool,
}

impl<'a> Shadow<'a> {
    pub fn start(interpreter: &'a Interpreter, real: Real, is_day: bool) -> Result<Self, GivenUp> {
        let mut shadow = Self { interpreter, worlds: HashSet::new(), may_fault: false };
        shadow.keep(interpreter.start(Some(real), is_day));
        shadow.settle(|_| Vec::new())?;
        Ok(shadow)
    }

    fn keep(&mut self, outcomes: Vec<Outcome>) {
        self.may_fault |= outcomes.iter().any(|outcome| outcome.end.is_err());
        self.worlds.extend(outcomes.into_iter().filter_map(|outcome| outcome.end.ok()));
    }

    /// Does all work, and whenever there is none, takes any of the inputs that are still `queued`.
    fn settle(&mut self, queued: impl Fn(&World) -> Vec<Cause>) -> Result<(), GivenUp> {
        let mut settled = HashSet::new();
        for _ in 0..MOST_STEPS {
            for world in std::mem::take(&mut self.worlds) {
                let work = self.interpreter.work(&world);
                let causes = if work.is_empty() { queued(&world) } else { work };
                causes.iter().for_each(|cause| self.keep(self.interpreter.take(&world, cause)));
                settled.extend(causes.is_empty().then_some(world));
            }
            match self.worlds.len() {
                0 => {
                    self.worlds = settled;
                    return Ok(());
                }
                MOST_WORLDS.. => break,
                _ => {}
            }
        }
        Err(GivenUp)
    }

    pub fn change(&mut self, change: impl Fn(&mut World)) {
        let changed = std::mem::take(&mut self.worlds).into_iter().map(|mut world| {
            change(&mut world);
            world
        });
        self.worlds = changed.collect();
    }

    pub fn take(&mut self, cause: &Cause) -> Result<(), GivenUp> {
        for world in std::mem::take(&mut self.worlds) {
            self.keep(self.interpreter.take(&world, cause));
        }
        self.settle(|_| Vec::new())
    }

    pub fn set_clock(&mut self, now: u64) {
        self.change(|world| world.real.as_mut().unwrap().now = now);
    }

    /// Fires the timers that are overdue now, the earliest first.
    pub fn fire_timers(&mut self) -> Result<(), GivenUp> {
        self.change(|world| {
            let now = world.real.as_ref().unwrap().now;
            for (who, mind) in world.minds.clone() {
                let due = mind.timers.iter().filter(|(_, deadline)| **deadline <= now);
                world.mind_mut(who).facts.extend(due.map(|(&timer, _)| Fact::Due(timer)));
            }
        });
        self.settle(|world| {
            let mut due = Vec::new();
            for (&who, mind) in &world.minds {
                let timers = mind.timers.iter().filter(|(timer, _)| mind.facts.contains(&Fact::Due(**timer)));
                due.extend(
                    timers.map(|(&timer, &deadline)| (deadline, Cause::Input(who, Input::Timer(timer)))),
                );
            }
            let first = due.iter().map(|(deadline, _)| *deadline).min();
            due.into_iter().filter(|(deadline, _)| Some(*deadline) == first).map(|(_, cause)| cause).collect()
        })
    }

    pub fn restart(&mut self, is_day: bool, now: u64) -> Result<(), GivenUp> {
        let having = |world: &World, fact: Fact| -> Vec<Who> {
            world.minds.iter().filter(|(_, mind)| mind.facts.contains(&fact)).map(|(&who, _)| who).collect()
        };
        self.change(|world| {
            having(world, Fact::Pending)
                .into_iter()
                .for_each(|who| _ = world.mind_mut(who).facts.insert(Fact::Orphan))
        });
        self.change(|world| {
            having(world, Fact::Void)
                .into_iter()
                .for_each(|who| _ = world.mind_mut(who).facts.remove(&Fact::Void))
        });
        self.take(&Cause::Schedule(is_day))?;
        self.settle(|world| {
            having(world, Fact::Orphan).into_iter().map(|who| Cause::Input(who, Input::Interrupted)).collect()
        })?;
        let mut caught_up = HashSet::new();
        for round in 0.. {
            let next_deadline = |world: &World| {
                let missed = &world.real.as_ref().unwrap().missed;
                let has_a_turn = |timer: &_| round < MOST_MISSED_DEADLINES || !missed.contains(timer);
                due_by(world, now).filter(|(timer, _)| has_a_turn(timer)).map(|(_, deadline)| deadline).min()
            };
            caught_up.extend(self.worlds.extract_if(|world| next_deadline(world).is_none()));
            if self.worlds.is_empty() {
                break;
            }
            self.change(|world| {
                let deadline = next_deadline(world).unwrap();
                let due: Vec<_> = due_by(world, deadline).map(|(timer, _)| timer).collect();
                let real = world.real.as_mut().unwrap();
                real.now = deadline;
                real.missed.extend(due);
            });
            self.fire_timers()?;
        }
        self.worlds = caught_up;
        self.change(|world| world.real.as_mut().unwrap().missed.clear());
        self.set_clock(now);
        self.fire_timers()
    }
}

fn due_by(world: &World, time: u64) -> impl Iterator<Item = ((Who, Timer), u64)> {
    let timers = world.minds.iter().flat_map(|(&who, mind)| mind.timers.iter().map(move |it| (who, it)));
    timers.map(|(who, (&timer, &deadline))| ((who, timer), deadline)).filter(move |(_, it)| *it <= time)
}
