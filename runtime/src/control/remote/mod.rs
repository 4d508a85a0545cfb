//! Nodes on a gateway. The user's `ssh` starts `netwright-node relay` there, which does for the
//! client whatever the client would do on its own machine.

mod call;
mod channel;
mod install;
mod link;
mod relay;
mod ssh;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub(crate) use call::{Call, Failure};
pub(crate) use link::Link;
use netwright_model::{program::Digest, site::Host};
pub(crate) use relay::answered;
pub use relay::relay;
use serde::de::DeserializeOwned;
use ssh::Ssh;

use super::{ClientError, NODE_VERSION, NodeName};
use crate::{
    record::{Label, Page, RecordError, Recorded, Sealed},
    threads::{self, locked},
};

/// For so long a failure to connect is the answer to every call, so that no caller hammers a gateway.
const FAILURE_STANDS: Duration = Duration::from_secs(2);
/// The pause between attempts that nobody waits for.
const RECONNECT_AFTER: Duration = Duration::from_secs(5);
const CLOCKS_AGREE_WITHIN_MINUTES: u64 = 5;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GatewayError {
    #[error("`ssh` cannot be run: {0}")]
    NoSsh(#[from] Arc<std::io::Error>),
    #[error("{host} cannot be reached: {said}")]
    Unreachable { host: Host, said: String },
    #[error(
        "{host} did not let you in: {said}\nNetwright types no password. Give the gateway your key with \
         `ssh-copy-id {host}`, and unlock the key with `ssh-add`."
    )]
    Denied { host: Host, said: String },
    #[error(
        "ssh does not trust {0}: its host key is new, or has changed. Run `ssh {0}` in a terminal to check it."
    )]
    Untrusted(Host),
    #[error("{0} has no netwright-node. Put one there with `netwright gateway install {0}`.")]
    Missing(Host),
    #[error(
        "the netwright-node on {host} is not of this Netwright, {NODE_VERSION}: {found}\nReplace it with \
         `netwright gateway install {host}`."
    )]
    Mismatched { host: Host, found: String },
    #[error(
        "the node `{1}` on {0} still runs an older program. Restart it with `netwright gateway install {0}`."
    )]
    Outdated(Host, NodeName),
    #[error(
        "the clock on {0} is {1} min from this machine's, and the site's schedules or last days go by it. Set the one that is wrong."
    )]
    WrongClock(Host, u64),
    #[error("the connection to {host} was lost: {said}")]
    Lost { host: Host, said: String },
    #[error("on {host}: {said}")]
    There { host: Host, said: String },
    #[error("nothing was installed on {host}: {said}")]
    NotInstalled { host: Host, said: String },
}

impl GatewayError {
    /// Whether trying again unasked could get the user locked out.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Denied { .. } | Self::Untrusted(_))
    }
}

/// The gateways that a family of clients speaks to.
#[derive(Clone, Debug, Default)]
pub(super) struct Gateways {
    ssh: Ssh,
    known: Arc<Mutex<BTreeMap<Host, Arc<Gateway>>>>,
}

#[derive(Debug)]
pub(crate) struct Gateway {
    pub host: Host,
    ssh: Ssh,
    /// The last attempt to connect, and when it ended.
    link: Mutex<Option<(Attempt, Instant)>>,
    /// Why there is no link, and since when. Unlike `link`, it is not held during an attempt.
    outage: Mutex<Option<(GatewayError, Instant)>>,
}

type Attempt = Result<Arc<Link>, GatewayError>;

/// A node's full pages, each fetched when it is read.
pub(super) struct RemoteArchive(Arc<Gateway>, NodeName);

impl Gateways {
    pub fn through(ssh: PathBuf) -> Self {
        Self { ssh: Ssh(ssh), known: Arc::default() }
    }

    pub fn get(&self, host: &Host) -> Arc<Gateway> {
        let new = || {
            let (link, outage) = Default::default();
            Arc::new(Gateway { host: host.clone(), ssh: self.ssh.clone(), link, outage })
        };
        Arc::clone(locked(&self.known).entry(host.clone()).or_insert_with(new))
    }
}

