//! TI Z-Stack 3 coordinators, through their serial protocol, ZNP.

pub(crate) mod frame;
pub(crate) mod startup;

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use frame::{Decoder, Frame, id};
use startup::{Progress, Startup};

use super::{
    Signal, earliest, expire,
    zigbee::{Coordinator, Delivery, HOST_ENDPOINT, Packet, RadioError, RadioEvent, SendId, zdo},
};
use crate::fields::{Fields, pack};

pub const BAUD: u32 = 115_200;
const REPLY_WITHIN: Duration = Duration::from_secs(6);
/// A frame that pauses for this long was noise.
const FRAME_GAP: Duration = Duration::from_millis(250);
const RADIUS: u8 = 30;
const APS_ACK: u8 = 0x10;
const NO_ROUTE: u8 = 0xCD;

#[derive(Default)]
pub struct Znp {
    phase: Phase,
    decoder: Decoder,
    gap_ends: Option<Instant>,
    /// The one request that the stick has not replied to.
    request: Option<Request>,
    /// Where each unconfirmed packet was going.
    in_flight: BTreeMap<SendId, u16>,
    routes_to_find: Vec<u16>,
    signals: VecDeque<Signal>,
    events: VecDeque<RadioEvent>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Off,
    Starting(Startup),
    Ready,
}

struct Request {
    id: u16,
    send: Option<SendId>,
    deadline: Instant,
}

impl Znp {
    fn start(&mut self, (startup, progress): (Startup, Progress)) {
        self.phase = Phase::Starting(startup);
        self.request = None;
        self.in_flight.clear();
        self.routes_to_find.clear();
        self.follow(progress);
    }

    fn follow(&mut self, progress: Progress) {
        match progress {
            Progress::Wait => {}
            Progress::Send(signal) => self.signals.push_back(signal),
            Progress::Ready(ieee) => {
                self.phase = Phase::Ready;
                self.events.push_back(RadioEvent::Up(ieee));
            }
            Progress::Failed(error) => {
                self.closed();
                self.events.push_back(RadioEvent::Failed(error));
            }
        }
    }

    fn ask(&mut self, frame: Frame, send: Option<SendId>, now: Instant) {
        self.request = Some(Request { id: frame.id, send, deadline: now + REPLY_WITHIN });
        self.signals.push_back(Signal::Bytes(frame.encode()));
    }

    fn take(&mut self, frames: Vec<Frame>, now: Instant) {
        for frame in frames {
            match &mut self.phase {
                Phase::Off => {}
                Phase::Starting(startup) => {
                    let progress = startup.receive(&frame, now);
                    self.follow(progress);
                }
                Phase::Ready if frame.id == id::RESTARTED => {
                    self.events.push_back(RadioEvent::Restarting);
                    self.start(Startup::after_restart(now));
                }
                Phase::Ready => {
                    let event = self.interpret(&frame);
                    self.events.extend(event);
                }
            }
        }
        if self.can_send()
            && let Some(short) = self.routes_to_find.pop()
        {
            self.ask(Frame::new(id::FIND_ROUTE, pack![short, 0u8, RADIUS]), None, now);
        }
    }

    fn interpret(&mut self, frame: &Frame) -> Option<RadioEvent> {
        let mut data = Fields(&frame.data);
        let is_answered =
            |request: &mut Request| [id::reply_to(request.id), id::REJECTED].contains(&frame.id);
        if let Some(request) = self.request.take_if(is_answered) {
            // Success here only means "queued".
            let status = data.u8().filter(|status| *status != 0)?;
            return Some(self.sent(request.send?, status));
        }
        Some(match frame.id {
            id::SEND_CONFIRMED => {
                let (status, send) = (data.u8()?, data.skip(1)?.u8()?);
                self.sent(SendId(send), status)
            }
            id::DATA_RECEIVED => {
                let (cluster, peer, endpoint) = (data.skip(2)?.u16()?, data.u16()?, data.u8()?);
                let broadcast = data.skip(1)?.u8()? != 0;
                let payload = data.skip(7)?.counted()?.to_vec();
                RadioEvent::Received { packet: Packet { peer, endpoint, cluster, payload }, broadcast }
            }
            id::ZDO_RECEIVED => {
                let (peer, broadcast, cluster) = (data.u16()?, data.u8()? != 0, data.u16()?);
                let sequence = data.skip(1)?.u8()?;
                let payload = pack![sequence, data.skip(2)?.0];
                RadioEvent::Received {
                    packet: Packet { peer, endpoint: zdo::ENDPOINT, cluster, payload },
                    broadcast,
                }
            }
            id::JOINED => RadioEvent::Joined { short: data.u16()?, ieee: data.ieee()? },
            id::ANNOUNCED => RadioEvent::Joined { short: data.skip(2)?.u16()?, ieee: data.ieee()? },
            id::LEFT => RadioEvent::Left(data.skip(2)?.ieee()?),
            _ => return None,
        })
    }

