//! A Z-Stack stick's lasting memory: reading the network in it, and forming a new one.

use std::{collections::BTreeMap, ops::RangeInclusive, time::Duration};

use netwright_model::site::Ieee;

use super::{
    frame::id,
    service::{Dialect, success},
};
use crate::{
    driver::coordinator::{
        Backup, Coordinator, FIRST_BROADCAST, Firmware, Frame, Key, Member, NetworkId, NetworkKey,
        NewNetwork, RadioError, is_a_device,
    },
    fields::{Fields, pack},
};

pub mod item {
    pub const STARTUP_OPTION: u16 = 0x0003;
    pub const NETWORK: u16 = 0x0021;
    /// Only in Z-Stack 3.0.
    pub const ADDRESSES: u16 = 0x0023;
    pub const EXTENDED_PAN: u16 = 0x002D;
    pub const ACTIVE_KEY: u16 = 0x003A;
    pub const WANTED_EXTENDED_PAN: u16 = 0x0047;
    pub const ON_NETWORK: u16 = 0x0055;
    /// Other hosts look for this mark.
    pub const CONFIGURED: u16 = 0x0060;
    pub const WANTED_KEY: u16 = 0x0062;
    pub const KEY_IS_PRESHARED: u16 = 0x0063;
    pub const WANTED_PAN: u16 = 0x0083;
    pub const CHANNELS: u16 = 0x0084;
    pub const ROLE: u16 = 0x0087;
    pub const ZDO_CALLBACKS: u16 = 0x008F;
    pub const SEED: u16 = 0x0101;
}

pub mod table {
    pub const ADDRESSES: u16 = 1;
    pub const LINK_KEYS: u16 = 4;
    pub const FRAME_COUNTERS: u16 = 7;
}

const READING: &str = "describe its network";
const FORMING: &str = "form a network";
const CLEAR_ALL: u8 = 3;
const Z_STACK: u8 = 1;
const MOST_ROWS: u16 = 1024;
/// The size of the network's record on a CC253x, which pads nothing.
const PACKED_RECORD: usize = 110;
const NO_PAN: u16 = 0xFFFE;

/// The network in a record, with its update id. The outer `None` is for a record of unknown layout.
fn network_in(record: &[u8]) -> Option<Option<(NetworkId, u8)>> {
    let [channel, pan, extended_pan, key_loaded, update_id] = match record.len() {
        PACKED_RECORD => [22, 33, 53, 61, 109],
        116 => [24, 36, 57, 65, 114],
        _ => return None,
    };
    let at = |offset: usize| Fields(&record[offset..]);
    let network =
        NetworkId { channel: record[channel], pan: at(pan).u16()?, extended_pan: at(extended_pan).ieee()? };
    let is_set = network.channel != 0 && network.pan != NO_PAN && record[key_loaded] != 0;
    Some(is_set.then_some((network, record[update_id])))
}

/// A device's key is the seed, turned by some bytes, mixed with its address.
fn link_key(Key(mut seed): Key, shift: u8, ieee: Ieee) -> Key {
    seed.rotate_left(usize::from(shift) % 16);
    Key(std::array::from_fn(|at| seed[at] ^ ieee.0.to_le_bytes()[at % 8]))
}

