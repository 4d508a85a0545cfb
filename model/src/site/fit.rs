//! Whether a site supplies what a program needs.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::{
    Address, BadBroker, BadMapping, Broker, Calendar, Device, Function, InDoubt, Mapping, PeopleProblem,
    Reader, Site, TagList, Unreadable,
};
use crate::device::{DeviceKind, DeviceState};
use crate::problem::nearest;
use crate::program::{Program, Role};

pub const UHF_POWERS: std::ops::RangeInclusive<u8> = 5..=26;
pub const BAUDS: std::ops::RangeInclusive<u32> = 300..=1_000_000;
pub const ENDPOINTS: std::ops::RangeInclusive<u8> = 1..=240;

/// Where the device that fills a role is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Reader { port: PathBuf, reader: Reader },
    Zigbee { port: PathBuf, function: Function },
    Topics { broker: Arc<Broker>, mapping: Arc<Mapping> },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SiteProblem {
    #[error("the {} `{name}` is not in `roles`{}", kind.noun(), hint(near))]
    Unbound { name: String, kind: DeviceKind, near: Option<String> },
    #[error(
        "the list `{name}` is not in `lists` (if it is meant to be empty, give it `tags: []`){}",
        hint(near)
    )]
    MissingList { name: String, near: Option<String> },
    #[error("the schedule `{name}` is not in `schedules`{}", hint(near))]
    MissingSchedule { name: String, near: Option<String> },
    #[error(
        "the schedule `{0}` needs `in_doubt: Off` or `in_doubt: On`: what it safely counts as while the clock may be wrong, as after a power cut"
    )]
    NoStateInDoubt(String),
    #[error("the table `{name}` is not in `tables`{}", hint(near))]
    MissingTable { name: String, near: Option<String> },
    #[error("the table {0}: {1}")]
    BadRecord(String, String),
    #[error("there are schedules or expiry dates, but no `time_zone`: give one such as \"Europe/Berlin\"")]
    NoTimeZone,
    #[error("`{0}` is not a time zone such as \"Europe/Berlin\"")]
    BadTimeZone(String),
    #[error("`{0}` is given more than once")]
    Repeated(String),
    #[error("`{name}` is a {}, so its device must be written {}", kind.noun(), example(*kind))]
    WrongKind { name: String, kind: DeviceKind },
    #[error("`{name}` is a {}, which is never {on}: `on` is its state while the relay is on", kind.noun())]
    BadWiring { name: String, kind: DeviceKind, on: DeviceState },
    #[error("`{0}` and `{1}` are bound to the same device")]
    SharedDevice(String, String),
    #[error("the reader `{0}` is on the coordinator's port")]
    ReaderOnCoordinator(String),
    #[error("there are ZigBee devices, but no `coordinator`: give the stick's port")]
    NoCoordinator,
    #[error("the site has `nodes`, so its `{0}` belongs in one of them")]
    ForEachNode(&'static str),
    #[error("the nodes {0} and {1} are on one machine, so they cannot both have {2}")]
    SharedPort(String, String, String),
    #[error("its `nodes` are not those that the design was verified for")]
    OtherPlacement,
    #[error(transparent)]
    Broker(BadBroker),
    #[error("the device of `{0}` does not fit: {1}")]
    Mapping(String, BadMapping),
    #[error("the port `{}` is not a full path, such as /dev/ttyUSB0", .0.display())]
    RelativePort(PathBuf),
    #[error("`ports` has settings for `{}`, which is neither the coordinator's port nor a reader's", .0.display())]
    UnusedPort(PathBuf),
    #[error("`{0}` has the baud rate {1}; readers use 9600 or 2400")]
    BadBaud(String, u32),
    #[error("`{0}` has the endpoint {1}; endpoints run from 1 to 240")]
    BadEndpoint(String, u8),
    #[error("`{0}` has the power {1}; UHF readers take 5 to 26 dBm")]
    BadPower(String, u8),
    #[error("in the list `{0}`, {1}")]
    UnreadableTag(String, Unreadable),
    #[error(transparent)]
    People(PeopleProblem),
}

fn hint(near: &Option<String>) -> String {
    near.as_ref().map(|near| format!("; is `{near}` a slip for it?")).unwrap_or_default()
}

fn example(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::TagReader => "Em4100(port: \"…\"), Pn532(port: \"…\") or R200(port: \"…\", region: …)",
        _ => "Zigbee(address: \"…\")",
    }
}

impl Location {
    pub fn port(&self) -> Option<&Path> {
        match self {
            Self::Reader { port, .. } | Self::Zigbee { port, .. } => Some(port),
            Self::Topics { .. } => None,
        }
    }

