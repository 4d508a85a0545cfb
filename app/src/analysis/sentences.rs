//! Place invariants, read back as sentences about what was drawn.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use netwright_model::design::{Design, Element};
use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Net, Transition};
use netwright_model::program::{PlaceKind, Program};
use netwright_model::words::{counted, joined};
use netwright_verifier::invariants::{self, BigInt, Kind, Vector};
use netwright_verifier::{Limits, Undecided};

use super::{Invariant, Subject, names};

/// Past this many names, a sentence counts the rest.
const MOST_NAMES: usize = 12;

pub struct Sentences {
    pub kind: Kind,
    pub told: Vec<(String, Invariant)>,
    /// Those that say nothing new about the drawing: they are of bookkeeping, of places that stay
    /// empty, or of a bound that means nothing.
    pub technical: usize,
    /// Those that speak of an instance other than its agent's first.
    pub of_other_instances: usize,
}

impl Sentences {
    pub fn of(subject: &Subject, limits: &Limits) -> Result<Self, Undecided> {
        let (net, names) = (subject.net(), names::of_places(subject.net()));
        let (kind, vectors) = match subject {
            Subject::Design { program, .. } => of_program(program, limits)?,
            Subject::Net(net) => invariants::of_places(net, limits).map(|it| (it.kind, it.vectors))?,
        };
        let mut all = Self { kind, told: Vec::new(), technical: 0, of_other_instances: 0 };
        let mut said = HashSet::new();
        for vector in vectors {
            let total = invariants::total(net, &vector);
            let sentence = match subject {
                Subject::Net(_) => Some(about_tokens(&names, &vector, &total, Bound::Exactly)),
                Subject::Design { program, .. } if is_of_later_instance(program, &vector) => {
                    all.of_other_instances += 1;
                    continue;
                }
                Subject::Design { design, program } => about_agents(design, program, &names, &vector, &total)
                    .filter(|it| said.insert(it.clone())),
            };
            all.technical += usize::from(sentence.is_none());
            let weights = vector.into_iter().map(|(id, weight)| (net.place(id).id.clone(), weight)).collect();
            all.told.extend(sentence.map(|it| (it, Invariant { weights, total: Some(total) })));
        }
        Ok(all)
    }
}

/// Those of a single owner, then one for each resource, and then those that span several agents.
///
/// The places that order the steps, and those of a shared resource, would join the agents' own
/// invariants in exponentially many ways. So the former are left out, and the latter sought apart.
fn of_program(program: &Program, limits: &Limits) -> Result<(Kind, Vec<Vector<PlaceId>>), Undecided> {
    let origin = |id: PlaceId| program.places[id.index()];
    let is_shared = |id| matches!(origin(id).element, Element::Resource(_)) && origin(id).instance.is_none();
    let is_own = |id| id != program.ready && id != program.quiet && !is_shared(id);
    let found = invariants::of_places(&weighing_only(&program.net, is_own), limits)?;
    let (mut vectors, spanning): (Vec<_>, Vec<_>) = found.vectors.into_iter().partition(|vector| {
        let drawn = vector.iter().map(|(id, _)| origin(*id)).filter(|it| is_drawn(it.kind));
        drawn.map(|it| it.instance).collect::<BTreeSet<_>>().len() <= 1
    });
    let mut pools =
        program.places.iter().enumerate().filter(|(_, it)| it.kind == PlaceKind::Resource).peekable();
    if pools.peek().is_some() {
        // Of an agent's own places, only those for the units that it holds stand for no value.
        let values: HashSet<_> =
            program.variables.iter().flat_map(|it| &it.values).map(|(_, id)| *id).collect();
        let may_have_units = |id| match origin(id).kind {
            PlaceKind::Resource | PlaceKind::Chain | PlaceKind::Fault => true,
            PlaceKind::Belief => !values.contains(&id),
            _ => false,
        };
        let sums = invariants::of_places(&weighing_only(&program.net, may_have_units), limits)?.vectors;
        let of_pool = |(at, _)| sums.iter().find(|sum| sum.iter().any(|(id, _)| id.index() == at)).cloned();
        vectors.extend(pools.filter_map(of_pool));
    }
    vectors.extend(spanning);
    Ok((found.kind, vectors))
}

/// The net with only those of its invariants that keep to the wanted places.
fn weighing_only(net: &Net, is_wanted: impl Fn(PlaceId) -> bool) -> Net {
    let mut net = net.clone();
    for place in (0..net.places.len()).map(PlaceId::from).filter(|&id| !is_wanted(id)) {
        let outputs = vec![Arc { place, weight: 1 }];
        net.transitions.push(Transition { outputs, ..Default::default() });
    }
    net
}

fn is_drawn(kind: PlaceKind) -> bool {
    !matches!(kind, PlaceKind::Chain | PlaceKind::Fault | PlaceKind::Bookkeeping)
}

