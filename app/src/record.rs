//! A node's record in words: for a terminal, a spreadsheet and the studio.

use std::io::{self, Write};
use std::path::Path;

use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use netwright_model::design::Element;
use netwright_model::program::{BeliefMap, Note, NoteKind, Program, Source, Start};
use netwright_model::tag::TagId;
use netwright_model::text_file;
use netwright_runtime::control::Level;
use netwright_runtime::record::{Entry, Head, Record, RecordError, Remark};

use crate::export::text_cell;
use crate::output;

const COLUMNS: [&str; 11] =
    ["time", "design", "program", "emulated", "input", "card", "holder", "states", "beliefs", "level", "log"];

/// An entry, with what it takes to read it.
#[derive(Clone, Copy)]
pub struct Told<'a> {
    pub entry: &'a Entry,
    pub head: &'a Head,
    pub program: &'a Program,
}

/// Which entries are wanted.
#[derive(Clone, Default)]
pub struct Filter {
    pub from: Option<u64>,
    pub to: Option<u64>,
    /// Words that an entry must hold, in any case.
    pub words: String,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a time such as 03:12 or 2027-01-31 03:12")]
pub struct BadTime(String);

/// The first and the last millisecond of a day, a minute or a second, in the zone of `now`. A time
/// without a date is the latest that has come.
pub fn span(text: &str, now: &ZonedDateTime) -> Result<[u64; 2], BadTime> {
    let text = text.trim();
    let read = || -> Result<ZonedDateTime, jiff::Error> {
        let zone = now.time_zone().clone();
        if text.contains('-') {
            let exact = text.parse::<Timestamp>().map(|moment| moment.to_zoned_datetime(zone.clone()));
            return exact.or_else(|_| text.parse::<DateTime>()?.to_zoned_datetime(zone));
        }
        let time: Time = format!("{}{text}", if text.find(':') == Some(1) { "0" } else { "" }).parse()?;
        let day = if time > now.time() { now.date().yesterday()? } else { now.date() };
        day.to_datetime(time).to_zoned_datetime(zone)
    };
    let first = read().ok().filter(|_| text.contains([':', '-'])).ok_or_else(|| BadTime(text.to_owned()))?;
    let millis = |time: &ZonedDateTime| time.timestamp().as_millisecond().max(0).cast_unsigned();
    let last = match text.matches(':').count() {
        0 => millis(&first.end_of_day().map_err(|_| BadTime(text.to_owned()))?),
        1 => millis(&first) + 59_999,
        _ => millis(&first) + 999,
    };
    Ok([millis(&first), last])
}

pub fn local(unix_millis: u64) -> ZonedDateTime {
    let moment = Timestamp::from_millisecond(unix_millis.cast_signed()).unwrap_or_default();
    moment.to_zoned_datetime(TimeZone::system())
}

pub fn remark(level: Level, source: &str, text: &str) -> String {
    let level = match level {
        Level::Info => "",
        Level::Warning => "warning: ",
        Level::Alert => "ALERT: ",
    };
    format!("{level}{source}: {text}")
}

impl Told<'_> {
    /// What came from outside, without its card; empty for an entry that is only lines of the log.
    fn input(self) -> String {
        let program = self.program;
        if let Some((role, quantity, amount)) = self.entry.reading {
            let role = program.roles.get(role.index()).map_or("", |role| &role.name);
            let amount = amount.map_or("missing".to_owned(), |amount| amount.to_string());
            return format!("{role} reports its {}: {amount}", quantity.word());
        }
        if self.entry.card.is_some() && self.entry.fired.is_empty() {
            return "A tag is shown".to_owned();
        }
        let inputs = self.entry.fired.iter().enumerate();
        let inputs =
            inputs.filter(|&(at, &id)| at == 0 || matches!(program.firing(id).start, Start::Input(_)));
        let notes = inputs.filter_map(|(_, &id)| program.notes_of(id).next());
        notes.map(|note| note.text.as_str()).collect::<Vec<_>>().join("; ")
    }

    /// The input with its card and holder.
    pub fn cause(self) -> String {
        match &self.entry.card {
            Some(card) if card.holder.is_empty() => format!("{}: card {}", self.input(), card.id),
            Some(card) => format!("{}: card {} ({})", self.input(), card.id, card.holder),
            None => self.input(),
        }
    }

    /// The lines of the log, less any that only repeats the input.
    pub fn lines(self) -> Vec<String> {
        let input = self.input();
        let is_news =
            |line: &&Remark| line.level != Level::Info || format!("{} {}", line.source, line.text) != input;
        let lines = self.entry.lines.iter().filter(is_news);
        lines.map(|line| remark(line.level, &line.source, &line.text)).collect()
    }

    /// The cause, then the lines.
    pub fn sentences(self) -> Vec<String> {
        Some(self.cause()).filter(|cause| !cause.is_empty()).into_iter().chain(self.lines()).collect()
    }

    /// That of its gravest line.
    pub fn level(self) -> Level {
        self.entry.lines.iter().map(|line| line.level).max().unwrap_or(Level::Info)
    }

