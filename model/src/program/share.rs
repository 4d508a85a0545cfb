//! What one node fires of a split program: the net, restricted to that node's places and transitions.

use std::collections::{HashMap, HashSet};

use super::placement::{Owner, Placement};
use super::{Choice, Firing, Input, NodeId, PlaceKind, Program, Source, Start, Work};
use crate::expr::Expr;
use crate::id::{PlaceId, RoleId, with_ids};
use crate::net::{Arc, Net, Transition};

struct Restriction<'a> {
    whole: &'a Program,
    placement: &'a Placement,
    node: NodeId,
    /// Where the control token can go from each point that is not the node's.
    ways: HashMap<PlaceId, Vec<PlaceId>>,
    /// The new number of each role that it keeps.
    roles: HashMap<RoleId, RoleId>,
}

impl Program {
    /// Places keep their numbers, and other nodes' are empty. `None` if there is no such node.
    pub fn share(&self, node: NodeId) -> Option<Self> {
        let is_whole = |it: &&Placement| it.share.is_none() && node.index() < it.nodes.len();
        let placement = self.placement.as_ref().filter(is_whole).filter(|_| self.is_consistent())?;
        let own_roles = self.roles_on(node);
        let roles = with_ids(&own_roles).map(|(new, &old)| (old, new)).collect();
        let mut cut = Restriction { whole: self, placement, node, ways: HashMap::new(), roles };
        for firing in &self.firings {
            if !cut.keeps(firing.from) {
                cut.ways.entry(firing.from).or_default().push(firing.to);
            }
        }
        let (transitions, firings): (Vec<_>, Vec<_>) = (placement.transitions_of(node).into_iter())
            .map(|id| cut.transition(self.net.transition(id), self.firing(id)))
            .unzip();

        let mut share = Self {
            net: Net { name: self.net.name.clone(), places: self.net.places.clone(), transitions },
            roles: own_roles.iter().map(|role| self.roles[role.index()].clone()).collect(),
            choices: self
                .choices
                .iter()
                .map(|it| Choice { expr: cut.expr(&it.expr), ..it.clone() })
                .collect(),
            placement: Some(Placement {
                transitions: vec![Owner::Node(node); firings.len()],
                share: Some(node),
                ..placement.clone()
            }),
            firings,
            ..self.clone()
        };
        let start = self.firings.iter().map(|it| it.from).find(|&from| self.net.place(from).initial > 0)?;
        for (id, place) in with_ids::<PlaceId, _>(&self.net.places) {
            let kept = if cut.keeps(id) { place.initial } else { 0 };
            share.net.places[id.index()].initial = if id == cut.next_own(start) { 1 } else { kept };
        }
        // Another node's reasoners do not run here, and what they learn is not kept here.
        let foreign = with_ids(&self.agents).filter(|&(id, _)| placement.home(id) != node);
        for belief in foreign.flat_map(|(_, agent)| &agent.beliefs) {
            if let Source::Open(id) = belief.source {
                let belief = &mut share.open_beliefs[id.index()];
                (belief.key, belief.reasoner) = (format!("elsewhere: {}", belief.key), None);
            }
        }
        Some(share)
    }
}

impl Restriction<'_> {
    fn keeps(&self, place: PlaceId) -> bool {
        [Owner::Node(self.node), Owner::Everyone].contains(&self.placement.places[place.index()])
    }

    /// Where the control token comes back to the node. Every way there ends at the same point, or in a
    /// fault that the verifier has looked for.
    fn next_own(&self, point: PlaceId) -> PlaceId {
        let (mut open, mut seen) = (vec![point], HashSet::new());
        while let Some(at) = open.pop() {
            if self.keeps(at) && (at == point || self.whole.places[at.index()].kind != PlaceKind::Fault) {
                return at;
            }
            open.extend(self.ways.get(&at).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        point
    }

    fn transition(&self, transition: &Transition, firing: &Firing) -> (Transition, Firing) {
        let own =
            |arcs: &[Arc]| -> Vec<Arc> { arcs.iter().copied().filter(|arc| self.keeps(arc.place)).collect() };
        let (to, mut outputs) = (self.next_own(firing.to), own(&transition.outputs));
        if !self.keeps(firing.to) {
            outputs.push(Arc { place: to, weight: 1 });
            outputs.sort_unstable();
        }
        let mut firing = Firing { to, ..firing.clone() };
        let mut renumber = |role: &mut RoleId| *role = self.roles.get(role).copied().unwrap_or(*role);
        if let Start::Input(input) = &mut firing.start {
            input.role_mut().into_iter().for_each(&mut renumber);
        }
        for work in &mut firing.work {
            if let Work::Command(role, _) | Work::Dial(role, _) | Work::DialBack(role) = work {
                renumber(role);
            }
            work.expressions_mut().into_iter().for_each(|expr| *expr = self.expr(expr));
        }
        (Transition { inputs: own(&transition.inputs), outputs, ..transition.clone() }, firing)
    }

    fn expr(&self, expr: &Expr<Source>) -> Expr<Source> {
        expr.substitute(&|&source| match source {
            Source::Reading(role, quantity) => (self.roles.get(&role))
                .map_or(Expr::Const(Default::default()), |&role| Expr::Read(Source::Reading(role, quantity))),
            other => Expr::Read(other),
        })
    }
}

impl Input {
    fn role_mut(&mut self) -> Option<&mut RoleId> {
        use Input::*;
        match self {
            Happened(role, _) | Reported(role, _) | Measured(role, _) | Offline(role, _) => Some(role),
            Done(role) | Failed(role) | Interrupted(role) => Some(role),
            Timer(_) | Answer(..) | Operator(_) | Schedule(..) | SiteChanged => None,
            Delivery(..) | Receipt(_) | Publication(_) => None,
        }
    }
}
