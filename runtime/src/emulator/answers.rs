//! How an emulated device answers the host.

use std::time::{Duration, Instant};

use netwright_model::site::Ieee;

use super::device::{Device, ENDPOINT};
use crate::{
    driver::{
        coordinator::Packet,
        zigbee::{
            attribute as at,
            zcl::{self, Frame, Typed, lock, on_off, zone},
            zdo::{self, Clusters},
        },
    },
    fields::{Fields, pack},
};

const BOLT_TRAVEL: Duration = Duration::from_millis(150);
const SETPOINTS: std::ops::RangeInclusive<f64> = 500.0..=3000.0;
const NO_SUCH_ENDPOINT: u8 = 0x82;

/// What a device or a coordinator says of itself.
pub struct Description<'a> {
    pub ieee: Ieee,
    pub short: u16,
    /// 0 for a coordinator, 1 for a router and 2 for an end device, and its capabilities.
    pub node: [u8; 2],
    /// Each with its profile and device type.
    pub endpoints: &'a [(u8, [u16; 2], Clusters)],
}

impl Description<'_> {
    /// The answer's status and what follows it.
    pub fn answer(&self, cluster: u16, body: &mut Fields) -> Option<Vec<u8>> {
        let Self { ieee, short, node: [role, capabilities], endpoints } = *self;
        let list = |clusters: &[u16]| {
            pack![
                clusters.len() as u8,
                &clusters.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>()[..]
            ]
        };
        Some(match cluster {
            zdo::FIND_SHORT if body.ieee()? == ieee => pack![0u8, ieee, short],
            zdo::FIND_IEEE if body.u16()? == short => pack![0u8, ieee, short],
            zdo::DESCRIBE_NODE => {
                pack![0u8, short, [role, 0x40, capabilities], 0x1234u16, [82, 82, 0, 0, 0x2C, 82, 0, 0]]
            }
            zdo::LIST_ENDPOINTS => {
                pack![
                    0u8,
                    short,
                    endpoints.len() as u8,
                    &endpoints.iter().map(|it| it.0).collect::<Vec<_>>()[..]
                ]
            }
            zdo::DESCRIBE_ENDPOINT => {
                let wanted = body.skip(2)?.u8()?;
                let Some((_, [profile, device], clusters)) = endpoints.iter().find(|it| it.0 == wanted)
                else {
                    return Some(pack![NO_SUCH_ENDPOINT, short, 0u8]);
                };
                let descriptor = pack![
                    wanted,
                    *profile,
                    *device,
                    1u8,
                    &list(&clusters.served)[..],
                    &list(&clusters.used)[..]
                ];
                pack![0u8, short, descriptor.len() as u8, &descriptor[..]]
            }
            _ => return None,
        })
    }
}

pub fn zdo_answer(
    from: u16,
    request: &Packet,
    answer: impl FnOnce(&mut Fields) -> Option<Vec<u8>>,
) -> Option<Packet> {
    let mut body = Fields(&request.payload);
    let (sequence, answer) = (body.u8()?, answer(&mut body)?);
    Some(zdo::request(from, request.cluster | zdo::ANSWER, pack![sequence, &answer[..]]))
}

impl Device {
    pub fn receive(&mut self, packet: &Packet, host: Ieee, now: Instant) {
        // The answer comes before any report that the request causes.
        let at = self.outbox.len();
        let answer = match packet.endpoint {
            zdo::ENDPOINT => {
                zdo_answer(self.short, packet, |body| self.answer_zdo(packet.cluster, body, host))
            }
            ENDPOINT => Frame::decode(&packet.payload)
                .and_then(|frame| self.answer_zcl(packet.cluster, &frame, host, now))
                .map(|answer| Packet { peer: self.short, payload: answer.encode(), ..*packet }),
            _ => None,
        };
        if let Some(answer) = answer {
            self.answers_left = self.answers_left.map(|left| left.saturating_sub(1));
            self.outbox.insert(at, answer);
        }
    }

    fn answer_zdo(&mut self, cluster: u16, body: &mut Fields, host: Ieee) -> Option<Vec<u8>> {
        let clusters = self.clusters();
        match cluster {
            zdo::DESCRIBE_NODE if self.quirks.never_describes_its_node => None,
            zdo::LEAVE => {
                self.is_leaving = body.ieee()? == self.ieee && body.u8()? == 0;
                self.is_leaving.then(|| vec![0])
            }
            zdo::BIND => {
                let (source, endpoint, cluster) = (body.ieee()?, body.u8()?, body.u16()?);
                let is_own = (source, endpoint) == (self.ieee, ENDPOINT)
                    && clusters.served.iter().chain(&clusters.used).any(|it| *it == cluster);
                self.bound.extend((is_own && body.skip(1)?.ieee()? == host).then_some(cluster));
                Some(vec![if is_own { 0 } else { NO_SUCH_ENDPOINT }])
            }
            _ => {
                let node = [if self.quirks.sleeps { 2 } else { 1 }, self.capabilities()];
                let endpoints = &[(ENDPOINT, [zcl::PROFILE, 0x000C], clusters)];
                Description { ieee: self.ieee, short: self.short, node, endpoints }.answer(cluster, body)
            }
        }
    }

