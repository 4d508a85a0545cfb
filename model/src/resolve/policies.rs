//! Checks behaviours and policies, and says when a behaviour is in force.

use super::reasoners::Checking;
use super::{Ref, Resolver, Type, find, whole};
use crate::design::{Design, Element, Policy};
use crate::expr::{Expr, Op};
use crate::id::{AgentId, BehaviourId, BeliefId, with_ids};
use crate::value::Value;

/// The beliefs of the type `policy`. A sound design has at most one.
fn holders(design: &Design) -> impl Iterator<Item = (AgentId, BeliefId)> {
    let is_type = design.agents.iter().all(|agent| agent.name != Policy::TYPE);
    with_ids(&design.agents).filter(move |_| is_type).flat_map(|(agent, drawn)| {
        let holders = with_ids(&drawn.beliefs).filter(|(_, belief)| belief.ty.trim() == Policy::TYPE);
        holders.map(move |(belief, _)| (agent, belief))
    })
}

impl Resolver<'_> {
    pub(super) fn policy_type(&self) -> Type {
        Type::Symbols(self.design.policies.iter().map(|policy| policy.name.clone()).collect())
    }

    pub(super) fn policies(&mut self) {
        let design = self.design;
        let is_amount = |amount: f64| amount >= 0.0 && amount.is_finite();
        for (at, (agent, belief)) in holders(design).enumerate() {
            let mut check =
                Checking { element: Element::Belief(agent, belief), problems: &mut self.problems };
            if at > 0 || design.agents[agent.index()].instances > 1 {
                check.refuse(
                    "only one belief, of an agent with one instance, can say which policy is in force",
                );
            }
        }
        for (id, policy) in with_ids(&design.policies) {
            let mut check = Checking { element: Element::Policy(id), problems: &mut self.problems };
            if !policy.power_limit.is_none_or(is_amount) {
                check.refuse("its power limit must be 0 or more");
            }
        }
        for (agent, drawn) in with_ids(&design.agents) {
            for (id, behaviour) in with_ids::<BehaviourId, _>(&drawn.behaviours) {
                let mut check =
                    Checking { element: Element::Behaviour(agent, id), problems: &mut self.problems };
                if !is_amount(behaviour.power) || !is_amount(behaviour.per_message) {
                    check.refuse("its costs must be 0 or more");
                }
                if design.policies.is_empty() && id.index() == 1 {
                    check.refuse("it can never be in force, since the design has no policy yet");
                }
                for name in &behaviour.under {
                    let known = design.policies.iter().map(|it| &it.name);
                    check.keep(name, find::<usize>(&whole(name), "a policy", known));
                    if let Some(first) = drawn.behaviour_under(name).filter(|&first| first != id) {
                        let first = &drawn.behaviours[first.index()].name;
                        check.refuse(format!("`{first}` is in force under `{name}` already"));
                    }
                }
            }
        }
    }

    /// Without a belief that holds the policy, the first policy is in force.
    pub(super) fn in_force(&self, agent: AgentId, behaviour: BehaviourId) -> Expr<Ref> {
        let (design, drawn) = (self.design, &self.design.agents[agent.index()]);
        let is_under = |name: &str| drawn.behaviour_under(name) == Some(behaviour);
        let under = design.policies.iter().filter(|policy| is_under(&policy.name));
        let under: Vec<_> = under.map(|policy| Value::symbol(&policy.name)).collect();
        match holders(design).next().filter(|_| (1..design.policies.len()).contains(&under.len())) {
            Some((holder, belief)) => {
                let holder = self.resolved.agents[holder.index()].instances.start.into();
                let policy = Expr::Read(Ref::Belief(holder, belief));
                Expr::apply(Op::In, vec![policy, Expr::Const(Value::List(under.into()))])
            }
            None => Expr::bool(is_under(design.policies.first().map_or("", |policy| &policy.name))),
        }
    }
}
