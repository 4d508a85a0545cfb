//! Lowers commands to devices, and the inputs that come from them.

use super::Compiler;
use super::graph::Point;
use super::places::{Actuator, state_value};
use crate::design::Element;
use crate::device::{DeviceKind, DeviceState};
use crate::id::{DeviceId, StateId, with_ids};
use crate::program::{Input, NoteKind, Source, VariableId, Work};
use crate::resolve::{Action, Trigger};

impl Compiler<'_> {
    fn listens(&self, state: StateId, device: DeviceId) -> bool {
        let results = [Trigger::Done(device), Trigger::Failed(device)];
        self.arrows().iter().any(|arrow| arrow.from == state && results.contains(&arrow.trigger))
    }

    fn set_state(&mut self, variable: VariableId, state: DeviceState, next: Point) -> Point {
        let next = self.refresh_levels(|read| *read == Source::Tracked(variable), next);
        self.graph
            .place_of(variable, &state_value(state))
            .map_or(next, |place| self.graph.set(variable, place, next))
    }

    pub(super) fn command(
        &mut self,
        device: DeviceId,
        state: DeviceState,
        ends_in: StateId,
        next: Point,
    ) -> Point {
        let places = &self.own().devices[device.index()];
        let Some(actuator) = &places.actuator else { return next };
        let stage = if self.listens(ends_in, device) { actuator.awaited } else { actuator.unheard };
        let next = self.graph.set(actuator.command, stage, next);
        let next = self.set_state(actuator.commanded, state, next);
        let text = format!(
            "{} commands {} to be {state}",
            self.drawn().name,
            self.drawn().devices[device.index()].name
        );
        let note = self.graph.note(NoteKind::Action, text);
        self.graph.before(next).does(Work::Command(places.role, state)).says(note).from
    }

    /// On leaving a state: the results that it waited for will go to no state.
    pub(super) fn stop_awaiting(&mut self, state: StateId, next: Point) -> Point {
        with_ids(&self.own().devices).fold(next, |next, (device, places)| {
            let Some(actuator) = places.actuator.as_ref().filter(|_| self.listens(state, device)) else {
                return next;
            };
            let from = self.graph.before(next).shift(actuator.awaited, actuator.unheard).from;
            self.graph.edge(from, next).need(actuator.unheard);
            self.graph.edge(from, next).need(actuator.idle).from
        })
    }

    pub(super) fn take_device_inputs(&mut self) {
        for ((id, device), places) in with_ids(&self.drawn().devices).zip(&self.own().devices) {
            self.within(Element::Device(self.agent, id), |this| {
                if device.kind == DeviceKind::TagReader {
                    let event = format!("the tag at {}", device.name);
                    let step = this.dispatch(&event, |trigger| trigger == Trigger::Arrived(id), this.review);
                    this.input(
                        Input::Arrived(places.role),
                        NoteKind::Cause,
                        format!("A tag is shown at {}", device.name),
                        step,
                    );
                }
                if let Some(reported) = places.reported {
                    this.take_reports(id, reported);
                }
                let commands =
                    |action: &Action| matches!(action, Action::Command(target, _) if *target == id);
                if let (Some(actuator), Some(safe)) = (&places.actuator, device.safe)
                    && this.arrows().iter().flat_map(|arrow| &arrow.actions).any(commands)
                {
                    this.take_results(id, actuator, safe);
                }
            });
        }
    }

    fn take_reports(&mut self, id: DeviceId, reported: VariableId) {
        let (device, role) = (&self.drawn().devices[id.index()], self.own().devices[id.index()].role);
        let step = self.refresh_levels(|read| *read == Source::Tracked(reported), self.review);
        for &state in device.kind.reports() {
            let Some(new) = self.graph.place_of(reported, &state_value(state)) else { continue };
            for (_, old) in self.graph.values(reported).into_iter().filter(|(_, old)| *old != new) {
                let cause = format!("{} reports {state}", device.name);
                self.input(Input::Reported(role, state), NoteKind::Cause, cause, step).shift(old, new);
            }
        }
    }

    fn take_results(&mut self, id: DeviceId, actuator: &Actuator, safe: DeviceState) {
        let (name, role) = (&self.drawn().devices[id.index()].name, self.own().devices[id.index()].role);
        let done =
            self.dispatch(&format!("{name}.done"), |trigger| trigger == Trigger::Done(id), self.review);
        let failed =
            self.dispatch(&format!("{name}.failed"), |trigger| trigger == Trigger::Failed(id), self.review);
        for (stage, done, failed) in
            [(actuator.awaited, done, failed), (actuator.unheard, self.review, self.review)]
        {
            let interrupted = self.set_state(actuator.commanded, safe, failed);
            let restart = format!(
                "The node restarts, so the command to {name} fails and {name} is commanded to be {safe}"
            );
            for (input, cause, step) in [
                (Input::Done(role), format!("The command to {name} is done"), done),
                (Input::Failed(role), format!("The command to {name} fails"), failed),
                (Input::Interrupted(role), restart, interrupted),
            ] {
                self.input(input, NoteKind::Cause, cause, step).shift(stage, actuator.idle);
            }
        }
    }
}
