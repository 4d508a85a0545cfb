//! Every step ends by reviewing what its instance defers, wants and has due, and leaves a token for
//! each, so that work left to do is always in the marking.

use std::cmp::Reverse;

use super::Compiler;
use super::goals::Deliberation;
use super::graph::Point;
use super::places::InstancePlaces;
use super::states::Otherwise;
use crate::design::{self, Element};
use crate::id::{ArrowId, GoalId, with_ids};
use crate::program::{NoteKind, Start};
use crate::resolve::{Arrow, Behaviour, Trigger};

/// A step that an instance must take before it takes anything else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// With its turn among the instance's deliberations.
    Deliberate(usize, GoalId, Deliberation),
    When(ArrowId),
}

pub fn rules(drawn: &design::Agent, behaviour: &Behaviour, own: &InstancePlaces) -> Vec<Rule> {
    let mut goals: Vec<(GoalId, _)> = with_ids(&drawn.goals).collect();
    goals.sort_by_key(|(_, goal)| (Reverse(goal.priority), goal.cost));
    let mut deliberations: Vec<_> =
        goals.iter().flat_map(|&(id, _)| Deliberation::all(drawn, own, id).map(move |it| (id, it))).collect();
    deliberations.sort_by_key(|(_, deliberation)| deliberation.phase());
    let deliberations =
        deliberations.into_iter().enumerate().map(|(turn, (goal, it))| Rule::Deliberate(turn, goal, it));
    let whens = behaviour.arrows.iter().filter(|arrow| arrow.trigger == Trigger::When);
    deliberations.chain(whens.map(|arrow| Rule::When(arrow.id))).collect()
}

impl Compiler<'_> {
    pub(super) fn review_levels(&mut self, mut next: Point) -> Point {
        let own = self.own();
        next = self.review_gates(next);
        for (&resource, wants) in &own.wants {
            let contest = self.raise(self.places.resources[resource.index()].contested, next);
            let none = self.graph.before(next).give(wants.none).from;
            let want = |this: &mut Self, arrow: &Arrow| {
                this.graph.before(contest).give(wants.places[&arrow.id]).from
            };
            let choose = self.first_ready(&Trigger::Acquire(resource), want, none);
            next = self.graph.clear(wants.variable, choose);
        }
        let Some(due) = &own.due else { return next };
        let make_due = |this: &mut Self, rule| {
            this.graph.before(next).shift(due.none, due.places[&rule]).take(this.places.quiet).from
        };
        let whens =
            self.first_ready(&Trigger::When, |this, arrow| make_due(this, Rule::When(arrow.id)), next);
        due.places.keys().rev().fold(whens, |otherwise, &rule| {
            let Rule::Deliberate(_, goal, deliberation) = rule else { return otherwise };
            let yes = make_due(self, rule);
            self.within(Element::Goal(self.agent(), goal), |this| {
                this.applies(goal, deliberation, yes, otherwise)
            })
        })
    }

    /// Goes on at `found` for the first active transition with this trigger whose guard holds.
    fn first_ready(
        &mut self,
        trigger: &Trigger,
        found: impl Fn(&mut Self, &Arrow) -> Point,
        none: Point,
    ) -> Point {
        let arrows = self.arrows_by_state(|other| other == trigger);
        let visit = &mut |this: &mut Self, state, rest| {
            arrows[&state].iter().rev().fold(rest, |otherwise, arrow| {
                this.within(Element::Arrow(this.agent(), arrow.id), |this| {
                    let yes = found(this, arrow);
                    this.branch(&this.level(&arrow.guard), true, &arrow.guard.text, yes, otherwise)
                })
            })
        };
        self.search(&|state| arrows.contains_key(&state), visit, Otherwise { unwanted: none, used_up: none })
    }

    pub(super) fn take_due_steps(&mut self) {
        let Some(due) = &self.own().due else { return };
        for (&rule, &place) in &due.places {
            let (element, (cause, step)) = match rule {
                Rule::When(id) => {
                    let arrow = &self.behaviour().arrows[id.index()];
                    let cause = format!("{} finds that `{}`", self.name(), arrow.guard.text);
                    (Element::Arrow(self.agent(), id), (cause, self.take_arrow(arrow, self.review)))
                }
                Rule::Deliberate(_, goal, deliberation) => {
                    let element = Element::Goal(self.agent(), goal);
                    (element, self.within(element, |this| this.deliberate(goal, deliberation)))
                }
            };
            let note = self.within(element, |this| this.graph.note(NoteKind::Cause, cause));
            let edge = self.graph.edge(self.places.ready, step);
            edge.starts(Start::Work(place)).shift(place, due.none).give(self.places.quiet).says(note);
        }
    }
}
