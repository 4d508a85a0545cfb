//! Lowers goals. Each has a stage, and deliberation moves it on in small steps of their own.

use super::Compiler;
use super::graph::Point;
use super::places::{GoalPlaces, InstancePlaces};
use crate::design::{self, Element, GoalKind, StateKind};
use crate::expr::Expr;
use crate::id::{GoalId, PlaceId, PlanId, StateId, with_ids};
use crate::program::{Input, NoteKind, Source, VariableId, Work};
use crate::resolve::{RegionId, Trigger};

/// In the order in which they are considered for one goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deliberation {
    StopPlan(PlanId),
    Succeed,
    GiveUp,
    /// The goal is no longer wanted, is satisfied, or is inhibited.
    SetAside,
    AfterPlan,
    Tell {
        region: RegionId,
        done: bool,
    },
    Choose,
    TakeUp,
}

impl Deliberation {
    pub fn all(drawn: &design::Agent, own: &InstancePlaces, goal: GoalId) -> impl Iterator<Item = Self> {
        let name = &drawn.goals[goal.index()].name;
        let plans = with_ids(&drawn.plans)
            .filter(move |(_, plan)| plan.goal == *name)
            .map(|(plan, _)| Self::StopPlan(plan));
        let results = own.goals[goal.index()]
            .posts
            .keys()
            .flat_map(|&region| [true, false].map(|done| Self::Tell { region, done }));
        plans
            .chain([Self::Succeed, Self::GiveUp, Self::SetAside, Self::AfterPlan])
            .chain(results)
            .chain([Self::Choose, Self::TakeUp])
    }

    /// Whatever must stop does so, in all goals, before anything starts.
    pub fn phase(self) -> u8 {
        match self {
            Self::Tell { .. } => 1,
            Self::Choose => 2,
            Self::TakeUp => 3,
            _ => 0,
        }
    }
}

/// A two-valued condition on the marking.
enum Test {
    Holds(Expr<Source>),
    At(VariableId, Vec<PlaceId>),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

fn not(test: Test) -> Test {
    Test::Not(Box::new(test))
}

impl<'a> Compiler<'a> {
    fn test(&mut self, test: &Test, yes: Point, no: Point) -> Point {
        match test {
            Test::Holds(condition) => self.branch(condition, true, "", yes, no),
            Test::At(variable, places) => {
                self.graph.switch(*variable, |place| if places.contains(&place) { yes } else { no })
            }
            Test::Not(inner) => self.test(inner, no, yes),
            Test::All(parts) => parts.iter().rev().fold(yes, |rest, part| self.test(part, rest, no)),
            Test::Any(parts) => parts.iter().rev().fold(no, |rest, part| self.test(part, yes, rest)),
        }
    }

    fn goal(&self, id: GoalId) -> (&'a design::Goal, &'a GoalPlaces) {
        (&self.drawn().goals[id.index()], &self.own().goals[id.index()])
    }

    fn plans_of(&self, goal: GoalId) -> impl DoubleEndedIterator<Item = PlanId> + use<'a> {
        with_ids(&self.shape().plans).filter(move |(_, (served, _))| *served == goal).map(|(plan, _)| plan)
    }

    pub(super) fn applies(&mut self, id: GoalId, deliberation: Deliberation, yes: Point, no: Point) -> Point {
        let ((drawn, goal), resolved) = (self.goal(id), &self.behaviour().goals[id.index()]);
        let at = |places: &[PlaceId]| Test::At(goal.stage, places.to_vec());
        let wanted = || {
            let posts =
                goal.posts.values().map(|post| Test::At(post.variable, vec![post.awaited, post.unheard]));
            Test::Any(
                goal.ended
                    .iter()
                    .map(|ended| Test::At(ended.variable, vec![ended.down]))
                    .chain(posts)
                    .collect(),
            )
        };
        let [satisfied, dropped] =
            [&resolved.condition, &resolved.drop].map(|guard| Test::Holds(self.level(guard)));
        let inhibitors = self.shape().inhibitors[id.index()].iter();
        let inhibited = Test::Any(
            inhibitors.map(|other| Test::Holds(self.own().goals[other.index()].is_pursued())).collect(),
        );
        let test = match deliberation {
            Deliberation::StopPlan(plan) => {
                let body = self.own().regions[self.shape().plans[plan.index()].1.index()];
                let inactive = Test::Any(
                    body.iter()
                        .map(|body| Test::At(body.variable, body.inactive.into_iter().collect()))
                        .collect(),
                );
                Test::All(vec![
                    not(inactive),
                    Test::Any(vec![not(at(&[goal.running])), not(wanted()), dropped, satisfied, inhibited]),
                ])
            }
            Deliberation::Succeed => match drawn.kind {
                GoalKind::Perform => Test::All(vec![at(&[goal.succeeded]), wanted()]),
                GoalKind::Achieve => Test::All(vec![wanted(), satisfied]),
                GoalKind::Maintain => return no,
            },
            Deliberation::GiveUp => Test::All(vec![dropped, wanted()]),
            Deliberation::SetAside => {
                let suspended = Test::All(vec![inhibited, not(at(&[goal.resting]))]);
                Test::All(vec![not(at(&[goal.idle])), Test::Any(vec![not(wanted()), satisfied, suspended])])
            }
            Deliberation::AfterPlan => at(&[goal.succeeded, goal.failed]),
            Deliberation::Tell { region, done } => {
                let post = &goal.posts[&region];
                Test::At(post.variable, vec![if done { post.done } else { post.failed }])
            }
            Deliberation::Choose => at(&[goal.choosing]),
            Deliberation::TakeUp => {
                Test::All(vec![at(&[goal.idle]), wanted(), not(satisfied), not(inhibited)])
            }
        };
        self.test(&test, yes, no)
    }

