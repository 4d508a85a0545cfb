//! The report for scripts. Counts are decimal strings, or `inf`, since they outgrow 64 bits.

use std::collections::BTreeMap;

use netwright_model::id::TransitionId;
use netwright_verifier::invariants::Kind;
use netwright_verifier::{Bound, Evidence, StateSpace, Undecided, Verdict};
use serde::Serialize;

use crate::analysis::{Analysis, Caveat, Finding, Invariant, InvariantList, Standing, Subject};

#[derive(Serialize)]
struct Report<'a> {
    net: NetSize,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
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

pub fn json(subject: &Subject, analysis: &Analysis) -> String {
    let net = subject.net();
    let report = Report {
        net: NetSize { places: net.places.len(), transitions: net.transitions.len() },
        digest: match subject {
            Subject::Design { program, .. } => Some(program.digest().to_string()),
            Subject::Net(_) => None,
        },
        state_space: analysis.state_space.iter().flatten().map(space).next(),
        checks: analysis.findings.iter().map(|finding| check(subject, finding)).collect(),
        invariants: (analysis.invariants.as_ref())
            .map(|it| Invariants { places: vectors(&it.places), transitions: vectors(&it.transitions) }),
    };
    // Only a map with keys that are not strings could fail to serialise, and there is none.
    serde_json::to_string_pretty(&report).unwrap_or_default()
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
