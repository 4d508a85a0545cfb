#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test helpers may panic")]

mod editing;
mod files;
mod knowledge;
mod pnml;
mod problems;
mod protocols;
mod reasoners;
mod renaming;
#[path = "../support/sketch.rs"]
mod sketch;
mod tables;

const DOOR: &str = include_str!("../../../samples/door.ron");
