//! Which names an element may have, and renaming one everywhere.

use super::{Design, Element};
use crate::id::{AgentId, with_ids};
use crate::label::{self, KEYWORDS, Mention, Role};
use crate::program::CheckKind;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NameError {
    #[error("a name starts with a letter and has only letters, digits and `_`")]
    Spelling,
    #[error("a property's name has only letters, digits, `-` and `_`")]
    PropertySpelling,
    #[error("`{0}` is a reserved word")]
    Reserved(String),
    #[error("this name is already used by {0}")]
    Taken(String),
    #[error("this element has no name")]
    Nameless,
}

/// A set of elements whose names must differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Messages,
    Resources,
    Properties,
    /// Agents, lists and devices, which any label can name as values.
    Values,
    /// An agent's states and beliefs, which a property names alike.
    States(AgentId),
    Beliefs(AgentId),
}

impl Namespace {
    /// The other sets that a name in this one must stay clear of.
    pub(crate) fn neighbours(self) -> Vec<Self> {
        match self {
            Self::Beliefs(agent) => vec![Self::Values, Self::States(agent)],
            _ => Vec::new(),
        }
    }

    fn clashes_with(self, other: Self) -> bool {
        self == other || self.neighbours().contains(&other) || other.neighbours().contains(&self)
    }
}

impl Element {
    pub(crate) fn namespace(self) -> Option<Namespace> {
        match self {
            Self::Message(_) => Some(Namespace::Messages),
            Self::Resource(_) => Some(Namespace::Resources),
            Self::Property(_) => Some(Namespace::Properties),
            Self::Agent(_) | Self::List(_) | Self::Device(..) => Some(Namespace::Values),
            Self::State(agent, _) => Some(Namespace::States(agent)),
            Self::Belief(agent, _) => Some(Namespace::Beliefs(agent)),
            Self::Design | Self::Arrow(..) | Self::Link(_) => None,
        }
    }

    pub(crate) fn check_spelling(self, name: &str) -> Result<(), NameError> {
        let is_type = matches!(self, Self::Agent(_)) && ["bool", "number", "text", "tag"].contains(&name);
        match self {
            Self::Design => Ok(()),
            Self::Property(_)
                if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) =>
            {
                Err(NameError::PropertySpelling)
            }
            Self::Property(_) if CheckKind::is_reserved_id(name) => Err(NameError::Reserved(name.to_owned())),
            Self::Property(_) => Ok(()),
            _ if KEYWORDS.contains(&name) || is_type => Err(NameError::Reserved(name.to_owned())),
            _ if label::is_name(name) => Ok(()),
            _ => Err(NameError::Spelling),
        }
    }
}

/// A text in the label language, with the names in it.
struct Text<'a> {
    owner: Element,
    text: &'a mut String,
    mentions: Vec<Mention>,
}

impl Design {
    /// Every element, each after those whose names it must stay clear of.
    pub fn elements(&self) -> Vec<Element> {
        let agents = || with_ids::<AgentId, _>(&self.agents);
        let mut all = vec![Element::Design];
        all.extend(agents().map(|(id, _)| Element::Agent(id)));
        all.extend(with_ids(&self.messages).map(|(id, _)| Element::Message(id)));
        all.extend(with_ids(&self.lists).map(|(id, _)| Element::List(id)));
        all.extend(with_ids(&self.resources).map(|(id, _)| Element::Resource(id)));
        for (agent, drawn) in agents() {
            all.extend(with_ids(&drawn.devices).map(|(id, _)| Element::Device(agent, id)));
        }
        for (agent, drawn) in agents() {
            all.extend(with_ids(&drawn.states).map(|(id, _)| Element::State(agent, id)));
            all.extend(with_ids(&drawn.beliefs).map(|(id, _)| Element::Belief(agent, id)));
            all.extend(with_ids(&drawn.transitions).map(|(id, _)| Element::Arrow(agent, id)));
        }
        all.extend(with_ids(&self.links).map(|(id, _)| Element::Link(id)));
        all.extend(with_ids(&self.properties).map(|(id, _)| Element::Property(id)));
        all
    }

    /// Renames an element and rewrites every reference to it, in labels too. A name that would
    /// change the meaning of anything is refused, and then nothing changes.
    pub fn rename(&mut self, element: Element, new: &str) -> Result<(), NameError> {
        let old = self.name_of(element).ok_or(NameError::Nameless)?.to_owned();
        if old == new {
            return Ok(());
        }
        element.check_spelling(new)?;
        if let Some(other) = self.user_of(element, new) {
            return Err(NameError::Taken(self.describe(other)));
        }
        // References to a name that two elements share stay with the other one.
        if self.namesake(element, &old).is_none() {
            self.rewrite_references(element, &old, new);
        }
        if let Some(name) = self.name_mut(element) {
            new.clone_into(name);
        }
        Ok(())
    }

    fn namesake(&self, element: Element, name: &str) -> Option<Element> {
        let space = element.namespace()?;
        self.elements().into_iter().find(|&other| {
            other != element
                && other.namespace().is_some_and(|it| it.clashes_with(space))
                && self.name_of(other) == Some(name)
        })
    }

