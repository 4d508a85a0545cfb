//! The questions that one device has yet to answer. They are asked one at a time, with growing pauses
//! while it is silent, and at once when it speaks, since a sleeper is awake only then.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use netwright_model::site::{Address, Ieee};

use super::{
    attribute::Attribute,
    profile::{self, ENROLMENT},
    zcl::{self, Frame, basic, zone},
    zdo,
};
use crate::{
    backoff::Backoff,
    driver::{
        coordinator::{Delivery, Packet, SendId},
        earliest, expire,
    },
    fields::pack,
};

/// Long enough for a sleeping device to ask its parent for messages.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const ADDRESS_WITHIN: Duration = Duration::from_secs(3);
const AWAKE_FOR: Duration = Duration::from_secs(3);
/// A question that a waking device ignores this often is given up.
const TRIES: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    FindAddress,
    DescribeNode,
    ListEndpoints,
    DescribeEndpoint,
    ReadNames,
    Bind(u16),
    Report(&'static Attribute),
    WriteHostAddress,
    Enrol,
    Read(&'static Attribute),
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chore {
    pub endpoint: u8,
    pub task: Task,
}

/// What is needed to address a device's next packet.
#[derive(Clone, Copy)]
pub struct Route {
    pub short: Option<u16>,
    pub host: Ieee,
    pub send: SendId,
    pub sequence: u8,
}

/// Something that a device has said.
pub enum Speech {
    Zdo { cluster: u16, sequence: u8, message: zdo::Message },
    Zcl { endpoint: u8, cluster: u16, frame: Frame },
}

/// What became of a question that got no answer.
pub enum Fate {
    /// It got there, and that is all that can be expected.
    Delivered(Chore),
    /// The device was awake each time, and did not answer.
    GivenUp(Chore),
    /// The device is asleep or gone. The question stays.
    Unheard(Chore),
}

struct Question {
    chore: Chore,
    cluster: u16,
    sequence: u8,
    /// Until the coordinator has said what became of it.
    send: Option<SendId>,
    was_awake: bool,
    deadline: Instant,
}

pub struct Chores {
    ieee: Ieee,
    /// Each with how often it has been ignored.
    queue: VecDeque<(Chore, u8)>,
    asked: Option<Question>,
    rest_ends: Option<Instant>,
    rests: Backoff,
    routes_missed: u8,
    heard_at: Option<Instant>,
}

impl Chore {
    fn packet(self, ieee: Ieee, route: Route) -> Packet {
        let (Self { endpoint, task }, Route { host, sequence, .. }) = (self, route);
        let short = route.short.unwrap_or(zdo::AWAKE_DEVICES);
        let (cluster, command, payload) = match task {
            Task::FindAddress => return zdo::find_short(sequence, ieee),
            Task::DescribeNode => return zdo::request(short, zdo::DESCRIBE_NODE, pack![sequence, short]),
            Task::ListEndpoints => return zdo::request(short, zdo::LIST_ENDPOINTS, pack![sequence, short]),
            Task::DescribeEndpoint => {
                return zdo::request(short, zdo::DESCRIBE_ENDPOINT, pack![sequence, short, endpoint]);
            }
            Task::Bind(cluster) => {
                return zdo::bind(sequence, short, Address { ieee, endpoint }, cluster, host);
            }
            // For good, and without its children.
            Task::Leave => return zdo::request(short, zdo::LEAVE, pack![sequence, ieee, 0u8]),
            Task::ReadNames => (zcl::BASIC, zcl::READ, pack![basic::MAKER, basic::MODEL]),
            Task::Report(attribute) => (attribute.cluster, zcl::CONFIGURE_REPORTING, attribute.reporting()),
            Task::WriteHostAddress => (zcl::IAS_ZONE, zcl::WRITE, pack![zone::HOST_ADDRESS, zcl::IEEE, host]),
            Task::Enrol => (zcl::IAS_ZONE, zone::ENROL_RESPONSE, ENROLMENT.to_vec()),
            Task::Read(attribute) => (attribute.cluster, zcl::READ, pack![attribute.id]),
        };
        Packet {
            peer: short,
            endpoint,
            cluster,
            payload: Frame::request(sequence, command, payload).encode(),
        }
    }

    fn is_zdo(self) -> bool {
        use Task::*;
        matches!(self.task, FindAddress | DescribeNode | ListEndpoints | DescribeEndpoint | Bind(_) | Leave)
    }
}

impl Speech {
    pub fn is_success(&self) -> bool {
        match self {
            Self::Zdo { message, .. } => *message != zdo::Message::Refused,
            Self::Zcl { frame, .. } => frame.status() == Some(zcl::SUCCESS),
        }
    }

    pub fn attribute(&self, id: u16) -> Option<zcl::Typed<'_>> {
        if let Self::Zcl { frame, .. } = self { frame.attribute(id) } else { None }
    }
}

impl Chores {
    pub fn new(ieee: Ieee, longest_rest: Duration) -> Self {
        let (queue, asked, rest_ends, routes_missed, heard_at) = Default::default();
        Self { ieee, queue, asked, rest_ends, rests: Backoff::up_to(longest_rest), routes_missed, heard_at }
    }

    /// Last, unless it is there already.
    pub fn add(&mut self, endpoint: u8, task: Task) {
        let chore = Chore { endpoint, task };
        if self.queue.iter().all(|(other, _)| *other != chore) {
            self.queue.push_back((chore, 0));
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(Task) -> bool) {
        self.queue.retain(|(chore, _)| is_kept(chore.task));
        self.asked.take_if(|asked| !is_kept(asked.chore.task));
    }

    /// Looks for the device's short address before anything else.
    pub fn doubt_address(&mut self) {
        self.retain(|task| task != Task::FindAddress);
        self.queue.push_front((Chore { endpoint: zdo::ENDPOINT, task: Task::FindAddress }, 0));
    }

    pub fn are_done(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether all is answered that a role could need.
    pub fn are_as_good_as_done(&self) -> bool {
        self.queue.iter().all(|(chore, _)| matches!(chore.task, Task::DescribeNode | Task::FindAddress))
    }

    /// Forgets the question that is out, and asks again without delay.
    pub fn hurry(&mut self) {
        (self.asked, self.rest_ends) = (None, None);
        self.rests.reset();
    }

    pub fn stop_resting(&mut self) {
        self.rest_ends = None;
    }

    pub fn heard(&mut self, now: Instant) {
        (self.heard_at, self.rest_ends) = (Some(now), None);
    }

    pub fn is_awake(&self, now: Instant) -> bool {
        self.heard_at.is_some_and(|at| now - at < AWAKE_FOR)
    }

    pub fn awaited(&self) -> Option<SendId> {
        self.asked.as_ref()?.send
    }

    /// Whether a question is likely to be taking up one of the coordinator's few buffers for long.
    pub fn is_waiting_on_a_sleeper(&self) -> bool {
        self.asked
            .as_ref()
            .is_some_and(|it| it.send.is_some() && !it.was_awake && it.chore.task != Task::FindAddress)
    }

    pub fn is_ready(&self) -> bool {
        self.asked.is_none() && self.rest_ends.is_none() && !self.queue.is_empty()
    }

    /// Unless `may_wait`, only what will not wait in the coordinator for a sleeper is asked.
    pub fn ask(&mut self, route: Route, may_wait: bool, now: Instant) -> Option<Packet> {
        if route.short.is_none() && self.is_ready() {
            self.doubt_address();
        }
        let (chore, _) = *self.queue.front().filter(|_| self.is_ready())?;
        let (is_finding, was_awake) = (chore.task == Task::FindAddress, self.is_awake(now));
        let packet = (may_wait || was_awake || is_finding).then(|| chore.packet(self.ieee, route))?;
        let deadline = now + if is_finding { ADDRESS_WITHIN } else { ANSWER_WITHIN };
        let Route { sequence, send, .. } = route;
        self.asked = Some(Question {
            chore,
            cluster: packet.cluster,
            sequence,
            send: Some(send),
            was_awake,
            deadline,
        });
        Some(packet)
    }

    /// The chore that this answers, which is then done.
    pub fn answered_by(&mut self, speech: &Speech) -> Option<Chore> {
        let asked = self.asked.as_ref().filter(|asked| asked.chore.task != Task::FindAddress)?;
        let is_answer = match *speech {
            Speech::Zdo { cluster, sequence, .. } => {
                asked.chore.is_zdo() && (cluster, sequence) == (asked.cluster | zdo::ANSWER, asked.sequence)
            }
            Speech::Zcl { endpoint, cluster, ref frame } => {
                !asked.chore.is_zdo()
                    && profile::is_answer(cluster, frame)
                    && (endpoint, cluster, frame.sequence)
                        == (asked.chore.endpoint, asked.cluster, asked.sequence)
            }
        };
        is_answer.then(|| self.finish())?
    }

    fn finish(&mut self) -> Option<Chore> {
        let chore = self.asked.take()?.chore;
        self.queue.retain(|(other, _)| *other != chore);
        self.routes_missed = 0;
        self.rests.reset();
        Some(chore)
    }

    pub fn sent(&mut self, send: SendId, delivery: Delivery, now: Instant) -> Option<Fate> {
        let asked = self.asked.as_mut().filter(|asked| asked.send == Some(send))?;
        asked.send = None;
        self.routes_missed += u8::from(delivery == Delivery::NoRoute && self.routes_missed < TRIES);
        match delivery {
            // Not every device sends the default response that it owes for this.
            Delivery::Delivered if asked.chore.task == Task::Enrol => {
                return self.finish().map(Fate::Delivered);
            }
            // ZDO is confirmed by the next hop, and ZCL by the device itself.
            Delivery::Delivered => asked.was_awake |= !asked.chore.is_zdo(),
            Delivery::Busy => _ = self.rest(now),
            Delivery::NoRoute if self.routes_missed < TRIES => _ = self.rest(now),
            Delivery::NoRoute | Delivery::Lost => return self.rest(now).map(Fate::Unheard),
        }
        None
    }

    pub fn pause(&mut self, now: Instant) {
        self.rest_ends = Some(now + self.rests.pause());
    }

    fn rest(&mut self, now: Instant) -> Option<Chore> {
        self.pause(now);
        Some(self.asked.take()?.chore)
    }

    pub fn wake(&mut self, now: Instant) -> Option<Fate> {
        expire(&mut self.rest_ends, now);
        let was_awake = self.asked.as_ref().filter(|asked| asked.deadline <= now)?.was_awake;
        let chore = self.rest(now)?;
        if !was_awake || chore.task == Task::FindAddress {
            return Some(Fate::Unheard(chore));
        }
        // It goes last, so that it holds up no other.
        let at = self.queue.iter().position(|(other, _)| *other == chore)?;
        let ignored = self.queue.remove(at)?.1 + 1;
        self.queue.extend((ignored < TRIES).then_some((chore, ignored)));
        (ignored == TRIES).then_some(Fate::GivenUp(chore))
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([self.rest_ends, self.asked.as_ref().map(|asked| asked.deadline)])
    }
}
