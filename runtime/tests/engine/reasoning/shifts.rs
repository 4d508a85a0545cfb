use fastrand::Rng;
use netwright_model::design::CaseMemory;
use netwright_model::program::cases;
use netwright_model::program::reasoner::Call;
use netwright_model::value::Value;
use netwright_runtime::reasoning::cases::book::Book;
use netwright_runtime::reasoning::cases::shift::Slot;
use netwright_runtime::reasoning::cases::shift::experience::{Case, Description};

use super::ward::{Nurse, Task, Ward, compare, gap, number, numbers, settings};

fn nurse(keeps: u32) -> Nurse {
    Nurse::new(cases::Shift { effort: 300, ..settings(keeps) }, &Value::Missing)
}

/// Ten-minute tasks of falling priority, all in one place.
fn plain(count: i64) -> Ward {
    let (times, window, position) = ([10, 10], [0, 480], [0, 0]);
    let task =
        |id| Task { id, priority: 100 - id, times, window, position, resources: Vec::new(), truth: 10.0 };
    Ward { tasks: (1..=count).map(task).collect(), minutes: 480, units: [1; 3], others: Vec::new() }
}

fn order(nurse: &Nurse) -> Vec<i64> {
    nurse.slots().iter().filter_map(|slot| slot.task).collect()
}

/// `free` is when the worker can first set out, and `last` where they are.
#[track_caller]
fn assert_within_limits<'a>(ward: &'a Ward, plan: &[Slot], mut free: i64, mut last: Option<&'a Task>) {
    for slot in plan {
        let task = ward.task(slot);
        assert!(slot.start >= free + Ward::walk(last, task), "{slot:?} begins too soon");
        assert!((task.times[0] * 60..=task.times[1] * 60).contains(&(slot.end - slot.start)), "{slot:?}");
        assert!(
            slot.start >= task.window[0] * 60 && slot.end <= task.window[1].min(ward.minutes) * 60,
            "{slot:?}"
        );
        assert!(ward.has_resources(task, slot.start, slot.end), "{slot:?} lacks a resource");
        (free, last) = (slot.end, Some(task));
    }
}

#[test]
fn no_plan_breaks_a_time_or_a_resource_limit_whatever_happens_in_the_shift() {
    let (mut plans, mut with_tasks_left, mut from_memory) = (0, 0, 0);
    for seed in 0..40 {
        let chance = &mut Rng::with_seed(seed);
        let (count, load) = (chance.usize(2..=20), 0.6 + 0.7 * chance.f64());
        let (routine, mut nurse) = (Ward::random(chance, count, load), nurse(100));
        for _ in 0..4 {
            let (mut ward, mut free, mut last, mut done) = (routine.day(chance), 0, None::<Task>, Vec::new());
            loop {
                from_memory += usize::from(nurse.plan(&ward).contains("alike"));
                assert_within_limits(&ward, nurse.slots(), free, last.as_ref());
                let left = nurse.planner.shift.left.iter().map(|it| it.0);
                let mut all: Vec<_> = order(&nurse).into_iter().chain(left).chain(done.clone()).collect();
                all.sort_unstable();
                assert!(all.iter().eq(ward.tasks.iter().map(|it| &it.id)), "each task is there once");
                (plans, with_tasks_left) =
                    (plans + 1, with_tasks_left + nurse.planner.shift.left.len().min(1));
                let Some(slot) = nurse.slots().first().cloned() else { break };
                match chance.u8(..12) {
                    0 => {
                        let minutes = chance.i64(1..=20);
                        nurse.call(Call::Incident, &[number(minutes)], &[]);
                        free = free.max(nurse.now + minutes * 60);
                    }
                    1 => {
                        let other = chance.choice(order(&nurse)).unwrap();
                        nurse.call(Call::Revise, &[number(other), number(slot.task.unwrap())], &[]);
                    }
                    2 => ward.others.push([chance.i64(1..=3), slot.start / 60, slot.end / 60 + 1]),
                    3 => ward.units[chance.usize(..3)] = chance.i64(0..=2),
                    _ => {
                        free = slot.start + (ward.task(&slot).truth * (30.0 + 60.0 * chance.f64())) as i64;
                        nurse.finish(free, true);
                        last = Some(ward.task(&slot).clone());
                        done.extend(slot.task);
                    }
                }
            }
            nurse.call(Call::Close, &[], &[]);
        }
    }
    assert!(
        plans > 1500 && with_tasks_left > 300 && from_memory > 20,
        "{plans} {with_tasks_left} {from_memory}"
    );
}

