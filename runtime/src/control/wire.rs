//! The socket's messages: on each connection one request and one response, each a line of JSON.

use std::{
    collections::BTreeSet,
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    time::Duration,
};

use netwright_model::{program::Digest, site::Ieee, tag::TagId};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    Amended, Amendment, Changes, Link, LinkRequest, LogLine, Memories, Operation, Status, Stimulus,
    Unconfirmed,
};
use crate::{
    bundle::{Bundle, JointId},
    os::UnixStream,
    pairing::{Heard, Listening, Roster, Step},
};

pub const LONGEST_MESSAGE: u64 = 512 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered once the revision differs from `seen`, or when the patience runs out.
    Status {
        seen: u64,
        patience: Duration,
    },
    Recall(Kept),
    /// With the digest of the triples and rules that the client has.
    Memories(Option<Digest>),
    Preview(Box<Bundle>),
    Deploy(Box<Bundle>),
    /// Try a share of a split site, and keep it until one of the next two comes.
    Prepare(Box<Bundle>),
    Commit(JointId),
    Abandon(JointId),
    Stimulate {
        role: String,
        stimulus: Stimulus,
    },
    Operate {
        operation: Operation,
        /// When it was sent.
        unix_millis: u64,
    },
    /// For the coordinator on this port.
    Pair(PathBuf, Step),
    /// For the reader on this port.
    Listen(PathBuf, Listening),
    Revoke(BTreeSet<TagId>),
    Reinstate(BTreeSet<TagId>),
    Amend(Box<Amendment>),
    Link(LinkRequest),
    Stop,
    /// As SIGTERM does.
    ShutDown,
    Version,
}

impl Request {
    pub fn brings_program(&self) -> bool {
        matches!(self, Self::Preview(_) | Self::Deploy(_) | Self::Prepare(_))
    }
}

/// What can be read from a node's store.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Kept {
    Log,
    OpenPage,
    LastTwo,
    Present,
    Devices,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    Status(Option<Box<Status>>),
    Log(Vec<LogLine>),
    Memories(Box<Memories>),
    OpenPage(Option<String>),
    LastTwo(Option<Box<[Bundle; 2]>>),
    Present(Option<Box<Bundle>>),
    /// The real ZigBee devices of a run that is not stopped.
    Devices(Vec<Ieee>),
    Preview(Changes),
    /// `None` if the node has no coordinator on the port.
    Roster(Option<Box<Roster>>),
    /// `None` if the node has no reader on the port.
    Heard(Option<Heard>),
    Revoked(Revocation),
    /// Whether any of the tags was revoked.
    Reinstated(bool),
    Amended(Amended),
    Link(Link),
    /// Whether the person had one.
    LinkRevoked(bool),
    Done(Vec<Unconfirmed>),
    /// An operation was taken, and this is its line in the log.
    Noted(String),
    Refused(String),
    /// The same, from a node that has nothing to run and so exits.
    RefusedAndExiting(String),
    Version(String),
}

/// What a node made of an order to revoke tags.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Revocation {
    /// Whether any of them was not revoked there yet.
    pub is_news: bool,
    /// Those that its site has, or the one that it would roll back to.
    pub known: BTreeSet<TagId>,
}

pub fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

pub fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream.take(LONGEST_MESSAGE)).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
