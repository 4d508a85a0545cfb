//! A site's tables of records. Cells are text here; the program says what each column holds.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::fit::only;
use super::{Site, SiteProblem, Tag, TagList};
use crate::design::CellRule;
use crate::program::Program;
use crate::program::cases::column;
use crate::program::table::{CellKind, Table, cell_text};
use crate::value::Value;

const PROBLEMS_NAMED: usize = 20;
const BANDS_OFFERED: usize = 2;

/// Some of a row's cells, by their columns' names.
pub type Cells = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Records {
    pub name: String,
    pub columns: Vec<String>,
    /// Cells that a row lacks at its end are empty.
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadRow {
    /// Its position; absent for a problem of the whole table.
    pub row: Option<usize>,
    pub problem: String,
}

/// What [`Records::put`] did to the row at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Put {
    Added(usize),
    Changed(usize),
    Unchanged(usize),
}

impl Records {
    pub fn empty(table: &Table) -> Self {
        let columns = table.columns.iter().map(|it| it.name.clone()).collect();
        Self { name: table.name.clone(), columns, rows: Vec::new() }
    }

    pub fn cell<'a>(&self, row: &'a [String], column: &str) -> &'a str {
        self.columns.iter().position(|it| it == column).and_then(|at| row.get(at)).map_or("", |it| it)
    }

    /// Each row's position, by its key.
    pub fn index(&self, table: &Table) -> HashMap<Value, usize> {
        let key = |row| table.columns.first().and_then(|it| it.read(self.cell(row, &it.name)).ok());
        self.rows.iter().enumerate().rev().filter_map(|(at, row)| Some((key(row)?, at))).collect()
    }

    /// Sets cells of the row that has their key, or adds such a row. `index` is kept up to date.
    /// Nothing changes if a cell cannot be read.
    pub fn put(
        &mut self,
        table: &Table,
        index: &mut HashMap<Value, usize>,
        cells: &Cells,
    ) -> Result<Put, String> {
        let read = |(name, cell): (&String, &String)| {
            let column = table.column(name).ok_or_else(|| no_column(table, name))?;
            Ok((column, column.read(cell)?))
        };
        let values = cells.iter().map(read).collect::<Result<Vec<_>, String>>()?;
        let key_name = table.columns.first().map_or("", |it| &it.name);
        let key = values.iter().find(|(column, value)| column.name == key_name && *value != Value::Missing);
        let (_, key) = key.ok_or_else(|| format!("it has no `{key_name}`"))?;
        let at = *index.entry(key.clone()).or_insert(self.rows.len());
        let mut put = if at < self.rows.len() { Put::Unchanged(at) } else { Put::Added(at) };
        if put == Put::Added(at) {
            self.rows.push(vec![String::new(); self.columns.len()]);
        }
        for (column, value) in &values {
            if column.read(self.cell(&self.rows[at], &column.name)).as_ref() == Ok(value) {
                continue;
            }
            let place = self.columns.iter().position(|it| *it == column.name).unwrap_or_else(|| {
                self.columns.push(column.name.clone());
                self.columns.len() - 1
            });
            let row = &mut self.rows[at];
            row.resize(row.len().max(place + 1), String::new());
            row[place] = cell_text(value);
            if put == Put::Unchanged(at) {
                put = Put::Changed(at);
            }
        }
        Ok(put)
    }

    /// As labels see it: a table of records by their keys.
    pub fn value(&self, table: &Table) -> Result<Value, Vec<BadRow>> {
        self.check_shape(table).map_err(|problem| vec![BadRow { row: None, problem }])?;
        let names: Vec<_> = table.columns.iter().map(|it| Value::Text(it.name.as_str().into())).collect();
        let (mut taken, mut rows, mut problems) = (HashMap::new(), Vec::new(), Vec::new());
        for (at, row) in self.rows.iter().enumerate() {
            match self.record(table, row, &mut taken) {
                Ok(values) => rows.extend(
                    values.first().cloned().map(|key| (key, Value::table(names.iter().cloned().zip(values)))),
                ),
                Err(problem) => problems.push(BadRow { row: Some(at), problem }),
            }
        }
        if problems.is_empty() { Ok(Value::table(rows)) } else { Err(problems) }
    }

    fn check_shape(&self, table: &Table) -> Result<(), String> {
        if self.rows.len() > Table::MOST_ROWS {
            return Err(format!("a table has at most {} rows", Table::MOST_ROWS));
        }
        // Other designs may read other columns, but a misspelt or renamed one would pass for an empty one.
        let lacking = table.columns.iter().find(|it| !self.columns.contains(&it.name));
        let mut seen = HashSet::new();
        for name in &self.columns {
            if let Some(meant) = lacking.filter(|_| table.column(name).is_none()) {
                return Err(format!(
                    "the design has no column `{name}`, and the site has no `{}`: rename the one, or add the other",
                    meant.name
                ));
            } else if !seen.insert(name) {
                return Err(format!("it has two columns `{name}`"));
            }
        }
        Ok(())
    }

    /// `taken` has the values that no other row may have, with their columns and their rows' keys.
    fn record(
        &self,
        table: &Table,
        row: &[String],
        taken: &mut HashMap<(usize, Value), Value>,
    ) -> Result<Vec<Value>, String> {
        if row.len() > self.columns.len() {
            return Err("it has more cells than there are columns".to_owned());
        }
        let mut values: Vec<Value> = Vec::new();
        for (at, column) in table.columns.iter().enumerate() {
            let value = column.read(self.cell(row, &column.name))?;
            let key = values.first().unwrap_or(&value).clone();
            if cell_text(&value).is_empty() {
                if at == 0 || column.rule == CellRule::Required {
                    return Err(format!("it has no `{}`", column.name));
                }
            } else if (at == 0 || column.rule == CellRule::Unique)
                && let Some(other) = taken.insert((at, value.clone()), key)
            {
                let whose = if at == 0 { "another row".to_owned() } else { format!("record {other}") };
                return Err(format!("{whose} has the `{}` {value} too", column.name));
            }
            values.push(value);
        }
        Ok(values)
    }
}

