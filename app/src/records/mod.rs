//! Keeping the records in a site's tables. The studio and the command line both use this. Every call blocks.
//!
//! Each edit is saved in the site's file, whole or not at all, and then goes to the node that runs the design.

mod sheet;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use netwright_model::program::Program;
use netwright_model::program::table::Table;
use netwright_model::site::{BadRow, Cells, Put, Records, Site, TagList};
use netwright_model::text_file::FileError;
use netwright_runtime::control::{Amended, Amendment, Client};
use netwright_runtime::os::{create_private_folder, lock_folder};

use crate::site_file;
use crate::spreadsheet::{self, BadLine, BadSheet, quoted, some_of};

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Sheet(#[from] BadSheet),
    #[error("the design has no table `{}`; it has {}", .0.escape_debug(), if .1.is_empty() { "none".to_owned() } else { .1.join(", ") })]
    NoTable(String, Vec<String>),
    #[error("nothing was changed: {0}")]
    Refused(String),
    #[error("nothing was changed:{}", some_of(.0))]
    Unfit(Vec<String>),
}

/// One of a design's tables, in a site and on a node.
#[derive(Clone)]
pub struct Keeper {
    program: Arc<Program>,
    table: Table,
    site: PathBuf,
    /// Whether a site's file that is missing is made by the first edit that is not refused.
    creates_site: bool,
    node: Client,
}

/// What an edit did. It displays as a few lines for the user.
#[derive(Debug, Default)]
pub struct Outcome {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
    pub removed: usize,
    pub ignored_columns: Vec<String>,
    pub told: Option<String>,
    /// Why a node that runs the design still has the old records. The file was saved.
    pub untold: Option<String>,
}

/// A table while it is being edited.
struct Edit<'a> {
    site: &'a Site,
    records: Records,
    outcome: Outcome,
    /// The line of each row that was imported.
    lines: BTreeMap<usize, u64>,
}

/// What a design's first site file holds.
pub fn blank_site(program: &Program) -> Site {
    let mut site = Site::default();
    site.lists.extend(program.lists.iter().map(|name| TagList { name: name.clone(), tags: Vec::new() }));
    site.tables.extend(program.tables.iter().map(Records::empty));
    site
}

impl Keeper {
    pub fn new(program: &Arc<Program>, table: &str, site: &Path, node: &Client) -> Result<Self, RecordError> {
        let known = || program.tables.iter().map(|it| it.name.clone()).collect();
        let found = program.tables.iter().find(|it| it.name == table).cloned();
        let table = found.ok_or_else(|| RecordError::NoTable(table.to_owned(), known()))?;
        Ok(Self {
            program: Arc::clone(program),
            table,
            site: site.to_owned(),
            creates_site: false,
            node: node.clone(),
        })
    }

    pub fn creating_site(self) -> Self {
        Self { creates_site: true, ..self }
    }

