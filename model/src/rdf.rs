//! Reads Turtle and SPARQL, for the compiler and the engine alike.

use std::any::Any;
use std::collections::BTreeMap;

use oxrdf::{NamedNode, Triple};
use oxttl::TurtleParser;
use spargebra::{Query, SparqlParser};

use crate::problem::Mistake;
use crate::program::knowledge::Graph;

pub type Prefixes = BTreeMap<String, String>;

/// The parser and the evaluator recurse, so a query is kept within [`STACK`].
const LONGEST_QUERY: usize = 5000;
const DEEPEST_QUERY: usize = 16;
const MOST_SIGNS: usize = 400;
const STACK: usize = 32 << 20;

/// Runs work on a query on a thread whose stack is large enough. The error is what it unwound with, if anything.
pub fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Option<Box<dyn Any + Send>>> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        thread.map_err(|_| None)?.join().map_err(Some)
    })
}

/// Those that need no declaration.
pub fn usual_prefixes() -> Prefixes {
    let usual = [
        ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
        ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
        ("sosa", "http://www.w3.org/ns/sosa/"),
        ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ];
    usual.map(|(name, iri)| (name.to_owned(), iri.to_owned())).into()
}

/// Adds the prefixes that the text declares.
pub fn turtle(text: &str, prefixes: &mut Prefixes) -> Result<Vec<Triple>, Mistake> {
    let whole = |message: String| Mistake::new(&(0..0), message);
    let parser =
        prefixes.iter().try_fold(TurtleParser::new(), |parser, (name, iri)| parser.with_prefix(name, iri));
    let body = text.trim_start_matches('\u{feff}');
    let mut parser = parser.map_err(|error| whole(error.to_string()))?.for_slice(body);
    let triples: Result<Vec<_>, _> = parser.by_ref().take(Graph::MOST_TRIPLES + 1).collect();
    // Even after a mistake, or every text that uses them would seem to have one too.
    prefixes.extend(parser.prefixes().map(|(name, iri)| (name.to_owned(), iri.to_owned())));
    let triples = triples.map_err(|error| {
        let at = |offset: u64| text.floor_char_boundary(offset as usize + text.len() - body.len());
        let place = error.location();
        let message = format!("line {} of the Turtle: {}", place.start.line + 1, error.message());
        Mistake::new(&(at(place.start.offset)..at(place.end.offset)), message)
    })?;
    if triples.len() > Graph::MOST_TRIPLES {
        return Err(whole(format!("a Turtle text has at most {} triples", Graph::MOST_TRIPLES)));
    }
    Ok(triples)
}

/// An `ASK` or a `SELECT`.
pub fn query(text: &str, prefixes: &Prefixes) -> Result<Query, Mistake> {
    let whole = |message: String| Mistake::new(&(0..0), message);
    let change = |c| i32::from("({[".contains(c)) - i32::from(")}]".contains(c));
    let depths = text.chars().scan(0, |depth, c| Some(*(*depth = (*depth + change(c)).max(0), depth).1));
    let signs = text.matches(|c| "+-*/|&!^.;,{(".contains(c)).count();
    if text.len() > LONGEST_QUERY || signs > MOST_SIGNS || depths.max().unwrap_or(0) as usize > DEEPEST_QUERY
    {
        return Err(whole(format!(
            "a query has at most {LONGEST_QUERY} bytes and {MOST_SIGNS} signs, and its brackets nest at most {DEEPEST_QUERY} deep"
        )));
    }
    let parser =
        prefixes.iter().try_fold(SparqlParser::new(), |parser, (name, iri)| parser.with_prefix(name, iri));
    let parser = parser.map_err(|error| whole(error.to_string()))?;
    match with_room(|| parser.parse_query(text)).map_err(|_| whole("the SPARQL cannot be read".to_owned()))? {
        Ok(query @ (Query::Ask { .. } | Query::Select { .. })) => Ok(query),
        Ok(_) => Err(whole("a query is an ASK or a SELECT".to_owned())),
        Err(error) => Err(whole(format!("the SPARQL has an {}", readable(&error.to_string())))),
    }
}

/// The parser lists all that could have come next, down to ranges of characters.
fn readable(error: &str) -> String {
    const MOST_LISTED: usize = 8;
    let Some((place, expected)) = error.split_once(": expected one of ") else { return error.to_owned() };
    if expected.contains("Prefix not found") {
        return format!("{place}: the prefix is not declared");
    }
    let words: Vec<_> = expected.split(", ").filter(|it| !it.starts_with('[')).collect();
    match words.len() {
        1..=MOST_LISTED => format!("{place}: expected {}", words.join(" or ")),
        _ => place.to_owned(),
    }
}

pub fn is_ask(query: &Query) -> bool {
    matches!(query, Query::Ask { .. })
}

/// The IRI that `prefix:name` or `<iri>` stands for.
pub fn iri(text: &str, prefixes: &Prefixes) -> Result<String, String> {
    let text = text.trim();
    let whole = match text.strip_prefix('<').and_then(|it| it.strip_suffix('>')) {
        Some(whole) => whole.to_owned(),
        None => {
            let (prefix, name) = text.split_once(':').ok_or("expected `prefix:name` or `<iri>`")?;
            prefixes
                .get(prefix)
                .ok_or_else(|| format!("no graph's Turtle declares the prefix `{prefix}:`"))?
                .clone()
                + name
        }
    };
    NamedNode::new(whole).map(NamedNode::into_string).map_err(|error| format!("this is no IRI: {error}"))
}

/// The shortest way to write an IRI.
pub fn shortened(iri: &str, prefixes: &Prefixes) -> String {
    let ways =
        prefixes.iter().filter_map(|(prefix, start)| Some(format!("{prefix}:{}", iri.strip_prefix(start)?)));
    ways.min_by_key(String::len).unwrap_or_else(|| format!("<{iri}>"))
}
