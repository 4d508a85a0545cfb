//! A program that is split over several nodes.
//!
//! It is still one net. Each place and transition is one node's, or the network's. A node takes one
//! input and settles before anything leaves it, so the nodes' transactions can be put in a row, and one
//! control token serves them all.

use serde::{Deserialize, Serialize};

use super::{CrossingId, NodeId, OpenId, Program, Role, VariableId};
use crate::design::Performative;
use crate::id::{InstanceId, RoleId, TransitionId, with_ids};
use crate::site::Node;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub nodes: Vec<String>,
    /// One for each instance.
    pub homes: Vec<NodeId>,
    /// One for each place, and one for each transition.
    pub places: Vec<Owner>,
    pub transitions: Vec<Owner>,
    pub crossings: Vec<Crossing>,
    /// Present if this is only that node's [share](Program::share).
    pub share: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Owner {
    Node(NodeId),
    /// Messages in transit, and what moves them. No node fires such a transition.
    Network,
    /// The control token's rest, `quiet` and the faults.
    Everyone,
}

/// A link, or the news of a shared belief, between instances on two nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossing {
    pub from: InstanceId,
    pub to: InstanceId,
    pub kinds: Vec<Kind>,
    /// The link the other way, which carries the requests that this one's replies answer.
    pub back: Option<CrossingId>,
    /// The open belief that it keeps up to date.
    pub copy: Option<OpenId>,
}

/// A kind of message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub name: String,
    pub performative: Performative,
    /// Each with the variable whose values it can have, if it is tracked.
    pub fields: Vec<(String, Option<VariableId>)>,
}

impl Crossing {
    /// The field of a delivery, after those of any kind, that holds its [`Self::arrival`].
    pub fn arrival_field(&self) -> usize {
        self.kinds.iter().map(|kind| kind.fields.len()).max().unwrap_or(0)
    }

    pub fn arrival(kind: usize, is_late: bool) -> f64 {
        (2 * kind + usize::from(is_late)) as f64
    }
}

impl Placement {
    pub fn home(&self, instance: InstanceId) -> NodeId {
        self.homes[instance.index()]
    }

    pub fn name_of(&self, node: NodeId) -> &str {
        &self.nodes[node.index()]
    }

    /// For each transition of the node's share, the one that it is in the whole net.
    pub fn transitions_of(&self, node: NodeId) -> Vec<TransitionId> {
        with_ids(&self.transitions).filter(|(_, it)| **it == Owner::Node(node)).map(|(id, _)| id).collect()
    }

    pub(super) fn fits(&self, program: &Program) -> bool {
        let is_sound = |crossing: &Crossing| {
            let mut fields = crossing.kinds.iter().flat_map(|kind| &kind.fields).filter_map(|it| it.1);
            crossing.from.max(crossing.to).index() < self.homes.len()
                && crossing.back.is_none_or(|back| back.index() < self.crossings.len())
                && crossing.copy.is_none_or(|copy| copy.index() < program.open_beliefs.len())
                && fields.all(|variable| variable.index() < program.variables.len())
        };
        (self.homes.len(), self.places.len(), self.transitions.len())
            == (program.agents.len(), program.places.len(), program.firings.len())
            && self.homes.iter().chain(&self.share).all(|node| node.index() < self.nodes.len())
            && self.crossings.iter().all(is_sound)
    }
}

impl Program {
    pub fn crossings(&self) -> &[Crossing] {
        self.placement.as_ref().map_or(&[], |placement| &placement.crossings)
    }

    /// For each role of the node's share, the one that it is in this program.
    pub fn roles_on(&self, node: NodeId) -> Vec<RoleId> {
        let is_there = |role: &Role| self.placement.as_ref().is_some_and(|it| it.home(role.instance) == node);
        with_ids(&self.roles).filter(|(_, role)| is_there(role)).map(|(id, _)| id).collect()
    }

    /// As a site would give them, for compiling a changed design in the same way.
    pub fn nodes(&self) -> Vec<Node> {
        let Some(placement) = &self.placement else { return Vec::new() };
        let node = |(id, name): (NodeId, &String)| {
            let agents = self.agents.iter().zip(&placement.homes).filter(|(_, home)| **home == id);
            Node {
                name: name.clone(),
                agents: agents.map(|(it, _)| it.name.clone()).collect(),
                ..Node::default()
            }
        };
        with_ids(&placement.nodes).map(node).collect()
    }

    /// Whose share this is.
    pub fn node_name(&self) -> Option<&str> {
        self.placement.as_ref().and_then(|placement| Some(placement.name_of(placement.share?)))
    }

    /// False only in a share, for an instance on another node.
    pub fn runs(&self, instance: InstanceId) -> bool {
        self.placement.as_ref().is_none_or(|it| it.share.is_none_or(|node| it.home(instance) == node))
    }
}
