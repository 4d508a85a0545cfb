//! One role's device: what its messages mean, whether it is there, and its command.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::Mapping,
    tag::TagId,
};

use super::{
    Message,
    command::{Command, Phase},
};
use crate::driver::{Event, Fact, Failure, Ticket, earliest, expire};

const STATE_WITHIN: Duration = Duration::from_secs(10);
/// Two seconds after reaching a broker that has lost its retained messages, Zigbee2MQTT publishes
/// them all again, and a subscriber cannot tell those from new ones.
const REPLAYS_WITHIN: Duration = Duration::from_secs(3);
const LONGEST_QUOTE: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// The first attempt has not ended yet.
    Starting,
    Up,
    Down,
}

pub struct Follower {
    mapping: Arc<Mapping>,
    link: Link,
    /// What each availability topic, and the bridge's list, last said of the device.
    verdicts: BTreeMap<String, bool>,
    is_heard: bool,
    is_vouched_for: bool,
    online: Option<bool>,
    command: Option<Command>,
    /// When to say that it has not told its state.
    state_due: Option<Instant>,
    renew_at: Option<Instant>,
    replays_end: Option<Instant>,
    /// Not given twice, unless the device has told its state in between.
    warning: String,
    pub events: Vec<Event>,
    /// Topics with payloads, to be published at once or else dropped.
    pub outbox: Vec<(String, String)>,
}

impl Follower {
    pub fn new(mapping: Arc<Mapping>) -> Self {
        let (verdicts, is_heard, is_vouched_for, online, command) = Default::default();
        let (state_due, renew_at, replays_end, warning, events, outbox) = Default::default();
        Self {
            mapping,
            link: Link::Starting,
            verdicts,
            is_heard,
            is_vouched_for,
            online,
            command,
            state_due,
            renew_at,
            replays_end,
            warning,
            events,
            outbox,
        }
    }

    pub fn connected(&mut self, now: Instant) {
        self.link = Link::Up;
        self.events.push(Event::Up);
        self.read_again(now);
        // With nobody to ask, it is taken on trust.
        if self.mapping.listing.is_none() {
            self.vouch();
        }
        self.judge(now);
        self.wake(now);
    }

    pub fn disconnected(&mut self, reason: String) {
        (self.link, self.state_due) = (Link::Down, None);
        // An `offline` stands until the device takes it back, even if the broker has forgotten it.
        self.verdicts.retain(|_, is_there| !*is_there);
        self.events.push(Event::Down(reason));
        self.give_up_unsent();
    }

    /// Supersedes the earlier command, if that has not ended.
    pub fn order(&mut self, target: DeviceState, ticket: Ticket, ordered: Instant, now: Instant) {
        if self.command.as_ref().is_some_and(|earlier| earlier.ticket != ticket) {
            self.end(Err(Failure::Superseded));
        }
        (self.command, self.renew_at) = (Some(Command::new(ticket, target, ordered)), None);
        if self.link == Link::Down {
            self.give_up_unsent();
        }
        self.wake(now);
    }

    fn give_up_unsent(&mut self) {
        if let Some(command @ Command { phase: Phase::Unsent, .. }) = &mut self.command {
            command.phase = Phase::Failing(Failure::Unreachable);
        }
    }

