//! The changes that gestures make to a design.

use std::collections::HashSet;

use netwright_model::design::{
    Agent, Arrow, Belief, Design, Device, Element, Link, Message, Point, Property, Resource, State,
};
use netwright_model::device::DeviceKind;
use netwright_model::id::{AgentId, ArrowId};

/// Something that can be added by itself, with no need to join two others.
#[derive(Clone, Copy, Debug)]
pub enum Addition {
    Agent,
    Message,
    List,
    Resource,
    Property,
    State(AgentId),
    Belief(AgentId),
    Device(AgentId),
}

pub fn add(design: &mut Design, addition: Addition) -> Option<Element> {
    let name = unused_name(design, addition);
    Some(match addition {
        Addition::Agent => Element::Agent(push(&mut design.agents, Agent { name, ..Agent::default() })),
        Addition::Message => {
            Element::Message(push(&mut design.messages, Message { name, ..Message::default() }))
        }
        Addition::List => Element::List(push(&mut design.lists, name)),
        Addition::Resource => {
            Element::Resource(push(&mut design.resources, Resource { name, capacity: 1, at: None }))
        }
        Addition::Property => {
            Element::Property(push(&mut design.properties, Property { name, claim: String::new() }))
        }
        Addition::State(id) => {
            let agent = agent_mut(design, id)?;
            if agent.states.is_empty() {
                agent.initial.clone_from(&name);
            }
            Element::State(id, push(&mut agent.states, State { name, ..State::default() }))
        }
        Addition::Belief(id) => {
            let belief = Belief { name, ty: "bool".to_owned(), ..Belief::default() };
            Element::Belief(id, push(&mut agent_mut(design, id)?.beliefs, belief))
        }
        Addition::Device(id) => {
            let device = Device { name, kind: DeviceKind::TagReader, safe: None, at: None };
            Element::Device(id, push(&mut agent_mut(design, id)?.devices, device))
        }
    })
}

/// A name such as `State2` that nothing in the same scope has.
fn unused_name(design: &Design, addition: Addition) -> String {
    let (stem, scope) = match addition {
        Addition::Agent => ("Agent", None),
        Addition::Message => ("message", None),
        Addition::List => ("list", None),
        Addition::Resource => ("resource", None),
        Addition::Property => ("property", None),
        Addition::Device(_) => ("device", None),
        Addition::State(id) => ("State", Some(id)),
        Addition::Belief(id) => ("belief", Some(id)),
    };
    let neighbours = design.elements().into_iter().filter(|it| scope.is_none() || it.agent() == scope);
    let taken: HashSet<_> = neighbours.filter_map(|element| design.name_of(element)).collect();
    (1_u32..)
        .map(|number| format!("{stem}{number}"))
        .find(|name| !taken.contains(&**name))
        .unwrap_or_default()
}

/// Draws a link between two agents, or a transition between two states.
pub fn connect(design: &mut Design, from: Element, to: Element) -> Option<Element> {
    let (source, target) = (design.name_of(from)?.to_owned(), design.name_of(to)?.to_owned());
    match (from, to) {
        (Element::Agent(_), Element::Agent(_)) if from != to => {
            let drawn = design.links.iter().position(|link| link.from == source && link.to == target);
            let link = Link::new(source, target);
            Some(Element::Link(drawn.map_or_else(|| push(&mut design.links, link), Into::into)))
        }
        (Element::State(agent, _), Element::State(..)) => add_arrow(design, agent, source, Some(target)),
        _ => None,
    }
}

pub fn add_arrow(design: &mut Design, agent: AgentId, from: String, to: Option<String>) -> Option<Element> {
    let arrow = Arrow { from, to, ..Arrow::default() };
    Some(Element::Arrow(agent, push(&mut agent_mut(design, agent)?.transitions, arrow)))
}

