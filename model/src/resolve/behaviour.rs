//! Resolves everything that an instance does: its transitions, its states' actions, and its goals.

use std::collections::HashSet;

use super::lookup::Scope;
use super::reasoners::Reasoning;
use super::shape::find_state;
use super::{
    Action, Arrow, Behaviour, Guard, Question, Ref, RegionId, Resolver, Shape, TIMEOUT, Trigger, Type, keep,
};
use crate::design::{self, Element};
use crate::expr::{Expr, Op};
use crate::id::{AgentId, ArrowId, InstanceId, StateId, with_ids};
use crate::label::syntax::{self, Label};
use crate::label::{parse_actions, parse_label};
use crate::problem::{Mistake, Problem};

/// An agent's texts, parsed once for all its instances. One with a mistake is `None` or empty.
struct Parsed {
    labels: Vec<Option<Label>>,
    entry: Vec<Vec<syntax::Action>>,
    exit: Vec<Vec<syntax::Action>>,
}

/// What a trigger depends on in other labels.
#[derive(Default)]
pub struct Overview<'a> {
    /// Which agents send which messages.
    pub senders: HashSet<(AgentId, &'a str)>,
    /// The answers that each agent can get from each person.
    pub answers: Vec<(AgentId, &'a str, &'a str)>,
}

/// Resolves the labels of one instance.
pub struct Within<'a> {
    pub(super) resolver: &'a Resolver<'a>,
    pub overview: &'a Overview<'a>,
    pub instance: InstanceId,
    pub agent: AgentId,
    pub drawn: &'a design::Agent,
    pub questions: Vec<Question>,
    pub reasoners: Vec<Option<Reasoning>>,
    pub problems: Vec<Problem>,
}

impl Resolver<'_> {
    pub(super) fn behaviours(&mut self) {
        let design = self.design;
        let parsed: Vec<Parsed> =
            with_ids(&design.agents).map(|(agent, drawn)| self.parse(agent, drawn)).collect();
        let overview = overview(&parsed);
        for ((agent, drawn), parsed) in with_ids(&design.agents).zip(&parsed) {
            for instance in self.resolved.instances_of(agent) {
                let mut within = Within {
                    resolver: self,
                    overview: &overview,
                    instance,
                    agent,
                    drawn,
                    questions: Vec::new(),
                    reasoners: Vec::new(),
                    problems: Vec::new(),
                };
                let behaviour = within.behaviour(parsed);
                let problems = within.problems;
                self.resolved.instances[instance.index()].behaviour = behaviour;
                if !problems.is_empty() {
                    self.problems.extend(problems);
                    break;
                }
            }
        }
    }

    fn parse(&mut self, agent: AgentId, drawn: &design::Agent) -> Parsed {
        let mut actions = |text: fn(&design::State) -> &String| {
            let parse = |(id, state)| {
                keep(&mut self.problems, Element::State(agent, id), text(state), parse_actions(text(state)))
            };
            with_ids(&drawn.states).map(parse).map(Option::unwrap_or_default).collect()
        };
        let (entry, exit) = (actions(|state| &state.entry), actions(|state| &state.exit));
        let label = |(id, arrow): (_, &design::Arrow)| {
            keep(&mut self.problems, Element::Arrow(agent, id), &arrow.label, parse_label(&arrow.label))
        };
        Parsed { labels: with_ids(&drawn.transitions).map(label).collect(), entry, exit }
    }
}

fn overview(parsed: &[Parsed]) -> Overview<'_> {
    let mut overview = Overview::default();
    for (agent, parsed) in with_ids(parsed) {
        let in_labels = parsed.labels.iter().flatten().map(|label| &label.actions);
        for action in in_labels.chain(&parsed.entry).chain(&parsed.exit).flatten() {
            match action {
                syntax::Action::Send { message, .. } => _ = overview.senders.insert((agent, &message.text)),
                syntax::Action::Ask { person, answers, .. } => {
                    let answers = answer_words(answers).into_iter().chain([TIMEOUT]);
                    overview.answers.extend(answers.map(|answer| (agent, person.text.as_str(), answer)));
                }
                _ => {}
            }
        }
    }
    overview
}

pub fn answer_words(answers: &[syntax::Name]) -> Vec<&str> {
    if answers.is_empty() {
        vec!["yes", "no"]
    } else {
        answers.iter().map(|answer| answer.text.as_str()).collect()
    }
}

