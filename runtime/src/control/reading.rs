//! What a client reads of a node: its status, its log, its record and what it runs.

use std::time::Duration;

use netwright_model::{program::Digest, site::Ieee};

use super::{
    Client, ClientError, LogLine, Memories, Status,
    remote::Call,
    wire::{Kept, Request, Response},
};
use crate::{bundle::Bundle, record::Record};

impl Client {
    /// `None` if nothing was ever deployed. For a node that is not running, what it last saved.
    pub fn status(&self) -> Result<Option<Status>, ClientError> {
        self.next_status(None, Duration::ZERO)
    }

    /// Blocks until the status differs from `seen`, or for `patience`, and gives the status then.
    pub fn next_status(
        &self,
        seen: Option<&Status>,
        patience: Duration,
    ) -> Result<Option<Status>, ClientError> {
        if let Some(crew) = self.crew()? {
            let mut status = crew.next_status(seen.map_or(0, |status| status.revision), patience)?;
            if let Some(status) = &mut status {
                status.nodes.extend(self.straggler_statuses()?);
            }
            return Ok(status);
        }
        match self.read(Request::Status { seen: seen.map_or(0, |status| status.revision), patience })? {
            Some(Response::Status(status)) => {
                Ok(status.map(|status| Status { host: self.host().cloned(), ..*status }))
            }
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// All the lines that the node keeps, oldest first.
    pub fn log(&self) -> Result<Vec<LogLine>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.log();
        }
        match self.read(Request::Recall(Kept::Log))? {
            Some(Response::Log(lines)) => Ok(lines),
            None => Ok(Vec::new()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `None` if nothing was ever deployed.
    pub fn record(&self) -> Result<Option<Record>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.record();
        }
        match self.read(Request::Recall(Kept::OpenPage))? {
            Some(Response::OpenPage(Some(open))) => Ok(Some(match self.gateway() {
                None => Record::new(Box::new(self.home().archive()), &open)?,
                Some(gateway) => Record::new(Box::new(gateway.archive(self.home().name())), &open)?,
            })),
            Some(Response::OpenPage(None)) | None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Sets how many megabytes of disk the record may take.
    pub fn cap_record(&self, megabytes: u64) -> Result<(), ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.everywhere("these nodes keep their caps", |it| it.cap_record(megabytes)).map(drop);
        }
        match self.gateway() {
            None => Ok(self.home().archive().set_cap(megabytes)?),
            Some(gateway) => gateway.call(&Call::CapRecord(self.home().name().clone(), megabytes)),
        }
    }

    /// `known` is the digest of the triples and rules that an earlier answer brought.
    pub fn memories(&self, known: Option<Digest>) -> Result<Memories, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.memories(known);
        }
        match self.ask(Request::Memories(known))? {
            Response::Memories(memories) => Ok(*memories),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// The bundle that is deployed, and the last one before it that had another program, or other triples or rules.
    pub fn last_two(&self) -> Result<Option<[Bundle; 2]>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.last_two();
        }
        match self.read(Request::Recall(Kept::LastTwo))? {
            Some(Response::LastTwo(bundles)) => Ok(bundles.map(|bundles| *bundles)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    pub(super) fn present(&self) -> Result<Option<Bundle>, ClientError> {
        match self.read(Request::Recall(Kept::Present))? {
            Some(Response::Present(bundle)) => Ok(bundle.map(|bundle| *bundle)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Whether the deployed design has this device, also while its node is down.
    pub(crate) fn uses(&self, device: Ieee) -> Result<bool, ClientError> {
        match self.read(Request::Recall(Kept::Devices))? {
            Some(Response::Devices(devices)) => Ok(devices.contains(&device)),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }
}
