//! How a port's modem lines are used. Raising DTR helps some boards and resets others.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Site, SiteProblem};
use crate::design::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortSettings {
    /// As `coordinator` or a reader's `port` has it.
    pub path: PathBuf,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dtr: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rts_cts: Option<bool>,
}

/// `None` leaves it to the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    pub dtr: Option<bool>,
    pub rts_cts: Option<bool>,
}

impl Site {
    pub fn pins(&self, port: &Path) -> Pins {
        let settings = self.ports.iter().find(|it| it.path == port);
        settings.map_or_else(Pins::default, |it| Pins { dtr: it.dtr, rts_cts: it.rts_cts })
    }

    /// Each reader's port with its role, and the coordinator's with `None`.
    pub fn ports_in_use(&self) -> impl Iterator<Item = (Option<&str>, &Path)> {
        let readers = self.readers().map(|(role, port, _)| (Some(role), port));
        readers.chain(self.coordinator.as_deref().map(|port| (None, port)))
    }

    /// Settings that would have no effect.
    pub(super) fn port_problems(&self) -> impl Iterator<Item = SiteProblem> {
        self.ports.iter().enumerate().filter_map(|(index, PortSettings { path, .. })| {
            if self.ports[..index].iter().any(|earlier| earlier.path == *path) {
                return Some(SiteProblem::Repeated(path.display().to_string()));
            }
            self.ports_in_use().all(|(_, port)| port != path).then(|| SiteProblem::UnusedPort(path.clone()))
        })
    }
}
