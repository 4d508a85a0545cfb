//! The whole path with the real binaries: verify, deploy, and work a door over its serial ports.

mod door;
mod emulation;
mod knowledge;
mod operating;
mod page;
mod pairing;
mod people;
mod ports;
mod record;
mod records;
mod restarts;
mod rig;
mod roles;
mod tags;
mod updates;
mod verdicts;
#[path = "../../../runtime/tests/node/wiring.rs"]
mod wiring;