/// Deletes an element with the arrows and links that end on it. Labels that name it are left for
/// the compiler to point out.
pub fn delete(design: &mut Design, element: Element) -> Option<()> {
    match element {
        Element::Design => {}
        Element::Message(id) => drop(take(&mut design.messages, id.index())),
        Element::List(id) => drop(take(&mut design.lists, id.index())),
        Element::Constant(id) => drop(take(&mut design.constants, id.index())),
        Element::Schedule(id) => drop(take(&mut design.schedules, id.index())),
        Element::Input(id) => drop(take(&mut design.inputs, id.index())),
        Element::Person(id) => drop(take(&mut design.people, id.index())),
        Element::Goal(agent, id) => drop(take(&mut agent_mut(design, agent)?.goals, id.index())),
        Element::Plan(agent, id) => drop(take(&mut agent_mut(design, agent)?.plans, id.index())),
        Element::Machine(agent, id) => drop(take(&mut agent_mut(design, agent)?.machines, id.index())),
        Element::Resource(id) => drop(take(&mut design.resources, id.index())),
        Element::Link(id) => drop(take(&mut design.links, id.index())),
        Element::Property(id) => drop(take(&mut design.properties, id.index())),
        Element::Device(agent, id) => drop(take(&mut agent_mut(design, agent)?.devices, id.index())),
        Element::Belief(agent, id) => drop(take(&mut agent_mut(design, agent)?.beliefs, id.index())),
        Element::Arrow(agent, id) => drop(take(&mut agent_mut(design, agent)?.transitions, id.index())),
        Element::Agent(id) => {
            let name = take(&mut design.agents, id.index())?.name;
            if design.agents.iter().all(|other| other.name != name) {
                design.links.retain(|link| link.from != name && link.to != name);
            }
        }
        Element::State(agent, id) => {
            let agent = agent_mut(design, agent)?;
            let name = take(&mut agent.states, id.index())?.name;
            if agent.states.iter().all(|other| other.name != name) {
                agent.transitions.retain(|arrow| arrow.from != name && arrow.to.as_ref() != Some(&name));
                if agent.initial == name {
                    agent.initial.clear();
                }
            }
        }
    }
    Some(())
}

/// Where a node's position or an arrow's bend is stored.
pub fn layout_of(design: &mut Design, element: Element) -> Option<&mut Option<Point>> {
    Some(match element {
        Element::Resource(id) => &mut design.resources.get_mut(id.index())?.at,
        Element::Agent(id) => &mut agent_mut(design, id)?.at,
        Element::Device(agent, id) => &mut agent_mut(design, agent)?.devices.get_mut(id.index())?.at,
        Element::State(agent, id) => &mut agent_mut(design, agent)?.states.get_mut(id.index())?.at,
        Element::Arrow(agent, id) => &mut arrow_mut(design, agent, id)?.bend,
        _ => return None,
    })
}

pub fn exists(design: &Design, element: Element) -> bool {
    match element {
        Element::Link(id) => id.index() < design.links.len(),
        Element::Arrow(..) => label_of(design, element).is_some(),
        _ => design.name_of(element).is_some(),
    }
}

pub fn label_of(design: &Design, element: Element) -> Option<&str> {
    let Element::Arrow(agent, id) = element else { return None };
    Some(&design.agent(agent)?.transitions.get(id.index())?.label)
}

/// The design with no positions: two that agree in this have the same verdicts.
pub fn without_layout(design: &Design) -> Design {
    let mut design = design.clone();
    design.resources.iter_mut().for_each(|resource| resource.at = None);
    for agent in &mut design.agents {
        agent.at = None;
        agent.devices.iter_mut().for_each(|device| device.at = None);
        agent.states.iter_mut().for_each(|state| state.at = None);
        agent.transitions.iter_mut().for_each(|arrow| arrow.bend = None);
    }
    design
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

fn take<T>(items: &mut Vec<T>, index: usize) -> Option<T> {
    (index < items.len()).then(|| items.remove(index))
}
