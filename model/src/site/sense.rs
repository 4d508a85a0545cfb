//! Records whose cells can each be read, but which make no sense to the reasoners that work on them.

use std::collections::HashMap;

use super::{BadRow, Records, Site};
use crate::id::TableId;
use crate::program::Program;
use crate::program::cases::column;
use crate::program::reasoner::Method;
use crate::program::table::Table;
use crate::value::Value;

/// Missing also where it cannot be read, which is a problem of its own.
fn cell(table: &Table, records: &Records, row: &[String], name: &str) -> Value {
    table.column(name).and_then(|it| it.read(records.cell(row, name)).ok()).unwrap_or_default()
}

/// Why no shift could hold this task.
fn impossible(minutes: impl Fn(&str) -> Option<f64>) -> Option<String> {
    let pairs = [[column::MIN_TIME, column::MAX_TIME], [column::EARLIEST, column::LATEST]];
    let reversed = pairs.into_iter().find_map(|[first, second]| {
        let (one, other) = minutes(first).zip(minutes(second)).filter(|(one, other)| one > other)?;
        Some(format!("its `{first}`, {one}, is more than its `{second}`, {other}"))
    });
    reversed.or_else(|| {
        let window = minutes(column::LATEST)? - minutes(column::EARLIEST).unwrap_or(0.0);
        let least = minutes(column::MIN_TIME).filter(|it| *it > window)?;
        Some(format!("it takes at least {least} min, and its window has only {window}"))
    })
}

impl Site {
    /// These records as labels would see the site's `table`, or all that is wrong with them.
    pub fn value_of(
        &self,
        program: &Program,
        table: &Table,
        records: &Records,
    ) -> Result<Value, Vec<BadRow>> {
        match (records.value(table), self.nonsense(program, table, records)) {
            (Ok(value), nonsense) if nonsense.is_empty() => Ok(value),
            (value, nonsense) => Err(value.err().into_iter().flatten().chain(nonsense).collect()),
        }
    }

    fn nonsense(&self, program: &Program, table: &Table, records: &Records) -> Vec<BadRow> {
        let is_this = |id: TableId| program.tables.get(id.index()).is_some_and(|it| it.name == table.name);
        let (mut holds_tasks, mut wearers) = (false, HashMap::new());
        for (_, reasoner) in program.knowledge() {
            match &reasoner.method {
                Method::Assigner(it) => holds_tasks |= is_this(it.tasks),
                Method::Shift(it) => holds_tasks |= is_this(it.tasks),
                Method::Locator(it) if it.people.iter().any(|(_, id)| is_this(*id)) => {
                    let others = it.people.iter().filter(|(_, id)| !is_this(*id));
                    let others = others.filter_map(|(_, id)| program.tables.get(id.index()));
                    wearers.extend(others.flat_map(|other| self.wearers(other)));
                }
                _ => {}
            }
        }
        let problem = |row: &[String]| {
            let read = |name: &str| cell(table, records, row, name);
            holds_tasks.then(|| impossible(|name| read(name).as_number())).flatten().or_else(|| {
                let band = read(column::BAND);
                wearers.get(&band).map(|whose| format!("{whose} has the `{}` {band} too", column::BAND))
            })
        };
        let bad = |(at, row): (usize, &Vec<String>)| Some(BadRow { row: Some(at), problem: problem(row)? });
        records.rows.iter().enumerate().filter_map(bad).collect()
    }

    /// Each band of a table of people, with its record in words.
    fn wearers(&self, table: &Table) -> Vec<(Value, String)> {
        let Some((records, key)) = self.records(&table.name).zip(table.columns.first()) else {
            return Vec::new();
        };
        let wearer = |row: &Vec<String>| {
            let band = Some(cell(table, records, row, column::BAND)).filter(|it| *it != Value::Missing)?;
            Some((band, format!("record {} of `{}`", records.cell(row, &key.name), table.name)))
        };
        records.rows.iter().filter_map(wearer).collect()
    }
}
