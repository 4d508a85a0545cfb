//! Reads the Model Checking Contest's files of reachability, bound and CTL formulas.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use roxmltree::Node;

use crate::formula::{Ctl, Formula, Predicate};
use crate::id::{PlaceId, with_ids};
use crate::net::{Net, Transition};
use crate::text_file::{Cause, FileError};
use crate::xml::{self, child, is, refuse};

const LIMIT_MB: u64 = 64;
const MOST_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct ContestFormula {
    pub id: String,
    pub formula: Formula,
}

pub fn open(path: &Path, net: &Net) -> Result<Vec<ContestFormula>, FileError> {
    xml::read(path, LIMIT_MB).and_then(|text| parse(&text, net)).map_err(|cause| cause.in_file(path))
}

pub fn parse(text: &str, net: &Net) -> Result<Vec<ContestFormula>, Cause> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    if !is(root, "property-set") || child(root, "property").is_none() {
        return Err(refuse(
            root,
            "this is not a file of formulas: it has no <property> inside <property-set>",
        ));
    }
    let reader = Reader {
        places: with_ids(&net.places).map(|(id, place)| (place.id.as_str(), id)).collect(),
        transitions: net.transitions.iter().map(|it| (it.id.as_str(), it)).collect(),
    };
    let mut ids = HashSet::new();
    let read = |property| {
        let part = |name| {
            child(property, name).ok_or_else(|| refuse(property, &format!("this <property> has no <{name}>")))
        };
        let [body] = operands(part("formula")?)?;
        let id = words(part("id")?);
        if !ids.insert(id) {
            return Err(refuse(property, &format!("an earlier <property> has the id `{id}` too")));
        }
        Ok(ContestFormula { id: id.to_owned(), formula: reader.formula(body)? })
    };
    root.children().filter(|node| is(*node, "property")).map(read).collect()
}

struct Reader<'a> {
    places: HashMap<&'a str, PlaceId>,
    transitions: HashMap<&'a str, &'a Transition>,
}

fn words<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

fn operands<'a, 'i, const COUNT: usize>(node: Node<'a, 'i>) -> Result<[Node<'a, 'i>; COUNT], Cause> {
    let complain =
        |_| refuse(node, &format!("this <{}> must hold exactly {COUNT} element(s)", node.tag_name().name()));
    elements(node).collect::<Vec<_>>().try_into().map_err(complain)
}

fn unsupported(node: Node) -> Cause {
    let name = node.tag_name().name();
    refuse(node, &format!("<{name}> is not supported here; only reachability, bound and CTL formulas are"))
}

/// What the elements inside the node name.
fn named<T: Copy>(node: Node, kind: &str, known: &HashMap<&str, T>) -> Result<Vec<T>, Cause> {
    let find = |it: Node| match known.get(words(it)) {
        _ if !is(it, kind) => Err(unsupported(it)),
        Some(found) => Ok(*found),
        None => Err(refuse(it, &format!("the net has no {kind} `{}`", words(it)))),
    };
    elements(node).map(find).collect()
}

fn not(formula: Ctl) -> Ctl {
    match formula {
        Ctl::Now(predicate) => Ctl::Now(predicate.negated()),
        other => Ctl::Not(other.into()),
    }
}

/// Conditions on one marking stay one condition.
fn join(parts: Vec<Ctl>, now: fn(Vec<Predicate>) -> Predicate, later: fn(Vec<Ctl>) -> Ctl) -> Ctl {
    let predicates = parts.iter().map(|part| if let Ctl::Now(it) = part { Some(it.clone()) } else { None });
    predicates.collect::<Option<_>>().map_or_else(|| later(parts), |predicates| Ctl::Now(now(predicates)))
}

