use netwright_model::compile;
use netwright_model::design::Design;
use netwright_model::protocol::{Library, ProtocolError, apply};

use crate::sketch::sketch;

fn applied(design: &Design, name: &str, cast: [(&str, &str); 2]) -> Result<Design, ProtocolError> {
    let folder = tempfile::tempdir().unwrap();
    let protocol = Library { folder: folder.path().to_owned() }.get(name)?;
    apply(design, &protocol, &cast.map(|(role, agent)| (role.to_owned(), agent.to_owned())))
}

#[test]
fn a_role_becomes_the_main_machine_of_an_empty_agent_with_its_number_of_instances() {
    let design = applied(
        &sketch("agent Desk\nagent Robot 5"),
        "contract-net",
        [("Manager", "Desk"), ("Bidder", "Robot")],
    )
    .unwrap();
    assert!(design.agents.iter().all(|agent| agent.machines.is_empty() && !agent.initial.is_empty()));
    assert_eq!(design.agents[0].beliefs[0].ty, "0..size(Robot)");
    assert_eq!(compile(&design).unwrap().channels, 10);
}

#[test]
fn protocols_can_be_applied_again_and_again_without_a_clash() {
    // The agents have the roles' own names, the other way round.
    let original = sketch(
        "message agree(x: bool)\nagent Participant\nbelief outcome: bool\nReady: after 1s\nagent Initiator\nstate Free",
    );
    let mut design = original.clone();
    for name in ["request", "request", "query", "subscribe"] {
        design =
            applied(&design, name, [("Initiator", "Participant"), ("Participant", "Initiator")]).unwrap();
        compile(&design).unwrap();
    }
    let asker = &design.agents[0];
    assert_eq!(
        (asker.machines.len(), &asker.transitions[0], &design.messages[0]),
        (4, &original.agents[0].transitions[0], &original.messages[0])
    );
    let labels: Vec<_> = asker.transitions.iter().map(|arrow| arrow.label.as_str()).collect();
    assert!(
        labels.contains(&"operator.request2 / outcome3 = none; send request2 to Initiator"),
        "{labels:?}"
    );
}

#[test]
fn a_cast_that_cannot_work_is_refused() {
    let design = sketch("agent One\nagent Many 2");
    for (cast, says) in [
        ([("Initiator", "One"), ("Participant", "One")], "One cannot play two roles"),
        ([("Initiator", "One"), ("Partcipant", "Many")], "did you mean `Participant`"),
        ([("Initiator", "One"), ("Participant", "Many")], "say which instance"),
    ] {
        let error = applied(&design, "request", cast).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
    assert!(applied(&design, "request", [("Initiator", "Many"), ("Participant", "One")]).is_ok());
}

#[test]
fn a_protocol_that_would_break_the_design_is_refused_and_slots_stay_within_the_limit() {
    let query = |extra: &str| {
        let design = sketch(&format!("agent A\nstate S\nagent B\nstate S\n{extra}"));
        applied(&design, "query", [("Initiator", "A"), ("Participant", "B")])
    };
    let error = query("constant value = 1").unwrap_err().to_string();
    assert!(error.contains("`value` already means"), "{error}");
    assert_eq!(query("link A B 64").unwrap().links[0].slots, 64);
}