    fn sent(&mut self, send: SendId, status: u8) -> RadioEvent {
        let short = self.in_flight.remove(&send);
        if status == NO_ROUTE {
            self.routes_to_find.extend(short);
        }
        let delivery = match status {
            0 => Delivery::Delivered,
            // No route, a busy channel, no buffers.
            NO_ROUTE | 0xE1 | 0x10 | 0x11 => Delivery::TryAgain,
            _ => Delivery::Lost,
        };
        RadioEvent::Sent(send, delivery)
    }
}

impl Coordinator for Znp {
    fn opened(&mut self, now: Instant) {
        self.start(Startup::after_opening(now));
    }

    fn closed(&mut self) {
        *self = Self { events: std::mem::take(&mut self.events), ..Self::default() };
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        let frames = self.decoder.push(bytes);
        self.gap_ends = self.decoder.is_waiting().then_some(now + FRAME_GAP);
        self.take(frames, now);
    }

    fn can_send(&self) -> bool {
        matches!(self.phase, Phase::Ready) && self.request.is_none()
    }

    fn send(&mut self, packet: Packet, send: SendId, now: Instant) {
        let Packet { peer, endpoint, cluster, payload } = packet;
        let frame = if endpoint == zdo::ENDPOINT {
            let mode: u8 = if peer == zdo::AWAKE_DEVICES { 0x0F } else { 0x02 };
            let destination = pack![mode, peer, [0; 6], endpoint, 0u16, endpoint, cluster];
            let length = payload.len() as u16;
            Frame::new(id::SEND_LONG, pack![&destination[..], send.0, 0u8, RADIUS, length, &payload[..]])
        } else {
            let destination = pack![peer, endpoint, HOST_ENDPOINT, cluster];
            let length = payload.len() as u8;
            Frame::new(id::SEND, pack![&destination[..], send.0, APS_ACK, RADIUS, length, &payload[..]])
        };
        self.in_flight.insert(send, peer);
        self.ask(frame, Some(send), now);
    }

    fn wake(&mut self, now: Instant) {
        if expire(&mut self.gap_ends, now) {
            let frames = self.decoder.give_up();
            self.take(frames, now);
        }
        if let Phase::Starting(startup) = &mut self.phase
            && startup.deadline <= now
        {
            let progress = startup.timed_out(now);
            self.follow(progress);
        }
        if self.request.as_ref().is_some_and(|request| request.deadline <= now) {
            self.follow(Progress::Failed(RadioError::Stalled("take a message")));
        }
    }

    fn deadline(&self) -> Option<Instant> {
        let starting = if let Phase::Starting(startup) = &self.phase { Some(startup.deadline) } else { None };
        earliest([starting, self.gap_ends, self.request.as_ref().map(|request| request.deadline)])
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.signals.pop_front()
    }

