//! Checks what a design declares: names, instances, constants, messages, links, beliefs and devices.

use std::collections::HashMap;

use super::lookup::Scope;
use super::{Agent, Behaviour, Field, Instance, Resolver, Type, find_agent, keep, whole};
use crate::design::{self, Element, Link};
use crate::id::{AgentId, InstanceId, with_ids};
use crate::label::{parse_fields, parse_type, parse_value};
use crate::problem::{Mistake, Problem};
use crate::value::Value;

const MOST_UNITS: u32 = 1000;
const MOST_INSTANCES: u32 = 1000;
const MOST_INSTANCES_IN_ALL: usize = 10_000;

impl Resolver<'_> {
    pub(super) fn declarations(&mut self) {
        let design = self.design;
        if design.agents.is_empty() {
            self.problems.push(Problem::new(Element::Design, "there are no agents yet"));
        }
        self.names();
        self.instances();
        for (id, constant) in with_ids(&design.constants) {
            let value = parse_value(&constant.value)
                .and_then(|term| Scope::of_constant(self).typed_constant(&term, None));
            let value = keep(&mut self.problems, Element::Constant(id), &constant.value, value);
            self.constants.push(value.unwrap_or((Value::Missing, Type::Any)));
        }
        for (id, message) in with_ids(&design.messages) {
            let fields = parse_fields(&message.fields).and_then(|fields| self.fields(&fields));
            let fields = keep(&mut self.problems, Element::Message(id), &message.fields, fields);
            // A nameless field marks a message whose uses cannot be checked.
            self.resolved
                .messages
                .push(fields.unwrap_or_else(|| vec![Field { name: String::new(), ty: Type::Any }]));
        }
        for (id, resource) in with_ids(&design.resources) {
            if !(1..=MOST_UNITS).contains(&resource.capacity) {
                self.problems.push(Problem::new(
                    Element::Resource(id),
                    format!("its capacity must be from 1 to {MOST_UNITS}"),
                ));
            }
        }
        self.tables();
        self.links();
        self.policies();
        for (id, agent) in with_ids(&design.agents) {
            self.devices(id, agent);
            self.beliefs(id, agent);
            self.resolved.agents[id.index()].shape = self.shape(id, agent);
        }
    }

    fn names(&mut self) {
        let design = self.design;
        let mut seen = HashMap::new();
        for element in design.elements() {
            let (Some(name), Some(space)) = (design.name_of(element), element.namespace()) else { continue };
            let clash =
                std::iter::once(space).chain(space.neighbours()).find_map(|space| seen.get(&(space, name)));
            let error = match clash {
                Some(&other) => Some(design::NameError::Taken(design.describe(other))),
                None => element.check_spelling(name).err(),
            };
            if let Some(error) = error {
                self.problems.push(Mistake::new(&(0..name.len()), error.to_string()).at(element, name));
            }
            seen.entry((space, name)).or_insert(element);
        }
    }

    fn instances(&mut self) {
        for (agent, drawn) in with_ids(&self.design.agents) {
            let (first, mut count) = (self.resolved.instances.len(), drawn.instances);
            if !(1..=MOST_INSTANCES).contains(&count)
                || count > 1 && first + count as usize > MOST_INSTANCES_IN_ALL
            {
                let message = format!(
                    "an agent has from 1 to {MOST_INSTANCES} instances, and a design at most {MOST_INSTANCES_IN_ALL}"
                );
                self.problems.push(Problem::new(Element::Agent(agent), message));
                count = count.clamp(1, 2);
            }
            for index in 1..=count {
                let suffix = if count > 1 { format!("[{index}]") } else { String::new() };
                let name = Value::symbol(&format!("{}{suffix}", drawn.name));
                self.resolved
                    .instance_named
                    .insert(name.clone(), InstanceId::from(self.resolved.instances.len()));
                self.resolved.instances.push(Instance {
                    agent,
                    name,
                    suffix,
                    initial: Vec::new(),
                    behaviour: Behaviour::default(),
                });
            }
            let all =
                Value::List(self.resolved.instances[first..].iter().map(|it| it.name.clone()).collect());
            self.resolved.agents.push(Agent {
                instances: first..self.resolved.instances.len(),
                all,
                ..Agent::default()
            });
        }
    }

    fn links(&mut self) {
        let design = self.design;
        for (id, link) in with_ids(&design.links) {
            let element = Element::Link(id);
            if !(1..=Link::MOST_SLOTS).contains(&link.slots) {
                self.problems
                    .push(Problem::new(element, format!("a link has from 1 to {} slots", Link::MOST_SLOTS)));
            }
            let ends = [&link.from, &link.to]
                .map(|end| keep(&mut self.problems, element, end, find_agent(design, &whole(end))));
            let [Some(from), Some(to)] = ends else { continue };
            if self.resolved.links.insert((from, to), id).is_some() {
                self.problems
                    .push(Problem::new(element, "there is such a link already; give that one more slots"));
            }
        }
    }

    fn devices(&mut self, agent: AgentId, drawn: &design::Agent) {
        for (id, device) in with_ids(&drawn.devices) {
            let problem = |message| Problem::new(Element::Device(agent, id), message);
            self.problems.extend(super::devices::unsafe_choice(device).map(problem));
        }
    }

    fn beliefs(&mut self, agent: AgentId, drawn: &design::Agent) {
        for (id, belief) in with_ids(&drawn.beliefs) {
            let element = Element::Belief(agent, id);
            let ty = match &belief.reasoner {
                None => parse_type(&belief.ty).and_then(|syntax| self.ty(&syntax)),
                Some(reasoner) if belief.ty.is_empty() && belief.initial.is_empty() => {
                    Ok(self.reasoner_type(reasoner))
                }
                Some(reasoner) => Err(Mistake::new(
                    &(0..belief.ty.len()),
                    format!("a {} has no type or initial value", reasoner.noun()),
                )),
            };
            let ty = keep(&mut self.problems, element, &belief.ty, ty).unwrap_or(Type::Any);
            if belief.shared && matches!(belief.reasoner, Some(design::Reasoner::Graph(_))) {
                self.problems.push(Problem::new(
                    element,
                    "a knowledge graph is private; send the answers to its queries",
                ));
            }
            let values = ty.values(&self.resolved);
            for instance in self.resolved.instances_of(agent) {
                let initial = match &belief.reasoner {
                    Some(design::Reasoner::Recogniser(drawn)) => {
                        Ok(super::reasoners::recogniser::initial(drawn))
                    }
                    _ => self.initial_value(instance, &ty, &values, &belief.initial),
                };
                let initial = keep(&mut self.problems, element, &belief.initial, initial);
                self.resolved.instances[instance.index()].initial.push(initial.unwrap_or_default());
            }
            self.resolved.agents[agent.index()].beliefs.push(ty);
        }
    }

    fn initial_value(
        &self,
        instance: InstanceId,
        ty: &Type,
        values: &[Value],
        text: &str,
    ) -> Result<Value, Mistake> {
        let span = 0..text.len();
        if text.trim().is_empty() || *ty == Type::Any {
            return Ok(values.first().cloned().unwrap_or_else(|| ty.empty()));
        }
        // The field holds one value, so quotes may be left out.
        if !text.trim_start().starts_with('"') {
            match ty {
                Type::Text => return Ok(Value::Text(text.into())),
                Type::Tag => {
                    return text
                        .parse()
                        .map(Value::Tag)
                        .map_err(|error| Mistake::new(&span, format!("{error}")));
                }
                _ => {}
            }
        }
        match Scope::of_initial_value(self, instance).constant(&parse_value(text)?, ty)? {
            value if ty.is_open() || values.contains(&value) => Ok(value),
            _ => Err(Mistake::new(&span, "the initial value is outside the belief's range")),
        }
    }
}
