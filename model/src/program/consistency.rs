//! A program that arrives from a socket or a disk is checked once, so that its ids can be trusted.

use super::{Firing, Program, Source, Start, Work};
use crate::expr::Expr;
use crate::id::PlaceId;

impl Program {
    /// Whether every id that the engine follows is in range.
    pub fn is_consistent(&self) -> bool {
        let arcs = self.net.transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs));
        let mut places = (arcs.map(|arc| arc.place))
            .chain([self.ready, self.quiet])
            .chain(self.variables.iter().flat_map(|it| &it.values).map(|(_, place)| *place))
            .chain(self.agents.iter().flat_map(|it| &it.states).map(|state| state.place))
            .chain(self.faults.iter().map(|fault| fault.place));
        let commanded = self.roles.iter().filter_map(|role| role.commanded).map(Source::Tracked);
        let mut sources = self
            .agents
            .iter()
            .flat_map(|it| it.beliefs.iter().chain(&it.goals))
            .map(|belief| belief.source)
            .chain(commanded);
        let mut reasoners = self.open_beliefs.iter().filter_map(|belief| belief.reasoner.as_ref());
        self.firings.len() == self.net.transitions.len()
            && self.places.len() == self.net.places.len()
            && self
                .net
                .transitions
                .iter()
                .all(|it| it.inputs.is_sorted_by(|one, next| one.place < next.place))
            && places.all(|place| self.has_place(place))
            && sources.all(|source| self.has_source(&source))
            && self.roles.iter().all(|role| role.instance.index() < self.agents.len())
            && self.questions.iter().all(|question| question.instance.index() < self.agents.len())
            && reasoners.all(|reasoner| {
                reasoner.instance.index() < self.agents.len()
                    && reasoner.timer.is_none_or(|timer| timer.index() < self.timers.len())
            })
            && self.placement.as_ref().is_none_or(|placement| placement.fits(self))
            && self.choices.iter().all(|choice| self.can_evaluate(&choice.expr))
            && self.firings.iter().all(|firing| self.can_fire(firing))
    }

    fn has_place(&self, place: PlaceId) -> bool {
        place.index() < self.net.places.len()
    }

    fn has_source(&self, source: &Source) -> bool {
        match source {
            Source::Tracked(variable) => variable.index() < self.variables.len(),
            Source::Open(belief) => belief.index() < self.open_beliefs.len(),
            Source::List(list) => list.index() < self.lists.len(),
            Source::Table(table) => table.index() < self.tables.len(),
            Source::Schedule(schedule) => schedule.index() < self.schedules.len(),
            Source::Reading(role, _) => role.index() < self.roles.len(),
            Source::Field(_) => true,
        }
    }

    fn can_evaluate(&self, expr: &Expr<Source>) -> bool {
        !expr.reads(|source| !self.has_source(source))
    }

    fn can_fire(&self, firing: &Firing) -> bool {
        let can_start = match firing.start {
            Start::Work(cue) | Start::Rest(cue) => self.has_place(cue),
            Start::Chosen(choice, _) => choice.index() < self.choices.len(),
            Start::Input(_) | Start::Continue => true,
        };
        can_start
            && self.has_place(firing.from)
            && self.has_place(firing.to)
            && firing.instance.is_none_or(|instance| instance.index() < self.agents.len())
            && firing.notes.iter().all(|note| note.index() < self.notes.len())
            && firing.work.iter().all(|work| self.can_do(work))
    }

    fn can_do(&self, work: &Work) -> bool {
        let has_target = match work {
            Work::Set(belief, _) | Work::Reason(belief, ..) => belief.index() < self.open_beliefs.len(),
            Work::Send(channel, _) | Work::Receive(channel, _) | Work::Lose(channel, _) => {
                channel.index() < self.channels
            }
            Work::Post { crossing, kind, .. } => {
                self.crossings().get(crossing.index()).is_some_and(|it| *kind < it.kinds.len())
            }
            Work::Collect(id) | Work::CountRequest(id) | Work::CountReceipt(id) => {
                id.index() < self.crossings().len()
            }
            Work::Ask(question, ..) | Work::Withdraw(question) => question.index() < self.questions.len(),
            Work::Command(role, _) | Work::Dial(role, _) | Work::DialBack(role) => {
                role.index() < self.roles.len()
            }
            Work::StartTimer(timer) | Work::CancelTimer(timer) => timer.index() < self.timers.len(),
            Work::Tell(whom, _) | Work::Assign(whom, _) => whom.by.index() < self.agents.len(),
            Work::Log(instance, ..) => instance.index() < self.agents.len(),
        };
        has_target && work.expressions().all(|expr| self.can_evaluate(expr))
    }
}
