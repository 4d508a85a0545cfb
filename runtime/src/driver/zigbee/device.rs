//! One endpoint of a device that a role is bound to: setting it up, commanding it, hearing it.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::{
    device::DeviceState,
    site::{Address, Ieee},
};

use super::{
    Delivery, Packet, SendId,
    command::{CONFIRM_WITHIN, Command},
    profile::{Chore, Profile},
    zcl::{self, Frame},
    zdo,
};
use crate::{
    backoff::Backoff,
    driver::{Event, Failure, Ticket, earliest, expire},
};

/// Long enough for a sleeping device to ask its parent for messages.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const ADDRESS_WITHIN: Duration = Duration::from_secs(3);
const LONGEST_REST: Duration = Duration::from_secs(60);
const REPEATS_WITHIN: Duration = Duration::from_secs(10);
const FRAMES_REMEMBERED: usize = 16;
/// A chore that goes unanswered this often is left until last, so that it holds up no other.
const TRIES: u8 = 3;

/// What a device needs to know to address its next packet.
#[derive(Clone, Copy)]
pub struct Route {
    pub short: Option<u16>,
    pub host: Ieee,
    pub send: SendId,
}

pub struct Device {
    pub address: Address,
    pub profile: Profile,
    online: bool,
    sequence: u8,
    chores: VecDeque<Chore>,
    asked: Option<Question>,
    times_ignored: u8,
    rest_ends: Option<Instant>,
    rests: Backoff,
    command: Option<Command>,
    /// A command frame still on the radio. The next waits for it, lest the two change places.
    on_air: Option<(SendId, Instant)>,
    recent: VecDeque<(Frame, Instant)>,
    pub events: Vec<Event>,
}

struct Question {
    chore: Chore,
    sequence: u8,
    send: SendId,
    deadline: Instant,
}

impl Device {
    pub fn new(address: Address, profile: Profile) -> Self {
        Self {
            address,
            profile,
            online: false,
            sequence: 0,
            chores: profile.setup().iter().copied().collect(),
            asked: None,
            times_ignored: 0,
            rest_ends: None,
            rests: Backoff::up_to(LONGEST_REST),
            command: None,
            on_air: None,
            recent: VecDeque::new(),
            events: Vec::new(),
        }
    }

    /// Starts again: the device may have lost its bindings, and reports may have been missed.
    pub fn set_up(&mut self) {
        self.chores = self.profile.setup().iter().copied().collect();
        self.asked = None;
        self.times_ignored = 0;
        self.rest_ends = None;
        self.rests.reset();
    }

    pub fn set_online(&mut self, online: bool) {
        if std::mem::replace(&mut self.online, online) != online {
            self.events.push(Event::Online(self.address, online));
        }
    }

    /// The device spoke, so it is awake: this is the moment for whatever it has yet to answer.
    pub fn heard(&mut self) {
        self.set_online(true);
        self.stop_resting();
    }

    pub fn stop_resting(&mut self) {
        self.rest_ends = None;
    }

    pub fn address_found(&mut self) {
        self.chores.retain(|chore| *chore != Chore::FindAddress);
        self.asked.take_if(|question| question.chore == Chore::FindAddress);
    }

    pub fn command(&mut self, target: DeviceState, ticket: Ticket, now: Instant) {
        self.end_command(Err(Failure::Superseded));
        match self.profile.command_for(target) {
            Some(zcl) => self.command = Some(Command::new(ticket, target, zcl, now)),
            None => self.events.push(Event::Ended(ticket, Err(Failure::Unsupported))),
        }
    }

    pub fn end_command(&mut self, result: Result<(), Failure>) {
        self.events.extend(self.command.take().map(|command| Event::Ended(command.ticket, result)));
    }

    fn next_sequence(&mut self) -> u8 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    fn packet(&self, peer: u16, frame: &Frame) -> Packet {
        Packet {
            peer,
            endpoint: self.address.endpoint,
            cluster: self.profile.cluster(),
            payload: frame.encode(),
        }
    }

    pub fn next_for_command(&mut self, route: Route, now: Instant) -> Option<Packet> {
        let short = route.short?;
        let command = self.command.as_mut()?;
        let sequence = self.sequence.wrapping_add(1);
        let frame = if command.wants_sending() && self.on_air.is_none() {
            command.sent(sequence, now);
            self.on_air = Some((route.send, now + CONFIRM_WITHIN));
            // The payload is an empty PIN.
            Frame::request(sequence, command.zcl, [0])
        } else if command.take_read(now) {
            self.profile.read_state(sequence)
        } else {
            return None;
        };
        self.sequence = sequence;
        Some(self.packet(short, &frame))
    }

    pub fn next_for_chore(&mut self, route: Route, now: Instant) -> Option<Packet> {
        if self.asked.is_some() || self.rest_ends.is_some() {
            return None;
        }
        let chore = if route.short.is_none() { Chore::FindAddress } else { *self.chores.front()? };
        let sequence = self.next_sequence();
        let (packet, patience) = match (route.short, self.profile.question(chore, sequence, route.host)) {
            (Some(short), Some(frame)) => (self.packet(short, &frame), ANSWER_WITHIN),
            (Some(short), None) if chore == Chore::Bind => {
                (zdo::bind(sequence, short, self.address, self.profile.cluster(), route.host), ANSWER_WITHIN)
            }
            _ => (zdo::find_short(sequence, self.address.ieee), ADDRESS_WITHIN),
        };
        self.asked = Some(Question { chore, sequence, send: route.send, deadline: now + patience });
        Some(packet)
    }