    /// With the node on whichever machine it was last deployed to.
    pub fn as_last_deployed(&self) -> Result<Self, RecordError> {
        let node = self.node.as_last_deployed().map_err(|error| RecordError::Refused(error.to_string()))?;
        Ok(Self { node, ..self.clone() })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Gives the site the table, if it lacks it.
    pub fn create(&self) -> Result<Outcome, RecordError> {
        self.edit(|_| Ok(()))
    }

    /// Adds a record, or changes these cells of the one that has their key.
    pub fn set(&self, cells: &Cells) -> Result<Outcome, RecordError> {
        self.edit(|edit| self.put(edit, cells))
    }

    /// The same for what was typed over `seen`, which is absent for a new record. What others have changed
    /// meanwhile stays, and an edit that would overwrite any of it is refused.
    pub fn save(&self, seen: Option<&Cells>, typed: &Cells) -> Result<Outcome, RecordError> {
        self.edit(|edit| {
            let (key, mut changed) = (self.key_name(), typed.clone());
            let typed_key = typed.get(key).map_or("", |it| it);
            let row = self.position(&edit.records, typed_key).map(|at| &edit.records.rows[at]);
            changed.retain(|name, cell| name == key || seen.is_none_or(|seen| seen.get(name) != Some(cell)));
            let problem = match (seen, row) {
                (None, None) => None,
                (None, Some(_)) => Some(format!("there is a record {typed_key} already")),
                (Some(_), None) => Some("the record has been removed meanwhile".to_owned()),
                (Some(seen), Some(row)) => changed.iter().find_map(|(name, cell)| {
                    let now = edit.records.cell(row, name);
                    let is_overtaken = now != cell && seen.get(name).is_some_and(|then| then != now);
                    is_overtaken.then(|| format!("`{name}` has become `{}` meanwhile", now.escape_debug()))
                }),
            };
            problem.map_or_else(|| self.put(edit, &changed), |problem| Err(RecordError::Refused(problem)))
        })
    }

    pub fn remove(&self, keys: &[String]) -> Result<Outcome, RecordError> {
        self.edit(|edit| {
            for key in keys {
                let missing = || RecordError::Refused(format!("there is no record {}", key.escape_debug()));
                let at = self.position(&edit.records, key).ok_or_else(missing)?;
                edit.records.rows.remove(at);
                edit.outcome.removed += 1;
            }
            Ok(())
        })
    }

    /// Merges a spreadsheet's CSV by the records' keys, or if any line is bad, nothing of it. It removes no
    /// record. A cell that the file lacks stays as it is, and an empty cell empties the site's.
    pub fn import(&self, csv: &Path) -> Result<Outcome, RecordError> {
        let text = spreadsheet::open(csv)?;
        let refusal = |lines| BadSheet { path: csv.to_owned(), lines };
        self.edit(|edit| {
            let read = sheet::read(&text, &self.table, &edit.site.reader_kinds());
            let sheet::Rows { rows, ignored, mut problems } = read.map_err(|line| refusal(vec![line]))?;
            let (mut index, mut lines) = (edit.records.index(&self.table), BTreeMap::new());
            for (line, cells) in rows {
                let put =
                    edit.records.put(&self.table, &mut index, &cells).map(|put| edit.outcome.count(put));
                let repeated = |other| Err(format!("its `{}` is on line {other} too", self.key_name()));
                let taken = put.and_then(|at| lines.insert(at, line).map_or(Ok(()), repeated));
                problems.extend(taken.err().map(|problem| BadLine { line, problem }));
            }
            problems.sort_by_key(|it| it.line);
            (edit.outcome.ignored_columns, edit.lines) = (ignored, lines);
            if problems.is_empty() { Ok(()) } else { Err(refusal(problems).into()) }
        })
    }

    fn key_name(&self) -> &str {
        self.table.columns.first().map_or("", |it| &it.name)
    }

    /// A key that was mistyped in the file is found by its text.
    fn position(&self, records: &Records, key: &str) -> Option<usize> {
        let read = self.table.columns.first().and_then(|it| it.read(key).ok());
        let by_text = || records.rows.iter().position(|row| records.cell(row, self.key_name()) == key);
        read.and_then(|key| records.index(&self.table).get(&key).copied()).or_else(by_text)
    }

    fn put(&self, edit: &mut Edit, cells: &Cells) -> Result<(), RecordError> {
        let put = edit.records.put(&self.table, &mut edit.records.index(&self.table), cells);
        edit.outcome.count(put.map_err(RecordError::Refused)?);
        Ok(())
    }

    /// Only what the edit itself breaks, so that a table with several mistakes can be mended one at a time.
    fn check(&self, before: &Records, edit: &Edit) -> Result<(), RecordError> {
        let problems = |records: &Records| {
            let told = |BadRow { row, problem }| match row {
                Some(at) => {
                    (row, format!("record {}: {problem}", records.cell(&records.rows[at], self.key_name())))
                }
                None => (row, problem),
            };
            let bad = edit.site.value_of(&self.program, &self.table, records).err();
            bad.into_iter().flatten().map(told).collect::<Vec<_>>()
        };
        let known: HashSet<_> = problems(before).into_iter().map(|(_, problem)| problem).collect();
        let mut new = problems(&edit.records);
        new.retain(|(_, problem)| !known.contains(problem));
        let with_line = |(row, problem): (Option<usize>, String)| {
            let line = edit.lines.get(&row?)?;
            Some(format!("line {line}, {problem}"))
        };
        let told: Vec<_> = new.into_iter().map(|it| with_line(it.clone()).unwrap_or(it.1)).collect();
        if told.is_empty() { Ok(()) } else { Err(RecordError::Unfit(told)) }
    }

    fn edit(&self, change: impl Fn(&mut Edit) -> Result<(), RecordError>) -> Result<Outcome, RecordError> {
        let changed = |site: &Site| {
            let before =
                site.records(&self.table.name).cloned().unwrap_or_else(|| Records::empty(&self.table));
            let mut edit =
                Edit { site, records: before.clone(), outcome: Outcome::default(), lines: BTreeMap::new() };
            change(&mut edit)?;
            self.check(&before, &edit)?;
            let mut site = site.clone();
            site.set_records(edit.records.clone());
            let amendment = Amendment { design: self.program.name.clone(), before, after: edit.records };
            Ok::<_, RecordError>((site, (amendment, edit.outcome)))
        };
        if self.creates_site && !self.site.exists() {
            let blank = blank_site(&self.program);
            changed(&blank)?;
            site_file::create(&self.site, &blank)?;
        }
        // Two edits must reach the node in the order in which they were saved, or it refuses one. The site's
        // own lock would see to that, but then a revocation would wait for a node that does not answer.
        let folder = self.node.home().folder();
        let _turn = create_private_folder(&folder).and_then(|()| lock_folder(&folder));
        let (amendment, mut outcome) = site_file::edit(&self.site, changed)?;
        let name = self.node.title();
        match self.node.amend(amendment).unwrap_or_else(|error| Amended::Refused(error.to_string())) {
            Amended::Taken => outcome.told = Some(name),
            Amended::OtherDesign => {}
            Amended::Partly(others) => {
                outcome.untold = Some(format!(
                    "These nodes keep their records, though the others have the new ones:{others}"
                ))
            }
            Amended::Refused(reason) => {
                outcome.untold = Some(format!("The node {name} keeps its records: {reason}"))
            }
        }
        Ok(outcome)
    }
}

impl Outcome {
    /// Gives the row's position.
    fn count(&mut self, put: Put) -> usize {
        let (count, at) = match put {
            Put::Added(at) => (&mut self.added, at),
            Put::Changed(at) => (&mut self.changed, at),
            Put::Unchanged(at) => (&mut self.unchanged, at),
        };
        *count += 1;
        at
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.removed {
            0 => write!(f, "{} added, {} changed, {} unchanged.", self.added, self.changed, self.unchanged)?,
            removed => write!(f, "{removed} removed.")?,
        }
        if !self.ignored_columns.is_empty() {
            write!(f, "\nThese columns were not read: {}.", quoted(&self.ignored_columns))?;
        }
        self.untold.iter().try_for_each(|reason| write!(f, "\n{reason}"))?;
        match &self.told {
            Some(name) => write!(f, "\nThe node {name} has the records now. No agent was restarted."),
            None => write!(f, "\nThe site's file has the records. Deploy the design to take them to a node."),
        }
    }
}
