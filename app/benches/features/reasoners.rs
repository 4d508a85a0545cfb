//! For each kind of reasoner, a design that calls it ten times. What it holds grows with a factor.

use fastrand::Rng;

use crate::cases::Texts;
use crate::designs::{card, each, scenario};

#[derive(Default)]
struct Mind<'a> {
    reasoner: String,
    /// The actions of one call.
    call: String,
    /// What is true afterwards.
    result: &'a str,
    /// More of the agent's fields, more of its transitions, more agents, and more of the design's fields.
    fields: String,
    transitions: &'a str,
    agents: String,
    rest: &'a str,
    tables: String,
}

impl Mind<'_> {
    fn texts(self) -> Texts {
        let Self { reasoner, call, result, fields, transitions, agents, rest, tables } = self;
        let design = format!(
            r#"Design(version: 1, inputs: ["go"], {rest}
agents: [(name: "Thinker", {fields} beliefs: [(name: "mind", reasoner: {reasoner})],
    initial: "Ready", states: [(name: "Ready")],
    transitions: [(from: "Ready", to: "Ready", label: {:?}), {transitions}]), {agents}])"#,
            format!("operator.go / {call}")
        );
        let calls = each(10, |_| format!("Send(\"go\"), Wait(\"1s\"), Expect({result:?}),\n"));
        Texts { design, site: format!("Site(version: 1, tables: [{tables}])"), scenario: scenario(&calls) }
    }
}

fn table(name: &str, columns: &[&str], count: usize, mut row: impl FnMut(usize) -> Vec<String>) -> String {
    let rows = each(count, |at| format!("{:?},\n", row(at)));
    format!("(name: {name:?}, columns: {columns:?}, rows: [\n{rows}]),")
}

/// One network may not be a hundred times the usual size, so there are more instances.
pub fn network(times: usize, rng: &mut Rng) -> Texts {
    let variables = each(10, |at| {
        let parent = if at == 0 { "last v0".to_owned() } else { format!("v{}", rng.usize(..at)) };
        let rows = ["false", "true"].map(|given| {
            let percent = rng.u32(10..90);
            format!("(given: \"{given}\", chances: [0.{percent}, 0.{}]),", 100 - percent)
        });
        format!("(name: \"v{at}\", values: \"bool\", given: [\"{parent}\"], rows: [{}]),\n", rows.concat())
    });
    Mind {
        reasoner: format!("Network(variables: [{variables}])"),
        call: "mind.observe(v8: true, v9: false)".to_owned(),
        result: "every t in Thinker: t.mind.chance.v0[true] > 0",
        fields: format!("instances: {times},"),
        ..Mind::default()
    }
    .texts()
}

pub fn planner(times: usize, _: &mut Rng) -> Texts {
    let most = 5 * times;
    let reasoner = format!(
        r#"Planner(facts: [(name: "heat", values: "0..9", now: "0"), (name: "water", values: "0..{most}", now: "0")],
        moves: [(name: "warming", does: "heat = heat + 1", cost: "2"), (name: "filling", does: "water = water + 1"),
            (name: "pouring", does: "water = water + 2; heat = heat - 1")],
        aims: [(name: "hot", condition: "heat == 9"), (name: "full", condition: "water == {most}")])"#
    );
    Mind {
        reasoner,
        call: "mind.deliberate".to_owned(),
        result: "size(Thinker.mind.aims) == 2",
        ..Mind::default()
    }
    .texts()
}

pub fn tender(times: usize, _: &mut Rng) -> Texts {
    Mind {
        reasoner: r#"Tender(bidders: "Bidder", criteria: [(name: "price", better: Lower)])"#.to_owned(),
        call: "mind.open(Bidder); broadcast call to Bidder".to_owned(),
        result: "Thinker.mind.winner == Bidder[1]",
        transitions: r#"(from: "Ready", label: "bid(offer) / mind.bid(sender, price: offer)"),
            (from: "Ready", label: "after 500ms / mind.award")"#,
        agents: format!(
            r#"(name: "Bidder", instances: {}, initial: "Free", states: [(name: "Free")],
            transitions: [(from: "Free", label: "call / reply bid(10 * index)")])"#,
            3 * times
        ),
        rest: r#"messages: [(name: "call", performative: Cfp), (name: "bid", fields: "price: number")],
            links: [(from: "Thinker", to: "Bidder"), (from: "Bidder", to: "Thinker")],"#,
        ..Mind::default()
    }
    .texts()
}

