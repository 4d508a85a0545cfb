//! Checks goals and plans.

use super::behaviour::Within;
use super::{Action, Behaviour, Goal, Guard, RegionId, Resolver, Shape, Type, find, keep, whole};
use crate::design::{self, Element, GoalKind};
use crate::id::{AgentId, GoalId, with_ids};
use crate::label::parse_value;
use crate::label::syntax::Name;
use crate::problem::{Mistake, Problem};

pub fn find_goal(drawn: &design::Agent, name: &Name) -> Result<GoalId, Mistake> {
    find(name, &format!("a goal of {}", drawn.name), drawn.goals.iter().map(|goal| &goal.name))
}

impl Resolver<'_> {
    pub(super) fn goal_relations(&mut self, agent: AgentId, drawn: &design::Agent, shape: &mut Shape) {
        for (id, plan) in with_ids(&drawn.plans) {
            let goal = keep(
                &mut self.problems,
                Element::Plan(agent, id),
                &plan.goal,
                find_goal(drawn, &whole(&plan.goal)),
            );
            shape.plans.push((
                goal.unwrap_or(GoalId(u32::MAX)),
                RegionId::from(1 + drawn.machines.len() + id.index()),
            ));
        }
        shape.inhibitors = vec![Vec::new(); drawn.goals.len()];
        for (id, goal) in with_ids(&drawn.goals) {
            let element = Element::Goal(agent, id);
            for name in &goal.inhibits {
                match keep(&mut self.problems, element, name, find_goal(drawn, &whole(name))) {
                    Some(other) if other == id => {
                        self.problems.push(Problem::new(element, "a goal cannot inhibit itself"))
                    }
                    Some(other) => shape.inhibitors[other.index()].push(id),
                    None => {}
                }
            }
            let message = match (goal.kind, goal.condition.trim().is_empty()) {
                (GoalKind::Perform, false) => "a Perform goal has no condition; make it an Achieve goal",
                (GoalKind::Achieve | GoalKind::Maintain, true) => "it needs a condition to make true",
                _ if shape.plans.iter().all(|(served, _)| *served != id) => "it has no plan yet",
                _ => continue,
            };
            self.problems.push(Problem::new(element, message));
        }
    }
}

impl Within<'_> {
    pub(super) fn goal(&mut self, element: Element, goal: &design::Goal) -> Goal {
        let mut duration = |text: &str, default: &str| {
            let text = if text.trim().is_empty() { default } else { text };
            let millis = parse_value(text).and_then(|term| self.scope().millis(&term));
            keep(&mut self.problems, element, text, millis).unwrap_or(0)
        };
        let (settle, retry) =
            (duration(&goal.settle, design::Goal::SETTLE), duration(&goal.retry, design::Goal::RETRY));
        let [condition, drop] = [&goal.condition, &goal.drop].map(|text| {
            let guard = self.condition(element, text, false);
            self.refuse_unwatchable(element, &guard.expr);
            guard
        });
        Goal { condition, drop, settle, retry }
    }

    pub(super) fn condition(&mut self, element: Element, text: &str, if_empty: bool) -> Guard {
        if text.trim().is_empty() {
            return Guard::always(if_empty);
        }
        let expr = parse_value(text).and_then(|term| self.scope().term_of(&term, &Type::Bool));
        keep(&mut self.problems, element, text, expr)
            .map_or(Guard::always(if_empty), |expr| Guard { expr, text: text.trim().to_owned() })
    }

    /// One intention for each goal keeps the net finite only if no goal is its own subgoal.
    pub(super) fn refuse_recursion(&mut self, behaviour: &Behaviour) {
        let shape = self.shape();
        let mut subgoals = vec![Vec::new(); self.drawn.goals.len()];
        for (state, _, action) in behaviour.actions() {
            let parent = shape.region(shape.state(state).region).plan.map(|plan| shape.plans[plan.index()].0);
            if let (Action::Post(subgoal), Some(list)) =
                (action, parent.and_then(|goal| subgoals.get_mut(goal.index())))
            {
                list.push(*subgoal);
            }
        }
        for (goal, direct) in with_ids::<GoalId, _>(&subgoals) {
            let (mut pending, mut seen) = (direct.clone(), vec![false; subgoals.len()]);
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut seen[next.index()], true) {
                    pending.extend(&subgoals[next.index()]);
                }
            }
            if seen[goal.index()] {
                let message = "its plans post it again, directly or through subgoals, and a goal cannot be its own subgoal";
                self.problems.push(Problem::new(Element::Goal(self.agent, goal), message));
            }
        }
    }
}
