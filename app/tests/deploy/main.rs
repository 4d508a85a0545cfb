//! The whole path with the real binaries: verify, deploy, and work a door over its serial ports.
#![cfg(test)]

#[path = "../support/bridge.rs"]
mod bridge;
#[path = "../../../runtime/tests/support/campus.rs"]
mod campus;
mod door;
mod emulation;
mod knowledge;
#[path = "../../../runtime/tests/support/mosquitto.rs"]
mod mosquitto;
mod mqtt;
mod operating;
mod page;
mod pairing;
mod people;
mod ports;
#[path = "../support/power.rs"]
mod power;
mod record;
mod records;
mod remote;
mod restarts;
mod rig;
mod roles;
mod split;
mod split_remote;
#[path = "../support/sshd.rs"]
mod sshd;
mod tags;
mod updates;
mod verdicts;
#[path = "../../../runtime/tests/node/wiring.rs"]
mod wiring;
