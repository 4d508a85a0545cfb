//! Lowers actions, and the copies that follow an assignment to a shared belief.

use super::Compiler;
use super::graph::Point;
use super::values::Target;
use crate::design::Element;
use crate::expr::Expr;
use crate::id::{BeliefId, InstanceId, StateId, with_ids};
use crate::program::reasoner::Call;
use crate::program::{Input, NoteKind, Source, Work};
use crate::resolve::{Action, RegionId};

impl Compiler<'_> {
    /// `state` is the one that they belong to, or whose transition they are on.
    pub(super) fn actions(&mut self, actions: &[Action], state: StateId, next: Point) -> Point {
        let region = self.shape().state(state).region;
        actions.iter().rev().fold(next, |next, action| {
            if self.graph.is_full() { next } else { self.action(action, region, next) }
        })
    }

    fn action(&mut self, action: &Action, region: RegionId, next: Point) -> Point {
        let located = |parts: &[_]| parts.iter().map(|part| self.locate(part)).collect();
        match action {
            Action::Assign(belief, value) => {
                let next = self.tell_subscribers(*belief, next);
                self.assign(
                    self.own().beliefs[belief.index()],
                    (self.instance, *belief),
                    &self.locate(value),
                    next,
                )
            }
            Action::Reason(belief, call, arguments) => self.reason(*belief, *call, located(arguments), next),
            Action::Send(send) => self.send(send, next),
            Action::Command(device, state) => self.command(*device, *state, region, next),
            Action::Dial(device, amount) => self.dial(*device, self.locate(amount), region, next),
            Action::Ask(question, selector, parts) => {
                self.ask(*question, selector.as_ref().map(|it| self.locate(it)), located(parts), next)
            }
            Action::Tell(person, selector, parts) => {
                let work = Work::Tell(self.addressing(*person, selector.as_ref()), located(parts));
                self.graph.work(work, next)
            }
            Action::Tasks(person, selector, list) => {
                let work = Work::Assign(self.addressing(*person, selector.as_ref()), self.locate(list));
                self.graph.work(work, next)
            }
            Action::Post(goal) => self.post(*goal, region, next),
            Action::Drop(goal) => self.drop_goal(*goal, next),
            Action::Release(resource) => self.release(*resource, region, next),
            Action::Log(level, parts) => {
                self.graph.work(Work::Log(self.instance, *level, located(parts)), next)
            }
        }
    }

    fn reason(&mut self, belief: BeliefId, call: Call, arguments: Vec<Expr<Source>>, next: Point) -> Point {
        let target = self.own().beliefs[belief.index()];
        let Source::Open(open) = target else { return next };
        let next = self.tell_subscribers(belief, next);
        let next = self.refresh_levels(|read| *read == target, next);
        self.graph.work(Work::Reason(open, call, arguments), next)
    }

    /// Time, or new triples or rules, may change such a belief at any moment. The net owes no such input.
    pub(super) fn take_reviews(&mut self) {
        for (belief, source) in with_ids::<BeliefId, _>(&self.own().beliefs) {
            let Source::Open(open) = source else { continue };
            let Some(timer) =
                self.places.open_beliefs[open.index()].reasoner.as_ref().and_then(|it| it.timer)
            else {
                continue;
            };
            self.within(Element::Belief(self.agent(), belief), |this| {
                let step = this.reason(belief, Call::Review, Vec::new(), this.review);
                let cause = format!("{} is brought up to date", this.belief_name((this.instance, belief)));
                this.input(Input::Timer(timer), NoteKind::Cause, cause, step);
            });
        }
    }

    fn tell_subscribers(&mut self, belief: BeliefId, next: Point) -> Point {
        let subscribers = self.places.subscribers.get(&(self.instance, belief)).into_iter().flatten();
        subscribers.fold(next, |next, &it| {
            let (_, is_stale) = self.places.of(it).copies[&(self.instance, belief)];
            match self.places.homes.are_apart(self.instance, it) {
                true => self.graph.set(is_stale.variable, is_stale.up, next),
                false => self.raise(is_stale, next),
            }
        })
    }

    pub(super) fn belief_name(&self, (owner, belief): (InstanceId, BeliefId)) -> String {
        let owner = self.resolved.instance(owner);
        format!("{}.{}", owner.name, self.design.agents[owner.agent.index()].beliefs[belief.index()].name)
    }

    /// `target` is the belief itself, or this instance's copy of it.
    pub(super) fn assign(
        &mut self,
        target: Source,
        belief: (InstanceId, BeliefId),
        value: &Expr<Source>,
        next: Point,
    ) -> Point {
        let next = self.refresh_levels(|read| *read == target, next);
        match target {
            Source::Tracked(variable) => {
                let ty = &self.resolved.agent_of(belief.0).beliefs[belief.1.index()];
                let copy = if belief.0 == self.instance {
                    String::new()
                } else {
                    format!("{}'s copy of ", self.name())
                };
                self.store(
                    &Target { variable, ty, name: copy + &self.belief_name(belief), is_belief: true },
                    value,
                    next,
                )
            }
            Source::Open(open) => self.graph.work(Work::Set(open, value.clone()), next),
            _ => next,
        }
    }

    /// A copy takes the value that the belief has by then, so the last value wins.
    pub(super) fn take_news(&mut self) {
        for (&belief, &(copy, is_stale)) in &self.own().copies {
            let cause = format!("{} hears of {}", self.name(), self.belief_name(belief));
            if let Some(feed) = self.places.feeds.get(&(belief.0, belief.1, self.instance)) {
                self.take_feed(belief, copy, feed, cause);
                continue;
            }
            let original = Expr::Read(self.places.of(belief.0).beliefs[belief.1.index()]);
            let step = self.assign(copy, belief, &original, self.review);
            self.take_flag(is_stale, cause, step);
        }
    }
}