fn no_column(table: &Table, name: &str) -> String {
    let known: Vec<_> = table.columns.iter().map(|it| &*it.name).collect();
    format!("`{}` is not a column; the table has {}", name.escape_debug(), known.join(", "))
}

impl Site {
    pub fn records(&self, table: &str) -> Option<&Records> {
        self.tables.iter().find(|it| it.name == table)
    }

    /// In place of the table of that name, if there is one.
    pub fn set_records(&mut self, records: Records) {
        match self.tables.iter_mut().find(|it| it.name == records.name) {
            Some(old) => *old = records,
            None => self.tables.push(records),
        }
    }

    /// The first tags in each table that has any, to show to emulated readers.
    pub fn some_bands(&self, program: &Program) -> Vec<TagList> {
        let list = |table: &Table| {
            let (records, column) =
                (self.records(&table.name)?, table.columns.iter().find(|it| it.kind == CellKind::Tag)?);
            let tag = |row: &Vec<String>| {
                let holder = records.cell(row, column::NAME).to_owned();
                Some(Tag { holder, ..Tag::new(records.cell(row, &column.name).parse().ok()?) })
            };
            Some(TagList {
                name: table.name.clone(),
                tags: records.rows.iter().filter_map(tag).take(BANDS_OFFERED).collect(),
            })
        };
        program.tables.iter().filter_map(list).collect()
    }

    /// Each of the program's tables, in its order, or the problems with them.
    pub fn tables_for(&self, program: &Program) -> Result<Vec<Value>, Vec<SiteProblem>> {
        let (mut values, mut problems) = (Vec::new(), Vec::new());
        for table in &program.tables {
            let is_wanted = |other: &str| program.tables.iter().any(|it| it.name == other);
            let missing = |near| SiteProblem::MissingTable { name: table.name.clone(), near };
            let bad = |BadRow { row, problem }| {
                let row = row.map(|at| format!(", row {}", at + 1)).unwrap_or_default();
                SiteProblem::BadRecord(format!("`{}`{row}", table.name), problem)
            };
            let value = |records| self.value_of(program, table, records);
            match only(&self.tables, |it| &it.name, &table.name, is_wanted, missing).map(value) {
                Ok(Ok(value)) => values.push(value),
                Ok(Err(rows)) => problems.extend(rows.into_iter().take(PROBLEMS_NAMED).map(bad)),
                Err(problem) => problems.push(problem),
            }
        }
        if problems.is_empty() { Ok(values) } else { Err(problems) }
    }
}
