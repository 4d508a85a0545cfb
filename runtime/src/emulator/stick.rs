//! A Z-Stack 3 coordinator, with locks and contacts on its network.

use std::{collections::VecDeque, time::Instant};

use netwright_model::{
    device::DeviceState,
    site::{Address, Ieee},
};

use super::{
    Emulator, EmulatorError,
    device::{self, Device, Received},
};
use crate::{
    driver::{
        zigbee::{HOST_ENDPOINT, Packet, profile::Profile, zdo},
        znp::{
            frame::{Decoder, Frame, id},
            startup::{NV_NETWORK, NV_ON_NETWORK, RUNNING_COORDINATOR},
        },
    },
    fields::{Fields, pack},
};

const OWN_ADDRESS: Ieee = Ieee(0x0011_2233_4455_6677);
const FIRST_DEVICE: u64 = 0x0102_0304_0506_0701;
const FIRST_SHORT: u16 = 0x1234;
const RECORD_LIMIT: usize = 1024;
/// Transport, product (3.x.0), and version 2.7.1.
const FIRMWARE: [u8; 5] = [2, 1, 2, 7, 1];

const INVALID_PARAMETER: u8 = 0x02;
const NOT_RUNNING: u8 = 0xC2;
const NO_ACK: u8 = 0xE9;

/// A new stick holds no network; see [`Stick::with_network`].
#[derive(Default)]
pub struct Stick {
    has_network: bool,
    /// These three are lost at each reset.
    running: bool,
    has_endpoint: bool,
    passes_zdo: bool,
    devices: Vec<Device>,
    shorts_given: u16,
    decoder: Decoder,
    output: Vec<u8>,
    received: VecDeque<Received>,
}

impl Stick {
    pub fn with_network() -> Self {
        Self { has_network: true, ..Self::default() }
    }

    pub fn has_network(&self) -> bool {
        self.has_network
    }

    /// Pairs a lock, which is locked.
    pub fn add_lock(&mut self) -> Address {
        self.add(Profile::Lock)
    }

    /// Pairs a contact, which is closed.
    pub fn add_contact(&mut self) -> Address {
        self.add(Profile::Contact)
    }

    fn add(&mut self, profile: Profile) -> Address {
        let (ieee, short) = (Ieee(FIRST_DEVICE + self.devices.len() as u64), self.new_short());
        self.devices.push(Device::new(ieee, short, profile, OWN_ADDRESS));
        Address { ieee, endpoint: device::ENDPOINT }
    }

    fn new_short(&mut self) -> u16 {
        self.shorts_given = self.shorts_given.wrapping_add(1);
        FIRST_SHORT.wrapping_add(self.shorts_given)
    }

    fn device(&mut self, ieee: Ieee) -> Result<&mut Device, EmulatorError> {
        self.devices
            .iter_mut()
            .find(|device| device.ieee == ieee)
            .ok_or(EmulatorError::NoSuchDevice("device", ieee))
    }

    /// The state that a device is really in.
    pub fn state(&self, ieee: Ieee) -> Option<DeviceState> {
        self.devices.iter().find(|device| device.ieee == ieee).map(|device| device.state)
    }

    pub fn is_answering(&self, ieee: Ieee) -> bool {
        self.devices.iter().any(|device| device.ieee == ieee && device.answers)
    }

    pub fn set_door(&mut self, contact: Ieee, open: bool) -> Result<(), EmulatorError> {
        let device = self.device(contact).ok().filter(|device| device.profile == Profile::Contact);
        let device = device.ok_or(EmulatorError::NoSuchDevice("contact", contact))?;
        let report = device.change_to(if open { DeviceState::Open } else { DeviceState::Closed });
        self.pass_up(report);
        Ok(())
    }

    /// A device that stops answering hears and says nothing. It announces itself on its return.
    pub fn set_answering(&mut self, ieee: Ieee, answers: bool) -> Result<(), EmulatorError> {
        let device = self.device(ieee)?;
        let (returned, short) = (answers && !device.answers, device.short);
        device.answers = answers;
        if returned && self.running {
            self.say(id::ANNOUNCED, pack![short, short, ieee, 0x80u8]);
        }
        Ok(())
    }

    /// Gives a device another short address without a word, as an address conflict can.
    pub fn move_device(&mut self, ieee: Ieee) -> Result<(), EmulatorError> {
        self.device(ieee)?.short = self.new_short();
        Ok(())
    }

    /// Restarts the stick, which keeps its network.
    pub fn reset(&mut self) {
        (self.running, self.has_endpoint, self.passes_zdo) = (false, false, false);
        self.say(id::RESTARTED, pack![0u8, FIRMWARE]);
    }

    /// The oldest frame to a device that has not been taken yet. The latest 1,024 are kept.
    pub fn take_received(&mut self) -> Option<Received> {
        self.received.pop_front()
    }

    fn say(&mut self, id: u16, data: impl Into<Vec<u8>>) {
        self.output.extend(Frame::new(id, data).encode());
    }

