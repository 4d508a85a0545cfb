//! A coordinator in service: started on its network, started again if it restarts, and watched.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use super::{
    Coordinator, Delivery, Firmware, Packet, RadioError, RadioEvent, SendId,
    link::{Link, LinkEvent},
};
use crate::driver::{Signal, earliest, expire, znp};

/// A stick that has hung says nothing, just like a quiet network.
const CHECK_EVERY: Duration = Duration::from_secs(30);
const MOST_STARTS: u8 = 4;
/// 255 would mean for ever.
pub const LONGEST_JOINING: u8 = 254;

enum Outcome {
    Started(Coordinator),
    Permitted(u8),
    Queued(SendId, Option<Delivery>),
    Nothing,
}

#[derive(Default)]
pub struct Radio {
    link: Link<Outcome>,
    firmware: Option<Firmware>,
    /// Present while the network runs.
    service: Option<Service>,
    starts: u8,
    events: VecDeque<RadioEvent>,
}

#[derive(Default)]
struct Service {
    /// Where each unconfirmed packet was going.
    in_flight: BTreeMap<SendId, u16>,
    routes_to_find: Vec<u16>,
    joining_wanted: Option<u8>,
    joining_ends: Option<Instant>,
    check_at: Option<Instant>,
}

impl Radio {
    pub fn opened(&mut self, now: Instant) {
        self.starts = 0;
        self.link.opened(now);
    }

    pub fn closed(&mut self) {
        self.link.closed();
        self.service = None;
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.link.receive(bytes, now);
        self.advance(now);
    }

    pub fn wake(&mut self, now: Instant) {
        self.link.wake(now);
        self.advance(now);
    }

    /// Whether `send` may be called. There is no queue, in which a command could outlive its cancellation.
    pub fn can_send(&self) -> bool {
        self.service.is_some() && self.link.is_free()
    }

    pub fn send(&mut self, packet: Packet, id: SendId, now: Instant) {
        let (Some(service), Some(firmware)) = (&mut self.service, self.firmware) else { return };
        service.in_flight.insert(id, packet.peer);
        self.link
            .run(|talk| async move { Ok(Outcome::Queued(id, firmware.send(&talk, packet, id).await?)) }, now);
    }

    /// Lets devices join for so long; 0 ends that. Nothing happens unless the network runs.
    pub fn permit_joining(&mut self, seconds: u8, now: Instant) {
        self.service
            .iter_mut()
            .for_each(|service| service.joining_wanted = Some(seconds.min(LONGEST_JOINING)));
        self.advance(now);
    }

    fn advance(&mut self, now: Instant) {
        while let Some(event) = self.link.poll_event() {
            self.follow(event, now);
        }
        let (Some(service), Some(firmware)) = (&mut self.service, self.firmware) else { return };
        if expire(&mut service.joining_ends, now) {
            service.joining_wanted.get_or_insert(0);
        }
        if !self.link.is_free() {
            return;
        }
        if let Some(seconds) = service.joining_wanted.take() {
            let permit = |talk| async move {
                firmware.permit_joining(&talk, seconds).await.map(|()| Outcome::Permitted(seconds))
            };
            self.link.run(permit, now);
        } else if let Some(short) = service.routes_to_find.pop() {
            self.link.run(
                |talk| async move { znp::Dialect(&talk).find_route(short).await.map(|()| Outcome::Nothing) },
                now,
            );
        } else if expire(&mut service.check_at, now) {
            self.link
                .run(|talk| async move { firmware.check_alive(&talk).await.map(|()| Outcome::Nothing) }, now);
        }
    }

    fn follow(&mut self, event: LinkEvent<Outcome>, now: Instant) {
        match event {
            LinkEvent::Gone => self.events.extend(self.service.take().map(|_| RadioEvent::Restarting)),
            LinkEvent::Ready(_) if self.starts == MOST_STARTS => {
                self.link.fail(RadioError::Refused("stop restarting"))
            }
            LinkEvent::Ready(firmware) => {
                (self.firmware, self.starts) = (Some(firmware), self.starts + 1);
                self.link.run(|talk| async move { firmware.start(&talk).await.map(Outcome::Started) }, now);
            }
            LinkEvent::Failed(error) => {
                self.service = None;
                self.events.push_back(RadioEvent::Failed(error));
            }
            LinkEvent::Notice(notice) => {
                if let Some(event) = self.firmware.and_then(|firmware| firmware.interpret(&notice)) {
                    self.pass_on(event);
                }
            }
            LinkEvent::Done(outcome) => {
                let service = self.service.get_or_insert_default();
                service.check_at = Some(now + CHECK_EVERY);
                match outcome {
                    Outcome::Started(coordinator) => {
                        self.starts = 0;
                        self.pass_on(RadioEvent::Up(coordinator));
                    }
                    Outcome::Permitted(seconds) => {
                        service.joining_ends =
                            (seconds > 0).then(|| now + Duration::from_secs(seconds.into()));
                        self.pass_on(RadioEvent::Joining(seconds));
                    }
                    Outcome::Queued(id, Some(delivery)) => self.pass_on(RadioEvent::Sent(id, delivery)),
                    Outcome::Queued(_, None) | Outcome::Nothing => {}
                }
            }
        }
    }

    fn pass_on(&mut self, event: RadioEvent) {
        let Some(service) = &mut self.service else { return };
        match event {
            RadioEvent::Failed(error) => return self.link.fail(error),
            RadioEvent::Sent(id, delivery) => {
                // Only Z-Stack leaves this to its host.
                service
                    .routes_to_find
                    .extend(service.in_flight.remove(&id).filter(|_| delivery == Delivery::NoRoute))
            }
            _ => {}
        }
        self.events.push_back(event);
    }

    pub fn deadline(&self) -> Option<Instant> {
        let service = self.service.as_ref();
        let check = service.and_then(|service| service.check_at).filter(|_| self.link.is_free());
        earliest([self.link.deadline(), check, service.and_then(|service| service.joining_ends)])
    }

    pub fn poll_signal(&mut self) -> Option<Signal> {
        self.link.poll_signal()
    }

    pub fn poll_event(&mut self) -> Option<RadioEvent> {
        self.events.pop_front()
    }
}
