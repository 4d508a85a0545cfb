//! Shifts and whole days of the care home, in which six planners share the tasks and the resources.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use netwright_model::design::Design;
use netwright_model::program::Source;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_model::site::Site;
use netwright_model::{compile, ron_file};
use netwright_runtime::engine::Asked;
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

    fn on_shift() -> Self {
        let mut home = Self::new();
        home.apply(Step::Send("begin_shift".to_owned()));
        home
    }

    fn put(&mut self, table: &str, cells: &[(&str, &str)]) {
        let cells = cells.iter().map(|&(name, cell)| (name.to_owned(), cell.to_owned())).collect();
        let program = self.simulator.world().engine().program();
        let drawn = program.tables.iter().find(|it| it.name == table).unwrap();
        let mut records = self.site.records(table).unwrap().clone();
        records.put(drawn, &mut records.index(drawn), &cells).unwrap();
        self.site.set_records(records);
        self.apply(Step::Put(table.to_owned(), cells));
    }

    fn answer(&mut self, nurse: usize, answer: &str) {
        self.apply(Step::Answer(format!("nurse[{nurse}]"), answer.to_owned()));
    }

    fn wait(&mut self, minutes: u64) {
        self.apply(Step::Wait(Lasting(minutes * 60_000)));
    }

    fn questions(&self) -> Vec<Asked> {
        self.simulator.world().engine().questions().cloned().collect()
    }

    fn told_supervisor(&self, part: &str) -> usize {
        let alerts = &self.simulator.world().engine().board().alerts;
        alerts.iter().filter(|it| it.to.kind == "supervisor" && it.text.contains(part)).count()
    }

    /// Whose plan has it, counting from 1.
    fn nurse_of(&self, task: i64) -> Option<usize> {
        self.shifts()
            .iter()
            .position(|it| it.plan.iter().any(|slot| slot.task == Some(task)))
            .map(|at| at + 1)
    }

    fn left(&self) -> Vec<i64> {
        let engine = self.simulator.world().engine();
        let minds = engine.program().knowledge().filter_map(|(id, _)| engine.mind(&Source::Open(id)));
        let rotas = minds.filter_map(|it| if let Mind::Assigner(it) = it { Some(&it.rota) } else { None });
        rotas.flat_map(|it| it.left.iter().copied()).collect()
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

#[test]
fn a_finished_tasks_key_may_go_to_other_work_but_no_other_edit_makes_it_due_again() {
    let mut home = Home::on_shift();
    let task = home.shifts()[0].plan[0].task.unwrap();
    let id = &*task.to_string();
    home.answer(1, "done");
    home.put("tasks", &[("id", id), ("description", "Pills"), ("priority", "4"), ("worker", "1")]);
    home.apply(Step::Logged(format!(
        "task {task} is over, so its changed record counts from the next shift"
    )));
    assert_eq!((home.nurse_of(task), home.left()), (None, vec![]));
    home.put("tasks", &[("id", id), ("type", "99"), ("resources", ""), ("latest", "")]);
    assert_eq!(home.nurse_of(task), Some(1));
}

#[test]
fn a_task_that_is_replaced_while_it_is_under_way_is_planned_as_the_new_one() {
    let mut home = Home::on_shift();
    let task = home.shifts()[0].plan[0].task;
    home.wait(1);
    home.put("tasks", &[("id", &task.unwrap().to_string()), ("type", "99"), ("description", "Haircut")]);
    let slot = home.shifts().into_iter().flat_map(|it| it.plan).find(|it| it.task == task).unwrap();
    assert!(slot.title.starts_with("Haircut"), "{slot:?}");
}

#[test]
fn whatever_is_added_or_replaced_each_task_is_planned_done_or_left_and_no_limit_is_broken() {
    let (mut home, chance, mut done) = (Home::on_shift(), &mut Rng::with_seed(2), Vec::new());
    for turn in 0..12 {
        let nurse = chance.usize(1..=6);
        done.extend(home.shifts()[nurse - 1].plan[0].task);
        home.answer(nurse, "done");
        let id = if turn % 2 == 0 { done.swap_remove(chance.usize(..done.len())) } else { 121 + turn / 2 };
        let earliest = chance.i64(150..=300);
        let cells = [
            ("id", id),
            ("type", 100 + turn),
            ("priority", chance.i64(3..=5)),
            ("min_time", 30),
            ("max_time", 30),
            ("resources", [3, 7, 8][chance.usize(..3)]),
            ("earliest", earliest),
            ("latest", earliest + 35),
        ]
        .map(|(name, number)| (name, number.to_string()));
        home.put("tasks", &cells.each_ref().map(|(name, cell)| (*name, &**cell)));
        home.assert_within_limits(0);
        let planned = home.shifts().into_iter().flat_map(|it| it.plan).filter_map(|it| it.task);
        let mut all: Vec<_> = planned.chain(home.left()).chain(done.clone()).collect();
        all.sort_unstable();
        assert!(all.into_iter().eq(1..=120 + (turn + 1) / 2), "turn {turn}");
    }
    home.apply(Step::Logged("less important work is to give way".to_owned()));
}

#[test]
fn a_silent_nurse_is_named_once_and_loses_a_task_before_its_window_closes() {
    let mut home = Home::new();
    let own = |id, earliest, latest| {
        [
            ("id", id),
            ("min_time", "10"),
            ("max_time", "10"),
            ("earliest", earliest),
            ("latest", latest),
            ("worker", "7"),
        ]
    };
    // Only these two are there, and only these two tasks can be done.
    (1..=6).for_each(|nurse| home.put("nurses", &[("handset", &nurse.to_string()), ("on_duty", "no")]));
    for nurse in ["7", "8"] {
        home.put("nurses", &[("handset", nurse), ("name", nurse), ("minutes", "70"), ("on_duty", "yes")]);
    }
    for task in 1..=120 {
        home.put("tasks", &[("id", &task.to_string()), ("earliest", "100"), ("latest", "")]);
    }
    home.put("tasks", &own("121", "0", "30"));
    home.put("tasks", &own("122", "45", "60"));
    home.apply(Step::Send("begin_shift".to_owned()));
    home.wait(9);
    assert_eq!((home.nurse_of(122), home.told_supervisor("overdue")), (Some(7), 0));
    let asked = home.questions();
    home.wait(7);
    assert_eq!((home.nurse_of(122), home.told_supervisor("7 is overdue with Task 121")), (Some(7), 1));
    home.wait(25);
    assert_eq!((home.nurse_of(122), home.told_supervisor("overdue")), (Some(8), 1));
    assert!(home.questions().contains(&asked[0]));
}

#[test]
fn an_edit_that_leaves_a_nurses_task_alone_leaves_their_question_open() {
    let mut home = Home::on_shift();
    home.wait(9);
    let asked = home.questions();
    home.put("places", &[("id", "4"), ("name", "Day room")]);
    assert_eq!((asked.len(), home.questions()), (6, asked));
}

#[test]
fn a_failed_task_is_named_even_if_it_has_no_description_and_no_resident() {
    let mut home = Home::on_shift();
    let task = home.shifts()[0].plan[0].task.unwrap();
    home.put(
        "tasks",
        &[("id", &task.to_string()), ("description", ""), ("user", ""), ("earliest", "0"), ("latest", "10")],
    );
    home.answer(home.nurse_of(task).unwrap(), "failed");
    assert_eq!(home.told_supervisor(&format!("Work failed for the home in task {task}")), 1);
}
