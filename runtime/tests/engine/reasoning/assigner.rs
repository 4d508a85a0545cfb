use std::sync::Arc;

use fastrand::Rng;
use netwright_model::compile;
use netwright_model::design::{CaseMemory, Design, Feature};
use netwright_model::program::cases::Assigner;
use netwright_model::ron_file;
use netwright_model::scenario::Scenario;
use netwright_model::site::Site;
use netwright_model::value::Value;
use netwright_runtime::reasoning::cases::assigner::{Case, retrieve};
use netwright_runtime::reasoning::cases::book::Book;
use netwright_runtime::simulator::run_scenario;

/// Worker 2 fails at every bath, and worker 1 at every meal.
const HOME: &str = r#"Design(version: 1, inputs: ["assign", "work", "revise", "refuse"],
    tables: [
        (name: "tasks", columns: [(name: "id", type: "number"), (name: "type", type: "bath | meal"),
            (name: "min_time", type: "number"), (name: "max_time", type: "number"), (name: "worker", type: "number")]),
        (name: "staff", columns: [(name: "id", type: "number"), (name: "minutes", type: "number")]),
    ],
    agents: [(name: "M",
        beliefs: [(name: "rota", reasoner: Assigner(tasks: "tasks", workers: "staff", features: [(column: "type")])), (name: "n", type: "number")],
        initial: "Idle", states: [(name: "Idle"), (name: "Busy"), (name: "Working")],
        transitions: [
            (from: "Idle", to: "Busy", label: "operator.assign / rota.begin"),
            (from: "Idle", to: "Busy", label: "when rota.due"),
            (from: "Busy", to: "Busy", label: "after 0s [rota.due] / rota.assign"),
            (from: "Busy", to: "Idle", label: "after 0s"),
            (from: "Idle", to: "Working", label: "operator.work"),
            (from: "Working", to: "Working", label: "after 0s [size(rota.of[1]) > 0] / n = rota.of[1][1]; rota.retain(n, 1, tasks[n].type == bath)"),
            (from: "Working", to: "Working", label: "after 0s [size(rota.of[2]) > 0] / n = rota.of[2][1]; rota.retain(n, 2, tasks[n].type == meal)"),
            (from: "Working", to: "Idle", label: "after 0s"),
            (from: "Idle", label: "operator.revise / rota.revise(1, 2); rota.revise(1, 9)"),
            (from: "Idle", label: "operator.refuse / rota.hand_back(1, rota.of[1])"),
        ])])"#;
const SITE: &str = r#"Site(version: 1, tables: [
    (name: "tasks", columns: ["id", "type", "min_time", "max_time"],
        rows: [["1", "bath", "5", "15"], ["2", "bath", "5", "15"], ["3", "meal", "5", "15"], ["4", "meal", "5", "15"]]),
    (name: "staff", columns: ["id", "minutes"], rows: [["1", "30"], ["2", "30"]]),
])"#;

/// The agent settles after each input and each `Put`.
#[track_caller]
fn passes(steps: &str) {
    let design = Design::parse(HOME).unwrap().0;
    let steps = format!("Wait(\"1s\"), {}", steps.replace(';', ", Wait(\"1s\"),"));
    let scenario: Scenario = ron_file::parse(&format!("Scenario(version: 1, steps: [{steps}])")).unwrap();
    let site: Site = ron_file::parse(SITE).unwrap();
    let outcome = run_scenario(&design, &Arc::new(compile(&design).unwrap()), &site, &scenario).unwrap();
    assert_eq!(outcome.failure, None);
}

#[test]
fn tasks_are_shared_evenly_at_first_and_then_go_to_whoever_did_them_well_even_after_a_restart() {
    passes(
        r#"Logged("task 1 goes to worker 1: no like case is known, and 0% of their shift is taken"),
        Expect("M.rota.of == {1: [1, 3], 2: [2, 4]}"),
        Send("work"); Logged("retains that task 3 went badly with worker 1"), Restart("1h"); Send("assign");
        Logged("task 1 goes to worker 1: of 2 cases up to 100% alike, 1 were theirs and 1 of those went well"),
        Expect("M.rota.of == {1: [1, 2], 2: [3, 4]}")"#,
    );
}

