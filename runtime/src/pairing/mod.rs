//! Finding a ZigBee coordinator, forming its network, and pairing devices with it. The studio and the
//! command line both use this. Every call blocks, so make them off the studio's own thread.
//! A port is on the machine of the node that is given with it.
//!
//! ```no_run
//! # use std::{path::Path, time::Duration};
//! # use netwright_model::device::DeviceKind;
//! # use netwright_runtime::{control::Client, pairing::{PairingError, Session}};
//! # fn pair(node: &Client) -> Result<(), PairingError> {
//! let session = Session::open(Path::new("/dev/ttyUSB0"), node)?;
//! let mut roster = session.permit_joining(60)?;
//! while roster.joining_seconds > 0 {
//!     roster = session.next_roster(&roster, Duration::from_secs(1))?;
//!     for function in roster.fitting(DeviceKind::Lock) {
//!         // This is what the site file says for the role.
//!         println!("{}", function.binding());
//!     }
//! }
//! # Ok(()) }
//! ```

mod errands;
mod readers;
pub(crate) mod remote;
mod roster;
mod session;

use std::{io, path::PathBuf};

use netwright_model::site::Ieee;

pub use errands::{CHANNELS, Formed, Forming, Probed, form, ports, probe};
pub use readers::await_tag;
pub(crate) use readers::{Heard, Listening};
pub use roster::Roster;
pub(crate) use roster::{Keeper, Step};
pub use session::Session;

use crate::control::ClientError;
pub use crate::{
    driver::{
        coordinator::{Coordinator, Firmware, LONGEST_JOINING, NetworkId, RadioError},
        reader::FoundReader,
        zigbee::{LEAVE_WITHIN, Paired, Stage},
    },
    node::usb::PortInfo,
};

#[derive(Debug, thiserror::Error)]
pub enum PairingError {
    /// The port cannot be opened, or the coordinator on it does not run.
    #[error("{}: {reason}", port.display())]
    Port { port: PathBuf, reason: String },
    #[error(transparent)]
    Radio(#[from] RadioError),
    #[error(transparent)]
    Node(#[from] ClientError),
    #[error("the design on the node {node} uses {device}: bind another and deploy, or stop the node")]
    InUse { device: Ieee, node: String },
    #[error("it was called off")]
    Cancelled,
    #[error("the node has let go of the port")]
    Released,
    #[error("more than one tag was read: take the others out of the reader's reach")]
    SeveralTags,
    #[error("the stick holds a network, {0}, and was left as it is")]
    HoldsNetwork(NetworkId),
    #[error("ZigBee has the channels 11 to 26, and no {0}")]
    BadChannel(u8),
    #[error("the old network cannot be saved in {}, so the stick was left as it is: {error}", folder.display())]
    Backup { folder: PathBuf, error: io::Error },
    #[error("{error}; the old network was saved first, in {}", backup.display())]
    HalfFormed { backup: PathBuf, error: Box<PairingError> },
    #[error("the system refused a resource: {0}")]
    System(#[from] io::Error),
}