    /// Whether nothing is known of the device but that its port is open.
    pub fn is_bare_port(&self) -> bool {
        matches!(self, Self::Reader { .. })
    }

    pub fn function(&self) -> Option<Function> {
        match self {
            Self::Reader { .. } | Self::Topics { .. } => None,
            Self::Zigbee { function, .. } => Some(*function),
        }
    }

    /// Whether two roles could not have both, if they are on one port.
    pub fn clashes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Topics { broker, mapping }, Self::Topics { broker: theirs, mapping: other }) => {
                broker.to_string() == theirs.to_string() && mapping.clashes_with(other)
            }
            (Self::Topics { .. }, _) | (_, Self::Topics { .. }) => false,
            _ => self.function().zip(other.function()).is_none_or(|(own, other)| own.clashes_with(other)),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reader { port, .. } => port.display().fmt(f),
            Self::Zigbee { function, .. } => function.address.fmt(f),
            Self::Topics { mapping, .. } => mapping.topic().fmt(f),
        }
    }
}

impl Site {
    /// Whether the role is bound to an emulator, and to nothing else.
    pub fn emulates(&self, role: &str) -> bool {
        let devices = self.roles.iter().filter(|binding| binding.name == role).map(|binding| &binding.device);
        devices.eq([&Device::Emulated])
    }

    /// One location for each of the program's roles that is not emulated, or every problem with them.
    pub fn locations(&self, program: &Program) -> Result<Vec<Location>, Vec<SiteProblem>> {
        let mut found: Vec<(&str, Location)> = Vec::new();
        let mut problems: Vec<_> = self.port_problems().collect();
        for role in program.roles.iter().filter(|role| !self.emulates(&role.name)) {
            let problem = match self.locate(role, program) {
                Ok(location) => {
                    let is_same =
                        |other: &Location| other.port() == location.port() && other.clashes_with(&location);
                    let sharer = found.iter().find(|(_, other)| is_same(other)).map(|(name, _)| *name);
                    found.push((&role.name, location));
                    sharer.map(|other| SiteProblem::SharedDevice(other.to_owned(), role.name.clone()))
                }
                Err(problem) => Some(problem),
            };
            problems.extend(problem.filter(|problem| !problems.contains(problem)));
        }
        if problems.is_empty() {
            Ok(found.into_iter().map(|(_, location)| location).collect())
        } else {
            Err(problems)
        }
    }

    fn locate(&self, role: &Role, program: &Program) -> Result<Location, SiteProblem> {
        let (name, kind) = (role.name.clone(), role.kind);
        let is_wanted = |other: &str| program.roles.iter().any(|role| role.name == other);
        let missing = |near| SiteProblem::Unbound { name: name.clone(), kind, near };
        let binding = only(&self.roles, |binding| &binding.name, &name, is_wanted, missing)?;
        if let Some(mapping) = binding.device.mapping(kind) {
            let mapping = Arc::new(mapping.map_err(|cause| SiteProblem::Mapping(name, cause))?);
            let broker = Arc::new(self.broker.clone().unwrap_or_default());
            return self.broker_problem().map_or(Ok(Location::Topics { broker, mapping }), Err);
        }
        let location = match (&binding.device, kind) {
            (device, DeviceKind::TagReader) => match device.reader() {
                None => return Err(SiteProblem::WrongKind { name, kind }),
                Some((_, Reader::Em4100 { baud })) if !BAUDS.contains(&baud) => {
                    return Err(SiteProblem::BadBaud(name, baud));
                }
                Some((_, Reader::R200 { power, .. })) if !UHF_POWERS.contains(&power) => {
                    return Err(SiteProblem::BadPower(name, power));
                }
                Some((port, _)) if self.coordinator.as_deref() == Some(port) => {
                    return Err(SiteProblem::ReaderOnCoordinator(name));
                }
                Some((port, reader)) => Location::Reader { port: port.to_owned(), reader },
            },
            (&Device::Zigbee { address: ieee, endpoint }, _) => self
                .on_the_network(name, Function { address: Address { ieee, endpoint }, kind, relay: None })?,
            (&Device::Relay { address: ieee, endpoint, on }, _) if kind.suits_a_relay() => {
                if !kind.can_be(on) {
                    return Err(SiteProblem::BadWiring { name, kind, on });
                }
                self.on_the_network(
                    name,
                    Function { address: Address { ieee, endpoint }, kind, relay: Some(on) },
                )?
            }
            _ => return Err(SiteProblem::WrongKind { name, kind }),
        };
        // The node outlives the folder that it was deployed from.
        match location.port() {
            Some(port) if !port.has_root() => Err(SiteProblem::RelativePort(port.into())),
            _ => Ok(location),
        }
    }

