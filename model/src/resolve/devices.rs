//! What a label may say of a device, and to it.

use super::lookup::{Scope, Typed};
use super::triggers::pick;
use super::{Action, Ref, Trigger, Type};
use crate::design::Device;
use crate::device::{DeviceKind, DeviceState};
use crate::expr::Expr;
use crate::id::{DeviceId, InstanceId};
use crate::label::syntax::{Name, Term};
use crate::problem::Mistake;

fn symbols(states: impl Iterator<Item = DeviceState>) -> Type {
    Type::Symbols(states.map(|it| it.word().to_owned()).collect())
}

/// What may follow a device's name and a dot in an expression.
fn parts(kind: DeviceKind, instance: InstanceId, id: DeviceId) -> Vec<(&'static str, (Ref, Type))> {
    let mut parts = Vec::new();
    if !kind.commands().is_empty() {
        parts.push(("commanded", (Ref::Commanded(instance, id), symbols(kind.commanded_states()))));
    }
    if !kind.reports().is_empty() {
        let states = [DeviceState::Unknown].iter().chain(kind.reports()).copied();
        parts.push(("reported", (Ref::Reported(instance, id), symbols(states))));
    }
    parts.extend(
        kind.readings().iter().map(|&it| (it.word(), (Ref::Reading(instance, id, it), Type::Number))),
    );
    parts.push(("offline", (Ref::Offline(instance, id), Type::Bool)));
    parts
}

/// Whether the device's bare name stands for its first part.
fn is_plain_sensor(kind: DeviceKind) -> bool {
    !kind.is_actuator() && kind.events().is_empty()
}

fn events(kind: DeviceKind, device: DeviceId) -> Vec<(&'static str, Trigger)> {
    let any = kind.any_event().map(|word| (word, Trigger::Device(device, None)));
    let each = kind.events().iter().map(|&event| (event.word(), Trigger::Device(device, Some(event))));
    let ends =
        [("done", true), ("failed", false)].map(|(word, done)| (word, Trigger::Ended { device, done }));
    any.into_iter().chain(each).chain(ends.into_iter().filter(|_| kind.is_actuator())).collect()
}

impl Device {
    /// Each way to read the device in an expression.
    pub fn ways_to_read(&self) -> Vec<String> {
        let parts = parts(self.kind, InstanceId(0), DeviceId(0)).into_iter().enumerate();
        let way = |(at, (word, _))| match at == 0 && is_plain_sensor(self.kind) {
            true => self.name.clone(),
            false => format!("{}.{word}", self.name),
        };
        parts.map(way).collect()
    }

    pub fn triggers(&self) -> Vec<String> {
        events(self.kind, DeviceId(0)).iter().map(|(word, _)| format!("{}.{word}", self.name)).collect()
    }

    /// One that takes a number ends in its opening bracket.
    pub fn commands(&self) -> Vec<String> {
        let plain = self.kind.commands().iter().map(|(command, _)| format!("{}.{command}", self.name));
        plain.chain(self.kind.dial().map(|it| format!("{}.{}(", self.name, it.word))).collect()
    }
}

/// `name.part`, or a bare `name`.
pub fn read(
    device: &Device,
    (instance, id): (InstanceId, DeviceId),
    name: &Name,
    part: Option<&Name>,
) -> Result<Typed, Mistake> {
    let (kind, mut parts) = (device.kind, parts(device.kind, instance, id));
    let ways = format!("`{}`", device.ways_to_read().join("` or `"));
    let (source, ty) = match part {
        None if is_plain_sensor(kind) => parts.swap_remove(0).1,
        None if kind.is_actuator() => {
            return Err(Mistake::new(&name.span, format!("say which is meant: {ways}")));
        }
        None => {
            let triggers = device.triggers().join("` or `");
            let message = format!("a {} has no state; its trigger is `{triggers}`", kind.noun());
            return Err(Mistake::new(&name.span, message));
        }
        Some(part) => match parts.iter().position(|(word, _)| *word == part.text) {
            Some(at) => parts.swap_remove(at).1,
            None => {
                let message = format!("`{}` has no `{}`; write {ways}", name.text, part.text);
                return Err(Mistake::new(&part.span, message).near(&part.text, parts.iter().map(|it| it.0)));
            }
        },
    };
    Ok((Expr::Read(source), ty))
}

/// `source.event`
pub fn trigger(kind: DeviceKind, id: DeviceId, source: &Name, event: &Name) -> Result<Trigger, Mistake> {
    let (events, name) = (events(kind, id), &source.text);
    let advice = match kind.reports().last() {
        _ if event.text == "offline" => format!("being offline is a state; write `when {name}.offline`"),
        _ if !events.is_empty() => return pick(event, &format!("a {}'s events", kind.noun()), &events),
        Some(state) => format!("a {} has a state, not events; write `when {name} == {state}`", kind.noun()),
        None => format!("a {} has a reading, not events; write `when {name} > 20`", kind.noun()),
    };
    Err(Mistake::new(&(source.span.start..event.span.end), advice))
}

pub fn command(
    scope: &Scope,
    kind: DeviceKind,
    id: DeviceId,
    command: &Name,
    arguments: &[Term],
) -> Result<Action, Mistake> {
    let plain = kind.commands().iter().map(|&(word, state)| (word, Ok(state)));
    let known: Vec<_> = plain.chain(kind.dial().map(|dial| (dial.word, Err(dial)))).collect();
    match (pick(command, &format!("a {}'s commands", kind.noun()), &known)?, arguments) {
        (Ok(state), []) => Ok(Action::Command(id, state)),
        (Ok(_), [extra, ..]) => Err(Mistake::new(&extra.span, format!("`{}` takes no number", command.text))),
        (Err(dial), _) => {
            let mistake =
                |span| Mistake::new(span, format!("`{}` takes one number, {}", dial.word, dial.limits()));
            let [argument] = arguments else { return Err(mistake(&command.span)) };
            match scope.term_of(argument, &Type::Number)? {
                Expr::Const(value) if dial.target(value.as_number()) == DeviceState::Unknown => {
                    Err(mistake(&argument.span))
                }
                amount => Ok(Action::Dial(id, amount)),
            }
        }
    }
}

/// What is wrong with the device's safe state.
pub fn unsafe_choice(device: &Device) -> Option<String> {
    let kind = device.kind;
    match device.safe_state() {
        None if !kind.is_actuator() => None,
        Some(safe) if kind.can_be(safe) => None,
        Some(_) if !kind.is_actuator() => Some(format!("a {} has no safe state", kind.noun())),
        _ => {
            let plain = kind.commands().iter().map(|(_, state)| format!("{state:?}"));
            let dialled = kind.dial().map(|dial| format!("At(a number {})", dial.limits()));
            let choices: Vec<_> = plain.chain(dialled).collect();
            Some(format!(
                "choose its safe state, where it goes when the node stops: {}",
                choices.join(" or ")
            ))
        }
    }
}
