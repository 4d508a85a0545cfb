//! What the emulated EmberZNet does for each command.

use std::time::Instant;

use super::EzspFirmware;
use crate::{
    driver::{
        coordinator::{Key, NetworkId, Packet},
        ezsp::layout::{Layout, Status, id},
        zigbee::zdo,
    },
    emulator::mesh::{Formed, Mesh, OWN_ADDRESS},
    fields::{Fields, pack},
};

/// Commands that only other hosts give.
mod other {
    pub const FACTORY_TOKEN: u16 = 0x000B;
    pub const NETWORK_STATE: u16 = 0x0018;
    pub const OWN_SHORT: u16 = 0x0027;
    pub const ADDRESS: u16 = 0x005E;
    pub const SHORT: u16 = 0x005F;
    pub const LOOK_UP: u16 = 0x0060;
    pub const GROUP: u16 = 0x0063;
    pub const ADD_LINK_KEY: u16 = 0x0066;
    pub const FIND_LINK_KEY: u16 = 0x0075;
    pub const FACTORY_RESET: u16 = 0x0077;
    pub const SET_LONG_TIMEOUT: u16 = 0x007E;
    pub const LONG_TIMEOUT: u16 = 0x007F;
    pub const SET_POWER: u16 = 0x0099;
    pub const VALUE: u16 = 0x00AA;
    pub const SET_VALUE: u16 = 0x00AB;
    pub const IMPORT_LINK_KEY: u16 = 0x010E;
}

const TRUST_CENTRE_POLICY: u8 = 0;
const TABLE_SIZE: u16 = 4;
const UNKNOWN_VALUE: u8 = 0x37;
const FRAME_COUNTER: u32 = 1250;
const SECURITY: u16 = 0x0094;

impl EzspFirmware {
    /// The reply, or `None` if the command is unknown or too short.
    pub(super) fn obey(
        &mut self,
        command: u16,
        mut data: Fields,
        mesh: &mut Mesh,
        now: Instant,
    ) -> Option<Vec<u8>> {
        let (layout, is_running) = (self.layout, mesh.running.is_some());
        let status = |status| layout.encode_status(status);
        let ok = |rest: &[u8]| pack![&status(Status::Ok)[..], rest];
        let refused = |padding: usize| [status(Status::Other), vec![0; padding]].concat();
        // The key manager has had wide statuses from the first.
        let done = if layout.has_key_manager() { pack![0u32] } else { ok(&[]) };
        Some(match command {
            id::VERSION => self.version(),
            id::NOP => Vec::new(),
            id::OWN_ADDRESS => pack![self.address],
            id::CONFIGURE | id::ADD_ENDPOINT | id::RESUME | id::FORM if is_running => refused(0),
            id::CONFIGURE => {
                self.run.settings.insert(data.u8()?, data.u16()?);
                ok(&[])
            }
            id::POLICY => {
                if data.u8()? == TRUST_CENTRE_POLICY {
                    self.run.lets_join = data.u8()? & 1 != 0;
                }
                ok(&[])
            }
            id::ADD_ENDPOINT => {
                let (endpoint, types) = (data.u8()?, [data.u16()?, data.u16()?]);
                let [served, used] = data.skip(1)?.array()?.map(|count: u8| usize::from(count) * 2);
                if mesh.add_endpoint(endpoint, types, [data.take(served)?, data.take(used)?]) {
                    ok(&[])
                } else {
                    refused(0)
                }
            }
            id::RESUME | id::FORM | id::LEAVE | id::INITIAL_SECURITY => {
                status(self.change_network(command, data, mesh)?)
            }
            id::NETWORK => match mesh.running {
                Some(Formed { id, .. }) => {
                    ok(&pack![1u8, id.extended_pan, id.pan, [5, id.channel, 0, 0, 0, 0], id.channel_mask()])
                }
                None => [status(Status::NoNetwork), vec![0; 21]].concat(),
            },
            id::SECURITY => ok(&pack![SECURITY, self.address]),
            id::KEY | id::EXPORT_KEY | id::KEY_INFO => self.give_key(command, data)?,
            id::CHILD => {
                let mut children =
                    mesh.devices.iter().filter(|device| device.has_joined && device.quirks.sleeps);
                children
                    .nth(data.u8()?.into())
                    .map_or([status(Status::NoNetwork), vec![0; 18]].concat(), |it| {
                        ok(&pack![it.ieee, 4u8, it.short, [0; 7]])
                    })
            }
            id::ADD_JOIN_KEY | id::IMPORT_JOIN_KEY
                if (command == id::IMPORT_JOIN_KEY) == layout.has_key_manager() =>
            {
                self.run.has_join_key |= data.skip(8)?.take(16)? == b"ZigBeeAlliance09";
                done
            }
            id::DROP_JOIN_KEYS => {
                self.run.has_join_key = false;
                Vec::new()
            }
            id::PERMIT_JOINING | id::UNICAST | id::BROADCAST if !is_running => {
                [status(Status::Down), vec![0]].concat()
            }
            id::PERMIT_JOINING => {
                mesh.permit_joining(data.u8()?, now);
                ok(&[])
            }
            id::UNICAST | id::BROADCAST => {
                let (packet, receipt) = self.parse_send(command == id::BROADCAST, data)?;
                [status(if mesh.send(packet, receipt, now) { Status::Ok } else { Status::Busy }), vec![0]]
                    .concat()
            }
            id::DISCOVER_ROUTES => pack![0u32],
            id::CONCENTRATOR | other::SET_POWER | other::SET_VALUE => ok(&[]),
            other::FACTORY_TOKEN => vec![0],
            other::NETWORK_STATE => vec![if is_running { 2 } else { 0 }],
            other::OWN_SHORT => pack![zdo::COORDINATOR],
            id::SETTING => ok(&pack![self.run.settings.get(&data.u8()?).copied().unwrap_or(TABLE_SIZE)]),
            other::ADDRESS => refused(10),
            other::FIND_LINK_KEY => vec![0xFF],
            other::SHORT => pack![0xFFFFu16],
            id::LINK_KEY | id::EXPORT_LINK_KEY => self.give_link_key(data.u8()?),
            id::CLEAR_KEYS => {
                self.link_keys.clear();
                ok(&[])
            }
            other::ADD_LINK_KEY | other::IMPORT_LINK_KEY if self.link_keys.len() < TABLE_SIZE.into() => {
                let is_new = usize::from(layout.has_key_manager());
                self.link_keys.push((data.skip(is_new)?.ieee()?, Key(data.skip(1 - is_new)?.array()?)));
                done
            }
            other::GROUP => ok(&[0; 4]),
            other::VALUE if layout.is_wide() => refused(1),
            other::VALUE => vec![UNKNOWN_VALUE, 0],
            other::FACTORY_RESET if layout.has_key_manager() => {
                self.network = None;
                Vec::new()
            }
            other::LONG_TIMEOUT => {
                if layout.is_wide() {
                    refused(0)
                } else {
                    vec![0]
                }
            }
            other::SET_LONG_TIMEOUT => {
                if layout.is_wide() {
                    ok(&[])
                } else {
                    Vec::new()
                }
            }
            other::LOOK_UP => {
                let wanted = data.ieee()?;
                let short = mesh
                    .devices
                    .iter()
                    .find(|device| device.ieee == wanted)
                    .map_or(0xFFFF, |device| device.short);
                if layout.is_wide() { ok(&pack![short]) } else { pack![short] }
            }
            _ => return None,
        })
    }

