use super::send;
use crate::proved::violates;
use crate::run::start;
use crate::sketch::sketch;

const HOUSE: &str = r#"
    policy comfort
    policy thrift
    policy holiday
    input save
    input leave
    input ask
    agent Owner
        belief regime: policy
        S: operator.save / regime = thrift
        S: operator.leave / regime = holiday
    agent Heater
        behaviour strong
        behaviour gentle: thrift
        S: operator.ask / log strong, gentle
    property one-at-a-time: always Heater.strong != Heater.gentle
    property saves: always (Owner.regime == thrift) == Heater.gentle"#;

#[test]
fn behaviours_follow_the_policy_while_running() {
    let mut engine = start(&sketch(HOUSE));
    let said = ["ask", "save", "ask", "leave", "ask"].map(|input| send(&mut engine, input).concat());
    assert_eq!(said, ["true false", "", "false true", "", "true false"]);
    violates(&[], HOUSE);
    violates(&["saves"], &HOUSE.replace("gentle: thrift", "gentle: holiday"));
}

#[test]
fn a_fixed_combination_outlasts_any_change_of_policy() {
    let design = sketch(HOUSE);
    let said = design.combinations().map(|combination| {
        let mut engine = start(&design.fixed_to(&combination));
        ["ask", "save", "ask"].map(|input| send(&mut engine, input).concat()).join("|")
    });
    assert_eq!(said.collect::<Vec<_>>(), ["true false||true false", "false true||false true"]);
}
