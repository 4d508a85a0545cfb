//! Triples and rules change on a running node, and no agent restarts.

#![allow(clippy::unwrap_used)]

use std::fs;

use netwright_runtime::control::Status;

use crate::rig::*;

const TAKEN: &str = "new triples or rules, without restarting any agent";

fn deployed(name: &str) -> Rig {
    let rig = Rig::new();
    // So that nothing runs out while a busy machine verifies.
    let text = fs::read_to_string(sample(name)).unwrap().replace("30s", "1h").replace("2min", "1h");
    fs::write(rig.path(name), text).unwrap();
    assert!(!rig.run(&format!("deploy {name} --emulate")).ends(0, &[]).text.contains(TAKEN));
    rig
}

fn is_in(status: &Status, agent: &str, state: &str) -> bool {
    status
        .agent(agent)
        .and_then(|it| it.state.as_ref())
        .is_some_and(|it| it.split(", ").any(|it| it == state))
}

#[test]
fn new_triples_are_answered_from_at_once_and_outlast_a_kill_with_the_observations() {
    let rig = deployed("neighbourhood.ron");
    rig.run("act way_in[2] show 0200000002").ends(0, &[]);
    rig.await_log("holder(\"0200000002\") has a solution");
    rig.run("act motion[1] report detected").ends(0, &[]);
    let before = rig.await_status(|status| is_in(status, "Home[2]", "Offering"));

    rig.edit("neighbourhood.ron", "extension 12", "extension 99");
    let said =
        rig.run("deploy neighbourhood.ron --emulate").ends(0, &[&format!("{TAKEN}: Home[2].context.")]);
    assert!(!said.text.contains("afresh"), "{}", said.text);
    let after = rig.await_log(&format!("took {TAKEN}: Home[2].context"));
    assert_eq!((&after.digest, after.pid, &after.questions), (&before.digest, before.pid, &before.questions));
    assert_ne!(after.knowledge_digest, before.knowledge_digest);
    rig.run(&format!("answer {} yes", after.questions[0].number)).ends(0, &[]);
    rig.await_log("Home[2] will help, on extension 99");

    rig.signal_node("KILL");
    let _node = rig.start_node();
    assert_eq!(rig.await_status(|status| status.pid.is_some()).knowledge_digest, after.knowledge_digest);
    // Only a home that still knows its occupant to be in is asked to help.
    rig.run("act motion[3] report detected").ends(0, &[]);
    rig.await_status(|status| is_in(status, "Home[2]", "Offering") && is_in(status, "Home[1]", "Processing"));
    let phrases =
        ["Home[2].context", "last answer is that occupied has a solution", "a graph, not asked yet"];
    rig.run("status").ends(0, &phrases);

    rig.run("rollback").ends(0, &[TAKEN]);
    assert_eq!(rig.status().knowledge_digest, before.knowledge_digest);
    assert!(is_in(&rig.status(), "Home[2]", "Offering"));
}

#[test]
fn new_rules_count_the_events_from_before_them_whether_the_node_runs_or_was_killed() {
    let rig = deployed("situations.ron");
    let refusals = || {
        let held = rig.client.memories(None).unwrap().held;
        held.iter().map(|(_, memory)| memory.to_string().matches("refused").count()).sum::<usize>()
    };
    let refuse = |card: &str| {
        let before = refusals();
        rig.run(&format!("act reader show {card}")).ends(0, &[]);
        poll("the card to be refused", || refusals() > before);
        rig.status()
    };
    let tampers = |status: &Status| belief(status, "Security", "watch").unwrap().contains("tampering: true");
    rig.run("send hot_work").ends(0, &[]);
    refuse("0000000A01");

    rig.edit(
        "situations.ron",
        "Count(3), steps: [(event: \"refused\")], within: \"1min\"",
        "Count(4), steps: [(event: \"refused\")], within: \"1h\"",
    );
    rig.run("deploy situations.ron --emulate").ends(0, &[&format!("{TAKEN}: Security.watch.")]);
    rig.await_log(&format!("took {TAKEN}"));
    refuse("0000000A02");
    assert!(!tampers(&refuse("0000000A03")));
    rig.run("status").ends(0, &["Fire.watch      welding at store", "Security.watch  no situation holds"]);

    rig.signal_node("KILL");
    rig.edit("situations.ron", "Count(4)", "Count(5)");
    rig.run("deploy situations.ron --emulate").ends(0, &[TAKEN]);
    assert!(!tampers(&refuse("0000000A04")));
    assert!(tampers(&refuse("0000000A05")));
    rig.run("status").ends(0, &["welding at store", "tampering at gate"]);
    assert!(!rig.run("deploy situations.ron --emulate").ends(0, &[]).text.contains(TAKEN));
}
