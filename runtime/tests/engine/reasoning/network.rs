use std::sync::Arc;

use fastrand::Rng;
use netwright_model::compile;
use netwright_model::design::{Network, RandomVariable, Reasoner, Row};
use netwright_model::value::Value;
use netwright_runtime::engine::{Engine, SiteData};
use netwright_runtime::reasoning::Record;

use super::{belief, number, send};
use crate::proved::violates;
use crate::run::{restart, start};
use crate::sketch::sketch;

/// A parent, and whether its last value is meant.
type Parent = (usize, bool);

struct Variable {
    size: usize,
    parents: Vec<Parent>,
    /// By the parents' values.
    rows: Vec<(Vec<usize>, Vec<f64>)>,
}

fn combinations(sizes: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    sizes.fold(vec![vec![]], |heads, size| {
        heads.iter().flat_map(|head| (0..size).map(move |value| [&head[..], &[value]].concat())).collect()
    })
}

fn random_network(chance: &mut Rng, count: usize, has_past: bool) -> Vec<Variable> {
    let sizes: Vec<_> = (0..count).map(|_| chance.usize(2..=3)).collect();
    // Parents come first in an order that is not the drawn one.
    let mut ranks: Vec<_> = (0..count).collect();
    chance.shuffle(&mut ranks);
    let variable = |own: usize| {
        let all = (0..count).flat_map(|other| [(other, false), (other, true)]);
        let allowed =
            all.filter(|&(other, is_last)| if is_last { has_past } else { ranks[other] < ranks[own] });
        let mut parents: Vec<_> = allowed.filter(|_| chance.f64() < 0.4).collect();
        chance.shuffle(&mut parents);
        parents.truncate(3);
        let row = |given| {
            let mut weights: Vec<_> = (0..sizes[own]).map(|_| chance.f64() + 0.01).collect();
            weights[chance.usize(..sizes[own])] *= f64::from(chance.f64() < 0.85);
            let sum: f64 = weights.iter().sum();
            (given, weights.iter().map(|weight| weight / sum).collect())
        };
        let mut rows: Vec<_> =
            combinations(parents.iter().map(|it| sizes[it.0])).into_iter().map(row).collect();
        chance.shuffle(&mut rows);
        Variable { size: sizes[own], parents, rows }
    };
    (0..count).map(variable).collect()
}

fn drawn(variables: &[Variable]) -> Reasoner {
    let words = |values: &[usize]| values.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let variable = |(at, it): (usize, &Variable)| RandomVariable {
        name: format!("v{at}"),
        values: format!("0..{}", it.size - 1),
        given: it
            .parents
            .iter()
            .map(|&(at, last)| format!("{}v{at}", if last { "last " } else { "" }))
            .collect(),
        rows: it
            .rows
            .iter()
            .map(|(given, chances)| Row { given: words(given), chances: chances.clone() })
            .collect(),
    };
    Reasoner::Network(Network {
        variables: variables.iter().enumerate().map(variable).collect(),
        experience: 1.0,
    })
}

/// Weighs every history that agrees with the evidence. Gives each variable's chances at the end, unless
/// there is no such history.
fn enumerate(variables: &[Variable], evidence: &[Vec<Option<usize>>]) -> Option<Vec<Vec<f64>>> {
    let moments = combinations(variables.iter().map(|it| it.size));
    let mut histories: Vec<(&[usize], f64)> = moments.iter().map(|moment| (&moment[..], 1.0)).collect();
    for seen in evidence {
        let agrees =
            |now: &&Vec<usize>| seen.iter().zip(*now).all(|(seen, value)| seen.is_none_or(|it| it == *value));
        let weight = |before: &[usize], now: &[usize]| -> f64 {
            let of = |(own, it): (usize, &Variable)| {
                let given: Vec<_> =
                    it.parents.iter().map(|&(at, last)| if last { before[at] } else { now[at] }).collect();
                it.rows.iter().find(|row| row.0 == given).unwrap().1[now[own]]
            };
            variables.iter().enumerate().map(of).product()
        };
        let has_past = variables.iter().any(|it| it.parents.iter().any(|parent| parent.1));
        histories.truncate(if has_past { usize::MAX } else { 1 });
        let longer = histories.iter().flat_map(|&(before, so_far)| {
            moments.iter().filter(agrees).map(move |now| (&now[..], so_far * weight(before, now)))
        });
        histories = longer.filter(|(_, weight)| *weight > 0.0).collect();
    }
    let total: f64 = histories.iter().map(|it| it.1).sum();
    let share = |at: usize, value| {
        histories.iter().filter(|it| it.0[at] == value).map(|it| it.1).sum::<f64>() / total
    };
    let chances =
        variables.iter().enumerate().map(|(at, it)| (0..it.size).map(|value| share(at, value)).collect());
    (total > 0.0).then(|| chances.collect())
}