impl Gateway {
    /// The connection, which is made anew if it was lost.
    pub fn link(&self) -> Result<Arc<Link>, ClientError> {
        let mut held = locked(&self.link);
        let stands = |(link, at): &(Result<Arc<Link>, _>, Instant)| {
            link.as_ref().map_or(at.elapsed() < FAILURE_STANDS, |link| link.is_open())
        };
        let connect = || (Link::open(&self.ssh, &self.host).map(Arc::new), Instant::now());
        let attempt = held.take().filter(stands).unwrap_or_else(connect);
        *locked(&self.outage) = attempt.0.clone().err().map(|error| (error, attempt.1));
        Ok(held.insert(attempt).0.clone()?)
    }

    /// Why it was last out of reach, for a caller who watches other gateways too and cannot wait for this
    /// one. It is tried again meanwhile, unless it has refused the user.
    pub fn outage(self: &Arc<Self>) -> Option<GatewayError> {
        let (error, since) = locked(&self.outage).clone()?;
        if !error.is_refusal() && since.elapsed() >= RECONNECT_AFTER && self.link.try_lock().is_ok() {
            let gateway = Arc::clone(self);
            let _ = threads::spawn("reconnect", move || drop(gateway.link()));
        }
        Some(error)
    }

    /// A call is never repeated: one whose answer is lost may have been carried out.
    pub fn call<T: DeserializeOwned>(&self, call: &Call) -> Result<T, ClientError> {
        let answer = self.link()?.call(call, &|| false);
        if let Err(ClientError::Gateway(error)) = &answer {
            *locked(&self.outage) = Some((error.clone(), Instant::now()));
        }
        answer?.map_err(|failure| failure.on(&self.host))
    }

    /// A node goes by the clock as a deployment finds it, and nobody who deploys sees a gateway's.
    pub(super) fn check_clock(&self) -> Result<(), ClientError> {
        Ok(compare_clocks(&self.host, self.call(&Call::Clock)?, crate::node::unix_millis())?)
    }

    pub(super) fn archive(self: &Arc<Self>, node: &NodeName) -> RemoteArchive {
        RemoteArchive(Arc::clone(self), node.clone())
    }
}

fn compare_clocks(host: &Host, its_millis: u64, own_millis: u64) -> Result<(), GatewayError> {
    match its_millis.abs_diff(own_millis) / 60_000 {
        ..CLOCKS_AGREE_WITHIN_MINUTES => Ok(()),
        minutes => Err(GatewayError::WrongClock(host.clone(), minutes)),
    }
}

impl RemoteArchive {
    fn fetch<T: DeserializeOwned>(&self, call: impl FnOnce(NodeName) -> Call) -> Result<T, RecordError> {
        self.0.call(&call(self.1.clone())).map_err(|error| RecordError::Remote(error.to_string()))
    }
}

impl Sealed for RemoteArchive {
    fn labels(&self) -> Result<Vec<Label>, RecordError> {
        self.fetch(Call::Labels)
    }

    fn page(&self, label: &Label) -> Result<Page, RecordError> {
        self.fetch(|node| Call::Page(node, label.clone()))
    }

    fn design(&self, digest: &Digest) -> Result<Recorded, RecordError> {
        self.fetch(|node| Call::Design(node, digest.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gateways_clock_may_be_under_five_minutes_off_either_way() {
        let (host, noon) = ("pi".parse().unwrap(), 12 * 3_600_000);
        let refusal = |its| compare_clocks(&host, its, noon).err().map(|error| error.to_string());
        assert_eq!((refusal(noon + 299_000), refusal(noon - 299_000)), (None, None));
        assert!(refusal(noon + 300_000).unwrap().contains("on pi is 5 min from"));
        assert!(refusal(0).unwrap().contains("is 720 min from"));
    }
}
