//! Where a ZigBee device is found.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::Device;
use crate::device::{DeviceKind, DeviceState};
use crate::tag::hex_bytes;

/// The address that a ZigBee device has for life, written with its high byte first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Ieee(pub u64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an IEEE address: write its eight bytes in hex, such as 00:12:4B:00:01:02:03:04")]
pub struct BadIeee(String);

/// One endpoint of a ZigBee device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub ieee: Ieee,
    pub endpoint: u8,
}

/// An endpoint in one role. It may have others, as a thermometer has its battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Function {
    pub address: Address,
    pub kind: DeviceKind,
    /// If the endpoint is a relay: the role's state while that is on.
    pub relay: Option<DeviceState>,
}

impl Function {
    /// What binds a role to it in a site.
    pub fn binding(self) -> Device {
        let Address { ieee: address, endpoint } = self.address;
        self.relay.map_or(Device::Zigbee { address, endpoint }, |on| Device::Relay { address, endpoint, on })
    }

    /// Two roles cannot be the same thing, or both command one endpoint.
    pub fn clashes_with(self, other: Self) -> bool {
        self.address == other.address
            && (self.kind == other.kind || self.kind.is_actuator() && other.kind.is_actuator())
    }
}

impl FromStr for Ieee {
    type Err = BadIeee;

    fn from_str(text: &str) -> Result<Self, BadIeee> {
        let bytes = hex_bytes(text).and_then(|bytes| bytes.try_into().ok());
        bytes.map(|bytes| Self(u64::from_be_bytes(bytes))).ok_or_else(|| BadIeee(text.to_owned()))
    }
}

impl TryFrom<String> for Ieee {
    type Error = BadIeee;

    fn try_from(text: String) -> Result<Self, BadIeee> {
        text.parse()
    }
}

impl From<Ieee> for String {
    fn from(ieee: Ieee) -> Self {
        ieee.to_string()
    }
}

impl fmt::Display for Ieee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_be_bytes().map(|byte| format!("{byte:02X}")).join(":"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} endpoint {}", self.ieee, self.endpoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_other_zigbee_hosts_give_the_same_address() {
        for text in ["00:12:4b:00:01:02:03:04", "0x00124b0001020304", "00-12-4B-00-01-02-03-04"] {
            assert_eq!(text.parse(), Ok(Ieee(0x0012_4B00_0102_0304)));
        }
        assert_eq!(Ieee(0x0012_4B00_0102_0304).to_string(), "00:12:4B:00:01:02:03:04");
    }

    #[test]
    fn a_short_address_is_refused() {
        assert!("0x1234".parse::<Ieee>().is_err());
    }
}
