//! The gateway's end of a link. It lasts as long as the client's `ssh`, and the nodes outlive it.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
};

use serde::Serialize;

use super::{
    Call, Failure,
    channel::{GREETING, Inbox, LONGEST_SILENCE, Outbox, encode},
};
use crate::{
    control::{Client, ClientError, Home, NODE_VERSION, NodeName, wire::Request},
    node,
    pairing::remote::Desk,
    record::Sealed,
    threads::{self, locked},
};

struct Relay {
    client: Client,
    desk: Desk,
    /// For each call under way, whether it is called off.
    calls: Mutex<BTreeMap<u64, Arc<AtomicBool>>>,
}

/// Serves a client on standard input and output, until it goes or falls silent.
pub fn relay(home: Home) -> io::Result<()> {
    writeln!(io::stdout(), "\n{GREETING}{NODE_VERSION}")?;
    let (mut inbox, outbox) = (Inbox::new(io::stdin(), LONGEST_SILENCE)?, Outbox::new(io::stdout())?);
    let relay = Arc::new(Relay { client: Client::new(home), desk: Desk::default(), calls: Mutex::default() });
    let (working, finished) = mpsc::channel::<()>();
    while let Ok((number, json)) = inbox.receive() {
        let call = serde_json::from_slice(&json);
        if let Ok(Call::Cancel) = call {
            locked(&relay.calls).get(&number).inspect(|flag| flag.store(true, Relaxed));
            continue;
        }
        // A stick that is being formed must not be left half way. A wait for news can be.
        let is_watching = matches!(call, Ok(Call::Node(.., Request::Status { .. })));
        let working = (!is_watching).then(|| working.clone());
        let flag = Arc::clone(locked(&relay.calls).entry(number).or_default());
        let (relay, answers) = (Arc::clone(&relay), outbox.clone());
        let work = move || {
            let answer =
                call.map_err(unfit).and_then(|call| relay.answer(call, number, &|| flag.load(Relaxed)));
            locked(&relay.calls).remove(&number);
            answers.send(number, &answer.unwrap_or_else(failed));
            drop(working);
        };
        if let Err(error) = threads::spawn("call", work) {
            outbox.send(number, &failed(unfit(error)));
        }
    }
    locked(&relay.calls).values().for_each(|flag| flag.store(true, Relaxed));
    drop(working);
    let _ = finished.recv();
    relay.desk.clear();
    Ok(())
}

fn unfit(error: impl std::error::Error) -> Failure {
    Failure::Other(error.to_string())
}

fn failed(failure: Failure) -> Vec<u8> {
    encode(&Err::<(), _>(failure)).unwrap_or_default()
}

pub(crate) fn answered(answer: impl Serialize) -> Result<Vec<u8>, Failure> {
    encode(&Ok::<_, Failure>(answer)).map_err(unfit)
}

impl Relay {
    fn node(&self, name: NodeName) -> Result<Client, ClientError> {
        Ok(self.client.of(name, None)?)
    }

    fn answer(&self, call: Call, number: u64, is_cancelled: &dyn Fn() -> bool) -> Result<Vec<u8>, Failure> {
        let archive = |name| self.node(name).map(|node| node.home().archive());
        match call {
            Call::Node(name, reach, request) => {
                let node = self.node(name.clone())?;
                // Its engine may not be the one that the design was verified for.
                if request.brings_program() && node.local().is_outdated()? {
                    return Err(Failure::Outdated(name));
                }
                answered(node.local().exchange(reach, &request)?)
            }
            Call::Siblings(name) => answered(self.node(name)?.home().siblings().map_err(unfit)?),
            Call::Clock => answered(node::unix_millis()),
            Call::Labels(name) => answered(archive(name)?.labels()?),
            Call::Page(name, label) => answered(archive(name)?.page(&label)?),
            Call::Design(name, digest) => answered(archive(name)?.design(&digest)?),
            Call::CapRecord(name, megabytes) => self.node(name)?.cap_record(megabytes).map(answered)?,
            Call::Service(name, action) => answered(self.node(name)?.service(action)?),
            Call::Renew => answered(self.renew()?),
            Call::Ports(name, errand) => self.desk.run(errand, number, &self.node(name)?, is_cancelled),
            Call::Cancel => Err(Failure::Cancelled),
        }
    }

    fn renew(&self) -> Result<Vec<NodeName>, ClientError> {
        let mut renewed = Vec::new();
        for node in self.client.with_siblings()? {
            renewed.extend(node.local().renew()?.then(|| node.home().name().clone()));
        }
        Ok(renewed)
    }
}
