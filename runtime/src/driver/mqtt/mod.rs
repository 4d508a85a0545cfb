//! Devices behind an MQTT broker. Like any driver this does no I/O: messages and time are arguments.

mod command;
pub(crate) mod directory;
mod follower;
mod message;
#[cfg(test)]
mod tests;

pub use follower::Follower;
pub use message::Message;
