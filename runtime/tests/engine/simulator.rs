use std::sync::Arc;

use netwright_model::compile;
use netwright_model::design::Design;
use netwright_model::device::DeviceState;
use netwright_model::program::Program;
use netwright_model::ron_file;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_model::site::Site;
use netwright_runtime::simulator::{Happening, Simulator, StepError, run_scenario};
use netwright_verifier::{Evidence, Limits, Verdict, verify};

use crate::sketch::sketch;

const RACE: &str = "
    message go\ninput start\nlink A B\nlink B C
    agent A
        S: operator.start / broadcast go to B
    agent B 3
        S: go / send go to C
    agent C
        belief first: B
        Open -> Won: go / first = sender; log sender
        Won -> Open: after 1s
";

fn ready(design: &Design) -> (Arc<Program>, Site) {
    let program = Arc::new(compile(design).unwrap());
    let site = Site::invented_for(&program);
    (program, site)
}

fn simulator(design: &Design, seed: Option<u64>) -> Simulator {
    let ((program, site), mut scenario) = (ready(design), Scenario::default());
    scenario.seed = seed;
    Simulator::new(program, &site, &scenario).unwrap()
}

fn logged(simulator: &Simulator) -> Vec<String> {
    let happenings = simulator.moments().flat_map(|(_, happenings)| happenings);
    happenings
        .filter_map(|it| if let Happening::Logged { text, .. } = it { Some(text.clone()) } else { None })
        .collect()
}

#[test]
fn a_seed_repeats_its_run_and_other_seeds_give_other_orders() {
    let winner = |seed| {
        let mut simulator = simulator(&sketch(RACE), Some(seed));
        simulator.apply(Step::Send("start".to_owned())).unwrap();
        logged(&simulator).concat()
    };
    let mut winners: Vec<_> = (0..30).map(winner).collect();
    assert_eq!(winners, (0..30).map(winner).collect::<Vec<_>>());
    winners.sort();
    winners.dedup();
    assert_eq!(winners, ["B[1]", "B[2]", "B[3]"]);
}

#[test]
fn steps_are_chosen_taken_and_taken_back() {
    let mut simulator = simulator(&sketch(RACE), None);
    simulator.set_stepping(true);
    simulator.apply(Step::Send("start".to_owned())).unwrap();
    assert!(simulator.step().unwrap());
    let choices = |simulator: &Simulator| {
        simulator.world().choices().into_iter().map(|(_, cause)| cause).collect::<Vec<_>>()
    };
    assert_eq!(choices(&simulator), ["B[1] takes go from A", "B[2] takes go from A", "B[3] takes go from A"]);
    let before = simulator.world().engine().snapshot();
    for cause in ["B[3] takes go from A", "C takes go from B[3]"] {
        simulator.apply(Step::Take(cause.to_owned())).unwrap();
    }
    assert_eq!(logged(&simulator), ["B[3]"]);
    assert!(matches!(
        simulator.apply(Step::Take("C takes go from B[1]".to_owned())),
        Err(StepError::NoSuchStep(_))
    ));
    assert!(simulator.back() && simulator.back());
    assert_eq!((simulator.world().engine().snapshot(), logged(&simulator).len()), (before, 0));
    while simulator.step().unwrap() {}
    assert_eq!((simulator.world().now(), logged(&simulator).len()), (1000, 1));
}

#[test]
fn a_run_driven_at_random_saves_as_a_scenario_that_repeats_it() {
    let samples = [
        include_str!("../../../samples/lockers.ron"),
        include_str!("../../../samples/gatekeeper.ron"),
        include_str!("../../../samples/night-watch.ron"),
    ];
    for (design, seed) in samples
        .map(|text| Design::parse(text).unwrap().0)
        .iter()
        .flat_map(|design| (0..6).map(move |seed| (design, seed)))
    {
        let (mut random, (program, site)) = (fastrand::Rng::with_seed(seed), ready(design));
        let mut simulator = simulator(design, Some(seed).filter(|seed| seed % 2 == 0));
        let mut made = 0;
        for _ in 0..200 {
            let role = program.roles[random.usize(..program.roles.len())].name.clone();
            let word =
                |random: &mut fastrand::Rng, words: &[&str]| words[random.usize(..words.len())].to_owned();
            let choice = random.choice(simulator.world().choices()).filter(|_| random.u8(..4) > 0);
            let step = match (choice, random.u8(..10)) {
                (Some((_, cause)), _) => Step::Take(cause),
                (_, 0 | 1) => {
                    Step::Show(role, word(&mut random, &["E000000001", "0102030405"]).parse().unwrap())
                }
                (_, 2) => Step::Report(role, [DeviceState::Open, DeviceState::Closed][random.usize(..2)]),
                (_, 3) => Step::Send(word(&mut random, &["fire", "all_clear", "all_clear"])),
                (_, 4) => Step::Answer(
                    word(&mut random, &["porter", "guard"]),
                    word(&mut random, &["yes", "intruder"]),
                ),
                (_, 5) => {
                    if random.bool() {
                        Step::Silence(role)
                    } else {
                        Step::Mend(role)
                    }
                }
                (_, 6) => Step::End(role, random.bool()),
                (_, 7) => Step::Restart(Lasting(random.u64(..20_000_000))),
                _ => Step::Wait(Lasting([100, 5000, random.u64(..40_000)][random.usize(..3)])),
            };
            simulator.set_stepping(random.bool());
            made += usize::from(simulator.apply(step).is_ok());
            if random.u8(..20) == 0 {
                simulator.back();
            }
        }
        simulator.set_stepping(false);
        simulator.apply(Step::Wait(Lasting(0))).unwrap();
        let text = ron_file::to_text(&simulator.scenario().unwrap(), "").unwrap();
        let outcome = run_scenario(design, &program, &site, &ron_file::parse(&text).unwrap()).unwrap();
        assert!(made > 50 && outcome.expectations_met > 0);
        assert_eq!(outcome.failure, None, "{text}");
        assert_eq!(outcome.world.engine().snapshot(), simulator.world().engine().snapshot(), "{text}");
    }
}

