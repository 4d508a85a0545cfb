//! Reading an EZSP stick's network out, and forming a new one.

use super::{
    Dialect,
    layout::{Layout, Status, id},
};
use crate::{
    driver::coordinator::{Backup, Coordinator, Frame, Key, Member, NetworkKey, NewNetwork, RadioError},
    fields::{Fields, pack},
};

const READING: &str = "describe its network";
const FORMING: &str = "form a network";
const HASHES_LINK_KEYS: u16 = 0x0084;
/// That, with both keys given and the network key never sent in the clear.
const SECURITY: u16 = 0x0B84;
const DBM: u8 = 5;
const MOST_CHILDREN: u8 = 64;
const KEY_TABLE_SIZE: u8 = 0x1E;

/// A key's type up to version 12, and from 13.
const NETWORK_KEY: [u8; 2] = [3, 1];
const LINK_KEY: [u8; 2] = [1, 2];

/// An entry of the table of keys that are not derived from the seed.
fn keyed_member(layout: Layout, reply: &mut Fields) -> Option<Member> {
    let counts = |reply: &mut Fields| reply.u32().zip(reply.u32());
    let (ieee, key, (sent, received)) = if layout.is_wide() {
        (layout.success(reply)?.skip(4)?.ieee()?, reply.skip(6)?.array()?, counts(reply.skip(2)?)?)
    } else if layout.has_key_manager() {
        let entry = (reply.ieee()?, reply.array()?, counts(reply.skip(2)?)?);
        (reply.skip(2)?.u32()? == 0).then_some(entry)?
    } else {
        let (key, counts) = (layout.success(reply)?.skip(3)?.array()?, counts(reply)?);
        (reply.skip(1)?.ieee()?, key, counts)
    };
    Some(Member { ieee, short: None, is_child: false, link_key: Some((Key(key), sent, received)) })
}

impl Dialect<'_> {
    /// The counter and the sequence number mean something only for the network key.
    async fn key(&self, [old_type, new_type]: [u8; 2]) -> Result<Option<NetworkKey>, RadioError> {
        let layout = self.layout();
        if !layout.has_key_manager() {
            let read = |reply: &mut Fields| {
                let (key, frame_counter) = (Key(layout.success(reply)?.skip(3)?.array()?), reply.u32()?);
                Some(NetworkKey { key, frame_counter, sequence: reply.skip(4)?.u8()? })
            };
            return self.talk.try_call(READING, Frame::new(id::KEY, [old_type]), read).await;
        }
        let read = |reply: &mut Fields| match layout.is_wide() {
            true => layout.success(reply)?.array(),
            false => reply.array().filter(|_| reply.u32() == Some(0)),
        };
        let key =
            self.talk.try_call(READING, Frame::new(id::EXPORT_KEY, pack![new_type, [0; 17]]), read).await?;
        let read = |reply: &mut Fields| {
            reply.u32().filter(|status| *status == 0)?;
            Some(NetworkKey {
                key: Key(key?),
                sequence: reply.skip(2)?.u8()?,
                frame_counter: reply.skip(1)?.u32()?,
            })
        };
        self.talk.try_call(READING, Frame::new(id::KEY_INFO, []), read).await
    }

    async fn members(&self) -> Result<Vec<Member>, RadioError> {
        let (layout, mut members) = (self.layout(), Vec::new());
        for index in 0..MOST_CHILDREN {
            let read = |reply: &mut Fields| {
                let ieee = layout.success(reply)?.ieee()?;
                Some(Member { ieee, short: reply.skip(1)?.u16(), is_child: true, link_key: None })
            };
            members.extend(self.talk.try_call(READING, Frame::new(id::CHILD, [index]), read).await?);
        }
        let size = self.talk.try_call(READING, Frame::new(id::SETTING, [KEY_TABLE_SIZE]), |reply| {
            layout.success(reply)?.u8()
        });
        let command = if layout.has_key_manager() { id::EXPORT_LINK_KEY } else { id::LINK_KEY };
        for index in 0..size.await?.unwrap_or(0) {
            let keyed = self
                .talk
                .try_call(READING, Frame::new(command, [index]), |reply| keyed_member(layout, reply));
            let Some(keyed) = keyed.await? else { continue };
            match members.iter_mut().find(|member| member.ieee == keyed.ieee) {
                Some(member) => member.link_key = keyed.link_key,
                None => members.push(keyed),
            }
        }
        Ok(members)
    }

    pub async fn back_up(&self) -> Result<Option<Backup>, RadioError> {
        if !self.resume().await? {
            return Ok(None);
        }
        let (layout, identity, (network, update_id, _)) =
            (self.layout(), self.identify().await?, self.network().await?);
        let security =
            self.talk.try_call(READING, Frame::new(id::SECURITY, []), |reply| layout.success(reply)?.u16());
        let is_hashed = security.await?.is_some_and(|flags| flags & HASHES_LINK_KEYS == HASHES_LINK_KEYS);
        Ok(Some(Backup {
            firmware: identity.protocol,
            coordinator: identity.address,
            network,
            update_id,
            key: self.key(NETWORK_KEY).await?,
            seed: self.key(LINK_KEY).await?.map(|it| it.key).filter(|_| is_hashed),
            members: self.members().await?,
        }))
    }

    pub async fn form(&self, new: &NewNetwork) -> Result<Coordinator, RadioError> {
        self.talk.reset().await;
        if self.resume().await? {
            let purpose = "leave its network";
            self.order(purpose, id::LEAVE, if self.layout().is_wide() { vec![0] } else { Vec::new() })
                .await?;
            self.await_status(purpose, Status::Down).await?;
        }
        self.suggest(FORMING, id::CLEAR_KEYS, Vec::new()).await?;
        self.order(FORMING, id::INITIAL_SECURITY, pack![SECURITY, new.seed.0, new.key.0, 0u8, [0xFF; 8]])
            .await?;
        let radio = pack![DBM, new.id.channel, 0u8, 0u16, 0u8, new.id.channel_mask()];
        self.order(FORMING, id::FORM, pack![new.id.extended_pan, new.id.pan, &radio[..]]).await?;
        self.await_status(FORMING, Status::Up).await?;
        Ok(Coordinator { network: Some(self.network().await?.0), ..self.identify().await? })
    }
}
