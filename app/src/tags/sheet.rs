//! Reads a CSV of tags as a spreadsheet saves it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use jiff::civil::Date;
use netwright_model::site::ReaderKind;
use netwright_model::tag::TagId;

use super::heading::Column;
use super::{BadDate, DateOrder, Details, Expiry};
use crate::spreadsheet::{self, BadLine, Record};

/// A spreadsheet keeps no more of a number.
const SIGNIFICANT_DIGITS: usize = 15;
const USUAL_UHF_DIGITS: usize = 24;
const KEEP_AS_TEXT: &str =
    "Type the id again in a column formatted as text, with colons, as in 05:00:20:7B:32";

#[derive(Default)]
pub struct Sheet {
    /// One for each tag.
    pub rows: Vec<Row>,
    pub ignored: Vec<String>,
    pub problems: Vec<BadLine>,
}

pub struct Row {
    pub line: u64,
    pub id: TagId,
    pub details: Details,
    pub revoked: bool,
}

struct Layout<'a> {
    columns: BTreeMap<Column, usize>,
    /// Any of these revokes a tag, so there may be several of a kind.
    standings: Vec<(Column, usize)>,
    headings: &'a csv::StringRecord,
    today: Date,
}

/// How many headings are known, if the row can be the headings at all.
fn known_headings(cells: &csv::StringRecord) -> Option<usize> {
    let known: Vec<_> = cells.iter().filter_map(Column::of).collect();
    let is_data = cells.iter().any(|cell| cell.parse::<TagId>().is_ok_and(|id| id.bytes().len() >= 4));
    let has_ids = known.iter().any(|column| matches!(column, Column::Tag | Column::Id));
    (has_ids && !is_data).then_some(known.len())
}

/// An id anywhere in text that is not read as a row, even one that a spreadsheet has rewritten.
fn stray_id<'a>(text: &'a str, readers: &[ReaderKind]) -> Option<&'a str> {
    let pieces = text.split([',', ';', '\t', '\n']).map(|it| it.trim_matches([' ', '"', '\'', '=']));
    let is_no_date = |it: &&str| matches!(it.parse::<Expiry>(), Err(BadDate::Unreadable(_)));
    pieces.filter(is_no_date).find(|piece| match piece.parse::<TagId>() {
        Ok(id) => id.bytes().len() >= 4 || readers.iter().any(|kind| kind.reads(&id)),
        Err(_) => piece.len() >= 7 && mangling(piece, readers).is_some(),
    })
}

/// Finds a tag that would be lost: among the titles above the headings, or inside another row's cell.
fn lost_row(record: &Record, is_title: bool, readers: &[ReaderKind]) -> Option<BadLine> {
    let suspects = record.cells.iter().filter(|cell| is_title || cell.contains('\n'));
    let id = suspects.filter_map(|cell| stray_id(cell, readers)).next()?;
    let problem = if is_title {
        format!(
            "`{id}` looks like a tag's id, but is above the headings: keep one row of headings, above all tags"
        )
    } else {
        format!(
            "a quotation mark joins the lines below to this one, and `{id}` would be lost in them: remove it"
        )
    };
    Some(BadLine { line: record.line, problem })
}

pub fn read(text: &str, readers: &[ReaderKind], dates: Option<DateOrder>, today: Date) -> Sheet {
    read_rows(text, readers, dates, today)
        .unwrap_or_else(|problem| Sheet { problems: vec![problem], ..Sheet::default() })
}

