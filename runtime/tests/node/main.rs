//! `netwright-node` on its own, against emulated devices.

#![allow(clippy::panic, clippy::unwrap_used)]

mod door;
mod permissions;
mod ports;
mod rebinding;
mod record;
mod service;
mod soak;
mod socket;
mod stalls;
mod wiring;
mod without_graphs;
