//! Generated shifts, with slow and obvious ways to judge a plan for them. The benchmark uses them too.

use std::sync::Arc;

use fastrand::Rng;
use netwright_model::design::{self, CaseMemory};
use netwright_model::program::cases;
use netwright_model::program::reasoner::Call;
use netwright_model::value::Value;
use netwright_runtime::reasoning::cases::shift::{Outcome, Planner, Shift, Slot};

const PACE: i64 = 50;

/// Times are in minutes.
#[derive(Clone, Debug)]
pub struct Task {
    pub id: i64,
    pub priority: i64,
    pub times: [i64; 2],
    pub window: [i64; 2],
    pub position: [i64; 2],
    pub resources: Vec<i64>,
    /// How long it really tends to take, which no record says.
    pub truth: f64,
}

#[derive(Clone, Debug)]
pub struct Ward {
    pub tasks: Vec<Task>,
    pub minutes: i64,
    /// Of the resources 1, 2 and 3.
    pub units: [i64; 3],
    /// The other workers' resources, from and until which minute.
    pub others: Vec<[i64; 3]>,
}

/// A planner with the clock of its shift.
pub struct Nurse {
    pub planner: Planner,
    pub belief: Value,
    /// In seconds.
    pub now: i64,
}

pub fn number(number: i64) -> Value {
    Value::number(number as f64)
}

pub fn numbers(all: impl IntoIterator<Item = i64>) -> Value {
    Value::List(all.into_iter().map(number).collect())
}

pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::table(fields.map(|(name, value)| (Value::Text(name.into()), value)))
}

pub fn settings(keeps: u32) -> cases::Shift {
    let design::Shift { effort, retention, memory, .. } = design::Shift::default();
    let (tasks, users, resources) = (0.into(), Some(1.into()), Some(2.into()));
    cases::Shift {
        tasks,
        users,
        resources,
        pace: PACE as f64,
        effort,
        retention,
        memory: CaseMemory { keeps, ..memory },
    }
}

impl Ward {
    /// The tasks' middle times fill `load` of the shift. A third have a window, and a third need resources.
    pub fn random(chance: &mut Rng, count: usize, load: f64) -> Self {
        let minutes = (count as f64 * 15.0 / load) as i64;
        let task = |id| {
            let least = chance.i64(3..=13);
            let (times, opens) = ([least, least + 2 * chance.i64(2..=12)], chance.i64(0..=minutes * 2 / 3));
            Task {
                id,
                priority: chance.i64(1..=5),
                times,
                window: if chance.u8(..3) == 0 {
                    [opens, opens + times[1] + minutes / 5]
                } else {
                    [0, 2 * minutes]
                },
                position: [chance.i64(-70..=70), chance.i64(-20..=20)],
                resources: (0..[0, 0, 0, 0, 1, 2][chance.usize(..6)]).map(|_| chance.i64(1..=3)).collect(),
                truth: times[0] as f64 + chance.f64() * (times[1] - times[0]) as f64,
            }
        };
        let tasks = (1..=count as i64).map(task).collect();
        let booking = |_| {
            let from = chance.i64(0..minutes);
            [chance.i64(1..=3), from, from + chance.i64(5..=30)]
        };
        Self { tasks, minutes, units: [1, 2, 2], others: (0..count / 2).map(booking).collect() }
    }

    /// With each task's time known exactly.
    pub fn exact(mut self) -> Self {
        for task in &mut self.tasks {
            task.times = [(task.times[0] + task.times[1]) / 2; 2];
        }
        self
    }

    /// One day of this routine: each task is left out one day in ten.
    pub fn day(&self, chance: &mut Rng) -> Self {
        Self { tasks: self.tasks.iter().filter(|_| chance.u8(..10) > 0).cloned().collect(), ..self.clone() }
    }

    pub fn task(&self, slot: &Slot) -> &Task {
        self.tasks.iter().find(|it| Some(it.id) == slot.task).unwrap()
    }