    /// Another element with this name, or a text that declares it as a field or as a value.
    fn user_of(&mut self, element: Element, name: &str) -> Option<Element> {
        let declares = |text: &Text| {
            let in_scope = match element {
                Element::Belief(agent, _) => text.owner.agent().is_none_or(|owner| owner == agent),
                _ => element.namespace() == Some(Namespace::Values),
            };
            in_scope
                && text
                    .mentions
                    .iter()
                    .any(|it| it.name.text == name && matches!(it.role, Role::Field | Role::TypeMember))
        };
        self.namesake(element, name)
            .or_else(|| self.texts().into_iter().find(declares).map(|text| text.owner))
    }

    fn rewrite_references(&mut self, element: Element, old: &str, new: &str) {
        let agent_name = element.agent().and_then(|id| self.agent(id)).map(|agent| agent.name.clone());
        for Text { owner, text, mentions } in self.texts() {
            let refers = |mention: &Mention| match (&mention.role, element) {
                (Role::Message, Element::Message(_)) | (Role::Resource, Element::Resource(_)) => true,
                (Role::TypeMember | Role::Value, Element::Agent(_)) => true,
                (Role::Value, Element::List(_) | Element::Device(..)) => true,
                (Role::Value | Role::Unparsed, Element::Belief(agent, _)) if owner.agent() == Some(agent) => {
                    true
                }
                (Role::PartOf(whole), Element::State(..) | Element::Belief(..) | Element::Device(..)) => {
                    Some(whole) == agent_name.as_ref()
                }
                (Role::Unparsed, Element::State(..) | Element::Belief(..)) => {
                    matches!(owner, Element::Property(_))
                }
                (Role::Unparsed, _) => {
                    element.namespace().is_some_and(|space| space != Namespace::Properties)
                }
                _ => false,
            };
            let mut spans: Vec<_> = mentions
                .iter()
                .filter(|it| it.name.text == old && refers(it))
                .map(|it| &it.name.span)
                .collect();
            spans.sort_by_key(|span| span.start);
            for span in spans.into_iter().rev() {
                text.replace_range(span.clone(), new);
            }
        }
        let fields: Vec<&mut String> = match element {
            Element::Agent(_) => {
                self.links.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]).collect()
            }
            Element::State(agent, _) => {
                let agent = &mut self.agents[agent.index()];
                let ends = agent.transitions.iter_mut().flat_map(|it| it.to.iter_mut().chain([&mut it.from]));
                ends.chain([&mut agent.initial]).collect()
            }
            _ => Vec::new(),
        };
        fields.into_iter().filter(|field| *field == old).for_each(|field| new.clone_into(field));
    }

    fn texts(&mut self) -> Vec<Text<'_>> {
        fn text(owner: Element, text: &mut String, find: fn(&str) -> Vec<Mention>) -> Text<'_> {
            Text { owner, mentions: find(text), text }
        }
        let mut all = Vec::new();
        for (at, message) in self.messages.iter_mut().enumerate() {
            all.push(text(Element::Message(at.into()), &mut message.fields, Mention::in_fields));
        }
        for (id, agent) in self.agents.iter_mut().enumerate() {
            for (at, belief) in agent.beliefs.iter_mut().enumerate() {
                let owner = Element::Belief(id.into(), at.into());
                if belief.ty.trim() != "text" {
                    all.push(text(owner, &mut belief.initial, Mention::in_value));
                }
                all.push(text(owner, &mut belief.ty, Mention::in_type));
            }
            for (at, arrow) in agent.transitions.iter_mut().enumerate() {
                all.push(text(Element::Arrow(id.into(), at.into()), &mut arrow.label, Mention::in_label));
            }
        }
        for (at, property) in self.properties.iter_mut().enumerate() {
            all.push(text(Element::Property(at.into()), &mut property.claim, Mention::in_claim));
        }
        all
    }

    fn name_mut(&mut self, element: Element) -> Option<&mut String> {
        Some(match element {
            Element::Design => &mut self.name,
            Element::Message(id) => &mut self.messages.get_mut(id.index())?.name,
            Element::List(id) => self.lists.get_mut(id.index())?,
            Element::Resource(id) => &mut self.resources.get_mut(id.index())?.name,
            Element::Agent(id) => &mut self.agents.get_mut(id.index())?.name,
            Element::Device(agent, id) => {
                &mut self.agents.get_mut(agent.index())?.devices.get_mut(id.index())?.name
            }
            Element::Belief(agent, id) => {
                &mut self.agents.get_mut(agent.index())?.beliefs.get_mut(id.index())?.name
            }
            Element::State(agent, id) => {
                &mut self.agents.get_mut(agent.index())?.states.get_mut(id.index())?.name
            }
            Element::Property(id) => &mut self.properties.get_mut(id.index())?.name,
            Element::Arrow(..) | Element::Link(_) => return None,
        })
    }
}