fn read_rows(
    text: &str,
    readers: &[ReaderKind],
    dates: Option<DateOrder>,
    today: Date,
) -> Result<Sheet, BadLine> {
    let spreadsheet::Sheet { titles, headings, rows: records, .. } =
        spreadsheet::Sheet::read(text, ["tags", "id,holder,groups,expires"], known_headings)?;
    let layout = Layout::of(&headings.cells, today).map_err(|problem| headings.refused(problem))?;
    let below = std::iter::once(&headings).chain(&records).map(|record| (record, false));
    let all = titles.iter().map(|title| (title, true)).chain(below);
    let problems: Vec<_> = all.filter_map(|(record, is_title)| lost_row(record, is_title, readers)).collect();
    if !problems.is_empty() {
        return Ok(Sheet { problems, ..Sheet::default() });
    }
    let column =
        |column| records.iter().map(move |record| (record, column)).map(|(it, at)| layout.cell(it, at));
    let dates = dates.or_else(|| DateOrder::of(column(Column::Expires).chain(column(Column::Starts))));
    let ignored = layout.unread().map(|(_, heading)| heading.to_owned()).collect();
    let (mut sheet, mut seen) = (Sheet { ignored, ..Sheet::default() }, BTreeMap::new());
    for record in &records {
        let taken = layout.row(record, readers, dates).and_then(|row| match seen.entry(row.id.clone()) {
            Entry::Occupied(first) => Row::absorb(&mut sheet.rows[*first.get()], row),
            Entry::Vacant(place) => {
                place.insert(sheet.rows.len());
                sheet.rows.push(row);
                Ok(())
            }
        });
        sheet.problems.extend(taken.err().map(|problem| BadLine { line: record.line, problem }));
    }
    Ok(sheet)
}

impl Row {
    /// A tag may have a row for each of its groups.
    fn absorb(&mut self, other: Self) -> Result<(), String> {
        let (own, more) = (&mut self.details, other.details);
        if (&own.holder, own.expires, self.revoked) != (&more.holder, more.expires, other.revoked) {
            return Err(format!("{} is also on line {}, with other details", self.id, self.line));
        }
        own.groups.extend(more.groups);
        Ok(())
    }
}

impl<'a> Layout<'a> {
    fn of(headings: &'a csv::StringRecord, today: Date) -> Result<Self, String> {
        let (mut columns, mut standings) = (BTreeMap::new(), Vec::new());
        for (at, heading) in headings.iter().enumerate() {
            let Some(column) = Column::of(heading) else { continue };
            if column.is_standing() {
                standings.push((column, at));
            } else if let Some(earlier) = columns.insert(column, at) {
                let [earlier, heading] = [&headings[earlier], heading].map(str::escape_debug);
                return Err(format!(
                    "the columns `{earlier}` and `{heading}` mean the same: remove or rename one"
                ));
            }
        }
        let staff_number =
            columns.remove(&Column::Id).filter(|&at| *columns.entry(Column::Tag).or_insert(at) != at);
        let mut others = headings.iter().enumerate().filter(|(at, _)| Some(*at) != staff_number);
        others.try_for_each(|(_, heading)| Column::check(heading))?;
        Ok(Self { columns, standings, headings, today })
    }

    /// Those that have a heading, with their positions.
    fn unread(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_read = |at: &usize| {
            self.columns.values().chain(self.standings.iter().map(|(_, at)| at)).any(|column| column == at)
        };
        self.headings.iter().enumerate().filter(move |(at, name)| !is_read(at) && !name.is_empty())
    }

