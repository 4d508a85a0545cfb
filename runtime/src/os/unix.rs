//! Linux and macOS.

pub use std::os::{
    fd::AsRawFd as Watchable,
    unix::net::{UnixListener, UnixStream},
};
use std::{
    env,
    ffi::OsString,
    fs::{self, DirBuilder, File, Permissions},
    io,
    os::unix::{
        ffi::OsStringExt,
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
        net::SocketAddr,
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use mio::{Interest, Registry, Token, unix::SourceFd};
use rustix::{
    fs::{Mode, OFlags},
    io::FdFlags,
    pty::{self, OpenptFlags},
    termios::{self, OptionalActions},
    time::{ClockId, clock_gettime},
};
use sd_notify::NotifyState;
pub use sd_notify::watchdog_enabled as watchdog_limit;
pub use serialport::TTYPort as NativePort;
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM},
    iterator::Signals,
};

/// It counts on while the machine sleeps.
#[cfg(target_os = "linux")]
const SINCE_BOOT: ClockId = ClockId::Boottime;
#[cfg(not(target_os = "linux"))]
const SINCE_BOOT: ClockId = ClockId::Monotonic;
const PSEUDO_TERMINALS: &str = if cfg!(target_os = "macos") { "/dev/ttys" } else { "/dev/pts/" };

pub fn data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", ".local/share")
}

pub fn state_folder() -> Option<PathBuf> {
    user_folder("XDG_STATE_HOME", ".local/state")
}

fn user_folder(variable: &str, below_home: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).filter(|value| !value.is_empty());
    named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(below_home)))
}

/// With those above it that are missing. One that exists stays as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

pub fn make_private(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o700 } else { 0o600 }))
}

/// Waits for the lock, which lasts until the file is closed.
pub fn lock_folder(path: &Path) -> io::Result<File> {
    let folder = File::open(path)?;
    folder.lock().map(|()| folder)
}

pub fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn fits_a_socket(path: &Path) -> bool {
    SocketAddr::from_pathname(path).is_ok()
}

pub fn group_of(path: &Path) -> Option<String> {
    Some(nix::unistd::Group::from_gid(path.metadata().ok()?.gid().into()).ok()??.name)
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Ctrl+C in this program's terminal will not reach it.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

pub fn leave_session() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Waits for each request to terminate. A closing terminal is none, so that a door keeps working.
pub fn terminations() -> io::Result<impl Iterator<Item = ()> + Send> {
    signal_hook::flag::register(SIGHUP, Arc::new(AtomicBool::new(false)))?;
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    Ok(std::iter::from_fn(move || signals.forever().next().map(drop)))
}

pub fn announce_ready() {
    let _ = sd_notify::notify(&[NotifyState::Ready]);
}

/// If this fails, the node is restarted, which is all that could be done about it.
pub fn feed_watchdog() {
    let _ = sd_notify::notify(&[NotifyState::Watchdog]);
}

pub fn since_boot() -> Duration {
    Duration::try_from(clock_gettime(SINCE_BOOT)).unwrap_or_default()
}

pub fn watch(registry: &Registry, port: &impl Watchable, token: Token) -> io::Result<()> {
    registry.register(&mut SourceFd(&port.as_raw_fd()), token, Interest::READABLE)
}

pub fn is_pseudo_terminal(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|device| device.to_string_lossy().starts_with(PSEUDO_TERMINALS))
}

pub fn open_port(path: &Path, baud: u32) -> serialport::Result<NativePort> {
    let is_pseudo = is_pseudo_terminal(path);
    // macOS refuses a pseudo-terminal any speed.
    let baud = if is_pseudo && cfg!(target_os = "macos") { 0 } else { baud };
    let port = serialport::new(path.to_string_lossy(), baud).open_native()?;
    if is_pseudo {
        // It would stay closed to others after this process was killed.
        // Dropping a clone lifts that, and leaves the advisory lock, which ends with it.
        drop(port.try_clone_native()?);
    }
    Ok(port)
}

/// The master, the slave and its path. Child processes would inherit a pair that `serialport` made, and keep it alive.
pub fn open_pseudo_terminal() -> io::Result<(File, File, PathBuf)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
    rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let path = PathBuf::from(OsString::from_vec(pty::ptsname(&master, Vec::new())?.into_bytes()));
    let slave = rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
    let mut settings = termios::tcgetattr(&slave)?;
    settings.make_raw();
    termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
    Ok((master.into(), slave.into(), path))
}
