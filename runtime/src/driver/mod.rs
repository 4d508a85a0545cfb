//! Device protocols. A driver does no I/O and reads no clock: bytes and time are arguments.

pub(crate) mod coordinator;
pub mod em4100;
pub(crate) mod ezsp;
pub(crate) mod mqtt;
pub mod pn532;
pub mod r200;
pub mod reader;
pub mod zigbee;
pub(crate) mod znp;

use std::{collections::VecDeque, time::Instant};

use netwright_model::{
    device::{Amount, DeviceEvent, DeviceState, Quantity},
    site::{Function, Ieee},
    tag::TagId,
};

/// For the fuzz targets.
#[doc(hidden)]
pub mod decoders {
    pub use super::{
        coordinator::{Frame, Heard, Packet, Wire},
        ezsp::ash::{Channel as AshChannel, Decoder as AshDecoder, Packet as AshPacket},
        ezsp::{Ezsp, Layout, interpret as interpret_ezsp},
        zigbee::{zcl::Frame as ZclFrame, zdo::parse as parse_zdo},
        znp::{frame::Decoder as ZnpDecoder, interpret as interpret_znp},
    };
}

const QUEUE_LIMIT: usize = 64;

/// Speaks to whatever is on one serial port.
pub trait Driver: Send {
    /// The port was opened, for the first time or again.
    fn opened(&mut self, now: Instant);
    /// The port is gone. Orders still end, as failures, when their time is up.
    fn closed(&mut self);
    fn receive(&mut self, bytes: &[u8], now: Instant);
    fn order(&mut self, order: Order, now: Instant);
    /// Does whatever is due by `now`.
    fn wake(&mut self, now: Instant);
    /// When `wake` next has something to do.
    fn deadline(&self) -> Option<Instant>;
    /// Whether nothing waits on what the port says next, so that it may be read a moment late.
    fn only_listens(&self) -> bool {
        false
    }
    fn poll_signal(&mut self) -> Option<Signal>;
    fn poll_event(&mut self) -> Option<Event>;
}

/// What to do to the serial line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    Bytes(Vec<u8>),
    Pins {
        dtr: bool,
        rts: bool,
    },
    /// Until the port is next opened.
    Baud(u32),
}

/// Pairs a command with its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

#[derive(Clone, Debug)]
pub enum Order {
    /// Follow exactly these devices from now on.
    Watch(Vec<Function>),
    /// Bring an actuator to a state. This supersedes its earlier command, if that has not ended.
    Command { device: Function, target: DeviceState, ticket: Ticket },
    /// Read a device now, which also shows whether it is there.
    Check(Function),
    /// Ask the network for a device, even if its address is known.
    Locate(Function),
    /// Tell a device to leave the network.
    Remove(Ieee),
    /// Interview the devices on the network, and from now on those that join it.
    Survey,
    /// For so many seconds.
    PermitJoining(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// From the port, before each `Up`, with the device that is open.
    Occupied(crate::node::port::Occupant, std::path::PathBuf),
    /// The reader or coordinator is ready.
    Up,
    /// It cannot be used, for this reason, until its port has been opened again.
    Down(String),
    Arrived(TagId),
    /// Follows each `Arrived`, once.
    Left(TagId),
    /// Comes before each `Up` of a coordinator.
    Coordinator(coordinator::Coordinator),
    /// Devices may join for so many seconds from now.
    Joining(u8),
    /// More is known of a device.
    Interviewed(zigbee::Paired),
    Online(Function, bool),
    /// Its parent has answered for it, so it is on the network.
    Asleep(Function),
    Reported(Function, DeviceState),
    Measured(Function, Quantity, Option<Amount>),
    Pressed(Function, DeviceEvent),
    /// Of the one device on a line that is no port.
    Sole(Fact),
    Ended(Ticket, Result<(), Failure>),
    Warning(String),
}

/// What is learned of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Online(bool),
    /// Another has answered for it.
    VouchedFor,
    State(DeviceState),
    Reading(Quantity, Option<Amount>),
    Press(DeviceEvent),
}

/// Why a command failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the device could not be reached")]
    Unreachable,
    #[error("the device did not answer")]
    NoAnswer,
    #[error("the device refused, with status {0:02X}")]
    Refused(u8),
    #[error("the device took the command, but did not report the new state")]
    NotConfirmed,
    #[error("a newer command took its place")]
    Superseded,
    #[error("the device has no such command")]
    Unsupported,
    #[error("its number was missing or out of range")]
    BadAmount,
}

/// Drops the oldest item of a full queue.
pub(crate) fn push_bounded<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == QUEUE_LIMIT {
        queue.pop_front();
    }
    queue.push_back(item);
}

/// The earliest of some deadlines.
pub(crate) fn earliest(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}

/// Clears a deadline that has passed, and says whether it had.
pub(crate) fn expire(deadline: &mut Option<Instant>, now: Instant) -> bool {
    deadline.take_if(|at| *at <= now).is_some()
}
