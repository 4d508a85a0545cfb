//! The node's log: its latest lines, and which of them the store has yet to get.

use std::{
    collections::VecDeque,
    time::{SystemTime, UNIX_EPOCH},
};

use crate::control::{Level, LogLine};

pub const LINES_KEPT: usize = 1000;
const ALERTS_KEPT: usize = 50;
const LONGEST_TEXT: usize = 1000;
/// The source of the node's own lines.
pub const NODE: &str = "node";

pub struct Journal {
    lines: VecDeque<LogLine>,
    unsaved: usize,
    /// Kept apart, so that no flood of other lines can push them out.
    pub alerts: Vec<LogLine>,
}

pub fn unix_millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

/// Adds the alerts among `lines` to the latest ones, oldest first.
pub fn keep_alerts(alerts: &mut Vec<LogLine>, lines: &[LogLine]) {
    alerts.extend(lines.iter().filter(|line| line.level == Level::Alert).cloned());
    alerts.drain(..alerts.len().saturating_sub(ALERTS_KEPT));
}

impl Journal {
    pub fn new(saved: Vec<LogLine>, alerts: Vec<LogLine>) -> Self {
        Self { lines: saved.into(), unsaved: 0, alerts }
    }

    pub fn note(&mut self, level: Level, source: &str, text: impl AsRef<str>) {
        let number = self.lines.back().map_or(1, |line| line.number + 1);
        // One entry stays one line, on a terminal too.
        let plain = |text: &str| {
            text.chars().take(LONGEST_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        let (source, text) = (plain(source), plain(text.as_ref()));
        let line = LogLine { number, unix_millis: unix_millis(), level, source, text };
        keep_alerts(&mut self.alerts, std::slice::from_ref(&line));
        self.lines.push_back(line);
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
        self.unsaved += 1;
    }

    pub fn latest(&self, count: usize) -> Vec<LogLine> {
        self.lines.range(self.lines.len().saturating_sub(count)..).cloned().collect()
    }

    pub fn take_unsaved(&mut self) -> Vec<LogLine> {
        let count = std::mem::take(&mut self.unsaved);
        self.latest(count)
    }
}
