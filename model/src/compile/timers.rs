//! Lowers `after`. An armed timer may be the next input at any time, whatever its duration.

use super::Compiler;
use super::graph::Point;
use crate::design::Element;
use crate::id::{StateId, with_ids};
use crate::label::duration_text;
use crate::program::{Input, NoteKind, Work};
use crate::resolve::Trigger;

impl Compiler<'_> {
    pub(super) fn start_timers(&mut self, state: StateId, next: Point) -> Point {
        self.own().states[state.index()]
            .timers
            .iter()
            .fold(next, |next, timer| self.graph.work(Work::StartTimer(timer.id), next))
    }

    pub(super) fn cancel_timers(&mut self, state: StateId, next: Point) -> Point {
        self.own().states[state.index()].timers.iter().fold(next, |next, timer| {
            let next = timer.spent.map_or(next, |spent| self.graph.set(spent.variable, spent.down, next));
            self.graph.work(Work::CancelTimer(timer.id), next)
        })
    }

    pub(super) fn take_timers(&mut self) {
        let timed = self.arrows_by_state(|trigger| matches!(trigger, Trigger::After(_)));
        for (state, places) in with_ids(&self.own().states) {
            for timer in &places.timers {
                let arrows: Vec<_> = timed[&state]
                    .iter()
                    .copied()
                    .filter(|arrow| arrow.trigger == Trigger::After(timer.millis))
                    .collect();
                self.within(Element::State(self.agent(), state), |this| {
                    let used_up = this.used_up(this.review);
                    let step = this.first_that_holds(&arrows, used_up, this.review);
                    let cause = format!(
                        "{} has been in {} for {}",
                        this.name(),
                        this.state_name(state),
                        duration_text(timer.millis)
                    );
                    let edge =
                        this.input(Input::Timer(timer.id), NoteKind::Timer, cause, step).need(places.place);
                    if let Some(spent) = timer.spent {
                        edge.shift(spent.down, spent.up);
                    }
                });
            }
        }
    }
}
