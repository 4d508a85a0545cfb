//! The manual's examples are true.

use netwright_model::compile;
use netwright_model::design::Design;
use netwright_model::experiment::Experiment;
use netwright_model::label::{parse_actions, parse_label};
use netwright_model::ron_file;
use netwright_runtime::engine::Effect;
use netwright_runtime::simulator::run_scenario;
use netwright_verifier::{Limits, Verdict, verify};

use crate::run::start;
use crate::sketch::sketch;

const LANGUAGE: &str = include_str!("../../../docs/language.md");
const PAGES: [&str; 8] = [
    LANGUAGE,
    include_str!("../../../docs/goals.md"),
    include_str!("../../../docs/files.md"),
    include_str!("../../../docs/reasoning.md"),
    include_str!("../../../docs/policies.md"),
    include_str!("../../../docs/knowledge.md"),
    include_str!("../../../docs/situations.md"),
    include_str!("../../../docs/cases.md"),
];

/// The code in the first two cells of each row of the table with this heading.
fn table(heading: &str) -> Vec<Vec<&'static str>> {
    let rows = LANGUAGE
        .lines()
        .skip_while(|line| !line.starts_with(heading))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('`').skip(1).step_by(2).take(2).collect()).collect();
    assert!(rows.len() >= 10);
    rows
}

#[test]
fn every_design_passes_every_check() {
    let examples = PAGES
        .iter()
        .flat_map(|page| page.split("```ron\n").skip(1))
        .map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = examples.filter(|text| text.starts_with("Design(")).collect();
    assert_eq!(examples.len(), 14);
    for text in examples {
        let (design, _) = Design::parse(text).unwrap();
        let program = compile(&design).unwrap();
        assert_eq!(Experiment::problems(&design), []);
        let formulas: Vec<_> = program.checks.iter().map(|check| check.formula.clone()).collect();
        for (check, verdict) in
            program.checks.iter().zip(verify(&program.net, &formulas, false, &Limits::default()).verdicts)
        {
            assert_eq!(verdict, Verdict::Holds, "{} in {text}", check.id);
        }
    }
}

#[test]
fn the_scenario_passes_on_the_door() {
    let text = include_str!("../../../docs/simulate.md")
        .split("```ron\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let (design, _) = Design::parse(include_str!("../../../samples/door.ron")).unwrap();
    let site = ron_file::parse(include_str!("../../../samples/door.site.ron")).unwrap();
    let outcome =
        run_scenario(&design, &compile(&design).unwrap().into(), &site, &ron_file::parse(text).unwrap())
            .unwrap();
    assert_eq!((outcome.failure, outcome.expectations_met), (None, 3));
}

#[test]
fn every_trigger_and_action_parses() {
    table("| Trigger").iter().for_each(|row| _ = parse_label(row[0]).unwrap());
    table("| Action").iter().for_each(|row| assert_eq!(parse_actions(row[0]).unwrap().len(), 1));
}

#[test]
fn every_expression_gives_its_value() {
    for row in table("| Example") {
        let effects = start(&sketch(&format!("agent A\nentry S: log {}", row[0]))).take_effects();
        assert!(matches!(&effects[..], [Effect::Log { text, .. }] if text == row[1]), "{row:?}: {effects:?}");
    }
}
