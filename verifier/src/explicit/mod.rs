//! Methods that visit markings one by one.

mod conclude;
mod fair;
mod graph;
mod packing;
pub mod search;
mod store;
pub mod stubborn;
pub mod sweep;
pub mod walk;
pub mod walker;
mod watch;
