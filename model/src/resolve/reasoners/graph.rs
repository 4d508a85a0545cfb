//! Checks a knowledge graph, and the queries that labels put to it.

use spargebra::algebra::GraphPattern;

use super::{Checking, Reasoning, takes};
use crate::design;
use crate::expr::{Expr, Op};
use crate::label::syntax::{Name, Term, TermKind};
use crate::label::{parse_fields, parse_type, parse_value};
use crate::problem::Mistake;
use crate::program::knowledge::{Answer, Graph, Observation, Query, Row, Sort};
use crate::program::reasoner::{Method, field};
use crate::rdf::{self, Prefixes};
use crate::resolve::lookup::{Scope, Typed};
use crate::resolve::{Field, Ref, Resolver, Type, find};
use crate::value::Value;

impl Resolver<'_> {
    fn parsed_type(&self, text: &str) -> Result<Type, Mistake> {
        self.ty(&parse_type(text)?)
    }

    fn sort(&self, ty: &Type, text: &str) -> Result<Sort, Mistake> {
        Ok(match ty {
            Type::Bool => Sort::Bool,
            Type::Int(..) | Type::Number => Sort::Number,
            Type::Text => Sort::Text,
            Type::Tag => Sort::Tag,
            Type::Iri => Sort::Iri,
            Type::Symbols(_) | Type::Agents(_) => Sort::Among(ty.values(&self.resolved)),
            _ => {
                return Err(Mistake::new(
                    &(0..text.len()),
                    "a term of a graph is one value, not a collection",
                ));
            }
        })
    }

    fn signature(&self, query: &design::Query) -> (Result<Vec<Field>, Mistake>, Result<Type, Mistake>) {
        let gives =
            if query.gives.trim().is_empty() { Ok(Type::Bool) } else { self.parsed_type(&query.gives) };
        (parse_fields(&query.takes).and_then(|fields| self.fields(&fields)), gives)
    }

    /// Those of all the design's graphs, for the IRIs in labels. One that two graphs declare differently is left out.
    pub(in crate::resolve) fn prefixes(&self) -> &Prefixes {
        self.prefixes.get_or_init(|| {
            let (mut all, mut unclear) = (Prefixes::new(), Vec::new());
            for belief in self.design.agents.iter().flat_map(|agent| &agent.beliefs) {
                let Some(design::Reasoner::Graph(graph)) = &belief.reasoner else { continue };
                let mut own = rdf::usual_prefixes();
                // Its mistakes are the graph's to report.
                _ = rdf::turtle(&graph.turtle, &mut own);
                for (name, iri) in own {
                    unclear.extend(
                        all.insert(name.clone(), iri.clone()).filter(|old| *old != iri).map(|_| name),
                    );
                }
            }
            all.retain(|name, _| !unclear.contains(name));
            all
        })
    }
}

/// `index` is the instance's position among its agent's `instances`.
pub fn resolve(
    check: &mut Checking,
    scope: &Scope,
    drawn: &design::Graph,
    index: usize,
    instances: usize,
) -> Reasoning {
    let resolver = scope.resolver;
    let names = drawn.observations.iter().map(|it| &it.name).chain(drawn.queries.iter().map(|it| &it.name));
    check.names("observations or queries", names, &[field::WHY]);
    if drawn.own.len() > instances {
        check.refuse(format!(
            "it has own triples for {} instances, but there are {instances}",
            drawn.own.len()
        ));
    }
    let mut prefixes = rdf::usual_prefixes();
    check.keep(&drawn.turtle, rdf::turtle(&drawn.turtle, &mut prefixes));
    let own =
        drawn.own.get(index).inspect(|own| _ = check.keep(own, rdf::turtle(own, &mut prefixes.clone())));
    let observation = |it: &design::Observation| {
        let mut iri = |text: &String| {
            let iri = || rdf::iri(text, &prefixes).map_err(|message| Mistake::new(&(0..text.len()), message));
            (!text.trim().is_empty()).then(|| check.keep(text, iri())).flatten()
        };
        let (class, property) = (iri(&it.class), iri(&it.property));
        let [of, result] = [&it.of, &it.result]
            .map(|text| check.keep(text, resolver.parsed_type(text).and_then(|ty| resolver.sort(&ty, text))));
        Some(Observation { name: it.name.clone(), class, property, of: of?, result: result? })
    };
    let observations = drawn.observations.iter().filter_map(observation).collect();
    let queries = drawn.queries.iter().filter_map(|it| query(check, resolver, it, &prefixes)).collect();
    let keep =
        check.keep(&drawn.keep, parse_value(&drawn.keep).and_then(|term| scope.millis(&term))).unwrap_or(0);
    let documents = [&drawn.turtle].into_iter().chain(own).cloned().collect();
    Reasoning {
        method: Method::Graph(Graph { prefixes, documents, observations, queries, keep }),
        reads: Vec::new(),
    }
}

fn columns(pattern: &GraphPattern) -> Vec<String> {
    let mut columns = Vec::new();
    pattern.on_in_scope_variable(|variable| columns.push(variable.as_str().to_owned()));
    columns
}

