//! Lowers commands to devices, and the inputs that come from them.

use super::Compiler;
use super::graph::Point;
use super::places::{Actuator, state_value};
use crate::design::Element;
use crate::device::{DeviceKind, DeviceState};
use crate::id::{DeviceId, with_ids};
use crate::program::{Input, NoteKind, Source, VariableId, Work};
use crate::resolve::{Action, RegionId, Trigger};

impl Compiler<'_> {
    fn role_name(&self, device: DeviceId) -> String {
        format!(
            "{}{}",
            self.drawn().devices[device.index()].name,
            self.resolved.instance(self.instance).suffix
        )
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
        region: RegionId,
        next: Point,
    ) -> Point {
        let places = &self.own().devices[device.index()];
        let Some(actuator) = &places.actuator else { return next };
        let next = self.graph.set(
            actuator.command,
            *actuator.awaited.get(&region).unwrap_or(&actuator.unheard),
            next,
        );
        let next = self.set_state(actuator.commanded, state, next);
        let note = self.graph.note(
            NoteKind::Action,
            format!("{} commands {} to be {state}", self.name(), self.role_name(device)),
        );
        self.graph.before(next).does(Work::Command(places.role, state)).says(note).from
    }

    pub(super) fn stop_awaiting_devices(&mut self, region: RegionId, next: Point) -> Point {
        self.own().devices.iter().filter_map(|places| places.actuator.as_ref()).fold(
            next,
            |next, actuator| {
                let Some(&awaited) = actuator.awaited.get(&region) else { return next };
                self.graph.change(actuator.command, next, |place| {
                    if place == awaited { actuator.unheard } else { place }
                })
            },
        )
    }

    pub(super) fn take_device_inputs(&mut self) {
        for ((id, device), places) in with_ids(&self.drawn().devices).zip(&self.own().devices) {
            self.within(Element::Device(self.agent(), id), |this| {
                if device.kind == DeviceKind::TagReader {
                    let name = this.role_name(id);
                    let step = this.offer_event(None, &format!("the tag at {name}"), &Trigger::Arrived(id));
                    this.input(
                        Input::Arrived(places.role),
                        NoteKind::Cause,
                        format!("A tag is shown at {name}"),
                        step,
                    );
                }
                if let Some(reported) = places.reported {
                    this.take_reports(id, reported);
                }
                if let (Some(actuator), Some(safe)) = (&places.actuator, device.safe)
                    && this
                        .behaviour()
                        .actions()
                        .any(|(.., action)| matches!(action, Action::Command(target, _) if *target == id))
                {
                    this.take_results(id, actuator, safe);
                }
            });
        }
    }

    fn take_reports(&mut self, id: DeviceId, reported: VariableId) {
        let (name, role) = (self.role_name(id), self.own().devices[id.index()].role);
        let step = self.refresh_levels(|read| *read == Source::Tracked(reported), self.review);
        for &state in self.drawn().devices[id.index()].kind.reports() {
            let Some(new) = self.graph.place_of(reported, &state_value(state)) else { continue };
            for (_, old) in self.graph.values(reported).into_iter().filter(|(_, old)| *old != new) {
                self.input(
                    Input::Reported(role, state),
                    NoteKind::Cause,
                    format!("{name} reports {state}"),
                    step,
                )
                .shift(old, new);
            }
        }
    }

    fn take_results(&mut self, device: DeviceId, actuator: &Actuator, safe: DeviceState) {
        let (name, role) = (self.role_name(device), self.own().devices[device.index()].role);
        for (region, stage) in actuator
            .awaited
            .iter()
            .map(|(region, stage)| (Some(*region), *stage))
            .chain([(None, actuator.unheard)])
        {
            // A result that no state waits for is usual, and not worth a line in the log.
            let [done, failed] = [true, false].map(|done| match region {
                Some(_) => self.offer(
                    region,
                    |trigger| *trigger == Trigger::Ended { device, done },
                    |_| false,
                    self.review,
                    self.review,
                ),
                None => self.review,
            });
            let interrupted = self.set_state(actuator.commanded, safe, failed);
            let restart = format!(
                "The command to {name} is cut short, as by a restart, and {name} is commanded to be {safe}"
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
