//! ZigBee device objects: finding addresses, and binding. Each payload starts with a sequence byte.

use netwright_model::site::{Address, Ieee};

use super::{HOST_ENDPOINT, Packet};
use crate::fields::{Fields, pack};

pub const ENDPOINT: u8 = 0;
/// The broadcast address. A parent answers for its sleeping children.
pub const AWAKE_DEVICES: u16 = 0xFFFD;

pub const FIND_SHORT: u16 = 0x0000;
pub const FIND_IEEE: u16 = 0x0001;
pub const ANNOUNCE: u16 = 0x0013;
pub const BIND: u16 = 0x0021;
/// Added to a request's cluster to give its answer's.
pub const ANSWER: u16 = 0x8000;

fn request(peer: u16, cluster: u16, payload: Vec<u8>) -> Packet {
    Packet { peer, endpoint: ENDPOINT, cluster, payload }
}

pub fn find_short(sequence: u8, ieee: Ieee) -> Packet {
    request(AWAKE_DEVICES, FIND_SHORT, pack![sequence, ieee, [0, 0]])
}

pub fn find_ieee(sequence: u8, short: u16) -> Packet {
    request(short, FIND_IEEE, pack![sequence, short, [0, 0]])
}

/// Asks a device to send a cluster's reports to the coordinator.
pub fn bind(sequence: u8, short: u16, device: Address, cluster: u16, host: Ieee) -> Packet {
    request(short, BIND, pack![sequence, device.ieee, device.endpoint, cluster, 3u8, host, HOST_ENDPOINT])
}

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    Found { short: u16, ieee: Ieee },
    Announced { short: u16, ieee: Ieee },
    Bound { sequence: u8, status: u8 },
}

pub fn parse(packet: &Packet) -> Option<Message> {
    let mut body = Fields(&packet.payload);
    let sequence = body.u8()?;
    if packet.cluster == ANNOUNCE {
        return Some(Message::Announced { short: body.u16()?, ieee: body.ieee()? });
    }
    match (packet.cluster.checked_sub(ANSWER)?, body.u8()?) {
        (FIND_SHORT | FIND_IEEE, 0) => Some(Message::Found { ieee: body.ieee()?, short: body.u16()? }),
        (BIND, status) => Some(Message::Bound { sequence, status }),
        _ => None,
    }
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
    fn an_announcement_gives_both_addresses() {
        let packet = request(0x1234, ANNOUNCE, hex("80 34 12 08 07 06 05 04 03 02 01 80"));
        assert_eq!(parse(&packet), Some(Message::Announced { short: 0x1234, ieee: SENSOR }));
    }
}