#[test]
fn small_shifts_are_planned_close_to_the_brute_force_optimum() {
    let gap = gap(45, 7);
    let mean = gap.later.iter().sum::<f64>() / gap.later.len() as f64;
    println!(
        "Of 45 shifts {} are optimal, {} leave out more, and the others end {mean:.2}% later",
        gap.optimal, gap.leaves_more
    );
    assert!(gap.optimal >= 36 && gap.leaves_more <= 2 && mean < 1.0, "{gap:?}");
}

#[test]
fn plans_improve_with_experience_against_the_same_planner_with_no_memory() {
    let mean = |count, is_exact, effort| {
        let all: Vec<_> = (0..4).map(|seed| compare(seed, count, 10, is_exact, effort)).collect();
        let sum = |at: usize, part: fn(&super::ward::Worked) -> f64| {
            all.iter().map(|it| part(&it[at])).sum::<f64>() / 4.0
        };
        [0, 1].map(|at| [sum(at, |it| it.missed), sum(at, |it| it.end), sum(at, |it| it.error)])
    };
    let [without, with] = mean(12, false, settings(0).effort);
    println!("Times learned: {without:.2?} without memory, {with:.2?} with");
    assert!(with[1] < without[1] && with[2] < without[2] / 2.0, "{without:?} {with:?}");
    // Known times leave only the order to learn, which a long search finds nearly as well by itself.
    let [without, with] = mean(50, true, 500);
    println!("Orders reused: {without:.2?} without memory, {with:.2?} with");
    assert!(with[0] < without[0] && with[1] < 0.97 * without[1], "{without:?} {with:?}");
}

#[test]
fn retrieval_finds_what_a_naive_scan_finds() {
    let mut found_any = 0;
    for seed in 0..30 {
        let chance = &mut Rng::with_seed(seed);
        let pool: Vec<u32> = (0..chance.usize(4..120)).map(|_| chance.u32(..3000)).collect();
        let mut shift = || {
            let tokens: std::collections::BTreeSet<_> =
                pool.iter().copied().filter(|_| chance.u8(..5) > 0).collect();
            (Vec::from_iter(tokens), [480, 480, 450, 300][chance.usize(..4)] * 60)
        };
        let (all, today): (Vec<_>, _) = ((0..300).map(|_| shift()).collect(), shift());
        let memory = CaseMemory {
            tolerance: [0.2, 0.1, 1.0][seed as usize % 3],
            neighbours: 1 + seed as u32,
            keeps: 250,
        };
        let mut book = Book::new(&Value::Missing);
        for (at, problem) in all.iter().enumerate() {
            let (done, wishes) = Default::default();
            book.retain(
                Case { problem: problem.clone().into(), done, wishes, efficiency: at as f64 },
                &memory,
            );
        }
        let similarity = |(tokens, length): &(Vec<u32>, i64)| {
            let shared = tokens.iter().filter(|it| today.0.contains(it)).count() as f64;
            let cosine = shared / (tokens.len() as f64).sqrt() / (today.0.len() as f64).sqrt();
            (cosine * *length.min(&today.1) as f64 / *length.max(&today.1) as f64 * 1e9).round() / 1e9
        };
        let naive = super::scan(all.iter().map(similarity), &memory);
        for book in [Book::new(&book.saved()), book] {
            let found = Description::from(today.clone()).retrieve(&book, &memory);
            assert_eq!(
                found.iter().map(|(alike, case)| (*alike, case.efficiency as usize)).collect::<Vec<_>>(),
                naive,
                "seed {seed}"
            );
        }
        found_any += naive.len().min(1);
    }
    assert!(found_any > 20);
}

