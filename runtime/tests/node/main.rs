//! `netwright-node` on its own, against emulated devices.

#![allow(clippy::panic, clippy::unwrap_used)]

mod broker;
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
mod stalls;
mod wiring;
mod without_graphs;