#[test]
fn a_run_of_assignments_ends_as_if_stock_were_taken_before_each() {
    let mut rng = Rng::with_seed(5);
    let mut row =
        |id| format!(r#"["{id}", "{}", "{}", "20"],"#, ["bath", "meal"][rng.usize(..2)], rng.u8(1..20));
    let site = SITE.replace(
        r#"[["1", "bath""#,
        &format!(r#"[{}["1", "bath""#, (5..40).rev().map(&mut row).collect::<String>()),
    );
    let site: Site = ron_file::parse(&site.replace(r#""30"]"#, r#""200"]"#)).unwrap();
    // Handing back nothing changes nothing, but is another call.
    let ends = ["/ rota.assign", "/ rota.hand_back(1, []); rota.assign"].map(|actions| {
        let design = Design::parse(&HOME.replace("/ rota.assign", actions)).unwrap().0;
        let steps = r#"[Wait("1s"), Expect("size(M.rota.left) > 2 and size(M.rota.of[2]) > 5")]"#;
        let scenario = ron_file::parse(&format!("Scenario(version: 1, steps: {steps})")).unwrap();
        let program = Arc::new(compile(&design).unwrap());
        let outcome = run_scenario(&design, &program, &site, &scenario).unwrap();
        assert_eq!(outcome.failure, None);
        outcome.world.engine().read(&program.agents[0].beliefs[0].source).to_string()
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_persons_revision_moves_a_task_and_is_learned() {
    passes(
        r#"Send("revise"); Logged("task 1 goes to worker 2 by a person's revision"), Logged("who has no shift"),
        Expect("M.rota.of == {1: [3], 2: [1, 2, 4]}"), Send("assign"); Expect("M.rota.of[2] == [1, 2]"),
        Put("tasks", {"id": "2", "worker": "1"}); Expect("2 in M.rota.of[1]"),
        Send("assign"); Logged("task 2 goes to worker 1: its record says so")"#,
    );
}

#[test]
fn a_revision_outlasts_edits_of_other_records_until_its_own_names_somebody_anew() {
    passes(
        r#"Put("tasks", {"id": "1", "worker": "1"}); Send("revise"); Expect("1 in M.rota.of[2]"),
        Put("tasks", {"id": "4", "max_time": "14"}); Expect("1 in M.rota.of[2]"),
        Put("tasks", {"id": "1", "worker": "2"}); Put("tasks", {"id": "1", "worker": "1"});
        Expect("1 in M.rota.of[1]")"#,
    );
}

#[test]
fn nobody_gets_more_than_their_shift_holds_and_changed_records_are_followed() {
    passes(
        r#"Send("refuse"); Expect("M.rota.of == {1: [], 2: [1, 2, 4]} and M.rota.left == [3]"),
        Logged("task 3 goes to nobody: no worker has room for it"),
        Put("staff", {"id": "2", "minutes": "0"}); Expect("M.rota.of == {1: [2, 3, 4]} and M.rota.left == [1]"),
        Put("staff", {"id": "3", "minutes": "60"}); Expect("M.rota.of[3] == [1] and size(M.rota.left) == 0"),
        Put("tasks", {"id": "5", "min_time": "9"}); Logged("its least and most time make no sense")"#,
    );
}

#[test]
fn retrieval_finds_what_a_naive_scan_finds() {
    let mut full = 0;
    for seed in 0..60 {
        let chance = &mut Rng::with_seed(seed);
        let feature = |_| Feature {
            column: String::new(),
            weight: chance.u8(1..=4).into(),
            span: [0.0, 2.0, 8.0][chance.usize(..3)],
        };
        let features: Vec<_> = (0..1 + seed % 6).map(feature).collect();
        let mut task = || -> Box<[_]> {
            features.iter().map(|_| Some(f64::from(chance.u8(..5))).filter(|it| *it > 0.0)).collect()
        };
        let (all, today): (Vec<_>, _) = ((0..3000).map(|_| task()).collect(), task());
        let memory = CaseMemory {
            tolerance: [0.2, 0.0, 0.5][seed as usize % 3],
            neighbours: 1 + seed as u32,
            keeps: [3000, 1700][seed as usize / 30],
        };
        let mut book = Book::new(&Value::Missing);
        all.iter().zip(0..).for_each(|(task, at)| book.retain(Case(task.clone(), at, true), &memory));
        let similarity = |task: &[Option<f64>]| {
            let likeness = |(at, it): (usize, &Feature)| match (task[at], today[at]) {
                (one, other) if one == other => it.weight,
                (Some(one), Some(other)) if (one - other).abs() < it.span => {
                    it.weight * (1.0 - (one - other).abs() / it.span)
                }
                _ => 0.0,
            };
            let mean = features.iter().enumerate().map(likeness).sum::<f64>()
                / features.iter().map(|it| it.weight).sum::<f64>();
            (mean * 1e9).round() / 1e9
        };
        let naive = super::scan(all.iter().map(|it| similarity(it)), &memory);
        let drawn = Assigner { tasks: 0.into(), workers: 0.into(), features, memory };
        for book in [Book::new(&book.saved()), book] {
            let found =
                retrieve(&drawn, &book, &today).into_iter().map(|(alike, case)| (alike, case.1 as usize));
            assert_eq!(found.collect::<Vec<_>>(), naive, "seed {seed}");
        }
        full += usize::from(naive.len() == memory.neighbours as usize);
    }
    assert!((20..60).contains(&full), "{full}");
}

#[test]
fn a_memory_stops_growing_and_a_new_case_changes_one_page_of_it() {
    let (memory, mut book) =
        (CaseMemory { keeps: 3000, ..CaseMemory::default() }, Book::new(&Value::Missing));
    for at in 0..9000 {
        let before = book.saved();
        book.retain(Case([Some(1.0)].into(), at, true), &memory);
        let is_new = |(page, text): &&(Value, Value)| !matches!((before.lookup(page), text), (Value::Text(old), Value::Text(new)) if Arc::ptr_eq(old, new));
        assert_eq!(book.saved().rows().iter().filter(is_new).count(), 1);
        assert_eq!(book.count(&memory), (at as usize + 1).min(3000));
    }
    assert!(book.count(&CaseMemory::default()) < 4000);
}
