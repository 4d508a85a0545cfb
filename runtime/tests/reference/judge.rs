//! Decides every check on the interpreter's states.

use std::collections::{BTreeMap, BTreeSet};

use crate::designs::tree::*;
use crate::interpreter::world::Fact;
use crate::interpreter::{Cause, Debt, Fault, Interpreter, Part};
use crate::space::{Edge, Node, Space};

pub struct Judge<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub space: &'a Space,
}

impl Judge<'_> {
    /// Whether each check holds, by its id.
    pub fn verdicts(&self) -> BTreeMap<String, bool> {
        let space = self.space;
        let busy = (0..space.nodes.len()).filter(|&at| !space.nodes[at].is_settled).collect();
        let standard = [
            ("safe", !space.faults.contains(&Fault::Unsafe)),
            ("in-range", !space.faults.contains(&Fault::OutOfRange)),
            ("never-stuck", self.is_never_stuck()),
            ("no-busy-loop", space.loops(&busy).is_empty()),
            ("no-dead-parts", self.dead_parts().is_empty()),
            ("messages-handled", !self.interpreter.seen.borrow().has_discarded),
        ];
        let tree = self.interpreter.tree;
        let claims = tree.claims.iter().enumerate().map(|(at, claim)| {
            let holds = match claim.each {
                Some(agent) => tree.instances_of(agent).all(|who| self.holds(claim, Some(who))),
                None => self.holds(claim, None),
            };
            (format!("c{at}"), holds)
        });
        standard.into_iter().map(|(id, holds)| (id.to_owned(), holds)).chain(claims).collect()
    }

    pub fn dead_parts(&self) -> BTreeSet<Part> {
        let mut parts = BTreeSet::new();
        for (at, agent) in self.interpreter.tree.agents.iter().enumerate() {
            parts.extend((0..agent.states.len()).map(|state| Part::State(at, state)));
            parts.extend((0..agent.arrows.len()).map(|arrow| Part::Arrow(at, arrow)));
            parts.extend((0..agent.plans.len()).map(|plan| Part::Plan(at, plan)));
        }
        &parts - &self.interpreter.seen.borrow().parts
    }

    /// Whether a way leads from each state of `from` to one of `to`.
    fn always_reaches(&self, from: &[bool], to: Vec<bool>) -> bool {
        let reaching = self.space.reaching(to, &vec![true; from.len()]);
        from.iter().zip(reaching).all(|(&is_start, reaches)| !is_start || reaches)
    }

    fn is_never_stuck(&self) -> bool {
        let tree = self.interpreter.tree;
        tree.instances().into_iter().all(|who| {
            let agent = &tree.agents[who.agent];
            let starts = agent.machines.iter().copied();
            let initial: Vec<usize> = starts
                .flat_map(|top| std::iter::successors(Some(top), |&it| agent.states[it].initial))
                .collect();
            let ordinary = (0..agent.states.len()).filter(|&at| agent.states[at].kind == StateKind::Ordinary);
            ordinary.filter(|state| !initial.contains(state)).all(|state| {
                let is_in = |node: &Node| {
                    node.world.minds[&who].leaves.values().any(|&leaf| agent.outwards(leaf).contains(&state))
                };
                let may_rest_inside = |node: &Node| {
                    let leaf = node.world.minds[&who].leaves[&agent.states[state].region];
                    agent
                        .outwards(leaf)
                        .into_iter()
                        .take_while(|&it| it != state)
                        .any(|it| agent.states[it].kind != StateKind::Ordinary)
                };
                let from = self.space.marked(|node| node.is_settled && is_in(node) && !may_rest_inside(node));
                let out = self.space.marked(|node| !is_in(node) || node.is_settled && may_rest_inside(node));
                self.always_reaches(&from, out)
            })
        })
    }

    fn holds(&self, claim: &Claim, bound: Option<Who>) -> bool {
        let judged = self.space.marked(|node| node.is_settled || claim.at_every_step);
        let having = |condition: &Expr| {
            self.space.marked(|node| {
                (node.is_settled || claim.at_every_step)
                    && self.interpreter.satisfies(&node.world, bound, condition)
            })
        };
        let start = having(&claim.condition);
        match &claim.form {
            Form::Always => start == judged,
            Form::Never => !start.contains(&true),
            Form::Possible => start.contains(&true),
            Form::AlwaysPossible => self.always_reaches(&judged, start),
            Form::LeadsTo(end) => {
                let waiting: Vec<bool> = having(end).into_iter().map(|has| !has).collect();
                let escapes = self.space.reaching(self.fair_ends(&waiting), &waiting);
                !start.into_iter().zip(escapes).any(|(is_start, escapes)| is_start && escapes)
            }
        }
    }

    /// The states of `within` at which a fair run can end, or go round for ever within it.
    fn fair_ends(&self, within: &[bool]) -> Vec<bool> {
        let nodes = &self.space.nodes;
        let may_end = |node: &Node| {
            node.is_settled && debts(node).is_empty() || node.edges.iter().any(|edge| edge.to.is_none())
        };
        let mut ends: Vec<bool> =
            nodes.iter().zip(within).map(|(node, &is_in)| is_in && may_end(node)).collect();
        let mut loops = self.space.loops(&(0..nodes.len()).filter(|&at| within[at]).collect());
        while let Some(part) = loops.pop() {
            let edges = part.iter().flat_map(|&at| &nodes[at].edges);
            let inner: Vec<&Edge> =
                edges.filter(|edge| edge.to.is_some_and(|to| part.contains(&to))).collect();
            let done: BTreeSet<&Cause> = inner.iter().map(|edge| &edge.cause).collect();
            let is_fair = |&at: &usize| {
                nodes[at].is_settled || nodes[at].edges.iter().all(|edge| done.contains(&edge.cause))
            };
            if !part.iter().all(is_fair) {
                loops.extend(self.space.loops(&part.iter().copied().filter(is_fair).collect()));
                continue;
            }
            let owed_throughout = part.iter().map(|&at| debts(&nodes[at])).reduce(|all, one| &all & &one);
            if owed_throughout
                .unwrap()
                .into_iter()
                .all(|debt| inner.iter().any(|edge| edge.paid.contains(&debt)))
            {
                part.iter().for_each(|&at| ends[at] = true);
            }
        }
        ends
    }
}

fn debts(node: &Node) -> BTreeSet<Debt> {
    let mut debts = BTreeSet::new();
    for (&who, mind) in &node.world.minds {
        debts.extend(mind.timers.keys().map(|&timer| Debt::Timer(who, timer)));
        debts.extend(mind.facts.contains(&Fact::Pending).then_some(Debt::Command(who)));
    }
    debts
}
