//! Copy and paste. What is copied is a small design, as text, so it goes between windows too.
//!
//! Beside the chosen elements it holds the declarations that they name. Pasting gives the chosen
//! ones new names where need be, and adds a declaration only if the design lacks it.

use std::collections::{BTreeSet, HashMap, HashSet};

use netwright_model::design::{Design, Element, Holder, Point, Policy, Typed};
use netwright_model::id::{AgentId, with_ids};

use super::edits;
use crate::diagram::words;
use crate::studio::document::refuse_nan;

/// The name of a copy of parts of one agent. Any other design is pasted agent by agent.
const PARTS: &str = "Copied states";
const AGENTS: &str = "Copied agents";
/// The name of a copy of one declaration, which its `about` describes.
const SINGLE: &str = "Copied declaration";

/// What is on the clipboard.
pub struct Copied<'a> {
    text: &'a str,
    design: Design,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Agents,
    Parts,
    Single(Element),
}

impl<'a> Copied<'a> {
    pub fn parse(text: &'a str) -> Result<Self, &'static str> {
        let read = Design::parse(text).and_then(|(design, _)| refuse_nan(&design).map(|()| design));
        let design = read.map_err(|_| "The clipboard holds no part of a design.")?;
        let described = || design.elements().into_iter().find(|&it| design.describe(it) == design.about);
        let kind = match design.name.as_str() {
            PARTS => Kind::Parts,
            SINGLE => described().map_or(Kind::Agents, Kind::Single),
            _ => Kind::Agents,
        };
        Ok(Self { text, design, kind })
    }

    /// Whether it goes into an agent.
    pub fn needs_host(&self) -> bool {
        match self.kind {
            Kind::Agents => false,
            Kind::Parts => true,
            Kind::Single(element) => element.agent().is_some(),
        }
    }
}

fn is_single(element: Element) -> bool {
    matches!(element, Element::Belief(..) | Element::Behaviour(..) | Element::Policy(_) | Element::Evaluation)
}

fn is_part(element: Element) -> bool {
    matches!(element, Element::State(..) | Element::Machine(..) | Element::Plan(..) | Element::Goal(..))
}

pub fn can_copy(element: Element) -> bool {
    is_part(element) || is_single(element) || matches!(element, Element::Agent(_))
}

/// What a copy of a selection holds: its agents, its parts of one agent, or one declaration.
pub fn chosen(selection: &[Element]) -> Vec<Element> {
    let first = selection.iter().copied().find(|&it| can_copy(it));
    let is_alike = |it: &Element| match first {
        Some(Element::Agent(_)) => matches!(it, Element::Agent(_)),
        Some(first) if is_single(first) => *it == first,
        _ => is_part(*it) && it.agent() == first.and_then(Element::agent),
    };
    selection.iter().copied().filter(is_alike).collect()
}

pub fn copy(design: &Design, selection: &[Element]) -> Option<String> {
    let chosen = chosen(selection);
    let (first, mut wanted) = (*chosen.first()?, design.with_contents(&chosen));
    let mut whole = design.clone();
    if let Some(id) = first.agent().filter(|&id| first != Element::Agent(id)) {
        wanted.insert(Element::Agent(id));
        let (agent, nesting) = (edits::agent_mut(&mut whole, id)?, design.agent(id)?.nesting());
        for (state, _) in with_ids(&design.agent(id)?.states) {
            if !wanted.contains(&nesting.holder(state).element(id)) {
                agent.states[state.index()].within.clear();
            }
        }
    }
    let reduced = |wanted: &BTreeSet<Element>| {
        // Arrows and links go with their ends.
        let is_kept =
            |it: &Element| wanted.contains(it) || matches!(it, Element::Arrow(..) | Element::Link(_));
        let mut copy = Design { about: String::new(), ..whole.clone() };
        copy.remove(&whole.elements().into_iter().filter(|it| !is_kept(it)).collect::<Vec<_>>());
        copy.notes.remove(&Element::Design);
        (if is_part(first) { PARTS } else { AGENTS }).clone_into(&mut copy.name);
        if is_single(first) {
            (copy.name, copy.about) = (SINGLE.to_owned(), design.describe(first));
        }
        copy.to_text(&Typed::default()).ok()
    };
    // A declaration may name others in turn.
    loop {
        let text = reduced(&wanted)?;
        let named: HashSet<_> = text.split('"').flat_map(words).collect();
        let is_needed = |it: &Element| {
            let in_scope = it.agent().is_none_or(|owner| wanted.contains(&Element::Agent(owner)));
            let is_declaration =
                !is_part(*it) && !matches!(it, Element::Design | Element::Agent(_) | Element::Property(_));
            in_scope
                && is_declaration
                && !wanted.contains(it)
                && (whole.name_of(*it).is_some_and(|it| named.contains(it))
                    || wanted.iter().any(|&other| implies(&whole, other, *it, other == first)))
        };
        let needed: Vec<_> = whole.elements().into_iter().filter(is_needed).collect();
        if needed.is_empty() {
            return Some(text);
        }
        wanted.extend(needed);
    }
}

/// Whether one element needs another without naming it in a label. A behaviour that is copied
/// by itself needs no others, but one that a label names is true only while they are not.
fn implies(design: &Design, element: Element, other: Element, is_chosen: bool) -> bool {
    let agent = element.agent().and_then(|id| design.agent(id));
    match (element, other, agent) {
        (Element::Behaviour(own, _), Element::Behaviour(whose, _), _) => own == whose && !is_chosen,
        (Element::Behaviour(_, id), Element::Policy(_), Some(agent)) => {
            agent.behaviours[id.index()].under.iter().any(|it| design.name_of(other) == Some(it))
        }
        (Element::Belief(_, id), Element::Policy(_), Some(agent)) => {
            agent.beliefs[id.index()].ty.trim() == Policy::TYPE
        }
        _ => false,
    }
}

/// Returns what was added. States go into `host`, with the top left one at `corner`.
pub fn paste(
    design: &mut Design,
    copied: Copied,
    host: Option<AgentId>,
    corner: Point,
) -> Result<Vec<Element>, &'static str> {
    let single = if let Kind::Single(element) = copied.kind { Some(element) } else { None };
    let advice = if single.is_some() {
        "Open an agent to paste this into it."
    } else {
        "Open an agent to paste states into it."
    };
    let host = copied.needs_host().then(|| host.ok_or(advice)).transpose()?;
    let Copied { text, design: mut copy, .. } = copied;
    if single == Some(Element::Evaluation) && design.evaluation.is_some() {
        return Err("The design has an evaluation already. Delete that first.");
    }
    let is_primary = |it: &Element| match (single, host) {
        (Some(single), _) => *it == single,
        (_, Some(_)) => is_part(*it),
        (_, None) => matches!(it, Element::Agent(_) | Element::Device(..)),
    };
    let before: BTreeSet<_> = design.elements().into_iter().collect();
    let rivals = before.iter().filter(|it| host.is_none() || it.agent().is_none() || it.agent() == host);
    let taken: HashSet<_> = rivals.filter_map(|&it| design.name_of(it)).map(str::to_owned).collect();
    let primary = copy.elements().into_iter().filter(is_primary);
    copy.rename_all(&new_names(&copy, primary, &taken, text)).map_err(|_| "A copied name is not valid.")?;
    move_to(&mut copy, host.is_some(), corner);
    let notes: Vec<_> = copy.notes.iter().map(|(&it, note)| (it, note.clone())).collect();
    let (originals, described) = (copy.elements(), copy.clone());
    merge(design, copy, host);
    let added: Vec<_> = design.elements().into_iter().filter(|it| !before.contains(it)).collect();
    for (element, note) in notes {
        // An element is found again by its place among those of its kind, or else by its name.
        let alike = |it: &&Element| std::mem::discriminant(*it) == std::mem::discriminant(&element);
        let rank = originals.iter().filter(alike).position(|it| *it == element).unwrap_or(0);
        let is_whole = added.iter().filter(alike).count() == originals.iter().filter(alike).count();
        let found = match is_whole {
            true => added.iter().filter(alike).nth(rank),
            false => added.iter().filter(alike).find(|it| design.name_of(**it) == described.name_of(element)),
        };
        design.notes.extend(found.map(|&it| (it, note)));
    }
    let is_pasted = |it: &Element| match single {
        Some(single) => {
            std::mem::discriminant(it) == std::mem::discriminant(&single)
                && design.name_of(*it) == described.name_of(single)
        }
        None => is_primary(it),
    };
    Ok(added.into_iter().filter(is_pasted).collect())
}

