use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use netwright_model::compile;
use netwright_model::design::{self, Pattern, Reasoner, Relation, Rule, RuleStep, Situation};
use netwright_model::program::reasoner::Method;
use netwright_runtime::engine::{Effect, Engine, SiteData};
use netwright_runtime::reasoning::situations::{Correlator, Event, Memory, News, Rulebook};

use super::{belief, send};
use crate::proved::violates;
use crate::run::{restart, start};
use crate::sketch::sketch;

const KEYS: [&str; 3] = ["a", "b", "c"];
const END: u64 = 80;

/// A kind, a time, a key and a value.
type Fact = (String, u64, String, Option<u8>);

/// With the names of its rules and situations, each after those that it depends on.
fn random_recogniser(chance: &mut Rng) -> (design::Recogniser, Vec<String>) {
    let mut kinds: Vec<_> = (0..3).map(|at| format!("e{at}")).collect();
    let groups = [("a", vec!["a", "b"]), ("z", vec!["b", "c", "b"])];
    let groups =
        groups.map(|(group, members)| (group.to_owned(), members.into_iter().map(str::to_owned).collect()));
    let mut drawn = design::Recogniser {
        events: kinds.clone(),
        relations: vec![Relation { name: "near".to_owned(), groups: groups.into() }],
        lateness: format!("{}ms", [0, 0, 3][chance.usize(..3)]),
        ..Default::default()
    };
    let mut order: Vec<_> = ["r0", "r1", "r2", "r3", "s0", "s1"].map(str::to_owned).into();
    chance.shuffle(&mut order);
    for name in order.iter().cloned() {
        let kind = |chance: &mut Rng| chance.choice(&kinds).unwrap().clone();
        if name.starts_with('s') {
            let lasts = if chance.bool() { format!("{}ms", chance.u8(0..9)) } else { String::new() };
            drawn.situations.push(Situation {
                name: name.clone(),
                starts: vec![kind(chance)],
                ends: vec![kind(chance)],
                lasts,
            });
        } else {
            let (pattern, steps) = match chance.u8(..4) {
                0 => (Pattern::Sequence, chance.usize(1..=3)),
                1 => (Pattern::All, chance.usize(2..=3)),
                2 => (Pattern::Count(chance.u32(1..=3)), 1),
                _ => (Pattern::Absence, 2),
            };
            let by = ["", "", "near", "anywhere"][chance.usize(..4)].to_owned();
            let step = |chance: &mut Rng| RuleStep {
                event: kind(chance),
                by: by.clone(),
                with: if chance.f64() < 0.15 { "value > 0".to_owned() } else { String::new() },
            };
            let steps = (0..steps).map(|_| step(chance)).collect();
            let mut context =
                || (chance.f64() < 0.2).then(|| format!("s{}", chance.u8(..2))).into_iter().collect();
            let (during, unless) = (context(), context());
            drawn.rules.push(Rule {
                name: name.clone(),
                pattern,
                steps,
                within: format!("{}ms", chance.u8(1..9)),
                during,
                unless,
            });
        }
        kinds.push(name);
    }
    chance.shuffle(&mut drawn.rules);
    (drawn, order)
}

fn millis(text: &str) -> Option<u64> {
    text.trim_end_matches("ms").parse().ok()
}

