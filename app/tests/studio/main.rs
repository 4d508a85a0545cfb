//! The studio, as a designer uses it.
#![cfg(test)]

#[path = "../support/bridge.rs"]
mod bridge;
mod care;
mod checking;
mod closing;
mod diagrams;
mod drawing;
mod evaluating;
mod files;
mod hardware;
mod keeping;
mod knowledge;
mod language;
mod manners;
#[path = "../../../runtime/tests/support/mosquitto.rs"]
mod mosquitto;
mod mqtt;
mod nets;
mod newcomer;
mod nodes;
mod people;
mod pictures;
mod playing;
#[path = "../support/power.rs"]
mod power;
mod random;
mod reasoners;
mod remote;
mod renaming;
mod replaying;
mod roles;
mod running;
mod scenarios;
#[path = "../support/sshd.rs"]
mod sshd;
mod window;
