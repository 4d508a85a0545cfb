//! Gives every name in a design its meaning and checks its types, collecting all problems.

mod arrows;
mod declarations;
mod terms;
mod types;

pub use types::Type;

use crate::design::{Design, Element};
use crate::device::DeviceState;
use crate::expr::Expr;
use crate::id::{AgentId, ArrowId, BeliefId, DeviceId, LinkId, ListId, MessageId, ResourceId, StateId};
use crate::label::syntax::{ClaimForm, Name};
use crate::problem::{Mistake, Problem};
use crate::program::LogLevel;
use crate::value::Value;

/// A design without mistakes. Its lists run parallel to the design's.
#[derive(Default)]
pub struct Resolved {
    pub messages: Vec<Vec<Field>>,
    pub links: Vec<Link>,
    pub agents: Vec<Agent>,
    pub properties: Vec<Property>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

pub struct Link {
    pub id: LinkId,
    pub from: AgentId,
    pub to: AgentId,
}

pub struct Agent {
    pub beliefs: Vec<(Type, Value)>,
    pub initial: StateId,
    pub arrows: Vec<Arrow>,
}

pub struct Arrow {
    pub id: ArrowId,
    pub from: StateId,
    pub to: Option<StateId>,
    pub trigger: Trigger,
    /// Includes a `when`'s condition.
    pub guard: Expr<Ref>,
    /// The guard as it was written.
    pub guard_text: String,
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Message(MessageId, Option<AgentId>),
    Arrived(DeviceId),
    Done(DeviceId),
    Failed(DeviceId),
    After(u64),
    When,
    Acquire(ResourceId),
}

pub enum Action {
    Assign(BeliefId, Expr<Ref>),
    /// `to` gives the name of the agent at the end of one of the `links`, or `nobody`.
    Send {
        message: MessageId,
        fields: Vec<Expr<Ref>>,
        to: Expr<Ref>,
        links: Vec<LinkId>,
    },
    Command(DeviceId, DeviceState),
    Release(ResourceId),
    Log(LogLevel, Vec<Expr<Ref>>),
}

pub struct Property {
    pub form: ClaimForm,
    pub condition: Expr<Ref>,
    pub every_step: bool,
}

/// Something that an expression reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Ref {
    Belief(AgentId, BeliefId),
    Reported(AgentId, DeviceId),
    Commanded(AgentId, DeviceId),
    /// The name of the agent's state.
    State(AgentId),
    MessageField(MessageId, usize),
    /// The tag that a reader has just read.
    Tag,
    Sender,
    List(ListId),
}

impl Arrow {
    pub fn expressions(&self) -> Vec<&Expr<Ref>> {
        let mut all = vec![&self.guard];
        for action in &self.actions {
            match action {
                Action::Assign(_, value) => all.push(value),
                Action::Send { fields, to, .. } => all.extend(fields.iter().chain([to])),
                Action::Log(_, parts) => all.extend(parts),
                Action::Command(..) | Action::Release(_) => {}
            }
        }
        all
    }
}

pub const NOBODY: &str = "nobody";

pub fn resolve(design: &Design) -> Result<Resolved, Vec<Problem>> {
    let mut resolver = Resolver { design, resolved: Resolved::default(), problems: Vec::new() };
    resolver.declarations();
    resolver.arrows();
    resolver.properties();
    resolver.problems.sort_by_key(|problem| (problem.element.agent(), problem.element));
    if resolver.problems.is_empty() { Ok(resolver.resolved) } else { Err(resolver.problems) }
}

struct Resolver<'a> {
    design: &'a Design,
    resolved: Resolved,
    problems: Vec<Problem>,
}

impl Resolver<'_> {
    fn keep<T>(&mut self, element: Element, text: &str, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.problems.push(mistake.at(element, text))).ok()
    }
}

/// The position of `name` among `known`; `what` completes "… is not".
fn find<'a, I: From<usize>>(
    name: &Name,
    what: &str,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<I, Mistake> {
    known.clone().position(|other| *other == name.text).map(I::from).ok_or_else(|| {
        Mistake::new(&name.span, format!("`{}` is not {what}", name.text))
            .near(&name.text, known.map(String::as_str))
    })
}

/// A field that holds nothing but a name.
fn whole(text: &str) -> Name {
    Name { text: text.to_owned(), span: 0..text.len() }
}

fn find_agent(design: &Design, name: &Name) -> Result<AgentId, Mistake> {
    find(name, "an agent", design.agents.iter().map(|agent| &agent.name))
}
