//! Starting a Z-Stack stick, and passing packets through it.
//!
//! The command that resumes a network also forms one on a blank stick. The only way to it from here is
//! past the test for a network, and nothing here writes to the stick's memory.

use std::time::Duration;

use netwright_model::site::Ieee;

use super::{frame::id, ping};
use crate::{
    driver::{
        coordinator::{
            CONFIGURATION_TOOL, Coordinator, Delivery, Firmware, Frame, HOST_CLUSTERS, HOST_ENDPOINT, Packet,
            RADIUS, RadioError, RadioEvent, SendId, Talk,
        },
        zigbee::{zcl, zdo},
    },
    fields::{Fields, pack},
};

pub const RUNNING_COORDINATOR: u8 = 9;
const START_WITHIN: Duration = Duration::from_secs(60);
const ENDPOINT_EXISTS: u8 = 0xB8;
const APS_ACK: u8 = 0x10;
const ANY_ACTIVE_ROUTE: [u8; 2] = [1, 3];
const UNICAST: u8 = 0x02;
const BROADCAST: u8 = 0x0F;

pub struct Dialect<'a>(pub &'a Talk);

/// Reads a status, and gives the rest of the reply unless it is a refusal.
pub(super) fn success<'f, 'a>(reply: &'f mut Fields<'a>) -> Option<&'f mut Fields<'a>> {
    (reply.u8()? == 0).then_some(reply)
}

impl Dialect<'_> {
    pub(super) async fn order(
        &self,
        purpose: &'static str,
        id: u16,
        data: Vec<u8>,
    ) -> Result<(), RadioError> {
        self.0.call(purpose, Frame::new(id, data), |reply| success(reply).map(drop)).await
    }

    /// Its address, and whether it runs.
    async fn condition(&self) -> Result<(Ieee, bool), RadioError> {
        let read =
            |reply: &mut Fields| Some((success(reply)?.ieee()?, reply.skip(3)?.u8()? == RUNNING_COORDINATOR));
        self.0.call("give its address", Frame::new(id::DEVICE_INFO, []), read).await
    }

    pub async fn identify(&self) -> Result<Coordinator, RadioError> {
        let read = |reply: &mut Fields| {
            let line = if reply.skip(1)?.u8()? == 1 { "3.x.0" } else { "3.0" };
            let build = reply.skip(3)?.u32().map(|build| format!(" build {build}"));
            Some(format!("Z-Stack {line}{}", build.unwrap_or_default()))
        };
        Ok(Coordinator {
            protocol: Firmware::Znp,
            firmware: self.0.call("give its version", Frame::new(id::VERSION, []), read).await?,
            address: self.condition().await?.0,
            network: self.network().await?.map(|(network, _)| network),
        })
    }

    pub async fn start(&self) -> Result<Coordinator, RadioError> {
        self.0.reset().await;
        let (network, _) = self.network().await?.ok_or(RadioError::NoNetwork)?;
        self.commission("resume its network").await?;
        let [inputs, outputs] = HOST_CLUSTERS.map(|[one, other]| pack![2u8, one, other]);
        let endpoint =
            pack![HOST_ENDPOINT, zcl::PROFILE, CONFIGURATION_TOOL, [0, 0], &inputs[..], &outputs[..]];
        let is_added = |reply: &mut Fields| matches!(reply.u8()?, 0 | ENDPOINT_EXISTS).then_some(());
        self.0.call("pass messages on", Frame::new(id::ADD_ENDPOINT, endpoint), is_added).await?;
        self.order("pass messages on", id::RAW_ZDO, vec![0xFF, 0xFF]).await?;
        Ok(Coordinator { network: Some(network), ..self.identify().await? })
    }

    pub(super) async fn commission(&self, purpose: &'static str) -> Result<(), RadioError> {
        self.order(purpose, id::COMMISSION, vec![4]).await?;
        // It may say that it runs before it replies, or not at all if it ran already.
        if !self.condition().await?.1 {
            let is_running = |notice: &mut Fields| notice.u8() == Some(RUNNING_COORDINATOR);
            self.0.expect(purpose, (id::STATE_CHANGED, START_WITHIN), is_running).await?;
        }
        Ok(())
    }

    /// As raw ZDO this would not make the stick hand out the key. Old builds miss their own broadcast.
    pub async fn permit_joining(&self, seconds: u8) -> Result<(), RadioError> {
        let request = |mode: u8, to: u16| pack![mode, to, seconds, 1u8];
        self.order("let devices join", id::PERMIT_JOINING, request(UNICAST, zdo::COORDINATOR)).await?;
        // A network that is too busy for a broadcast is no reason to give the stick up.
        let to_routers = Frame::new(id::PERMIT_JOINING, request(BROADCAST, zdo::ROUTERS));
        self.0.try_call("let devices join", to_routers, |_| Some(())).await.map(drop)
    }

    pub async fn send(&self, packet: Packet, send: SendId) -> Result<Option<Delivery>, RadioError> {
        // A ZDO request that finds no route is lost without a word.
        if packet.endpoint == zdo::ENDPOINT && !packet.is_broadcast() && packet.peer != zdo::COORDINATOR {
            let check = Frame::new(id::CHECK_ROUTE, pack![packet.peer, ANY_ACTIVE_ROUTE]);
            if self
                .0
                .try_call("take a message", check, |reply| reply.u8())
                .await?
                .is_some_and(|status| status != 0)
            {
                self.find_route(packet.peer).await?;
            }
        }
        let status =
            self.0.try_call("take a message", send_request(&packet, send), |reply| reply.u8()).await?;
        // Success here only means "queued".
        Ok(Some(status.map_or(Delivery::Lost, delivery)).filter(|it| *it != Delivery::Delivered))
    }

    pub async fn find_route(&self, short: u16) -> Result<(), RadioError> {
        let request = Frame::new(id::FIND_ROUTE, pack![short, 0u8, RADIUS]);
        self.0.try_call("look for a route", request, |_| Some(())).await.map(drop)
    }

    pub async fn check_alive(&self) -> Result<(), RadioError> {
        self.0.call("answer a ping", ping(), |_| Some(())).await
    }
}

