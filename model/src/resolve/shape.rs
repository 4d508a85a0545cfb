//! How an agent's states nest, and which machine or plan each is part of.

use super::{Resolver, find, keep, whole};
use crate::design::{self, Element, StateKind};
use crate::id::{AgentId, GoalId, MessageId, PlanId, StateId, ids, with_ids};
use crate::problem::{Mistake, Problem};

const DEEPEST: usize = 16;

ids! {
    /// A position in `Shape::regions`.
    RegionId,
}

#[derive(Default)]
pub struct Shape {
    /// The main machine, the other machines, and then the plans: the order in which they are asked.
    pub regions: Vec<Region>,
    pub states: Vec<State>,
    /// The goal that each plan serves, and its region.
    pub plans: Vec<(GoalId, RegionId)>,
    /// For each goal, the goals that inhibit it.
    pub inhibitors: Vec<Vec<GoalId>>,
}

pub struct Region {
    pub plan: Option<PlanId>,
    pub body: Body,
}

/// States of which one is active at a time.
#[derive(Default)]
pub struct Body {
    pub states: Vec<StateId>,
    pub initial: Option<StateId>,
}

pub struct State {
    pub region: RegionId,
    pub parent: Option<StateId>,
    pub inner: Body,
    pub defer: Vec<MessageId>,
    pub ignore: Vec<MessageId>,
    pub ignores_late: bool,
}

impl Shape {
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }

    pub fn region(&self, id: RegionId) -> &Region {
        &self.regions[id.index()]
    }

    /// The state, and then those around it.
    pub fn lineage(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self.state(state).parent)
    }

    /// The states that entering `body` makes active, outermost first.
    pub fn initial_states(&self, body: &Body) -> impl Iterator<Item = StateId> {
        std::iter::successors(body.initial, |&state| self.state(state).inner.initial)
    }

    /// The states that are active from the start: those of the machines, and none of a plan.
    pub fn starting_states(&self) -> impl Iterator<Item = StateId> {
        let machines = self.regions.iter().filter(|region| region.plan.is_none());
        machines.flat_map(|region| self.initial_states(&region.body))
    }
}

impl Resolver<'_> {
    pub(super) fn shape(&mut self, agent: AgentId, drawn: &design::Agent) -> Shape {
        let mut shape = Shape::default();
        let machines = (0..=drawn.machines.len()).map(|_| None);
        let plans = with_ids(&drawn.plans).map(|(plan, _)| Some(plan));
        shape.regions = machines.chain(plans).map(|plan| Region { plan, body: Body::default() }).collect();
        shape.states = with_ids(&drawn.states)
            .map(|(id, state)| self.state_of(Element::State(agent, id), drawn, state))
            .collect();
        for (id, _) in with_ids::<StateId, _>(&drawn.states) {
            if shape.lineage(id).nth(DEEPEST).is_some() {
                let message =
                    format!("a state cannot be inside itself, or inside more than {} others", DEEPEST - 1);
                self.problems.push(Problem::new(Element::State(agent, id), message));
                shape.states[id.index()].parent = None;
            }
        }
        for (id, state) in with_ids::<StateId, _>(&drawn.states) {
            let region =
                shape.lineage(id).last().map_or(RegionId(0), |outermost| shape.state(outermost).region);
            shape.states[id.index()].region = region;
            match shape.state(id).parent {
                Some(parent) => shape.states[parent.index()].inner.states.push(id),
                None => shape.regions[region.index()].body.states.push(id),
            }
            if state.kind == StateKind::Failed && shape.region(region).plan.is_none() {
                self.problems.push(Problem::new(
                    Element::State(agent, id),
                    "only a plan has a state of the kind Failed",
                ));
            }
        }
        self.initial_states(agent, drawn, &mut shape);
        self.goal_relations(agent, drawn, &mut shape);
        shape
    }

    fn state_of(&mut self, element: Element, drawn: &design::Agent, state: &design::State) -> State {
        let regions = drawn.machines.iter().map(|it| &it.name).chain(drawn.plans.iter().map(|it| &it.name));
        let (region_count, around) =
            (regions.clone().count(), regions.chain(drawn.states.iter().map(|it| &it.name)));
        let within = Some(&state.within).filter(|name| !name.is_empty()).and_then(|name| {
            let found =
                find::<usize>(&whole(name), &format!("a state, machine or plan of {}", drawn.name), around);
            keep(&mut self.problems, element, name, found)
        });
        let mut messages = |names: &mut dyn Iterator<Item = &String>| -> Vec<MessageId> {
            let known = self.design.messages.iter().map(|it| &it.name);
            names
                .filter_map(|name| {
                    keep(
                        &mut self.problems,
                        element,
                        name,
                        find(&whole(name), "a declared message", known.clone()),
                    )
                })
                .collect()
        };
        State {
            region: within.filter(|&at| at < region_count).map_or(RegionId(0), |at| RegionId::from(at + 1)),
            parent: within.and_then(|at| at.checked_sub(region_count)).map(StateId::from),
            inner: Body::default(),
            defer: messages(&mut state.defer.iter()),
            ignore: messages(&mut state.ignore.iter().filter(|name| *name != "late")),
            ignores_late: state.ignore.iter().any(|name| name == "late"),
        }
    }

    fn initial_states(&mut self, agent: AgentId, drawn: &design::Agent, shape: &mut Shape) {
        let has_more = !(drawn.machines.is_empty() && drawn.goals.is_empty() && drawn.plans.is_empty());
        let owners = [(Element::Agent(agent), &drawn.initial, has_more)].into_iter();
        let owners = owners
            .chain(
                with_ids(&drawn.machines).map(|(id, it)| (Element::Machine(agent, id), &it.initial, false)),
            )
            .chain(with_ids(&drawn.plans).map(|(id, it)| (Element::Plan(agent, id), &it.initial, false)))
            .chain(with_ids(&drawn.states).map(|(id, it)| (Element::State(agent, id), &it.initial, true)));
        let bodies = shape
            .regions
            .iter_mut()
            .map(|it| &mut it.body)
            .chain(shape.states.iter_mut().map(|it| &mut it.inner));
        for ((element, initial, may_be_empty), body) in owners.zip(bodies) {
            let is_end = matches!(element, Element::State(_, id) if drawn.states[id.index()].kind.is_end());
            let message = match (body.states.is_empty(), initial.is_empty()) {
                (true, true) if may_be_empty => continue,
                (true, _) if matches!(element, Element::State(..)) => {
                    "it names an initial state, but has no states inside it"
                }
                (true, _) => "it has no states yet",
                (false, _) if is_end => "a final state has no states inside it",
                (false, true) => "it has no initial state",
                (false, false) => {
                    let found =
                        find_state(drawn, initial).and_then(|state| match body.states.contains(&state) {
                            true => Ok(state),
                            false => Err(Mistake::new(
                                &(0..initial.len()),
                                "an initial state must be directly inside what it starts",
                            )),
                        });
                    body.initial = keep(&mut self.problems, element, initial, found);
                    continue;
                }
            };
            self.problems.push(Problem::new(element, message));
        }
    }
}

pub fn find_state(drawn: &design::Agent, name: &str) -> Result<StateId, Mistake> {
    find(&whole(name), &format!("a state of {}", drawn.name), drawn.states.iter().map(|it| &it.name))
}
