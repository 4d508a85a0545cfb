//! The engine that fires a program, the device drivers and their emulators, and the node.

mod backoff;
pub mod bundle;
pub mod control;
pub mod driver;
pub mod emulator;
pub mod engine;
mod fields;
pub mod mqtt;
pub mod names;
pub mod node;
pub mod os;
mod page;
pub mod pairing;
pub mod reasoning;
pub mod record;
pub mod simulator;
mod sleeper;
pub mod threads;
