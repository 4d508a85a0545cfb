//! Expiry dates as people and spreadsheets write them.

use std::str::FromStr;

use jiff::civil::Date;

/// With the month as a word, no date can be mistaken.
const WORDED: [&str; 4] = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"];
const MIDNIGHT: [&str; 6] = [" 00:00:00", "T00:00:00", " 00:00", " 0:00", " 12:00:00 AM", " 12:00 AM"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    Never,
    /// The last day on which the tag works.
    After(Date),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadDate {
    #[error("`{}` is not a date such as 2027-06-30, or `never`", .0.escape_debug())]
    Unreadable(String),
    #[error("`{0}` may have the day or the month first: write it as in 2027-06-30, or say which comes first")]
    Ambiguous(String),
}

/// The three parts of a date without its time, which has to be midnight.
fn parts(text: &str) -> Option<[&str; 3]> {
    let text = MIDNIGHT.iter().find_map(|time| text.strip_suffix(time)).unwrap_or(text);
    let parts: Vec<_> = text.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty()).collect();
    parts.try_into().ok()
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// What the text means with the day first, and with the month first.
fn readings(text: &str) -> [Option<Date>; 2] {
    let Some([a, b, c]) = parts(text) else { return [None; 2] };
    let year = if c.len() == 2 { format!("20{c}") } else { c.to_owned() };
    let worded = |format| Date::strptime(format, format!("{a} {b} {year}")).ok().filter(|_| year.len() == 4);
    match date(a, b, c).or_else(|| WORDED.into_iter().find_map(worded)) {
        Some(certain) => [Some(certain); 2],
        // Nobody puts the month first between dots.
        None if text.contains('.') => [date(c, b, a); 2],
        None => [date(c, b, a), date(c, a, b)],
    }
}

impl DateOrder {
    /// The one order in which all of a file's dates make sense, if there is just one.
    pub(super) fn of<'a>(dates: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut settled = dates.filter_map(|text| match readings(text) {
            [Some(_), None] => Some(Self::DayFirst),
            [None, Some(_)] => Some(Self::MonthFirst),
            _ => None,
        });
        settled.next().filter(|first| settled.all(|order| order == *first))
    }
}

impl Expiry {
    pub(super) fn read(text: &str, order: Option<DateOrder>) -> Result<Self, BadDate> {
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        let date = match (readings(text), order) {
            ([date, _], Some(DateOrder::DayFirst)) | ([_, date], Some(DateOrder::MonthFirst)) => date,
            ([Some(one), Some(other)], None) if one != other => {
                return Err(BadDate::Ambiguous(text.to_owned()));
            }
            ([one, other], None) => one.or(other),
        };
        date.map(Self::After).ok_or_else(|| BadDate::Unreadable(text.to_owned()))
    }

    pub fn last_day(self) -> Option<Date> {
        if let Self::After(date) = self { Some(date) } else { None }
    }
}

impl FromStr for Expiry {
    type Err = BadDate;

    fn from_str(text: &str) -> Result<Self, BadDate> {
        Self::read(text.trim(), None)
    }
}