    fn answer_zcl(&mut self, cluster: u16, frame: &Frame, host: Ieee, now: Instant) -> Option<Frame> {
        let mut body = Fields(&frame.payload);
        match (cluster, frame.command) {
            (_, zcl::DEFAULT_RESPONSE) => return None,
            _ if !self.clusters().served.contains(&cluster) => {
                return frame.default_response(zcl::UNSUPPORTED_CLUSTER);
            }
            (_, zcl::READ) => return Some(frame.answer(zcl::READ_RESPONSE, self.read(cluster, body))),
            (_, zcl::WRITE) => return Some(frame.answer(zcl::WRITE_RESPONSE, self.write(cluster, body)?)),
            (_, zcl::CONFIGURE_REPORTING) => {
                return Some(frame.answer(zcl::CONFIGURE_RESPONSE, self.configure(cluster, body, now)?));
            }
            (zcl::DOOR_LOCK, command @ (lock::LOCK | lock::UNLOCK)) => {
                self.moving = Some((
                    if command == lock::LOCK { lock::LOCKED } else { lock::UNLOCKED },
                    now + BOLT_TRAVEL,
                ));
                return Some(frame.answer(command, [zcl::SUCCESS]));
            }
            (zcl::ON_OFF, on_off::OFF) => self.set(&at::SWITCH, 0.0),
            (zcl::ON_OFF, on_off::ON) => self.set(&at::SWITCH, 1.0),
            (zcl::ON_OFF, on_off::TOGGLE) => self.set(&at::SWITCH, 1.0 - self.get(&at::SWITCH)?),
            (zcl::LEVEL, zcl::MOVE_TO_LEVEL) => {
                let level = body.u8()?.clamp(1, 254);
                self.set(&at::LEVEL, level.into());
                self.set(&at::SWITCH, (level > 1).into());
            }
            (zcl::WARNING_DEVICE, zcl::START_WARNING) => {
                let (mode, seconds) = (body.u8()? >> 4, body.u16()?);
                self.sounds_until = (mode != 0).then(|| now + Duration::from_secs(seconds.into()));
            }
            (zcl::IAS_ZONE, zone::ENROL_RESPONSE) if self.quirks.enrolments_ignored > 0 => {
                self.quirks.enrolments_ignored -= 1
            }
            (zcl::IAS_ZONE, zone::ENROL_RESPONSE) => {
                let knows_host = self.values.get(&(cluster, zone::HOST_ADDRESS))?.1 == pack![host];
                self.set(&at::ENROLLED, (knows_host && body.u8()? == zcl::SUCCESS).into());
            }
            _ => return frame.default_response(zcl::UNSUPPORTED_COMMAND),
        }
        frame.default_response(zcl::SUCCESS)
    }

    fn read(&self, cluster: u16, mut ids: Fields) -> Vec<u8> {
        let record = |id: u16| match self.values.get(&(cluster, id)) {
            Some((kind, value)) => pack![id, zcl::SUCCESS, *kind, &value[..]],
            None => pack![id, zcl::UNSUPPORTED_ATTRIBUTE],
        };
        // No more than fit in one frame.
        std::iter::from_fn(|| ids.u16()).take(5).flat_map(record).collect()
    }

    fn write(&mut self, cluster: u16, mut records: Fields) -> Option<Vec<u8>> {
        let writable = [&at::MODE, &at::SETPOINT, &at::OUTPUT].map(|it| (it.cluster, it.id));
        let mut failures = Vec::new();
        while let Some(id) = records.u16() {
            let (key, value) = ((cluster, id), Typed::read(&mut records)?);
            let is_writable = writable.contains(&key) || key == (zcl::IAS_ZONE, zone::HOST_ADDRESS);
            if !is_writable || self.values.get(&key).is_none_or(|(kind, _)| *kind != value.kind) {
                failures.extend(pack![zcl::UNSUPPORTED_ATTRIBUTE, id]);
            } else if key == (at::SETPOINT.cluster, at::SETPOINT.id)
                && !value.number().is_some_and(|it| SETPOINTS.contains(&it))
            {
                failures.extend(pack![zcl::BAD_VALUE, id]);
            } else {
                self.store(key, (value.kind, value.bytes.to_vec()));
            }
        }
        Some(status_of(failures))
    }

    fn configure(&mut self, cluster: u16, mut records: Fields, now: Instant) -> Option<Vec<u8>> {
        let mut failures = Vec::new();
        while records.u8().is_some() {
            let (id, kind, longest) = (records.u16()?, records.u8()?, records.skip(2)?.u16()?);
            records.skip(zcl::size_of_type(kind).filter(|_| zcl::has_threshold(kind)).unwrap_or(0))?;
            if self.values.get(&(cluster, id)).is_some_and(|(own, _)| *own == kind) {
                let pause = Duration::from_secs(if longest == 0 { u16::MAX } else { longest }.into());
                self.reporting.insert((cluster, id), (pause, now + pause));
            } else {
                failures.extend(pack![zcl::UNSUPPORTED_ATTRIBUTE, 0u8, id]);
            }
        }
        Some(status_of(failures))
    }
}

/// No more failures than fit in one frame, or else a lone success.
fn status_of(mut failures: Vec<u8>) -> Vec<u8> {
    failures.truncate(60);
    if failures.is_empty() { vec![zcl::SUCCESS] } else { failures }
}