pub fn graph(times: usize, rng: &mut Rng) -> Texts {
    let people = each(40 * times, |at| {
        format!(":p{at} a :Chemist ; :tag \"{}\" ; :room :r{} .\n", card(at), rng.u8(..20))
    });
    let reasoner = format!(
        r##"Graph(turtle: r#"@prefix : <https://example.org/lab#> . :Chemist rdfs:subClassOf :Trained .
{people}"#, observations: [(name: "warmth", property: ":temperature", of: "iri", result: "number")],
        queries: [(name: "trained", gives: "number", sparql: "SELECT (COUNT(?who) AS ?all) {{ ?who :room ?room ; a/rdfs:subClassOf* :Trained }}")])"##
    );
    let call = r#"mind.warmth(":r1", 20); log mind.trained"#.to_owned();
    Mind { reasoner, call, result: "Thinker.mind.trained >= 40", ..Mind::default() }.texts()
}

pub fn recogniser(times: usize, rng: &mut Rng) -> Texts {
    let rules = each(6 * times, |at| {
        let (pattern, steps) =
            [("Count(1)", r#"(event: "knock")"#), ("All", r#"(event: "knock"), (event: "ring")"#)][at % 2];
        format!("(name: \"r{at}\", pattern: {pattern}, steps: [{steps}], within: \"{}s\"),\n", rng.u8(1..60))
    });
    let situations =
        each(2 * times, |at| format!("(name: \"s{at}\", starts: [\"r{}\"], lasts: \"1min\"),\n", 3 * at));
    Mind {
        reasoner: format!(
            r#"Recogniser(events: ["knock", "ring"], rules: [{rules}], situations: [{situations}])"#
        ),
        call: r#"mind.knock("front"); mind.ring("front")"#.to_owned(),
        result: "Thinker.mind.s1",
        ..Mind::default()
    }
    .texts()
}

const TASKS: &str = r#"tables: [
    (name: "tasks", columns: [(name: "id", type: "number"), (name: "type", type: "number"),
        (name: "min_time", type: "0..600", rule: Required), (name: "max_time", type: "0..600", rule: Required)]),
    (name: "workers", columns: [(name: "id", type: "number"), (name: "minutes", type: "number", rule: Required)])],"#;

fn tasks(count: usize, rng: &mut Rng) -> String {
    let task =
        |at| [at + 1, rng.usize(..12), rng.usize(1..4), rng.usize(4..9)].map(|it| it.to_string()).into();
    table("tasks", &["id", "type", "min_time", "max_time"], count, task)
        + &table("workers", &["id", "minutes"], 6, |at| vec![(at + 1).to_string(), (2 * count).to_string()])
}

/// The first call gives every task away.
pub fn assigner(times: usize, rng: &mut Rng) -> Texts {
    Mind {
        reasoner: r#"Assigner(tasks: "tasks", workers: "workers", features: [(column: "type", weight: 1)])"#
            .to_owned(),
        call: "mind.retain(1, 1, true); mind.assign".to_owned(),
        result: "not Thinker.mind.due and size(Thinker.mind.of[2]) > 0",
        transitions: r#"(from: "Ready", to: "Ready", label: "after 0s [mind.due] / mind.assign")"#,
        rest: TASKS,
        tables: tasks(40 * times, rng),
        ..Mind::default()
    }
    .texts()
}

pub fn shift(times: usize, rng: &mut Rng) -> Texts {
    Mind {
        reasoner: r#"Shift(tasks: "tasks")"#.to_owned(),
        call: "mind.finish(true); mind.plan(keys(tasks), 480, {})".to_owned(),
        result: "size(Thinker.mind.tasks) > 0",
        rest: TASKS,
        tables: tasks(20 * times, rng),
        ..Mind::default()
    }
    .texts()
}

pub fn locator(times: usize, rng: &mut Rng) -> Texts {
    let place =
        |at| vec![format!("{}", at + 1), format!("Room {at}"), format!("{}, {}", rng.u8(..), rng.u8(..))];
    let person = |at| vec![format!("{}", at + 1), format!("Resident {at}"), card(at)];
    Mind {
        reasoner: r#"Locator(places: "places", people: ["residents"])"#.to_owned(),
        call: "mind.seen(residents[7].band, 2); mind.find(residents, 1)".to_owned(),
        result: "Thinker.mind.nearest == 7",
        rest: r#"tables: [
            (name: "places", columns: [(name: "id", type: "number"), (name: "name", type: "text"), (name: "position", type: "list of number")]),
            (name: "residents", columns: [(name: "id", type: "number"), (name: "name", type: "text"), (name: "band", type: "tag", rule: Unique)])],"#,
        tables: table("places", &["id", "name", "position"], 6 * times, place)
            + &table("residents", &["id", "name", "band"], 40 * times, person),
        ..Mind::default()
    }
    .texts()
}
