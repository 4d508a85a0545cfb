//! A ZigBee coordinator of either make, as the ZigBee layer sees it.

mod backup;
mod detect;
mod errand;
mod link;
mod radio;
mod talk;

use std::fmt;

pub use backup::{Backup, Key, Member, NetworkKey};
pub use errand::Errand;
pub use link::{Heard, Wire};
use netwright_model::site::Ieee;
pub use radio::{LONGEST_JOINING, Radio};
use serde::{Deserialize, Serialize};
pub use talk::{Answer, Talk};

use super::{ezsp, zigbee::zcl, znp};

/// The speed of most sticks.
pub const BAUD: u32 = 115_200;
/// The coordinator's endpoint, from which ZCL frames are sent and to which devices report.
pub const HOST_ENDPOINT: u8 = 1;
/// The device type of that endpoint, and the clusters that it takes in and sends out.
pub(super) const CONFIGURATION_TOOL: u16 = 0x0005;
pub(super) const HOST_CLUSTERS: [[u16; 2]; 2] = [[zcl::BASIC, zcl::ON_OFF], [zcl::IAS_ZONE, zcl::DOOR_LOCK]];
pub(super) const RADIUS: u8 = 30;

/// A request, a reply or a notice, without its protocol's framing. It has no `Debug`, since it may
/// hold a key.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(test, derive(Debug))]
pub struct Frame {
    pub id: u16,
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Firmware {
    /// TI Z-Stack 3.
    Znp,
    /// Silicon Labs EmberZNet, with its version of EZSP and its release as four digits in hex.
    Ezsp { version: u8, release: u16 },
}

/// What a stick says about itself. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coordinator {
    #[serde(flatten)]
    pub protocol: Firmware,
    pub firmware: String,
    pub address: Ieee,
    /// `None` if it holds none, or if it was only probed and would have to start its radio to tell.
    pub network: Option<NetworkId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkId {
    pub channel: u8,
    pub pan: u16,
    pub extended_pan: Ieee,
}

/// A network to form.
pub struct NewNetwork {
    pub id: NetworkId,
    pub key: Key,
    /// What the keys of single devices are derived from.
    pub seed: Key,
}

/// A ZCL frame, or on endpoint 0 a ZDO one, to or from the short address `peer`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    pub peer: u16,
    pub endpoint: u8,
    pub cluster: u16,
    pub payload: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SendId(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Delivered,
    /// The network could not carry the packet just now.
    Busy,
    /// It did not leave, and a route is being looked for.
    NoRoute,
    /// The device did not acknowledge it.
    Lost,
}

#[derive(Debug, PartialEq, Eq)]
pub enum RadioEvent {
    /// The network runs.
    Up(Coordinator),
    /// The stick restarted unasked, and is being started again.
    Restarting,
    Failed(RadioError),
    Received {
        packet: Packet,
        broadcast: bool,
    },
    Sent(SendId, Delivery),
    /// Devices may join for so many seconds from now.
    Joining(u8),
    Joined {
        short: u16,
        ieee: Ieee,
    },
    Left(Ieee),
    /// Two devices have this short address, and both will take another.
    Conflict(u16),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RadioError {
    #[error(
        "no ZigBee coordinator answers: check that this is the stick's port, that the stick runs Z-Stack 3 or \
         EmberZNet coordinator firmware, and that no other program, such as ModemManager, is using it"
    )]
    Silent,
    #[error("the stick runs Z-Stack 1.2: flash it with Z-Stack 3")]
    OldZStack,
    #[error(
        "the stick speaks EZSP {0}, and 8 is the oldest that works: flash it with EmberZNet 6.7 or later"
    )]
    OldEzsp(u8),
    #[error(
        "the stick holds no ZigBee network, and was left as it is: form one in the studio, or with `netwright form`"
    )]
    NoNetwork,
    #[error("the stick is a member of a network, not its coordinator, and was left as it is")]
    NotCoordinator,
    #[error("the coordinator did not {0} in time")]
    Stalled(&'static str),
    #[error("the coordinator would not {0}")]
    Refused(&'static str),
}

impl Frame {
    pub fn new(id: u16, data: impl Into<Vec<u8>>) -> Self {
        Self { id, data: data.into() }
    }
}

/// Short addresses from here on are broadcasts, or stand for none.
pub(crate) const FIRST_BROADCAST: u16 = 0xFFF8;

/// Sticks fill empty rows with the other addresses.
pub(crate) fn is_a_device(ieee: &Ieee) -> bool {
    ![0, u64::MAX].contains(&ieee.0)
}

impl Packet {
    pub fn is_broadcast(&self) -> bool {
        self.peer >= FIRST_BROADCAST
    }
}

impl NetworkId {
    pub(crate) fn channel_mask(self) -> u32 {
        1u32.checked_shl(self.channel.into()).unwrap_or(0)
    }
}

/// Runs the same conversation in the firmware's own dialect.
macro_rules! in_dialect {
    ($firmware:expr, $talk:expr, $name:ident($($argument:expr),*)) => {
        match $firmware {
            Firmware::Znp => znp::Dialect($talk).$name($($argument),*).await,
            Firmware::Ezsp { version, release } => {
                ezsp::Dialect { talk: $talk, version, release }.$name($($argument),*).await
            }
        }
    };
}

impl Firmware {
    /// Only reads.
    pub async fn identify(self, talk: &Talk) -> Result<Coordinator, RadioError> {
        in_dialect!(self, talk, identify())
    }

    /// Starts the stick on the network that it holds. It never forms one.
    async fn start(self, talk: &Talk) -> Result<Coordinator, RadioError> {
        in_dialect!(self, talk, start())
    }

    async fn permit_joining(self, talk: &Talk, seconds: u8) -> Result<(), RadioError> {
        in_dialect!(self, talk, permit_joining(seconds))
    }

    /// Gives the outcome if it is known at once; otherwise a notice brings it.
    async fn send(self, talk: &Talk, packet: Packet, id: SendId) -> Result<Option<Delivery>, RadioError> {
        in_dialect!(self, talk, send(packet, id))
    }

    async fn check_alive(self, talk: &Talk) -> Result<(), RadioError> {
        in_dialect!(self, talk, check_alive())
    }

    /// `None` if the stick holds no network.
    pub async fn back_up(self, talk: &Talk) -> Result<Option<Backup>, RadioError> {
        in_dialect!(self, talk, back_up())
    }

    /// Destroys the stick's network. It must follow [`Self::back_up`].
    pub async fn form(self, talk: &Talk, network: &NewNetwork) -> Result<Coordinator, RadioError> {
        in_dialect!(self, talk, form(network))
    }

    fn interpret(self, notice: &Frame) -> Option<RadioEvent> {
        match self {
            Self::Znp => znp::interpret(notice),
            Self::Ezsp { version, .. } => ezsp::interpret(ezsp::Layout(version), notice),
        }
    }
}

impl fmt::Display for NetworkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PAN {:04X} on channel {}", self.pan, self.channel)
    }
}

impl fmt::Display for Coordinator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ZigBee coordinator {}, {}", self.address, self.firmware)?;
        self.network.iter().try_for_each(|network| write!(f, ", {network}"))
    }
}