/// For the elements whose names are taken: numbered ones, which are no word of the copy's text either.
fn new_names(
    copy: &Design,
    elements: impl Iterator<Item = Element>,
    taken: &HashSet<String>,
    text: &str,
) -> Vec<(Element, String)> {
    let (used, mut numbers): (HashSet<_>, _) = (text.split('"').flat_map(words).collect(), HashMap::new());
    let rename = |element| {
        let name = copy.name_of(element).filter(|name| taken.contains(*name))?;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut names = numbers.entry(stem).or_insert(2_usize..).map(|number| format!("{stem}{number}"));
        Some((element, names.find(|name| !taken.contains(name) && !used.contains(&**name))?))
    };
    elements.filter_map(rename).collect()
}

fn move_to(copy: &mut Design, are_states: bool, corner: Point) {
    let moves = |it: &Element| match it {
        Element::State(..) => are_states,
        Element::Agent(_) | Element::Device(..) | Element::Resource(_) => !are_states,
        _ => false,
    };
    if are_states {
        let stray = copy
            .elements()
            .into_iter()
            .filter(|it| matches!(it, Element::Goal(..) | Element::Plan(..) | Element::Device(..)));
        stray.for_each(|element| edits::forget_layout(copy, element));
    }
    let elements: Vec<_> = copy.elements().into_iter().filter(moves).collect();
    let points = elements.iter().filter_map(|&it| *edits::layout_of(copy, it)?);
    let least =
        points.fold(Point(f32::MAX, f32::MAX), |least, it| Point(least.0.min(it.0), least.1.min(it.1)));
    for element in elements {
        if let Some(Some(Point(x, y))) = edits::layout_of(copy, element) {
            (*x, *y) = (*x - least.0 + corner.0, *y - least.1 + corner.1);
        }
    }
}