#[test]
fn a_shift_is_retrieved_within_a_tolerance_of_a_fifth() {
    let mut first = nurse(10);
    first.plan(&plain(25));
    assert!(first.follow().starts_with("retains the shift: 100%"));
    let knows = |ward: Ward| {
        Nurse::new(settings(10), &first.planner.book.saved()).plan(&ward).contains("knows 1 like shift")
    };
    // 16 of 25 tasks have a cosine of exactly 0.8, as 384 minutes are of 480.
    assert!(knows(plain(16)) && !knows(plain(15)));
    assert!(knows(Ward { minutes: 384, ..plain(25) }) && !knows(Ward { minutes: 383, ..plain(25) }));
}

#[test]
fn a_shift_is_retained_only_if_nine_tenths_of_its_plan_were_carried_out() {
    let mut ward = plain(20);
    ward.tasks.iter_mut().for_each(|task| task.priority = 1);
    for (failures, said) in [(2, "retains the shift: 90%"), (3, "does not retain the shift: 85%")] {
        let mut nurse = nurse(10);
        nurse.plan(&ward);
        (0..failures).for_each(|_| nurse.finish(nurse.slots()[0].end, false));
        assert!(nurse.follow().starts_with(said));
        assert_eq!(nurse.planner.shift.cases, usize::from(failures == 2));
    }
}

#[test]
fn an_incident_puts_the_rest_off_and_costs_the_least_important_task() {
    let (ward, mut nurse) = (Ward { minutes: 45, ..plain(4) }, nurse(0));
    nurse.plan(&ward);
    nurse.now = 180;
    assert_eq!(nurse.plan(&ward), "", "the task under way keeps its start");
    nurse.call(Call::Incident, &[number(10)], &[]);
    let why = nurse.plan(&ward);
    assert_eq!((order(&nurse), nurse.slots()[0].start), (vec![1, 2, 3], 13 * 60));
    assert!(why.ends_with("No time or resource is left for Task 4 for user 4"), "{why}");
}

#[test]
fn a_revision_is_followed_today_and_on_like_days_but_never_past_a_limit() {
    let (mut ward, mut nurse) = (plain(3), nurse(10));
    let revise = |nurse: &mut Nurse, ward: &Ward, first, then| {
        nurse.call(Call::Revise, &[number(first), number(then)], &[]);
        nurse.plan(ward)
    };
    nurse.plan(&ward);
    nurse.now = 60;
    revise(&mut nurse, &ward, 2, 1);
    assert_eq!(order(&nurse), [2, 1, 3]);
    nurse.follow();
    nurse.plan(&ward);
    assert_eq!(order(&nurse), [2, 1, 3]);
    revise(&mut nurse, &ward, 1, 2);
    assert_eq!(order(&nurse), [1, 2, 3]);
    ward.tasks[0].window = [0, 10];
    assert!(revise(&mut nurse, &ward, 3, 1).contains("no way to follow 1 revision"));
    assert_eq!(order(&nurse), [1, 2, 3]);
}

#[test]
fn an_urgent_task_outweighs_any_number_of_lesser_ones_but_none_that_is_more_important() {
    let mut ward = Ward { minutes: 40, ..plain(5) };
    (ward.tasks[0].priority, ward.tasks[1].priority, ward.tasks[1].times) = (200, 150, [30, 30]);
    let mut nurse = nurse(0);
    nurse.plan(&ward);
    assert_eq!(order(&nurse), [1, 3, 4, 5]);
    nurse.call(Call::Insist, &[numbers([2])], &[]);
    for _ in 0..2 {
        nurse.plan(&ward);
        assert_eq!(order(&nurse), [1, 2]);
    }
    ward.tasks[1].times = [40, 40];
    nurse.plan(&ward);
    assert_eq!(order(&nurse), [1, 3, 4, 5]);
}
