//! A scenario: timed inputs and expectations, which the simulator runs as a design's test.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use serde::{Deserialize, Serialize};

use crate::design::is_default;
use crate::device::{Amount, DeviceEvent, DeviceState, Quantity};
use crate::label::{duration_text, parse_duration};
use crate::ron_file::{self, Format};
use crate::site::Cells;
use crate::tag::TagId;
use crate::text_file::{Cause, FileError};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    /// The site's local time at the start; [`Scenario::START`] if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<LocalTime>,
    /// Orders the agents' steps by chance, instead of as a node would.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// A reader, and the tag shown to it.
    Show(String, TagId),
    /// A reader, a list, and which of that list's valid tags is shown, counted from 1.
    ShowOneOf(String, String, usize),
    /// A reader, and the tag taken away from it.
    Remove(String, TagId),
    /// A device, and the state that it now has.
    Report(String, DeviceState),
    /// A device, one of its readings, and the value that this now has.
    Measure(String, Quantity, Amount),
    /// The same, for a reading that now has no value.
    Blank(String, Quantity),
    /// A button, and what it sends.
    Press(String, DeviceEvent),
    /// An operator's input.
    Send(String),
    /// A table of the site, and cells of a record that is added or changed, with its key among them.
    Put(String, Cells),
    /// A person, perhaps as `Door[2].porter` or `nurse[3]`, and their answer to the oldest open question that has such an answer.
    Answer(String, String),
    /// A device goes offline, and its commands fail.
    Silence(String),
    Mend(String),
    /// An actuator's command ends at once: done, or else failed.
    End(String, bool),
    /// The node is down for so long, and resumes.
    Restart(Lasting),
    Wait(Lasting),
    /// Of the steps that the agents could take next, the one with this cause.
    Take(String),
    /// A condition that is true now.
    Expect(String),
    /// A condition that comes true in time. The clock stops when it does.
    Within(Lasting, String),
    /// A condition that stays true for so long.
    For(Lasting, String),
    /// Part of a line that has been logged since the last line that was expected.
    Logged(String),
    /// A person, as in `occupant[2]`, and a part of each question that is open to them, oldest first.
    Asked(String, Vec<String>),
    /// The same, of each alert that they have got since their alerts were last expected.
    Told(String, Vec<String>),
    /// The same, of each task that they have.
    Tasks(String, Vec<String>),
}

/// Milliseconds, written as in a label: `1.5s`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Lasting(pub u64);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a duration such as 500ms, 5s, 2min, 1h or 3d")]
pub struct BadDuration(String);

impl TryFrom<String> for Lasting {
    type Error = BadDuration;

    fn try_from(text: String) -> Result<Self, BadDuration> {
        parse_duration(&text).map(Self).ok_or(BadDuration(text))
    }
}

impl From<Lasting> for String {
    fn from(Lasting(millis): Lasting) -> Self {
        duration_text(millis)
    }
}

/// A date and a time on the site's clocks, so with no offset or zone of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "DateTime")]
pub struct LocalTime(pub DateTime);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a local time such as 2027-01-04 12:00; the time zone is the site's")]
pub struct BadLocalTime(String);

impl TryFrom<String> for LocalTime {
    type Error = BadLocalTime;

    fn try_from(text: String) -> Result<Self, BadLocalTime> {
        let pieces = Pieces::parse(text.trim()).ok();
        let local = pieces.filter(|it| it.offset().is_none() && it.time_zone_annotation().is_none());
        let local = local.map(|it| Self(it.date().to_datetime(it.time().unwrap_or_default())));
        local.ok_or(BadLocalTime(text))
    }
}

impl From<LocalTime> for DateTime {
    fn from(LocalTime(time): LocalTime) -> Self {
        time
    }
}

impl Format for Scenario {
    const NAME: &'static str = "Scenario";
    const VERSION: u32 = 1;
}

impl Default for Scenario {
    fn default() -> Self {
        Self { version: Self::VERSION, about: String::new(), start: None, seed: None, steps: Vec::new() }
    }
}

/// As in a file.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&ron_file::part_to_text(self).ok_or(fmt::Error)?)
    }
}

impl Step {
    pub fn is_expectation(&self) -> bool {
        matches!(self, Self::Logged(_)) || self.condition().is_some() || self.expected_of_person().is_some()
    }

    pub fn expected_of_person(&self) -> Option<(&str, &[String])> {
        match self {
            Self::Asked(whom, parts) | Self::Told(whom, parts) | Self::Tasks(whom, parts) => {
                Some((whom, parts))
            }
            _ => None,
        }
    }

    pub fn condition(&self) -> Option<&str> {
        match self {
            Self::Expect(condition) | Self::Within(_, condition) | Self::For(_, condition) => Some(condition),
            _ => None,
        }
    }
}

impl Scenario {
    /// Noon on a Monday.
    pub const START: DateTime = DateTime::constant(2027, 1, 4, 12, 0, 0, 0);

    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(ron_file::read(path)?.0)
    }

    /// Makes the file's folder if need be. The comments of a scenario that is there already are kept.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|error| Cause::Io(error).in_file(path))?;
        let earlier = ron_file::read::<Self>(path).map(|(_, text)| text).unwrap_or_default();
        ron_file::write(path, self, &earlier)
    }

    /// Where a design's scenarios are: `door.scenarios` for `door.ron`.
    pub fn folder_beside(design: &Path) -> PathBuf {
        design.with_extension("scenarios")
    }

    /// The files of a design's scenarios, by name.
    pub fn all_beside(design: &Path) -> Result<Vec<PathBuf>, FileError> {
        let folder = Self::folder_beside(design);
        ron_file::files_in(&folder).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Ok(Vec::new()),
            _ => Err(Cause::Io(error).in_file(&folder)),
        })
    }
}
