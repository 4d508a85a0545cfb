//! Renaming breaks no reference.

use netwright_model::compile;
use netwright_model::design::{Design, Element, NameError, Part, PartError, PartKind};
use netwright_model::experiment::Experiment;

use crate::DOOR;
use crate::sketch::sketch;

const HOUSE: &str = include_str!("../../../samples/smart-house.ron");
const RESERVOIR: &str = include_str!("../../../samples/reservoir.ron");

const TANGLED: &str = "
    message go(who: A | B, mode: on | off)
    message x
    resource x
    link A B
    link B A
    link B B
    agent A
        belief x: bool
        belief peer: B = B
        go -> Two: acquire x [not x] / x = true; send go(B, on) to peer; send x to B; release x; log \"x B go\"
    agent B
        belief x: 0..1
        Two: go(who, mode) from A [who == B and mode == on] / x = 1; send x to who
        go -> Two: x
    property p: never A.x and B.x == 1 and A.Two and not B.Two and A.peer == B
";

const BDI: &str = "
    constant pause = 1s
    constant most = 2
    input go
    agent A
        shared level: 0..most = most - 1
        inside Outer: One Two
        entry One: post warm; level = self.level
        exit Two: drop calm
        One -> Two: warm.done [not Quick and not calm]
        machine Other
        Three: operator.go [One]
        achieve warm: level == most
        with settle pause
        with inhibits calm
        plan Quick for warm: level < most
        Heating -> Heated: after pause / level = most
        final Heated
        perform calm
        with drop Two
        plan Rest for calm
        final Rested
    agent B 2
        S: when A.level == index and false
    property p: every b in B: b.S and A.warm leads to A.Quick or B[1].S
";

#[test]
fn renaming_any_element_leaves_the_same_net() {
    let samples = [
        DOOR,
        HOUSE,
        RESERVOIR,
        include_str!("../../../samples/night-watch.ron"),
        include_str!("../../../samples/turnstiles.ron"),
    ];
    for original in
        samples.map(|text| Design::parse(text).unwrap().0).into_iter().chain([TANGLED, BDI].map(sketch))
    {
        let shape = |design: &Design| {
            let program = compile(design).unwrap();
            let arcs: Vec<_> =
                program.net.transitions.into_iter().map(|it| (it.inputs, it.outputs)).collect();
            (arcs, program.checks.into_iter().map(|check| check.formula).collect::<Vec<_>>())
        };
        for element in original.elements() {
            let Some(old) = original.name_of(element) else { continue };
            let mut design = original.clone();
            design.rename(element, "Zürich_2").unwrap();
            assert_eq!(design.name_of(element), Some("Zürich_2"));
            assert!(shape(&design) == shape(&original), "{}", original.describe(element));
            assert_eq!(Experiment::problems(&design), [], "{}", original.describe(element));
            design.rename(element, old).unwrap();
            assert_eq!(design, original);
        }
    }
}

#[test]
fn renaming_many_at_once_is_renaming_each_in_turn() {
    for mut design in [Design::parse(DOOR).unwrap().0, sketch(TANGLED), sketch(BDI)] {
        let named = design.elements().into_iter().filter(|&it| design.name_of(it).is_some());
        let wanted: Vec<_> = named.enumerate().map(|(at, it)| (it, format!("Name{at}"))).collect();
        let mut in_turn = design.clone();
        wanted.iter().for_each(|(element, name)| in_turn.rename(*element, name).unwrap());
        design.rename_all(&wanted).unwrap();
        assert_eq!(design, in_turn);
    }
    let twins = [0, 1].map(|state| (Element::State(1.into(), state.into()), "Twin".to_owned()));
    assert!(matches!(Design::parse(DOOR).unwrap().0.rename_all(&twins), Err(NameError::Taken(_))));
}

#[test]
fn a_schedule_and_a_state_cannot_be_given_one_name() {
    let mut design = sketch("schedule open\nagent A\nShut -> Wide: after 1s [open and Shut]");
    assert!(matches!(design.rename(Element::Schedule(0.into()), "Shut"), Err(NameError::Taken(_))));
    assert!(matches!(design.rename(Element::State(0.into(), 0.into()), "open"), Err(NameError::Taken(_))));
}

#[test]
fn a_name_that_would_change_a_meaning_is_refused() {
    let original = sketch(TANGLED);
    let mut design = original.clone();
    let belief = Element::Belief(1.into(), 0.into());
    for name in ["A", "Two", "who", "on"] {
        assert!(matches!(design.rename(belief, name), Err(NameError::Taken(_))), "{name}");
    }
    assert_eq!(design.rename(belief, "two words"), Err(NameError::Spelling));
    assert_eq!(design.rename(belief, "when"), Err(NameError::Reserved("when".to_owned())));
    assert_eq!(design, original);
}