    fn on_the_network(&self, name: String, function: Function) -> Result<Location, SiteProblem> {
        if !ENDPOINTS.contains(&function.address.endpoint) {
            return Err(SiteProblem::BadEndpoint(name, function.address.endpoint));
        }
        Ok(Location::Zigbee { port: self.coordinator.clone().ok_or(SiteProblem::NoCoordinator)?, function })
    }

    pub fn in_doubt(&self, schedule: &str) -> Option<InDoubt> {
        self.schedules.iter().find(|it| it.name == schedule)?.in_doubt
    }

    /// The schedules by which a wrong clock could move a real actuator.
    pub fn undecided_schedules(&self, program: &Program) -> Vec<SiteProblem> {
        let moves_any =
            program.roles.iter().any(|role| role.kind.is_actuator() && !self.emulates(&role.name));
        let used = self.schedules.iter().filter(|it| moves_any && program.schedules.contains(&it.name));
        used.filter(|it| it.in_doubt.is_none())
            .map(|it| SiteProblem::NoStateInDoubt(it.name.clone()))
            .collect()
    }

    /// The program's schedules, or every problem with them.
    pub fn calendar_for(&self, program: &Program) -> Result<Calendar, Vec<SiteProblem>> {
        let (mut schedules, mut problems) = (Vec::new(), Vec::new());
        for name in &program.schedules {
            let is_wanted = |other: &str| program.schedules.iter().any(|schedule| schedule == other);
            let missing = |near| SiteProblem::MissingSchedule { name: name.clone(), near };
            match only(&self.schedules, |schedule| &schedule.name, name, is_wanted, missing) {
                Ok(schedule) => schedules.push(schedule.hours.clone()),
                Err(problem) => problems.push(problem),
            }
        }
        let last_days: BTreeSet<_> = self.entries().filter_map(|tag| tag.expires).collect();
        let zone = match &self.time_zone {
            Some(name) => TimeZone::get(name.trim())
                .ok()
                .filter(|zone| !zone.is_unknown())
                .ok_or_else(|| SiteProblem::BadTimeZone(name.clone())),
            None if program.schedules.is_empty() && last_days.is_empty() => Ok(TimeZone::UTC),
            None => Err(SiteProblem::NoTimeZone),
        };
        match zone {
            Ok(zone) if problems.is_empty() => {
                Ok(Calendar { zone, holidays: self.holidays.clone(), schedules, last_days })
            }
            zone => Err(problems.into_iter().chain(zone.err()).collect()),
        }
    }

    /// Each of the program's lists, in its order, or every problem with them.
    pub fn lists_for(&self, program: &Program) -> Result<Vec<&TagList>, Vec<SiteProblem>> {
        let (mut lists, mut problems) = (Vec::new(), Vec::new());
        for name in &program.lists {
            let is_wanted = |other: &str| program.lists.iter().any(|list| list == other);
            let missing = |near| SiteProblem::MissingList { name: name.clone(), near };
            match only(&self.lists, |list| &list.name, name, is_wanted, missing) {
                Ok(list) => {
                    let (readers, in_use) =
                        (self.reader_kinds(), list.tags.iter().filter(|tag| !tag.revoked));
                    let unreadable = in_use.filter_map(|tag| Unreadable::by(&readers, &tag.id));
                    problems.extend(unreadable.map(|it| SiteProblem::UnreadableTag(name.clone(), it)));
                    lists.push(list);
                }
                Err(problem) => problems.push(problem),
            }
        }
        if problems.is_empty() { Ok(lists) } else { Err(problems) }
    }
}

/// The one item of that name. For a missing one, `missing` is given the nearest name that the
/// program has no other use for.
pub(super) fn only<'a, T>(
    items: &'a [T],
    name_of: impl Fn(&'a T) -> &'a str,
    name: &str,
    is_wanted: impl Fn(&str) -> bool,
    missing: impl FnOnce(Option<String>) -> SiteProblem,
) -> Result<&'a T, SiteProblem> {
    let mut named = items.iter().filter(|item| name_of(item) == name);
    match (named.next(), named.next()) {
        (Some(item), None) => Ok(item),
        (Some(_), Some(_)) => Err(SiteProblem::Repeated(name.to_owned())),
        (None, _) => {
            let spare = items.iter().map(&name_of).filter(|other| !is_wanted(other));
            Err(missing(nearest(name, spare).map(str::to_owned)))
        }
    }
}
