//! Which device a site's path stands for. USB numbers change at a reboot, and sites are corrected.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use netwright_model::site::Site;

use super::port::{Occupant, Occupants};

/// The ports of the site that was last deployed, and the devices that were found for them.
#[derive(Default)]
pub struct Claims {
    /// Each reader's port by its role, and the coordinator's under `None`.
    paths: BTreeMap<Option<String>, PathBuf>,
    pub occupants: Occupants,
}

impl Claims {
    pub fn new(site: &Site, occupants: Occupants) -> Self {
        let paths = site.ports_in_use().map(|(role, path)| (role.map(str::to_owned), path.to_owned()));
        Self { paths: paths.collect(), occupants }
    }

    /// Whether a role or the coordinator has moved to this path or from it.
    pub fn is_corrected(&self, path: &Path, site: &Site) -> bool {
        site.ports_in_use().any(|(name, new)| {
            self.paths
                .get(&name.map(str::to_owned))
                .is_some_and(|old| old != new && (old == path || new == path))
        })
    }

    /// What to look for at a path of the next site. One that was left as it was still stands for its
    /// device, under whatever number; a corrected one means what is there now.
    pub fn occupant(&self, path: &Path, site: &Site) -> Occupant {
        let known = self.occupants.get(path).cloned().unwrap_or_default();
        Occupant { usb: known.usb.filter(|_| !self.is_corrected(path, site)), ..known }
    }

    /// Each role to which the site gives the reader that another has had, with that other.
    pub fn exchanges(&self, site: &Site) -> Vec<[String; 2]> {
        let device = |path| self.occupants.get(path).cloned().unwrap_or_default().device(path);
        let before: Vec<_> = self.paths.iter().map(|(name, path)| (name, device(path))).collect();
        let exchange = |(role, path, _): (&str, &Path, _)| {
            let next = Some(self.occupant(path, site).or_successor().device(path)?);
            let had = before.iter().find(|(_, device)| *device == next)?.0.clone()?;
            (had != role).then(|| [role.to_owned(), had])
        };
        site.readers().filter_map(exchange).collect()
    }
}

#[cfg(test)]
mod tests;
