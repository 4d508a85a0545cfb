//! Renaming and completing the parts of graphs and recognisers.

use netwright_model::compile;
use netwright_model::completion::{Syntax, complete};
use netwright_model::design::{Design, Element, Part, PartKind};

const HOMES: &str = include_str!("../../../samples/neighbourhood.ron");
const BUILDING: &str = include_str!("../../../samples/situations.ron");

fn design(text: &str) -> Design {
    Design::parse(text).unwrap().0
}

fn first_belief(agent: usize) -> Element {
    Element::Belief(agent.into(), 0.into())
}

#[test]
fn every_part_is_renamed_with_its_references_and_no_namesake() {
    use PartKind::*;
    let mut count = 0;
    for before in [HOMES, BUILDING].map(design) {
        let transitions = compile(&before).unwrap().net.transitions.len();
        let owners = before.elements().into_iter().filter(|it| matches!(it, Element::Belief(..)));
        let kinds = [Observation, Query, Event, Relation, Rule, Situation];
        for (owner, kind) in owners.flat_map(|owner| kinds.map(|kind| (owner, kind))) {
            for (at, old) in before.part_names(owner, kind).into_iter().enumerate() {
                let (mut after, part) = (before.clone(), Part { owner, kind, at });
                after.rename_part(part, "novel").unwrap_or_else(|error| panic!("{old}: {error}"));
                assert_eq!(compile(&after).unwrap().net.transitions.len(), transitions, "{old}");
                assert_eq!(after.part_names(owner, kind)[at], "novel");
                after.rename_part(part, old).unwrap();
                assert_eq!(after, before, "{old}");
                count += 1;
            }
        }
    }
    assert_eq!(count, 28);
    let event = Part { owner: first_belief(1), kind: Event, at: 0 };
    assert!(design(BUILDING).rename_part(event, "blaze").is_err());
}

#[test]
fn a_relation_keeps_the_instances_of_an_agent_that_is_renamed() {
    let mut after = design(BUILDING);
    after.rename(Element::Agent(0.into()), "Sniffer").unwrap();
    assert_eq!(after, design(&BUILDING.replace("Detector", "Sniffer")));
}

#[test]
fn queries_situations_and_events_are_offered() {
    let cases: [(_, _, _, _, &[&str]); 6] = [
        (
            HOMES,
            0,
            Syntax::Label,
            "help [context.",
            &["context.occupied", "context.holder(", "context.phone", "context.why"],
        ),
        (HOMES, 0, Syntax::Actions, "context.", &["context.locate"]),
        (
            BUILDING,
            1,
            Syntax::Value,
            "not wel",
            &["watch.welding", "watch.keys.welding", "Fire.watch.welding", "Fire.watch.keys.welding"],
        ),
        (BUILDING, 4, Syntax::Label, "when Water.watch.b", &["Water.watch.burst"]),
        (BUILDING, 1, Syntax::Actions, "watch.measured(sender, ag", &["ago: "]),
        (BUILDING, 1, Syntax::Filter, "", &["value"]),
    ];
    for (sample, agent, syntax, text, expected) in cases {
        let found = complete(&design(sample), Element::Agent(agent.into()), syntax, text, text.len());
        assert_eq!(found.words.iter().map(|(word, _)| word).collect::<Vec<_>>(), expected, "{text}");
    }
}

#[test]
fn a_mistake_in_sparql_is_told_briefly() {
    for (new, ending) in
        [("homin:tag ?card }", "the prefix is not declared"), ("homein:tag ?card", "at 1:36")]
    {
        let problems = compile(&design(&HOMES.replace("homein:tag ?card }", new))).unwrap_err();
        assert!(problems[0].message.contains(ending) && problems[0].message.len() < 150, "{problems:#?}");
    }
}

#[test]
fn a_mistake_in_turtle_is_shown_on_its_own_line() {
    let problems = compile(&design(&HOMES.replace("hall a homein:Room", "hall a homin:Room"))).unwrap_err();
    assert_eq!(problems.len(), 1, "{problems:#?}");
    let told = problems[0].pointed();
    assert!(told.ends_with("\n    homein:hall a homin:Room .\n                  ^^^^^^^^^^"), "{told}");
}
