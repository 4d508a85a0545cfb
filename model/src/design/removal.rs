//! Taking elements out of a design, and changing their order. Notes follow their elements.

use std::collections::{BTreeSet, HashSet};

use super::{Design, Element, Holder};
use crate::id::with_ids;

impl Design {
    /// These elements, with the states that lie in them and the parts of those that are agents.
    pub fn with_contents(&self, elements: &[Element]) -> BTreeSet<Element> {
        let chosen: BTreeSet<_> = elements.iter().copied().collect();
        let mut all = chosen.clone();
        for (id, agent) in with_ids(&self.agents) {
            let nesting = agent.nesting();
            let is_held =
                |state| nesting.outwards(state).any(|it| all.contains(&nesting.holder(it).element(id)));
            let held: Vec<_> = with_ids(&agent.states).map(|(it, _)| it).filter(|&it| is_held(it)).collect();
            all.extend(held.into_iter().map(|state| Element::State(id, state)));
        }
        let is_part = |it: &Element| it.agent().is_some_and(|agent| chosen.contains(&Element::Agent(agent)));
        all.extend(self.elements().into_iter().filter(is_part));
        all
    }

    /// Removes elements with their contents, and the arrows and links that end on them. Labels that
    /// name them are left for the compiler to point out.
    pub fn remove(&mut self, elements: &[Element]) {
        let mut doomed = self.with_contents(elements);
        doomed.remove(&Element::Design);
        let all = self.elements();
        let key = |&it: &Element| Some((it.namespace()?, self.name_of(it)?));
        let kept: HashSet<_> = all.iter().filter(|it| !doomed.contains(it)).filter_map(key).collect();
        let lost: HashSet<_> = doomed.iter().filter_map(key).filter(|it| !kept.contains(it)).collect();
        let lost: HashSet<_> = lost.into_iter().map(|(space, name)| (space, name.to_owned())).collect();
        let is_lost = |like: Element, name: &String| {
            like.namespace().is_some_and(|space| lost.contains(&(space, name.clone())))
        };
        for (id, link) in with_ids(&self.links) {
            if [&link.from, &link.to].iter().any(|end| is_lost(Element::Agent(0.into()), end)) {
                doomed.insert(Element::Link(id));
            }
        }
        for (at, agent) in self.agents.iter_mut().enumerate() {
            for behaviour in &mut agent.behaviours {
                behaviour.under.retain(|policy| !is_lost(Element::Policy(0.into()), policy));
            }
            let is_lost = |name: &String| is_lost(Element::State(at.into(), 0.into()), name);
            let loose =
                with_ids(&agent.transitions).filter(|(_, it)| it.to.iter().chain([&it.from]).any(is_lost));
            doomed.extend(loose.map(|(id, _)| Element::Arrow(at.into(), id)));
            let states = (0..agent.states.len()).map(|state| Holder::State(state.into()));
            let holders: Vec<_> =
                agent.bodies().map(|(it, _)| it).chain(states).chain([Holder::Main]).collect();
            for holder in holders {
                agent.initial_mut(holder).filter(|name| is_lost(name)).into_iter().for_each(String::clear);
            }
        }
        // An agent's parts sort after it, and later positions after earlier ones.
        doomed.iter().rev().for_each(|&element| self.drop_one(element));
        let survivors = all.into_iter().filter(|element| !doomed.contains(element));
        let mut notes = std::mem::take(&mut self.notes);
        self.notes = survivors
            .zip(self.elements())
            .filter_map(|(old, new)| Some((new, notes.remove(&old)?)))
            .collect();
    }

    /// Swaps two constants or policies, or two transitions, behaviours, goals, plans or machines of one agent: their order has a meaning.
    pub fn swap(&mut self, first: Element, second: Element) {
        match (first, second, first.agent().and_then(|id| self.agents.get_mut(id.index()))) {
            (Element::Constant(a), Element::Constant(b), _) => self.constants.swap(a.index(), b.index()),
            (Element::Arrow(_, a), Element::Arrow(_, b), Some(it)) => {
                it.transitions.swap(a.index(), b.index())
            }
            (Element::Policy(a), Element::Policy(b), _) => self.policies.swap(a.index(), b.index()),
            (Element::Behaviour(_, a), Element::Behaviour(_, b), Some(it)) => {
                it.behaviours.swap(a.index(), b.index())
            }
            (Element::Goal(_, a), Element::Goal(_, b), Some(it)) => it.goals.swap(a.index(), b.index()),
            (Element::Plan(_, a), Element::Plan(_, b), Some(it)) => it.plans.swap(a.index(), b.index()),
            (Element::Machine(_, a), Element::Machine(_, b), Some(it)) => {
                it.machines.swap(a.index(), b.index())
            }
            _ => return,
        }
        let notes = [(second, self.notes.remove(&first)), (first, self.notes.remove(&second))];
        self.notes.extend(notes.into_iter().filter_map(|(element, note)| Some((element, note?))));
    }

    fn drop_one(&mut self, element: Element) {
        fn take<T>(items: &mut Vec<T>, index: usize) {
            if index < items.len() {
                items.remove(index);
            }
        }
        match (element, element.agent().and_then(|id| self.agents.get_mut(id.index()))) {
            (Element::Device(_, id), Some(agent)) => take(&mut agent.devices, id.index()),
            (Element::Belief(_, id), Some(agent)) => take(&mut agent.beliefs, id.index()),
            (Element::Behaviour(_, id), Some(agent)) => take(&mut agent.behaviours, id.index()),
            (Element::Goal(_, id), Some(agent)) => take(&mut agent.goals, id.index()),
            (Element::Plan(_, id), Some(agent)) => take(&mut agent.plans, id.index()),
            (Element::Machine(_, id), Some(agent)) => take(&mut agent.machines, id.index()),
            (Element::State(_, id), Some(agent)) => take(&mut agent.states, id.index()),
            (Element::Arrow(_, id), Some(agent)) => take(&mut agent.transitions, id.index()),
            (Element::Agent(id), _) => take(&mut self.agents, id.index()),
            (Element::Constant(id), _) => take(&mut self.constants, id.index()),
            (Element::Message(id), _) => take(&mut self.messages, id.index()),
            (Element::List(id), _) => take(&mut self.lists, id.index()),
            (Element::Table(id), _) => take(&mut self.tables, id.index()),
            (Element::Schedule(id), _) => take(&mut self.schedules, id.index()),
            (Element::Input(id), _) => take(&mut self.inputs, id.index()),
            (Element::Person(id), _) => take(&mut self.people, id.index()),
            (Element::Resource(id), _) => take(&mut self.resources, id.index()),
            (Element::Link(id), _) => take(&mut self.links, id.index()),
            (Element::Property(id), _) => take(&mut self.properties, id.index()),
            (Element::Policy(id), _) => take(&mut self.policies, id.index()),
            (Element::Evaluation, _) => self.evaluation = None,
            (Element::Design, _) | (_, None) => {}
        }
    }
}
