//! A run's knowledge graphs and recognisers, as clients learn of them.

use netwright_model::{
    program::{
        Digest, Source,
        reasoner::{Method, field},
    },
    value::Value,
};

use super::{
    journal::unix_millis,
    run::{Run, State},
};
use crate::{bundle::Bundle, control::Memories, reasoning::Record};

impl Run {
    /// The beliefs to which a bundle with the same program gives other triples or rules.
    pub fn revised_by(&self, next: &Bundle) -> Vec<String> {
        let pairs = self.bundle.program.knowledge().zip(next.program.knowledge());
        pairs.filter(|(old, new)| old != new).map(|(_, (_, new))| next.program.title_of(new)).collect()
    }

    /// `None` unless the agents are running.
    pub fn memories(&self, known: Option<&Digest>) -> Option<Memories> {
        let State::Live(engine) = &self.state else { return None };
        let all = || engine.program().knowledge();
        let memory = |(id, _)| Some((id, engine.mind(&Source::Open(id))?.memory()));
        Some(Memories {
            knowledge: self.knowledge.clone(),
            methods: (known != Some(&self.knowledge))
                .then(|| all().map(|(_, it)| it.method.clone()).collect()),
            held: all().map(memory).collect::<Option<_>>()?,
            reasons: engine.reasons(),
            // The engine is told the time only when something happens.
            now: engine.minds_time().saturating_add(self.clock.now().saturating_sub(engine.now())),
            unix_millis: unix_millis(),
        })
    }
}

/// `None` for the other kinds of reasoner.
pub fn summary(method: &Method, belief: &Value) -> Option<String> {
    let record = Record::of(belief);
    match (method, record.get(field::WHY)) {
        (Method::Graph(_), Value::Text(why)) => Some(format!("a graph, whose last answer is that {why}")),
        (Method::Graph(_), _) => Some("a graph, not asked yet".to_owned()),
        (Method::Assigner(_) | Method::Shift(_) | Method::Locator(_), why) => {
            Some(if let Value::Text(why) = why { why.to_string() } else { "nothing chosen yet".to_owned() })
        }
        (Method::Recogniser(_), _) => {
            let holding = record.get(field::KEYS).rows().iter().filter_map(|(situation, keys)| match keys {
                Value::List(keys) if !keys.is_empty() => {
                    Some(format!("{situation} at {}", crate::reasoning::listed(keys.iter(), "")))
                }
                _ => None,
            });
            Some(
                holding
                    .reduce(|all, next| format!("{all}; {next}"))
                    .unwrap_or("no situation holds".to_owned()),
            )
        }
        _ => None,
    }
}
