//! Lowers a step: choosing a drawn transition, leaving its state, its actions, and entering the next.

use super::Compiler;
use super::graph::Point;
use super::values::Target;
use crate::design::Element;
use crate::expr::Expr;
use crate::id::{BeliefId, PlaceId, StateId, with_ids};
use crate::program::{NoteKind, Source, Work};
use crate::resolve::{Action, Arrow, Trigger};

impl Compiler<'_> {
    pub(super) fn state_place(&self, state: StateId) -> PlaceId {
        self.graph.nth(self.own().state, state.index())
    }

    /// Offers an event to whichever state is active. Where no transition has such a trigger, the
    /// event is discarded.
    pub(super) fn dispatch(&mut self, event: &str, matches: impl Fn(Trigger) -> bool, end: Point) -> Point {
        let from = self.graph.point();
        let mut candidates = vec![Vec::new(); self.drawn().states.len()];
        for arrow in self.arrows().iter().filter(|arrow| matches(arrow.trigger)) {
            candidates[arrow.from.index()].push(arrow);
        }
        for ((state, drawn), arrows) in with_ids(&self.drawn().states).zip(candidates) {
            if self.graph.is_full() {
                break;
            }
            let next = self.within(Element::State(self.agent, state), |this| match arrows.as_slice() {
                [] => this.graph.say(
                    NoteKind::Discard,
                    format!("{} discards {event} in {}", this.drawn().name, drawn.name),
                    end,
                ),
                arrows => this.first_that_holds(arrows, end),
            });
            let place = self.state_place(state);
            self.graph.edge(from, next).need(place);
        }
        from
    }

    pub(super) fn first_that_holds(&mut self, arrows: &[&Arrow], end: Point) -> Point {
        let used_up = self.graph.say(
            NoteKind::Action,
            format!("{} does nothing: no guard holds", self.drawn().name),
            end,
        );
        arrows.iter().rev().fold(used_up, |otherwise, arrow| {
            let take = self.take_arrow(arrow, end);
            self.within(Element::Arrow(self.agent, arrow.id), |this| {
                this.branch(&this.locate(&arrow.guard), true, &arrow.guard_text, take, otherwise)
            })
        })
    }

    pub(super) fn take_arrow(&mut self, arrow: &Arrow, end: Point) -> Point {
        self.within(Element::Arrow(self.agent, arrow.id), |this| {
            let (agent, name_of) = (&this.drawn().name, |state: StateId| {
                &this.design.agents[this.agent.index()].states[state.index()].name
            });
            let text = match arrow.to {
                Some(to) if to == arrow.from => format!("{agent} re-enters {}", name_of(to)),
                Some(to) => format!("{agent} goes from {} to {}", name_of(arrow.from), name_of(to)),
                None => format!("{agent} stays in {}", name_of(arrow.from)),
            };
            let mut next = end;
            if let Some(to) = arrow.to {
                next = this.start_timers(to, next);
                let (old, new) = (this.state_place(arrow.from), this.state_place(to));
                next = this.graph.before(next).shift(old, new).from;
            }
            for action in arrow.actions.iter().rev() {
                if !this.graph.is_full() {
                    next = this.action(action, arrow.to.unwrap_or(arrow.from), next);
                }
            }
            if arrow.to.is_some() {
                next = this.stop_awaiting(arrow.from, next);
                next = this.cancel_timers(arrow.from, next);
            }
            this.graph.say(NoteKind::Arrow, text, next)
        })
    }

    fn action(&mut self, action: &Action, ends_in: StateId, next: Point) -> Point {
        match action {
            Action::Assign(belief, value) => self.assign(*belief, &self.locate(value), next),
            Action::Send { message, fields, to, links } => self.send(*message, fields, to, links, next),
            Action::Command(device, state) => self.command(*device, *state, ends_in, next),
            Action::Release(resource) => self.release(*resource, next),
            Action::Log(level, parts) => {
                let work =
                    Work::Log(self.agent, *level, parts.iter().map(|part| self.locate(part)).collect());
                self.graph.before(next).does(work).from
            }
        }
    }

    fn assign(&mut self, belief: BeliefId, value: &Expr<Source>, next: Point) -> Point {
        let source = self.own().beliefs[belief.index()];
        let next = self.refresh_levels(|read| *read == source, next);
        match source {
            Source::Tracked(variable) => {
                let (ty, _) = &self.resolved.agents[self.agent.index()].beliefs[belief.index()];
                let name = format!("{}.{}", self.drawn().name, self.drawn().beliefs[belief.index()].name);
                self.store(&Target { variable, ty, name, is_belief: true }, value, next)
            }
            Source::Open(open) => self.graph.before(next).does(Work::Set(open, value.clone())).from,
            Source::Field(_) | Source::List(_) => next,
        }
    }
}