    pub fn sent(&mut self, send: SendId, delivery: Delivery, now: Instant) {
        if self.on_air.take_if(|(id, _)| *id == send).is_some() {
            self.command.iter_mut().for_each(|command| command.delivered(delivery, now));
            if delivery == Delivery::Lost {
                self.lost(now);
            }
        } else if let Some(question) = self.asked.as_ref().filter(|question| question.send == send) {
            match delivery {
                // Not every device sends the default response that it owes for this.
                Delivery::Delivered if question.chore == Chore::Enrol => self.finish_chore(true),
                Delivery::Delivered => {}
                Delivery::TryAgain => self.rest(now),
                Delivery::Lost => self.lost(now),
            }
        }
    }

    pub fn bound(&mut self, sequence: u8, status: u8) {
        if self.asked.as_ref().is_some_and(|asked| asked.chore == Chore::Bind && asked.sequence == sequence) {
            // A zone sends its changes to the host that it is enrolled with, bound or not.
            self.finish_chore(status == zcl::SUCCESS || self.profile == Profile::Contact);
        }
    }

    pub fn receive(&mut self, frame: &Frame, now: Instant) {
        if frame.manufacturer.is_some() || self.is_repeat(frame, now) {
            return;
        }
        if self.profile.is_answer(frame) {
            self.answered(frame);
        } else if frame.command == zcl::lock::OPERATED {
            self.read_again();
        }
        if let Some(state) = self.profile.state_in(frame) {
            self.events.push(Event::Reported(self.address, state));
            if self.command.as_ref().is_some_and(|command| command.is_done(state)) {
                self.end_command(Ok(()));
            }
        }
    }

    fn answered(&mut self, frame: &Frame) {
        let Some(status) = frame.status() else { return };
        if self.command.as_mut().is_some_and(|command| command.answered(frame.sequence, status)) {
            self.on_air = None;
        } else if let Some(asked) = self.asked.as_ref().filter(|asked| asked.sequence == frame.sequence) {
            let is_unenrolled = || frame.attribute(zcl::zone::ENROLLED) != Some(&[1]);
            self.finish_chore(
                status == zcl::SUCCESS && !(asked.chore == Chore::CheckEnrolled && is_unenrolled()),
            );
        }
    }

    fn is_repeat(&mut self, frame: &Frame, now: Instant) -> bool {
        self.recent.retain(|(_, at)| now - *at < REPEATS_WITHIN);
        match self.recent.iter().position(|(seen, _)| seen == frame) {
            None => {
                self.recent.truncate(FRAMES_REMEMBERED - 1);
                self.recent.push_front((frame.clone(), now));
                return false;
            }
            Some(0) => {}
            // Either a late copy, or a new change from a device that does not count its frames.
            Some(_) => self.read_again(),
        }
        true
    }

    fn read_again(&mut self) {
        if !self.chores.contains(&Chore::ReadState) {
            self.chores.push_back(Chore::ReadState);
        }
    }

    fn finish_chore(&mut self, went_well: bool) {
        let Some(Question { chore, .. }) = self.asked.take() else { return };
        self.chores.retain(|other| *other != chore);
        self.times_ignored = 0;
        self.rests.reset();
        if !went_well {
            self.events.push(Event::Warning(format!("{} did not {}", self.address, chore.purpose())));
        }
    }

    fn rest(&mut self, now: Instant) {
        self.asked = None;
        self.rest_ends = Some(now + self.rests.pause());
    }

    /// The device may have another short address by now, and its state may change unheard.
    fn lost(&mut self, now: Instant) {
        let was_finding = self.asked.as_ref().is_some_and(|asked| asked.chore == Chore::FindAddress);
        self.chores.retain(|chore| *chore != Chore::FindAddress);
        // Taking turns, since a device that ignores the search may still be at its old address.
        if !was_finding {
            self.chores.push_front(Chore::FindAddress);
        }
        self.read_again();
        self.set_online(false);
        self.rest(now);
    }

    pub fn wake(&mut self, now: Instant) {
        expire(&mut self.rest_ends, now);
        self.on_air.take_if(|(_, deadline)| *deadline <= now);
        if let Some(failure) = self.command.as_mut().and_then(|command| command.wake(now)) {
            self.end_command(Err(failure));
        }
        if let Some(asked) = self.asked.as_ref().filter(|asked| asked.deadline <= now) {
            let chore = asked.chore;
            self.times_ignored += u8::from(chore != Chore::FindAddress);
            if self.times_ignored == TRIES {
                self.times_ignored = 0;
                self.chores.retain(|other| *other != chore);
                self.chores.push_back(chore);
            }
            self.lost(now);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([
            self.rest_ends,
            self.on_air.map(|(_, deadline)| deadline),
            self.asked.as_ref().map(|asked| asked.deadline),
            self.command.as_ref().and_then(Command::deadline),
        ])
    }
}
