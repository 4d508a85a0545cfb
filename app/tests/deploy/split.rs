//! Sites that are split over several node processes, with a real Mosquitto between them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use netwright_model::device::DeviceState;
use netwright_model::program::{Program, Work};
use netwright_model::ron_file;
use netwright_model::site::{Binding, Device, Site};
use netwright_runtime::control::{Condition, NodeStatus, Operation, Status, Stimulus};
use netwright_runtime::mqtt::{Connection, News};
use netwright_runtime::record::Entry;

use crate::campus::{Campus, member, number, site_for};
use crate::rig::{NODE, PATIENCE, Rig, let_pass, sample};

const COUNTING: &str = r#"Design(version: 1, name: "Counting", inputs: ["go"],
    messages: [(name: "item", performative: Request, fields: "n: number")],
    agents: [
        (name: "Source", beliefs: [(name: "n", type: "number", initial: "0", shared: true)], initial: "On", states: [(name: "On")],
            transitions: [(from: "On", label: "operator.go / n = n + 1; send item(n) to Sink")]),
        (name: "Sink", devices: [(name: "reader", kind: TagReader)], initial: "On", states: [(name: "On")],
            beliefs: [(name: "seen", type: "number", initial: "0")],
            transitions: [(from: "On", label: "item(m) / log \"got\", m"), (from: "On", label: "reader.arrived / seen = Source.n")]),
    ],
    links: [(from: "Source", to: "Sink", slots: 8, when_full: Drop)])"#;

fn set_up(design: &str, site: Site) -> (Rig, Campus) {
    let rig = Rig::new();
    let campus = Campus::start(&rig, Path::new(NODE), site);
    fs::write(rig.path("split.ron"), design).unwrap();
    save(&rig, &campus.site);
    (rig, campus)
}

fn save(rig: &Rig, site: &Site) {
    fs::write(rig.path("split.site.ron"), ron_file::to_text(site, "").unwrap()).unwrap();
}

fn counting() -> (Rig, Campus) {
    let mut site = site_for(["Source", "Sink"]);
    site.roles.push(Binding { name: "reader".to_owned(), device: Device::Emulated });
    let (rig, campus) = set_up(COUNTING, site);
    rig.run("deploy split.ron").ends(0, &["Counting is running on the nodes n1 and n2"]);
    (rig, campus)
}

fn await_delivery(rig: &Rig) -> Status {
    rig.await_status(|status| status.nodes.iter().all(|node| node.is_well() && node.waiting == 0))
}

/// The present run, which the record has replayed as one path of the verified net.
fn path(rig: &Rig) -> (Vec<Entry>, Program) {
    let mut record = rig.client.record().unwrap().unwrap();
    let pages: Vec<_> = (0..=record.last()).map(|at| record.read(at).unwrap()).collect();
    let program = Program::clone(&pages[0].1.program);
    assert_eq!(program.digest(), rig.status().digest);
    let entries: Vec<_> = pages.into_iter().flat_map(|(page, _)| page.entries).collect();
    program.net.replay(&entries.iter().flat_map(|it| it.fired.clone()).collect::<Vec<_>>()).unwrap();
    (entries, program)
}

/// Kills the broker or a node now and then, at times several, and soon starts them again.
fn harass(rig: &Rig, campus: &mut Campus, seed: u64, mut work: impl FnMut(&mut Rng)) {
    let chance = &mut Rng::with_seed(seed);
    let kills = std::env::var("NETWRIGHT_KILLS").map_or(25, |count| count.parse().unwrap());
    for _ in 0..kills {
        let mut busy = |chance: &mut Rng| {
            for _ in 0..chance.u8(2..10) {
                work(chance);
                let_pass(Duration::from_millis(chance.u64(..30)));
            }
        };
        busy(chance);
        for _ in 0..chance.choice([1, 1, 2, 3]).unwrap() {
            match campus.site.nodes.get(chance.usize(..=campus.site.nodes.len())) {
                Some(node) => drop(campus.nodes.remove(&node.name)),
                None => campus.mosquitto.kill(),
            }
        }
        busy(chance);
        campus.revive(rig);
    }
}

