//! Devices in software. They speak the real wire protocols, so the drivers cannot tell them from
//! hardware. Like the drivers, they do no I/O and read no clock; [`Pty`] gives one a port.

mod answers;
mod device;
mod ezsp;
mod mesh;
mod pty;
mod reader;
mod stick;
mod znp;

use std::time::Instant;

pub use device::Quirks;
#[cfg(test)]
pub(crate) use mesh::News;
pub use mesh::Received;
pub use pty::Pty;
pub use reader::{Glitch, Model, Reader};
pub use stick::{Make, Mishap, Stick};

use netwright_model::{
    device::DeviceKind,
    site::{Ieee, ReaderKind},
    tag::TagId,
};

pub trait Emulator: Send + 'static {
    fn receive(&mut self, bytes: &[u8], now: Instant);
    /// The bytes that are due for the host by `now`.
    fn transmit(&mut self, now: Instant) -> Vec<u8>;
    /// When `transmit` next has something to do.
    fn deadline(&self) -> Option<Instant>;
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EmulatorError {
    #[error("this reader cannot read {0}: {ids}, not all zero", ids = .1.describe_ids())]
    Unreadable(TagId, ReaderKind),
    #[error("only a PN532 reads phones")]
    NoPhones,
    #[error("no emulated device has the address {0}")]
    NoSuchDevice(Ieee),
    #[error("that cannot be done to a {}", .0.noun())]
    Cannot(DeviceKind),
}