/// Whether the rule's pattern ends at `now`, by looking at all that has ever happened.
fn matches(drawn: &design::Recogniser, rule: &Rule, facts: &BTreeSet<Fact>, key: &str, now: u64) -> bool {
    let within = millis(&rule.within).unwrap();
    let times = |step: &RuleStep| -> Vec<u64> {
        let joins = |own: &String| match step.by.as_str() {
            "" => own == key,
            "anywhere" => key == "anywhere",
            _ => drawn.relations[0].groups.get(key).is_some_and(|members| members.contains(own)),
        };
        let fits = |(kind, at, own, value): &&Fact| {
            *kind == step.event
                && joins(own)
                && *at <= now
                && at + within >= now
                && (step.with.is_empty() || *value > Some(0))
        };
        facts.iter().filter(fits).map(|fact| fact.1).collect()
    };
    let times: Vec<_> = rule.steps.iter().map(times).collect();
    let choices = times.iter().fold(vec![vec![]], |heads, times| {
        heads.iter().flat_map(|head| times.iter().map(move |at| [&head[..], &[*at]].concat())).collect()
    });
    match rule.pattern {
        Pattern::Sequence => {
            choices.iter().any(|it| it.is_sorted_by(|one, next| one < next) && it.last() == Some(&now))
        }
        Pattern::All => choices.iter().any(|it| it.contains(&now)),
        Pattern::Count(count) => times[0].len() >= count as usize && times[0].contains(&now),
        Pattern::Absence => {
            times[0].iter().any(|at| at + within == now && times[1].iter().all(|other| other <= at))
        }
    }
}

/// All events, and the situations that hold after each moment.
fn brute_force(
    drawn: &design::Recogniser,
    order: &[String],
    mut facts: BTreeSet<Fact>,
) -> (BTreeSet<Fact>, Vec<BTreeSet<(String, String)>>) {
    let (mut renewed, mut history) = (BTreeMap::<(String, String), u64>::new(), Vec::new());
    for now in 0..END {
        let before = renewed.clone();
        for (name, key) in
            order.iter().flat_map(|name| ["a", "b", "c", "z", "anywhere"].map(|key| (name, key.to_owned())))
        {
            let held = |situation: &String| before.contains_key(&(situation.clone(), key.clone()));
            let happens = if let Some(rule) = drawn.rules.iter().find(|rule| rule.name == *name) {
                rule.during.iter().all(held)
                    && !rule.unless.iter().any(held)
                    && matches(drawn, rule, &facts, &key, now)
            } else {
                let situation = drawn.situations.iter().find(|it| it.name == *name).unwrap();
                let any = |kinds: &[String]| {
                    facts.iter().any(|it| kinds.contains(&it.0) && it.1 == now && it.2 == key)
                };
                let (own, starts) = ((name.clone(), key.clone()), any(&situation.starts));
                if starts {
                    renewed.insert(own.clone(), now);
                }
                let lapses = renewed
                    .get(&own)
                    .zip(millis(&situation.lasts))
                    .is_some_and(|(at, lasts)| at + lasts == now);
                if lapses || !starts && any(&situation.ends) {
                    renewed.remove(&own);
                }
                starts && !held(name)
            };
            facts.extend(happens.then(|| (name.clone(), now, key.clone(), None)));
        }
        history.push(renewed.keys().cloned().collect());
    }
    (facts, history)
}

fn rulebook(drawn: design::Recogniser) -> Arc<Rulebook> {
    let mut design = sketch("agent A\nbelief watch\nstate S");
    design.agents[0].beliefs[0].reasoner = Some(Reasoner::Recogniser(drawn));
    let program = compile(&design).unwrap();
    let Some(Method::Recogniser(rules)) = program.knowledge().next().map(|(_, it)| &it.method) else {
        panic!()
    };
    Arc::new(Rulebook::new(rules).unwrap())
}

