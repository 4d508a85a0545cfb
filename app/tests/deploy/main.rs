//! The whole path with the real binaries: verify, deploy, and work a door over its serial ports.

#[path = "../../../runtime/tests/support/campus.rs"]
mod campus;
mod door;
mod emulation;
mod knowledge;
#[path = "../../../runtime/tests/support/mosquitto.rs"]
mod mosquitto;
mod operating;
mod page;
mod pairing;
mod people;
mod ports;
mod record;
mod restarts;
mod rig;
mod roles;
mod split;
mod tags;
mod updates;
mod verdicts;
#[path = "../../../runtime/tests/node/wiring.rs"]
mod wiring;