    fn change_network(&mut self, command: u16, mut data: Fields, mesh: &mut Mesh) -> Option<Status> {
        match command {
            id::INITIAL_SECURITY => {
                self.run.security = Some((Key(data.skip(2)?.array()?), Key(data.array()?)));
                return Some(Status::Ok);
            }
            id::LEAVE if mesh.running.take().is_none() => return Some(Status::Other),
            id::LEAVE => {
                self.network = None;
                self.run.statuses.push(Status::Down);
                return Some(Status::Ok);
            }
            id::FORM => {
                let Some((seed, key)) = self.run.security else { return Some(Status::Other) };
                let id =
                    NetworkId { extended_pan: data.ieee()?, pan: data.u16()?, channel: data.skip(1)?.u8()? };
                (self.network, self.seed) = (Some(Formed { id, key }), seed);
            }
            _ => {}
        }
        let Some(network) = self.network else { return Some(Status::NoNetwork) };
        mesh.start(network);
        self.run.statuses.push(Status::Up);
        Some(Status::Ok)
    }

    fn give_key(&self, command: u16, mut data: Fields) -> Option<Vec<u8>> {
        let network_key = self.network.map(|network| network.key).unwrap_or_default();
        let key = |is_of_network: bool| if is_of_network { network_key.0 } else { self.seed.0 };
        Some(match command {
            _ if (command == id::KEY) == self.layout.has_key_manager() => return None,
            id::KEY => {
                let kind = data.u8()?;
                pack![0u8, 0x0003u16, kind, key(kind == 3), FRAME_COUNTER, 0u32, 0u8, [0; 8]]
            }
            id::KEY_INFO => pack![0u32, [1, 0, 0, 0], FRAME_COUNTER],
            _ => {
                let context: [u8; 18] = data.array()?;
                let key = key(context[0] == 1);
                if self.layout.is_wide() { pack![0u32, key, context] } else { pack![key, 0u32] }
            }
        })
    }

    fn give_link_key(&self, index: u8) -> Vec<u8> {
        let entry = self.link_keys.get(usize::from(index));
        let (ieee, Key(key)) = entry.copied().unwrap_or((OWN_ADDRESS, Key::default()));
        let status = if entry.is_some() { Status::Ok } else { Status::NotFound };
        let (wide, counts) = (Layout(u8::MAX).encode_status(status), pack![FRAME_COUNTER, 7u32]);
        if self.layout.is_wide() {
            pack![&wide[..], [4, index, 0, 0], ieee, [0; 6], key, 0x000Eu16, &counts[..], 0u16]
        } else if self.layout.has_key_manager() {
            pack![ieee, key, 0x000Eu16, &counts[..], 0u16, &wide[..]]
        } else {
            pack![&self.layout.encode_status(status)[..], 0x000Eu16, 5u8, key, &counts[..], 0u8, ieee]
        }
    }

    /// The packet, and what its callback repeats of the command.
    fn parse_send(&self, is_broadcast: bool, mut data: Fields) -> Option<(Packet, Vec<u8>)> {
        let (before, after) = match is_broadcast {
            true if self.layout.is_wide() => (2, 1),
            true => (0, 0),
            false => (1, 0),
        };
        let (peer, aps) = (data.skip(before)?.u16()?, data.skip(after)?.array::<11>()?);
        let tag = self.layout.tag(data.skip(is_broadcast.into())?)?;
        let packet = Packet {
            peer,
            endpoint: aps[5],
            cluster: Fields(&aps[2..]).u16()?,
            payload: data.counted()?.to_vec(),
        };
        Some((packet, pack![if is_broadcast { 6u8 } else { 0 }, peer, aps, &self.layout.encode_tag(tag)[..]]))
    }
}
