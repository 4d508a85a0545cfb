//! A naive interpreter of designs, written from the manual. It takes whole steps on plain states,
//! and shares nothing with the compiler.

mod actions;
mod causes;
mod goals;
mod messages;
mod states;
pub mod value;
pub mod world;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

pub use causes::{Cause, Input};
use value::Val;
use world::{Mind, Real, Timer, World};

use crate::designs::tree::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Unsafe,
    OutOfRange,
}

/// What `leads to` assumes will not be put off for ever.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Debt {
    Timer(Who, Timer),
    Command(Who),
}

/// A drawn thing that some step has reached, with its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    State(usize, usize),
    Arrow(usize, usize),
    Plan(usize, usize),
}

/// What has happened in any step so far.
#[derive(Default)]
pub struct Seen {
    pub constructs: BTreeSet<&'static str>,
    pub parts: BTreeSet<Part>,
    pub has_discarded: bool,
}

pub struct Interpreter<'a> {
    pub tree: &'a Tree,
    pub seen: RefCell<Seen>,
    /// For each agent, the shared beliefs that it names.
    subscriptions: Vec<BTreeSet<(Who, usize)>>,
}

pub struct Outcome {
    pub end: Result<World, Fault>,
    /// The timers that fired or were cancelled, and the commands that ended or were replaced.
    pub paid: Vec<Debt>,
}

/// A step under way.
pub struct Step<'a> {
    interpreter: &'a Interpreter<'a>,
    tree: &'a Tree,
    world: Cow<'a, World>,
    who: Who,
    sender: Option<Who>,
    fields: Vec<Val>,
    /// The instance that a claim's `d` stands for.
    bound: Option<Who>,
    paid: Vec<Debt>,
    /// For each open choice, the way that it goes and how many it has.
    script: Vec<(usize, usize)>,
    choices_made: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let copies = |agent: &Agent| {
            let mut copies = BTreeSet::new();
            for part in agent.expressions().into_iter().flat_map(Expr::parts) {
                match *part {
                    Expr::Copy(owner, at) => copies.extend([(owner, at)]),
                    Expr::BoundCopy(agent, at) => {
                        copies.extend(tree.instances_of(agent).map(|owner| (owner, at)))
                    }
                    _ => {}
                }
            }
            copies
        };
        Self { tree, seen: RefCell::default(), subscriptions: tree.agents.iter().map(copies).collect() }
    }

    fn step<'b>(&'b self, world: &'b World, who: Who) -> Step<'b> {
        let (sender, fields, bound, paid, script, choices_made) = Default::default();
        let world = Cow::Borrowed(world);
        Step {
            interpreter: self,
            tree: self.tree,
            world,
            who,
            sender,
            fields,
            bound,
            paid,
            script,
            choices_made,
        }
    }

    /// Runs a step again and again, until its open choices have gone every way.
    fn outcomes(&self, world: &World, body: impl Fn(&mut Step) -> Result<(), Fault>) -> Vec<Outcome> {
        let (mut outcomes, mut script) = (Vec::new(), Vec::new());
        loop {
            let mut step = Step { script, ..self.step(world, Who { agent: 0, index: 0 }) };
            let end = body(&mut step).map(|()| step.bind_waits());
            script = step.script;
            outcomes.push(Outcome { end: end.map(|()| step.world.into_owned()), paid: step.paid });
            while script.pop_if(|(way, ways)| *way + 1 == *ways).is_some() {}
            match script.last_mut() {
                Some((way, _)) => *way += 1,
                None => return outcomes,
            }
        }
    }

    /// With real data, `is_day` is what the site says.
    pub fn start(&self, real: Option<Real>, is_day: bool) -> Vec<Outcome> {
        self.outcomes(&World { minds: BTreeMap::new(), is_day, real }, |step| step.start())
    }

    pub fn take(&self, world: &World, cause: &Cause) -> Vec<Outcome> {
        self.outcomes(world, |step| step.take(cause))
    }

    pub fn satisfies(&self, world: &World, bound: Option<Who>, condition: &Expr) -> bool {
        Step { bound, ..self.step(world, Who { agent: 0, index: 0 }) }.holds(condition)
    }
}

impl<'a> Step<'a> {
    fn agent(&self) -> &'a Agent {
        &self.tree.agents[self.who.agent]
    }

    fn mind(&self) -> &Mind {
        &self.world.minds[&self.who]
    }

    fn mind_of(&mut self, who: Who) -> &mut Mind {
        self.world.to_mut().mind_mut(who)
    }

    fn mind_mut(&mut self) -> &mut Mind {
        self.mind_of(self.who)
    }

    fn note(&self, construct: &'static str) {
        self.interpreter.seen.borrow_mut().constructs.insert(construct);
    }

    fn reach(&self, part: fn(usize, usize) -> Part, at: usize) {
        self.interpreter.seen.borrow_mut().parts.insert(part(self.who.agent, at));
    }

    fn choose<T: Clone>(&mut self, ways: &[T]) -> T {
        if self.choices_made == self.script.len() {
            self.script.push((0, ways.len()));
        }
        self.choices_made += 1;
        ways[self.script[self.choices_made - 1].0].clone()
    }
}

impl Expr {
    /// This and every expression within it.
    pub fn parts(&self) -> Vec<&Self> {
        let inner: Vec<&Self> = match self {
            Self::Not(it) | Self::Member(it, _) | Self::Of(_, _, it) | Self::Over(_, _, it) => vec![it],
            Self::Binary(_, left, right) | Self::Item(left, right) => vec![left, right],
            Self::Call(_, arguments) => arguments.iter().collect(),
            _ => Vec::new(),
        };
        inner.into_iter().flat_map(Self::parts).chain([self]).collect()
    }
}

impl Agent {
    fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.arrows.iter().flat_map(|arrow| &arrow.guard).collect();
        all.extend(self.goals.iter().flat_map(|goal| goal.condition.iter().chain(&goal.drop)));
        all.extend(self.plans.iter().flat_map(|plan| &plan.context));
        let levels = all.iter().flat_map(|expr| expr.parts());
        let levels: Vec<&Expr> = levels
            .filter_map(|it| if let Expr::Level(at) = it { Some(&self.levels[*at]) } else { None })
            .collect();
        all.extend(levels);
        let in_states = self.states.iter().flat_map(|state| state.entry.iter().chain(&state.exit));
        for action in in_states.chain(self.arrows.iter().flat_map(|arrow| &arrow.actions)) {
            match action {
                Action::Set(_, it)
                | Action::SetMember(_, _, it)
                | Action::Ask(_, it, _)
                | Action::Dim(it)
                | Action::Log(it) => all.push(it),
                Action::SetItem(_, key, value) => all.extend([key, value]),
                Action::Send(post, to) | Action::Reply(post, to) => {
                    all.extend(post.fields.iter().chain([to]))
                }
                Action::Broadcast(post, _) => all.extend(&post.fields),
                Action::Command(_) | Action::Post(_) | Action::Drop(_) | Action::Release(_) => {}
            }
        }
        all
    }
}