#[test]
fn the_correlator_agrees_with_brute_force_on_late_repeated_and_simultaneous_events() {
    let (mut made, mut dropped) = (BTreeMap::<String, usize>::new(), 0);
    for seed in 0..250 {
        let chance = &mut Rng::with_seed(seed);
        let (drawn, order) = random_recogniser(chance);
        let (book, lateness) = (rulebook(drawn.clone()), millis(&drawn.lateness).unwrap());
        // Each with the time at which it is told.
        let mut stream: Vec<(u64, Fact)> = Vec::new();
        for _ in 0..chance.usize(10..70) {
            let fresh = (
                format!("e{}", chance.u8(..3)),
                chance.u64(0..45),
                KEYS[chance.usize(..3)].to_owned(),
                Some(chance.u8(..2)),
            );
            let fact =
                chance.choice(&stream).filter(|_| chance.f64() < 0.15).map_or(fresh, |it| it.1.clone());
            stream.push((fact.1 + [0, 0, 0, 1, 3, 4][chance.usize(..6)], fact));
        }
        stream.sort_by_key(|(told, _)| *told);
        let in_time = stream.iter().filter(|(told, fact)| fact.1 + lateness >= *told).map(|it| it.1.clone());
        let (expected, history) = brute_force(&drawn, &order, in_time.clone().collect());

        let (mut correlator, mut found, mut late) =
            (Correlator::new(Arc::clone(&book), &Memory::default()), Vec::new(), 0);
        let names = &book.drawn.names;
        for now in 0..=END + lateness {
            // Time passes only when the correlator asks for it, as on a node.
            if correlator.deadline().is_some_and(|deadline| deadline <= now) {
                correlator.advance(now);
            }
            if let Some(moment) = now
                .checked_sub(lateness + 1)
                .filter(|_| lateness == 0 && !expected.iter().any(|it| it.1 == now))
            {
                let holding = (0..2)
                    .flat_map(|at| correlator.holding(at))
                    .map(|it| (names[it.kind].clone(), it.key.text.to_string()));
                assert_eq!(
                    holding.collect::<BTreeSet<_>>(),
                    history[moment as usize],
                    "seed {seed}, at {now}"
                );
            }
            for (_, (kind, at, key, value)) in stream.iter().filter(|(told, _)| *told == now) {
                let kind = names.iter().position(|name| name == kind).unwrap();
                correlator.tell(Event::told(kind, *at, key.as_str().into(), value.map(f64::from)), now);
            }
            for news in std::mem::take(&mut correlator.news) {
                match news {
                    News::Happened(it) => {
                        assert!(
                            it.causes.iter().all(|cause| cause.kind < 3 && cause.at <= it.at)
                                && (it.kind < 3) == it.causes.is_empty()
                        );
                        found.push((
                            names[it.kind].clone(),
                            it.at,
                            it.key.text.to_string(),
                            it.value.map(|it| it as u8),
                        ));
                    }
                    News::TooLate(_) => late += 1,
                    _ => {}
                }
            }
            if chance.f64() < 0.1 {
                let saved = serde_json::to_string(&correlator.memory()).unwrap();
                correlator = Correlator::new(Arc::clone(&book), &serde_json::from_str(&saved).unwrap());
            }
        }
        found.retain(|fact| fact.1 < END);
        found.sort();
        assert_eq!(
            (found, late),
            (expected.iter().cloned().collect(), stream.len() - in_time.count()),
            "seed {seed}: {drawn:#?}"
        );
        for rule in &drawn.rules {
            let pattern = format!("{:?}", rule.pattern).chars().take(3).collect();
            *made.entry(pattern).or_default() += expected.iter().filter(|fact| fact.0 == rule.name).count();
        }
        dropped += late;
    }
    assert!(
        made.len() == 4 && made.values().all(|count| *count > 200) && dropped > 200,
        "{made:?}, {dropped}"
    );
}

#[test]
fn memory_is_bounded_by_the_windows() {
    let (mut drawn, _) = random_recogniser(&mut Rng::with_seed(3));
    drawn.situations.iter_mut().for_each(|situation| situation.lasts = "5ms".to_owned());
    let mut correlator = Correlator::new(rulebook(drawn), &Memory::default());
    let most = (0..30_000).map(|now| {
        correlator
            .tell(Event::told(now as usize % 3, now, (now / 4).to_string().as_str().into(), Some(1.0)), now);
        correlator.news.clear();
        correlator.size()
    });
    assert!((5..200).contains(&most.max().unwrap()));
}

const ALARM: &str = r#"
    input knock
    agent A
        reasoner watch: Recogniser(events: ["knocked"], rules: [(name: "many", pattern: Count(3), steps: [(event: "knocked")], within: "1min")], situations: [(name: "urgent", starts: ["many"], lasts: "10s")])
        belief seen: 0..9
        inside Up: Calm Alert
        Up: operator.knock [seen < 9] / watch.knocked("door"); seen = seen + 1
        Calm -> Alert: when watch.urgent / log "Alert at", watch.keys.urgent
        Alert -> Calm: when not watch.urgent / log "Calm"
    property can-calm: always possible A.Calm"#;

