//! Timing an order of tasks, and looking for a better order.
//!
//! Any order gives a plan that keeps every limit: each task starts as early as it can, and one that
//! cannot be fitted is left out. So the search cannot break a limit, wherever it is cut off.

use fastrand::Rng;

use crate::reasoning::cases::rows::Seconds;

/// A change is taken if it is no worse than the order was so many tries before.
const LATE_ACCEPTANCE: usize = 16;

pub struct Problem {
    pub tasks: Vec<Job>,
    /// From each task, and then from where the worker is, to each task.
    pub walks: Vec<Vec<Seconds>>,
    /// When the worker is free.
    pub free: Seconds,
    /// Pairs of tasks that a person wants in this order.
    pub wishes: Vec<(usize, usize)>,
}

pub struct Job {
    pub priority: i64,
    /// What it costs to leave it out: its priority, unless a task is urgent.
    pub worth: i64,
    pub takes: Seconds,
    pub earliest: Seconds,
    /// For its end.
    pub latest: Seconds,
    /// When one of its resources has no unit for it, in order and apart.
    pub blocked: Vec<[Seconds; 2]>,
}

/// Less is better, and each part counts only where those before it are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// The worth of the tasks that are left out.
    pub left_out: i64,
    pub wishes_broken: usize,
    /// Each task's priority times its end.
    pub waiting: i64,
}

impl Job {
    fn start(&self, arrival: Seconds) -> Option<Seconds> {
        let mut start = arrival.max(self.earliest);
        for &[from, until] in &self.blocked[self.blocked.partition_point(|[_, until]| *until <= start)..] {
            if from >= start + self.takes {
                break;
            }
            start = until;
        }
        (start + self.takes <= self.latest).then_some(start)
    }
}

impl Problem {
    /// Also sets each task's start.
    pub fn time(&self, order: &[usize], starts: &mut [Option<Seconds>]) -> Cost {
        let (mut cost, mut now, mut last) = (Cost::default(), self.free, self.tasks.len());
        for &task in order {
            let job = &self.tasks[task];
            starts[task] = job.start(now + self.walks[last][task]);
            match starts[task] {
                Some(start) => {
                    (now, last) = (start + job.takes, task);
                    cost.waiting += job.priority * now;
                }
                None => cost.left_out += job.worth,
            }
        }
        let is_broken =
            |&&(first, then): &&(usize, usize)| starts[then].is_some() && starts[first] > starts[then];
        Cost { wishes_broken: self.wishes.iter().filter(is_broken).count(), ..cost }
    }

    pub fn cost(&self, order: &[usize]) -> Cost {
        self.time(order, &mut vec![None; self.tasks.len()])
    }

    /// Two orders that need no experience: by deadline, and always the task that gives the most for its time.
    pub fn first_guesses(&self) -> [Vec<usize>; 2] {
        let mut by_deadline: Vec<_> = (0..self.tasks.len()).collect();
        by_deadline.sort_by_key(|&task| (self.tasks[task].latest, self.tasks[task].earliest));
        let (mut rest, mut greedy, mut now) = (by_deadline.clone(), Vec::new(), self.free);
        loop {
            let last = greedy.last().copied().unwrap_or(self.tasks.len());
            let ends = rest.iter().enumerate().filter_map(|(at, &task)| {
                let job = &self.tasks[task];
                let end = job.start(now + self.walks[last][task])? + job.takes;
                Some(((end - now) / job.priority, at, end))
            });
            let Some((_, at, end)) = ends.min() else { return [by_deadline, [greedy, rest].concat()] };
            now = end;
            greedy.push(rest.remove(at));
        }
    }

    /// Late-acceptance hill climbing. Each try moves one task, or swaps two.
    pub fn improve(&self, mut order: Vec<usize>, tries: u32, chance: &mut Rng) -> Vec<usize> {
        let (count, mut starts) = (order.len(), vec![None; order.len()]);
        let mut cost = self.time(&order, &mut starts);
        let (mut best, mut past, mut trial) = ((cost, order.clone()), [cost; LATE_ACCEPTANCE], order.clone());
        // A few tasks have few orders.
        for turn in 0..(tries as usize).min(count.saturating_sub(1).pow(2) * 100) {
            let [one, other] = [(); 2].map(|()| chance.u32(..count as u32) as usize);
            trial.clone_from(&order);
            if chance.bool() {
                trial.swap(one, other);
            } else {
                let task = trial.remove(one);
                trial.insert(other, task);
            }
            let (found, then) = (self.time(&trial, &mut starts), &mut past[turn % LATE_ACCEPTANCE]);
            if found <= cost || found <= *then {
                cost = found;
                std::mem::swap(&mut order, &mut trial);
                if cost < best.0 {
                    best = (cost, order.clone());
                }
            }
            *then = cost;
        }
        best.1
    }
}
