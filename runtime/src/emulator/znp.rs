//! Z-Stack 3.x.0 on a CC2652, as far as Netwright and zigpy-znp use it.

use std::{collections::BTreeMap, time::Instant};

use super::{
    mesh::{Formed, Mesh, News, OWN_ADDRESS},
    stick::Firmware,
};
use crate::{
    driver::{
        coordinator::{Delivery, Frame, HOST_ENDPOINT, Key, NetworkId, Packet},
        zigbee::zdo,
        znp::{
            RUNNING_COORDINATOR,
            frame::{Decoder, id},
            memory::{item, table},
        },
    },
    fields::{Fields, pack},
};

/// Transport, product (3.x.0), and version 2.7.1.
const VERSION: [u8; 5] = [2, 1, 2, 7, 1];

/// Requests that only other hosts make.
const NV_DELETE: u16 = 0x2112;
const SET_POWER: u16 = 0x2114;
const TABLE_WRITE: u16 = 0x2134;
const SET_LED: u16 = 0x270A;
const FIND_CHILD: u16 = 0x2749;
const PERMITTED: u16 = 0x45B6;

const INVALID_PARAMETER: u8 = 0x02;
const CREATED: u8 = 0x09;
const NV_FAILED: u8 = 0x0A;
const NO_BUFFER: u8 = 0x11;
const ENDPOINT_EXISTS: u8 = 0xB8;
const NOT_RUNNING: u8 = 0xC2;
const NO_ACK: u8 = 0xE9;
/// Plain items are the rows of table 0.
const ITEMS: u16 = 0;
const OWN_ADDRESS_ITEM: u16 = 0x0001;
const APPLICATION_KEYS_ITEM: u16 = 0x004C;
const ROUTING_ITEMS: [u16; 6] = [0x0030, 0x0032, 0x0033, 0x0036, 0x0038, 0x003E];

#[derive(Default)]
pub struct ZnpFirmware {
    /// By table and row.
    memory: BTreeMap<(u16, u16), Vec<u8>>,
    passes_zdo: bool,
    decoder: Decoder,
    output: Vec<u8>,
}

impl ZnpFirmware {
    pub fn new(network: Option<Formed>) -> Self {
        let mut firmware = Self::default();
        firmware.clear();
        network.into_iter().for_each(|network| firmware.store(network));
        firmware
    }

    fn clear(&mut self) {
        let others = [(OWN_ADDRESS_ITEM, pack![OWN_ADDRESS]), (APPLICATION_KEYS_ITEM, vec![0; 20])];
        let flags = [item::STARTUP_OPTION, item::ROLE, item::ZDO_CALLBACKS].into_iter().chain(ROUTING_ITEMS);
        let items = flags.map(|item| (item, vec![0])).chain(others).chain([(item::SEED, vec![0x5E; 16])]);
        self.memory = items.map(|(item, value)| ((ITEMS, item), value)).collect();
        for (table, size) in
            [(table::ADDRESSES, 12), (table::LINK_KEYS, 20), (6, 24), (table::FRAME_COUNTERS, 12)]
        {
            let blank = if table == table::ADDRESSES { 0xFF } else { 0 };
            self.memory.extend((0..4).map(|row| ((table, row), vec![blank; size])));
        }
    }

    fn store(&mut self, Formed { id, key }: Formed) {
        let mut record = vec![0; 116];
        for (at, bytes) in [
            (12, vec![5]),
            (24, vec![id.channel]),
            (36, pack![id.pan, 8u8]),
            (40, pack![id.channel_mask()]),
            (57, pack![id.extended_pan, 1u8]),
        ] {
            record[at..at + bytes.len()].copy_from_slice(&bytes);
        }
        let items =
            [(item::NETWORK, record), (item::ON_NETWORK, vec![1]), (item::ACTIVE_KEY, pack![0u8, key.0])];
        self.memory.extend(items.map(|(item, value)| ((ITEMS, item), value)));
        self.memory.insert((table::FRAME_COUNTERS, 0), pack![1250u32, id.extended_pan]);
    }

