//! Lowers commands to devices, and the inputs that come from them.

use super::Compiler;
use super::graph::Point;
use super::places::{Actuator, state_value};
use crate::design::Element;
use crate::device::{DeviceEvent, DeviceState};
use crate::expr::Expr;
use crate::id::{DeviceId, with_ids};
use crate::program::{Input, NoteKind, Source, VariableId, Work};
use crate::resolve::{Action, Arrow, RegionId, Trigger};
use crate::value::Value;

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
        let work = Work::Command(self.own().devices[device.index()].role, state);
        self.issue(device, (state, &state.to_string()), work, region, next)
    }

    /// The number is open data, and one that is missing or out of range only makes the command fail.
    /// So the net is that of a command to be on.
    pub(super) fn dial(
        &mut self,
        device: DeviceId,
        amount: Expr<Source>,
        region: RegionId,
        next: Point,
    ) -> Point {
        let words = if let Expr::Const(amount) = &amount {
            format!("at {amount}")
        } else {
            "at a level that the data gives".to_owned()
        };
        let work = Work::Dial(self.own().devices[device.index()].role, amount);
        self.issue(device, (DeviceState::On, &words), work, region, next)
    }

    fn issue(
        &mut self,
        device: DeviceId,
        (state, words): (DeviceState, &str),
        work: Work,
        region: RegionId,
        next: Point,
    ) -> Point {
        let Some(actuator) = &self.own().devices[device.index()].actuator else { return next };
        let next = self.graph.set(
            actuator.command,
            *actuator.awaited.get(&region).unwrap_or(&actuator.unheard),
            next,
        );
        let next = self.set_state(actuator.commanded, state, next);
        let note = self.graph.note(
            NoteKind::Action,
            format!("{} commands {} to be {words}", self.name(), self.role_name(device)),
        );
        self.graph.before(next).does(work).says(note).from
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
                device.kind.events().iter().for_each(|&event| this.take_event(id, event));
                this.take_reports(id);
                this.take_readings(id);
                let is_to_it = |action: &Action| matches!(action, Action::Command(target, _) | Action::Dial(target, _) if *target == id);
                if let (Some(actuator), Some(safe)) = (&places.actuator, device.safe_state())
                    && this.behaviour().actions().any(|(.., action)| is_to_it(action))
                {
                    this.take_results(id, actuator, safe);
                }
            });
        }
    }

    fn take_event(&mut self, id: DeviceId, event: DeviceEvent) {
        let (name, role, word) = (self.role_name(id), self.own().devices[id.index()].role, event.word());
        let is_named = |arrow: &Arrow| arrow.trigger == Trigger::Device(id, Some(event));
        let (noun, cause) = match event {
            DeviceEvent::Arrived => (format!("the tag at {name}"), format!("A tag is shown at {name}")),
            // Most designs do not care, and should not have a step and a line in the log for it.
            DeviceEvent::Left if !self.behaviour().arrows.iter().any(is_named) => return,
            DeviceEvent::Left => (format!("the tag that left {name}"), format!("A tag leaves {name}")),
            _ => (format!("`{word}` from {name}"), format!("{name} sends `{word}`")),
        };
        let step =
            self.offer_event(None, &noun, &[Trigger::Device(id, Some(event)), Trigger::Device(id, None)]);
        self.input(Input::Happened(role, event), NoteKind::Cause, cause, step);
    }

    fn take_reports(&mut self, id: DeviceId) {
        let (name, places) = (self.role_name(id), &self.own().devices[id.index()]);
        let states = self.drawn().devices[id.index()].kind.reports().iter().map(|&state| {
            (state_value(state), Input::Reported(places.role, state), format!("{name} reports {state}"))
        });
        self.take_changes(places.reported, states);
        let changes = [(true, "goes offline"), (false, "is back online")].map(|(is_offline, words)| {
            (Value::Bool(is_offline), Input::Offline(places.role, is_offline), format!("{name} {words}"))
        });
        self.take_changes(places.offline, changes);
    }

    /// Lets each input give the variable its value, whatever state the agent is in.
    fn take_changes(
        &mut self,
        variable: Option<VariableId>,
        inputs: impl IntoIterator<Item = (Value, Input, String)>,
    ) {
        let Some(variable) = variable else { return };
        let step = self.refresh_levels(|read| *read == Source::Tracked(variable), self.review);
        for (value, input, cause) in inputs {
            let Some(new) = self.graph.place_of(variable, &value) else { continue };
            for (_, old) in self.graph.values(variable).into_iter().filter(|(_, old)| *old != new) {
                self.input(input, NoteKind::Cause, cause.clone(), step).shift(old, new);
            }
        }
    }

    /// A reading that no watched condition depends on changes no marking, and so is no input of the net.
    fn take_readings(&mut self, id: DeviceId) {
        let (name, places) = (self.role_name(id), &self.own().devices[id.index()]);
        for &quantity in &places.heeded {
            let step =
                self.refresh_levels(|read| *read == Source::Reading(places.role, quantity), self.review);
            if step != self.review {
                let cause = format!("{name} reports its {}", quantity.word());
                self.input(Input::Measured(places.role, quantity), NoteKind::Cause, cause, step);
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
            let mut interrupted = self.set_state(actuator.commanded, safe, failed);
            if self.drawn().devices[device.index()].kind.dial().is_some() {
                interrupted = self.graph.work(Work::DialBack(role), interrupted);
            }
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