fn query(
    check: &mut Checking,
    resolver: &Resolver,
    drawn: &design::Query,
    prefixes: &Prefixes,
) -> Option<Query> {
    let named = |mistake: Mistake| Mistake {
        message: format!("in `{}`, {}", drawn.name, mistake.message),
        ..mistake
    };
    let (takes, gives) = resolver.signature(drawn);
    let sorts = |fields: Vec<Field>| -> Result<Vec<_>, Mistake> {
        fields.into_iter().map(|it| Ok((it.name, resolver.sort(&it.ty, &drawn.takes)?))).collect()
    };
    let (takes, gives) = (check.keep(&drawn.takes, takes.and_then(sorts)), check.keep(&drawn.gives, gives));
    let parsed = check.keep("", rdf::query(&drawn.sparql, prefixes).map_err(named));
    let (takes, gives, parsed) = (takes?, gives?, parsed?);
    // A slip in a name would leave the variable free, and the query true of anybody.
    let words = parsed.to_string();
    let variables: Vec<_> = words
        .split('?')
        .skip(1)
        .filter_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect();
    for (name, _) in
        takes.iter().filter(|(name, _)| !variables.contains(&name.as_str()) || name == Graph::NOW)
    {
        check.refuse(format!(
            "`{}` takes `{name}`, which must be a variable of its SPARQL, other than `?now`",
            drawn.name
        ));
    }
    for name in takes.iter().map(|(name, _)| name.as_str()).chain([Graph::NOW]) {
        if words.contains(&format!(" AS ?{name})")) {
            check.refuse(format!("`{}` is given `?{name}`, so `AS` cannot give it a value", drawn.name));
        }
    }
    let refuse = |message: &str| named(Mistake::new(&(0..drawn.gives.len()), message));
    let row = |ty: &Type, columns: Vec<String>| match (ty, &columns[..]) {
        (Type::Record(fields), _) => match fields.iter().find(|(name, _)| !columns.contains(name)) {
            Some((name, _)) => Err(refuse(&format!("the query does not select `?{name}`"))),
            None => {
                let sort = |(name, ty): &(String, Type)| Ok((name.clone(), resolver.sort(ty, &drawn.gives)?));
                fields.iter().map(sort).collect::<Result<_, _>>().map(Row::Record)
            }
        },
        (_, [only]) => Ok(Row::Single(only.clone(), resolver.sort(ty, &drawn.gives)?)),
        _ => Err(refuse("select one variable, or give a record")),
    };
    let answer = match (&parsed, &gives) {
        (spargebra::Query::Select { .. }, _) if drawn.gives.trim().is_empty() => {
            Err(refuse("say what type it gives"))
        }
        (spargebra::Query::Select { pattern, .. }, Type::List(item)) => {
            row(item, columns(pattern)).map(Answer::All)
        }
        (spargebra::Query::Select { pattern, .. }, ty) => row(ty, columns(pattern)).map(Answer::First),
        (_, Type::Bool) => Ok(Answer::Truth),
        _ => Err(refuse("an ASK gives `bool`")),
    };
    Some(Query {
        name: drawn.name.clone(),
        takes,
        gives: check.keep(&drawn.gives, answer)?,
        sparql: drawn.sparql.clone(),
    })
}

pub fn observed(
    scope: &Scope,
    drawn: &design::Observation,
    word: &Name,
    arguments: &[Term],
) -> Result<Vec<Expr<Ref>>, Mistake> {
    let [of, result] = arguments else { return Err(takes(word, "what was observed, and the result")) };
    let typed = |(term, ty): (&Term, &String)| {
        scope.term_of(term, &scope.resolver.parsed_type(ty).unwrap_or(Type::Any))
    };
    [(of, &drawn.of), (result, &drawn.result)].into_iter().map(typed).collect()
}

impl Scope<'_> {
    /// `graph.query(arguments)`, or `None` if `graph` is no knowledge graph.
    pub(in crate::resolve) fn consult(
        &self,
        graph: &Term,
        word: &Name,
        arguments: &[Term],
    ) -> Option<Result<Typed, Mistake>> {
        let is_named = matches!(graph.kind, TermKind::Name(_) | TermKind::Member(..));
        let (read @ Expr::Read(Ref::Belief(owner, belief)), _) =
            is_named.then(|| self.term(graph, None))?.ok()?
        else {
            return None;
        };
        let Some(design::Reasoner::Graph(drawn)) = &self.drawn(owner).beliefs[belief.index()].reasoner else {
            return None;
        };
        let at = find::<usize>(word, "a query of this graph", drawn.queries.iter().map(|it| &it.name));
        Some(at.and_then(|at| {
            let (Ok(fields), Ok(gives)) = self.resolver.signature(&drawn.queries[at]) else {
                return Ok((Expr::Const(Value::Missing), Type::Any));
            };
            if fields.len() != arguments.len() {
                let names: Vec<_> = fields.iter().map(|it| it.name.as_str()).collect();
                return Err(takes(
                    word,
                    &if names.is_empty() { "nothing".to_owned() } else { format!("({})", names.join(", ")) },
                ));
            }
            let arguments = arguments.iter().zip(&fields).map(|(term, field)| self.term_of(term, &field.ty));
            let operands = [Ok(read), Ok(Expr::Const(Value::Text(word.text.as_str().into())))]
                .into_iter()
                .chain(arguments);
            Ok((Expr::Apply(Op::Consult, operands.collect::<Result<_, _>>()?), gives))
        }))
    }
}
