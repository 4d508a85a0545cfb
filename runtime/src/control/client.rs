//! Talks to one node, and starts it when it is needed.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use netwright_model::{program::Digest, site::Ieee, tag::TagId};

use super::{
    Access, Amended, Amendment, Changes, Condition, Home, HomeError, Launcher, LogLine, Memories, NodeName,
    Operation, Status, Stimulus, Unconfirmed,
    home::{HOME_VARIABLE, in_file},
    service::{self, ServiceError},
    wire::{self, Kept, Request, Response},
};
use crate::{
    bundle::Bundle,
    node::{self, StoreError},
    pairing::{Heard, Listening, Roster, Step},
    record::{Record, RecordError},
    threads,
};

/// Longer than a coordinator's slowest start and an actuator's slowest confirmation together.
const ANSWER_WITHIN: Duration = Duration::from_secs(180);
const START_WITHIN: Duration = Duration::from_secs(60);
const DYING_TAKES: Duration = Duration::from_secs(5);
const LOOK_FOR_NODE_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error("the node `{0}` is not running")]
    NotRunning(NodeName),
    #[error("the node could not start: {0}")]
    Start(String),
    #[error("the node did not answer: {0}")]
    Lost(#[from] io::Error),
    #[error("the node's answer makes no sense here: it may be of another version of Netwright")]
    Misunderstood,
    #[error("{0}")]
    Refused(String),
}