#[test]
fn a_half_typed_label_follows_a_renaming_too() {
    let mut design = sketch("agent A\nbelief count: 0..3\nS: after 1s [count < / log \"count\"");
    design.rename(Element::Belief(0.into(), 0.into()), "total").unwrap();
    assert_eq!(design.agents[0].transitions[0].label, "after 1s [total < / log \"count\"");
}

fn part(design: &Design, kind: PartKind, name: &str) -> Part {
    let within = |owner| {
        let at = design.part_names(owner, kind).iter().position(|it| *it == name)?;
        Some(Part { owner, kind, at })
    };
    design.elements().into_iter().rev().find_map(within).unwrap()
}

#[test]
fn renaming_any_part_of_a_reasoner_or_the_world_leaves_a_sound_design() {
    use PartKind::*;
    let mut kinds = std::collections::HashSet::new();
    for original in [HOUSE, RESERVOIR].map(|text| Design::parse(text).unwrap().0) {
        let size = |design: &Design| compile(design).unwrap().net.transitions.len();
        for owner in original.elements() {
            let own: &[_] = match owner {
                Element::Evaluation => &[WorldVariable],
                _ => &[Variable, Fact, Move, Aim, Criterion],
            };
            for &kind in own {
                for (at, old) in original.part_names(owner, kind).into_iter().enumerate() {
                    let (mut design, part) = (original.clone(), Part { owner, kind, at });
                    assert_eq!(design.rename_part(part, "Zürich_2"), Ok(()), "{old}");
                    assert_eq!(design.part_names(owner, kind)[at], "Zürich_2");
                    assert_eq!(
                        (size(&design), Experiment::problems(&design)),
                        (size(&original), vec![]),
                        "{old}"
                    );
                    design.rename_part(part, old).unwrap();
                    // A record that was observed whole stays spelled out.
                    assert!(design == original || kind == Variable, "{old}");
                    kinds.insert(kind);
                }
            }
        }
    }
    assert_eq!(kinds.len(), 6);
}

const REASONING: &str = r#"Design(version: 1, agents: [(
    name: "A",
    devices: [(name: "contact", kind: Contact)],
    beliefs: [
        (name: "seen", type: "(wet: bool)"),
        (name: "rain", type: "number"),
        (name: "gate", type: "open | shut"),
        (name: "sky", shared: true, reasoner: Network(variables: [
            (name: "rain", values: "bool", given: ["last rain"],
                rows: [(given: "false", chances: [0.5, 0.5]), (given: "true", chances: [0.5, 0.5])]),
            (name: "wet", values: "bool", rows: [(chances: [0.5, 0.5])]),
        ])),
        (name: "way", reasoner: Planner(
            facts: [(name: "shut", values: "bool", now: "gate == shut")],
            moves: [(name: "open", needs: "shut", does: "shut = false")],
            aims: [(name: "free", condition: "not shut")],
        )),
    ],
    initial: "S",
    states: [(name: "S")],
    transitions: [
        (from: "S", label: "after 1s [sky.rain] / rain = A.sky.chance.rain[true]; sky.learn(rain: rain > 0); sky.observe(seen)"),
        (from: "S", label: "after 2s [way.next == open and contact == open and gate == open]"),
    ],
)])"#;

#[test]
fn a_part_is_told_from_other_things_of_its_name() {
    let (mut design, _) = Design::parse(REASONING).unwrap();
    for (kind, old, new) in [
        (PartKind::Variable, "rain", "shower"),
        (PartKind::Variable, "wet", "damp"),
        (PartKind::Move, "open", "lift"),
        (PartKind::Fact, "shut", "down"),
    ] {
        design.rename_part(part(&design, kind, old), new).unwrap();
    }
    let text = design.to_text(&Default::default()).unwrap();
    for expected in [
        "[sky.shower] / rain = A.sky.chance.shower[true]; sky.learn(shower: rain > 0); sky.observe(damp: seen.wet)",
        "[way.next == lift and contact == open and gate == open]",
        "last shower",
        "gate == shut",
        "down = false",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    let before = design.clone();
    let refusal = design.rename_part(part(&design, PartKind::Fact, "down"), "rain");
    assert!(matches!(refusal, Err(PartError::Breaks(..))), "{refusal:?}");
    for name in ["damp", "chance", "two words"] {
        assert!(design.rename_part(part(&design, PartKind::Variable, "shower"), name).is_err(), "{name}");
    }
    assert_eq!(design, before);
}

#[test]
fn a_policys_new_name_reaches_the_rows_that_it_heads() {
    let text = REASONING
        .replace(r#""rain", values: "bool""#, r#""rain", values: "policy""#)
        .replace(r#"given: "false""#, r#"given: "dry""#)
        .replace(r#"given: "true""#, r#"given: "damp""#)
        .replace("version: 1,", r#"version: 1, policies: [(name: "dry"), (name: "damp")],"#);
    let (mut design, _) = Design::parse(&text).unwrap();
    design.agents[0].transitions.clear();
    design.rename(Element::Policy(0.into()), "arid").unwrap();
    assert_eq!(compile(&design).err(), None);
}