/// Gives how many observations were compared.
fn compare(seed: u64, most: usize, observations: usize) -> usize {
    let mut chance = Rng::with_seed(seed);
    let count = chance.usize(1..=most);
    let variables = random_network(&mut chance, count, observations > 1);
    let mut seen = |it: &Variable| Some(chance.usize(..it.size)).filter(|_| chance.f64() < 0.4);
    let evidence: Vec<Vec<_>> =
        (0..observations).map(|_| variables.iter().map(&mut seen).collect()).collect();
    let mut text = "agent A\nbelief net".to_owned();
    for (at, seen) in evidence.iter().enumerate() {
        let pairs = seen.iter().enumerate().filter_map(|(at, value)| Some(format!("v{at}: {}", (*value)?)));
        text += &format!(
            "\ninput i{at}\nS: operator.i{at} / net.observe({})",
            pairs.collect::<Vec<_>>().join(", ")
        );
    }
    let mut design = sketch(&text);
    design.agents[0].beliefs[0].reasoner = Some(drawn(&variables));
    let mut engine = start(&design);
    for at in 0..observations {
        let logged = send(&mut engine, &format!("i{at}"));
        let Some(expected) = enumerate(&variables, &evidence[..=at]) else {
            assert!(at > 0 || logged[0].contains("give no chance"), "seed {seed}: {logged:?}");
            return at;
        };
        let (net, chances) = (belief(&engine), Record::of(belief(&engine).get("chance")));
        for (variable, expected) in expected.iter().enumerate() {
            let name = format!("v{variable}");
            let found: Vec<_> = chances.get(&name).rows().iter().map(|row| number(&row.1)).collect();
            let is_near = found.len() == expected.len()
                && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
            assert!(is_near, "seed {seed}, {name}: {found:?}, not {expected:?}");
            let likeliest = expected[number(net.get(&name)) as usize];
            assert!(expected.iter().all(|chance| *chance <= likeliest + 1e-9), "seed {seed}, {name}");
        }
        engine = restart(&engine, 0);
    }
    observations
}

#[test]
fn inference_agrees_with_enumeration() {
    assert!((0..400).map(|seed| compare(seed, 8, 1)).sum::<usize>() > 300);
}

#[test]
fn updating_agrees_with_enumerating_whole_histories() {
    assert!((1000..1200).map(|seed| compare(seed, 3, 3)).sum::<usize>() > 400);
}

const COIN: &str = r#"
    input heads
    input tails
    input guess
    agent A
        reasoner net: Network(experience: 2, variables: [(name: "side", values: "up | down", rows: [(chances: [0.5, 0.5])]), (name: "shine", values: "bool", given: ["side"], rows: [(given: "up", chances: [0.2, 0.8]), (given: "down", chances: [1, 0])])])
        S: operator.heads / net.learn(side: up)
        S: operator.tails / net.observe(side: down, shine: true)
        S: operator.guess / net.observe"#;

fn chance_of_up(engine: &mut Engine) -> f64 {
    send(engine, "guess");
    number(Record::of(belief(engine).get("chance")).get("side").lookup(&Value::symbol("up")))
}

#[test]
fn what_is_learned_outlasts_a_restart_and_new_tables_but_not_a_new_shape() {
    let mut engine = start(&sketch(COIN));
    (0..6).for_each(|_| drop(send(&mut engine, "heads")));
    // Two imagined cases, of which one was up, and six real ones.
    assert!((chance_of_up(&mut restart(&engine, 0)) - 7.0 / 8.0).abs() < 1e-12);
    let after = |old, new| {
        let program = Arc::new(compile(&sketch(&COIN.replace(old, new))).unwrap());
        chance_of_up(&mut Engine::start(program, SiteData::default(), &engine.snapshot().learned, 0).unwrap())
    };
    assert!((after("[0.5, 0.5]", "[0.25, 0.75]") - 6.5 / 8.0).abs() < 1e-12);
    assert_eq!(after("down", "flat"), 0.5);
}

#[test]
fn it_says_why_when_its_mind_changes_and_shrugs_off_what_cannot_be() {
    let mut engine = start(&sketch(COIN));
    assert_eq!(
        send(&mut engine, "guess"),
        ["net: side is up (50%) and shine is false (60%), having seen nothing"]
    );
    assert_eq!(send(&mut engine, "guess"), [""; 0]);
    assert_eq!(
        send(&mut engine, "tails"),
        ["net: stays as it was, since its tables give no chance to side down and shine true"]
    );
    assert_eq!(*belief(&engine).get("side"), Value::symbol("up"));
}

#[test]
fn its_reason_never_contradicts_it() {
    let mut engine =
        start(&sketch(&format!("{COIN}\ninput down\nS: operator.down / net.observe(side: down)")));
    let said = ["guess", "down", "guess"].map(|input| send(&mut engine, input).concat());
    assert_eq!(said[1..], ["net: shine is false (100%), having seen side down", &said[0]]);
}

#[test]
fn a_choice_between_numbers_in_range_is_in_range() {
    let design =
        "agent A\nbelief x: number\nbelief n: 0..3\nS -> S: after 1s / n = if(x > 5, 1, if(x > 2, 2)) else 0";
    violates(&[], design);
    violates(&["in-range"], &design.replace(" else 0", ""));
    violates(&["in-range"], &design.replace("5, 1", "5, 4"));
}

#[test]
fn the_verifier_allows_for_any_conclusion() {
    let design =
        format!("{COIN}\nS -> Odd: when net.chance.side[down] > 2\nfinal Odd\nproperty sane: never A.Odd");
    violates(&["sane"], &design);
}