    pub fn wake(&mut self, now: Instant) {
        let mapping = Arc::clone(&self.mapping);
        if let Some(failure) = self.command.as_ref().and_then(|command| command.failure(now)) {
            self.end(Err(failure));
        }
        if let Some(command) = &mut self.command {
            let payload = (self.link == Link::Up).then(|| command.take_payload(&mapping, now)).flatten();
            if command.take_question(now) {
                self.ask();
            }
            self.publish_command(payload);
        }
        if expire(&mut self.renew_at, now) {
            self.renew_at = mapping.renewal.map(|every| now + every);
            self.publish_command(mapping.payload_for(DeviceState::On));
        }
        if expire(&mut self.state_due, now) && self.online != Some(false) {
            self.warn("has not told its state: if it sleeps, have its messages retained");
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([self.command.as_ref().map(Command::deadline), self.state_due, self.renew_at])
    }

    pub fn hear(&mut self, message: &Message, now: Instant) {
        let (mapping, topic) = (Arc::clone(&self.mapping), message.topic);
        if mapping.availability.iter().any(|it| it == topic) {
            self.hear_availability(message, now);
        } else if let Some((_, name)) = mapping.listing.as_ref().filter(|(it, _)| it == topic) {
            let Some(is_listed) = message.lists(name) else { return };
            self.verdicts.insert(topic.to_owned(), is_listed);
            if is_listed {
                self.vouch()
            } else {
                self.warn("is no device of Zigbee2MQTT's: has it been renamed?")
            }
        } else if topic == mapping.command && !mapping.has_state() {
            self.hear_echo(message, now);
        } else if topic != mapping.state {
            return;
        }
        if topic == mapping.state && mapping.has_state() {
            self.hear_state(message);
        } else if topic == mapping.state && !message.is_retained {
            self.hear_event(message, now);
        }
        self.judge(now);
    }

    fn hear_availability(&mut self, message: &Message, now: Instant) {
        let Some(is_there) = message.availability() else { return };
        self.verdicts.insert(message.topic.to_owned(), is_there);
        // After the broker's restart it may connect later than the node, with no `offline` before.
        if is_there && !message.is_retained && self.online != Some(false) {
            self.read_again(now);
        }
        if self.mapping.listing.is_some()
            && self.mapping.availability.first().is_some_and(|it| it == message.topic)
        {
            self.replays_end = Some(now + REPLAYS_WITHIN);
        }
    }

    /// A device that tells nothing has obeyed, as far as anybody can know, once the broker has the command.
    fn hear_echo(&mut self, message: &Message, now: Instant) {
        let Some(Command { target, phase: Phase::Sent { .. }, .. }) = self.command else { return };
        let is_it = self.mapping.payload_for(target).is_some_and(|it| it.as_bytes() == message.payload);
        if is_it && !message.is_retained && self.online == Some(true) {
            self.renew_at =
                self.mapping.renewal.filter(|_| target == DeviceState::On).map(|every| now + every);
            self.end(Ok(()));
        }
    }

    fn hear_state(&mut self, message: &Message) {
        let (mapping, before) = (Arc::clone(&self.mapping), self.events.len());
        let word = message
            .text(&mapping.payloads.field)
            .filter(|it| !it.is_empty() && !mapping.payloads.states.is_empty());
        let state = word.and_then(|word| {
            let known = mapping.payloads.states.iter().find(|(it, _)| *it == word).map(|it| it.1);
            known.or_else(|| {
                self.warn(&format!("says `{}`, which stands for no state", quote(&word)));
                None
            })
        });
        let reported = state.filter(|state| mapping.kind.reports().contains(state));
        self.events.extend(reported.map(|state| Event::Sole(Fact::State(state))));
        let mut dialled = None;
        for reading in &mapping.payloads.readings {
            let Some(text) = message.text(&reading.field) else { continue };
            let amount = text.trim().parse().ok().and_then(|raw| reading.amount(raw));
            self.events.push(Event::Sole(Fact::Reading(reading.quantity, amount)));
            dialled = dialled.or(amount.filter(|_| mapping.dialled() == Some(reading)));
        }
        if state.is_none() && self.events.len() == before {
            return;
        }
        (self.is_heard, self.state_due) = (true, None);
        if state.is_some() {
            self.warning.clear();
        }
        // What the broker had kept is from before the command.
        let command = self.command.as_mut().filter(|_| !message.is_retained);
        if command.is_some_and(|command| command.saw(mapping.kind, state, dialled)) {
            self.end(Ok(()));
        }
    }

    fn hear_event(&mut self, message: &Message, now: Instant) {
        let Some(word) = message.text(&self.mapping.payloads.field).filter(|it| !it.is_empty()) else {
            return;
        };
        self.is_heard = true;
        if self.mapping.kind == DeviceKind::TagReader {
            match word.parse::<TagId>() {
                Ok(tag) if tag.bytes().iter().all(|byte| *byte == 0) => {}
                Ok(tag) => self.events.extend([Event::Arrived(tag.clone()), Event::Left(tag)]),
                Err(_) => self.warn(&format!("says `{}`, which is no card's id in hex", quote(&word))),
            }
        } else if let Some(&(_, press)) = self.mapping.payloads.events.iter().find(|(it, _)| *it == word) {
            if self.replays_end.is_some_and(|end| now < end) {
                return self.warn(
                    "has a press ignored: Zigbee2MQTT has just connected, and may be repeating an old one",
                );
            }
            self.events.push(Event::Sole(Fact::Press(press)));
        }
    }

    /// A state that the broker had kept, or that a bridge has cached, does not outweigh an `offline`.
    fn judge(&mut self, now: Instant) {
        let availability = &self.mapping.availability;
        let is_announced =
            !availability.is_empty() && availability.iter().all(|it| self.verdicts.contains_key(it));
        let has_nothing_to_tell = self.is_vouched_for && !self.mapping.has_state();
        let online = match self.verdicts.values().all(|is_there| *is_there) {
            true if !self.is_heard && !is_announced && !has_nothing_to_tell && self.online.is_none() => {
                return;
            }
            online => online,
        };
        match self.online.replace(online) {
            Some(before) if before == online => return,
            Some(false) => self.read_again(now),
            _ => {}
        }
        self.events.push(Event::Sole(Fact::Online(online)));
    }

    fn vouch(&mut self) {
        if !std::mem::replace(&mut self.is_vouched_for, true) {
            self.events.push(Event::Sole(Fact::VouchedFor));
        }
    }

    fn read_again(&mut self, now: Instant) {
        self.state_due = self.mapping.has_state().then_some(now + STATE_WITHIN);
        self.ask();
    }

    fn ask(&mut self) {
        self.outbox.extend(self.mapping.payloads.ask.clone().filter(|_| self.link == Link::Up));
    }

    fn publish_command(&mut self, payload: Option<String>) {
        self.outbox
            .extend(payload.filter(|_| self.link == Link::Up).map(|it| (self.mapping.command.clone(), it)));
    }

    fn end(&mut self, result: Result<(), Failure>) {
        self.events.extend(self.command.take().map(|command| Event::Ended(command.ticket, result)));
    }

    fn warn(&mut self, predicate: &str) {
        let warning = format!("{} {predicate}", self.mapping.topic());
        if std::mem::replace(&mut self.warning, warning.clone()) != warning {
            self.events.push(Event::Warning(warning));
        }
    }
}

fn quote(word: &str) -> String {
    word.escape_debug().take(LONGEST_QUOTE).collect()
}
