//! A knowledge graph as a belief: drawn triples, SOSA observations that age out, and SPARQL.

mod binding;
mod metered;
mod terms;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

pub use metered::QueryError;
use netwright_model::program::knowledge::{self, Answer, Row, Sort};
use netwright_model::rdf::{self, Prefixes};
use netwright_model::value::Value;
use oxrdf::vocab::{rdf as rdf_words, xsd};
use oxrdf::{Dataset, GraphName, NamedNode, Quad, Term, Variable};
use serde::{Deserialize, Serialize};
use spareval::QuerySolution;
use spargebra::Query;
use spargebra::term::GroundTerm;

use super::listed;
use crate::engine::Millis;

/// Of those that a newer one has replaced, and of the latest ones.
const MOST_REPLACED: usize = 200;
const MOST_LATEST: usize = 2000;
const MOST_ROWS: usize = 10_000;
const SOSA: &str = "http://www.w3.org/ns/sosa/";

/// What never changes while a program runs.
pub struct Ontology {
    drawn: knowledge::Graph,
    triples: Arc<Dataset>,
    /// Each with whether it uses the time.
    queries: Vec<(Query, bool)>,
}

#[derive(Clone)]
pub struct Graph {
    ontology: Arc<Ontology>,
    /// Oldest first, no two at one time.
    observations: VecDeque<Observation>,
    dataset: Arc<Dataset>,
    /// Since the dataset was built. It never frees a term, so it is built again now and then.
    removed: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    kind: Arc<str>,
    of: Value,
    result: Value,
    at: Millis,
    is_replaced: bool,
}

/// Solutions in the words of Turtle, with an empty text for an unbound variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

fn uses_time(query: &Query) -> bool {
    let after = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    query.to_string().split(&format!("?{}", knowledge::Graph::NOW)).skip(1).any(after)
}

impl Ontology {
    /// `None` if the graph is damaged.
    pub fn new(drawn: &knowledge::Graph) -> Option<Self> {
        let mut triples = Dataset::new();
        for document in &drawn.documents {
            let own = rdf::turtle(document, &mut drawn.prefixes.clone()).ok()?;
            triples.extend(own.into_iter().map(|triple| triple.in_graph(GraphName::DefaultGraph)));
        }
        let parsed = |it: &knowledge::Query| {
            rdf::query(&it.sparql, &drawn.prefixes).ok().map(|it| (it.clone(), uses_time(&it)))
        };
        let queries = drawn.queries.iter().map(parsed).collect::<Option<_>>()?;
        Some(Self { drawn: drawn.clone(), triples: Arc::new(triples), queries })
    }

    /// `None` for an observation that no longer fits its kind.
    fn quads(&self, it: &Observation) -> Option<Vec<Quad>> {
        let kind = self.drawn.observations.iter().find(|kind| *kind.name == *it.kind)?;
        let sosa = |word: &str| NamedNode::new_unchecked(format!("{SOSA}{word}"));
        let iri = |text: &Option<String>| text.as_ref().map(|it| Term::from(NamedNode::new_unchecked(it)));
        let facts = [
            (rdf_words::TYPE.into(), Some(sosa("Observation").into())),
            (rdf_words::TYPE.into(), iri(&kind.class)),
            (sosa("observedProperty"), iri(&kind.property)),
            (sosa("hasFeatureOfInterest"), Some(terms::term(&it.of, &kind.of)?.into())),
            (sosa("hasResult"), Some(terms::term(&it.result, &kind.result)?.into())),
            (sosa("resultTime"), Some(terms::moment(it.at).into())),
        ];
        let subject = NamedNode::new_unchecked(format!("urn:observation:{}", it.at));
        let quad = |(predicate, object): (NamedNode, Option<Term>)| {
            Some(Quad::new(subject.clone(), predicate, object?, GraphName::DefaultGraph))
        };
        Some(facts.into_iter().filter_map(quad).collect())
    }
}

impl Graph {
    pub fn new(ontology: &Arc<Ontology>, memory: &[Observation]) -> Self {
        let (mut dataset, mut observations) = (Arc::clone(&ontology.triples), VecDeque::new());
        for (observation, quads) in memory.iter().filter_map(|it| Some((it, ontology.quads(it)?))) {
            Arc::make_mut(&mut dataset).extend(quads);
            observations.push_back(observation.clone());
        }
        Self { ontology: Arc::clone(ontology), observations, dataset, removed: 0 }
    }

