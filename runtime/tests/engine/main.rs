//! What designs mean, as the verifier proves it and as the engine runs it.
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

mod manual;
mod people;
mod proved;
mod reasoning;
mod restarts;
mod run;
mod simulator;
#[path = "../../../model/tests/support/sketch.rs"]
mod sketch;
mod split;
mod tags;