    fn item(&self, item: u16) -> Option<Fields<'_>> {
        self.memory.get(&(ITEMS, item)).map(|value| Fields(value))
    }

    fn is_on_a_network(&self) -> bool {
        self.item(item::ON_NETWORK).and_then(|mut flag| flag.u8()) == Some(1)
    }

    /// What commissioning forms on a stick that holds no network.
    fn wanted(&self) -> Formed {
        let Formed { id, key } = Formed::EXAMPLE;
        let id = NetworkId {
            channel: self
                .item(item::CHANNELS)
                .and_then(|mut it| it.u32())
                .map_or(id.channel, |mask| mask.trailing_zeros() as u8),
            pan: self
                .item(item::WANTED_PAN)
                .and_then(|mut it| it.u16())
                .filter(|pan| *pan != 0xFFFF)
                .unwrap_or(id.pan),
            extended_pan: self
                .item(item::WANTED_EXTENDED_PAN)
                .and_then(|mut it| it.ieee())
                .unwrap_or(OWN_ADDRESS),
        };
        Formed { id, key: self.item(item::WANTED_KEY).and_then(|mut it| it.array()).map_or(key, Key) }
    }

    fn say(&mut self, id: u16, data: impl Into<Vec<u8>>) {
        self.output.extend(Frame::new(id, data).encode());
    }

    /// The reply, or `None` if the request is unknown or too short.
    fn use_memory(&mut self, request: u16, mut data: Fields) -> Option<Vec<u8>> {
        let is_row = matches!(request, id::TABLE_LENGTH | id::TABLE_READ | TABLE_WRITE);
        let place = if is_row { (data.skip(1)?.u16()?, data.u16()?) } else { (ITEMS, data.u16()?) };
        let length = self.memory.get(&place).map_or(0, Vec::len);
        Some(match request {
            id::NV_LENGTH => pack![length as u16],
            id::TABLE_LENGTH => pack![length as u32],
            NV_DELETE => vec![self.memory.remove(&place).map_or(CREATED, |_| 0)],
            id::NV_CREATE if length > 0 => vec![0],
            id::NV_CREATE => {
                let (size, mut value) = (data.u16()?, data.counted()?.to_vec());
                value.resize(size.min(1024).into(), 0);
                self.memory.insert(place, value);
                vec![CREATED]
            }
            id::NV_READ | id::TABLE_READ => {
                match self.memory.get(&place).and_then(|value| value.get(data.u16()?.into()..)) {
                    Some(value) => pack![0u8, value.len().min(240) as u8, &value[..value.len().min(240)]],
                    None => vec![INVALID_PARAMETER, 0],
                }
            }
            id::NV_WRITE | TABLE_WRITE => {
                let (offset, count) = (
                    usize::from(data.u16()?),
                    if is_row { data.u8()?.into() } else { usize::from(data.u16()?) },
                );
                let (value, target) = (
                    data.take(count)?,
                    self.memory.get_mut(&place).and_then(|it| it.get_mut(offset..offset + count)),
                );
                vec![target.map(|target| target.copy_from_slice(value)).map_or(NV_FAILED, |()| 0)]
            }
            _ => return None,
        })
    }

    /// `None` if the request is unknown or too short.
    fn obey(&mut self, request: &Frame, mesh: &mut Mesh, now: Instant) -> Option<()> {
        let (mut data, mut notices) = (Fields(&request.data), Vec::new());
        let reply = match request.id {
            id::PING => pack![0x0659u16],
            id::VERSION => pack![VERSION, 20_220_219u32],
            id::RESET => {
                self.reset(mesh);
                return Some(());
            }
            id::COMMISSION => {
                // As on a real stick, this forms a network where there is none.
                let outcomes =
                    if self.network().is_some() { vec![[0x0D, 0, 4], [0x08, 2, 0]] } else { vec![[0, 2, 0]] };
                if !self.is_on_a_network() {
                    self.store(self.wanted());
                }
                mesh.start(self.network()?);
                notices.push(Frame::new(id::STATE_CHANGED, [RUNNING_COORDINATOR]));
                notices.extend(outcomes.into_iter().map(|outcome| Frame::new(id::COMMISSIONED, outcome)));
                vec![0]
            }
            id::DEVICE_INFO => {
                pack![0u8, OWN_ADDRESS, 0u16, 7u8, mesh.running.map_or(0, |_| RUNNING_COORDINATOR), 0u8]
            }
            id::ADD_ENDPOINT => {
                let (endpoint, types, count) = (data.u8()?, [data.u16()?, data.u16()?], data.skip(2)?.u8()?);
                let (served, count) = (data.take(usize::from(count) * 2)?, data.u8()?);
                vec![if mesh.add_endpoint(endpoint, types, [served, data.take(usize::from(count) * 2)?]) {
                    0
                } else {
                    ENDPOINT_EXISTS
                }]
            }
            id::RAW_ZDO => {
                self.passes_zdo = true;
                vec![0]
            }
            id::FIND_ROUTE | id::CHECK_ROUTE | id::CHANNELS | SET_POWER | SET_LED => vec![0],
            // Its size tells a host how the stick lays its records out.
            FIND_CHILD => vec![0xFF; 36],
            id::SEND | id::SEND_LONG | id::PERMIT_JOINING if mesh.running.is_none() => vec![NOT_RUNNING],
            id::PERMIT_JOINING => {
                mesh.permit_joining(data.skip(3)?.u8()?, now);
                notices.push(Frame::new(PERMITTED, pack![zdo::COORDINATOR, 0u8]));
                vec![0]
            }
            id::SEND | id::SEND_LONG => {
                let (packet, receipt) = parse_send(request)?;
                vec![if mesh.send(packet, receipt, now) { 0 } else { NO_BUFFER }]
            }
            other => self.use_memory(other, data)?,
        };
        self.say(id::reply_to(request.id), reply);
        self.output.extend(notices.iter().flat_map(Frame::encode));
        Some(())
    }
}

