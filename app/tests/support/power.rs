//! Ending a node as a power cut would.

use std::process::Command;

/// With its standby, which is in the group that a node with a standby leads.
pub fn cut_power(pid: u32) -> bool {
    let kill = format!("kill -s KILL -- -{pid} 2>/dev/null || kill -s KILL {pid}");
    Command::new("sh").args(["-c", &kill]).status().is_ok_and(|status| status.success())
}