pub(super) fn send_request(packet: &Packet, send: SendId) -> Frame {
    let Packet { peer, endpoint, cluster, ref payload } = *packet;
    if endpoint == zdo::ENDPOINT {
        let mode = if packet.is_broadcast() { BROADCAST } else { UNICAST };
        let destination = pack![mode, peer, [0; 6], endpoint, 0u16, endpoint, cluster];
        Frame::new(
            id::SEND_LONG,
            pack![&destination[..], send.0, 0u8, RADIUS, payload.len() as u16, &payload[..]],
        )
    } else {
        let destination = pack![peer, endpoint, HOST_ENDPOINT, cluster];
        Frame::new(
            id::SEND,
            pack![&destination[..], send.0, APS_ACK, RADIUS, payload.len() as u8, &payload[..]],
        )
    }
}

fn delivery(status: u8) -> Delivery {
    match status {
        0 => Delivery::Delivered,
        0xCD => Delivery::NoRoute,
        // A busy channel, no buffers, a full table.
        0xE1 | 0x10 | 0x11 | 0xC7 => Delivery::Busy,
        _ => Delivery::Lost,
    }
}

pub fn interpret(notice: &Frame) -> Option<RadioEvent> {
    let mut data = Fields(&notice.data);
    Some(match notice.id {
        id::SEND_CONFIRMED => {
            let (status, send) = (data.u8()?, data.skip(1)?.u8()?);
            RadioEvent::Sent(SendId(send), delivery(status))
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
        id::LEFT => {
            let ieee = data.skip(2)?.ieee()?;
            let is_coming_back = data.skip(2)?.u8()? != 0;
            (!is_coming_back).then_some(RadioEvent::Left(ieee))?
        }
        _ => return None,
    })
}
