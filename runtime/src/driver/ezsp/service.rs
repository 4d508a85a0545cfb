//! Starting an EZSP stick, and passing packets through it. Nothing here forms or leaves a network.

use std::time::Duration;

use super::layout::{Layout, Status, id};
use crate::{
    driver::{
        coordinator::{
            CONFIGURATION_TOOL, Coordinator, Delivery, Firmware, Frame, HOST_CLUSTERS, HOST_ENDPOINT,
            NetworkId, Packet, RADIUS, RadioError, RadioEvent, SendId, Talk,
        },
        zigbee::{zcl, zdo},
    },
    fields::{Fields, pack},
};

const STATUS_WITHIN: Duration = Duration::from_secs(10);
/// Each with whether the network cannot do without it.
const SETTINGS: [(u8, u16, bool); 7] = [
    (0x0C, 2, true),     // ZigBee PRO
    (0x0D, 5, true),     // the security level
    (0x12, 7680, false), // milliseconds for which a sleeper's messages are held
    (0x13, 8, false),    // a child's time-out
    (0x11, 32, false),   // children
    (0x19, 2, false),    // the trust centre's address cache
    (0x2A, 1, false),    // pass ZDO requests up
];
const TRUST_CENTRE_POLICY: u8 = 0x00;
const REJOINS: u8 = 0x02;
const JOINS_AND_REJOINS: u8 = 0x03;
/// Also: answer a request for a link key, and refuse one for an application key.
const POLICIES: [[u8; 2]; 3] = [[TRUST_CENTRE_POLICY, REJOINS], [0x05, 0x51], [0x06, 0x60]];
/// Every ZigBee 3 device is made with this.
const WELL_KNOWN_KEY: [u8; 16] = *b"ZigBeeAlliance09";
/// Retry, find a route, find the address.
const OPTIONS: u16 = 0x1140;
const IS_COORDINATOR: u8 = 1;

pub struct Dialect<'a> {
    pub talk: &'a Talk,
    pub version: u8,
    pub release: u16,
}

impl Dialect<'_> {
    pub(super) fn layout(&self) -> Layout {
        Layout(self.version)
    }

    /// Says whether the stick agreed.
    pub(super) async fn suggest(
        &self,
        purpose: &'static str,
        id: u16,
        data: Vec<u8>,
    ) -> Result<bool, RadioError> {
        let agreed =
            self.talk.try_call(purpose, Frame::new(id, data), |reply| self.layout().success(reply).map(drop));
        Ok(agreed.await?.is_some())
    }

    pub(super) async fn order(
        &self,
        purpose: &'static str,
        id: u16,
        data: Vec<u8>,
    ) -> Result<(), RadioError> {
        self.suggest(purpose, id, data).await?.then_some(()).ok_or(RadioError::Refused(purpose))
    }

    pub(super) async fn await_status(&self, purpose: &'static str, wanted: Status) -> Result<(), RadioError> {
        let is_it = |notice: &mut Fields| self.layout().status(notice) == Some(wanted);
        self.talk.expect(purpose, (id::STACK_STATUS, STATUS_WITHIN), is_it).await
    }

    /// Its network is left out: the stick tells of that only once its radio runs.
    pub async fn identify(&self) -> Result<Coordinator, RadioError> {
        let Self { talk, version, release } = *self;
        let [major, minor, patch] = [12, 8, 4].map(|shift| release >> shift & 0xF);
        Ok(Coordinator {
            protocol: Firmware::Ezsp { version, release },
            firmware: format!("EmberZNet {major}.{minor}.{patch} with EZSP {version}"),
            address: talk
                .call("give its address", Frame::new(id::OWN_ADDRESS, []), |reply| reply.ieee())
                .await?,
            network: None,
        })
    }

    /// Says whether there was a network to resume. The settings are lost at each reset, and must come first.
    pub(super) async fn resume(&self) -> Result<bool, RadioError> {
        let purpose = "take its settings";
        for (setting, value, is_needed) in SETTINGS {
            if !self.suggest(purpose, id::CONFIGURE, pack![setting, value]).await? && is_needed {
                return Err(RadioError::Refused(purpose));
            }
        }
        for policy in POLICIES {
            self.order(purpose, id::POLICY, policy.to_vec()).await?;
        }
        let [[a, b], [c, d]] = HOST_CLUSTERS;
        self.order(
            purpose,
            id::ADD_ENDPOINT,
            pack![HOST_ENDPOINT, zcl::PROFILE, CONFIGURATION_TOOL, [0, 2, 2], a, b, c, d],
        )
        .await?;
        let purpose = "resume its network";
        match self
            .talk
            .call(purpose, Frame::new(id::RESUME, [0, 0]), |reply| self.layout().status(reply))
            .await?
        {
            Status::Ok => self.await_status(purpose, Status::Up).await.map(|()| true),
            Status::NoNetwork => Ok(false),
            _ => Err(RadioError::Refused(purpose)),
        }
    }

    /// With its update id, and whether the stick is its coordinator.
    pub(super) async fn network(&self) -> Result<(NetworkId, u8, bool), RadioError> {
        let read = |reply: &mut Fields| {
            let (role, extended_pan, pan) =
                (self.layout().success(reply)?.u8()?, reply.ieee()?, reply.u16()?);
            let network = NetworkId { channel: reply.skip(1)?.u8()?, pan, extended_pan };
            Some((network, reply.skip(3)?.u8()?, role == IS_COORDINATOR))
        };
        self.talk.call("describe its network", Frame::new(id::NETWORK, []), read).await
    }

    pub async fn start(&self) -> Result<Coordinator, RadioError> {
        self.resume().await?.then_some(()).ok_or(RadioError::NoNetwork)?;
        let (network, _, true) = self.network().await? else { return Err(RadioError::NotCoordinator) };
        // Routes to the coordinator are kept fresh, every 5 to 60 s. It works without, only more slowly.
        let purpose = "look for routes";
        self.suggest(purpose, id::CONCENTRATOR, pack![1u8, 0xFFF9u16, 5u16, 60u16, [3, 1, 0]]).await?;
        self.suggest(purpose, id::DISCOVER_ROUTES, vec![2]).await?;
        Ok(Coordinator { network: Some(network), ..self.identify().await? })
    }

    pub async fn permit_joining(&self, seconds: u8) -> Result<(), RadioError> {
        let (purpose, join_key) = ("let devices join", pack![[0xFF; 8], WELL_KNOWN_KEY]);
        self.suggest(purpose, id::DROP_JOIN_KEYS, Vec::new()).await?;
        if seconds > 0 && self.layout().has_key_manager() {
            let flags = if self.layout().is_wide() { &[][..] } else { &[0] };
            let request = Frame::new(id::IMPORT_JOIN_KEY, pack![&join_key[..], flags]);
            self.talk.call(purpose, request, |reply| reply.u32().filter(|status| *status == 0)).await?;
        } else if seconds > 0 {
            self.order(purpose, id::ADD_JOIN_KEY, join_key).await?;
        }
        let policy = if seconds > 0 { JOINS_AND_REJOINS } else { REJOINS };
        self.order(purpose, id::POLICY, vec![TRUST_CENTRE_POLICY, policy]).await?;
        self.order(purpose, id::PERMIT_JOINING, vec![seconds]).await?;
        self.send(zdo::permit_joining(seconds), SendId(u8::MAX)).await.map(drop)
    }

    pub async fn send(&self, packet: Packet, send: SendId) -> Result<Option<Delivery>, RadioError> {
        let request = send_request(self.layout(), &packet, send);
        let status =
            self.talk.try_call("take a message", request, |reply| self.layout().status(reply)).await?;
        // Success here only means "queued".
        Ok(Some(status.map_or(Delivery::Lost, delivery)).filter(|it| *it != Delivery::Delivered))
    }

    pub async fn check_alive(&self) -> Result<(), RadioError> {
        self.talk.call("answer a ping", Frame::new(id::NOP, []), |_| Some(())).await
    }
}

