//! Designs and nets that grow with a factor.

use fastrand::Rng;

use crate::cases::Texts;

pub fn each(count: usize, text: impl FnMut(usize) -> String) -> String {
    (0..count).map(text).collect()
}

pub fn scenario(steps: &str) -> String {
    format!("Scenario(version: 1, steps: [\n{steps}])")
}

pub fn card(number: usize) -> String {
    format!("1F{:08X}", number + 1)
}

/// Wings of three agents and 22 states, which report to one lodge. It has comments, positions, and a property of each kind.
pub fn building(wings: usize, rng: &mut Rng) -> Texts {
    building_with("", wings, rng)
}

pub fn faulty(wings: usize, rng: &mut Rng) -> Texts {
    building_with(r#"(name: "calm", claim: "never Door0.Alarm and Room0.Boosting"),"#, wings, rng)
}

fn building_with(property: &str, wings: usize, rng: &mut Rng) -> Texts {
    let agents = each(wings, |at| {
        let text = include_str!("wing.ron.in").replace('#', &at.to_string());
        text.replace("$HOLD", &format!("{}s", rng.u32(3..9)))
    });
    let links = each(wings, |at| {
        let pairs = [("Door#", "Register#"), ("Register#", "Door#"), ("Door#", "Lodge"), ("Room#", "Lodge")];
        pairs
            .map(|(from, to)| format!("(from: \"{from}\", to: \"{to}\"),\n").replace('#', &at.to_string()))
            .concat()
    });
    let layout = each(wings, |at| {
        let side = wings.isqrt();
        let (x, y) = (at % side * 900, 200 + at / side * 500);
        let boxes = [
            "Door",
            "Register",
            "Room",
            "device reader",
            "device lock",
            "device contact",
            "device air",
            "device heater",
        ];
        let states = [
            ("Door", "Shut Asking Unlocking Open Ajar Alarm Retrying"),
            ("Register", "Ready Counting Archiving Resting"),
            ("Room", "Day Evening Night Morning Starting Heating Heated Boosting Boosted Waiting Aired"),
        ];
        let states = states.iter().flat_map(|(agent, states)| {
            states
                .split(' ')
                .enumerate()
                .map(move |(rank, state)| (format!("{agent}{at}.{state}"), rank % 4 * 340, rank / 4 * 260))
        });
        let boxes = boxes
            .iter()
            .enumerate()
            .map(|(rank, it)| (format!("{it}{at}"), x + rank % 3 * 280, y + rank / 3 * 150));
        boxes.chain(states).map(|(key, x, y)| format!("\"{key}\": ({x}.0, {y}.0),\n")).collect()
    });
    let design = format!(
        r#"Design(version: 1, name: "Building", lists: ["staff"],
messages: [(name: "check", performative: QueryIf, fields: "card: tag"), (name: "verdict", fields: "ok: bool"), (name: "trouble")],
agents: [
(name: "Lodge", initial: "Listening", states: [(name: "Listening")],
    transitions: [(from: "Listening", label: "trouble / alert \"Trouble\"")]),
{agents}],
links: [{links}],
properties: [{property}
    (name: "relocks", claim: "always lock0.commanded == locked or Door0.Unlocking or Door0.Open"),
    (name: "notices", claim: "never contact0 == open and Door0.Shut"),
    (name: "opens", claim: "possible Door0.Open"),
    (name: "recovers", claim: "always possible Door0.Shut"),
    (name: "shuts", claim: "Door0.Open leads to not Door0.Open"),
],
layout: {{"Lodge": (0.0, 0.0), {layout}}})"#
    );
    let tags = each(20 * wings, |at| format!("(id: \"{}\", holder: \"Card {at}\"), // Issued.\n", card(at)));
    let site = format!("Site(version: 1, lists: [(name: \"staff\", tags: [\n{tags}])])");
    let visits = each(10, |at| {
        format!(
            "Show(\"reader0\", \"{}\"), Within(\"1s\", \"Door0.Open\"), Within(\"9s\", \"Door0.Shut\"), Wait(\"1s\"),\n",
            card(at)
        )
    });
    Texts { design, site, scenario: scenario(&visits) }
}