impl Reader<'_> {
    /// A formula that is only about reaching a marking becomes one that every method understands.
    fn formula(&self, node: Node) -> Result<Formula, Cause> {
        if is(node, "place-bound") {
            return named(node, "place", &self.places).map(Formula::Bound);
        }
        let goal = |formula: &Ctl| match formula {
            Ctl::SomeUntil(pair) => match &**pair {
                [Ctl::Now(before), Ctl::Now(goal)] if *before == Predicate::TRUE => Some(goal.clone()),
                _ => None,
            },
            _ => None,
        };
        let formula = self.state(node, 0)?;
        let simple = match &formula {
            Ctl::Not(inner) => goal(inner).map(Formula::Never),
            other => goal(other).map(|goal| Formula::Possible(vec![goal])),
        };
        Ok(simple.unwrap_or(Formula::Ctl(formula)))
    }

    fn state(&self, node: Node, depth: usize) -> Result<Ctl, Cause> {
        if depth > MOST_DEPTH {
            return Err(refuse(node, &format!("this formula is more than {MOST_DEPTH} operators deep")));
        }
        let parts = || elements(node).map(|part| self.state(part, depth + 1)).collect::<Result<_, _>>();
        Ok(match node.tag_name().name() {
            "true" => Ctl::Now(Predicate::TRUE),
            "false" => Ctl::Now(Predicate::FALSE),
            "negation" => not(self.inside(node, depth)?),
            "conjunction" => join(parts()?, Predicate::All, Ctl::All),
            "disjunction" => join(parts()?, Predicate::Any, Ctl::Any),
            "deadlock" => not(Ctl::SomeNext(Ctl::Now(Predicate::TRUE).into())),
            "is-fireable" => Ctl::Now(Predicate::Any(
                named(node, "transition", &self.transitions)?.into_iter().map(Predicate::enables).collect(),
            )),
            "integer-le" => {
                let [left, right] = operands(node)?;
                let ((small, small_number), (large, large_number)) =
                    (self.integer(left)?, self.integer(right)?);
                let terms = small
                    .into_iter()
                    .map(|place| (place, -1))
                    .chain(large.into_iter().map(|place| (place, 1)));
                Ctl::Now(Predicate::SumAtLeast(terms.collect(), small_number - large_number))
            }
            "exists-path" | "all-paths" => {
                self.path(operands::<1>(node)?[0], is(node, "all-paths"), depth)?
            }
            _ => return Err(unsupported(node)),
        })
    }

    fn inside(&self, node: Node, depth: usize) -> Result<Ctl, Cause> {
        self.state(operands::<1>(node)?[0], depth + 1)
    }

    fn path(&self, node: Node, is_every: bool, depth: usize) -> Result<Ctl, Cause> {
        let until = |is_every, pair: [Ctl; 2]| {
            if is_every { Ctl::EveryUntil(pair.into()) } else { Ctl::SomeUntil(pair.into()) }
        };
        let (inside, anything) = (|node| self.inside(node, depth), Ctl::Now(Predicate::TRUE));
        Ok(match node.tag_name().name() {
            "next" if is_every => not(Ctl::SomeNext(not(inside(node)?).into())),
            "next" => Ctl::SomeNext(inside(node)?.into()),
            "finally" => until(is_every, [anything, inside(node)?]),
            "globally" => not(until(!is_every, [anything, not(inside(node)?)])),
            "until" => match operands(node)? {
                [before, reach] if is(before, "before") && is(reach, "reach") => {
                    until(is_every, [inside(before)?, inside(reach)?])
                }
                _ => return Err(refuse(node, "this <until> must hold <before> and then <reach>")),
            },
            _ => return Err(unsupported(node)),
        })
    }

    /// The tokens of some places, plus a number.
    fn integer(&self, node: Node) -> Result<(Vec<PlaceId>, i64), Cause> {
        match node.tag_name().name() {
            "tokens-count" => Ok((named(node, "place", &self.places)?, 0)),
            "integer-constant" => match words(node).parse() {
                Ok(number @ 0..) => Ok((Vec::new(), number)),
                _ => Err(refuse(
                    node,
                    &format!("`{}` is not a whole number from 0 to {}", words(node), i64::MAX),
                )),
            },
            _ => Err(unsupported(node)),
        }
    }
}
