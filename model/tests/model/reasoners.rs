//! Mistakes in reasoners, policies and evaluations, each planted in a sample.

use netwright_model::compile;
use netwright_model::design::{Design, Typed};
use netwright_model::experiment::Experiment;

use crate::sketch::sketch;

const HOUSE: &str = include_str!("../../../samples/smart-house.ron");
const RESERVOIR: &str = include_str!("../../../samples/reservoir.ron");

fn altered(sample: &str, old: &str, new: &str) -> Design {
    assert!(sample.contains(old), "{old}");
    Design::parse(&sample.replacen(old, new, 1)).unwrap().0
}

fn check(sample: &str, cases: &[(&str, &str, &str)]) {
    for (old, new, says) in cases {
        let problems = compile(&altered(sample, old, new)).expect_err(new);
        assert!(problems.iter().any(|it| it.sentence().contains(says)), "{new}: {problems:#?}");
    }
}

#[test]
fn a_networks_mistakes_are_named() {
    check(
        HOUSE,
        &[
            ("[0.94, 0.03, 0.03]", "[0.9, 0.03, 0.03]", "add up to 0.960, not 1, in its row for `away`"),
            ("[0.94, 0.03, 0.03]", "[0.97, 0.03]", "needs 3 chances"),
            ("[0.94, 0.03, 0.03]", "[1.5, -0.5, 0.0]", "from 0 to 1"),
            ("[0.94, 0.03, 0.03]", "[NaN, 0.5, 0.5]", "from 0 to 1"),
            ("(given: \"away\", chances: [0.94, 0.03, 0.03]),", "", "`activity` has no row for `away`"),
            (
                "(given: \"resting\", chances: [0.03",
                "(given: \"away\", chances: [0.03",
                "two rows for `away`",
            ),
            ("last activity", "heat", "depends on itself"),
            ("last activity", "last activty", "did you mean `activity`"),
            ("name: \"seated\"", "name: \"chance\"", "reserved"),
            ("values: \"bool\"", "values: \"number\"", "expected `bool`, a range"),
            ("room.observe(seen)", "room.observe(heat: 3)", "expected `none | low | high`"),
            ("room.observe(seen)", "room.observe(haet: low)", "did you mean `heat`"),
            ("room.observe(seen)", "room.observ(seen)", "did you mean `observe`"),
            ("room.observe(seen)", "room.activity = away", "cannot be set"),
            ("never Decision.Asking", "never Decision.room.moving", "open data"),
        ],
    );
}

#[test]
fn work_that_could_stall_a_node_is_refused_at_once() {
    check(
        HOUSE,
        &[
            ("values: \"away | resting | working\"", "values: \"0..999\"", "more than 50000 entries"),
            (
                "(name: \"raised\",",
                "(name: \"a\", values: \"0..999\", now: \"0\"), (name: \"b\", values: \"0..9\", now: \"0\"), (name: \"raised\",",
                "more than 50000",
            ),
        ],
    );
}

#[test]
fn a_planners_and_a_policys_mistakes_are_named() {
    check(
        HOUSE,
        &[
            ("does: \"raised = true\"", "does: \"want = 1\"", "not a fact of this planner"),
            ("does: \"raised = true\"", "does: \"lamp.on\"", "expected `name = value`"),
            ("name: \"raised\"", "name: \"want\"", "already means something"),
            ("name: \"raise\",", "name: \"none\",", "reserved"),
            ("condition: \"not desk\"", "condition: \"\"", "the condition of `no_lamp` is not filled in"),
            ("under: [\"speed\"]", "under: [\"sped\"]", "did you mean `speed`"),
            ("under: [\"speed\"]", "under: [\"quality\"]", "`fast` is in force under `quality` already"),
            ("power: 1.5", "power: -1.0", "0 or more"),
            ("name: \"short\", type: \"bool\"", "name: \"short\", type: \"policy\"", "only one belief"),
        ],
    );
}

