//! A coordinator of either make, with devices on its network. It can misbehave as real ones do.

use std::time::Instant;

use netwright_model::{
    device::{DeviceKind, DeviceState},
    site::{Address, Function, Ieee},
};

use super::{
    Emulator, EmulatorError,
    device::{Device, Quirks},
    ezsp::EzspFirmware,
    mesh::{Formed, Mesh, News, Received},
    znp::ZnpFirmware,
};
use crate::{
    control::Stimulus,
    driver::{coordinator::NetworkId, earliest},
};

const FIRST_DEVICE: u64 = 0x0102_0304_0506_0701;
const FIRST_SHORT: u16 = 0x1234;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Make {
    Znp,
    /// With its version of EZSP.
    Ezsp(u8),
}

/// Something that goes wrong with a stick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Subcommand)]
pub enum Mishap {
    /// It restarts, and keeps its network
    Reset,
    /// It hears and says nothing until it is reset
    Hang,
    /// It gives up on its host, as after too many missed acknowledgements; Z-Stack just restarts
    Fail,
    /// Junk comes down the line
    Noise,
    /// The next thing that it says is damaged
    Garble,
}

/// The part of a stick that differs between makes.
pub(super) trait Firmware: Send {
    fn receive(&mut self, bytes: &[u8], mesh: &mut Mesh, now: Instant);
    fn tell(&mut self, news: News, mesh: &Mesh, now: Instant);
    fn transmit(&mut self, now: Instant) -> Vec<u8>;
    fn deadline(&self) -> Option<Instant>;
    fn reset(&mut self, mesh: &mut Mesh);
    fn fail(&mut self, mesh: &mut Mesh);
    /// The network in its lasting memory.
    fn network(&self) -> Option<Formed>;
}

pub struct Stick {
    firmware: Box<dyn Firmware>,
    mesh: Mesh,
    shorts_given: u16,
    hangs: bool,
    garbles: bool,
    noise: Vec<u8>,
    /// What fails this never reaches the host.
    #[cfg(test)]
    pub(crate) passes: fn(&News) -> bool,
}

/// A Z-Stack stick that holds no network.
impl Default for Stick {
    fn default() -> Self {
        Self::new(Make::Znp, false)
    }
}

impl Stick {
    pub fn new(make: Make, has_network: bool) -> Self {
        let network = has_network.then_some(Formed::EXAMPLE);
        let firmware: Box<dyn Firmware> = match make {
            Make::Znp => Box::new(ZnpFirmware::new(network)),
            Make::Ezsp(version) => Box::new(EzspFirmware::new(version, network)),
        };
        Self {
            firmware,
            mesh: Mesh::default(),
            shorts_given: 0,
            hangs: false,
            garbles: false,
            noise: Vec::new(),
            #[cfg(test)]
            passes: |_| true,
        }
    }

    /// A second stick, which a host can tell from the usual one.
    pub fn spare(version: u8) -> Self {
        let mut firmware = EzspFirmware::new(version, Some(Formed::EXAMPLE));
        firmware.address.0 += 1;
        Self { firmware: Box::new(firmware), ..Self::default() }
    }

    /// A Z-Stack stick.
    pub fn with_network() -> Self {
        Self::new(Make::Znp, true)
    }

    pub fn has_network(&self) -> bool {
        self.network().is_some()
    }

    pub fn network(&self) -> Option<NetworkId> {
        self.firmware.network().map(|network| network.id)
    }

    /// Whether its radio is on.
    pub fn is_running(&self) -> bool {
        self.mesh.running.is_some()
    }

    pub fn is_open_for_joining(&self) -> bool {
        self.mesh.joining_until.is_some()
    }

    /// A device that joins as soon as the network lets it.
    pub fn offer(&mut self, kind: DeviceKind, quirks: Quirks) -> Function {
        let (ieee, short) = (Ieee(FIRST_DEVICE + self.mesh.devices.len() as u64), self.new_short());
        let device = Device::new(ieee, short, kind, quirks);
        let function = device.function();
        self.mesh.devices.push(device);
        function
    }

    /// A device that has joined already, if there is a network. It is at rest, and a lock is locked.
    pub fn add(&mut self, kind: DeviceKind, quirks: Quirks) -> Function {
        let (function, home) = (self.offer(kind, quirks), self.firmware.network());
        self.mesh
            .devices
            .last_mut()
            .into_iter()
            .for_each(|device| (device.has_joined, device.home) = (home.is_some(), home));
        function
    }

    pub fn add_lock(&mut self) -> Address {
        self.add(DeviceKind::Lock, Quirks::default()).address
    }

    pub fn add_contact(&mut self) -> Address {
        self.add(DeviceKind::Contact, Quirks::default()).address
    }

    fn new_short(&mut self) -> u16 {
        self.shorts_given = self.shorts_given.wrapping_add(1);
        FIRST_SHORT.wrapping_add(self.shorts_given)
    }