/// The packet in either form of a send request, and the endpoint and id to confirm it with.
fn parse_send(request: &Frame) -> Option<(Packet, Vec<u8>)> {
    let mut data = Fields(&request.data);
    let is_long = request.id == id::SEND_LONG;
    let (peer, endpoint, source) = if is_long {
        (data.skip(1)?.u16()?, data.skip(6)?.u8()?, data.skip(2)?.u8()?)
    } else {
        (data.u16()?, data.u8()?, data.u8()?)
    };
    let (cluster, send) = (data.u16()?, data.u8()?);
    data.skip(2)?;
    let length = if is_long { data.u16()? } else { data.u8()?.into() };
    Some((
        Packet { peer, endpoint, cluster, payload: data.take(length.into())?.to_vec() },
        vec![source, send],
    ))
}

impl Firmware for ZnpFirmware {
    fn receive(&mut self, bytes: &[u8], mesh: &mut Mesh, now: Instant) {
        for request in self.decoder.push(bytes) {
            if self.obey(&request, mesh, now).is_none() {
                self.say(id::REJECTED, pack![INVALID_PARAMETER, request.id.to_be_bytes()]);
            }
        }
    }

    fn tell(&mut self, news: News, mesh: &Mesh, _: Instant) {
        match news {
            News::Sent(receipt, delivery) => self.say(
                id::SEND_CONFIRMED,
                pack![if delivery == Delivery::Delivered { 0 } else { NO_ACK }, &receipt[..]],
            ),
            News::Joined(short, ieee) => self.say(id::JOINED, pack![short, ieee, zdo::COORDINATOR]),
            News::Left(short, ieee) => self.say(id::LEFT, pack![short, ieee, [0; 3]]),
            News::Received(Packet { peer, endpoint: zdo::ENDPOINT, cluster, payload }) => {
                let Some((&sequence, body)) = payload.split_first() else { return };
                if cluster == zdo::ANNOUNCE {
                    self.say(id::ANNOUNCED, pack![peer, body]);
                }
                if self.passes_zdo {
                    self.say(id::ZDO_RECEIVED, pack![peer, 0u8, cluster, 0u8, sequence, 0u16, body]);
                }
            }
            News::Received(Packet { peer, endpoint, cluster, payload }) if !mesh.endpoints.is_empty() => {
                // Not a broadcast, the link's quality, no APS security, the time, a counter.
                let (addresses, reception) =
                    (pack![0u16, cluster, peer, endpoint, HOST_ENDPOINT], [0, 0x75, 0, 0, 0, 0, 0, 0]);
                self.say(
                    id::DATA_RECEIVED,
                    pack![&addresses[..], reception, payload.len() as u8, &payload[..], peer, 29u8],
                );
            }
            News::Received(_) => {}
        }
    }

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn reset(&mut self, mesh: &mut Mesh) {
        if self.item(item::STARTUP_OPTION).and_then(|mut it| it.u8()).is_some_and(|option| option & 2 != 0) {
            let flag = self.memory.remove_entry(&(ITEMS, item::ON_NETWORK));
            self.clear();
            self.memory.extend(flag);
        }
        self.memory.entry((ITEMS, OWN_ADDRESS_ITEM)).or_insert(pack![OWN_ADDRESS]);
        mesh.stop();
        (self.passes_zdo, self.decoder) = Default::default();
        self.say(id::RESTARTED, pack![0u8, VERSION]);
    }

    fn fail(&mut self, mesh: &mut Mesh) {
        self.reset(mesh);
    }

    fn network(&self) -> Option<Formed> {
        let mut record = self.item(item::NETWORK).filter(|_| self.is_on_a_network())?;
        let id = NetworkId {
            channel: record.skip(24)?.u8()?,
            pan: record.skip(11)?.u16()?,
            extended_pan: record.skip(19)?.ieee()?,
        };
        Some(Formed { id, key: Key(self.item(item::ACTIVE_KEY)?.skip(1)?.array()?) })
    }
}
