//! What the ZigBee layer needs from a coordinator, whichever serial protocol that speaks.

use std::time::Instant;

use netwright_model::site::Ieee;

use crate::driver::Signal;

/// The coordinator's endpoint, from which ZCL frames are sent and to which devices report.
pub const HOST_ENDPOINT: u8 = 1;

pub trait Coordinator: Send {
    /// Starts the stick on the network that it holds. It never forms one.
    fn opened(&mut self, now: Instant);
    fn closed(&mut self);
    fn receive(&mut self, bytes: &[u8], now: Instant);
    /// Whether `send` may be called. A coordinator keeps no queue, in which a command could
    /// outlive its cancellation.
    fn can_send(&self) -> bool;
    fn send(&mut self, packet: Packet, id: SendId, now: Instant);
    fn wake(&mut self, now: Instant);
    fn deadline(&self) -> Option<Instant>;
    fn poll_signal(&mut self) -> Option<Signal>;
    fn poll_event(&mut self) -> Option<RadioEvent>;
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
    TryAgain,
    /// The device did not acknowledge it.
    Lost,
}

#[derive(Debug, PartialEq, Eq)]
pub enum RadioEvent {
    /// The network runs; this is the coordinator's own address.
    Up(Ieee),
    /// The stick restarted unasked, and is being started again.
    Restarting,
    Failed(RadioError),
    Received {
        packet: Packet,
        broadcast: bool,
    },
    Sent(SendId, Delivery),
    Joined {
        short: u16,
        ieee: Ieee,
    },
    Left(Ieee),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RadioError {
    #[error(
        "no Z-Stack coordinator answers: check that this is the stick's port, that the stick runs \
         Z-Stack 3 coordinator firmware, and that no other program, such as ModemManager, is using it"
    )]
    Silent,
    #[error("the stick runs Z-Stack 1.2: flash it with Z-Stack 3")]
    OldFirmware,
    #[error(
        "the stick holds no ZigBee network, and was left as it is: form a network and pair the \
         devices with another host first, such as Zigbee2MQTT or ZHA"
    )]
    NoNetwork,
    #[error("the coordinator did not {0} in time")]
    Stalled(&'static str),
    #[error("the coordinator would not {0}")]
    Refused(&'static str),
}
