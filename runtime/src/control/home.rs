//! A node's name, and the private folder that holds its socket, its lock and its store.

use std::{
    env, fmt,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    str::FromStr,
    thread,
    time::{Duration, Instant},
};

use netwright_model::{protocol::Library, site};
use serde::{Deserialize, Serialize};

use crate::{
    os::{self, UnixListener, UnixStream},
    record::Archive,
};

/// Where all nodes' folders are kept, if it is set.
pub const HOME_VARIABLE: &str = "NETWRIGHT_HOME";
const LONGEST_NAME: usize = site::Node::LONGEST_NAME;
/// How long a node may hold its lock without listening, as it does while it starts and exits.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct NodeName(String);

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error(
        "a node's name is 1 to {LONGEST_NAME} letters, digits, dashes and underscores, and starts with no dash"
    )]
    BadName,
    #[error("there is no home folder to keep the node's state in: set {HOME_VARIABLE}")]
    NoHome,
    #[error("{} is too long a path for a socket: set {HOME_VARIABLE} to a shorter one", .0.display())]
    TooLong(PathBuf),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("a process holds {} but does not answer", .0.display())]
    Unresponsive(PathBuf),
}

impl Default for NodeName {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

impl FromStr for NodeName {
    type Err = HomeError;

    fn from_str(name: &str) -> Result<Self, HomeError> {
        site::Node::is_name(name).then(|| Self(name.to_owned())).ok_or(HomeError::BadName)
    }
}

impl TryFrom<String> for NodeName {
    type Error = HomeError;

    fn try_from(name: String) -> Result<Self, HomeError> {
        name.parse()
    }
}

impl fmt::Display for NodeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
    name: NodeName,
}

/// Either the running node, or the sole right to its folder until the file is closed.
pub(crate) enum Access {
    Running(UnixStream),
    Vacant(File),
}

fn root(usual: Option<PathBuf>) -> Result<PathBuf, HomeError> {
    let named = env::var_os(HOME_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(usual?.join("netwright"))).ok_or(HomeError::NoHome)
}

/// The user's protocols are in `$NETWRIGHT_HOME`, or else in their data folder.
pub fn protocol_library() -> Result<Library, HomeError> {
    Ok(Library { folder: root(os::data_folder())?.join("protocols") })
}

impl Home {
    /// In `$NETWRIGHT_HOME`, or else in the user's state folder.
    pub fn of(name: NodeName) -> Result<Self, HomeError> {
        Self::under(&root(os::state_folder())?, name)
    }

    pub fn under(root: &Path, name: NodeName) -> Result<Self, HomeError> {
        let home = Self { root: std::path::absolute(root).map_err(in_file(root))?, name };
        if os::fits_a_socket(&home.socket()) { Ok(home) } else { Err(HomeError::TooLong(home.socket())) }
    }

    pub fn name(&self) -> &NodeName {
        &self.name
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("nodes").join(&self.name.0)
    }

    /// The other nodes that have a folder beside this one's.
    pub(crate) fn siblings(&self) -> Result<Vec<NodeName>, HomeError> {
        let folder = self.root.join("nodes");
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(in_file(&folder))?,
        };
        let names = entries.iter().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let homes =
            names.filter(|name| *name != self.name).map(|name| Self { root: self.root.clone(), name });
        Ok(homes.filter(|home| home.store().exists()).map(|home| home.name).collect())
    }

    /// Where old ZigBee networks are saved, whichever node ran them.
    pub fn backups(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.folder().join("socket")
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.folder().join("state.redb")
    }

    pub fn archive(&self) -> Archive {
        Archive::new(self.folder().join("record"))
    }

    /// What a detached node prints, which is nothing unless it cannot start or it crashes.
    pub(crate) fn errors(&self) -> PathBuf {
        self.folder().join("errors.txt")
    }

    pub(crate) fn create(&self) -> Result<(), HomeError> {
        let folder = self.folder();
        os::create_private_folder(&folder).and_then(|()| os::make_private(&folder)).map_err(in_file(&folder))
    }

    pub(crate) fn connect(&self) -> Option<UnixStream> {
        UnixStream::connect(self.socket()).ok()
    }

    /// The folder must exist.
    pub(crate) fn access(&self) -> Result<Access, HomeError> {
        let path = self.folder().join("lock");
        let lock = File::options().create(true).append(true).open(&path).map_err(in_file(&path))?;
        let deadline = Instant::now() + LOCK_PATIENCE;
        while Instant::now() < deadline {
            match lock.try_lock() {
                Ok(()) => return Ok(Access::Vacant(lock)),
                Err(TryLockError::Error(cause)) => return Err(HomeError::Io { path, cause }),
                Err(TryLockError::WouldBlock) => match self.connect() {
                    Some(stream) => return Ok(Access::Running(stream)),
                    None => thread::sleep(Duration::from_millis(2)),
                },
            }
        }
        Err(HomeError::Unresponsive(path))
    }

    /// Only for the holder of the lock.
    pub(crate) fn listen(&self) -> Result<UnixListener, HomeError> {
        let socket = self.socket();
        self.stop_listening();
        let listener = UnixListener::bind(&socket).map_err(in_file(&socket))?;
        os::make_private(&socket).map_err(in_file(&socket))?;
        Ok(listener)
    }

    pub(crate) fn stop_listening(&self) {
        let _ = fs::remove_file(self.socket());
    }
}

pub(super) fn in_file(path: &Path) -> impl FnOnce(io::Error) -> HomeError {
    move |cause| HomeError::Io { path: path.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_the_folder_or_pass_for_an_option() {
        for name in ["", "..", "a/b", "-x", "front door", &"n".repeat(33)] {
            assert!(name.parse::<NodeName>().is_err(), "{name}");
        }
        assert!("front-door_2".parse::<NodeName>().is_ok());
    }

    #[test]
    fn a_path_too_long_for_a_socket_is_named() {
        let home = Home::under(&Path::new("/").join("x".repeat(120)), NodeName::default());
        assert!(matches!(home, Err(HomeError::TooLong(_))));
    }
}
