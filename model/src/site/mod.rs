//! A site: the ports and addresses that fill a design's roles, the tags in its lists, and its calendar.
//!
//! A site may hold more than one design needs, so that several designs can share it.

mod address;
mod broker;
mod calendar;
mod fit;
mod host;
mod mqtt;
mod nodes;
mod people;
mod pins;
mod reader;
mod records;
mod sense;
mod tags;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use address::{Address, BadIeee, Function, Ieee};
pub use broker::{BadBroker, Broker};
pub use calendar::{BadCalendar, Calendar, Holiday, Hours, InDoubt, Schedule};
pub use fit::{BAUDS, ENDPOINTS, Location, SiteProblem, UHF_POWERS};
pub use host::{BadHost, Host};
pub use mqtt::{BRIDGE_BASE, BadMapping, Mapping, NUMBER, Payloads, Reading, directory_topic};
pub use nodes::Node;
pub use people::{PageSettings, PeopleProblem, Person, is_loopback};
pub use pins::{Pins, PortSettings};
pub use reader::{Reader, ReaderKind, Region, UHF_POWER};
pub use records::{BadRow, Cells, Put, Records};
pub use tags::{Enrolled, Lapse, Tag, TagList, Unreadable};

use crate::design::is_default;
use crate::device::DeviceState;
use crate::program::{Digest, Program};
use crate::ron_file::{self, Format};
use crate::tag::TagId;
use crate::text_file::FileError;

/// The speed of most EM4100 readers.
pub const READER_BAUD: u32 = 9600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    version: u32,
    /// The gateway that the node runs on, and that has the ports. Without one, that is this machine.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<Host>,
    /// The ZigBee stick's port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coordinator: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub broker: Option<Broker>,
    /// Empty if one node runs all the agents.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Vec<Node>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub roles: Vec<Binding>,
    /// Only for a port whose modem lines need other than the usual handling.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<PortSettings>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lists: Vec<TagList>,
    /// Such as `Europe/Berlin`; needed only with schedules or expiry dates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub holidays: Vec<Holiday>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub schedules: Vec<Schedule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tables: Vec<Records>,
    /// Without it the node listens on no network port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub page: Option<PageSettings>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub persons: Vec<Person>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub name: String,
    pub device: Device,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Device {
    Em4100 {
        port: PathBuf,
        #[serde(default = "reader_baud")]
        baud: u32,
    },
    Pn532 {
        port: PathBuf,
    },
    /// Or an M100.
    R200 {
        port: PathBuf,
        region: Region,
        /// In dBm.
        #[serde(default = "uhf_power")]
        power: u8,
    },
    Zigbee {
        address: Ieee,
        #[serde(default = "first_endpoint")]
        endpoint: u8,
    },
    /// A ZigBee relay that works a lock, a siren or the like.
    Relay {
        address: Ieee,
        #[serde(default = "first_endpoint")]
        endpoint: u8,
        /// The role's state while the relay is on. It has no default: a strike unlocks, and a magnet locks.
        on: DeviceState,
    },
    /// Any device that speaks through the site's broker. An empty topic is none.
    Mqtt {
        #[serde(default, skip_serializing_if = "is_default")]
        state: String,
        #[serde(default, skip_serializing_if = "is_default")]
        command: String,
        #[serde(default, skip_serializing_if = "is_default")]
        availability: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        payloads: Box<Payloads>,
    },
    /// A device that Zigbee2MQTT has, under its friendly name.
    Zigbee2Mqtt {
        name: String,
        /// If the `base_topic` is not the usual one.
        #[serde(default, skip_serializing_if = "is_default")]
        base: Option<String>,
        /// Such as `l2`, on a device with several.
        #[serde(default, skip_serializing_if = "is_default")]
        endpoint: String,
        /// In place of the one that is usual for the role.
        #[serde(default, skip_serializing_if = "is_default")]
        property: String,
        /// If it is a relay: the role's state while that is on.
        #[serde(default, skip_serializing_if = "is_default")]
        on: Option<DeviceState>,
    },
    /// An emulator inside the node, beside the real devices.
    Emulated,
}

/// As a site file has it.
impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let on_one_line = ron::ser::PrettyConfig::new().compact_structs(true);
        f.write_str(&ron::ser::to_string_pretty(self, on_one_line).map_err(|_| std::fmt::Error)?)
    }
}

fn reader_baud() -> u32 {
    READER_BAUD
}

fn uhf_power() -> u8 {
    UHF_POWER
}

fn first_endpoint() -> u8 {
    1
}

impl Format for Site {
    const NAME: &'static str = "Site";
    const VERSION: u32 = 1;
}

impl Default for Site {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            host: None,
            coordinator: None,
            broker: None,
            nodes: Vec::new(),
            roles: Vec::new(),
            ports: Vec::new(),
            lists: Vec::new(),
            time_zone: None,
            holidays: Vec::new(),
            schedules: Vec::new(),
            tables: Vec::new(),
            page: None,
            persons: Vec::new(),
        }
    }
}

impl Site {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(ron_file::read(path)?.0)
    }

    /// Where a design's site is looked for: `door.site.ron` for `door.ron`.
    pub fn path_beside(design: &Path) -> PathBuf {
        design.with_extension("site.ron")
    }

    /// Whether anything has that name. A link that leads nowhere is then a site that cannot be read.
    pub fn is_at(path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    /// The site that was named, or else the one beside the design, if it is there.
    pub fn find(named: Option<&Path>, design: Option<&Path>) -> Option<PathBuf> {
        named.map(Path::to_owned).or_else(|| design.map(Self::path_beside).filter(|path| Self::is_at(path)))
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self)
    }

    /// One made-up tag in each of the program's lists, to show to emulated readers, and office hours
    /// in UTC for each schedule. Its tables are empty.
    pub fn invented_for(program: &Program) -> Self {
        let list = |(name, number): (&String, u32)| {
            let id = TagId::from_bytes(&[&[0xE0], &number.to_be_bytes()[..]].concat());
            TagList {
                name: name.clone(),
                tags: vec![Tag { holder: format!("Card {number}"), ..Tag::new(id) }],
            }
        };
        let schedule =
            |name: &String| Schedule { name: name.clone(), hours: Hours::of_an_office(), in_doubt: None };
        Self {
            lists: program.lists.iter().zip(1..).map(list).collect(),
            time_zone: Some("UTC".to_owned()),
            schedules: program.schedules.iter().map(schedule).collect(),
            tables: program.tables.iter().map(Records::empty).collect(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests;
