//! The changes that gestures make to a design.

use netwright_model::design::{
    Agent, Arrow, Behaviour, Belief, Constant, Design, Device, Element, Goal, Holder, Link, Machine, Message,
    Plan, Point, Policy, Property, Reasoner, Resource, State, StateKind,
};
use netwright_model::device::DeviceKind;
use netwright_model::id::{AgentId, ArrowId, GoalId};

/// Something that can be added by itself, with no need to join two others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    Agent,
    Message,
    Constant,
    List,
    Table,
    Schedule,
    Input,
    Person,
    Resource,
    Property,
    Policy,
    Evaluation,
    Behaviour(AgentId),
    State(AgentId, Holder),
    Belief(AgentId),
    Device(AgentId),
    Machine(AgentId),
    Goal(AgentId),
    Plan(AgentId, GoalId),
}

impl Addition {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Agent => "Agent",
            Self::Message => "message",
            Self::Constant => "constant",
            Self::List => "list",
            Self::Table => "records",
            Self::Schedule => "schedule",
            Self::Input => "input",
            Self::Person => "person",
            Self::Resource => "resource",
            Self::Property => "property",
            Self::Policy => "policy",
            Self::Evaluation => "evaluation",
            Self::Behaviour(_) => "behaviour",
            Self::State(..) => "State",
            Self::Belief(_) => "belief",
            Self::Device(_) => "device",
            Self::Machine(_) => "Machine",
            Self::Goal(_) => "goal",
            Self::Plan(..) => "Plan",
        }
    }
}

pub fn add(design: &mut Design, addition: Addition) -> Option<Element> {
    let name = unused_name(design, addition.noun());
    Some(match addition {
        Addition::Agent => Element::Agent(push(&mut design.agents, Agent { name, ..Agent::default() })),
        Addition::Message => {
            Element::Message(push(&mut design.messages, Message { name, ..Message::default() }))
        }
        Addition::Constant => {
            Element::Constant(push(&mut design.constants, Constant { name, value: "1".into() }))
        }
        Addition::List => Element::List(push(&mut design.lists, name)),
        Addition::Table => Element::Table(push(&mut design.tables, super::forms::example_table(name))),
        Addition::Schedule => Element::Schedule(push(&mut design.schedules, name)),
        Addition::Input => Element::Input(push(&mut design.inputs, name)),
        Addition::Person => Element::Person(push(&mut design.people, name)),
        Addition::Resource => {
            Element::Resource(push(&mut design.resources, Resource { name, capacity: 1, at: None }))
        }
        Addition::Property => {
            Element::Property(push(&mut design.properties, Property { name, claim: String::new() }))
        }
        Addition::Policy => Element::Policy(push(&mut design.policies, Policy { name, ..Policy::default() })),
        Addition::Evaluation => {
            let example = super::forms::example_evaluation(design);
            design.evaluation.get_or_insert(example);
            Element::Evaluation
        }
        Addition::Behaviour(id) => {
            let behaviour = Behaviour { name, ..Behaviour::default() };
            Element::Behaviour(id, push(&mut agent_mut(design, id)?.behaviours, behaviour))
        }
        Addition::State(id, holder) => {
            let agent = agent_mut(design, id)?;
            let state = push(&mut agent.states, State { name, ..State::default() });
            agent.nest(state, holder);
            Element::State(id, state)
        }
        Addition::Belief(id) => {
            let belief = Belief { name, ty: "bool".to_owned(), ..Belief::default() };
            Element::Belief(id, push(&mut agent_mut(design, id)?.beliefs, belief))
        }
        Addition::Device(id) => {
            let device = Device { name, kind: DeviceKind::TagReader, safe: None, at: None };
            Element::Device(id, push(&mut agent_mut(design, id)?.devices, device))
        }
        Addition::Goal(id) => {
            let goal = Goal { name, initial: true, ..Goal::default() };
            Element::Goal(id, push(&mut agent_mut(design, id)?.goals, goal))
        }
        Addition::Machine(id) => {
            let machine = push(&mut agent_mut(design, id)?.machines, Machine { name, ..Machine::default() });
            add(design, Addition::State(id, Holder::Machine(machine)));
            Element::Machine(id, machine)
        }
        Addition::Plan(id, goal) => {
            let agent = agent_mut(design, id)?;
            let goal = agent.goals.get(goal.index())?.name.clone();
            let plan = push(&mut agent.plans, Plan { name, goal, ..Plan::default() });
            add(design, Addition::State(id, Holder::Plan(plan)));
            agent_mut(design, id)?.states.last_mut()?.kind = StateKind::Final;
            Element::Plan(id, plan)
        }
    })
}

/// A name such as `State2` that nothing has.
fn unused_name(design: &Design, stem: &str) -> String {
    let taken: std::collections::HashSet<_> =
        design.elements().into_iter().filter_map(|it| design.name_of(it)).collect();
    (1_u32..)
        .map(|number| format!("{stem}{number}"))
        .find(|name| !taken.contains(&**name))
        .unwrap_or_default()
}

/// `wish`, unless something in the design has that name.
pub fn free_name(design: &Design, wish: &str) -> String {
    let is_taken = design.elements().into_iter().any(|it| design.name_of(it) == Some(wish));
    if is_taken { unused_name(design, wish) } else { wish.to_owned() }
}

