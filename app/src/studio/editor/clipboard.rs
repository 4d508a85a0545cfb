//! Copy and paste. What is copied is a small design, as text, so it goes between windows too.
//!
//! Beside the chosen elements it holds the declarations that they name. Pasting gives the chosen
//! ones new names where need be, and adds a declaration only if the design lacks it.

use std::collections::{BTreeSet, HashSet};

use netwright_model::design::{Design, Element, Holder, Point, Typed};
use netwright_model::id::{AgentId, with_ids};

use super::edits;
use crate::diagram::words;

/// The name of a copy of parts of one agent. Any other design is pasted agent by agent.
const PARTS: &str = "Copied states";
pub const AGENTS: &str = "Copied agents";

fn is_part(element: Element) -> bool {
    matches!(element, Element::State(..) | Element::Machine(..) | Element::Plan(..) | Element::Goal(..))
}

pub fn can_copy(element: Element) -> bool {
    is_part(element) || matches!(element, Element::Agent(_))
}

/// What a copy of a selection holds: its agents, or else its parts of one agent.
pub fn chosen(selection: &[Element]) -> Vec<Element> {
    let first = selection.iter().copied().find(|&it| can_copy(it));
    let is_alike = |it: &Element| match first {
        Some(Element::Agent(_)) => matches!(it, Element::Agent(_)),
        _ => is_part(*it) && it.agent() == first.and_then(Element::agent),
    };
    selection.iter().copied().filter(is_alike).collect()
}

pub fn copy(design: &Design, selection: &[Element]) -> Option<String> {
    let chosen = chosen(selection);
    let (first, mut wanted) = (*chosen.first()?, design.with_contents(&chosen));
    let mut whole = design.clone();
    if let Some(id) = first.agent().filter(|_| is_part(first)) {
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
        let is_kept = |it: &Element| wanted.contains(it) || whole.name_of(*it).is_none();
        let mut copy = Design { about: String::new(), ..whole.clone() };
        copy.remove(&whole.elements().into_iter().filter(|it| !is_kept(it)).collect::<Vec<_>>());
        copy.notes.remove(&Element::Design);
        (if is_part(first) { PARTS } else { AGENTS }).clone_into(&mut copy.name);
        copy.to_text(&Typed::default()).ok()
    };
    // A declaration may name others in turn.
    loop {
        let text = reduced(&wanted)?;
        let named: HashSet<_> = text.split('"').flat_map(words).collect();
        let is_needed = |it: &Element| {
            let in_scope = it.agent().is_none_or(|owner| wanted.contains(&Element::Agent(owner)));
            let is_declaration = !can_copy(*it) && !matches!(it, Element::Design | Element::Property(_));
            in_scope
                && is_declaration
                && !wanted.contains(it)
                && whole.name_of(*it).is_some_and(|it| named.contains(it))
        };
        let needed: Vec<_> = whole.elements().into_iter().filter(is_needed).collect();
        if needed.is_empty() {
            return Some(text);
        }
        wanted.extend(needed);
    }
}

/// Returns what was added. States go into `host`, with the top left one at `corner`.
pub fn paste(
    design: &mut Design,
    text: &str,
    host: Option<AgentId>,
    corner: Point,
) -> Result<Vec<Element>, &'static str> {
    let (mut copy, _) = Design::parse(text).map_err(|_| "The clipboard holds no part of a design.")?;
    let host =
        if copy.name == PARTS { Some(host.ok_or("Open an agent to paste states into it.")?) } else { None };
    let is_primary = |it: &Element| match host {
        Some(_) => is_part(*it),
        None => matches!(it, Element::Agent(_) | Element::Device(..)),
    };
    let before: BTreeSet<_> = design.elements().into_iter().collect();
    let rivals = before.iter().filter(|it| host.is_none() || it.agent().is_none() || it.agent() == host);
    let taken: HashSet<_> = rivals.filter_map(|&it| design.name_of(it)).map(str::to_owned).collect();
    for element in copy.elements().into_iter().filter(is_primary) {
        let name = copy.name_of(element).unwrap_or_default().to_owned();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut names = [name.clone()].into_iter().chain((2..10_000).map(|number| format!("{stem}{number}")));
        names
            .find(|name| !taken.contains(name) && copy.rename(element, name).is_ok())
            .ok_or("A copied name is not valid.")?;
    }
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
    Ok(added.into_iter().filter(is_primary).collect())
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
    missing(&mut design.schedules, copy.schedules, |it| it);
    missing(&mut design.inputs, copy.inputs, |it| it);
    missing(&mut design.people, copy.people, |it| it);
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
    missing(&mut agent.devices, parts.devices, |it| &it.name);
    agent.goals.extend(parts.goals);
    agent.plans.extend(parts.plans);
    agent.machines.extend(parts.machines);
    agent.states.extend(parts.states);
    agent.transitions.extend(parts.transitions);
}
