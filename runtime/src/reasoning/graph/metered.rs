//! Evaluates a query with a bound on its work.

use std::cell::Cell;
use std::convert::Infallible;
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;

use netwright_model::rdf;
use oxrdf::{Dataset, Term};
use spareval::{InternalQuad, QueryEvaluator, QueryResults, QuerySolution, QueryableDataset};
use spargebra::Query;

/// In terms handled. A count, not a time, so that a query ends alike on any machine.
pub const MOST_WORK: u32 = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("it handles more than {MOST_WORK} terms")]
    TooMuchWork,
    #[error("{0}")]
    Failed(String),
}

type Inner<'a> = <&'a Dataset as QueryableDataset<'a>>::InternalTerm;

#[derive(Clone, Copy)]
struct Metered<'a> {
    dataset: &'a Dataset,
    work: &'a Cell<u32>,
}

struct Counted<'a>(Inner<'a>, &'a Cell<u32>);

/// The evaluator's own cancellation is heard only when it reads triples, and a join can run for hours
/// between two reads. All its work copies or compares terms, so the query is unwound from there.
fn spend(work: &Cell<u32>) {
    match work.get().checked_sub(1) {
        Some(left) => work.set(left),
        None => resume_unwind(Box::new(QueryError::TooMuchWork)),
    }
}

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        spend(self.1);
        Self(self.0.clone(), self.1)
    }
}

impl PartialEq for Counted<'_> {
    fn eq(&self, other: &Self) -> bool {
        spend(self.1);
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
        let (quads, work) =
            (self.dataset.internal_quads_for_pattern(subject, predicate, object, graph_name), self.work);
        quads.map(move |quad| {
            let (quad, counted) = (quad?, |term| Counted(term, work));
            spend(work);
            Ok(InternalQuad {
                subject: counted(quad.subject),
                predicate: counted(quad.predicate),
                object: counted(quad.object),
                graph_name: quad.graph_name.map(counted),
            })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Counted<'a>, Infallible> {
        // A long text costs by its length, or doubling one again and again would be free.
        let length = if let Term::Literal(literal) = &term { literal.value().len() } else { 0 };
        (0..=length / 16).for_each(|_| spend(self.work));
        Ok(Counted(self.dataset.internalize_term(term)?, self.work))
    }

    fn externalize_term(&self, term: Counted<'a>) -> Result<Term, Infallible> {
        self.dataset.externalize_term(term.0)
    }
}

/// The first `most` solutions of a `SELECT`.
pub fn solutions(dataset: &Dataset, query: &Query, most: usize) -> Result<Vec<QuerySolution>, QueryError> {
    let run = || {
        let work = &Cell::new(MOST_WORK);
        match QueryEvaluator::new().prepare(query).execute(Metered { dataset, work })? {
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
