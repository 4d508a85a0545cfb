//! Weekly schedules and holidays, in the site's time zone.
//!
//! Whether a schedule is on is a function of the moment alone, so a clock that jumps cannot leave
//! it wrong.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::design::is_default;

const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const HOLIDAY: usize = 7;
const MINUTES_A_DAY: i64 = 24 * 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hours: Vec<Hours>,
    /// It has no default: "office hours" is safe when off, and "night" when on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_doubt: Option<InDoubt>,
}

/// What a schedule counts as while the time of day cannot be believed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InDoubt {
    Off,
    On,
}

/// `Mon-Fri 08:00-18:00`. On a holiday only the hours for `Holiday` begin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hours {
    text: String,
    /// Monday first, and holidays last.
    days: [bool; 8],
    /// From the midnight that begins the day; the end may lie in the next day.
    minutes: Range<i64>,
}

/// `2027-12-25`, or `2027-12-24..2027-12-26`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Holiday(RangeInclusive<Date>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadCalendar {
    #[error("`{0}` is not days and hours, such as `Mon-Fri 08:00-18:00` or `Sat, Sun, Holiday 22:00-06:00`")]
    Hours(String),
    #[error(
        "`{0}` is not a date such as 2027-12-25, or a first and a last date such as 2027-12-24..2027-12-26"
    )]
    Holiday(String),
}

/// A program's schedules, in its order, and the days after which tags expire.
#[derive(Clone, Debug)]
pub struct Calendar {
    pub zone: TimeZone,
    pub(super) holidays: Vec<Holiday>,
    pub(super) schedules: Vec<Vec<Hours>>,
    pub(super) last_days: BTreeSet<Date>,
}

impl Hours {
    fn parse(text: &str) -> Option<Self> {
        let plain = text.to_lowercase().replace(['–', '—'], "-");
        let (day_list, times) = plain.split_at(plain.find(|c: char| c.is_ascii_digit())?);
        let day = |word: &str| {
            let word = word.trim();
            DAYS.iter().position(|day| word.len() >= 3 && day.starts_with(word))
        };
        let mut days = [false; 8];
        for item in day_list.split(',').map(str::trim) {
            if item == "holiday" || item == "holidays" {
                days[HOLIDAY] = true;
                continue;
            }
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last) = (day(first)?, day(last)?);
            (first..=first + (last + 7 - first) % 7).for_each(|day| days[day % 7] = true);
        }
        let minutes = |time: &str| {
            let (hour, minute) = time.trim().split_once(':').filter(|(_, minute)| minute.len() == 2)?;
            let (hour, minute) = (i64::from(hour.parse::<u8>().ok()?), i64::from(minute.parse::<u8>().ok()?));
            Some(hour * 60 + minute).filter(|&all| minute < 60 && all <= MINUTES_A_DAY)
        };
        let (start, end) = times.split_once('-').and_then(|(start, end)| minutes(start).zip(minutes(end)))?;
        // Equal ends could mean all day or never.
        let minutes = start..if end < start { end + MINUTES_A_DAY } else { end };
        (start != end && start < MINUTES_A_DAY).then(|| Self { text: text.to_owned(), days, minutes })
    }

    /// Monday to Friday, from eight to six.
    pub(super) fn of_an_office() -> Vec<Self> {
        Self::parse("Mon-Fri 08:00-18:00").into_iter().collect()
    }
}

impl TryFrom<String> for Hours {
    type Error = BadCalendar;

    fn try_from(text: String) -> Result<Self, BadCalendar> {
        Self::parse(&text).ok_or(BadCalendar::Hours(text))
    }
}

impl From<Hours> for String {
    fn from(hours: Hours) -> Self {
        hours.text
    }
}

impl TryFrom<String> for Holiday {
    type Error = BadCalendar;

    fn try_from(text: String) -> Result<Self, BadCalendar> {
        let (first, last) = text.split_once("..").unwrap_or((&text, &text));
        let dates =
            first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
        dates.map(|(first, last)| Self(first..=last)).ok_or(BadCalendar::Holiday(text))
    }
}

impl From<Holiday> for String {
    fn from(Holiday(dates): Holiday) -> Self {
        if dates.start() == dates.end() {
            dates.start().to_string()
        } else {
            format!("{}..{}", dates.start(), dates.end())
        }
    }
}

impl Calendar {
    pub fn is_empty(&self) -> bool {
        self.schedules.is_empty() && self.last_days.is_empty()
    }

    pub fn date(&self, at: Timestamp) -> Date {
        self.zone.to_datetime(at).date()
    }