#[test]
#[ignore = "needs Mosquitto"]
fn the_neighbourhood_on_four_nodes_follows_its_net_through_kills() {
    let design = fs::read_to_string(sample("neighbourhood.ron")).unwrap().replace("after 30s", "after 150ms");
    let (rig, mut campus) = set_up(&design, Site::open(&sample("neighbourhood.split.site.ron")).unwrap());
    rig.run("deploy split.ron").ends(0, &["All 9 checks hold", "home1, home2, home3 and pages"]);
    let _ = rig.client.stimulate("way_in[3]", Stimulus::Show { tag: "0300000003".parse().unwrap() });
    // A node that is down refuses what it is told.
    harass(&rig, &mut campus, 1, |chance| {
        let intruder = Stimulus::Report { state: DeviceState::Detected };
        let _ = rig.client.stimulate(&format!("motion[{}]", chance.u8(1..=3)), intruder);
        for question in rig.status().questions {
            let answer = chance.choice(question.answers).unwrap();
            let _ = rig.client.operate(Operation::Answer { number: question.number, answer });
        }
    });
    rig.await_status(|status| {
        status.agents.iter().all(|it| it.state.as_ref().is_some_and(|it| !it.contains("Feedback")))
    });
    await_delivery(&rig);
    rig.run("stop").ends(0, &["Stopped"]);

    let (entries, program) = path(&rig);
    let mut counts = vec![[0, 0]; program.crossings().len()];
    for work in entries.iter().flat_map(|it| &it.fired).flat_map(|&id| &program.firing(id).work) {
        match work {
            Work::Post { crossing, .. } => counts[crossing.index()][0] += 1,
            Work::Collect(crossing) => counts[crossing.index()][1] += 1,
            _ => {}
        }
    }
    println!("Sent and taken on each link: {counts:?}");
    assert!(counts.iter().all(|[sent, taken]| sent == taken));
    assert!(counts.iter().map(|[sent, _]| sent).sum::<usize>() > 30);
    rig.run("record --find home2").ends(0, &["home2: resuming Neighbourhood"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn each_accepted_message_takes_effect_once_and_in_order_through_kills() {
    let (rig, mut campus) = counting();
    let mut acknowledged = 0;
    harass(&rig, &mut campus, 2, |_| {
        acknowledged +=
            u64::from(member(&rig, "n1").operate(Operation::Send { input: "go".to_owned() }).is_ok())
    });
    let sent = number(&await_delivery(&rig), "Source", "n").unwrap();
    assert_eq!(sent, acknowledged);
    let (mut accepted, mut got) = (Vec::new(), Vec::new());
    for entry in path(&rig).0 {
        let is_lost = entry.lines.iter().any(|line| line.text.contains("is full"));
        let is_sent = entry.lines.iter().any(|line| line.text == "sends go");
        accepted
            .extend(entry.beliefs.first().filter(|_| is_sent && !is_lost).map(|(_, n)| format!("got {n}")));
        got.extend(entry.lines.into_iter().filter(|line| line.source == "Sink").map(|line| line.text));
    }
    println!("{sent} sent, {} accepted", accepted.len());
    assert!(accepted.len() > 30);
    assert_eq!(got, accepted);
    rig.run("act reader show 0100000001").ends(0, &[]);
    rig.await_status(|status| number(status, "Sink", "seen") == Some(sent));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_node_that_is_cut_off_runs_on_and_speaks_fipa_when_it_is_back() {
    let (rig, mut campus) = counting();
    await_delivery(&rig);
    campus.mosquitto.kill();
    rig.run("send go").ends(0, &[]);
    rig.await_status(|status| status.nodes[0].trouble.is_some() && number(status, "Source", "n") == Some(1));
    rig.run("status").ends(0, &["n1  running, 2 of its messages in transit, the broker"]);

    campus.nodes.remove("n2");
    rig.run("status").ends(3, &["not all of its nodes are running", "n2  not running"]);
    campus.mosquitto.revive();
    let (sender, news) = std::sync::mpsc::channel();
    let topics = vec!["netwright/+/to/n2".to_owned()];
    let _listener =
        Connection::open(campus.mosquitto.broker.clone(), topics, move |it| drop(sender.send(it)));
    let request = loop {
        let News::Message { payload, .. } = news.recv_timeout(PATIENCE).unwrap() else { continue };
        let json: serde_json::Value = serde_json::from_slice(&payload).unwrap();
        if json["performative"] == "request" {
            break json;
        }
    };
    assert_eq!(
        [&request["sender"], &request["receiver"], &request["content"]["name"]],
        ["Source", "Sink", "item"]
    );
    assert_eq!(request["ontology"], rig.status().digest.to_string());
    assert_eq!(request["reply-with"], 1);
    campus.revive(&rig);
    rig.await_log("got 1");

    await_delivery(&rig);
    campus.mosquitto.kill();
    rig.run("send go").ends(0, &[]);
    rig.run("stop").ends(0, &["the run has ended with 2 messages in transit"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_split_site_and_a_design_on_one_of_its_nodes_never_replace_each_other() {
    let (rig, _campus) = counting();
    rig.run("deploy door.ron --emulate --node n1").ends(2, &["one of the nodes that Counting is split over"]);
    assert!(rig.status().nodes.iter().all(|node| node.condition == Some(Condition::Running)));
    rig.run("stop").ends(0, &[]);
    rig.run("deploy door.ron --emulate --node n1").ends(0, &[]);
    rig.run("deploy split.ron").ends(2, &["no node was changed", "n1: it runs", "by itself"]);
    rig.run("stop --node n1").ends(0, &["Stopped"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_broker_that_lets_the_nodes_read_but_not_write_refuses_the_deployment() {
    let (rig, mut campus) = counting();
    campus.mosquitto.allow("topic read #");
    rig.run("deploy split.ron").ends(2, &["no node was changed", "n2: the broker does not pass on"]);
    campus.mosquitto.allow("topic readwrite netwright/#");
    rig.run("deploy split.ron").ends(0, &[]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn one_deployment_updates_all_nodes_or_none() {
    let (rig, mut campus) = counting();
    rig.run("send go").ends(0, &[]);
    let before = rig.await_log("got 1");
    let runs = |status: &Status| status.nodes.iter().map(|it: &NodeStatus| it.run).collect::<Vec<_>>();
    rig.edit("split.ron", "\\\"got\\\"", "\\\"has\\\"");

    let mut broken = campus.site.clone();
    broken.roles[0].device = Device::Pn532 { port: rig.path("no-such-port") };
    save(&rig, &broken);
    rig.run("deploy split.ron").ends(2, &["no node was changed", "n2: ", "no-such-port"]);
    save(&rig, &campus.site);
    campus.mosquitto.kill();
    rig.run("deploy split.ron").ends(2, &["no node was changed", "n1: the broker", "n2: the broker"]);
    campus.revive(&rig);
    rig.run("send go").ends(0, &[]);
    assert_eq!(runs(&rig.await_log("got 2")), runs(&before));

    rig.run("deploy split.ron").ends(0, &["every agent will start afresh", "is running on the nodes"]);
    rig.run("send go").ends(0, &[]);
    let after = rig.await_log("has 3");
    assert_ne!(runs(&after), runs(&before));
    campus.site.time_zone = Some("UTC".to_owned());
    save(&rig, &campus.site);
    rig.run("deploy split.ron").ends(0, &["is running on the nodes"]);
    assert_eq!(runs(&rig.status()), runs(&after));

    rig.run("rollback").ends(0, &["is running on the nodes"]);
    rig.run("send go").ends(0, &[]);
    assert_eq!(rig.await_log("got 4").digest, before.digest);
    rig.run("deploy split.ron --emulate").ends(2, &["runs on several nodes", "stop it first"]);
    rig.run("stop").ends(0, &["Stopped"]);
    assert_eq!(rig.status().condition, Condition::Stopped);
}

#[test]
fn with_emulators_one_node_runs_the_split_net_and_a_finding_names_the_placement() {
    let rig = Rig::new();
    fs::write(rig.path("split.ron"), COUNTING).unwrap();
    save(&rig, &site_for(["Source", "Sink"]));
    rig.run("deploy split.ron").ends(2, &["there is no `broker`"]);
    rig.run("deploy split.ron --emulate").ends(0, &["running on the node `default`"]);
    rig.run("send go").ends(0, &[]);
    rig.await_log("got 1");

    rig.edit("split.ron", ", when_full: Drop", "");
    rig.run("verify split.ron").ends(1, &["safe: This comes from the placement: it holds on one node."]);
    rig.run("verify split.ron --json").ends(1, &["\"from_placement\": true"]);
    rig.run("verify split.ron --site door.site.ron").ends(0, &[]);
    rig.edit("split.site.ron", "nodes:", "node:");
    for words in ["verify split.ron", "report split.ron -o split.md", "export split.ron -o split.pnml"] {
        rig.run(words).ends(2, &["split.site.ron", "node"]);
    }
}