    pub fn memory(&self) -> Vec<Observation> {
        self.observations.iter().cloned().collect()
    }

    /// Whether one is a clone of the other, and neither has changed since.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.dataset, &other.dataset)
    }

    pub fn queries(&self) -> &[knowledge::Query] {
        &self.ontology.drawn.queries
    }

    pub fn prefixes(&self) -> &Prefixes {
        &self.ontology.drawn.prefixes
    }

    /// Never before the last observation.
    fn time(&self, now: Millis) -> Millis {
        self.observations.back().map_or(now, |last| last.at.max(now))
    }

    /// One with a missing part is passed over.
    pub fn observe(&mut self, kind: usize, arguments: &[Value], now: Millis) {
        let (Some(kind), [of, result]) = (self.ontology.drawn.observations.get(kind), arguments) else {
            return;
        };
        // The latest of a feature's observations must be one, even within a millisecond.
        let at = self.observations.back().map_or(now, |last| now.max(last.at.saturating_add(1)));
        let new = Observation {
            kind: kind.name.as_str().into(),
            of: of.clone(),
            result: result.clone(),
            at,
            is_replaced: false,
        };
        let Some(quads) = self.ontology.quads(&new) else { return };
        Arc::make_mut(&mut self.dataset).extend(quads);
        let last = self.observations.iter_mut().rfind(|it| it.of == new.of && it.kind == new.kind);
        last.into_iter().for_each(|last| last.is_replaced = true);
        self.observations.push_back(new);
        self.age(now);
    }

    /// When a replaced observation is next old enough to go.
    pub fn deadline(&self) -> Option<Millis> {
        self.observations
            .iter()
            .find(|it| it.is_replaced)
            .map(|it| it.at.saturating_add(self.ontology.drawn.keep))
    }

    /// A feature's latest observation stays, however old: somebody who came home last week is still there.
    pub fn age(&mut self, now: Millis) {
        // Observations of one millisecond are dated ahead of the clock.
        let now = self.time(now);
        let replaced = self.observations.iter().filter(|it| it.is_replaced).count();
        let mut surplus = [
            (self.observations.len() - replaced).saturating_sub(MOST_LATEST),
            replaced.saturating_sub(MOST_REPLACED),
        ];
        let (keep, mut forgotten) = (self.ontology.drawn.keep, HashSet::new());
        for it in &self.observations {
            let surplus = &mut surplus[usize::from(it.is_replaced)];
            if *surplus > 0 && !it.is_replaced {
                forgotten.insert((Arc::clone(&it.kind), it.of.clone()));
                *surplus -= 1;
            }
        }
        self.observations.retain(|it| {
            let is_old = it.is_replaced && (surplus[1] > 0 || it.at.saturating_add(keep) <= now);
            surplus[1] = surplus[1].saturating_sub(usize::from(is_old));
            // With the latest go the earlier ones, or one of them would seem to be the latest.
            let goes =
                is_old || !forgotten.is_empty() && forgotten.contains(&(Arc::clone(&it.kind), it.of.clone()));
            for quad in goes.then(|| self.ontology.quads(it)).flatten().into_iter().flatten() {
                self.removed += usize::from(Arc::make_mut(&mut self.dataset).remove(&quad));
            }
            !goes
        });
        if self.removed > self.dataset.len() {
            *self = Self::new(&self.ontology, &self.memory());
        }
    }

    fn solve(
        &self,
        query: &Query,
        uses_time: bool,
        mut values: Vec<(Variable, GroundTerm)>,
        most: usize,
        now: Millis,
    ) -> Result<Vec<QuerySolution>, QueryError> {
        values.extend(
            uses_time.then(|| {
                (Variable::new_unchecked(knowledge::Graph::NOW), terms::moment(self.time(now)).into())
            }),
        );
        metered::solutions(&self.dataset, &binding::bound(query, values), most)
    }

    fn words(&self, term: &Term) -> String {
        match term {
            Term::NamedNode(iri) => rdf::shortened(iri.as_str(), self.prefixes()),
            Term::Literal(it) if it.datatype() != xsd::STRING && it.language().is_none() => {
                it.value().to_owned()
            }
            other => other.to_string(),
        }
    }

    /// The answer to one of the drawn queries, and a sentence that gives it with its grounds. The answer
    /// is missing if an argument is, or if the query fails.
    pub fn consult(&self, query: &str, arguments: &[Value], now: Millis) -> Option<(Value, String)> {
        let (drawn, (parsed, uses_time)) =
            self.queries().iter().zip(&self.ontology.queries).find(|(it, _)| it.name == query)?;
        let bind = |((name, sort), value): (&(String, Sort), &Value)| {
            Some((Variable::new(name).ok()?, terms::term(value, sort)?))
        };
        let values: Vec<_> = drawn.takes.iter().zip(arguments).map(bind).collect::<Option<_>>()?;
        let given: Vec<_> = values.iter().map(|(_, term)| self.words(&term.clone().into())).collect();
        let call = if given.is_empty() {
            drawn.name.clone()
        } else {
            format!("{}({})", drawn.name, given.join(", "))
        };
        let most = if matches!(drawn.gives, Answer::All(_)) { MOST_ROWS + 1 } else { 1 };
        let solutions = match self.solve(parsed, *uses_time, values, most, now) {
            Ok(solutions) if solutions.len() <= MOST_ROWS => solutions,
            Ok(_) => {
                return Some((
                    Value::Missing,
                    format!("{call} is missing, since it has more than {MOST_ROWS} rows"),
                ));
            }
            Err(error) => return Some((Value::Missing, format!("{call} is missing, since {error}"))),
        };
        let cell = |solution: &QuerySolution, name: &str, sort: &Sort| {
            solution.get(name).map_or(Value::Missing, |it| terms::value(it, sort))
        };
        let take = |row: &Row, solution: &QuerySolution| match row {
            Row::Single(name, sort) => cell(solution, name, sort),
            Row::Record(fields) => Value::table(
                fields
                    .iter()
                    .map(|(name, sort)| (Value::Text(name.as_str().into()), cell(solution, name, sort))),
            ),
        };
        let answer = match &drawn.gives {
            Answer::Truth => Value::Bool(!solutions.is_empty()),
            Answer::First(row) => solutions.first().map_or(Value::Missing, |it| take(row, it)),
            Answer::All(row) => Value::List(solutions.iter().map(|it| take(row, it)).collect()),
        };
        let Some(first) = solutions.first() else { return Some((answer, format!("{call} has no solution"))) };
        let is_own =
            |name: &str| name != knowledge::Graph::NOW && drawn.takes.iter().all(|(given, _)| given != name);
        let grounds = first
            .iter()
            .filter(|(name, _)| is_own(name.as_str()))
            .map(|(name, it)| format!("{name} = {}", self.words(it)));
        let count = if solutions.len() > 1 {
            format!("{} solutions, the first", solutions.len())
        } else {
            "a solution,".to_owned()
        };
        Some((answer, format!("{call} has {count} with {}", listed(grounds, "no other variables"))))
    }

    /// Any `ASK` or `SELECT`, for trying it out. An `ASK` is true if there is a row.
    pub fn try_out(&self, query: &Query, most: usize, now: Millis) -> Result<Table, QueryError> {
        let solutions = self.solve(query, uses_time(query), Vec::new(), most, now)?;
        let columns = solutions.first().map_or(&[][..], QuerySolution::variables);
        let row = |it: &QuerySolution| {
            it.values().iter().map(|it| it.as_ref().map(|it| self.words(it)).unwrap_or_default()).collect()
        };
        Ok(Table {
            columns: columns.iter().map(|it| it.as_str().to_owned()).collect(),
            rows: solutions.iter().map(row).collect(),
        })
    }

    /// In the words of Turtle, sorted.
    pub fn triples(&self) -> Vec<[String; 3]> {
        let words = |quad: oxrdf::QuadRef| {
            [quad.subject.into(), quad.predicate.into(), quad.object.into_owned()]
                .map(|it: Term| self.words(&it))
        };
        let mut triples: Vec<_> = self.dataset.iter().map(words).collect();
        triples.sort();
        triples
    }
}
