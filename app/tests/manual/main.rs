//! The manual is true: its commands run, its links lead somewhere and its examples parse.
//! The runtime's tests also compile and verify its designs.
#![cfg(test)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

mod commands;
mod examples;
mod help;
mod links;
mod page;
mod scratch;
mod tools;

/// Names every fault at once, since a change often outdates several pages.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