    fn poll_event(&mut self) -> Option<RadioEvent> {
        self.events.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use netwright_model::site::Ieee;

    use super::*;
    use crate::fields::hex;

    fn ready() -> Znp {
        Znp { phase: Phase::Ready, ..Znp::default() }
    }

    fn event_of(frame: &str) -> Option<RadioEvent> {
        let mut znp = ready();
        znp.receive(&hex(frame), Instant::now());
        znp.poll_event()
    }

    fn packet(peer: u16, endpoint: u8, cluster: u16, payload: &str) -> Packet {
        Packet { peer, endpoint, cluster, payload: hex(payload) }
    }

    #[test]
    fn packets_go_out_as_other_hosts_send_them() {
        for (packet, send, frame) in [
            (packet(0x1234, 1, 6, "01 03 01"), 7, "FE 0D 24 01 34 12 01 01 06 00 07 10 1E 03 01 03 01 01"),
            (
                packet(0x1234, 0, 5, "02 34 12"),
                2,
                "FE 17 24 02 02 34 12 00 00 00 00 00 00 00 00 00 00 05 00 02 00 1E 03 00 02 34 12 2B",
            ),
        ] {
            let mut znp = ready();
            znp.send(packet, SendId(send), Instant::now());
            assert_eq!(znp.poll_signal(), Some(Signal::Bytes(hex(frame))));
            assert!(!znp.can_send());
        }
    }

    #[test]
    fn what_a_stick_says_unasked_is_understood() {
        let received = |packet| Some(RadioEvent::Received { packet, broadcast: false });
        assert_eq!(
            event_of("FE 17 44 81 00 00 06 00 F4 AE 0A 01 00 75 00 F5 83 34 00 00 03 11 87 01 F4 AE 1D 61"),
            received(packet(0xAEF4, 10, 6, "11 87 01"))
        );
        assert_eq!(
            event_of("FE 0E 45 FF 34 12 00 05 80 00 02 00 00 00 34 12 01 01 33"),
            received(packet(0x1234, 0, 0x8005, "02 00 34 12 01 01"))
        );
        assert_eq!(
            event_of("FE 0D 45 C1 34 12 34 12 08 07 06 05 04 03 02 01 80 01"),
            Some(RadioEvent::Joined { short: 0x1234, ieee: Ieee(0x0102_0304_0506_0708) })
        );
        assert_eq!(
            event_of("FE 03 44 80 00 01 07 C1"),
            Some(RadioEvent::Sent(SendId(7), Delivery::Delivered))
        );
    }

    #[test]
    fn a_missing_route_is_looked_for() {
        let (mut znp, now) = (ready(), Instant::now());
        znp.send(packet(0x1234, 1, 6, "01 03 01"), SendId(7), now);
        znp.receive(&Frame::new(id::reply_to(id::SEND), [0]).encode(), now);
        znp.receive(&Frame::new(id::SEND_CONFIRMED, [NO_ROUTE, 1, 7]).encode(), now);
        assert_eq!(znp.poll_event(), Some(RadioEvent::Sent(SendId(7), Delivery::TryAgain)));
        assert_eq!(znp.signals.back(), Some(&Signal::Bytes(hex("FE 04 25 45 34 12 00 1E 5C"))));
    }

    #[test]
    fn a_silent_port_gets_the_bootloader_byte_and_the_pins_and_then_an_error() {
        let (mut znp, start) = (Znp::default(), Instant::now());
        znp.opened(start);
        let (mut signals, mut end) = (Vec::new(), start);
        while let Some(deadline) = znp.deadline() {
            signals.extend(znp.signals.drain(..));
            znp.wake(deadline);
            end = deadline;
        }
        let ping = Signal::Bytes(hex("FE 00 21 01 20"));
        let rts = |rts| Signal::Pins { dtr: false, rts };
        let first =
            [ping.clone(), Signal::Bytes(vec![0xEF]), ping.clone(), rts(false), rts(true), rts(false), ping];
        assert_eq!(signals[..7], first);
        assert_eq!(znp.poll_event(), Some(RadioEvent::Failed(RadioError::Silent)));
        assert!(end - start <= Duration::from_secs(10));
    }

    #[test]
    fn z_stack_1_2_is_refused_before_it_is_reset() {
        let (mut znp, now) = (Znp::default(), Instant::now());
        znp.opened(now);
        znp.receive(&Frame::new(id::reply_to(id::PING), [0x79, 0x01]).encode(), now);
        assert_eq!(znp.poll_event(), Some(RadioEvent::Failed(RadioError::OldFirmware)));
        assert_eq!(znp.poll_signal(), None);
    }
}
