//! Which names an element may have.

use super::Element;
use crate::id::AgentId;
use crate::label::{self, KEYWORDS};
use crate::program::CheckKind;
use crate::resolve::BUILT_IN_TYPES;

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
    Inputs,
    Resources,
    Properties,
    /// Agents, constants, lists, tables, schedules, people, policies and devices, which any label can name.
    Values,
    /// An agent's states, machines and plans.
    States(AgentId),
    /// An agent's beliefs, behaviours and goals.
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

    /// The same set, of another agent.
    pub(crate) fn of_agent(self, agent: AgentId) -> Self {
        match self {
            Self::States(_) => Self::States(agent),
            Self::Beliefs(_) => Self::Beliefs(agent),
            other => other,
        }
    }

    pub(crate) fn clashes_with(self, other: Self) -> bool {
        self == other || self.neighbours().contains(&other) || other.neighbours().contains(&self)
    }
}

impl Element {
    pub(crate) fn namespace(self) -> Option<Namespace> {
        match self {
            Self::Message(_) => Some(Namespace::Messages),
            Self::Resource(_) => Some(Namespace::Resources),
            Self::Property(_) => Some(Namespace::Properties),
            Self::Input(_) => Some(Namespace::Inputs),
            Self::Agent(_)
            | Self::Constant(_)
            | Self::List(_)
            | Self::Table(_)
            | Self::Schedule(_)
            | Self::Person(_)
            | Self::Policy(_)
            | Self::Device(..) => Some(Namespace::Values),
            Self::State(agent, _) | Self::Machine(agent, _) | Self::Plan(agent, _) => {
                Some(Namespace::States(agent))
            }
            Self::Belief(agent, _) | Self::Behaviour(agent, _) | Self::Goal(agent, _) => {
                Some(Namespace::Beliefs(agent))
            }
            Self::Design | Self::Arrow(..) | Self::Link(_) | Self::Evaluation => None,
        }
    }

    /// Whether a bare name in a condition could be the truth of either.
    pub(crate) fn is_mistakable_for(self, other: Self) -> bool {
        let is_truth = |it| matches!(it, Self::Constant(_) | Self::Schedule(_));
        let is_activity = |it| matches!(it, Self::State(..) | Self::Plan(..));
        is_truth(self) && is_activity(other) || is_activity(self) && is_truth(other)
    }

    pub(crate) fn check_spelling(self, name: &str) -> Result<(), NameError> {
        let is_type = matches!(self, Self::Agent(_)) && BUILT_IN_TYPES.iter().any(|(word, _)| *word == name);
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