#[test]
fn a_tenders_mistakes_are_named() {
    check(
        RESERVOIR,
        &[
            (
                "bidders: \"Reservoir\")",
                "bidders: \"Reservoir\", screening: (reward: 0.3))",
                "smaller than its penalty",
            ),
            ("bidders: \"Reservoir\")", "bidders: \"Reservoirs\")", "did you mean `Reservoir`"),
            (", warmth: degrees", "", "this bid lacks `warmth`"),
            ("bids.refuse(sender)", "bids.refuse(Scenic)", "expected `Reservoir`"),
            ("records.screen(use)", "records.screen(records)", "a kind of task"),
            ("to bids.invited", "to task", "a broadcast goes to"),
        ],
    );
}

#[test]
fn an_evaluations_mistakes_are_named_and_leave_the_program_alone() {
    let digest = compile(&Design::parse(HOUSE).unwrap().0).unwrap().digest();
    for (old, new, says) in [
        ("tick: \"1min\"", "tick: \"7min\"", "divide an hour"),
        ("days: 100", "days: 7", "from 8 to 10000 days"),
        ("to: \"thermal\"", "to: \"thermel\"", "did you mean `thermal`"),
        ("to: \"thermal\"", "to: \"lamp\"", "an actuator"),
        ("to: \"motion\"", "to: \"operator.prefer_sped\"", "did you mean `prefer_speed`"),
        ("sets: \"stored = 20\"", "sets: \"hour = 20\"", "only the world's own"),
        ("name: \"windy\"", "name: \"lamp_lux\"", "already means something"),
        ("next: \"doing\"", "next: \"true\"", "expected a number"),
    ] {
        let design = altered(HOUSE, old, new);
        let problems = Experiment::problems(&design);
        assert!(problems.iter().any(|it| it.sentence().contains(says)), "{new}: {problems:#?}");
        assert_eq!(compile(&design).unwrap().digest(), digest);
    }
}

#[test]
fn an_empty_list_lets_no_value_of_another_type_through() {
    for value in [
        "if(x > 5, [], wide)",
        "without([[], wide], [])[1]",
        "append([], wide[1])",
        "[without([], 1)[x] else wide[1]]",
    ] {
        let text = format!(
            "agent A\nbelief x: number\nbelief wide: list of low | mid | high\nbelief narrow: list of low | high
            belief other: list of low | mid | high\nS: after 1s / TARGET = {value}"
        );
        compile(&sketch(&text.replace("TARGET", "other"))).unwrap();
        compile(&sketch(&text.replace("TARGET", "narrow"))).expect_err(value);
    }
}

#[test]
fn a_learned_value_is_not_kept_for_a_type_with_other_members() {
    let keys = |policy: &str, bidders: &str| {
        let text = format!(
            "policy {policy}\nagent A\nbelief past: list of policy\nreasoner t: Tender(bidders: \"{bidders}\")
            state S\nagent B\nstate S\nagent C\nstate S"
        );
        compile(&sketch(&text)).unwrap().open_beliefs.into_iter().map(|it| it.key).collect::<Vec<_>>()
    };
    let kept =
        |other: Vec<String>| keys("thrift", "B").iter().map(|key| other.contains(key)).collect::<Vec<_>>();
    assert_eq!([kept(keys("saving", "B")), kept(keys("thrift", "C"))], [[false, true], [true, false]]);
}

#[test]
fn the_samples_are_saved_whole_and_as_they_were_typed() {
    for text in [HOUSE, RESERVOIR] {
        let (design, typed) = Design::parse(text).unwrap();
        assert_eq!(design.to_text(&typed).unwrap(), text);
        assert_eq!(Design::parse(&design.to_text(&Typed::default()).unwrap()).unwrap().0, design);
    }
    let (edited, typed) =
        (altered(HOUSE, "0.94, 0.03, 0.03", "0.9, 0.05, 0.05"), Design::parse(HOUSE).unwrap().1);
    assert_eq!(edited.to_text(&typed).unwrap(), HOUSE.replacen("0.94, 0.03, 0.03", "0.9, 0.05, 0.05", 1));
}
