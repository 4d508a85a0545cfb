//! What this machine remembers of gateways: which it has deployed to, and where each name went last.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use netwright_model::{program::Digest, site::Host, text_file};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Home, HomeError, NodeName, home::in_file};
use crate::os;

/// Each gateway, with the names that stand for its nodes.
type Whereabouts = BTreeMap<Host, Vec<NodeName>>;

/// One of the nodes that a name stands for, in the order of the program's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    pub host: Option<Host>,
    pub roles: Vec<String>,
    /// The operator's inputs that its agents take.
    pub inputs: Vec<String>,
    /// The program with which it joined the others, while that is the present one. What it ran before is not what they did.
    pub joined_with: Option<Digest>,
}

/// A node that a name has stood for. It keeps its persons' links, and may be used again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Former {
    pub node: NodeName,
    pub host: Option<Host>,
    /// Until it has confirmed that it stopped.
    pub may_run: bool,
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, HomeError> {
    let read = || match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        json => Ok(serde_json::from_slice(&json?)?),
    };
    read().map_err(in_file(path))
}

fn write(path: &Path, value: &impl Serialize) -> Result<(), HomeError> {
    let write = || text_file::write(path, serde_json::to_vec_pretty(value)?).map_err(io::Error::other);
    write().map_err(in_file(path))
}

impl Home {
    fn whereabouts_file(&self) -> PathBuf {
        self.root().join("gateways.json")
    }

    fn members_file(&self) -> PathBuf {
        self.folder().join("members")
    }

    /// Empty unless the last deployment under this name was to a split site.
    pub(super) fn members(&self) -> Result<Vec<Member>, HomeError> {
        read(&self.members_file())
    }

    pub(super) fn set_members(&self, members: &[Member]) -> Result<(), HomeError> {
        if members.is_empty() && !self.members_file().exists() {
            return Ok(());
        }
        self.create()?;
        write(&self.members_file(), &members)
    }

    pub(super) fn formers(&self) -> Result<Vec<Former>, HomeError> {
        read(&self.folder().join("former"))
    }

    /// In place of what was noted of the same nodes.
    pub(super) fn note_formers(&self, news: Vec<Former>) -> Result<(), HomeError> {
        if news.is_empty() {
            return Ok(());
        }
        let mut all = self.formers()?;
        all.retain(|old| news.iter().all(|new| (&new.node, &new.host) != (&old.node, &old.host)));
        all.extend(news);
        self.create()?;
        write(&self.folder().join("former"), &all)
    }

    fn whereabouts(&self) -> Result<Whereabouts, HomeError> {
        read(&self.whereabouts_file())
    }

    fn edit_whereabouts<T>(&self, edit: impl FnOnce(&mut Whereabouts) -> T) -> Result<T, HomeError> {
        // Of two deployments at once, the later would drop the earlier's gateway.
        let lock = os::create_private_folder(self.root()).and_then(|()| os::lock_folder(self.root()));
        let _lock = lock.map_err(in_file(self.root()))?;
        let (before, path) = (self.whereabouts()?, self.whereabouts_file());
        let mut after = before.clone();
        let outcome = edit(&mut after);
        if after != before {
            write(&path, &after)?;
        }
        Ok(outcome)
    }

    /// The gateway of the last deployment to a node of this name, unless that was to this machine.
    pub fn last_host(&self) -> Result<Option<Host>, HomeError> {
        Ok(self.whereabouts()?.into_iter().find(|(_, names)| names.contains(self.name())).map(|it| it.0))
    }

    pub(super) fn set_last_host(&self, host: Option<&Host>) -> Result<(), HomeError> {
        self.edit_whereabouts(|all| {
            all.values_mut().for_each(|names| names.retain(|name| name != self.name()));
            host.into_iter().for_each(|host| all.entry(host.clone()).or_default().push(self.name().clone()));
        })
    }

    /// Every gateway that any of the user's nodes was deployed to from here.
    pub fn gateways(&self) -> Result<BTreeSet<Host>, HomeError> {
        Ok(self.whereabouts()?.into_keys().collect())
    }

    pub(super) fn note_gateway(&self, host: &Host) -> Result<(), HomeError> {
        self.edit_whereabouts(|all| _ = all.entry(host.clone()).or_default())
    }

    /// Says whether it was known. The names that stood for its nodes stand for this machine's again.
    pub fn forget_gateway(&self, host: &Host) -> Result<bool, HomeError> {
        self.edit_whereabouts(|all| all.remove(host).is_some())
    }
}
