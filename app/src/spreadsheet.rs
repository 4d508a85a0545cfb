//! Reads a CSV as a spreadsheet saves it: with any of three delimiters, and titles above its headings.

use std::fmt;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use netwright_model::text_file::{self, FileError};
use netwright_model::words::bullets;
use unicode_normalization::UnicodeNormalization;

const LIMIT_MB: u64 = 8;
const HEADINGS_WITHIN_ROWS: usize = 30;
const LINES_NAMED: usize = 20;
const DELIMITERS: [u8; 3] = *b"\t;,";
/// A row that is put after the file's own. A quotation mark that is still open swallows it.
const LAST_ROW: &str = "end";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadLine {
    pub line: u64,
    pub problem: String,
}

#[derive(Debug, thiserror::Error)]
#[error("nothing was imported from {}:{}", path.display(), some_of(lines))]
pub struct BadSheet {
    pub path: PathBuf,
    pub lines: Vec<BadLine>,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub line: u64,
    pub cells: StringRecord,
}

pub(crate) struct Sheet {
    pub delimiter: char,
    pub titles: Vec<Record>,
    pub headings: Record,
    /// At least one, and none that is empty.
    pub rows: Vec<Record>,
}

impl fmt::Display for BadLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.problem)
    }
}

/// The first problems, one to a line.
pub(crate) fn some_of(problems: &[impl fmt::Display]) -> String {
    let (named, hidden) = problems.split_at(problems.len().min(LINES_NAMED));
    let more = if hidden.is_empty() { String::new() } else { format!("\n  and {} more", hidden.len()) };
    bullets(named) + &more
}

/// Names from a sheet, for a message.
pub(crate) fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{}`", name.escape_debug())).collect::<Vec<_>>().join(", ")
}

/// A heading, and the remark that it may end in, such as `(min)`.
pub(crate) fn split_remark(heading: &str) -> (&str, &str) {
    heading.split_at(heading.find(['(', '[']).unwrap_or(heading.len()))
}

/// A heading from its first bracket on, without case, spaces and brackets.
pub(crate) fn remark(heading: &str) -> String {
    let (_, rest) = split_remark(heading);
    rest.chars().filter(|c| !c.is_whitespace() && !"()[]".contains(*c)).flat_map(char::to_lowercase).collect()
}

/// A heading without its case, spaces, signs and remark.
pub(crate) fn bare(heading: &str) -> String {
    split_remark(heading).0.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) fn open(path: &Path) -> Result<String, FileError> {
    text_file::read(path, LIMIT_MB).map_err(|cause| cause.in_file(path))
}

/// Without the empty ones.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    reader.from_reader(text.as_bytes()).into_records().flatten().filter_map(move |cells| {
        let start = cells.position()?;
        let blank_lines =
            text.get(start.byte() as usize..)?.bytes().take_while(|byte| *byte == b'\n').count();
        let line = start.line() + blank_lines as u64;
        cells.iter().any(|cell| !cell.is_empty()).then_some(Record { line, cells })
    })
}

impl Record {
    pub fn refused(&self, problem: impl Into<String>) -> BadLine {
        BadLine { line: self.line, problem: problem.into() }
    }

    /// Refuses a row of which a cell would be lost unseen.
    pub fn fits_under(&self, headings: &StringRecord) -> Result<(), String> {
        let has_swallowed = |cell: &str| {
            cell.matches('"').count() % 2 == 1 && cell.bytes().any(|byte| DELIMITERS.contains(&byte))
        };
        if self.cells.len() < headings.len() && self.cells.iter().any(has_swallowed) {
            return Err("a quotation mark is never closed, and joins two cells".to_owned());
        }
        if self.cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            return Err(
                "it has more cells than there are headings: put a cell with a comma in quotes".to_owned()
            );
        }
        let mut columns = self.cells.iter().zip(headings).zip(1..);
        columns.find(|((cell, heading), _)| heading.is_empty() && !cell.is_empty()).map_or(
            Ok(()),
            |((cell, _), at)| {
                Err(format!(
                    "`{}` is in column {at}, which has no heading: give it one, or remove it",
                    cell.escape_debug()
                ))
            },
        )
    }
}

impl Sheet {
    /// The headings are the row, under the delimiter, for which `known` counts the most. It gives `None`
    /// for a row that cannot be them. `example` shows such a row, and `noun` is what the others are.
    pub fn read(
        text: &str,
        [noun, example]: [&str; 2],
        known: impl Fn(&StringRecord) -> Option<usize>,
    ) -> Result<Self, BadLine> {
        // An accent may be a character of its own, and two names that look alike must be one.
        let text: String = text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect();
        let (text, known) = (&text, &known);
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            let rows = records(text, delimiter).take(HEADINGS_WITHIN_ROWS).enumerate();
            rows.filter_map(move |(at, row)| {
                Some(((known(&row.cells)?, at, row.cells.len()), delimiter, row))
            })
        });
        let no_headings =
            || BadLine { line: 1, problem: format!("there is no row of headings, such as `{example}`") };
        let (_, delimiter, best) = candidates.max_by_key(|(rank, ..)| *rank).ok_or_else(no_headings)?;
        // A sheet that was laid out for printing repeats its headings.
        let is_headings = |record: &Record| record.cells.iter().eq(&best.cells);
        let mut all: Vec<_> = records(&format!("{text}\n{LAST_ROW}"), delimiter).collect();
        if let Some(open) = all.pop().filter(|last| last.cells != [LAST_ROW][..]) {
            return Err(open.refused("a quotation mark is never closed"));
        }
        let mut all = all.into_iter().peekable();
        let titles = std::iter::from_fn(|| all.next_if(|it| !is_headings(it))).collect();
        let headings = all.next().ok_or_else(no_headings)?;
        let rows: Vec<_> = all.filter(|it| !is_headings(it)).collect();
        if rows.is_empty() {
            return Err(headings.refused(format!("there are no {noun} below the headings")));
        }
        Ok(Self { delimiter: delimiter.into(), titles, headings, rows })
    }
}
