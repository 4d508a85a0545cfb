//! What this machine remembers of gateways: which it has deployed to, and where each name went last.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use netwright_model::{site::Host, text_file};

use super::{Home, HomeError, home::in_file};

/// One on each line.
fn read(path: &Path) -> Result<BTreeSet<Host>, HomeError> {
    let hosts = || match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
        text => text?.split_whitespace().map(|host| host.parse().map_err(io::Error::other)).collect(),
    };
    hosts().map_err(in_file(path))
}

fn write<'a>(path: &Path, hosts: impl IntoIterator<Item = &'a Host>) -> Result<(), HomeError> {
    let text: String = hosts.into_iter().map(|host| format!("{host}\n")).collect();
    text_file::write(path, text).map_err(io::Error::other).map_err(in_file(path))
}

impl Home {
    fn host_file(&self) -> PathBuf {
        self.folder().join("host")
    }

    fn gateways_file(&self) -> PathBuf {
        self.root().join("gateways")
    }

    /// The gateway of the last deployment to a node of this name, unless that was to this machine.
    pub fn last_host(&self) -> Result<Option<Host>, HomeError> {
        Ok(read(&self.host_file())?.pop_first())
    }

    pub(super) fn set_last_host(&self, host: Option<&Host>) -> Result<(), HomeError> {
        if self.last_host().is_ok_and(|last| last.as_ref() == host) {
            return Ok(());
        }
        self.create()?;
        write(&self.host_file(), host)
    }

    /// Every gateway that any of the user's nodes was deployed to from here.
    pub fn gateways(&self) -> Result<BTreeSet<Host>, HomeError> {
        read(&self.gateways_file())
    }

    pub(super) fn note_gateway(&self, host: &Host) -> Result<(), HomeError> {
        self.create()?;
        self.edit_gateways(|hosts| hosts.insert(host.clone())).map(drop)
    }

    /// Says whether it was known. The names that stood for its nodes stand for this machine's again.
    pub fn forget_gateway(&self, host: &Host) -> Result<bool, HomeError> {
        for home in self.all()? {
            if home.last_host()?.as_ref() == Some(host) {
                home.set_last_host(None)?;
            }
        }
        Ok(self.gateways()?.contains(host) && self.edit_gateways(|hosts| hosts.remove(host))?)
    }

    /// `edit` says whether it has changed anything.
    fn edit_gateways(&self, edit: impl FnOnce(&mut BTreeSet<Host>) -> bool) -> Result<bool, HomeError> {
        // Of two deployments at once, the later would drop the earlier's gateway.
        let lock = File::open(self.root()).and_then(|folder| folder.lock().map(|()| folder));
        let _lock = lock.map_err(in_file(self.root()))?;
        let mut hosts = self.gateways()?;
        let has_changed = edit(&mut hosts);
        if has_changed {
            write(&self.gateways_file(), &hosts)?;
        }
        Ok(has_changed)
    }
}
