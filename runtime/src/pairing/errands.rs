//! What needs a stick's port for one conversation: probing it, and forming a network on it.

use std::{
    io::{self, Write},
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use jiff::Timestamp;
use netwright_model::site::Ieee;
use serde::{Deserialize, Serialize};

use super::{
    Coordinator, Firmware, FoundReader, NetworkId, PairingError, PortInfo, RadioError, Step, readers,
    remote::{self, Courier},
};
use crate::{
    control::Client,
    driver::{
        Driver, Event,
        coordinator::{Backup, Errand, Key, NewNetwork, Talk},
        reader::Search,
    },
    node::{line::Line, port::Port, usb},
    os,
};

pub const CHANNELS: RangeInclusive<u8> = 11..=26;
const CANCELLED_WITHIN: Duration = Duration::from_millis(50);

/// As JSON it has a `kind`: `znp`, `ezsp`, `em4100`, `pn532`, `r200` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Probed {
    /// Nothing answered. An EM4100 reader speaks only when it is shown a card.
    Unknown,
    #[serde(untagged)]
    Coordinator(Coordinator),
    #[serde(untagged)]
    Reader(FoundReader),
}

/// An explicit order to form a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forming {
    /// One of [`CHANNELS`]. Wi-Fi is least in the way of 15, 20 and 25.
    pub channel: u8,
    /// Unless this is set, a stick that holds a network is refused. If it is, every device on that
    /// network has to be paired again.
    pub replaces: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formed {
    pub coordinator: Coordinator,
    /// The file that holds the old network, if there was one, on the stick's machine. Only its owner can read it.
    pub backup: Option<PathBuf>,
    /// The firmware would not give out the old network's key, so that file cannot bring it back.
    pub lacks_key: bool,
}

impl Formed {
    /// In sentences, if the stick held a network.
    pub fn fate_of_old(&self) -> Option<String> {
        let path = self.backup.as_ref()?.display();
        Some(match self.lacks_key {
            false => format!("The old network is saved in {path}. Its keys are in that file."),
            true => format!("The stick would not give out its key. The rest is saved in {path}."),
        })
    }
}

fn run<T: Send + 'static, F>(
    port: &Path,
    is_cancelled: &dyn Fn() -> bool,
    job: impl FnOnce(Firmware, Talk) -> F + Send + 'static,
) -> Result<T, PairingError>
where
    F: Future<Output = Result<T, RadioError>> + Send + 'static,
{
    let (errand, result) = Errand::new(job);
    let end = see_out(Port::of_coordinator(port), Box::new(errand), is_cancelled);
    match result.try_recv() {
        Ok(result) => Ok(result?),
        Err(_) => end.and(Err(RadioError::Silent.into())),
    }
}

