//! The node's log and record: the latest lines, and what the store has yet to get.

use std::{
    collections::VecDeque,
    time::{SystemTime, UNIX_EPOCH},
};

use netwright_model::words::printable;

use crate::{
    control::{Level, LogLine},
    record::{self, Entry, Remark},
};

pub const LINES_KEPT: usize = 1000;
const ALERTS_KEPT: usize = 50;
const SAME_ALERT_AFTER_MILLIS: u64 = 60 * 60 * 1000;
const LONGEST_TEXT: usize = 1000;
/// The source of the node's own lines.
pub const NODE: &str = "node";

#[derive(Clone)]
pub struct Journal {
    lines: VecDeque<LogLine>,
    unsaved: Unsaved,
    /// Lines that belong to the record's next entry.
    remarks: Vec<Remark>,
    /// Kept apart, so that no flood of other lines can push them out.
    pub alerts: Vec<LogLine>,
}

#[derive(Clone, Default)]
pub struct Unsaved {
    pub lines: Vec<LogLine>,
    /// As a page's text.
    pub entries: Vec<u8>,
    pub has_alert: bool,
}

/// One entry stays one line, on a terminal too.
pub fn plain(text: &str) -> String {
    printable(&text[..text.char_indices().nth(LONGEST_TEXT).map_or(text.len(), |(end, _)| end)])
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
        Self { lines: saved.into(), unsaved: Unsaved::default(), remarks: Vec::new(), alerts }
    }

    pub fn note(&mut self, level: Level, source: &str, text: impl AsRef<str>) {
        let number = self.lines.back().map_or(1, |line| line.number + 1);
        let (source, text) = (plain(source), plain(text.as_ref()));
        self.remarks.push(Remark { level, source: source.clone(), text: text.clone() });
        let line = LogLine { number, unix_millis: unix_millis(), level, source, text };
        keep_alerts(&mut self.alerts, std::slice::from_ref(&line));
        self.unsaved.has_alert |= level == Level::Alert;
        self.unsaved.lines.push(line.clone());
        self.lines.push_back(line);
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }

    /// An alert, or a warning if it has just been one: a device that keeps failing must not push the others out.
    pub fn note_trouble(&mut self, source: &str, text: &str) {
        let is_the_same = |alert: &LogLine| {
            alert.unix_millis.abs_diff(unix_millis()) < SAME_ALERT_AFTER_MILLIS
                && alert.source == plain(source)
                && alert.text == plain(text)
        };
        self.note(
            if self.alerts.iter().any(is_the_same) { Level::Warning } else { Level::Alert },
            source,
            text,
        );
    }

    /// Adds an entry to the record, with the lines noted since the last. An empty one is left out.
    pub fn record(&mut self, entry: Entry) {
        let entry = Entry { lines: std::mem::take(&mut self.remarks), ..entry };
        if entry != Entry::default() {
            record::append(&mut self.unsaved.entries, &Entry { unix_millis: unix_millis(), ..entry });
        }
    }

    pub fn end_entry(&mut self) {
        self.record(Entry::default());
    }

    pub fn latest(&self, count: usize) -> Vec<LogLine> {
        self.lines.range(self.lines.len().saturating_sub(count)..).cloned().collect()
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.lines.is_empty() || !self.unsaved.entries.is_empty()
    }

    pub fn is_urgent(&self) -> bool {
        self.unsaved.has_alert
    }

    pub fn take_unsaved(&mut self) -> Unsaved {
        self.end_entry();
        std::mem::take(&mut self.unsaved)
    }
}