    fn states(self) -> Vec<String> {
        let program = self.program;
        let notes = self.entry.fired.iter().flat_map(|&id| &program.firing(id).notes);
        let entered = |note: &Note| {
            let (NoteKind::Enter, Element::State(_, state)) = (note.kind, note.element) else { return None };
            let agent = program.agents.get(note.instance?.index())?;
            Some(format!("{}.{}", agent.name, agent.states.get(state.index())?.name))
        };
        notes.filter_map(|id| entered(&program.notes[id.index()])).collect()
    }

    pub fn holds(self, words: &str) -> bool {
        let words = words.trim().to_lowercase();
        if words.is_empty() {
            return true;
        }
        let text = [self.sentences(), self.states()].concat().join("\n").to_lowercase();
        // The record has ids without separators, and its CSV puts `#` before them.
        let id = words.trim_start_matches('#').parse::<TagId>();
        text.contains(&words) || id.is_ok_and(|id| text.contains(&id.to_string().to_lowercase()))
    }

    fn row(self) -> [String; COLUMNS.len()] {
        let Self { entry, head, program } = self;
        let belief = |(id, value): &(_, String)| {
            let name = program.agents.iter().find_map(|agent| {
                let is_it = |it: &&BeliefMap| it.source == Source::Open(*id);
                Some(format!("{}.{}", agent.name, agent.beliefs.iter().find(is_it)?.name))
            });
            Some(format!("{} = {value}", name?))
        };
        let level = match self.level() {
            Level::Info => "",
            Level::Warning => "warning",
            Level::Alert => "alert",
        };
        // A spreadsheet would take an id, a digest or a holder such as `007` for a number.
        let word =
            |text: &str| match text.trim_start().starts_with(|c: char| c.is_numeric() || "$(.".contains(c)) {
                true => format!("'{text}"),
                false => text_cell(text.to_owned()),
            };
        [
            local(entry.unix_millis).strftime("%F %T%.3f%:z").to_string(),
            word(&program.name),
            format!("#{}", head.digest.short()),
            word(&head.emulated.join(" ")),
            word(&self.input()),
            entry.card.as_ref().map(|card| format!("#{}", card.id)).unwrap_or_default(),
            word(entry.card.as_ref().map_or("", |card| &card.holder)),
            word(&self.states().join("; ")),
            word(&entry.beliefs.iter().filter_map(belief).collect::<Vec<_>>().join("; ")),
            level.to_owned(),
            word(&self.lines().join("; ")),
        ]
    }
}

impl Filter {
    /// Visits the wanted entries, oldest first. Gives the errors of the pages that could not be read.
    pub fn visit(
        &self,
        record: &mut Record,
        mut visit: impl FnMut(Told) -> io::Result<()>,
    ) -> io::Result<Vec<RecordError>> {
        let (times, mut lost) = (self.from.unwrap_or(0)..=self.to.unwrap_or(u64::MAX), Vec::new());
        for page in record.between(*times.start(), *times.end()) {
            match record.read(page) {
                Ok((page, design)) => {
                    let all = page.entries.iter().map(|entry| Told {
                        entry,
                        head: &page.head,
                        program: &design.program,
                    });
                    all.filter(|told| times.contains(&told.entry.unix_millis) && told.holds(&self.words))
                        .try_for_each(&mut visit)?;
                }
                Err(error) => lost.push(error),
            }
        }
        Ok(lost)
    }

    /// Writes the wanted entries as CSV. Leaves either the old file or the whole new one.
    pub fn export(&self, record: &mut Record, path: &Path) -> io::Result<Vec<RecordError>> {
        output::choose(path, Path::new(""), &[("csv", ())]).map_err(io::Error::other)?;
        text_file::write_with(path, |file| self.write_csv(record, file)).map_err(io::Error::other)
    }

    fn write_csv(&self, record: &mut Record, mut out: impl Write) -> io::Result<Vec<RecordError>> {
        // Without the mark, Excel does not take the file for UTF-8.
        out.write_all("\u{FEFF}".as_bytes())?;
        // Nor may a spreadsheet that splits at semicolons find a formula inside a cell.
        let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(out);
        csv.write_record(COLUMNS)?;
        let lost = self.visit(record, |told| Ok(csv.write_record(told.row())?))?;
        csv.flush().map(|()| lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_the_latest_of_its_name_and_lasts_as_long_as_its_last_unit() {
        let now: ZonedDateTime = "2027-03-29T02:00[Europe/Berlin]".parse().unwrap();
        let at = |text: &str| text.parse::<Timestamp>().unwrap().as_millisecond().cast_unsigned();
        for (text, first, length) in [
            ("01:30", "2027-03-28T23:30Z", 60_000),
            (" 3:12", "2027-03-28T01:12Z", 60_000),
            ("03:12:07", "2027-03-28T01:12:07Z", 1000),
            ("2027-01-31 03:12", "2027-01-31T02:12Z", 60_000),
            ("2027-01-31 03:12:00+05:00", "2027-01-30T22:12Z", 1000),
            ("2027-03-28", "2027-03-27T23:00Z", 23 * 3_600_000),
        ] {
            assert_eq!(span(text, &now).unwrap(), [at(first), at(first) + length - 1], "{text}");
        }
        for text in ["", "25:00", "0312", "yesterday", "2027-02-30"] {
            assert!(span(text, &now).is_err(), "{text}");
        }
    }
}
