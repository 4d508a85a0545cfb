//! Reads a CSV of records for one table.

use csv::StringRecord;
use netwright_model::problem::nearest;
use netwright_model::program::table::{CellKind, Column, Table};
use netwright_model::site::{Cells, ReaderKind};

use crate::spreadsheet::{BadLine, Record, Sheet, bare, remark};
use crate::tags::id_in;

pub struct Rows {
    /// Each with its line.
    pub rows: Vec<(u64, Cells)>,
    pub ignored: Vec<String>,
    pub problems: Vec<BadLine>,
}

/// Any other remark than the design's own may change what the cells mean, as `(h)` or `(not allowed)` does.
fn check_remark(heading: &str, column: &Column) -> Result<(), String> {
    let known = [String::new(), remark(&column.heading), remark(&format!("({})", column.unit))];
    known.contains(&remark(heading)).then_some(()).ok_or_else(|| {
        format!(
            "the remark in `{}` may change its meaning: `{}` is {}. Make the cells so, and remove the remark",
            heading.escape_debug(),
            column.name,
            column.describe()
        )
    })
}

fn column_of<'a>(table: &'a Table, heading: &str) -> Option<&'a Column> {
    let heading = Some(bare(heading)).filter(|it| !it.is_empty())?;
    let named = |name: fn(&Column) -> &str| table.columns.iter().find(|it| bare(name(it)) == heading);
    named(|it| &it.name).or_else(|| named(|it| &it.heading))
}

/// The column under each heading. A slip in a heading must not pass for a column that is not meant.
fn layout<'a>(table: &'a Table, headings: &StringRecord) -> Result<Vec<Option<&'a Column>>, String> {
    let columns: Vec<_> = headings.iter().map(|heading| column_of(table, heading)).collect();
    let absent = table.columns.iter().filter(|it| !columns.contains(&Some(it)));
    let absent: Vec<_> =
        absent.flat_map(|it| [&*it.name, &*it.heading]).filter(|it| !it.is_empty()).collect();
    for (at, (heading, column)) in headings.iter().zip(&columns).enumerate() {
        let shown = heading.escape_debug();
        match (column, nearest(heading, absent.iter().copied())) {
            (Some(own), _) if columns[..at].contains(column) => {
                return Err(format!("two columns are `{}`: remove or rename one", own.name));
            }
            (None, Some(meant)) => {
                return Err(format!("is `{shown}` a slip for `{meant}`? Mend it, or remove the column"));
            }
            (Some(own), _) => check_remark(heading, own)?,
            (None, None) => {}
        }
    }
    Ok(columns)
}

pub fn read(text: &str, table: &Table, readers: &[ReaderKind]) -> Result<Rows, BadLine> {
    let names: Vec<_> = table.columns.iter().map(|it| &*it.name).collect();
    let sheet = Sheet::read(text, ["records", &names.join(",")], |cells| {
        let known: Vec<_> =
            cells.iter().take(Table::MOST_COLUMNS * 32).filter_map(|it| column_of(table, it)).collect();
        known.contains(&table.columns.first()?).then_some(known.len())
    })?;
    let headings = &sheet.headings.cells;
    let columns = layout(table, headings).map_err(|problem| sheet.headings.refused(problem))?;
    if let Some(row) = sheet.rows.get(Table::MOST_ROWS) {
        return Err(row.refused(format!("a table has at most {} rows", Table::MOST_ROWS)));
    }
    let cells = |record: &Record| {
        record.fits_under(headings)?;
        let is_a_row = |line: &str| line.matches(sheet.delimiter).count() + 1 >= headings.len().max(2);
        let joined = record.cells.iter().filter(|cell| cell.contains('\n'));
        if joined.map(|cell| cell.replace('\n', "")).any(|cell| is_a_row(&cell)) {
            return Err("a quotation mark joins the lines below to this one: remove it".to_owned());
        }
        // A row that ends early says nothing of its other cells.
        let known = record.cells.iter().zip(&columns).filter_map(|(text, column)| Some((text, (*column)?)));
        let cell = |(text, column): (&str, &Column)| {
            let text = match text {
                id if column.kind == CellKind::Tag && !id.is_empty() => id_in(id, readers)?.to_string(),
                text => text.to_owned(),
            };
            if sheet.delimiter == ';' && has_numbers(&column.kind) && is_grouped(&text) {
                return Err(format!(
                    "`{text}` under `{}` could be two numbers: save it without separators",
                    column.name
                ));
            }
            if column.kind == CellKind::List(Box::new(CellKind::Number)) && may_have_decimal_commas(&text) {
                return Err(format!(
                    "`{text}` under `{}` could be two lists: write a point in a number, and a comma between two",
                    column.name
                ));
            }
            column.read(&text).map(|_| (column.name.clone(), text))
        };
        known.map(cell).collect::<Result<Cells, String>>()
    };
    let is_record = |title: &&Record| {
        title.cells.iter().filter(|it| !it.is_empty()).count() * 2 > headings.len().max(2)
            && cells(title).is_ok()
    };
    let above =
        "this looks like a record, but is above the headings: keep one row of headings, above all records";
    let mut problems: Vec<_> = sheet.titles.iter().filter(is_record).map(|it| it.refused(above)).collect();
    let rows = sheet.rows.iter().filter_map(|record| {
        cells(record).map(|cells| (record.line, cells)).map_err(|it| problems.push(record.refused(it))).ok()
    });
    let unread =
        headings.iter().zip(&columns).filter(|(heading, column)| column.is_none() && !heading.is_empty());
    Ok(Rows {
        rows: rows.collect(),
        ignored: unread.map(|(heading, _)| heading.to_owned()).collect(),
        problems,
    })
}

/// As in `12,5; 3`, whose items are parted by something else than the comma between digits.
fn may_have_decimal_commas(list: &str) -> bool {
    let is_decimal = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit();
    list.as_bytes().windows(3).any(is_decimal) && list.contains([' ', ';', '|', '\n'])
}

fn has_numbers(kind: &CellKind) -> bool {
    match kind {
        CellKind::Number | CellKind::Whole | CellKind::Range(..) => true,
        CellKind::List(item) => has_numbers(item),
        CellKind::Truth | CellKind::Text | CellKind::Tag | CellKind::Among(_) => false,
    }
}

/// Where semicolons part the cells, `1.200` is likely to be twelve hundred, also with a sign or a unit, or in a list.
fn is_grouped(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let is_first_group = |head: &str| (1..=3).contains(&head.len()) && !head.starts_with('0');
    numbers.any(|it| it.split_once('.').is_some_and(|(head, tail)| is_first_group(head) && tail.len() == 3))
}