/// Runs a driver until it reports `Up` or `Down`, and closes the port.
pub(super) fn see_out(
    port: Port,
    driver: Box<dyn Driver>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(), PairingError> {
    let ((sender, events), path) = (mpsc::channel(), port.path.clone());
    let _line = Line::with_driver(port, driver, move |event| drop(sender.send(event)))?;
    while !is_cancelled() {
        match events.recv_timeout(CANCELLED_WITHIN) {
            Ok(Event::Down(reason)) => return Err(PairingError::Port { port: path, reason }),
            Ok(Event::Up) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            _ => {}
        }
    }
    Err(PairingError::Cancelled)
}

/// The serial ports of the node's machine, those on USB first. Pseudo-terminals are not among them.
pub fn ports(node: &Client) -> Result<Vec<PortInfo>, PairingError> {
    Courier::to(node)?.map_or_else(|| Ok(usb::ports()), |it| it.run(remote::Errand::List, &|| false))
}

/// Says what is on a port. It changes nothing that a stick or a reader stores, and starts no radio; an EZSP stick
/// is restarted, since nothing else makes it talk. A silent port takes about 18 s, unless it is cancelled.
///
/// If `node` holds the port as its coordinator's, the node is asked instead.
pub fn probe(port: &Path, node: &Client, is_cancelled: &dyn Fn() -> bool) -> Result<Probed, PairingError> {
    if let Some(courier) = Courier::to(node)? {
        return courier.run(remote::Errand::Probe(port.to_owned()), is_cancelled);
    }
    if let Some(coordinator) =
        node.pair(&std::path::absolute(port)?, Step::Look)?.and_then(|roster| roster.coordinator)
    {
        return Ok(Probed::Coordinator(coordinator));
    }
    if let Some((_, heard)) = readers::holder(&std::path::absolute(port)?, node)? {
        return Ok(Probed::Reader(heard.reader));
    }
    if let Some(reader) = readers::search(port, Search::Quick, is_cancelled)? {
        return Ok(Probed::Reader(reader));
    }
    match run(port, is_cancelled, |firmware, talk| async move { firmware.identify(&talk).await }) {
        Err(PairingError::Radio(RadioError::Silent)) => {
            Ok(readers::search(port, Search::Thorough, is_cancelled)?.map_or(Probed::Unknown, Probed::Reader))
        }
        found => found.map(Probed::Coordinator),
    }
}

/// Forms a network with random keys. The old one is saved first, and if that fails nothing is changed.
/// The port must be free, so a running node keeps its network.
pub fn form(port: &Path, forming: &Forming, node: &Client) -> Result<Formed, PairingError> {
    if let Some(courier) = Courier::to(node)? {
        return courier.run(remote::Errand::Form(port.to_owned(), forming.clone()), &|| false);
    }
    let (forming, new) = (forming.clone(), random_network(forming.channel)?);
    let ((sender, saved), backups) = (mpsc::channel(), node.home().backups());
    let formed = run(port, &|| false, |firmware, talk| async move {
        let old = firmware.back_up(&talk).await?;
        let backup = match old.as_ref().map(|old| forming.save(old, &backups)).transpose() {
            Ok(backup) => backup,
            Err(refusal) => return Ok(Err(refusal)),
        };
        backup.iter().for_each(|path| drop(sender.send(path.clone())));
        let coordinator = firmware.form(&talk, &new).await?;
        if coordinator.network.is_none_or(|network| network.extended_pan != new.id.extended_pan) {
            return Err(RadioError::Refused("give up its old network"));
        }
        Ok(Ok(Formed { coordinator, backup, lacks_key: old.is_some_and(|old| old.key.is_none()) }))
    });
    formed.map_err(|error| match saved.try_recv() {
        Ok(backup) => PairingError::HalfFormed { backup, error: error.into() },
        Err(_) => error,
    })?
}

fn random_network(channel: u8) -> Result<NewNetwork, PairingError> {
    if !CHANNELS.contains(&channel) {
        return Err(PairingError::BadChannel(channel));
    }
    let mut random = [[0; 16]; 3];
    getrandom::fill(random.as_flattened_mut()).map_err(io::Error::other)?;
    let [key, seed, ids] = random;
    let ids = u128::from_le_bytes(ids);
    // PAN ids stop short of the broadcast ones, and are not 0.
    let id = NetworkId { channel, pan: (ids >> 64) as u16 % 0xFFF0 + 1, extended_pan: Ieee(ids as u64) };
    Ok(NewNetwork { id, key: Key(key), seed: Key(seed) })
}

impl Forming {
    fn save(&self, old: &Backup, folder: &Path) -> Result<PathBuf, PairingError> {
        if !self.replaces {
            return Err(PairingError::HoldsNetwork(old.network));
        }
        let now = Timestamp::now();
        let name = format!("{:016X}-{}.json", old.network.extended_pan.0, now.strftime("%Y%m%d-%H%M%S"));
        let path = folder.join(name);
        let write = || -> io::Result<()> {
            os::create_private_folder(folder)?;
            let mut file = os::create_private_file(&path)?;
            file.write_all(old.to_json(now).as_bytes())?;
            file.sync_all()?;
            os::sync_folder(folder)
        };
        write().map_err(|error| PairingError::Backup { folder: folder.to_owned(), error })?;
        Ok(path)
    }
}
