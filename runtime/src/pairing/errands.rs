//! What needs a stick's port for one conversation: probing it, and forming a network on it.

use std::{
    fs::{DirBuilder, File},
    io::{self, Read, Write},
    ops::RangeInclusive,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::mpsc,
};

use jiff::Timestamp;
use netwright_model::site::Ieee;
use serde::Serialize;

use super::{Coordinator, Firmware, FoundReader, NetworkId, PairingError, RadioError, Step, readers};
use crate::{
    control::Client,
    driver::{
        Event,
        coordinator::{Backup, Errand, Key, NewNetwork, Talk},
        reader::Search,
    },
    node::line::{Line, Port},
};

pub const CHANNELS: RangeInclusive<u8> = 11..=26;

/// As JSON it has a `kind`: `znp`, `ezsp`, `em4100`, `pn532`, `r200` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug)]
pub struct Forming {
    /// One of [`CHANNELS`]. Wi-Fi is least in the way of 15, 20 and 25.
    pub channel: u8,
    /// Unless this is set, a stick that holds a network is refused. If it is, every device on that
    /// network has to be paired again.
    pub replaces: bool,
    /// Where the old network is saved; see [`Home::backups`](crate::control::Home::backups).
    pub backups: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formed {
    pub coordinator: Coordinator,
    /// The file that holds the old network, if there was one. Only its owner can read it.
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
    job: impl FnOnce(Firmware, Talk) -> F + Send + 'static,
) -> Result<T, PairingError>
where
    F: Future<Output = Result<T, RadioError>> + Send + 'static,
{
    let ((errand, result), (sender, events)) = (Errand::new(job), mpsc::channel());
    let line = Line::with_driver(Port::of_coordinator(port), Box::new(errand), move |event, _| {
        drop(sender.send(event))
    })?;
    let end = events.recv();
    drop(line);
    match (result.try_recv(), end) {
        (Ok(result), _) => Ok(result?),
        (_, Ok(Event::Down(reason))) => Err(PairingError::Port { port: port.to_owned(), reason }),
        _ => Err(RadioError::Silent.into()),
    }
}

/// Says what is on a port. It changes nothing that a stick or a reader stores, and starts no radio; an EZSP stick
/// is restarted, since nothing else makes it talk. A silent port takes about 18 s.
///
/// If `node` holds the port as its coordinator's, the node is asked instead.
pub fn probe(port: &Path, node: &Client) -> Result<Probed, PairingError> {
    if let Some(coordinator) =
        node.pair(&std::path::absolute(port)?, Step::Look)?.and_then(|roster| roster.coordinator)
    {
        return Ok(Probed::Coordinator(coordinator));
    }
    if let Some((_, heard)) = readers::holder(&std::path::absolute(port)?, node)? {
        return Ok(Probed::Reader(heard.reader));
    }
    if let Some(reader) = readers::search(port, Search::Quick)? {
        return Ok(Probed::Reader(reader));
    }
    match run(port, |firmware, talk| async move { firmware.identify(&talk).await }) {
        Err(PairingError::Radio(RadioError::Silent)) => {
            Ok(readers::search(port, Search::Thorough)?.map_or(Probed::Unknown, Probed::Reader))
        }
        found => found.map(Probed::Coordinator),
    }
}

/// Forms a network with random keys. The old one is saved first, and if that fails nothing is changed.
/// The port must be free, so a running node keeps its network.
pub fn form(port: &Path, forming: &Forming) -> Result<Formed, PairingError> {
    let (forming, new) = (forming.clone(), random_network(forming.channel)?);
    let (sender, saved) = mpsc::channel();
    let formed = run(port, |firmware, talk| async move {
        let old = firmware.back_up(&talk).await?;
        let backup = match old.as_ref().map(|old| forming.save(old)).transpose() {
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
    File::open("/dev/urandom")?.read_exact(random.as_flattened_mut())?;
    let [key, seed, ids] = random;
    let ids = u128::from_le_bytes(ids);
    // PAN ids stop short of the broadcast ones, and are not 0.
    let id = NetworkId { channel, pan: (ids >> 64) as u16 % 0xFFF0 + 1, extended_pan: Ieee(ids as u64) };
    Ok(NewNetwork { id, key: Key(key), seed: Key(seed) })
}

impl Forming {
    fn save(&self, old: &Backup) -> Result<PathBuf, PairingError> {
        if !self.replaces {
            return Err(PairingError::HoldsNetwork(old.network));
        }
        let now = Timestamp::now();
        let name = format!("{:016X}-{}.json", old.network.extended_pan.0, now.strftime("%Y%m%d-%H%M%S"));
        let path = self.backups.join(name);
        let write = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.backups)?;
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
            file.write_all(old.to_json(now).as_bytes())?;
            file.sync_all()?;
            File::open(&self.backups)?.sync_all()
        };
        write().map_err(|error| PairingError::Backup { folder: self.backups.clone(), error })?;
        Ok(path)
    }
}
