//! A report's sentences say what was proved, and about what.

use crate::outputs::written;
use crate::reports::in_order;
use crate::sample;

fn report_on(name: &str, text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    written("report", &path, "md").1
}

#[test]
fn a_property_is_about_where_the_node_settles_unless_it_says_otherwise() {
    let design = r#"Design(version: 1, name: "Flash",
        agents: [(name: "Door", devices: [(name: "r", kind: TagReader)], initial: "Shut",
            states: [(name: "Shut"), (name: "Open")],
            transitions: [(from: "Shut", to: "Open", label: "r.arrived"), (from: "Open", to: "Shut", label: "when true")])],
        properties: [
            (name: "a", claim: "never Door.Open"), (name: "b", claim: "always Door.Shut"),
            (name: "c", claim: "possible Door.Open"), (name: "d", claim: "never Door.Open at every step"),
            (name: "e", claim: "always possible Door.Open"), (name: "f", claim: "Door.Open leads to Door.Shut"),
        ])"#;
    in_order(
        &report_on("flash.ron", design),
        &[
            "violated | c | The node can settle at a point where Door is in Open. — No run settles there.",
            "violated | d | It never happens that Door is in Open, even between two steps.",
            "violated | e | Wherever the node has settled, it can still come to settle",
            "there is no way to settle there any more",
            "holds | a | The node never settles at a point where Door is in Open.",
            "holds | b | Whenever the node has settled, Door is in Shut.",
            "holds | f | Whenever the node settles at a point where Door is in Open, then or later it settles",
            "says nothing about the states that they pass through",
            "## 1. ",
        ],
    );
}

#[test]
fn a_shared_resource_has_one_invariant_after_the_agents_own() {
    for instances in [3, 12] {
        let design = format!(
            r#"Design(version: 1, name: "Printing", resources: [(name: "printer", capacity: 2)],
            agents: [(name: "User", instances: {instances}, devices: [(name: "r", kind: TagReader)], initial: "Idle",
                states: [(name: "Idle"), (name: "Busy")],
                transitions: [(from: "Idle", to: "Busy", label: "acquire printer"),
                    (from: "Busy", to: "Idle", label: "r.arrived / release printer")])])"#
        );
        let text = report_on("printing.ron", &design);
        let own = "is always in exactly one of Idle or Busy.";
        in_order(&text, &[own, "No unit of printer is made or lost.", "together always hold 2 tokens"]);
        assert_eq!(text.matches("No unit of").count(), 1, "{text}");
        let section = text.split("## ").find(|it| it.contains("No unit of")).unwrap();
        assert!(!section.contains("(times -") && !section.contains("at most"), "{section}");
    }
}

#[test]
fn a_link_is_told_once_and_without_its_fields() {
    let text = written("report", &sample("airlock.ron"), "md").1;
    assert_eq!(text.matches("→ Interlock holds at most one “request”").count(), 1, "{text}");
    assert!(!text.contains("request.side holds"), "{text}");
}

#[test]
fn nodes_that_share_a_name_are_told_apart_by_their_ids() {
    let net = "<pnml><net><place id='a' name='buffer' initialMarking='1'/><place id='b' name='buffer'/>
        <transition id='t' name='go'/><transition id='u' name='go'/>
        <arc source='a' target='t'/><arc source='t' target='b' weight='2'/><arc source='a' target='u' weight='2'/>
        </net></pnml>";
    in_order(
        &report_on("twins.pnml", net),
        &["buffer (b) can hold 2 tokens.", "go (u) can never fire.", "1. **go (t)**"],
    );
}

#[test]
fn the_assumptions_name_each_choice_and_timer() {
    let text = written("report", &sample("gatekeeper.ron"), "md").1;
    in_order(
        &text,
        &[
            "| Open choices |",
            "“visitor in staff” (plan KnownCard of Keeper)",
            "| Untimed timers |",
            "“Keeper has been in Open for 5",
            "“porter does not answer Keeper in time”",
        ],
    );
    assert!(!text.contains("and the design."), "{text}");
}