    /// The cause of the step, and where it begins.
    pub(super) fn deliberate(&mut self, id: GoalId, deliberation: Deliberation) -> (String, Point) {
        let ((drawn, goal), end) = (self.goal(id), self.review);
        let (agent, name) = (self.name(), &drawn.name);
        match deliberation {
            Deliberation::StopPlan(plan) => {
                let next = self.graph.change(goal.stage, end, |stage| {
                    if stage == goal.running { goal.choosing } else { stage }
                });
                (
                    format!("{agent} ends the plan {}", self.drawn().plans[plan.index()].name),
                    self.stop_plan(plan, next),
                )
            }
            Deliberation::Succeed => (format!("{agent} has done {name}"), self.finish(id, true, end)),
            Deliberation::GiveUp => (format!("{agent} gives up {name}"), self.finish(id, false, end)),
            Deliberation::SetAside => (format!("{agent} sets {name} aside"), self.reset(id, goal.idle, end)),
            Deliberation::AfterPlan if drawn.kind == GoalKind::Perform => (
                format!("{agent} looks for another way to {name}"),
                self.graph.set(goal.stage, goal.choosing, end),
            ),
            Deliberation::AfterPlan => {
                let next = self.graph.work(Work::StartTimer(goal.settle), end);
                (
                    format!("{agent} waits for {name} to come true"),
                    self.graph.set(goal.stage, goal.settling, next),
                )
            }
            Deliberation::Tell { region, done } => {
                let (post, trigger) = (&goal.posts[&region], Trigger::Goal { goal: id, done });
                // A plan fails with a subgoal whose failure it has no transition for.
                let unwanted = self
                    .shape()
                    .region(region)
                    .plan
                    .filter(|_| !done)
                    .map_or(end, |plan| self.end_plan(plan, false, end));
                let next = self.offer(Some(region), |other| *other == trigger, |_| false, unwanted, end);
                let cause =
                    format!("{agent} hears that {name} {}", if done { "is done" } else { "has failed" });
                (cause, self.graph.set(post.variable, post.none, next))
            }
            Deliberation::Choose => (format!("{agent} chooses a plan for {name}"), self.choose_plan(id, end)),
            Deliberation::TakeUp => {
                (format!("{agent} takes up {name}"), self.graph.shift(goal.idle, goal.choosing, end))
            }
        }
    }

    fn choose_plan(&mut self, id: GoalId, end: Point) -> Point {
        let (drawn, goal) = self.goal(id);
        let failure = if drawn.kind == GoalKind::Maintain {
            let next = self.graph.work(Work::StartTimer(goal.retry), end);
            self.reset(id, goal.resting, next)
        } else {
            self.finish(id, false, end)
        };
        let failure =
            self.graph.say(NoteKind::Action, format!("No plan is left, so {} fails", drawn.name), failure);
        self.plans_of(id).rev().fold(failure, |otherwise, plan| {
            self.within(Element::Plan(self.agent(), plan), |this| {
                let (tried, context) =
                    (this.own().tried[plan.index()], &this.behaviour().contexts[plan.index()]);
                let next =
                    this.enter_body(&this.shape().region(this.shape().plans[plan.index()].1).body, end);
                let note = this.graph.note(
                    NoteKind::Enter,
                    format!("{} begins the plan {}", this.name(), this.drawn().plans[plan.index()].name),
                );
                let begin = this
                    .graph
                    .before(next)
                    .shift(tried.down, tried.up)
                    .shift(goal.choosing, goal.running)
                    .says(note)
                    .from;
                let untried = this.branch(&this.locate(&context.expr), true, &context.text, begin, otherwise);
                this.graph
                    .switch(tried.variable, |place| if place == tried.down { untried } else { otherwise })
            })
        })
    }

