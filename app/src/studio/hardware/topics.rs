//! The fields of a device behind the broker, for the form that sets a role by hand.

use egui::{Grid, Ui};
use netwright_model::device::{DeviceEvent, DeviceKind, DeviceState};
use netwright_model::site::{BRIDGE_BASE, Device, NUMBER, Payloads, Reading};

use crate::studio::field;
use crate::studio::widgets::{self, hint};

/// A device of Zigbee2MQTT's.
#[derive(Default)]
pub struct BridgedFields {
    name: String,
    base: String,
    endpoint: String,
    property: String,
}

/// Any other. It has a row for all that the role's kind can say and be told, and keeps what it does not show.
pub struct TopicFields {
    kind: DeviceKind,
    state: String,
    command: String,
    /// The first is shown.
    availability: Vec<String>,
    ask: (String, String),
    payloads: Payloads,
}

impl BridgedFields {
    pub fn of(bound: Option<&Device>) -> Self {
        match bound.cloned() {
            Some(Device::Zigbee2Mqtt { name, base, endpoint, property, .. }) => {
                Self { name, base: base.unwrap_or_default(), endpoint, property }
            }
            _ => Self::default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        ui.columns_const(|[left, right]| {
            field::titled(left, "Friendly name", "front/lock", &mut self.name);
            field::titled(right, "Its base topic", BRIDGE_BASE, &mut self.base);
            field::titled(left, "Property", "the usual one", &mut self.property);
            field::titled(right, "Endpoint's name", "none, or such as l2", &mut self.endpoint);
        });
    }

    pub fn device(&self, on: Option<DeviceState>) -> Device {
        let [name, base, endpoint, property] =
            [&self.name, &self.base, &self.endpoint, &self.property].map(|text| text.trim().to_owned());
        Device::Zigbee2Mqtt { name, base: Some(base).filter(|it| !it.is_empty()), endpoint, property, on }
    }
}

impl TopicFields {
    pub fn of(kind: DeviceKind, bound: Option<&Device>) -> Self {
        let (state, command, mut availability, mut payloads) = match bound.cloned() {
            Some(Device::Mqtt { state, command, availability, payloads }) => {
                (state, command, availability, *payloads)
            }
            _ => Default::default(),
        };
        availability.resize(availability.len().max(1), String::new());
        let Payloads { states, events, readings, commands, .. } = &mut payloads;
        complete(states, kind.reports().iter().map(|it| (String::new(), *it)), |it| it.1);
        complete(
            events,
            kind.events().iter().filter(|it| !it.has_tag()).map(|it| (String::new(), *it)),
            |it| it.1,
        );
        complete(commands, kind.commands().iter().map(|(_, it)| (*it, String::new())), |it| it.0);
        let reading = |&quantity| Reading { quantity, field: String::new(), hundred: None };
        complete(readings, kind.readings().iter().map(reading), |it| it.quantity);
        Self { kind, state, command, availability, ask: payloads.ask.take().unwrap_or_default(), payloads }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (kind, Payloads { field, states, events, readings, commands, dial, .. }) =
            (self.kind, &mut self.payloads);
        let has_words = !kind.reports().is_empty() || !kind.events().is_empty();
        widgets::section(ui, "Topics and payloads");
        Grid::new("topics").num_columns(2).spacing([10.0, 4.0]).show(ui, |ui| {
            let mut row = |title: &str, example: &str, text: &mut String| {
                ui.label(title);
                field::line(ui, title, example, text);
                ui.end_row();
            };
            row("State topic", "gate/state", &mut self.state);
            if has_words {
                row("Field in its JSON", "none: the whole payload", field);
            }
            states.iter_mut().for_each(|(word, state)| row(&format!("Says when {state}"), "", word));
            events
                .iter_mut()
                .for_each(|(word, event)| row(&format!("Says for {}", DeviceEvent::word(*event)), "", word));
            for Reading { quantity, field, .. } in readings {
                row(&format!("Field with the {}", quantity.word()), "none: the whole payload", field);
            }
            if kind.is_actuator() {
                row("Command topic", "gate/set", &mut self.command);
            }
            commands
                .iter_mut()
                .for_each(|(state, payload)| row(&format!("Payload to be {state}"), "", payload));
            if let Some(word) = kind.dial().map(|it| it.word) {
                row(&format!("Payload to {word}"), &format!("with {NUMBER} for the number"), dial);
            }
            if let Some(topic) = self.availability.first_mut() {
                row("Availability topic", "none, or one that says online or offline", topic);
            }
            if kind.events().is_empty() {
                row("Topic that asks for the state", "none: it must then be retained", &mut self.ask.0);
                row("Payload that asks", "", &mut self.ask.1);
            }
        });
        if kind == DeviceKind::TagReader {
            hint(ui, "Each message is one showing of a card, with its id in hex.");
        }
    }

    pub fn device(&self) -> Device {
        let (mut payloads, topic) = (self.payloads.clone(), |text: &String| text.trim().to_owned());
        payloads.states.retain(|(word, _)| !word.is_empty());
        payloads.events.retain(|(word, _)| !word.is_empty());
        payloads.commands.retain(|(_, payload)| !payload.is_empty());
        payloads.ask = Some((topic(&self.ask.0), self.ask.1.clone())).filter(|(topic, _)| !topic.is_empty());
        let availability = self.availability.iter().map(topic).filter(|it| !it.is_empty()).collect();
        Device::Mqtt {
            state: topic(&self.state),
            command: topic(&self.command),
            availability,
            payloads: Box::new(payloads),
        }
    }
}

/// Adds each of the `blanks` whose key no row has.
fn complete<T, K: PartialEq>(rows: &mut Vec<T>, blanks: impl Iterator<Item = T>, key: impl Fn(&T) -> K) {
    let missing: Vec<_> = blanks.filter(|blank| rows.iter().all(|row| key(row) != key(blank))).collect();
    rows.extend(missing);
}