fn is_of_later_instance(program: &Program, vector: &Vector<PlaceId>) -> bool {
    // A link's places belong to one of its ends, but are named after both.
    let indices = |&(id, _): &(PlaceId, BigInt)| program.net.place(id).name.split('[').skip(1);
    let mut of_each = vector.iter().map(|it| indices(it).any(|index| !index.starts_with("1]")));
    of_each.all(|is_later| is_later)
}

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Exactly,
    AtMost,
}

fn about_agents(
    design: &Design,
    program: &Program,
    names: &[String],
    vector: &Vector<PlaceId>,
    total: &BigInt,
) -> Option<String> {
    let (net, origin) = (&program.net, |id: PlaceId| program.places[id.index()]);
    let (drawn, hidden): (Vec<_>, Vec<_>) =
        vector.iter().cloned().partition(|(id, _)| is_drawn(origin(*id).kind));
    let first = origin(drawn.first()?.0);
    if vector.iter().any(|(_, weight)| *weight < BigInt::ZERO) {
        return None;
    }
    let has_bookkeeping = hidden.iter().any(|(id, _)| origin(*id).kind == PlaceKind::Bookkeeping);
    let bound = if has_bookkeeping { Bound::AtMost } else { Bound::Exactly };
    if *total == BigInt::ZERO || has_bookkeeping && drawn.len() == 1 && first.kind == PlaceKind::State {
        return None;
    }
    let when = if has_bookkeeping || hidden.is_empty() { "" } else { ", between steps and short of a fault" };
    let is_alike = drawn.iter().all(|(id, weight)| {
        weight == total && (origin(*id).kind, origin(*id).instance) == (first.kind, first.instance)
    });
    let separator = if first.kind == PlaceKind::State { "." } else { " = " };
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (id, _) in &drawn {
        let (owner, value) = net.place(*id).name.rsplit_once(separator).unwrap_or_default();
        values.entry(owner).or_default().push(value.to_owned());
    }
    let only = values.pop_first().filter(|(owner, _)| is_alike && values.is_empty() && !owner.is_empty());
    let list = |values: Vec<String>, conjunction| joined(values, MOST_NAMES, conjunction);
    let sentence = match (only, first.kind, bound) {
        (Some((owner, states)), PlaceKind::State, Bound::Exactly) => {
            format!(
                "{owner} is always in {}{}",
                if states.len() > 1 { "exactly one of " } else { "" },
                list(states, "or")
            )
        }
        (Some((owner, states)), PlaceKind::State, Bound::AtMost) => {
            format!("{owner} is never in two of {} at once", list(states, "and"))
        }
        (Some((owner, values)), PlaceKind::Belief, Bound::Exactly) => {
            format!("{owner} always has exactly one value: {}", list(values, "or"))
        }
        // A message's field, as in `request.side`, is there whenever its message is.
        (Some((field, _)), PlaceKind::Message, _) if field.contains('.') => return None,
        (Some((link, messages)), PlaceKind::Message, _) => {
            let slot = |(link, slot)| format!("Slot {slot} of the link {link}");
            let holder = link.rsplit_once(" #").map_or(format!("The link {link}"), slot);
            let messages = messages.iter().map(|it| format!("“{it}”")).collect();
            format!("{holder} holds at most one {} at a time", list(messages, "or"))
        }
        // Only a bound that keeps places from being marked together is worth telling.
        (_, _, Bound::AtMost) if drawn.len() == 1 || drawn.iter().any(|(_, weight)| weight != total) => {
            return None;
        }
        _ => {
            let resources: BTreeSet<_> = drawn
                .iter()
                .map(|(id, _)| origin(*id))
                .filter(|it| it.kind == PlaceKind::Resource)
                .map(|it| it.element)
                .collect();
            let about = resources
                .first()
                .and_then(|&it| design.name_of(it))
                .map(|name| format!("No unit of {name} is made or lost. "));
            about.unwrap_or_default() + about_tokens(names, &drawn, total, bound).trim_end_matches('.')
        }
    };
    Some(format!("{sentence}{when}."))
}

fn about_tokens(names: &[String], vector: &[(PlaceId, BigInt)], total: &BigInt, bound: Bound) -> String {
    let name = |(id, weight): &(PlaceId, BigInt)| {
        let name = &names[id.index()];
        if *weight == BigInt::from(1) { name.to_owned() } else { format!("{name} (times {weight})") }
    };
    let names = joined(vector.iter().map(name), MOST_NAMES, "and");
    let verb = if vector.len() == 1 { "always holds" } else { "together always hold" };
    let limit = if bound == Bound::AtMost { "at most " } else { "" };
    format!("{names} {verb} {limit}{}.", counted(total, "token"))
}
