//! Finding a tag reader, and waiting for a tag on it, here or in the node that holds its port.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use netwright_model::{
    site::{Pins, Reader},
    tag::TagId,
};
use serde::{Deserialize, Serialize};

use super::{
    FoundReader, PairingError,
    errands::see_out,
    remote::{Courier, Errand, Held},
};
use crate::{
    control::Client,
    driver::{
        Event,
        reader::{Prober, Search},
    },
    node::{line::Line, port::Port},
};

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// After the first tag, any other within a UHF reader's reach has shown itself in this time.
const OTHERS_WITHIN: Duration = Duration::from_millis(300);

/// What a client asks of a node about a reader. The number tells clients apart.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Listening {
    Look,
    /// For a short while, the reader's tags go to this client and not to the design.
    Renew(u64),
    End(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heard {
    pub reader: FoundReader,
    /// `None` while the reader starts.
    pub readiness: Option<Result<(), String>>,
    pub tags: Vec<TagId>,
}

pub(super) enum Ear {
    Here { _line: Line, events: Receiver<Event>, heard: Heard },
    Node { node: Client, port: PathBuf, client: u64 },
    Remote(Held),
}

impl Ear {
    pub fn open(port: &Path, reader: Reader, pins: Pins, node: &Client) -> Result<Self, PairingError> {
        if let Some(courier) = Courier::to(node)? {
            return courier
                .open(Errand::OpenEar(port.to_owned(), reader, pins))
                .map(|(held, ())| Self::Remote(held));
        }
        let port = std::path::absolute(port)?;
        if let Some((node, _)) = holder(&port, node)? {
            return Ok(Self::Node { node, port, client: fastrand::u64(..) });
        }
        let (sender, events) = mpsc::channel();
        let _line = Line::start(Port { pins, ..Port::of_reader(&port, reader) }, move |event| {
            drop(sender.send(event))
        })?;
        let heard = Heard { reader: FoundReader::of(reader, None), readiness: None, tags: Vec::new() };
        Ok(Self::Here { _line, events, heard })
    }

    pub fn hear(&mut self) -> Result<Heard, PairingError> {
        match self {
            Self::Remote(held) => held.run(Errand::Hear),
            Self::Node { node, port, client } => {
                node.listen(port, Listening::Renew(*client))?.ok_or(PairingError::Released)
            }
            Self::Here { events, heard, .. } => {
                for event in events.try_iter() {
                    match event {
                        Event::Up => heard.readiness = Some(Ok(())),
                        Event::Down(reason) => heard.readiness = Some(Err(reason)),
                        Event::Arrived(tag) if !heard.tags.contains(&tag) => heard.tags.push(tag),
                        _ => {}
                    }
                }
                Ok(heard.clone())
            }
        }
    }
}

impl Drop for Ear {
    fn drop(&mut self) {
        if let Self::Node { node, port, client } = self {
            let _ = node.listen(port, Listening::End(*client));
        }
    }
}

/// The node that has a reader on the port: this one, or another of the same user.
pub(super) fn holder(port: &Path, node: &Client) -> Result<Option<(Client, Heard)>, PairingError> {
    for node in node.with_siblings()? {
        if let Some(heard) = node.listen(port, Listening::Look)? {
            return Ok(Some((node, heard)));
        }
    }
    Ok(None)
}

/// "Show a card now": waits for the next tag on a reader, and gives `None` if it is called off first.
///
/// `keeps_waiting` is called about 20 times a second, beginning once the reader listens, which is the
/// moment to ask for the card. If a node holds the port, the tag is taken from it: its design never
/// hears of that showing, so it opens nothing.
pub fn await_tag(
    port: &Path,
    reader: Reader,
    pins: Pins,
    node: &Client,
    mut keeps_waiting: impl FnMut() -> bool,
) -> Result<Option<TagId>, PairingError> {
    let (mut ear, mut first_at) = (Ear::open(port, reader, pins, node)?, None);
    loop {
        let Heard { readiness, tags, .. } = ear.hear()?;
        match (&tags[..], readiness) {
            ([_, _, ..], _) => return Err(PairingError::SeveralTags),
            ([tag], _) if first_at.get_or_insert_with(Instant::now).elapsed() >= OTHERS_WITHIN => {
                return Ok(Some(tag.clone()));
            }
            ([], Some(Err(reason))) => return Err(PairingError::Port { port: port.to_owned(), reason }),
            ([], Some(Ok(()))) if !keeps_waiting() => return Ok(None),
            _ => thread::sleep(LOOK_EVERY),
        }
    }
}

pub(super) fn search(
    port: &Path,
    search: Search,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Option<FoundReader>, PairingError> {
    let (prober, found) = Prober::new(search);
    see_out(Port::of_reader(port, Reader::Pn532), Box::new(prober), is_cancelled)?;
    Ok(found.try_recv().ok())
}
