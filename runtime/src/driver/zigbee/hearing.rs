//! What the network does with all that the coordinator tells it.

use std::time::Instant;

use netwright_model::site::Ieee;

use super::{Network, chores::Speech, chores::Task, interview::Interview, profile, zcl, zdo};
use crate::driver::{
    Event,
    coordinator::{FIRST_BROADCAST, Packet, RadioEvent, is_a_device},
    push_bounded,
};

const MOST_INTERVIEWS: usize = 1000;

impl Network {
    pub(super) fn follow(&mut self, event: RadioEvent, now: Instant) {
        match event {
            RadioEvent::Up(coordinator) => {
                self.host = Some(coordinator.address);
                self.devices.values_mut().for_each(|device| device.setup.restart());
                self.interviews.values_mut().for_each(|interview| interview.chores.hurry());
                self.events.extend([Event::Coordinator(coordinator), Event::Up]);
            }
            RadioEvent::Restarting => {
                self.events.push_back(Event::Warning("the coordinator restarted by itself".to_owned()));
                self.forget_network();
            }
            RadioEvent::Failed(error) => {
                self.events.push_back(Event::Down(error.to_string()));
                self.forget_network();
            }
            RadioEvent::Sent(..) if self.lull.is_some() => {}
            RadioEvent::Sent(send, delivery) => {
                self.devices.values_mut().for_each(|device| device.sent(send, delivery, now));
                for interview in self.interviews.values_mut() {
                    let fate = interview.chores.sent(send, delivery, now);
                    interview.meet(fate);
                }
            }
            RadioEvent::Joining(seconds) => self.events.push_back(Event::Joining(seconds)),
            RadioEvent::Joined { short, ieee } => self.joined(short, ieee, now),
            RadioEvent::Left(ieee) => {
                self.addresses.forget(ieee);
                self.functions(ieee).for_each(|device| device.setup.set_online(false));
                self.interviews.entry(ieee).and_modify(Interview::left);
            }
            RadioEvent::Conflict(short) => {
                self.addresses.owner_of(short).into_iter().for_each(|it| self.addresses.forget(it))
            }
            RadioEvent::Received { packet, .. } if packet.endpoint == zdo::ENDPOINT => {
                self.take_zdo(&packet, now)
            }
            RadioEvent::Received { packet, broadcast } => {
                let Some(frame) = zcl::Frame::decode(&packet.payload) else { return };
                if let Some(reply) = profile::reply_to(packet.cluster, &frame).filter(|_| !broadcast) {
                    push_bounded(&mut self.outbox, Packet { payload: reply.encode(), ..packet });
                }
                self.take_zcl(packet, now, now);
            }
        }
    }

    /// Lists the devices that are on the network, and from now on those that join it.
    pub(super) fn survey(&mut self) {
        self.surveyed = Some([zdo::COORDINATOR].into());
        push_bounded(&mut self.outbox, zdo::list_neighbours(self.sequence, zdo::COORDINATOR, 0));
        let known = self.devices.keys().map(|function| function.address.ieee).chain(self.addresses.known());
        known.collect::<Vec<_>>().into_iter().for_each(|ieee| _ = self.interview(ieee));
    }

    /// `None` until somebody has asked for a survey.
    fn interview(&mut self, ieee: Ieee) -> Option<&mut Interview> {
        let is_another = Some(ieee) != self.host && is_a_device(&ieee);
        if self.surveyed.is_some() && is_another && self.interviews.len() < MOST_INTERVIEWS {
            self.interviews.entry(ieee).or_insert_with(|| Interview::new(ieee));
        }
        self.interviews.get_mut(&ieee)
    }

    pub(super) fn remove(&mut self, ieee: Ieee, now: Instant) {
        self.surveyed.get_or_insert_default();
        self.devices.retain(|function, device| !device.is_guest || function.address.ieee != ieee);
        self.interview(ieee).into_iter().for_each(|interview| interview.dismiss(now));
    }

    fn joined(&mut self, short: u16, ieee: Ieee, now: Instant) {
        for device in self.functions(ieee) {
            device.setup.restart();
            device.setup.chores.heard(now);
        }
        self.interview(ieee).into_iter().for_each(|interview| interview.joined(now));
        self.learn(short, ieee, now);
    }

    fn learn(&mut self, short: u16, ieee: Ieee, now: Instant) {
        let is_other = |task| task != Task::FindAddress;
        self.functions(ieee).for_each(|device| device.setup.chores.retain(is_other));
        self.interview(ieee).into_iter().for_each(|interview| interview.chores.retain(is_other));
        for (packet, heard) in self.addresses.learn(short, ieee) {
            self.take_zcl(packet, heard, now);
        }
    }

    fn take_zdo(&mut self, packet: &Packet, now: Instant) {
        let Some((sequence, message)) = zdo::parse(packet) else { return };
        match message {
            // A command to that address would go to every lock.
            zdo::Message::Announced { short, .. } | zdo::Message::Found { short, .. }
                if short >= FIRST_BROADCAST =>
            {
                return;
            }
            zdo::Message::Announced { short, ieee } => return self.joined(short, ieee, now),
            zdo::Message::Found { short, ieee } => {
                for device in self.functions(ieee).filter(|_| packet.peer != short) {
                    device.setup.events.push(Event::Asleep(device.function));
                }
                self.learn(short, ieee, now)
            }
            zdo::Message::Neighbours(ref neighbours, next) => {
                self.take_neighbours(packet.peer, neighbours, next)
            }
            _ => {}
        }
        if let Some(ieee) = self.addresses.owner_of(packet.peer) {
            self.hear(ieee, &Speech::Zdo { cluster: packet.cluster, sequence, message }, now, now);
        }
    }

    /// The short addresses in these lists may be stale, so no command goes by them.
    fn take_neighbours(&mut self, lister: u16, neighbours: &[zdo::Neighbour], next: Option<u8>) {
        let Some(surveyed) = &mut self.surveyed else { return };
        let routers =
            neighbours.iter().filter(|it| it.is_router && surveyed.insert(it.short)).map(|it| (it.short, 0));
        for (short, from) in routers.chain(next.map(|next| (lister, next))) {
            push_bounded(&mut self.outbox, zdo::list_neighbours(self.sequence, short, from));
        }
        neighbours.iter().for_each(|neighbour| _ = self.interview(neighbour.ieee));
    }

    fn take_zcl(&mut self, packet: Packet, heard: Instant, now: Instant) {
        let Some(ieee) = self.addresses.owner_of(packet.peer) else {
            push_bounded(&mut self.outbox, zdo::find_ieee(self.sequence, packet.peer));
            return self.addresses.keep(packet, now);
        };
        match zcl::Frame::decode(&packet.payload) {
            Some(frame) if frame.manufacturer.is_none() => self.hear(
                ieee,
                &Speech::Zcl { endpoint: packet.endpoint, cluster: packet.cluster, frame },
                heard,
                now,
            ),
            // A maker's own frame shows only that the device is awake.
            _ => {
                self.functions(ieee).for_each(|device| device.setup.heard(now));
                self.interviews.entry(ieee).and_modify(|interview| interview.chores.heard(now));
            }
        }
        self.heard_in_lull(ieee);
    }

    fn hear(&mut self, ieee: Ieee, speech: &Speech, heard: Instant, now: Instant) {
        self.functions(ieee).for_each(|device| device.receive(speech, heard, now));
        self.interviews.entry(ieee).and_modify(|interview| interview.receive(speech, now));
    }
}
