//! Which state lies in what, in an agent that may be only half drawn.

use std::collections::HashMap;

use super::{Agent, Element};
use crate::id::{AgentId, MachineId, PlanId, StateId, with_ids};

/// A state that is deeper than this is taken to lie in itself.
const DEEPEST: usize = 64;

/// Something that has states directly inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Main,
    Machine(MachineId),
    Plan(PlanId),
    State(StateId),
}

/// The holder of each state. One that is `within` nothing known, or itself, is in the main machine.
pub struct Nesting(Vec<Holder>);

impl Holder {
    pub fn of(element: Element) -> Option<Self> {
        match element {
            Element::Agent(_) => Some(Self::Main),
            Element::Machine(_, id) => Some(Self::Machine(id)),
            Element::Plan(_, id) => Some(Self::Plan(id)),
            Element::State(_, id) => Some(Self::State(id)),
            _ => None,
        }
    }

    pub fn element(self, agent: AgentId) -> Element {
        match self {
            Self::Main => Element::Agent(agent),
            Self::Machine(id) => Element::Machine(agent, id),
            Self::Plan(id) => Element::Plan(agent, id),
            Self::State(id) => Element::State(agent, id),
        }
    }
}

impl Nesting {
    pub fn holder(&self, state: StateId) -> Holder {
        self.0.get(state.index()).copied().unwrap_or(Holder::Main)
    }

    /// A state, and then the states around it.
    pub fn outwards(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| match self.holder(state) {
            Holder::State(outer) => Some(outer),
            _ => None,
        })
    }

    pub fn directly_in(&self, holder: Holder) -> impl Iterator<Item = StateId> {
        with_ids(&self.0).filter(move |(_, it)| **it == holder).map(|(id, _)| id)
    }

    /// The states in a holder, at any depth.
    pub fn inside(&self, holder: Holder) -> impl Iterator<Item = StateId> {
        let states = (0..self.0.len()).map(StateId::from);
        states.filter(move |&state| self.outwards(state).any(|it| self.holder(it) == holder))
    }
}

impl Agent {
    /// The machines beside the main one, and the plans.
    pub fn bodies(&self) -> impl Iterator<Item = (Holder, &str)> {
        let machines = with_ids(&self.machines).map(|(id, it)| (Holder::Machine(id), it.name.as_str()));
        machines.chain(with_ids(&self.plans).map(|(id, it)| (Holder::Plan(id), it.name.as_str())))
    }

    pub fn nesting(&self) -> Nesting {
        let states = with_ids(&self.states).rev().map(|(id, it)| (Holder::State(id), it.name.as_str()));
        let named: HashMap<_, _> = states.chain(self.bodies()).map(|(it, name)| (name, it)).collect();
        let holder = |within: &str| named.get(within).copied().filter(|_| !within.is_empty());
        let mut nesting =
            Nesting(self.states.iter().map(|it| holder(&it.within).unwrap_or(Holder::Main)).collect());
        for state in 0..self.states.len() {
            if nesting.outwards(state.into()).nth(DEEPEST).is_some() {
                nesting.0[state] = Holder::Main;
            }
        }
        nesting
    }

    /// The name of the state that a holder starts in.
    pub fn initial_of(&self, holder: Holder) -> Option<&str> {
        Some(match holder {
            Holder::Main => &self.initial,
            Holder::Machine(id) => &self.machines.get(id.index())?.initial,
            Holder::Plan(id) => &self.plans.get(id.index())?.initial,
            Holder::State(id) => &self.states.get(id.index())?.initial,
        })
    }

    pub fn initial_mut(&mut self, holder: Holder) -> Option<&mut String> {
        Some(match holder {
            Holder::Main => &mut self.initial,
            Holder::Machine(id) => &mut self.machines.get_mut(id.index())?.initial,
            Holder::Plan(id) => &mut self.plans.get_mut(id.index())?.initial,
            Holder::State(id) => &mut self.states.get_mut(id.index())?.initial,
        })
    }

    /// Moves a state into a holder, unless that lies in the state. Both holders keep an initial state.
    pub fn nest(&mut self, state: StateId, holder: Holder) -> Option<()> {
        let (nesting, name) = (self.nesting(), self.states.get(state.index())?.name.clone());
        let within = match holder {
            Holder::Main => "",
            Holder::State(outer) if nesting.outwards(outer).any(|it| it == state) => return None,
            Holder::State(outer) => &self.states.get(outer.index())?.name,
            _ => self.bodies().find(|(body, _)| *body == holder)?.1,
        };
        self.states[state.index()].within = within.to_owned();
        let old = nesting.holder(state);
        if old != holder && self.initial_of(old) == Some(&name) {
            let heir = nesting.directly_in(old).find(|&it| it != state);
            *self.initial_mut(old)? = heir.map(|it| self.states[it.index()].name.clone()).unwrap_or_default();
        }
        let initial = self.initial_mut(holder)?;
        if initial.is_empty() {
            *initial = name;
        }
        Some(())
    }
}
