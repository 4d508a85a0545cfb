//! Devices that speak through an MQTT broker: their topics, and what their payloads mean.

mod zigbee2mqtt;

use std::time::Duration;

use serde::{Deserialize, Serialize};
pub use zigbee2mqtt::{BRIDGE_BASE, directory_topic};

use super::Device;
use crate::design::is_default;
use crate::device::{Amount, DeviceEvent, DeviceKind, DeviceState, Quantity};

/// In a dial's payload, it stands for the number.
pub const NUMBER: &str = "{}";
const LONGEST_TOPIC: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Payloads {
    /// Where a payload of JSON has the state, the event or the card, as in `door.state`. If this is
    /// empty, that is the whole payload.
    #[serde(skip_serializing_if = "is_default")]
    pub field: String,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<(String, DeviceState)>,
    #[serde(skip_serializing_if = "is_default")]
    pub events: Vec<(String, DeviceEvent)>,
    #[serde(skip_serializing_if = "is_default")]
    pub readings: Vec<Reading>,
    #[serde(skip_serializing_if = "is_default")]
    pub commands: Vec<(DeviceState, String)>,
    /// The command that takes a number.
    #[serde(skip_serializing_if = "is_default")]
    pub dial: String,
    /// A topic and a payload that make the device tell its state.
    #[serde(skip_serializing_if = "is_default")]
    pub ask: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub quantity: Quantity,
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: String,
    /// The device's number for 100 of ours, as 254 for a level. It is then sent whole numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hundred: Option<u32>,
}