fn merge(design: &mut Design, mut copy: Design, host: Option<AgentId>) {
    fn missing<T>(own: &mut Vec<T>, others: Vec<T>, name: fn(&T) -> &String) {
        for other in others {
            if own.iter().all(|it| name(it) != name(&other)) {
                own.push(other);
            }
        }
    }
    missing(&mut design.constants, copy.constants, |it| &it.name);
    missing(&mut design.messages, copy.messages, |it| &it.name);
    missing(&mut design.resources, copy.resources, |it| &it.name);
    missing(&mut design.properties, copy.properties, |it| &it.name);
    missing(&mut design.lists, copy.lists, |it| it);
    missing(&mut design.tables, copy.tables, |it| &it.name);
    missing(&mut design.schedules, copy.schedules, |it| it);
    missing(&mut design.inputs, copy.inputs, |it| it);
    missing(&mut design.people, copy.people, |it| it);
    missing(&mut design.policies, copy.policies, |it| &it.name);
    design.evaluation = design.evaluation.take().or(copy.evaluation);
    let Some(host) = host else {
        design.agents.append(&mut copy.agents);
        design.links.append(&mut copy.links);
        return;
    };
    let Some((agent, parts)) = edits::agent_mut(design, host).zip(copy.agents.pop()) else { return };
    if agent.initial.is_empty() {
        let first = parts.nesting().directly_in(Holder::Main).next();
        let first = first.map(|it| parts.states[it.index()].name.clone());
        agent.initial = Some(parts.initial).filter(|it| !it.is_empty()).or(first).unwrap_or_default();
    }
    missing(&mut agent.beliefs, parts.beliefs, |it| &it.name);
    let mut behaviours = parts.behaviours;
    // Under a policy, an agent has one behaviour.
    let is_free = |policy: &String| agent.behaviours.iter().all(|own| !own.under.contains(policy));
    behaviours.iter_mut().for_each(|it| it.under.retain(is_free));
    missing(&mut agent.behaviours, behaviours, |it| &it.name);
    missing(&mut agent.devices, parts.devices, |it| &it.name);
    agent.goals.extend(parts.goals);
    agent.plans.extend(parts.plans);
    agent.machines.extend(parts.machines);
    agent.states.extend(parts.states);
    agent.transitions.extend(parts.transitions);
}
