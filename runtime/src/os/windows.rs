//! Windows has the studio, and reaches gateways. What only a node, a port or an emulator needs is refused.

pub use std::os::windows::io::AsRawHandle as Watchable;
use std::{
    env,
    fs::{self, File},
    io::{self, ErrorKind},
    os::windows::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use mio::{Registry, Token};
pub use serialport::COMPort as NativePort;
pub use uds_windows::{UnixListener, UnixStream};

use super::NeedsUnix;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

fn refuse<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, NeedsUnix))
}

pub fn data_folder() -> Option<PathBuf> {
    env::var_os("APPDATA").map(PathBuf::from)
}

pub fn state_folder() -> Option<PathBuf> {
    env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

/// It inherits the rights of the user's own folder.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Waits for the lock, which lasts until the file is closed. Only a file can be locked here.
pub fn lock_folder(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).write(true).truncate(false).open(path.join(".netwright.lock"))?;
    file.lock().map(|()| file)
}

pub fn sync_folder(_: &Path) -> io::Result<()> {
    refuse()
}

/// No node listens here, so no path is too long.
pub fn fits_a_socket(_: &Path) -> bool {
    true
}

pub fn group_of(_: &Path) -> Option<String> {
    None
}

pub fn is_root() -> bool {
    false
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

pub fn leave_session() -> io::Result<()> {
    refuse()
}

pub fn terminations() -> io::Result<std::iter::Empty<()>> {
    refuse()
}

pub fn announce_ready() {}

pub fn watchdog_limit() -> Option<Duration> {
    None
}

pub fn feed_watchdog() {}

pub fn since_boot() -> Duration {
    Duration::ZERO
}

pub fn watch(_: &Registry, _: &impl Watchable, _: Token) -> io::Result<()> {
    refuse()
}

pub fn is_pseudo_terminal(_: &Path) -> bool {
    false
}

pub fn open_port(_: &Path, _: u32) -> serialport::Result<NativePort> {
    Ok(refuse()?)
}

pub fn open_pseudo_terminal() -> io::Result<(File, File, PathBuf)> {
    refuse()
}