#[test]
fn a_counterexample_is_followed_against_the_clock_and_the_run_goes_on_from_it() {
    let (program, site) =
        ready(&Design::parse(include_str!("../../../samples/faulty/never-stuck.ron")).unwrap().0);
    let formula = program.checks.iter().find(|check| check.id == "never-stuck").unwrap().formula.clone();
    let Verdict::Violated(Evidence::Trace(found)) =
        verify(&program.net, &[formula], false, &Limits::default()).verdicts.remove(0)
    else {
        panic!()
    };
    let mut simulator = Simulator::following(Arc::clone(&program), &site, &found.trace).unwrap();
    let states = |simulator: &Simulator| {
        let marking = simulator.world().engine().marking();
        program
            .agents
            .iter()
            .flat_map(|agent| agent.active_states(marking))
            .map(|(_, name)| name.to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(simulator.world().engine().marking(), &program.net.replay(&found.trace).unwrap());
    assert_eq!(
        (simulator.moments().count(), simulator.world().now(), simulator.scenario()),
        (4, 3_600_000, None)
    );
    assert!(simulator.back() && simulator.world().choices().len() == 1);
    simulator.apply(Step::Wait(Lasting(10_000))).unwrap();
    assert_eq!(states(&simulator), ["Asking", "Ready"]);
}

#[test]
fn a_fault_or_a_loop_in_no_time_fails_a_scenario() {
    for (arrow, says) in [
        ("S: after 1s / n = n + 1", "A.n leaves its range"),
        ("S -> S: after 0s", "without any time passing"),
    ] {
        let (design, mut scenario) =
            (sketch(&format!("agent A\nbelief n: 0..0\n{arrow}")), Scenario::default());
        scenario.steps.push(Step::Wait(Lasting(2000)));
        let (program, site) = ready(&design);
        assert!(
            run_scenario(&design, &program, &site, &scenario)
                .unwrap()
                .failure
                .unwrap()
                .message
                .contains(says)
        );
    }
}

/// The failure of a scenario, whose schedules are as `site` says.
pub fn failure(design: &str, site: &str, steps: &str) -> Result<Option<String>, String> {
    let design = sketch(design);
    let (program, invented) = ready(&design);
    let site = if site.is_empty() {
        invented
    } else {
        ron_file::parse(&format!("Site(version: 1, {site})")).unwrap()
    };
    let scenario = ron_file::parse(&format!("Scenario(version: 1, {steps})")).map_err(|it| it.to_string())?;
    let outcome = run_scenario(&design, &program, &site, &scenario).map_err(|it| it.to_string())?;
    Ok(outcome.failure.map(|failure| failure.message))
}

#[test]
fn shifts_that_meet_leave_no_gap_in_whichever_order_they_are_declared() {
    let site = r#"time_zone: "UTC", schedules: [
        (name: "early", hours: ["Mon 06:00-14:00"]), (name: "evening", hours: ["Mon 14:00-22:00"])]"#;
    for order in ["schedule early\nschedule evening", "schedule evening\nschedule early"] {
        let design = format!(
            "{order}\nagent Door\nGuarded -> Free: when not early and not evening
             agent Clock\nbelief x: number = 1\nDay -> Both: when early and evening and x > 0"
        );
        for hand_over in [r#"Wait("3h")"#, r#"Restart("3h")"#] {
            let steps = format!(
                r#"steps: [{hand_over}, Expect("Door.Guarded and Clock.Day"), Within("8h", "Door.Free")]"#
            );
            assert_eq!(failure(&design, site, &steps), Ok(None), "{order} {hand_over}");
        }
    }
}

#[test]
fn a_state_that_lasts_from_a_report_to_its_result_is_seen() {
    let design = "input go\nagent Door\ndevice lock Lock
                  Quiet -> Between: when lock.reported == unlocked
                  machine Other\nOne -> Two: operator.go / lock.unlock\nTwo -> Three: lock.done";
    let steps = r#"steps: [Send("go"), Within("1s", "Door.Between and Door.Two")]"#;
    assert_eq!(failure(design, "", steps), Ok(None));
}

#[test]
fn an_answer_can_pick_its_asker_and_a_misspelt_person_proves_nothing() {
    let design = "input go\nperson porter\nagent Gate 2
                  Shut -> Asking: operator.go / ask porter \"Open\" within 1min\nAsking -> Open: porter.yes";
    let answering = |person| {
        let steps = format!(
            r#"steps: [Send("go"), Answer("{person}", "yes"), Expect("Gate[2].Open and Gate[1].Asking")]"#
        );
        failure(design, "", &steps)
    };
    assert_eq!(answering("Gate[2].porter"), Ok(None));
    assert!(answering("Gate[1].porter").unwrap().is_some());
    let unasked = failure(design, "", r#"steps: [Answer("porter", "yes")]"#);
    assert!(unasked.unwrap().unwrap().contains("no open question"));
    assert!(answering("portr").unwrap_err().contains("did you mean `porter`"));
}

#[test]
fn a_fault_at_the_start_fails_an_empty_scenario_and_a_start_has_no_offset() {
    let design = "agent A\nbelief n: 0..0\nentry S: n = n + 1";
    assert!(failure(design, "", "steps: []").unwrap().unwrap().contains("leaves its range"));
    for start in ["2027-01-04 12:00+05:00", "2027-01-04T12:00Z"] {
        let error = failure("agent A\nstate S", "", &format!("start: \"{start}\", steps: []")).unwrap_err();
        assert!(error.contains("the time zone is the site's"), "{error}");
    }
}

#[test]
fn readings_presses_levels_and_lost_devices_reach_the_design() {
    let design = sketch(
        "agent A
        device room Temperature\ndevice bell Button\ndevice lamp Dimmer\ndevice heating Thermostat\ndevice smoke Smoke
        Warm -> Cold: when room < 18 / heating.heat(room + 4)
        Cold -> Warm: when not (room < 18)
        Warm: bell.off / lamp.off
        Warm: bell.pressed / lamp.dim(room)
        Warm: lamp.failed / log \"no level\"
        Warm -> Blind: when smoke.offline
        Blind -> Warm: when not smoke.offline",
    );
    let scenario = r#"Scenario(version: 1, steps: [
        Expect("heating.setpoint == 7 and heating.reported == on and smoke == clear"),
        Press("bell", Toggle), Wait("1s"), Logged("no level"), Expect("lamp.level == 7"),
        Measure("room", Temperature, 17.5), Within("1s", "A.Cold and heating.setpoint == 21.5"),
        Blank("room", Temperature), Wait("1s"), Restart("1h"), For("1s", "A.Cold and heating.setpoint == 21.5"),
        Measure("room", Temperature, 20), Restart("1h"), Press("bell", On), Within("1s", "lamp.level == 20"),
        Press("bell", Off), Within("1s", "lamp.reported == off"),
        Silence("smoke"), Expect("A.Blind and smoke.offline"), Mend("smoke"), Expect("A.Warm"),
        Measure("room", Temperature, 10), Restart("1s"), Within("1s", "heating.setpoint == 7"),
    ])"#;
    let (program, site) = ready(&design);
    let outcome = run_scenario(&design, &program, &site, &ron_file::parse(scenario).unwrap()).unwrap();
    assert_eq!((outcome.failure, outcome.expectations_met), (None, 10));
}