    fn tables(&self) -> [Value; 3] {
        let task = |it: &Task| {
            let ([min_time, max_time], [earliest, latest]) = (it.times.map(number), it.window.map(number));
            record([
                ("type", number(it.id % 7)),
                ("user", number(it.id)),
                ("priority", number(it.priority)),
                ("min_time", min_time),
                ("max_time", max_time),
                ("earliest", earliest),
                ("latest", latest),
                ("resources", numbers(it.resources.clone())),
            ])
        };
        [
            Value::table(self.tasks.iter().map(|it| (number(it.id), task(it)))),
            Value::table(
                self.tasks.iter().map(|it| (number(it.id), record([("position", numbers(it.position))]))),
            ),
            Value::table(
                (1..).zip(self.units).map(|(id, units)| (number(id), record([("units", number(units))]))),
            ),
        ]
    }

    /// In seconds.
    pub fn walk(from: Option<&Task>, to: &Task) -> i64 {
        let metres =
            from.map_or(0, |from| (0..2).map(|at| (from.position[at] - to.position[at]).abs()).sum());
        (metres * 60 + PACE - 1) / PACE
    }

    /// Whether each of its resources has a unit for it in every minute that these seconds touch.
    pub fn has_resources(&self, task: &Task, start: i64, end: i64) -> bool {
        (start / 60..(end + 59) / 60).all(|minute| {
            task.resources.iter().all(|&resource| {
                let own = task.resources.iter().filter(|it| **it == resource).count();
                let others =
                    self.others.iter().filter(|it| it[0] == resource && (it[1]..it[2]).contains(&minute));
                (own + others.count()) as i64 <= self.units[resource as usize - 1]
            })
        })
    }

    /// The priorities that a plan leaves out, and the sum of each other's priority times its end.
    pub fn cost(&self, plan: &[Slot]) -> (i64, i64) {
        let planned: i64 = plan.iter().map(|slot| self.task(slot).priority).sum();
        let waiting = plan.iter().map(|slot| self.task(slot).priority * slot.end).sum();
        (self.tasks.iter().map(|it| it.priority).sum::<i64>() - planned, waiting)
    }

    /// The least cost of any order of any of the tasks, for a ward that is [`Self::exact`].
    pub fn optimum(&self) -> (i64, i64) {
        self.best_of(&self.tasks.iter().collect::<Vec<_>>(), None, 0)
    }

    fn best_of(&self, rest: &[&Task], last: Option<&Task>, now: i64) -> (i64, i64) {
        let next = rest.iter().filter_map(|&task| {
            let (first, takes) =
                ((now + Self::walk(last, task)).max(task.window[0] * 60), task.times[0] * 60);
            let starts = [first].into_iter().chain((first / 60 + 1..).map(|minute| minute * 60));
            let mut starts =
                starts.take_while(|start| start + takes <= task.window[1].min(self.minutes) * 60);
            let end = starts.find(|&start| self.has_resources(task, start, start + takes))? + takes;
            let rest: Vec<_> = rest.iter().copied().filter(|it| it.id != task.id).collect();
            let (left_out, waiting) = self.best_of(&rest, Some(task), end);
            Some((left_out, waiting + task.priority * end))
        });
        next.chain([(rest.iter().map(|it| it.priority).sum(), 0)]).min().unwrap()
    }
}

impl Nurse {
    pub fn new(settings: cases::Shift, cases: &Value) -> Self {
        Self {
            planner: Planner::new(&Arc::new(settings), Shift::default(), cases),
            belief: Value::Missing,
            now: 0,
        }
    }

    pub fn call(&mut self, call: Call, arguments: &[Value], tables: &[Value]) -> String {
        self.planner.call(call, &mut self.belief, arguments, self.now as u64 * 1000, tables).concat()
    }

    pub fn plan(&mut self, ward: &Ward) -> String {
        if !self.planner.shift.is_open {
            self.now = 0;
        }
        let booking = |&[resource, from, until]: &[i64; 3]| numbers([resource, from * 60, until * 60]);
        let others = Value::table([(number(2), Value::List(ward.others.iter().map(booking).collect()))]);
        let arguments = [numbers(ward.tasks.iter().map(|it| it.id)), number(ward.minutes), others];
        self.call(Call::Plan, &arguments, &ward.tables())
    }

    pub fn slots(&self) -> &[Slot] {
        &self.planner.shift.plan
    }

    pub fn finish(&mut self, at: i64, went_well: bool) {
        self.now = at;
        self.call(Call::Finish, &[Value::Bool(went_well)], &[]);
    }

