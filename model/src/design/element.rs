//! A pointer to one drawn thing, for problems, traces and selections.

use serde::{Deserialize, Serialize};

use super::{Agent, Design};
use crate::id::{
    AgentId, ArrowId, BeliefId, DeviceId, LinkId, ListId, MessageId, PropertyId, ResourceId, StateId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Element {
    Design,
    Message(MessageId),
    List(ListId),
    Resource(ResourceId),
    Agent(AgentId),
    Device(AgentId, DeviceId),
    Belief(AgentId, BeliefId),
    State(AgentId, StateId),
    Arrow(AgentId, ArrowId),
    Link(LinkId),
    Property(PropertyId),
}

impl Element {
    /// The agent that this is, or is part of.
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::Agent(agent)
            | Self::Device(agent, _)
            | Self::Belief(agent, _)
            | Self::State(agent, _)
            | Self::Arrow(agent, _) => Some(agent),
            _ => None,
        }
    }
}

impl Design {
    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.agents.get(id.index())
    }

    /// The element's own name. Links and arrows have none.
    pub fn name_of(&self, element: Element) -> Option<&str> {
        Some(match element {
            Element::Design => &self.name,
            Element::Message(id) => &self.messages.get(id.index())?.name,
            Element::List(id) => self.lists.get(id.index())?,
            Element::Resource(id) => &self.resources.get(id.index())?.name,
            Element::Agent(id) => &self.agent(id)?.name,
            Element::Device(agent, id) => &self.agent(agent)?.devices.get(id.index())?.name,
            Element::Belief(agent, id) => &self.agent(agent)?.beliefs.get(id.index())?.name,
            Element::State(agent, id) => &self.agent(agent)?.states.get(id.index())?.name,
            Element::Property(id) => &self.properties.get(id.index())?.name,
            Element::Arrow(..) | Element::Link(_) => return None,
        })
    }

    /// Names the element for a person, as in "state Locked of Door".
    pub fn describe(&self, element: Element) -> String {
        let name = self.name_of(element).unwrap_or_default();
        let owner = element.agent().and_then(|id| self.agent(id));
        let owner_name = owner.map_or("", |agent| &agent.name);
        match element {
            Element::Design => "the design".to_owned(),
            Element::Message(_) => format!("message {name}"),
            Element::List(_) => format!("list {name}"),
            Element::Resource(_) => format!("resource {name}"),
            Element::Agent(_) => format!("agent {name}"),
            Element::Device(..) => format!("device {name} of {owner_name}"),
            Element::Belief(..) => format!("belief {name} of {owner_name}"),
            Element::State(..) => format!("state {name} of {owner_name}"),
            Element::Property(_) => format!("property {name}"),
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
