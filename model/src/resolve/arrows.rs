//! Resolves the labels of drawn transitions.

use std::collections::HashSet;

use super::terms::Scope;
use super::{Action, Arrow, Field, NOBODY, Ref, Resolver, Trigger, Type, find, find_agent, whole};
use crate::design::{self, Element, StateKind};
use crate::device::DeviceKind;
use crate::expr::{Expr, Op};
use crate::id::{AgentId, ArrowId, BeliefId, DeviceId, LinkId, MessageId, ResourceId, with_ids};
use crate::label::parse_label;
use crate::label::syntax::{self, Label, Name, Term, TermKind};
use crate::problem::{Mistake, Problem};

/// Which agents send which messages anywhere in their labels.
type Senders<'a> = HashSet<(AgentId, &'a str)>;

impl Resolver<'_> {
    pub(super) fn arrows(&mut self) {
        let design = self.design;
        let mut labels = Vec::new();
        for (agent, drawn) in with_ids(&design.agents) {
            for (id, arrow) in with_ids(&drawn.transitions) {
                let label = self.keep(Element::Arrow(agent, id), &arrow.label, parse_label(&arrow.label));
                labels.push((agent, id, label));
            }
        }
        let mut senders = Senders::new();
        for (agent, _, label) in &labels {
            for action in label.iter().flat_map(|label| &label.actions) {
                if let syntax::Action::Send { message, .. } = action {
                    senders.insert((*agent, &message.text));
                }
            }
        }
        for (agent, id, label) in &labels {
            let arrow = self.arrow(*agent, *id, label.as_ref(), &senders);
            self.resolved.agents[agent.index()].arrows.extend(arrow);
        }
    }

    fn arrow(
        &mut self,
        agent: AgentId,
        id: ArrowId,
        label: Option<&Label>,
        senders: &Senders,
    ) -> Option<Arrow> {
        let drawn = &self.design.agents[agent.index()];
        let (arrow, element) = (&drawn.transitions[id.index()], Element::Arrow(agent, id));
        let from = self.state(element, drawn, &arrow.from);
        let to = arrow.to.as_ref().map(|to| self.state(element, drawn, to));
        if from.is_some_and(|from| drawn.states[from.index()].kind == StateKind::Final) {
            self.problems
                .push(Problem::new(element, "a final state has no transitions; mark the state idle instead"));
        }
        let label = label?;
        let mut within = Within {
            resolver: self,
            agent,
            drawn,
            scope: Scope::of_label(self, agent),
            mistakes: Vec::new(),
        };
        let parts = within.label(label, senders);
        let mistakes = within.mistakes;
        self.problems.extend(mistakes.into_iter().map(|mistake| mistake.at(element, &arrow.label)));
        let (trigger, guard, actions) = parts?;
        let condition =
            if let syntax::Trigger::When(condition) = &label.trigger { Some(condition) } else { None };
        let texts: Vec<_> =
            condition.into_iter().chain(&label.guard).map(|term| &arrow.label[term.span.clone()]).collect();
        Some(Arrow {
            id,
            from: from?,
            to: to.flatten(),
            trigger,
            guard,
            guard_text: texts.join(" and "),
            actions,
        })
    }
}

/// Resolves one label.
struct Within<'a> {
    resolver: &'a Resolver<'a>,
    agent: AgentId,
    drawn: &'a design::Agent,
    scope: Scope<'a>,
    mistakes: Vec<Mistake>,
}