    /// The periods that begin from the day before `at` to `days_ahead` after it.
    fn periods<'a>(
        &'a self,
        hours: &'a [Hours],
        at: Timestamp,
        days_ahead: i64,
    ) -> impl Iterator<Item = Range<Timestamp>> + 'a {
        let today = self.date(at);
        (-1..=days_ahead).filter_map(move |days| today.checked_add(days.days()).ok()).flat_map(move |date| {
            let is_holiday = self.holidays.iter().any(|holiday| holiday.0.contains(&date));
            let day = if is_holiday { HOLIDAY } else { date.weekday().to_monday_zero_offset() as usize };
            let moment = move |minutes| {
                let local = date
                    .to_datetime(Time::midnight())
                    .checked_add(SignedDuration::from_mins(minutes))
                    .ok()?;
                self.moment(local)
            };
            hours
                .iter()
                .filter(move |it| it.days[day])
                .filter_map(move |it| Some(moment(it.minutes.start)?..moment(it.minutes.end)?))
        })
    }

    /// When the site's clocks first show this time or, if they skip it, a later one.
    pub fn moment(&self, local: DateTime) -> Option<Timestamp> {
        let reading = self.zone.to_ambiguous_timestamp(local);
        let is_skipped = matches!(reading.offset(), AmbiguousOffset::Gap { .. });
        let earlier = reading.earlier().ok()?;
        if is_skipped {
            self.zone.following(earlier).next().map(|jump| jump.timestamp())
        } else {
            Some(earlier)
        }
    }

    /// Whether each schedule is on.
    pub fn states(&self, at: Timestamp) -> Vec<bool> {
        let is_on = move |hours: &Vec<Hours>| self.periods(hours, at, 0).any(|period| period.contains(&at));
        self.schedules.iter().map(is_on).collect()
    }

    /// No schedule changes and no tag expires after `at` and before this. `None` if none ever will.
    pub fn next_look(&self, at: Timestamp) -> Option<Timestamp> {
        let ends = self
            .schedules
            .iter()
            .flat_map(|hours| self.periods(hours, at, 2))
            .flat_map(|period| [period.start, period.end]);
        let tomorrow =
            at.checked_add(SignedDuration::from_hours(24)).ok().filter(|_| !self.schedules.is_empty());
        let last_day = self.last_days.range(self.date(at)..).next();
        let expiry = last_day.and_then(|day| self.moment(day.tomorrow().ok()?.into()));
        ends.chain(expiry).filter(|&end| end > at).chain(tomorrow).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calendar(hours: &[&str], holidays: &[&str]) -> Calendar {
        Calendar {
            zone: TimeZone::get("Europe/Berlin").unwrap(),
            holidays: holidays.iter().map(|text| Holiday::try_from(text.to_string()).unwrap()).collect(),
            last_days: BTreeSet::new(),
            schedules: vec![hours.iter().map(|text| Hours::try_from(text.to_string()).unwrap()).collect()],
        }
    }

    /// Each change from `from` on, in UTC, found by following `next_look`.
    fn changes(calendar: &Calendar, from: &str, count: usize) -> Vec<String> {
        let is_on = |at| calendar.states(at)[0];
        let looks =
            std::iter::successors(Some(format!("{from}Z").parse().unwrap()), |&at| calendar.next_look(at))
                .skip(1);
        let changes = looks.filter(|&at: &Timestamp| is_on(at) != is_on(at - SignedDuration::from_millis(1)));
        changes
            .take(count)
            .map(|at| format!("{} {}", if is_on(at) { "on" } else { "off" }, at.strftime("%m-%d %H:%M")))
            .collect()
    }

    #[test]
    fn local_hours_hold_across_a_change_of_the_clocks() {
        let office = calendar(&["Mon-Fri 08:00-18:00"], &[]);
        assert_eq!(
            changes(&office, "2027-03-26T00:00", 4),
            ["on 03-26 07:00", "off 03-26 17:00", "on 03-29 06:00", "off 03-29 16:00"]
        );
    }

    #[test]
    fn an_hour_that_is_skipped_or_repeated_gives_one_period() {
        let night = calendar(&["Sun 01:30-02:30"], &[]);
        assert_eq!(
            changes(&night, "2027-03-27T12:00", 3),
            ["on 03-28 00:30", "off 03-28 01:00", "on 04-03 23:30"]
        );
        let morning = calendar(&["Sun 02:30-03:15"], &[]);
        assert_eq!(changes(&morning, "2027-03-27T12:00", 2), ["on 03-28 01:00", "off 03-28 01:15"]);
        assert_eq!(
            changes(&night, "2027-10-30T12:00", 3),
            ["on 10-30 23:30", "off 10-31 00:30", "on 11-07 00:30"]
        );
    }

    #[test]
    fn a_holiday_has_only_its_own_hours_and_a_night_belongs_to_its_evening() {
        let shifts = calendar(&["thursday – fri 22:00 - 6:00", "Holiday 10:00-12:00"], &["2027-01-01"]);
        assert_eq!(
            changes(&shifts, "2026-12-31T00:00", 5),
            ["on 12-31 21:00", "off 01-01 05:00", "on 01-01 09:00", "off 01-01 11:00", "on 01-07 21:00"]
        );
    }

    #[test]
    fn whole_days_join_up_and_a_long_closure_is_waited_out() {
        let weekend = calendar(&["Sat-Mon 00:00-24:00"], &["2027-01-05..2027-02-28"]);
        assert_eq!(
            changes(&weekend, "2027-01-01T00:00", 3),
            ["on 01-01 23:00", "off 01-04 23:00", "on 02-28 23:00"]
        );
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for text in [
            "",
            "Mon",
            "08:00-18:00",
            "Mo 08:00-18:00",
            "Mon 8-18",
            "Mon 08:00-08:00",
            "Mon 08:60-10:00",
            "Mon 8:00-6:00pm",
            "Mon 24:00-01:00",
        ] {
            assert!(Hours::try_from(text.to_owned()).is_err(), "{text}");
        }
        for text in ["01/02/2027", "2027-02-30", "2027-03-02..2027-03-01"] {
            assert!(Holiday::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
