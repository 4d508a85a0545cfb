//! Checks what a design declares: names, messages, links, beliefs, devices and properties.

use std::collections::HashMap;

use super::terms::Scope;
use super::{Agent, Field, Link, Property, Resolver, Type, find, find_agent, whole};
use crate::design::{self, Element};
use crate::expr::Expr;
use crate::id::{AgentId, StateId, with_ids};
use crate::label::{parse_claim, parse_fields, parse_type, parse_value};
use crate::problem::{Mistake, Problem};
use crate::value::Value;

const MOST_SLOTS: u32 = 64;

impl Resolver<'_> {
    pub(super) fn declarations(&mut self) {
        let design = self.design;
        if design.agents.is_empty() {
            self.problems.push(Problem::new(Element::Design, "there are no agents yet"));
        }
        self.names();
        for (id, message) in with_ids(&design.messages) {
            let fields = self.fields(&message.fields);
            let fields = self.keep(Element::Message(id), &message.fields, fields);
            // A nameless field marks a message whose uses cannot be checked.
            let broken = || vec![Field { name: String::new(), ty: Type::Broken }];
            self.resolved.messages.push(fields.unwrap_or_else(broken));
        }
        for (id, resource) in with_ids(&design.resources) {
            if resource.capacity == 0 {
                self.problems.push(Problem::new(Element::Resource(id), "its capacity must be at least 1"));
            }
        }
        self.links();
        for (id, agent) in with_ids(&design.agents) {
            let agent = self.agent(id, agent);
            self.resolved.agents.push(agent);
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

    fn fields(&self, text: &str) -> Result<Vec<Field>, Mistake> {
        let mut fields: Vec<Field> = Vec::new();
        for (name, ty) in parse_fields(text)? {
            if fields.iter().any(|field| field.name == name.text) {
                return Err(Mistake::new(&name.span, format!("two fields are called `{}`", name.text)));
            }
            fields.push(Field { name: name.text, ty: Type::resolve(self.design, &ty)? });
        }
        Ok(fields)
    }

    fn links(&mut self) {
        let design = self.design;
        for (id, link) in with_ids(&design.links) {
            let element = Element::Link(id);
            if !(1..=MOST_SLOTS).contains(&link.slots) {
                self.problems.push(Problem::new(element, format!("a link has from 1 to {MOST_SLOTS} slots")));
            }
            let ends =
                [&link.from, &link.to].map(|end| self.keep(element, end, find_agent(design, &whole(end))));
            let [Some(from), Some(to)] = ends else { continue };
            if self.resolved.links.iter().any(|other| (other.from, other.to) == (from, to)) {
                self.problems
                    .push(Problem::new(element, "there is such a link already; give that one more slots"));
            }
            self.resolved.links.push(Link { id, from, to });
        }
    }

    fn agent(&mut self, id: AgentId, agent: &design::Agent) -> Agent {
        for (device_id, device) in with_ids(&agent.devices) {
            let choices = device.kind.commands();
            let message = match device.safe {
                Some(_) if choices.is_empty() => format!("a {} has no safe state", device.kind.noun()),
                safe if !choices.is_empty() && !choices.iter().any(|(_, state)| Some(*state) == safe) => {
                    let words: Vec<_> = choices.iter().map(|(_, state)| format!("{state:?}")).collect();
                    format!(
                        "choose its safe state, where it goes when the node stops: {}",
                        words.join(" or ")
                    )
                }
                _ => continue,
            };
            self.problems.push(Problem::new(Element::Device(id, device_id), message));
        }
        let beliefs =
            with_ids(&agent.beliefs).map(|(at, it)| self.belief(Element::Belief(id, at), it)).collect();
        let element = Element::Agent(id);
        let initial = if agent.states.is_empty() || agent.initial.is_empty() {
            let message =
                if agent.states.is_empty() { "it has no states yet" } else { "it has no initial state" };
            self.problems.push(Problem::new(element, message));
            None
        } else {
            self.state(element, agent, &agent.initial)
        };
        Agent { beliefs, initial: initial.unwrap_or(StateId(0)), arrows: Vec::new() }
    }

    pub(super) fn state(&mut self, element: Element, agent: &design::Agent, name: &str) -> Option<StateId> {
        let found =
            find(&whole(name), &format!("a state of {}", agent.name), agent.states.iter().map(|it| &it.name));
        self.keep(element, name, found)
    }

    fn belief(&mut self, element: Element, belief: &design::Belief) -> (Type, Value) {
        let ty = parse_type(&belief.ty).and_then(|syntax| Type::resolve(self.design, &syntax));
        let ty = self.keep(element, &belief.ty, ty).unwrap_or(Type::Broken);
        let initial = self.initial_value(&ty, &belief.initial);
        let initial = self.keep(element, &belief.initial, initial).unwrap_or_default();
        (ty, initial)
    }

    fn initial_value(&self, ty: &Type, text: &str) -> Result<Value, Mistake> {
        let (values, span) = (ty.values(), 0..text.len());
        if text.trim().is_empty() || *ty == Type::Broken {
            return Ok(values.into_iter().next().unwrap_or_default());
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
        match Scope::of_constant(self).term_of(&parse_value(text)?, ty)? {
            Expr::Const(value) if ty.is_open() || values.contains(&value) => Ok(value),
            Expr::Const(_) => Err(Mistake::new(&span, "the initial value is outside the belief's range")),
            _ => Err(Mistake::new(&span, "an initial value must be a constant")),
        }
    }

    pub(super) fn properties(&mut self) {
        for (id, property) in with_ids(&self.design.properties) {
            let resolved = parse_claim(&property.claim).and_then(|claim| {
                let condition = Scope::of_property(self).term_of(&claim.condition, &Type::Bool)?;
                Ok(Property { form: claim.form, condition, every_step: claim.every_step })
            });
            let resolved = self.keep(Element::Property(id), &property.claim, resolved);
            self.resolved.properties.extend(resolved);
        }
    }
}
