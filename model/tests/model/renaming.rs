//! Renaming breaks no reference.

use netwright_model::compile;
use netwright_model::design::{Design, Element, NameError};

use crate::DOOR;
use crate::sketch::sketch;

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
            design.rename(element, old).unwrap();
            assert_eq!(design, original);
        }
    }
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