    fn device(&mut self, ieee: Ieee) -> Result<&mut Device, EmulatorError> {
        self.mesh
            .devices
            .iter_mut()
            .find(|device| device.ieee == ieee)
            .ok_or(EmulatorError::NoSuchDevice(ieee))
    }

    /// The state that a device is really in.
    pub fn state(&self, ieee: Ieee) -> Option<DeviceState> {
        self.mesh.devices.iter().find(|device| device.ieee == ieee)?.state()
    }

    pub fn has_joined(&self, ieee: Ieee) -> bool {
        self.mesh.devices.iter().any(|device| device.ieee == ieee && device.has_joined)
    }

    pub fn is_answering(&self, ieee: Ieee) -> bool {
        self.mesh.devices.iter().any(|device| device.ieee == ieee && device.answers)
    }

    pub fn stimulate(&mut self, ieee: Ieee, stimulus: &Stimulus) -> Result<(), EmulatorError> {
        let device = self.device(ieee)?;
        let done = match *stimulus {
            Stimulus::Show { .. } => None,
            Stimulus::Open => device.change_to(DeviceState::Open),
            Stimulus::Close => device.change_to(DeviceState::Closed),
            Stimulus::Report { state } => device.change_to(state),
            Stimulus::Measure { amount, quantity } => device.measure(quantity, amount),
            Stimulus::Press { event } => device.press(event),
            Stimulus::Silence | Stimulus::Answer => {
                return self.set_answering(ieee, *stimulus == Stimulus::Answer);
            }
        };
        done.ok_or(EmulatorError::Cannot(device.kind))
    }

    pub fn set_door(&mut self, contact: Ieee, open: bool) -> Result<(), EmulatorError> {
        self.stimulate(contact, if open { &Stimulus::Open } else { &Stimulus::Close })
    }

    /// A device that stops answering hears and says nothing. It announces itself on its return.
    pub fn set_answering(&mut self, ieee: Ieee, answers: bool) -> Result<(), EmulatorError> {
        let device = self.device(ieee)?;
        if !std::mem::replace(&mut device.answers, answers) && answers {
            device.outbox.clear();
            device.announce();
        }
        Ok(())
    }

    /// Wakes a sleeper, as pressing its pairing button does. It sends a frame of its maker's own.
    pub fn nudge(&mut self, ieee: Ieee) -> Result<(), EmulatorError> {
        self.device(ieee).map(Device::check_in)
    }

    /// Gives a device another short address, as an address conflict does, with or without a word.
    pub fn move_device(&mut self, ieee: Ieee, announces: bool) -> Result<(), EmulatorError> {
        let short = self.new_short();
        let device = self.device(ieee)?;
        device.short = short;
        if announces {
            device.announce();
        }
        Ok(())
    }

    /// The device leaves the network, and joins again when it may.
    pub fn dismiss(&mut self, ieee: Ieee) -> Result<(), EmulatorError> {
        let device = self.device(ieee)?;
        device.forget_network();
        let short = device.short;
        self.mesh.news.push(News::Left(short, ieee));
        Ok(())
    }

    pub fn suffer(&mut self, mishap: Mishap) {
        match mishap {
            Mishap::Reset => {
                self.hangs = false;
                self.firmware.reset(&mut self.mesh);
            }
            Mishap::Hang => self.hangs = true,
            Mishap::Fail => self.firmware.fail(&mut self.mesh),
            Mishap::Noise => self.noise.extend(b"\xFE\xF0\r\nAT+GCAP\r\n\x7D\x7E"),
            Mishap::Garble => self.garbles = true,
        }
    }

    /// The oldest frame to a device that has not been taken yet. The latest 1,024 are kept.
    pub fn take_received(&mut self) -> Option<Received> {
        self.mesh.received.pop_front()
    }

    #[cfg(test)]
    pub(crate) fn inject(&mut self, news: News) {
        self.mesh.news.push(news);
    }

    fn tick(&mut self, now: Instant) {
        self.mesh.tick(now);
        #[cfg(test)]
        self.mesh.news.retain(self.passes);
        for news in std::mem::take(&mut self.mesh.news).into_iter().filter(|_| !self.hangs) {
            self.firmware.tell(news, &self.mesh, now);
        }
    }
}

impl Emulator for Stick {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.tick(now);
        if !self.hangs {
            self.firmware.receive(bytes, &mut self.mesh, now);
        }
    }

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        self.tick(now);
        let mut bytes = if self.hangs { Vec::new() } else { self.firmware.transmit(now) };
        if let Some(byte) = bytes.iter_mut().nth_back(1).filter(|_| std::mem::take(&mut self.garbles)) {
            *byte ^= 0x04;
        }
        [std::mem::take(&mut self.noise), bytes].concat()
    }

    fn deadline(&self) -> Option<Instant> {
        earliest([self.mesh.deadline(), self.firmware.deadline().filter(|_| !self.hangs)])
    }
}