    fn cell<'r>(&self, record: &'r Record, column: Column) -> &'r str {
        self.columns.get(&column).and_then(|at| record.cells.get(*at)).unwrap_or_default()
    }

    fn row(&self, record: &Record, readers: &[ReaderKind], dates: Option<DateOrder>) -> Result<Row, String> {
        let cell = |column| self.cell(record, column);
        record.fits_under(self.headings)?;
        let id = id_in(cell(Column::Tag), readers)?;
        let names = [Column::FirstName, Column::Holder, Column::LastName].map(cell);
        let names = if names[0].is_empty() || names[2].is_empty() { names } else { [names[0], "", names[2]] };
        let holder = names.iter().flat_map(|name| name.split_whitespace()).collect::<Vec<_>>().join(" ");
        let groups =
            cell(Column::Groups).split([',', ';', '|', '\n']).map(str::trim).filter(|it| !it.is_empty());
        let date = |column| {
            let text = Some(cell(column)).filter(|text| !text.is_empty());
            text.map(|text| Expiry::read(text, dates)).transpose().map_err(|error| error.to_string())
        };
        let (expires, mut revoked) = (date(Column::Expires)?, false);
        if date(Column::Starts)?.is_some_and(|first| first.last_day().is_none_or(|first| first > self.today))
        {
            return Err("it is not due yet, and a tag has no first day: it works once it is deployed. Remove this row until then".to_owned());
        }
        for &(column, at) in &self.standings {
            let cell = record.cells.get(at).unwrap_or_default();
            let [text, heading] = [cell, &self.headings[at]].map(str::escape_debug);
            revoked |= column.revokes(cell).ok_or_else(|| match column {
                Column::Status => {
                    format!("`{text}` under `{heading}` is not clear: write `active` or `revoked`")
                }
                _ => format!("`{text}` under `{heading}` is neither yes nor no"),
            })?;
        }
        let is_limit =
            |cell: &str| Column::Status.revokes(cell) == Some(true) || cell.eq_ignore_ascii_case("expired");
        let mut unread = self.unread().filter_map(|(at, heading)| Some((record.cells.get(at)?, heading)));
        if let Some((word, heading)) = unread.find(|(cell, _)| !revoked && is_limit(cell)) {
            return Err(format!(
                "`{word}` under `{}` would be passed over, and the tag would work. Say it in a column `status`, or remove it",
                heading.escape_debug()
            ));
        }
        let details = Details { holder, groups: groups.map(str::to_owned).collect(), expires };
        Ok(Row { line: record.line, id, details, revoked })
    }
}

fn is_decimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn id_in(cell: &str, readers: &[ReaderKind]) -> Result<TagId, String> {
    // The two ways to tell a spreadsheet that this is text.
    let guarded = cell.strip_prefix('\'').or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"'));
    let (text, shown) = (guarded.unwrap_or(cell), cell.escape_debug());
    if text.is_empty() {
        return Err("it has no id".to_owned());
    }
    if text.len() == 10 && text.starts_with("00") && is_decimal(text) {
        return Err(format!(
            "`{shown}` looks like the decimal numbers printed on cards, which are not their ids. Enrol the card \
             by showing it; or if this is a hex id, write it with colons"
        ));
    }
    match (mangling(text, readers).filter(|_| guarded.is_none()), text.parse()) {
        (Some(how), _) => Err(format!("`{shown}` {how}. {KEEP_AS_TEXT}")),
        (None, Ok(id)) => Ok(id),
        (None, Err(_)) => Err(format!("`{shown}` is not a tag's id, which is hex digits such as 1F00644BB6")),
    }
}

/// What a spreadsheet may have done to an id that it took for a number. A guess would let in another card.
fn mangling(text: &str, readers: &[ReaderKind]) -> Option<&'static str> {
    if !is_decimal(text) {
        let is_number =
            text.replace(',', ".").parse::<f64>().is_ok() || is_decimal(&text.replace([',', '.'], ""));
        return (is_number && text.contains(['+', '.', ',']))
            .then_some("is a number that a spreadsheet has rewritten");
    }
    let usual_lengths = |kind: &ReaderKind| match kind {
        ReaderKind::Em4100 => &[10][..],
        ReaderKind::Pn532 => &[8, 14, 20],
        ReaderKind::R200 => &[USUAL_UHF_DIGITS],
    };
    let is_whole = readers.iter().flat_map(usual_lengths).any(|length| *length == text.len());
    let may_be_em4100 = readers.contains(&ReaderKind::Em4100) && text.len() < 10;
    if text.starts_with('0') {
        None
    } else if text.len() > SIGNIFICANT_DIGITS
        && text.bytes().skip(SIGNIFICANT_DIGITS).all(|byte| byte == b'0')
    {
        Some("may have been rounded by a spreadsheet")
    } else {
        (!is_whole || may_be_em4100)
            .then_some("may have lost its leading zeros in a spreadsheet, or be a decimal number")
    }
}
