//! Evaluates a query with a bound on its work.

use std::cell::Cell;
use std::convert::Infallible;
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;

use netwright_model::rdf;
use oxrdf::{Dataset, NamedNodeRef, Term};
use spareval::{InternalQuad, QueryEvaluator, QueryResults, QuerySolution, QueryableDataset};
use spargebra::Query;

/// In terms handled. A count, not a time, so that a query ends alike on any machine.
const MOST_WORK: usize = 1_000_000;
/// A function that gives back its argument, at a cost that grows with the square of its length.
pub const CHARGE: NamedNodeRef = NamedNodeRef::new_unchecked("urn:netwright:charge");

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("it handles more than {MOST_WORK} terms")]
    TooMuchWork,
    #[error("{0}")]
    Failed(String),
}

type Inner<'a> = <&'a Dataset as QueryableDataset<'a>>::InternalTerm;

#[derive(Clone, Copy)]
struct Metered<'a>(&'a Dataset);

struct Counted<'a>(Inner<'a>);

thread_local! {
    /// Each query has a thread of its own.
    static WORK_LEFT: Cell<usize> = const { Cell::new(MOST_WORK) };
}

/// The evaluator's own cancellation is heard only when it reads triples, and a join can run for hours
/// between two reads. All its work copies or compares terms, so the query is unwound from there.
fn spend(work: usize) {
    match WORK_LEFT.get().checked_sub(work) {
        Some(left) => WORK_LEFT.set(left),
        None => resume_unwind(Box::new(QueryError::TooMuchWork)),
    }
}

fn length(term: &Term) -> usize {
    if let Term::Literal(literal) = term { literal.value().len() } else { 0 }
}

fn charge(arguments: &[Term]) -> Option<Term> {
    arguments.first().inspect(|text| spend(length(text).saturating_pow(2) / 128)).cloned()
}

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        spend(1);
        Self(self.0.clone())
    }
}

impl PartialEq for Counted<'_> {
    fn eq(&self, other: &Self) -> bool {
        spend(1);
        self.0 == other.0
    }
}

impl Eq for Counted<'_> {}

impl Hash for Counted<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<'a> QueryableDataset<'a> for Metered<'a> {
    type InternalTerm = Counted<'a>;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Counted<'a>>,
        predicate: Option<&Counted<'a>>,
        object: Option<&Counted<'a>>,
        graph_name: Option<Option<&Counted<'a>>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Counted<'a>>, Infallible>> + use<'a> {
        let [subject, predicate, object] = [subject, predicate, object].map(|it| it.map(|it| &it.0));
        let graph_name = graph_name.map(|it| it.map(|it| &it.0));
        self.0.internal_quads_for_pattern(subject, predicate, object, graph_name).map(|quad| {
            let quad = quad?;
            spend(1);
            Ok(InternalQuad {
                subject: Counted(quad.subject),
                predicate: Counted(quad.predicate),
                object: Counted(quad.object),
                graph_name: quad.graph_name.map(Counted),
            })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Counted<'a>, Infallible> {
        // A long text costs by its length, or doubling one again and again would be free.
        spend(1 + length(&term) / 16);
        self.0.internalize_term(term).map(Counted)
    }

    fn externalize_term(&self, term: Counted<'a>) -> Result<Term, Infallible> {
        self.0.externalize_term(term.0).inspect(|term| spend(length(term) / 64))
    }
}

/// The first `most` solutions of a `SELECT`.
pub fn solutions(dataset: &Dataset, query: &Query, most: usize) -> Result<Vec<QuerySolution>, QueryError> {
    let run = || {
        let evaluator = QueryEvaluator::new().with_custom_function(CHARGE.into(), charge);
        match evaluator.prepare(query).execute(Metered(dataset))? {
            QueryResults::Solutions(solutions) => solutions.take(most).collect(),
            _ => Ok(Vec::new()),
        }
    };
    match rdf::with_room(run).map_err(|cause| cause.and_then(|it| it.downcast().ok())) {
        Ok(solutions) => solutions.map_err(|error| QueryError::Failed(error.to_string())),
        Err(Some(error)) => Err(*error),
        Err(None) => Err(QueryError::Failed("the evaluator broke down".to_owned())),
    }
}
