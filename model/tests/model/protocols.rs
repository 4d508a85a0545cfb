use netwright_model::compile;
use netwright_model::design::{Design, Element};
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
fn the_improved_contract_nets_tender_follows_its_bidders_and_its_new_name() {
    let protocol = Library { folder: "none".into() }.get("contract-net-improved").unwrap();
    let cast = [("Manager", "Desk"), ("Bidder", "Robot"), ("Authority", "Boss")];
    let cast = cast.map(|(role, agent)| (role.to_owned(), agent.to_owned()));
    let design = sketch("agent Desk\nbelief tender: bool\nagent Robot 5\nagent Boss");
    let design = apply(&design, &protocol, &cast).unwrap();
    assert_eq!(design.agents[0].transitions[4].label, "refuse / tender2.refuse(sender)");
    assert_eq!(compile(&design).unwrap().channels, 11);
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
fn variables_and_members_give_way_to_the_designs_names_and_slots_stay_within_the_limit() {
    let protocol = sketch(
        "constant most = 2\nmessage tell(n: bool)\nagent R\nbelief mood: calm | cross\nS: tell(loud) [loud] / mood = cross",
    );
    let design = sketch(
        "constant loud = 1\nmessage own(n: bool)\nagent A\nbelief cross: bool\nS: own(most) / cross = most",
    );
    let merged = apply(&design, &protocol, &[("R".to_owned(), "A".to_owned())]).unwrap();
    compile(&merged).unwrap();
    let agent = &merged.agents[0];
    assert_eq!(agent.transitions[0], design.agents[0].transitions[0]);
    assert_eq!(agent.transitions[1].label, "tell(loud2) [loud2] / mood = cross2");
    assert_eq!((&*agent.beliefs[1].ty, &*merged.constants[1].name), ("calm | cross2", "most2"));

    let design = sketch("agent A\nstate S\nagent B\nstate S\nconstant value = 1\nlink A B 64");
    let merged = applied(&design, "query", [("Initiator", "A"), ("Participant", "B")]).unwrap();
    assert_eq!(merged.links[0].slots, 64);
}

#[test]
fn notes_come_along_and_join_those_that_are_there() {
    let mut protocol = sketch("message go\nagent R\nS: after 1s / send go to Q\nagent Q\nS: go\nlink R Q");
    protocol.notes = protocol.elements().into_iter().map(|it| (it, protocol.describe(it))).collect();
    let mut design = sketch("message go\nagent B\nS: after 2s\nagent A\nstate T");
    design.notes.insert(Element::Agent(0.into()), "Mine".to_owned());
    let cast = [("R", "A"), ("Q", "B")].map(|(role, agent)| (role.to_owned(), agent.to_owned()));
    let merged = apply(&design, &protocol, &cast).unwrap();
    let note = |element| merged.notes[&element].as_str();
    assert_eq!(merged.notes.len(), protocol.notes.len());
    assert_eq!(note(Element::Agent(0.into())), "Mine\nagent Q");
    assert_eq!(note(Element::Message(1.into())), "message go");
    assert_eq!(note(Element::State(0.into(), 1.into())), "state S of Q");
    assert_eq!(note(Element::Arrow(0.into(), 1.into())), "internal transition in S of Q");
    assert_eq!(note(Element::Link(0.into())), "link R → Q");
}