impl Dialect<'_> {
    /// As much of an item as fits in a frame.
    async fn read_from(&self, item: u16, offset: u16) -> Result<Option<Vec<u8>>, RadioError> {
        let read = |reply: &mut Fields| Some(success(reply)?.counted()?.to_vec());
        self.0.try_call(READING, Frame::new(id::NV_READ, pack![item, offset]), read).await
    }

    async fn read(&self, item: u16) -> Result<Option<Vec<u8>>, RadioError> {
        self.read_from(item, 0).await
    }

    async fn length(&self, item: u16) -> Result<u16, RadioError> {
        self.0.call(READING, Frame::new(id::NV_LENGTH, pack![item]), |reply| reply.u16()).await
    }

    /// `None` only if there is no such item. A stick that passes for blank is given a new network.
    async fn read_for_certain(&self, item: u16) -> Result<Option<Vec<u8>>, RadioError> {
        match self.read(item).await? {
            None if self.length(item).await? > 0 => Err(RadioError::Refused(READING)),
            found => Ok(found),
        }
    }

    /// Each is a type, a short address and an IEEE address, with a byte after the type on most chips.
    async fn address_rows(&self) -> Result<Vec<Vec<u8>>, RadioError> {
        let length = self.length(item::ADDRESSES).await?;
        let (mut rows, mut whole) = (self.rows(table::ADDRESSES, None).await?, Vec::new());
        while rows.is_empty() && whole.len() < length.into() {
            let part = self.read_from(item::ADDRESSES, whole.len() as u16).await?;
            let Some(part) = part.filter(|part| !part.is_empty()) else { break };
            whole.extend(part);
        }
        let is_packed = self.read(item::NETWORK).await?.is_some_and(|record| record.len() == PACKED_RECORD);
        rows.extend(whole.chunks_exact(if is_packed { 11 } else { 12 }).map(<[u8]>::to_vec));
        Ok(rows)
    }

    pub(super) async fn network(&self) -> Result<Option<(NetworkId, u8)>, RadioError> {
        let Some(record) = self.read_for_certain(item::NETWORK).await? else { return Ok(None) };
        let network = network_in(&record).ok_or(RadioError::Refused(READING))?;
        let is_on_it = self.read_for_certain(item::ON_NETWORK).await?.is_some_and(|flag| flag == [1]);
        Ok(network.filter(|_| is_on_it))
    }

    /// Z-Stack 3.0 has no tables, and keeps their rows as `items`.
    async fn rows(&self, table: u16, items: Option<RangeInclusive<u16>>) -> Result<Vec<Vec<u8>>, RadioError> {
        let mut rows = Vec::new();
        for row in 0..MOST_ROWS {
            let place = pack![Z_STACK, table, row];
            let length = self
                .0
                .try_call(READING, Frame::new(id::TABLE_LENGTH, &place[..]), |reply| reply.u8())
                .await?;
            let Some(length @ 1..) = length else { break };
            let request = Frame::new(id::TABLE_READ, pack![&place[..], 0u16, length]);
            rows.push(
                self.0.call(READING, request, |reply| Some(success(reply)?.counted()?.to_vec())).await?,
            );
        }
        for item in items.filter(|_| rows.is_empty()).into_iter().flatten() {
            let Some(row) = self.read(item).await? else { break };
            rows.push(row);
        }
        Ok(rows)
    }

    async fn network_key(&self, extended_pan: Ieee) -> Result<Option<NetworkKey>, RadioError> {
        let mut stored = self.read(item::ACTIVE_KEY).await?;
        if stored.is_none() {
            // Some builds give keys out only this way.
            let request = Frame::new(id::READ_SETTING, [item::ACTIVE_KEY as u8]);
            stored = self
                .0
                .try_call(READING, request, |reply| Some(success(reply)?.skip(1)?.counted()?.to_vec()))
                .await?;
        }
        let counters = self.rows(table::FRAME_COUNTERS, Some(0x0075..=0x0080)).await?;
        let counter_of = |wanted: Ieee| {
            counters
                .iter()
                .map(|row| Fields(row))
                .find_map(|mut row| row.u32().filter(|_| row.ieee() == Some(wanted)))
        };
        let frame_counter = counter_of(extended_pan).or(counter_of(Ieee(u64::MAX))).unwrap_or(0);
        Ok(stored.and_then(|stored| {
            let mut stored = Fields(&stored);
            Some(NetworkKey { sequence: stored.u8()?, key: Key(stored.array()?), frame_counter })
        }))
    }

    async fn members(&self, seed: Option<Key>) -> Result<Vec<Member>, RadioError> {
        let addressed = |row: &Vec<u8>| {
            let (is_child, mut row) = (row.first()? & 1 != 0, Fields(row.last_chunk::<10>()?));
            let short = row.u16().filter(|short| *short < FIRST_BROADCAST);
            let ieee = row.ieee().filter(is_a_device)?;
            Some((ieee, Member { ieee, short, is_child, link_key: None }))
        };
        let mut members: BTreeMap<_, _> = self.address_rows().await?.iter().filter_map(addressed).collect();
        let keyed = |row: &Vec<u8>| {
            let mut row = Fields(row);
            let (sent, received, ieee) = (row.u32()?, row.u32()?, row.ieee().filter(is_a_device)?);
            Some((ieee, (link_key(seed?, row.skip(2)?.u8()?, ieee), sent, received)))
        };
        for (ieee, key) in self.rows(table::LINK_KEYS, Some(0x0111..=0x01FF)).await?.iter().filter_map(keyed)
        {
            let member =
                members.entry(ieee).or_insert(Member { ieee, short: None, is_child: false, link_key: None });
            member.link_key = Some(key);
        }
        Ok(members.into_values().collect())
    }

    pub async fn back_up(&self) -> Result<Option<Backup>, RadioError> {
        let Some((network, update_id)) = self.network().await? else { return Ok(None) };
        let seed = self.read(item::SEED).await?.and_then(|seed| Fields(&seed).array().map(Key));
        Ok(Some(Backup {
            firmware: Firmware::Znp,
            coordinator: self.identify().await?.address,
            network,
            update_id,
            key: self.network_key(network.extended_pan).await?,
            seed,
            members: self.members(seed).await?,
        }))
    }

    async fn write(&self, item: u16, value: &[u8]) -> Result<(), RadioError> {
        let length = value.len() as u16;
        // This does nothing to an item that exists.
        let create = Frame::new(id::NV_CREATE, pack![item, length, length as u8, value]);
        self.0.try_call(FORMING, create, |_| Some(())).await?;
        self.order(FORMING, id::NV_WRITE, pack![item, 0u16, length, value]).await
    }

    pub async fn form(&self, new: &NewNetwork) -> Result<Coordinator, RadioError> {
        // Clearing may leave this flag set, and commissioning would then resume a network that is gone.
        self.write(item::ON_NETWORK, &[0]).await?;
        self.write(item::STARTUP_OPTION, &[CLEAR_ALL]).await?;
        self.0.reset().await;
        for (item, value) in [
            (item::ROLE, vec![0]),
            (item::ZDO_CALLBACKS, vec![1]),
            (item::WANTED_PAN, pack![new.id.pan]),
            (item::EXTENDED_PAN, pack![new.id.extended_pan]),
            (item::WANTED_EXTENDED_PAN, pack![new.id.extended_pan]),
            (item::CHANNELS, pack![new.id.channel_mask()]),
            (item::WANTED_KEY, pack![new.key.0]),
            (item::KEY_IS_PRESHARED, vec![0]),
        ] {
            self.write(item, &value).await?;
        }
        self.order(FORMING, id::CHANNELS, pack![1u8, new.id.channel_mask()]).await?;
        self.order(FORMING, id::CHANNELS, pack![0u8, 0u32]).await?;
        self.commission(FORMING).await?;
        // The record is written some seconds after the stick says that it runs.
        for _ in 0..30 {
            let coordinator = self.identify().await?;
            if coordinator.network.is_some() {
                return self.write(item::CONFIGURED, &[0x55]).await.map(|()| coordinator);
            }
            self.0.pause(Duration::from_secs(1)).await;
        }
        Err(RadioError::Stalled(FORMING))
    }
}
