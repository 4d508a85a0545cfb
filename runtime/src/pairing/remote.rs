//! Ports on a gateway: its relay runs this module's own functions there, and holds what they open.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use netwright_model::site::{Broker, Pins, Reader};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Forming, PairingError, Session, Step, readers::Ear};
use crate::control::{
    Client, NodeName,
    remote::{Call, Failure, Link, answered},
};
use crate::threads::locked;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Errand {
    List,
    Announced(Broker, String),
    Probe(PathBuf),
    Form(PathBuf, Forming),
    /// These two give a number for what they have opened, and the next three take it.
    OpenSession(PathBuf),
    OpenEar(PathBuf, Reader, Pins),
    Take(u64, Step),
    Hear(u64),
    Close(u64),
}

/// The way to a gateway's ports. What was opened on one link is gone with it.
pub(super) struct Courier {
    link: Arc<Link>,
    node: NodeName,
}

/// A session or an ear that the relay holds until this is dropped.
pub(super) struct Held {
    courier: Courier,
    number: u64,
}

/// What a relay holds for its client.
#[derive(Default)]
pub(crate) struct Desk {
    sessions: Mutex<BTreeMap<u64, Arc<Session>>>,
    ears: Mutex<BTreeMap<u64, Ear>>,
}

impl Courier {
    /// `None` for a node on this machine.
    pub fn to(node: &Client) -> Result<Option<Self>, PairingError> {
        let link = node.gateway().map(|gateway| gateway.link()).transpose()?;
        Ok(link.map(|link| Self { link, node: node.home().name().clone() }))
    }

    pub fn run<T: DeserializeOwned>(
        &self,
        errand: Errand,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<T, PairingError> {
        self.link.call(&Call::Ports(self.node.clone(), errand), is_cancelled)?.map_err(
            |failure| match failure {
                Failure::HoldsNetwork(network) => PairingError::HoldsNetwork(network),
                Failure::Cancelled => PairingError::Cancelled,
                other => other.on(&self.link.host).into(),
            },
        )
    }

    pub fn open<T: DeserializeOwned>(self, errand: Errand) -> Result<(Held, T), PairingError> {
        let (number, more) = self.run(errand, &|| false)?;
        Ok((Held { courier: self, number }, more))
    }
}

impl Held {
    pub fn run<T: DeserializeOwned>(&self, errand: impl FnOnce(u64) -> Errand) -> Result<T, PairingError> {
        self.courier.run(errand(self.number), &|| false)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = self.run::<()>(Errand::Close);
    }
}

impl From<PairingError> for Failure {
    fn from(error: PairingError) -> Self {
        match error {
            PairingError::HoldsNetwork(network) => Self::HoldsNetwork(network),
            PairingError::Cancelled => Self::Cancelled,
            other => Self::Other(other.to_string()),
        }
    }
}

impl Desk {
    /// `number` is the call's, which no other on the link has.
    pub fn run(
        &self,
        errand: Errand,
        number: u64,
        node: &Client,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Failure> {
        match errand {
            Errand::List => answered(super::ports(node)?),
            Errand::Announced(broker, base) => answered(super::announced(&broker, &base, node)?),
            Errand::Probe(port) => answered(super::probe(&port, node, is_cancelled)?),
            Errand::Form(port, forming) => answered(super::form(&port, &forming, node)?),
            Errand::OpenSession(port) => {
                let session = Session::open(&port, node)?;
                let is_through_node = session.is_through_node();
                locked(&self.sessions).insert(number, Arc::new(session));
                answered((number, is_through_node))
            }
            Errand::OpenEar(port, reader, pins) => {
                let ear = Ear::open(&port, reader, pins, node)?;
                locked(&self.ears).insert(number, ear);
                answered((number, ()))
            }
            Errand::Take(held, step) => {
                let session = locked(&self.sessions).get(&held).cloned();
                answered(session.ok_or(PairingError::Released)?.take(step)?)
            }
            Errand::Hear(held) => {
                answered(locked(&self.ears).get_mut(&held).ok_or(PairingError::Released)?.hear()?)
            }
            Errand::Close(held) => {
                let session = locked(&self.sessions).remove(&held);
                drop((session, locked(&self.ears).remove(&held)));
                answered(())
            }
        }
    }

    /// The client is gone: this closes any network that it had opened to joining.
    pub fn clear(&self) {
        locked(&self.ears).clear();
        locked(&self.sessions).clear();
    }
}
