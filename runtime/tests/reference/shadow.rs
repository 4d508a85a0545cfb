//! The interpreter with real data. It keeps every state that some order of work could have led to.

use std::collections::{BTreeMap, HashSet};

use crate::designs::tree::Who;
use crate::interpreter::world::{Fact, Real, Timer, World};
use crate::interpreter::{Cause, Input, Interpreter, Outcome};

/// Past these, the design is taken to be in a busy loop, or too wide to follow.
const MOST_STEPS: usize = 100;
const MOST_WORLDS: usize = 300;
/// A restart goes through so many deadlines one by one, and then only through those of timers that have not fired.
const MOST_MISSED_DEADLINES: usize = 256;
const MOST_MISSED_COMMANDS: usize = 256;
/// Every command has ended after so many milliseconds.
const LONGEST_COMMAND: u64 = 15_000;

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

    /// The node last took an input at `then`.
    pub fn restart(&mut self, is_day: bool, then: u64, now: u64) -> Result<(), GivenUp> {
        self.mark_pending(Fact::Orphan);
        self.forget(Fact::Void);
        self.take(&Cause::Schedule(is_day))?;
        self.mark_pending(Fact::Fresh);
        self.set_clock(then);
        self.settle(|world| having(world, Fact::Orphan).map(interruption).collect())?;

        let (start, interpreter) = (self.worlds.clone(), self.interpreter);
        self.go_through(now, &[])?;
        let mut by_repeated: BTreeMap<Vec<Who>, Vec<World>> = BTreeMap::new();
        for world in std::mem::take(&mut self.worlds) {
            let idle = world.minds.iter().filter(|(_, mind)| !mind.facts.contains(&Fact::Pending));
            let repeated = idle.map(|(&who, _)| who).filter(|&who| interpreter.is_held(&world, who));
            by_repeated.entry(repeated.collect()).or_default().push(world);
        }
        // An actuator is not held again if it would be safe by now, had no command been waited for.
        for (repeated, patient) in by_repeated {
            let mut hurried = Self { interpreter, worlds: start.clone(), may_fault: false };
            if !repeated.is_empty() {
                hurried.go_through(now, &repeated)?;
            }
            let ends_a_hold = |world: &World| repeated.iter().any(|&who| !interpreter.is_held(world, who));
            self.worlds.extend(hurried.worlds.extract_if(|world| ends_a_hold(world)));
            if hurried.may_fault || !hurried.worlds.is_empty() {
                self.worlds.extend(patient);
            }
        }
        self.forget(Fact::Fresh);
        Ok(())
    }

    fn mark_pending(&mut self, fact: Fact) {
        self.change(|world| {
            for who in having(world, Fact::Pending).collect::<Vec<_>>() {
                world.mind_mut(who).facts.insert(fact);
            }
        });
    }

    fn forget(&mut self, fact: Fact) {
        self.change(|world| {
            for who in having(world, fact).collect::<Vec<_>>() {
                world.mind_mut(who).facts.remove(&fact);
            }
        });
    }

    /// Cuts short the commands that would have left a safe state long ago, and all of them while one
    /// of the `hurried` is out of its own.
    fn cut_short(&mut self, now: u64, hurried: &[Who]) -> Result<(), GivenUp> {
        let (interpreter, mut done) = (self.interpreter, HashSet::new());
        while !self.worlds.is_empty() {
            for mut world in std::mem::take(&mut self.worlds) {
                let (real, is_held) = (world.real.as_ref().unwrap(), |who| interpreter.is_held(&world, who));
                let is_hurried = hurried.iter().any(|&who| is_held(who));
                let missed = having(&world, Fact::Pending).find(|&who| {
                    !world.minds[&who].facts.contains(&Fact::Fresh)
                        && real.cut_short.get(&who) != Some(&MOST_MISSED_COMMANDS)
                        && (is_hurried || real.now + LONGEST_COMMAND <= now && is_held(who))
                });
                let Some(who) = missed else {
                    done.insert(world);
                    continue;
                };
                *world.real.as_mut().unwrap().cut_short.entry(who).or_default() += 1;
                world.mind_mut(who).facts.remove(&Fact::Void);
                self.keep(interpreter.take(&world, &interruption(who)));
            }
            self.settle(|_| Vec::new())?;
            if self.worlds.len() + done.len() >= MOST_WORLDS {
                return Err(GivenUp);
            }
        }
        self.worlds = done;
        Ok(())
    }

    fn go_through(&mut self, now: u64, hurried: &[Who]) -> Result<(), GivenUp> {
        let mut caught_up = HashSet::new();
        for round in 0.. {
            self.cut_short(now, hurried)?;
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
        self.change(|world| {
            let real = world.real.as_mut().unwrap();
            (real.now, real.missed, real.cut_short) = (now, Default::default(), Default::default());
        });
        self.fire_timers()
    }
}

fn having(world: &World, fact: Fact) -> impl Iterator<Item = Who> {
    world.minds.iter().filter(move |(_, mind)| mind.facts.contains(&fact)).map(|(&who, _)| who)
}

fn interruption(who: Who) -> Cause {
    Cause::Input(who, Input::Interrupted)
}

fn due_by(world: &World, time: u64) -> impl Iterator<Item = ((Who, Timer), u64)> {
    let timers = world.minds.iter().flat_map(|(&who, mind)| mind.timers.iter().map(move |it| (who, it)));
    timers.map(|(who, (&timer, &deadline))| ((who, timer), deadline)).filter(move |(_, it)| *it <= time)
}