/// All that a node needs to follow and command a role's device. An empty topic is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub kind: DeviceKind,
    pub state: String,
    pub command: String,
    /// The device is offline while any of them says so.
    pub availability: Vec<String>,
    pub payloads: Payloads,
    /// The topic on which Zigbee2MQTT lists its devices, and this one's name there.
    pub listing: Option<(String, String)>,
    /// How often `on` is said again, to a device that falls back by itself.
    pub renewal: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadMapping {
    #[error("`{}` is no topic: a topic is short, and has no +, # or control character", .0.escape_debug())]
    Topic(String),
    #[error("it needs a `{0}` topic")]
    NoTopic(&'static str),
    #[error("it would take what it sends for the device's answer: give the state a topic of its own")]
    OneTopic,
    #[error("its payloads lack {0}")]
    Lacks(String),
    #[error("a {} has no {what}", kind.noun())]
    Foreign { kind: DeviceKind, what: String },
    #[error("the payload `{}` has two meanings", .0.escape_debug())]
    Ambiguous(String),
    #[error("it needs the `property` that Zigbee2MQTT has the number in")]
    NoProperty,
}

impl Reading {
    fn factor(&self) -> f64 {
        self.hundred.map_or(1.0, |hundred| f64::from(hundred) / 100.0)
    }

    pub fn amount(&self, raw: f64) -> Option<Amount> {
        // To a tenth, so that what was set is what is shown.
        Amount::new(if self.hundred.is_some() { (raw / self.factor() * 10.0).round() / 10.0 } else { raw })
    }
}

impl Device {
    /// `None` unless it speaks through the broker.
    pub fn mapping(&self, kind: DeviceKind) -> Option<Result<Mapping, BadMapping>> {
        let mapping = match self.clone() {
            Self::Mqtt { state, command, availability, payloads } => Ok(Mapping {
                kind,
                state,
                command,
                availability,
                payloads: *payloads,
                listing: None,
                renewal: None,
            }),
            Self::Zigbee2Mqtt { name, base, endpoint, property, on } => {
                zigbee2mqtt::Bridged { name, base, endpoint, property, on }.mapping(kind)
            }
            _ => return None,
        };
        Some(mapping.and_then(|mapping| mapping.check().map(|()| mapping)))
    }

    /// Whether it is an MQTT device whose payloads are nothing but cards.
    pub(super) fn sends_cards(&self) -> bool {
        matches!(self, Self::Mqtt { payloads, .. } if **payloads == Payloads { field: payloads.field.clone(), ..Payloads::default() })
    }
}

impl Mapping {
    /// What it is known by.
    pub fn topic(&self) -> &str {
        if self.state.is_empty() { &self.command } else { &self.state }
    }

    /// Whether it has a state or a number to tell, and so can confirm a command.
    pub fn has_state(&self) -> bool {
        !self.payloads.states.is_empty() || !self.payloads.readings.is_empty()
    }

    /// The command topic is among them if only the broker can confirm a command.
    pub fn subscriptions(&self) -> impl Iterator<Item = &String> {
        let echo = Some(&self.command).filter(|_| !self.has_state());
        let own = [&self.state].into_iter().chain(echo).chain(&self.availability);
        own.chain(self.listing.as_ref().map(|(topic, _)| topic)).filter(|topic| !topic.is_empty())
    }

    /// The reading that follows the dial.
    pub fn dialled(&self) -> Option<&Reading> {
        let quantity = self.kind.dial()?.quantity;
        self.payloads.readings.iter().find(|reading| reading.quantity == quantity)
    }

    /// `None` if the device has no such command.
    pub fn payload_for(&self, target: DeviceState) -> Option<String> {
        let Some(amount) = target.amount() else {
            return self.payloads.commands.iter().find(|(state, _)| *state == target).map(|it| it.1.clone());
        };
        let reading = self.dialled()?;
        let raw = amount.get() * reading.factor();
        let raw = if reading.hundred.is_some() { raw.round() } else { raw };
        // A dimmed lamp is on, and bridges take a level of 0 for off.
        let raw = if reading.quantity == Quantity::Level { raw.max(1.0) } else { raw };
        Some(self.payloads.dial.replace(NUMBER, &raw.to_string()))
    }

    /// Two roles cannot be the same thing, or both give one command.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let orders = |it: &Self| -> Vec<String> {
            let Payloads { commands, dial, .. } = it.payloads.clone();
            commands
                .into_iter()
                .map(|(_, payload)| payload)
                .chain(Some(dial).filter(|it| !it.is_empty()))
                .collect()
        };
        let source =
            |it: &Self| (it.kind, it.state.clone(), it.payloads.field.clone(), it.payloads.readings.clone());
        if self.kind.is_actuator() {
            self.command == other.command && orders(self).iter().any(|order| orders(other).contains(order))
        } else {
            source(self) == source(other) && self.payloads.events == other.payloads.events
        }
    }

    fn check(&self) -> Result<(), BadMapping> {
        let Self { kind, state, command, availability, payloads, .. } = self;
        let asking = payloads.ask.as_ref().map(|(topic, _)| topic);
        let own = [state, command].into_iter().filter(|topic| !topic.is_empty());
        let is_bad = |topic: &&String| {
            !(1..=LONGEST_TOPIC).contains(&topic.len())
                || topic.contains(|c: char| "+#".contains(c) || c.is_control())
        };
        if let Some(topic) = own.chain(availability).chain(asking).find(is_bad) {
            return Err(BadMapping::Topic(topic.clone()));
        }
        if state.is_empty() && (self.has_state() || !kind.is_actuator()) {
            return Err(BadMapping::NoTopic("state"));
        }
        if command.is_empty() && kind.is_actuator() {
            return Err(BadMapping::NoTopic("command"));
        }
        if state == command || asking == Some(state) {
            return Err(BadMapping::OneTopic);
        }
        let heard = payloads.states.iter().map(|it| &it.0).chain(payloads.events.iter().map(|it| &it.0));
        for words in [heard.collect::<Vec<_>>(), payloads.commands.iter().map(|it| &it.1).collect()] {
            if let Some((_, word)) = words.iter().enumerate().find(|(at, word)| words[..*at].contains(word)) {
                return Err(BadMapping::Ambiguous((*word).clone()));
            }
        }
        self.foreign().map_or(Ok(()), |what| Err(BadMapping::Foreign { kind: *kind, what }))?;
        self.lack().map_or(Ok(()), |what| Err(BadMapping::Lacks(what)))
    }

    /// The first thing in the payloads that the kind does not have.
    fn foreign(&self) -> Option<String> {
        let (kind, Payloads { states, events, readings, commands, dial, .. }) = (self.kind, &self.payloads);
        let is_commanded = |state| kind.commands().iter().any(|(_, it)| *it == state);
        let states =
            states.iter().map(|it| it.1).filter(|it| !kind.reports().contains(it) && !is_commanded(*it));
        let events = events.iter().map(|it| it.1).filter(|it| it.has_tag() || !kind.events().contains(it));
        let readings = readings.iter().filter(|it| !kind.readings().contains(&it.quantity));
        (states.map(|state| format!("state `{state}`")))
            .chain(events.map(|event| format!("payload for `{}`", event.word())))
            .chain(readings.map(|reading| format!("reading `{}`", reading.quantity.word())))
            .chain(
                commands.iter().filter(|it| !is_commanded(it.0)).map(|it| format!("command to be {}", it.0)),
            )
            .chain((kind.dial().is_none() && !dial.is_empty()).then(|| "dial".to_owned()))
            .next()
    }

    /// The first thing that the kind has, and the payloads do not give.
    fn lack(&self) -> Option<String> {
        let (kind, Payloads { states, events, readings, commands, dial, .. }) = (self.kind, &self.payloads);
        let told = kind.reports().iter().copied().filter(|state| *state != DeviceState::Jammed);
        let told = told.chain(kind.commanded_states().filter(|_| !states.is_empty()));
        let untold = told.filter(|state| states.iter().all(|it| it.1 != *state));
        let unread = kind
            .readings()
            .iter()
            .filter(|it| readings.iter().all(|r| r.quantity != **it || r.hundred == Some(0)));
        let unsaid = kind.commands().iter().filter(|(_, state)| commands.iter().all(|it| it.0 != *state));
        let is_mute = kind == DeviceKind::Button && events.is_empty();
        (untold.map(|state| format!("the state `{state}`")))
            .chain(unread.map(|quantity| format!("the reading `{}`", quantity.word())))
            .chain(unsaid.map(|(_, state)| format!("the command to be {state}")))
            .chain(is_mute.then(|| "an event".to_owned()))
            .chain(
                kind.dial()
                    .filter(|_| !dial.contains(NUMBER))
                    .map(|_| format!("a `dial` with {NUMBER} for its number")),
            )
            .next()
    }
}

#[cfg(test)]
mod tests;
