//! Serial ports as USB knows them. A device that drops off the bus may come back under another number.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serialport::SerialPortType;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortInfo {
    /// The one for a site file: its link in /dev/serial/by-id, if it has one.
    pub path: PathBuf,
    /// Such as /dev/ttyUSB0.
    pub device: PathBuf,
    /// The vendor's and the product's. They name the USB bridge, not what is behind it.
    pub usb_id: Option<[u16; 2]>,
    pub serial_number: Option<String>,
    pub product: Option<String>,
}

/// Lets tests put pseudo-terminals on USB.
#[cfg(test)]
pub static PRETENDED: std::sync::Mutex<Vec<PortInfo>> = std::sync::Mutex::new(Vec::new());

/// The machine's serial ports, those on USB first. Pseudo-terminals are not among them.
pub fn ports() -> Vec<PortInfo> {
    // `serialport` panics without this folder.
    let can_list = !cfg!(target_os = "linux") || Path::new("/sys/class/tty").exists();
    let links: Vec<PathBuf> =
        fs::read_dir("/dev/serial/by-id").into_iter().flatten().flatten().map(|it| it.path()).collect();
    let describe = |port: serialport::SerialPortInfo| {
        let device = PathBuf::from(port.port_name);
        let link = links.iter().find(|link| link.canonicalize().is_ok_and(|target| target == device));
        let (usb_id, serial_number, product) = match port.port_type {
            SerialPortType::UsbPort(usb) => (Some([usb.vid, usb.pid]), usb.serial_number, usb.product),
            _ => Default::default(),
        };
        PortInfo { path: link.unwrap_or(&device).clone(), device, usb_id, serial_number, product }
    };
    let found = can_list.then(serialport::available_ports).and_then(Result::ok).unwrap_or_default();
    let mut ports: Vec<_> = found.into_iter().map(describe).collect();
    #[cfg(test)]
    ports.extend(PRETENDED.lock().unwrap().iter().cloned());
    ports.sort_by_key(|port| (port.usb_id.is_none(), port.device.clone()));
    ports
}

/// What tells one USB device from all others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity([u16; 2], String);

impl Identity {
    fn claimed_by(port: &PortInfo) -> Option<Self> {
        Some(Self(port.usb_id?, port.serial_number.clone()?))
    }

    /// `None` for a device that has no serial number, or shares it, as cheap bridges do.
    pub fn of(device: &Path, ports: &[PortInfo]) -> Option<Self> {
        let identity = Self::claimed_by(ports.iter().find(|port| port.device == device)?)?;
        identity.find(ports).is_some().then_some(identity)
    }

    pub fn find<'a>(&self, ports: &'a [PortInfo]) -> Option<&'a Path> {
        let mut claimants = ports.iter().filter(|port| Self::claimed_by(port).as_ref() == Some(self));
        claimants.next().filter(|_| claimants.next().is_none()).map(|port| port.device.as_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(number: u8, serial: Option<&str>) -> PortInfo {
        let device = PathBuf::from(format!("/dev/ttyUSB{number}"));
        PortInfo {
            path: device.clone(),
            device,
            usb_id: Some([0x10C4, 0xEA60]),
            serial_number: serial.map(str::to_owned),
            product: None,
        }
    }

    #[test]
    fn a_stick_that_returns_under_another_number_is_found_and_no_other_is_taken_for_it() {
        let identity =
            Identity::of(Path::new("/dev/ttyUSB0"), &[port(0, Some("A")), port(1, Some("B"))]).unwrap();
        assert_eq!(identity.find(&[port(0, Some("B")), port(2, Some("A"))]), Some(Path::new("/dev/ttyUSB2")));
        assert_eq!(identity.find(&[port(0, Some("B"))]), None);
        for serial in [None, Some("0001")] {
            assert_eq!(Identity::of(Path::new("/dev/ttyUSB0"), &[port(0, serial), port(1, serial)]), None);
        }
    }
}
