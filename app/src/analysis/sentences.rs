//! Place invariants, read back as sentences about what was drawn.

use std::collections::{BTreeMap, BTreeSet};

use netwright_model::design::Design;
use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Net, Transition};
use netwright_model::program::{PlaceKind, Program};
use netwright_verifier::invariants::{self, BigInt, Kind, Vector};
use netwright_verifier::{Limits, Undecided};

use super::explain::joined;
use super::{Invariant, Subject};
use crate::diagram::shown_name;

/// Past this many names, a sentence counts the rest.
const MOST_NAMES: usize = 12;

pub struct Sentences {
    pub kind: Kind,
    pub told: Vec<(String, Invariant)>,
    /// Those that say nothing about the drawing: they are of bookkeeping, or of places that stay empty.
    pub technical: usize,
    /// Those that speak of an instance other than its agent's first.
    pub of_other_instances: usize,
}

impl Sentences {
    pub fn of(subject: &Subject, limits: &Limits) -> Result<Self, Undecided> {
        let net = subject.net();
        let found = match subject {
            Subject::Design { program, .. } => invariants::of_places(&unscheduled(program), limits)?,
            Subject::Net(net) => invariants::of_places(net, limits)?,
        };
        let mut all = Self { kind: found.kind, told: Vec::new(), technical: 0, of_other_instances: 0 };
        for vector in found.vectors {
            let total = invariants::total(net, &vector);
            let sentence = match subject {
                Subject::Net(net) => Some(about_tokens(net, &vector, &total, Bound::Exactly)),
                Subject::Design { program, .. } if is_of_later_instance(program, &vector) => {
                    all.of_other_instances += 1;
                    continue;
                }
                Subject::Design { design, program } => about_agents(design, program, &vector, &total),
            };
            all.technical += usize::from(sentence.is_none());
            let weights = vector.into_iter().map(|(id, weight)| (net.place(id).id.clone(), weight)).collect();
            all.told.extend(sentence.map(|it| (it, Invariant { weights, total: Some(total) })));
        }
        Ok(all)
    }
}

/// The net in which no invariant can weigh the two places that order the steps. Every step touches
/// them, so that they join the agents' own invariants in exponentially many ways.
fn unscheduled(program: &Program) -> Net {
    let mut net = program.net.clone();
    for place in [program.ready, program.quiet] {
        let outputs = vec![Arc { place, weight: 1 }];
        net.transitions.push(Transition { outputs, ..Default::default() });
    }
    net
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
    vector: &Vector<PlaceId>,
    total: &BigInt,
) -> Option<String> {
    let (net, origin) = (&program.net, |id: PlaceId| program.places[id.index()]);
    let is_drawn =
        |id| !matches!(origin(id).kind, PlaceKind::Chain | PlaceKind::Fault | PlaceKind::Bookkeeping);
    let (drawn, hidden): (Vec<_>, Vec<_>) = vector.iter().cloned().partition(|(id, _)| is_drawn(*id));
    let first = origin(drawn.first()?.0);
    if vector.iter().any(|(_, weight)| *weight < BigInt::ZERO) {
        return Some(about_tokens(net, vector, total, Bound::Exactly));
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
    let list = |values, conjunction| joined(values, MOST_NAMES, conjunction);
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
        (Some((link, messages)), PlaceKind::Message, _) => {
            let slot = |(link, slot)| format!("Slot {slot} of the link {link}");
            let holder = link.rsplit_once(" #").map_or(format!("The link {link}"), slot);
            let messages = messages.iter().map(|it| format!("“{it}”")).collect();
            format!("{holder} holds at most one {} at a time", list(messages, "or"))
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
            about.unwrap_or_default() + about_tokens(net, &drawn, total, bound).trim_end_matches('.')
        }
    };
    Some(format!("{sentence}{when}."))
}

fn about_tokens(net: &Net, vector: &[(PlaceId, BigInt)], total: &BigInt, bound: Bound) -> String {
    let name = |(id, weight): &(PlaceId, BigInt)| {
        let name = shown_name(&net.place(*id).name, &net.place(*id).id);
        if *weight == BigInt::from(1) { name.to_owned() } else { format!("{name} (times {weight})") }
    };
    let names = joined(vector.iter().map(name).collect(), MOST_NAMES, "and");
    let verb = if vector.len() == 1 { "always holds" } else { "together always hold" };
    let limit = if bound == Bound::AtMost { "at most " } else { "" };
    format!("{names} {verb} {limit}{total} token{}.", if *total == BigInt::from(1) { "" } else { "s" })
}