pub(super) fn send_request(layout: Layout, packet: &Packet, send: SendId) -> Frame {
    let Packet { peer, endpoint, cluster, ref payload } = *packet;
    let (profile, source) =
        if endpoint == zdo::ENDPOINT { (0, zdo::ENDPOINT) } else { (zcl::PROFILE, HOST_ENDPOINT) };
    let aps = pack![profile, cluster, source, endpoint, OPTIONS, 0u16, 0u8];
    let (id, head) = match packet.is_broadcast() {
        false => (id::UNICAST, pack![0u8, peer, &aps[..]]),
        true if layout.is_wide() => (id::BROADCAST, pack![0xFFFFu16, peer, 0u8, &aps[..], RADIUS]),
        true => (id::BROADCAST, pack![peer, &aps[..], RADIUS]),
    };
    Frame::new(id, pack![&head[..], &layout.encode_tag(send.0.into())[..], payload.len() as u8, &payload[..]])
}

fn delivery(status: Status) -> Delivery {
    match status {
        Status::Ok => Delivery::Delivered,
        Status::Busy => Delivery::Busy,
        _ => Delivery::Lost,
    }
}

pub fn interpret(layout: Layout, notice: &Frame) -> Option<RadioEvent> {
    let mut data = Fields(&notice.data);
    Some(match notice.id {
        id::SENT => {
            let first = if layout.is_wide() { layout.status(&mut data) } else { None };
            let tag = layout.tag(data.skip(14)?)?;
            RadioEvent::Sent(
                SendId(tag.try_into().ok()?),
                delivery(first.or_else(|| layout.status(&mut data))?),
            )
        }
        id::RECEIVED => {
            // The others are the host's own messages coming back, and route requests.
            let kind = data.u8().filter(|kind| matches!(kind, 0..=2 | 4))?;
            let (cluster, endpoint) = (data.skip(2)?.u16()?, data.u8()?);
            let (before, after) = if layout.is_wide() { (6, 16) } else { (8, 2) };
            let (peer, payload) = (data.skip(before)?.u16()?, data.skip(after)?.counted()?.to_vec());
            RadioEvent::Received { packet: Packet { peer, endpoint, cluster, payload }, broadcast: kind >= 2 }
        }
        id::JOINED => match (data.u16()?, data.ieee()?, data.u8()?, data.u8()?) {
            (_, ieee, 2, _) => RadioEvent::Left(ieee),
            // It was refused.
            (.., 2) => return None,
            (short, ieee, ..) => RadioEvent::Joined { short, ieee },
        },
        id::CONFLICT => RadioEvent::Conflict(data.u16()?),
        id::STACK_STATUS if layout.status(&mut data)? == Status::Down => {
            RadioEvent::Failed(RadioError::Refused("stay on its network"))
        }
        _ => return None,
    })
}
