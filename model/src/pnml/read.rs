//! Reads PNML. Whatever would change the firing rule is refused by name, never ignored.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use roxmltree::Node;

use super::extensions::{Extensions, is_arrow};
use super::{UNTIMED, is_untimed};
use crate::design::Point;
use crate::id::{PlaceId, TransitionId};
use crate::net::{Arc, Bend, Net, Place, Tokens, Transition};
use crate::text_file::{Cause, FileError};
use crate::words::{UNTITLED, printable};
use crate::xml::{self, child, is, refuse};

pub const LIMIT_MB: u64 = 256;
/// The year of the standard's grammar.
const GRAMMAR: u32 = 2009;
const MARKINGS: [&str; 4] = ["initialMarking", "initialmarking", "marking", "tokens"];
/// What tools write in place of an `<inscription>`.
const WEIGHTS: [&str; 3] = ["weight", "multiplicity", "mult"];

pub fn open(path: &Path) -> Result<Net, FileError> {
    xml::read(path, LIMIT_MB).and_then(|text| parse(&text)).map_err(|cause| cause.in_file(path))
}

pub fn parse(text: &str) -> Result<Net, Cause> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    let mut nets = root.children().filter(|node| is(*node, "net"));
    let (true, Some(net)) = (is(root, "pnml"), nets.next()) else {
        return Err(refuse(root, "this is not PNML: it has no <net> inside <pnml>"));
    };
    if let Some(second) = nets.next() {
        return Err(refuse(second, "the file holds more than one net; save each in its own file"));
    }
    let grammars = [root.tag_name().namespace(), net.attribute("type")];
    if let Some(found) = grammars.into_iter().flatten().filter_map(year).find(|&year| year > GRAMMAR) {
        return Err(Cause::Newer { found, known: GRAMMAR });
    }
    let mut reader = Reader { extensions: Extensions::of_net(net)?, ..Reader::default() };
    reader.net.name = name_of(net);
    let mut pending: Vec<Node> = net.children().rev().collect();
    while let Some(node) = pending.pop() {
        if is(node, "page") {
            pending.extend(node.children().rev());
        } else if node.is_element() {
            reader.element(node)?;
        }
    }
    if reader.extensions.has_time && !is_untimed(&reader.net) {
        reader.net.name = format!("{} {UNTIMED}", reader.net.name);
    }
    reader.connect()
}

fn year(grammar: &str) -> Option<u32> {
    grammar.split_once("pnml.org/version-")?.1.split('/').next()?.parse().ok()
}

#[derive(Clone, Copy)]
enum Named<'a> {
    Place(PlaceId),
    Transition(TransitionId),
    Reference(&'a str),
}

#[derive(Default)]
struct Reader<'a> {
    net: Net,
    ids: HashMap<&'a str, Named<'a>>,
    arcs: Vec<Node<'a, 'a>>,
    extensions: Extensions,
}

impl<'a> Reader<'a> {
    fn element(&mut self, node: Node<'a, 'a>) -> Result<(), Cause> {
        let named = match node.tag_name().name() {
            "place" => {
                self.extensions.review(node)?;
                let id = required(node, "id")?;
                let initial = agreed_count(node, &MARKINGS)?.unwrap_or(0);
                self.net.places.push(Place {
                    id: id.to_owned(),
                    name: name_of(node),
                    initial,
                    at: positions(node).next(),
                });
                Named::Place(PlaceId::from(self.net.places.len() - 1))
            }
            "transition" => {
                self.extensions.review(node)?;
                let id = required(node, "id")?;
                self.net.transitions.push(Transition {
                    id: id.to_owned(),
                    name: name_of(node),
                    at: positions(node).next(),
                    ..Transition::default()
                });
                Named::Transition(TransitionId::from(self.net.transitions.len() - 1))
            }
            "referencePlace" | "referenceTransition" => {
                if agreed_count(node, &MARKINGS)?.is_some_and(|tokens| tokens > 0) {
                    return Err(refuse(node, "a reference cannot hold tokens: give them to its place"));
                }
                Named::Reference(required(node, "ref")?)
            }
            "arc" => {
                self.arcs.push(node);
                return self.extensions.review(node);
            }
            other if other.to_lowercase().ends_with("arc") || is_arrow(node) => {
                return Err(refuse(node, &format!("<{other}> is not supported")));
            }
            "toolspecific" => return self.extensions.review_block(node),
            "finalmarkings" => return Ok(()),
            other if other == "instance" || node.descendants().any(is_part_of_a_net) => {
                return Err(refuse(
                    node,
                    &format!("<{other}> is not supported: use pages for a net's parts"),
                ));
            }
            _ => return Ok(()),
        };
        let id = required(node, "id")?;
        // Saving would turn a line break into a space, and so could make two ids one.
        if id.contains(char::is_control) {
            return Err(refuse(node, "an id cannot hold a line break or another control character"));
        }
        match self.ids.insert(id, named) {
            Some(_) => Err(refuse(node, &format!("the id `{id}` is used twice"))),
            None => Ok(()),
        }
    }

