//! Which node each instance is on, and whether a design can be split that way.

use std::collections::BTreeSet;

use crate::design::{Design, Element, WhenFull};
use crate::id::{InstanceId, ResourceId, ScheduleId, with_ids};
use crate::problem::Problem;
use crate::program::NodeId;
use crate::resolve::{Instance, Ref, Resolved, Trigger};
use crate::site::Node;

use super::places::Traffic;

#[derive(Clone)]
pub struct Homes {
    /// Empty unless the design is split.
    pub names: Vec<String>,
    pub of_instance: Vec<NodeId>,
}

impl Homes {
    pub fn find(design: &Design, resolved: &Resolved, nodes: &[Node]) -> Result<Self, Vec<Problem>> {
        if nodes.is_empty() {
            return Ok(Self { names: Vec::new(), of_instance: vec![NodeId(0); resolved.instances.len()] });
        }
        let holds = |node: &Node, it: &Instance| {
            node.holds(&design.agents[it.agent.index()].name, &it.name.to_string())
        };
        let (mut problems, mut names) = (Vec::new(), BTreeSet::new());
        let mut refuse = |element, message| problems.push(Problem::new(element, message));
        for Node { name, .. } in nodes {
            if !Node::is_name(name) {
                let rule = format!("1 to {} letters, digits, dashes and underscores", Node::LONGEST_NAME);
                refuse(Element::Design, format!("the site has a node `{name}`, but a node's name is {rule}"));
            } else if !names.insert(name) {
                refuse(Element::Design, format!("the site has two nodes called `{name}`"));
            }
        }
        // Designs can share a site, so a node may have nothing of this one.
        let used: Vec<_> =
            nodes.iter().filter(|node| resolved.instances.iter().any(|it| holds(node, it))).collect();
        if used.len() > Node::MOST {
            refuse(Element::Design, format!("a design is split over at most {} nodes", Node::MOST));
        }
        let mut of_instance = Vec::new();
        for instance in &resolved.instances {
            let mut homes = with_ids::<NodeId, _>(&used).filter(|(_, node)| holds(node, instance));
            let (element, name) = (Element::Agent(instance.agent), &instance.name);
            match (homes.next(), homes.next()) {
                (Some((home, _)), None) => of_instance.push(home),
                (None, _) => refuse(element, format!("the site puts `{name}` on none of its nodes")),
                (Some((_, one)), Some((_, other))) => {
                    refuse(element, format!("the site puts `{name}` on both {} and {}", one.name, other.name))
                }
            }
        }
        let names = used.iter().map(|node| node.name.clone()).collect();
        if problems.is_empty() { Ok(Self { names, of_instance }) } else { Err(problems) }
    }

    pub fn of(&self, instance: InstanceId) -> NodeId {
        self.of_instance[instance.index()]
    }

    pub fn are_apart(&self, one: InstanceId, other: InstanceId) -> bool {
        self.of(one) != self.of(other)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.names.len().max(1)).map(NodeId::from)
    }

    /// As in " on hall"; nothing unless the design is split.
    pub fn on(&self, node: NodeId) -> String {
        self.names.get(node.index()).map(|name| format!(" on {name}")).unwrap_or_default()
    }

    /// The nodes of the instances that pass the test, or else the first node.
    fn with(&self, resolved: &Resolved, test: impl Fn(&Instance) -> bool) -> Vec<NodeId> {
        let homes = resolved.instances.iter().zip(&self.of_instance).filter(|(it, _)| test(it));
        let homes: BTreeSet<_> = homes.map(|(_, home)| *home).collect();
        if homes.is_empty() { vec![NodeId(0)] } else { homes.into_iter().collect() }
    }

    pub fn of_resource(&self, resolved: &Resolved, id: ResourceId) -> Vec<NodeId> {
        self.with(resolved, |it| {
            it.behaviour.arrows.iter().any(|arrow| arrow.trigger == Trigger::Acquire(id))
        })
    }

    /// Each has a clock of its own.
    pub fn of_schedule(&self, resolved: &Resolved, id: ScheduleId) -> Vec<NodeId> {
        let is_read = |read: &Ref| *read == Ref::Schedule(id);
        self.with(resolved, |it| it.behaviour.expressions().any(|expr| expr.reads(is_read)))
    }

    /// What no network can do.
    pub fn obstacles(&self, design: &Design, resolved: &Resolved, traffic: &Traffic) -> Vec<Problem> {
        let name = |node: NodeId| &self.names[node.index()];
        let mut problems = Vec::new();
        for (id, resource) in with_ids(&design.resources) {
            if let [one, other, ..] = self.of_resource(resolved, id)[..] {
                let message = format!(
                    "agents on {} and on {} acquire `{}`, and neither node could know that it is free; \
                     put them on one node, or let an agent hand it out by messages",
                    name(one),
                    name(other),
                    resource.name
                );
                problems.push(Problem::new(Element::Resource(id), message));
            }
        }
        let mut refused = BTreeSet::new();
        for &(to, from) in traffic.keys().filter(|&&(to, from)| self.are_apart(to, from)) {
            let link = resolved.links[&(resolved.instance(from).agent, resolved.instance(to).agent)];
            if design.links[link.index()].when_full == WhenFull::Replace && refused.insert(link) {
                let message = format!(
                    "this link runs from {} to {}, where a message that has left cannot be taken back; \
                     use `Drop` or `Forbid` in place of `Replace`",
                    name(self.of(from)),
                    name(self.of(to))
                );
                problems.push(Problem::new(Element::Link(link), message));
            }
        }
        problems
    }
}
