//! Designs of many loosely joined agents, whose diagrams are small only if the levels are in a good order.

use netwright_model::design::Design;
use netwright_verifier::{Engine, Job, Limits, StateSpace};

const MANY: usize = 30;

fn each(text: &str) -> String {
    (0..MANY).map(|at| text.replace('#', &at.to_string())).collect()
}

/// In a bad order the diagram doubles with each agent.
fn is_counted_in_little_memory(fields: &str) -> bool {
    let (design, _) = Design::parse(&format!("Design(version: 1, {fields})")).unwrap();
    let program = netwright_model::compile(&design).unwrap();
    let job = Job { net: &program.net, formulas: &[], count_states: true, levels: &program.levels() };
    let outcome = job.run(&Limits { engine: Engine::Symbolic, memory_mb: 200, ..Limits::default() });
    matches!(outcome.state_space, Some(Ok(StateSpace::Finite(counts))) if counts.states.bits() > MANY as u64)
}

#[test]
fn an_agent_may_read_the_beliefs_of_many() {
    let machine = r#"beliefs: [(name: "on", type: "bool", shared: true)], initial: "Ready", states: [(name: "Ready")],
        transitions: [(from: "Ready", to: "Ready", label: "after 1s / on = not on")]"#;
    for (machines, is_needed) in [
        (each(&format!("(name: \"Saw#\", {machine}),")), each("Saw#.on or ") + "false"),
        (format!("(name: \"Saw\", instances: {MANY}, {machine}),"), "some saw in Saw: saw.on".to_owned()),
    ] {
        assert!(is_counted_in_little_memory(&format!(
            r#"agents: [{machines} (name: "Fan", initial: "Off", states: [(name: "Off"), (name: "On")], transitions: [
                (from: "Off", to: "On", label: "when {is_needed}"), (from: "On", to: "Off", label: "when not ({is_needed})")])]"#
        )));
    }
}

#[test]
fn many_pairs_may_be_drawn_apart_and_write_to_one_agent() {
    let doors = each(
        r#"(name: "Door#", initial: "Shut", states: [(name: "Shut"), (name: "Open")], transitions: [
            (from: "Shut", to: "Open", label: "after 1s / send moved to Lamp#; send moved to Lodge"),
            (from: "Open", to: "Shut", label: "after 1s / send moved to Lamp#")]),"#,
    );
    let lamps = each(
        r#"(name: "Lamp#", initial: "Dark", states: [(name: "Dark"), (name: "Lit")],
            transitions: [(from: "Dark", to: "Lit", label: "moved"), (from: "Lit", to: "Dark", label: "moved")]),"#,
    );
    let links = each(r#"(from: "Door#", to: "Lamp#"), (from: "Door#", to: "Lodge", when_full: Drop),"#);
    assert!(is_counted_in_little_memory(&format!(
        r#"messages: [(name: "moved")], links: [{links}],
        agents: [(name: "Lodge", initial: "Away", states: [(name: "Away", defer: ["moved"])]), {doors} {lamps}]"#
    )));
}