/// Joins two elements in the way that suits them, and returns what there is to type or look at.
pub fn connect(design: &mut Design, from: Element, to: Element) -> Option<Element> {
    let (source, target) = (design.name_of(from)?.to_owned(), design.name_of(to)?.to_owned());
    match (from, to) {
        (Element::Agent(id), Element::Agent(_)) if from != to || design.agent(id)?.instances > 1 => {
            let drawn = design.links.iter().position(|link| link.from == source && link.to == target);
            let link = Link::new(source, target);
            Some(Element::Link(drawn.map_or_else(|| push(&mut design.links, link), Into::into)))
        }
        (Element::State(agent, _), Element::State(other, _)) if agent == other => {
            add_arrow(design, agent, source, Some(target))
        }
        // Between two roles it is a message, sent on entering one state and taken in the other.
        (Element::State(sender, state), Element::State(receiver, _)) => {
            connect(design, Element::Agent(sender), Element::Agent(receiver))?;
            let message = add(design, Addition::Message)?;
            let name = design.name_of(message)?.to_owned();
            let send = format!("send {name} to {}", design.agent(receiver)?.name);
            let entry = &mut agent_mut(design, sender)?.states.get_mut(state.index())?.entry;
            *entry = if entry.trim().is_empty() { send } else { format!("{entry}; {send}") };
            let taker = Arrow { from: target, label: name, ..Arrow::default() };
            agent_mut(design, receiver)?.transitions.push(taker);
            Some(message)
        }
        (Element::Goal(agent, _), Element::Plan(_, plan)) => {
            agent_mut(design, agent)?.plans.get_mut(plan.index())?.goal = source;
            Some(to)
        }
        (Element::Goal(agent, goal), Element::Goal(..)) if from != to => {
            let inhibits = &mut agent_mut(design, agent)?.goals.get_mut(goal.index())?.inhibits;
            inhibits.extend((!inhibits.contains(&target)).then_some(target));
            Some(from)
        }
        _ => None,
    }
}

pub fn add_arrow(design: &mut Design, agent: AgentId, from: String, to: Option<String>) -> Option<Element> {
    let arrow = Arrow { from, to, ..Arrow::default() };
    Some(Element::Arrow(agent, push(&mut agent_mut(design, agent)?.transitions, arrow)))
}

/// Where a node's position, or that of an arrow's label, is stored.
pub fn layout_of(design: &mut Design, element: Element) -> Option<&mut Option<Point>> {
    Some(match element {
        Element::Resource(id) => &mut design.resources.get_mut(id.index())?.at,
        Element::Link(id) => &mut design.links.get_mut(id.index())?.bend,
        Element::Agent(id) => &mut agent_mut(design, id)?.at,
        Element::Device(agent, id) => &mut agent_mut(design, agent)?.devices.get_mut(id.index())?.at,
        Element::State(agent, id) => &mut agent_mut(design, agent)?.states.get_mut(id.index())?.at,
        Element::Goal(agent, id) => &mut agent_mut(design, agent)?.goals.get_mut(id.index())?.at,
        Element::Plan(agent, id) => &mut agent_mut(design, agent)?.plans.get_mut(id.index())?.at,
        Element::Arrow(agent, id) => &mut arrow_mut(design, agent, id)?.bend,
        _ => return None,
    })
}

pub fn bends_of(design: &mut Design, element: Element) -> Option<&mut Vec<Point>> {
    match element {
        Element::Arrow(agent, id) => Some(&mut arrow_mut(design, agent, id)?.via),
        Element::Link(id) => Some(&mut design.links.get_mut(id.index())?.via),
        _ => None,
    }
}

pub fn forget_layout(design: &mut Design, element: Element) {
    layout_of(design, element).into_iter().for_each(|layout| *layout = None);
    bends_of(design, element).into_iter().for_each(Vec::clear);
}

pub fn exists(design: &Design, element: Element) -> bool {
    match element {
        Element::Link(id) => id.index() < design.links.len(),
        Element::Arrow(..) => label_of(design, element).is_some(),
        Element::Evaluation => design.evaluation.is_some(),
        _ => design.name_of(element).is_some(),
    }
}

/// Whether it is edited in the canvas's place.
pub fn has_form(design: &Design, element: Element) -> bool {
    reasoner(design, element).is_some()
        || element == Element::Evaluation && design.evaluation.is_some()
        || matches!(element, Element::Table(id) if id.index() < design.tables.len())
}

pub fn reasoner(design: &Design, element: Element) -> Option<&Reasoner> {
    let Element::Belief(agent, id) = element else { return None };
    design.agent(agent)?.beliefs.get(id.index())?.reasoner.as_ref()
}

pub fn reasoner_mut(design: &mut Design, element: Element) -> Option<&mut Reasoner> {
    let Element::Belief(agent, id) = element else { return None };
    agent_mut(design, agent)?.beliefs.get_mut(id.index())?.reasoner.as_mut()
}

pub fn label_of(design: &Design, element: Element) -> Option<&str> {
    let Element::Arrow(agent, id) = element else { return None };
    Some(&design.agent(agent)?.transitions.get(id.index())?.label)
}

pub fn agent_mut(design: &mut Design, id: AgentId) -> Option<&mut Agent> {
    design.agents.get_mut(id.index())
}

pub fn arrow_mut(design: &mut Design, agent: AgentId, id: ArrowId) -> Option<&mut Arrow> {
    agent_mut(design, agent)?.transitions.get_mut(id.index())
}

fn push<T, I: From<usize>>(items: &mut Vec<T>, item: T) -> I {
    items.push(item);
    I::from(items.len() - 1)
}
