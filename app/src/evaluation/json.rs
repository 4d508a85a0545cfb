//! An evaluation for scripts.

use serde_json::{Value, json};

use super::{Candidate, Days, Evaluated, Metric, Ranking};

fn key(metric: Metric) -> &'static str {
    match metric {
        Metric::SuccessRate => "success_rate",
        Metric::Quality => "quality",
        Metric::ResponseTime => "response_seconds",
        Metric::Messages => "messages",
        Metric::Cost => "cost",
    }
}

fn by_metric(figure: impl Fn(Metric) -> Value) -> Value {
    Metric::ALL.into_iter().map(|metric| (key(metric), figure(metric))).collect()
}

fn measured(evaluated: &Evaluated, days: &Days) -> Value {
    let figures = |case| by_metric(|metric| json!(days.estimate(metric, case, None)));
    let case = |(at, name)| json!({"name": name, "figures": figures(Some(at))});
    json!({
        "figures": figures(None),
        "cases": evaluated.cases.iter().enumerate().map(case).collect::<Value>(),
        "by_hour": by_metric(|metric| (0..24).map(|hour| json!(days.estimate(metric, None, Some(hour)))).collect()),
        "by_day": by_metric(|metric| json!(days.daily(metric, None))),
    })
}

pub fn json(evaluated: &Evaluated) -> Value {
    let name = |at: usize| evaluated.candidates[at].name.as_str();
    let candidate = |it: &Candidate| {
        let conflicts = it.outcome.as_ref().err().into_iter().flatten();
        let conflicts = conflicts.map(
            |it| json!({"check": it.check, "verdict": it.standing.word(), "explanation": it.explanation}),
        );
        json!({
            "name": it.name,
            "conflicts": conflicts.collect::<Value>(),
            "measured": it.outcome.as_ref().ok().map(|days| measured(evaluated, days)),
        })
    };
    let ranking = |it: &Ranking| {
        let places = it.places.iter().map(|place| {
            json!({"candidate": name(place.candidate), "performance": place.performance, "score": place.score})
        });
        json!({
            "name": it.policy.name,
            "adopted": name(it.adopted),
            "misfit": it.misfit.as_ref().map(ToString::to_string),
            "ranking": places.collect::<Value>(),
            "discarded": it.discarded.iter().map(|&at| name(at)).collect::<Value>(),
        })
    };
    json!({
        "seed": evaluated.seed.to_string(),
        "days": evaluated.days,
        "candidates": evaluated.candidates.iter().map(candidate).collect::<Value>(),
        "policies": evaluated.rankings.iter().map(ranking).collect::<Value>(),
    })
}
