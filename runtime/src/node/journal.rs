//! The node's log: its latest lines, and which of them the store has yet to get.

use std::{
    collections::VecDeque,
    time::{SystemTime, UNIX_EPOCH},
};

use crate::control::{Level, LogLine};

pub const LINES_KEPT: usize = 1000;
const LONGEST_TEXT: usize = 1000;
/// The source of the node's own lines.
pub const NODE: &str = "node";

pub struct Journal {
    lines: VecDeque<LogLine>,
    unsaved: usize,
}

pub fn unix_millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

impl Journal {
    pub fn new(saved: Vec<LogLine>) -> Self {
        Self { lines: saved.into(), unsaved: 0 }
    }

    pub fn note(&mut self, level: Level, source: &str, text: impl AsRef<str>) {
        let number = self.lines.back().map_or(1, |line| line.number + 1);
        // One entry stays one line, on a terminal too.
        let plain = |text: &str| {
            text.chars().take(LONGEST_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        let (source, text) = (plain(source), plain(text.as_ref()));
        self.lines.push_back(LogLine { number, unix_millis: unix_millis(), level, source, text });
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
