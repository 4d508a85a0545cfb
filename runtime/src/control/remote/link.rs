//! One session with a relay. Any number of calls can be under way in it, and none waits for another.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use netwright_model::site::Host;
use serde::de::DeserializeOwned;

use super::{
    Call, Failure, GatewayError,
    channel::{GREETING, Inbox, LONGEST_SILENCE, Outbox, encode},
    ssh::{Running, Ssh, printable},
};
use crate::{
    control::{ClientError, NODE_VERSION},
    threads::{self, locked},
};

/// A login that runs no shell of the user's has a short `PATH`.
const START_RELAY: &str = r#"PATH="$HOME/.local/bin:$HOME/.cargo/bin:$PATH"; exec netwright-node relay"#;
const NO_SUCH_COMMAND: i32 = 127;
const GREETS_WITHIN: Duration = Duration::from_secs(30);
const CANCELLED_WITHIN: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub(crate) struct Link {
    pub host: Host,
    outbox: Outbox,
    calls: AtomicU64,
    shared: Arc<Shared>,
}

type Callers = BTreeMap<u64, Sender<Vec<u8>>>;

#[derive(Debug)]
struct Shared {
    /// Those who wait for answers, or else why none will come.
    callers: Mutex<Result<Callers, String>>,
    ssh: Mutex<Option<Running>>,
}

impl Link {
    pub(super) fn open(ssh: &Ssh, host: &Host) -> Result<Self, GatewayError> {
        let (running, input, output) = ssh.run(host, START_RELAY)?;
        let mut inbox = Inbox::new(output, GREETS_WITHIN).map_err(Arc::new)?;
        let outbox = Outbox::new(input).map_err(Arc::new)?;
        let mismatched = |found| GatewayError::Mismatched { host: host.clone(), found };
        match greeting(&mut inbox) {
            Some(version) if version == NODE_VERSION => inbox.set_patience(LONGEST_SILENCE),
            Some(version) => return Err(mismatched(format!("it is {version}."))),
            None => {
                let ending = running.end();
                return Err(ending.failure_of_ssh(host).unwrap_or_else(|| match ending.status {
                    Some(NO_SUCH_COMMAND) if !ending.said.contains("librar") => {
                        GatewayError::Missing(host.clone())
                    }
                    _ => mismatched(format!("it does not start. {}", ending.said)),
                }));
            }
        }
        let shared =
            Arc::new(Shared { callers: Mutex::new(Ok(BTreeMap::new())), ssh: Mutex::new(Some(running)) });
        let link = Self { host: host.clone(), outbox, calls: AtomicU64::new(0), shared: Arc::clone(&shared) };
        threads::spawn("link", move || shared.deliver(inbox)).map_err(Arc::new)?;
        Ok(link)
    }

    pub fn is_open(&self) -> bool {
        locked(&self.shared.callers).is_ok()
    }

    /// Waits for as long as the relay lives, which bounds its own work.
    pub fn call<T: DeserializeOwned>(
        &self,
        call: &Call,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<T, Failure>, ClientError> {
        let (number, json, (caller, answers)) =
            (self.calls.fetch_add(1, Relaxed), encode(call)?, mpsc::channel());
        let _ = locked(&self.shared.callers).as_mut().map(|callers| callers.insert(number, caller));
        self.outbox.send(number, &json);
        let mut is_called_off = false;
        loop {
            match answers.recv_timeout(CANCELLED_WITHIN) {
                Ok(json) => return serde_json::from_slice(&json).or(Err(ClientError::Misunderstood)),
                Err(RecvTimeoutError::Timeout) if !is_called_off && is_cancelled() => {
                    is_called_off = true;
                    self.outbox.send(number, &encode(&Call::Cancel)?);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let said = locked(&self.shared.callers).as_ref().err().cloned().unwrap_or_default();
                    return Err(GatewayError::Lost { host: self.host.clone(), said }.into());
                }
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        locked(&self.shared.ssh).take();
    }
}

/// The relay's version.
fn greeting(inbox: &mut Inbox) -> Option<String> {
    let deadline = Instant::now() + GREETS_WITHIN;
    let lines = std::iter::from_fn(|| inbox.line().ok()).take_while(|_| Instant::now() < deadline);
    lines.map(|line| printable(&line)).find_map(|line| Some(line.strip_prefix(GREETING)?.to_owned()))
}

impl Shared {
    fn deliver(&self, mut inbox: Inbox) {
        let error = loop {
            match inbox.receive() {
                Ok((number, json)) => {
                    let caller = locked(&self.callers).as_mut().ok().and_then(|it| it.remove(&number));
                    caller.map(|caller| caller.send(json));
                }
                Err(error) => break error,
            }
        };
        let ssh = locked(&self.ssh).take();
        let reason = reason(&error, ssh);
        *locked(&self.callers) = Err(reason);
    }
}

fn reason(error: &io::Error, ssh: Option<Running>) -> String {
    match error.kind() {
        ErrorKind::TimedOut => format!("it was silent for {} s", LONGEST_SILENCE.as_secs()),
        ErrorKind::InvalidData => "something else wrote into it".to_owned(),
        _ => ssh.map(|ssh| ssh.end().said).filter(|it| !it.is_empty()).unwrap_or("it was closed".to_owned()),
    }
}