    /// Carries the plan out to the second, and ends the shift.
    pub fn follow(&mut self) -> String {
        while let Some(slot) = self.slots().first() {
            self.finish(slot.end, true);
        }
        self.call(Call::Close, &[], &[])
    }

    /// Works a shift whose tasks take their true times, give or take 15%, and plans again after each.
    pub fn work(&mut self, ward: &Ward, chance: &mut Rng) -> Worked {
        let noise: Vec<_> =
            (0..=ward.tasks.last().map_or(0, |it| it.id)).map(|_| 0.85 + 0.3 * chance.f64()).collect();
        self.plan(ward);
        let mut errors = Vec::new();
        while let Some(slot) = self.slots().first() {
            let task = ward.task(slot);
            let end = slot.start + (task.truth * noise[task.id as usize] * 60.0) as i64;
            errors.push((end - slot.end).abs() as f64 / 60.0);
            self.finish(end, true);
            self.plan(ward);
        }
        let done = self.planner.shift.past.iter().filter(|it| it.1 == Outcome::Done).map(|it| it.0.clone());
        let (done, all): (Vec<_>, i64) = (done.collect(), ward.tasks.iter().map(|it| it.priority).sum());
        let (missed, waiting) = ward.cost(&done);
        self.call(Call::Close, &[], &[]);
        Worked {
            missed: 100.0 * missed as f64 / all as f64,
            end: waiting as f64 / 60.0 / (all - missed) as f64,
            error: errors.iter().sum::<f64>() / errors.len() as f64,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Worked {
    /// The percentage of the priorities that was not done in time.
    pub missed: f64,
    /// The mean minute at which the others were done, weighted by priority.
    pub end: f64,
    /// By how many minutes a task missed the time that was planned for it, on average.
    pub error: f64,
}

/// A planner without memory and one with it work the same days of a routine. Gives their means over the
/// second half of those. With `is_exact` every task takes just the time that is planned.
pub fn compare(seed: u64, count: usize, days: u64, is_exact: bool, effort: u32) -> [Worked; 2] {
    let routine = Ward::random(&mut Rng::with_seed(seed), count, 1.0);
    let routine = if is_exact { routine.exact() } else { routine };
    [0, 1000].map(|keeps| {
        let settings = cases::Shift { effort, ..settings(keeps) };
        let (mut nurse, mut mean) = (Nurse::new(settings, &Value::Missing), Worked::default());
        for day in 0..days {
            let chance = &mut Rng::with_seed(seed << 16 | day);
            let ward = routine.day(chance);
            let worked = if is_exact {
                nurse.plan(&ward);
                let ((missed, waiting), (all, _)) = (ward.cost(nurse.slots()), ward.cost(&[]));
                nurse.follow();
                Worked {
                    missed: 100.0 * missed as f64 / all as f64,
                    end: waiting as f64 / 60.0 / (all - missed) as f64,
                    error: 0.0,
                }
            } else {
                nurse.work(&ward, chance)
            };
            let share = if day < days / 2 { 0.0 } else { 1.0 / (days - days / 2) as f64 };
            mean.missed += share * worked.missed;
            mean.end += share * worked.end;
            mean.error += share * worked.error;
        }
        mean
    })
}

/// How a planner without memory does against brute force.
#[derive(Debug, Default)]
pub struct Gap {
    pub optimal: usize,
    /// The shifts in which it leaves out more priority than it must.
    pub leaves_more: usize,
    /// For each other shift, by what percentage its weighted ends are later.
    pub later: Vec<f64>,
}

pub fn gap(shifts: u64, count: usize) -> Gap {
    let mut gap = Gap::default();
    for seed in 0..shifts {
        let ward = Ward::random(&mut Rng::with_seed(seed), count, [0.7, 0.9, 1.1][seed as usize % 3]).exact();
        let mut nurse = Nurse::new(settings(0), &Value::Missing);
        nurse.plan(&ward);
        let (found, best) = (ward.cost(nurse.slots()), ward.optimum());
        assert!(found >= best, "seed {seed}: {found:?} beats the optimum {best:?}");
        gap.optimal += usize::from(found == best);
        if found.0 > best.0 {
            gap.leaves_more += 1;
        } else {
            gap.later.push(100.0 * (found.1 - best.1) as f64 / best.1.max(1) as f64);
        }
    }
    gap
}
