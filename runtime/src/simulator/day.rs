//! Runs a design through simulated days, and tallies how it serves them.

use std::sync::Arc;

use fastrand::Rng;
use netwright_model::device::Amount;
use netwright_model::experiment::{Chance, Experiment, Given, Target};
use netwright_model::expr::Expr;
use netwright_model::id::InstanceId;
use netwright_model::probe::Seen;
use netwright_model::program::{NoteKind, Program};
use netwright_model::scenario::{LocalTime, Scenario};
use netwright_model::site::Site;
use netwright_model::value::Value;

use super::{Happening, StepError, World};
use crate::engine::{Event, Millis};

const HOUR: Millis = Experiment::DAY / 24;

/// What happened in some stretch of time. A task counts where it began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub tasks: f64,
    pub successes: f64,
    /// In seconds. A task that does not succeed counts with its deadline.
    pub waited: f64,
    /// The sum over the ticks at which it was judged, and their number.
    pub quality: f64,
    pub judged: f64,
    pub messages: f64,
    pub cost: f64,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, it| Self {
            tasks: sum.tasks + it.tasks,
            successes: sum.successes + it.successes,
            waited: sum.waited + it.waited,
            quality: sum.quality + it.quality,
            judged: sum.judged + it.judged,
            messages: sum.messages + it.messages,
            cost: sum.cost + it.cost,
        })
    }
}

/// One program under one experiment. Each day is a fresh run from midnight, so days are independent.
pub struct Trial {
    experiment: Experiment,
    /// For each day of the week, from Monday.
    midnights: Vec<World>,
    /// For each transition, who sends a message when it fires.
    senders: Vec<Box<[InstanceId]>>,
}

struct Day<'a> {
    trial: &'a Trial,
    /// The world's variables.
    values: Vec<Value>,
    /// Seeds each expression's own draws, so that a design cannot change the weather by what it does.
    seeds: Rng,
    hour: f64,
    spent: f64,
    /// The cost since the last tick, up to `metered`.
    spending: f64,
    metered: Millis,
    /// The cost of an hour since then.
    power: f64,
    load_seed: u64,
    /// For each instance.
    per_message: Vec<f64>,
    fed: Vec<Option<Value>>,
    /// When the task under way began.
    task: Option<Millis>,
    /// What the messages since then add to its time.
    delay: Millis,
    hours: [Tally; 24],
}

impl Trial {
    pub fn new(experiment: Experiment, program: &Arc<Program>, site: &Site) -> Result<Self, StepError> {
        let midnight = |day| {
            let mut scenario = Scenario::default();
            scenario.start =
                Some(LocalTime(Scenario::START.date().saturating_add(jiff::Span::new().days(day)).into()));
            World::unstarted(Arc::clone(program), site, &scenario)
        };
        let senders = |id| {
            let sends = program.notes_of(id).filter(|note| matches!(note.kind, NoteKind::Send { .. }));
            sends.filter_map(|note| note.instance).collect()
        };
        Ok(Self {
            experiment,
            midnights: (0..7).map(midnight).collect::<Result<_, _>>()?,
            senders: (0..program.firings.len()).map(|id| senders(id.into())).collect(),
        })
    }

    /// The tally of each hour. The same seed and number give every program the same day.
    pub fn day(&self, seed: u64, number: u32) -> Result<[Tally; 24], StepError> {
        let (experiment, mut world) = (&self.experiment, self.midnights[number as usize % 7].clone());
        let mut day = Day {
            trial: self,
            values: Vec::new(),
            seeds: Rng::with_seed(mixed(seed, number.into())),
            hour: 0.0,
            spent: 0.0,
            spending: 0.0,
            metered: 0,
            power: 0.0,
            load_seed: 0,
            per_message: vec![0.0; world.engine().program().agents.len()],
            fed: vec![None; experiment.feeds.len()],
            task: None,
            delay: 0,
            hours: Default::default(),
        };
        world.begin();
        let case = experiment.cases.get(number as usize % experiment.cases.len().max(1));
        for (at, (start, _)) in experiment.world.iter().enumerate() {
            let set = case.into_iter().flatten().rfind(|(variable, _)| *variable == at);
            let value = day.draw(&world, set.map_or(start, |(_, value)| value));
            day.values.push(value);
        }
        while world.now() < Experiment::DAY {
            day.tick(&mut world)?;
        }
        // A task of the last minutes gets its time too.
        let (hours, left) =
            (day.hours, day.task.map(|began| (began + experiment.deadline).saturating_sub(world.now())));
        world.wait(left.unwrap_or(0), &mut |world| day.follow(world))?;
        (day.hours[23].messages, day.hours[23].cost) = (hours[23].messages, hours[23].cost);
        day.close(None);
        Ok(day.hours)
    }
}

