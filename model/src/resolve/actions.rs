//! Resolves actions.

use super::behaviour::{Within, answer_words};
use super::goals::find_goal;
use super::lookup::Scope;
use super::terms::field_key;
use super::types::refuse_repeats;
use super::{Action, Question, Ref, RegionId, Send, TIMEOUT, Type, find};
use crate::expr::{Expr, Op};
use crate::id::{AgentId, BeliefId, DeviceId, PersonId};
use crate::label::syntax::{self, Name, Sending, Term, TermKind};
use crate::problem::Mistake;

type Audience = (Vec<Expr<Ref>>, Vec<AgentId>, Option<Expr<Ref>>);

impl Within<'_> {
    pub(super) fn action(
        &mut self,
        scope: &Scope,
        region: RegionId,
        action: &syntax::Action,
        text: &str,
    ) -> Result<Action, Mistake> {
        let drawn = self.drawn;
        let any = |parts: &[Term]| {
            parts.iter().map(|part| Ok(scope.term(part, None)?.0)).collect::<Result<_, Mistake>>()
        };
        match action {
            syntax::Action::Assign { target, value } => {
                self.assignment(scope, target, &|wanted| scope.term_of(value, wanted))
            }
            syntax::Action::Send { how, message, fields, to } => {
                let (id, declared) = self.message(message, Some(fields.len()))?;
                let fields = fields
                    .iter()
                    .zip(declared)
                    .map(|(term, field)| scope.term_of(term, &field.ty))
                    .collect::<Result<_, _>>()?;
                let sender = Term {
                    kind: TermKind::Name(Name { text: "sender".to_owned(), ..message.clone() }),
                    span: message.span.clone(),
                };
                let receiver = to.as_ref().unwrap_or(&sender);
                let (to, agents, list) = match how {
                    Sending::Broadcast => self.audience(scope, receiver)?,
                    _ => self.receivers(scope, receiver).map(|(to, agents)| (to, agents, None))?,
                };
                let among = list.map(|list| (list, text[receiver.span.clone()].to_owned()));
                agents.iter().try_for_each(|&agent| self.link(self.agent, agent, &receiver.span))?;
                Ok(Action::Send(Send {
                    message: id,
                    fields,
                    to,
                    agents,
                    among,
                    is_reply: *how == Sending::Reply,
                }))
            }
            syntax::Action::Command { device, command, arguments } => {
                if let Some(call) = self.call(scope, device, command, arguments) {
                    return call;
                }
                let id: DeviceId = find(
                    device,
                    &format!("a device of {}", drawn.name),
                    drawn.devices.iter().map(|it| &it.name),
                )?;
                super::devices::command(scope, drawn.devices[id.index()].kind, id, command, arguments)
            }
            syntax::Action::Ask { person, selector, parts, answers, within } => {
                refuse_repeats(answers)?;
                if let Some(answer) = answers.iter().find(|answer| answer.text == TIMEOUT) {
                    return Err(Mistake::new(
                        &answer.span,
                        "`timeout` is what happens when there is no answer",
                    ));
                }
                let (person, selector) = self.addressee(scope, person, selector.as_ref())?;
                let answers = answer_words(answers).into_iter().map(str::to_owned).collect();
                self.questions.push(Question { person, region, answers, millis: scope.millis(within)? });
                Ok(Action::Ask(self.questions.len() - 1, selector, any(parts)?))
            }
            syntax::Action::Tell { person, selector, parts } => {
                let (person, selector) = self.addressee(scope, person, selector.as_ref())?;
                Ok(Action::Tell(person, selector, any(parts)?))
            }
            syntax::Action::Tasks { person, selector, list } => {
                let (person, selector) = self.addressee(scope, person, selector.as_ref())?;
                match scope.term(list, None)? {
                    (tasks, Type::List(_) | Type::Any) => Ok(Action::Tasks(person, selector, tasks)),
                    (_, other) => Err(scope.not_a(list, "a list of tasks", &other)),
                }
            }
            syntax::Action::Post(goal) => find_goal(drawn, goal).map(Action::Post),
            syntax::Action::Drop(goal) => find_goal(drawn, goal).map(Action::Drop),
            syntax::Action::Release(name) => self.resource(name).map(Action::Release),
            syntax::Action::Log(level, parts) => Ok(Action::Log(*level, any(parts)?)),
        }
    }

    fn addressee(
        &self,
        scope: &Scope,
        person: &Name,
        selector: Option<&Term>,
    ) -> Result<(PersonId, Option<Expr<Ref>>), Mistake> {
        let person = find(person, "a declared person", self.resolver.design.people.iter())?;
        let Some(term) = selector else { return Ok((person, None)) };
        match scope.term(term, None)? {
            (_, ty @ (Type::Bool | Type::List(_) | Type::Table(..) | Type::Record(_) | Type::Duration)) => {
                Err(scope.not_a(term, "a number, a text or a name that picks a person", &ty))
            }
            (selector, _) => Ok((person, Some(selector))),
        }
    }

    /// An assignment to an item or a field is one to the whole belief, with that part replaced.
    fn assignment(
        &self,
        scope: &Scope,
        target: &Term,
        value: &dyn Fn(&Type) -> Result<Expr<Ref>, Mistake>,
    ) -> Result<Action, Mistake> {
        let whole = match &target.kind {
            TermKind::Name(name) => {
                let id: BeliefId = find(
                    name,
                    &format!("a belief of {}", self.drawn.name),
                    self.drawn.beliefs.iter().map(|it| &it.name),
                )?;
                if let Some(reasoner) = &self.drawn.beliefs[id.index()].reasoner {
                    let message = format!("a {} works out its own value, and cannot be set", reasoner.noun());
                    return Err(Mistake::new(&name.span, message));
                }
                return Ok(Action::Assign(id, value(&scope.term(target, None)?.1)?));
            }
            TermKind::Member(whole, _) => whole,
            TermKind::Apply(Op::Item, operands) => &operands[0],
            _ => {
                return Err(Mistake::new(
                    &target.span,
                    "only a belief, or an item or field of one, can be set",
                ));
            }
        };
        self.assignment(scope, whole, &|_| {
            let (part, ty) = scope.term(target, None)?;
            let key = match (&target.kind, part) {
                (TermKind::Member(_, field), _) => field_key(&field.text),
                (_, Expr::Apply(_, mut operands)) => operands.swap_remove(1),
                _ => Expr::bool(false),
            };
            Ok(Expr::apply(Op::With, vec![scope.term(whole, None)?.0, key, value(&ty)?]))
        })
    }

    /// All the other instances that a broadcast can reach, and the list that picks among them, if any.
    fn audience(&self, scope: &Scope, to: &Term) -> Result<Audience, Mistake> {
        let refusal =
            || Mistake::new(&to.span, "a broadcast goes to an agent, by its name, or to a list of instances");
        let (list, Type::Agents(agents), Type::List(_)) = scope
            .collection(to)
            .map_err(|mistake| if scope.term(to, None).is_ok() { refusal() } else { mistake })?
        else {
            return Err(refusal());
        };
        let all = agents.iter().flat_map(|&agent| self.resolver.resolved.instances_of(agent));
        let others =
            all.filter(|&other| other != self.instance).map(|other| scope.reference(other).0).collect();
        let is_whole = matches!(&to.kind, TermKind::Name(name) if scope.agent(&name.text).is_some());
        Ok((others, agents, Some(list).filter(|_| !is_whole)))
    }

    fn receivers(&self, scope: &Scope, to: &Term) -> Result<(Vec<Expr<Ref>>, Vec<AgentId>), Mistake> {
        let resolved = &self.resolver.resolved;
        let (receiver, ty) = scope.term(to, None)?;
        match ty {
            Type::Agents(_) if resolved.is_open(&receiver) => Err(Mistake::new(
                &to.span,
                "the receiver depends on open data; store it in a belief of an agent's type first",
            )),
            Type::Agents(agents) => Ok((vec![receiver], agents)),
            Type::Any => Ok((Vec::new(), Vec::new())),
            Type::List(item) if matches!(*item, Type::Agents(_)) => Err(Mistake::new(
                &to.span,
                "this agent has several instances; pick one, as in `Door[index]`, or use `broadcast`",
            )),
            other => Err(scope.not_a(to, "an agent", &other)),
        }
    }
}