    /// `None` if the request is unknown or too short.
    fn obey(&mut self, request: &Frame, now: Instant) -> Option<()> {
        let (mut data, reply) = (Fields(&request.data), id::reply_to(request.id));
        match request.id {
            id::PING => self.say(reply, pack![0x0659u16]),
            id::VERSION => self.say(reply, pack![FIRMWARE, 20_220_219u32.to_le_bytes()]),
            id::RESET => self.reset(),
            id::NV_READ => match self.stored(data.u16()?) {
                Some(item) => self.say(reply, pack![0u8, item.len() as u8, &item[..]]),
                None => self.say(reply, [INVALID_PARAMETER, 0]),
            },
            id::COMMISSION => {
                // As on a real stick, this forms a network where there is none.
                (self.has_network, self.running) = (true, true);
                self.say(reply, [0]);
                self.say(id::STATE_CHANGED, [RUNNING_COORDINATOR]);
                self.say(id::COMMISSIONED, [0x0D, 0, 4]);
            }
            id::DEVICE_INFO => {
                let state = if self.running { RUNNING_COORDINATOR } else { 0 };
                self.say(reply, pack![0u8, OWN_ADDRESS, 0u16, 7u8, state, 0u8]);
            }
            id::ADD_ENDPOINT => {
                self.has_endpoint |= data.u8()? == HOST_ENDPOINT;
                self.say(reply, [0]);
            }
            id::RAW_ZDO => {
                self.passes_zdo = true;
                self.say(reply, [0]);
            }
            id::FIND_ROUTE => self.say(reply, [0]),
            id::SEND | id::SEND_LONG if !self.running => self.say(reply, [NOT_RUNNING]),
            id::SEND | id::SEND_LONG => {
                let (packet, send) = parse_send(request)?;
                self.say(reply, [0]);
                self.radio(&packet, send, now);
            }
            _ => return None,
        }
        Some(())
    }

    fn stored(&self, item: u16) -> Option<Vec<u8>> {
        // A CC2652's record: channel 15, PAN 1A62, and its key loaded.
        let mut network = vec![0; 116];
        if self.has_network {
            (network[24], network[36], network[37], network[65]) = (15, 0x62, 0x1A, 1);
        }
        match item {
            NV_NETWORK => Some(network),
            NV_ON_NETWORK => Some(vec![self.has_network.into()]),
            _ => None,
        }
    }

    fn radio(&mut self, packet: &Packet, send: u8, now: Instant) {
        let is_broadcast = packet.peer == zdo::AWAKE_DEVICES;
        let (mut delivered, mut answers) = (is_broadcast, Vec::new());
        for device in self.devices.iter_mut().filter(|device| is_broadcast || device.short == packet.peer) {
            let is_zdo = packet.endpoint == zdo::ENDPOINT;
            if !is_zdo {
                let bytes = packet.payload.clone();
                self.received.push_back(Received { ieee: device.ieee, cluster: packet.cluster, bytes });
                self.received.drain(..self.received.len().saturating_sub(RECORD_LIMIT));
            }
            if device.answers {
                delivered = true;
                answers.extend(if is_zdo {
                    device.answer_zdo(packet)
                } else {
                    device.answer_zcl(packet, now)
                });
            }
        }
        let from = if packet.endpoint == zdo::ENDPOINT { zdo::ENDPOINT } else { HOST_ENDPOINT };
        self.say(id::SEND_CONFIRMED, [if delivered { 0 } else { NO_ACK }, from, send]);
        self.pass_up(answers);
    }

    fn pass_up(&mut self, packets: impl IntoIterator<Item = Packet>) {
        for Packet { peer, endpoint, cluster, payload } in packets {
            match payload.split_first() {
                _ if !self.running => {}
                Some((&sequence, body)) if endpoint == zdo::ENDPOINT && self.passes_zdo => {
                    self.say(id::ZDO_RECEIVED, pack![peer, 0u8, cluster, 0u8, sequence, 0u16, body]);
                }
                _ if endpoint != zdo::ENDPOINT && self.has_endpoint => {
                    let addresses = pack![0u16, cluster, peer, endpoint, HOST_ENDPOINT];
                    // Not a broadcast, the link's quality, no APS security, the time, a counter.
                    let reception = [0, 0x75, 0, 0, 0, 0, 0, 0];
                    let data =
                        pack![&addresses[..], reception, payload.len() as u8, &payload[..], peer, 29u8];
                    self.say(id::DATA_RECEIVED, data);
                }
                _ => {}
            }
        }
    }
}

/// The packet in either form of a send request, and the id to confirm it with.
fn parse_send(request: &Frame) -> Option<(Packet, u8)> {
    let mut data = Fields(&request.data);
    let is_long = request.id == id::SEND_LONG;
    let (peer, endpoint, cluster) = if is_long {
        (data.skip(1)?.u16()?, data.skip(6)?.u8()?, data.skip(3)?.u16()?)
    } else {
        (data.u16()?, data.u8()?, data.skip(1)?.u16()?)
    };
    let send = data.u8()?;
    data.skip(2)?;
    let length = if is_long { data.u16()? } else { data.u8()?.into() };
    Some((Packet { peer, endpoint, cluster, payload: data.take(length.into())?.to_vec() }, send))
}

impl Emulator for Stick {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        for request in self.decoder.push(bytes) {
            if self.obey(&request, now).is_none() {
                self.say(id::REJECTED, pack![INVALID_PARAMETER, request.id.to_be_bytes()]);
            }
        }
    }

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        let arrive = |device: &mut Device| {
            let (state, _) = device.moving.take_if(|(_, at)| *at <= now)?;
            device.change_to(state)
        };
        let reports: Vec<_> = self.devices.iter_mut().filter_map(arrive).collect();
        self.pass_up(reports);
        std::mem::take(&mut self.output)
    }

    fn deadline(&self) -> Option<Instant> {
        self.devices.iter().filter_map(|device| Some(device.moving?.1)).min()
    }
}
