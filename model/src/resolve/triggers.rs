//! Resolves triggers, and binds the names that they give to fields.

use super::behaviour::Within;
use super::lookup::Scope;
use super::{Field, Ref, Trigger, Type, find, find_agent, position};
use crate::expr::Expr;
use crate::id::{AgentId, DeviceId, MessageId, ResourceId, with_ids};
use crate::label::syntax::{self, Name};
use crate::problem::Mistake;

impl<'a> Within<'a> {
    pub(super) fn trigger(&self, scope: &mut Scope, trigger: &syntax::Trigger) -> Result<Trigger, Mistake> {
        match trigger {
            syntax::Trigger::After(term) => scope.millis(term).map(Trigger::After),
            syntax::Trigger::When(_) => Ok(Trigger::When),
            syntax::Trigger::Late => Ok(Trigger::AnyLate),
            syntax::Trigger::Acquire(name) => self.resource(name).map(Trigger::Acquire),
            syntax::Trigger::Operator(name) => {
                find(name, "a declared input", self.resolver.design.inputs.iter()).map(Trigger::Operator)
            }
            syntax::Trigger::Message { message, fields, from, late } => {
                self.on_message(scope, message, fields, from.as_ref(), *late)
            }
            syntax::Trigger::Event { source, event, fields } => {
                match (self.on_event(source, event)?, fields.as_slice()) {
                    (trigger, []) => Ok(trigger),
                    (trigger @ Trigger::Device(_, Some(event)), [tag]) if event.has_tag() => {
                        scope.bind(tag, (Expr::Read(Ref::Tag), Type::Tag)).map(|()| trigger)
                    }
                    (_, [.., extra]) => {
                        Err(Mistake::new(&extra.span, format!("`{}` has no such field", event.text)))
                    }
                }
            }
        }
    }

    fn on_message(
        &self,
        scope: &mut Scope,
        message: &Name,
        fields: &[Name],
        from: Option<&Name>,
        late: bool,
    ) -> Result<Trigger, Mistake> {
        let design = self.resolver.design;
        let (kind, declared) = self.message(message, Some(fields.len()).filter(|&count| count > 0))?;
        for (at, name) in fields.iter().enumerate() {
            let ty = declared
                .get(at)
                .filter(|field| !field.name.is_empty())
                .map_or(Type::Any, |field| field.ty.clone());
            scope.bind(name, (Expr::Read(Ref::MessageField(kind, at)), ty))?;
        }
        let from = from.map(|name| {
            find_agent(design, name).and_then(|from| self.link(from, self.agent, &name.span).map(|()| from))
        });
        let from = from.transpose()?;
        let can_send = |&agent: &AgentId| {
            self.resolver.resolved.links.contains_key(&(agent, self.agent))
                && self.overview.senders.contains(&(agent, message.text.as_str()))
        };
        let senders = from.map_or_else(
            || with_ids(&design.agents).map(|(agent, _)| agent).filter(can_send).collect(),
            |from| vec![from],
        );
        scope.locals.push(("sender".to_owned(), (Expr::Read(Ref::Sender(kind)), Type::Agents(senders))));
        Ok(Trigger::Message { kind, from, late })
    }

    fn on_event(&self, source: &Name, event: &Name) -> Result<Trigger, Mistake> {
        let (design, drawn) = (self.resolver.design, self.drawn);
        let endings =
            |trigger: &dyn Fn(bool) -> Trigger| [("done", trigger(true)), ("failed", trigger(false))];
        if let Some(goal) = position(&source.text, drawn.goals.iter().map(|it| &it.name)) {
            return pick(event, "a goal's events", &endings(&|done| Trigger::Goal { goal, done }));
        }
        if let Some(person) = position(&source.text, design.people.iter()) {
            let asked = self
                .overview
                .answers
                .iter()
                .filter(|(agent, asked, _)| *agent == self.agent && *asked == source.text);
            let mut answers: Vec<_> =
                asked.map(|&(.., word)| (word, Trigger::Answer(person, word.to_owned()))).collect();
            answers.sort_by_key(|(word, _)| *word);
            answers.dedup();
            return pick(
                event,
                &format!("the answers that {} asks of {}", drawn.name, source.text),
                &answers,
            );
        }
        let sources = drawn
            .devices
            .iter()
            .map(|it| &it.name)
            .chain(drawn.goals.iter().map(|it| &it.name))
            .chain(&design.people);
        let device: DeviceId =
            find(source, &format!("a device or goal of {}, or a person", drawn.name), sources)?;
        super::devices::trigger(drawn.devices[device.index()].kind, device, source, event)
    }

    /// Also checks the number of fields that are `given`.
    pub(super) fn message(
        &self,
        name: &Name,
        given: Option<usize>,
    ) -> Result<(MessageId, &'a [Field]), Mistake> {
        let id: MessageId =
            find(name, "a declared message", self.resolver.design.messages.iter().map(|it| &it.name))?;
        let declared = &self.resolver.resolved.messages[id.index()];
        match given {
            Some(given) if given != declared.len() && declared.iter().all(|field| !field.name.is_empty()) => {
                let names: Vec<_> = declared.iter().map(|field| field.name.as_str()).collect();
                let has = if names.is_empty() {
                    "no fields".to_owned()
                } else {
                    format!("the fields ({})", names.join(", "))
                };
                Err(Mistake::new(&name.span, format!("`{}` has {has}, but this gives {given}", name.text)))
            }
            _ => Ok((id, declared)),
        }
    }

    pub(super) fn resource(&self, name: &Name) -> Result<ResourceId, Mistake> {
        find(name, "a resource", self.resolver.design.resources.iter().map(|it| &it.name))
    }
}

/// One of a few fixed words. `what` is the subject of "… are".
pub fn pick<T: Clone>(name: &Name, what: &str, known: &[(&str, T)]) -> Result<T, Mistake> {
    known.iter().find(|(word, _)| *word == name.text).map(|(_, found)| found.clone()).ok_or_else(|| {
        let words: Vec<_> = known.iter().map(|(word, _)| *word).collect();
        let listed = if words.is_empty() { "none".to_owned() } else { format!("`{}`", words.join("`, `")) };
        Mistake::new(&name.span, format!("{what} are {listed}")).near(&name.text, words)
    })
}
