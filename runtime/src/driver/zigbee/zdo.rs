//! ZigBee device objects: addresses, descriptions and bindings. Each payload starts with a sequence byte.

use netwright_model::site::{Address, Ieee};

use crate::{
    driver::coordinator::{HOST_ENDPOINT, Packet},
    fields::{Fields, pack},
};

pub const ENDPOINT: u8 = 0;
pub const COORDINATOR: u16 = 0x0000;
/// Broadcast addresses. A parent answers for its sleeping children.
pub const AWAKE_DEVICES: u16 = 0xFFFD;
pub const ROUTERS: u16 = 0xFFFC;

pub const FIND_SHORT: u16 = 0x0000;
pub const FIND_IEEE: u16 = 0x0001;
pub const DESCRIBE_NODE: u16 = 0x0002;
pub const DESCRIBE_ENDPOINT: u16 = 0x0004;
pub const LIST_ENDPOINTS: u16 = 0x0005;
pub const ANNOUNCE: u16 = 0x0013;
pub const BIND: u16 = 0x0021;
pub const LIST_NEIGHBOURS: u16 = 0x0031;
pub const LEAVE: u16 = 0x0034;
pub const PERMIT_JOINING: u16 = 0x0036;
/// Added to a request's cluster to give its answer's.
pub const ANSWER: u16 = 0x8000;

/// In a device's capabilities: its radio is always on.
pub const LISTENS: u8 = 0x08;

pub fn request(peer: u16, cluster: u16, payload: Vec<u8>) -> Packet {
    Packet { peer, endpoint: ENDPOINT, cluster, payload }
}

pub fn find_short(sequence: u8, ieee: Ieee) -> Packet {
    request(AWAKE_DEVICES, FIND_SHORT, pack![sequence, ieee, [0, 0]])
}

pub fn find_ieee(sequence: u8, short: u16) -> Packet {
    request(short, FIND_IEEE, pack![sequence, short, [0, 0]])
}

pub fn list_neighbours(sequence: u8, short: u16, from: u8) -> Packet {
    request(short, LIST_NEIGHBOURS, vec![sequence, from])
}

pub fn permit_joining(seconds: u8) -> Packet {
    request(ROUTERS, PERMIT_JOINING, vec![0, seconds, 1])
}

/// Asks a device to send a cluster's reports to the coordinator.
pub fn bind(sequence: u8, short: u16, device: Address, cluster: u16, host: Ieee) -> Packet {
    request(short, BIND, pack![sequence, device.ieee, device.endpoint, cluster, 3u8, host, HOST_ENDPOINT])
}

/// The clusters that an endpoint serves, and those in which it gives orders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clusters {
    pub served: Vec<u16>,
    pub used: Vec<u16>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub ieee: Ieee,
    pub short: u16,
    pub is_router: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    Found {
        short: u16,
        ieee: Ieee,
    },
    Announced {
        short: u16,
        ieee: Ieee,
    },
    Node {
        listens: bool,
    },
    Endpoints(Vec<u8>),
    Endpoint(Clusters),
    /// With where the list goes on, if it does.
    Neighbours(Vec<Neighbour>, Option<u8>),
    /// To a binding, or to an order to leave.
    Agreed,
    Refused,
}

fn counted<T>(body: &mut Fields, item: impl Fn(&mut Fields) -> Option<T>) -> Option<Vec<T>> {
    (0..body.u8()?).map(|_| item(body)).collect()
}

/// With its sequence byte.
pub fn parse(packet: &Packet) -> Option<(u8, Message)> {
    let mut body = Fields(&packet.payload);
    let sequence = body.u8()?;
    if packet.cluster == ANNOUNCE {
        return Some((sequence, Message::Announced { short: body.u16()?, ieee: body.ieee()? }));
    }
    let message = match (packet.cluster.checked_sub(ANSWER)?, body.u8()?) {
        (_, 1..) => Message::Refused,
        (FIND_SHORT | FIND_IEEE, _) => Message::Found { ieee: body.ieee()?, short: body.u16()? },
        (DESCRIBE_NODE, _) => Message::Node { listens: body.skip(4)?.u8()? & LISTENS != 0 },
        (LIST_ENDPOINTS, _) => Message::Endpoints(body.skip(2)?.counted()?.to_vec()),
        (DESCRIBE_ENDPOINT, _) => {
            let served = counted(body.skip(9)?, |body| body.u16())?;
            Message::Endpoint(Clusters { served, used: counted(&mut body, |body| body.u16())? })
        }
        (LIST_NEIGHBOURS, _) => {
            let (total, from) = (body.u8()?, body.u8()?);
            let neighbours = counted(&mut body, |body| {
                Some(Neighbour {
                    ieee: body.skip(8)?.ieee()?,
                    short: body.u16()?,
                    is_router: body.take(4)?[0] & 3 == 1,
                })
            })?;
            let next = from.saturating_add(neighbours.len() as u8);
            Message::Neighbours(neighbours, (from < next && next < total).then_some(next))
        }
        (BIND | LEAVE, _) => Message::Agreed,
        _ => return None,
    };
    Some((sequence, message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::hex;

    const SENSOR: Ieee = Ieee(0x0102_0304_0506_0708);

    #[test]
    fn a_binding_is_written_as_other_hosts_write_it() {
        let packet =
            bind(4, 0x1234, Address { ieee: SENSOR, endpoint: 1 }, 0x0402, Ieee(0x0011_2233_4455_6677));
        assert_eq!(packet.payload, hex("04 08 07 06 05 04 03 02 01 01 02 04 03 77 66 55 44 33 22 11 00 01"));
    }

    #[test]
    fn answers_are_understood_whole_and_not_when_cut_short() {
        let clusters = Clusters { served: vec![0, 0x0402, 0x0500], used: Vec::new() };
        let neighbour = Neighbour { ieee: SENSOR, short: 0x1234, is_router: true };
        for (cluster, payload, message) in [
            (
                ANNOUNCE,
                "80 34 12 08 07 06 05 04 03 02 01",
                Message::Announced { short: 0x1234, ieee: SENSOR },
            ),
            (0x8002, "01 00 34 12 02 40 80", Message::Node { listens: false }),
            (0x8005, "02 00 34 12 01 01", Message::Endpoints(vec![1])),
            (0x8004, "03 00 34 12 0E 01 04 01 02 03 01 03 00 00 02 04 00 05 00", Message::Endpoint(clusters)),
            (
                0x8031,
                "04 00 02 00 01 00 00 00 00 00 00 00 00 08 07 06 05 04 03 02 01 34 12 25 02 01 FF",
                Message::Neighbours(vec![neighbour], Some(1)),
            ),
        ] {
            let payload = hex(payload);
            let parsed = |cut: usize| parse(&request(0x1234, cluster, payload[..cut].to_vec()));
            assert_eq!(parsed(payload.len()), Some((payload[0], message)));
            (0..payload.len()).for_each(|cut| assert_eq!(parsed(cut), None));
        }
    }
}
