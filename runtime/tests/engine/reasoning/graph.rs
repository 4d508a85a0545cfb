use std::sync::Arc;

use netwright_model::compile;
use netwright_model::design::{Design, Graph, Observation, Query, Reasoner};
use netwright_runtime::engine::{Engine, SiteData};
use netwright_runtime::reasoning::Mind;

use super::send;
use crate::run::{restart, site, start};
use crate::sketch::sketch;

const TURTLE: &str = r#"@prefix : <https://example.org/> .
    :a :name "first" ; :age 30 ; :card "0100000001" ; :knows :b .
    :b :name "second" ; :age 21.5 ; :knows :c .
    :c :name "third \" } ASK {" ."#;

/// The input `go` takes the actions, and `see` adds a reading of `room`.
fn design(takes: &str, gives: &str, sparql: &str, actions: &str) -> Design {
    let mut design = sketch(&format!(
        "input go\ninput see\nagent A\nbelief kg\nbelief count: number = 0\nS: operator.go / {actions}
        S: operator.see / count = count + 1; kg.warmth(if(count == 1, \":attic\", \":room\"), count)"
    ));
    let [name, takes, gives, sparql] = ["q", takes, gives, sparql].map(str::to_owned);
    let [kind, property, of, result] = ["warmth", ":temperature", "iri", "number"].map(str::to_owned);
    design.agents[0].beliefs[0].reasoner = Some(Reasoner::Graph(Graph {
        turtle: TURTLE.to_owned(),
        observations: vec![Observation { name: kind, property, of, result, class: String::new() }],
        queries: vec![Query { name, takes, gives, sparql }],
        keep: "1h".to_owned(),
        own: Vec::new(),
    }));
    design
}

fn answer(engine: &mut Engine) -> String {
    send(engine, "go").pop().unwrap()
}

fn triples(engine: &Engine) -> usize {
    let Some(Mind::Graph(graph)) = engine.mind(&engine.program().agents[0].beliefs[0].source) else {
        panic!()
    };
    graph.triples().len()
}

#[test]
fn values_enter_every_scope_of_a_query_as_terms() {
    const NESTED: &str = "ASK { ?x :age 30 FILTER EXISTS { { SELECT ?x { ?x :name ?n } } } }";
    for (takes, gives, sparql, argument, expected) in [
        ("n: text", "", "ASK { ?x :name ?n }", r#""first""#, "true"),
        ("n: text", "", "ASK { ?x :name ?n }", r#""\" } UNION { ?a ?b ?c } #""#, "false"),
        ("n: text", "iri", "SELECT ?x { ?x :name ?n }", r#""third \" } ASK {""#, "https://example.org/c"),
        ("c: tag", "number", "SELECT ?age { [] :card ?c ; :age ?age }", r#""01:00:00:00:01""#, "30"),
        ("a: number", "text", "SELECT ?n { [] :age ?a ; :name ?n }", "21.5", "second"),
        (
            "least: number",
            "list of text",
            "SELECT ?n { [] :age ?a ; :name ?n FILTER(?a > ?least) } ORDER BY DESC(?n)",
            "20",
            "[second, first]",
        ),
        (
            "least: number",
            "number",
            "SELECT ?n { { SELECT (COUNT(*) AS ?n) { [] :age ?a FILTER(?a > ?least) } } }",
            "25",
            "1",
        ),
        (
            "least: number",
            "",
            "ASK { { SELECT (MAX(?a) AS ?m) { [] :age ?a } } FILTER(?m > ?least) }",
            "29",
            "true",
        ),
        (
            "least: number",
            "number",
            "SELECT (SUM(?a) AS ?s) { [] :age ?a } HAVING(SUM(?a) > ?least)",
            "51",
            "51.5",
        ),
        (
            "x: iri",
            "list of (n: text, a: number)",
            "SELECT * { ?x :knows+ ?y . ?y :name ?n OPTIONAL { ?y :age ?a } } ORDER BY ?n LIMIT 1",
            r#"":a""#,
            "[{a: 21.5, n: second}]",
        ),
        ("x: iri", "", "ASK { FILTER NOT EXISTS { ?x :knows [] } }", r#"":c""#, "true"),
        ("x: iri", "", "ASK { FILTER NOT EXISTS { ?x :knows [] } }", r#"":a""#, "false"),
        (
            "n: first | fourth",
            "first | second",
            "SELECT ?m { [] :name ?n ; :knows/:name ?m }",
            "first",
            "second",
        ),
        ("a: number", "", "ASK { ?x :age ?a }", "1 / 0", "missing"),
        ("n: text", "", NESTED, r#""nobody""#, "false"),
        ("n: text", "", NESTED, r#""first""#, "true"),
        ("n: text", "", "ASK { ?x :name ?n MINUS { ?y :age 30 } }", r#""first""#, "true"),
        ("n: text", "", "ASK { ?x :name ?n MINUS { ?x :age 30 } }", r#""first""#, "false"),
        (
            "n: text",
            "iri",
            "SELECT ?x { ?x :age [] MINUS { ?x :name ?n } }",
            r#""first""#,
            "https://example.org/b",
        ),
        ("n: text", "text", "SELECT ?a { [] :name ?n ; :age ?a }", r#""first""#, "missing"),
        ("n: text", "text", "SELECT (REPLACE(?n, 'st', 'm') AS ?r) { [] :name ?n }", r#""first""#, "firm"),
    ] {
        let mut engine = start(&design(takes, gives, sparql, &format!("log kg.q({argument})")));
        assert_eq!(answer(&mut engine), expected, "{sparql} with {argument}");
    }
}

#[test]
fn a_query_says_what_made_it_true_once() {
    let mut engine = start(&design("n: text", "", "ASK { ?x :name ?n }", "log kg.q(\"first\")"));
    assert_eq!(send(&mut engine, "go"), ["kg: q(\"first\") has a solution, with ?x = :a", "true"]);
    assert_eq!(send(&mut engine, "go"), ["true"]);
}

#[test]
fn a_query_that_would_run_for_ever_is_missing() {
    let patterns: String = (0..14).map(|at| format!("?s{at} ?p{at} ?o{at} . ")).collect();
    let long = (0..9).fold("'a'".to_owned(), |text, _| format!("REPLACE({text}, 'a', 'aaaaaaaaaa')"));
    for body in [
        patterns,
        "VALUES () { () () () () () () () () () () } ".repeat(10),
        "{ {} UNION {} } ".repeat(34),
        format!("FILTER(STRLEN({long}) > 0)"),
    ] {
        let sparql = format!("SELECT (COUNT(*) AS ?n) {{ {body} }}");
        assert_eq!(
            send(&mut start(&design("", "number", &sparql, "log kg.q")), "go"),
            ["kg: q is missing, since it handles more than 1000000 terms", "missing"]
        );
    }
}

#[test]
fn a_query_cannot_overwrite_what_it_is_given() {
    for sparql in ["ASK { ?x :name ?m BIND(?m AS ?n) }", "ASK { ?x :name ?n BIND(1 AS ?now) }"] {
        let problems = compile(&design("n: text", "", sparql, "log kg.q(\"first\")")).unwrap_err();
        assert!(problems[0].message.contains("`AS` cannot give it a value"), "{problems:?}");
    }
}

#[test]
fn the_time_in_a_query_catches_up_after_an_outage_that_could_not_be_measured() {
    let is_valid =
        "ASK { FILTER(?now < '2100-01-01T00:00:00Z'^^<http://www.w3.org/2001/XMLSchema#dateTime>) }";
    let mut engine = start(&design("", "", is_valid, "log kg.q"));
    assert_eq!(answer(&mut engine), "true");
    let later = SiteData { unix_millis: 5_000_000_000_000, ..site(engine.program()) };
    let mut resumed = Engine::resume(Arc::clone(engine.program()), later, engine.snapshot(), 1000).unwrap();
    assert_eq!(answer(&mut resumed), "false");
}

#[test]
fn a_further_query_leaves_the_digest_alone() {
    let mut design = design("", "", "ASK {}", "log kg.q");
    let before = compile(&design).unwrap().digest();
    let Some(Reasoner::Graph(graph)) = &mut design.agents[0].beliefs[0].reasoner else { panic!() };
    graph.queries.insert(0, Query { name: "other".to_owned(), ..graph.queries[0].clone() });
    assert_eq!(compile(&design).unwrap().digest(), before);
}

#[test]
fn the_longest_and_deepest_queries_are_answered_and_larger_ones_refused() {
    let long = |count| format!("ASK {{ FILTER(0{} > 0) }}", "+1".repeat(count));
    let deep = |count| format!("ASK {{ FILTER{}true{} }}", "(".repeat(count), ")".repeat(count));
    for sparql in [long(398), deep(15), format!("ASK {{ {} }}", ["{ ?a :age 30 }"; 199].join("UNION"))] {
        assert_eq!(answer(&mut start(&design("", "", &sparql, "log kg.q"))), "true");
    }
    for sparql in [long(399), deep(16)] {
        assert!(
            compile(&design("", "", &sparql, "log kg.q")).unwrap_err()[0]
                .message
                .contains("a query has at most")
        );
    }
}

#[test]
fn old_observations_age_out_but_each_features_latest_stays() {
    let sparql = "SELECT ?r { [] sosa:observedProperty :temperature ; sosa:hasResult ?r ; sosa:resultTime ?t FILTER(?t <= ?now) } ORDER BY ?t";
    let mut engine = start(&design("", "list of number", sparql, "log kg.q"));
    let drawn = triples(&engine);
    for minute in [0, 0, 0, 40, 80] {
        engine.advance(minute * 60_000);
        send(&mut engine, "see");
    }
    assert_eq!(answer(&mut restart(&engine, 80 * 60_000)), "[1, 4, 5]");
    engine.advance(365 * 86_400_000);
    assert_eq!(answer(&mut engine), "[1, 5]");
    (0..700).for_each(|_| drop(send(&mut engine, "see")));
    assert_eq!(triples(&engine), drawn + 5 * 202);
}

#[test]
fn new_triples_reach_a_watched_condition_and_keep_the_observations() {
    let watching = |turtle: &str| {
        let mut design = design("", "", "ASK { :d :knows ?x . ?o sosa:hasResult 1 }", "log kg.q");
        let agent = &mut design.agents[0];
        let more = sketch("agent A\nS -> Known: when kg.q / log \"Known\"\nfinal Known").agents.remove(0);
        agent.states.push(more.states[1].clone());
        agent.transitions.extend(more.transitions);
        let Some(Reasoner::Graph(graph)) = &mut agent.beliefs[0].reasoner else { panic!() };
        graph.own.push(turtle.to_owned());
        design
    };
    let mut engine = start(&watching(""));
    send(&mut engine, "see");
    engine.revise(Arc::new(compile(&watching(":d :knows :a .")).unwrap()), 0).unwrap();
    assert_eq!(answer(&mut engine), "Known");
}

#[test]
fn the_directory_finds_the_providers_that_are_registered_for_a_kind_of_a_service() {
    let mut engine =
        start(&Design::parse(include_str!("../../../../assets/protocols/directory.ron")).unwrap().0);
    let known = ["search", "register", "withdraw", "register"].map(|input| {
        [input, "search"].into_iter().for_each(|input| drop(send(&mut engine, input)));
        engine.read(&engine.program().agents[2].beliefs[0].source).to_string()
    });
    assert_eq!(known, ["[]", "[Provider[1], Provider[2]]", "[]", "[Provider[1], Provider[2]]"]);
}