impl Within<'_> {
    fn keep<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    fn label(&mut self, label: &Label, senders: &Senders) -> Option<(Trigger, Expr<Ref>, Vec<Action>)> {
        let trigger = self.trigger(&label.trigger, senders);
        let trigger = self.keep(trigger);
        if let (None, syntax::Trigger::Message { fields, .. } | syntax::Trigger::Device { fields, .. }) =
            (trigger, &label.trigger)
        {
            // The rest of the label can still be checked.
            let names = fields.iter().map(|name| name.text.clone()).chain(["sender".to_owned()]);
            self.scope.locals = names.map(|name| (name, Ref::Tag, Type::Broken)).collect();
        }
        let mut conditions = Vec::new();
        if let syntax::Trigger::When(condition) = &label.trigger {
            conditions.extend(self.keep(self.scope.term_of(condition, &Type::Bool)));
        }
        if let Some(guard) = &label.guard {
            conditions.extend(self.keep(self.scope.term_of(guard, &Type::Bool)));
        }
        let guard = conditions.into_iter().reduce(|all, next| Expr::apply(Op::And, vec![all, next]));
        let actions = label.actions.iter().filter_map(|action| self.keep(self.action(action))).collect();
        Some((trigger?, guard.unwrap_or(Expr::bool(true)), actions))
    }

    fn trigger(&mut self, trigger: &syntax::Trigger, senders: &Senders) -> Result<Trigger, Mistake> {
        let design = self.resolver.design;
        match trigger {
            syntax::Trigger::After { millis } => Ok(Trigger::After(*millis)),
            syntax::Trigger::When(_) => Ok(Trigger::When),
            syntax::Trigger::Acquire(name) => self.resource(name).map(Trigger::Acquire),
            syntax::Trigger::Message { message, fields, from } => {
                let id = self.message(message)?;
                let declared = &self.resolver.resolved.messages[id.index()];
                if !fields.is_empty() {
                    check_count(message, declared, fields.len())?;
                }
                for (at, name) in fields.iter().enumerate() {
                    self.bind(
                        name,
                        Ref::MessageField(id, at),
                        declared.get(at).map_or(Type::Broken, |it| it.ty.clone()),
                    )?;
                }
                let from = match from {
                    Some(name) => {
                        let from = find_agent(design, name)?;
                        self.link(from, self.agent, name)?;
                        Some(from)
                    }
                    None => None,
                };
                let links = self.resolver.resolved.links.iter().filter(|link| link.to == self.agent);
                let possible = links.map(|link| link.from).filter(|&agent| {
                    from.map_or(senders.contains(&(agent, message.text.as_str())), |from| from == agent)
                });
                let names = possible.map(|agent| design.agents[agent.index()].name.clone()).collect();
                self.scope.locals.push(("sender".to_owned(), Ref::Sender, Type::Symbols(names)));
                Ok(Trigger::Message(id, from))
            }
            syntax::Trigger::Device { device, event, fields } => {
                let (id, kind) = self.device(device)?;
                let events = match kind {
                    DeviceKind::TagReader => vec![("arrived", Trigger::Arrived(id))],
                    _ if kind.is_actuator() => {
                        vec![("done", Trigger::Done(id)), ("failed", Trigger::Failed(id))]
                    }
                    _ => {
                        let example = format!("when {} == {}", device.text, kind.reports()[0]);
                        let message = format!("a {} has a state, not events; write `{example}`", kind.noun());
                        return Err(Mistake::new(&(device.span.start..event.span.end), message));
                    }
                };
                let trigger = pick(event, kind, "events", &events)?;
                match (trigger, fields.as_slice()) {
                    (_, []) => {}
                    (Trigger::Arrived(_), [tag]) => self.bind(tag, Ref::Tag, Type::Tag)?,
                    (_, [.., extra]) => {
                        return Err(Mistake::new(&extra.span, format!("`{}` has no such field", event.text)));
                    }
                }
                Ok(trigger)
            }
        }
    }

    fn bind(&mut self, name: &Name, source: Ref, ty: Type) -> Result<(), Mistake> {
        if name.text == "_" {
            return Ok(());
        }
        if self.scope.knows(name) {
            let message =
                format!("`{}` already means something here; give the field another name", name.text);
            return Err(Mistake::new(&name.span, message));
        }
        self.scope.locals.push((name.text.clone(), source, ty));
        Ok(())
    }

    fn action(&self, action: &syntax::Action) -> Result<Action, Mistake> {
        match action {
            syntax::Action::Assign { belief, value } => {
                let names = self.drawn.beliefs.iter().map(|it| &it.name);
                let id: BeliefId = find(belief, &format!("a belief of {}", self.drawn.name), names)?;
                let (ty, _) = &self.resolver.resolved.agents[self.agent.index()].beliefs[id.index()];
                Ok(Action::Assign(id, self.scope.term_of(value, ty)?))
            }
            syntax::Action::Send { message, fields, to } => self.send(message, fields, to),
            syntax::Action::Command { device, command } => {
                let (id, kind) = self.device(device)?;
                Ok(Action::Command(id, pick(command, kind, "commands", kind.commands())?))
            }
            syntax::Action::Release(name) => self.resource(name).map(Action::Release),
            syntax::Action::Log(level, parts) => {
                let parts = parts.iter().map(|part| Ok(self.scope.term(part, None)?.0));
                Ok(Action::Log(*level, parts.collect::<Result<_, Mistake>>()?))
            }
        }
    }

    fn send(&self, message: &Name, fields: &[Term], to: &Name) -> Result<Action, Mistake> {
        let design = self.resolver.design;
        let id = self.message(message)?;
        let declared = &self.resolver.resolved.messages[id.index()];
        check_count(message, declared, fields.len())?;
        let fields = fields.iter().zip(declared).map(|(term, field)| self.scope.term_of(term, &field.ty));
        let fields = fields.collect::<Result<_, _>>()?;
        if !self.scope.knows(to) && to.text != "sender" {
            find_agent(design, to)?;
        }
        let (receiver, ty) =
            self.scope.term(&Term { kind: TermKind::Path(vec![to.clone()]), span: to.span.clone() }, None)?;
        let not_an_agent = || Mistake::new(&to.span, format!("expected an agent, but this is {ty}"));
        if !matches!(ty, Type::Symbols(_) | Type::Broken) {
            return Err(not_an_agent());
        }
        let links = ty.members().iter().filter(|name| *name != NOBODY).map(|name| {
            self.link(self.agent, find_agent(design, &whole(name)).map_err(|_| not_an_agent())?, to)
        });
        Ok(Action::Send { message: id, fields, to: receiver, links: links.collect::<Result<_, _>>()? })
    }

    fn link(&self, from: AgentId, to: AgentId, blame: &Name) -> Result<LinkId, Mistake> {
        let link = self.resolver.resolved.links.iter().find(|link| (link.from, link.to) == (from, to));
        let name = |agent: AgentId| &self.resolver.design.agents[agent.index()].name;
        link.map(|link| link.id).ok_or_else(|| {
            Mistake::new(
                &blame.span,
                format!("there is no link from {} to {}; add one", name(from), name(to)),
            )
        })
    }

    fn message(&self, name: &Name) -> Result<MessageId, Mistake> {
        find(name, "a declared message", self.resolver.design.messages.iter().map(|it| &it.name))
    }

    fn resource(&self, name: &Name) -> Result<ResourceId, Mistake> {
        find(name, "a resource", self.resolver.design.resources.iter().map(|it| &it.name))
    }

    fn device(&self, name: &Name) -> Result<(DeviceId, DeviceKind), Mistake> {
        let devices = &self.drawn.devices;
        let id: DeviceId =
            find(name, &format!("a device of {}", self.drawn.name), devices.iter().map(|it| &it.name))?;
        Ok((id, devices[id.index()].kind))
    }
}

fn check_count(message: &Name, declared: &[Field], given: usize) -> Result<(), Mistake> {
    if declared.len() == given || declared.iter().any(|field| field.ty == Type::Broken) {
        return Ok(());
    }
    let names: Vec<_> = declared.iter().map(|field| field.name.as_str()).collect();
    let has =
        if names.is_empty() { "no fields".to_owned() } else { format!("the fields ({})", names.join(", ")) };
    Err(Mistake::new(&message.span, format!("`{}` has {has}, but this gives {given}", message.text)))
}

/// One of a device's events or commands.
fn pick<T: Copy>(name: &Name, kind: DeviceKind, what: &str, known: &[(&str, T)]) -> Result<T, Mistake> {
    known.iter().find(|(word, _)| *word == name.text).map(|(_, found)| *found).ok_or_else(|| {
        let words: Vec<_> = known.iter().map(|(word, _)| *word).collect();
        let message = match words.as_slice() {
            [] => format!("a {} has no {what}", kind.noun()),
            _ => format!("a {}'s {what} are `{}`", kind.noun(), words.join("` and `")),
        };
        Mistake::new(&name.span, message).near(&name.text, words)
    })
}