#[test]
fn a_silent_device_is_not_heard_and_tells_its_state_once_it_is_mended() {
    let design = "agent A\ndevice smoke Smoke\ndevice bell Button
        Calm -> Alarmed: when smoke == detected\nCalm -> Rung: bell.pressed";
    let steps = r#"steps: [Silence("bell"), Press("bell", Toggle), Mend("bell"), Silence("smoke"),
        Report("smoke", Detected), For("1min", "A.Calm"), Mend("smoke"), Expect("A.Alarmed")]"#;
    assert_eq!(failure(design, "", steps), Ok(None));
}

#[test]
fn a_failed_command_is_carried_out_later_only_if_it_is_for_the_safe_state() {
    let design = "agent Door\ndevice lock Lock\ninput open\ninput shut
        S: operator.open / lock.unlock\nS: operator.shut / lock.lock";
    let missed = |input: &str| format!(r#"Silence("lock"), Send("{input}"), Wait("15s"), Mend("lock")"#);
    let steps = format!(
        r#"steps: [{}, For("1min", "lock.reported == locked"), Send("open"), Wait("1s"),
            {}, Expect("lock.reported == unlocked"), Within("10s", "lock.reported == locked")]"#,
        missed("open"),
        missed("shut")
    );
    assert_eq!(failure(design, "", &steps), Ok(None));
}
