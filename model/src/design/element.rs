//! A pointer to one drawn thing, for problems, traces and selections.

use serde::{Deserialize, Serialize};

use super::{Agent, Design};
use crate::id::{
    AgentId, ArrowId, BehaviourId, BeliefId, ConstantId, DeviceId, GoalId, InputId, LinkId, ListId,
    MachineId, MessageId, PersonId, PlanId, PolicyId, PropertyId, ResourceId, ScheduleId, StateId, TableId,
    with_ids,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Element {
    Design,
    Constant(ConstantId),
    Message(MessageId),
    List(ListId),
    Table(TableId),
    Schedule(ScheduleId),
    Input(InputId),
    Person(PersonId),
    Resource(ResourceId),
    Agent(AgentId),
    Device(AgentId, DeviceId),
    Belief(AgentId, BeliefId),
    Behaviour(AgentId, BehaviourId),
    Goal(AgentId, GoalId),
    Plan(AgentId, PlanId),
    Machine(AgentId, MachineId),
    State(AgentId, StateId),
    Arrow(AgentId, ArrowId),
    Link(LinkId),
    Property(PropertyId),
    Policy(PolicyId),
    Evaluation,
}

impl Element {
    /// The agent that this is, or is part of.
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::Agent(agent)
            | Self::Device(agent, _)
            | Self::Belief(agent, _)
            | Self::Behaviour(agent, _)
            | Self::Goal(agent, _)
            | Self::Plan(agent, _)
            | Self::Machine(agent, _)
            | Self::State(agent, _)
            | Self::Arrow(agent, _) => Some(agent),
            _ => None,
        }
    }
}

