//! Lowers `after`. An armed timer may be the next input at any time, whatever its duration.

use super::Compiler;
use super::graph::Point;
use crate::design::Element;
use crate::id::StateId;
use crate::program::{Input, NoteKind, Work};
use crate::resolve::Trigger;

fn duration_text(millis: u64) -> String {
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1_000, "s")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| millis >= *size && millis.is_multiple_of(*size))
        .unwrap_or((1, "ms"));
    format!("{} {unit}", millis / size)
}

impl Compiler<'_> {
    pub(super) fn start_timers(&mut self, state: StateId, next: Point) -> Point {
        let timers = self.own().timers.iter().filter(|timer| timer.state == state);
        timers.fold(next, |next, timer| self.graph.before(next).does(Work::StartTimer(timer.id)).from)
    }

    pub(super) fn cancel_timers(&mut self, state: StateId, next: Point) -> Point {
        self.own().timers.iter().filter(|timer| timer.state == state).fold(next, |next, timer| {
            let cancel = self.graph.before(next).does(Work::CancelTimer(timer.id)).from;
            let Some(spent) = timer.spent else { return cancel };
            let from = self.graph.before(cancel).need(spent.down).from;
            self.graph.edge(from, cancel).shift(spent.up, spent.down).from
        })
    }

    pub(super) fn take_timers(&mut self) {
        for timer in &self.own().timers {
            let trigger = (timer.state, Trigger::After(timer.millis));
            let arrows: Vec<_> =
                self.arrows().iter().filter(|arrow| (arrow.from, arrow.trigger) == trigger).collect();
            self.within(Element::State(self.agent, timer.state), |this| {
                let (step, state) =
                    (this.first_that_holds(&arrows, this.review), this.state_place(timer.state));
                let (agent, name) = (&this.drawn().name, &this.drawn().states[timer.state.index()].name);
                let cause = format!("{agent}'s {} in {name} run out", duration_text(timer.millis));
                let edge = this.input(Input::Timer(timer.id), NoteKind::Timer, cause, step).need(state);
                if let Some(spent) = timer.spent {
                    edge.shift(spent.down, spent.up);
                }
            });
        }
    }
}
