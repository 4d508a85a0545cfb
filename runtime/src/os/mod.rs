//! All that depends on the operating system. Both files give the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub(crate) use system::*;
pub use system::{create_private_folder, lock_folder};

#[derive(Debug, thiserror::Error)]
#[error("nodes, their ports and emulators need a Unix system: give the site a gateway as its `host`")]
pub struct NeedsUnix;

pub(crate) fn require_unix() -> Result<(), NeedsUnix> {
    if cfg!(unix) { Ok(()) } else { Err(NeedsUnix) }
}
