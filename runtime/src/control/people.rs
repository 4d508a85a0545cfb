//! What a client hears of the page and its persons.

use std::fmt;

use netwright_model::site::Person;
use serde::{Deserialize, Serialize};

use super::{
    Client, ClientError,
    wire::{Request, Response},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageStatus {
    /// What the links begin with.
    pub address: String,
    /// Why a running node cannot serve it.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonStatus {
    pub person: Person,
    pub has_link: bool,
}

/// Each with a person's name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LinkRequest {
    /// Makes the link, if they have none.
    Show(String),
    Revoke(String),
}

/// Whoever has it is that person to the node.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link(pub String);

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Link(…)")
    }
}

impl Client {
    /// A person's link to the page, which is made if they have none. The node need not be running.
    pub fn link(&self, person: &str) -> Result<Link, ClientError> {
        if let Some(crew) = self.crew()? {
            let names: Vec<_> = crew.members.iter().map(|(_, it)| it.home().name().to_string()).collect();
            return Err(ClientError::Refused(format!(
                "each node has links of its own: name one of {} with --node",
                names.join(", ")
            )));
        }
        match self.read(Request::Link(LinkRequest::Show(person.to_owned())))? {
            Some(Response::Link(link)) => Ok(link),
            other => Err(self.refusal(other)),
        }
    }

    /// Ends a person's link for good, also on a page that is open. Says whether they had one.
    pub fn revoke_link(&self, person: &str) -> Result<bool, ClientError> {
        if let Some(crew) = self.crew()? {
            let what = "these nodes were not told, though any others were";
            return Ok(crew.everywhere(what, |it| it.revoke_link(person))?.contains(&true));
        }
        match self.read(Request::Link(LinkRequest::Revoke(person.to_owned())))? {
            Some(Response::LinkRevoked(had_one)) => Ok(had_one),
            other => Err(self.refusal(other)),
        }
    }

    fn refusal(&self, response: Option<Response>) -> ClientError {
        match response {
            Some(Response::Refused(reason)) => ClientError::Refused(reason),
            None => ClientError::NothingDeployed(self.title()),
            Some(_) => ClientError::Misunderstood,
        }
    }
}
