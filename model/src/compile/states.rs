//! Lowers state machines: finding the transition that takes an event, and leaving and entering states.

use std::collections::{BTreeSet, HashMap};

use super::Compiler;
use super::graph::Point;
use super::places::BodyPlaces;
use crate::design::Element;
use crate::id::{StateId, with_ids};
use crate::program::NoteKind;
use crate::resolve::{Arrow, Body, RegionId, Trigger};

/// Where a search of the active states ends if none of them takes it elsewhere.
#[derive(Clone, Copy)]
pub struct Otherwise {
    /// No active state was concerned.
    pub unwanted: Point,
    pub used_up: Point,
}

/// What a state that is concerned does, given where the search goes on if it does not decide.
pub type Visit<'v, 'a> = dyn FnMut(&mut Compiler<'a>, StateId, Point) -> Point + 'v;

impl<'a> Compiler<'a> {
    pub(super) fn state_name(&self, state: StateId) -> &'a str {
        &self.drawn().states[state.index()].name
    }

    pub(super) fn arrows_by_state(
        &self,
        matches: impl Fn(&Trigger) -> bool,
    ) -> HashMap<StateId, Vec<&'a Arrow>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for arrow in self.behaviour().arrows.iter().filter(|arrow| matches(&arrow.trigger)) {
            found.entry(arrow.from).or_default().push(arrow);
        }
        found
    }

    /// Visits the active states that are `concerned`: region by region, and in each innermost first.
    pub(super) fn search(
        &mut self,
        concerned: &dyn Fn(StateId) -> bool,
        visit: &mut Visit<'_, 'a>,
        mut otherwise: Otherwise,
    ) -> Point {
        let shape = self.shape();
        let states = with_ids(&shape.states).filter(|&(state, _)| concerned(state));
        for id in states.map(|(_, it)| it.region).collect::<BTreeSet<_>>().into_iter().rev() {
            let Some(places) = self.own().regions[id.index()] else { continue };
            let (region, mut visited) = (&shape.regions[id.index()], HashMap::new());
            let mut enter = |this: &mut Self, unconcerned| {
                let otherwise = Otherwise { unwanted: unconcerned, ..otherwise };
                this.search_body(&region.body, places, concerned, visit, &mut visited, otherwise)
            };
            let used_up = enter(self, otherwise.used_up);
            let unwanted = if otherwise.unwanted == otherwise.used_up {
                used_up
            } else {
                enter(self, otherwise.unwanted)
            };
            otherwise = Otherwise { unwanted, used_up };
        }
        otherwise.unwanted
    }

    fn search_body(
        &mut self,
        body: &Body,
        places: BodyPlaces,
        concerned: &dyn Fn(StateId) -> bool,
        visit: &mut Visit<'_, 'a>,
        visited: &mut HashMap<StateId, Point>,
        otherwise: Otherwise,
    ) -> Point {
        let from = self.graph.point();
        for &state in &body.states {
            let (mut here, own) = (otherwise, &self.own().states[state.index()]);
            if concerned(state) && !self.graph.is_full() {
                let first = *visited.entry(state).or_insert_with(|| visit(self, state, otherwise.used_up));
                here = Otherwise { unwanted: first, used_up: first };
            }
            let inner = |inner| {
                self.search_body(&self.shape().state(state).inner, inner, concerned, visit, visited, here)
            };
            let next = own.inner.map_or(here.unwanted, inner);
            self.graph.edge(from, next).need(own.place);
        }
        // Only a plan's body can be inactive when it is reached.
        let is_outermost = body.states.iter().all(|&state| self.shape().state(state).parent.is_none());
        if let Some(inactive) = places.inactive.filter(|_| is_outermost) {
            self.graph.edge(from, otherwise.unwanted).need(inactive);
        }
        from
    }

    /// Offers an event to the active states, those of one region only if that is given. It goes to
    /// `unwanted` unless one of them has a transition for it or `ignores` it.
    pub(super) fn offer(
        &mut self,
        only: Option<RegionId>,
        matches: impl Fn(&Trigger) -> bool,
        ignores: impl Fn(StateId) -> bool,
        unwanted: Point,
        end: Point,
    ) -> Point {
        let (arrows, shape) = (self.arrows_by_state(matches), self.shape());
        let concerned = |state| {
            only.is_none_or(|region| shape.state(state).region == region)
                && (arrows.contains_key(&state) || ignores(state))
        };
        let used_up = self.used_up(end);
        let visit = &mut |this: &mut Self, state, rest| {
            this.first_that_holds(arrows.get(&state).map_or(&[], Vec::as_slice), rest, end)
        };
        self.search(&concerned, visit, Otherwise { unwanted, used_up })
    }

    /// Offers an event that is dropped and logged if no active state wants it.
    pub(super) fn offer_event(&mut self, only: Option<RegionId>, event: &str, triggers: &[Trigger]) -> Point {
        let dropped = self.graph.say(
            NoteKind::Dropped,
            format!("{} has no transition for {event}", self.name()),
            self.review,
        );
        self.offer(only, |other| triggers.contains(other), |_| false, dropped, self.review)
    }

    pub(super) fn used_up(&mut self, end: Point) -> Point {
        self.graph.say(NoteKind::Action, format!("{} takes no transition", self.name()), end)
    }

    pub(super) fn first_that_holds(&mut self, arrows: &[&Arrow], otherwise: Point, end: Point) -> Point {
        arrows.iter().rev().filter(|arrow| !arrow.guard.expr.is(false)).fold(otherwise, |otherwise, arrow| {
            let take = self.take_arrow(arrow, end);
            self.within(Element::Arrow(self.agent(), arrow.id), |this| {
                this.branch(&this.locate(&arrow.guard.expr), true, &arrow.guard.text, take, otherwise)
            })
        })
    }

    pub(super) fn take_arrow(&mut self, arrow: &Arrow, end: Point) -> Point {
        if let Some(lowered) = self.lowered_arrows.get(&(arrow.id, end)) {
            return *lowered;
        }
        let first = self.within(Element::Arrow(self.agent(), arrow.id), |this| {
            let (name, from) = (this.name(), this.state_name(arrow.from));
            let (text, next) = match arrow.to {
                Some(to) if to == arrow.from => {
                    (format!("{name} re-enters {from}"), this.move_along(arrow, to, end))
                }
                Some(to) => (
                    format!("{name} goes from {from} to {}", this.state_name(to)),
                    this.move_along(arrow, to, end),
                ),
                None => (format!("{name} stays in {from}"), this.actions(&arrow.actions, arrow.from, end)),
            };
            this.graph.say(NoteKind::Arrow, text, next)
        });
        self.lowered_arrows.insert((arrow.id, end), first);
        first
    }

    fn move_along(&mut self, arrow: &Arrow, to: StateId, end: Point) -> Point {
        let (shape, own) = (self.shape(), self.own());
        // Both innermost first, without the states around both ends.
        let (mut left, mut entered): (Vec<_>, Vec<_>) =
            (shape.lineage(arrow.from).collect(), shape.lineage(to).collect());
        while left.len() > 1 && entered.len() > 1 && left.last() == entered.last() {
            left.pop();
            entered.pop();
        }
        let (outer_left, outer_entered) = (left[left.len() - 1], entered[entered.len() - 1]);
        let mut next = self.enter_body(&shape.state(to).inner, end);
        for &state in &entered {
            next = self.on_entry(state, state != to, next);
            let places = &own.states[state.index()];
            let before = if state == outer_entered {
                Some(own.states[outer_left.index()].place)
            } else {
                places.among.inactive
            };
            next = before.map_or(next, |before| self.graph.shift(before, places.place, next));
        }
        next = self.actions(&arrow.actions, arrow.from, next);
        for &state in left.iter().rev() {
            next = if state == outer_left { self.on_exit(state, next) } else { self.leave(state, next) };
        }
        next = self.leave_body(&shape.state(arrow.from).inner, next);
        self.stop_awaiting(shape.state(arrow.from).region, next)
    }

    /// Enters an inactive body at its initial state, and that state's own body likewise.
    pub(super) fn enter_body(&mut self, body: &Body, next: Point) -> Point {
        let states: Vec<_> = self.shape().initial_states(body).collect();
        states.into_iter().rev().fold(next, |next, state| {
            let (next, places) = (self.on_entry(state, true, next), &self.own().states[state.index()]);
            places.among.inactive.map_or(next, |inactive| self.graph.shift(inactive, places.place, next))
        })
    }

    /// The machines' initial states are marked from the start, so only their effects remain.
    pub(super) fn start_machines(&mut self, next: Point) -> Point {
        let states: Vec<_> = self.shape().starting_states().collect();
        states.into_iter().rev().fold(next, |next, state| self.on_entry(state, false, next))
    }

    fn on_entry(&mut self, state: StateId, is_news: bool, next: Point) -> Point {
        self.within(Element::State(self.agent(), state), |this| {
            let next = this.end_plan_in(state, next);
            let next = this.actions(&this.behaviour().entry[state.index()], state, next);
            let next = this.start_timers(state, next);
            let text = if is_news {
                format!("{} enters {}", this.name(), this.state_name(state))
            } else {
                String::new()
            };
            this.graph.say(NoteKind::Enter, text, next)
        })
    }

    fn on_exit(&mut self, state: StateId, next: Point) -> Point {
        self.within(Element::State(self.agent(), state), |this| {
            let next = this.actions(&this.behaviour().exit[state.index()], state, next);
            this.cancel_timers(state, next)
        })
    }

    /// Leaves a state whose own body is inactive already, and makes the body around it inactive.
    fn leave(&mut self, state: StateId, next: Point) -> Point {
        let places = &self.own().states[state.index()];
        let next =
            places.among.inactive.map_or(next, |inactive| self.graph.shift(places.place, inactive, next));
        self.on_exit(state, next)
    }

    /// Leaves whichever states of an active body are active, innermost first.
    pub(super) fn leave_body(&mut self, body: &Body, next: Point) -> Point {
        if body.states.is_empty() || self.graph.is_full() {
            return next;
        }
        let from = self.graph.point();
        for &state in &body.states {
            let leave = self.leave(state, next);
            let (leave, place) = (
                self.leave_body(&self.shape().state(state).inner, leave),
                self.own().states[state.index()].place,
            );
            self.graph.edge(from, leave).need(place);
        }
        from
    }

    /// When a region's innermost state is left, the results that it waited for will go to no state.
    pub(super) fn stop_awaiting(&mut self, region: RegionId, next: Point) -> Point {
        let next = self.stop_awaiting_devices(region, next);
        let next = self.withdraw_questions(|question| question.region == region, next);
        self.stop_awaiting_goals(region, next)
    }
}