impl Day<'_> {
    fn eval(&self, world: &World, expr: &Expr<Seen>, seed: u64) -> Value {
        world.eval(expr, &|seen| self.own(seen, seed))
    }

    /// What the evaluation itself supplies.
    fn own(&self, seen: &Seen, seed: u64) -> Value {
        match *seen {
            Seen::Local(at) => match Given::ALL.get(at) {
                Some((_, Given::Hour)) => Value::number(self.hour),
                Some((_, Given::Spent)) => Value::number(self.spent),
                None => self.values.get(at - Given::ALL.len()).cloned().unwrap_or_default(),
            },
            Seen::Draw(chance, place) => {
                let random = Rng::with_seed(mixed(seed, place as u64)).f64();
                let normal = || distrs::Normal::ppf(random.max(f64::EPSILON), 0.0, 1.0);
                Value::number(if chance == Chance::Random { random } else { normal() })
            }
            _ => Value::Missing,
        }
    }

    fn draw(&mut self, world: &World, expr: &Expr<Seen>) -> Value {
        let seed = self.seeds.u64(..);
        self.eval(world, expr, seed)
    }

    /// Takes no seed, since how often it is asked depends on the design.
    fn holds(&self, world: &World, condition: &Expr<Seen>) -> bool {
        self.eval(world, condition, self.seeds.get_seed() ^ world.now()) == Value::Bool(true)
    }

    fn tally(&mut self, at: Millis) -> &mut Tally {
        &mut self.hours[(at / HOUR).min(23) as usize]
    }

    fn tick(&mut self, world: &mut World) -> Result<(), StepError> {
        let (experiment, now) = (&self.trial.experiment, world.now());
        self.hour = now as f64 / HOUR as f64;
        for (at, (_, next)) in experiment.world.iter().enumerate().filter(|_| now > 0) {
            self.values[at] = self.draw(world, next);
        }
        self.load_seed = self.seeds.u64(..);
        let begins = self.draw(world, &experiment.begins) == Value::Bool(true);
        if begins {
            self.close(None);
            self.delay = 0;
        }
        for (at, (target, value)) in experiment.feeds.iter().enumerate() {
            let value = self.draw(world, value);
            let is_news = self.fed[at].as_ref() != Some(&value);
            feed(world, *target, &value, is_news);
            self.fed[at] = Some(value);
        }
        self.task = self.task.or(begins.then_some(now));
        self.follow(world);
        world.wait(experiment.tick, &mut |world| (self.follow(world), false).1)?;
        world.engine().fault().map_or(Ok(()), |reason| Err(StepError::Fault(reason.to_owned())))?;

        let quality = experiment.quality.as_ref().and_then(|quality| self.draw(world, quality).as_number());
        self.meter(world.now());
        self.spent = std::mem::take(&mut self.spending);
        let (spent, tally) = (self.spent, self.tally(now));
        tally.cost += spent;
        if let Some(quality) = quality {
            tally.quality += quality.clamp(0.0, 1.0);
            tally.judged += 1.0;
        }
        Ok(())
    }

    fn meter(&mut self, now: Millis) {
        self.spending += self.power * (now - std::mem::replace(&mut self.metered, now)) as f64 / HOUR as f64;
    }

    /// Counts the cost and the messages since the last call, and sees whether the task has ended. True if none is under way.
    fn follow(&mut self, world: &mut World) -> bool {
        let experiment = &self.trial.experiment;
        self.meter(world.now());
        self.power = self.eval(world, &experiment.load, self.load_seed).as_number().unwrap_or(0.0);
        for tariff in experiment.tariffs.iter().filter(|it| !it.in_force.is(false)) {
            if tariff.in_force.is(true) || self.holds(world, &tariff.in_force) {
                self.power += tariff.power;
                self.per_message[tariff.instance.index()] = tariff.per_message;
            }
        }
        for happening in world.take_happenings() {
            let Happening::Fired { at, transitions } = happening else { continue };
            for sender in transitions.iter().flat_map(|id| &self.trial.senders[id.index()]) {
                self.tally(at).messages += 1.0;
                self.delay = self.delay.saturating_add(self.trial.experiment.per_message);
                self.spending += self.per_message[sender.index()];
            }
        }
        match self.task.map(|began| (world.now() - began).saturating_add(self.delay)) {
            Some(waited) if waited > experiment.deadline => self.close(None),
            Some(waited) if self.holds(world, &experiment.ends) => {
                self.close(self.holds(world, &experiment.succeeds).then_some(waited))
            }
            _ => {}
        }
        self.task.is_none()
    }

    /// Ends the task under way, with its time if it succeeded.
    fn close(&mut self, success: Option<Millis>) {
        let (Some(began), deadline) = (self.task.take(), self.trial.experiment.deadline) else { return };
        let tally = self.tally(began);
        tally.tasks += 1.0;
        tally.successes += f64::from(success.is_some());
        tally.waited += success.unwrap_or(deadline) as f64 / 1000.0;
    }
}

fn mixed(seed: u64, number: u64) -> u64 {
    Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number).u64(..)
}

/// A state or a reading is told when it changes, and an event at each tick at which there is one.
fn feed(world: &mut World, target: Target, value: &Value, is_news: bool) {
    match (target, value) {
        (Target::Reading(role, quantity), _) if is_news => {
            world.sense(role, Event::Measured(role, quantity, value.as_number().and_then(Amount::new)))
        }
        (Target::State(role, states), &Value::Bool(truth)) if is_news => {
            world.report(role, states[usize::from(truth)])
        }
        (Target::Offline(role), &Value::Bool(truth)) if is_news => world.silence(role, truth),
        (Target::Press(role, event), Value::Bool(true)) => world.sense(role, Event::Pressed(role, event)),
        (Target::Input(input), Value::Bool(true)) => world.tell(Event::Operator(input)),
        (Target::Tag(role), Value::Tag(tag)) => world.show(role, tag),
        _ => {}
    }
}
