//! The report for scripts. Counts are decimal strings, or `inf`, since they outgrow 64 bits.

use std::collections::BTreeMap;

use netwright_model::id::TransitionId;
use netwright_verifier::invariants::Kind;
use netwright_verifier::{Bound, Evidence, StateSpace, Undecided, Verdict};
use serde::Serialize;

use super::Report;
use super::sections::assumptions;
use crate::analysis::{Analysis, Caveat, Finding, Invariant, InvariantList, Standing, Subject};

#[derive(Serialize)]
struct Full<'a> {
    name: &'a str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks_left_out: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    unfinished: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    verdicts: Verdicts<'a>,
    methods: Vec<&'static str>,
    scenarios: Vec<Scenario<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation_problem: Option<&'a str>,
    assumptions: BTreeMap<&'static str, &'static str>,
}

#[derive(Serialize)]
struct Scenario<'a> {
    name: &'a str,
    result: &'static str,
    expectations_met: usize,
    virtual_millis: u64,
    #[serde(skip_serializing_if = "str::is_empty")]
    problem: &'a str,
}

#[derive(Serialize)]
struct Coverage {
    parts: usize,
    missed: Vec<String>,
}

#[derive(Serialize)]
struct Verdicts<'a> {
    net: NetSize,
    digest: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    untimed: bool,
    state_space: Option<Space>,
    checks: Vec<Check<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariants: Option<Invariants<'a>>,
}

#[derive(Serialize)]
struct Invariants<'a> {
    places: Option<Vectors<'a>>,
    transitions: Option<Vectors<'a>>,
}

#[derive(Serialize)]
struct Vectors<'a> {
    kind: &'static str,
    vectors: Vec<Vector<'a>>,
}

#[derive(Serialize)]
struct Vector<'a> {
    weights: BTreeMap<&'a str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<String>,
}

#[derive(Serialize)]
struct NetSize {
    places: usize,
    transitions: usize,
}

#[derive(Serialize)]
struct Space {
    states: String,
    edges: String,
    max_tokens_place: String,
    max_tokens_marking: String,
}

#[derive(Serialize)]
struct Check<'a> {
    id: &'a str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    warning: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    explanation: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_placement: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<Firing<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats_from: Option<usize>,
}

#[derive(Serialize)]
struct Firing<'a> {
    transition: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    says: Vec<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    open_choice: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    timer: bool,
}

/// The verdicts alone.
pub fn json(subject: &Subject, analysis: &Analysis) -> String {
    pretty(&verdicts(&Report::new(subject, analysis)))
}

pub fn full(report: &Report) -> String {
    let Report { subject, analysis, scenarios, .. } = report;
    let runs = scenarios.runs.iter().map(|run| Scenario {
        name: &run.name,
        result: run.word(),
        expectations_met: run.expectations_met,
        virtual_millis: run.virtual_millis,
        problem: &run.problem,
    });
    let design = subject.design().filter(|_| !scenarios.runs.is_empty());
    let full = Full {
        name: &subject.net().name,
        verdict: if report.is_partial() { "partial" } else { report.standing().word() },
        checks_left_out: subject.checks_left_out(analysis),
        unfinished: analysis.unfinished().into_iter().map(|(id, reason)| (id, reason.to_string())).collect(),
        verdicts: verdicts(report),
        methods: analysis.methods.iter().map(|it| it.name()).collect(),
        scenarios: runs.collect(),
        coverage: design.map(|it| Coverage { parts: scenarios.parts.len(), missed: scenarios.missed(it) }),
        evaluation: report.evaluation.iter().flatten().map(crate::evaluation::json).next(),
        evaluation_problem: report.evaluation.as_ref().and_then(|it| it.as_ref().err()).map(String::as_str),
        assumptions: assumptions(subject).into_iter().map(|it| (it.topic, it.statement)).collect(),
    };
    pretty(&full) + "\n"
}

fn pretty(value: &impl Serialize) -> String {
    // Only a map with keys that are not strings could fail to serialise, and there is none.
    serde_json::to_string_pretty(value).unwrap_or_default()
}

fn verdicts<'a>(&Report { subject, analysis, ref digest, .. }: &Report<'a>) -> Verdicts<'a> {
    let net = subject.net();
    Verdicts {
        net: NetSize { places: net.places.len(), transitions: net.transitions.len() },
        digest: digest.to_string(),
        untimed: subject.is_untimed(),
        state_space: analysis.state_space.iter().flatten().map(space).next(),
        checks: analysis.findings.iter().map(|finding| check(subject, finding)).collect(),
        invariants: (analysis.invariants.as_ref())
            .map(|it| Invariants { places: vectors(&it.places), transitions: vectors(&it.transitions) }),
    }
}

fn vectors(list: &Result<InvariantList, Undecided>) -> Option<Vectors<'_>> {
    let InvariantList { kind, items } = list.as_ref().ok()?;
    let kind = if *kind == Kind::Minimal { "minimal" } else { "basis" };
    Some(Vectors { kind, vectors: items.iter().map(vector).collect() })
}

fn vector(invariant: &Invariant) -> Vector<'_> {
    Vector {
        weights: invariant.weights.iter().map(|(id, weight)| (id.as_str(), weight.to_string())).collect(),
        total: invariant.total.as_ref().map(ToString::to_string),
    }
}

fn space(space: &StateSpace) -> Space {
    let [states, edges, max_tokens_place, max_tokens_marking] = match space {
        StateSpace::Finite(it) => {
            [&it.states as &dyn ToString, &it.edges, &it.max_tokens_place, &it.max_tokens_marking]
                .map(ToString::to_string)
        }
        StateSpace::Infinite => ["inf"; 4].map(str::to_owned),
    };
    Space { states, edges, max_tokens_place, max_tokens_marking }
}

fn check<'a>(subject: &'a Subject, finding: &'a Finding) -> Check<'a> {
    let found = match &finding.verdict {
        Verdict::Violated(Evidence::Trace(found)) => Some(found),
        _ => None,
    };
    Check {
        id: &finding.id,
        verdict: Standing::of(&finding.verdict).word(),
        value: finding.bound.map(|bound| match bound {
            Bound::Tokens(most) => most.to_string(),
            Bound::Infinite => "inf".to_owned(),
        }),
        warning: finding.standing() == Standing::Warning,
        explanation: &finding.explanation,
        from_placement: finding.is_from_placement,
        trace: found.map(|found| found.trace.iter().map(|&id| firing(subject, id)).collect()),
        repeats_from: found.and_then(|found| found.repeats_from),
    }
}

fn firing(subject: &Subject, id: TransitionId) -> Firing<'_> {
    let notes = match subject {
        Subject::Design { program, .. } => program.notes_of(id).collect(),
        Subject::Net(_) => Vec::new(),
    };
    let has = |caveat| notes.iter().any(|note| Caveat::of(note.kind) == Some(caveat));
    Firing {
        transition: &subject.net().transition(id).id,
        open_choice: has(Caveat::OpenChoice),
        timer: has(Caveat::Timer),
        says: notes.iter().map(|note| note.text.as_str()).collect(),
    }
}
