//! Whole days of the care home, in which six planners share the tasks and the resources.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use netwright_model::design::Design;
use netwright_model::program::Source;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_model::site::Site;
use netwright_model::{compile, ron_file};
use netwright_runtime::reasoning::Mind;
use netwright_runtime::reasoning::cases::shift::{Outcome, Shift};
use netwright_runtime::simulator::Simulator;

struct Home {
    simulator: Simulator,
    site: Site,
}

impl Home {
    fn new() -> Self {
        let design = Design::parse(include_str!("../../../../samples/care-home.ron")).unwrap().0;
        let site = ron_file::parse(include_str!("../../../../samples/care-home.site.ron")).unwrap();
        let program = Arc::new(compile(&design).unwrap());
        Self { simulator: Simulator::new(program, &site, &Scenario::default()).unwrap(), site }
    }

    fn apply(&mut self, step: Step) {
        self.simulator.apply(step).unwrap();
        self.simulator.apply(Step::Wait(Lasting(1))).unwrap();
    }

    fn cell(&self, table: &str, key: i64, column: &str) -> Option<i64> {
        let records = self.site.records(table).unwrap();
        records.cell(records.rows.iter().find(|row| row[0] == key.to_string()).unwrap(), column).parse().ok()
    }

    /// In the order of the nurses.
    fn shifts(&self) -> Vec<Shift> {
        let engine = self.simulator.world().engine();
        let minds = engine.program().knowledge().filter_map(|(id, _)| engine.mind(&Source::Open(id)));
        minds.filter_map(|it| if let Mind::Shift(it) = it { Some(it.shift.clone()) } else { None }).collect()
    }

    fn assert_within_limits(&self, now: i64) {
        let shifts = self.shifts();
        let plans = || shifts.iter().flat_map(|it| &it.plan);
        let mut tasks: Vec<_> = plans().map(|slot| slot.task.unwrap()).collect();
        tasks.sort_unstable();
        assert!(tasks.windows(2).all(|pair| pair[0] != pair[1]), "a task is planned twice: {tasks:?}");
        assert!(shifts.iter().all(|it| it.plan.windows(2).all(|pair| pair[0].end <= pair[1].start)));
        for slot in plans().filter(|slot| slot.start >= now) {
            let limit =
                |column, absent| self.cell("tasks", slot.task.unwrap(), column).unwrap_or(absent) * 60;
            assert!(
                (limit("min_time", 0)..=limit("max_time", 0)).contains(&(slot.end - slot.start)),
                "{slot:?}"
            );
            assert!(slot.start >= limit("earliest", 0) && slot.end <= limit("latest", 480), "{slot:?}");
            for &resource in &slot.resources {
                let users = plans().filter(|it| (it.start..it.end).contains(&slot.start));
                let used = users.flat_map(|it| &it.resources).filter(|it| **it == resource).count() as i64;
                assert!(
                    used <= self.cell("resources", resource, "units").unwrap(),
                    "{resource} for {slot:?}"
                );
            }
        }
    }

    /// Each task takes a time of its own that no record gives. Gives how many were done in time, and by how many
    /// seconds their planned times were off, on average.
    fn work_a_day(&mut self, chance: &mut Rng) -> (usize, i64) {
        let (began, mut now, mut errors) = (self.simulator.world().now(), 0, BTreeMap::new());
        self.apply(Step::Send("begin_shift".to_owned()));
        loop {
            self.assert_within_limits(now);
            let ends = self.shifts().into_iter().zip(1..).filter_map(|(shift, nurse)| {
                let (slot, task) = shift.plan.first().and_then(|slot| Some((slot, slot.task?)))?;
                let [least, most] =
                    ["min_time", "max_time"].map(|it| self.cell("tasks", task, it).unwrap() * 60);
                let takes = Rng::with_seed(task as u64).i64(least..=most);
                Some((slot.start + takes, nurse, task, (slot.end - slot.start - takes).abs()))
            });
            let Some((end, nurse, task, error)) = ends.min() else { break };
            now = now.max(end);
            let wait = (began + now as u64 * 1000).saturating_sub(self.simulator.world().now());
            self.simulator.apply(Step::Wait(Lasting(wait))).unwrap();
            errors.entry(task).or_insert(error);
            let answer = ["incident", "later"].get(chance.usize(..40)).unwrap_or(&"done");
            self.apply(Step::Answer(format!("nurse[{nurse}]"), (*answer).to_owned()));
        }
        self.apply(Step::Send("end_shift".to_owned()));
        let rest = began + 24 * 3_600_000 - self.simulator.world().now();
        self.simulator.apply(Step::Wait(Lasting(rest))).unwrap();
        let done = self.shifts().iter().flat_map(|it| &it.past).filter(|it| it.1 == Outcome::Done).count();
        (done, errors.values().sum::<i64>() / errors.len() as i64)
    }
}

#[test]
fn the_nurses_plans_keep_every_limit_together_and_get_truer_from_day_to_day() {
    let (mut home, chance) = (Home::new(), &mut Rng::with_seed(1));
    let days: Vec<_> = (0..8).map(|_| home.work_a_day(chance)).collect();
    println!("Tasks done in time, and the error of their times in seconds: {days:?}");
    assert!(days.iter().all(|(done, _)| *done >= 110), "{days:?}");
    assert!(days[days.len() - 1].1 < days[0].1 / 2, "{days:?}");
}
