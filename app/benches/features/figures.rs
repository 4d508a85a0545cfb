//! What is measured of one job at one size.

use std::process::{Command, ExitStatus};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wait4::Wait4;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    /// The window's longest frame.
    pub frozen: Option<Duration>,
    /// The longest wait with no progress in sight.
    pub unexplained: Duration,
    /// The length of the file that was asked for.
    pub written: u64,
    pub ending: Ending,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Done,
    /// A check reached its time limit.
    Unknown,
    /// The result would be past a limit that the manual gives.
    Refused,
}

/// Runs a process to its end, and gives its processor time and its peak memory.
pub fn of_process(command: &mut Command) -> (ExitStatus, Figures) {
    let used = command.spawn().unwrap().wait4().unwrap();
    let (cpu, peak_bytes) = (used.rusage.utime + used.rusage.stime, used.rusage.maxrss);
    (used.status, Figures { cpu, peak_bytes, ..Figures::default() })
}