/// The field that holds an element's name, borrowed as `$get` borrows.
macro_rules! name_field {
    ($design:expr, $element:expr, $get:ident, $($borrow:tt)+) => {{
        let design = $design;
        Some(match $element {
            Element::Design => $($borrow)+ design.name,
            Element::Constant(id) => $($borrow)+ design.constants.$get(id.index())?.name,
            Element::Message(id) => $($borrow)+ design.messages.$get(id.index())?.name,
            Element::List(id) => design.lists.$get(id.index())?,
            Element::Table(id) => $($borrow)+ design.tables.$get(id.index())?.name,
            Element::Schedule(id) => design.schedules.$get(id.index())?,
            Element::Input(id) => design.inputs.$get(id.index())?,
            Element::Person(id) => design.people.$get(id.index())?,
            Element::Resource(id) => $($borrow)+ design.resources.$get(id.index())?.name,
            Element::Agent(id) => $($borrow)+ design.agents.$get(id.index())?.name,
            Element::Device(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.devices.$get(id.index())?.name,
            Element::Belief(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.beliefs.$get(id.index())?.name,
            Element::Goal(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.goals.$get(id.index())?.name,
            Element::Plan(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.plans.$get(id.index())?.name,
            Element::Machine(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.machines.$get(id.index())?.name,
            Element::State(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.states.$get(id.index())?.name,
            Element::Property(id) => $($borrow)+ design.properties.$get(id.index())?.name,
            Element::Policy(id) => $($borrow)+ design.policies.$get(id.index())?.name,
            Element::Behaviour(agent, id) => $($borrow)+ design.agents.$get(agent.index())?.behaviours.$get(id.index())?.name,
            Element::Arrow(..) | Element::Link(_) | Element::Evaluation => return None,
        })
    }};
}

fn each<I: From<usize>, T>(items: &[T], element: impl Fn(I) -> Element) -> impl Iterator<Item = Element> {
    with_ids(items).map(move |(id, _)| element(id))
}

impl Design {
    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.agents.get(id.index())
    }

    /// Every element, each after those whose names it must stay clear of.
    pub fn elements(&self) -> Vec<Element> {
        let mut all = vec![Element::Design];
        all.extend(each(&self.agents, Element::Agent));
        all.extend(each(&self.constants, Element::Constant));
        all.extend(each(&self.messages, Element::Message));
        all.extend(each(&self.lists, Element::List));
        all.extend(each(&self.tables, Element::Table));
        all.extend(each(&self.schedules, Element::Schedule));
        all.extend(each(&self.inputs, Element::Input));
        all.extend(each(&self.people, Element::Person));
        all.extend(each(&self.resources, Element::Resource));
        all.extend(each(&self.policies, Element::Policy));
        for (agent, drawn) in with_ids(&self.agents) {
            all.extend(each(&drawn.devices, |id| Element::Device(agent, id)));
        }
        for (agent, drawn) in with_ids(&self.agents) {
            all.extend(each(&drawn.machines, |id| Element::Machine(agent, id)));
            all.extend(each(&drawn.plans, |id| Element::Plan(agent, id)));
            all.extend(each(&drawn.states, |id| Element::State(agent, id)));
            all.extend(each(&drawn.beliefs, |id| Element::Belief(agent, id)));
            all.extend(each(&drawn.behaviours, |id| Element::Behaviour(agent, id)));
            all.extend(each(&drawn.goals, |id| Element::Goal(agent, id)));
            all.extend(each(&drawn.transitions, |id| Element::Arrow(agent, id)));
        }
        all.extend(each(&self.links, Element::Link));
        all.extend(each(&self.properties, Element::Property));
        all.extend(self.evaluation.as_ref().map(|_| Element::Evaluation));
        all
    }

    /// The element's own name. Links, arrows and the evaluation have none.
    pub fn name_of(&self, element: Element) -> Option<&str> {
        name_field!(self, element, get, &)
    }

    pub(super) fn name_mut(&mut self, element: Element) -> Option<&mut String> {
        name_field!(self, element, get_mut, &mut)
    }

    /// Names the element for a person, as in "state Locked of Door".
    pub fn describe(&self, element: Element) -> String {
        let name = self.name_of(element).unwrap_or_default();
        let owner = element.agent().and_then(|id| self.agent(id));
        let owner_name = owner.map_or("", |agent| &agent.name);
        match element {
            Element::Design => "the design".to_owned(),
            Element::Message(_) => format!("message {name}"),
            Element::Constant(_) => format!("constant {name}"),
            Element::Schedule(_) => format!("schedule {name}"),
            Element::Input(_) => format!("input {name}"),
            Element::Person(_) => format!("person {name}"),
            Element::Goal(..) => format!("goal {name} of {owner_name}"),
            Element::Plan(..) => format!("plan {name} of {owner_name}"),
            Element::Machine(..) => format!("machine {name} of {owner_name}"),
            Element::List(_) => format!("list {name}"),
            Element::Table(_) => format!("table {name}"),
            Element::Resource(_) => format!("resource {name}"),
            Element::Agent(_) => format!("agent {name}"),
            Element::Device(..) => format!("device {name} of {owner_name}"),
            Element::Belief(..) => format!("belief {name} of {owner_name}"),
            Element::State(..) => format!("state {name} of {owner_name}"),
            Element::Property(_) => format!("property {name}"),
            Element::Policy(_) => format!("policy {name}"),
            Element::Behaviour(..) => format!("behaviour {name} of {owner_name}"),
            Element::Evaluation => "the evaluation".to_owned(),
            Element::Link(id) => match self.links.get(id.index()) {
                Some(link) => format!("link {} → {}", link.from, link.to),
                None => "a link".to_owned(),
            },
            Element::Arrow(_, id) => match owner.and_then(|agent| agent.transitions.get(id.index())) {
                Some(arrow) => match &arrow.to {
                    Some(to) => format!("transition {} → {to} of {owner_name}", arrow.from),
                    None => format!("internal transition in {} of {owner_name}", arrow.from),
                },
                None => "a transition".to_owned(),
            },
        }
    }
}