impl<'a> Within<'a> {
    pub fn scope(&self) -> Scope<'a> {
        Scope::of_condition(self.resolver, self.instance)
    }

    pub fn shape(&self) -> &'a Shape {
        &self.resolver.resolved.agents[self.agent.index()].shape
    }

    fn behaviour(&mut self, parsed: &Parsed) -> Behaviour {
        let (agent, drawn) = (self.agent, self.drawn);
        self.reasoners = self.reasoners();
        let mut behaviour = Behaviour {
            arrows: with_ids(&parsed.labels)
                .filter_map(|(id, label)| self.arrow(id, label.as_ref()))
                .collect(),
            goals: with_ids(&drawn.goals)
                .map(|(id, goal)| self.goal(Element::Goal(agent, id), goal))
                .collect(),
            contexts: with_ids(&drawn.plans)
                .map(|(id, plan)| self.condition(Element::Plan(agent, id), &plan.context, true))
                .collect(),
            ..Behaviour::default()
        };
        let scope = self.scope().for_actions();
        for (id, state) in with_ids(&drawn.states) {
            let (element, region) = (Element::State(agent, id), self.shape().state(id).region);
            behaviour.entry.push(self.actions(
                element,
                &state.entry,
                &scope,
                region,
                &parsed.entry[id.index()],
            ));
            behaviour.exit.push(self.actions(element, &state.exit, &scope, region, &parsed.exit[id.index()]));
        }
        self.refuse_recursion(&behaviour);
        Behaviour {
            questions: std::mem::take(&mut self.questions),
            reasoners: std::mem::take(&mut self.reasoners),
            ..behaviour
        }
    }

    fn actions(
        &mut self,
        element: Element,
        text: &str,
        scope: &Scope,
        region: RegionId,
        actions: &[syntax::Action],
    ) -> Vec<Action> {
        let resolve = |action| {
            let resolved = self.action(scope, region, action, text);
            keep(&mut self.problems, element, text, resolved)
        };
        actions.iter().filter_map(resolve).collect()
    }

    fn arrow(&mut self, id: ArrowId, label: Option<&Label>) -> Option<Arrow> {
        let (arrow, element) = (&self.drawn.transitions[id.index()], Element::Arrow(self.agent, id));
        let mut end = |name: &String| keep(&mut self.problems, element, name, find_state(self.drawn, name));
        let (from, to) = (end(&arrow.from), arrow.to.as_ref().and_then(end));
        let (label, mut scope) = (label?, self.scope());
        let trigger = self.trigger(&mut scope, &label.trigger);
        let trigger = keep(&mut self.problems, element, &arrow.label, trigger);
        if let (None, syntax::Trigger::Message { fields, .. } | syntax::Trigger::Event { fields, .. }) =
            (&trigger, &label.trigger)
        {
            // The rest of the label can still be checked.
            let names = fields.iter().map(|name| name.text.clone()).chain(["sender".to_owned()]);
            scope.locals = names.map(|name| (name, (Expr::bool(false), Type::Any))).collect();
        }
        let condition =
            if let syntax::Trigger::When(condition) = &label.trigger { Some(condition) } else { None };
        let terms: Vec<_> = condition.into_iter().chain(&label.guard).collect();
        let resolve = |term: &&syntax::Term| {
            keep(&mut self.problems, element, &arrow.label, scope.term_of(term, &Type::Bool))
        };
        let guard = Guard {
            expr: Expr::apply(Op::And, terms.iter().filter_map(resolve).collect()),
            text: terms.iter().map(|term| &arrow.label[term.span.clone()]).collect::<Vec<_>>().join(" and "),
        };
        let region = from.map_or(RegionId(0), |from| self.shape().state(from).region);
        let actions = self.actions(element, &arrow.label, &scope.for_actions(), region, &label.actions);
        let (from, trigger) = (from?, trigger?);
        if matches!(trigger, Trigger::When | Trigger::Acquire(_)) {
            self.refuse_unwatchable(element, &guard.expr);
        }
        self.problems
            .extend(self.misplacement(from, to, &trigger).map(|message| Problem::new(element, message)));
        Some(Arrow { id, from, to, trigger, guard, actions })
    }

    /// An open part of a watched condition is asked again only when data is set, so it would miss a
    /// change of state.
    pub(super) fn refuse_unwatchable(&mut self, element: Element, condition: &Expr<Ref>) {
        let is_activity = |read: &Ref| matches!(read, Ref::State(..) | Ref::Goal(..) | Ref::Plan(..));
        match condition {
            Expr::Apply(Op::Not | Op::And | Op::Or, operands) => {
                operands.iter().for_each(|operand| self.refuse_unwatchable(element, operand))
            }
            _ if condition.reads(is_activity) && self.resolver.resolved.is_open(condition) => {
                let message = "in a condition that is watched for, join a state, goal or plan to open data \
                               only with `and`, `or` and `not`";
                self.problems.push(Problem::new(element, message));
            }
            _ => {}
        }
    }

    fn misplacement(&self, from: StateId, to: Option<StateId>, trigger: &Trigger) -> Option<&'static str> {
        let state = self.shape().state(from);
        if self.drawn.states[from.index()].kind.is_end() {
            Some("a final state has no transitions; mark the state idle instead")
        } else if to.is_some_and(|to| self.shape().state(to).region != state.region) {
            Some("a transition stays within one machine or plan")
        } else if matches!(trigger, Trigger::Message { kind, .. } if state.defer.contains(kind)) {
            Some("its state defers this message, and so cannot also take it")
        } else {
            None
        }
    }

    pub fn link(&self, from: AgentId, to: AgentId, blame: &syntax::Span) -> Result<(), Mistake> {
        let name = |agent: AgentId| &self.resolver.design.agents[agent.index()].name;
        match self.resolver.resolved.links.contains_key(&(from, to)) {
            true => Ok(()),
            false => Err(Mistake::new(
                blame,
                format!("there is no link from {} to {}; add one", name(from), name(to)),
            )),
        }
    }
}
