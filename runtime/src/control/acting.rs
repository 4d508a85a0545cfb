//! What a client does to a node's design, devices and tags.

use std::{collections::BTreeSet, path::Path};

use netwright_model::tag::TagId;

use super::{
    Client, ClientError, Operation, Stimulus,
    client::done,
    local::Reach,
    remote::Call,
    wire::{self, Request, Response},
};
use crate::{
    node,
    pairing::{Heard, Listening, Roster, Step},
};

impl Client {
    /// Acts on the emulated device in a role.
    pub fn stimulate(&self, role: &str, stimulus: Stimulus) -> Result<(), ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.stimulate(role, stimulus);
        }
        done(self.ask(Request::Stimulate { role: role.to_owned(), stimulus })?).map(drop)
    }

    /// Sends an operator's input, or answers a question, and gives the line that the node logged.
    pub fn operate(&self, operation: Operation) -> Result<String, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.operate(operation);
        }
        // The node refuses an input that comes late, and judges that by its own clock.
        let unix_millis =
            self.gateway().map_or_else(|| Ok(node::unix_millis()), |it| it.call(&Call::Clock))?;
        match self.ask(Request::Operate { operation, unix_millis })? {
            Response::Noted(line) => Ok(line),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a coordinator on the port.
    pub(crate) fn pair(&self, port: &Path, step: Step) -> Result<Option<Roster>, ClientError> {
        match self.exchange(Reach::Running, Request::Pair(port.to_owned(), step))? {
            Some(Response::Roster(roster)) => Ok(roster.map(|roster| *roster)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a reader on the port.
    pub(crate) fn listen(&self, port: &Path, step: Listening) -> Result<Option<Heard>, ClientError> {
        match self.exchange(Reach::Running, Request::Listen(port.to_owned(), step))? {
            Some(Response::Heard(heard)) => Ok(heard),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// The node refuses these tags until they are reinstated, whether or not it runs now.
    pub fn revoke(&self, ids: &BTreeSet<TagId>) -> Result<wire::Revocation, ClientError> {
        match self.read(Request::Revoke(ids.clone()))? {
            Some(Response::Revoked(revocation)) => Ok(revocation),
            None => Ok(wire::Revocation::default()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Lets the next deployment bring these tags back. Says whether the node had any of them revoked.
    pub fn reinstate(&self, ids: &BTreeSet<TagId>) -> Result<bool, ClientError> {
        match self.read(Request::Reinstate(ids.clone()))? {
            Some(Response::Reinstated(had_any)) => Ok(had_any),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }
}