fn after(engine: &mut Engine, millis: u64) -> Vec<String> {
    engine.advance(engine.now() + millis);
    let text = |effect| if let Effect::Log { text, .. } = effect { Some(text) } else { None };
    engine.take_effects().into_iter().filter_map(text).collect()
}

fn knocked_twice() -> Engine {
    let mut engine = start(&sketch(ALARM));
    assert_eq!(belief(&engine).get("urgent").to_string(), "false");
    for _ in 0..2 {
        assert!([send(&mut engine, "knock"), after(&mut engine, 1000)].concat().is_empty());
    }
    engine
}

#[test]
fn a_situation_says_what_made_it_outlasts_a_restart_and_lapses() {
    let mut engine = restart(&knocked_twice(), 2500);
    assert_eq!(
        send(&mut engine, "knock"),
        [
            "watch: urgent at door begins, from knocked at door 2.5 s ago, knocked at door 1.5 s ago and knocked at door",
            "Alert at [door]"
        ]
    );
    let mut engine = restart(&engine, 3000);
    assert!(after(&mut engine, 9500).is_empty());
    assert_eq!(after(&mut engine, 1), ["watch: urgent at door ends: its time is up", "Calm"]);
    violates(&[], ALARM);
}

#[test]
fn new_rules_start_from_the_events_so_far_and_restart_no_agent() {
    let mut engine = knocked_twice();
    let marking = engine.marking().clone();
    let stricter = Arc::new(compile(&sketch(&ALARM.replace("Count(3)", "Count(4)"))).unwrap());
    assert_eq!(stricter.digest(), engine.program().digest());
    engine.revise(stricter, 2000).unwrap();
    assert_eq!(*engine.marking(), marking);
    assert!([send(&mut engine, "knock"), after(&mut engine, 1)].concat().is_empty());
    assert_eq!(send(&mut engine, "knock")[1], "Alert at [door]");
    assert!(
        engine.revise(Arc::new(compile(&sketch(&ALARM.replace("0..9", "0..10"))).unwrap()), 3000).is_err()
    );
}

#[test]
fn a_new_run_keeps_the_events_though_its_clock_starts_again() {
    let (learned, changed) = (knocked_twice().snapshot().learned, ALARM.replace("0..9", "0..10"));
    let program = Arc::new(compile(&sketch(&changed)).unwrap());
    let third_knock = |unix_millis| {
        let site = SiteData { unix_millis, ..SiteData::default() };
        send(&mut Engine::start(Arc::clone(&program), site, &learned, 0).unwrap(), "knock").len()
    };
    assert_eq!([0, 30_000, 90_000].map(third_knock), [2, 2, 0]);
}

fn urgent(design: &str) -> Engine {
    let mut engine = start(&sketch(design));
    for _ in 0..3 {
        _ = (after(&mut engine, 1000), send(&mut engine, "knock"));
    }
    assert_eq!(belief(&engine).get("urgent").to_string(), "true");
    engine
}

#[test]
fn a_new_run_does_not_act_on_a_situation_that_has_lapsed_since_the_last() {
    let last = urgent(ALARM);
    let site = SiteData { unix_millis: 3_600_000, ..SiteData::default() };
    let mut engine = Engine::start(Arc::clone(last.program()), site, &last.snapshot().learned, 0).unwrap();
    assert_eq!(after(&mut engine, 0), ["watch: urgent at door ends: its time is up"]);
}

#[test]
fn a_timer_that_was_missed_sees_the_situations_of_its_own_time() {
    let design = ALARM.replace("Alert -> Calm:", "Alert: after 1min / log \"Still urgent\"\nAlert -> Calm:");
    let mut engine = restart(&urgent(&design), 3_600_000);
    assert_eq!(after(&mut engine, 0), ["watch: urgent at door ends: its time is up", "Calm"]);
}
