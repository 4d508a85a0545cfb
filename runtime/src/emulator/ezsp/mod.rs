//! EmberZNet in any version of EZSP from 8, as far as Netwright and bellows use it.

mod commands;

use std::{collections::BTreeMap, time::Instant};

use netwright_model::site::Ieee;

use super::{
    mesh::{Formed, Mesh, News},
    stick::Firmware,
};
use crate::{
    driver::{
        coordinator::{Delivery, HOST_ENDPOINT, Key, Packet},
        ezsp::{
            Layout,
            ash::{self, Channel, Decoder},
            layout::{Status, id},
        },
        zigbee::{zcl, zdo},
    },
    fields::{Fields, pack},
};

/// A stick sends so many frames before it waits for an acknowledgement.
const WINDOW: usize = 5;
const SOFTWARE_RESET: u8 = 0x0B;
const TOO_MANY_MISSED: u8 = 0x51;
const RESPONSE: u8 = 0x80;
const CALLBACK: u8 = 0x90;
const VERSION_NOT_SET: u8 = 0x30;
const UNKNOWN_COMMAND: u8 = 0x31;

pub struct EzspFirmware {
    layout: Layout,
    pub address: Ieee,
    network: Option<Formed>,
    /// What the keys of single devices are derived from.
    seed: Key,
    /// Those that are not.
    link_keys: Vec<(Ieee, Key)>,
    decoder: Decoder,
    run: Run,
}

/// All that a reset forgets.
#[derive(Default)]
struct Run {
    /// Absent until the host's first reset, and after a failure.
    channel: Option<Channel>,
    has_failed: bool,
    has_version: bool,
    sequence: u8,
    output: Vec<u8>,
    settings: BTreeMap<u8, u16>,
    lets_join: bool,
    has_join_key: bool,
    /// The seed and the key for the next network.
    security: Option<(Key, Key)>,
    /// To follow the reply.
    statuses: Vec<Status>,
}

impl EzspFirmware {
    pub fn new(version: u8, network: Option<Formed>) -> Self {
        Self {
            layout: Layout(version),
            address: super::mesh::OWN_ADDRESS,
            network,
            seed: Key([0x5E; 16]),
            link_keys: Vec::new(),
            decoder: Decoder::default(),
            run: Run::default(),
        }
    }

    /// The version of EZSP, the kind of stack, and a release that had that version.
    fn version(&self) -> Vec<u8> {
        let release: u16 = match self.layout.0 {
            ..=8 => 0x6A30,
            version @ ..=13 => 0x7000 | u16::from(version - 9) << 8,
            _ => 0x8000,
        };
        pack![self.layout.0, 2u8, release]
    }

    fn send(&mut self, payload: Vec<u8>, now: Instant) {
        self.run.channel.iter_mut().for_each(|channel| channel.send(payload.clone(), now));
    }

    fn say(&mut self, control: u8, id: u16, data: &[u8], now: Instant) {
        self.send(pack![self.run.sequence, control, 1u8, id, data], now);
    }

    fn take(&mut self, payload: &[u8], mesh: &mut Mesh, now: Instant) -> Option<()> {
        let mut data = Fields(payload);
        self.run.sequence = data.u8()?;
        if let [0, 0, _] = data.0 {
            self.run.has_version = true;
            self.send(pack![self.run.sequence, RESPONSE, 0u8, &self.version()[..]], now);
            return Some(());
        }
        let command = data.skip(2)?.u16()?;
        match if self.run.has_version {
            self.obey(command, data, mesh, now).ok_or(UNKNOWN_COMMAND)
        } else {
            Err(VERSION_NOT_SET)
        } {
            Ok(reply) => self.say(RESPONSE, command, &reply, now),
            Err(reason) => self.say(
                RESPONSE,
                id::REJECTED,
                &u32::from(reason).to_le_bytes()[..if self.layout.is_wide() { 4 } else { 1 }],
                now,
            ),
        }
        for status in std::mem::take(&mut self.run.statuses) {
            self.say(CALLBACK, id::STACK_STATUS, &self.layout.encode_status(status), now);
        }
        Some(())
    }

    fn give_up(&mut self) {
        (self.run.channel, self.run.has_failed) = (None, true);
        self.run.output.extend(ash::Packet::Error(TOO_MANY_MISSED).encode());
    }
}

impl Firmware for EzspFirmware {
    fn receive(&mut self, bytes: &[u8], mesh: &mut Mesh, now: Instant) {
        for packet in self.decoder.push(bytes) {
            if packet == ash::Packet::Reset {
                self.reset(mesh);
            } else if self.run.has_failed {
                self.give_up();
            } else if let Some(payload) =
                self.run.channel.as_mut().and_then(|channel| channel.receive(packet, now))
            {
                self.take(&payload, mesh, now);
                mesh.is_barred = !(self.run.lets_join && self.run.has_join_key);
            }
        }
    }

    fn tell(&mut self, news: News, _: &Mesh, now: Instant) {
        let (id, data) = match news {
            News::Sent(receipt, delivery) => {
                let status = if delivery == Delivery::Delivered { Status::Ok } else { Status::NotDelivered };
                let mut parts = [receipt, self.layout.encode_status(status), vec![0]];
                parts[..2].rotate_left(self.layout.is_wide().into());
                (id::SENT, parts.concat())
            }
            News::Joined(short, ieee) => (id::JOINED, pack![short, ieee, [1, 0], zdo::COORDINATOR]),
            News::Left(short, ieee) => (id::JOINED, pack![short, ieee, [2, 3], 0xFFFFu16]),
            News::Received(Packet { peer, endpoint, cluster, payload }) => {
                let (profile, to) =
                    if endpoint == zdo::ENDPOINT { (0, endpoint) } else { (zcl::PROFILE, HOST_ENDPOINT) };
                let kind: u8 = if (endpoint, cluster) == (zdo::ENDPOINT, zdo::ANNOUNCE) { 4 } else { 0 };
                // Its binding and its place in the address table; the link's quality and strength.
                let (unknown, link) = ([0xFF, 0xFF], [0xC8, 0xCE]);
                let sender = if self.layout.is_wide() {
                    pack![peer, [0; 8], unknown, link, 0u32]
                } else {
                    pack![link, peer, unknown]
                };
                let aps = pack![profile, cluster, endpoint, to, 0x0140u16, 0u16, 1u8];
                (id::RECEIVED, pack![kind, &aps[..], &sender[..], payload.len() as u8, &payload[..]])
            }
        };
        if self.run.has_version {
            self.say(CALLBACK, id, &data, now);
        }
    }

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        if let Some(channel) = &mut self.run.channel {
            channel.wake(now);
            self.run.output.append(&mut channel.output);
            if channel.is_broken {
                self.give_up();
            }
        }
        std::mem::take(&mut self.run.output)
    }

    fn deadline(&self) -> Option<Instant> {
        self.run.channel.as_ref()?.deadline()
    }

    fn reset(&mut self, mesh: &mut Mesh) {
        mesh.stop();
        let output = ash::Packet::ResetAck(SOFTWARE_RESET).encode();
        self.run = Run { channel: Some(Channel::with_window(WINDOW)), output, ..Run::default() };
    }

    fn fail(&mut self, _: &mut Mesh) {
        self.give_up();
    }

    fn network(&self) -> Option<Formed> {
        self.network
    }
}