/// Every call blocks, and uses a connection of its own, so clones can be used on other threads.
#[derive(Clone, Debug)]
pub struct Client {
    home: Home,
    netwright: Option<PathBuf>,
}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home, netwright: None }
    }

    /// Names the `netwright` program, if that is not the running one.
    pub fn launching(self, netwright: &Path) -> Self {
        Self { netwright: Some(netwright.to_owned()), ..self }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// `None` if nothing was ever deployed. For a node that is not running, what it last saved.
    pub fn status(&self) -> Result<Option<Status>, ClientError> {
        self.status_after(0, Duration::ZERO)
    }

    /// Blocks until the status differs from `seen`, or for `patience`, and gives the status then.
    pub fn next_status(
        &self,
        seen: Option<&Status>,
        patience: Duration,
    ) -> Result<Option<Status>, ClientError> {
        let (seen, began) = (seen.map_or(0, |status| status.revision), Instant::now());
        // With no process there is nobody to tell of a change, so its start has to be looked for.
        while seen == 0 && began.elapsed() < patience && self.home.connect().is_none() {
            thread::sleep(LOOK_FOR_NODE_EVERY.min(patience));
        }
        self.status_after(seen, patience.saturating_sub(began.elapsed()))
    }

    fn status_after(&self, seen: u64, patience: Duration) -> Result<Option<Status>, ClientError> {
        match self.read(&Request::Status { seen, patience })? {
            Some(Response::Status(status)) => Ok(status.map(|status| *status)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// All the lines that the node keeps, oldest first.
    pub fn log(&self) -> Result<Vec<LogLine>, ClientError> {
        match self.read(&Request::Recall(Kept::Log))? {
            Some(Response::Log(lines)) => Ok(lines),
            None => Ok(Vec::new()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `None` if nothing was ever deployed.
    pub fn record(&self) -> Result<Option<Record>, ClientError> {
        match self.read(&Request::Recall(Kept::OpenPage))? {
            Some(Response::OpenPage(Some(open))) => Ok(Some(Record::new(self.home.archive(), &open)?)),
            Some(Response::OpenPage(None)) | None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `known` is the digest of the triples and rules that an earlier answer brought.
    pub fn memories(&self, known: Option<Digest>) -> Result<Memories, ClientError> {
        match self.ask(&self.running()?, &Request::Memories(known))? {
            Response::Memories(memories) => Ok(*memories),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// The bundle that is deployed, and the last one before it that had another program, or other triples or rules.
    pub fn last_two(&self) -> Result<Option<[Bundle; 2]>, ClientError> {
        match self.read(&Request::Recall(Kept::LastTwo))? {
            Some(Response::LastTwo(bundles)) => Ok(bundles.map(|bundles| *bundles)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Whether the deployed design has this device, also while its node is down.
    pub(crate) fn uses(&self, device: Ieee) -> Result<bool, ClientError> {
        match self.read(&Request::Recall(Kept::Devices))? {
            Some(Response::Devices(devices)) => Ok(devices.contains(&device)),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Asks the node, or its store if no node runs. `None` if there never was one.
    fn read(&self, request: &Request) -> Result<Option<Response>, ClientError> {
        if !self.has_folder()? {
            return Ok(None);
        }
        let attempt = || match self.home.access()? {
            Access::Running(stream) => self.ask(&stream, request),
            Access::Vacant(_lock) => Ok(node::recall(&self.home, request)?),
        };
        let mut lost_at = None;
        loop {
            match attempt() {
                // The node exited under the question. Its socket may take callers a moment longer.
                Err(ClientError::Lost(error))
                    if error.kind() != ErrorKind::WouldBlock
                        && lost_at.get_or_insert_with(Instant::now).elapsed() < DYING_TAKES =>
                {
                    thread::sleep(Duration::from_millis(5));
                }
                answer => return answer.map(Some),
            }
        }
    }

    fn has_folder(&self) -> Result<bool, HomeError> {
        let folder = self.home.folder();
        folder.try_exists().map_err(in_file(&folder))
    }

    /// What deploying this would do to the node. One that is not running is started for this,
    /// but resumes nothing.
    pub fn preview(&self, bundle: &Bundle) -> Result<Changes, ClientError> {
        if !self.home.store().exists() {
            return Ok(Changes::default());
        }
        match self.ask(&self.connect_or_start()?, &Request::Preview(Box::new(bundle.clone())))? {
            Response::Preview(changes) => Ok(changes),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// Returns once the program runs, with any actuator that the old one had to leave unconfirmed.
    pub fn deploy(&self, bundle: Bundle) -> Result<Vec<Unconfirmed>, ClientError> {
        self.tell(&self.connect_or_start()?, &Request::Deploy(Box::new(bundle)))
    }

    /// Ends the run, and returns once the node has exited; `None` if there was no run. A node that
    /// was killed is started for this, since its actuators may be in any state.
    pub fn stop(&self) -> Result<Option<Vec<Unconfirmed>>, ClientError> {
        let has_work =
            |status: Status| status.condition != Condition::Stopped || !status.unconfirmed.is_empty();
        if !self.status()?.is_some_and(has_work) && self.home.connect().is_none() {
            return Ok(None);
        }
        let unconfirmed = self.tell(&self.connect_or_start()?, &Request::Stop)?;
        self.await_exit();
        Ok(Some(unconfirmed))
    }

    /// Returns once a running node has put its actuators in their safe states and exited. Its run
    /// resumes at its next start.
    pub(super) fn shut_down(&self) -> Result<(), ClientError> {
        let Some(stream) = self.home.connect() else { return Ok(()) };
        self.tell(&stream, &Request::ShutDown)?;
        let deadline = Instant::now() + START_WITHIN;
        while matches!(self.home.access()?, Access::Running(_)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Acts on the emulated device in a role.
    pub fn stimulate(&self, role: &str, stimulus: Stimulus) -> Result<(), ClientError> {
        self.tell(&self.running()?, &Request::Stimulate { role: role.to_owned(), stimulus }).map(drop)
    }

    /// Sends an operator's input, or answers a question, and gives the line that the node logged.
    pub fn operate(&self, operation: Operation) -> Result<String, ClientError> {
        match self.ask(&self.running()?, &Request::Operate { operation, unix_millis: node::unix_millis() })? {
            Response::Noted(line) => Ok(line),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a coordinator on the port.
    pub(crate) fn pair(&self, port: &Path, step: Step) -> Result<Option<Roster>, ClientError> {
        let Some(stream) = self.home.connect() else { return Ok(None) };
        match self.ask(&stream, &Request::Pair(port.to_owned(), step))? {
            Response::Roster(roster) => Ok(roster.map(|roster| *roster)),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a reader on the port.
    pub(crate) fn listen(&self, port: &Path, step: Listening) -> Result<Option<Heard>, ClientError> {
        let Some(stream) = self.home.connect() else { return Ok(None) };
        match self.ask(&stream, &Request::Listen(port.to_owned(), step))? {
            Response::Heard(heard) => Ok(heard),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// The node refuses these tags until they are reinstated, whether or not it runs now.
    pub fn revoke(&self, ids: &BTreeSet<TagId>) -> Result<wire::Revocation, ClientError> {
        match self.read(&Request::Revoke(ids.clone()))? {
            Some(Response::Revoked(revocation)) => Ok(revocation),
            None => Ok(wire::Revocation::default()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Lets the next deployment bring these tags back. Says whether the node had any of them revoked.
    pub fn reinstate(&self, ids: &BTreeSet<TagId>) -> Result<bool, ClientError> {
        match self.read(&Request::Reinstate(ids.clone()))? {
            Some(Response::Reinstated(had_any)) => Ok(had_any),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Changes one of the site's tables, whether or not the node runs now.
    pub fn amend(&self, amendment: Amendment) -> Result<Amended, ClientError> {
        match self.read(&Request::Amend(Box::new(amendment)))? {
            Some(Response::Amended(amended)) => Ok(amended),
            None => Ok(Amended::OtherDesign),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// A client for each of the user's nodes, this one first.
    pub fn with_siblings(&self) -> Result<Vec<Self>, ClientError> {
        let others = self.home.siblings()?.into_iter().map(|home| Self { home, ..self.clone() });
        Ok(std::iter::once(self.clone()).chain(others).collect())
    }

    fn running(&self) -> Result<UnixStream, ClientError> {
        self.home.connect().ok_or_else(|| ClientError::NotRunning(self.home.name().clone()))
    }

    fn tell(&self, stream: &UnixStream, request: &Request) -> Result<Vec<Unconfirmed>, ClientError> {
        match self.ask(stream, request)? {
            Response::Done(unconfirmed) => Ok(unconfirmed),
            _ => Err(ClientError::Misunderstood),
        }
    }

    fn ask(&self, stream: &UnixStream, request: &Request) -> Result<Response, ClientError> {
        let extra = if let Request::Status { patience, .. } = request { *patience } else { Duration::ZERO };
        stream.set_write_timeout(Some(ANSWER_WITHIN))?;
        stream.set_read_timeout(Some(ANSWER_WITHIN.saturating_add(extra)))?;
        wire::send(stream, request)?;
        match wire::receive(stream) {
            Ok(Response::Refused(reason)) => Err(ClientError::Refused(reason)),
            Ok(Response::RefusedAndExiting(reason)) => {
                self.await_exit();
                Err(ClientError::Refused(reason))
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(ClientError::Misunderstood),
            response => Ok(response?),
        }
    }

    /// A node stops listening before its last answer, and lets go of its ports before its lock.
    fn await_exit(&self) {
        let _ = self.home.access();
    }

    fn connect_or_start(&self) -> Result<UnixStream, ClientError> {
        self.home.create()?;
        match self.home.access()? {
            Access::Running(stream) => return Ok(stream),
            Access::Vacant(lock) => drop(lock),
        }
        if service::is_installed(&self.home) {
            service::start(&self.home)?;
            return self.running();
        }
        let mut child = self.spawn().map_err(|error| ClientError::Start(error.to_string()))?;
        let deadline = Instant::now() + START_WITHIN;
        let connection = loop {
            // It also exits when another has just started, which serves as well.
            let has_exited = !matches!(child.try_wait(), Ok(None));
            match self.home.connect() {
                None if !has_exited && Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                connection => break connection,
            }
        };
        // Without this a studio that outlives the node would keep it as a zombie.
        let _ = threads::spawn("reaper", move || drop(child.wait()));
        connection.ok_or_else(|| {
            let said = fs::read_to_string(self.home.errors()).unwrap_or_default();
            ClientError::Start(said.trim().trim_start_matches("error: ").to_owned())
        })
    }

    /// What runs this client's node.
    pub fn launcher(&self) -> io::Result<Launcher> {
        self.netwright.clone().map_or_else(std::env::current_exe, std::path::absolute).map(Launcher::beside)
    }

    fn spawn(&self) -> io::Result<std::process::Child> {
        let Launcher { program, arguments } = self.launcher()?;
        Command::new(program)
            .args(arguments)
            .args(["--detached", "--node", &self.home.name().to_string()])
            .env(HOME_VARIABLE, self.home.root())
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(self.home.errors())?)
            .spawn()
    }
}