    /// Runs the exit actions, lets go of the subgoals, and releases the resources.
    fn stop_plan(&mut self, plan: PlanId, next: Point) -> Point {
        let (_, region) = self.shape().plans[plan.index()];
        let next = self.release_all(plan, next);
        let posts = self.own().goals.iter().filter_map(|goal| goal.posts.get(&region));
        let next = posts.fold(next, |next, post| self.graph.set(post.variable, post.none, next));
        let next = self.stop_awaiting(region, next);
        self.leave_body(&self.shape().region(region).body, next)
    }

    fn end_plan(&mut self, plan: PlanId, succeeded: bool, next: Point) -> Point {
        let (_, goal) = self.goal(self.shape().plans[plan.index()].0);
        let text = format!(
            "The plan {} {}",
            self.drawn().plans[plan.index()].name,
            if succeeded { "succeeds" } else { "fails" }
        );
        let next = self.graph.set(goal.stage, if succeeded { goal.succeeded } else { goal.failed }, next);
        self.graph.say(NoteKind::Action, text, next)
    }

    /// On entering a state, which may be one that ends a plan.
    pub(super) fn end_plan_in(&mut self, state: StateId, next: Point) -> Point {
        let kind = self.drawn().states[state.index()].kind;
        let plan = self.shape().region(self.shape().state(state).region).plan.filter(|_| kind.is_end());
        plan.map_or(next, |plan| self.end_plan(plan, kind == StateKind::Final, next))
    }

    /// Forgets which plans were tried, and stops the goal's timers.
    fn reset(&mut self, id: GoalId, stage: PlaceId, next: Point) -> Point {
        let (drawn, goal) = self.goal(id);
        let mut next = self.graph.set(goal.stage, stage, next);
        if drawn.kind != GoalKind::Perform {
            next = self
                .graph
                .before(next)
                .does(Work::CancelTimer(goal.settle))
                .does(Work::CancelTimer(goal.retry))
                .from;
        }
        let own = self.own();
        self.plans_of(id)
            .map(|plan| own.tried[plan.index()])
            .fold(next, |next, tried| self.graph.set(tried.variable, tried.down, next))
    }

    fn finish(&mut self, id: GoalId, done: bool, next: Point) -> Point {
        let next = self.reset(id, self.goal(id).1.idle, next);
        self.stop_wanting(id, done, next)
    }

    /// Nobody wants the goal any more, and whoever waits for it is to hear why.
    fn stop_wanting(&mut self, id: GoalId, done: bool, next: Point) -> Point {
        let (_, goal) = self.goal(id);
        let next = goal.ended.map_or(next, |ended| self.graph.set(ended.variable, ended.up, next));
        goal.posts.values().fold(next, |next, post| {
            self.graph.change(post.variable, next, |place| match place {
                _ if place == post.unheard => post.none,
                _ if place != post.awaited => place,
                _ if done => post.done,
                _ => post.failed,
            })
        })
    }

    pub(super) fn post(&mut self, id: GoalId, region: RegionId, next: Point) -> Point {
        let (drawn, goal) = self.goal(id);
        let next = self.graph.set(goal.posts[&region].variable, goal.posts[&region].awaited, next);
        self.graph.say(NoteKind::Action, format!("{} posts {}", self.name(), drawn.name), next)
    }

    pub(super) fn drop_goal(&mut self, id: GoalId, next: Point) -> Point {
        let next = self.stop_wanting(id, false, next);
        self.graph.say(NoteKind::Action, format!("{} drops {}", self.name(), self.goal(id).0.name), next)
    }

    pub(super) fn stop_awaiting_goals(&mut self, region: RegionId, next: Point) -> Point {
        self.own().goals.iter().filter_map(|goal| goal.posts.get(&region)).fold(next, |next, post| {
            self.graph.change(post.variable, next, |place| {
                if [post.awaited, post.unheard].contains(&place) { post.unheard } else { post.none }
            })
        })
    }

    pub(super) fn take_goal_timers(&mut self) {
        for ((id, drawn), goal) in with_ids(&self.drawn().goals).zip(&self.own().goals) {
            self.within(Element::Goal(self.agent(), id), |this| {
                let (agent, name, end) = (this.name(), &drawn.name, this.review);
                let cause = format!("{agent} has waited in vain for {name}");
                this.input(Input::Timer(goal.settle), NoteKind::Timer, cause, end)
                    .shift(goal.settling, goal.choosing);
                let cause = format!("{agent} may try {name} again");
                this.input(Input::Timer(goal.retry), NoteKind::Timer, cause, end)
                    .shift(goal.resting, goal.idle);
            });
        }
    }
}
