//! Picks enabled transitions, does their data work, and moves the tokens.

use std::sync::Arc;

use netwright_model::expr::Expr;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::program::{Input, Source, Start, Work};
use netwright_model::value::Value;

use super::timers::Armed;
use super::{CommandId, Effect, Engine};

/// A verified program always settles. This stops one that was deployed with that left undecided.
const MOST_FIRINGS_TO_SETTLE: u64 = 10_000_000;

impl Engine {
    /// Takes an input and settles. An input that enables nothing, such as a report of the state that
    /// is already believed, changes nothing.
    pub(super) fn take(&mut self, input: Input) {
        let candidates = self.index.by_input.get(&input).into_iter().flatten();
        if let Some(first) = candidates.copied().find(|&id| self.fault.is_none() && self.is_enabled(id)) {
            self.step(first);
            self.settle();
        }
    }

    pub(super) fn take_timer(&mut self, armed: Armed) {
        if self.timers.expire(armed) {
            self.take(Input::Timer(armed.timer));
        }
    }

    /// Work is taken in turn, and among rivals for one resource the one that has waited longest
    /// goes first, so whatever is ready again and again gets done.
    pub(super) fn settle(&mut self) {
        let (limit, mut passed_over) = (self.firings + MOST_FIRINGS_TO_SETTLE, 0);
        while let Some(cue) = self.agenda.pop_front().filter(|_| self.fault.is_none()) {
            self.on_agenda[cue.index()] = false;
            if !self.marking.is_marked(cue) {
                continue;
            }
            let enabled = self.index.by_cue[cue.index()].iter().copied().filter(|&id| self.is_enabled(id));
            match enabled.min_by_key(|id| self.last_fired[id.index()]) {
                Some(first) => {
                    passed_over = 0;
                    self.step(first);
                }
                None => passed_over += 1,
            }
            if self.marking.is_marked(cue) {
                self.put_on_agenda(cue);
            }
            if self.fault.is_none() && (self.firings > limit || passed_over > self.agenda.len()) {
                self.fail("The agents do not settle".to_owned());
            }
        }
    }

    fn is_enabled(&self, id: TransitionId) -> bool {
        self.marking.enables(self.program.net.transition(id))
    }

    fn put_on_agenda(&mut self, cue: PlaceId) {
        if !std::mem::replace(&mut self.on_agenda[cue.index()], true) {
            self.agenda.push_back(cue);
        }
    }

    fn step(&mut self, first: TransitionId) {
        let at = self.fire(first);
        self.continue_from(at);
    }

    /// Follows the control token until it is back at rest.
    pub(super) fn continue_from(&mut self, mut at: PlaceId) {
        // A chain visits no place twice.
        for _ in 0..self.program.net.places.len() {
            if at == self.program.ready {
                return;
            }
            match self.next_in_chain(at) {
                Some(next) => at = self.fire(next),
                None => break,
            }
        }
        let reason = self.program.fault(&self.marking).map(|fault| fault.reason.clone());
        self.fail(reason.unwrap_or_else(|| "A step cannot go on, which is a bug in Netwright".to_owned()));
    }

    fn next_in_chain(&self, at: PlaceId) -> Option<TransitionId> {
        let mut answer = None;
        self.index.by_point[at.index()].iter().copied().find(|&id| {
            let chosen = match self.program.firing(id).start {
                Start::Chosen(choice, outcome) => {
                    let choice = &self.program.choices[choice.index()];
                    outcome == *answer.get_or_insert_with(|| choice.question.answer(&self.eval(&choice.expr)))
                }
                _ => true,
            };
            chosen && self.is_enabled(id)
        })
    }

    /// Gives the place that the control token reaches.
    fn fire(&mut self, id: TransitionId) -> PlaceId {
        let program = Arc::clone(&self.program);
        let (firing, transition) = (program.firing(id), program.net.transition(id));
        firing.work.iter().for_each(|work| self.work(work));
        if let Err(error) = self.marking.fire(transition) {
            self.fail(error.to_string());
        }
        for arc in &transition.outputs {
            if !self.index.by_cue[arc.place.index()].is_empty() {
                self.put_on_agenda(arc.place);
            }
        }
        self.firings += 1;
        self.last_fired[id.index()] = self.firings;
        self.fired.push(id);
        firing.to
    }

    fn eval(&self, expr: &Expr<Source>) -> Value {
        expr.eval(&|source| self.read(source))
    }

    fn work(&mut self, work: &Work) {
        match work {
            Work::Set(belief, value) => self.open[belief.index()] = self.eval(value),
            Work::Send(link, fields) => {
                let fields = fields.iter().map(|field| self.eval(field)).collect();
                self.links[link.index()].push_back(fields);
            }
            Work::Receive(link) => self.fields = self.links[link.index()].pop_front().unwrap_or_default(),
            &Work::Command(role, state) => {
                self.commands_issued += 1;
                let id = CommandId(self.commands_issued);
                self.pending[role.index()] = Some(id);
                self.outbox.insert(role, Effect::Command { id, role, state });
            }
            &Work::StartTimer(timer) => {
                self.timers.start(timer, self.now.saturating_add(self.program.timers[timer.index()].millis));
            }
            &Work::CancelTimer(timer) => self.timers.cancel(timer),
            &Work::Log(agent, level, ref parts) => {
                let text = parts.iter().map(|part| self.eval(part).to_string()).collect::<Vec<_>>().join(" ");
                self.effects.push(Effect::Log { agent, level, text });
            }
        }
    }

    /// Ends the run. The commands of the transaction that failed never leave.
    pub(super) fn fail(&mut self, reason: String) {
        self.outbox.clear();
        self.effects.push(Effect::Fault(reason.clone()));
        self.fault = Some(reason);
    }
}