/// One agent with a ring of states and chords across it, and no positions.
pub fn machine(times: usize, rng: &mut Rng) -> Texts {
    let count = 24 * times;
    let states = each(count, |at| format!("(name: \"S{at}\"),\n"));
    let arrows = each(count, |at| {
        let arrow = |by: usize, label| {
            format!("(from: \"S{at}\", to: \"S{}\", label: \"{label}\"),\n", (at + by) % count)
        };
        arrow(1, "after 1s")
            + &if at % 2 == 0 { arrow(rng.usize(2..8), "operator.skip") } else { String::new() }
    });
    let design = format!(
        r#"Design(version: 1, inputs: ["skip"], agents: [(name: "Exit", initial: "S0", states: [{states}], transitions: [{arrows}])])"#
    );
    Texts { design, ..Texts::default() }
}

/// One agent whose goals have two plans each.
pub fn goals(times: usize, _: &mut Rng) -> Texts {
    let count = 3 * times;
    let goals = each(count, |at| format!("(name: \"g{at}\", kind: Perform),\n"));
    let plans =
        each(2 * count, |at| format!("(name: \"P{at}\", goal: \"g{}\", initial: \"S{at}\"),\n", at / 2));
    let states = each(2 * count, |at| format!("(name: \"S{at}\", within: \"P{at}\", kind: Final),\n"));
    let posts = each(count, |at| format!("(from: \"Ready\", label: \"after {}s / post g{at}\"),\n", at + 1));
    let design = format!(
        r#"Design(version: 1, agents: [(name: "Keeper", goals: [{goals}], plans: [{plans}],
        initial: "Ready", states: [(name: "Ready"), {states}], transitions: [{posts}])])"#
    );
    Texts { design, ..Texts::default() }
}

pub fn turnstiles(times: usize, _: &mut Rng) -> Texts {
    let sample = include_str!("../../../samples/turnstiles.ron");
    Texts { design: sample.replace("instances: 2", &format!("instances: {}", 2 * times)), ..Texts::default() }
}

/// Two behaviours under two policies, over more and more days.
pub fn policies(times: usize, _: &mut Rng) -> Texts {
    let design = r#"Design(version: 1,
agents: [(name: "Hall", devices: [(name: "motion", kind: Motion), (name: "lamp", kind: Light)],
    behaviours: [(name: "patient", power: 0.1), (name: "hasty", under: ["thrift"], power: 0.1)],
    initial: "Dark", states: [(name: "Dark"), (name: "Lit", entry: "lamp.on", exit: "lamp.off")],
    transitions: [
        (from: "Dark", to: "Lit", label: "when motion == detected"),
        (from: "Lit", to: "Dark", label: "after 1min [hasty]"), (from: "Lit", to: "Dark", label: "after 10min"),
    ])],
policies: [(name: "comfort", priority: QualityOfService), (name: "thrift", priority: EnergyEfficiency)],
evaluation: (days: $DAYS, tick: "1min",
    world: [(name: "was", start: "false", next: "there"), (name: "there", start: "false", next: "random < if(there, 0.9, 0.01)")],
    feeds: [(to: "motion", value: "there and random < 0.5")],
    task: (begins: "there and not was", ends: "lamp.reported == on", deadline: "2min"),
    load: "if(lamp.reported == on, 9, 0)"))"#;
    Texts { design: design.replace("$DAYS", &(10 * times).to_string()), ..Texts::default() }
}

/// Each may take either fork first, so they can deadlock.
pub fn philosophers(times: usize, _: &mut Rng) -> Texts {
    let count = 4 * times;
    let seats = each(count, |own| {
        let mut text = String::new();
        let places = ["Think", "Fork", "Left", "Right", "Eat"].map(|name| format!("{name}_{own}"));
        for (id, tokens) in places.iter().zip([1, 1, 0, 0, 0]) {
            text +=
                &format!("<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>\n");
        }
        let ([think, fork, left, right, eat], other) = (&places, &format!("Fork_{}", (own + 1) % count));
        for (name, takes, gives) in [
            ("TakeLeft", vec![think, fork], vec![left]),
            ("TakeRight", vec![think, other], vec![right]),
            ("ThenRight", vec![left, other], vec![eat]),
            ("ThenLeft", vec![right, fork], vec![eat]),
            ("Finish", vec![eat], vec![think, fork, other]),
        ] {
            text += &format!("<transition id='{name}_{own}'/>\n");
            text.extend(takes.iter().map(|it| format!("<arc source='{it}' target='{name}_{own}'/>\n")));
            text.extend(gives.iter().map(|it| format!("<arc source='{name}_{own}' target='{it}'/>\n")));
        }
        text
    });
    Texts { design: format!("<pnml><net id='philosophers'>\n{seats}</net></pnml>\n"), ..Texts::default() }
}
