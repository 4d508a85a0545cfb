//! A serial port: what is on it, how it is opened, and how its device is known again.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use netwright_model::site::{Ieee, Location, Pins, Reader, Site};
use serde::{Deserialize, Serialize};
use serialport::{ClearBuffer, SerialPort};

use super::{
    pins,
    usb::{Identity, PortInfo, ports},
};
use crate::{
    driver::{Driver, coordinator, reader, zigbee::Network},
    os::{self, NativePort},
};

/// The device that has been on a port. From then on it is looked for, and no other is taken for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupant {
    pub usb: Option<Identity>,
    pub coordinator: Option<Ieee>,
}

pub type Occupants = BTreeMap<PathBuf, Occupant>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Reader(Reader),
    /// Of either make.
    Coordinator,
}

impl Protocol {
    /// Whatever its settings.
    pub fn noun(self) -> String {
        match self {
            Self::Reader(reader) => format!("{} reader", reader.kind()),
            Self::Coordinator => "coordinator".to_owned(),
        }
    }

    pub fn driver(self) -> Box<dyn Driver> {
        match self {
            Self::Reader(reader) => Box::new(reader::Reader::new(reader)),
            Self::Coordinator => Box::new(Network::default()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub path: PathBuf,
    pub baud: u32,
    pub protocol: Protocol,
    pub pins: Pins,
}

impl Port {
    pub fn of(location: &Location) -> Option<Self> {
        match location {
            Location::Reader { port, reader } => Some(Self::of_reader(port, *reader)),
            Location::Zigbee { port, .. } => Some(Self::of_coordinator(port)),
            Location::Topics { .. } => None,
        }
    }

    pub fn in_site(self, site: &Site) -> Self {
        Self { pins: site.pins(&self.path), ..self }
    }

    pub fn of_reader(path: &Path, reader: Reader) -> Self {
        Self {
            path: path.to_owned(),
            baud: reader.baud(),
            protocol: Protocol::Reader(reader),
            pins: Pins::default(),
        }
    }

    pub fn of_coordinator(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            baud: coordinator::BAUD,
            protocol: Protocol::Coordinator,
            pins: Pins::default(),
        }
    }

    /// Opens the occupant wherever it is now, or else the path, and notes what it finds there.
    /// Also gives the device that it has opened.
    pub fn open(&self, occupant: &mut Occupant) -> Result<(NativePort, PathBuf), String> {
        let is_pseudo = os::is_pseudo_terminal(&self.path);
        let ports = if is_pseudo && occupant.usb.is_none() { Vec::new() } else { ports() };
        let found = Self { path: occupant.path(&self.path, &ports)?.to_owned(), ..self.clone() };
        let mut serial = found.open_path()?;
        let device = target(&found.path);
        occupant.usb = occupant.usb.take().or_else(|| Identity::of(&device, &ports));
        pins::set_up(&mut serial, self, ports.iter().find(|port| port.device == device));
        Ok((serial, device))
    }

    fn open_path(&self) -> Result<NativePort, String> {
        let open = || {
            let serial = os::open_port(&self.path, self.baud)?;
            // A card that was shown while nobody listened must not open the door now.
            serial.clear(ClearBuffer::Input)?;
            Ok(serial)
        };
        open().map_err(|error: serialport::Error| self.explain(&error))
    }

    fn explain(&self, error: &serialport::Error) -> String {
        use serialport::ErrorKind::{Io, NoDevice};
        match error.kind() {
            Io(ErrorKind::NotFound) => "there is no such port: is the device plugged in?".to_owned(),
            Io(ErrorKind::PermissionDenied) => {
                let group = os::group_of(&self.path)
                    .map_or("that owns the port".to_owned(), |name| format!("`{name}`"));
                format!("permission denied: join the group {group}, then log in again")
            }
            NoDevice => "the port is in use, perhaps by another node, Zigbee2MQTT or ModemManager".to_owned(),
            _ => format!("it cannot be opened as a serial port: {error}"),
        }
    }
}

/// The same for all paths to one device, such as a link in /dev/serial/by-id and its target.
pub fn target(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Occupant {
    /// The device that opening the port would lead to. `None` if the occupant is gone.
    pub fn device(&self, port: &Path) -> Option<PathBuf> {
        let ports = if self.usb.is_some() { ports() } else { Vec::new() };
        self.path(port, &ports).ok().map(target)
    }

    /// A deployment may be there to replace a reader that is gone, or a stick's USB bridge.
    pub fn or_successor(self) -> Self {
        Self { usb: self.usb.filter(|identity| identity.find(&ports()).is_some()), ..self }
    }

    /// Where the port's device is now.
    fn path<'a>(&self, port: &'a Path, ports: &'a [PortInfo]) -> Result<&'a Path, String> {
        let gone = || "the USB device that was on it is gone: is it plugged in?".to_owned();
        self.usb.as_ref().map_or(Ok(port), |identity| identity.find(ports).ok_or_else(gone))
    }

    pub fn confirm(&mut self, address: Ieee) -> Result<(), String> {
        match *self.coordinator.get_or_insert(address) {
            known if known == address => Ok(()),
            known => Err(format!(
                "the stick on it is {address}, and the run's is {known}: put that one back, or to replace it, \
                 stop the node and deploy again"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usb_device_that_was_remembered_is_found_under_another_number_and_no_other_in_its_place() {
        let usb = |number: u8, serial: &str| {
            let device = PathBuf::from(format!("/dev/ttyUSB{number}"));
            let (usb_id, serial_number) = (Some([0x10C4, 0xEA60]), Some(serial.to_owned()));
            PortInfo { path: device.clone(), device, usb_id, serial_number, product: None }
        };
        let path = Path::new("/dev/ttyUSB0");
        let before = Occupant { usb: Identity::of(path, &[usb(0, "A")]), coordinator: None };
        let after: Occupant = serde_json::from_str(&serde_json::to_string(&before).unwrap()).unwrap();
        assert_eq!(after.path(path, &[usb(0, "B"), usb(1, "A")]), Ok(Path::new("/dev/ttyUSB1")));
        assert!(after.path(path, &[usb(0, "B")]).is_err());
        assert_eq!(Occupant::default().path(path, &[usb(0, "B")]), Ok(path));
    }

    #[test]
    fn a_denied_port_names_the_group_that_owns_it() {
        let port = Port::of_reader(Path::new("/dev/null"), Reader::Pn532);
        let denied = serialport::Error::new(serialport::ErrorKind::Io(ErrorKind::PermissionDenied), "");
        assert!(
            port.explain(&denied)
                .contains(&format!("join the group `{}`", os::group_of(&port.path).unwrap()))
        );
    }
}
