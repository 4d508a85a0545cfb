//! `netwright-node` on its own, against emulated devices.

#![allow(clippy::panic, clippy::unwrap_used)]

mod broker;
#[path = "../support/campus.rs"]
mod campus;
mod door;
#[path = "../support/mosquitto.rs"]
mod mosquitto;
mod permissions;
mod ports;
mod rebinding;
mod record;
mod service;
mod soak;
mod socket;
mod split;
mod stalls;
mod wiring;
mod without_graphs;