    fn end(&self, arc: Node, end: &str) -> Result<Named<'a>, Cause> {
        let mut id = required(arc, end)?;
        for _ in 0..100 {
            match self.ids.get(id) {
                Some(Named::Reference(target)) => id = target,
                Some(named) => return Ok(*named),
                None => {
                    return Err(refuse(arc, &format!("this arc's {end}, `{id}`, is no place or transition")));
                }
            }
        }
        Err(refuse(arc, &format!("the references from `{id}` go round in a circle")))
    }

    fn connect(mut self) -> Result<Net, Cause> {
        let mut weights: BTreeMap<(TransitionId, bool, PlaceId), Tokens> = BTreeMap::new();
        for &arc in &self.arcs {
            let key = match (self.end(arc, "source")?, self.end(arc, "target")?) {
                (Named::Place(place), Named::Transition(transition)) => (transition, true, place),
                (Named::Transition(transition), Named::Place(place)) => (transition, false, place),
                _ => return Err(refuse(arc, "an arc must join a place and a transition")),
            };
            // An interval on a timed arc is the age that its tokens must have.
            let is_age = arc.attribute("type") == Some("timed")
                && stated(arc, "inscription").is_some_and(|it| it.starts_with(['[', '(', ']']));
            let inscribed = if is_age { None } else { count(arc, "inscription")? };
            let weight = match (inscribed, agreed_count(arc, &WEIGHTS)?) {
                // TAPAAL gives every arc out of a transition this inscription, whatever its weight.
                (_, Some(weight)) if arc.attribute("inscription") == Some("1") => weight,
                (Some(one), Some(other)) if one != other => {
                    return Err(refuse(arc, &format!("this arc has two weights, {one} and {other}")));
                }
                (one, other) => one.or(other).unwrap_or(1),
            };
            let (transition, is_input, place) = key;
            let transition = &mut self.net.transitions[transition.index()];
            if weight > 0 && transition.bends_from(place).next().is_none() {
                let mut bends: Vec<_> = positions(arc).map(|at| Bend { place, at }).collect();
                if !is_input {
                    bends.reverse();
                }
                transition.bends.append(&mut bends);
            }
            let total = weights.entry(key).or_default();
            *total =
                total.checked_add(weight).ok_or_else(|| refuse(arc, "this arc's weight is too large"))?;
        }
        for ((transition, is_input, place), weight) in weights.into_iter().filter(|&(_, weight)| weight > 0) {
            let transition = &mut self.net.transitions[transition.index()];
            (if is_input { &mut transition.inputs } else { &mut transition.outputs })
                .push(Arc { place, weight });
        }
        Ok(self.net)
    }
}

fn is_part_of_a_net(node: Node) -> bool {
    ["place", "transition", "arc"].iter().any(|name| is(node, name)) && node.has_attribute("id")
        || is_arrow(node)
}

fn required<'a>(node: Node<'a, 'a>, attribute: &str) -> Result<&'a str, Cause> {
    node.attribute(attribute)
        .ok_or_else(|| refuse(node, &format!("this <{}> has no `{attribute}`", node.tag_name().name())))
}

/// The standard says `<name><text>`; editors also write `<name><value>`, `<name value="">` or bare text.
pub(super) fn label(node: Node, name: &str) -> Option<String> {
    let label = child(node, name)?;
    let holder = child(label, "text").or(child(label, "value")).unwrap_or(label);
    // A comment may stand in the middle of the text.
    let text: String = holder.children().filter(Node::is_text).filter_map(|text| text.text()).collect();
    Some(text.trim()).filter(|it| !it.is_empty()).or(label.attribute("value")).map(str::to_owned)
}

fn stated(node: Node, name: &str) -> Option<String> {
    label(node, name).or_else(|| node.attribute(name).map(str::to_owned))
}

/// On one line and without outer spaces, as it would be after saving.
fn name_of(node: Node) -> String {
    let stated = stated(node, "name");
    let candidates = stated.as_deref().into_iter().chain(node.attribute("id"));
    let name = candidates.map(|it| printable(it).trim().to_owned()).find(|it| !it.is_empty());
    name.unwrap_or_else(|| UNTITLED.to_owned())
}

/// The number that is given under any of these names.
fn agreed_count(node: Node, names: &[&str]) -> Result<Option<Tokens>, Cause> {
    names.iter().try_fold(None, |first, name| match (first, count(node, name)?) {
        (Some(one), Some(other)) if one != other => {
            Err(refuse(node, &format!("`{name}` is {other} here, but is also given as {one}")))
        }
        (first, next) => Ok(first.or(next)),
    })
}

fn count(node: Node, name: &str) -> Result<Option<Tokens>, Cause> {
    let Some(text) = stated(node, name) else {
        let mut parts = child(node, name).into_iter().flat_map(|it| it.children()).filter(Node::is_element);
        return match parts
            .find(|it| !["graphics", "text", "value", "toolspecific"].iter().any(|n| is(*it, n)))
        {
            Some(part) => Err(refuse(
                part,
                &format!(
                    "<{}> is not supported in <{name}>: give a number in <text>",
                    part.tag_name().name()
                ),
            )),
            None => Ok(None),
        };
    };
    // PIPE puts the name of its one kind of token first.
    let number = text.strip_prefix("Default,").unwrap_or(&text).trim().parse();
    number.map(Some).map_err(|_| {
        refuse(node, &format!("the {name} `{text}` is not a whole number from 0 to {}", Tokens::MAX))
    })
}

fn positions(node: Node) -> impl Iterator<Item = Point> {
    let all =
        child(node, "graphics").into_iter().flat_map(|it| it.children()).filter(|it| is(*it, "position"));
    all.filter_map(|it| Point::on_canvas(it.attribute("x")?.parse().ok()?, it.attribute("y")?.parse().ok()?))
}
